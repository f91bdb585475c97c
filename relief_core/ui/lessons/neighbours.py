"""k, a radius in its place, and sampled queries."""

import streamlit as st

from relief_core.charts import basic, style
from relief_core.lessons import experiments, pictures, steps
from relief_core.relief.estimators import MultiSURF, ReliefF
from relief_core.ui import show
from relief_core.ui.lessons.parts import TERMS, pick, predict, slide

QUESTION = "How many neighbours?"


def show_lesson() -> None:
    st.markdown(
        f"{TERMS} k is how many of each it takes. The classes here form an XOR: each fills two "
        "opposite corners."
    )
    toy = experiments.neighbourhood_toy()
    first, second, third = st.columns(3)
    with first:
        radius = (
            pick("Neighbours are", ["The k nearest", "Within a radius"], "rule") != "The k nearest"
        )
    with second:
        # Hiding the slider would take k from the address, and so add a step to the history.
        k = slide("Neighbours k", experiments.KS, 10, "k", "From each class.", disabled=radius)
    query = third.slider(
        "Query", 1, toy.n_rows, key="query", bind="query-params", help="Or click a point."
    )
    scorer = MultiSURF() if radius else ReliefF(k)
    left, right = st.columns([3, 2])
    with left:
        figure = pictures.neighbourhood(toy, steps.step(scorer, toy, query - 1, [0, 1]))
        figure.update_yaxes(scaleanchor="x")
        show.chart(
            figure, "toy", lambda point: st.session_state.update(query=point["customdata"] + 1)
        )
    with right:
        st.markdown(f"On this toy x now weighs **{experiments.weights(scorer, toy)['x']:.3f}**.")
        figure = basic.lines(experiments.weights_by_k(), "k", "Weight, over five toys with noise")
        if not radius:
            basic.add_level(figure, k, "your k", style.DROPPED, upright=True)
        show.chart(figure.update_xaxes(style.count_axis(100)), "by k")
    st.markdown(
        "With k = 1 a single sample decides each update, so noise features scatter widely. More "
        "neighbours average that out. MultiSURF draws a radius around each query, and needs no k."
    )
    predict(
        "What does the XOR pair weigh when k takes in a whole class?",
        ["More than ever", "About the same", "About 0"],
        2,
        _reveal,
    )
    _sampling()


def _reveal() -> str:
    pair = experiments.weights_by_k()["the XOR pair"]
    return (
        f"It falls from {pair[10]:.3f} at k = 10 to {pair[100]:.3f} at k = 100. So many neighbours "
        "are no longer near, and from afar XOR is invisible."
    )


def _sampling() -> None:
    show.section("And if only some samples are queries?")
    left, right = st.columns([1, 2])
    with left:
        n_queries = slide("Queries", [5, 10, 20, 50, 100, 200], 10, "queries", "Of 200 samples.")
        n_runs = slide("Draws averaged", [1, 3, 10, 30], 1, "draws", "Each draws its queries anew.")
        sampled, exact = experiments.jitter(n_queries, n_runs)
        st.markdown(
            f"From seed to seed the weight of x jitters by **{sampled.std():.4f}** (SD). "
            "Averaging draws removes that."
        )
    with right:
        figure = basic.lines(sampled.to_frame("sampled"), "Seed", "Weight of x").update_traces(
            mode="markers"
        )
        basic.add_level(figure, exact, "every sample a query", style.KEPT)
        show.chart(style.at_height(figure, 280).update_yaxes(range=[0, 2 * exact]), "jitter")
