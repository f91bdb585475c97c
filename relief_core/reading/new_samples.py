"""Samples to be scored, from a file that need hold no labels and only some of the features."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from relief_core.reading.columns import set_aside
from relief_core.reading.columns.extraction import feature_frame, feature_matrix, sample_ids
from relief_core.reading.columns.missing_codes import without_missing_codes
from relief_core.reading.columns.set_aside import Reason
from relief_core.reading.columns.values import Columns
from relief_core.reading.dataset import opened
from relief_core.reading.formats import read_sheet
from relief_core.reading.formats.cells import Cells
from relief_core.reading.formats.numbers import Kind, parse
from relief_core.reading.formats.sheet import Sheet
from relief_core.reading.layout.annotations import units_of
from relief_core.reading.layout.table import Table, lay_out
from relief_core.reading.options import Reading
from relief_core.reading.vocabulary import is_id
from relief_core.runtime.errors import DataError
from relief_core.runtime.wording import listed
from relief_core.samples.spelling import canonical

_LINES_SEARCHED = 40


class NewSamples(NamedTuple):
    frame: pd.DataFrame
    remarks: dict[int, list[str]]  # by row: what was made of text in place of a number
    units: dict[str, str]  # by column, if the file has a row of them


def load_new_samples(
    source: Any, features: Sequence[str], *, nominal: Sequence[str] = (), **layout_options: Any
) -> pd.DataFrame:
    """Read the wanted features of new samples, whichever way round the file has them.

    Parameters
    ----------
    source : path, bytes or open file
        A table with one sample or more.
    features : sequence of str
        The wanted columns. A name may differ in case and spaces from the file's.
    nominal : sequence of str
        Those of them that hold categories.
    **layout_options
        Options of `load_dataset` such as `sheet`, `samples_in`, `decimal` and `missing_codes`.

    Returns
    -------
    DataFrame
        Those of `features` that the file has, in that order and spelling, indexed by sample id.
        The nominal ones are categoricals of text, and the others are floats.

    Raises
    ------
    DataError
        If the file cannot be read, or has no sample or none of the features.

    Examples
    --------
    >>> load_new_samples(b"id,ZYX,age\\nP1,2.5,61\\n", ["ZYX"]).to_dict()
    {'ZYX': {'P1': 2.5}}
    """
    return read_new_samples(source, features, nominal, Reading.of(layout_options)).frame


def read_new_samples(
    source: Any,
    features: Sequence[str],
    nominal: Sequence[str],
    reading: Reading,
    header: Sequence[str] = (),
) -> NewSamples:
    """A bare matrix of numbers takes `header` for its names, if it has as many columns."""
    sheet = read_sheet(opened(source), reading)
    if (
        sheet.names is None
        and not sheet.cells.is_text.any()
        and sheet.cells.shape[1] == len(header)
    ):
        sheet = replace(sheet, names=list(header), upright=True)
    table = lay_out(_facing(sheet, set(map(canonical, features))))
    places = _places(table, features)
    if not places:
        raise DataError(
            f"The file has none of the features {listed(features)}. It has {listed(table.names)}."
        )
    if not table.cells.shape[0]:
        raise DataError("The file names the features, but holds no sample.")
    columns = Columns(without_missing_codes(table, reading.missing_codes))
    wanted = np.array(list(places.values()))
    is_nominal = np.array([name in nominal for name in places])
    roles = np.full(len(table.names), "ignored", object)
    roles[_id_columns(columns)] = "id"
    roles[wanted] = np.where(is_nominal, "nominal", "numeric")
    values = feature_matrix(columns, wanted, roles).copy()
    remarks: dict[int, list[str]] = defaultdict(list)
    is_text = (table.cells.kinds[:, wanted] > Kind.NUMBER) & ~is_nominal
    names = list(places)
    for row, place in np.argwhere(is_text).tolist():
        text = table.cells.text(row, wanted[place])
        if np.isnan(values[row, place]):
            values[row, place] = columns.without_unit(text)
        value = "a blank" if np.isnan(values[row, place]) else f"{values[row, place]:g}"
        remarks[row].append(f"“{text}” in {names[place]} was read as {value}")
    frame = feature_frame(columns, wanted, values, is_nominal).set_axis(list(places), axis=1)
    frame = frame.set_axis(pd.Index(sample_ids(columns, roles)))
    return NewSamples(frame, remarks, units_of(table.annotations))


def _facing(sheet: Sheet, wanted: set[str]) -> Sheet:
    """Settle the layout by the row or the column that holds most of the wanted names."""
    cells = sheet.cells
    reading = sheet.reading
    if sheet.upright or not cells.filled.any():
        return sheet

    any_number = (parse(pa.array(wanted, pa.string())).kinds == Kind.NUMBER).any()

    def hits(texts: list[str]) -> int:
        return len(wanted.intersection(map(canonical, texts)))

    def hits_by_row(grid: Cells) -> list[int]:
        """Spelling every measurement out would take longer than reading the file."""
        top = grid.take(slice(_LINES_SEARCHED))
        may_name = ~top.is_number | any_number
        return [hits(top.take([row], some).row_texts(0)) for row, some in enumerate(may_name)]

    across = [hits(sheet.names)] if sheet.names else hits_by_row(cells)
    down = hits_by_row(cells.transposed())
    samples_in = reading.samples_in or ("columns" if max(down) > max(across) else "rows")
    if max(down) == max(across) == 1 and not reading.samples_in and not sheet.names:
        # A lone name heads a column if it stands in the top row, with no number to its right.
        row = int(np.argmax(across))
        column = int(np.argmax(down))
        beside = cells.is_number[row, column + 1 :].any()
        samples_in = "columns" if beside or cells.is_number[row, -1] else "rows"
    reading = replace(reading, samples_in=samples_in)
    if samples_in == "columns" and max(down) and reading.names_column is None:
        reading = replace(reading, names_column=int(cells.columns[np.argmax(down)]))
    elif samples_in == "rows" and max(across) and reading.header_row is None and not sheet.names:
        reading = replace(reading, header_row=int(cells.rows[np.argmax(across)]))
    return replace(sheet, reading=reading)


def _places(table: Table, features: Sequence[str]) -> dict[str, int]:
    """An exact name goes first, so that genes which differ only in case stay apart."""
    exact = {name: place for place, name in enumerate(table.names)}
    taken = set(features)
    loose = {canonical(name): place for name, place in exact.items() if name not in taken}
    places = {name: exact.get(name, loose.get(canonical(name))) for name in features}
    return {name: place for name, place in places.items() if place is not None}


def _id_columns(columns: Columns) -> list[int]:
    """A few samples cannot show that a column identifies them, so its name and place count too."""
    reasons = set_aside.reasons(columns)
    id_columns = [c for c, why in reasons.items() if why in (Reason.IDENTIFIER, Reason.COUNTER)]
    id_columns += [column for column in columns.describing() if is_id(columns.names[column])]
    all_differ = not columns.numeric[0] and columns.count(0) == columns.cells.shape[0]
    return id_columns or [0] * all_differ
