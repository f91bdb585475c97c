"""The measures that the kinds of target choose from."""

from collections.abc import Callable
from typing import Any, NamedTuple, Protocol

import numpy as np

TOP_SHARE = 0.01  # of the rows: about as many alarms as can be followed up


class TruthLike(Protocol):
    """What a measure reads of a `Truth`, which samples/truth.py describes."""

    @property
    def target(self) -> Any: ...
    @property
    def matrix(self) -> np.ndarray: ...
    @property
    def mean(self) -> np.ndarray: ...
    @property
    def is_weighted(self) -> bool: ...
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


def class_totals(truth: TruthLike, predicted: np.ndarray) -> np.ndarray:
    """Return three weighted counts for each class or label: right calls, members, and calls."""
    parts = np.broadcast_arrays(truth.matrix * predicted, truth.matrix, predicted)
    return np.array([(truth.cell_weights * part).sum(axis=-2) for part in parts])


def _share_right(truth: TruthLike, predictions: Predictions, weights: np.ndarray) -> np.ndarray:
    return (truth.matrix == predictions.values).all(axis=-1) @ weights / (weights.sum() or np.nan)


def _accuracy(truth: TruthLike, predictions: Predictions) -> np.ndarray:
    return _share_right(truth, predictions, truth.row_weights)


def _balanced_accuracy(truth: TruthLike, predictions: Predictions) -> np.ndarray:
    return _share_right(truth, predictions, _balanced_weights(truth))


def _balanced_weights(truth: TruthLike) -> np.ndarray:
    """Weighted folds are pooled, so there a class's share is that among all rows."""
    shares = truth.mean if truth.is_weighted else truth.matrix.mean(axis=0)
    return truth.row_weights / (truth.matrix @ shares)


def _macro_f1(truth: TruthLike, predictions: Predictions) -> np.ndarray:
    """A label that neither occurs nor is predicted does not count."""
    right, members, calls = class_totals(truth, predictions.values)
    return mean_where(2 * right / (members + calls).clip(1e-300), members + calls > 0)


def _kappa(truth: TruthLike, predictions: Predictions) -> np.ndarray:
    """Cohen's: the agreement beyond chance, over the most that there could be."""
    right, members, calls = _class_shares(truth, predictions)
    by_chance = (members * calls).sum(axis=-1)
    with np.errstate(invalid="ignore", divide="ignore"):
        return (right.sum(axis=-1) - by_chance) / (1 - by_chance)


def _matthews(truth: TruthLike, predictions: Predictions) -> np.ndarray:
    """The correlation of the classes with the calls. It is 0 if either is constant."""
    right, members, calls = _class_shares(truth, predictions)
    covariance = (right - members * calls).sum(axis=-1)
    variances = (1 - np.square(members).sum(axis=-1)) * (1 - np.square(calls).sum(axis=-1))
    return np.where(variances > 1e-12, covariance / np.sqrt(variances.clip(1e-12)), 0)


def _class_shares(truth: TruthLike, predictions: Predictions) -> np.ndarray:
    return class_totals(truth, predictions.values) / (truth.row_weights.sum() or np.nan)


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


def _rarest(truth: TruthLike) -> int:
    return int(truth.mean.argmin())


def _average_precision(truth: TruthLike, predictions: Predictions) -> np.ndarray:
    """Of two classes, the rarer one's. Of more, the mean of each against the rest."""
    columns = [_rarest(truth)] if len(truth.mean) == 2 else range(len(truth.mean))
    by_class = []
    for column in columns:
        scores, hits, weights = _ranked(truth, predictions, column)
        precisions = hits.cumsum(axis=-1) / weights.cumsum(axis=-1).clip(1e-300)
        # Rows that tie are called together, so each has the precision at the last of them.
        is_last = np.diff(scores, append=np.nan) != 0
        places = np.where(is_last, np.arange(scores.shape[-1]), scores.shape[-1])
        lasts = np.minimum.accumulate(places[..., ::-1], axis=-1)[..., ::-1]
        total = (hits * np.take_along_axis(precisions, lasts, -1)).sum(axis=-1)
        by_class.append(total / (_class_total(truth, column) or np.nan))
    each = np.stack(by_class, axis=-1)
    return mean_where(each, ~np.isnan(each))


