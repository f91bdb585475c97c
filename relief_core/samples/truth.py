"""What held-out predictions are scored against, so that the study's design earns nothing."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from relief_core.runtime.cache import cache_latest, signature
from relief_core.samples.design import order_terms, terms_by_row, terms_of
from relief_core.samples.linear import residuals
from relief_core.samples.samples import Covariates, Samples
from relief_core.samples.targets import Target


@dataclass(frozen=True, eq=False)
class Truth:
    """The target of some rows. With covariates or an order, only what lies beyond them counts.

    Rows that were drawn by class count as often as they would in the whole table.
    """

    target: Target  # a quantity is taken less what the covariates explain
    mean: np.ndarray  # of `Target.matrix`, over the rows of all folds
    weights: np.ndarray | None = None  # rows × 1 or × labels; they make the design uninformative
    order: np.ndarray | None = None  # a quantity is scored beyond its trend along this
    is_series: bool = False

    @classmethod
    def of(
        cls, target: Target, covariates: Covariates | None = None, units: np.ndarray | None = None
    ) -> "Truth":
        plain = cls(target, target.mean)
        if covariates is None:
            return plain
        terms = terms_of(covariates, np.arange(len(target.values)) if units is None else units)
        return replace(plain, target=target.adjusted(terms), weights=target.overlap_weights(terms))

    @cached_property
    def cache_key(self) -> object:
        return signature([self.matrix, self.mean, self.cell_weights, self.order, self.is_series])

    @cached_property
    def matrix(self) -> np.ndarray:
        return self.target.matrix

    @property
    def can_be_scored(self) -> bool:
        """False where the design gives the target away."""
        return self.weights is None or bool(self.weights.any())

    @property
    def is_weighted(self) -> bool:
        return self.weights is not None or self.target.sampling_weights is not None

    @cached_property
    def cell_weights(self) -> np.ndarray:
        """The weights of the design and of the sampling, shaped like `matrix`."""
        of_design = 1.0 if self.weights is None else self.weights
        return np.broadcast_to(of_design * self.target.row_weights[:, None], self.matrix.shape)

    @cached_property
    def row_weights(self) -> np.ndarray:
        return self.target.row_weights * (1 if self.weights is None else self.weights.prod(axis=1))

    def take(self, rows: np.ndarray) -> "Truth":
        weights = None if self.weights is None else self.weights[rows]
        order = None if self.order is None else self.order[rows]
        return replace(self, target=self.target.take(rows), weights=weights, order=order)

    @property
    def freedom(self) -> int:
        """How many of `errors` are free to vary."""
        return len(self.matrix) - (0 if self.order is None else self._trend.shape[1])

    def errors(self, predicted: np.ndarray) -> np.ndarray:
        return self.detrended(self.matrix - predicted)

    def detrended(self, values: np.ndarray) -> np.ndarray:
        return values if self.order is None else residuals(values, self._trend)

    @cached_property
    def _trend(self) -> np.ndarray:
        """A fold of a series is a short stretch, for which a straight line is enough."""
        assert self.order is not None
        return order_terms(self.order, straight=self.is_series)


@cache_latest
def truth_of(samples: Samples) -> Truth:
    target = samples.target
    truth = Truth.of(target, samples.covariates, samples.units)
    if samples.order is None:
        return truth
    weights = target.overlap_weights(terms_by_row(samples))
    return replace(truth, weights=weights, order=samples.order, is_series=samples.is_series)
