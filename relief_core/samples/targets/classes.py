"""A target of classes."""

from dataclasses import replace
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from relief_core.runtime.errors import DataError
from relief_core.runtime.wording import joined, listed
from relief_core.samples.encoding import UNSEEN, as_text, places_among
from relief_core.samples.logistic import logistic_probabilities, overlap_weights
from relief_core.samples.targets.indicators import Indicators
from relief_core.samples.targets.measures import (
    ACCURACY,
    AVERAGE_PRECISION,
    BALANCED_ACCURACY,
    KAPPA,
    MACRO_F1,
    MCC,
    ROC_AUC,
    TOP_PRECISION,
    TOP_RECALL,
    Measures,
)

IMBALANCE = 3  # past this ratio of class sizes, plain accuracy rewards ignoring the small class
RARITY = 9  # past this one, even a high specificity leaves most alarms false
_FEWEST_FOR_TOP = 500  # rows, so that the top 1% of a fold is at least one


class UnseenClasses(DataError):
    """New samples have a class that the training samples lack."""


class Classes(Indicators):
    """`values` holds each sample's place in `names`."""

    task = "classes"
    description = "classes"
    has_classes = True
    is_stratified = True
    measures: ClassVar = Measures(
        accuracy=ACCURACY,
        balanced_accuracy=BALANCED_ACCURACY,
        macro_f1=MACRO_F1,
        kappa=KAPPA,
        mcc=MCC,
        roc_auc=ROC_AUC,
        average_precision=AVERAGE_PRECISION,
        top_precision=TOP_PRECISION,
        top_recall=TOP_RECALL,
    )

    @classmethod
    def of(cls, columns: list[tuple[Any, pd.Series | np.ndarray]]) -> Self:
        ((_, y),) = columns
        if isinstance(y, np.ndarray):
            names, codes = np.unique(y, return_inverse=True)
        else:
            codes, names = pd.factorize(y, sort=True)
        return cls(codes.astype(np.int32), tuple(names.tolist()))

    def calls(self, scores: np.ndarray) -> np.ndarray:
        # Rounding must not decide a tie, which goes to the first class.
        return np.eye(scores.shape[-1], dtype=bool).take(scores.round(9).argmax(axis=-1), axis=0)

    def decode(self, predicted: np.ndarray) -> np.ndarray:
        return pd.Series(self.names).to_numpy()[predicted.argmax(axis=1)]

    def sentence(self, name: object) -> str:
        sizes = zip(self.labels, np.bincount(self.values, minlength=len(self.names)), strict=True)
        classes = joined((f"“{label}” ({size:,})" for label, size in sizes), 8)
        return f"The target, “{name}”, has {len(self.names)} classes: {classes}."

    @property
    def matrix(self) -> np.ndarray:
        return np.eye(len(self.names)).take(self.values, axis=0)

    @property
    def to_fit(self) -> np.ndarray:
        return self.matrix[:, 1:] if len(self.names) == 2 else self.matrix

    @property
    def codes(self) -> np.ndarray:
        return np.unique(self.values, return_inverse=True)[1]

    @property
    def strata(self) -> np.ndarray:
        return self.values

    def sampled(self, row_weights: Any) -> Self:
        if row_weights is None:
            return self
        totals = np.bincount(self.values, row_weights, len(self.names))
        sizes = np.bincount(self.values, minlength=len(self.names))
        return replace(self, sampling_weights=np.where(totals > 0, totals / sizes.clip(1), 1))

    @property
    def is_imbalanced(self) -> bool:
        return self._size_ratio > IMBALANCE

    @property
    def has_rare_class(self) -> bool:
        return self._size_ratio > RARITY

    @property
    def _size_ratio(self) -> float:
        """The largest class over the smallest, in the whole table."""
        sizes = np.bincount(self.values, self.row_weights)
        return float(sizes.max() / sizes[sizes > 0].min())

    @property
    def usual_measures(self) -> list[str]:
        names = ["accuracy", "balanced_accuracy", "macro_f1", "kappa", "mcc", "roc_auc"]
        if self.has_rare_class:
            names.append("average_precision")
            if len(self.names) == 2 and self.row_weights.sum() >= _FEWEST_FOR_TOP:
                names += ["top_precision", "top_recall"]
        return names

    @property
    def default_measure(self) -> str:
        return "balanced_accuracy" if self.is_imbalanced else "accuracy"

    @property
    def ranking_measure(self) -> str | None:
        return "roc_auc" if len(self.names) == 2 else None

    def overlap_weights(self, terms: np.ndarray) -> np.ndarray:
        return overlap_weights(terms, self.matrix)

    def probabilities(self, terms: np.ndarray) -> np.ndarray:
        return logistic_probabilities(terms, self.matrix)

    def _like(self, columns: list[tuple[Any, pd.Series | np.ndarray]]) -> Self:
        new = self.of(columns)
        known = [as_text(name) for name in self.names]
        places = places_among(known, [as_text(name) for name in new.names])
        if (places == UNSEEN).any():
            unknown = np.array(new.names, object)[places == UNSEEN]
            raise UnseenClasses(
                f"The test table has classes that the first lacks: {listed(unknown)}. The first "
                f"has {listed(known)}."
            )
        return replace(self, values=places[new.values].astype(np.int32), sampling_weights=None)

    @property
    def balancing_weights(self) -> np.ndarray:
        codes = self.codes
        sizes = np.bincount(codes)
        return (len(codes) / len(sizes) / sizes)[codes]
