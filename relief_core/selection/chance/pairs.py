"""Does a feature matter in a pair?

Neighbours lose an interaction once noise fills the distance, and a scan of all pairs does not.

1. `shortlist_pairs` takes the design and the strongest main effects off the target, and screens
   the products of every two features against what is left.
2. `score_pairs` gives each pair on that list Rao's score test, against the model in which the two
   features add up. The p-values come from the chi-square distribution, without permutations.

Bonferroni's correction is for all pairs of the table, so the screen cannot add false findings.
"""

from dataclasses import dataclass
from functools import cached_property
from math import comb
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
from relief_core.selection.weighting import Weighting

# These bound the time, at some cost in power.
MOST_SCANNED = 5e9  # rows × features²
N_BEST = 300  # in a larger table, so many by weight are scanned among themselves
_MOST_TESTED = 50  # pairs
_MOST_MAIN_EFFECTS = 8
_MOST_TERMS = 100  # of the main effects, over all classes
_MOST_LEVELS = 12  # of a nominal main effect; the rarer categories share a term
_MOST_KNOTS = 7  # of a numeric one

# These keep the additive model small enough for its rows. Ten a term is the usual rule of thumb.
_ROWS_PER_TERM = 10
_ROWS_PER_KNOT = 40

# The screen's statistic is rough, so a pair is tested from this share of the chi-square that it
# would need. A lower one only costs time. The value is a judgement, and is not derived.
_SCREEN_SHARE = 0.6
_SCREEN_LEVEL = 0.01  # family-wise, for that chi-square and for a main effect to be fitted
# From this share of the target's variance, one linear step is not trusted to take a main effect
# off a logistic or Cox model. This too is a judgement.
_STRONG = 0.02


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


class Shortlist(NamedTuple):
    """The pairs that are worth a score test, with what that needs to know."""

    pairs: np.ndarray  # pairs × 2 features
    fitted: list[int]  # the main effects that the additive model holds
    strong: np.ndarray  # other features with a strong main effect
    is_whole: bool  # whether all features were scanned


def features_to_scan(weighting: Weighting, samples: Samples, all_pairs: bool) -> np.ndarray | None:
    """Return the best features by weight if the table is too large, or else None for all."""
    # The whole study decides this, so that its folds run the same procedure as its fit.
    if all_pairs or _is_within_reach(weighting, samples.whole):
        return None
    scores = weighting.prepared_scorer.scores(weighting.prepare(samples).samples)
    return np.sort(scores.order[:N_BEST])


@cached
def _is_within_reach(weighting: Weighting, study: Samples) -> bool:
    n_varying = weighting.prepare(study).scaled.bounds.varying.sum()
    return study.n_rows * float(n_varying) ** 2 <= MOST_SCANNED


@cached
def shortlist_pairs(samples: Samples, scanned: np.ndarray | None = None) -> Shortlist:
    """Screen the pairs of these features, or of all."""
    varying = np.flatnonzero(samples.bounds.varying)
    n = samples.n_rows
    no_pairs = np.empty((0, 2), np.intp)
    if len(varying) < 2 or n < 2 * _ROWS_PER_TERM:
        return Shortlist(no_pairs, [], varying[:0], is_whole=True)
    features = samples.in_column_order(varying if scanned is None else scanned)
    features = features[samples.bounds.varying[features]]
    two_contrasts, are_few = contrasts(ranks_of(samples), features)
    fitted, errors, strengths = _fit_main_effects(samples, features, two_contrasts)
    strong = features[strengths > _STRONG]
    if not errors.size:  # the model explains the target wholly
        return Shortlist(no_pairs, fitted, strong, scanned is None)

    # Each column of the target costs a scan, so a large table gets only the first few.
    errors = errors[:, : max(2, int(MOST_SCANNED / n / len(features) ** 2))]
    if comb(len(features), 2) <= _MOST_TESTED:  # no need to keep to each feature's best partner
        places = np.column_stack(np.triu_indices(len(features), 1))
        products = two_contrasts[:, None, places[:, 0]] * two_contrasts[:, places[:, 1]]
        statistics = np.square(products @ errors).sum(axis=(0, 1, 3)) / n
    else:
        places, statistics = screen(two_contrasts, are_few, errors)
    needed = special.chdtri(errors.shape[1], _SCREEN_LEVEL / _n_tests(samples))
    places = places[statistics >= _SCREEN_SHARE * needed][:_MOST_TESTED]
    return Shortlist(features[places], fitted, strong, scanned is None)


@cached
def score_pairs(samples: Samples, shortlist: Shortlist) -> Pairs:
    n_tests = _n_tests(samples)
    additive = _Additive(samples, shortlist.fitted)
    with uncounted():
        outcomes = [
            additive.test(pair, bool(np.isin(pair, shortlist.strong).any()), n_tests)
            for pair in shortlist.pairs
        ]
    smaller, gains = np.reshape(outcomes, (-1, 2)).T  # the smaller of each pair's two p-values
    order = np.argsort(smaller, kind="stable")
    return Pairs(
        features=shortlist.pairs[order],
        p_values=np.minimum(1, 2 * smaller[order]),
        p_family=np.minimum(1, n_tests * smaller[order]),
        gains=gains[order],
        n_features=samples.n_features,
        is_whole=shortlist.is_whole,
    )


def _n_tests(samples: Samples) -> int:
    """Two for each pair of the table, whether it was scanned or not."""
    return 2 * comb(int(samples.bounds.varying.sum()), 2)


class _MainEffects(NamedTuple):
    fitted: list[int]  # features, the strongest first
    errors: np.ndarray  # rows × columns: what those and the design leave of the target
    strengths: np.ndarray  # the share of that which each feature explains; 0 for a fitted one


def _fit_main_effects(
    samples: Samples, features: np.ndarray, two_contrasts: np.ndarray
) -> _MainEffects:
    """Add the strongest feature in turn, while it is above chance and the model has room."""
    n = samples.n_rows
    additive = _Additive(samples, [])
    room = min(n // _ROWS_PER_TERM, _MOST_TERMS // samples.target.n_outputs)
    most_terms = additive.terms.shape[1] + room
    places = list[int]()
    while True:
        errors = additive.errors()
        strengths = (
            np.square(two_contrasts @ errors.astype(np.float32)).sum(axis=(0, 2), dtype=float)
            / n**2
        )
        strengths[places] = 0
        needed = special.chdtri(2 * errors.shape[1] or 1, _SCREEN_LEVEL / len(features))
        is_full = additive.terms.shape[1] >= most_terms or len(places) == _MOST_MAIN_EFFECTS
        if is_full or strengths.max() * n < needed:
            return _MainEffects(features[places].tolist(), errors, strengths)
        places.append(int(strengths.argmax()))
        additive.add(features[places[-1]])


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
        two_contrasts = contrasts(ranks_of(self._samples), pair)[0].astype(float)
        products = (two_contrasts[:, None, 0] * two_contrasts[:, 1]).reshape(4, -1).T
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
