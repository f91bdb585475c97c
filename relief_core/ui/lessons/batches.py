"""A batch that overlaps with the class passes as biology, until it is adjusted for."""

import streamlit as st

from relief_core.charts import basic, style
from relief_core.lessons import experiments
from relief_core.ui import show
from relief_core.ui.lessons.parts import pick, predict, slide

QUESTION = "Is it the class, or the batch?"


def show_lesson() -> None:
    left, right = st.columns(2)
    with left:
        about = "At 50% the batches are balanced. At 100% each class has a batch of its own."
        percent = slide("Share of class B in batch 2 (%)", range(50, 101, 10), 50, "overlap", about)
    with right:
        adjusted = pick("Adjust for the batch", ["no", "yes"], "adjust") == "yes"
    sizes, confounding = experiments.confounding(percent, adjusted)
    left, right = st.columns(2)
    with left:
        show.chart(basic.grouped_bars(sizes, "Samples", "Batch", of_classes=True), "sizes")
    with right:
        passing = confounding["pass"].set_axis(
            [f"{n} {kind}" for kind, n in confounding["of"].items()]
        )
        figure = basic.bars(
            passing, "Features above chance", "Kind", [style.KEPT, style.CHANCE, style.DROPPED]
        )
        show.chart(style.at_height(figure, 340).update_xaxes(range=[0, 50]), "passing")
    n_real = confounding["pass"]["real"]
    n_false = confounding["pass"].drop("real").sum()
    st.markdown(
        f"**{n_real} real and {n_false} false features pass.** "
        "Ten features follow the class, and fifty follow only the batch. The more the "
        "two overlap, the more those fifty differ by class. Adjusting compares the classes "
        "only within each batch, which gets harder as fewer samples are left to compare."
    )
    question = "Each class has a batch of its own, and we adjust. What passes?"
    predict(question, ["The ten real features", "All sixty", "Nothing"], 2, _reveal)


def _reveal() -> str:
    count = experiments.confounding(100, True).counts["pass"].sum()
    return f"{count} features pass. No analysis can part the two then; only the study's design can."
