"""Drop the candidates that repeat a better one."""

from functools import partial

import streamlit as st

from relief_core.charts import basic, results
from relief_core.evidence.feature_table import DISPLACED
from relief_core.project import alternatives, catalog, caveats
from relief_core.runtime.wording import counted
from relief_core.selection.redundancy import can_prune
from relief_core.ui import method_controls, session, show, work

IN_HEATMAP = 30

analysis = session.analysis()
recipe = analysis.recipe
samples = analysis.samples
lead = show.heading("Redundancy")
method_controls.redundancy()

show.other_list()
analysis = analysis.using(recipe.with_own_list)  # this page shows what the pruning does
selection = work.run("Pruning", analysis.selection)
if not len(selection.candidates):
    lead.finding("There are no candidates to prune.")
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
finding = f"**{len(selection.kept):,}** of {counted(len(selection.candidates), 'candidate')} stay."
if len(selection.kept) > 1:
    finding += f" The redundancy score, their mean |r|, goes from {before:.3f} to {after:.3f}."
if recipe.pruning_threshold and not can_prune(samples):
    finding += " With so few samples all of them correlate, so none is dropped."
lead.finding(finding)
if not len(selection.kept):
    st.info(
        f"{catalog.label(recipe.second_stage)} picks none of the candidates, as none adds enough "
        "by its own measure. A linear method cannot see an interaction; correlation pruning "
        "always keeps the best."
    )

left, right = st.columns([3, 2])
with left:
    among = alternatives.correlations(recipe, samples, IN_HEATMAP)
    labels = analysis.labels(among.index)
    among = among.set_axis(labels).set_axis(labels, axis=1)
    show.chart(basic.heatmap(among, "The same features", "Feature", signed=True), "correlations")
with right:
    counts = None
    if recipe.second_stage is None:
        survivors = partial(alternatives.survivors, recipe, samples)
        counts = work.attempt("Trying every threshold", survivors)
    if counts is not None:
        show.chart(results.survivor_curve(counts, recipe.pruning_threshold), "survivors")
remedy = "pruning keeps the best of them"
if recipe.second_stage is not None:
    remedy = f"{catalog.label(recipe.second_stage)} picks those that add to each other"
show.how_to_read(
    f"The heatmap holds the correlations of up to {IN_HEATMAP} of the best candidates; a strong "
    f"block is a set of near copies. Relief gives each copy the full weight, so {remedy}.",
    caveats.DISPLACED,
)

table = analysis.features(p_values=False)
if len(selection.kept):
    show.section("The features that stay")
    staying = table.loc[samples.names[selection.kept], ["rank", "weight"]]
    show.table(analysis.annotated(staying).reset_index(), height=show.fitted_height(len(staying)))
displaced = table.loc[table["fate"] == DISPLACED, ["rank", "weight", "displaced_by", "r"]]
if len(displaced):
    show.section("Who displaced whom")
    show.table(
        analysis.annotated(displaced).reset_index(), height=show.fitted_height(len(displaced))
    )
if not recipe.overrides_list:
    show.download_csv("Reduced data (CSV)", "reduced", lambda: analysis.reduced(selection.kept))
show.onward("validation", "Clones")
