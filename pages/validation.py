"""How well the recipe predicts samples that it has not seen."""

import streamlit as st

from relief_core.charts import panels, results
from relief_core.evidence.diagnostics import Diagnostics
from relief_core.evidence.references import Difference
from relief_core.project import caveats, final_list, sentences
from relief_core.project.panel_results import can_have_panel
from relief_core.runtime.wording import counted
from relief_core.ui import method_controls, other_tests, session, show, work
from relief_core.ui.markdown import plain

state = session.current()
analysis = state.analysis
target = analysis.samples.target
lead = show.heading("Validation")
if not analysis.can_be_validated:
    lead.finding(plain(sentences.why_no_score(analysis)))
    show.warn(caveats.on_the_design(analysis))
    show.section("Score an independent test file")
    other_tests.second_file(analysis)
    show.onward("covariates", "Leakage")
    raise work.Halt
method_controls.cv_options()

result = work.run("Validating", analysis.validation)
lead.finding(plain(sentences.list_score(analysis)))
show.other_list()
n_kept = len(work.run("Cutting", analysis.selection).kept)
if not analysis.recipe.overrides_list and analysis.has_other_list:
    st.info(plain(sentences.funnel(analysis)))
if not n_kept:
    st.info(caveats.on_keeping_nothing(analysis, result))
if can_have_panel(analysis):
    st.caption(caveats.SCORE_TO_QUOTE)
counts = work.run("Counting the features", analysis.reachable_counts)
key = f"count {analysis.digest}"


def choose(wanted: int) -> None:
    st.session_state[key] = min(counts, key=lambda count: abs(count - wanted), default=None)


if key not in st.session_state:
    choose(analysis.adopted_count or result.plateau)
reference = work.attempt("Fitting a linear model of all features", analysis.reference)
order = final_list.ordering(analysis)
figure = results.validation_curve(result, n_kept, reference, order.by)
show.chart(figure, "validation curve", lambda point: choose(point["x"]))
show.how_to_read(
    f"Every fold {order.step} anew, without its held-out samples. From the plateau on, more "
    "features add little. A count that you pick here has seen these folds, which flatters its "
    "score slightly. The rule “Plateau” picks it inside each fold."
)
if reference is not None:
    against_all = Difference.of(result.fold_scores, reference, analysis.validator)
    if against_all.is_clear:
        st.info(sentences.against_ridge(result.measure, against_all))
show.warn(
    work.attempt("Weighing the pruning", lambda: list(caveats.on_the_pruning(analysis))) or []
)
if counts:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        about = "Or click a point of the curve."
        count = st.selectbox("Count", counts, key=key, width=140, help=about)
        in_force = count == analysis.adopted_count
        st.button(
            f"The best {count} are kept" if in_force else f"Keep the best {count}",
            help=f"By {order.by}, whether or not they are above chance.",
            on_click=state.keep_count,
            args=(count,),
            disabled=in_force,
        )
if max(counts, default=0) < result.curve["n_features"].max():
    st.caption(
        f"On all samples, {order.limit} only {counted(max(counts, default=0), 'feature')}, "
        "so the curve's last counts cannot be kept."
    )

show.section("The whole recipe")
left, right = st.columns(2)
with left:
    show.measures(result)
    fewest = result.n_kept.min()
    most = result.n_kept.max()
    kept = f"{fewest:,} to {most:,} features" if fewest < most else counted(most, "feature")
    st.caption(f"{analysis.model}, on {len(result.n_kept)} folds that kept {kept}.")
    other_tests.groups(analysis)
with right:
    show.chart(results.predictions(result.held_out), "predictions")
    if target.has_classes:
        st.caption(caveats.on_the_counts(result.held_out))
if "average_precision" in result.measures.index:
    if target.n_outputs == 2:
        units = analysis.validator.tested.units
        rarest = Diagnostics.of(result.held_out, int(target.mean.argmin()), units)
        show.chart(panels.precision_recall(rarest), "precision and recall")
    show.how_to_read(plain(caveats.on_precision(target)))

with st.expander("Score an independent test file", expanded=analysis.test_files is not None):
    other_tests.second_file(analysis)
show.onward("covariates", "Leakage")
