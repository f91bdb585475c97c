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
_ROUND = [1e6, 1e7, 1e8, 1e9, 1e10, 1e30, 1e36, 1e38, 1e99]  # codes only where they repeat
_CODES = np.array([-9, *_NINES, *np.negative(_NINES), *_ROUND])
NEGATIVE_CODES = _CODES[_CODES < 0]  # a lone 999 may well be a measurement
_FAR = 3  # ranges of a column's other values; a number so far outside shows that it is a code
_APART = 0.5  # ranges; enough once another column has shown the code
_SHORT = 100  # 99 and -9 are often measurements, so they need more evidence
_LONG = 9999  # the least code that a column without a range can show
_PILED_UP = 3  # times as often as any other value of the column
_BY_CHANCE = 0.05  # the most columns that may end on a code by chance, for each that does


def without_missing_codes(table: Table, codes: list[float] | None) -> Table:
    """Blank the given codes wherever they stand, or else those that the reader finds."""
    numbers = table.cells.numbers
    coded = _found(table) if codes is None else np.isin(numbers, codes)
    if not coded.any():
        return table
    every = np.array(table.names, object)
    used = np.unique(numbers[coded])
    names = tuple(every[coded.any(axis=0)])
    text = (
        f"Read {joined(f'{code:,.15g}' for code in used)} as missing in "
        f"{counted(coded.sum(), 'cell')} of {listed(names)}."
    )
    methods = text.replace("Read", "We took", 1)
    if len(names) > 6:  # a paper names them all, or none
        methods = methods.replace(listed(names), counted(len(names), "column"))
    undo = Remedy("Keep as numbers", reading={"missing_codes": []})
    everywhere = None
    if len(kept := every[(np.isin(numbers, used[used != 0]) & ~coded).any(axis=0)]):
        text += f" It stays a number in {listed(kept)}, where it is like the other values."
        everywhere = Remedy("Missing everywhere", reading={"missing_codes": used.tolist()})
    kinds = np.where(coded, np.uint8(Kind.MISSING), table.cells.kinds)
    cells = replace(table.cells, kinds=kinds, numbers=np.where(coded, np.nan, numbers))
    note = Note(text, "set aside", names, undo, methods, everywhere, codes=tuple(used.tolist()))
    return replace(table, cells=cells, notes=[*table.notes, note])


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
        n_by_chance = similar.sum() / (1.5 * abs(code))  # the width from half the code to twice it
        if n_by_chance < _BY_CHANCE * len(columns):
            for column in np.flatnonzero((numbers == code).any(axis=0)).tolist():
                values = numbers[:, column]
                is_id = vocabulary.is_id(table.names[column])
                if column in columns or (not is_id and _stands_out(code, values)):
                    coded[:, column] |= values == code
    return coded


def _stands_out(code: float, values: np.ndarray) -> bool:
    """Whether a code that the file is known to use is no measurement in this column either."""
    others, counts = np.unique(values[(values != code) & ~np.isnan(values)], return_counts=True)
    if not len(others) or code < 0 <= others[0]:
        return True
    is_apart = max(others[0] - code, code - others[-1]) > _APART * np.ptp(others)
    return bool(is_apart or (values == code).sum() >= _PILED_UP * counts.max())


def _far_codes(values: np.ndarray) -> list[float]:
    suspect = np.isin(values, _CODES) & ((values < 0) | (values >= np.nanmedian(values)))
    others = values[~suspect & ~np.isnan(values)]
    codes, counts = np.unique(values[suspect], return_counts=True)
    if len(np.unique(others)) < 2:
        least = max(_LONG, _FAR * np.abs(others).max(initial=0))
        return codes[np.abs(codes) >= least].tolist()
    low = others.min()
    high = others.max()
    far = np.maximum(low - codes, codes - high) > _FAR * (high - low)
    far |= (codes < 0) & (low >= 0) & ((codes <= -_SHORT) | (counts > 1))  # no other is negative
    far &= ~np.isin(codes, _ROUND) | (counts > 1)
    # One 99 or -9 may well be a measurement, unless it is the only negative among a few codes.
    whole = not (others % 1).any()
    plausible = (np.abs(codes) > _SHORT) | (whole & (counts > 1)) | ((codes < 0) & (low >= 0))
    return codes[far & plausible].tolist()
