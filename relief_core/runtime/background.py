"""Work that runs on a thread of its own, and gives way to quicker work.

A job can wait or stop only where it reports progress.
"""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import copy_context
from itertools import pairwise
from typing import Any

from relief_core.runtime.cache import blocked_threads
from relief_core.runtime.jit import compilations
from relief_core.runtime.progress import listening

# All of these are seconds.
_HEAD_START = 0.2  # a job runs this long before it gives way to any other
_QUICK = 2.0  # work up to this age has priority over older work, of any user
_LONGEST_PAUSE = 1.0  # after which a paused job gets a turn, so that it ends on a busy server too
_TURN = 0.15
_POLL = 0.02
_SETTLED = 4.0  # after which the pace of a job may tell how long the rest will take

_STEADY = 1.3  # the most by which the paces of two halves differ, for an estimate to be given
_LEAST_DONE = 0.1  # share; the first steps of a job are seldom like the rest
_MOST_KEPT = 100  # jobs with their results, for each user
_prioritised: dict[int, float] = {}  # by thread, when its block of `prioritised` began


class _Stopped(Exception):
    pass


@contextmanager
def prioritised() -> Iterator[None]:
    """Long jobs give way to the first seconds of this block."""
    _prioritised[threading.get_ident()] = time.monotonic()
    try:
        yield
    finally:
        _prioritised.pop(threading.get_ident(), None)


class Job:
    def __init__(self, queue: "Queue", compute: Callable[[], Any]) -> None:
        self.result: Any = None
        self.error: Exception | None = None
        self.done = 0.0  # a share
        self.is_cancelled = False
        self.ended = threading.Event()
        self._queue = queue
        self._started = self._resumed = time.monotonic()
        self._marks: list[tuple[float, float]] = []  # the time and the share done, since a pause
        self._n_compilations = compilations.count
        threading.Thread(target=copy_context().run, args=(self._run, compute), daemon=True).start()

    def wait(self, seconds: float) -> bool:
        """Return whether it has ended. A thread that waits claims no priority over it."""
        began = _prioritised.pop(threading.get_ident(), None)
        has_ended = self.ended.wait(seconds)
        if began is not None:
            _prioritised[threading.get_ident()] = began
        return has_ended

    @property
    def remaining(self) -> float | None:
        """The seconds that are left, once the pace has been steady for a while."""
        marks = self._marks
        if len(marks) < 3 or marks[-1][0] - marks[0][0] < _SETTLED or self.done < _LEAST_DONE:
            return None
        points = marks[0], marks[len(marks) // 2], marks[-1]
        slow, fast = sorted((b[1] - a[1]) / (b[0] - a[0]) for a, b in pairwise(points))
        return (1 - self.done) * 2 / (slow + fast) if fast < _STEADY * slow else None

    def _run(self, compute: Callable[[], Any]) -> None:
        try:
            with listening(self._advance), prioritised():
                self.result = compute()
        except _Stopped:
            pass
        except Exception as error:  # it is raised again for whoever asks for the result
            self.error = error
        finally:
            self.ended.set()

    def _advance(self, done: float) -> None:
        self.done = min(done, 1.0)
        now = time.monotonic()
        if (
            now - self._resumed > _TURN
            and now - self._started > _HEAD_START
            and self._must_wait(now)
        ):
            while time.monotonic() - now < _LONGEST_PAUSE and self._must_wait(time.monotonic()):
                time.sleep(_POLL)
            self._resumed = time.monotonic()
            self._marks = []
        elif self._n_compilations != compilations.count:
            self._n_compilations = compilations.count
            self._marks = []
        elif not self._marks or now - self._marks[-1][0] > _TURN:
            self._marks.append((now, self.done))
        if self.is_cancelled:
            raise _Stopped

    def _must_wait(self, now: float) -> bool:
        if self.is_cancelled or blocked_threads:  # this job may hold the result that they need
            return False
        others_are_quick = any(now - start < _QUICK for start in list(_prioritised.values()))
        return self._queue.first() is not self or (
            now - self._started > _QUICK and others_are_quick
        )


class Queue:
    """One user's jobs, by key. Only the first that is unfinished runs at full speed."""

    def __init__(self) -> None:
        self._jobs: dict[str, Job] = {}
        self._wanted: list[Job] = []
        self._deferred: list[Job] = []
        self._topic = ""

    def turn_to(self, topic: str) -> None:
        """Start a new round of asking. The jobs of another topic are of no more use."""
        if topic != self._topic:
            self._topic = topic
            for key in list(self._jobs):
                self.drop(key)
        self._wanted = []
        self._deferred = []
        for key in list(self._jobs)[:-_MOST_KEPT]:
            self.drop(key)

    def job(self, key: str, compute: Callable[[], Any]) -> Job:
        """Those that are asked for earlier in a round go first, and the others last."""
        job = self._jobs.pop(key, None) or Job(self, compute)
        self._jobs[key] = job
        self._wanted.append(job)
        return job

    def result(self, key: str) -> Any:
        """Return None unless the job has ended well."""
        return self._jobs[key].result if key in self._jobs else None

    def defer(self, key: str) -> None:
        """Let the other jobs of this round go first."""
        if (job := self._jobs.get(key)) in self._wanted:
            self._wanted.remove(job)
            self._deferred.append(job)

    def drop(self, key: str) -> None:
        if job := self._jobs.pop(key, None):
            job.is_cancelled = True

    def first(self) -> Job | None:
        jobs = [*self._wanted, *self._deferred, *list(self._jobs.values())]
        return next((job for job in jobs if not job.ended.is_set()), None)
