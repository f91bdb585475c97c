"""The columns' names, from a header of one or two rows, and any units below them."""

import pandas as pd

from relief_core.reading import vocabulary
from relief_core.reading.formats.cells import Cells
from relief_core.reading.layout.annotations import UNIT
from relief_core.reading.layout.header import Profile


def has_two_rows(cells: Cells, header: int, start: int) -> bool:
    """Whether merged headings cover several columns each, which the row below tells apart."""
    if header + 1 >= start:
        return False
    names = cells.row_texts(header)
    below = cells.row_texts(header + 1)
    given = list(filter(None, names))
    return len(set(given)) < len(given) and any(below) and not _are_units(below)


def column_names(
    profile: Profile, cells: Cells, header: int, start: int, is_joined: bool
) -> tuple[list[str], pd.DataFrame | None]:
    """Give the names, and each column's unit or description if a row holds those."""
    names = cells.row_texts(header)
    about = None
    below = cells.row_texts(header + 1) if header + 1 < start else []
    if any(below):
        pairs = list(zip(names, below, strict=True))
        fills_a_gap = any(text and not name for name, text in pairs)
        if is_joined:
            names = [" ".join(dict.fromkeys(filter(None, pair))) for pair in pairs]
        elif _are_units(below):
            about = _frame(UNIT, [_bare(text) for text in below], names)
        elif fills_a_gap and not any(map(vocabulary.is_unit, filter(None, below))):
            names = [text or name for name, text in pairs]
        else:
            about = _frame("description", below, names)
    for row in (header + 1, header - 1):  # a gap takes the name below or above it
        if 0 <= row < start and profile.filled[row] > 1:
            names = [name or other for name, other in zip(names, cells.row_texts(row), strict=True)]
    return names, about


def _are_units(texts: list[str]) -> bool:
    """Names such as "sulphur, mg/kg" may look like units too, but most of a row's do not."""
    filled = list(filter(None, texts))
    return sum(map(vocabulary.is_unit, filled)) >= len(filled) / 3


def _bare(unit: str) -> str:
    return unit[1:-1] if unit[:1] + unit[-1:] in ("()", "[]") else unit


def _frame(heading: str, texts: list[str], names: list[str]) -> pd.DataFrame:
    known = [
        None if text in ("", "-", name) else text for text, name in zip(texts, names, strict=True)
    ]
    return pd.DataFrame({heading: pd.Series(known, dtype="str")})
