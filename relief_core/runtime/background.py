"""Work that runs on a thread of its own, and gives way to quicker work.

A job can wait or stop only where it reports progress.
"""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import copy_context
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
_SETTLED = 1.5  # after which the speed of a job tells how long the rest will take

_MOST_KEPT = 40  # jobs with their results, for each user
_prioritised: dict[object, float] = {}  # when each block of `prioritised` began, of all users


class _Stopped(Exception):
    pass


@contextmanager
def prioritised() -> Iterator[None]:
    """Long jobs give way to the first seconds of this block."""
    _prioritised[token := object()] = time.monotonic()
    try:
        yield
    finally:
        del _prioritised[token]


class Job:
    def __init__(self, queue: "Queue", compute: Callable[[], Any], patience: float) -> None:
        """It stops early on if it would take more than `patience` seconds."""
        self.result: Any = None
        self.error: Exception | None = None
        self.done = 0.0  # a share
        self.remaining = 0.0  # seconds
        self.is_too_long = self.is_cancelled = False
        self.ended = threading.Event()
        self._queue = queue
        self._patience = patience
        self._started = self._resumed = time.monotonic()
        self._mark: tuple[float, float] | None = None  # where the pace is measured from
        self._n_compilations = compilations.count
        threading.Thread(target=copy_context().run, args=(self._run, compute), daemon=True).start()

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
            self._mark = None
        elif now - self._started > _HEAD_START:
            self._estimate(now)
        if self.is_cancelled or self.is_too_long:
            raise _Stopped

    def _must_wait(self, now: float) -> bool:
        if self.is_cancelled or blocked_threads:  # this job may hold the result that they need
            return False
        others_are_quick = any(now - start < _QUICK for start in list(_prioritised.values()))
        return self._queue.first() is not self or (
            now - self._started > _QUICK and others_are_quick
        )

    def _estimate(self, now: float) -> None:
        if self._mark is None or self._n_compilations != compilations.count:
            self._n_compilations, self._mark = compilations.count, (now, self.done)
        elif (spent := now - self._mark[0]) > _SETTLED and self.done > self._mark[1]:
            self.remaining = (1 - self.done) * spent / (self.done - self._mark[1])
            # Work that has run this long is worth finishing.
            self.is_too_long = spent < self._patience < self.remaining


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

    def job(self, key: str, compute: Callable[[], Any], patience: float) -> Job:
        """Those that are asked for earlier in a round go first, and the others last."""
        job = self._jobs.pop(key, None) or Job(self, compute, patience)
        self._jobs[key] = job
        self._wanted.append(job)
        return job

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
