"""Selecting before the folds finds accuracy in pure noise."""

import streamlit as st

from relief_core.charts import basic, style
from relief_core.lessons import experiments
from relief_core.ui import show
from relief_core.ui.lessons.parts import pick, predict, slide

QUESTION = "Can accuracy come from nothing?"
_WHY = {
    "before the folds": (
        "Among so many features, some fit these labels by luck. If they are chosen on all samples, "
        "the held-out ones have already voted for them."
    ),
    "inside the folds": (
        "The held-out samples had no vote, so the lucky features fail on them, and only luck moves "
        "the score from 50%. Relief Lab therefore selects anew inside every fold."
    ),
}


def show_lesson() -> None:
    st.markdown(
        "**Cross-validation** splits the samples into parts, the **folds**. Each fold in turn is "
        "**held out**, and is predicted by a model that has learnt from the others."
    )
    first, second, third = st.columns(3)
    with first:
        n_features = slide(
            "Noise features",
            [100, 500, 1000, 2000, 5000],
            2000,
            "features",
            "None is related to the class.",
        )
    with second:
        n_kept = slide("Keep the best", [5, 20, 59, 100], 59, "keep", "By ReliefF weight.")
    with third:
        when = pick(
            "Select", list(_WHY), "select", help="Whether the selection sees the held-out samples."
        )
    scores = experiments.accuracy_from_nothing(n_features, n_kept)
    question = (
        "60 samples get labels unrelated to anything. We keep the best 59 of 2,000 noise features, "
        "and then cross-validate. What accuracy comes out?"
    )
    if not predict(question, ["About 50%", "About 65%", "Over 90%"], 2, _reveal):
        return
    shown = scores[:when]
    figure = basic.bars(shown, "Cross-validated accuracy", "Selection", [style.DROPPED, style.KEPT])
    basic.add_level(figure, 0.5, "chance", upright=True)
    show.chart(style.at_height(figure, 220).update_xaxes(range=[0, 1], tickformat=".0%"), "scores")
    if n_kept >= n_features:
        st.markdown(
            f"Keeping all {n_features} features selects nothing, so nothing can leak: both ways "
            f"give **{scores[when]:.0%}**. With 60 samples, luck alone moves a score this far from "
            "50%. Keep fewer, or add features."
        )
    else:
        st.markdown(f"Selecting {when} gives **{scores[when]:.0%}**. {_WHY[when]}")


def _reveal() -> str:
    leaked = experiments.accuracy_from_nothing(2000, 59)["before the folds"]
    return (
        f"With 59 of 2,000 it is {leaked:.0%}, from pure noise. Now move the selection inside "
        "the folds."
    )
