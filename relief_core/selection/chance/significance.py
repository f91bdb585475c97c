"""From the two tests' shuffles to p-values. Each test gets half of the significance level."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import gammaln
from scipy.stats import false_discovery_control

from relief_core.base import Scorer
from relief_core.relief.estimators import ReliefBase
from relief_core.relief.wrappers import Wrapper
from relief_core.runtime.cache import cached
from relief_core.runtime.progress import stages
from relief_core.samples.samples import Samples
from relief_core.selection.chance.ranks import ranks_of
from relief_core.selection.chance.shuffles import shuffles_of
from relief_core.selection.chance.z_scores import (
    ROUNDING,
    EarlyStop,
    ZScores,
    as_tested,
    run_alone,
    run_among,
)
from relief_core.selection.preparation import Prepared

N_SHUFFLES = 199


class Permutations(NamedTuple):
    """The shuffles, and how much is asked of them."""

    n_shuffles: int = N_SHUFFLES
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

    def line(self, alpha: float) -> float:
        """Return the z above which the family-wise p-value is at most alpha."""
        allowed = self.n_beating(alpha)
        return float(np.sort(self.maxima)[-allowed]) + ROUNDING if allowed else np.inf


@dataclass(frozen=True, eq=False)
class Significance:
    alone: Evidence
    among: Evidence

    @property
    def p_values(self) -> np.ndarray:
        return _either(self.alone.p_values, self.among.p_values)

    @property
    def p_family(self) -> np.ndarray:
        return _either(self.alone.p_family, self.among.p_family)

    @property
    def p_fdr(self) -> np.ndarray:
        tested, adjusted = self.alone.z > -np.inf, np.ones(len(self.alone.z))
        if tested.any():
            adjusted[tested] = false_discovery_control(self.p_values[tested])
        return adjusted


def significance(scorer: Scorer, prepared: Prepared, draws: Permutations) -> Significance:
    samples, tested = prepared.scaled, as_tested(scorer, prepared.scaled.n_rows)
    with stages(2) as next_stage:
        alone = evidence_alone(samples, draws)
        next_stage()
        return Significance(alone, _among(tested, samples, prepared.adjusted, draws))


@cached
def evidence_alone(samples: Samples, draws: Permutations) -> Evidence:
    """This test does not depend on the scorer, so a new k does not repeat it."""
    z_scores = _z_scores(samples, draws)
    if z_scores.shuffles.basis.size:  # or else the covariates give the target away
        run_alone(ranks_of(samples), z_scores)
    return _evidence(z_scores, samples, draws)


@cached
def _among(
    scorer: ReliefBase | Wrapper, samples: Samples, adjusted: Samples, draws: Permutations
) -> Evidence:
    z_scores, question = _z_scores(samples, draws), None
    if draws.level is not None and z_scores.shuffles.is_free:
        alone = evidence_alone(samples, draws)
        failing = np.flatnonzero(alone.z <= alone.line(draws.level))
        question = EarlyStop(failing, alone.n_beating(draws.level))
    if z_scores.shuffles.basis.size:
        run_among(scorer, adjusted, ranks_of(samples), z_scores, question)
    return _evidence(z_scores, samples, draws)


def _z_scores(samples: Samples, draws: Permutations) -> ZScores:
    shuffles = shuffles_of(samples, draws.n_shuffles, draws.seed)
    return ZScores(samples.n_features, shuffles, draws.level is None or not shuffles.is_free)


def _evidence(z_scores: ZScores, samples: Samples, draws: Permutations) -> Evidence:
    if not z_scores.shuffles.is_free:
        z_scores.maxima = _standardised(z_scores.z).max(axis=0)
    p_values = _single_p_values(z_scores, samples) if draws.level is None else np.empty(0)
    return Evidence(z_scores.z[:, 0].astype(float), z_scores.maxima[1:], p_values)


def _single_p_values(z_scores: ZScores, samples: Samples) -> np.ndarray:
    """All features' shuffles are pooled, which is fine enough for the false discovery rate."""
    shuffles, null = z_scores.shuffles, z_scores.z[samples.bounds.varying, 1:].ravel()
    p_values = _share_reaching(null, z_scores.z[:, 0])
    if shuffles.is_free:  # smaller p-values come from a three-moment approximation
        beyond = p_values * (len(null) + 1) < 1.5
        ways = gammaln(samples.n_rows + 1) - gammaln(np.bincount(samples.target.codes) + 1).sum()
        p_values[beyond] = z_scores.tail[beyond].clip(np.exp(-min(ways, 690)), p_values[beyond])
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


def _either(alone: np.ndarray, among: np.ndarray) -> np.ndarray:
    return np.minimum(1, 2 * np.minimum(alone, among))
