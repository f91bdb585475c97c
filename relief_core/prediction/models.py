"""The models that turn a list of features into predictions."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple, Protocol

import numpy as np
from scipy.special import softmax
from sklearn.base import BaseEstimator, clone, is_classifier
from sklearn.compose import TransformedTargetRegressor
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, SVR

from relief_core.prediction.knn import Neighbours, suited_k
from relief_core.prediction.measures import Predictions
from relief_core.rivals.forest import Forest
from relief_core.runtime.errors import DataError
from relief_core.runtime.progress import steps
from relief_core.samples.logistic import MOST_COEFFICIENTS, fit_logistic
from relief_core.samples.model_matrix import ModelMatrix
from relief_core.samples.samples import Samples
from relief_core.samples.targets import Target


class Family(NamedTuple):
    label: str
    regression_label: str


MODELS = {
    "knn": Family("KNN", "KNN regression"),
    "svm": Family("SVM", "SVM regression"),
    "logistic": Family("Logistic regression", "Ridge regression"),
    "forest": Family("Random forest", "Random forest"),
}
_GRAM_FROM_COLUMNS, _GRAM_UP_TO_ROWS = 20, 4000


class Fitted(Protocol):
    def shares(self, queries: np.ndarray) -> np.ndarray:
        """Return the expected `Target.matrix`: probabilities, or the predicted amounts."""


@dataclass(frozen=True, eq=False)
class Linear:
    """A linear model. Without columns, it predicts the training rows' mean."""

    slopes: np.ndarray  # columns × outputs
    intercepts: np.ndarray
    logistic: bool = False

    def shares(self, queries: np.ndarray) -> np.ndarray:
        sums = queries @ self.slopes + self.intercepts
        return softmax(sums, axis=1) if self.logistic else sums


@dataclass(frozen=True, eq=False)
class Forests:
    """One forest for a target of classes, or else one for each column."""

    forests: list[Forest]

    @classmethod
    def grow(cls, X: np.ndarray, target: Target) -> "Forests":
        outcomes = [target.matrix] if target.has_classes else target.matrix.T[..., None]
        tried = 1 / 3 if target.is_quantity else "sqrt"
        return cls([Forest.grow(X, each, tried) for each in steps(outcomes)])

    def shares(self, queries: np.ndarray) -> np.ndarray:
        return np.hstack([forest.shares(queries) for forest in self.forests])


