"""The exact mean, spread and skew of a statistic over all permutations of the labels.

These are steps 2 and 3 of `z_scores.py`. The moments of Σ A[i, j] × B[i, j] need only eight sums of
A and the same eight of B (Kazi-Aoual et al. 1995).
"""

from collections.abc import Sequence
from math import perm
from typing import Any, NamedTuple

import numpy as np
from scipy import stats

_LEAST_SKEW = (
    0.02  # `Null.z` divides by the skew; at this one it leaves a statistic nearly as it is
)
# The cube root's correction of the mean, skew / 6, is a first-order term. It stops growing here, or
# a very skewed feature would get a high z for an ordinary statistic. The value is a judgement.
_MOST_TRUSTED_SKEW = 3.0

# A power of the statistic sums products of entries. Products whose indices coincide in like ways
# form a term: how many different rows they involve, how many such ways there are, and their total
# as multiples of `Traces.quadratic` or `Traces.cubic`.
_Term = tuple[int, int, tuple[int, ...]]
_SQUARE: list[_Term] = [
    (1, 1, (0, 0, 1)),
    (2, 4, (0, 0, -1)),
    (2, 2, (0, 1, -1)),
    (2, 1, (1, 0, -1)),
    (3, 2, (-1, 0, 2)),
    (3, 4, (0, -1, 2)),
    (4, 1, (1, 2, -6)),
]
_CUBE: list[_Term] = [
    (1, 1, (0, 0, 0, 0, 1, 0, 0, 0)),
    (2, 6, (0, 0, 0, 0, -1, 0, 0, 0)),
    (2, 6, (0, 0, 0, 0, -1, 0, 0, 1)),
    (2, 12, (0, 0, 0, 0, -1, 0, 1, 0)),
    (2, 4, (0, 0, 0, 0, -1, 1, 0, 0)),
    (2, 3, (0, 0, 1, 0, -1, 0, 0, 0)),
    (3, 12, (0, 0, -1, 0, 2, 0, 0, -1)),
    (3, 3, (0, 0, -1, 0, 2, 0, 0, 0)),
    (3, 24, (0, 0, 0, 0, 2, -1, -1, 0)),
    (3, 24, (0, 0, 0, 0, 2, 0, -1, -1)),
    (3, 12, (0, 0, 0, 0, 2, 0, -1, 0)),
    (3, 8, (0, 0, 0, 1, 2, 0, -3, 0)),
    (3, 6, (0, 1, -1, 0, 2, 0, -2, 0)),
    (3, 1, (1, 0, -3, 0, 2, 0, 0, 0)),
    (4, 3, (-1, 0, 5, 0, -6, 0, 0, 2)),
    (4, 6, (0, -1, 1, 0, -6, 2, 4, 0)),
    (4, 12, (0, -1, 2, 0, -6, 0, 3, 2)),
    (4, 24, (0, 0, 0, -1, -6, 1, 5, 1)),
    (4, 8, (0, 0, 0, 0, -6, 2, 3, 0)),
    (4, 12, (0, 0, 1, 0, -6, 0, 2, 2)),
    (5, 12, (0, 1, -2, 2, 24, -4, -16, -4)),
    (5, 3, (1, 2, -10, 0, 24, 0, -8, -8)),
    (6, 1, (-1, -6, 18, -8, -120, 16, 72, 24)),
]


class Traces(NamedTuple):
    """Sums of a symmetric matrix A whose rows add up to 0, with d for its diagonal."""

    t1: np.ndarray  # trace(A)
    t2: np.ndarray  # trace(A²)
    t3: np.ndarray  # trace(A³)
    d2: np.ndarray  # Σ d²
    d3: np.ndarray  # Σ d³
    cubes: np.ndarray  # Σ A[i, j]³
    r: np.ndarray  # d · diagonal(A²)
    b: np.ndarray  # d A d

    @property
    def quadratic(self) -> list[Any]:
        return [self.t1**2, self.t2, self.d2]

    @property
    def cubic(self) -> list[Any]:
        t1, t2, t3, d2, d3, cubes, r, b = self
        return [t1**3, t1 * t2, t1 * d2, t3, d3, cubes, r, b]

    @classmethod
    def of_projection(cls, rank: Any, d2: Any, d3: Any, cubes: Any, b: Any) -> "Traces":
        """For a matrix that equals its own square."""
        return cls(rank, rank, rank, d2, d3, cubes, d2, b)

    @classmethod
    def of_basis(cls, basis: np.ndarray) -> "Traces":
        """For basis × basisᵀ, whose columns are centred and orthonormal."""
        d = np.square(basis).sum(axis=1)
        if basis.shape[1] ** 2 < len(basis):
            cubes = sum(np.square((basis.T * column) @ basis).sum() for column in basis.T)
        else:
            cubes = ((basis @ basis.T) ** 3).sum()
        return cls.of_projection(d.sum(), d @ d, (d**3).sum(), cubes, np.square(d @ basis).sum())


class Null(NamedTuple):
    """Each feature's distribution under free permutations."""

    mean: np.ndarray
    spread: np.ndarray  # infinite for a feature whose statistic cannot vary
    skew: np.ndarray

    @classmethod
    def of(cls, a: Traces, b: Traces, n: int) -> "Null":
        mean = a.t1 * b.t1 / (n - 1)
        variance = _moment(_SQUARE, a.quadratic, b.quadratic, n) - mean**2
        varies = variance > 1e-9 * a.t2 * b.t2 / n**2
        variance = np.where(varies, variance, 1)
        third = _moment(_CUBE, a.cubic, b.cubic, n) - 3 * mean * variance - mean**3
        skew = np.maximum(third / variance**1.5 * varies, _LEAST_SKEW)
        return cls(mean, np.where(varies, np.sqrt(variance), np.inf), skew)

    def z(self, statistics: np.ndarray) -> np.ndarray:
        """Turn features × labellings into normal deviates, by Wilson and Hilferty's cube root."""
        mean, spread, skew = self
        # 6 / γ × (∛(1 + γt / 2) - 1) + γ / 6 is factor × ∛(slope × T + intercept) + shift.
        slope = skew / 2 / spread
        shift = np.minimum(skew, _MOST_TRUSTED_SKEW) / 6 - 6 / skew
        terms = np.array([slope, 1 - mean * slope, 6 / skew, shift], np.float32)
        slope, intercept, factor, shift = terms[..., None]
        z = statistics * slope
        z += intercept
        np.cbrt(z, out=z)
        z *= factor
        z += shift
        z[spread == np.inf] = -np.inf
        return z

    def tail(self, observed: np.ndarray) -> np.ndarray:
        """Return the p-values of a gamma distribution with these three moments."""
        shape = 4 / self.skew**2
        return stats.gamma.sf(shape + (observed - self.mean) / self.spread * np.sqrt(shape), shape)


def _moment(terms: Sequence[_Term], a: list[Any], b: list[Any], n: int) -> np.ndarray:
    multiples = np.array([sums for _, _, sums in terms])
    in_a = multiples @ np.array(a)
    in_b = multiples @ np.array(b)
    chances = [ways / perm(n, n_rows) if n_rows <= n else 0 for n_rows, ways, _ in terms]
    return (chances * in_b) @ in_a
