"""The three tests against chance, which share the significance level."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.special import gammaln, ndtr, ndtri
from scipy.stats import false_discovery_control

from relief_core.base import Scorer
from relief_core.relief.estimators import ReliefBase
from relief_core.relief.wrappers import Wrapper
from relief_core.runtime.cache import cached
from relief_core.runtime.progress import stages
from relief_core.samples.samples import Samples
from relief_core.selection.chance.moderated import Moderated, assumes_normal_errors, moderated
from relief_core.selection.chance.pairs import N_BEST, Pairs, scan_pairs
from relief_core.selection.chance.permutations import permutations_of
from relief_core.selection.chance.ranks import ranks_of
from relief_core.selection.chance.z_scores import (
    ROUNDING,
    EarlyStop,
    ZScores,
    as_tested,
    run_alone,
    run_among,
)
from relief_core.selection.preparation import Prepared

N_PERMUTATIONS = 199


class Shares(NamedTuple):
    """How the significance level is split. The scan needs least, as its p-values fall steeply."""

    alone: float = 0.5
    among: float = 0.4
    pairs: float = 0.1


class Draws(NamedTuple):
    """The shuffles, and how much is asked of them."""

    n_permutations: int = N_PERMUTATIONS
    seed: int = 0
    # With a level, only the features that pass at it are asked for. Then there are no single
    # p-values, and the test among neighbours stops once it can add no feature.
    level: float | None = None


@dataclass(frozen=True, eq=False)
class Evidence:
    """The outcome of one test."""

    z: np.ndarray  # for each feature; -inf where it was not tested
    maxima: np.ndarray  # each shuffle's largest z
    p_values: np.ndarray  # empty unless they were asked for

    @property
    def p_family(self) -> np.ndarray:
        """How often a shuffle's best feature does as well (Westfall and Young 1993)."""
        return _share_reaching(self.maxima, self.z)

    def n_beating(self, alpha: float) -> int:
        """Return how many shuffles must do as well as a feature for it to fail."""
        return int(alpha * (len(self.maxima) + 1) + 1e-9)

    def critical_value(self, alpha: float) -> float:
        """Return the z above which the family-wise p-value is at most alpha."""
        allowed = self.n_beating(alpha)
        return float(np.sort(self.maxima)[-allowed]) + ROUNDING if allowed else np.inf


class Bonferroni(Evidence):
    """The outcome of a test whose z is normal, so that it needs no shuffles."""

    @property
    def p_family(self) -> np.ndarray:
        return np.minimum(1, ndtr(-self.z) * np.isfinite(self.z).sum().clip(1))

    def critical_value(self, alpha: float) -> float:
        return float(-ndtri(alpha / np.isfinite(self.z).sum().clip(1)))


@dataclass(frozen=True, eq=False)
class Significance:
    alone: Evidence
    among: Evidence
    pairs: Pairs
    shares: Shares

    @property
    def p_values(self) -> np.ndarray:
        return self._smallest(self.alone.p_values, self.among.p_values)

    @property
    def p_family(self) -> np.ndarray:
        return self._smallest(self.alone.p_family, self.among.p_family)

    @property
    def p_fdr(self) -> np.ndarray:
        tested = self.alone.z > -np.inf
        adjusted = np.ones(len(self.alone.z))
        if tested.any():
            adjusted[tested] = false_discovery_control(self.p_values[tested])
        return adjusted

    def _smallest(self, alone: np.ndarray, among: np.ndarray) -> np.ndarray:
        tests = zip((alone, among, self.pairs.by_feature), self.shares, strict=True)
        return np.min([p / share for p, share in tests if share], axis=0).clip(max=1)


def significance(scorer: Scorer, prepared: Prepared, draws: Draws, all_pairs: bool) -> Significance:
    samples = prepared.scaled
    tested = as_tested(scorer, prepared.scaled.n_rows)
    with stages(3) as next_stage:
        alone = evidence_alone(samples, draws, prepared.steps.is_logged)
        if isinstance(alone, Bonferroni):  # the other tests could find nothing in so few samples
            untested = Bonferroni(
                np.full(len(alone.z), -np.inf), alone.maxima, np.ones(len(alone.z))
            )
            return Significance(alone, untested, Pairs.none(len(alone.z)), Shares(1, 0, 0))
        next_stage()
        among = _among(tested, samples, prepared.adjusted, draws, prepared.steps.is_logged)
        next_stage()
        best = None if all_pairs else np.sort(scorer.scores(prepared.samples).order[:N_BEST])
        settled = (
            alone.z > alone.critical_value(draws.level * Shares().alone) if draws.level else None
        )
        return Significance(alone, among, scan_pairs(samples, best, settled), Shares())


