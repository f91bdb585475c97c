"""The values of a table's columns, as numbers or as categories."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd

from relief_core.reading.columns.chunks import columnwise
from relief_core.reading.formats.cells import as_slice, from_texts, number_texts
from relief_core.reading.formats.numbers import Kind
from relief_core.reading.layout.table import Table
from relief_core.reading.notes import Note, give_role
from relief_core.runtime.errors import DataError
from relief_core.runtime.wording import counted, listed
from relief_core.samples.spelling import usual_spellings

FEW_VALUES = 10  # so many numbers may be codes; more are a measurement
_MANY_VALUES = 1000  # fractions are not counted beyond about so many, to save time
_EDGE_COLUMNS = 300  # at each end; the numbers between are spared the slow checks
_NEARLY_ALL = 0.9  # of a column's texts, which leaves room for typos
_RARE_TYPOS = 0.05  # of a column's numbers
_FIRST_ROWS = 2000  # of a tall table, which often settle a question about a column
_MOST_SHOWN = 20  # cells in one note
_DAYS = [
    *(f"%{a}{mark}%{b}{mark}%{year}" for a, b in ("dm", "md") for mark in "/-" for year in "Yy"),
    *("%d.%m.%Y", "%d.%m.%y", "%d-%b-%Y", "%d-%b-%y", "%d %b %Y", "%d%b%Y", "%b %d, %Y"),
    *("%d %B %Y", "%B %d, %Y", "%m/%Y", "%b %Y", "%B %Y", "%b-%Y"),
]
_TIMES = ["%H:%M", "%H:%M:%S", "%I:%M %p", "%I:%M:%S %p"]
_DATE_STYLES = ["ISO8601", *_DAYS, *_TIMES, *(f"{day} {time}" for day in _DAYS for time in _TIMES)]
_WEEKS = re.compile(
    r"(?i)(\d\d|\d(?= ?[w周])) ?(?=[w周]|\+ ?\d)(?:w(?:ks?|eeks?)?|周)? ?\+? ?([0-7])? ?[d天]?"
)
_QUANTITY = re.compile(
    r"([$€£¥￥]?) ?([-+]?\d(?:[\d., ]*?\d)??) ?(%|‰|[$€£¥]|°?[^\W\d_][^\d\s]{0,9})?"
)


class Columns:
    """What each column holds, over the table's rows."""

    def __init__(self, table: Table) -> None:
        self.table = table
        self.names = np.array(table.names, object)
        self.cells = table.cells
        kinds = self.cells.kinds
        self.n_numbers = self.cells.is_number.sum(axis=0)
        self.n_texts = self.cells.is_text.sum(axis=0)
        self.n_values = (kinds > Kind.MISSING.value).sum(axis=0)
        self.dated = (kinds == Kind.DATE.value).sum(axis=0) > self.n_values / 2
        self.n_distinct_numbers = n_distinct(self.cells.numbers, _MANY_VALUES)
        # Among a few codes, text that is not rare is one more code, as in 1, 2, 3+.
        typos = self.n_texts <= np.maximum(2, _RARE_TYPOS * self.n_numbers)
        many = self.n_distinct_numbers > FEW_VALUES
        self.numeric = (self.n_numbers > self.n_texts) & (typos | many)
        # A feature that an annotated matrix lists is one, even if it was detected in no sample.
        listing = table.annotations if table.reading.samples_in == "columns" else None
        listed_features = () if listing is None else listing.index
        undetected = self.n_values == 0
        self.numeric[undetected] = [name in listed_features for name in self.names[undetected]]
        self._categories: dict[int, pd.Categorical] = {}
        self.quantities = {
            column: numbers
            for column in np.flatnonzero((self.n_texts > 2 * self.n_numbers) & ~self.dated).tolist()
            if (numbers := self._quantities(column)) is not None
        }
        self.numeric[list(self.quantities)] = True
        self.whole = self.numeric & are_whole(self.cells.numbers) & (self.n_numbers > 0)
        may_be_ids = self.whole & (self.n_distinct_numbers > _MANY_VALUES)
        self.n_distinct_numbers[may_be_ids] = n_distinct(self.cells.numbers[:, may_be_ids])

    def take(self, rows: np.ndarray) -> "Columns":
        """Return the columns of these rows, whose types are judged anew."""
        return Columns(replace(self.table, cells=self.cells.take(rows)))

    def describing(self) -> list[int]:
        """The columns that may describe the samples: those at an end, and text among numbers."""
        places = np.arange(len(self.names))
        near_an_end = np.minimum(places, places[::-1]) < _EDGE_COLUMNS
        stands_out = ~self.numeric & (self.numeric.mean() > 0.5)
        return np.flatnonzero(near_an_end | stands_out).tolist()

    def numbers(self, columns: np.ndarray) -> np.ndarray:
        """A run of plain numbers is a view of the cells, which spares a large table its copies."""
        values = self.cells.numbers[:, as_slice(columns)]
        spelled = np.flatnonzero((self.n_values > self.n_numbers)[columns])
        if len(spelled) and np.may_share_memory(values, self.cells.numbers):
            values = values.copy(order="K")
        rows, places = np.nonzero(self.cells.kinds[:, columns[spelled]] == Kind.UNUSABLE.value)
        if len(rows):
            places = spelled[places]
            values[rows, places] = self._limits(self.cells.ids[rows, columns[places]])
        for place in np.flatnonzero(self.dated[columns] | np.isin(columns, list(self.quantities))):
            column = columns[place]
            values[:, place] = self._days(column) if self.dated[column] else self.quantities[column]
        return values

    def texts(self, column: int) -> list[str | None]:
        """None is missing. Numbers have one spelling, so that 1 and 1.0 are one value."""
        kinds = self.cells.kinds[:, column]
        numbers = self.cells.numbers[:, column]
        plain = (kinds == Kind.NUMBER) & (np.abs(numbers) < 1e15)
        texts = np.empty(len(kinds), object)
        texts[plain] = number_texts(numbers[plain])
        texts[~plain] = self.cells.take(columns=[column]).take(~plain).column_texts(0)
        texts[kinds <= (Kind.PLACEHOLDER if self.numeric[column] else Kind.MISSING)] = None
        return texts.tolist()

    def categories(self, column: int) -> pd.Categorical:
        if column not in self._categories:
            codes, texts = pd.factorize(np.array(self.texts(column), object))
            counts = dict(zip(texts, np.bincount(codes + 1)[1:].tolist(), strict=True))
            counts.pop("", None)
            usual = usual_spellings(counts)
            levels = sorted(set(usual.values()))
            place_of = {level: place for place, level in enumerate(levels)}
            places = np.array([place_of[usual[text]] if text else -1 for text in texts] + [-1])
            self._categories[column] = pd.Categorical.from_codes(places[codes], levels)
        return self._categories[column]

    def count(self, column: int) -> int:
        """Count the distinct values. Above `_MANY_VALUES` fractions, the count may be too low."""
        if self.numeric[column] and column not in self.quantities:
            return int(self.n_distinct_numbers[column])
        return len(self.categories(column).categories)

    def notes(self, numeric: np.ndarray, nominal: np.ndarray) -> Iterator[Note]:
        """Report the cells of these columns that were not read as they stand."""
        plain = numeric[~self.dated[numeric] & (self.n_values > self.n_numbers)[numeric]]
        kinds = self.cells.kinds[:, plain]
        unread = (kinds > Kind.NUMBER) & np.isnan(self.numbers(plain))
        at_limit = (kinds == Kind.UNUSABLE) & ~unread
        if names := tuple(self.names[plain[at_limit.any(axis=0)]]):
            text = f"Read {counted(at_limit.sum(), 'cell')} like “<0.01” as the limit itself"
            yield Note(f"{text}, in {listed(names)}.", "check", names)
        if names := tuple(self.names[plain[unread.any(axis=0)]]):
            shown = [
                f"“{self.cells.text(row, plain[place])}” in {self.table.where(np.array([row]))} of "
                f"“{self.names[plain[place]]}”"
                for row, place in np.argwhere(unread)[:_MOST_SHOWN]
            ]
            text = f"{counted(unread.sum(), 'cell')} held no number and became missing"
            more = " and others" if unread.sum() > _MOST_SHOWN else ""
            yield Note(f"{text}: {', '.join(shown)}{more}.", "check", names)
        if names := tuple(self.names[numeric[np.isin(numeric, list(self.quantities))]]):
            yield Note(f"Read the numbers without their unit in {listed(names)}.", "read", names)
        if names := tuple(self.names[nominal[((self.n_numbers > 0) & ~self.numeric)[nominal]]]):
            text = f"Read as nominal, though some cells are numbers: {listed(names)}."
            yield Note(text, "check", names, give_role("Read as numbers", names, "numeric"))

    def without_unit(self, text: str) -> float:
        """Return the 190 of “190 mg/dL”, or NaN if the text is no number with a unit."""
        match = _QUANTITY.fullmatch(text)
        return float(self._parsed([match[2] if match else ""])[0])

    def _parsed(self, numerals: list[str]) -> np.ndarray:
        """Read numbers with the file's own decimal sign."""
        reading = self.table.reading
        cells, _ = from_texts(([text] for text in numerals), reading.decimal, reading.delimiter)
        return cells.numbers[:, 0]

    def _limits(self, ids: np.ndarray) -> np.ndarray:
        """Read “<0.01” as 0.01. Were it missing, the lowest values would count as average ones."""
        distinct, places = np.unique(ids, return_inverse=True)
        texts = self.cells.texts.take(distinct).to_pylist()
        return self._parsed([text.strip("<>≤≥=＜＞*＊ ") for text in texts])[places]

    def _quantities(self, column: int) -> np.ndarray | None:
        """Numbers that nearly all carry the same unit, as in 12 kg or 40%, or weeks and days."""
        first = int(self.cells.kinds[:, column].argmax())
        if not re.match(r"[$€£¥￥]? ?[-+]?\d", self.cells.text(first, column)):
            return None
        texts = self.cells.column_texts(column)
        weeks = [_WEEKS.fullmatch(text) for text in texts]
        if sum(match is not None for match in weeks) >= _NEARLY_ALL * self.n_texts[column]:
            in_weeks = [int(m[1]) + int(m[2] or 0) / 7 if m else np.nan for m in weeks]
            return np.fmin(in_weeks, self.cells.numbers[:, column])
        matches = [_QUANTITY.fullmatch(text) for text in texts]
        units = Counter((m[1], m[3]) for m in matches if m and (m[1] or m[3]))  # before and after
        if len(units) != 1 or units.total() < _NEARLY_ALL * self.n_texts[column]:
            return None
        return self._parsed([match[2] if match else "" for match in matches])

    def date_readings(self, column: int) -> list[np.ndarray]:
        """Return the dates as days, in each style that fits them all."""
        texts = pd.Series(self.texts(column), dtype=object)
        readings = []
        texts = texts.where(self.cells.kinds[:, column] == Kind.DATE)
        texts = texts.str.replace(r"(?<=\d) ?[年月] ?(?=\d)", "-", regex=True)
        texts = texts.str.replace("[月日]", "", regex=True)
        texts = texts.str.replace(r"[- ]?Q(\d)$", lambda q: f"-{3 * int(q[1]):02}", regex=True)
        first = texts.dropna().iloc[0]
        for style in _DATE_STYLES:
            with suppress(ValueError):
                pd.to_datetime(first, format=style)  # most styles fail here, and quickly
                dates = pd.to_datetime(texts, format=style, utc=True) - pd.Timestamp(0, tz="UTC")
                readings.append((dates / pd.Timedelta(days=1)).to_numpy(float))
        return readings

    def _days(self, column: int) -> np.ndarray:
        readings = self.date_readings(column)
        if not readings or not np.array_equal(readings[0], readings[-1], equal_nan=True):
            raise DataError(
                f"The dates in “{self.names[column]}” are ambiguous. To use them as numbers, "
                "write them like 2024-12-31."
            )
        return readings[0]


@columnwise
def are_whole(values: np.ndarray) -> np.ndarray:
    if len(values) > _FIRST_ROWS and not are_whole(values[:_FIRST_ROWS]).any():
        return np.zeros(values.shape[1], bool)
    return ~(values > np.floor(values)).any(axis=0)


@columnwise
def n_distinct(values: np.ndarray, most: float = np.inf) -> np.ndarray:
    """Count each column's distinct values, without NaN. A count above `most` may be too low."""
    if len(values) > _FIRST_ROWS > most and (seen := n_distinct(values[:_FIRST_ROWS])).min() > most:
        return seen
    ordered = np.sort(np.ascontiguousarray(values.T))
    return (ordered[:, 1:] > ordered[:, :-1]).sum(axis=1) + ~np.isnan(ordered[:, :1]).all(axis=1)
