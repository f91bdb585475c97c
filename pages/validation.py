"""How well the best features predict samples that they were not chosen on."""

from dataclasses import replace
from functools import partial

import streamlit as st

from relief_core.charts import panels, results
from relief_core.evidence.diagnostics import Diagnostics
from relief_core.evidence.references import Difference
from relief_core.evidence.validation import Validation
from relief_core.project import caveats, final_list, sentences
from relief_core.project.test_file_scores import SecondFile, second_table
from relief_core.runtime.wording import counted
from relief_core.ui import method_controls, other_tests, session, show, split, work
from relief_core.ui.markdown import plain

state = session.current()
analysis = state.analysis
target = analysis.samples.target
asked = state.record.views.counts
lead = show.heading(
    "Validation", "Step 5 tests the list: can a model predict samples that it has never seen?"
)


def count_control(counts: list[int], plateau: int) -> None:
    def choose(wanted: int) -> None:
        st.session_state[key] = min(counts, key=lambda count: abs(count - wanted), default=None)

    key = f"count {analysis.digest} {asked}"
    if key not in st.session_state:
        choose(analysis.adopted_count or plateau)
    with chart_place:
        show.chart(figure, "validation curve", lambda point: choose(point["x"]))
    if not counts:
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        about = "Or click a point of the curve."
        count = st.selectbox("Count", counts, key=key, width=140, help=about)
        in_force = count == analysis.adopted_count
        st.button(
            f"The best {count} are kept" if in_force else f"Keep the best {count}",
            type="primary",
            help=f"They become the final list. {caveats.BEST_OF_MANY}",
            on_click=state.keep_count,
            args=(count,),
            disabled=in_force,
        )
        show.download_csv("Curve (CSV)", "curve", lambda: points, asked)
    with st.container():
        naming = partial(sentences.count_on_offer, analysis, count)
        st.markdown(plain(work.attempt("Naming the features", naming, count) or ""))


def on_the_folds(result: Validation) -> None:
    show.section("The final list")
    st.markdown(plain(sentences.list_score(analysis)))
    left, right = st.columns(2)
    with left:
        show.measures(result)
        fewest = result.n_kept.min()
        most = result.n_kept.max()
        kept = f"{fewest:,} to {most:,} features" if fewest < most else counted(most, "feature")
        st.caption(
            f"The model is {analysis.model}. The {len(result.n_kept)} folds each chose {kept}."
        )
        other_tests.groups(analysis)
    with right:
        show.predictions(result.held_out, "predictions")
    if "average_precision" in result.measures.index:
        if target.n_outputs == 2:
            units = analysis.validator.tested.units
            rarest = Diagnostics.of(result.held_out, int(target.mean.argmin()), units)
            show.chart(panels.precision_recall(rarest), "precision and recall")
        show.how_to_read(plain(caveats.on_precision(target)))


def further_checks(result: Validation) -> None:
    reference = work.run("Fitting a linear model of all features", analysis.reference)
    against_all = Difference.of(result.pooled, reference, analysis.validator)
    st.markdown(sentences.against_ridge(result.measure, against_all))
    show.chart(results.with_references(result, reference), "references")
    show.how_to_read("A good ranking rises sooner than features that are drawn at random.")


def on_the_test_set(tested: SecondFile | None) -> None:
    if tested is not None:
        show.section("On the test set")
        other_tests.results(tested)


with st.container(horizontal=True, vertical_alignment="bottom"):
    method_controls.model(width=200)
    method_controls.measure(width=200)
with st.expander("More settings"):
    method_controls.curve_counts()
    method_controls.folds()
split.control()
if not analysis.can_be_validated:
    lead.finding(plain(sentences.why_no_score(analysis)))
    show.warn(caveats.on_the_design(analysis))
    on_the_test_set(split.scored(analysis))
    show.onward("mi_comparison", "Leakage")
    raise work.Halt

curve = work.run("Scoring each count", partial(analysis.curve, asked), asked)
counts = curve.scores.index
on_test = None
with st.container():
    if (tested := split.scored(analysis)) is not None:
        on_test = work.attempt(
            "Scoring each count on the test set",
            lambda: analysis.curve(list(counts), second_table(analysis)),
            asked,
        )
lead.finding(plain(sentences.plateau(analysis, curve, on_test)))
points = curve.table if on_test is None else curve.table.assign(test=on_test.table["score"])
result = work.run("Validating", analysis.validation)
n_kept = len(work.run("Cutting", analysis.selection).kept)
figure = results.validation_curve(
    replace(result, curve=points, plateau=curve.plateau), n_kept, final_list.ordering(analysis)
)
chart_place = st.container()
show.how_to_read(
    "The curve shows the score as the best features are added one by one. The samples are parted "
    "into groups, called folds. Each fold is predicted in turn, from features and a model that "
    "were chosen without it: it is held out. The band is the 95% interval.",
)
reachable = work.run("Counting the features", partial(analysis.reachable_counts, counts), asked)
count_control(reachable, curve.plateau)
with st.container():
    if max(reachable, default=0) < counts[-1]:
        st.caption("The curve's last points cannot be kept, as only some folds have so many.")
    if asked:
        show.table(points)
    show.other_list()
    if not analysis.recipe.overrides_list and analysis.has_other_list:
        st.info(plain(sentences.funnel(analysis)))
    if not n_kept:
        st.info(caveats.on_keeping_nothing(analysis, result))
    show.warn(caveats.on_an_own_list(analysis.recipe))
    on_the_test_set(tested)

on_the_folds(result)
with (further := show.folded("Against random features, and a linear model of all")):
    if further.open:
        further_checks(result)
show.warn(work.attempt("Weighing the pruning", lambda: [*caveats.on_the_pruning(analysis)]) or [])
show.onward("mi_comparison", "Leakage")
