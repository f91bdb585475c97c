"""An inner cross-validation of the whole search, which chooses a panel's size and its model."""

from typing import NamedTuple

import numpy as np

from relief_core.prediction.margin_search import search_order
from relief_core.prediction.measures import fold_mean, fold_weights, measure, pooled
from relief_core.prediction.models import models_for
from relief_core.prediction.models.knn import suited_k
from relief_core.prediction.models.linear import Linear
from relief_core.prediction.predictor import ModelChoice
from relief_core.runtime.cache import cached
from relief_core.runtime.progress import uncounted
from relief_core.runtime.threads import jobs
from relief_core.samples.resampling import Fold, folds
from relief_core.samples.samples import Samples
from relief_core.samples.targets import Target
from relief_core.samples.truth import truth_of
from relief_core.selection.recipe import Recipe

SIZES = (1, 2, 3, 4, 5, 6, 8, 10, 12, 16, 20, 25, 30)


class Trial(NamedTuple):
    """One model at each size."""

    scores: np.ndarray  # folds × sizes
    rows: np.ndarray  # those that were held out
    shares: np.ndarray  # sizes × those rows × columns of the target


def panel_models(target: Target) -> list[str]:
    """The linear ones come first, as they can be read and shared."""
    kinds = [kind for kind in models_for(target).values() if kind.in_panels]
    return [kind.name for kind in sorted(kinds, key=lambda kind: not issubclass(kind, Linear))]


def candidate_models(target: Target) -> list[ModelChoice]:
    """An earlier one wins a tie.

    The usual k averages out noisy labels. A third of it follows a sharp, winding boundary.
    """
    models = [ModelChoice(name, None, target.is_imbalanced) for name in panel_models(target)]
    fewer = max(3, suited_k(target) // 3 | 1)
    return (
        [*models, ModelChoice("knn", fewer, target.is_imbalanced)]
        if fewer < suited_k(target)
        else models
    )


@cached
def try_models(
    recipe: Recipe, samples: Samples, models: list[ModelChoice], sizes: np.ndarray, depth: int
) -> list[Trial]:
    truth, name = truth_of(samples), samples.target.default_measure

    def on_fold(fold: Fold) -> list[tuple[np.ndarray, np.ndarray]]:
        train, test = (samples.take(rows) for rows in fold)
        order = search_order(recipe, train, depth).features if train.learnable else fold[0][:0]
        prepared = recipe.prepare(train)
        values = prepared.steps.apply_to(test)
        with uncounted():
            predictions = [
                each.predict_growing(prepared.samples, values, order, sizes) for each in models
            ]
        return [(measure(name, truth.take(fold[1]), each), each.confidence) for each in predictions]

    inner = folds(samples, 5, 1, 1)
    by_fold = jobs(on_fold, inner, None, samples.footprint)
    rows, trials = np.hstack([test for _, test in inner]), []
    weights = fold_weights(name, [truth.take(test) for _, test in inner])
    for outcomes in zip(*by_fold, strict=True):
        scores, shares = zip(*outcomes, strict=True)
        trials.append(Trial(pooled(scores, weights), rows, np.hstack(shares)))
    return trials


def simplest_good(trials: list[Trial]) -> tuple[int, int]:
    """Return the trial and the place of the smallest size within half a standard error of the best.

    At that size, a tie goes to the earlier trial.
    """
    means = np.nan_to_num([fold_mean(trial.scores) for trial in trials], nan=-1e9)
    model, size = np.unravel_index(means.argmax(), means.shape)
    best = trials[model].scores[:, size]
    best = best[~np.isnan(best)]
    error = best.std(ddof=1) / np.sqrt(len(best)) if len(best) > 1 else 0.0
    place = int(np.argmax(means.max(axis=0) >= means.max() - error / 2 - 1e-12))
    return int(means[:, place].round(12).argmax()), place
