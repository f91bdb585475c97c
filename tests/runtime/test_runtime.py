import time

import numpy as np
import pytest

from relief_core import Recipe, validate
from relief_core.runtime.cache import Cache
from relief_core.runtime.progress import listening, steps
from relief_core.runtime.threads import jobs
from tests.tables import planted


def test_the_cache_forgets_the_least_recently_used():
    cache = Cache(budget=250_000)
    for key in "abac":
        cache.recall(key, lambda: np.zeros(12_500))
    assert [key in cache for key in "abc"] == [True, False, True]


def test_an_array_that_several_results_hold_counts_once():
    cache, shared = Cache(budget=250_000), np.zeros(12_500)
    for key in "abc":
        cache.store(key, (key, shared))
    assert all(key in cache for key in "abc")
    cache.store("large", np.zeros(25_000))
    assert not any(key in cache for key in "abc")


@pytest.mark.parametrize(("n_jobs", "fewest"), [(1, 11), (None, 3)])
def test_progress_only_rises_and_ends_at_one(n_jobs, fewest):
    """Folds that run side by side report by the clock, and as each of them ends."""
    seen = []
    with listening(seen.append):
        validate(Recipe(), *planted(), cv=3, n_jobs=n_jobs)
    assert len(seen) >= fewest
    assert seen == sorted(seen)
    assert seen[-1] == pytest.approx(1)


def test_a_listener_can_stop_the_work():
    seen = []

    def stop_at_a_third(done):
        seen.append(done)
        if done > 1 / 3:
            raise KeyboardInterrupt

    with listening(stop_at_a_third), pytest.raises(KeyboardInterrupt):
        validate(Recipe(), *planted(), n_jobs=1)
    assert max(seen) < 0.5


def test_a_listener_stops_jobs_that_run_side_by_side():
    finished = []

    def endless(item):
        for _ in steps(range(10_000)):
            time.sleep(0.001)
        finished.append(item)

    def stop(done):
        raise KeyboardInterrupt

    with listening(stop), pytest.raises(KeyboardInterrupt):
        jobs(endless, range(4), None)
    assert finished == []
