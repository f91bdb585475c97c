"""Decide how far down the ranking to go."""

import streamlit as st

from relief_core.charts import weights
from relief_core.project import catalog, caveats, sentences
from relief_core.project.alternatives import cut_counts, rival_cuts
from relief_core.ui import method_controls, session, show, work
from relief_core.ui.markdown import plain

state = session.current()
analysis = state.analysis
recipe = analysis.recipe
lead = show.heading(
    "Thresholding", "Step 3 cuts the ranking: which features go on, and which do not?"
)
method_controls.cut()


def other_rules() -> None:
    cuts = rival_cuts(recipe)
    counts = work.attempt("Trying every rule", lambda: cut_counts(recipe, analysis.samples, cuts))
    if counts is None:
        return
    most = max(1, int(counts["keeps"].max()))
    show.table(
        counts.assign(idea=[catalog.CUTS[type(cut)].hint for cut in cuts]).reset_index(),
        lambda row, _: state.switch_cut(type(cuts[row])),
        key="rules",
        column_config={
            "keeps": st.column_config.ProgressColumn("Keeps", format="%d", max_value=most),
            "lowest_weight": st.column_config.NumberColumn("Lowest weight kept", format="%.4f"),
        },
    )
    st.caption(
        f"Click a rule to use it. If in doubt, take “Above chance”. {sentences.gap(analysis)}"
    )


selection = work.run("Cutting", analysis.selection)
lead.finding(plain(sentences.cut(analysis)))
figure = weights.weight_curve(analysis.features(p_values=False), selection)
figure.update_layout(dragmode="select", selectdirection="h")
figure.update_traces(unselected_marker_opacity=1)
show.chart(figure, "weights by rank", lambda point: state.cut_at(int(point["x"])))
show.how_to_read(
    "Each dot is a feature, from the highest weight to the lowest. The filled ones go on. Click a "
    "dot, or drag across the dots, to cut there yourself.",
    caveats.on_the_cut(analysis),
)
table = work.attempt(show.TESTING, analysis.features)
with st.container():
    show.other_list()
    if not len(selection.candidates):
        show.nothing_kept()
    if table is not None:
        show.warn(caveats.on_the_list(analysis))
    if table is not None and (volcano := weights.volcano(table, analysis)):
        show.chart(volcano, "volcano")
        method_controls.contrast()
        show.how_to_read("Features far to a side change much, and those high up are surest.")

show.section("Where other rules would cut")
other_rules()
if table is not None and analysis.moderated() is None:
    with (further := show.folded("The tests against chance")):
        if further.open:
            show.chart(weights.evidence(table, analysis), "evidence")
            show.how_to_read(
                "Each dot is a feature, placed by how many standard deviations it lies above what "
                "shuffled labels give. Across, it is tested by itself. Upwards, it is tested among "
                "samples that are alike in the other features. Beyond either line it is related."
            )
show.onward("redundancy", "Chance")
