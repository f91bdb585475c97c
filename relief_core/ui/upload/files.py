"""Where the data and saved settings come from."""

from codecs import BOM_UTF8

import streamlit as st

from relief_core.project import project_file
from relief_core.project.history import Refusal
from relief_core.project.project import Project
from relief_core.project.project_file import is_project
from relief_core.project.settings import FORMAT, Settings
from relief_core.reading.examples import EXAMPLES
from relief_core.reading.formats.sheet import Source
from relief_core.reading.layout.opening import LABELS_AT_FAULT
from relief_core.runtime.errors import DataError
from relief_core.ui import controls, session, show
from relief_core.ui.markdown import code, names, plain


def sources(state: Project) -> None:
    draft = state.draft
    left, right = st.columns([3, 2])
    with left:
        controls.upload(
            "Your table, or a saved project",
            _take,
            help="CSV or other text, Excel, SPSS, Stata, SAS, R, MATLAB, ARFF, GCT, GEO and more. "
            "Samples may be in rows or in columns.",
        )
    with right:
        controls.choice(
            "Or an example",
            {name: example.title for name, example in EXAMPLES.items()},
            draft.source.name if draft.is_example else "Choose one",
            state.open_example,
            help="Real data sets, and simulations whose truth is known.",
        )
    is_wanted = bool(state.refusal) or not state.analysis.data.has_likely_target
    with st.expander("Labels in a second file, or saved work", expanded=is_wanted):
        left, right = st.columns(2)
        with left:
            _labels(state)
        with right:
            controls.upload(
                "Saved settings, or a large project",
                _restore,
                max_upload_size=controls.project_limit(),
                help="The JSON file from the Report page, or any file from “Save project”.",
            )
    if state.record.waiting is not None and draft.saved_settings is None:
        origin = state.record.waiting.origin
        labels = f" and its labels {code(origin.labels)}" if origin.labels else ""
        st.info(
            "The saved method is in use, but on another table than it was saved for. Upload "
            f"{code(origin.file)}{labels} to have it read as it was then."
        )
    show.warn(state.record.differences)


def refusal(state: Project, refused: Refusal) -> None:
    """Say which file was not loaded, and why."""
    name = code(refused.draft.source.name)
    if refused.needs_labels:
        st.info(f"**One more step.** {name} was read. {plain(refused.message)}")
    elif refused.message.startswith(LABELS_AT_FAULT):
        st.error(plain(refused.message))
    else:
        st.error(f"{name} was not loaded. {plain(refused.message)}")
    st.button("Keep the data set that was loaded", on_click=state.discard_draft)


def about_example(name: str) -> None:
    example = EXAMPLES[name]
    truth = "" if example.truth is None else f" Planted features: {names(example.truth, 40)}."
    st.caption(example.about + truth)


def _labels(state: Project) -> None:
    draft = state.draft
    controls.upload(
        "Labels",
        state.label_with,
        disabled=draft.is_example,
        help="Sample ids with their classes, or a .cls file. Upload the table first.",
    )
    if draft.labels is not None:
        st.button(f"Remove {code(draft.labels.name)}", on_click=state.label_with, args=(None,))


def _take(file: Source) -> None:
    """Projects and saved settings are known by their content."""
    is_json = file.content[:100].lstrip(BOM_UTF8 + b" \t\r\n").startswith(b"{")
    if is_project(file) or (is_json and FORMAT.encode() in file.content):
        _restore(file)
    else:
        session.current().upload(file)


def _restore(file: Source) -> None:
    try:
        if is_project(file):
            session.current().reopen(project_file.decode(file.content))
        else:
            session.current().restore(Settings.from_json(file.content))
            st.toast("The settings are loaded.")
    except DataError as error:
        st.error(plain(error))
