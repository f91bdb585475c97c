"""The predictions of held-out samples, beside the truth."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from relief_core.runtime.summary import Summarised, Summary
from relief_core.runtime.wording import counted
from relief_core.samples.samples import Samples
from relief_core.samples.targets import Target
from relief_core.samples.targets.continuous import Continuous
from relief_core.samples.targets.measures import Predictions, class_totals
from relief_core.samples.truth import Truth

BY_DESIGN = "design_"  # begins the name of an error of the design alone


class Amounts(NamedTuple):
    """Held-out amounts in the target's own units, with nothing of the design taken out."""

    measured: Target
    predicted: Predictions  # as `predict` writes them
    by_design: Predictions  # likewise, without any feature


def has_amounts_beyond_design(samples: Samples) -> bool:
    has_design = samples.covariates is not None or samples.order is not None
    return has_design and isinstance(samples.target, Continuous)


class HeldOutFold(NamedTuple):
    rows: np.ndarray  # the samples' positions in their table
    truth: Truth
    predictions: Predictions
    class_weights: np.ndarray | None = None  # those of the fold's calls
    amounts: Amounts | None = None

    @property
    def written(self) -> Predictions:
        """The predictions as a user gets them."""
        return self.amounts.predicted if self.amounts else self.predictions

    def compared(self, names: list[str]) -> dict[str, tuple[str, Truth, Predictions]]:
        """Return, for each row of a table of measures, the measure and what it is taken of.

        A score is beyond the design. An error is that of the amounts as they are written, and has
        that of the design alone beside it.
        """
        rows = {name: (name, self.truth, self.predictions) for name in names}
        if self.amounts is not None:
            measured = Truth.of(self.amounts.measured)
            for name in (name for name in names if measured.target.measures[name].is_error):
                rows[name] = name, measured, self.amounts.predicted
                rows[BY_DESIGN + name] = name, measured, self.amounts.by_design
        return rows


@dataclass(frozen=True, repr=False)
class HeldOut(Summarised):
    """The arrays hold each sample's first prediction. The summaries use all, as the scores do.

    The folds also hold the rows of a reserve, which are numbered after the samples.
    """

    target: Target
    predicted: np.ndarray  # shaped like `Target.matrix`
    confidence: np.ndarray  # likewise: probabilities, where the model gives them
    rows: np.ndarray
    folds: list[HeldOutFold]

    @classmethod
    def of(cls, truth: Truth, measured: Target, folds: list[HeldOutFold]) -> "HeldOut":
        """`measured` is the target with nothing of the design taken out."""
        rows, first = np.unique(np.concatenate([fold.rows for fold in folds]), return_index=True)
        is_sample = rows < len(truth.matrix)
        rows = rows[is_sample]
        first = first[is_sample]
        predicted = np.concatenate([fold.written.values for fold in folds])[first]
        confidence = np.concatenate([fold.written.confidence for fold in folds])[first]
        target = measured if folds[0].amounts else truth.target
        return cls(target.take(rows), predicted, confidence, rows, folds)

    def summary(self) -> Summary:
        text = f"Held-out predictions of {counted(len(self.rows), 'sample')}."
        if not self.target.has_classes:
            return Summary(text)
        return Summary(text, self.confusion.rename_axis(index="true", columns="predicted"))

    @property
    def rmse_without_drift(self) -> float:
        """Of amounts, once each fold's own trend along the order is taken out of the errors."""
        squares = sum(np.square(f.truth.errors(f.predictions.values)).sum() for f in self.folds)
        freedom = sum(fold.truth.freedom for fold in self.folds)
        return float(np.sqrt(squares / freedom)) if freedom > 0 else np.nan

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
    def by_class(self) -> pd.DataFrame:
        """Each class's or label's precision, recall and F1, over the predictions of all folds."""
        totals = [class_totals(fold.truth, fold.predictions.values) for fold in self.folds]
        right, members, calls = (pd.Series(row, self.target.names) for row in np.sum(totals, 0))
        return pd.DataFrame(
            {
                "precision": right / calls,
                "recall": right / members,
                "f1": 2 * right / (members + calls),
                "support": (self.target.row_weights @ self.target.matrix).round().astype(int),
            }
        )
