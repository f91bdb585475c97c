"""A random forest."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from relief_core.prediction.models.base import Model, Options
from relief_core.rivals.forest import Forest
from relief_core.runtime.progress import steps
from relief_core.samples.targets import Target


@dataclass(frozen=True, eq=False)
class RandomForest(Model):
    forests: list[Forest]  # one for a target of classes, or else one for each column

    name = "forest"
    depends_on_column_order = True

    @classmethod
    def label(cls, target: Target, options: Options | None = None) -> str:
        return "Random forest"

    @classmethod
    def fit(cls, X: np.ndarray, target: Target, options: Options) -> Self:
        outcomes = [target.matrix] if target.has_classes else target.matrix.T[..., None]
        tried = 1 / 3 if target.is_quantity else "sqrt"
        return cls([Forest.grow(X, each, tried, is_exact=False) for each in steps(outcomes)])

    def predict_scores(self, X: np.ndarray) -> np.ndarray:
        return np.hstack([forest.predict_scores(X) for forest in self.forests])
