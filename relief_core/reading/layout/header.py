"""Where the header of a grid is, and which rows below it are no samples."""

from functools import cached_property

import numpy as np
import pandas as pd

from relief_core.reading import vocabulary
from relief_core.reading.formats.cells import Cells
from relief_core.reading.notes import Note
from relief_core.runtime.wording import joined

_ROWS_SEARCHED = 50  # from the top, for the header
_FOOTER_ROWS = 12  # from the bottom, for totals and remarks
# To save time, a large table is judged by the columns at its two ends.
_EDGE_COLUMNS = 150
_FEWEST_EDGE_COLUMNS = 10
_CELLS_PROFILED = 1_000_000

_SPARSE = 0.45  # of a typical row's cells; a row with fewer may be a title or a remark
_MOSTLY_OUTSIDE = 0.8  # of a row's numbers; a sample's seldom lie outside their columns' ranges
_FEWEST_FOR_A_RANGE = 10  # rows; with fewer, a sample often lies outside the others' range
_OFTEN_ORDERED = 0.2  # of the rows; if so many rise, a rising row is no sign of a header
_LONG_SERIES = 12  # numbers, too many to be in order by chance
_MOSTLY_AGREEING = 0.7  # of a row's numbers; a row of totals need not sum every column
_MOST_ROWS_BELOW = 10_000  # that a row's numbers are compared with, to save time
_MOST_EXTRA_ROWS = 5  # of units under a header, or of summaries under a block


