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
from relief_core.samples.targets.measures import ACCURACY, BALANCED_ACCURACY, MACRO_F1, ROC_AUC

IMBALANCE = 3  # past this ratio of class sizes, plain accuracy rewards ignoring the small class


class Classes(Indicators):
    """`values` holds each sample's place in `names`."""

    task = "classes"
    description = "classes"
    has_classes = True
    is_stratified = True
    measures: ClassVar = {
        "accuracy": ACCURACY,
        "balanced_accuracy": BALANCED_ACCURACY,
        "macro_f1": MACRO_F1,
        "roc_auc": ROC_AUC,
    }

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
        return scores.round(9).argmax(axis=-1)[..., None] == np.arange(scores.shape[-1])

    def decode(self, predicted: np.ndarray) -> np.ndarray:
        return pd.Series(self.names).to_numpy()[predicted.argmax(axis=1)]

    def sentence(self, name: object) -> str:
        sizes = zip(self.names, np.bincount(self.values, minlength=len(self.names)), strict=True)
        classes = joined((f"“{as_text(label)}” ({size:,})" for label, size in sizes), 8)
        return f"The target, “{name}”, has {len(self.names)} classes: {classes}."

    @property
    def matrix(self) -> np.ndarray:
        return (self.values[:, None] == np.arange(len(self.names))).astype(float)

    @property
    def to_fit(self) -> np.ndarray:
        return self.matrix[:, 1:] if len(self.names) == 2 else self.matrix

    @property
    def codes(self) -> np.ndarray:
        return np.unique(self.values, return_inverse=True)[1]

    @property
    def strata(self) -> np.ndarray:
        return self.values

    @property
    def is_imbalanced(self) -> bool:
        sizes = np.bincount(self.codes)
        return bool(sizes.max() > IMBALANCE * sizes.min())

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
            raise DataError(
                f"The test table has classes that the first lacks: {listed(unknown)}. The first "
                f"has {listed(known)}."
            )
        return replace(self, values=places[new.values].astype(np.int32))

    @property
    def balancing_weights(self) -> np.ndarray:
        codes = self.codes
        sizes = np.bincount(codes)
        return (len(codes) / len(sizes) / sizes)[codes]
