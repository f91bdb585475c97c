"""Would mutual information, or another method, choose the same features?"""

from typing import Any

import numpy as np
import streamlit as st

from relief_core.charts import basic, results
from relief_core.evidence.agreement import agreement
from relief_core.evidence.comparison import CONSENSUS, Comparison, compare
from relief_core.project import alternatives, catalog, explanations, sentences
from relief_core.rivals.information import MutualInformation
from relief_core.runtime.cache import signature
from relief_core.runtime.wording import counted
from relief_core.ui import controls, navigation, session, show, work
from relief_core.ui.markdown import plain

MOST_AT_FIRST = 50

state = session.current()
analysis = state.analysis
n_features = analysis.samples.n_features
lead = show.heading("MI comparison")
offers: dict[str, tuple[Comparison, dict[str, Any], str]] = {}  # the lists that were compared


def compared(label: str, kinds: list[type], count: int) -> Comparison | None:
    """Validate these methods beside Relief."""
    rivals = {catalog.label(kind): kind() for kind in kinds}
    recipe = analysis.recipe
    samples = analysis.samples
    options = analysis.settings.cv_options.options
    result = work.attempt(
        label,
        lambda: compare(recipe, samples, rivals=rivals, count=count, **options),
        rivals,
        count,
    )
    if result is None:
        return None
    if analysis.can_be_validated:
        score = st.column_config.NumberColumn(analysis.measure, format="%.3f")
        show.table(result.table.reset_index(), column_config={"score": score})
    offers.update({_offer(name, rivals): (result, rivals, name) for name in (CONSENSUS, *rivals)})
    return result


def _offer(name: str, rivals: dict[str, Any]) -> str:
    return f"Consensus of Relief, {', '.join(rivals)}" if name == CONSENSUS else name


def adoption(count: int) -> None:
    """One list is shown, and only that one can be adopted."""
    about = "It becomes the final list, and is found anew inside every fold. The weights stay."
    result, rivals, name = offers[st.selectbox("List", list(offers), width=420, help=about)]
    features = result.selected[name]
    show.name_list(f"**{counted(len(features), 'feature')}**", analysis.labels(features), 50)
    recipe = alternatives.adopted(analysis.recipe, rivals, name, count)
    in_force = signature(recipe) == signature(analysis.recipe)
    st.button(
        "This is the final list" if in_force else "Adopt this list",
        type="primary" if n_passing else "secondary",
        on_click=state.adopt_list,
        args=(rivals, name, count),
        disabled=in_force or not features,
    )


def rival_methods(count: int) -> None:
    suiting = catalog.suiting(catalog.RIVALS, analysis.samples.target)
    kinds = {catalog.label(kind): kind for kind in suiting}
    chosen = [name for name in state.record.views.rivals if name in kinds]
    controls.bound(
        st.multiselect,
        "Methods",
        chosen,
        lambda names: state.view(rivals=tuple(names)),
        options=list(kinds),
        help="\n\n".join(f"**{each.label}**: {each.hint}" for each in catalog.RIVALS.values()),
    )
    if not chosen:
        return
    result = compared("Comparing the methods", [kinds[name] for name in chosen], count)
    if result is None:
        return
    left, right = st.columns([3, 2])
    if analysis.can_be_validated:
        with left:
            show.chart(results.method_curves(result.curves, analysis.measure), "method curves")
            show.how_to_read("Methods whose intervals overlap cannot be told apart here.")
    with right:
        show.chart(
            basic.heatmap(result.overlap, "Features in common", "Method", digits=0),
            "method overlap",
        )
    if agreed := explanations.above_chance(analysis, result.selected[CONSENSUS]):
        show.name_list(
            "**Above chance, and picked by most of these methods**", analysis.labels(agreed), 30
        )
    show.download_csv("Comparison (CSV)", "comparison", result.table.reset_index, chosen, count)


show.other_list()
n_passing = int(work.run("Testing against chance", analysis.features)["passes"].count())
at_first = min(n_passing, MOST_AT_FIRST) or max(1, min(20, n_features // 2))
count = min(state.record.views.top or at_first, n_features)
controls.bound(
    st.number_input,
    "Compare the top",
    count,
    lambda top: state.view(top=top),
    min_value=1,
    max_value=n_features,
    width=200,
    help="How many features each method picks. At first, as many as are above chance. None is "
    "pruned here.",
)

compared_weights = work.run(
    "Measuring mutual information", lambda: agreement(analysis.recipe, analysis.samples)
)
lists = compared_weights.lists(count)
correlation = compared_weights.rank_correlation
lead.finding(
    f"Relief and mutual information share **{len(lists['both'])}** of their top {count}."
    + (
        ""
        if np.isnan(correlation)
        else f" Over all features their rank correlation is {correlation:.2f}."
    )
)
if n_tied := compared_weights.n_tied(count):
    st.info(
        f"By mutual information, {n_tied:,} features tie for the last places of the top {count}. "
        "Which of them it picks is arbitrary, so the two lists may differ by that alone."
    )
left, right = st.columns([3, 2])
with left:
    show.chart(results.against_information(compared_weights, count), "relief against information")
with right:
    show.chart(results.overlap_curve(compared_weights), "overlap")
show.how_to_read(
    "Mutual information (MI) looks at one feature at a time, and Relief looks at it among "
    "the others."
)
if n_passing:
    for column, kind in zip(st.columns(3), ("both", "relief", "information"), strict=True):
        title = "Consensus: both" if kind == "both" else results.FOUND_BY[kind]
        with column:
            show.name_list(f"**{title} ({len(lists[kind])})**", analysis.labels(lists[kind]), 30)
else:
    st.info("No feature is above chance. Methods can well agree on noise, so trust no list here.")

if n_passing and len(analysis.interactions()):
    navigation.link("interactions", "See which features act in pairs, as MI cannot")

show.section("All three on the same folds")
if not analysis.can_be_validated:
    st.info(plain(sentences.why_no_score(analysis)))
compared("Validating the three lists", [MutualInformation], count)
show.section("Rival methods")
rival_methods(count)
if offers:
    show.section("Adopt a list")
    adoption(count)
show.onward("interactions", "Interactions")
