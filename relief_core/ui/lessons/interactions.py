"""Relief finds a pair that mutual information misses."""

import streamlit as st

from relief_core.charts import basic
from relief_core.lessons import experiments, pictures, toys
from relief_core.ui import show
from relief_core.ui.lessons.parts import pick, predict, slide

QUESTION = "Can two useless features be useful together?"


def show_lesson() -> None:
    pattern = pick(
        "Pattern",
        list(toys.PATTERNS),
        "pattern",
        help="How x and y decide the class. In an XOR, each class fills two opposite corners.",
    )
    toy, relief, information = experiments.interactions(pattern)
    left, right = st.columns([3, 2])
    with left:
        show.chart(pictures.toy_plane(toy).update_traces(marker_size=6), "toy")
    with right:
        show.chart(basic.bars(relief, "Relief weight", "Feature"), "relief")
        figure = basic.bars(information, "Mutual information", "Feature")
        show.chart(figure.update_xaxes(range=[0, 0.7]), "information")  # ln 2 tells all
    st.markdown(
        "Mutual information measures how much one feature by itself tells about the class. Relief "
        "compares samples that are *near* each other on all axes at once. Two more features, not "
        "drawn, are pure noise."
    )
    predict(
        "On XOR, which method finds x and y?",
        ["Both", "Only Relief", "Only mutual information"],
        1,
        _reveal,
    )
    _among_noise()


def _among_noise() -> None:
    show.section("Where Relief loses the pair")
    about = "Columns of pure noise beside an XOR, in 200 samples."
    n_noise = slide("Noise features", experiments.NOISE_COUNTS, 10, "noise", about)
    ranks, passes, scanned = experiments.buried_pair(n_noise)
    left, right = st.columns(2)
    left.metric("Relief's neighbours", "keep the pair" if passes else "lose the pair")
    left.caption(f"x ranks {ranks['x']:,} and y ranks {ranks['y']:,}, of {n_noise + 2:,}.")
    right.metric("The scan of all pairs", "keeps the pair" if scanned else "loses the pair")
    right.caption(f"It names {' and '.join(scanned) or 'nothing'}.")
    st.markdown(
        "Each noise feature adds to the distance, until the nearest samples are no longer near in "
        "x and y. A scan looks at two features at a time, so noise costs it only a stricter "
        "threshold. It cannot see three features that act together, which neighbours can."
    )


def _reveal() -> str:
    _, relief, information = experiments.interactions("XOR")
    return (
        f"Relief gives x {relief['x']:.3f}, and noise {relief['noise 1']:.3f}. Mutual information "
        f"gives them {information['x']:.3f} and {information['noise 1']:.3f}. Along one axis "
        "the classes are evenly mixed, but nearby, a step along x or y does change the class."
    )
