"""One feature up close: its values, and where its weight comes from."""

import streamlit as st

from relief_core.charts import weights
from relief_core.project import explanations
from relief_core.project.analysis import Analysis
from relief_core.relief.estimators import RadiusRelief
from relief_core.relief.wrappers import variant_of
from relief_core.runtime.wording import counted
from relief_core.ui import show, work
from relief_core.ui.markdown import code


def values(analysis: Analysis, feature: str) -> None:
    data = analysis.data
    show.chart(weights.feature_values(data.X[feature], analysis.samples.target, data.ids), "values")


def why(analysis: Analysis, feature: str) -> None:
    parts = work.attempt(
        "Explaining the weight", lambda: explanations.explanation(analysis, feature), feature
    )
    if parts is None:
        return
    weight = parts.miss_part - parts.hit_part
    variant = variant_of(analysis.recipe.used_scorer)
    if isinstance(variant, RadiusRelief) and variant.switches.far_rows:
        st.markdown(
            "Far samples count too, and the other way round, so either kind can raise or lower a "
            f"weight. For {code(feature)}, those with another target (misses) give "
            f"**{parts.miss_part:+.4f}**, and those with the same (hits) "
            f"**{-parts.hit_part:+.4f}**. Its weight is the sum, **{weight:.4f}**."
        )
    else:
        st.markdown(
            f"{code(feature)} differs by **{parts.miss_part:.4f}** from the nearest samples with "
            f"another target (misses), and by **{parts.hit_part:.4f}** from those with the same "
            f"(hits). Its weight is the difference, **{weight:.4f}**."
        )
    left, right = st.columns(2)
    with left:
        extremes = explanations.extreme_samples(analysis, parts)
        st.caption("The samples that raise and lower it most")
        show.chart(weights.parts_of_weight(extremes, "Sample"), "by sample")
    if parts.by_class is not None:
        with right:
            st.caption("What each class adds")
            show.chart(weights.parts_of_weight(parts.by_class[:30], "Class"), "by class")


def suspects(analysis: Analysis) -> None:
    checked = work.attempt(
        "Checking the samples", lambda: [explanations.doubtful_samples(analysis)]
    )
    if checked is None:
        return
    (misfits,) = checked
    if misfits is None:
        st.markdown(
            "The classes overlap too much here for a sample's place to cast doubt on its label."
        )
        return
    st.markdown(
        f"On the selected features, {counted(len(misfits), 'sample')} of "
        f"{analysis.samples.n_rows:,} "
        "came out nearer to other classes than to their own. Check such labels at their source. "
        "Dropping samples because they are hard would inflate the score."
    )
    if len(misfits):
        ratio = st.column_config.NumberColumn(
            "Ratio", format="%.2f", help="Distance to misses ÷ distance to hits."
        )
        show.table(misfits, column_config={"ratio": ratio})
