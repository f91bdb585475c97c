"""The many regular lines of a tall text file, split by Arrow and with no Python loop over them.

A cell that is plainly a number becomes one at once, as a typed number of a workbook does. All
others stay text, and are parsed as in any file.
"""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from relief_core.reading.formats import numbers as parsing
from relief_core.reading.formats.row_batches import STRING, Gathered, encoded
from relief_core.reading.formats.text import count_byte
from relief_core.runtime.progress import steps

_CHARACTERS_AT_ONCE = 2**20  # so that a block stays in the processor's cache
_TRIED_FIRST = 50
_POWERS_OF_TEN = 10.0 ** np.arange(1, 15)


class Irregular(Exception):
    """Some line needs the care of the general reader."""


def regular_blocks(
    content: str, span: slice, delimiter: str, has_decimals: np.ndarray
) -> Iterator[Gathered]:
    """Yield the lines in `span`, each of which must have one field for each of `has_decimals`.

    That marks the columns which are known to write a decimal point.
    """
    marks = range(span.start, span.stop - 1, _CHARACTERS_AT_ONCE)
    edges = sorted({span.start, span.stop, *(content.index("\n", mark) + 1 for mark in marks)})
    for start, stop in steps(list(pairwise(edges))):
        yield _block(_split(content[start:stop], delimiter, len(has_decimals)), has_decimals)


def decimal_columns(rows: list[list[str]]) -> np.ndarray:
    """Mark the columns in which these rows show beyond doubt that a point is the decimal sign."""
    texts = pa.array([text for row in rows for text in row], STRING)
    marks = parsing.parse(texts).marks.reshape(len(rows), -1)
    return (marks == parsing.Mark.POINT).any(axis=0) & (marks != parsing.Mark.COMMA).all(axis=0)


def _split(lines: str, delimiter: str, width: int) -> pa.Table:
    # The general reader skips the spaces before a quote, and Arrow does not.
    if '"' in lines and (lines.count('"') % 2 or ' "' in lines):
        raise Irregular
    names = [str(place) for place in range(width)]
    data = lines.encode()
    try:
        table = csv.read_csv(
            pa.py_buffer(data),
            csv.ReadOptions(column_names=names, use_threads=False, block_size=len(data) + 1),
            csv.ParseOptions(delimiter=delimiter, ignore_empty_lines=False),
            csv.ConvertOptions(column_types=dict.fromkeys(names, STRING), check_utf8=False),
        )
    except pa.ArrowInvalid as error:
        raise Irregular from error
    if len(table) != count_byte(data, b"\n"):
        raise Irregular
    return table


def _block(table: pa.Table, has_decimals: np.ndarray) -> Gathered:
    n_rows, width = table.shape
    codes = np.full(table.shape, -1, np.int32, order="F")
    numbers = np.empty(table.shape, order="F")
    texts = [pa.array([], STRING)]
    n_texts = 0
    for place, chunks in enumerate(table.columns):
        column = chunks.combine_chunks()
        numbers[:, place] = _numbers(column, has_decimals[place])
        spelled = np.flatnonzero(np.isnan(numbers[:, place]))
        if len(spelled):
            own, words = encoded(column.take(spelled))
            codes[spelled, place] = np.where(own < 0, -1, own + n_texts)
            texts.append(words)
            n_texts += len(words)
    rows = np.arange(n_rows)
    lengths = np.full(n_rows, width)
    return Gathered(codes, pa.concat_arrays(texts), numbers, rows, np.arange(width), lengths)


def _numbers(column: pa.Array, has_decimals: bool) -> np.ndarray:
    """Return NaN where the spelling matters: in 007, in a long id, or in 1.234 as thousands."""
    try:
        pc.cast(column[:_TRIED_FIRST], pa.float64())  # as Arrow is slow to fail on many values
        numbers = pc.cast(column, pa.float64()).to_numpy()
    except pa.ArrowInvalid:
        plain = pc.if_else(parsing.matches(column, parsing.PLAIN), column, None)
        numbers = pc.cast(plain, pa.float64()).to_numpy(zero_copy_only=False)
    is_plain = np.abs(numbers) < 1e15
    if not has_decimals:
        digits = 1 + np.searchsorted(_POWERS_OF_TEN, np.abs(numbers), "right")
        is_plain &= numbers == np.floor(numbers)
        is_plain &= pc.binary_length(column).to_numpy() == digits + (numbers < 0)
    return np.where(is_plain, numbers, np.nan)
