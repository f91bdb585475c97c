"""Shuffled labels build the chance line."""

import numpy as np
import streamlit as st

from relief_core.charts import basic, style
from relief_core.lessons import experiments
from relief_core.ui import show
from relief_core.ui.lessons.parts import predict, slide

QUESTION = "Is a positive weight significant?"


def show_lesson() -> None:
    st.markdown(
        "Three of these 200 features are real. A weight's sign cannot tell which, so each gets a "
        "**z**, which grows with how well it parts the classes. With shuffled labels none is "
        "real, yet one still comes first. Note its z, and shuffle again. The **chance line** is "
        "what that best one reaches in only 5% of the shuffles."
    )
    count = slide(
        "Shuffles of the labels",
        [0, 1, 2, 5, 10, 19, 50, 100, 199],
        0,
        "shuffles",
        "A shuffle breaks every real link.",
    )
    _, z, maxima, line = experiments.chance(count)
    best = z[:15]
    colours = np.where(best > (np.inf if line is None else line), style.KEPT, style.DROPPED)
    real = basic.bars(best, "Evidence with the real labels (z)", "Feature", colours)
    limits = 0, best.iloc[0]
    null = basic.histogram(maxima, "Largest z in a shuffle", "Shuffles", style.DROPPED, limits)
    if line is not None:
        for figure in (real, null):
            basic.add_level(figure, line, "chance line", upright=True)
    left, right = st.columns(2)
    with left:
        show.chart(real, "weights")
    with right:
        show.chart(null, "null")
        if line is None:
            st.markdown("It takes 19 shuffles to draw a line at the 5% level.")
        else:
            st.markdown(
                f"The line is at **{line:.2f}**. Features above it: **{(z > line).sum()}**."
            )
    st.markdown(
        "This is the test of a feature by itself, and Relief Lab makes two more. One looks among "
        "near samples, and one at pairs of features. Both find what matters only together with "
        "other features. The three share the 5%, so each line lies a little higher there."
    )
    predict(
        "How many of the 197 noise features have a positive weight?",
        ["None", "A handful", "Nearly half"],
        2,
        _reveal,
    )


def _reveal() -> str:
    weights, z, _, line = experiments.chance(199)
    noise = weights.index[weights.index.str.startswith("noise")]
    return (
        f"{(weights[noise] > 0).sum()} are positive, and {(z[noise] > line).sum()} pass the line."
    )
