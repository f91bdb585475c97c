"""The measures that the kinds of target choose from."""

from collections.abc import Callable
from typing import Any, NamedTuple, Protocol

import numpy as np


class TruthLike(Protocol):
    """What a measure reads of a `Truth`, which samples/truth.py describes."""

    @property
    def target(self) -> Any: ...
    @property
    def matrix(self) -> np.ndarray: ...
    @property
    def mean(self) -> np.ndarray: ...
    @property
    def weights(self) -> np.ndarray | None: ...
    @property
    def row_weights(self) -> np.ndarray: ...
    @property
    def cell_weights(self) -> np.ndarray: ...
    def errors(self, predicted: np.ndarray) -> np.ndarray: ...


class Predictions(NamedTuple):
    """Both arrays are rows × outputs, or for a curve counts × rows × outputs."""

    values: np.ndarray  # shaped like `Target.matrix`
    confidence: np.ndarray


def mean_where(values: np.ndarray, defined: np.ndarray) -> np.ndarray:
    with np.errstate(invalid="ignore"):
        return np.where(defined, values, 0).sum(axis=-1) / defined.sum(axis=-1)


def f1_by_label(truth: TruthLike, predicted: np.ndarray) -> np.ndarray:
    """NaN for a label that neither occurs nor is predicted."""
    y = truth.matrix
    weights = truth.cell_weights
    with np.errstate(invalid="ignore"):
        return 2 * (weights * y * predicted).sum(axis=-2) / (weights * (y + predicted)).sum(axis=-2)


def _share_right(truth: TruthLike, predictions: Predictions, weights: np.ndarray) -> np.ndarray:
    return (truth.matrix == predictions.values).all(axis=-1) @ weights / (weights.sum() or np.nan)


def _accuracy(truth: TruthLike, predictions: Predictions) -> np.ndarray:
    return _share_right(truth, predictions, truth.row_weights)


def _balanced_accuracy(truth: TruthLike, predictions: Predictions) -> np.ndarray:
    return _share_right(truth, predictions, _balanced_weights(truth))


def _balanced_weights(truth: TruthLike) -> np.ndarray:
    """Weighted folds are pooled, so there a class's share is that among all rows."""
    shares = truth.matrix.mean(axis=0) if truth.weights is None else truth.mean
    return truth.row_weights / (truth.matrix @ shares)


def _macro_f1(truth: TruthLike, predictions: Predictions) -> np.ndarray:
    f1 = f1_by_label(truth, predictions.values)
    return mean_where(f1, ~np.isnan(f1))


def _roc_auc(truth: TruthLike, predictions: Predictions) -> np.ndarray:
    """Each class or label against the rest, averaged. A tie counts half."""
    y, weights, scores = np.broadcast_arrays(
        truth.matrix, truth.cell_weights, predictions.confidence
    )
    pairs = _pairs(truth)
    in_order = 0.0
    for ties in (y, -y):  # ties are broken each way once, and so count half
        order = np.lexsort((ties, scores), axis=-2)
        positives = np.take_along_axis(weights * y, order, -2)
        negatives = np.take_along_axis(weights * (1 - y), order, -2)
        in_order += (positives * negatives.cumsum(axis=-2)).sum(axis=-2) / 2
    return mean_where(in_order / pairs.clip(1e-300), pairs > 0)


def _pairs(truth: TruthLike) -> np.ndarray:
    own = (truth.cell_weights * truth.matrix).sum(axis=0)
    return own * (truth.cell_weights * (1 - truth.matrix)).sum(axis=0)


def _r2(truth: TruthLike, predictions: Predictions) -> np.ndarray:
    squares = np.square(truth.errors(predictions.values)).sum(axis=(-2, -1))
    return 1 - squares / _total_squares(truth)


def _total_squares(truth: TruthLike) -> float:
    """A fold that lies at the mean still has errors, which must count when folds are pooled."""
    return max(np.square(truth.errors(truth.mean)).sum(), 1e-100)


def _mean_absolute_error(truth: TruthLike, predictions: Predictions) -> np.ndarray:
    return np.abs(truth.errors(predictions.values)).mean(axis=(-2, -1))


def _mean_squared_error(truth: TruthLike, predictions: Predictions) -> np.ndarray:
    return np.square(truth.errors(predictions.values)).mean(axis=(-2, -1))


class Measure(NamedTuple):
    label: str
    of: Callable[[TruthLike, Predictions], np.ndarray]
    denominator: Callable[[TruthLike], float] = lambda truth: truth.row_weights.sum()
    is_pooled: bool = False  # a mean over folds would be biased, as it is for any weighted score
    limits: tuple[float, float] = (0.0, 1.0)
    is_error: bool = False
    is_root: bool = False  # `of` gives its square, which is what folds can pool

    @property
    def in_a_sentence(self) -> str:
        is_word = self.label[1].islower()
        return self.label[0].lower() + self.label[1:] if is_word else self.label


ACCURACY = Measure("Accuracy", _accuracy)
BALANCED_ACCURACY = Measure(
    "Balanced accuracy", _balanced_accuracy, lambda truth: _balanced_weights(truth).sum()
)
MACRO_F1 = Measure("Macro F1", _macro_f1)
ROC_AUC = Measure("ROC AUC", _roc_auc, lambda truth: _pairs(truth).sum())
R2 = Measure("R²", _r2, _total_squares, is_pooled=True, limits=(-np.inf, 1.0))
MAE = Measure("Mean absolute error", _mean_absolute_error, limits=(0, np.inf), is_error=True)
RMSE = Measure(
    "RMSE", _mean_squared_error, is_pooled=True, limits=(0, np.inf), is_error=True, is_root=True
)
