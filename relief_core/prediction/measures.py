"""Scores of held-out predictions, and intervals for them."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy import stats

from relief_core.samples.resampling import Fold
from relief_core.samples.targets import Target
from relief_core.samples.truth import Truth


class Predictions(NamedTuple):
    """Rows come first in both. A curve stacks one of these for each count, on an axis in front."""

    values: np.ndarray  # shaped like `Target.matrix`
    confidence: np.ndarray


def _mean_where(values: np.ndarray, defined: np.ndarray) -> np.ndarray:
    with np.errstate(invalid="ignore"):
        return np.where(defined, values, 0).sum(axis=-1) / defined.sum(axis=-1)


def f1_by_label(truth: Truth, predicted: np.ndarray) -> np.ndarray:
    """NaN for a label that neither occurs nor is predicted."""
    y, weights = truth.matrix, truth.cell_weights
    with np.errstate(invalid="ignore"):
        return 2 * (weights * y * predicted).sum(axis=-2) / (weights * (y + predicted)).sum(axis=-2)


def _share_right(truth: Truth, found: Predictions, weights: np.ndarray) -> np.ndarray:
    return (truth.matrix == found.values).all(axis=-1) @ weights / (weights.sum() or np.nan)


def _accuracy(truth: Truth, found: Predictions) -> np.ndarray:
    return _share_right(truth, found, truth.row_weights)


def _balanced_accuracy(truth: Truth, found: Predictions) -> np.ndarray:
    return _share_right(truth, found, _balanced_weights(truth))


def _balanced_weights(truth: Truth) -> np.ndarray:
    """Weighted folds are pooled, so there a class's share is that among all rows."""
    shares = truth.matrix.mean(axis=0) if truth.weights is None else truth.mean
    return truth.row_weights / (truth.matrix @ shares)


def _macro_f1(truth: Truth, found: Predictions) -> np.ndarray:
    f1 = f1_by_label(truth, found.values)
    return _mean_where(f1, ~np.isnan(f1))


def _roc_auc(truth: Truth, found: Predictions) -> np.ndarray:
    """Each class or label against the rest, averaged. A tie counts half."""
    y, weights, scores = np.broadcast_arrays(truth.matrix, truth.cell_weights, found.confidence)
    pairs, in_order = _pairs(truth), 0.0
    for ties in (y, -y):
        order = np.lexsort((ties, scores), axis=-2)
        own, others = (np.take_along_axis(weights * each, order, -2) for each in (y, 1 - y))
        in_order += (own * others.cumsum(axis=-2)).sum(axis=-2) / 2
    return _mean_where(in_order / pairs.clip(1e-300), pairs > 0)


def _pairs(truth: Truth) -> np.ndarray:
    own = (truth.cell_weights * truth.matrix).sum(axis=0)
    return own * (truth.cell_weights * (1 - truth.matrix)).sum(axis=0)


def _r2(truth: Truth, found: Predictions) -> np.ndarray:
    return 1 - np.square(truth.errors(found.values)).sum(axis=(-2, -1)) / _total_squares(truth)


def _total_squares(truth: Truth) -> float:
    """A fold that lies at the mean still has errors, which must count when folds are pooled."""
    return max(np.square(truth.errors(truth.mean)).sum(), 1e-100)


def _mean_absolute_error(truth: Truth, found: Predictions) -> np.ndarray:
    return np.abs(truth.errors(found.values)).mean(axis=(-2, -1))


class Measure(NamedTuple):
    label: str
    of: Callable[[Truth, Predictions], np.ndarray]
    denominator: Callable[[Truth], float] = lambda truth: truth.row_weights.sum()
    is_pooled: bool = False  # a mean over folds would be biased, as it is for any weighted score
    limits: tuple[float, float] = (0.0, 1.0)
    is_error: bool = False

    @property
    def in_a_sentence(self) -> str:
        is_word = self.label[1].islower()
        return self.label[0].lower() + self.label[1:] if is_word else self.label


MEASURES = {
    "accuracy": Measure("Accuracy", _accuracy),
    "balanced_accuracy": Measure(
        "Balanced accuracy", _balanced_accuracy, lambda truth: _balanced_weights(truth).sum()
    ),
    "macro_f1": Measure("Macro F1", _macro_f1),
    "roc_auc": Measure("ROC AUC", _roc_auc, lambda truth: _pairs(truth).sum()),
    "r2": Measure("R²", _r2, _total_squares, is_pooled=True, limits=(-np.inf, 1.0)),
    "mae": Measure("Mean absolute error", _mean_absolute_error, limits=(0, np.inf), is_error=True),
}


