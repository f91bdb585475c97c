"""The best features one by one are not the best set."""

from collections.abc import Iterable

import streamlit as st

from relief_core.charts import basic
from relief_core.lessons import experiments
from relief_core.ui import show
from relief_core.ui.lessons.parts import predict, slide

QUESTION = "Are the ten best the best ten?"


def show_lesson() -> None:
    st.markdown(
        "Ten pathways differ between two classes, and the first differs most. The genes of a "
        "pathway rise and fall together. We may measure ten genes."
    )
    question = "With ten genes in each pathway, from how many pathways do the ten best come?"
    if not predict(question, ["One or two", "About five", "All ten"], 0, _reveal):
        return
    n_genes = slide("Genes in a pathway", [1, 2, 5, 10], 10, "genes", "They are near copies.")
    curves, lists = experiments.best_ten(n_genes)
    left, right = st.columns([3, 2], vertical_alignment="center")
    with left:
        figure = basic.lines(curves, "Number of genes", "Accuracy on held-out samples")
        show.chart(figure.update_yaxes(tickformat=".0%"), "curves")
    for title, genes in lists.items():
        right.markdown(
            f"**{title.capitalize()}** reach {curves[title].iloc[-1]:.0%}. In order, they are from "
            f"the pathways {', '.join(_pathways(genes))}."
        )
    if n_genes == 1:
        st.markdown(
            "With one gene in each pathway no gene repeats another, so the search has nothing to "
            "gain over the ranking. Add genes to see them part."
        )
    else:
        st.markdown(
            "Ranked one by one, the genes of a strong pathway come together, and each repeats the "
            "last. The Panel page asks instead of each next gene what it adds to those before it."
        )


def _pathways(genes: Iterable[str]) -> list[str]:
    return [gene.partition(",")[0].removeprefix("pathway ") for gene in genes]


def _reveal() -> str:
    lists = experiments.best_ten(10).lists
    ranked = set(_pathways(lists["the ten best"]))
    searched = set(_pathways(lists["the best ten together"]))
    return f"They come from {len(ranked)}, and the search's ten from {len(searched)}."