@dataclass(frozen=True, eq=False)
class Predictor:
    """A fitted model, which applies to any prepared rows."""

    matrix: ModelMatrix
    fitted: Fitted
    votes: np.ndarray  # how much each class's probability counts toward the call

    def predict(self, values: np.ndarray, target: Target) -> Predictions:
        """`target` only says which kind of prediction is wanted."""
        queries = self.matrix.of(values)
        if isinstance(self.fitted, Borrowed):
            batches = np.array_split(queries, len(queries) // _GRAM_UP_TO_ROWS + 1)
            found = [self.fitted.predict(each, target, self.votes) for each in batches]
            return Predictions(*map(np.vstack, zip(*found, strict=True)))
        shares = self.fitted.shares(queries)
        return Predictions(target.calls(shares * self.votes), shares)


class Model(NamedTuple):
    kind: str | BaseEstimator = "knn"
    n_neighbors: int | None = None  # None suits the training rows
    balanced: bool = False  # every class has the same say in the calls
    votes: tuple[float, ...] | None = None  # or else these, which set a threshold

    def check(self, target: Target) -> None:
        if isinstance(self.kind, str) and self.kind not in MODELS:
            raise DataError(f"model must be an estimator or one of {', '.join(MODELS)}.")
        if not isinstance(self.kind, str) and is_classifier(self.kind) == target.is_quantity:
            raise DataError(
                f"{type(self.kind).__name__} does not suit this target, which was read as "
                f"{target.description}. RReliefF reads numbers as continuous, and a categorical y "
                "holds classes."
            )
        if self.n_neighbors is not None and self.n_neighbors < 1:
            raise DataError(f"n_neighbors must be at least 1, not {self.n_neighbors}.")

    def family(self, target: Target) -> str:
        if not isinstance(self.kind, str):
            return type(self.kind).__name__
        family = MODELS[self.kind]
        return family.regression_label if target.is_quantity else family.label

    def label(self, target: Target) -> str:
        """Name the model as it is fitted to these training labels."""
        return self.family(target).replace("KNN", f"{self.n_neighbors or suited_k(target)}-NN")

    def fit(self, train: Samples, features: np.ndarray) -> Predictor:
        """With no features, it predicts the majority class or the mean."""
        target, matrix = train.target, ModelMatrix.fit(train, features)
        X, votes = matrix.of(train.values), np.ones(target.matrix.shape[1])
        if not len(features) or not target.varies:
            usual = Linear(np.zeros((X.shape[1], len(votes))), target.matrix.mean(axis=0))
            return Predictor(matrix, usual, votes)
        if self.balanced and isinstance(self.kind, str):
            votes = 1 / target.matrix.sum(axis=0).clip(1)
        votes = votes if self.votes is None else np.array(self.votes)
        if self.kind == "knn":
            k = self.n_neighbors or suited_k(target)
            return Predictor(matrix, Neighbours(X, target.matrix, k), votes)
        if self.kind == "logistic" and target.has_classes:
            return Predictor(matrix, _logistic(X, target), votes)
        if self.kind == "forest":
            return Predictor(matrix, Forests.grow(X, target), votes)
        borrowed = Borrowed.fit(self._estimator(X, target), X, target)
        return Predictor(
            matrix, borrowed.as_linear() if self.kind == "logistic" else borrowed, votes
        )

    def predict_growing(
        self, train: Samples, values: np.ndarray, features: np.ndarray, counts: np.ndarray
    ) -> Predictions:
        """Predict by the first m features, for each m in `counts`."""
        target = train.target
        if self.kind == "knn":
            whole = self.fit(train, features)
            if isinstance(whole.fitted, Neighbours):
                ends = np.append(whole.matrix.starts, len(whole.matrix.sources))
                stops = ends[np.minimum(counts, len(features))]
                shares = whole.fitted.growing_shares(whole.matrix.of(values), stops)
                return Predictions(target.calls(shares * whole.votes), shares)
        sizes, places = np.unique(np.minimum(counts, len(features)), return_inverse=True)
        found = [
            self.fit(train, np.sort(features[:m])).predict(values, target) for m in steps(sizes)
        ]
        return Predictions(*(np.array(each)[places] for each in zip(*found, strict=True)))

    def _estimator(self, X: np.ndarray, target: Target) -> Any:
        if not isinstance(self.kind, str):
            return self.kind
        if self.kind == "logistic":
            return Ridge() if target.is_quantity else LogisticRegression(max_iter=1000)
        kernel: Any = "rbf"
        if X.shape[1] >= _GRAM_FROM_COLUMNS and len(X) <= _GRAM_UP_TO_ROWS and X.var():
            # The same kernel by one matrix product, where libsvm would go pair by pair.
            kernel = partial(rbf_kernel, gamma=1 / (X.shape[1] * X.var()))
        if target.is_quantity:
            return TransformedTargetRegressor(SVR(kernel=kernel), transformer=StandardScaler())
        # An SVM has no probabilities that the votes could weigh.
        return SVC(kernel=kernel, class_weight="balanced" if self.balanced else None)


@dataclass(frozen=True, eq=False)
class Borrowed:
    """scikit-learn estimators: one for a target of classes, or else one for each column."""

    estimators: list[Any]  # None for a column that does not vary
    usual: np.ndarray  # the training rows' mean

    @classmethod
    def fit(cls, estimator: Any, X: np.ndarray, target: Target) -> "Borrowed":
        outcomes = [target.values] if target.has_classes else target.matrix.T
        fits = [clone(estimator).fit(X, y) if np.ptp(y) else None for y in outcomes]
        return cls(fits, target.matrix.mean(axis=0))

    def as_linear(self) -> Fitted:
        """Return only the coefficients of a single regression, which can then be saved."""
        fit, *others = self.estimators
        return self if others else Linear(fit.coef_[:, None], np.array([fit.intercept_]))

    def shares(self, queries: np.ndarray) -> np.ndarray:
        """Return each column's own prediction, for a target without classes."""
        found = np.tile(self.usual, (len(queries), 1))
        for column, fit in enumerate(self.estimators):
            if fit is not None:
                found[:, column] = fit.predict(queries)
        return found

    def predict(self, queries: np.ndarray, target: Target, votes: np.ndarray) -> Predictions:
        if target.has_classes:
            (fit,) = self.estimators
            confidence = np.full((len(queries), len(votes)), -np.inf)
            confidence[:, fit.classes_] = _confidence(fit, queries)
            if np.ptp(votes) and hasattr(fit, "predict_proba"):
                return Predictions(target.calls(confidence * votes), confidence)
            return Predictions(fit.predict(queries)[:, None] == np.arange(len(votes)), confidence)
        confidence = self.shares(queries)
        calls = target.calls(confidence.copy())
        for column, fit in enumerate(self.estimators):
            if fit is not None and is_classifier(fit):
                confidence[:, column] = _confidence(fit, queries)[:, 1]
        return Predictions(calls, confidence)


def _logistic(X: np.ndarray, target: Target) -> Linear:
    """A class that these rows lack gets no probability."""
    if X.shape[1] > len(X):
        # The slopes lie in the span of the rows, and the penalty is the same along any axes.
        squares, left = np.linalg.eigh(X @ X.T)
        spanned = squares > 1e-10 * squares[-1]
        left, lengths = left[:, spanned], np.sqrt(squares[spanned])
        fit = _logistic(left * lengths, target)
        return replace(fit, slopes=X.T @ (left / lengths @ fit.slopes))
    indicators = target.matrix
    present, coefficients = (
        np.flatnonzero(indicators.any(axis=0)),
        np.zeros((X.shape[1] + 1, len(target.names))),
    )
    coefficients[-1] = -1e9
    if X.shape[1] * len(present) <= MOST_COEFFICIENTS:
        coefficients[:, present] = fit_logistic(X, np.ascontiguousarray(indicators[:, present]))
    else:
        found = LogisticRegression(max_iter=1000).fit(X, target.values)
        coefficients[:, present] = 0
        coefficients[:, present[-len(found.coef_) :]] = np.vstack([found.coef_.T, found.intercept_])
    return Linear(coefficients[:-1], coefficients[-1], logistic=True)


def _confidence(fitted: Any, queries: np.ndarray) -> np.ndarray:
    if hasattr(fitted, "predict_proba"):
        return fitted.predict_proba(queries)
    decision = fitted.decision_function(queries)
    return np.column_stack([-decision, decision]) if decision.ndim == 1 else decision
