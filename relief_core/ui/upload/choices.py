"""One control for each choice that the reader made, and its notes with their remedies."""

from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from relief_core.project import catalog
from relief_core.project.project import Project
from relief_core.reading.formats.delimited import DELIMITERS, ENCODINGS
from relief_core.reading.notes import Kind, Note
from relief_core.reading.options import Reading
from relief_core.reading.previews import likely_targets
from relief_core.samples.targets import KINDS
from relief_core.ui import controls, show
from relief_core.ui.markdown import plain

_ICONS = {
    "read": ":gray[:material/info:]",
    "set aside": ":material/block:",
    "check": ":orange[:material/warning:]",
    "limit": ":orange[:material/warning:]",
    "design question": ":gray[:material/help:]",
    "decision": ":gray[:material/check:]",
}


def settled(state: Project) -> Reading:
    """The user's wishes, with the reader's choices as far as it got."""
    if state.refusal is None:
        return state.analysis.data.reading
    wishes = state.draft.reading
    return replace(wishes, **state.table.reading.layout.choices) if state.table else wishes


def target(state: Project) -> None:
    table = state.table
    reading = settled(state)
    if table is None:
        return
    named = reading.target if isinstance(reading.target, list) else [reading.target]
    chosen = [name for name in named if isinstance(name, str) and name in table.names]
    options = controls.shortlist(likely_targets(table), *chosen)
    typed = len(options) < len(table.names)

    aim_at = state.aim_at
    first, second, third = st.columns(3)
    with first:
        about = "The column to predict."
        value = chosen[0] if chosen else None
        controls.bound(
            st.selectbox,
            "Target",
            value,
            aim_at,
            key=f"Target {value is None}",  # or the browser may keep the blank of an unread file
            options=options,
            accept_new_options=typed,
            help=about,
        )
    with second:
        kinds = {t: kind for t, kind in KINDS.items() if kind.takes(len(chosen))}
        if reading.follow_up:
            kinds["survival"] = KINDS["survival"]
        if len(kinds) > 1:
            controls.choice(
                "Kind of target",
                {task: kind.description.capitalize() for task, kind in kinds.items()},
                reading.task or "classes",
                lambda task: state.amend_reading(task=task),
                help="Numbers count as classes unless they are clearly continuous.",
            )
    with third:
        if chosen:
            controls.bound(
                st.multiselect,
                "Further targets",
                chosen[1:],
                lambda more: aim_at([chosen[0], *more]),
                options=[name for name in options if name != chosen[0]],
                placeholder="None",
                help="For several yes/no labels at once.",
            )


def layout(state: Project) -> None:
    reading = settled(state)

    def set_to(name: str) -> Any:
        return lambda value: state.amend_reading(**{name: value})

    def choose(label: str, name: str, labels: dict[Any, str], about: str) -> None:
        automatic = {None: "Automatic"}
        controls.choice(label, automatic | labels, getattr(reading, name), set_to(name), help=about)

    sheets = state.sheets
    first, second, third = st.columns(3)
    with first:
        ways = {"rows": "Rows", "columns": "Columns"}
        choose(
            "Samples are in",
            "samples_in",
            ways,
            "Expression tables often have a gene in each row.",
        )
    with second:
        about = "As a spreadsheet counts rows. 0 means that there is no header."
        number = partial(
            st.number_input,
            value=None,
            min_value=0,
            step=1,
            placeholder="Automatic",
            help=about,
        )
        controls.bound(number, "Header row", reading.header_row, set_to("header_row"))
    with third:
        if len(sheets) > 1:
            choose("Sheet", "sheet", {name: name for name in sheets}, "The sheet with the data.")
    if len(sheets) > 1 and state.draft.labels is None:
        with first:
            others = {name: name for name in sheets if name != reading.sheet}
            about = "A sheet that lists the samples' ids with their classes."
            choose("Labels on the sheet", "labels_sheet", {False: "None"} | others, about)
    first, second, third = st.columns(3)
    with first:
        choose(
            "Decimal mark",
            "decimal",
            {".": "Point", ",": "Comma"},
            "The other mark then separates thousands.",
        )
    if reading.encoding or state.table is None:
        with second:
            choose("Encoding", "encoding", ENCODINGS, "Change it if names look garbled.")
        with third:
            separators = {mark: name.capitalize() for mark, name in DELIMITERS.items()}
            choose("Separator", "delimiter", separators, "What stands between the values of a row.")


def notes(state: Project, kinds: list[Kind]) -> None:
    for kind in kinds:
        for note in {note.text: note for note in state.analysis.data.notes_of(kind)}.values():
            _note(state, note)


def reset(state: Project) -> None:
    if state.draft.reading != Reading():
        st.button("Read it again without my changes", on_click=state.read_as, args=(Reading(),))


def _note(state: Project, note: Note) -> None:
    text, action = st.columns([4, 1], vertical_alignment="center")
    text.markdown(f"{_ICONS[note.kind]} {plain(note)}")
    if note.answers:
        text.caption(
            f"{'Assumed' if note.is_open else 'Your answer'}: {plain(note.answers[0].label)}."
        )
    if len(note.columns) > 1 and not all(f"“{name}”" in note.text for name in note.columns):
        with text:
            show.whole_list(note.columns)
    _remedies(state, note, action)


def _remedies(state: Project, note: Note, place: Any) -> None:
    recipe = state.analysis.recipe
    always = state.analysis.settings.panel.always or ()
    for remedy in filter(None, (note.remedy, note.alternative, *note.answers[1:])):
        suits = catalog.addressed(recipe, remedy.recipe).keys() <= recipe.get_params().keys()
        is_in_panel = bool(remedy.always) and set(remedy.always) <= set(always)
        place.button(
            plain(remedy.label),
            key=f"note {remedy.label} {note.text}",  # so a double click cannot reach the next note
            on_click=state.apply,
            args=(remedy,),
            disabled=not suits or catalog.is_in_force(recipe, remedy.recipe) or is_in_panel,
            width="stretch",
        )