@cached
def evidence_alone(samples: Samples, draws: Draws, is_logged: bool = False) -> Evidence:
    """This test does not depend on the scorer, so a new k does not repeat it."""
    if test := moderated(samples, is_logged):
        return _moderated(test, draws)
    z_scores = _z_scores(samples, draws)
    if z_scores.shuffles.basis.size:  # or else the covariates give the target away
        run_alone(ranks_of(samples), z_scores, np.arange(samples.n_features))
    return _evidence(z_scores, samples, draws)


def _moderated(test: Moderated, draws: Draws) -> Evidence:
    """Categories and yes/no features keep the test on ranks."""
    subjects = test.subjects
    tested = np.flatnonzero(test.is_tested)
    others = np.flatnonzero(~test.is_tested & subjects.bounds.varying)
    if assumes_normal_errors(test):
        p_values = test.p_values
        z = np.full(subjects.n_features, -np.inf)
        if len(others):
            few_valued = replace(subjects.select(others), is_small_experiment=False)
            p_values[others] = evidence_alone(few_valued, draws._replace(level=None)).p_values
        z[subjects.bounds.varying] = -ndtri(
            p_values[subjects.bounds.varying].clip(1e-300, 1 - 1e-9)
        )
        return Bonferroni(z, np.empty(0), p_values)
    z_scores = _z_scores(subjects, draws)
    if len(others):
        run_alone(ranks_of(subjects), z_scores, others)
    every = slice(0, len(z_scores.shuffles))
    targets = z_scores.shuffles.targets(slice(None))
    for block in np.array_split(tested, len(tested) // 2000 + 1):
        z_scores.add(block, test.z(targets, block), every)
    z_scores.tail[tested] = test.p_values[tested]
    z_scores.is_on_one_scale = True
    return _evidence(z_scores, subjects, draws)


@cached
def _among(
    scorer: ReliefBase | Wrapper,
    samples: Samples,
    adjusted: Samples,
    draws: Draws,
    is_logged: bool,
) -> Evidence:
    z_scores = _z_scores(samples, draws)
    early_stop = None
    if draws.level is not None and z_scores.shuffles.is_free:
        alone = evidence_alone(samples, draws, is_logged)
        failing = np.flatnonzero(alone.z <= alone.critical_value(draws.level * Shares().alone))
        early_stop = EarlyStop(failing, alone.n_beating(draws.level * Shares().among))
    if z_scores.shuffles.basis.size:
        run_among(scorer, adjusted, ranks_of(samples), z_scores, early_stop)
    return _evidence(z_scores, samples, draws)


def _z_scores(samples: Samples, draws: Draws) -> ZScores:
    shuffles = permutations_of(samples, draws.n_permutations, draws.seed)
    return ZScores(samples.n_features, shuffles, draws.level is None or not shuffles.is_free)


def _evidence(z_scores: ZScores, samples: Samples, draws: Draws) -> Evidence:
    if not z_scores.is_on_one_scale:
        z_scores.maxima = _standardised(z_scores.z).max(axis=0)
    p_values = _single_p_values(z_scores, samples) if draws.level is None else np.empty(0)
    return Evidence(z_scores.z[:, 0].astype(float), z_scores.maxima[1:], p_values)


def _single_p_values(z_scores: ZScores, samples: Samples) -> np.ndarray:
    """All features' shuffles are pooled, which is fine enough for the false discovery rate."""
    shuffles = z_scores.shuffles
    null = z_scores.z[samples.bounds.varying, 1:].ravel()
    p_values = _share_reaching(null, z_scores.z[:, 0])
    if z_scores.is_on_one_scale:  # smaller p-values come from a three-moment approximation
        beyond = p_values * (len(null) + 1) < 1.5
        ways = gammaln(samples.n_rows + 1) - gammaln(np.bincount(samples.target.codes) + 1).sum()
        least = 0 if samples.is_small_experiment else np.exp(-min(ways, 690))
        p_values[beyond] = z_scores.tail[beyond].clip(least, p_values[beyond])
    is_repeated = shuffles.repeated * len(shuffles) > 1.5
    return np.maximum(p_values, shuffles.repeated) if is_repeated else p_values


def _standardised(z: np.ndarray) -> np.ndarray:
    """Groups and covariates change each feature's null in a way of its own."""
    whole = np.isfinite(z).all(axis=1)
    spreads = z[whole].std(axis=1, keepdims=True)
    centred = z[whole] - z[whole].mean(axis=1, keepdims=True)
    z[whole] = centred / np.where(spreads > ROUNDING, spreads, np.inf)
    return z


def _share_reaching(null: np.ndarray, observed: np.ndarray) -> np.ndarray:
    below = np.searchsorted(np.sort(null), (observed - ROUNDING).astype(null.dtype))
    return (1 + len(null) - below) / (1 + len(null))
