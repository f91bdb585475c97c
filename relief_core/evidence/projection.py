"""The samples in a plane: on their first two principal components, or by t-SNE."""

from typing import NamedTuple

import numpy as np
from scipy.linalg import eigh
from sklearn.utils.extmath import randomized_svd

from relief_core.runtime.cache import cached
from relief_core.runtime.threads import one_blas_thread
from relief_core.samples.encoding import positions_of
from relief_core.samples.model_matrix import ModelMatrix
from relief_core.samples.samples import Samples
from relief_core.selection.recipe import Recipe

_EXACT_UP_TO = 200  # rows or columns; beyond both, a randomised decomposition is quicker
_PERPLEXITY = 30  # scikit-learn's default


class Projection(NamedTuple):
    points: np.ndarray  # rows × 2
    explained: np.ndarray  # each component's share of the variance


@cached
def project(samples: Samples, features: np.ndarray) -> Projection:
    matrix = _standardised(samples, features)
    points = np.zeros((samples.n_rows, 2))
    if not matrix.any():
        return Projection(points, np.zeros(2))
    with one_blas_thread():
        components = _components(matrix, min(2, *matrix.shape))
    points[:, : components.shape[1]] = components
    return Projection(points, np.square(points).sum(axis=0) / np.square(matrix).sum())


def embed(recipe: Recipe, samples: Samples, names: list[str], rows: np.ndarray) -> np.ndarray:
    """Place these rows by t-SNE, on the named features as the recipe prepares them."""
    from sklearn.manifold import TSNE  # few need it, and it would slow every import

    features = positions_of(names, samples.names, "The map")
    matrix = _standardised(recipe.prepare(samples).samples, features)[rows]
    if not matrix.any():
        return np.zeros((len(rows), 2))
    perplexity = min(_PERPLEXITY, (len(rows) - 1) / 3)
    padded = np.column_stack([matrix, np.zeros(len(rows))])  # so that one feature is enough
    return TSNE(perplexity=perplexity, random_state=0).fit_transform(padded)


def _standardised(samples: Samples, features: np.ndarray) -> np.ndarray:
    matrix = ModelMatrix.fit(samples, features).of(samples.values)
    return matrix - matrix.mean(axis=0)


def _components(matrix: np.ndarray, count: int) -> np.ndarray:
    size = min(matrix.shape)
    if size > _EXACT_UP_TO:
        vectors, lengths, _ = randomized_svd(matrix, count, random_state=0)
        return vectors * lengths
    is_tall = len(matrix) > size
    products = matrix.T @ matrix if is_tall else matrix @ matrix.T
    squares, vectors = eigh(products, subset_by_index=(size - count, size - 1))
    return (matrix @ vectors if is_tall else vectors * np.sqrt(squares.clip(0)))[:, ::-1]
