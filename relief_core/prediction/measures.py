"""Scores of held-out predictions, and intervals for them."""

from typing import Any, NamedTuple

import numpy as np
from scipy import stats

from relief_core.samples.design import varies_within_subjects
from relief_core.samples.resampling import Fold
from relief_core.samples.targets import Target
from relief_core.samples.targets.measures import Predictions, mean_where
from relief_core.samples.truth import Truth


def scorings(target: Target) -> list[str]:
    """Return the measures that can lead a validation: those where higher is better."""
    return [name for name, each in target.measures.items() if each.can_lead and not each.is_error]


def reported(target: Target, scoring: str) -> list[str]:
    """Return the measures that a result gives, with the leading one among them."""
    return list(dict.fromkeys([*target.usual_measures, scoring]))


def measure(name: str, truth: Truth, predictions: Predictions) -> np.ndarray:
    if not truth.can_be_scored:
        return np.full(predictions.values.shape[:-2], np.nan)
    return truth.target.measures[name].of(truth, predictions)


def jackknifed(name: str, truth: Truth, predictions: Predictions, blocks: np.ndarray) -> np.ndarray:
    """Return a pseudo-value for each block of rows, by the delete-a-group jackknife.

    They serve as the scores of independent folds. Their mean is the score of all the rows.
    """
    whole = measure(name, truth, predictions)
    if not blocks.any():
        return whole[None]
    without = np.empty((blocks.max() + 1, *whole.shape))
    for block in range(len(without)):
        rows = np.flatnonzero(blocks != block)
        others = Predictions(*(part[..., rows, :] for part in predictions))
        without[block] = measure(name, truth.take(rows), others)
    return whole + (len(without) - 1) * np.nan_to_num(fold_mean(without) - without)


def fold_weights(name: str, truths: list[Truth]) -> np.ndarray:
    """Return how much each fold counts toward the score."""
    own = truths[0].target.measures[name]
    if not truths[0].is_weighted and not own.is_pooled:
        return np.ones(len(truths))
    return np.nan_to_num([own.denominator(truth) for truth in truths])


def pooled(scores: Any, weights: np.ndarray) -> np.ndarray:
    """Rescale the folds' scores, so that their plain mean is the score of the pooled predictions.

    Their spread then gives that score's error, by the delta method.
    """
    scores = np.array(scores, float).T
    if not np.ptp(weights):
        return scores.T
    known = ~np.isnan(scores)
    weights = weights / mean_where(weights, known)[..., None].clip(1e-300)
    mean = mean_where(scores * weights, known)[..., None]
    return (mean + weights * (scores - mean)).T


class Estimate(NamedTuple):
    """A mean over folds with its 95% interval. The fields are arrays for a curve."""

    score: np.ndarray
    low: np.ndarray
    high: np.ndarray


def fold_mean(scores: np.ndarray) -> np.ndarray:
    """Over the first axis, without the folds in which a measure is undefined."""
    return mean_where(scores.T, ~np.isnan(scores.T))


def estimate(scores: np.ndarray, folds: list[Fold]) -> Estimate:
    """Folds overlap, so the variance takes Nadeau and Bengio's (2003) correction.

    The scores of a single fold are its `jackknifed` ones, which need none.
    """
    mean = fold_mean(scores)
    count = (~np.isnan(scores)).sum(axis=0)
    overlap = np.mean([len(test) / len(train) for train, test in folds]) if folds[1:] else 0
    with np.errstate(invalid="ignore", divide="ignore"):
        variance = fold_mean((scores - mean) ** 2) * count / (count - 1)
        margin = stats.t.ppf(0.975, count - 1) * np.sqrt(variance * (1 / count + overlap))
    return Estimate(mean, mean - margin, mean + margin)


def widen_to_exact(plain: Estimate, name: str, tested: Truth, units: np.ndarray) -> Estimate:
    """Widen a share's interval to Clopper and Pearson's, and clip any to its measure's limits.

    A few folds or resamples can show less spread than so few samples must have.
    """
    own = tested.target.measures[name]
    score, low, high = plain
    if (own.limits == (0, 1) or own.is_beyond_chance) and tested.can_be_scored:
        n = _n_independent(name, tested, units)
        # Kappa is the share of right calls on another scale, and MCC nearly so.
        chance = min(np.square(tested.mean).sum(), 0.99) if own.is_beyond_chance else 0
        exact_low, exact_high = exact_interval((chance + score * (1 - chance)) * n, n)
        low = np.minimum(low, (exact_low - chance) / (1 - chance))
        high = np.maximum(high, (exact_high - chance) / (1 - chance))
    limited = Estimate(score, np.clip(low, *own.limits)[()], np.clip(high, *own.limits)[()])
    return Estimate(*np.sqrt(limited)) if own.is_root else limited


def exact_interval(hits: Any, n: Any) -> tuple[Any, Any]:
    """Return Clopper and Pearson's 95% interval for the share hits / n."""
    misses = np.clip(n - hits, 1e-9, None)  # the beta distribution needs positive parameters
    hits = np.clip(hits, 1e-9, None)
    return stats.beta.ppf(0.025, hits, misses + 1), stats.beta.ppf(0.975, hits + 1, misses)


def effective_size(units: np.ndarray, weights: np.ndarray) -> float:
    """A group counts once, and unequal weights count as fewer samples (Kish's formula)."""
    sizes = np.bincount(units)
    means = np.bincount(units, weights)[sizes > 0] / sizes[sizes > 0]
    return means.sum() ** 2 / np.square(means).sum().clip(1e-300)


def _n_independent(name: str, tested: Truth, units: np.ndarray) -> float:
    """Return the effective sample size. For a mean over classes, the small ones limit it."""
    weights = tested.row_weights
    strata = tested.target.strata
    # Fewer than three subjects cannot show how subjects differ.
    if varies_within_subjects(tested.target, units) and len(np.unique(units)) >= 3:
        # A subject's score is then a mean over its rows, and the folds show how subjects differ.
        units = np.arange(len(units))
    overall = effective_size(units, weights)
    if name == "accuracy":
        return overall
    sizes = [effective_size(units[strata == c], weights[strata == c]) for c in np.unique(strata)]
    return min(overall, len(sizes) ** 2 / (1 / np.clip(sizes, 1, None)).sum())
