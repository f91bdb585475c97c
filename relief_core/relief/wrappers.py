"""Wrappers that run a Relief variant many times, to find interactions among many features."""

from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import ceil
from numbers import Real
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from relief_core.base import COUNT, SEED, Scorer, Scores
from relief_core.relief.estimators import ReliefBase, ReliefF
from relief_core.runtime.cache import cached
from relief_core.runtime.private_imports import Interval
from relief_core.runtime.progress import steps, steps_of
from relief_core.samples.samples import Samples


class Fit(NamedTuple):
    """One run of the inner estimator, on some columns."""

    estimator: "ReliefBase | Wrapper"
    columns: np.ndarray
    weights: np.ndarray


@dataclass(repr=False, eq=False)
class Wrapper(Scorer):
    """Runs its `estimator` many times. A new wrapper implements `_fits` and `_weigh`."""

    estimator: "ReliefBase | Wrapper | None" = None

    _parameter_constraints: ClassVar = Scorer._parameter_constraints | {
        "estimator": [ReliefBase, None]
    }

    @property
    def inner(self) -> "ReliefBase | Wrapper":
        return ReliefF() if self.estimator is None else self.estimator

    @property
    def fixed_task(self) -> str | None:
        return self.inner.fixed_task

    def set_params(self, **params: Any) -> Self:
        self.estimator = self.inner
        return super().set_params(**params)

    def typed(self, samples: Samples) -> Samples:
        return self.inner.typed(super().typed(samples))

    def for_typed_samples(self) -> Self:
        return replace(self, nominal=None, estimator=self.inner.for_typed_samples())

    @property
    def learns_distance(self) -> bool:
        """Whether the labels affect which rows are near."""
        return True

    @cached
    def fits(self, samples: Samples) -> list[Fit]:
        return list(self._fits(self.typed(samples)))

    def tested_fits(self, samples: Samples) -> list[Fit]:
        """Return the fits among whose neighbours the features are tested against chance."""
        return self.fits(samples)[-1:]

    @abstractmethod
    def _fits(self, samples: Samples) -> Iterator[Fit]: ...

    def _fit(self, samples: Samples, columns: np.ndarray, given: Any = None) -> Fit:
        given = variant_of(self).distance_weights if given is None else given
        if np.ndim(given) and len(given) == samples.n_features:
            given = np.asarray(given)[columns]
        inner = self.inner.for_typed_samples()
        inner = with_variant(inner, replace(variant_of(inner), distance_weights=given))
        return Fit(inner, columns, inner.scores(samples.select(columns).uncached()).weights)


def variant_of(scorer: Scorer) -> Any:
    """Return the scorer itself, or the one inside all of its wrappers."""
    return variant_of(scorer.inner) if isinstance(scorer, Wrapper) else scorer


def with_variant(scorer: Scorer, variant: Scorer) -> Any:
    """Return the same wrappers around another variant."""
    if isinstance(scorer, Wrapper):
        return replace(scorer, estimator=with_variant(scorer.inner, variant))
    return variant


@dataclass(repr=False, eq=False)
class TuRF(Wrapper):
    """Drop the worst features, refit, repeat (Moore and White 2007).

    A dropped feature keeps the weight of its last round. Rounds are not comparable, so sort by
    `ranking_`, not by weight.

    Parameters
    ----------
    estimator : a Relief variant, default=None
        None is `ReliefF()`.
    drop : float, default=0.2
        The share dropped in each round.
    n_survivors : int, default=None
        Where to stop. None is a tenth of the features, but at least 10, or half.
    n_features_to_select : int, float or None, default=10
        A count, a share, or None for all that the method ranks.
    nominal : names, positions, a mask or "all", default=None
        Columns to read as categories, besides those of text.

    Examples
    --------
    >>> scorer = TuRF(n_features_to_select=2).fit(load_example("xor"))
    >>> scorer.get_feature_names_out().tolist()
    ['x1', 'x2']
    """

    drop: float = 0.2
    n_survivors: int | None = None

    _parameter_constraints: ClassVar = Wrapper._parameter_constraints | {
        "estimator": [ReliefBase, Wrapper, None],
        "drop": [Interval(Real, 0, 1, closed="neither")],
        "n_survivors": [COUNT, None],
    }

    def _fits(self, samples: Samples) -> Iterator[Fit]:
        alive = np.flatnonzero(samples.bounds.varying)
        sizes = [len(alive)] if len(alive) else []
        fewest = max(2, min(10, ceil(len(alive) / 2)))
        last = self.n_survivors or max(ceil(len(alive) / 10), fewest)
        while sizes and sizes[-1] > last:
            sizes.append(max(last, sizes[-1] - max(1, int(self.drop * sizes[-1]))))
        for size in steps(sizes):
            fit = self._fit(samples, np.sort(alive[:size]))
            alive = fit.columns[np.argsort(-fit.weights, kind="stable")]
            yield fit

    def _weigh(self, samples: Samples) -> Scores:
        weights = np.zeros(samples.n_features)
        order = np.argsort(~samples.bounds.varying, kind="stable")
        n_survivors = 0
        for fit in self.fits(samples):
            n_survivors = len(fit.columns)
            weights[fit.columns] = fit.weights
            order[:n_survivors] = fit.columns[np.argsort(-fit.weights, kind="stable")]
        return Scores(weights, order, n_survivors, samples.n_features)


