"""What if a setting were different?"""

from functools import partial

import pandas as pd
import streamlit as st

from relief_core.charts import basic, results
from relief_core.evidence.sweeps import Sweep, sweep
from relief_core.export.tables import xlsx_bytes
from relief_core.project import caveats, sentences
from relief_core.project.axes import Axis, SweepPlan, axes
from relief_core.ui import controls, pinning, session, show, work
from relief_core.ui.markdown import plain

NOTHING = "Nothing"
FEATURES_SHOWN = 8
HEIGHT = 440  # pixels, with room for a legend of long names

state = session.current()
analysis = state.analysis
cv_options = analysis.settings.cv_options


def planned(known: dict[str, Axis]) -> SweepPlan:
    swept = [name for name in state.record.views.swept if name in known][:2] or list(known)[:1]
    first, second = (*swept, NOTHING)[:2]
    chosen = {}
    for label, name, options, write in (
        ("Vary", first, list(known), lambda new: vary(new, second)),
        ("And vary", second, [NOTHING, *(n for n in known if n != first)], partial(vary, first)),
    ):
        left, right = st.columns([1, 2])
        with left:
            labels = {key: known[key].label if key in known else key for key in options}
            controls.choice(label, labels, name, write)
        if name != NOTHING:
            with right:
                chosen[name] = values_of(name, known[name])
    return SweepPlan.of(analysis.recipe, known, chosen)


def vary(*names: str) -> None:
    state.view(swept=tuple(dict.fromkeys(name for name in names if name != NOTHING)))


def values_of(name: str, axis: Axis) -> list[str]:
    asked = state.record.views.swept_values
    values = [each for each in asked.get(name, axis.defaults) if axis.number or each in axis.values]
    controls.bound(
        st.multiselect,
        "Over these values",
        values,
        lambda new: state.view(swept_values=asked | {name: new}),
        options=list(dict.fromkeys([*axis.values, *values])),
        key=f"values of {name}",
        accept_new_options=axis.number is not None,
        help="Where they are numbers, you can type others.",
    )
    return values


def pick(point: dict) -> None:
    count = scores.columns[point["x"]]
    st.session_state[setting_key] = plan.labels[point["y"]]
    st.session_state["swept count"] = None if isinstance(count, str) else int(count)


def adoption(result: Sweep, advised: int, counts: list[int]) -> None:
    def workbook() -> bytes:
        by_feature = {"Weights": result.weights, "Ranks": result.ranks, "Kept": result.support}
        sheets = {name: table.set_axis(plan.labels).T for name, table in by_feature.items()}
        sheets = {"Scores": scores.set_axis(plan.index)} | sheets
        return xlsx_bytes({name: table.reset_index() for name, table in sheets.items()})

    st.session_state.setdefault(setting_key, plan.labels[advised])
    with st.container(horizontal=True, vertical_alignment="bottom"):
        label = st.selectbox("Setting", plan.labels, key=setting_key, width=240)
        count = st.selectbox(
            "Features", counts, None, key="swept count", placeholder="as now", width=140
        )
        place = plan.labels.index(label)
        in_force = place == result.in_force and count in (None, analysis.recipe.n_kept)
        st.button(
            "In force" if in_force else "Adopt it",
            key="adopt",
            type="primary",
            on_click=state.adopt_setting,
            args=(result.settings[place], count),
            disabled=in_force,
        )
        show.download("Sweep (xlsx)", "sweep.xlsx", workbook, plan.labels, plan.index.names)


def weights_and_lists(result: Sweep) -> None:
    best = result.ranks.mean().nsmallest(FEATURES_SHOWN).index
    ranks = result.ranks[best].set_axis(plan.labels).set_axis(analysis.labels(best), axis=1)
    overlap = result.overlap.set_axis(plan.labels).set_axis(plan.labels, axis=1)
    left, right = st.columns(2)
    with left:
        figure = basic.lines(ranks, plan.title, "Rank", named=True)
        show.chart(figure.update_layout(height=HEIGHT, yaxis_autorange="reversed"), "swept ranks")
        show.how_to_read(
            "The ranks of the best features. Only a setting of the weights moves them."
        )
    with right:
        show.chart(basic.heatmap(overlap, plan.title, plan.title), "overlap")
        show.how_to_read("A cell is the share of two final lists' features that are in both.")
    show.name_list("**Kept under every setting**", analysis.labels(result.survivors), 40)


lead = show.heading("Sweeps", "What if a setting were different? Each is scored on the same folds.")
if analysis.recipe.list_from is None:
    plan = planned(axes(analysis.recipe, analysis.samples, cv_options.model))
    setting_key = f"setting {plan.labels}"
    options = cv_options.options | {"validate": analysis.can_be_validated}
    run = partial(sweep, analysis.recipe, analysis.samples, None, plan.grid, **options)
    result = work.run("Weighting under each setting", run, plan)
    sizes = work.run("Cutting under each setting", lambda: result.support.sum(axis=1), plan)
    scores = pd.DataFrame(index=plan.labels)
    advised = result.in_force or 0
    if not analysis.can_be_validated:
        lead.finding(plain(f"{sentences.why_no_score(analysis)} {sentences.list_sizes(sizes)}"))
    elif scored := work.attempt("Scoring each setting", partial(plan.scored, result), plan):
        scores, standings = scored
        advised = plan.advised(standings, result.in_force)
        verdict = sentences.best_setting(standings, result.in_force, plan.title)
        lead.finding(plain(f"{verdict} {sentences.list_sizes(sizes)}"))
        figure = results.sweep_map(scores, standings, result.in_force, plan.title)
        show.chart(figure, "sweep", pick)
        judged = "the final list" if plan.varies_cut else "the mean of its row"
        show.how_to_read(
            f"Each cell is the held-out {analysis.validator.measure.in_a_sentence} of so many of "
            f"the best features. A setting is judged by {judged}. Click a cell to pick it.",
            caveats.BEST_OF_MANY,
        )
    adoption(result, advised, [int(count) for count in scores if not isinstance(count, str)])
    with (further := show.folded("How the ranks and the lists change", scores.empty)):
        if further.open:
            weights_and_lists(result)
else:
    lead.markdown("A sweep varies Relief's own list. To run one, go back to that list below.")
show.other_list()

show.section("Compare with pinned settings")
pinning.since_the_pin()
show.onward("compare", "Neighbours")
