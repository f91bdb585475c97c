import shutil
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from graphlib import TopologicalSorter
from pathlib import Path

import grimp
import numpy as np
import pandas as pd
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from relief_core import Folds, Panel, Recipe, validate
from relief_core.runtime.cache import Cache, blocked_threads
from relief_core.runtime.progress import listening, steps
from relief_core.runtime.threads import jobs, one_blas_thread
from tests.tables import planted

PACKAGE = Path(__file__).parents[2] / "relief_core"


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


def test_the_fits_of_a_tiny_table_stay_on_the_callers_thread():
    found = jobs(lambda _: threading.get_ident(), range(4), None, cells=2000)
    assert set(found) == {threading.get_ident()}


@pytest.mark.parametrize("method", [Recipe(), Panel()])
def test_folds_that_run_side_by_side_give_the_scores_of_folds_in_turn(method):
    side_by_side, in_turn = (
        validate(method, *planted(60, 1000), cv=Folds(3, 1), n_jobs=n_jobs) for n_jobs in (None, 1)
    )
    pd.testing.assert_frame_equal(side_by_side.curve, in_turn.curve)


@pytest.mark.parametrize("cells", [2000, 1_000_000])
def test_a_listener_stops_jobs_that_run_in_turn_or_side_by_side(cells):
    finished = []

    def endless(item):
        for _ in steps(range(10_000)):
            time.sleep(0.001)
        finished.append(item)

    def stop(done):
        raise KeyboardInterrupt

    with listening(stop), pytest.raises(KeyboardInterrupt):
        jobs(endless, range(4), None, cells)
    assert finished == []


def test_two_threads_that_want_one_result_compute_it_once():
    cache, calls = Cache(), []

    def compute():
        calls.append(None)
        while not blocked_threads and len(calls) < 2:
            time.sleep(0.001)
        return len(calls)

    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(lambda _: cache.recall("key", compute), range(2))) == [1, 1]


def test_a_result_that_failed_is_computed_by_the_next_to_ask():
    cache = Cache()
    with pytest.raises(ZeroDivisionError):
        cache.recall("key", lambda: 1 / 0)
    assert cache.recall("key", lambda: 7) == 7


def test_overlapping_fits_give_blas_its_threads_back():
    def blas_threads():
        return {each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"}

    with threadpool_limits(2, "blas"), ExitStack() as second:
        with one_blas_thread():
            second.enter_context(one_blas_thread())
        assert blas_threads() == {1}
        second.close()
        assert blas_threads() == {2}


@pytest.mark.slow
def test_a_kernel_is_compiled_again_when_a_helper_in_another_file_changes(tmp_path):
    package = tmp_path / "relief_core"
    shutil.copytree(PACKAGE / "runtime", package / "runtime")
    (package / "__init__.py").touch()
    (package / "own.py").write_text(
        "from relief_core.helper import step\nfrom relief_core.runtime.jit import kernel\n"
        "run = kernel(lambda x: step(x))"
    )

    def result_with(helper):
        (package / "helper.py").write_text(
            f"from relief_core.runtime.jit import inlined\nstep = inlined(lambda x: {helper})"
        )
        code = "from relief_core.own import run; print(run(1), len(run.stats.cache_hits))"
        return subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path).split()

    assert result_with("x + 1") == [b"2", b"0"]
    assert result_with("x + 1") == [b"2", b"1"]
    assert result_with("x + 10") == [b"11", b"0"]


def test_no_files_import_each_other_in_a_circle():
    graph = grimp.build_graph("relief_core", cache_dir=None)
    imports = {name: graph.find_modules_directly_imported_by(name) for name in graph.modules}
    assert len(list(TopologicalSorter(imports).static_order())) == len(imports)
