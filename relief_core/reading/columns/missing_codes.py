"""Numbers such as -9999 that stand for a missing value."""

from dataclasses import replace

import numpy as np

from relief_core.reading import vocabulary
from relief_core.reading.formats.numbers import Kind
from relief_core.reading.layout.families import writes_zero_for_missing
from relief_core.reading.layout.table import Table
from relief_core.reading.notes import Note, Remedy
from relief_core.runtime.wording import counted, joined, listed

_NINES = [float("9" * length + end) for length in range(2, 13) for end in ("", ".9", ".99")]
_CODES = np.array([-9, *_NINES, *np.negative(_NINES)])
_FAR = 3  # how many times the range of a column's other values a code lies outside it
_SHORT, _LONG = 100, 9999
_BY_CHANCE = 0.05


def without_missing_codes(table: Table, codes: list[float] | None) -> Table:
    """Blank the given codes wherever they stand, or else those that the reader finds."""
    numbers = table.cells.numbers
    coded = _found(table) if codes is None else np.isin(numbers, codes)
    if not coded.any():
        return table
    names = tuple(np.array(table.names, object)[coded.any(axis=0)])
    text = (
        f"Read {joined(f'{code:,.15g}' for code in np.unique(numbers[coded]))} as missing in "
        f"{counted(coded.sum(), 'cell')} of {listed(names)}."
    )
    undo = Remedy("Keep as numbers", reading={"missing_codes": []})
    kinds = np.where(coded, np.uint8(Kind.MISSING), table.cells.kinds)
    cells = replace(table.cells, kinds=kinds, numbers=np.where(coded, np.nan, numbers))
    return replace(table, cells=cells, notes=[*table.notes, Note(text, "set aside", names, undo)])


def is_negative_code(values: np.ndarray) -> np.ndarray:
    """Far from all other values, one such as -999 is a code. A lone 999 may be a measurement."""
    return np.isin(values, _CODES) & (values < 0)


def _found(table: Table) -> np.ndarray:
    numbers = table.cells.numbers
    ends = np.array([np.fmin.reduce(numbers), np.fmax.reduce(numbers)])
    places: dict[float, list[int]] = {}
    for column in np.flatnonzero(np.isin(ends, _CODES).any(axis=0)).tolist():
        if not vocabulary.is_id(table.names[column]):
            for code in _far_codes(numbers[:, column]):
                places.setdefault(code, []).append(column)
    coded = np.zeros(numbers.shape, bool)
    if writes_zero_for_missing(table.reading.family or ""):
        coded = (numbers == 0) & [not table.is_annotation(c) for c in range(len(table.names))]
    for code, columns in places.items():
        # Among thousands of skewed columns, a few end on 999 by chance.
        similar = (ends / code > 0.5) & (ends / code < 2) & (ends != code)
        if similar.sum() / (1.5 * abs(code)) < _BY_CHANCE * len(columns):
            coded[:, columns] |= numbers[:, columns] == code
    return coded


def _far_codes(values: np.ndarray) -> list[float]:
    suspect = np.isin(values, _CODES) & (np.abs(values) >= np.nanmedian(np.abs(values)))
    others = values[~suspect & ~np.isnan(values)]
    codes, counts = np.unique(values[suspect], return_counts=True)
    if len(np.unique(others)) < 2:
        least = max(_LONG, _FAR * np.abs(others).max(initial=0))
        return codes[np.abs(codes) >= least].tolist()
    low, high = others.min(), others.max()
    far = np.maximum(low - codes, codes - high) > _FAR * (high - low)
    far |= (codes <= -_SHORT) & (low >= 0)  # nothing else is negative
    # One 99 or -9 may well be a measurement, unless it is the only negative among a few codes.
    whole = not (others % 1).any()
    plausible = (np.abs(codes) > _SHORT) | (whole & (counts > 1)) | ((codes < 0) & (low >= 0))
    return codes[far & plausible].tolist()
