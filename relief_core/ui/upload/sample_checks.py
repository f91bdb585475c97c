"""The samples as wholes: their totals by class, and their first principal components."""

import pandas as pd
import streamlit as st

from relief_core.charts import results, style, weights
from relief_core.project import explanations
from relief_core.project.project import Project
from relief_core.ui import parameters, show, work

_TARGET = "(the target)"
_ON_TOTALS = "Totals that differ by class make every feature differ, unless they are normalised."


def samples_tab(state: Project) -> None:
    analysis = state.analysis
    data = analysis.data
    samples = analysis.samples
    colourings = explanations.colourings(data, samples)
    totals = explanations.sample_totals(samples)
    left, right = st.columns(2)
    with left:
        name = st.selectbox("Colour by", [_TARGET, *colourings], help="A covariate, or a batch.")
        target = samples.target if name == _TARGET else explanations.as_colouring(colourings[name])
        if projection := work.attempt(
            "Projecting", lambda: explanations.unadjusted_projection(analysis)
        ):
            show.chart(results.components(projection, target, data.ids), "components")
    with right:
        parameters.parameter("normalise")
        if totals is None:
            st.caption("No totals are drawn, as these features are not many amounts of one kind.")
        else:
            column = pd.Series(totals, name="Sample's total, as read")
            figure = weights.feature_values(column, samples.target, data.ids)
            show.chart(style.at_height(figure, 380), "totals")
    show.how_to_read(
        "The components come after any normalisation and before any adjustment: if a batch parts "
        "the samples here, adjust for it.",
        None if totals is None else _ON_TOTALS,
    )
