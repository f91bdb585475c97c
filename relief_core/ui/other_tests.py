"""Two checks beside the cross-validation: a test set, and what ignoring groups would claim."""

from dataclasses import replace

import streamlit as st

from relief_core.project import sentences
from relief_core.project.analysis import Analysis
from relief_core.project.test_file_scores import SecondFile, score_all
from relief_core.runtime.errors import DataError
from relief_core.runtime.wording import counted
from relief_core.ui import show, work
from relief_core.ui.markdown import plain


def groups(analysis: Analysis) -> None:
    if analysis.data.groups is None:
        return
    st.caption(
        f"Each of the {counted(analysis.samples.units.max() + 1, 'group')} stays within one fold."
    )
    if st.toggle(
        "Show what ignoring the groups would claim", help="Only for comparison. That score leaks."
    ):
        ungrouped = replace(analysis, samples=analysis.samples.derive("ungrouped", groups=None))
        result = work.attempt("Validating without groups", ungrouped.validation)
        if result is not None:
            st.markdown(
                f"With rows of one group on both sides of a fold, the score would read "
                f"**{result.score:.3f}** in place of **{analysis.validation().score:.3f}**."
            )


def results(scored: SecondFile) -> None:
    st.markdown(plain(sentences.test_file_score(scored)))
    left, right = st.columns(2)
    with left:
        show.measures(scored.result)
    with right:
        show.predictions(scored.result.held_out, "test predictions")


def scored(analysis: Analysis, with_panel: bool) -> tuple[SecondFile, ...]:
    """For the report. A test file that cannot be scored is left out, and does not hold it up."""
    if not analysis.has_test_set:
        return ()

    def score() -> tuple[SecondFile, ...]:
        try:
            return score_all(analysis, with_panel)
        except DataError:
            return ()

    tests = work.attempt("Scoring the test file for the report", score, with_panel)
    if tests == ():
        st.caption(
            "The test file is left out, as there was nothing to score on it. See Validation."
        )
    return tests or ()
