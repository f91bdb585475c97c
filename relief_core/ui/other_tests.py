"""Two checks beside the cross-validation: a second file, and what ignoring groups would claim."""

from dataclasses import replace
from functools import partial

import streamlit as st

from relief_core.charts import results
from relief_core.evidence.cross_validator import Method
from relief_core.project import caveats, sentences
from relief_core.project.analysis import Analysis
from relief_core.project.test_file_scores import SecondFile, score_all, score_second_file
from relief_core.runtime.errors import DataError
from relief_core.runtime.wording import counted
from relief_core.ui import controls, session, show, work
from relief_core.ui.markdown import code, plain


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


def second_file(analysis: Analysis, method: Method | None = None) -> None:
    """Offer the upload of a test file, and score the recipe or another method on it."""
    state = session.current()
    files = analysis.test_files
    left, right = st.columns(2)
    with left:
        about = "Other samples, with the same feature names and target."
        controls.upload("Test file", partial(state.attach, "test_table"), help=about)
    if files is None:
        return
    with right:
        controls.upload(
            "Its labels, if in a second file",
            partial(state.attach, "test_labels"),
            help="As on the Upload page.",
        )
    st.button(f"Remove {code(files[0].name)}", on_click=state.attach, args=("test_table", None))
    score = partial(score_second_file, analysis, method)
    scored = work.attempt("Scoring the test file", score, method is None)
    if scored is not None:
        st.markdown(plain(sentences.test_file_score(scored)))
        show.warn(caveats.on_the_test_file(scored))
        show.measures(scored.result)
        show.chart(results.predictions(scored.result.held_out), "test predictions")


def scored(analysis: Analysis, with_panel: bool) -> tuple[SecondFile, ...]:
    """For the report. A test file that cannot be scored is left out, and does not hold it up."""
    if analysis.test_files is None:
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
