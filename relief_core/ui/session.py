"""One browser's project. Nothing here is shared between browsers."""

from collections.abc import Callable
from weakref import WeakSet, finalize

import streamlit as st

from relief_core.project.analysis import Analysis
from relief_core.project.project import Project
from relief_core.project.record import Record
from relief_core.runtime.background import Queue
from relief_core.runtime.errors import DataError
from relief_core.ui import internals
from relief_core.ui.reader import Reader
from relief_core.ui.session_store import COOKIE, SessionStore, as_token


class Download:
    """Makes a file when its button is clicked. Streamlit keeps it while a tab shows it."""

    def __init__(self, content: Callable[[], bytes | str]) -> None:
        self.content: Callable[[], bytes | str] | None = content

    def __call__(self) -> bytes | str:
        content = self.content and self.content()
        if content is None or self.content is None:  # also if it was forgotten in the meantime
            raise DataError("These data have been forgotten.")
        return content


class Session:
    """What the tabs of one browser share."""

    def __init__(self, kept: Record | None = None) -> None:
        self.project = Project(kept)
        self.reader = Reader()
        self.jobs = Queue()
        finalize(self, self.jobs.turn_to, "")  # no work outlasts the last tab
        self.stopped: set[tuple[str, str]] = set()  # work, by the analysis's digest and its key
        self._downloads: WeakSet[Download] = WeakSet()
        self._file_names: set[str] = set()

    def offer(self, file_name: str, content: Callable[[], bytes | str]) -> Download:
        download = Download(content)
        self._downloads.add(download)
        self._file_names.add(file_name)
        return download

    def forget(self) -> None:
        """The buttons of other tabs act on the former project, which nothing shows any more."""
        self.project.clear()
        self.project = Project()
        self.jobs.turn_to("")
        for download in list(self._downloads):
            download.content = None
        internals.remove_downloads(self._file_names)
        self._file_names.clear()
        self.stopped.clear()


store = SessionStore(Session)


def shared() -> Session:
    if "session" not in st.session_state:
        token = _token()
        st.session_state["session"] = Session() if token is None else store.session(token)
    return st.session_state["session"]


def current() -> Project:
    return shared().project


def analysis() -> Analysis:
    return current().analysis


def keep() -> None:
    if token := _token():
        store.keep(token, current())


def forget() -> None:
    shared().forget()
    keep()


def _token() -> str | None:
    return as_token(st.context.cookies.get(COOKIE))
