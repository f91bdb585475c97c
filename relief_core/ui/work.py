"""A page's computations. They run in the background, and the page fills in as each ends."""

import time
from collections.abc import Callable
from itertools import count
from math import inf
from typing import Any, TypeVar

import streamlit as st

from relief_core.runtime.background import Job
from relief_core.runtime.errors import DataError
from relief_core.runtime.jit import compilations
from relief_core.ui import session
from relief_core.ui.markdown import plain

T = TypeVar("T")

PATIENCE = 60.0  # seconds of work that start without a click
_FIRST_WAIT = 0.6  # seconds; a result that comes sooner is drawn without a progress bar
_LATER_WAIT = 0.1  # likewise, once the page shows a bar anyway
_LOOK = 0.05  # seconds between two looks at the jobs
_LOOKS_PER_REDRAW = 10  # a browser on the same machine takes the cores that it draws with
# What the last run drew further down belongs to other settings.
_HIDE_STALE = '<style>[data-testid="stMain"] [data-stale="true"] { display: none }</style>'


class Halt(Exception):
    """The page cannot go on, and has said why."""


def begin() -> None:
    """Call it before a page is drawn."""
    st.session_state["topic"] = _topic()
    session.shared().jobs.turn_to(_topic())
    st.session_state["unfinished"] = []
    st.session_state["buttons"] = count()


def run(label: str, compute: Callable[[], T], *options: object) -> T:
    """For work that the rest of the page needs."""
    result = attempt(label, compute, *options)
    if result is None:
        raise Halt
    return result


def attempt(label: str, compute: Callable[[], T], *options: object) -> T | None:
    """None until it is ready, if the data do not allow it, or if it waits for a click.

    The label names the work on every page, and `options` are what it depends on besides the data
    and the settings. `compute` must not call Streamlit.
    """
    key = f"{label} {options}"
    unfinished = st.session_state["unfinished"]
    job = start(label, compute, *options)
    if not job.ended.wait(_LATER_WAIT if unfinished else _FIRST_WAIT):
        unfinished.append((label, job, st.empty()))
    elif isinstance(job.error, DataError):
        st.warning(plain(job.error))
    elif job.error is not None:
        session.shared().jobs.drop(key)
        raise job.error
    elif job.is_too_long:
        with st.container(border=True, horizontal=True, vertical_alignment="center"):
            st.markdown(f"{label} will take about {_duration(job.remaining)}.")
            unique = f"{label} {next(st.session_state['buttons'])}"
            st.button("Run it", key=unique, type="primary", on_click=_approve, args=(key,))
    else:
        return job.result
    return None


def attempt_last(label: str, compute: Callable[[], T]) -> T | None:
    """For work that stands high on the page, but must not hold up the page's own."""
    result = attempt(label, compute)
    session.shared().jobs.defer(f"{label} {()}")
    return result


def start(label: str, compute: Callable[[], Any], *options: object) -> Job:
    """Start the work, or find it under way, without a word on the page."""
    if st.session_state["topic"] != _topic():  # another tab has changed the data or a setting
        st.rerun()
    state = session.shared()
    key = f"{label} {options}"
    patience = inf if (session.analysis().digest, key) in state.approved else PATIENCE
    return state.jobs.job(key, compute, patience)


def is_waiting() -> bool:
    return bool(st.session_state["unfinished"])


def fill_in(on_redraw: Callable[[], bool]) -> None:
    """Show the progress of what the page lacks, and draw it again once any of that is ready.

    `on_redraw` says whether it waits for something too. Each redraw lets Streamlit take a click.
    """
    unfinished = st.session_state["unfinished"]
    n_compilations = compilations.count
    if unfinished:
        st.html(_HIDE_STALE)
    while on_redraw() or unfinished:
        for label, job, place in unfinished:
            left = f": about {_duration(job.remaining)} left" if job.remaining > 3 else "…"
            if compilations.count != n_compilations:
                left = ". This is compiled for your processor, once after an installation."
            place.progress(job.done, label + left)
        for _ in range(_LOOKS_PER_REDRAW if unfinished else 1):
            if any(job.ended.is_set() for _, job, _ in unfinished):
                st.rerun()
            time.sleep(_LOOK)


def _topic() -> str:
    return session.analysis().digest


def _approve(key: str) -> None:
    state = session.shared()
    state.approved.add((session.analysis().digest, key))
    state.jobs.drop(key)


def _duration(seconds: float) -> str:
    if seconds < 90:
        return f"{max(5, 5 * round(seconds / 5))} seconds"
    return f"{seconds / 60:.0f} minutes" if seconds < 5400 else f"{seconds / 3600:.1f} hours"
