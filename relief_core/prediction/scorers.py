"""scikit-learn's scorers, as measures of held-out predictions."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from joblib import wrap_non_picklable_objects
from sklearn.base import BaseEstimator
from sklearn.metrics import get_scorer
from sklearn.utils import Tags

from relief_core.prediction.measures import scorings
from relief_core.runtime.errors import DataError
from relief_core.samples.targets import Target
from relief_core.samples.targets.measures import (
    GivenMeasure,
    Measure,
    Measures,
    Predictions,
    TruthLike,
)
from relief_core.samples.truth import Truth


def scoring_named(scoring: Any, target: Target) -> str:
    """Return the name of one of the target's own measures, or of a scorer that suits the target."""
    if scoring in scorings(target):
        return scoring
    refusal = f"For this target, scoring must be one of {', '.join(scorings(target))}"
    if not isinstance(target.measures, Measures):
        raise DataError(f"{refusal}.")
    try:
        of = wrap_non_picklable_objects(partial(_scores, get_scorer(scoring)))
        perfect = round(float(of(Truth.of(target), Predictions(target.matrix, target.matrix))), 9)
    except (AttributeError, TypeError, ValueError) as error:
        raise DataError(f"{refusal}, or a scikit-learn scorer that suits it. {error}") from error
    name = scoring if isinstance(scoring, str) else "scorer"
    highest = perfect if perfect in (0, 1) else np.inf  # any other may depend on the rows
    given = GivenMeasure(name)
    given.measure = Measure(name, of, limits=(-np.inf, highest))
    return given


def _scores(scorer: Any, truth: TruthLike, predictions: Predictions) -> np.ndarray:
    """Return one score, or one for each point of a curve."""
    target = truth.target
    values, confidence = predictions
    if target.is_quantity:
        values = truth.matrix - truth.errors(values)  # beyond any trend along an order
    y = target.decode(truth.matrix)
    weights = {"sample_weight": truth.row_weights} if truth.is_weighted else {}
    scores = np.empty(values.shape[:-2])
    for point in np.ndindex(scores.shape):
        model = _Predicted(target, values[point], confidence[point])
        scores[point] = scorer(model, np.empty((len(y), 0)), y, **weights)
    return scores


@dataclass(repr=False, eq=False)
class _Predicted(BaseEstimator):
    """A scorer takes a fitted estimator. This one hands over predictions that are made."""

    target: Target
    values: np.ndarray
    confidence: np.ndarray

    @property
    def classes_(self) -> np.ndarray:
        return np.sort(self.target.names)

    def predict(self, _X: Any) -> np.ndarray:
        return self.target.decode(self.values)

    def predict_proba(self, _X: Any) -> np.ndarray:
        if not np.allclose(self.confidence.clip(0).sum(axis=1), 1):
            raise DataError("This scorer needs probabilities, which the model does not give.")
        return self.confidence.clip(0)[:, np.argsort(self.target.names)]

    def decision_function(self, _X: Any) -> np.ndarray:
        """Where the model has probabilities, those are all that is kept of its confidence."""
        scores = np.nan_to_num(self.confidence[:, np.argsort(self.target.names)])
        return scores[:, 1] if scores.shape[1] == 2 else scores

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.estimator_type = "classifier" if self.target.has_classes else "regressor"
        return tags
