"""Useless features make a prediction worse, and Relief finds the useful ones."""

import numpy as np
import pandas as pd
import streamlit as st

from relief_core.charts import basic, style
from relief_core.lessons import experiments, toys
from relief_core.relief.estimators import ReliefF
from relief_core.ui import show
from relief_core.ui.lessons.parts import predict, slide

QUESTION = "Why not use everything that was measured?"


def show_lesson() -> None:
    toy = toys.fruit()
    accuracy = experiments.fruit_accuracy()
    st.markdown(
        f"A sorting machine must tell apples from pears. It has seen {toy.n_rows} invented fruits, "
        "the **samples**. What was noted about each are its **features**, and its kind is its "
        "**class**. The machine gives a new fruit the class of the most similar one that it knows."
    )
    table = pd.DataFrame(toy.values.astype(int), columns=toy.names)
    table.insert(0, "class", toy.target.decode(toy.target.matrix))
    st.dataframe(table.head(4), hide_index=True)
    question = (
        f"By height and width alone it is right for {accuracy[0]:.0%} of new fruits. We give it "
        "the other ten features too. What does it do?"
    )
    predict(question, ["Better", "The same", "Worse"], 2, _reveal)

    about = "Besides height and width."
    n_more = slide("Further features", range(len(accuracy)), 0, "further", about)
    left, right = st.columns(2)
    with left:
        so_far = accuracy[: n_more + 1].to_frame("the machine")
        figure = basic.lines(so_far, "Further features", "Fruits sorted rightly")
        basic.add_level(figure, 0.5, "guessing").update_xaxes(range=[-0.5, len(accuracy) - 0.5])
        show.chart(figure.update_yaxes(range=[0.45, 1], tickformat=".0%"), "accuracy")
    with right:
        weights = experiments.weights(ReliefF(), toy.select(np.arange(2 + n_more)))
        colours = [style.KEPT] * 2 + [style.DROPPED] * n_more
        show.chart(basic.bars(weights, "Relief's weight", colours=colours), "weights")
    st.markdown(
        f"With {2 + n_more} features it is right for **{accuracy[n_more]:.0%}**. Fewer features "
        "can predict better, cost less to measure, and show what matters. Here you could guess "
        "which to keep, but among a thousand genes or sensors you cannot. Relief gives each "
        "feature a **weight**, and the useful ones stand out. The next lesson shows how."
    )


def _reveal() -> str:
    return (
        f"It falls to {experiments.fruit_accuracy().iloc[-1]:.0%}. An apple and a pear now look "
        "alike if they share a crate and a day. Move the slider to watch it happen."
    )
