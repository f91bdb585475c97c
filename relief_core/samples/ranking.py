"""Ranks of many features at once."""

import numpy as np

from relief_core.runtime.jit import kernel


def rank_rows(features: np.ndarray, nominal: np.ndarray) -> np.ndarray:
    """Rank features × samples. Ranks are centred, a gap is NaN, and categories count from 0."""
    return _ranked(features, np.argsort(features), nominal)


@kernel
def _ranked(columns: np.ndarray, orders: np.ndarray, nominal: np.ndarray) -> np.ndarray:
    ranks = np.full(columns.shape, np.nan, np.float32)
    for f in range(len(columns)):
        column, order, own = columns[f], orders[f], ranks[f]
        n = len(column)
        while n and np.isnan(column[order[n - 1]]):
            n -= 1
        start = level = 0
        while start < n:
            stop, value = start + 1, column[np.uint64(order[start])]
            while stop < n and column[np.uint64(order[stop])] == value:
                stop += 1
            rank = level if nominal[f] else (start + stop - n) / 2
            for place in range(start, stop):
                own[np.uint64(order[place])] = rank
            start, level = stop, level + 1
    return ranks


@kernel
def ranks_among(whole: np.ndarray, rows: np.ndarray, nominal: np.ndarray) -> np.ndarray:
    """Rank some rows by counting, from their ranks in the whole table."""
    n_whole, ranks = whole.shape[1], np.empty((len(whole), len(rows)), np.float32)
    gap, places = np.uint32(n_whole + 1), np.empty(len(rows), np.uint32)
    counts, new = np.empty(gap + 1, np.int32), np.full(gap + 1, np.nan, np.float32)
    for f in range(len(whole)):
        lowest = np.float32(0 if nominal[f] else -n_whole / 2)
        counts[:] = 0
        for i in range(len(rows)):
            old = whole[f, np.uint64(rows[i])]
            places[i] = np.uint32(old - lowest) if old == old else gap
            counts[places[i]] += 1
        n, below = len(rows) - counts[gap], 0
        for place in range(n_whole + 1):
            new[place] = below if nominal[f] else np.float32(2 * below + counts[place] - n) / 2
            below += counts[place] > 0 if nominal[f] else counts[place]
        for i in range(len(rows)):
            ranks[f, i] = new[places[i]]
    return ranks
