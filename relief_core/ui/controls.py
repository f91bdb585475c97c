"""Widgets that show a setting and write it back, so that every page sees the same one."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import streamlit as st

from relief_core.project.snapshot import MOST_FILES, is_project
from relief_core.reading.formats.sheet import Source
from relief_core.ui import internals
from relief_core.ui.markdown import code

_MOST_OPTIONS = 400
_SETTINGS_MEGABYTES = 10


def bound(
    widget: Callable[..., Any],
    label: str,
    value: Any,
    write: Callable[[Any], object],
    **options: Any,
) -> None:
    key = options.pop("key", label)
    if key not in st.session_state or st.session_state[key] != value:
        st.session_state[key] = value
    widget(label, key=key, on_change=lambda: write(st.session_state[key]), **options)


def choice(
    label: str,
    labels: Mapping[Any, str],
    value: Any,
    write: Callable[[Any], object],
    **options: Any,
) -> None:
    """One of the keys of `labels`, which may include None."""
    values = {text: each for each, text in ({value: str(value)} | dict(labels)).items()}
    ordered = [*labels.values(), *([] if value in labels else [str(value)])]
    shown = labels.get(value, str(value))
    bound(st.selectbox, label, shown, lambda text: write(values[text]), options=ordered, **options)


def shortlist(names: Sequence[str], *chosen: Any) -> list[str]:
    """A long list of names is not sent whole. The others can be typed."""
    return list(dict.fromkeys([*names[:_MOST_OPTIONS], *filter(None, chosen)]))


def feature(label: str, ranked: Any, key: str, default: int = 0) -> str:
    """`ranked` is an index of names. The choice is kept in the session state under `key`."""
    last = st.session_state.get(f"{key} found", "")
    fallback: str = last if last in ranked else ranked[min(default, len(ranked) - 1)]
    typed: str = st.session_state.get(key) or fallback
    match = typed if typed in ranked else _spelled_like(typed, ranked)
    shown = fallback if match is None else match
    st.session_state[key] = st.session_state[f"{key} found"] = shown
    st.selectbox(
        label,
        shortlist(ranked, shown),
        key=key,
        accept_new_options=True,
        persist_state="session",
        help="The best-ranked are listed. For another, type its whole name.",
    )
    if match is None and typed != last:  # the last one may have gone with its file
        st.warning(f"There is no feature called {code(typed)}.")
    return shown


def _spelled_like(typed: str, names: Sequence[str]) -> str | None:
    wanted = _loose(typed)
    return next((name for name in names if _loose(name) == wanted), None)


def _loose(name: str) -> str:
    return "".join(name.casefold().split())


def upload(label: str, receive: Callable[[Source], object], **options: Any) -> None:
    """Hands each file over and empties itself, ready for the next."""
    counter = f"{label} uploads"
    key = f"{label} {st.session_state.get(counter, 0)}"

    def received() -> None:
        file = st.session_state.get(key)
        if not isinstance(
            file, internals.UploadedFile
        ):  # a click during its reading calls this again
            return
        st.session_state[counter] = st.session_state.get(counter, 0) + 1
        internals.release(file)
        source = Source.of(file)
        if len(source.content) > internals.file_limit() * 2**20 and not is_project(source):
            st.error(f"{code(source.name)} is over the limit of {internals.file_limit():,} MB.")
        else:
            receive(source)

    options.setdefault("max_upload_size", internals.file_limit())
    st.file_uploader(label, key=key, on_change=received, **options)


def project_limit() -> int:
    """Return the megabytes of a project whose every file is at the limit, with its settings."""
    return MOST_FILES * internals.file_limit() + _SETTINGS_MEGABYTES
