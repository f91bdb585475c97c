"""The learner places the points, and the neighbours and the weights follow."""

import streamlit as st

from relief_core.lessons import points, scenes
from relief_core.runtime.wording import counted
from relief_core.ui.lessons import components
from relief_core.ui.lessons.parts import TERMS, predict

QUESTION = "What does Relief make of your own points?"


def show_lesson() -> None:
    st.markdown(f"{TERMS} k is how many of each it takes.")
    link = st.query_params.get("points", "")
    placed, n_left_out = points.read(link)
    components.editor(scenes.scene(placed, components.chosen_k()), link)
    if n_left_out:
        st.warning(
            f"{counted(n_left_out, 'part')} of the link could not be used. A link holds up to "
            f"{points.MOST_POINTS} points such as `A20-35`: a class, then x and y from 0 to 100."
        )
    st.markdown(
        "Try to make y weigh more than x, to make both weigh about 0, and to push both below 0. "
        "The distance between two points is their gap along x plus their gap along y, and "
        "nothing is scaled. The address holds your points, so copy it to share them."
    )
    predict(
        "In “Two clouds”, with k = 1, you relabel one point. What does x weigh then?",
        ["More", "The same", "Less"],
        2,
        _reveal,
    )


def _reveal() -> str:
    clouds = points.STARTS["Two clouds"]
    relabelled = [clouds[0]._replace(label="B"), *clouds[1:]]
    before = scenes.scene(clouds, 1)["weights"][0]["text"]
    after = scenes.scene(relabelled, 1)["weights"][0]["text"]
    return (
        f"Relabel point 1, and it falls from {before} to {after}. That point's hit now lies far "
        "away along x, and it has become a near miss for the points around it."
    )
