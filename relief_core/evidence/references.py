"""What a list or a panel is measured against, on the same folds."""

from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from relief_core.evidence.cross_validator import CrossValidator, Split
from relief_core.prediction.measures import Estimate, estimate, measure
from relief_core.prediction.models.linear import RidgeRegression
from relief_core.prediction.panel import Panel
from relief_core.prediction.planning import Plan
from relief_core.prediction.predictor import ModelChoice
from relief_core.runtime.cache import cached
from relief_core.selection.recipe import Recipe

_WORTH_SAYING = 0.02  # a rule of thumb: a smaller gain in the score is not reported, however sure


class Difference(NamedTuple):
    first: Estimate
    second: Estimate
    change: Estimate  # the second less the first, paired over the folds

    @classmethod
    def of(
        cls,
        first: np.ndarray,
        second: np.ndarray,
        validator: CrossValidator,
        name: str | None = None,
    ) -> "Difference":
        change = estimate(second - first, validator.folds)
        return cls(validator.estimate(first, name), validator.estimate(second, name), change)

    @property
    def is_clear(self) -> bool:
        """Whether the second is better beyond chance, and by enough to matter."""
        return bool(self.change.low > 0 and self.change.score >= _WORTH_SAYING)


def linear_reference(recipe: Recipe, validator: CrossValidator) -> np.ndarray:
    """Return each fold's score of a tuned ridge regression on all features."""
    scorer = Recipe().used_scorer.set_params(nominal=recipe.used_scorer.nominal)
    steps_only = replace(
        recipe.with_own_list, scorer=scorer, cut=None, max_correlation=None, second_stage=None
    )
    return _ridge_on_all(steps_only, validator)


@cached
def _ridge_on_all(recipe: Recipe, validator: CrossValidator) -> np.ndarray:
    every = np.arange(validator.samples.n_features)
    return validator.pooled(validator.each(lambda split: _ridge(recipe, split, every)))


@cached
def cost_of_pruning(recipe: Recipe, validator: CrossValidator) -> Difference:
    """Compare ridge regression on the final list with the same on all that pass the cut."""
    kept, candidates = validator.pooled(validator.each(partial(_kept_and_candidates, recipe))).T
    return Difference.of(kept, candidates, validator)


def against_all_features(panel: Panel, validator: CrossValidator) -> tuple[str, Difference]:
    """Compare the panel with `linear_reference`, and name the measure."""
    name = _without_threshold(validator)
    ridge = linear_reference(panel.used_recipe, replace(validator, scoring=name))
    return name, Difference.of(_fold_scores(panel, validator, name), ridge, validator, name)


def gain_over_always(panel: Panel, validator: CrossValidator) -> tuple[str, Difference]:
    """Compare the features that must be in with the whole panel, and name the measure."""
    name = _without_threshold(validator)
    alone = replace(panel, size=len(panel.searches(validator.samples).always))
    first = _fold_scores(alone, validator, name)
    return name, Difference.of(first, _fold_scores(panel, validator, name), validator, name)


def _without_threshold(validator: CrossValidator) -> str:
    """Choose a measure that a panel's threshold cannot move."""
    if validator.scoring == "average_precision":
        return validator.scoring
    return validator.samples.target.ranking_measure or validator.scoring


def _fold_scores(panel: Panel, validator: CrossValidator, name: str) -> np.ndarray:
    def score(split: Split) -> np.ndarray:
        return measure(name, split.truth, split.predict(panel, split.choose(panel)))

    return validator.pooled(validator.each(score), name)


def _kept_and_candidates(recipe: Recipe, split: Split) -> list[Any]:
    if not split.train.learnable:
        return [np.nan, np.nan]
    selection = recipe.select(split.train)
    return [_ridge(recipe, split, each) for each in (selection.kept, selection.candidates)]


def _ridge(recipe: Recipe, split: Split, features: np.ndarray) -> np.ndarray:
    model = ModelChoice(RidgeRegression, balanced=split.train.target.has_classes, tuned=True)
    return split.score(recipe, Plan(features, model))
