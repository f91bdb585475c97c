"""What if a setting were different?"""

from functools import partial

import pandas as pd
import streamlit as st

from relief_core.charts import basic, results
from relief_core.evidence.sweeps import MODEL_K, Sweep, sweep
from relief_core.export.tables import xlsx_bytes
from relief_core.project import caveats, sentences
from relief_core.project.alternatives import since
from relief_core.project.axes import Axis, SweepPlan, axes
from relief_core.runtime.cache import signature
from relief_core.ui import changes, controls, session, show, work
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
            about = "A setting of the present recipe."
            labels = {key: known[key].label if key in known else key for key in options}
            controls.choice(label, labels, name, write, help=about)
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


def place_in_force(result: Sweep) -> int | None:
    for place, (recipe, cell) in enumerate(zip(result.recipes, result.settings, strict=True)):
        same_k = cell.get(MODEL_K, cv_options.n_neighbors) == cv_options.n_neighbors
        if same_k and signature(recipe) == signature(analysis.recipe):
            return place
    return None


def weights(result: Sweep, plan: SweepPlan) -> None:
    best = result.ranks.mean().nsmallest(FEATURES_SHOWN).index
    title = plan.title
    labels = analysis.labels(best)
    by_weight, by_rank = (
        table[best].set_axis(plan.labels).set_axis(labels, axis=1)
        for table in (result.weights, result.ranks)
    )
    left, right = st.columns(2)
    with left:
        figure = basic.lines(by_weight, title, "Weight", named=True)
        show.chart(figure.update_layout(height=HEIGHT), "swept weights")
    with right:
        figure = basic.lines(by_rank, title, "Rank", named=True)
        show.chart(figure.update_layout(height=HEIGHT, yaxis_autorange="reversed"), "swept ranks")


def scores(table: pd.DataFrame, in_force: int | None) -> None:
    left, right = st.columns([3, 2])
    if table.index.nlevels == 1:
        sizes = table["n_features"].to_frame("final list")
        figures = (
            results.sweep_scores(table, analysis.measure),
            basic.lines(sizes, table.index.name, "Features kept", named=True),
        )
    else:
        figures = (
            results.sweep_grid(table, "score", 3),
            results.sweep_grid(table, "n_features", 0),
        )
    for column, caption, figure in zip(
        (left, right), (analysis.measure, "Features kept"), figures, strict=True
    ):
        with column:
            st.caption(caption)
            if in_force is not None:
                results.mark_in_force(figure, table.index, in_force)
            show.chart(figure, f"swept {caption}")
    show.how_to_read(
        "The star is the best setting. Those with a filled dot are within its noise: any of them "
        f"will do. A line or a frame marks the setting in force. {caveats.PICKED_COUNT}"
    )


def adoption(result: Sweep, plan: SweepPlan, best: int, in_force: int | None) -> None:
    def workbook() -> bytes:
        by_feature = {"Weights": result.weights, "Ranks": result.ranks, "Kept": result.support}
        sheets = {
            name: table.set_axis(plan.labels).T.reset_index() for name, table in by_feature.items()
        }
        return xlsx_bytes({"Scores": result.table.set_axis(plan.index).reset_index()} | sheets)

    with st.container(horizontal=True, vertical_alignment="bottom"):
        label = st.selectbox(
            "Setting",
            plan.labels,
            best,
            key=f"setting {plan.labels} {best}",
            width=240,
            help="The best is preselected.",
        )
        place = plan.labels.index(label)
        st.button(
            "In force" if place == in_force else "Adopt it",
            type="primary",
            on_click=state.change,
            args=(result.settings[place],),
            disabled=place == in_force,
        )
        show.download("Sweep (xlsx)", "sweep.xlsx", workbook, plan.labels, plan.index.names)


def pinned() -> None:
    with st.container(horizontal=True):
        st.button("Pin the present recipe", on_click=state.pin)
        if state.record.pinned is not None:
            st.button("Go back to the pinned one", on_click=state.return_to_pinned)
    pin = state.record.pinned and state.record.pinned.to_json()
    then = work.run("Reading the pinned one", state.pinned_analysis, pin)
    if then.settings.to_json() == analysis.settings.to_json():
        st.caption("Pin it, change any setting here or on another page, and see what moved.")
        return
    for title, each in (("Pinned", then), ("Now", analysis)):
        lines = changes.of_method(each.settings, each.samples.target)
        if then.samples is not analysis.samples:
            lines += changes.of_study(each)
        st.caption(f"**{title}.** {'; '.join(lines) or 'The defaults'}.")
    moved = work.attempt("Comparing the recipes", lambda: since(then, analysis), then.digest)
    if moved is None:
        return
    if reason := sentences.why_no_score(then) or sentences.why_no_score(analysis):
        st.markdown(plain(reason))
    elif moved.change is not None:
        st.markdown(
            f"{analysis.measure} moved from {moved.before:.3f} to **{moved.after:.3f}** (95% "
            f"interval of the change: {moved.change.low:+.3f} to {moved.change.high:+.3f})."
        )
    else:
        st.markdown(
            f"{then.measure} was {moved.before:.3f} with the pinned data, model and folds. "
            f"{analysis.measure} is **{moved.after:.3f}** with the present ones."
        )
    lists = {"Stayed": moved.stayed, "Entered": moved.entered, "Left": moved.left}
    for column, (title, features) in zip(st.columns(3), lists.items(), strict=True):
        with column:
            show.name_list(f"**{title} ({len(features):,})**", analysis.labels(features))


lead = show.heading("Sweeps")
show.other_list()
if analysis.recipe.list_from is not None:
    st.info("An adopted list does not depend on Relief's settings, so there is nothing to vary.")
    show.onward("panel", "Neighbours")
    raise work.Halt
plan = planned(axes(analysis.recipe, analysis.samples, cv_options.model))
run = partial(sweep, analysis.recipe, analysis.samples, None, plan.grid, **cv_options.options)

result = work.run("Weighting under each setting", partial(run, validate=False), plan)
weights(result, plan)
show.how_to_read(
    "These features have the best mean rank. Flat lines mean that the setting hardly matters."
)

survivors = work.run("Cutting under each setting", lambda: result.survivors, plan)
finding = f"Features that all {len(plan.labels)} settings keep: **{len(survivors):,}**."
lead.finding(finding)

show.section("Score and size")
best = 0
in_force = place_in_force(result)
if not analysis.can_be_validated:
    st.info(plain(sentences.why_no_score(analysis)))
elif (scored := work.attempt("Validating each setting", run, plan)) is not None:
    result = scored
    table = scored.table.set_axis(plan.index)
    best = int(table["best"].argmax())
    lead.finding(
        f"{finding} {analysis.measure} runs from {table['score'].min():.3f} to "
        f"{table['score'].max():.3f}, with {table['within_noise'].sum()} within the noise of the "
        "best."
    )
    scores(table, in_force)
adoption(result, plan, best, in_force)

show.section("Overlap between the settings")
left, right = st.columns([3, 2])
with left:
    overlap = result.overlap.set_axis(plan.labels).set_axis(plan.labels, axis=1)
    show.chart(basic.heatmap(overlap, plan.title, plan.title), "overlap")
with right:
    show.name_list("**Kept under every setting**", analysis.labels(survivors), 40)
show.how_to_read("A cell is the share of two lists' features that are in both.")

show.section("Compare with a pinned recipe")
pinned()
show.onward("panel", "Neighbours")
