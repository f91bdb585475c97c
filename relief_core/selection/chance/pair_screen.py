"""A quick look at every pair of features, which leaves a short list for the real test."""

from typing import NamedTuple

import numpy as np

from relief_core.runtime.jit import kernel, summing_kernel
from relief_core.runtime.threads import one_blas_thread, spans, threaded
from relief_core.selection.chance.ranks import Ranks

_TILE = 256  # features; the products of two tiles stay in the processor's cache
_FEW_VALUES = 10  # up to here a feature may be a code, whose effect need not rise with it
_MOST_FOR_ALL_SQUARES = 1e8  # rows × features²; beyond it, only few-valued features get a square
_LARGEST = 2.5  # of a contrast in the screen, or the products of rare values would crowd the list


class BestPartners(NamedTuple):
    pairs: np.ndarray  # pairs × 2 places among the features, the likeliest first
    statistics: np.ndarray  # about chi-square


def contrasts(ranks: Ranks, features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return 2 × features × rows, and which features have few values.

    The contrasts are the ranks and their square, or the two commonest categories, made
    uncorrelated and of variance 1. A gap is 0. For a genotype they span the whole table.
    """
    values = ranks.of(features)
    nominal = ranks.nominal[features]
    two_contrasts = np.empty((2, *values.shape), np.float32)
    are_few = np.empty(len(features), np.bool_)
    _fill_contrasts(values, nominal, two_contrasts[0], two_contrasts[1], are_few)
    return two_contrasts, are_few


def screen(two_contrasts: np.ndarray, are_few: np.ndarray, errors: np.ndarray) -> BestPartners:
    """Find each feature's best partner. `errors` is rows × columns, with a mean square of 1."""
    _, n_features, n_rows = two_contrasts.shape
    has_square = are_few | (n_rows * n_features**2 <= _MOST_FOR_ALL_SQUARES)
    kinds = [np.flatnonzero(has_square), np.flatnonzero(~has_square)]
    tiles = [kind[span] for kind in kinds for span in spans(len(kind), _TILE)]
    parts = [
        two_contrasts[: 1 + has_square[tile[0]], tile].reshape(-1, n_rows).clip(-_LARGEST, _LARGEST)
        for tile in tiles
    ]
    weights = (errors.T / np.sqrt(n_rows)).astype(np.float32)

    def with_later_tiles(place: int) -> tuple[np.ndarray, np.ndarray]:
        best = np.zeros(n_features, np.float32)
        partners = np.full(n_features, -1)
        own = (weights[:, None] * parts[place]).reshape(-1, n_rows)
        for tile, part in zip(tiles[place:], parts[place:], strict=True):
            _note_best(own @ part.T, tiles[place], tile, best, partners)
        return best, partners

    best = np.zeros(n_features, np.float32)
    partners = np.full(n_features, -1)
    with one_blas_thread():
        for own, others in threaded(with_later_tiles, range(len(tiles))):
            is_better = own > best
            best[is_better] = own[is_better]
            partners[is_better] = others[is_better]
    order = np.argsort(-best, kind="stable")[: (partners >= 0).sum()]
    pairs = np.sort(np.column_stack([order, partners[order]]))
    firsts = np.sort(np.unique(pairs @ [n_features, 1], return_index=True)[1])
    return BestPartners(pairs[firsts], best[order[firsts]])


@kernel
def _note_best(
    sums: np.ndarray, rows: np.ndarray, columns: np.ndarray, best: np.ndarray, partners: np.ndarray
) -> None:
    """`sums` has a block for each combination of contrasts, whose squares add up."""
    width = len(columns)
    totals = np.empty(len(columns), np.float32)
    for i, row in enumerate(rows):
        totals[:] = 0
        for line in range(i, len(sums), len(rows)):
            for start in range(0, sums.shape[1], width):
                own = sums[line, start : start + width]
                for j in range(width):
                    totals[j] += own[j] * own[j]
        for j, column in enumerate(columns):
            if totals[j] > best[row] and column != row:
                best[row] = totals[j]
                partners[row] = column
            if totals[j] > best[column] and column != row:
                best[column] = totals[j]
                partners[column] = row


@kernel
def _fill_contrasts(
    values: np.ndarray,
    nominal: np.ndarray,
    firsts: np.ndarray,
    seconds: np.ndarray,
    few: np.ndarray,
) -> None:
    seen = np.empty(_FEW_VALUES + 1, np.float32)
    known = np.empty(values.shape[1], np.float32)
    for f in range(len(values)):
        x = values[f]
        first = firsts[f]
        second = seconds[f]
        n_seen = 0
        for value in x:
            is_new = value == value
            for place in range(n_seen):
                is_new &= seen[place] != value
            seen[n_seen] = value
            n_seen += is_new
            if n_seen > _FEW_VALUES:
                break
        few[f] = nominal[f] or n_seen <= _FEW_VALUES
        commonest = -1
        next_commonest = -1
        if nominal[f]:
            sizes = np.zeros(len(x) + 1, np.int64)
            for value in x:
                sizes[int(value) if value == value else len(x)] += value == value
            commonest = int(sizes.argmax())
            sizes[commonest] = -1
            next_commonest = int(sizes.argmax())
        for i, value in enumerate(x):
            known[i] = value == value
            own = value if value == value else np.float32(0)
            first[i] = value == commonest if nominal[f] else own
            second[i] = value == next_commonest if nominal[f] else own * own
        _standardise(first, known, known)
        _standardise(second, known, first)


@summing_kernel
def _standardise(x: np.ndarray, known: np.ndarray, other: np.ndarray) -> None:
    """Centre the known values, take off what `other` explains, and scale to a mean square of 1."""
    total = count = before = 0.0
    for i in range(len(x)):
        total = total + x[i]
        count = count + known[i]
        before = before + np.float64(x[i]) ** 2
    mean = total / max(count, 1)
    shared = 0.0
    after = 0.0
    for i in range(len(x)):
        shared += (x[i] - mean) * other[i]
    for i in range(len(x)):
        x[i] = (x[i] - mean) * known[i] - shared / len(x) * other[i]
        after += np.float64(x[i]) ** 2
    factor = np.float32(np.sqrt(len(x) / after) if after > 1e-9 * before else 0)
    for i in range(len(x)):
        x[i] *= factor
