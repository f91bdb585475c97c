"""The choice of test samples, and the score on them."""

from functools import partial

import streamlit as st

from relief_core.evidence.cross_validator import Method
from relief_core.project import caveats
from relief_core.project.analysis import Analysis
from relief_core.project.holdout import split_columns, split_rows
from relief_core.project.test_file_scores import SecondFile, score_second_file
from relief_core.runtime.errors import DataError
from relief_core.samples.resampling import Holdout
from relief_core.ui import controls, session, show, work
from relief_core.ui.markdown import code, plain

FOLDS = "Cross-validation"
SHARE = "Holdout"
COLUMN = "Train/test column"
FILE = "Test file"
_ABOUT = (
    "Cross-validation parts the samples into folds, and holds each out in turn. The other choices "
    "set test samples aside once. Every page then works on the rest, so nothing is chosen on them."
)


def control() -> bool:
    """Return whether the user has chosen a test file that is still to come."""
    state = session.current()
    analysis = state.analysis
    holdout = analysis.settings.holdout
    table = analysis.settings.origin
    columns = split_columns(analysis.unsplit or analysis.whole)
    rows = {FOLDS: None, SHARE: Holdout().test_share}
    rows_by_kind = rows | ({COLUMN: columns[0]} if columns else {}) | {FILE: None}
    kind = FOLDS if holdout is None else COLUMN if isinstance(holdout, str) else SHARE
    # Until a file has come, the choice is no setting, and holds only for this table.
    if kind == FOLDS and (analysis.test_files or st.session_state.get("file for") == table):
        kind = FILE

    def choose(chosen: str) -> None:
        state.hold_out(rows_by_kind[chosen])
        st.session_state["file for"] = table if chosen == FILE else None

    with st.container(horizontal=True, vertical_alignment="bottom"):
        options = {"options": list(dict.fromkeys([*rows_by_kind, kind])), "required": True}
        controls.bound(st.segmented_control, "Test on", kind, choose, help=_ABOUT, **options)
        if isinstance(holdout, float):
            controls.bound(
                partial(st.number_input, min_value=1, max_value=99, step=5, width=130),
                "Test rows (%)",
                round(100 * holdout),
                lambda percent: state.hold_out(percent / 100),
            )
        elif holdout is not None and len(columns) > 1:
            controls.choice(
                "Column", dict(zip(columns, columns, strict=True)), holdout, state.hold_out
            )
    if kind == FILE:
        _files(analysis)
    elif holdout is not None and analysis.held_out is None:
        try:
            split_rows(analysis.whole, holdout)
        except DataError as error:
            st.warning(f"No rows are held out. {plain(error)}")
    return kind == FILE and analysis.test_files is None


def _files(analysis: Analysis) -> None:
    state = session.current()
    if analysis.test_files is None:
        about = "Other samples, with the same feature names and target."
        controls.upload("Test file", partial(state.attach, "test_table"), help=about)
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        name = code(analysis.test_files[0].name)
        st.button(f"Remove {name}", on_click=state.attach, args=("test_table", None))
        with st.popover("Are its labels in another file?", type="tertiary"):
            controls.upload("Its labels", partial(state.attach, "test_labels"))


def scored(analysis: Analysis, method: Method | None = None) -> SecondFile | None:
    """Score the recipe or another method on the test set, if there is one, and warn of doubts."""
    if not analysis.has_test_set:
        return None
    score = partial(score_second_file, analysis, method)
    found = work.attempt("Scoring the test set", score, method is None)
    if found is not None:
        show.warn(caveats.on_the_test_file(found))
    return found
