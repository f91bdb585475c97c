"""The shuffles of the labels that a study's design allows. Rows are in `Samples.row_order`."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse, stats

from relief_core.runtime.cache import cache_latest
from relief_core.runtime.threads import spans
from relief_core.samples.design import target_model
from relief_core.samples.linear import orthonormal
from relief_core.samples.samples import Samples
from relief_core.samples.targets.base import Regression
from relief_core.selection.chance.moments import Traces
from relief_core.selection.chance.ranks import ranks_of

_SMALLEST_STRATUM = 6  # units, unless a category has fewer
_ENOUGH_TO_FLIP = 30  # groups; their signs then have more patterns than any test needs
_MOST_PROBED = 2000  # features
_CELLS_AT_ONCE = 20_000_000


@dataclass(frozen=True, eq=False)
class Permutations:
    """The first shuffle is the real labels.

    The target is an orthonormal basis of its columns, in two parts: each group's mean, and what
    varies within the groups. A row without a group is its own.
    """

    between: np.ndarray  # rows × columns
    orders: np.ndarray  # rows × shuffles: the row whose group mean it takes
    within: np.ndarray | None = None
    within_orders: np.ndarray | None = None
    signs: np.ndarray | None = None  # rows × shuffles, in place of `within_orders`
    drawn: np.ndarray | None = None  # rows × shuffles, where the model draws them itself
    is_grouped: bool = False
    model: Regression | None = None  # of the design; then its residuals are shuffled

    def __len__(self) -> int:
        return self.orders.shape[1]

    @property
    def is_free(self) -> bool:
        """Whether any row may take any row's label."""
        return self.model is None and not self.is_grouped

    @cached_property
    def basis(self) -> np.ndarray:
        return self.between if self.within is None else self.between + self.within

    @cached_property
    def traces(self) -> Traces:
        return Traces.of_basis(self.basis)

    @property
    def batches(self) -> list[slice]:
        return spans(len(self), max(1, _CELLS_AT_ONCE // max(1, self.basis.size)))

    def targets(self, chosen: slice) -> np.ndarray:
        """Return rows × columns × shuffles."""

        def permuted(part: np.ndarray, orders: np.ndarray) -> np.ndarray:
            return part.astype(np.float32)[orders[:, chosen]].transpose(0, 2, 1)

        shuffled = permuted(self.between, self.orders)
        if self.drawn is not None:
            shuffled = self.drawn[:, None, chosen]
        elif self.within is not None and self.within_orders is not None:
            shuffled = shuffled + permuted(self.within, self.within_orders)
        elif self.within is not None and self.signs is not None:
            shuffled = shuffled + self.within[:, :, None] * self.signs[:, None, chosen]
        if self.model is not None and shuffled.size:
            # The real residuals are orthogonal to the terms, so the shuffled ones must be too.
            shuffled = self.model.refitted(shuffled.reshape(len(shuffled), -1)).reshape(
                shuffled.shape
            )
            shuffled /= np.linalg.norm(shuffled, axis=0).clip(1e-6)
        return np.ascontiguousarray(shuffled, np.float32)

    @cached_property
    def repeated(self) -> float:
        """The share of the shuffles that only repeat the labels. No p-value can be lower."""
        alike = [
            np.square(np.tensordot(self.basis, self.targets(batch), (0, 0))).sum(axis=(0, 1))
            for batch in self.batches
        ]
        return float(np.mean(np.concatenate(alike) >= self.basis.shape[1] * (1 - 1e-5)))


@cache_latest
def permutations_of(samples: Samples, count: int, seed: int) -> Permutations:
    ranks = ranks_of(samples)
    rng = np.random.default_rng(seed)
    model = target_model(samples)
    columns = samples.target.to_test[ranks.row_order]
    if model is None:
        basis = orthonormal(columns - columns.mean(axis=0))
        strata = np.zeros(samples.n_rows, int)
    else:
        basis = orthonormal(model.refitted(model.residuals), np.sqrt(samples.n_rows))
        strata = _strata(samples, model)
    groups = None if samples.groups is None else pd.factorize(samples.groups[ranks.row_order])[0]
    if model is not None and model.draw and basis.size:
        if groups is None:
            drawn = model.draw(count, rng)
        else:  # the model's rows are independent, so whole groups change their sign instead
            drawn = basis * rng.choice([-1, 1], (groups.max() + 1, count))[groups]
        orders = _within(strata, count, rng)
        drawn = np.hstack([basis, drawn])
        return Permutations(
            basis, orders, drawn=drawn, is_grouped=samples.groups is not None, model=model
        )
    if groups is None:
        return Permutations(basis, _within(strata, count, rng), model=model)
    sizes = np.bincount(groups)
    leaders = np.unique(groups, return_index=True)[1]
    members = sparse.csr_array((np.ones(len(groups)), (groups, np.arange(len(groups)))))
    between = (members @ basis / sizes[:, None])[groups]
    within = basis - between
    donors = _within(_crossed(_size_bands(sizes), strata[leaders]), count, rng)
    orders = leaders[donors][groups]
    grouped = Permutations(between, orders, is_grouped=True, model=model)
    varying = members @ np.square(within).sum(axis=1) > 1e-12
    if not varying.any():
        return grouped
    if varying.sum() < _ENOUGH_TO_FLIP and not _depend_within(samples, members[varying], within):
        within_orders = _within(_crossed(groups, strata), count, rng)
        return replace(grouped, within=within, within_orders=within_orders)
    # Turning a whole group's pattern over keeps any dependence among its rows, in any row order.
    signs = np.column_stack([np.ones(len(sizes)), rng.choice([-1, 1], (len(sizes), count))])
    return replace(grouped, within=within, signs=signs.astype(np.int8)[groups])


def _within(strata: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """Return members × shuffles, where each takes the place of one in its own stratum."""
    orders = np.empty((len(strata), count + 1), np.int32)
    orders[:, 0] = np.arange(len(strata))
    permuted = np.argsort(strata + rng.random((count, len(strata))))
    orders[np.argsort(strata, kind="stable"), 1:] = permuted.T
    return orders


def _crossed(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return pd.factorize(first * (second.max() + 1) + second)[0]


def _size_bands(sizes: np.ndarray) -> np.ndarray:
    """Only groups of like size swap labels, or a class of small groups would stand out."""
    floors = [sizes.min()]
    for size in np.unique(sizes):
        if size >= 2 * floors[-1]:
            floors.append(size)
    return np.searchsorted(floors, sizes, side="right")


def _strata(samples: Samples, model: Regression) -> np.ndarray:
    """Rows swap residuals only where the design expects a like target, as they are alike there.

    Categories are kept apart too, as long as most rows keep a partner.
    """
    strata = np.zeros(samples.n_rows, int)
    units = samples.units[samples.row_order]
    if samples.covariates is not None:
        values, encoding = samples.covariates
        for column in filter(encoding.nominal.__getitem__, np.argsort(encoding.names)):
            own = pd.factorize(values[samples.row_order, column], use_na_sentinel=False)[0]
            finer = _crossed(strata, own)
            if (np.bincount(finer)[finer] > 1).mean() > 0.5:
                strata = finer
    largest = max(2 * _SMALLEST_STRATUM, 2 * np.sqrt(len(np.unique(units))))
    waiting = [np.flatnonzero(strata == each) for each in range(strata.max() + 1)]
    while waiting:
        rows = waiting.pop()
        if len(np.unique(units[rows])) >= largest:
            widest = model.fitted[rows].var(axis=0).round(9).argmax()
            fitted = model.fitted[rows, widest].round(7)
            upper = stats.rankdata(fitted) > (len(rows) + 1) / 2
            if upper.any():
                strata[rows[upper]] = strata.max() + 1
                waiting += [rows[upper], rows[~upper]]
    return strata


def _depend_within(samples: Samples, members: sparse.csr_array, within: np.ndarray) -> bool:
    """Whether groups disagree on a feature's slope by more than independent rows would.

    A series of visits does, as its features and its labels both come in runs. This is Cochran's
    Q, on the mean over the features and on the largest.
    """
    numeric = samples.column_order[~samples.nominal[samples.column_order]][:_MOST_PROBED]
    values = np.nan_to_num(ranks_of(samples).of(numeric)).T.astype(float)
    y = within[:, np.square(within).sum(axis=0).argmax()]
    sizes = members.sum(axis=1)
    spread = (members @ values**2 - (members @ values) ** 2 / sizes[:, None]).sum(axis=0)
    weights = members @ y**2
    sums = members @ (y[:, None] * values[:, spread > 1e-6])
    freedom = (weights > 1e-12).sum() - 1
    if freedom < 1 or not sums.size:
        return False
    apart = sums - np.outer(weights, sums.sum(axis=0) / weights.sum())
    q = (1 / weights.clip(1e-12)) @ apart**2 * (sizes - 1).sum() / spread[spread > 1e-6]
    on_average = max(1.5, stats.chi2.isf(0.02, freedom * len(q)) / freedom / len(q))
    return bool(q.mean() > on_average * freedom or q.max() > stats.chi2.isf(0.02 / len(q), freedom))