def scorings(target: Target) -> list[str]:
    """Return the measures that can lead a validation: those where higher is better."""
    return [name for name in target.measures if not MEASURES[name].is_error]


def measure(name: str, truth: Truth, found: Predictions) -> np.ndarray:
    if not truth.can_be_scored:
        return np.full(found.values.shape[:-2], np.nan)
    return MEASURES[name].of(truth, found)


def fold_weights(name: str, truths: list[Truth]) -> np.ndarray:
    """Return how much each fold counts toward the score."""
    if truths[0].weights is None and not MEASURES[name].is_pooled:
        return np.ones(len(truths))
    return np.nan_to_num([MEASURES[name].denominator(truth) for truth in truths])


def pooled(scores: Any, weights: np.ndarray) -> np.ndarray:
    """Rescale the folds' scores, so that their plain mean is the score of the pooled predictions.

    Their spread then gives that score's error, by the delta method.
    """
    scores = np.array(scores, float).T
    if not np.ptp(weights):
        return scores.T
    known = ~np.isnan(scores)
    weights = weights / _mean_where(weights, known)[..., None].clip(1e-300)
    mean = _mean_where(scores * weights, known)[..., None]
    return (mean + weights * (scores - mean)).T


class Estimate(NamedTuple):
    """A mean over folds with its 95% interval. The fields are arrays for a curve."""

    score: np.ndarray
    low: np.ndarray
    high: np.ndarray


def fold_mean(scores: np.ndarray) -> np.ndarray:
    """Over the first axis, without the folds in which a measure is undefined."""
    return _mean_where(scores.T, ~np.isnan(scores.T))


def estimate(scores: np.ndarray, folds: list[Fold]) -> Estimate:
    """Folds overlap, so the variance takes Nadeau and Bengio's (2003) correction."""
    mean, count = fold_mean(scores), (~np.isnan(scores)).sum(axis=0)
    overlap = np.mean([len(test) / len(train) for train, test in folds])
    with np.errstate(invalid="ignore", divide="ignore"):
        variance = fold_mean((scores - mean) ** 2) * count / (count - 1)
        reach = stats.t.ppf(0.975, count - 1) * np.sqrt(variance * (1 / count + overlap))
    return Estimate(mean, mean - reach, mean + reach)


def within_limits(found: Estimate, name: str, tested: Truth, units: np.ndarray) -> Estimate:
    limits, low = MEASURES[name].limits, found.low
    if limits == (0, 1) and tested.can_be_scored:
        # Near 1 the folds show no spread, yet even no error in so few samples proves only this.
        low = np.minimum(low, 0.025 ** (1 / _n_independent(name, tested, units)))
    return Estimate(found.score, np.clip(low, *limits)[()], np.clip(found.high, *limits))


def at_least_exact(found: Estimate, name: str, tested: Truth, units: np.ndarray) -> Estimate:
    """Widen a share's bootstrap interval to Clopper and Pearson's, where that is wider."""
    if MEASURES[name].limits != (0, 1) or np.isnan(found.score):
        return found
    n = _n_independent(name, tested, units)
    low, high = exact_interval(found.score * n, n)
    return Estimate(found.score, np.fmin(found.low, low), np.fmax(found.high, high))


def exact_interval(hits: Any, n: Any) -> tuple[float, float]:
    low = stats.beta.ppf(0.025, hits, n - hits + 1) if hits > 1e-9 else 0.0
    return low, stats.beta.ppf(0.975, hits + 1, n - hits) if n - hits > 1e-9 else 1.0


def effective_size(units: np.ndarray, weights: np.ndarray) -> float:
    """A group counts once, and unequal weights count as fewer samples (Kish's formula)."""
    sizes = np.bincount(units)
    means = np.bincount(units, weights)[sizes > 0] / sizes[sizes > 0]
    return means.sum() ** 2 / np.square(means).sum().clip(1e-300)


def _n_independent(name: str, tested: Truth, units: np.ndarray) -> float:
    """A mean over classes is about as sure as its small classes are."""
    weights, strata = tested.row_weights, tested.target.strata
    overall = effective_size(units, weights)
    if name == "accuracy":
        return overall
    sizes = [effective_size(units[strata == c], weights[strata == c]) for c in np.unique(strata)]
    return min(overall, len(sizes) ** 2 / (1 / np.clip(sizes, 1, None)).sum())
