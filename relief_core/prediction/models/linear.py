"""Linear models, which can be written out as coefficients."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression

from relief_core.prediction.calibration import Calibration
from relief_core.prediction.models.base import Model, Options
from relief_core.samples.logistic import MOST_COEFFICIENTS, fit_logistic
from relief_core.samples.targets import Target

_PENALTIES = np.geomspace(100, 1e-8, 21)  # beside the mean eigenvalue, the strongest first
_LEAST_VARIANCE = 1e-4  # within classes, of a column whose total variance is about 1
_NEVER = -1e9  # the intercept of a class that the training rows lack


@dataclass(frozen=True, eq=False)
class Linear(Model):
    slopes: np.ndarray  # columns × outputs
    intercepts: np.ndarray

    in_panels = True

    def predict_scores(self, X: np.ndarray) -> np.ndarray:
        return X @ self.slopes + self.intercepts

    def absorbing(self, calibration: Calibration, X: np.ndarray, target: Target) -> Self:
        intercepts = calibration.slope * self.intercepts + calibration.offsets
        return replace(self, slopes=calibration.slope * self.slopes, intercepts=intercepts)

    def importances(self, n_columns: int) -> np.ndarray:
        slopes = self.slopes
        if slopes.shape[1] > 1:  # only the differences between the classes matter
            slopes = slopes - slopes.mean(axis=1)[:, None]
        return np.square(slopes).sum(axis=1)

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
        return cls(np.zeros((X.shape[1], target.n_outputs)), target.mean)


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
        """A tuned penalty is the one with the least error when each row is left out."""
        means = X.mean(axis=0)
        target_means = target.matrix.mean(axis=0)
        X = X - means
        Y = target.matrix - target_means
        is_wide = X.shape[1] > len(X)
        squares, axes = np.linalg.eigh(X @ X.T if is_wide else X.T @ X)
        spanned = squares > 1e-12 * max(squares[-1], 1)
        squares = squares[spanned]
        axes = axes[:, spanned]
        left = axes if is_wide else X @ axes / np.sqrt(squares)
        along = left.T @ Y
        penalty = 1.0
        if options.tuned and spanned.any():
            penalties = _PENALTIES * squares.mean()
            kept = squares / (squares + penalties[:, None])
            errors = Y - left @ (kept[..., None] * along)
            leverages = 1 / len(X) + kept @ np.square(left).T
            totals = (np.square(errors).sum(axis=2) / np.square(1 - leverages).clip(1e-30)).sum(1)
            penalty = penalties[totals.argmin()]
        slopes = X.T @ (left @ (along / (squares + penalty)[:, None]))
        return cls(slopes, target_means - means @ slopes)


class LinearClassifier(Linear):
    @classmethod
    def suits(cls, target: Target) -> bool:
        return target.has_classes

    def predict_scores(self, X: np.ndarray) -> np.ndarray:
        # Sums over the classes are far quicker when each class lies in one piece.
        return softmax(self.slopes.T @ X.T + self.intercepts[:, None], axis=0).T


class Logistic(LinearClassifier):
    name = "logistic"

    @classmethod
    def label(cls, target: Target, options: Options | None = None) -> str:
        return "Logistic regression"

    @classmethod
    def fit(cls, X: np.ndarray, target: Target, options: Options) -> Self:
        """A class that these rows lack gets no probability."""
        terms, axes = row_span(X)
        if axes is not None:
            fit = cls.fit(terms, target, options._replace(previous=None))
            return replace(fit, slopes=axes @ fit.slopes)
        indicators = target.matrix
        present = np.flatnonzero(indicators.any(axis=0))
        coefficients = np.zeros((X.shape[1] + 1, len(target.names)))
        coefficients[-1] = _NEVER
        if X.shape[1] * len(present) <= MOST_COEFFICIENTS:
            last = options.previous
            start = last and np.vstack([last.slopes, last.intercepts])[:, present]
            coefficients[:, present] = fit_logistic(X, indicators[:, present], start)
        else:
            own = LogisticRegression(max_iter=1000).fit(X, target.values)
            coefficients[:, present] = 0
            coefficients[:, present[-len(own.coef_) :]] = np.vstack([own.coef_.T, own.intercept_])
        return cls(coefficients[:-1], coefficients[-1])


class Discriminant(LinearClassifier):
    """Linear discriminant analysis. The correlations within classes are shrunk toward none."""

    name = "lda"

    @classmethod
    def label(cls, target: Target, options: Options | None = None) -> str:
        return "Linear discriminant analysis"

    @classmethod
    def fit(cls, X: np.ndarray, target: Target, options: Options) -> Self:
        indicators = target.matrix
        sizes = indicators.sum(axis=0)
        means = indicators.T @ X / sizes.clip(1)[:, None]
        within = X - indicators @ means
        # A column that hardly varies within the classes must not get an endless slope.
        scales = np.sqrt(np.square(within).mean(axis=0) + _LEAST_VARIANCE)
        Z = within / scales
        centres = means / scales
        is_wide = X.shape[1] > len(X)
        n = len(X)
        gram = Z @ Z.T / n if is_wide else Z.T @ Z / n
        shrinkage = _ledoit_wolf(Z, np.square(gram).sum())
        shrunk = (1 - shrinkage) * gram + shrinkage * np.eye(len(gram))
        if is_wide:  # by Woodbury's identity
            inner = np.linalg.solve(shrunk, Z @ centres.T) * (1 - shrinkage) / n
            slopes = (centres.T - Z.T @ inner) / shrinkage
        else:
            slopes = np.linalg.solve(shrunk, centres.T)
        priors = np.where(sizes > 0, np.log(sizes.clip(1) / n), _NEVER)
        return cls(slopes / scales[:, None], priors - (centres.T * slopes).sum(axis=0) / 2)


def row_span(X: np.ndarray) -> tuple[np.ndarray, np.ndarray | None]:
    """Return a wide matrix on the axes that its rows span, and those axes.

    Ridge slopes lie in that span, and their penalty is the same along any axes.
    """
    if X.shape[1] <= len(X):
        return X, None
    squares, left = np.linalg.eigh(X @ X.T)
    spanned = squares > 1e-10 * squares[-1]
    left = left[:, spanned]
    lengths = np.sqrt(squares[spanned])
    return left * lengths, X.T @ (left / lengths)


def _ledoit_wolf(Z: np.ndarray, squares: float) -> float:
    """Return Ledoit and Wolf's shrinkage. `squares` is the sum of the squared correlations."""
    noise = (np.square(np.square(Z).sum(axis=1)).mean() - squares) / len(Z)
    spread = squares - 2 * np.square(Z).mean(axis=0).sum() + Z.shape[1]
    return float(np.clip(noise / max(spread, 1e-12), 1e-6, 1))
