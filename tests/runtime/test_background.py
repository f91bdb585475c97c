"""Background work ends, is found again, stops when it is of no use, and gives way."""

import threading
from math import inf

import pytest

from relief_core.runtime import background
from relief_core.runtime.background import Queue
from relief_core.runtime.progress import report


def until(event):
    def compute():
        while not event.wait(0.005):
            report(0.5)
        return "done"

    return compute


def test_a_job_outlasts_its_round_but_not_its_topic():
    queue, go = Queue(), threading.Event()
    first = queue.job("panel", until(go), inf)
    queue.turn_to("")
    assert queue.job("panel", pytest.fail, inf) is first
    queue.turn_to("another k")
    assert first.ended.wait(30)
    assert first.result is None
    go.set()
    again = queue.job("panel", until(go), inf)
    assert again.ended.wait(30)
    assert again.result == "done"


def test_an_error_is_kept_for_whoever_asks():
    job = Queue().job("bad", lambda: 1 / 0, inf)
    assert job.ended.wait(30)
    assert isinstance(job.error, ZeroDivisionError)


def test_work_gives_way_to_the_page_in_view_and_long_work_to_other_users(monkeypatch):
    monkeypatch.setattr(background, "_QUICK", 100)
    queue, go = Queue(), threading.Event()
    left_behind = queue.job("panel", until(go), inf)
    queue.turn_to("")
    in_view = queue.job("weights", until(go), inf)
    now = background.time.monotonic()
    assert (left_behind._must_wait(now), in_view._must_wait(now)) == (True, False)
    in_view._started -= 200
    with background.prioritised():
        assert in_view._must_wait(now)
    go.set()
    assert left_behind.ended.wait(30)
