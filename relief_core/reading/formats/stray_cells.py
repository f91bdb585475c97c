"""Values that were typed by accident, far from the table."""

import numpy as np

from relief_core.reading.formats.cells import Cells
from relief_core.reading.notes import Note
from relief_core.runtime.wording import joined

_FAR = 100  # empty rows or columns
_MOST_STRAYS = 10


def without_far_cells(cells: Cells) -> tuple[Cells, tuple[Note, ...]]:
    """Drop a few cells far below or to the right of the others, and name them in a note."""
    filled = cells.filled
    n_rows = _extent(cells.rows, filled.sum(axis=1, dtype=np.int32))
    n_columns = _extent(cells.columns, filled.sum(axis=0))
    if (n_rows, n_columns) == cells.shape:
        return cells, ()
    filled[:n_rows, :n_columns] = False
    named = [
        f"“{cells.text(row, column)}” in cell {letters(cells.columns[column])}{cells.rows[row]}"
        for row, column in np.argwhere(filled)
    ]
    note = Note(f"Skipped {joined(named, _MOST_STRAYS)}, far from the table.", "check")
    return cells.take(slice(n_rows), slice(n_columns)), (note,)


def letters(column: int) -> str:
    """Name a column as a spreadsheet does: 1 is A, and 27 is AA."""
    before, last = divmod(column - 1, 26)
    return (letters(before) if before else "") + chr(ord("A") + last)


def _extent(numbers: np.ndarray, counts: np.ndarray) -> int:
    """Count the rows or columns before the first wide gap that has next to nothing beyond it."""
    for end in np.flatnonzero(np.diff(numbers) > _FAR)[-_MOST_STRAYS:] + 1:
        if counts[end:].sum() <= _MOST_STRAYS and counts[end:].max() <= np.median(counts[:end]) / 2:
            return int(end)
    return len(numbers)
