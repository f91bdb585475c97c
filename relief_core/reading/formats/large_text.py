"""The many regular lines of a large text file, read with no Python loop over them.

Arrow parses all fields of a block of lines at once, so a wide table costs no more than a tall one.
A cell that is plainly a number becomes one at once, as a typed number of a workbook does. All
others stay text, and are parsed as in any file.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from relief_core.reading.formats import numbers as parsing
from relief_core.reading.formats.row_batches import STRING, Gathered, encoded
from relief_core.runtime.threads import threaded

_BYTES_AT_ONCE = 2**19  # so that a block stays in the processor's cache
_POWERS_OF_TEN = 10.0 ** np.arange(1, 15)
_MAY_END_A_NUMBER = np.isin(np.arange(256), list(b"0123456789"))
_QUOTE = ord('"')
_WELL_QUOTED = r'[^"]*|"([^"]|"")*"'


class Irregular(Exception):
    """Some line needs the care of the general reader."""


class Expected(NamedTuple):
    """By column, what the first rows show."""

    has_numbers: np.ndarray  # in the spelling that Arrow reads
    has_decimals: np.ndarray  # whose sign is a point beyond doubt

    @classmethod
    def of(cls, rows: list[list[str]], decimal: str | None) -> "Expected":
        texts = pa.array([text for row in rows for text in row], STRING)
        is_plain = parsing.matches(texts, parsing.PLAIN).reshape(len(rows), -1)
        marks = np.empty(is_plain.shape, np.uint8)
        marks[is_plain] = parsing.parse_plain(texts.filter(is_plain.ravel())).marks
        marks[~is_plain] = parsing.parse(texts.filter(~is_plain.ravel())).marks
        has_numbers = is_plain.any(axis=0) & (marks != parsing.Mark.COMMA).all(axis=0)
        return cls(has_numbers, (marks == parsing.Mark.POINT).any(axis=0) & (decimal != ","))


def regular_blocks(
    content: bytes, span: slice, delimiter: str, expected: Expected
) -> Iterator[Gathered]:
    """Yield the lines in `span`, each of which must have a field for each expected column."""
    marks = range(span.start, span.stop - 1, _BYTES_AT_ONCE)
    edges = sorted({span.start, span.stop, *(content.index(b"\n", mark) + 1 for mark in marks)})
    everything = np.frombuffer(content, np.uint8)

    def parsed(data: np.ndarray) -> Gathered:
        return _block(data, _field_ends(data, delimiter, len(expected.has_numbers)), expected)

    return threaded(parsed, [everything[start:stop] for start, stop in pairwise(edges)])


def _field_ends(data: np.ndarray, delimiter: str, width: int) -> np.ndarray:
    """Return the place of the separator or the line end after each field."""
    is_line_end = data == ord("\n")
    is_end = data == ord(delimiter)
    if (is_quote := data == _QUOTE).any():
        is_end &= ~np.logical_xor.accumulate(is_quote)
    ends = np.flatnonzero(is_end | is_line_end)
    n_lines = np.count_nonzero(is_line_end)
    if len(ends) != n_lines * width or not is_line_end[ends[width - 1 :: width]].all():
        raise Irregular
    return ends


def _block(data: np.ndarray, ends: np.ndarray, expected: Expected) -> Gathered:
    width = len(expected.has_numbers)
    starts = np.append(0, ends[:-1] + 1).reshape(-1, width)
    stops = ends.reshape(-1, width)
    numbers = _numbers(data, starts, stops, expected)
    is_text = np.isnan(numbers)
    fields = _stretches(data, starts[is_text], stops[is_text], is_text[is_text]).drop_null()
    codes = np.full(numbers.shape, -1, np.int32)
    codes[is_text], texts = encoded(_unquoted(fields))
    rows = np.arange(len(numbers))
    return Gathered(codes, texts, numbers, rows, np.arange(width), np.full(len(rows), width))


def _numbers(
    data: np.ndarray, starts: np.ndarray, stops: np.ndarray, expected: Expected
) -> np.ndarray:
    """Give NaN where the spelling matters: in text, 007, a long id, or 1.234 as thousands."""
    if (is_quoted := data[starts] == _QUOTE).any():
        is_quoted &= (data[stops - 1] == _QUOTE) & (stops - starts > 1)
        starts, stops = starts + is_quoted, stops - is_quoted
    is_tried = _MAY_END_A_NUMBER[data[stops - 1]] & expected.has_numbers
    try:
        numbers = _floats(_stretches(data, starts, stops, is_tried), is_tried)
    except pa.ArrowInvalid:
        fields = _stretches(data, starts, stops, is_tried).drop_null()
        is_tried[is_tried] = parsing.matches(fields, parsing.PLAIN)
        numbers = _floats(_stretches(data, starts, stops, is_tried), is_tried)
    others = np.flatnonzero(~expected.has_decimals)
    own = numbers[:, others]
    length = 1 + np.searchsorted(_POWERS_OF_TEN, np.abs(own), "right") + (own < 0)
    is_shortest = (own == np.floor(own)) & (stops[:, others] - starts[:, others] == length)
    numbers[:, others] = np.where(is_shortest, own, np.nan)
    numbers[np.abs(numbers) >= 1e15] = np.nan
    return numbers


def _floats(stretches: pa.Array, chosen: np.ndarray) -> np.ndarray:
    floats = np.frombuffer(pc.cast(stretches, pa.float64()).buffers()[1], count=len(stretches))
    return np.where(chosen, floats[::2].reshape(chosen.shape), np.nan)


def _unquoted(texts: pa.Array) -> pa.Array:
    if not pc.any(pc.match_substring(texts, '"')).as_py():
        return texts
    if not parsing.matches(texts, _WELL_QUOTED).all():
        raise Irregular
    return pc.replace_substring(pc.replace_substring_regex(texts, '^"|"$', ""), '""', '"')


def _stretches(
    data: np.ndarray, starts: np.ndarray, stops: np.ndarray, chosen: np.ndarray
) -> pa.Array:
    """View the chosen fields as texts, without a copy. The others and the separators are null."""
    offsets = np.full(2 * starts.size + 1, len(data))
    offsets[:-1:2] = starts.ravel()
    offsets[1::2] = stops.ravel()
    is_valid = np.zeros(2 * starts.size, bool)
    is_valid[::2] = chosen.ravel()
    buffers = [np.packbits(is_valid, bitorder="little"), offsets, data]
    return pa.Array.from_buffers(STRING, len(is_valid), list(map(pa.py_buffer, buffers)))
