"""How alike two features are, on the rows where both are present.

Pearson's or Spearman's r between numbers, Cramér's V between categories, and the correlation
ratio between one of each.
"""

from typing import NamedTuple

import numpy as np

from relief_core.runtime.jit import kernel
from relief_core.samples.ranking import rank_rows
from relief_core.samples.samples import Samples
from relief_core.selection.association_products import FEWEST_SHARED_ROWS, cramers_vs, pearsons

CORRELATIONS = ("pearson", "spearman")
_MOST_INDICATED = 8  # levels; with more, products of indicators cost more than counting


class Profiles(NamedTuple):
    """Features × rows. Numbers are centred and of length 1; categories count from 0."""

    values: np.ndarray
    nominal: np.ndarray
    special: np.ndarray  # nominal or with gaps, so that a dot product is not their r
    ranked: bool

    def take(self, chosen: np.ndarray | slice) -> "Profiles":
        return Profiles(
            self.values[chosen], self.nominal[chosen], self.special[chosen], self.ranked
        )


def profiles(samples: Samples, features: np.ndarray, correlation: str = "pearson") -> Profiles:
    values = np.ascontiguousarray(samples.columns(features).T)
    nominal = samples.nominal[features]
    codes = rank_rows(values[nominal], np.ones(nominal.sum(), bool))
    if correlation == "spearman":
        values = rank_rows(values, nominal).astype(float)
    present = samples.n_rows - samples.bounds.missing[features]
    add = np.sum if (present == samples.n_rows).all() else np.nansum
    values -= (add(values, axis=1) / present.clip(1))[:, None]
    lengths = np.sqrt(add(values * values, axis=1))
    values /= np.where(samples.bounds.varying[features], lengths, np.inf)[:, None]
    values[nominal] = codes
    return Profiles(
        values, nominal, nominal | (present < samples.n_rows), correlation == "spearman"
    )


def associations(a: Profiles, b: Profiles) -> np.ndarray:
    """Signed r for each pair. It is 0 where either feature is constant."""
    if not (a.special.any() or b.special.any()):
        return (a.values @ b.values.T).round(12)  # so that a copy has r = 1 exactly
    r = np.zeros((len(a.values), len(b.values)))
    todo = np.ones((len(a.values), len(b.values)), bool)
    for is_kind, at_once in ((_is_plain_number, pearsons), (_has_few_levels, cramers_vs)):
        own = is_kind(a)
        other = is_kind(b)
        if own.any() and other.any():
            cells = slice(None) if own.all() and other.all() else np.ix_(own, other)
            r[cells] = at_once(a.values[own], b.values[other])
            todo[cells] = False
    if todo.any():
        orders = [np.argsort(each.values[:, : None if a.ranked else 0]) for each in (a, b)]
        _pair_by_pair(a, b, *orders, todo, r)
    return r.round(12)


def _is_plain_number(features: Profiles) -> np.ndarray:
    """Ranks with gaps must be made anew for each pair."""
    return ~(features.special if features.ranked else features.nominal)


def _has_few_levels(features: Profiles) -> np.ndarray:
    return features.nominal & (np.fmax.reduce(features.values, axis=1, initial=0) < _MOST_INDICATED)


@kernel
def _pair_by_pair(
    a: Profiles,
    b: Profiles,
    a_orders: np.ndarray,
    b_orders: np.ndarray,
    todo: np.ndarray,
    r: np.ndarray,
) -> None:
    n_rows = a.values.shape[1]
    x = np.empty(n_rows)
    y = np.empty(n_rows)
    ranks = np.empty((2, n_rows))
    for i in range(len(r)):
        for j in range(r.shape[1]):
            if not todo[i, j]:
                continue
            own = a.values[i]
            other = b.values[j]
            n = 0
            if a.ranked and not a.nominal[i]:
                own = _shared_ranks(a.values[i], a_orders[i], b.values[j], ranks[0])
            if a.ranked and not b.nominal[j]:
                other = _shared_ranks(b.values[j], b_orders[j], a.values[i], ranks[1])
            for row in range(n_rows):
                x[n] = own[row]
                y[n] = other[row]
                n += not np.isnan(x[n] + y[n])
            if n < min(n_rows, FEWEST_SHARED_ROWS):
                r[i, j] = 0
            elif a.nominal[i] and b.nominal[j]:
                r[i, j] = _cramers_v(x[:n].astype(np.int64), y[:n].astype(np.int64))
            elif a.nominal[i] or b.nominal[j]:
                codes, numbers = (x[:n], y[:n]) if a.nominal[i] else (y[:n], x[:n])
                r[i, j] = _correlation_ratio(codes.astype(np.int64), numbers)
            else:
                r[i, j] = _pearson(x[:n], y[:n])


@kernel
def _shared_ranks(
    x: np.ndarray, order: np.ndarray, other: np.ndarray, out: np.ndarray
) -> np.ndarray:
    """The ranks of x among the rows where the other is present too. `order` sorts x."""
    out[:] = np.nan
    start = below = 0
    while start < len(x) and not np.isnan(x[order[start]]):
        stop = start
        tied = 0
        while stop < len(x) and x[order[stop]] == x[order[start]]:
            tied += not np.isnan(other[order[stop]])
            stop += 1
        for place in range(start, stop):
            out[order[place]] = below + tied / 2
        start = stop
        below = below + tied
    return out


@kernel
def _pearson(x: np.ndarray, y: np.ndarray) -> float:
    n = len(x)
    sum_x = 0.0
    sum_y = 0.0
    xx = 0.0
    yy = 0.0
    xy = 0.0
    for i in range(n):
        dx = x[i] - x[0]
        dy = y[i] - y[0]
        sum_x = sum_x + dx
        sum_y = sum_y + dy
        xx = xx + dx * dx
        yy = yy + dy * dy
        xy = xy + dx * dy
    spread = (xx - sum_x**2 / n) * (yy - sum_y**2 / n)
    return (xy - sum_x * sum_y / n) / np.sqrt(spread) if spread > 0 else 0.0


@kernel
def _correlation_ratio(codes: np.ndarray, numbers: np.ndarray) -> float:
    if numbers.min() == numbers.max():
        return 0.0
    centred = numbers - numbers.mean()
    between = np.bincount(codes, centred) ** 2 / np.maximum(np.bincount(codes), 1)
    return np.sqrt(between.sum() / (centred**2).sum())


@kernel
def _cramers_v(x: np.ndarray, y: np.ndarray) -> float:
    x_sizes = np.bincount(x)
    y_sizes = np.bincount(y)
    freedom = min(np.count_nonzero(x_sizes), np.count_nonzero(y_sizes)) - 1
    cells = x * len(y_sizes) + y
    counts = np.bincount(cells)
    total = 0.0
    for i in range(len(x)):
        total += counts[cells[i]] / (x_sizes[x[i]] * y_sizes[y[i]])
    return np.sqrt(max(0.0, total - 1) / freedom) if freedom else 0.0
