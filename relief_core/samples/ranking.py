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
        column = columns[f]
        order = orders[f]
        own = ranks[f]
        n = len(column)
        while n and np.isnan(column[order[n - 1]]):
            n -= 1
        start = level = 0
        while start < n:
            stop = start + 1
            value = column[np.uint64(order[start])]
            while stop < n and column[np.uint64(order[stop])] == value:
                stop += 1
            rank = level if nominal[f] else (start + stop - n) / 2
            for place in range(start, stop):
                own[np.uint64(order[place])] = rank
            start = stop
            level = level + 1
    return ranks


def ranks_among(whole: np.ndarray, rows: np.ndarray, nominal: np.ndarray) -> np.ndarray:
    """Rank some rows by counting, from their ranks in the whole table."""
    ranks = np.empty((len(whole), len(rows)), np.float32)  # numpy's large arrays get huge pages
    _count_ranks(whole, rows.astype(np.uint32), nominal, ranks)
    return ranks


@kernel
def _count_ranks(whole: np.ndarray, rows: np.ndarray, nominal: np.ndarray, out: np.ndarray) -> None:
    n_whole = whole.shape[1]
    gap = n_whole + 1
    places = np.empty(n_whole, np.uint32)
    counts = np.empty(gap + 1, np.int32)
    below = np.empty(gap + 1, np.int32)
    new = np.full(gap + 1, np.nan, np.float32)
    for f in range(len(whole)):
        lowest = np.float32(0 if nominal[f] else -n_whole / 2)
        for row in range(n_whole):
            old = whole[f, row]
            places[row] = np.int32(old - lowest if old == old else np.float32(gap))
        counts[:] = 0
        for i in range(len(rows)):
            counts[places[rows[i]]] += 1
        total = 0
        most = 1 if nominal[f] else len(rows)
        for place in range(gap):
            below[place] = total
            total += min(counts[place], most)
        share = np.float32(0 if nominal[f] else 0.5)
        for place in range(gap):
            new[place] = (
                np.float32(below[place]) + np.float32(np.int32(counts[place] - total)) * share
            )
        for i in range(len(rows)):
            out[f, i] = new[places[rows[i]]]
