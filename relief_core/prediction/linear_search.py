"""A forward search by ridge regression.

It sees what the margin cannot: a feature that helps only by cancelling another's noise.
"""

from functools import cache

import numpy as np

from relief_core.samples.model_matrix import ModelMatrix
from relief_core.samples.samples import Samples

# For each row. The strong one averages over similar features; the weak one subtracts them.
STRONG_PENALTY = 0.5
WEAK_PENALTY = 0.002
_TIE = 1 - 1e-9


class RidgeSearch:
    """Each step adds the feature that most lowers the penalised error. Classes count equally."""

    def __init__(self, samples: Samples, pool: np.ndarray) -> None:
        self._pool = pool
        matrix = ModelMatrix.fit(samples, pool)
        self._edges = np.append(matrix.starts, len(matrix.sources))
        weights = samples.target.balancing_weights / samples.n_rows
        X = matrix.of(samples.values)
        Y = samples.target.to_fit.copy()
        for each in (X, Y):
            each -= weights @ each
            each *= np.sqrt(weights)[:, None]
        X /= np.sqrt(np.einsum("ij,ij->j", X, X)).clip(1e-9)
        self._X = X
        self._products = X.T @ Y
        self._gram_row = cache(lambda column: X[:, column] @ X)  # the penalties often choose alike

    def run(self, penalty: float, n_forced: int, n_eligible: int, depth: int) -> np.ndarray:
        """The first `n_forced` of the pool come first, and the eligible before any other."""
        X = self._X
        products = self._products.copy()
        edges = self._edges
        penalties = np.where(np.arange(X.shape[1]) < edges[n_forced], WEAK_PENALTY, penalty)
        lengths = 1 + penalties
        chosen = list[int]()
        # The Cholesky factor of the penalised Gram matrix grows by a row for each chosen column.
        factor = np.empty((np.sort(np.diff(edges))[-depth:].sum(), X.shape[1]))
        rank = 0
        for size in range(min(depth, len(self._pool))):
            gains = np.einsum("ij,ij->i", products, products) / lengths.clip(1e-12)
            gains = np.maximum.reduceat(gains, edges[:-1])
            gains[chosen] = -np.inf
            gains = gains[: n_eligible if size < n_eligible else None]
            # Of near copies the first in the pool wins, whatever the rounding.
            chosen.append(size if size < n_forced else int(np.argmax(gains >= gains.max() * _TIE)))
            for column in range(edges[chosen[-1]], edges[chosen[-1] + 1]):
                root = np.sqrt(lengths[column])
                row = (self._gram_row(column) - factor[:rank, column] @ factor[:rank]) / root
                products -= np.outer(row, products[column] / root)
                lengths -= row**2
                factor[rank] = row
                rank = rank + 1
        return self._pool[chosen]
