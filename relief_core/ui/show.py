"""The parts that pages are made of."""

import math
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import Any

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from relief_core.charts import results
from relief_core.charts.saving import chart_config
from relief_core.evidence.feature_table import CONTRAST
from relief_core.evidence.grid import Scored
from relief_core.evidence.held_out import HeldOut
from relief_core.evidence.independent import IndependentTest
from relief_core.evidence.validation import labelled
from relief_core.export.headings import COLUMNS, SPOKEN, contrast_headings, heading_of
from relief_core.export.tables import csv_bytes
from relief_core.project import caveats, final_list, sentences
from relief_core.project.row_sample import sample_sizes
from relief_core.project.settings import Settings
from relief_core.reading.examples import EXAMPLES
from relief_core.runtime.cache import signature
from relief_core.runtime.wording import joined
from relief_core.selection.recipe import Recipe
from relief_core.ui import controls, navigation, questions, session, work
from relief_core.ui.markdown import code, plain

TESTING = "Testing against chance"
_WORDY_LENGTH = 45  # characters
_WORDY_WIDTH = 230  # pixels
_MOST_SHARED_DIGITS = 4  # values that share more differ by rounding


class Lead:
    """The place for the page's finding, which is known only after its controls are drawn."""

    def __init__(self) -> None:
        self._container = st.container(key="lead")

    @cached_property
    def _place(self) -> Any:
        """Until this is first drawn, the former finding stays, dimmed."""
        return self._container.empty()

    def markdown(self, text: str) -> None:
        self._place.markdown(text)

    def finding(self, text: str) -> None:
        self._place.markdown(questions.qualified(text))


def heading(title: str, about: str = "", on_upload: bool = False) -> Lead:
    """`about` says what the page does, in a line."""
    st.title(title, anchor=False)
    if about:
        st.container(key="about").caption(about)
    lead = Lead()
    with st.container():
        questions.ask(on_upload)
    _rows_analysed()
    return lead


def _rows_analysed() -> None:
    """Let the user choose how much of a tall table is analysed."""
    state = session.current()
    analysis = state.analysis
    n_rows = len(analysis.whole.X)
    sizes: dict[int | None, str] = {size: f"{size:,}" for size in sample_sizes(n_rows)}
    if not sizes and not analysis.is_sampled:
        return
    left, right = st.container(border=True).columns([4, 1], vertical_alignment="center")
    left.markdown(plain(" ".join(caveats.on_the_rows(analysis)) or "All rows are analysed."))
    with right:
        controls.choice(
            "Rows analysed",
            sizes | {None: f"All {n_rows:,}"},
            analysis.settings.most_rows if analysis.is_sampled else None,
            lambda size: state.set(most_rows=size),
            help="More rows take longer. Every long step can be stopped.",
        )


def section(title: str) -> None:
    st.subheader(title, anchor=False)


def data_name(settings: Settings) -> str:
    origin = settings.origin
    return EXAMPLES[origin.file].title if origin.is_example else code(origin.file)


def chart(figure: go.Figure, name: str, on_click: Callable[[dict], object] | None = None) -> None:
    """`on_click` gets the clicked point, or the last of a dragged range, if it can have one."""
    key = f"{name} chart"
    last = f"{key} {session.analysis().digest}"
    modes: Any = ["points", "box"] if figure.layout.dragmode == "select" else "points"

    def clicked() -> None:
        # A second click on a point clears the selection, and counts as that click again.
        points = st.session_state[key]["selection"]["points"] or st.session_state.get(last)
        if points and on_click is not None:
            st.session_state[last] = points[-1:]
            on_click(points[-1])

    on_select: Any = "ignore" if on_click is None else clicked
    st.plotly_chart(
        figure, key=key, config=chart_config(name), on_select=on_select, selection_mode=modes
    )


def table(
    frame: pd.DataFrame, on_click: Callable[[int, str], object] | None = None, **options: Any
) -> None:
    """Columns with our own names get their headings and formats.

    `on_click` gets the row and the column of a clicked cell, and needs a `key`.
    """

    def clicked() -> None:
        for row, column in st.session_state[options["key"]]["selection"]["cells"]:
            if on_click is not None:
                on_click(row, column)

    if on_click is not None:
        options |= {"on_select": clicked, "selection_mode": "single-cell"}
    headings = contrast_headings(frame)
    columns: dict[str, Any] = {}
    for name in frame.columns:
        label, number, about = COLUMNS.get(name, (heading_of(name), _format(frame[name]), None))
        kind: Any = st.column_config.NumberColumn if number else st.column_config.Column
        look: dict[str, Any] = {"format": number} if number else {}
        if name != frame.columns[-1] and _is_wordy(frame[name]):
            look["width"] = _WORDY_WIDTH  # or it pushes the later columns out of sight
        columns[name] = kind(headings.get(name, label), help=about, **look)
    columns |= {CONTRAST: None} if headings else {}
    columns |= options.pop("column_config", {})
    spoken = {name: frame[name].replace(SPOKEN[name]) for name in SPOKEN if name in frame}
    st.dataframe(
        frame.assign(**spoken), hide_index=True, column_config=columns, placeholder="", **options
    )


