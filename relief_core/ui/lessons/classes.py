"""Misses weighted by prior, and what `balanced` changes."""

import streamlit as st

from relief_core.charts import basic
from relief_core.lessons import experiments, pictures
from relief_core.ui import show
from relief_core.ui.lessons.parts import TERMS, predict, slide

QUESTION = "Does a small class get a say?"
_RARE = 6


def show_lesson() -> None:
    st.markdown(TERMS)
    size = slide(
        "Samples in a third class, C",
        [0, _RARE, 15, 30, 60, 120],
        0,
        "third",
        "A and B have 60 each.",
    )
    toy, weights, shares = experiments.classes(size)
    left, right = st.columns([3, 2])
    with left:
        show.chart(pictures.toy_plane(toy), "toy")
    with right:
        show.chart(basic.grouped_bars(weights, "Weight"), "weights")
        if size:
            by_prior = shares["by prior"]
            st.markdown(
                f"For a query of A, the misses from B count {by_prior['B']:.0%} and those from C "
                f"{by_prior['C']:.0%}. Balanced, C counts {shares['balanced']['C']:.0%}."
            )
    st.markdown(
        "x parts A from B, and only y sets C apart. ReliefF takes misses from every other class, "
        "and counts each class by its size, its **prior**. A rare class also supplies few queries. "
        "**Balanced** makes every class count equally in both."
    )
    predict(
        f"C has {_RARE} samples. What does balancing do to the weight of y?",
        ["Raises it", "Nothing", "Lowers it"],
        0,
        _reveal,
    )


def _reveal() -> str:
    y = experiments.classes(_RARE).weights.loc["y"]
    return f"It rises from {y['by prior']:.3f} to {y['balanced']:.3f}."
