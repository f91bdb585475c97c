"""Associations of many pairs at once, by matrix products. Arrays are features × rows."""

import numpy as np
from scipy import sparse

from relief_core.runtime.jit import kernel

FEWEST_SHARED_ROWS = 5  # on fewer, unrelated columns often look like copies


def pearsons(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """A column is centred and of length 1, so its sums only lose what the other's gaps hide."""
    x = np.where(np.isnan(a), 0, a)
    y = np.where(np.isnan(b), 0, b)
    x_gaps, y_gaps = (sparse.csr_array(np.isnan(each), dtype=float) for each in (a, b))
    lost_x = y_gaps @ np.hstack([x.T, (x * x).T, np.isnan(a).T])
    lost_y = x_gaps @ np.hstack([y.T, (y * y).T])
    counts = a.shape[1] - x_gaps.sum(axis=1), y_gaps.sum(axis=1)
    return _correct(
        x @ y.T,
        np.ascontiguousarray(lost_x.T),
        lost_y,
        *counts,
        min(a.shape[1], FEWEST_SHARED_ROWS),
    )


@kernel
def _correct(
    xy: np.ndarray,
    lost_x: np.ndarray,
    lost_y: np.ndarray,
    x_present: np.ndarray,
    y_gaps: np.ndarray,
    fewest: int,
) -> np.ndarray:
    n_x, n_y = xy.shape
    for i in range(n_x):
        for j in range(n_y):
            n = x_present[i] - y_gaps[j] + lost_x[2 * n_x + i, j]
            sum_x = lost_x[i, j]
            sum_y = lost_y[i, j]
            xx = 1 - lost_x[n_x + i, j] - sum_x**2 / n
            yy = 1 - lost_y[i, n_y + j] - sum_y**2 / n
            r = (xy[i, j] - sum_x * sum_y / n) / np.sqrt(xx * yy)
            xy[i, j] = r if n >= fewest and min(xx, yy) > 1e-12 else 0.0
    return xy


def cramers_vs(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """One product of indicators counts every pair's table."""
    x, y = (
        (codes == np.arange(np.fmax.reduce(codes, None, initial=0) + 1)[:, None, None]).astype("f")
        for codes in (a, b)
    )
    counts = x.reshape(-1, a.shape[1]) @ y.reshape(-1, a.shape[1]).T
    return _from_tables(
        counts.reshape(*x.shape[:2], *y.shape[:2]), min(a.shape[1], FEWEST_SHARED_ROWS)
    )


@kernel
def _from_tables(counts: np.ndarray, fewest: int) -> np.ndarray:
    """`counts` is levels × features × levels × features. The innermost loops run over features."""
    x_levels, n_x, y_levels, n_y = counts.shape
    v = np.zeros((n_x, n_y))
    for i in range(n_x):
        x_sizes = np.zeros((x_levels, n_y))
        y_sizes = np.zeros((y_levels, n_y))
        total = v[i]
        for s in range(x_levels):
            for t in range(y_levels):
                for j in range(n_y):
                    x_sizes[s, j] += counts[s, i, t, j]
                    y_sizes[t, j] += counts[s, i, t, j]
        for s in range(x_levels):
            for t in range(y_levels):
                for j in range(n_y):
                    total[j] += np.float64(counts[s, i, t, j]) ** 2 / max(
                        x_sizes[s, j] * y_sizes[t, j], 1
                    )
        for j in range(n_y):
            n = 0.0
            x_used = 0
            y_used = 0
            for s in range(x_levels):
                n = n + x_sizes[s, j]
                x_used = x_used + (x_sizes[s, j] > 0)
            for t in range(y_levels):
                y_used += y_sizes[t, j] > 0
            freedom = min(x_used, y_used) - 1
            total[j] = (
                np.sqrt(max(0.0, total[j] - 1) / freedom) if freedom > 0 and n >= fewest else 0.0
            )
    return v
