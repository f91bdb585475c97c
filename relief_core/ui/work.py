"""A page's computations. They run in the background, and outlast the page's reruns.

A page waits where it needs a result. Streamlit meanwhile keeps what the last run drew below that
place, dimmed, and the progress floats above it. So nothing moves, and every click is taken.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count
from time import monotonic
from typing import Any, TypeVar

import streamlit as st

from relief_core.runtime.background import Job
from relief_core.runtime.errors import DataError
from relief_core.runtime.jit import compilations
from relief_core.ui import session
from relief_core.ui.markdown import plain

T = TypeVar("T")

# All of these are seconds.
_QUIET = 0.6  # a result that comes sooner is drawn without a progress bar
_MOMENT = 0.15  # so long a page waits for work that it can do without
_LOOK = 0.03
_REDRAW = 0.3  # a browser on the same machine takes the cores that it draws with


class Halt(Exception):
    """The page cannot go on, and has said why."""


@dataclass
class _Run:
    """One run of a page."""

    topic: str  # the digest of its analysis
    overlay: Any
    later: list[tuple[str, str, Job]] = field(default_factory=list)  # label, key and job
    awaited: str = ""  # the key of the work whose progress is shown
    buttons: count = field(default_factory=count)

    @cached_property
    def bar(self) -> Any:
        box = self.overlay.container(key="progress", horizontal=True, vertical_alignment="center")
        bar = box.empty()
        box.button("Stop", key="stop", on_click=lambda: _stop(self.topic, self.awaited))
        return bar


def begin() -> None:
    """Call it before a page is drawn."""
    st.session_state["run"] = _Run(session.analysis().digest, st.empty())
    session.shared().jobs.turn_to(_present().topic)


def run(label: str, compute: Callable[[], T], *options: object) -> T:
    """For work that the rest of the page needs."""
    result = attempt(label, compute, *options)
    if result is None:
        raise Halt
    return result


def attempt(label: str, compute: Callable[[], T], *options: object) -> T | None:
    """Wait for the result. It is None if the data do not allow it, or if the user stopped it.

    The label names the work on every page, and `options` are what it depends on besides the data
    and the settings. `compute` must not call Streamlit.
    """
    key = _key(label, options)
    if (job := _job(label, key, compute)) is None:
        return None
    _wait(label, key, job)
    return _result(key, job)


def meanwhile(label: str, compute: Callable[[], T], *options: object) -> T | None:
    """As `attempt`, but the page goes on without the result, and is drawn again when it comes."""
    key = _key(label, options)
    if (job := _job(label, key, compute)) is None:
        return None
    if job.wait(_MOMENT):
        return _result(key, job)
    session.shared().jobs.defer(key)
    _present().later.append((label, key, job))
    return None


def ready(label: str, *options: object) -> Any:
    """Return the result of work that has ended already, or else None."""
    return session.shared().jobs.result(_key(label, options))


def finish() -> None:
    """Call it after a page is drawn."""
    present = _present()
    for label, key, job in present.later[:1]:
        _wait(label, key, job)
        _run_again()
    present.overlay.empty()


def has_stopped() -> bool:
    """Whether the user has stopped any work on the present analysis."""
    return any(topic == _present().topic for topic, _ in session.shared().stopped)


def _present() -> _Run:
    return st.session_state["run"]


def _key(label: str, options: tuple[object, ...]) -> str:
    return f"{label} {options}"


def _job(label: str, key: str, compute: Callable[[], Any]) -> Job | None:
    present = _present()
    state = session.shared()
    if present.topic != session.analysis().digest:  # another tab has changed a setting
        st.rerun()
    if (present.topic, key) not in state.stopped:
        return state.jobs.job(key, compute)
    with st.container(border=True, horizontal=True, vertical_alignment="center"):
        st.markdown(f"You stopped this: {plain(label)}.")
        st.button(
            "Run it",
            key=f"run {next(present.buttons)}",
            on_click=state.stopped.discard,
            args=((present.topic, key),),
        )
    return None


def _wait(label: str, key: str, job: Job) -> None:
    n_compilations = compilations.count
    due = monotonic() + (_REDRAW if _present().awaited else _QUIET)
    while not job.wait(_LOOK):
        present = _present()  # each look at the session's state lets Streamlit take a click
        if monotonic() > due:
            due = monotonic() + _REDRAW
            present.awaited = key
            more = "…" if job.remaining is None else f": about {_duration(job.remaining)} left"
            if compilations.count != n_compilations:
                more = ". This is compiled for your processor, once after an installation."
            present.bar.progress(job.done, plain(label) + more)
    if job.is_cancelled:  # by another tab
        _run_again()


def _run_again() -> None:
    """A click that is waiting goes first, as the rerun would take its place."""
    _present()
    st.rerun()


def _result(key: str, job: Job) -> Any:
    if isinstance(job.error, DataError):
        st.warning(plain(job.error))
    elif job.error is not None:
        session.shared().jobs.drop(key)
        raise job.error
    return job.result


def _stop(topic: str, key: str) -> None:
    state = session.shared()
    if state.jobs.result(key) is None:  # it may have ended since the button was drawn
        state.stopped.add((topic, key))
        state.jobs.drop(key)


def _duration(seconds: float) -> str:
    if seconds < 90:
        return f"{max(5, 5 * round(seconds / 5))} seconds"
    return f"{seconds / 60:.0f} minutes" if seconds < 5400 else f"{seconds / 3600:.1f} hours"
