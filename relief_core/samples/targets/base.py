"""What every kind of target must answer."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from relief_core.runtime.errors import DataError
from relief_core.samples.encoding import as_text
from relief_core.samples.linear import is_explained, orthonormal, residuals
from relief_core.samples.targets.measures import Measure


@dataclass(frozen=True, eq=False)
class Regression:
    """A model of the target, as the tests against chance need it."""

    terms: np.ndarray  # orthonormal, with the constant
    fitted: np.ndarray  # rows that are alike in these columns have alike residuals
    residuals: np.ndarray
    variances: np.ndarray  # of each row's residual, up to a factor
    # Gives rows × draws of new residuals, where those of the rows cannot be shuffled.
    draw: Callable[[int, np.random.Generator], np.ndarray] | None = None

    @cached_property
    def weighted_terms(self) -> np.ndarray:
        return orthonormal(self.terms * np.sqrt(self.variances)[:, None])

    @property
    def link_terms(self) -> np.ndarray:
        """Terms that absorb a misspecified link, as when a logistic model meets wrong labels."""
        return self.fitted[:, :2] if np.ptp(self.variances) > 0 else self.fitted[:, :0]

    def refitted(self, errors: np.ndarray) -> np.ndarray:
        """Return the residuals of these errors, by weighted least squares on the terms."""
        roots = np.sqrt(self.variances)[:, None]
        return roots * residuals(errors / roots, self.weighted_terms)


@dataclass(frozen=True, eq=False)
class Target(ABC):
    """The checked and encoded `y`.

    Other code asks a target what it needs to know, and never which kind it is. The defaults here
    suit a quantity, and `Indicators` has those for classes and labels.
    """

    values: np.ndarray  # one entry, or one row, for each sample
    names: tuple[Any, ...] = ()  # of the classes or the labels
    # By class: how many rows of the whole table each of these stands for, if they were drawn
    # at unequal rates.
    sampling_weights: np.ndarray | None = field(default=None, kw_only=True)
    spelled_out: dict[Any, str] = field(default_factory=dict, kw_only=True)  # for `labels` alone

    task: ClassVar[str]
    description: ClassVar[str]  # completes "The target is read as …"
    has_classes: ClassVar[bool] = False  # each sample is in exactly one class
    is_quantity: ClassVar[bool] = True  # `matrix` holds amounts, not indicators
    has_linear_test: ClassVar[bool] = True  # a small experiment can regress features on `to_test`
    has_own_null: ClassVar[bool] = False  # the tests go by `regress` even without covariates
    is_stratified: ClassVar[bool] = False  # folds keep `strata` in proportion
    panel_models: ClassVar[tuple[str, ...] | None] = None  # None is all that suit it
    n_columns: ClassVar[int | None] = 1  # of `y`; with None, any number, and there is no panel
    measures: ClassVar[dict[str, Measure]]  # the first is the default
    baseline: ClassVar[str]  # what is predicted without any feature
    amount: ClassVar[str] = "Target"  # names `matrix` in a chart
    prediction: ClassVar[str] = "prediction"  # names the result of `decode` in a table
    predicted: ClassVar[str] = "the predicted value"
    scored_beyond: ClassVar[str] = (
        "The score is for the part of the target that {} left unexplained."
    )

    @classmethod
    @abstractmethod
    def of(cls, columns: list[tuple[Any, pd.Series | np.ndarray]]) -> Self:
        """Encode the named columns of `y`, which have no gaps."""

    @classmethod
    def recognises(cls, columns: list[tuple[Any, pd.Series | np.ndarray]]) -> bool:
        """Whether a `y` is plainly of this kind, without being called so."""
        return False

    @classmethod
    def takes(cls, n_columns: int) -> bool:
        return n_columns > 1 if cls.n_columns is None else n_columns == cls.n_columns

    @classmethod
    def without_rows(cls, names: tuple[Any, ...]) -> Self:
        """Return the target as a saved panel knows it."""
        return cls(np.empty(0 if cls.n_columns == 1 else (0, cls.n_columns or len(names))), names)

    def calls(self, scores: np.ndarray) -> np.ndarray:
        """Turn a model's estimates of `matrix` into predictions of it."""
        return scores

    def decode(self, predicted: np.ndarray) -> np.ndarray:
        """Turn predictions of `matrix` into what `Panel.predict` returns."""
        return predicted[:, 0]

    @property
    def n_outputs(self) -> int:
        """How many columns `matrix` has."""
        return 1

    @property
    def labels(self) -> list[str]:
        """The `names` as sentences and charts show them."""
        return [self.spelled_out.get(name) or as_text(name) for name in self.names]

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
    def columns(self) -> dict[str, np.ndarray]:
        """The target as a table shows it beside the predictions."""
        return {"truth": self.decode(self.matrix)}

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

    def sampled(self, row_weights: Any) -> Self:
        """Take on the rows' sampling weights, if this is a target that is drawn by class."""
        return self

    @property
    def row_weights(self) -> np.ndarray:
        """How many rows of the whole table each row stands for."""
        if self.sampling_weights is None:
            return np.ones(len(self.values))
        return self.sampling_weights[self.strata]

    @property
    def mean(self) -> np.ndarray:
        """The mean of `matrix` in the whole table. For classes, that is their prevalence."""
        if self.sampling_weights is None:
            return self.matrix.mean(axis=0)
        return np.average(self.matrix, axis=0, weights=self.row_weights)

    @property
    def is_imbalanced(self) -> bool:
        return False

    @property
    def has_rare_class(self) -> bool:
        return False

    @property
    def usual_measures(self) -> list[str]:
        """Those that are given without being asked for."""
        return list(self.measures)

    @property
    def default_measure(self) -> str:
        return next(iter(self.measures))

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
        """A weight for each row, with a mean of 1, that gives every class the same total."""
        return np.ones(len(self.values))

    def regress(self, terms: np.ndarray) -> Regression:
        """Model the target by orthonormal terms, for the tests against chance."""
        left = residuals(self.to_test, terms)
        return Regression(terms, self.to_test - left, left, np.ones(len(terms)))

    def shifted(self, by: np.ndarray) -> Self:
        """Add an amount to each column of `matrix`, if this is a target that `adjusted` changes."""
        return self

    def adjusted(self, terms: np.ndarray) -> Self:
        """Return the target less what these orthonormal terms explain, if it can be subtracted."""
        return self

    def overlap_weights(self, terms: np.ndarray) -> np.ndarray | None:
        """Weigh the rows so that the terms do not predict the target. All are 0 if none can."""
        return np.zeros((len(terms), 1)) if is_explained(self.matrix, terms).any() else None

    def directions(self, centred: np.ndarray, present: np.ndarray) -> np.ndarray:
        """Describe how each feature goes with the target. Gaps are 0 in `centred`."""
        rises = self.to_test[:, 0] @ centred > 0
        return np.where(rises, "rises with the target", "falls with the target").astype(object)
