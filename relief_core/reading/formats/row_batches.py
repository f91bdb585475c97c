"""Rows of Python objects, which are bulky, become arrays a block at a time."""

import datetime
import io
import pickle
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from relief_core.reading.limits import check_grid

STRING = pa.large_string()
_CELLS_AT_ONCE = 200_000
_NUMBER_TYPES = frozenset({int, float})


class Gathered(NamedTuple):
    codes: np.ndarray  # places in `texts`, or -1 for a cell without text
    texts: pa.Array
    numbers: np.ndarray  # the typed ones, and NaN elsewhere; empty for rows of text
    rows: np.ndarray  # their places among those given, from 0
    columns: np.ndarray
    lengths: np.ndarray  # of every row that was given


def gather(rows: Iterable[Sequence[Any]], typed: bool, compact: bool) -> Gathered:
    """Collect the rows, and stop as soon as those that count are beyond the limits."""
    # In one buffer, the blocks give their memory back. As many small arrays, they would not.
    spool, columns, n_rows, n_blocks = io.BytesIO(), np.empty(0, int), 0, 0
    for batch in _batches(rows):
        block = _block(batch, typed, compact)
        columns = np.flatnonzero(np.bincount(np.append(columns, block.columns)))
        n_rows, n_blocks = n_rows + len(block.rows), n_blocks + 1
        check_grid(n_rows, len(columns))
        pickle.dump(block, spool)
    spool.seek(0)
    blocks = (pickle.load(spool) for _ in range(n_blocks))
    return _stacked(blocks, n_rows, columns, typed)


def _stacked(blocks: Iterable[Gathered], n_rows: int, columns: np.ndarray, typed: bool) -> Gathered:
    codes = np.empty((n_rows, len(columns)), np.int32)
    return _filled(blocks, codes, np.empty(codes.shape if typed else 0), columns)


def stack_known(blocks: Iterable[Gathered], n_rows: int, width: int) -> Gathered:
    """Join blocks whose size is known. The longer side lies in one piece, to read faster."""
    codes = np.empty((n_rows, width), np.int32, order="F" if n_rows > width else "C")
    return _filled(blocks, codes, np.empty_like(codes, float), np.arange(width))


def _filled(
    blocks: Iterable[Gathered], codes: np.ndarray, numbers: np.ndarray, columns: np.ndarray
) -> Gathered:
    places, texts, lengths = [], [], []
    top = n_texts = n_given = 0
    for block in blocks:
        own = np.searchsorted(columns, block.columns)
        own_rows = slice(top, top + len(block.rows))
        codes[own_rows] = -1  # only now, while other threads parse the next blocks
        numbers[own_rows] = np.nan
        part = own_rows, slice(None) if len(own) == len(columns) else own
        if len(block.texts):
            codes[part] = np.where(block.codes < 0, -1, block.codes + np.int32(n_texts))
        if block.numbers.size:
            numbers[part] = block.numbers
        places.append(block.rows + n_given)
        texts.append(block.texts)
        lengths.append(block.lengths)
        top += len(block.rows)
        n_texts += len(block.texts)
        n_given += len(block.lengths)
    assert top == len(codes)
    rows = np.concatenate(places)
    return Gathered(codes, pa.concat_arrays(texts), numbers, rows, columns, np.concatenate(lengths))


def _batches(rows: Iterable[Sequence[Any]]) -> Iterator[list[Sequence[Any]]]:
    batch, size = [], 0
    for row in rows:
        batch.append(row)
        size += len(row) + 1
        if size >= _CELLS_AT_ONCE:
            yield batch
            batch, size = [], 0
    yield batch


def _block(batch: list[Sequence[Any]], typed: bool, compact: bool) -> Gathered:
    lengths = np.fromiter(map(len, batch), int, len(batch))
    values = list(chain.from_iterable(batch))
    codes, texts, numbers = _encoded_values(values) if typed else (*encoded(values), np.empty(0))
    filled = np.flatnonzero((codes >= 0) | ~np.isnan(numbers) if typed else codes >= 0)
    row = np.repeat(np.arange(len(batch)), lengths)[filled]
    column = filled - (lengths.cumsum() - lengths)[row]
    used_rows = np.bincount(row, minlength=len(batch)) >= compact
    used_columns = np.bincount(column, minlength=lengths.max(initial=0)) >= compact
    shape = int(used_rows.sum()), int(used_columns.sum())
    check_grid(*shape)
    places = (used_rows.cumsum() - 1)[row], (used_columns.cumsum() - 1)[column]

    def grid(flat: np.ndarray, blank: float) -> np.ndarray:
        out = np.full(shape, blank, flat.dtype)
        out[places] = flat[filled]
        return out

    return Gathered(
        grid(codes.astype(np.min_scalar_type(-len(texts) - 1)), -1),
        texts,
        grid(numbers, np.nan) if typed else numbers,
        np.flatnonzero(used_rows),
        np.flatnonzero(used_columns),
        lengths,
    )


def encoded(values: list[str] | pa.Array) -> tuple[np.ndarray, pa.Array]:
    """Return each value's place among the distinct texts, or -1 for a blank, and those texts."""
    coded = pc.dictionary_encode(pa.array(values, STRING))
    texts = pc.utf8_trim_whitespace(coded.dictionary)
    places = np.where(pc.binary_length(texts).to_numpy() > 0, np.arange(len(texts)), -1)
    return places.astype(np.int32)[coded.indices.to_numpy()], texts


def _encoded_values(values: list[Any]) -> tuple[np.ndarray, pa.Array, np.ndarray]:
    objects = np.fromiter(values, object, len(values))
    typed = np.fromiter(map(_NUMBER_TYPES.__contains__, map(type, values)), bool, len(values))
    numbers, codes = np.full(len(values), np.nan), np.full(len(values), -1, np.int32)
    numbers[typed] = objects[typed]
    spelled = ~typed | np.isinf(numbers)
    numbers[spelled] = np.nan
    words = [value if type(value) is str else _as_text(value) for value in objects[spelled]]
    codes[spelled], texts = encoded(words)
    return codes, texts, numbers


def _as_text(value: Any) -> str:
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    if isinstance(value, datetime.timedelta):  # in days, as Excel holds it
        return f"{value / datetime.timedelta(days=1):.15e}"
    return "" if value is None else str(value)
