"""Does a feature matter alone?

The statistic is the share of its ranks' variance that the target explains. That is Kruskal and
Wallis's test for classes, Spearman's for a continuous target, and chi-square for categories.
"""

import numpy as np

from relief_core.runtime.jit import inlined, kernel, summing_kernel
from relief_core.selection.chance.moments import Traces


def of_numbers(ranks: np.ndarray, targets: np.ndarray) -> tuple[Traces, np.ndarray]:
    """Return the traces, and the statistic as features × shuffles. A gap has the mean rank."""
    x, (rank, d2, d3, skews) = _unit_vectors(ranks)
    sums = (x @ targets.reshape(len(targets), -1)).reshape(len(x), *targets.shape[1:])
    traces = Traces.of_projection(rank, d2, d3, skews, skews)
    return traces, np.einsum("fcs,fcs->fs", sums, sums)


def of_categories(codes: np.ndarray, targets: np.ndarray) -> tuple[Traces, np.ndarray]:
    """Return the same for nominal features. Rows with a gap are left out."""
    statistics, sums = _by_category(codes, targets)
    return Traces.of_projection(*sums), statistics


@summing_kernel
def _unit_vectors(ranks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Scale each feature to length 1. Also return its Σx², Σx⁴, Σx⁶ and (Σx³)²."""
    x = np.empty_like(ranks)
    sums = np.zeros((4, len(ranks)))
    for f in range(len(ranks)):
        second = third = fourth = sixth = 0.0
        for i in range(ranks.shape[1]):
            x[f, i] = ranks[f, i] if ranks[f, i] == ranks[f, i] else 0
            rank = np.float64(x[f, i])
            second = second + rank**2
            third = third + rank**3
            fourth = fourth + rank**4
            sixth = sixth + rank**6
        if second > 0:
            sums[0, f] = 1
            sums[1, f] = fourth / second**2
            sums[2, f] = sixth / second**3
            sums[3, f] = third**2 / second**3
            factor = np.float32(1 / np.sqrt(second))
            for i in range(ranks.shape[1]):
                x[f, i] *= factor
    return x, sums


@kernel
def _by_category(codes: np.ndarray, targets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    (_, n_columns, n_shuffles) = targets.shape
    flat = targets.reshape(len(targets), -1)
    statistics = np.zeros((len(codes), n_shuffles), np.float32)
    traces = np.zeros((5, len(codes)))
    for f in range(len(codes)):
        present = np.flatnonzero(~np.isnan(codes[f]))
        sizes = np.bincount(codes[f][present].astype(np.int64))
        totals = np.zeros((len(sizes) + 1, flat.shape[1]), np.float32)  # the last is of all levels
        for row in present:
            _add(flat[row], totals[int(codes[f, row])])
        for level in range(len(sizes)):
            _add(totals[level], totals[-1])
        for level in range(len(sizes) + 1 if len(sizes) > 1 else 0):
            share = np.float32(1 / sizes[level] if level < len(sizes) else -1 / len(present))
            for own in totals[level].reshape(n_columns, n_shuffles):
                for s in range(n_shuffles):
                    statistics[f, s] += share * own[s] * own[s]
        if len(sizes) > 1:
            _category_traces(sizes, traces[:, f])
    return statistics, traces


@inlined
def _add(row: np.ndarray, total: np.ndarray) -> None:
    for place in range(len(row)):
        total[place] += row[place]


@inlined
def _category_traces(sizes: np.ndarray, out: np.ndarray) -> None:
    """A's entry is 1 / size within a category, less 1 / n throughout."""
    n = float(sizes.sum())
    rank = len(sizes) - 1.0
    d2 = d3 = cubes = 0.0
    for size in sizes:
        d = 1 / size - 1 / n
        d2 = d2 + size * d**2
        d3 = d3 + size * d**3
        cubes = cubes + size**2 * (d**3 + n**-3)
    out[0] = rank
    out[1] = d2
    out[2] = d3
    out[3] = cubes - 1 / n
    out[4] = d2 - rank**2 / n
