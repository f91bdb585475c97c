"""A choice of model, and that model fitted to some features of a table."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import is_classifier

from relief_core.prediction.calibration import Calibration
from relief_core.prediction.models import Model, Options, models_for
from relief_core.prediction.models.from_sklearn import SklearnModel
from relief_core.prediction.models.linear import Constant
from relief_core.prediction.models.svm import SVM, SupportVectors
from relief_core.runtime.errors import DataError
from relief_core.runtime.progress import steps
from relief_core.samples.model_matrix import ModelMatrix
from relief_core.samples.samples import Samples
from relief_core.samples.targets import Target
from relief_core.samples.targets.measures import Predictions


@dataclass(frozen=True, eq=False)
class Predictor:
    """A fitted model, which applies to any prepared rows."""

    matrix: ModelMatrix
    model: Model
    class_weights: np.ndarray  # how much each class's probability counts toward the call
    calibration: Calibration | None = None

    def predict(self, values: np.ndarray, target: Target) -> Predictions:
        """`target` only tells which kind of prediction is wanted."""
        raw = self.model.predict(self.matrix.of(values), target, self.class_weights)
        return _calibrated(raw, target, self.class_weights, self.calibration)


class ModelChoice(NamedTuple):
    name: Any = "knn"  # or an `SVM`, a scikit-learn estimator, or a subclass of `Model`
    n_neighbors: int | None = None  # None suits the training rows
    balanced: bool = False  # every class counts equally in the calls
    class_weights: tuple[float, ...] | None = None  # or else by these, which set a threshold
    tuned: bool = False
    calibration: Calibration | None = None

    def check(self, target: Target) -> None:
        if isinstance(self.name, str) and self.name not in models_for(target):
            names = ", ".join(models_for(target))
            raise DataError(f"For this target, model must be an estimator or one of {names}.")
        if isinstance(self.name, SVM):
            self.name.check()
        elif not isinstance(self.name, str) and is_classifier(self.name) == target.is_quantity:
            raise DataError(
                f"{type(self.name).__name__} does not suit this target, which was read as "
                f"{target.description}. RReliefF reads numbers as continuous, and a categorical y "
                "holds classes."
            )
        if self.n_neighbors is not None and self.n_neighbors < 1:
            raise DataError(f"n_neighbors must be at least 1, not {self.n_neighbors}.")

    def kind(self, target: Target) -> type[Model]:
        if isinstance(self.name, str):
            return models_for(target)[self.name]
        if isinstance(self.name, SVM):
            return SupportVectors
        return self.name if isinstance(self.name, type) else SklearnModel

    def at_prevalence(self, target: Target) -> "ModelChoice":
        """Correct the probabilities of a model that is fitted to a sample drawn by class."""
        if target.sampling_weights is None or not self.kind(target).follows_prevalence:
            return self
        return self._replace(calibration=Calibration.undoing(target.sampling_weights))

    def floors(self, target: Target) -> np.ndarray:
        return self.kind(target).floors(target, self._options)

    def label(self, target: Target) -> str:
        """Name the model as it is fitted to these training labels."""
        return self.kind(target).label(target, self._options)

    def fit(self, train: Samples, features: np.ndarray) -> Predictor:
        """With no features, it predicts the majority class or the mean."""
        matrix = ModelMatrix.fit(train, features)
        kind = self._kind_for(train, features)
        weights = self.call_weights(train, features)
        X = matrix.of(train.values)
        fitted = kind.fit(X, train.target, self._options._replace(train=train))
        if self.calibration is None or kind is Constant:
            return Predictor(matrix, fitted, weights)
        absorbed = fitted.absorbing(self.calibration, X, train.target)
        if absorbed is None:
            return Predictor(matrix, fitted, weights, self.calibration)
        return Predictor(matrix, absorbed, weights)

    def predict_growing(
        self, train: Samples, values: np.ndarray, features: np.ndarray, counts: np.ndarray
    ) -> Predictions:
        """Predict by the first m features, for each m in `counts`."""
        kind = self._kind_for(train, features)
        if kind.depends_on_column_order:  # then each is fitted just as that list would be
            fits = (self.fit(train, np.sort(features[:count])) for count in steps(counts))
            each = [fit.predict(values, train.target) for fit in fits]
            return Predictions(*map(np.array, zip(*each, strict=True)))
        matrix = ModelMatrix.fit(train, features)
        weights = self.call_weights(train, features)
        ends = np.append(matrix.starts, len(matrix.sources))
        stops, places = np.unique(ends[np.minimum(counts, len(features))], return_inverse=True)
        X = matrix.of(train.values)
        new = matrix.of(values)
        path = kind.path(X, train.target, self._options._replace(train=train), new, stops, weights)
        path = _calibrated(path, train.target, weights, self.calibration)
        return Predictions(*(each[places] for each in path))

    def call_weights(self, train: Samples, features: np.ndarray) -> np.ndarray:
        """Return how much each class's probability counts toward the call."""
        target = train.target
        if self._kind_for(train, features) is Constant:
            return np.ones(target.n_outputs)
        if self.class_weights is not None:
            return np.array(self.class_weights)
        if self.balanced and isinstance(self.name, str | type | SVM):
            sizes = target.matrix.sum(axis=0).clip(1)
            if self.calibration is not None and target.sampling_weights is not None:
                sizes *= target.sampling_weights / target.row_weights.mean()  # as it predicts them
            return 1 / sizes
        return np.ones(target.n_outputs)

    @property
    def _options(self) -> Options:
        return Options(self.n_neighbors, self.balanced, self.name, self.tuned)

    def _kind_for(self, train: Samples, features: np.ndarray) -> type[Model]:
        can_learn = len(features) and train.target.varies
        return self.kind(train.target) if can_learn else Constant


def _calibrated(
    raw: Predictions, target: Target, class_weights: np.ndarray, calibration: Calibration | None
) -> Predictions:
    if calibration is None:
        return raw
    scores = calibration.apply(raw.confidence)
    return Predictions(target.calls(scores * class_weights), scores)