def _top_precision(truth: TruthLike, predictions: Predictions) -> np.ndarray:
    return _top_hits(truth, predictions) / (TOP_SHARE * truth.row_weights.sum() or np.nan)


def _top_recall(truth: TruthLike, predictions: Predictions) -> np.ndarray:
    return _top_hits(truth, predictions) / (_rarest_total(truth) or np.nan)


def _top_hits(truth: TruthLike, predictions: Predictions) -> np.ndarray:
    """Count the rarest class among the rows most likely to be of it. Ties share the last places."""
    scores, hits, weights = _ranked(truth, predictions, _rarest(truth))
    room = TOP_SHARE * truth.row_weights.sum()
    last = (weights.cumsum(axis=-1) >= room).argmax(axis=-1, keepdims=True)
    level = np.take_along_axis(scores, last, -1)
    above = scores > level
    tied = scores == level
    share = (room - (weights * above).sum(axis=-1)) / (weights * tied).sum(axis=-1).clip(1e-300)
    return (hits * above).sum(axis=-1) + share * (hits * tied).sum(axis=-1)


def _ranked(
    truth: TruthLike, predictions: Predictions, column: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return one class's scores from the highest down, its rows' weights, and all rows' weights."""
    scores = np.nan_to_num(predictions.confidence[..., column])  # an absent class has -inf
    order = np.argsort(-scores, axis=-1)
    weights = truth.row_weights[order]
    return np.take_along_axis(scores, order, -1), weights * truth.matrix[order, column], weights


def _class_total(truth: TruthLike, column: int) -> float:
    return float(truth.row_weights @ truth.matrix[:, column])


def _rarest_total(truth: TruthLike) -> float:
    return _class_total(truth, _rarest(truth))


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


def _n_rows(truth: TruthLike) -> float:
    return truth.row_weights.sum()


class Measure(NamedTuple):
    label: str
    of: Callable[[TruthLike, Predictions], np.ndarray]
    denominator: Callable[[TruthLike], float] = _n_rows
    is_pooled: bool = False  # a mean over folds would be biased, as it is for any weighted score
    limits: tuple[float, float] = (0.0, 1.0)
    is_error: bool = False
    is_beyond_chance: bool = False  # the agreement of random calls is its 0
    is_root: bool = False  # `of` gives its square, which is what folds can pool
    rests_on_precision: bool = False  # then a few false alarms in a large class decide it
    can_lead: bool = True  # it is a value of `scoring`, unless it is an error

    @property
    def in_a_sentence(self) -> str:
        is_word = self.label[1].islower()
        return self.label[0].lower() + self.label[1:] if is_word else self.label


class GivenMeasure(str):
    """The name of a user's own measure. It brings the measure along, wherever a name goes."""

    measure: Measure

    @property
    def cache_key(self) -> Measure:
        return self.measure


class Measures(dict[str, Measure]):
    """A target's measures by name, if it also takes those that are given."""

    def __missing__(self, name: str) -> Measure:
        if not isinstance(name, GivenMeasure):
            raise KeyError(name)
        return name.measure


ACCURACY = Measure("Accuracy", _accuracy)
BALANCED_ACCURACY = Measure(
    "Balanced accuracy", _balanced_accuracy, lambda truth: _balanced_weights(truth).sum()
)
MACRO_F1 = Measure("Macro F1", _macro_f1, rests_on_precision=True)
KAPPA = Measure("Kappa", _kappa, limits=(-1, 1), is_beyond_chance=True, rests_on_precision=True)
MCC = Measure("MCC", _matthews, limits=(-1, 1), is_beyond_chance=True, rests_on_precision=True)
ROC_AUC = Measure("ROC AUC", _roc_auc, lambda truth: _pairs(truth).sum())
AVERAGE_PRECISION = Measure("Average precision", _average_precision, rests_on_precision=True)
TOP_PRECISION = Measure("Precision in the top 1%", _top_precision, can_lead=False)
TOP_RECALL = Measure("Recall in the top 1%", _top_recall, _rarest_total, can_lead=False)
R2 = Measure("R²", _r2, _total_squares, is_pooled=True, limits=(-np.inf, 1.0))
MAE = Measure("Mean absolute error", _mean_absolute_error, limits=(0, np.inf), is_error=True)
RMSE = Measure(
    "RMSE", _mean_squared_error, is_pooled=True, limits=(0, np.inf), is_error=True, is_root=True
)
