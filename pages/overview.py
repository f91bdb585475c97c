"""The first page: the weights, the samples and the score, as linked views."""

import streamlit as st

from relief_core.project import caveats, sentences
from relief_core.ui import live, navigation, questions, session, show, work
from relief_core.ui.markdown import plain
from relief_core.ui.upload.files import about_example

VISIBLE_BARS = 15

analysis = session.analysis()
lead = show.heading("Which features matter?", sentences.about_relief(analysis))
is_tested = work.attempt(show.TESTING, analysis.features) is not None
name = f"**{show.data_name(analysis.settings)}.**"
related = sentences.related(analysis) if is_tested else sentences.target(analysis)
lead.markdown(f"{name} {questions.qualified(plain(related))}")
with st.container():
    if is_tested and not analysis.funnel()[1]:
        show.nothing_kept()
    elif is_tested:
        show.warn(caveats.on_the_design(analysis))
    show.warn(caveats.on_the_reading(analysis))

shown = live.views(analysis)
live.actions(analysis, shown)
with st.container():
    live.details(analysis, shown)
    show.other_list(offers_download=False)
show.how_to_read(
    "Drag the sliders. Click a bar for that feature's values, two for their scatter, or a sample "
    "for its nearest neighbours. Tick a list of your own, or leave a feature out with its ×.",
    caveats.ON_THE_MAP,
    f"The curve is of samples that were held out. {caveats.BEST_OF_MANY}"
    if analysis.can_be_validated
    else None,
)
if is_tested:
    show.remarks(
        [*caveats.on_the_bars(analysis, VISIBLE_BARS), *caveats.on_negative_weights(analysis)]
    )
    if len(analysis.interactions()):
        show.remarks([sentences.pairs(analysis)])
show.remarks([sentences.target(analysis)])
if analysis.settings.origin.is_example:
    about_example(analysis.settings.origin.file)
with st.container(horizontal=True):
    navigation.link("upload", "Use your own file, or another example")
    navigation.link("panel", "Search for the shortest panel")
show.onward("upload", "One update")
