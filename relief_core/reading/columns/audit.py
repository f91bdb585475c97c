"""What in a data set deserves a look, each with its remedy."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from relief_core.reading.columns.chunks import chunks, columnwise
from relief_core.reading.columns.values import are_whole, n_distinct
from relief_core.reading.notes import Note, Remedy, give_role
from relief_core.runtime.wording import counted, joined, listed
from relief_core.samples.targets import Target

TINY_CLASS = 5
MOSTLY_MISSING = 0.5
FLATTENED = 0.1  # the share of its range that a column's middle 90% may be squeezed into
MOST_CODES = 5
_TELLING_VALUES = 2
_MOST_ROWS_SORTED = 100_000  # for the middle 90%, which so many give well enough


def first_copies(*matrices: np.ndarray) -> np.ndarray:
    """For each row of matrices that stand side by side, find the first row that equals it."""
    firsts = np.arange(len(matrices[0]))
    # A few values tell most rows apart, and only the others are read to their end.
    starts = _row_hashes([matrices[0][:, :_TELLING_VALUES]], firsts)
    alike = np.flatnonzero(pd.Series(starts).duplicated(keep=False))
    codes = pd.factorize(_row_hashes(matrices, alike))[0]
    firsts[alike] = alike[np.unique(codes, return_index=True)[1]][codes]
    return firsts


def _row_hashes(matrices: Sequence[np.ndarray], rows: np.ndarray) -> np.ndarray:
    hashes = np.zeros(len(rows), np.uint64)
    rng = np.random.default_rng(0)
    for matrix in matrices:
        for chunk in chunks(matrix):
            values = matrix[rows, chunk] + 0.0  # no negative zero
            values[np.isnan(values)] = np.nan  # nor two kinds of gap
            salted = values.view(np.uint64) ^ rng.bit_generator.random_raw(values.shape[1])
            hashes += pd.util.hash_array(salted.ravel()).reshape(values.shape).sum(axis=1)
    return hashes


def audit_columns(
    values: np.ndarray, nominal: np.ndarray, names: np.ndarray, holds_counts: bool
) -> Iterator[Note]:
    distinct = n_distinct(values, MOST_CODES)
    is_sparse = (np.isnan(values).mean(axis=0) > MOSTLY_MISSING) & (distinct > 1)

    def note(chosen: np.ndarray, finding: str, remedy: Remedy | None = None) -> Iterator[Note]:
        if columns := tuple(names[chosen]):
            text = f"{finding} ({counted(len(columns), 'column')}): {listed(columns)}."
            remedy = remedy or give_role("Ignore them", columns, "ignored")
            yield Note(text, "check", columns, remedy)

    yield from note(distinct < 2, "Constant, so the weight is 0")
    yield from note(is_sparse, "Mostly missing, so the weight shrinks toward 0")
    if holds_counts:  # skew, ties and few values are in their nature
        return
    originals = first_copies(values.T)
    copies = np.flatnonzero((originals != np.arange(len(names))) & (distinct > 1))
    if len(copies):
        pairs = joined(f"“{names[copy]}” equals “{names[originals[copy]]}”" for copy in copies)
        text = f"Duplicate columns count twice in the distance: {pairs}."
        remedy = give_role("Ignore the copies", names[copies], "ignored")
        yield Note(text, "check", tuple(names[copies]), remedy)
    yield from note(
        _flattened(values) & ~nominal,
        "Outliers squeeze most values into a tenth of the range, which can lower the weight",
        Remedy("Scale by rank", recipe={"scorer__scaling": "rank"}),
    )
    codes = ~nominal & (distinct > 2) & (distinct <= min(MOST_CODES, len(values) / 4))
    codes &= are_whole(values)
    yield from note(
        codes,
        "Read as numbers, but with so few whole values that they may be codes for categories",
        give_role("Read as nominal", names[codes], "nominal"),
    )


@columnwise
def _flattened(values: np.ndarray) -> np.ndarray:
    ordered = np.sort(np.ascontiguousarray(values[:: 1 + len(values) // _MOST_ROWS_SORTED].T))
    last = ((~np.isnan(ordered)).sum(axis=1) - 1).clip(0)
    places = np.column_stack([np.ceil(0.05 * last), np.floor(0.95 * last)])
    low, high = np.take_along_axis(ordered, places.astype(int), axis=1).T
    lowest, highest = np.fmin.reduce(values), np.fmax.reduce(values)
    return (high > low) & (high - low < FLATTENED * (highest - lowest)) & (last >= 9)


def audit_rows(copies: np.ndarray, where: str) -> Iterator[Note]:
    repeats = (copies != np.arange(len(copies))).sum()
    if repeats:
        text = f"{counted(repeats, 'duplicate row')}, equal to an earlier one: {where}."
        yield Note(text, "check", remedy=Remedy("Drop them", reading={"drop_duplicates": True}))


def audit_classes(target: Target) -> Iterator[Note]:
    if not target.has_classes:
        return
    sizes = pd.Series(np.bincount(target.values), index=[str(name) for name in target.names])
    tiny = sizes[sizes < TINY_CLASS]
    if len(tiny):
        sizes_text = joined(f"“{name}” ({size})" for name, size in tiny.items())
        text = f"Tiny classes, on which weights and scores are unsure: {sizes_text}."
        text += " They can be merged." if len(sizes) > 2 else ""
        remedy = Remedy("Leave them out", reading={"classes": dict.fromkeys(tiny.index)})
        yield Note(text, "check", remedy=remedy if len(sizes) - len(tiny) > 1 else None)
