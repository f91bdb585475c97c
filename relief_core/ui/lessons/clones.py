"""Why pruning is needed, and how TuRF rescues a drowned signal."""

import numpy as np
import pandas as pd
import streamlit as st

from relief_core.charts import basic, style, weights
from relief_core.evidence.feature_table import KEPT
from relief_core.lessons import experiments
from relief_core.ui import show
from relief_core.ui.lessons.parts import predict, slide

QUESTION = "What do clones and crowds do to a ranking?"


def show_lesson() -> None:
    left, right = st.columns([1, 2])
    with left:
        n_clones = slide(
            "Clones of signal 1", range(5), 0, "clones", "Near copies of the best feature."
        )
        prune = st.toggle(
            "Prune",
            key="prune",
            bind="query-params",
            help="Drop what correlates with a better feature.",
        )
        table = experiments.clones(n_clones, prune)
        st.markdown(f"The best three: {', '.join(table.index[table['fate'] == KEPT])}.")
    with right:
        show.chart(weights.ranked_bars(table, list(table.index)), "clones")
    st.markdown(
        "Relief scores every feature, not a set. Clones get the same weight and fill the top of "
        "the list, though they add nothing. Pruning makes room for the other signals."
    )
    _crowd()
    predict(
        "An XOR pair stands among 1,000 noise features. Where does plain ReliefF rank it?",
        ["First and second", "Lost in the crowd"],
        1,
        _reveal,
    )


def _crowd() -> None:
    show.section("A pair in a crowd")
    left, right = st.columns([1, 2])
    with left:
        n_noise = slide(
            "Noise features", [10, 100, 300, 1000], 10, "noise", "Beside an XOR pair, x and y."
        )
        rounds = experiments.crowd(n_noise)
        turn = st.slider(
            "TuRF round",
            1,
            len(rounds),
            key="round",
            bind="query-params",
            help="Round 1 is plain ReliefF.",
        )
        this_round = rounds[turn - 1]
        st.markdown(f"Of {len(this_round):,} features left, {_places(this_round)}.")
    with right:
        shown = this_round[(np.arange(len(this_round)) < 10) | this_round.index.isin(["x", "y"])]
        colours = np.where(shown.index.isin(["x", "y"]), style.KEPT, style.DROPPED)
        show.chart(basic.bars(shown, "Weight", "The best ten, and the pair", colours), "crowd")
    st.markdown(
        "Every feature affects which samples are near, noise included. TuRF drops the worst "
        "fifth and weighs again, so that each round the distance means more."
    )


def _places(ranks: pd.Series) -> str:
    x, y = (ranks.index.get_loc(name) + 1 for name in "xy")
    return f"x ranks **{x}** and y **{y}**"


def _reveal() -> str:
    rounds = experiments.crowd(1000)
    return (
        f"At first {_places(rounds[0])}. After {len(rounds)} rounds of TuRF, {_places(rounds[-1])}."
    )
