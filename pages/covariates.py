"""Does the study's design pass as a finding?"""

import streamlit as st

from relief_core.charts import basic, style
from relief_core.evidence import confounding
from relief_core.project import caveats, explanations, sentences
from relief_core.runtime.wording import counted
from relief_core.ui import session, show, work
from relief_core.ui.markdown import code, names, plain
from relief_core.ui.upload import design

state = session.current()
analysis = state.analysis
data = analysis.data
samples = analysis.samples
recipe = analysis.recipe
lead = show.heading("Covariates")
present = [] if data.covariates is None else list(data.covariates.columns)
parts = explanations.part_columns(data, samples)


def beyond_covariates() -> confounding.Gain:
    return confounding.beyond_covariates(recipe, analysis.validator)


design.covariates(state)
if state.refusal and state.draft.source is state.record.files.table:
    st.error(plain(state.refusal.message))
if not present:
    said = " ".join(sentences.on_design(analysis))
    lead.markdown(plain(said or "The features are not adjusted for anything."))
    st.info(
        "If the classes differ in batch or in age, so will every feature that follows batch "
        "or age. Choose such a column to keep only what differs beyond it."
    )
else:
    lead.markdown(f"The features are adjusted for {names(present)}.")
    show.warn(caveats.on_the_design(analysis))
    st.caption("How closely each covariate tracks the target")
    about = "How often a covariate that is unrelated to the target would explain this much."
    p = st.column_config.NumberColumn("p", format="%.2g", help=about)
    show.table(confounding.covariate_table(samples).reset_index(), column_config={"p": p})
    removed, added = work.run(
        "Selecting without them", lambda: confounding.adjustment_changes(recipe, samples)
    )
    lead.markdown(
        f"Adjusting for {names(present)} removes **{counted(len(removed), 'feature')}** from the "
        f"candidates, and adds **{len(added):,}**."
    )
    for column, title, changed in zip(
        st.columns(2), ("Removed", "Added"), (removed, added), strict=True
    ):
        with column:
            show.name_list(f"**{title} ({len(changed):,})**", analysis.labels(changed))
    if (
        analysis.can_be_validated
        and len(analysis.selection().kept)
        and (gain := work.attempt("Validating beyond the covariates", beyond_covariates))
    ):
        st.markdown(
            f"{analysis.measure} is {gain.alone.score:.3f} from the covariates alone, and "
            f"**{gain.together.score:.3f}** with the features too (95% interval of the change: "
            f"{gain.change.low:+.3f} to {gain.change.high:+.3f})."
        )

show.section("By batch, site or period")
name = st.selectbox(
    "Column that splits the samples",
    parts.columns,
    0 if parts.shape[1] and parts.columns[0] in present else None,
    width=320,
    placeholder="Choose one" if parts.shape[1] else "No column has few enough values",
    help="The features are weighted within each part.",
)
if name is not None:
    left, right = st.columns([2, 3])
    with left:
        outcome = explanations.outcome_by_part(analysis, parts[name])
        what = (
            f"{samples.target.amount}, mean" if samples.target.is_quantity else "Samples, by class"
        )
        show.chart(
            basic.grouped_bars(outcome, what, style.wrapped(name), of_classes=True), "outcome"
        )
    with right:
        shifts = work.attempt(
            "Weighting each part", lambda: explanations.by_part(analysis, parts[name]), name
        )
        if shifts is not None:
            show.chart(
                basic.grouped_bars(shifts.head(12).dropna(axis=1), "Weight, by part"), "parts"
            )
    if shifts is not None:
        if len(unweighed := shifts.columns[shifts.isna().all()]):
            st.warning(
                f"In {names(unweighed)} of {code(name)} the target does not vary enough to "
                "weigh the features. There the part and the class cannot be told apart."
            )
        show.how_to_read(
            "These weights shift most. A feature that counts over all samples together, but within "
            "no part, follows the parts and not the target. Small parts are noisy."
        )
show.onward(None, "Confounding")
