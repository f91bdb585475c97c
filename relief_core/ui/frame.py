"""What surrounds every page: the sidebar, and plain messages in place of tracebacks."""

from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any

import streamlit as st

from relief_core.charts.saving import SAVING_SCRIPT
from relief_core.project import final_list, project_file, sentences
from relief_core.project.analysis import Analysis
from relief_core.project.project import Project
from relief_core.project.settings import FIRST_ROWS
from relief_core.reading.limits import MOST_DASHBOARD_CELLS, cell_limit
from relief_core.runtime.background import prioritised
from relief_core.runtime.errors import DataError
from relief_core.ui import changes, navigation, session, session_store, show, work
from relief_core.ui.components import WEB
from relief_core.ui.markdown import code, names, plain

_STYLE = f"<style>{(WEB / 'frame.css').read_text('utf-8')}</style>"
_SCRIPT = f"<script>{SAVING_SCRIPT}\n{(WEB / 'frame.js').read_text('utf-8')}</script>"
_COUNTING = "Selecting the features"


@cell_limit(MOST_DASHBOARD_CELLS)
def run(folder: Path) -> None:
    st.set_page_config(page_icon="🔬", layout="wide")
    page = navigation.start(folder)
    st.html(_STYLE)
    st.html(_SCRIPT, unsafe_allow_javascript=True)
    state = session.current()
    _read(state)
    session.keep()
    work.begin()
    steps, special = _sidebar(state, page.title)
    with prioritised(), suppress(work.Halt):
        try:
            page.run()
        except DataError as error:
            st.error(plain(error))
    # The lessons do not wait for an analysis that they do not show.
    if not (work.ready(_COUNTING) or work.has_stopped() or page.title == navigation.title("learn")):
        work.attempt(_COUNTING, partial(_outline, state.analysis))
        _draw_outline(steps, special, state.analysis, page.title)
    work.finish()


def show_unexpected(_error: Exception) -> bool:
    st.error(
        "Relief Lab could not finish this page. Your data and settings are kept. Try another "
        "setting; the terminal that runs Relief Lab has the details for a bug report."
    )
    return True


def _read(state: Project) -> None:
    bar = st.empty()
    way_out = st.empty()

    @cache  # a button can be drawn only once in a run
    def offer_to_cancel() -> None:
        if len(state.records) > 1:  # kept work that is on its way back must not be dropped
            way_out.button("Cancel", on_click=state.undo)

    def draw(done: float, seconds: float) -> None:
        bar.progress(done, f"Reading {code(state.draft.source.name)}: {seconds:.0f} s")
        offer_to_cancel()

    session.shared().reader.wait(state, draw)
    bar.empty()
    way_out.empty()
    with st.spinner("Reading the file again"):  # Undo can go back past the tables that are kept
        session.analysis()


def _sidebar(state: Project, title: str) -> tuple[Any, Any]:
    """Whatever changes in height stands below the links, so that they never move."""
    analysis = state.analysis
    with st.sidebar:
        st.header("Relief Lab", anchor=False)
        with st.container(border=True, gap=None):
            st.markdown(show.data_name(analysis.settings))
            st.caption(f"{sentences.size(analysis)}  \nTarget: {names(analysis.target_names, 3)}")
            steps = st.container(key="steps").empty()
        with st.container(key="last_step"):
            if len(state.records) > 1:
                undo = f"Undo {changes.between(state.records[-2], state.record, analysis.samples)}"
                icon = ":material/undo:"
                st.button(undo, type="tertiary", icon=icon, help=undo, on_click=state.undo)
        for heading, pages in navigation.SECTIONS.items():
            with st.container(gap=None):
                if heading:
                    st.caption(heading)
                for name in pages:
                    navigation.link(name)
        special = st.empty()
        _changed_settings(state)
        _saving(state)
    _draw_outline(steps, special, analysis, title)
    return steps, special


def _outline(analysis: Analysis) -> tuple[list[tuple[int, str]], bool]:
    """Return the steps to the final list, and whether any features act in pairs."""
    try:
        has_pairs = len(analysis.interactions()) > 0
        return final_list.steps(analysis), has_pairs
    except DataError:  # the page has said why
        return [], False


def _draw_outline(steps: Any, special: Any, analysis: Analysis, title: str) -> None:
    counts, has_pairs = work.ready(_COUNTING) or ([], False)
    every = (analysis.samples.n_features, "features")
    steps.markdown(" → ".join(f"**{n:,}**\xa0{words}" for n, words in [every, *counts]))
    has_design = bool(analysis.design_columns or analysis.data.notes_of("design question"))
    is_called_for = {"covariates": has_design, "interactions": has_pairs}
    with special.container(gap=None):
        for name, is_shown in is_called_for.items():
            if is_shown or title == navigation.title(name):
                navigation.link(name)


def _changed_settings(state: Project) -> None:
    analysis = state.analysis
    of_method = changes.of_method(analysis.settings, analysis.samples.target)
    lines = [*of_method, *changes.of_data(analysis, state.record.settings.reading)]
    with st.container(gap=None, key="changes"):
        st.caption(
            "  \n".join(["**Not the default**", *lines])
            if lines
            else "Default settings are in use."
        )
        if of_method or analysis.settings.most_rows != FIRST_ROWS:
            st.button(
                "Reset settings",
                type="tertiary",
                icon=":material/restart_alt:",
                help="Back to the default method and validation. The data stay as read.",
                on_click=state.reset,
            )


def _saving(state: Project) -> None:
    saved = state.snapshot()
    with st.container(horizontal=True, gap="xsmall"):
        show.download(
            "Save project",
            "project.relieflab",
            partial(project_file.encode, saved),
            project_file.index_of(saved),
            hash(saved.files),
            help="One file with your data and every choice. The Upload page takes it back, under "
            "“saved work” if it is large.",
        )
        with st.popover("Forget", type="tertiary"):
            st.markdown(
                "This browser's files and choices stay in the server's memory for "
                f"{session_store.HOURS} "
                "hours after your last click. Forgetting them cannot be undone."
            )
            st.button("Forget my data now", type="primary", on_click=session.forget)
