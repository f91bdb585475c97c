"""One update, on a toy, on three editable rows, or on the user's own data."""

import numpy as np
import streamlit as st

from relief_core.lessons import arithmetic, pictures, scenes, steps, toys
from relief_core.ui import controls, session, show, work
from relief_core.ui.lessons import components
from relief_core.ui.lessons.parts import TERMS, predict
from relief_core.ui.markdown import code, plain

QUESTION = "What does one sample tell Relief?"


def show_lesson() -> None:
    st.markdown(
        f"{TERMS} A useful feature differs much from the misses and little from the hits. So a "
        "feature's **update** is the one difference minus the other, and its **weight** is the "
        "mean update over all queries."
    )
    views = {"A toy": _toy, "Three rows": _three_rows, "My data": _own_data}
    views[components.tabs("Data", list(views), "on", within=["lesson"])]()
    predict(
        "On the toy, where does the weight of y end up?",
        ["Near 0", "Near that of x", "Near −1"],
        0,
        _reveal,
    )


def _reveal() -> str:
    x, y = scenes.tour(toys.clouds(), 1)["weights"]
    return (
        f"With k = 1, x ends at {x['text']} and y at {y['text']}. Along y, a miss is about as far "
        "away as a hit."
    )


def _toy() -> None:
    components.player(scenes.tour(toys.clouds(), components.chosen_k()))
    st.caption(
        "Click a point to make it the query. The distance between two points is their gap along x "
        "plus their gap along y. The bars beside the axes show these gaps, and the sums take their "
        "means."
    )


def _three_rows() -> None:
    st.caption("Edit any number. This is the original Relief: unscaled, with squared differences.")
    rows = steps.TEXTBOOK.copy()
    for row in rows.index:
        with st.container(horizontal=True, wrap=False, width=480):
            for place, feature in enumerate(rows.columns, 1):
                typed = st.number_input(
                    f"{row.capitalize()}, {feature}",
                    -1000.0,
                    1000.0,
                    rows.loc[row, feature],
                    step=0.1,
                    format="%g",
                    key=f"{row}{place}",
                    bind="query-params",
                )
                rows.loc[row, feature] = float(f"{typed:g}")  # as the box shows it
    _sums(steps.textbook_update(rows))


def _own_data() -> None:
    analysis = session.analysis()
    if not analysis.samples.target.has_classes:
        st.info("The step-through needs a target of classes.")
        return
    recipe = analysis.recipe
    ids = analysis.data.ids
    order = work.run("Ranking", lambda: recipe.scores(analysis.samples).order)
    names = analysis.data.X.columns
    key = f"own sample {analysis.settings.origin.sha256} {len(ids)}"
    first, second, third = st.columns(3)
    sample = first.number_input(
        "Sample", 1, len(ids), key=key, persist_state="session", help="Or click a point."
    )
    with second:
        across = controls.feature("Across", names[order], analysis.lookup, "across")
    with third:
        up = controls.feature("Up", names[order], analysis.lookup, "up", default=1)
    features = [names.get_loc(across), names.get_loc(up)]
    samples = recipe.prepare(analysis.samples).samples
    scorer = steps.as_relieff(recipe)
    step = steps.step(scorer, samples, sample - 1, features)
    left, right = st.columns([3, 2])
    with left:
        figure = pictures.neighbourhood(samples, step, features, ids.tolist())
        show.chart(
            figure, "own", lambda point: st.session_state.update({key: point["customdata"] + 1})
        )
    with right:
        st.markdown(
            f"ReliefF's query is {code(ids[sample - 1])}. Its neighbours are near over all "
            "features, not only these two."
        )
        if not len(step.neighbours):
            st.markdown(arithmetic.ALONE)
            return
        if np.isnan(samples.values[sample - 1, features]).any():
            st.markdown("It has a gap here, so it is not drawn. A gap counts as the mean diff.")
        _sums(step)
        for tie in arithmetic.ties(step, samples.target.values, scorer.n_neighbors):
            st.markdown(tie)
    with st.expander("The sums, neighbour by neighbour", expanded=True):
        st.markdown(plain(steps.scales_sentence(scorer, samples, features)))
        show.table(steps.working(samples, step, features, ids.tolist()), height=250)


def _sums(step: steps.Step) -> None:
    st.markdown("**To the misses − to the hits = update**")
    st.markdown(
        "  \n".join(
            f"{code(feature)} {misses} − {hits} = **{update}**"
            for feature, misses, hits, update in arithmetic.sums(step)
        )
    )
