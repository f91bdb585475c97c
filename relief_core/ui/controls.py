"""Widgets that show a setting and write it back, so that every page sees the same one."""

from collections.abc import Callable, Mapping, Sequence
from math import inf
from time import monotonic
from typing import Any

import streamlit as st

from relief_core.project.lookup import Lookup
from relief_core.project.project_file import MOST_FILES, is_project
from relief_core.reading.formats.sheet import Source
from relief_core.runtime.wording import joined
from relief_core.ui import internals
from relief_core.ui.markdown import code, plain

_MOST_OPTIONS = 400
_SETTINGS_MEGABYTES = 10
_TIME_TO_DRAW = 3.0  # seconds


def bound(
    widget: Callable[..., Any],
    label: str,
    value: Any,
    write: Callable[[Any], object],
    **options: Any,
) -> None:
    key = options.pop("key", label)
    set_at = st.session_state.setdefault("controls set at", {})
    if key not in st.session_state or st.session_state[key] != value:
        set_at[key] = monotonic()
    # A run that follows before the browser has drawn the control would leave it at its default.
    if monotonic() - set_at.get(key, -inf) < _TIME_TO_DRAW:
        st.session_state[key] = value

    def changed() -> None:
        nonlocal value
        # A control that has just left the page still sends its value, as if that were new.
        if st.session_state[key] != value:
            set_at.pop(key, None)
            write(value := st.session_state[key])

    widget(label, key=key, on_change=changed, **options)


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


def feature(label: str, ranked: Any, lookup: Lookup, key: str, default: int = 0) -> str:
    """`ranked` is an index of names. The choice is kept in the session state under `key`."""
    last = st.session_state.get(f"{key} found", "")
    fallback: str = last if last in ranked else ranked[min(default, len(ranked) - 1)]
    typed: str = st.session_state.get(key) or fallback
    matches = lookup.search(typed, ranked) if typed != last or typed in ranked else []
    shown = matches[0] if matches else fallback
    st.session_state[key] = st.session_state[f"{key} found"] = shown
    options = shortlist(
        [*matches[:_MOST_OPTIONS], *ranked[:_MOST_OPTIONS]] if matches[1:] else ranked, shown
    )
    labels = dict(zip(options, lookup.labels(options), strict=True))
    st.selectbox(
        label,
        options,
        format_func=lambda name: labels.get(name, name),
        key=key,
        accept_new_options=True,
        persist_state="session",
        help="The best-ranked are listed. For another, type its name or a part of its description.",
    )
    if matches[1:]:
        others = joined(lookup.labels(matches[1:4]))
        st.toast(f"{len(matches):,} match, and now lead the list. The next are {plain(others)}.")
    elif not matches and typed != last:  # the last one may have gone with its file
        st.warning(f"There is no feature called {code(typed)}.")
    return shown


def columns(
    label: str,
    chosen: list[str],
    write: Callable[[list[str]], object],
    lookup: Lookup,
    offered: list[str],
    **options: Any,
) -> None:
    """Several columns. Those beyond the listed ones can be typed in full."""

    def found(typed: list[str]) -> None:
        matches = {text: lookup.find(text, [*chosen, *offered]) for text in typed}
        for text in (text for text, name in matches.items() if name is None):
            st.toast(f"There is no column called {code(text)}.")
        write(list(dict.fromkeys(filter(None, matches.values()))))

    listed = shortlist([*chosen, *offered], *chosen)
    options = {
        "placeholder": "Nothing",
        "accept_new_options": len(offered) > _MOST_OPTIONS,
    } | options
    bound(st.multiselect, label, chosen, found, options=listed, **options)


def upload(label: str, receive: Callable[[Source], object], **options: Any) -> None:
    """Hands each file over and empties itself, ready for the next."""
    counter = f"{label} uploads"
    key = f"{label} {st.session_state.get(counter, 0)}"

    def received() -> None:
        file = st.session_state.get(key)
        # A click while the file is being read calls this again.
        if not isinstance(file, internals.UploadedFile):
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
