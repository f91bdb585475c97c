"""The first page: the present data set's two answers, and the ways on."""

from functools import partial

import streamlit as st

from relief_core.charts import weights
from relief_core.evidence.feature_table import weight_table
from relief_core.project import caveats, sentences
from relief_core.project.panel_results import PanelResults, can_have_panel
from relief_core.ui import navigation, questions, session, show, work
from relief_core.ui.markdown import names, plain
from relief_core.ui.upload.files import about_example

SHOWN = 12

analysis = session.analysis()
lead = show.heading("Which features matter?")
with st.container(horizontal=True):
    navigation.link("upload", "Use your own file")
    navigation.link("learn", "Learn how Relief works")

lead.markdown(f"**{show.data_name(analysis.settings)}.** {plain(sentences.target(analysis))}")

show.section("Which features are related?")
table = work.run("Weighting", partial(weight_table, analysis.recipe, analysis.samples, False))
tested = work.attempt("Testing against chance", analysis.features)
if tested is not None:
    st.markdown(questions.qualified(plain(sentences.related(analysis))))
best = (table if tested is None else tested).head(SHOWN)
show.chart(weights.ranked_bars(best, analysis.labels(best.index)), "best features")
if tested is not None:
    show.remarks(caveats.on_the_bars(analysis, SHOWN))
show.how_to_read(caveats.on_the_weights(analysis))
if analysis.settings.origin.is_example:
    about_example(analysis.settings.origin.file)
if tested is None:
    raise work.Halt
if not analysis.funnel()[1]:
    show.nothing_kept()
else:
    show.warn(caveats.on_the_design(analysis))
show.warn(caveats.on_the_reading(analysis))
if len(analysis.interactions()):
    st.markdown(plain(sentences.pairs(analysis)))
    navigation.link("interactions", "See the pairs")

show.section("How well can we predict?")
if not analysis.can_be_validated:
    st.markdown(plain(sentences.why_no_score(analysis)))
elif not can_have_panel(analysis):
    if work.attempt("Validating", analysis.validation):
        st.markdown(questions.qualified(plain(sentences.list_score(analysis))))
elif panel_results := work.attempt("Making a panel", lambda: PanelResults.of(analysis)):
    st.markdown(questions.qualified(plain(sentences.panel_score(panel_results))))
    if panel_results.validation.beats_baseline:
        st.markdown(f"**The panel:** {names(analysis.labels(panel_results.panel.features_), 30)}")
        navigation.link("panel", "See the panel")
show.onward("weighting", "One update")
