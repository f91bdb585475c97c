"""Would mutual information, or another method, choose the same features?"""

import numpy as np
import streamlit as st

from relief_core.charts import basic, results
from relief_core.evidence.comparison import CONSENSUS, Comparison, agreement, compare
from relief_core.project import alternatives, catalog, explanations
from relief_core.relief.estimators import ReliefF
from relief_core.rivals.information import MutualInformation
from relief_core.ui import controls, navigation, session, show, work

MOST_AT_FIRST = 50

state = session.current()
analysis = state.analysis
n_features = analysis.samples.n_features
lead = show.heading("MI comparison")


def compared(label: str, kinds: list[type], count: int) -> Comparison | None:
    """Validate these methods beside Relief, and offer to adopt any of their lists."""
    rivals = {catalog.label(kind): kind() for kind in kinds}
    recipe, samples, options = (
        analysis.recipe,
        analysis.samples,
        analysis.settings.cv_options.options,
    )
    result = work.attempt(
        label,
        lambda: compare(recipe, samples, rivals=rivals, count=count, **options),
        rivals,
        count,
    )
    if result is None:
        return None
    score = st.column_config.NumberColumn(analysis.measure, format="%.3f")
    show.table(result.table.reset_index(), column_config={"score": score})
    with st.container(horizontal=True):
        for name in (CONSENSUS, *rivals):
            st.button(
                f"Adopt: {name}",
                key=f"{label} adopt {name}",
                on_click=state.use,
                args=(alternatives.adopted(recipe, samples, rivals, name, count),),
                disabled=not result.selected[name],
                help="Its list becomes the final one, and is found anew inside every fold.",
            )
    return result


def rival_methods(count: int) -> None:
    suiting = catalog.suiting(catalog.RIVALS, analysis.samples.target)
    kinds = {catalog.label(kind): kind for kind in suiting}
    chosen = [name for name in state.work.questions.rivals if name in kinds]
    controls.bound(
        st.multiselect,
        "Methods",
        chosen,
        lambda names: state.ask(rivals=tuple(names)),
        options=list(kinds),
        help="\n\n".join(f"**{each.label}**: {each.hint}" for each in catalog.RIVALS.values()),
    )
    if not chosen:
        return
    result = compared("Comparing the methods", [kinds[name] for name in chosen], count)
    if result is None:
        return
    left, right = st.columns([3, 2])
    with left:
        show.chart(results.method_curves(result.curves, analysis.measure), "method curves")
    with right:
        show.chart(
            basic.heatmap(result.overlap, "Features in common", "Method", digits=0),
            "method overlap",
        )
    if agreed := explanations.above_chance(analysis, result.selected[CONSENSUS]):
        show.name_list("**Above chance, and picked by most of these methods**", agreed, 30)
    show.how_to_read("Methods whose intervals overlap cannot be told apart on these samples.")
    show.download_csv("Comparison (CSV)", "comparison", result.table.reset_index, chosen, count)


if not analysis.uses_relief:
    lead.markdown(
        f"The adopted method, **{catalog.label(analysis.recipe.scorer)}**, makes the list."
    )
    show.name_list(
        "**Its list**", analysis.samples.names[work.run("Selecting", analysis.selection).kept], 50
    )
    st.button("Go back to Relief", on_click=state.switch_algorithm, args=(ReliefF,))
    navigation.link("validation", "See how well it predicts")
    show.onward("interactions", "Interactions")
    raise work.Halt

n_passing = work.run("Testing against chance", analysis.n_above_chance)
at_first = min(n_passing, MOST_AT_FIRST) or max(1, min(20, n_features // 2))
count = min(state.work.questions.top or at_first, n_features)
controls.bound(
    st.number_input,
    "Compare the top",
    count,
    lambda top: state.ask(top=top),
    min_value=1,
    max_value=n_features,
    width=200,
    help="How many features each method picks. At first, as many as are above chance. None is "
    "pruned here.",
)

compared_weights = work.run(
    "Measuring mutual information", lambda: agreement(analysis.recipe, analysis.samples)
)
lists, correlation = compared_weights.lists(count), compared_weights.rank_correlation
lead.markdown(
    f"Relief and mutual information share **{len(lists['both'])}** of their top {count}."
    + (
        ""
        if np.isnan(correlation)
        else f" Over all features their rank correlation is {correlation:.2f}."
    )
)
left, right = st.columns([3, 2])
with left:
    show.chart(results.against_information(compared_weights, count), "against")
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
            show.name_list(f"**{title} ({len(lists[kind])})**", lists[kind], 30)
else:
    st.info("No feature is above chance. Two methods can well agree on noise, so no list is shown.")

if n_passing and len(analysis.interactions()):
    navigation.link("interactions", "See which features act in pairs, as MI cannot")

show.section("All three on the same folds")
compared("Validating the three lists", [MutualInformation], count)
show.section("Rival methods")
rival_methods(count)
show.onward("interactions", "Interactions")