@dataclass(repr=False, eq=False)
class VLSRelief(Wrapper):
    """Score random subsets of features, and keep each one's best (Eppstein and Haake 2008).

    Parameters
    ----------
    estimator : a Relief variant, default=None
        None is `ReliefF()`.
    subset_size : int, default=None
        At most this many features at once. None is a fifth of them, but at least 10.
    n_rounds : int, default=20
        Each round splits all the features into subsets, so each is scored this often.
    random_state : int or None, default=0
    n_features_to_select : int, float or None, default=10
        A count, a share, or None for all that the method ranks.
    nominal : names, positions, a mask or "all", default=None
        Columns to read as categories, besides those of text.

    Examples
    --------
    >>> scorer = VLSRelief(n_features_to_select=2).fit(load_example("xor"))
    >>> scorer.get_feature_names_out().tolist()
    ['x1', 'x2']
    """

    subset_size: int | None = None
    n_rounds: int = 20
    random_state: int | None = 0

    _parameter_constraints: ClassVar = Wrapper._parameter_constraints | {
        "subset_size": [COUNT, None],
        "n_rounds": [COUNT],
        "random_state": [SEED, None],
    }

    @property
    def learns_distance(self) -> bool:
        return self.inner.learns_distance

    def tested_fits(self, samples: Samples) -> list[Fit]:
        return self.fits(samples)

    def _fits(self, samples: Samples) -> Iterator[Fit]:
        rng = np.random.default_rng(self.random_state)
        features = samples.in_column_order(np.flatnonzero(samples.bounds.varying))
        subset_size = self.subset_size or max(10, ceil(len(features) / 5))
        n_subsets = ceil(len(features) / subset_size)
        n_rounds = self.n_rounds if n_subsets > 1 else n_subsets
        subsets = (
            np.sort(subset)
            for _ in range(n_rounds)
            for subset in np.array_split(rng.permutation(features), n_subsets)
        )
        return (self._fit(samples, subset) for subset in steps_of(subsets, n_rounds * n_subsets))

    def _weigh(self, samples: Samples) -> Scores:
        weights = np.where(samples.bounds.varying, -np.inf, 0.0)
        for fit in self.fits(samples):
            weights[fit.columns] = np.maximum(weights[fit.columns], fit.weights)
        return Scores.by_weight(weights, samples)


@dataclass(repr=False, eq=False)
class IterRelief(Wrapper):
    """Feed the rounds' mean positive weights back as distance weights, until the weights settle.

    Parameters
    ----------
    estimator : a Relief variant, default=None
        None is `ReliefF()`.
    max_rounds : int, default=10
    tolerance : float, default=0.01
        Settled means that no weight moved by more than this share of the largest.
    n_features_to_select : int, float or None, default=10
        A count, a share, or None for all that the method ranks.
    nominal : names, positions, a mask or "all", default=None
        Columns to read as categories, besides those of text.

    Examples
    --------
    >>> scorer = IterRelief(n_features_to_select=2).fit(load_example("xor"))
    >>> scorer.get_feature_names_out().tolist()
    ['x1', 'x2']
    """

    max_rounds: int = 10
    tolerance: float = 0.01

    _parameter_constraints: ClassVar = Wrapper._parameter_constraints | {
        "max_rounds": [COUNT],
        "tolerance": [Interval(Real, 0, None, closed="left")],
    }

    def tested_fits(self, samples: Samples) -> list[Fit]:
        """Add the first fit, as the last one's neighbours hardly differ in the best features."""
        first, *later = self.fits(samples)
        return [first, *later[-1:]]

    def _fits(self, samples: Samples) -> Iterator[Fit]:
        columns = np.arange(samples.n_features)
        weights = np.zeros(samples.n_features)
        importance: np.ndarray | None = None
        for _ in steps(range(self.max_rounds)):
            fit = self._fit(samples, columns, importance)
            yield fit
            if np.abs(fit.weights - weights).max() <= self.tolerance * np.abs(fit.weights).max():
                return
            # The latest round alone would swing: what counts most in the distance differs least.
            weights = fit.weights
            positive = np.maximum(fit.weights, 0)
            shares = positive / (positive.sum() or 1)
            importance = shares if importance is None else shares + importance

    def _weigh(self, samples: Samples) -> Scores:
        return Scores.by_weight(self.fits(samples)[-1].weights, samples)
