"""Take out of the features what the covariates explain. Their slopes never see the labels."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from relief_core.samples.encoding import Encoding
from relief_core.samples.linear import orthonormal
from relief_core.samples.model_matrix import centre
from relief_core.samples.samples import Covariates, Samples

# Rules of thumb: enough knots to follow a curve with age, and too few to follow the noise.
MOST_KNOTS = 6
ROWS_PER_KNOT = 12
_OUTER_KNOTS = (0.03, 0.97)  # quantiles, so that one outlier does not place a knot
_ROUNDING = 1e-9  # relative to the size of the values


@dataclass(frozen=True, eq=False)
class Basis:
    """The covariates as regression terms: indicators of categories, and splines of numbers.

    A gap is a term of its own. A category that training did not see counts as their average.
    """

    encoding: Encoding
    points: list[np.ndarray]  # for each covariate: its categories, or its spline's knots
    means: np.ndarray  # of the terms

    @classmethod
    def fit(cls, covariates: Covariates, most_knots: Any = MOST_KNOTS) -> "Basis":
        """`most_knots` is one number, or one for each covariate."""
        points = []
        for column, nominal, most in zip(
            covariates.values.T,
            covariates.encoding.nominal,
            np.broadcast_to(most_knots, covariates.encoding.n_features),
            strict=True,
        ):
            seen = column[~np.isnan(column)]
            if not nominal and len(seen):
                n_knots = np.clip(len(seen) // ROWS_PER_KNOT, 2, most)
                knots = np.quantile(seen, np.linspace(*_OUTER_KNOTS, n_knots))
                seen = knots if np.ptp(knots) else np.array([seen.min(), seen.max()])
            points.append(np.unique(seen))
        unfinished = cls(covariates.encoding, points, np.empty(0))
        return replace(unfinished, means=centre(unfinished._terms(covariates.values)))

    def of(self, covariates: np.ndarray) -> np.ndarray:
        """Return the centred terms of these rows."""
        return np.nan_to_num(self._terms(covariates) - self.means)

    def _terms(self, covariates: np.ndarray) -> np.ndarray:
        terms = []
        for column, points, nominal in zip(
            covariates.T, self.points, self.encoding.nominal, strict=True
        ):
            gaps = np.isnan(column)[:, None]
            if nominal:
                own = np.hstack([column[:, None] == points, gaps])
                terms.append(np.where(own.any(axis=1, keepdims=True), own, np.nan))
            else:
                terms.append(np.hstack([natural_spline(column, points), gaps]))
        return np.hstack(terms)


def natural_spline(x: np.ndarray, knots: np.ndarray) -> np.ndarray:
    """Cubic between the knots, and straight beyond them, where new samples may lie."""
    if len(knots) < 2:
        return np.empty((len(x), 0))
    x = (x[:, None] - knots[0]) / np.ptp(knots)
    knots = (knots - knots[0]) / np.ptp(knots)
    beyond = (x - knots).clip(0)
    cubes = beyond**2 * beyond  # many times as fast as a third power
    bends = (cubes[:, :-1] - cubes[:, -1:]) / (1 - knots[:-1])
    return np.hstack([x, bends[:, :-1] - bends[:, -1:]])


@dataclass(frozen=True, eq=False)
class Adjustment:
    basis: Basis
    slopes: np.ndarray  # terms × features, and 0 for a nominal feature

    def apply(self, values: np.ndarray, covariates: np.ndarray) -> np.ndarray:
        return values - self.basis.of(covariates) @ self.slopes

    def select(self, columns: np.ndarray) -> "Adjustment":
        return replace(self, slopes=self.slopes[:, columns])


def adjust(train: Samples) -> tuple[Adjustment | None, Samples]:
    """Fit the adjustment, and return it with the adjusted rows. Features keep their means.

    A continuous target is adjusted in the same way, as the features can no longer tell its part
    that is due to the covariates.
    """
    if train.covariates is None or train.is_adjusted:
        return None, train
    basis = Basis.fit(train.covariates)
    values = train.columns(slice(None))
    terms = basis.of(train.covariates.values)
    slopes = regress(terms, values)
    adjustment = Adjustment(basis, slopes * (train.bounds.varying & ~train.nominal))
    adjusted = adjustment.apply(values, train.covariates.values)
    # Of a feature that the covariates explain wholly, only rounding errors are left.
    ranges = np.fmax.reduce(adjusted) - np.fmin.reduce(adjusted)
    adjusted[:, ranges < _ROUNDING * (train.bounds.high - train.bounds.low)] = 0
    target = train.target.adjusted(orthonormal(np.column_stack([np.ones(len(terms)), terms])))
    return adjustment, train.derive("adjusted", values=adjusted, target=target, is_adjusted=True)


def regress(terms: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Return the least-squares slopes of each column on the terms, from the rows that it has."""
    present = ~np.isnan(values)
    centred = np.array(values, float)
    centre(centred)
    slopes = np.linalg.pinv(terms, rtol=_ROUNDING) @ centred
    for column in np.flatnonzero(~present.all(axis=0) & present.any(axis=0)):
        rows = present[:, column]
        own_terms = terms[rows] - terms[rows].mean(axis=0)
        slopes[:, column] = np.linalg.lstsq(own_terms, centred[rows, column], _ROUNDING)[0]
    return slopes
