"""A data set in a few small tables, for the user to check."""

from collections import Counter

import numpy as np
import pandas as pd

from relief_core.reading.columns.values import Columns, n_distinct
from relief_core.reading.dataset import Dataset, cleaned
from relief_core.reading.layout.grid_parts import GridParts
from relief_core.reading.layout.table import Table
from relief_core.reading.options import FEATURE_ROLES, Reading
from relief_core.samples.samples import Samples
from relief_core.samples.spelling import distinct_names, usual_spellings

PREVIEW_ROWS = 100
PREVIEW_COLUMNS = 40
MEASUREMENTS = "Measurements"
NAMES = "Names"
ABOUT_SAMPLES = "About the samples"
ABOUT_FEATURES = "About the features"
_LONGEST_CELL = 18  # characters
_EDGE_COLUMNS = 100  # at each end of a wide table, where a target usually stands


def preview(data: Dataset) -> pd.DataFrame:
    parts = pd.concat([data.ids, data.y, data.X.iloc[:, :PREVIEW_COLUMNS]], axis=1)[:PREVIEW_ROWS]
    return parts.set_axis(distinct_names([str(name) for name in parts.columns]), axis=1)


def raw_preview(table: Table) -> pd.DataFrame:
    """The cells as text, for a table that does not make a data set yet."""
    cells = table.cells.take(slice(PREVIEW_ROWS), slice(PREVIEW_COLUMNS))
    rows = [cells.row_texts(row) for row in range(cells.shape[0])]
    return pd.DataFrame(rows, columns=table.names[:PREVIEW_COLUMNS])


def grid_preview(
    table: Table, parts: GridParts, roles: pd.Series | None
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Give an excerpt of the file's grid as text, and the part that each cell belongs to."""
    grid = parts.excerpt
    turned = table.reading.samples_in == "columns"
    if roles is None:
        is_feature = np.array([not table.is_annotation(c) for c in range(len(table.names))])
    else:
        is_feature = roles.isin(FEATURE_ROLES).to_numpy()
    # The parts are marked with the samples in rows, and turned back at the end.
    down, across = (grid.columns, grid.rows) if turned else (grid.rows, grid.columns)
    samples = np.isin(down, table.cells.rows)
    used = np.isin(across, table.cells.columns)
    in_block = (across >= parts.edges[0]) & (across <= parts.edges[1]) if turned else used
    part_of = np.full((len(down), len(across)), "", object)
    part_of[np.ix_(samples, used)] = ABOUT_SAMPLES
    part_of[np.ix_(samples, np.isin(across, table.cells.columns[is_feature]))] = MEASUREMENTS
    part_of[np.ix_(np.isin(down, parts.annotation_lines), in_block)] = ABOUT_FEATURES
    part_of[np.ix_(down == parts.names_line, in_block)] = NAMES
    if turned:
        part_of[:, across == table.reading.header_row] = NAMES
    texts = [[_clipped(text) for text in grid.row_texts(row)] for row in range(len(grid.rows))]
    columns = grid.columns.astype(str)
    return (
        pd.DataFrame(texts, grid.rows, columns),
        pd.DataFrame(part_of.T if turned else part_of, grid.rows, columns),
    )


def _clipped(text: str) -> str:
    return text if len(text) <= _LONGEST_CELL else text[: _LONGEST_CELL - 1] + "…"


def column_table(data: Dataset, samples: Samples) -> pd.DataFrame:
    """Every column's role and, for features, the distinct and the missing values."""
    counts = {"values": n_distinct(samples.columns(slice(None))), "missing": samples.bounds.missing}
    table = data.roles.to_frame().join(pd.DataFrame(counts, data.X.columns))
    return table.rename_axis("column").reset_index()


def file_classes(table: Table, target: str | int, reading: Reading) -> pd.Series:
    """How many samples each class has before any is renamed or left out."""
    texts = [text for text in Columns(cleaned(table, reading)).texts(table.place(target)) if text]
    usual = usual_spellings(Counter(texts))
    return pd.Series(Counter(usual[text] for text in texts), dtype=int).sort_index()


def likely_targets(table: Table) -> list[str]:
    """List all columns, those of text and those near an end first."""
    places = np.arange(len(table.names))
    from_an_end = np.minimum(places, places[::-1])
    is_inner = (from_an_end >= _EDGE_COLUMNS) & ~table.cells.is_text.any(axis=0)
    return [table.names[place] for place in np.argsort(is_inner, kind="stable")]
