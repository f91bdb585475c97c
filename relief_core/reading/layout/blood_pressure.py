"""A blood pressure that is typed in one cell, as in 142/88, is two features."""

import re
from dataclasses import replace

import numpy as np

from relief_core.reading.formats.cells import Cells, from_numbers
from relief_core.reading.formats.numbers import Kind

_PRESSURE = re.compile(r"(?i)([4-9]\d|[12]\d\d) ?[/／] ?([2-9]\d|1\d\d) ?(mm ?hg)?")
_NEARLY_ALL = 0.9  # of a column's texts, which leaves room for typos
_MOST_TRIED = 500  # columns of text, to save time on a table of genotypes
_PARTS = ("systolic", "diastolic")


def pressures(cells: Cells, column: int) -> np.ndarray | None:
    """Return the two numbers of each cell, if nearly all of a column's are blood pressures."""
    is_text = cells.kinds[:, column] == Kind.TEXT
    if not any(_PRESSURE.fullmatch(cells.text(row, column)) for row in is_text.nonzero()[0][:2]):
        return None
    matches = map(_PRESSURE.fullmatch, cells.column_texts(column))
    pairs = np.array([match.groups()[:2] if match else [np.nan] * 2 for match in matches], float)
    # A genotype such as 120/124 has its smaller number first, or the same one twice.
    return pairs if (pairs[:, 0] > pairs[:, 1]).sum() >= _NEARLY_ALL * is_text.sum() else None


def with_pressures_split(names: list[str], cells: Cells) -> tuple[list[str], Cells]:
    """Add the two numbers after each such column, which itself stays."""
    wordy = (cells.kinds == Kind.TEXT.value).any(axis=0).nonzero()[0][:_MOST_TRIED]
    for column in wordy[::-1].tolist():
        if (pairs := pressures(cells, column)) is not None:
            order = np.insert(np.arange(len(names)), column + 1, len(names) + np.arange(2))
            lines = np.append(cells.columns, [cells.columns[column]] * 2)
            cells = replace(cells.beside(from_numbers(pairs)), columns=lines).take(columns=order)
            added = [f"{names[column]} ({part})" for part in _PARTS]
            names = [*names[: column + 1], *added, *names[column + 1 :]]
    return names, cells
