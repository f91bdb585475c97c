"""What surrounds every page: the sidebar, and plain messages in place of tracebacks."""

from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any

import streamlit as st

from relief_core.charts.saving import SAVING_SCRIPT
from relief_core.project import final_list, project_file, sentences
from relief_core.project.project import Project
from relief_core.project.settings import FIRST_ROWS
from relief_core.reading.limits import MOST_DASHBOARD_CELLS, cell_limit
from relief_core.runtime.background import Job, prioritised
from relief_core.runtime.errors import DataError
from relief_core.ui import changes, navigation, session, session_store, show, work
from relief_core.ui.markdown import code, names, plain

_MOMENT = 0.05  # seconds
_STYLE = """<style>
[data-testid="stMainBlockContainer"] { max-width: 76rem; padding: 4rem min(4vw, 3rem) }
[data-testid="stCaptionContainer"] { opacity: 0.78 }
[data-testid="stMarkdownContainer"] p code { font-size: 0.88em; overflow-wrap: anywhere }
[data-testid="stSidebarHeader"] { height: 2rem; margin: 0 }
[class*="st-key-section"] [data-testid="stElementContainer"] { margin: 0 }
[class*="st-key-section"] [data-testid="stPageLink-NavLink"] { margin: 0 }
[data-testid="stSidebarUserContent"] [data-testid="stVerticalBlock"]:not([class*="st-key-"]) {
    row-gap: 0.6rem
}
.st-key-changes [data-testid="stCaptionContainer"] { margin-bottom: 0 }
.st-key-changes p { margin: 0; overflow-wrap: anywhere }
.st-key-undo button { text-align: left }
.st-key-lead p { font-size: 1.15rem }
/* On a touch screen a table's toolbar is always shown, and would cover what is above it. */
@media (hover: none) { [data-testid="stDataFrame"] { margin-top: 1.75rem } }
</style>"""


@cell_limit(MOST_DASHBOARD_CELLS)
def run(folder: Path) -> None:
    st.set_page_config(page_icon="🔬", layout="wide")
    page = navigation.start(folder)
    st.html(_STYLE)
    st.html(f"<script>{SAVING_SCRIPT}</script>", unsafe_allow_javascript=True)
    state = session.current()
    _read(state)
    session.keep()
    work.begin()
    funnel = _sidebar(state)
    _draw_funnel(funnel, state, None)
    with prioritised(), suppress(work.Halt):
        try:
            page.run()
        except DataError as error:
            st.error(plain(error))
    # The lessons do not wait for an analysis that they do not show.
    is_lesson = page.title == navigation.PAGES["learn"][0]
    # Counts that would have taken too long are tried again once the page's own work is done.
    progress = work.is_waiting(), len(session.shared().approved)
    count = partial(final_list.counts, state.analysis)
    counting = None if is_lesson else work.start("Counting", count, progress)
    work.fill_in(partial(_draw_funnel, funnel, state, counting))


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


def _sidebar(state: Project) -> Any:
    analysis = state.analysis
    with st.sidebar:
        st.header("Relief Lab", anchor=False)
        with st.container(border=True, gap=None):
            st.markdown(show.data_name(analysis.settings))
            st.caption(f"{sentences.size(analysis)}  \nTarget: {names(analysis.target_names, 3)}")
            funnel = st.empty()
        _changed_settings(state)
        for heading, pages in navigation.SECTIONS.items():
            with st.container(gap=None, key=f"section{heading}"):
                if heading:
                    st.caption(heading)
                for name in pages:
                    navigation.link(name)
        _saving(state)
    return funnel


def _changed_settings(state: Project) -> None:
    analysis = state.analysis
    of_method = changes.of_method(analysis.settings, analysis.samples.target)
    lines = [*of_method, *changes.of_data(analysis, state.record.settings.reading)]
    with st.container(gap=None, key="changes"):
        st.caption("  \n".join(["**Not the default**", *lines]) if lines else "Default settings")
        with st.container(horizontal=True):
            if len(state.records) > 1:
                st.button(
                    f"Undo {changes.between(state.records[-2], state.record, analysis.samples)}",
                    key="undo",
                    type="tertiary",
                    icon=":material/undo:",
                    help="Each click goes back one more step.",
                    on_click=state.undo,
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


def _draw_funnel(place: Any, state: Project, counting: Job | None) -> bool:
    """Return whether the counts are still to come."""
    is_running = counting is not None and not counting.ended.wait(_MOMENT)
    if counting is not None and not is_running and counting.result:
        session.shared().funnels = {state.analysis.digest: counting.result}
    counts = session.shared().funnels.get(state.analysis.digest)
    shown = [f"{n:,}" for n in counts or [state.analysis.samples.n_features]]
    shown += [] if counts else ["…", "…"]
    steps = "All features → past the cut → the final list"
    about = steps if len(shown) == 3 else "All features → the final list, which skips the cut"
    place.markdown(f"**{' → '.join(shown)}**", help=about)
    return is_running
