"""The predictions of held-out samples, beside the truth."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from relief_core.prediction.measures import fold_mean
from relief_core.samples.targets import Target
from relief_core.samples.targets.measures import Predictions, f1_by_label
from relief_core.samples.truth import Truth


class HeldOutFold(NamedTuple):
    rows: np.ndarray  # the samples' positions in their table
    truth: Truth
    predictions: Predictions
    class_weights: np.ndarray | None = None  # those of the fold's calls


@dataclass(frozen=True)
class HeldOut:
    """The arrays hold each sample's first prediction. The summaries use all, as the scores do.

    The folds also hold the rows of a reserve, which are numbered after the samples.
    """

    target: Target
    predicted: np.ndarray  # shaped like `Target.matrix`
    confidence: np.ndarray  # likewise: probabilities, where the model gives them
    rows: np.ndarray
    folds: list[HeldOutFold]

    @classmethod
    def of(cls, truth: Truth, folds: list[HeldOutFold]) -> "HeldOut":
        rows, first = np.unique(np.concatenate([fold.rows for fold in folds]), return_index=True)
        is_sample = rows < len(truth.matrix)
        rows = rows[is_sample]
        first = first[is_sample]
        predicted = np.concatenate([fold.predictions.values for fold in folds])[first]
        confidence = np.concatenate([fold.predictions.confidence for fold in folds])[first]
        return cls(truth.target.take(rows), predicted, confidence, rows, folds)

    @property
    def class_weights(self) -> np.ndarray:
        """Samples × classes: those that each sample's first call was made with."""
        weights = np.ones((max(fold.rows.max() for fold in self.folds) + 1, self.target.n_outputs))
        for fold in self.folds[::-1]:
            weights[fold.rows] = 1 if fold.class_weights is None else fold.class_weights
        return weights[self.rows]

    @property
    def confusion(self) -> pd.DataFrame:
        """True classes in rows, predicted classes in columns: the mean over the repeats.

        It is rounded so that each sample counts once, or each row of the table that they stand for.
        """
        by_fold = []
        for fold in self.folds:
            # Where the design gives the target away, all weights are 0, so rows count equally.
            weights = fold.truth.row_weights if fold.truth.can_be_scored else 1.0
            by_fold.append(fold.truth.matrix.T * weights @ fold.predictions.values)
        totals = np.sum(by_fold, axis=0)
        shares = totals.cumsum(axis=1) / totals.sum(axis=1, keepdims=True).clip(1e-300)
        sizes = self.target.row_weights @ self.target.matrix
        counts = np.diff((shares * sizes[:, None]).round(), prepend=0)
        return pd.DataFrame(counts.astype(int), self.target.names, self.target.names)

    @property
    def f1(self) -> pd.Series:
        """For each class or label."""
        by_fold = [f1_by_label(fold.truth, fold.predictions.values) for fold in self.folds]
        return pd.Series(fold_mean(np.array(by_fold)), index=self.target.names)
