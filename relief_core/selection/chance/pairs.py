"""Does a feature matter in a pair?

Neighbours lose an interaction once noise fills the distance, and a scan of all pairs does not.
Each pair on its short list gets a score test against the model in which the two features add up.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import special

from relief_core.runtime.cache import cached
from relief_core.runtime.progress import uncounted
from relief_core.samples.adjustment import natural_spline
from relief_core.samples.design import target_model
from relief_core.samples.linear import orthonormal, residuals
from relief_core.samples.samples import Samples
from relief_core.samples.targets.base import Regression
from relief_core.selection.chance.pair_screen import contrasts, screen
from relief_core.selection.chance.ranks import ranks_of

MOST_SCANNED = 5e9  # rows × features²
N_BEST = 300  # in a larger table, so many by weight are scanned among themselves
_MOST_TESTED = 50
_MOST_MAIN_EFFECTS = 8
_MOST_LEVELS = 12
_ROWS_PER_TERM = 10
_ROWS_PER_KNOT = 40
_MOST_KNOTS = 7
_STRONG = 0.02  # the share of the target's variance from which a main effect is fitted
_MOST_TERMS = 100  # of the main effects, over all classes
_MARGIN = 0.6


@dataclass(frozen=True, eq=False)
class Pairs:
    """The pairs that were tested, the likeliest first."""

    features: np.ndarray  # pairs × 2
    p_values: np.ndarray
    p_family: np.ndarray  # by Bonferroni, for all pairs of the table
    gains: np.ndarray  # of the variance that the two leave when added up, the share explained
    n_features: int
    is_whole: bool = True  # whether all features were scanned

    @classmethod
    def none(cls, n_features: int) -> "Pairs":
        return cls(np.empty((0, 2), np.intp), np.empty(0), np.empty(0), np.empty(0), n_features)

    @property
    def by_feature(self) -> np.ndarray:
        """The family-wise p-value of each feature's best pair."""
        p_values = np.ones(self.n_features)
        np.minimum.at(p_values, self.features, self.p_family[:, None])
        return p_values


def is_within_reach(samples: Samples) -> bool:
    return samples.n_rows * float(samples.bounds.varying.sum()) ** 2 <= MOST_SCANNED


@cached
def scan_pairs(samples: Samples, among: np.ndarray | None, settled: np.ndarray | None) -> Pairs:
    """Scan all features, or else those given. The correction is for all pairs either way.

    A pair of two `settled` features is not tested, since it could add nothing to a list.
    """
    varying = samples.bounds.varying
    is_open = varying if settled is None else varying & ~settled
    if not is_open.any() or varying.sum() < 2 or samples.n_rows < 2 * _ROWS_PER_TERM:
        return Pairs.none(samples.n_features)
    n_tests = int(varying.sum()) * (int(varying.sum()) - 1)  # two for each pair
    pairs, fitted, strong = _shortlist(samples, among, n_tests)
    pairs = pairs[is_open[pairs].any(axis=1)]
    additive = _Additive(samples, fitted)
    with uncounted():
        outcomes = [
            additive.test(pair, bool(np.isin(pair, strong).any()), n_tests) for pair in pairs
        ]
    p_values, gains = np.reshape(outcomes, (-1, 2)).T
    order = np.argsort(p_values, kind="stable")
    p_family, p_values = (np.minimum(1, p_values[order] * factor) for factor in (n_tests, 2))
    return Pairs(pairs[order], p_values, p_family, gains[order], samples.n_features, among is None)


@cached
def _shortlist(
    samples: Samples, among: np.ndarray | None, n_tests: int
) -> tuple[np.ndarray, list[int], np.ndarray]:
    """Return the pairs worth testing, the main effects to fit, and the strong ones beside those."""
    varying = np.flatnonzero(samples.bounds.varying)
    n = samples.n_rows
    features = samples.in_column_order(varying if among is None else np.intersect1d(among, varying))
    both, are_few = contrasts(ranks_of(samples), features)
    additive = _Additive(samples, [])
    places = list[int]()
    most_terms = additive.terms.shape[1] + min(
        n // _ROWS_PER_TERM, _MOST_TERMS // samples.target.n_outputs
    )
    while True:
        errors = additive.errors()
        strengths = np.square(both @ errors.astype(np.float32)).sum(axis=(0, 2), dtype=float) / n**2
        strengths[places] = 0
        is_chance = strengths.max() * n < special.chdtri(
            2 * errors.shape[1] or 1, 0.01 / len(features)
        )
        if is_chance or additive.terms.shape[1] >= most_terms or len(places) == _MOST_MAIN_EFFECTS:
            break
        places.append(int(strengths.argmax()))
        additive.add(features[places[-1]])
    errors = (
        errors[:, : max(2, int(MOST_SCANNED / n / len(features) ** 2))] if errors.size else errors
    )
    if len(features) * (len(features) - 1) <= 2 * _MOST_TESTED or not errors.size:
        pairs = np.array(
            list(combinations(range(len(features) * bool(errors.size)), 2)), int
        ).reshape(-1, 2)
        products = both[:, None, pairs[:, 0]] * both[:, pairs[:, 1]]
        statistics = np.square(products @ errors).sum(axis=(0, 1, 3)) / n
    else:
        pairs, statistics = screen(both, are_few, errors)
    # The screen's statistic is rough, so a pair is tested well below what it would need.
    needed = _MARGIN * special.chdtri(errors.shape[1] or 1, 0.01 / n_tests)
    pairs = features[pairs[statistics >= needed][:_MOST_TESTED]]
    return pairs, features[places].tolist(), features[strengths > _STRONG]


