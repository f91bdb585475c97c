"""Decide how far down the ranking to go."""

import streamlit as st

from relief_core.charts import weights
from relief_core.project import catalog, caveats
from relief_core.project.alternatives import cut_counts, rival_cuts
from relief_core.runtime.wording import counted
from relief_core.selection.cuts import largest_gap
from relief_core.ui import method_controls, session, show, work

analysis = session.analysis()
recipe = analysis.recipe
samples = analysis.samples
lead = show.heading("Thresholding")
method_controls.cut()

selection = work.run("Cutting", analysis.selection)
lead.finding(
    f"The rule “{catalog.label(recipe.cut)}” keeps **{len(selection.candidates):,}** of "
    f"{counted(samples.n_features, 'feature')}."
)
show.other_list()
if not len(selection.candidates):
    show.nothing_kept()
left, right = st.columns(2)
with left:
    show.chart(
        weights.weight_curve(analysis.features(p_values=False), selection), "weights by rank"
    )
with right:
    if (table := work.attempt("Testing against chance", analysis.features)) is not None:
        show.chart(
            weights.volcano(table, analysis) or weights.evidence(table, analysis), "evidence"
        )
        method_controls.contrast()
        show.warn(caveats.on_the_list(analysis))
if analysis.moderated() is not None and samples.target.has_classes:
    show.how_to_read(
        "Each dot is a feature. The weight ranks them, and limma's moderated test says which are "
        "above chance. Those far to a side change much, and those high up are surest."
    )
else:
    show.how_to_read(
        "Each dot is a feature. The weight ranks them, and tests say which are above chance: "
        "alone, "
        "among similar samples, or in a pair. Passing one is enough. A high weight is not, as a "
        "few extreme samples can make one.",
        None if recipe.cut is analysis.test else "The lines are not the rule in force here.",
    )

show.section("Where the other rules would cut")
gap = largest_gap(selection.scores.descending)
if gap.height:
    verdict = "a clear break" if gap.is_clear else "no clear break"
    if gap.is_clear and table is not None and table["passes"][: gap.n_before].isna().all():
        verdict = "a break that chance can explain"
    ratio = (
        f"{gap.ratio:.1f} times the second largest" if gap.ratio < 1000 else "by far the largest"
    )
    st.markdown(
        f"The largest gap follows rank {gap.n_before:,}. It is {gap.height:.4f} high, {ratio}: "
        f"**{verdict}**."
    )
cuts = rival_cuts(recipe)
counts = work.attempt("Trying every rule", lambda: cut_counts(recipe, samples, cuts))
if counts is not None:
    bar = st.column_config.ProgressColumn(
        "Keeps", format="%d", min_value=0, max_value=max(1, int(counts["keeps"].max()))
    )
    show.table(
        counts.assign(idea=[catalog.CUTS[type(cut)].hint for cut in cuts]).reset_index(),
        column_config={
            "keeps": bar,
            "lowest_weight": st.column_config.NumberColumn("Down to weight", format="%.4f"),
        },
    )
show.onward("redundancy", "Chance")
