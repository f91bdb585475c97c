"""A target of several yes/no labels."""

from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from relief_core.runtime.errors import DataError
from relief_core.samples.targets.indicators import Indicators
from relief_core.samples.targets.measures import ACCURACY, MACRO_F1, ROC_AUC


class MultiLabel(Indicators):
    """`values` is a matrix of 0 and 1, with a column for each of `names`."""

    task = "multilabel"
    description = "yes/no labels"
    measures: ClassVar = {"macro_f1": MACRO_F1, "accuracy": ACCURACY, "roc_auc": ROC_AUC}
    n_columns = None

    @classmethod
    def of(cls, columns: list[tuple[Any, pd.Series | np.ndarray]]) -> Self:
        labels = []
        for name, column in columns:
            codes, values = pd.factorize(column, sort=True)
            if len(values) > 2:
                raise DataError(
                    f"With several targets each must be a yes/no label, but “{name}” has "
                    f"{len(values)} values. Choose one target, or yes/no columns only."
                )
            labels.append(codes + (list(values) == [1]))  # a label that every sample has
        return cls(np.column_stack(labels).astype(float), tuple(name for name, _ in columns))

    def calls(self, scores: np.ndarray) -> np.ndarray:
        return scores.round(9) > 0.5

    def sentence(self, name: object) -> str:
        return f"The targets are {len(self.names)} yes/no labels."
