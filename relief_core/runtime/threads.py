"""Two levels of parallel work: a kernel's blocks, or whole fits."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, wait
from contextlib import AbstractContextManager, ExitStack
from contextvars import ContextVar
from functools import cache
from typing import TypeVar

import joblib
from threadpoolctl import ThreadpoolController

from relief_core.runtime.progress import listening, portion, report, steps, steps_of

T = TypeVar("T")
R = TypeVar("R")

_CELLS_AT_ONCE = 20_000_000  # of the tables that are fitted side by side, which bounds the memory
_FEWEST_CELLS = 50_000  # a smaller table's time goes to Python, so threads only queue for the GIL
_POLL_SECONDS = 0.05
_inside_job: ContextVar[bool] = ContextVar("inside_job", default=False)
_cores = cache(joblib.cpu_count)


def spans(total: int, size: int) -> list[slice]:
    return [slice(start, min(start + size, total)) for start in range(0, total, size)]


def threaded(work: Callable[[T], R], blocks: Sequence[T], n_jobs: int | None = -1) -> Iterator[R]:
    """Results in the order of the blocks, so that sums do not depend on the thread count."""
    wanted = 1 if n_jobs is None or _inside_job.get() else n_jobs
    threads = wanted if wanted > 0 else _cores() + 1 + wanted
    if min(threads, len(blocks)) <= 1:
        return (work(block) for block in steps(blocks))
    return steps_of(_pooled(work, blocks, threads), len(blocks))


def run_threaded(work: Callable[[T], object], blocks: Sequence[T], n_jobs: int | None = -1) -> None:
    """For work that writes its results in place."""
    deque(threaded(work, blocks, n_jobs), maxlen=0)


@cache
def _pool(threads: int, _process: int) -> ThreadPoolExecutor:
    """Kept, as starting threads takes longer than a small block. A forked process gets its own."""
    return ThreadPoolExecutor(threads, initializer=_inside_job.set, initargs=(True,))


def _pooled(work: Callable[[T], R], blocks: Sequence[T], threads: int) -> Iterator[R]:
    pool = _pool(threads, os.getpid())
    pending: deque[Future[R]] = deque()
    try:
        for block in blocks:
            pending.append(pool.submit(work, block))
            if len(pending) > 2 * threads:  # bounds the results that wait in memory
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        for future in pending:
            future.cancel()


class _BlasLimit:
    """BLAS has one setting for the whole process, so the last thread to leave restores it."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._n_inside = 0
        self._restore = ExitStack()

    def __enter__(self) -> None:
        with self._lock:
            if self._n_inside == 0:
                self._restore.enter_context(_blas().limit(limits=1))
            self._n_inside += 1

    def __exit__(self, *_error: object) -> None:
        with self._lock:
            self._n_inside -= 1
            if self._n_inside == 0:
                self._restore.close()


_blas_limit = _BlasLimit()


def one_blas_thread() -> AbstractContextManager[None]:
    """Matrix products inside our own threads must not start more."""
    return _blas_limit


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


def jobs(work: Callable[[T], R], items: Sequence[T], n_jobs: int | None, cells: int = 0) -> list[R]:
    """Map whole fits, each of a table with this many cells, on one thread each.

    None runs them side by side unless they are tiny or large, and a number goes through joblib.
    """
    configured = joblib.effective_n_jobs(n_jobs)
    if configured > 1:
        with one_blas_thread():
            calls = (joblib.delayed(_single_threaded)(work, item) for item in items)
            return list(joblib.Parallel(n_jobs, prefer="threads")(calls))
    if n_jobs is None and cells < _FEWEST_CELLS:
        with one_blas_thread():
            return [_single_threaded(work, item) for item in steps(items)]
    threads = min(_cores(), len(items), _CELLS_AT_ONCE // max(cells, 1))
    if n_jobs is not None or threads < 2 or _inside_job.get():
        return [work(item) for item in steps(items)]
    with one_blas_thread():
        return _side_by_side(work, items, threads)


def _side_by_side(work: Callable[[T], R], items: Sequence[T], threads: int) -> list[R]:
    """The caller reports their joint progress, and if that raises, each stops at its next step."""
    done = [0.0] * len(items)
    stopped = threading.Event()
    reporting = threading.Lock()

    def report_all() -> None:
        with reporting:  # a listener that waits holds all of them up
            report(sum(done) / len(done))

    def run(place: int) -> R:
        def note(fraction: float) -> None:
            with reporting:
                done[place] = fraction
            if stopped.is_set():
                raise CancelledError

        with listening(note), portion(0, 1):
            note(0)
            return _single_threaded(work, items[place])

    with ThreadPoolExecutor(threads) as pool:
        futures = [pool.submit(run, place) for place in range(len(items))]
        results = []
        try:
            for future in futures:
                while not wait([future], _POLL_SECONDS).done:
                    report_all()
                results.append(future.result())
                report_all()
            return results
        finally:
            stopped.set()


def _single_threaded(work: Callable[[T], R], item: T) -> R:
    token = _inside_job.set(True)
    try:
        return work(item)
    finally:
        _inside_job.reset(token)
