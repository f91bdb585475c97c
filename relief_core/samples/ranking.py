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
