"""Units, scaling and an outlier."""

import streamlit as st

from relief_core.charts import basic
from relief_core.lessons import experiments, pictures
from relief_core.relief.engine.metrics import METRICS
from relief_core.ui import show
from relief_core.ui.lessons.parts import pick, predict, slide

QUESTION = "Do the units matter?"


def show_lesson() -> None:
    left, right = st.columns(2)
    with left:
        stretch = slide(
            "Multiply y by", [1, 10, 100, 1000], 1, "stretch", "As if grams became milligrams."
        )
        scaling = pick(
            "Scaling",
            ["none", "range", "zscore", "rank"],
            "scaling",
            help="The textbook divides by the range. Relief Lab's own default is zscore.",
        )
    with right:
        outlier = slide(
            "Move one sample's x to", [1, 3, 10, 30, 100], 1, "outlier", "As if by a typo."
        )
        metric = pick("Distance", list(METRICS), "metric", help="How the differences add up.")
    toy, weights = experiments.ruler(stretch, outlier, scaling, metric)
    left, right = st.columns([3, 2])
    with left:
        show.chart(pictures.toy_plane(toy), "toy")
    with right:
        show.chart(basic.bars(weights, "Weight", "Feature"), "weights")
        st.markdown(f"x weighs **{weights['x']:.3f}**, and y **{weights['y']:.3f}**.")
    st.markdown(
        "Only x tells the classes apart. Unscaled, the feature with the larger unit decides who is "
        "near, and its chance differences swamp the rest. Dividing by the range cures that."
    )
    predict(
        "Under range scaling, one x moves to 100. What does x weigh then?",
        ["More", "The same", "Almost nothing"],
        2,
        _reveal,
    )


def _reveal() -> str:
    def weight_of_x(outlier: int, scaling: str) -> float:
        return experiments.ruler(1, outlier, scaling, "manhattan").weights["x"]

    before = weight_of_x(1, "range")
    after = weight_of_x(100, "range")
    ranked = weight_of_x(100, "rank")
    return (
        f"It falls from {before:.3f} to {after:.3f}: the outlier stretches the range, and flattens "
        f"every other difference. With rank scaling it is {ranked:.3f}."
    )
