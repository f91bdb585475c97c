"""The final list, and the files that carry it."""

from functools import partial

import streamlit as st

from relief_core.charts import results as charts
from relief_core.export.files import File, report_files
from relief_core.export.findings import Findings
from relief_core.project import caveats, comparing, sentences
from relief_core.project.panel_results import PanelResults, can_have_panel
from relief_core.ui import other_tests, session, show, work
from relief_core.ui.markdown import plain

LEADING_FILES = 3  # the report, the workbook and the script

state = session.current()
analysis = state.analysis
target = analysis.samples.target
lead = show.heading("Report")

work.run(show.TESTING, analysis.features)
kept = analysis.selection().kept
lead.finding(plain(sentences.related(analysis)))
if not len(kept):
    show.nothing_kept()
validation = work.attempt("Validating", analysis.validation) if analysis.can_be_validated else None
panel = None
if validation and can_have_panel(analysis):
    panel = work.attempt("Making a panel", lambda: PanelResults.of(analysis))
stability = work.attempt("Rerunning on subsamples", analysis.stability)
tests = other_tests.scored(analysis, panel is not None)
views = state.record.views
compared = work.attempt(
    "Comparing", partial(comparing.for_the_report, analysis, views), repr(views)
)
findings = Findings(analysis, stability, panel, tests, views.n_bars, compared)
work.attempt("Weighing the answers", lambda: [findings.open_question, findings.decisions])
is_ready = validation is not None or not analysis.can_be_validated
parts = stability is None, panel is None, len(tests), compared is None, repr(views)

if is_ready:
    lead.markdown("\n\n".join(map(plain, findings.summary)))


def offer(files: list[File]) -> None:
    with st.container(horizontal=True):
        for file in files:
            waits = file.needs_validation and not is_ready
            show.download(
                f"{file.label}: waits for the validation" if waits else file.label,
                file.name,
                file.content,
                parts,
                type="primary" if file.name == "report.html" else "secondary",
                help=file.about,
                disabled=waits,
            )


files = report_files(findings)
offer(files[:LEADING_FILES])
with st.expander("Other files"):
    offer(files[LEADING_FILES:])
if views.has_compared:
    leave_out = partial(state.view, has_compared=False)
    st.button(
        "Leave the table from Compare out of these files", type="tertiary", on_click=leave_out
    )
lacking = {"the panel": panel is None and can_have_panel(analysis), "stability": stability is None}
if is_ready and any(lacking.values()):
    st.caption(f"So far the files lack {' and '.join(filter(lacking.get, lacking))}: see above.")

limits = None
if is_ready:
    limits = work.attempt("Weighing the limits", lambda: findings.caveats, parts)
if limits is not None:
    show.section("Findings")
    st.markdown(plain(" ".join(findings.details)))
    st.markdown("\n".join(f"- {plain(caveat)}" for caveat in limits))
if panel is not None and findings.has_useful_panel:
    show.section("Panel")
    show.table(panel.effects_to_read.reset_index(), height=show.fitted_height(len(panel.features)))
if len(kept):
    show.section("Final list")
    final = findings.final.drop(columns=["passes", "p", "p_fdr"])  # the workbook has them
    show.table(final.reset_index(), height=show.fitted_height(len(kept)))
    for column, title, selected in zip(
        st.columns(2), ("All features", "Final list"), (False, True), strict=True
    ):
        with column:
            st.caption(title)
            figure = charts.components(analysis.projection(selected), target, analysis.data.ids)
            show.chart(figure, f"samples on {title}")
    show.how_to_read(
        f"The samples on their first two principal components. {caveats.FLATTERING_PICTURE}"
    )
if is_ready:
    show.section("Methods")
    st.markdown("\n\n".join(map(plain, findings.methods.values())))
show.onward(None, "Leakage")