class Profile:
    """What each column mostly holds, so that a row can be told to belong or not."""

    def __init__(self, cells: Cells) -> None:
        self.filled = cells.filled.sum(axis=1, dtype=np.int32)
        self.typical = np.median(self.filled[self.filled >= min(2, self.filled.max())])
        columns = np.arange(cells.shape[1])
        edge = np.clip(_CELLS_PROFILED // 2 // len(cells.rows), _FEWEST_EDGE_COLUMNS, _EDGE_COLUMNS)
        is_narrow = (
            len(columns) <= 4 * _FEWEST_EDGE_COLUMNS
        )  # a copy would cost more than it spares
        self.cells = cells.take(columns=is_narrow | (np.minimum(columns, columns[::-1]) < edge))
        full = np.flatnonzero(~self.sparse)
        later = self.cells.take(full[min(3, len(full) // 3) :])
        self.numeric = later.is_number.sum(axis=0) > later.is_text.sum(axis=0)

    @property
    def sparse(self) -> np.ndarray:
        return self.filled < max(min(2, self.typical), _SPARSE * self.typical)

    @cached_property
    def _recurring(self) -> tuple[np.ndarray, np.ndarray]:
        """The text cells whose word recurs in their column, and the columns where that is usual."""
        recurs = np.zeros_like(self.cells.kinds, bool)
        repetitive = np.zeros(self.cells.shape[1], bool)
        for column in np.flatnonzero(~self.numeric):
            is_text = self.cells.take(columns=[column]).is_text[:, 0]
            recurs[:, column] = pd.Index(self.cells.ids[:, column]).duplicated(False) & is_text
            repetitive[column] = recurs[:, column].sum() > is_text.sum() / 2
        return recurs, repetitive

    def votes(self, row: int) -> tuple[int, int]:
        """How many of a row's cells are unlike their columns, and how many are like them."""
        cells = self.cells
        recurs, repetitive = self._recurring
        own = cells.take(slice(row, row + 1))
        is_text = own.is_text[0]
        is_number = own.is_number[0]
        shared = recurs[row]
        if shared.any() and (is_text & self.numeric).sum() > is_number.sum():
            # A header that is repeated further down does not make its words usual.
            copies = (cells.ids[:, is_text] == own.ids[0, is_text]).all(axis=1)
            shared = shared & (cells.ids[~copies] == own.ids).any(axis=0)
        unlike = is_text & (self.numeric | repetitive & ~shared)
        return int(unlike.sum()), int((is_number & self.numeric | shared).sum())

    def has_category(self, row: int) -> bool:
        recurs, repetitive = self._recurring
        return bool((recurs[row] & repetitive).any())

    def is_heading(self, row: int) -> bool:
        unlike, like = self.votes(row)
        if unlike > like or (unlike == like > 0 and not self.has_category(row)):
            return True
        return self._numbers_are_names(row, unlike > 0 or not self.cells.filled[row, 0])

    def _numbers_are_names(self, row: int, beside_a_name: bool) -> bool:
        """Whether a row's numbers are headings: years, wavelengths, ids, or pandas' 0, 1, 2."""
        columns = self.cells.is_number[row] & self.numeric
        own = self.cells.numbers[row, columns]
        below = self.cells.numbers[row + 1 :: 1 + len(self.filled) // _MOST_ROWS_BELOW, columns]
        has_repeats = len(np.unique(own)) < len(own)
        if not below.size or has_repeats or self.has_category(row):
            return False
        steps = np.diff(own)
        is_monotonic = len(own) > 2 and ((steps > 0).all() or (steps < 0).all())
        others_rise = (np.diff(below) > 0).all(axis=1).mean() > _OFTEN_ORDERED
        is_ordered = is_monotonic and not others_rise
        if not beside_a_name:
            is_counter = (steps == 1).all() and own[0] in (0, 1)
            return bool(is_ordered and (is_counter or len(own) > _LONG_SERIES))
        texts = self.cells.row_texts(row)
        if any(vocabulary.names_the_target(text) or vocabulary.is_id(text) for text in texts):
            return True
        outside = (own < np.fmin.reduce(below)) | (own > np.fmax.reduce(below))
        is_outside = outside.mean() > _MOSTLY_OUTSIDE and len(below) >= _FEWEST_FOR_A_RANGE
        is_alone_whole = len(own) > 2 and not (own % 1).any() and (below % 1 > 0).mean() > 0.5
        return bool(is_alone_whole or is_outside or (is_ordered and len(own) > 4))


def find_header(profile: Profile) -> tuple[int | None, int]:
    """The header's row, if there is one, and the first row of data."""
    full = np.flatnonzero(~profile.sparse)[:_ROWS_SEARCHED]
    # Metadata may look like data. It is shorter, and a wider heading follows it.
    widest = max(full[:10], key=lambda row: (profile.is_heading(row), profile.filled[row]))
    if profile.is_heading(widest) and (profile.filled[:widest] < profile.filled[widest]).all():
        full = full[full >= widest] if profile.votes(widest)[1] == 0 else full
    start = next((int(row) for row in full if not profile.is_heading(row)), int(full[0]) + 1)
    above = [int(row) for row in full if row < start]
    if not above:
        return None, start

    def likeness(row: int) -> float:
        texts = set(profile.cells.row_texts(row)) - {""}
        # Of two nearly full rows, the first is the header.
        return len(texts) - sum(map(vocabulary.is_unit, texts)) / 2 - 1.1 * above.index(row)

    header = max(above, key=likeness)
    return header, first_sample(profile, header)


def first_sample(profile: Profile, header: int) -> int:
    """Give the first row below the header and any rows of units or descriptions."""
    row = header + 1
    last = min(header + _MOST_EXTRA_ROWS, len(profile.filled) - 2)
    while row < last and _describes_columns(profile, row):
        row += 1
    return row


def _describes_columns(profile: Profile, row: int) -> bool:
    """Rare categories alone do not make a row of units: it must have text above numbers."""
    unlike, like = profile.votes(row)
    return unlike > like and bool((profile.cells.is_text[row] & profile.numeric).any())


def without_strays(body: Cells, header: Cells | None, notes: list[Note]) -> Cells:
    """Drop the repeats of the header, and the means or totals under each run of samples."""
    if header is not None and header.is_text.any():
        words = header.is_text[0]
        first = words.argmax()
        repeats = body.ids[:, first] == header.ids[0, first]
        alike = body.take(repeats)
        are_equal = (alike.ids == header.ids) | ~words
        repeats[repeats] = (are_equal & (alike.is_number == header.is_number)).all(axis=1)
        if repeats.any():
            notes.append(
                Note(f"Skipped the header again in row {joined(body.rows[repeats])}.", "read")
            )
            body = body.take(~repeats)
    subtotals = _subtotals(body)
    if subtotals.any():
        notes.append(
            Note(f"Skipped means or totals in row {joined(body.rows[subtotals])}.", "read")
        )
        body = body.take(~subtotals)
    return body


def without_footer(body: Cells, notes: list[Note]) -> Cells:
    end = body.shape[0]
    if end > 3:
        profile = Profile(body)
        while end > max(3, body.shape[0] - _FOOTER_ROWS) and _is_footer(profile, end - 1):
            end -= 1
    if end < body.shape[0]:
        notes.append(Note(f"Skipped totals or remarks in row {joined(body.rows[end:])}.", "read"))
    return body.take(slice(end))


def _subtotals(body: Cells) -> np.ndarray:
    """Rows such as Mean and SD under each block of samples."""
    for column in np.flatnonzero(body.is_text.any(axis=0))[:3]:
        texts = body.column_texts(column)
        named = pd.Index(texts, object).isin(list(filter(vocabulary.is_summary, set(texts))))
        if named.any() and _summarise_blocks(body.numbers, texts, named):
            return named
    return np.zeros(body.shape[0], bool)


def _summarise_blocks(numbers: np.ndarray, texts: list[str], named: np.ndarray) -> bool:
    """Whether each run of rows named like summaries sums up the block of samples above it.

    "Average" or "SD" may be a category, so the runs must add up, or all be the same few words.
    """
    edges = np.flatnonzero(np.diff(named, prepend=False, append=False))
    starts = edges[::2]
    stops = edges[1::2]
    tops = np.append(0, stops[:-1])
    if (starts - tops < 3).any() or (stops - starts > _MOST_EXTRA_ROWS).any():
        return False
    runs = [texts[start:stop] for start, stop in zip(starts, stops, strict=True)]
    first = runs[0]
    are_alike = len(runs) > 1 and all(run == first for run in runs)
    if are_alike and len(first) > 1 and len(set(first)) == len(first):
        return True
    return all(
        _adds_up(numbers[top:start], numbers[start:stop])
        for top, start, stop in zip(tops, starts, stops, strict=True)
    )


def _adds_up(block: np.ndarray, below: np.ndarray) -> bool:
    """Whether one of the rows below holds the block's sums or means."""
    sums = np.nansum(block, axis=0)
    counts = np.isfinite(block).sum(axis=0).clip(1)
    agree = np.isclose(below, sums, rtol=5e-3) | np.isclose(below, sums / counts, rtol=5e-3)
    needed = np.maximum(2, _MOSTLY_AGREEING * np.isfinite(below).sum(axis=1))
    return bool((agree.sum(axis=1) >= needed).any())


def _is_footer(profile: Profile, row: int) -> bool:
    cells = profile.cells
    if profile.has_category(row):
        return False
    if any(map(vocabulary.is_summary, cells.row_texts(row)[:3])) or is_total(cells, row):
        return True
    unlike, like = profile.votes(row)
    return bool(profile.sparse[row] and cells.is_text[row].any() and (unlike or not like))


def is_total(cells: Cells, row: int) -> bool:
    above = cells.take(slice(row))
    own = cells.numbers[row]
    sums = above.numbers.sum(axis=0, where=above.is_number)
    close = above.numbers[:, np.isclose(own, sums, rtol=1e-3)]
    # A column of zeros, or nearly so, equals its sum by chance.
    agree = (np.abs(close) > 0).sum(axis=0) > 2
    return bool(agree.sum() >= max(2, _MOSTLY_AGREEING * np.isfinite(own).sum()))
