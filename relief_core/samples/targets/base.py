"""What every kind of target must answer."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from relief_core.runtime.errors import DataError
from relief_core.samples.linear import orthonormal, residuals
from relief_core.samples.logistic import logistic_probabilities, overlap_weights

_LEAST_VARIANCE = 1e-6


@dataclass(frozen=True, eq=False)
class Regression:
    """A model of the target, as the tests against chance need it."""

    terms: np.ndarray  # orthonormal, with the constant
    fitted: np.ndarray  # rows that are alike in these columns have alike residuals
    residuals: np.ndarray
    variances: np.ndarray  # of each row's residual, up to a factor

    @cached_property
    def _weighted_terms(self) -> np.ndarray:
        return orthonormal(self.terms * np.sqrt(self.variances)[:, None])

    def refitted(self, errors: np.ndarray) -> np.ndarray:
        """Return what would be left of these errors if the model were fitted to them."""
        roots = np.sqrt(self.variances)[:, None]
        return roots * residuals(errors / roots, self._weighted_terms)


@dataclass(frozen=True, eq=False)
class Target(ABC):
    """The checked and encoded `y`.

    Other code asks a target what it needs to know, and never which kind it is. Two traits choose
    between the families of methods: `has_classes` and `is_quantity`.
    """

    values: np.ndarray  # one entry, or one row, for each sample
    names: tuple[Any, ...] = ()  # of the classes or the labels

    task: ClassVar[str]
    description: ClassVar[str]  # completes "The target is read as …"
    has_classes: ClassVar[bool] = False  # each sample is in exactly one class
    is_quantity: ClassVar[bool] = False  # `matrix` holds amounts, not indicators
    measures: ClassVar[tuple[str, ...]]
    baseline: ClassVar[str]  # what is predicted without any feature
    scored_beyond: ClassVar[str] = "Held-out samples were weighted so that {} could not predict."

    @classmethod
    @abstractmethod
    def of(cls, columns: list[tuple[Any, pd.Series | np.ndarray]]) -> Self:
        """Encode the named columns of `y`, which have no gaps."""

    @abstractmethod
    def calls(self, shares: np.ndarray) -> np.ndarray:
        """Turn means of `matrix`, such as a vote of neighbours, into predictions of it."""

    @abstractmethod
    def sentence(self, name: object) -> str:
        """Describe the target to the user."""

    def take(self, rows: np.ndarray) -> Self:
        return replace(self, values=self.values[rows])

    @property
    def matrix(self) -> np.ndarray:
        """The target as numbers, with one row for each sample."""
        return self.values.reshape(len(self.values), -1)

    @property
    def to_fit(self) -> np.ndarray:
        """The columns of `matrix` that a linear model needs."""
        return self.matrix

    @property
    def to_test(self) -> np.ndarray:
        """The columns that the tests against chance relate to a feature."""
        return self.matrix

    @property
    def codes(self) -> np.ndarray:
        """Whole numbers that are equal for rows whose whole target is equal."""
        return np.unique(self.matrix, axis=0, return_inverse=True)[1].ravel()

    @property
    def strata(self) -> np.ndarray:
        """The parts that a stratified draw keeps in proportion."""
        return np.zeros(len(self.values), np.int32)

    @property
    def varies(self) -> bool:
        return bool((self.values != self.values[0]).any())

    @property
    def is_imbalanced(self) -> bool:
        return False

    @property
    def default_measure(self) -> str:
        return self.measures[0]

    @property
    def ranking_measure(self) -> str | None:
        """A measure that needs no threshold, and is 0.5 by chance."""
        return None

    def encode_like(self, y: Any) -> Self:
        """Encode the targets of new samples as these were."""
        frame = pd.DataFrame(y)
        if set(frame.columns) == set(self.names):
            frame = frame[list(self.names)]
        if frame.shape[1] != np.prod(self.values.shape[1:]):
            raise DataError(f"The new samples have {frame.shape[1]} targets, unlike the first.")
        if frame.isna().any(axis=None):
            raise DataError("Some of the new samples have no label. Leave them out.")
        return self._like(list(frame.infer_objects().items()))

    def _like(self, columns: list[tuple[Any, pd.Series | np.ndarray]]) -> Self:
        return replace(self.of(columns), names=self.names)

    @property
    def balancing_weights(self) -> np.ndarray:
        """A weight for each row, with a mean of 1, that gives every class the same say."""
        return np.ones(len(self.values))

    def regress(self, terms: np.ndarray) -> Regression:
        """Model the target by orthonormal terms, for the tests against chance."""
        fitted = self.probabilities(terms)
        variances = (fitted * (1 - fitted)).sum(axis=1).clip(_LEAST_VARIANCE)
        return Regression(terms, fitted, self.matrix - fitted, variances)

    def adjusted(self, terms: np.ndarray) -> Self:
        """Return the target less what these orthonormal terms explain, if it can be subtracted."""
        return self

    def overlap_weights(self, terms: np.ndarray) -> np.ndarray | None:
        """Weigh the rows so that the terms say nothing of the target. All are 0 if none can."""
        columns = [np.c_[1 - y, y] for y in self.matrix.T]
        weights = np.hstack([overlap_weights(terms, each) for each in columns])
        return weights * weights.any(axis=0).all()

    def probabilities(self, terms: np.ndarray) -> np.ndarray:
        """Return the expected `matrix`, by logistic regression on orthonormal terms."""
        return np.column_stack(
            [logistic_probabilities(terms, np.c_[1 - y, y])[:, 1] for y in self.matrix.T]
        )

    def directions(self, centred: np.ndarray, present: np.ndarray) -> np.ndarray:
        """Say how each feature goes with the target. Gaps are 0 in `centred`."""
        sizes = self.matrix.T @ present
        means = np.where(sizes > 0, self.matrix.T @ centred / sizes.clip(1), -np.inf)
        means /= np.abs(centred).max(axis=0).clip(1e-300)  # so that rounding decides no tie
        word = "higher" if self.to_fit.shape[1] == 1 else "highest"
        return np.array([f"{word} in {name}" for name in self.names], object)[
            means.round(9).argmax(axis=0)
        ]
