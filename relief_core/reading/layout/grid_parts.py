"""Where the parts of a table stood in its file, for the user to check and to move."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from relief_core.reading.formats.cells import Cells

_LEADING_ROWS = 12
_LEADING_COLUMNS = 8
_AROUND_AN_EDGE = 3  # rows or columns that the excerpt shows on each side


@dataclass(frozen=True, eq=False)
class GridParts:
    """Rows and columns are numbered as a spreadsheet counts them."""

    excerpt: Cells  # the grid near its own edges and near the block's
    edges: list[int]  # the first and last row, and the first and last column, of the block
    names_line: int = 0  # the row or column with the features' names
    annotation_lines: np.ndarray = field(default_factory=lambda: np.array([], int))
    families: tuple[str, ...] = ()

    @classmethod
    def of(cls, grid: Cells, rows: np.ndarray, columns: np.ndarray, **parts: Any) -> "GridParts":
        """`rows` and `columns` are those of the block."""
        edges = [int(end) for lines in (rows, columns) for end in (lines[0], lines[-1])]
        shown_rows = _near(grid.rows, edges[:2], _LEADING_ROWS)
        shown_columns = _near(grid.columns, edges[2:], _LEADING_COLUMNS)
        return cls(grid.take(shown_rows, shown_columns), edges, **parts)


def _near(lines: np.ndarray, edges: list[int], leading: int) -> np.ndarray:
    """Give the places of the leading lines, and of those around the edges and the last line."""
    marks = np.append(np.searchsorted(lines, edges), len(lines) - 1)
    around = marks[:, None] + np.arange(-_AROUND_AN_EDGE, _AROUND_AN_EDGE + 1)
    return np.unique(np.append(around, np.arange(leading)).clip(0, len(lines) - 1))
