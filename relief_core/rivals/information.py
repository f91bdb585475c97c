"""Mutual information between each feature and the target, in nats, with no random jitter.

Few-valued columns are counted. Others use nearest neighbours: Ross (2014) against classes,
Kraskov et al. (2004) against a continuous target. Where distances tie, k grows or shrinks to
the whole tie, so the result depends on neither a seed nor the order of the rows.
"""

import math
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from scipy.special import digamma

from relief_core.base import COUNT, Scorer, Scores
from relief_core.runtime.jit import inlined, kernel
from relief_core.runtime.threads import spans, threaded
from relief_core.samples.samples import Samples

FEW_VALUES = 10  # a rule of thumb: a column with no more distinct values is counted as discrete
_CELLS_PER_TASK = 40_000  # values that one thread sorts and scores at a time
_ROUNDING = 1e-15  # relative to a column's largest value


@dataclass(repr=False, eq=False)
class MutualInformation(Scorer):
    """Score each feature by itself, in nats. That makes it blind to interactions.

    Parameters
    ----------
    n_neighbors : int, default=3
    n_features_to_select : int, float or None, default=10
        A count, a share, or None for all that the method ranks.
    nominal : names, positions, a mask or "all", default=None
        Columns to read as categories, besides those of text.

    Examples
    --------
    >>> scorer = MutualInformation(n_features_to_select=2).fit(load_example("wine"))
    >>> scorer.get_feature_names_out().tolist()
    ['flavanoids', 'proline']
    """

    n_neighbors: int = 3

    _parameter_constraints: ClassVar = Scorer._parameter_constraints | {"n_neighbors": [COUNT]}

    def _weigh(self, samples: Samples) -> Scores:
        return Scores.by_weight(mutual_information(samples, self.n_neighbors), samples)


