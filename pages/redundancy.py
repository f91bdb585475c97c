"""Drop the candidates that repeat a better one."""

from functools import partial

import streamlit as st

from relief_core.charts import basic, results
from relief_core.evidence.feature_table import DISPLACED
from relief_core.project import alternatives, catalog, caveats
from relief_core.runtime.wording import counted
from relief_core.selection.redundancy import can_prune
from relief_core.ui import method_controls, session, show, work

IN_HEATMAP = 20

analysis = session.analysis()
recipe = analysis.recipe
samples = analysis.samples
lead = show.heading(
    "Redundancy",
    "Step 4 shortens the list: it drops features that say what a better one says already.",
)
method_controls.redundancy()

with st.container():
    show.other_list()
analysis = analysis.using(recipe.with_own_list)  # this page shows what the pruning does
selection = work.run("Pruning", analysis.selection)
if not len(selection.candidates):
    lead.finding("No feature passed the cut, so there is nothing to drop.")
    show.nothing_kept()
    show.onward("validation", "Clones")
    raise work.Halt

before, after = work.run(
    "Measuring redundancy",
    lambda: [
        alternatives.redundancy(recipe, samples, each)
        for each in (selection.candidates, selection.kept)
    ],
)
passed = counted(len(selection.candidates), "feature")
finding = f"Of the {passed} that passed the cut, the list keeps **{len(selection.kept):,}**."
if len(selection.kept) > 1:
    finding += f" Their redundancy (mean correlation) goes from {before:.3f} to {after:.3f}."
if recipe.pruning_threshold and not can_prune(samples):
    finding += " With so few samples all of them correlate, so none is dropped."
lead.finding(finding)
if not len(selection.kept):
    st.info(
        f"{catalog.label(recipe.second_stage)} picks none of them, as none adds enough "
        "by its own measure. A linear method cannot see an interaction; correlation pruning "
        "always keeps the best."
    )

is_pruning = recipe.second_stage is None
table = analysis.features(p_values=False)
displaced = table.loc[table["fate"] == DISPLACED, ["rank", "weight", "displaced_by", "r"]]
among = alternatives.correlations(recipe, samples, IN_HEATMAP)
labels = analysis.labels(among.index)
is_redundant = among.index.isin(displaced.index)
marked = [
    f"{label} (redundant)" if mark else label
    for label, mark in zip(labels, is_redundant, strict=True)
]
among = among.set_axis(marked).set_axis(labels, axis=1)
show.chart(basic.heatmap(among, "", "", signed=True), "correlations")
remedy = "only the best of them stays"
if not is_pruning:
    remedy = f"{catalog.label(recipe.second_stage)} picks those that add to each other"
show.how_to_read(
    "Each square is the correlation of two of the best features. Near 1 or −1, they are near "
    f"copies. Relief gives each copy the full weight, so {remedy}.",
    caveats.REDUNDANT if is_pruning else None,
)

if len(selection.kept):
    show.section("The features that stay")
    staying = table.loc[samples.names[selection.kept], ["rank", "weight"]]
    show.table(analysis.annotated(staying).reset_index(), height=show.fitted_height(len(staying)))
if len(displaced):
    show.section("The redundant features")
    show.table(
        analysis.annotated(displaced).reset_index(), height=show.fitted_height(len(displaced))
    )
if is_pruning:
    with (further := show.folded("How many stay at other thresholds")):
        if further.open:
            survivors = partial(alternatives.survivors, recipe, samples)
            counts = work.run("Trying every threshold", survivors)
            show.chart(results.survivor_curve(counts, recipe.pruning_threshold), "survivors")
if not recipe.overrides_list:
    show.download_csv("Reduced data (CSV)", "reduced", lambda: analysis.reduced(selection.kept))
show.onward("validation", "Clones")
