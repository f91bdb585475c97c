"""A continuous target."""

from dataclasses import replace
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from scipy.special import ndtri
from scipy.stats import rankdata

from relief_core.runtime.errors import DataError
from relief_core.runtime.wording import rounded
from relief_core.samples.linear import is_explained, orthonormal, residuals
from relief_core.samples.targets.base import Regression, Target
from relief_core.samples.targets.measures import MAE, R2, RMSE, Measures

_ROWS_PER_TERM = 4  # a rule of thumb: with fewer, the powers of the fitted value are left out


class Continuous(Target):
    """`values` holds the numbers themselves."""

    task = "continuous"
    description = "a continuous value"
    measures: ClassVar = Measures(r2=R2, rmse=RMSE, mae=MAE)
    baseline = "the mean"

    @classmethod
    def of(cls, columns: list[tuple[Any, pd.Series | np.ndarray]]) -> Self:
        ((_, y),) = columns
        try:
            return cls(np.asarray(y, float))
        except ValueError as error:
            raise DataError(
                "A continuous target must hold numbers, but this one has text."
            ) from error

    def sentence(self, name: object) -> str:
        low, middle, high = map(rounded, np.quantile(self.values, [0, 0.5, 1]))
        return (
            f"The target, “{name}”, is continuous, from {low} to {high} with a median of {middle}."
        )

    @property
    def to_test(self) -> np.ndarray:
        return rankdata(self.matrix, axis=0)

    def adjusted(self, terms: np.ndarray) -> Self:
        return replace(self, values=residuals(self.values, terms) + self.values.mean())

    def shifted(self, by: np.ndarray) -> Self:
        return replace(self, values=self.values + by)

    def regress(self, terms: np.ndarray) -> Regression:
        """Regress the normal scores, so that the target's units and skew do not matter.

        The terms may be additive on another scale, so the square and the cube of the fitted value
        are added, as in Ramsey's RESET.
        """
        n = len(terms)
        scores = ndtri(self.to_test / (n + 1))
        fitted = terms @ (terms.T @ scores)
        if n >= _ROWS_PER_TERM * (terms.shape[1] + 2):
            terms = orthonormal(np.hstack([terms, np.hstack([fitted**2, fitted**3]) / np.sqrt(n)]))
        if is_explained(np.hstack([self.matrix, scores]), terms).any():
            return Regression(terms, fitted, 0 * scores, np.ones(n))
        ranks = rankdata(residuals(scores, terms).round(9), axis=0) / (n + 1) - 0.5
        spread = terms @ (terms.T @ np.abs(ranks)) / np.abs(ranks).std()
        return Regression(terms, np.hstack([fitted, spread]), ranks, np.ones(n))