def mutual_information(samples: Samples, n_neighbors: int = 3) -> np.ndarray:
    """Score each feature on the rows where it is present, times their share.

    Several labels give the mean over the labels.
    """
    target = samples.target
    n = samples.n_rows
    targets = np.ascontiguousarray(
        (target.values[:, None] if target.has_classes else target.matrix).T, float
    )
    psi = digamma(np.arange(n + 2).clip(1))

    def score(span: slice) -> np.ndarray:
        columns = np.ascontiguousarray(samples.values[:, span].T, float)
        order = np.argsort(columns)
        ordered = np.take_along_axis(columns, order, axis=1)
        continuous = target.is_quantity
        return _score(ordered, order, samples.nominal[span], targets, continuous, n_neighbors, psi)

    blocks = spans(samples.n_features, max(1, _CELLS_PER_TASK // n))
    return np.hstack(list(threaded(score, blocks))).mean(axis=0)


@kernel
def _score(
    ordered: np.ndarray,
    order: np.ndarray,
    nominal: np.ndarray,
    targets: np.ndarray,
    continuous: bool,
    k: int,
    psi: np.ndarray,
) -> np.ndarray:
    scores = np.zeros((len(targets), len(ordered)))
    for f in range(len(ordered)):
        n = np.sum(~np.isnan(ordered[f]))
        x = ordered[f, :n]
        if n < 2 or x[0] == x[-1]:
            continue
        levels = np.zeros(n, np.int64)
        for i in range(1, n):
            levels[i] = levels[i - 1] + (x[i] != x[i - 1])
        discrete = nominal[f] or levels[-1] < min(FEW_VALUES, n // 2)
        for t in range(len(targets)):
            y = targets[t][order[f, :n]]
            if not continuous:
                classes = y.astype(np.int64)
                nats = _plug_in(levels, classes) if discrete else _ross(x, classes, k, psi)
            elif discrete:
                by_y = np.argsort(y)
                nats = _ross(y[by_y], levels[by_y], k, psi)
            else:
                nats = _kraskov(x, y, k, psi)
            scores[t, f] = max(0.0, nats) * n / ordered.shape[1]
    return scores


@kernel
def _plug_in(levels: np.ndarray, classes: np.ndarray) -> float:
    """Estimate it from the table of counts. `levels` is sorted."""
    n = len(levels)
    sizes = np.bincount(classes)
    within = np.zeros(len(sizes), np.int64)
    total = 0.0
    start = 0
    for i in range(n):
        within[classes[i]] += 1
        if i + 1 == n or levels[i + 1] != levels[i]:
            for c in classes[start : i + 1]:
                if within[c]:
                    expected = (i + 1 - start) * sizes[c] / n
                    total += float(within[c]) * math.log(within[c] / expected)
                    within[c] = 0
            start = i + 1
    return total / n


@kernel
def _ross(x: np.ndarray, classes: np.ndarray, k: int, psi: np.ndarray) -> float:
    """Ross's estimate. `x` is sorted. A row alone in its class is left out."""
    sizes = np.bincount(classes)
    if (sizes == 1).any():
        paired = sizes[classes] > 1
        x = x[paired]
        classes = classes[paired]
        sizes[sizes == 1] = 0
    n = len(x)
    if n == 0:
        return 0.0
    slack = 4 * _ROUNDING * max(abs(x[0]), abs(x[-1]))
    ends = np.cumsum(sizes)
    by_class = np.empty(n)
    free = ends - sizes
    for i in range(n):
        by_class[free[classes[i]]] = x[i]
        free[classes[i]] += 1
    total = 0.0
    for c in range(len(sizes)):
        own = by_class[ends[c] - sizes[c] : ends[c]]
        own_k = min(k, len(own) - 1)
        first = own_low = own_high = low = high = 0
        for value in own:
            # The window of k neighbours, and so both ends of its reach, only move right.
            while first + own_k + 1 < len(own) and (
                own[first + own_k + 1] - value < value - own[first]
            ):
                first += 1
            reach = max(value - own[first], own[first + own_k] - value) + slack
            own_low, own_high = _advance(own, own_low, own_high, value, reach)
            low, high = _advance(x, low, high, value, reach)
            total += psi[own_high - own_low - 1] - psi[high - low - 1] - psi[len(own)]
    return psi[n] + total / n


@inlined
def _advance(x: np.ndarray, low: int, high: int, value: float, reach: float) -> tuple[int, int]:
    while value - x[low] > reach:
        low += 1
    while high < len(x) and x[high] - value <= reach:
        high += 1
    return low, high


@kernel
def _kraskov(x: np.ndarray, y: np.ndarray, k: int, psi: np.ndarray) -> float:
    """Kraskov's estimate. `x` is sorted. Both variables are measured in standard deviations."""
    n = len(x)
    k = min(k, len(x) - 1)
    if y.min() == y.max():
        return 0.0
    x = x / x.std()
    y = y / y.std()
    slack = 4 * _ROUNDING * max(np.abs(x).max(), np.abs(y).max())
    sorted_y = y[np.argsort(y)]
    nearest = np.empty(k)
    total = 0.0
    for i in range(n):
        nearest[:] = np.inf
        for step in (-1, 1):
            j = i + step
            while 0 <= j < n and abs(x[j] - x[i]) < nearest[-1]:
                distance = max(abs(x[j] - x[i]), abs(y[j] - y[i]))
                place = k - 1
                if distance < nearest[-1]:
                    while place and nearest[place - 1] > distance:
                        nearest[place] = nearest[place - 1]
                        place -= 1
                    nearest[place] = distance
                j += step
        reach = max(nearest[-1] - slack, slack)
        low = np.searchsorted(x, x[i] - reach)
        high = np.searchsorted(x, x[i] + reach)
        in_y = np.searchsorted(sorted_y, y[i] + reach) - np.searchsorted(sorted_y, y[i] - reach)
        in_both = 0
        for j in range(low, high):
            in_both += abs(y[j] - y[i]) < reach
        total += psi[in_both] - psi[high - low] - psi[in_y]
    return psi[n] + total / n
