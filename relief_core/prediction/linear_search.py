"""A forward search by ridge regression.

It sees what the margin cannot: a feature that helps only by cancelling another's noise.

Each step adds the feature that most lowers |Y - Xβ|² + penalty × |β|². Let r be the residuals so
far, and d what the chosen columns leave of the diagonal of XᵀX + penalty × I. Column j then lowers
the error by |xⱼ · r|² / dⱼ. One new row of that matrix's Cholesky factor updates both.
"""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np

from relief_core.prediction.pools import Pool
from relief_core.runtime.cache import cached
from relief_core.samples.model_matrix import ModelMatrix
from relief_core.samples.samples import Samples

# As shares of a column's variance. The strong one averages over similar features, and the weak one
# subtracts them. They lie far apart so that the inner folds have a real choice.
STRONG_PENALTY = 0.5
WEAK_PENALTY = 0.002
_TIE = 1 - 1e-9  # of near copies the first in the pool wins, whatever the rounding


@cached
def search(
    samples: Samples, pool: Pool, depth: int, penalties: dict[str, float]
) -> dict[str, np.ndarray]:
    """Return for each penalty up to `depth` features of the pool, as they are chosen."""
    if not penalties or not len(pool.features):
        return dict.fromkeys(penalties, pool.features)
    equations = _NormalEquations.of(samples, pool.features)
    return {name: _order(equations, pool, depth, penalty) for name, penalty in penalties.items()}


class _NormalEquations(NamedTuple):
    """The columns of X are centred and of length 1. Classes count equally."""

    gram_row: Callable[[int], np.ndarray]  # a row of XᵀX, of which a search needs only a few
    products: np.ndarray  # XᵀY
    edges: np.ndarray  # feature f has the columns from edges[f] to edges[f + 1]

    @classmethod
    def of(cls, samples: Samples, features: np.ndarray) -> "_NormalEquations":
        matrix = ModelMatrix.fit(samples, features)
        weights = samples.target.balancing_weights / samples.n_rows
        X = matrix.of(samples.values)
        Y = samples.target.to_fit.copy()
        for each in (X, Y):
            each -= weights @ each
            each *= np.sqrt(weights)[:, None]
        X /= np.sqrt(np.einsum("ij,ij->j", X, X)).clip(1e-9)
        gram_row = cache(lambda column: X[:, column] @ X)  # the penalties often choose alike
        return cls(gram_row, X.T @ Y, np.append(matrix.starts, len(matrix.sources)))


def _order(equations: _NormalEquations, pool: Pool, depth: int, penalty: float) -> np.ndarray:
    edges = equations.edges
    products = equations.products.copy()  # Xᵀr
    # Forced features are fitted almost in full. Under the strong penalty they would leave part of
    # their signal, and the search would add their near copies in place of something new.
    is_forced = np.arange(len(products)) < edges[pool.n_forced]
    diagonal = 1 + np.where(is_forced, WEAK_PENALTY, penalty)
    most_columns = np.sort(np.diff(edges))[-depth:].sum()
    factor = np.empty((most_columns, len(products)))
    rank = 0
    chosen = list[int]()
    for size in range(min(depth, len(pool.features))):
        gains = np.einsum("ij,ij->i", products, products) / diagonal.clip(1e-12)
        # A nominal feature counts by its best column.
        gains = np.maximum.reduceat(gains, edges[:-1])
        gains[chosen] = -np.inf
        if size < pool.n_eligible:
            gains = gains[: pool.n_eligible]
        best = size if size < pool.n_forced else int(np.argmax(gains >= gains.max() * _TIE))
        chosen.append(best)
        for column in range(edges[best], edges[best + 1]):
            root = np.sqrt(diagonal[column])
            row = (equations.gram_row(column) - factor[:rank, column] @ factor[:rank]) / root
            products -= np.outer(row, products[column] / root)
            diagonal -= row**2
            factor[rank] = row
            rank += 1
    return pool.features[chosen]
