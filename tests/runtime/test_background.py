"""Background work ends, is found again, stops when it is of no use, and gives way."""

import threading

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
    first = queue.job("panel", until(go))
    queue.turn_to("")
    assert queue.job("panel", pytest.fail) is first
    queue.turn_to("another k")
    assert first.ended.wait(30)
    assert first.result is None
    go.set()
    again = queue.job("panel", until(go))
    assert again.ended.wait(30)
    assert again.result == "done"


def test_an_error_is_kept_for_whoever_asks():
    job = Queue().job("bad", lambda: 1 / 0)
    assert job.ended.wait(30)
    assert isinstance(job.error, ZeroDivisionError)


def test_work_gives_way_to_the_page_in_view_and_long_work_to_other_users(monkeypatch):
    monkeypatch.setattr(background, "_QUICK", 100)
    queue, go = Queue(), threading.Event()
    left_behind = queue.job("panel", until(go))
    queue.turn_to("")
    in_view = queue.job("weights", until(go))
    now = background.time.monotonic()
    assert (left_behind._must_wait(now), in_view._must_wait(now)) == (True, False)
    in_view._started -= 200
    with background.prioritised():
        assert in_view._must_wait(now)
    go.set()
    assert left_behind.ended.wait(30)


@pytest.mark.parametrize(
    ("shares", "left"),
    [([0, 0.1, 0.2, 0.3, 0.4], 12), ([0, 0.001, 0.002, 0.1, 0.4], None), ([0, 0.01, 0.02], None)],
)
def test_the_time_left_is_given_only_at_a_steady_pace(shares, left):
    job = Queue().job("work", lambda: None)
    assert job.wait(30)
    job._marks = [(2.0 * n, done) for n, done in enumerate(shares)]
    job.done = shares[-1]
    assert job.remaining == (left and pytest.approx(left))
