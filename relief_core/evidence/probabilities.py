"""How well held-out probabilities are calibrated."""

import numpy as np
import pandas as pd
from scipy import stats
from scipy.optimize import brentq
from scipy.special import softmax

from relief_core.evidence.held_out import HeldOut
from relief_core.prediction.measures import effective_size

LABELS = {"brier": "Brier score", "calibration_slope": "Calibration slope"}
_STEEPEST = 20.0  # where the search for the slope ends; a steeper one is reported as undefined


def probability_measures(held_out: HeldOut, units: np.ndarray) -> pd.DataFrame:
    """Return the Brier score and the calibration slope, from the predictions of all repeats.

    Of two classes, the Brier score is that of one. The slope is 1 for probabilities that are
    right, and lower for those that are too sure. It is undefined if the calls make no error.
    """
    rows, truths, predictions, *_ = zip(*held_out.folds, strict=True)
    y = np.vstack([truth.matrix for truth in truths])
    p = np.vstack([each.confidence for each in predictions])
    weights = np.concatenate([truth.row_weights for truth in truths])
    if not weights.any():
        return pd.DataFrame(np.nan, list(LABELS), ["score", "low", "high"])
    n = effective_size(units[np.concatenate(rows)], weights)
    weights = weights / weights.sum()
    errors = np.square(p - y).sum(axis=1) / (2 if y.shape[1] == 2 else 1)
    brier = weights @ errors
    slope, information = _slope(np.log(p.clip(1e-12)), y, weights)
    variances = np.array([weights @ np.square(errors - brier), 1 / information]) / n
    scores = np.array([brier, slope])
    reach = stats.norm.ppf(0.975) * np.sqrt(variances)
    low = np.maximum(scores - reach, [0, -np.inf])
    return pd.DataFrame({"score": scores, "low": low, "high": scores + reach}, list(LABELS))


def _slope(logs: np.ndarray, y: np.ndarray, weights: np.ndarray) -> tuple[float, float]:
    """Return the slope of a logistic regression on the log probabilities, and its information."""
    shares = (weights @ y).clip(1e-12)
    # Sums over the classes are far quicker when each class lies in one piece.
    logs, y = map(np.asfortranarray, (logs, y))

    def fitted(slope: float) -> np.ndarray:
        p = softmax(slope * (logs - weights @ logs), axis=1).clip(1e-300)
        for _ in range(30):  # the intercepts, by proportional fitting
            p *= shares / (weights @ p)
            p /= p.sum(axis=1, keepdims=True)
        return p

    def gradient(slope: float) -> float:
        return weights @ ((y - fitted(slope)) * (logs - weights @ logs)).sum(axis=1)

    if not gradient(-_STEEPEST) > 1e-9 or not gradient(_STEEPEST) < -1e-9:
        return np.nan, np.nan
    slope = brentq(gradient, -_STEEPEST, _STEEPEST, xtol=1e-4)
    information = (gradient(slope - 0.01) - gradient(slope + 0.01)) / 0.02  # a central difference
    return slope, max(information, 1e-12)
