"""Models that scikit-learn fits."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from sklearn.base import clone, is_classifier
from sklearn.linear_model import LogisticRegression

from relief_core.prediction.models.base import Model, Options
from relief_core.samples.targets import Target
from relief_core.samples.targets.measures import Predictions

_ROWS_AT_ONCE = 4000  # of new rows, which bounds the size of an SVM's kernel matrix


@dataclass(frozen=True, eq=False)
class SklearnModel(Model):
    """The user's own estimator. There is one for a target of classes, or else one a column."""

    estimators: list[Any]  # None for a column that does not vary
    means: np.ndarray  # of the training rows

    name = "estimator"
    depends_on_column_order = True
    follows_prevalence = False  # it may weigh the classes itself, or give no probabilities

    @classmethod
    def estimator(cls, X: np.ndarray, target: Target, options: Options) -> Any:
        return options.estimator

    @classmethod
    def label(cls, target: Target, options: Options | None = None) -> str:
        return type(options.estimator).__name__ if options else "Estimator"

    @classmethod
    def fit(cls, X: np.ndarray, target: Target, options: Options) -> Self:
        estimator = cls.estimator(X, target, options)
        outcomes = [target.values] if target.has_classes else target.matrix.T
        fits = [clone(estimator).fit(X, y) if np.ptp(y) else None for y in outcomes]
        return cls(fits, target.matrix.mean(axis=0))

    def predict_scores(self, X: np.ndarray) -> np.ndarray:
        """Return each column's own prediction, for a target without classes."""
        scores = np.tile(self.means, (len(X), 1))
        for column, fit in enumerate(self.estimators):
            if fit is not None:
                scores[:, column] = fit.predict(X)
        return scores

    def predict(self, X: np.ndarray, target: Target, class_weights: np.ndarray) -> Predictions:
        batches = np.array_split(X, len(X) // _ROWS_AT_ONCE + 1)
        parts = [self._predict(each, target, class_weights) for each in batches]
        return Predictions(*map(np.vstack, zip(*parts, strict=True)))

    def _predict(self, X: np.ndarray, target: Target, class_weights: np.ndarray) -> Predictions:
        if target.has_classes:
            (fit,) = self.estimators
            confidence = np.full((len(X), target.n_outputs), -np.inf)
            confidence[:, fit.classes_] = _confidence(fit, X)
            if np.ptp(class_weights) and hasattr(fit, "predict_proba"):
                return Predictions(target.calls(confidence * class_weights), confidence)
            return Predictions(fit.predict(X)[:, None] == np.arange(target.n_outputs), confidence)
        confidence = self.predict_scores(X)
        calls = target.calls(confidence.copy())
        for column, fit in enumerate(self.estimators):
            if fit is not None and is_classifier(fit):
                confidence[:, column] = _confidence(fit, X)[:, 1]
        return Predictions(calls, confidence)


class LogisticByLabel(SklearnModel):
    name = "logistic"

    @classmethod
    def suits(cls, target: Target) -> bool:
        return not target.is_quantity

    @classmethod
    def label(cls, target: Target, options: Options | None = None) -> str:
        return "Logistic regression"

    @classmethod
    def estimator(cls, X: np.ndarray, target: Target, options: Options) -> Any:
        return LogisticRegression(max_iter=1000)


def _confidence(fitted: Any, X: np.ndarray) -> np.ndarray:
    if hasattr(fitted, "predict_proba"):
        return fitted.predict_proba(X)
    decision = fitted.decision_function(X)
    return np.column_stack([-decision, decision]) if decision.ndim == 1 else decision
