"""The Overview's linked views, and what the user has picked in them."""

from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import streamlit as st

from relief_core.charts import basic
from relief_core.charts.live import N_BARS, Scene
from relief_core.project import exploration, sentences
from relief_core.project.analysis import Analysis
from relief_core.runtime.cache import signature
from relief_core.runtime.wording import counted
from relief_core.selection.recipe import Recipe
from relief_core.ui import controls, explanation, questions, session, show, work
from relief_core.ui.components import WEB, component
from relief_core.ui.markdown import plain

_views = component(WEB, "live", "bars.js", "map.js", "curve.js", "live.css")


@dataclass
class Picked:
    """None of it is a setting, until the list is kept."""

    topic: Any  # the table and the list in force, for which the rest holds
    count: int | None = None  # None until the user has acted
    own: list[str] = field(default_factory=list)  # a list of the user's own
    features: list[str] = field(default_factory=list)  # the last two that were clicked
    sample: int | None = None
    serial: int = 0  # of the browser's last message

    def recipe(self, analysis: Analysis) -> Recipe:
        """The recipe whose final list is the one that is shown."""
        if self.own:
            return exploration.own_recipe(analysis, self.own)
        return analysis.using(analysis.recipe.with_own_list).with_count(self.count or 1)


def picked() -> Picked:
    analysis = session.analysis()
    recipe = analysis.recipe
    topic = analysis.data.cache_key, analysis.adopted_count, signature(recipe.list_from)
    state = st.session_state.get("picked") or Picked(None)
    if state.topic != topic:
        state = Picked(topic, own=exploration.own_names(recipe), serial=state.serial)
    if set(state.own) <= set(recipe.exclude or ()):
        state.own = []
    st.session_state["picked"] = state
    return state


def views(analysis: Analysis) -> Picked:
    """Draw the present k at once, and the others when they are ready. Return what is shown."""
    state = picked()
    place = st.container(key="live")
    k = exploration.present_k(analysis)
    ks = exploration.ks_to_try(analysis)
    rankings = work.run("Scoring each count", partial(exploration.rankings, analysis, [k]))
    everything = work.run("Scoring all features", partial(exploration.fixed_list, analysis, None))
    own = None
    if state.own:
        scoring = partial(exploration.fixed_list, analysis, state.own)
        own = work.attempt("Scoring your list", scoring, state.own)
    counts = [len(cell.features) for cell in rankings[k].cells]
    wanted = state.count or analysis.adopted_count or rankings[k].plateau
    shown = replace(state, count=max((n for n in counts if n <= wanted), default=1))
    state.count = state.count and shown.count  # so that the count on the screen is what is kept
    scene = Scene(analysis, everything, questions.assumption())
    drawn = scene.rankings(rankings)
    if len(ks) > 1:
        every_k = partial(exploration.rankings, analysis, ks)
        drawn = (
            work.meanwhile("Trying other k", lambda: scene.rankings(every_k()), scene.assumption)
            or drawn
        )
    tested = (
        analysis.features().head(N_BARS * len(ks)) if work.ready(show.TESTING) is not None else None
    )
    near = None if state.sample is None else exploration.neighbours(analysis, state.sample)
    data = scene.of(own, rankings[k].baseline) | {
        "identity": analysis.using(
            exploration.with_k(analysis.recipe.with_own_list, k and 1)
        ).digest,
        "rankings": drawn,
        "ks": [str(each) for each in ks],
        "k": str(k),
        "count": shown.count,
        "unrelated": [] if tested is None else tested.index[tested["passes"].isna()].tolist(),
        "features": state.features,
        "sample": state.sample,
        "neighbours": [] if near is None else [*near["neighbour"].items()],
        "serial": state.serial,
    }
    with place:
        _views(key="views", data=data, on_action_change=_act)
    return shown


def _act() -> None:
    """Every message holds the sliders' places, so that none is lost if another overtakes it."""
    action = st.session_state["views"]["action"]
    state = picked()
    state.serial = action["serial"]
    state.count = action["count"]
    value = action.get("value")
    match action["name"]:
        case "count":
            state.own = []
        case "own":
            state.own = value
        case "sample":
            state.sample = None if value == state.sample else value
        case "feature" if value in state.features:
            state.features.remove(value)
        case "feature":
            state.features = [*state.features[-1:], value]
    k = int(action["k"]) if action["k"].isdigit() else None
    session.current().explore(k, value if action["name"] == "exclude" else None)


def actions(analysis: Analysis, shown: Picked) -> None:
    recipe = shown.recipe(analysis)
    in_force = signature(recipe) == signature(analysis.recipe)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button(
            "This list is kept" if in_force else "Keep this list",
            type="primary",
            help="It becomes the final list, for the other pages and the report.",
            on_click=_keep,
            args=(shown.count,),
            disabled=in_force,
        )
        show.download_list(recipe, "Download it (CSV)")
        with st.popover("Pick by name"):
            names = list(analysis.samples.names[analysis.recipe.scores(analysis.samples).order])
            lookup = analysis.lookup
            excluded = [str(name) for name in analysis.recipe.exclude or ()]
            write_own = partial(setattr, picked(), "own")
            controls.columns("A list of your own", shown.own, write_own, lookup, names)
            controls.columns("Leave out", excluded, session.current().exclude, lookup, names)
        if not in_force and work.ready(show.TESTING) is not None:
            final = counted(analysis.funnel()[2], "feature")
            st.caption(f"Until you keep it, the other pages use a list of {final}.")


def _keep(count: int) -> None:
    state = picked()
    session.current().use(replace(state, count=state.count or count).recipe(session.analysis()))


def details(analysis: Analysis, shown: Picked) -> None:
    """Show what was clicked: a feature's values, two features' scatter, or a sample."""
    if not shown.features and shown.sample is None:
        return
    left, right = st.columns(2)
    with left:
        if len(shown.features) == 1:
            explanation.values(analysis, shown.features[0])
        elif shown.features:
            points = exploration.values_of(analysis, shown.features)
            ids = analysis.data.ids.tolist()
            figure = basic.by_target(points, analysis.samples.target, shown.features, ids)
            show.chart(figure, "two features")
    with right if shown.features else left:
        if (row := shown.sample) is not None:
            recipe = shown.recipe(analysis)
            describe = partial(sentences.sample, analysis, recipe, row)
            said = work.attempt("Predicting the sample", describe, signature(recipe), row)
            st.markdown(plain(said or ""))
            near = exploration.neighbours(analysis, row)
            if len(near):
                show.table(near, height=show.fitted_height(len(near), 260))
