"""The samples on their first two principal components."""

from typing import NamedTuple

import numpy as np
from sklearn.decomposition import PCA

from relief_core.runtime.cache import cached
from relief_core.samples.model_matrix import ModelMatrix
from relief_core.samples.samples import Samples


class Projection(NamedTuple):
    points: np.ndarray  # rows × 2
    explained: np.ndarray  # each component's share of the variance


@cached
def project(samples: Samples, features: np.ndarray) -> Projection:
    matrix = ModelMatrix.fit(samples, features).of(samples.values)
    if not np.ptp(matrix, axis=0).any():
        return Projection(np.zeros((samples.n_rows, 2)), np.zeros(2))
    pca = PCA(2, random_state=0)
    # A column of zeros lets a single feature have two components.
    points = pca.fit_transform(np.column_stack([matrix, np.zeros(len(matrix))]))
    return Projection(points, pca.explained_variance_ratio_)
