"""Least squares on an orthonormal basis."""

from typing import Any

import numpy as np

_NEGLIGIBLE = 1e-7  # relative; about the rounding error of single precision


def orthonormal(columns: np.ndarray, size: Any = None) -> np.ndarray:
    """Return a basis of the columns' span, without directions that are negligible beside `size`."""
    left, lengths, _ = np.linalg.svd(columns, full_matrices=False)
    return left[:, lengths > _NEGLIGIBLE * (lengths.max(initial=0) if size is None else size)]


def residuals(columns: np.ndarray, basis: np.ndarray) -> np.ndarray:
    return columns - basis @ (basis.T @ columns)


def is_explained(columns: np.ndarray, basis: np.ndarray) -> np.ndarray:
    """Mark the columns that vary, and lie in the span of a basis that holds the constant."""
    return residuals(columns, basis).var(axis=0) < _NEGLIGIBLE * columns.var(axis=0)
