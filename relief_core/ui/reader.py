"""Reads a project's draft once, on a thread that outlasts the page's reruns."""

import logging
import threading
from collections.abc import Callable
from contextvars import copy_context
from time import monotonic

from relief_core.project.history import Refusal
from relief_core.project.project import Project
from relief_core.project.record import Draft
from relief_core.runtime.progress import listening

_REDRAW = 0.3  # seconds
_GRACE = 2.0  # seconds without a watcher; a rerun or a reload is back within one


class _Unwanted(Exception):
    pass


class Reader:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._thread: threading.Thread | None = None
        self._watchers: set[object] = set()
        self._done = self._started = self._left = 0.0

    def wait(self, project: Project, draw: Callable[[float, float], object]) -> None:
        """Return once the draft is read. `draw` gets the share done and the seconds so far."""
        watcher = object()
        self._watchers.add(watcher)
        try:
            while not project.is_settled:
                thread = self._running(project)
                thread.join(_REDRAW)
                if thread.is_alive():
                    draw(self._done, monotonic() - self._started)
        finally:
            self._left = monotonic()
            self._watchers.discard(watcher)

    def _running(self, project: Project) -> threading.Thread:
        with self._lock:
            if self._thread is None or not (self._thread.is_alive() or project.is_settled):
                self._done = 0.0
                self._started = monotonic()
                # The context carries the limit on a table's size.
                arguments = self._read, project, project.record.draft
                self._thread = threading.Thread(
                    target=copy_context().run, args=arguments, daemon=True
                )
                self._thread.start()
            return self._thread

    def _read(self, project: Project, draft: Draft | None) -> None:
        if draft is None:
            return

        def advance(done: float) -> None:
            self._done = min(done, 1.0)
            is_deserted = not self._watchers and monotonic() - self._left > _GRACE
            if is_deserted or project.record.draft is not draft:
                raise _Unwanted

        try:
            with listening(advance):
                project.read()
        except _Unwanted:
            pass
        except Exception:  # or every page, after every reload, would try this file again
            logging.getLogger(__name__).exception("A file could not be read.")
            advice = "The terminal that runs Relief Lab has the details for a bug report."
            project.refuse(Refusal(project.draft, advice))
