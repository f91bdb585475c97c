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


@kernel
def rank_part(ranks: np.ndarray, nominal: np.ndarray, places: np.ndarray) -> np.ndarray:
    """From `rank_rows` of all samples, return that of some, by counting in place of sorting."""
    n = ranks.shape[1]
    part = np.empty((len(ranks), len(places)), np.float32)
    bins = np.empty(len(places), np.uint32)
    by_bin = np.empty(n + 1, np.float32)  # the last is for gaps
    sizes = np.zeros(n + 1, np.int32)
    for f in range(len(ranks)):
        shift = 0 if nominal[f] else (n - 1) / 2
        for i, place in enumerate(places):
            rank = ranks[f, np.uint64(place)]
            bins[i] = rank + shift if rank == rank else n  # unequal ranks are 1 or more apart
            sizes[bins[i]] += 1
        n_known, below, level = len(places) - sizes[n], 0, 0
        for b in range(n):
            by_bin[b] = level if nominal[f] else (2 * below + sizes[b] - n_known) / 2
            below, level, sizes[b] = below + sizes[b], level + (sizes[b] > 0), 0
        by_bin[n], sizes[n] = np.nan, 0
        for i in range(len(places)):
            part[f, i] = by_bin[bins[i]]
    return part
