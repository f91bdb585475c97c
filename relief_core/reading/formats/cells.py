"""A grid of cells, each already known as a number, a gap or text. Every format becomes one."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from relief_core.reading.formats import numbers as parsing
from relief_core.reading.formats.numbers import Kind
from relief_core.reading.formats.row_batches import STRING, Gathered, gather
from relief_core.runtime.errors import DataError
from relief_core.runtime.threads import spans
from relief_core.samples.spelling import tidy

_CELLS_AT_ONCE = 20_000
_TIDY = r"[!-~]+( [!-~]+)*"  # ASCII with single spaces, which `tidy` leaves as it is
_DEFUSED = r"^'([=@+-].)"  # the apostrophe that keeps a spreadsheet from seeing a formula


@dataclass(frozen=True, eq=False)
class Cells:
    kinds: np.ndarray
    numbers: np.ndarray  # NaN unless the kind is NUMBER
    ids: np.ndarray  # places in `texts`, or -1 for a typed number. Equal words share an id.
    texts: pa.Array
    rows: np.ndarray  # their numbers in the file, from 1
    columns: np.ndarray

    @property
    def shape(self) -> tuple[int, ...]:
        return self.kinds.shape

    @property
    def filled(self) -> np.ndarray:
        return self.kinds != Kind.BLANK.value  # NumPy would widen the bytes for an enum

    @property
    def is_number(self) -> np.ndarray:
        return self.kinds == Kind.NUMBER.value

    @property
    def is_text(self) -> np.ndarray:
        return self.kinds >= Kind.DATE.value

    def take(self, rows: Any = slice(None), columns: Any = slice(None)) -> "Cells":
        def part(grid: np.ndarray) -> np.ndarray:
            return grid[as_slice(rows)][:, as_slice(columns)]

        grids = map(part, (self.kinds, self.numbers, self.ids))
        return Cells(*grids, self.texts, self.rows[rows], self.columns[columns])  # type: ignore[call-arg]

    def compacted(self) -> "Cells":
        """Leave out the empty rows and columns."""
        return self.take(*(self.kinds.max(axis, initial=0) > Kind.BLANK.value for axis in (1, 0)))

    def transposed(self) -> "Cells":
        return Cells(self.kinds.T, self.numbers.T, self.ids.T, self.texts, self.columns, self.rows)

    def row_texts(self, row: int) -> list[str]:
        return self._spelled(self.ids[row], self.numbers[row])

    def column_texts(self, column: int) -> list[str]:
        return self._spelled(self.ids[:, column], self.numbers[:, column])

    def text(self, row: int, column: int) -> str:
        place = self.ids[row, column]
        if place < 0:
            return number_text(self.numbers[row, column])
        return tidy(self.texts[place].as_py())

    def beside(self, other: "Cells") -> "Cells":
        ids = np.where(other.ids < 0, -1, other.ids + len(self.texts))
        return Cells(
            np.hstack([self.kinds, other.kinds]),
            np.hstack([self.numbers, other.numbers]),
            np.hstack([self.ids, ids]),
            pa.concat_arrays([self.texts, other.texts]),
            self.rows,
            np.concatenate([self.columns, other.columns + self.columns.max(initial=0)]),
        )

    def _spelled(self, ids: np.ndarray, numbers: np.ndarray) -> list[str]:
        places, distinct = pd.factorize(ids)
        texts = self.texts.take(pa.array(distinct, mask=distinct < 0)).fill_null("")
        spelled = texts.to_numpy(zero_copy_only=False)
        untidy = ~parsing.matches(texts, _TIDY)
        spelled[untidy] = [tidy(text) for text in spelled[untidy]]
        spelled = spelled[places]
        if (are_numbers := ids < 0).any():
            spelled[are_numbers] = number_texts(numbers[are_numbers])
        return spelled.tolist()


def number_text(number: float) -> str:
    return "" if np.isnan(number) else f"{number:.15g}"


def number_texts(numbers: np.ndarray) -> np.ndarray:
    """Spell each distinct number once. Arrow spells the whole ones, which may be a million ids."""
    places, distinct = pd.factorize(numbers, use_na_sentinel=False)
    whole = (distinct == np.floor(distinct)) & (np.abs(distinct) < 1e15)
    texts = np.empty(len(distinct), object)
    texts[whole] = pc.cast(distinct[whole].astype(int), STRING).to_numpy(zero_copy_only=False)
    texts[~whole] = [number_text(number) for number in distinct[~whole].tolist()]
    return texts[places]


def as_slice(chosen: Any) -> Any:
    """Give a mask or places as a slice, which copies nothing, if they are one unbroken run."""
    if isinstance(chosen, np.ndarray):
        places = np.flatnonzero(chosen) if chosen.dtype == bool else chosen
        if len(places) and places[0] >= 0 and (np.diff(places) == 1).all():
            return slice(places[0], places[-1] + 1)
    return chosen


def from_numbers(matrix: np.ndarray) -> Cells:
    numbers = np.array(matrix, float, order="C")
    gaps = np.isnan(numbers)
    numbers[gaps] = np.nan  # R's NA is a NaN that warns in arithmetic
    kinds = np.where(gaps, np.uint8(Kind.MISSING), np.uint8(Kind.NUMBER))
    ids = np.full(numbers.shape, -1, np.int32)
    infinite = np.isinf(numbers)
    kinds[infinite], numbers[infinite], ids[infinite] = Kind.UNUSABLE, np.nan, 0
    rows, columns = (np.arange(size) + 1 for size in numbers.shape)
    return Cells(kinds, numbers, ids, pa.array(["inf"], STRING), rows, columns)


def from_texts(
    rows: Iterable[Sequence[str]],
    decimal: str | None = None,
    delimiter: str | None = None,
    *,
    compact: bool = False,
) -> tuple[Cells, np.ndarray]:
    """Return the cells, and how many fields each row has.

    `compact` leaves the empty rows and columns out, and the others keep their numbers.
    """
    gathered = gather(rows, typed=False, compact=compact)
    return from_fields(gathered, decimal, delimiter), gathered.lengths


def from_fields(gathered: Gathered, decimal: str | None, delimiter: str | None) -> Cells:
    """Read the fields of a text file, of which some may be numbers already."""
    cells, marks = _parsed(gathered, decimal)
    if marks is not None:
        _scale_thousands(cells, marks, decimal, delimiter)
    return cells


def from_values(
    rows: Iterable[Sequence[Any]], decimal: str | None = None, *, compact: bool = False
) -> Cells:
    """Read a format with types. Its numbers are taken as they are, and its text is parsed."""
    gathered = gather(rows, typed=True, compact=compact)
    # Typed numbers say nothing on how the text was written, so they are put in afterwards.
    cells = from_fields(gathered._replace(numbers=np.empty(0)), decimal, None)
    typed = ~np.isnan(gathered.numbers)
    cells.kinds[typed] = Kind.NUMBER
    np.copyto(cells.numbers, gathered.numbers, where=typed)
    return cells


def keep_categories(cells: Cells, declared: np.ndarray) -> None:
    """In the columns that a format declares nominal, take “NA” or “<5” for a category.

    Only a question mark stays missing.
    """
    kinds, ids = cells.kinds[:, declared], cells.ids[:, declared]
    words = (kinds != Kind.BLANK) & (kinds != Kind.NUMBER) & (ids >= 0)
    kinds[words & (ids != cells.texts.index("?").as_py())] = Kind.TEXT
    cells.kinds[:, declared] = kinds


def _parsed(gathered: Gathered, decimal: str | None) -> tuple[Cells, np.ndarray | None]:
    """Parse each spelling once, and look the cells up. Give their marks too, if any is in doubt."""
    texts = gathered.texts
    plain = parsing.matches(texts, parsing.PLAIN)
    others = pc.dictionary_encode(pc.replace_substring_regex(texts.filter(~plain), _DEFUSED, r"\1"))
    codes = others.indices.to_numpy()

    def by_code(of_plain: np.ndarray, of_others: np.ndarray, blank: float) -> np.ndarray:
        # The last entry serves the code -1.
        values = np.full(len(texts) + 1, blank, of_plain.dtype)
        values[:-1][plain], values[:-1][~plain] = of_plain, of_others[codes]
        return values

    numerals = texts.filter(plain)
    parsed = (parsing.parse_plain(numerals), parsing.parse(others.dictionary))
    kind_of, number_of, mark_of = map(by_code, *parsed, (Kind.BLANK, np.nan, 0))
    infinite = np.isinf(number_of)
    kind_of[infinite], number_of[infinite] = Kind.UNUSABLE, np.nan
    every_text = pa.concat_arrays([numerals, others.dictionary])
    places = np.arange(len(every_text), dtype=np.int32)
    id_of = by_code(places[: len(numerals)], places[len(numerals) :], -1)

    # The codes become the ids in place, to spare a large table's memory.
    ids = gathered.codes
    numbers = gathered.numbers if gathered.numbers.size else np.full(ids.shape, np.nan)
    kinds = np.isfinite(numbers) * np.uint8(Kind.NUMBER)  # and the others are blank
    marks = np.zeros_like(kinds) if parsing.may_group_thousands(mark_of, decimal) else None
    has_text = ids.max(axis=1, initial=-1) >= 0
    every_span = spans(len(ids), max(1, _CELLS_AT_ONCE // max(1, ids.shape[1])))
    for rows in (span for span in every_span if has_text[span].any()):
        spelled = ids[rows] >= 0
        own = ids[rows][spelled]
        kinds[rows][spelled] = kind_of[own]
        numbers[rows][spelled] = number_of[own]
        ids[rows][spelled] = id_of[own]
        if marks is not None:
            marks[rows][spelled] = mark_of[own]
    return Cells(kinds, numbers, ids, every_text, gathered.rows + 1, gathered.columns + 1), marks


def _scale_thousands(
    cells: Cells, marks: np.ndarray, decimal: str | None, delimiter: str | None
) -> None:
    try:
        grouped = parsing.thousands(cells.numbers, marks, decimal, delimiter)
    except parsing.AmbiguousNumber as place:
        raise DataError(
            f"“{cells.text(place.row, place.column)}” in row {cells.rows[place.row]}, column "
            f"{cells.columns[place.column]} is ambiguous: its mark may be a decimal sign or a "
            "thousands separator, and no other number tells. Set the decimal sign (decimal=)."
        ) from None
    if grouped.any():
        cells.numbers[grouped] = np.rint(cells.numbers[grouped] * 1000)
