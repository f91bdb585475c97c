"""Linear models, which can be written out as coefficients."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression, Ridge

from relief_core.prediction.models.base import Model, Options
from relief_core.samples.logistic import MOST_COEFFICIENTS, fit_logistic
from relief_core.samples.targets import Target


@dataclass(frozen=True, eq=False)
class Linear(Model):
    slopes: np.ndarray  # columns × outputs
    intercepts: np.ndarray

    in_panels = True

    def predict_scores(self, X: np.ndarray) -> np.ndarray:
        return X @ self.slopes + self.intercepts

    def is_whole(self, n_columns: int, n_outputs: int) -> bool:
        return (self.slopes.shape, self.intercepts.shape) == ((n_columns, n_outputs), (n_outputs,))


class Constant(Linear):
    """The training rows' mean, for where there is no feature or nothing to learn."""

    name = "constant"

    @classmethod
    def label(cls, target: Target, options: Options | None = None) -> str:
        return target.baseline

    @classmethod
    def fit(cls, X: np.ndarray, target: Target, options: Options) -> Self:
        return cls(np.zeros((X.shape[1], target.n_outputs)), target.matrix.mean(axis=0))


class RidgeRegression(Linear):
    name = "logistic"

    @classmethod
    def suits(cls, target: Target) -> bool:
        return target.is_quantity

    @classmethod
    def label(cls, target: Target, options: Options | None = None) -> str:
        return "Ridge regression"

    @classmethod
    def fit(cls, X: np.ndarray, target: Target, options: Options) -> Self:
        fit = Ridge().fit(X, target.matrix[:, 0])
        return cls(fit.coef_[:, None], np.array([fit.intercept_]))


class Logistic(Linear):
    name = "logistic"

    @classmethod
    def suits(cls, target: Target) -> bool:
        return target.has_classes

    @classmethod
    def label(cls, target: Target, options: Options | None = None) -> str:
        return "Logistic regression"

    @classmethod
    def fit(cls, X: np.ndarray, target: Target, options: Options) -> Self:
        """A class that these rows lack gets no probability."""
        if X.shape[1] > len(X):
            # The slopes lie in the span of the rows, and the penalty is the same along any axes.
            squares, left = np.linalg.eigh(X @ X.T)
            spanned = squares > 1e-10 * squares[-1]
            left, lengths = left[:, spanned], np.sqrt(squares[spanned])
            fit = cls.fit(left * lengths, target, options)
            return replace(fit, slopes=X.T @ (left / lengths @ fit.slopes))
        indicators = target.matrix
        present = np.flatnonzero(indicators.any(axis=0))
        coefficients = np.zeros((X.shape[1] + 1, len(target.names)))
        coefficients[-1] = -1e9
        if X.shape[1] * len(present) <= MOST_COEFFICIENTS:
            X, indicators = map(np.ascontiguousarray, (X, indicators[:, present]))
            coefficients[:, present] = fit_logistic(X, indicators)
        else:
            own = LogisticRegression(max_iter=1000).fit(X, target.values)
            coefficients[:, present] = 0
            coefficients[:, present[-len(own.coef_) :]] = np.vstack([own.coef_.T, own.intercept_])
        return cls(coefficients[:-1], coefficients[-1])

    def predict_scores(self, X: np.ndarray) -> np.ndarray:
        return softmax(super().predict_scores(X), axis=1)