class _Outcome(NamedTuple):
    p_value: float
    gain: float


class _Additive:
    """The target's model by the design and the strongest main effects."""

    def __init__(self, samples: Samples, fitted: list[int]) -> None:
        self._samples = samples
        self._fitted = fitted
        n = samples.n_rows
        self._target = samples.target.take(samples.row_order)
        design = target_model(samples)
        self._centred = self._target.to_test - self._target.to_test.mean(axis=0)
        self.terms = np.full((n, 1), n**-0.5) if design is None else design.terms

    def add(self, feature: int) -> None:
        self.terms = _widened(self.terms, self._main_effect(feature))

    def errors(self) -> np.ndarray:
        """Return what least squares leaves of the target, with a mean square of 1."""
        left = residuals(self._centred, self.terms)
        return orthonormal(left, np.linalg.norm(self._centred)) * np.sqrt(len(left))

    @cached_property
    def _model(self) -> Regression:
        for feature in self._fitted:
            self.add(feature)
        return self._target.regress(self.terms)

    def test(self, pair: np.ndarray, is_strong: bool, n_tests: int) -> _Outcome:
        """A weak main effect is taken off in one step. For a strong one the model is refitted."""
        own = np.hstack([self._main_effect(feature) for feature in pair])
        both = contrasts(ranks_of(self._samples), pair)[0].astype(float)
        products = (both[:, None, 0] * both[:, 1]).reshape(4, -1).T
        outcome = self._score_test(self._model, own, products)
        if is_strong and outcome.p_value * n_tests < 1:
            return self._score_test(self._target.regress(_widened(self.terms, own)), own, products)
        return outcome

    def _score_test(self, model: Regression, own: np.ndarray, products: np.ndarray) -> _Outcome:
        """Test the product of the first contrasts, and all four, and take the smaller p-value.

        Each p-value is the larger of those by the model's variance and by the sandwich, as each
        fails where the other holds.
        """
        roots = np.sqrt(model.variances)[:, None]
        basis = _widened(model.weighted_terms, np.hstack([own, model.link_terms]) * roots)
        # The scale comes from the plain residuals, which a few surprising rows cannot rule.
        errors = orthonormal(roots * residuals(model.residuals / roots, basis), np.sqrt(len(roots)))
        errors *= np.sqrt(model.variances.mean()) / roots
        left = residuals(products * roots, basis)
        freedom = len(roots) - basis.shape[1]
        outcomes = []
        for columns in (left[:, :1], left):
            spanned = orthonormal(columns, 10 * np.linalg.norm(products * roots))
            scores = (spanned[:, :, None] * errors[:, None]).reshape(len(roots), -1)
            if not scores.size:
                continue
            by_model = freedom * np.square(scores.sum(axis=0)).sum()
            by_sandwich = np.square(orthonormal(self._by_unit(scores)).sum(axis=0)).sum()
            p_value = special.chdtrc(scores.shape[1], min(by_model, by_sandwich))
            outcomes.append(_Outcome(p_value, by_model / freedom / errors.shape[1]))
        return _Outcome(min(outcomes).p_value, outcomes[-1].gain) if outcomes else _Outcome(1, 0)

    def _by_unit(self, scores: np.ndarray) -> np.ndarray:
        groups = self._samples.groups
        if groups is None:
            return scores
        return pd.DataFrame(scores).groupby(groups[self._samples.row_order]).sum().to_numpy()

    def _main_effect(self, feature: int) -> np.ndarray:
        """Return indicators of its commonest values, or else a spline of its ranks."""
        ranks = ranks_of(self._samples).of(np.array([feature]))[0].astype(float)
        gaps = np.isnan(ranks)
        levels, sizes = np.unique(ranks[~gaps], return_counts=True)
        if self._samples.nominal[feature] or len(levels) <= _MOST_KNOTS:
            commonest = levels[np.argsort(-sizes, kind="stable")[:_MOST_LEVELS]]
            return 1.0 * np.column_stack([ranks[:, None] == commonest, gaps])
        n_knots = np.clip(len(ranks) // _ROWS_PER_KNOT, 3, _MOST_KNOTS)
        spline = natural_spline(ranks, np.quantile(levels, np.linspace(0.02, 0.98, n_knots)))
        return np.nan_to_num(np.column_stack([spline, ranks**2, gaps]))


def _widened(basis: np.ndarray, columns: np.ndarray) -> np.ndarray:
    columns = columns / np.linalg.norm(columns, axis=0).clip(1e-300)
    # Ranks are in single precision, so a direction must stand well above that to count.
    return np.hstack([basis, orthonormal(residuals(columns, basis), 100.0)])
