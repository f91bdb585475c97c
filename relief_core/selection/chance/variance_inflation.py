"""How much more a noise feature scatters under the real labels than under permuted ones.

This is step 1 of `z_scores.py`. The statistic among neighbours is a weighted sum of diffs, so the
variance that noise gives it is known (Hoeffding 1948): one part comes from each pair's weight, and
one from each row's total.
"""

import numpy as np

from relief_core.runtime.jit import kernel

_WITHOUT_TIES = (8 / 180, 1 / 180)  # `_diff_variances` of evenly spread values, up to a factor


def inflation(parts: np.ndarray, ranks: np.ndarray, nominal: np.ndarray) -> np.ndarray:
    """Return each feature's factor, of at least 1. The first column of `parts` is the real one."""
    n = ranks.shape[1]
    mixes = np.tile(_WITHOUT_TIES, (len(ranks), 1))
    # Any tie or gap lowers the sum of squared ranks. A few make no difference to the mix.
    untied = ~nominal & (np.einsum("ij,ij->i", ranks, ranks) > 0.999 * n * (n * n - 1) / 12)
    if not untied.all():
        mixes[~untied] = _diff_variances(np.sort(ranks[~untied]), nominal[~untied])
    variances = mixes @ parts
    return np.sqrt(np.fmax(1, variances[:, 0] / variances[:, 1:].mean(axis=1).clip(1e-30)))


@kernel
def weight_parts(
    pairs: np.ndarray, links: np.ndarray, likeness: np.ndarray, n_rows: int
) -> np.ndarray:
    """Return two sums of squares for each labelling: of the pairs' weights, and of the rows'."""
    parts = np.zeros((2, likeness.shape[1]))
    for s in range(likeness.shape[1]):
        own = likeness[:, s].copy()
        by_pair = np.zeros(len(pairs))
        by_row = np.zeros(n_rows)
        for query in range(len(links)):
            total = count = 0.0
            for pair in links[query]:
                if pair >= 0:
                    total = total + own[pair]
                    count = count + 1
            mean = total / count
            for pair in links[query]:
                if pair >= 0:
                    by_pair[pair] += own[pair] - mean
                    by_row[pairs[pair, 0] + pairs[pair, 1] - query] += own[pair] - mean
        parts[0, s] = np.square(by_pair).sum()
        parts[1, s] = np.square(by_row).sum()
    return parts


@kernel
def _diff_variances(ordered: np.ndarray, nominal: np.ndarray) -> np.ndarray:
    """Split the variance of each feature's diffs into what a pair adds and what a row does."""
    variances = np.zeros((len(ordered), 2))
    for f in range(len(ordered)):
        x = ordered[f, : np.searchsorted(ordered[f], np.inf)]  # gaps sort last
        n = len(x)
        each = 1 / np.float64(len(x))
        start = 0
        centre = x.sum() * each
        below = 0.0
        mean = row_squares = squares = 0.0
        while start < n:
            stop = start + 1
            value = np.float64(x[start])
            while stop < n and x[stop] == x[start]:
                stop += 1
            share = (stop - start) * each
            to_others = value * (2 * start - n) * each + centre - 2 * below
            to_others = 1 - share if nominal[f] else to_others
            mean = mean + share * to_others
            row_squares = row_squares + share * to_others**2
            squares += share * (to_others if nominal[f] else 2 * (value - centre) ** 2)
            start = stop
            below = below + share * value
        of_row = row_squares - mean**2
        variances[f] = squares - mean**2 - 2 * of_row, of_row
    return variances
