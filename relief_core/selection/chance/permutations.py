"""The permutations of the labels that a study's design allows. Rows are in `Samples.row_order`.

| Study | What is permuted |
|---|---|
| Independent rows | The labels, freely |
| Covariates or an order | The residuals of the target's model by those, within strata |
| Survival | Nothing: the model draws new residuals |
| Groups | The groups' means among the groups, and apart from that what varies within each |
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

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

# With the real labels these make 200, of which the tests' shares of 5% are whole numbers.
N_PERMUTATIONS = 199
_SMALLEST_STRATUM = 6  # units, unless a category has fewer; they can be permuted in 720 ways
_ENOUGH_TO_FLIP = 30  # groups; their signs then have more patterns than any test needs
_MOST_PROBED = 2000  # features in `_depend_within`, which bounds its time
_CELLS_AT_ONCE = 20_000_000  # of permuted targets, which take 80 MB
# Flipping signs has less power than permuting, so `_depend_within` wants clear evidence: each of
# its tests has this level, and the mean Q must be well above chance. Both values are judgements.
_DEPENDENCE_LEVEL = 0.02
_LEAST_MEAN_Q = 1.5  # times its degrees of freedom


class Draws(NamedTuple):
    """The settings of a permutation test."""

    n_permutations: int = N_PERMUTATIONS
    seed: int = 0


@dataclass(frozen=True, eq=False)
class Permutations:
    """The labellings of a test: the real labels first, and then their permutations.

    The target is an orthonormal basis of its columns, in two parts: each group's mean, and what
    varies within the groups. A row without a group is its own.
    """

    between: np.ndarray  # rows × columns
    orders: np.ndarray  # rows × labellings: the row whose group mean it takes
    within: np.ndarray | None = None
    within_orders: np.ndarray | None = None
    signs: np.ndarray | None = None  # rows × labellings, in place of `within_orders`
    drawn: np.ndarray | None = None  # rows × labellings, where the model draws them itself
    is_grouped: bool = False
    model: Regression | None = None  # of the design; then its residuals are permuted

    def __len__(self) -> int:
        return self.orders.shape[1]

    @property
    def is_free(self) -> bool:
        """Whether any row may take any row's label."""
        return self.model is None and not self.is_grouped

    @property
    def are_relabellings(self) -> bool:
        """Whether each row takes another row's label, so that a scorer could learn from them."""
        return self.within is None and self.drawn is None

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
        """Return rows × columns × labellings."""

        def reordered(part: np.ndarray, orders: np.ndarray) -> np.ndarray:
            return part.astype(np.float32)[orders[:, chosen]].transpose(0, 2, 1)

        permuted = reordered(self.between, self.orders)
        if self.drawn is not None:
            permuted = self.drawn[:, None, chosen]
        elif self.within is not None and self.within_orders is not None:
            permuted = permuted + reordered(self.within, self.within_orders)
        elif self.within is not None and self.signs is not None:
            permuted = permuted + self.within[:, :, None] * self.signs[:, None, chosen]
        if self.model is not None and permuted.size:
            # The real residuals are orthogonal to the terms, so the permuted ones must be too.
            columns = permuted.reshape(len(permuted), -1)
            permuted = self.model.refitted(columns).reshape(permuted.shape)
            permuted /= np.linalg.norm(permuted, axis=0).clip(1e-6)
        return np.ascontiguousarray(permuted, np.float32)

    @cached_property
    def repeated(self) -> float:
        """The share of the labellings that equal the real one. No p-value can be lower."""
        alike = [
            np.square(np.tensordot(self.basis, self.targets(batch), (0, 0))).sum(axis=(0, 1))
            for batch in self.batches
        ]
        return float(np.mean(np.concatenate(alike) >= self.basis.shape[1] * (1 - 1e-5)))


@cache_latest
def permutations_of(samples: Samples, draws: Draws) -> Permutations:
    count, seed = draws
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
        return Permutations(basis, orders, drawn=drawn, is_grouped=groups is not None, model=model)
    if groups is None:
        return Permutations(basis, _within(strata, count, rng), model=model)

    # Groups exchange their means. Each group's first row stands for it.
    sizes = np.bincount(groups)
    firsts = np.unique(groups, return_index=True)[1]
    members = sparse.csr_array((np.ones(len(groups)), (groups, np.arange(len(groups)))))
    between = (members @ basis / sizes[:, None])[groups]
    within = basis - between
    donors = _within(_crossed(_size_bands(sizes), strata[firsts]), count, rng)
    orders = firsts[donors][groups]
    grouped = Permutations(between, orders, is_grouped=True, model=model)

    # What varies within a group stays in it.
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
    """Return members × labellings, where each takes the place of one in its own stratum."""
    orders = np.empty((len(strata), count + 1), np.int32)
    orders[:, 0] = np.arange(len(strata))
    permuted = np.argsort(strata + rng.random((count, len(strata))))
    orders[np.argsort(strata, kind="stable"), 1:] = permuted.T
    return orders


def _crossed(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Number the combinations of two sets of codes."""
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
    # Halve each stratum at its median fitted value, down to about √units each.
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
    all_freedom = freedom * len(q)
    critical_mean = max(_LEAST_MEAN_Q, stats.chi2.isf(_DEPENDENCE_LEVEL, all_freedom) / all_freedom)
    critical_largest = stats.chi2.isf(_DEPENDENCE_LEVEL / len(q), freedom)
    return bool(q.mean() > critical_mean * freedom or q.max() > critical_largest)
