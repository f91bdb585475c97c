"""Would mutual information choose the same features?"""

from functools import partial

import streamlit as st

from relief_core.charts import results
from relief_core.evidence.agreement import agreement
from relief_core.evidence.comparison import CONSENSUS, compare
from relief_core.project import alternatives, comparing, sentences
from relief_core.rivals.information import MutualInformation
from relief_core.runtime.cache import signature
from relief_core.ui import controls, navigation, session, show, work
from relief_core.ui.markdown import plain

RIVALS = {"Mutual information": MutualInformation()}

state = session.current()
analysis = state.analysis
lead = show.heading(
    "MI comparison",
    "Step 6 asks for a second opinion. Mutual information (MI) measures how much one feature, "
    "taken alone, tells about the target.",
)
count = comparing.count_of(analysis, state.record.views)
controls.bound(
    partial(st.number_input, min_value=1, max_value=analysis.samples.n_features, width=200),
    "Compare the top",
    count,
    lambda top: state.view(top=top),
    help="How many features each method picks. Redundant ones are not dropped here.",
)

n_passing = int(work.run(show.TESTING, analysis.features)["passes"].count())
both = work.run(
    "Measuring mutual information", partial(agreement, analysis.recipe, analysis.samples)
)
lists = both.lists(count)
lead.finding(sentences.agreement(both, count))
left, right = st.columns([3, 2])
with left:
    show.chart(results.against_information(both, count), "relief against information")
    show.how_to_read(
        "Each dot is a feature. Both methods like those at the top right. One that only Relief "
        "likes may matter together with others, which MI cannot see."
    )
with right:
    if not n_passing:
        st.info("No feature is above chance. Methods can agree on noise, so trust no list here.")
    for kind in ("both", "relief", "information") if n_passing else ():
        title = "Both: the consensus" if kind == "both" else results.FOUND_BY[kind]
        show.name_list(f"**{title} ({len(lists[kind])})**", analysis.labels(lists[kind]), 20)
    if n_tied := both.n_tied(count):
        st.caption(f"By MI, {n_tied:,} features tie for the last places, so its pick is arbitrary.")

show.section("Which list predicts best?")
if not analysis.can_be_validated:
    st.info(plain(sentences.why_no_score(analysis)))
else:
    st.markdown(
        f"Each method picks its top {count} anew in every fold, so even lists that look alike "
        "above can score differently. Near copies are not dropped here, so these scores "
        "differ from those on Validation."
    )
    options = analysis.settings.cv_options.options
    scoring = partial(compare, analysis.recipe, analysis.samples, count=count, **options)
    if found := work.attempt("Validating the three lists", scoring, count):
        score = st.column_config.NumberColumn(analysis.measure, format="%.3f")
        scores = found.scores.droplevel("model")[["n_features", "score", "low", "high"]]
        show.table(
            scores.reset_index(), column_config={"score": score, "n_features": "Features in a fold"}
        )
        st.markdown(plain(sentences.best_cell(found)))
    if present := work.attempt("Validating", analysis.validation):
        st.markdown(plain(sentences.list_to_beat(analysis, present)))
with st.container(horizontal=True, vertical_alignment="center"):
    for name, label in ((CONSENSUS, "the consensus"), (*RIVALS, "MI's list")):
        recipe = alternatives.adopted(analysis.recipe, RIVALS, name, count)
        st.button(
            f"Keep {label}",
            help="It becomes the final list, for the other pages and the report.",
            on_click=state.adopt_list,
            args=(RIVALS, name, count),
            disabled=signature(recipe) == signature(analysis.recipe)
            or (name == CONSENSUS and not lists["both"]),
        )
    navigation.link("compare", "Compare more selectors and models")
show.other_list()
with (further := show.folded("How far the two rankings agree, at every length")):
    if further.open:
        show.chart(results.overlap_curve(both), "overlap")
show.onward("report", "Interactions")
