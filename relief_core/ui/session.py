"""One browser's project. Nothing here is shared between browsers."""

from collections.abc import Callable
from weakref import WeakSet, finalize

import streamlit as st

from relief_core.project.analysis import Analysis
from relief_core.project.project import Project
from relief_core.runtime.background import Queue
from relief_core.runtime.errors import DataError
from relief_core.ui.reader import Reader
from relief_core.ui.session_store import COOKIE, SessionStore, as_token


class Download:
    """Makes a file when its button is clicked. Streamlit keeps it while a tab shows it."""

    def __init__(self, content: Callable[[], bytes | str]) -> None:
        self.content: Callable[[], bytes | str] | None = content

    def __call__(self) -> bytes | str:
        if self.content is None:
            raise DataError("These data have been forgotten.")
        return self.content()


class Session(Project):
    def __init__(self) -> None:
        self.reader = Reader()
        self.jobs = Queue()
        finalize(self, self.jobs.turn_to, "")  # no work outlasts the last tab
        self.downloads: WeakSet[Download] = WeakSet()  # of all this browser's tabs
        super().__init__()

    def start_again(self) -> None:
        super().start_again()
        for download in list(self.downloads):
            download.content = None
        self.jobs.turn_to("")
        self.funnels: dict[str, tuple[int, int, int]] = {}  # the sidebar's latest, by digest
        self.approved: set[tuple[str, str]] = set()  # long work, by the analysis's digest and key


store = SessionStore(Session)


def current() -> Session:
    if "session" not in st.session_state:
        token = _token()
        st.session_state["session"] = Session() if token is None else store.project(token)
    return st.session_state["session"]


def analysis() -> Analysis:
    return current().analysis


def keep() -> None:
    if token := _token():
        store.keep(token, current())


def forget() -> None:
    """The other tabs of this browser hold the same session, so they forget too."""
    current().start_again()
    keep()


def _token() -> str | None:
    return as_token(st.context.cookies.get(COOKIE))
