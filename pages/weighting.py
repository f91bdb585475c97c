"""Weigh every feature, and look at any one of them."""

from functools import partial

import streamlit as st

from relief_core.charts import weights
from relief_core.evidence.feature_table import weight_table
from relief_core.project import caveats, sentences
from relief_core.ui import controls, explanation, method_controls, session, show, work
from relief_core.ui.markdown import plain

MOST_BARS = 200
FURTHER_P_VALUES = ["p", "p_fdr", "p_alone", "p_among", "p_pair"]

state = session.current()
analysis = state.analysis
n_bars = state.record.views.n_bars
lead = show.heading("Weighting", f"Step 2 ranks the features. {sentences.about_relief(analysis)}")
method_controls.weighting()

table = work.run("Weighting", partial(weight_table, analysis.recipe, analysis.samples, False))
tested = work.attempt(show.TESTING, analysis.features)
table = analysis.annotated(table) if tested is None else tested
if tested is not None:
    lead.finding(plain(sentences.related(analysis)))
ranked = table.index


def choose(place: int, _column: str = "") -> None:
    st.session_state["feature"] = ranked[place]


left, right = st.columns([3, 2])
with left:
    bars = weights.ranked_bars(table, analysis.labels(ranked[:n_bars]), n_bars)
    show.chart(bars, "best features", lambda bar: choose(bar["y"]))
with right:
    with st.container(horizontal=True, wrap=False):
        feature = controls.feature("Feature", ranked, analysis.lookup, "feature")
        controls.bound(
            partial(st.number_input, min_value=1, max_value=max(MOST_BARS, n_bars), width=90),
            "Bars",
            n_bars,
            lambda count: state.view(n_bars=count),
        )
    explanation.values(analysis, feature)
show.how_to_read(f"{caveats.on_the_weights(analysis)} Click a bar to see that feature's values.")
if tested is not None:
    show.remarks([*caveats.on_the_bars(analysis, n_bars), *caveats.on_negative_weights(analysis)])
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
has_all = st.toggle("Show the p-value of every test")
shown = table if has_all else table.drop(columns=FURTHER_P_VALUES, errors="ignore")
show.table(shown.reset_index(), choose, key="ranking")
show.download_csv("Ranking (CSV)", "ranking", table.reset_index, tested is None)
show.onward("thresholding", "Neighbours")
