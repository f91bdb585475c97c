"""Several selectors and several models on one split: the results table of a thesis."""

from dataclasses import replace
from functools import partial

import streamlit as st

from relief_core.charts import basic, results, style
from relief_core.evidence.comparison import ALL_FEATURES, Comparison
from relief_core.evidence.projection import embed
from relief_core.export import comparison as export
from relief_core.export.tables import xlsx_bytes
from relief_core.project import caveats, comparing, sentences
from relief_core.runtime.cache import signature
from relief_core.ui import controls, method_controls, session, show, split, work
from relief_core.ui.markdown import plain

MOST_EMBEDDED = 1000  # samples; t-SNE takes seconds for so many

state = session.current()
analysis = state.analysis
views = state.record.views
target = analysis.samples.target
lead = show.heading("Compare", "Does another way of selecting, or another model, predict better?")


def choices() -> None:
    own, *others = comparing.selectors(analysis)
    left, right = st.columns([3, 2])
    with left:
        controls.bound(
            st.multiselect,
            f"Selectors, beside {plain(own)}",
            [name for name in views.rivals if name in others],
            lambda names: state.view(rivals=tuple(names)),
            options=others,
            key="selectors",
            help="Each ranks the features in its own way. The other kinds of Relief come last.",
        )
    with right:
        labels = comparing.model_labels(analysis)
        controls.bound(
            partial(st.pills, selection_mode="multi", wrap=True, format_func=labels.get),
            "Models",
            comparing.chosen_models(analysis, views),
            lambda names: state.view(models=tuple(names)),
            options=list(labels),
            help="Each is trained on the features that a selector picks.",
        )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        controls.bound(
            partial(st.number_input, min_value=1, max_value=analysis.samples.n_features, width=130),
            "Features",
            comparing.count_of(analysis, views),
            lambda count: state.view(top=count),
            disabled=views.own_counts,
            help="How many each selector picks.",
        )
        method_controls.measure(width=200)
    with st.expander("More settings"):
        about = "The fewest that do about as well as any number, found on the training samples."
        controls.bound(
            st.toggle,
            "Each selector finds its own number of features",
            views.own_counts,
            lambda is_on: state.view(own_counts=is_on),
            help=about,
        )
        with st.container(horizontal=True):
            for label, name in (("The SVM's C", "svm_c"), ("The SVM's gamma", "svm_gamma")):
                controls.bound(
                    partial(st.number_input, value=None, min_value=1e-9, step=1.0, format="%g"),
                    label,
                    getattr(views, name),
                    partial(lambda name, value: state.view(**{name: value}), name),
                    placeholder="tuned on the training samples",
                )
        method_controls.folds()


def filled(plan: Comparison) -> Comparison:
    """Score the cells one by one, and draw the table before each that takes a while."""
    keys = {place: comparing.cell_key(plan, *place) for place in comparing.quickest_first(plan)}
    labels = {place: "Scoring {} with {}".format(*place) for place in keys}
    cells = {p: cell for p, key in keys.items() if (cell := work.ready(labels[p], key))}
    for place in (place for place in keys if place not in cells):
        with table_place:
            show.table(export.results_table(replace(plan, cells=cells)))
        cell = work.attempt(labels[place], partial(plan.score, *place), keys[place])
        if cell is None:
            break
        cells[place] = cell
    return replace(plan, cells=cells)


def choose(row: int, column: str) -> None:
    st.session_state["cell"] = table["Selector"][row], column


def cell_details(method: str, model: str) -> None:
    cell = found.cells[method, model]
    show.section(plain(f"{method} with {model}"))
    left, right = st.columns(2)
    with left:
        show.measures(cell)
        if not target.is_quantity:
            by_class = cell.held_out.by_class.set_axis(target.labels).reset_index(names="class")
            show.table(by_class, height=show.fitted_height(len(by_class), 420))
    with right:
        show.predictions(cell.held_out, f"{method} with {model}")
    if method == ALL_FEATURES:
        return
    names = work.run("Selecting with each", lambda: found.selected, identity)[method]
    show.name_list(f"**{plain(method)} picks**", analysis.labels(names), 30)
    st.button(
        "Make this the final list",
        on_click=state.adopt_list,
        args=({method: comparing.selectors(analysis)[method]}, method, len(names)),
        disabled=not names,
    )
    if st.toggle("Show the samples before and after selection (t-SNE)"):
        maps(names)


def maps(names: list[str]) -> None:
    rows = style.scattered(target.matrix[:, :0], target.strata, MOST_EMBEDDED)
    lists = {"All features": list(analysis.samples.names), "The selected features": names}
    for column, (title, own) in zip(st.columns(2), lists.items(), strict=True):
        with column:
            st.caption(title)
            place = partial(embed, analysis.recipe, analysis.samples, own, rows)
            points = work.run("Placing the samples", place, title, names)
            ids = analysis.data.ids[rows].tolist()
            show.chart(
                basic.by_target(points, target.take(rows), ["t-SNE 1", "t-SNE 2"], ids), title
            )
    show.how_to_read("Alike samples lie together.", caveats.FLATTERING_PICTURE)


def curves() -> None:
    show.section("By the number of features")
    model = st.selectbox("Model", list(found.validators), width=240)
    rows = work.run("Scoring each count", partial(found.results_of, model), identity, model)
    show.chart(results.method_curves(rows, analysis.measure), f"curves of {model}")
    show.download_csv("Curves (CSV)", "curves", lambda: rows, identity, model)


choices()
if split.control():
    lead.markdown("Upload the test file to see the table.")
    raise work.Halt
if not comparing.is_possible(analysis):
    lead.finding(plain(sentences.why_no_score(analysis)))
    show.onward("stability", "Leakage")
    raise work.Halt
table_place = st.empty()
found = filled(work.run("Planning", partial(comparing.planned, analysis, views), repr(views)))
if not found.cells:
    raise work.Halt
table = export.results_table(found)
with table_place:
    show.table(table, choose, key="results")
lead.finding(plain(sentences.best_cell(found)))
st.caption(
    f"{plain(export.caption(found, analysis))} {caveats.BEST_OF_MANY} Click a cell for its details."
)
split.scored(analysis)
if len(found.cells) < len(found.places):
    raise work.Halt
state.note_comparison()
identity = signature([comparing.cell_key(found, *place) for place in found.places])
with st.container(horizontal=True):
    show.download_csv("Table (CSV)", "comparison", lambda: table, identity)
    show.download(
        "Excel", "comparison.xlsx", lambda: xlsx_bytes(export.sheets(found, analysis)), identity
    )
    show.download("LaTeX", "comparison.tex", partial(export.latex, found, analysis), identity)

curves_place = st.container()
clicked = st.session_state.get("cell")
cell_details(*(clicked if clicked in found.cells else found.scores["best"].idxmax()))
with curves_place:
    curves()
show.section("The selectors")
show.table(work.run("Timing the selectors", lambda: found.selectors, identity).reset_index())
show.how_to_read(
    "Stability is 1 if every fold picks the same features, and 0 if they pick at random. "
    "Redundancy is the mean correlation among the picked ones."
)
show.onward("stability", "Leakage")
