"""Small logistic regressions by Newton's method.

A panel's inner folds fit a thousand of them, and scikit-learn's checks take twenty times as long as
such a fit. The model is that of its `LogisticRegression()`: an L2 penalty with C = 1.
"""

import numpy as np
from scipy.special import softmax

from relief_core.runtime.jit import kernel, summing_kernel
from relief_core.samples.linear import is_explained

MOST_COEFFICIENTS = 300  # with more, scikit-learn's own solver is the faster
_LEAST_OVERLAP = 0.05  # a rule of thumb: below it, a weighted score would rest on very few rows
_WEAK_PENALTY = 0.1  # it only keeps the slopes finite where the terms separate the classes


def logistic_probabilities(terms: np.ndarray, indicators: np.ndarray) -> np.ndarray:
    """Return the fitted probabilities of a regression on orthonormal terms."""
    X = terms * np.sqrt(len(terms) / _WEAK_PENALTY)
    present = indicators.any(axis=0)
    if present.sum() < 2:
        return indicators
    fit = fit_logistic(X, indicators[:, present])
    probabilities = 0 * indicators
    probabilities[:, present] = softmax(X @ fit[:-1] + fit[-1], axis=1)
    return probabilities


def overlap_weights(terms: np.ndarray, indicators: np.ndarray) -> np.ndarray:
    """Return a column of weights under which all classes are alike in the terms.

    They favour the rows that could have been of any class. Each class keeps its total. Where the
    classes do not overlap, all are 0.
    """
    indicators = indicators[:, indicators.any(axis=0)]
    if indicators.shape[1] < 2:
        return np.ones((len(terms), 1))
    inverse = 1 / logistic_probabilities(terms, indicators).clip(1e-12)
    shares = indicators.mean(0)
    weights = (inverse * indicators).sum(axis=1) / inverse.sum(axis=1)
    means = weights @ indicators / indicators.sum(axis=0)
    overlap = (means * shares).min() * (1 / shares).sum()  # 1 if the terms say nothing
    if overlap < _LEAST_OVERLAP or is_explained(indicators, terms).any():
        return np.zeros((len(terms), 1))
    return (weights / (indicators @ means))[:, None]


def fit_logistic(X: np.ndarray, indicators: np.ndarray) -> np.ndarray:
    """Return columns × classes, with the intercepts last. Of two classes, the first gets zeros."""
    n, n_classes = indicators.shape
    width = X.shape[1] + 1
    terms = np.ones((n, width))
    penalty = np.ones(width)
    slopes = np.zeros((n_classes, width))
    terms[:, :-1] = X
    penalty[-1] = 1e-9  # the intercepts are free, and this only settles their common level
    n_fixed = int(n_classes == 2)
    _newton(terms, np.ascontiguousarray(indicators, float), penalty, n_fixed, slopes)
    return slopes.T


@kernel
def _newton(
    terms: np.ndarray, indicators: np.ndarray, penalty: np.ndarray, fixed: int, slopes: np.ndarray
) -> None:
    """Fit the slopes in place, except those of the first `fixed` classes.

    Loops stand for array expressions, which are slow to compile.
    """
    width = len(penalty)
    free = slopes[fixed:].reshape(slopes[fixed:].size)
    loss, p = _loss(terms, indicators, slopes, penalty)
    for _ in range(100):
        gradient = np.empty(len(free))
        for c in range(fixed, len(slopes)):
            own = gradient[(c - fixed) * width :]
            for j in range(width):
                own[j] = slopes[c, j] * penalty[j]
            for i in range(len(terms)):
                error = p[i, c] - indicators[i, c]
                for j in range(width):
                    own[j] += error * terms[i, j]
        step, decrement = _solve(_hessian(terms, p, penalty, fixed), gradient)
        share = 1.0
        before = loss
        # Take the whole step, and then go back by halves until the loss has fallen.
        for halving in range(30):
            for j in range(len(free)):
                free[j] += step[j] * (share if halving else -share)
            if decrement < 1e-9:
                return
            loss, p = _loss(terms, indicators, slopes, penalty)
            if loss <= before:
                break
            share /= 2


@summing_kernel
def _solve(matrix: np.ndarray, x: np.ndarray) -> tuple[np.ndarray, float]:
    """Return matrix⁻¹ x and x · matrix⁻¹ x, by Cholesky's factor. Both are overwritten."""
    decrement = 0.0
    for i in range(len(x)):
        for j in range(i + 1):
            left = matrix[i, j]
            for m in range(j):
                left -= matrix[i, m] * matrix[j, m]
            matrix[i, j] = left / matrix[j, j] if j < i else np.sqrt(max(left, 1e-12))
        for m in range(i):
            x[i] -= matrix[i, m] * x[m]
        x[i] /= matrix[i, i]
        decrement += x[i] * x[i]
    for i in range(len(x) - 1, -1, -1):
        x[i] /= matrix[i, i]
        for m in range(i):
            x[m] -= matrix[i, m] * x[i]
    return x, decrement


@kernel
def _loss(
    terms: np.ndarray, indicators: np.ndarray, slopes: np.ndarray, penalty: np.ndarray
) -> tuple[float, np.ndarray]:
    """Return the penalised loss, and the probabilities."""
    p = terms @ slopes.T
    loss = 0.0
    for c in range(len(slopes)):
        for j in range(len(penalty)):
            loss += slopes[c, j] ** 2 * penalty[j] / 2
    for i in range(len(p)):
        highest = -np.inf
        total = 0.0
        for c in range(p.shape[1]):
            highest = max(highest, p[i, c])
        for c in range(p.shape[1]):
            loss -= indicators[i, c] * (p[i, c] - highest)
            p[i, c] = np.exp(p[i, c] - highest)
            total += p[i, c]
        for c in range(p.shape[1]):
            p[i, c] /= total
        loss += np.log(total)
    return loss, p


@kernel
def _hessian(terms: np.ndarray, p: np.ndarray, penalty: np.ndarray, fixed: int) -> np.ndarray:
    n, width = terms.shape
    free = p.shape[1] - fixed
    weighted = np.empty((n, free * width))
    for i in range(n):
        for c in range(free):
            for j in range(width):
                weighted[i, c * width + j] = p[i, c + fixed] * terms[i, j]
    hessian = -(weighted.T @ weighted)
    own = weighted.T @ terms
    for row in range(free * width):
        for j in range(width):
            hessian[row, row - row % width + j] += own[row, j]
        hessian[row, row] += penalty[row % width]
    return hessian
