"""Weigh every feature, and look at any one of them."""

import streamlit as st

from relief_core.charts import weights
from relief_core.evidence.feature_table import weight_table
from relief_core.project import caveats, sentences
from relief_core.ui import controls, explanation, method_controls, session, show, work
from relief_core.ui.markdown import plain

SHOWN = 20

analysis = session.analysis()
lead = show.heading("Weighting")
method_controls.weighting()

table = work.run("Weighting", lambda: weight_table(analysis.recipe, analysis.samples, False))
tested = work.attempt("Testing against chance", analysis.features)
table = analysis.annotated(table) if tested is None else tested
if tested is not None:
    lead.finding(plain(sentences.related(analysis)))


def choose(place: int) -> None:
    st.session_state["feature"] = table.index[place]


def choose_row() -> None:
    for place in st.session_state["ranking"]["selection"]["rows"]:
        choose(place)


left, right = st.columns([3, 2])
with left:
    bars = weights.ranked_bars(table.head(SHOWN), analysis.labels(table.index[:SHOWN]))
    show.chart(bars, "best features", lambda bar: choose(bar["y"]))
with right:
    feature = controls.feature("Feature", table.index, analysis.lookup, "feature")
    explanation.values(analysis, feature)
if tested is not None:
    show.remarks(caveats.on_the_bars(analysis, SHOWN))
show.how_to_read(f"Click a bar to see that feature's values. {caveats.on_the_weights(analysis)}")
if tested is not None:
    for caveat in caveats.on_negative_weights(analysis):
        st.caption(caveat)
    if along := weights.along_series(tested, analysis):
        show.chart(along, "weights along the series")

if analysis.uses_relief:
    with (why := show.folded("Why does it have this weight?")):
        if why.open:
            explanation.why(analysis, feature)
if analysis.uses_relief and analysis.samples.target.has_classes:
    with (doubts := show.folded("Samples that may be mislabelled")):
        if doubts.open:
            explanation.suspects(analysis)

show.section("All features")
method_controls.contrast()
show.table(table.reset_index(), key="ranking", on_select=choose_row, selection_mode="single-row")
show.download_csv("Ranking (CSV)", "ranking", table.reset_index, tested is None)
show.onward("thresholding", "Neighbours")
