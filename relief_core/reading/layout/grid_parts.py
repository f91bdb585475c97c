"""Where the parts of a table stood in its file, for the user to check and to move."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from relief_core.reading.formats.cells import Cells

# from the start, and on each side of an edge
_ROWS_SHOWN = (12, 3)
_COLUMNS_SHOWN = (8, 3)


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
        shown = _near(grid.rows, edges[:2], *_ROWS_SHOWN)
        return cls(
            grid.take(shown, _near(grid.columns, edges[2:], *_COLUMNS_SHOWN)), edges, **parts
        )


def _near(lines: np.ndarray, edges: list[int], leading: int, around: int) -> np.ndarray:
    places = np.arange(len(lines))
    marks = [*np.searchsorted(lines, edges), len(lines) - 1]
    return np.flatnonzero((places < leading) | (np.abs(places[:, None] - marks) <= around).any(1))