def _format(column: pd.Series) -> str | None:
    """Give three digits from where the values begin to differ."""
    if column.dtype != float or not (largest := column.abs().max()) < 1e3:
        return None
    spread = column.max() - column.min()
    n_shared = math.floor(math.log10(largest)) - math.floor(math.log10(spread)) if spread else 0
    return f"%.{3 + min(max(n_shared, 0), _MOST_SHARED_DIGITS)}g"


def _is_wordy(column: pd.Series) -> bool:
    return column.dtype == "str" and column.str.len().max() > _WORDY_LENGTH


def measures(result: Scored | IndependentTest) -> None:
    table(labelled(result.measures, result.held_out.target).reset_index(names="measure"))
    remarks([sentences.on_the_measures(result.measures.index)])


def predictions(held_out: HeldOut, name: str) -> None:
    """For classes this is the confusion matrix, in counts or in shares."""
    has_classes = held_out.target.has_classes
    in_shares = has_classes and st.toggle("As shares of each class", key=f"shares of {name}")
    chart(results.predictions(held_out, in_shares), name)
    if has_classes:
        counting = "Each row adds up to 1." if in_shares else caveats.on_the_counts(held_out)
        st.caption(f"The diagonal holds the right predictions. {counting}")


def name_list(title: str, values: Iterable[object], most: int = 12) -> None:
    """Show the first names under a Markdown title, with a way to read them all."""
    every = list(values)
    st.markdown(f"{title}\n\n{plain(joined(every, most)) or 'none'}")
    if len(every) > most:
        whole_list(every)


def whole_list(values: Sequence[object]) -> None:
    with st.popover(f"Show all {len(values):,}", type="tertiary"):
        st.code("\n".join(map(str, values)), language=None, height=min(320, 34 + 23 * len(values)))


def fitted_height(n_rows: int, most: int = 390) -> int:
    return min(most, 38 + 35 * n_rows)


def download(
    label: str, file: str, content: Callable[[], bytes | str], *options: object, **look: Any
) -> None:
    """Streamlit tells large downloads apart by name, so the name holds a digest of their origin."""
    stem, extension = file.split(".")
    name = f"{stem}_{session.analysis().digest_with(*options)}.{extension}"
    on_click = session.shared().offer(name, content)
    st.download_button(label, on_click, name, on_click="ignore", icon=":material/download:", **look)


def download_csv(
    label: str, stem: str, content: Callable[[], pd.DataFrame], *options: object
) -> None:
    download(label, f"{stem}.csv", lambda: csv_bytes(content()), *options)


def remarks(sentences: Iterable[str]) -> None:
    if text := " ".join(sentences):
        st.caption(plain(text))


def how_to_read(*sentences: str | None) -> None:
    st.caption(" ".join(["**How to read this.**", *filter(None, sentences)]))


def folded(label: str, is_open: bool = False) -> Any:
    """An expander whose body need not run while it is closed. Ask it with `.open`."""
    return st.expander(label, is_open, key=label, on_change="rerun")


def onward(next_page: str | None, lesson: str) -> None:
    st.divider()
    with st.container(horizontal=True, horizontal_alignment="distribute"):
        navigation.link("learn", "The lesson on this", lesson=lesson)
        if next_page:
            navigation.link(next_page, f"Next: {navigation.title(next_page)}")


def warn(caveats_found: Iterable[str]) -> None:
    for caveat in caveats_found:
        st.warning(plain(caveat))


def other_list(offers_download: bool = True) -> None:
    """Say so where the final list is not what the cut and the pruning leave."""
    state = session.current()
    analysis = state.analysis
    if analysis.recipe.overrides_list:
        source = work.run("Selecting", lambda: final_list.source(analysis))
        with st.container(border=True, horizontal=True, vertical_alignment="center"):
            st.markdown(f"The final list holds {plain(source)}.", width="stretch")
            if offers_download:
                download_list(analysis.recipe)
            st.button("Go back to Relief's own list", on_click=state.use_own_list)


def download_list(recipe: Recipe, label: str = "List (CSV)") -> None:
    analysis = session.analysis()
    download_csv(label, "list", lambda: final_list.table(analysis.using(recipe)), signature(recipe))


def nothing_kept() -> None:
    """Keeping nothing is a result, but no dead end."""
    state = session.current()
    analysis = state.analysis
    if not analysis.recipe.overrides_list and analysis.has_other_list:
        st.info(plain(sentences.funnel(analysis)))
        return
    limits = list(caveats.on_the_design(analysis))
    validation = None
    if analysis.can_be_validated and not limits:
        validation = work.attempt("Validating", analysis.validation)
    st.info(plain(limits[0] if limits else caveats.on_keeping_nothing(analysis, validation)))
    st.button(
        "Explore the top 20 anyway",
        help="Switches the cut to Top N. Validation stays honest.",
        on_click=state.explore_top,
        args=(20,),
    )
