"""Firth's logistic regression, which stays finite where a feature parts the classes."""

from typing import NamedTuple

import numpy as np
from scipy import stats
from scipy.special import expit, log_expit

_Z = stats.norm.ppf(0.975)
_MOST_STEPS = 100
# in standard errors
_CLOSE = 1e-7
_CLOSE_FOR_ENDS = 1e-4


class _Fit(NamedTuple):
    slopes: np.ndarray
    likelihood: float  # its log, with Jeffreys's penalty
    gradient: np.ndarray
    information: np.ndarray


def log_odds_ratio(x: np.ndarray, y: np.ndarray, design: np.ndarray) -> tuple[float, np.ndarray]:
    """Return the slope of `x`, and the ends of its 95% interval by the profile likelihood.

    `design` holds orthonormal terms. Wald's interval would hold 1 even for classes far apart.
    """
    terms = np.column_stack([x - x.mean(), design * np.sqrt(len(x))])
    best = _maximised(terms, y, np.zeros(terms.shape[1]), slice(None), _CLOSE)
    return best.slopes[0], np.array([_end(terms, y, best, side) for side in (-1, 1)])


def _end(terms: np.ndarray, y: np.ndarray, best: _Fit, side: int) -> float:
    """Find the slope at which the root of the deviance is z, by Newton's steps within a bracket."""
    covariances = np.linalg.pinv(best.information)[0]
    distance = _Z * np.sqrt(covariances[0])
    inside = 0.0
    outside = np.inf
    fit = best
    for _ in range(_MOST_STEPS):
        slope = best.slopes[0] + side * distance
        start = fit.slopes + (slope - fit.slopes[0]) * covariances / covariances[0]
        fit = _maximised(terms, y, start, slice(1, None), _CLOSE_FOR_ENDS)
        root = np.sqrt(2 * max(best.likelihood - fit.likelihood, 0))
        if abs(root - _Z) < _CLOSE_FOR_ENDS:
            break
        inside, outside = (distance, outside) if root < _Z else (inside, distance)
        farthest = min(outside, 2 * distance)
        distance += (_Z - root) * root / max(-side * fit.gradient[0], 1e-300)
        if not inside < distance < farthest:
            distance = (inside + farthest) / 2
    return slope


def _maximised(
    terms: np.ndarray, y: np.ndarray, start: np.ndarray, free: slice, close: float
) -> _Fit:
    fit = _at(terms, y, start)
    for _ in range(_MOST_STEPS):
        step = np.zeros_like(start)
        step[free] = np.linalg.lstsq(fit.information[free, free], fit.gradient[free])[0]
        if step @ fit.gradient < close**2:
            break
        for share in 0.5 ** np.arange(30):
            tried = _at(terms, y, fit.slopes + share * step / max(1, np.abs(step).max() / 5))
            if tried.likelihood > fit.likelihood:
                break
        else:
            break
        fit = tried
    return fit


def _at(terms: np.ndarray, y: np.ndarray, slopes: np.ndarray) -> _Fit:
    log_odds = terms @ slopes
    p = expit(log_odds)
    variances = (p * expit(-log_odds)).clip(1e-12)
    information = (terms.T * variances) @ terms
    leverages = variances * (terms @ np.linalg.inv(information) * terms).sum(axis=1)
    likelihood = log_expit(np.where(y, log_odds, -log_odds)).sum()
    penalty = np.linalg.slogdet(information)[1] / 2
    gradient = terms.T @ (y - p + leverages * (0.5 - p))
    return _Fit(slopes, likelihood + penalty, gradient, information)
