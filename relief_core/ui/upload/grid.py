"""The file's own grid with its parts coloured, and the controls that move them."""

from typing import Any

import streamlit as st

from relief_core.project.project import Project
from relief_core.reading import previews
from relief_core.reading.options import BLOCK_OPTIONS
from relief_core.ui import controls
from relief_core.ui.upload.choices import settled

# Streamlit's name for each part's colour, and a tint of it that suits both themes.
_COLOURS = {
    previews.MEASUREMENTS: ("blue", "rgba(28, 131, 255, 0.14)"),
    previews.NAMES: ("gray", "rgba(128, 132, 149, 0.3)"),
    previews.ABOUT_SAMPLES: ("orange", "rgba(255, 164, 33, 0.25)"),
    previews.ABOUT_FEATURES: ("violet", "rgba(154, 93, 255, 0.2)"),
}
_EDGES = ("First row", "Last row", "First column", "Last column")


def layout_tab(state: Project) -> None:
    table = state.table
    if table is None or table.parts is None:
        st.caption("This format says where its measurements are, so there is nothing to move.")
        return
    roles = state.analysis.data.roles if state.refusal is None else None
    texts, parts = previews.grid_preview(table, table.parts, roles)
    styles = {part: f"background-color: {tint}" for part, (_, tint) in _COLOURS.items()}
    colours = parts.map(lambda part: styles.get(part, "color: rgb(128, 132, 149)"))
    st.markdown(" ".join(f":{name}-background[{part}]" for part, (name, _) in _COLOURS.items()))
    st.dataframe(texts.style.apply(lambda _: colours, axis=None), height=440, row_height=26)
    st.caption(
        "Long stretches of rows and columns are left out here. Cells without a colour hold no data."
    )
    _block_controls(state, table.parts.edges, table.parts.names_line, table.parts.families)


def _block_controls(
    state: Project, edges: list[int], names_line: int, families: tuple[str, ...]
) -> None:
    draft = state.draft
    reading = settled(state)
    move = state.move_block

    def edge(place: int) -> Any:
        def write(line: int) -> None:
            moved = [*edges[:place], line, *edges[place + 1 :]]
            move(block=sorted(moved[:2]) + sorted(moved[2:]), family=None)

        return write

    for place, (column, label) in enumerate(zip(st.columns(4), _EDGES, strict=True)):
        with column:
            about = "Of the block of measurements. What lies outside it is no feature."
            controls.bound(
                st.number_input, label, edges[place], edge(place), min_value=1, help=about
            )
    first, second, third = st.columns(3, vertical_alignment="bottom")
    if reading.samples_in == "columns":
        with first:
            controls.bound(
                st.number_input,
                "Column with the features' names",
                names_line,
                lambda column: move(names_column=column),
                min_value=1,
            )
    if len(families) > 1:
        with second:
            controls.choice(
                "Family of columns",
                {family: family for family in families},
                reading.family,
                lambda family: move(family=family),
                help="The file has several measures of each sample.",
            )
    if any(getattr(draft.reading, name) for name in BLOCK_OPTIONS):
        third.button("Find the block again", on_click=move, kwargs=dict.fromkeys(BLOCK_OPTIONS))
