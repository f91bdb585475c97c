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


def fit_logistic(
    X: np.ndarray, indicators: np.ndarray, start: np.ndarray | None = None
) -> np.ndarray:
    """Return columns × classes, with the intercepts last. Of two classes, the first gets zeros.

    `start` is such a result for the first few columns, from which a fit takes half the steps.
    """
    n, n_classes = indicators.shape
    width = X.shape[1] + 1
    terms = np.ones((width, n))
    penalty = np.ones(width)
    slopes = np.zeros((n_classes, width))
    if start is not None:
        slopes[:, : len(start) - 1], slopes[:, -1] = start[:-1].T, start[-1]
    terms[:-1] = X.T
    penalty[-1] = 1e-9  # the intercepts are free, and this only settles their common level
    n_fixed = int(n_classes == 2)
    _newton(terms, np.ascontiguousarray(indicators.T, float), penalty, n_fixed, slopes)
    return slopes.T


@kernel
def _newton(
    terms: np.ndarray, indicators: np.ndarray, penalty: np.ndarray, fixed: int, slopes: np.ndarray
) -> None:
    """Fit the slopes in place, except those of the first `fixed` classes.

    The samples lie along the last axis. Loops stand for array expressions, which compile slowly.
    """
    free = slopes[fixed:].reshape(slopes[fixed:].size)
    loss, p = _loss(terms, indicators, slopes, penalty)
    for _ in range(100):
        gradient = _gradient(terms, indicators[fixed:], p[fixed:], slopes[fixed:], penalty)
        step, decrement = _solve(_hessian(terms, p[fixed:], penalty), gradient)
        share = 1.0
        before = loss
        # Take the whole step, and then go back by halves until the loss has fallen.
        for halving in range(30):
            for j in range(len(free)):
                free[j] += step[j] * (share if halving else -share)
            if decrement < 1e-7:  # the step just taken has about squared it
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
    p = slopes @ terms
    loss = 0.0
    for c in range(len(slopes)):
        for j in range(len(penalty)):
            loss += slopes[c, j] ** 2 * penalty[j] / 2
    for i in range(p.shape[1]):
        highest = -np.inf
        total = 0.0
        for c in range(len(p)):
            highest = max(highest, p[c, i])
        for c in range(len(p)):
            loss -= indicators[c, i] * (p[c, i] - highest)
            p[c, i] = np.exp(p[c, i] - highest)
            total += p[c, i]
        for c in range(len(p)):
            p[c, i] /= total
        loss += np.log(total)
    return loss, p


@summing_kernel
def _gradient(
    terms: np.ndarray, y: np.ndarray, p: np.ndarray, slopes: np.ndarray, penalty: np.ndarray
) -> np.ndarray:
    gradient = np.empty(slopes.size)
    for c in range(len(p)):
        for j in range(len(terms)):
            total = slopes[c, j] * penalty[j]
            for i in range(p.shape[1]):
                total += (p[c, i] - y[c, i]) * terms[j, i]
            gradient[c * len(terms) + j] = total
    return gradient


@summing_kernel
def _hessian(terms: np.ndarray, p: np.ndarray, penalty: np.ndarray) -> np.ndarray:
    """Only the lower triangle is filled, as `_solve` reads no more."""
    width, n = terms.shape
    hessian = np.empty((len(p) * width, len(p) * width))
    weighted = np.empty(n)
    for row in range(len(hessian)):
        c, j = divmod(row, width)
        for other in range(c + 1):
            for i in range(n):
                weighted[i] = p[c, i] * ((c == other) - p[other, i]) * terms[j, i]
            for m in range(j + 1 if other == c else width):
                total = 0.0
                for i in range(n):
                    total += weighted[i] * terms[m, i]
                hessian[row, other * width + m] = total
        hessian[row, row] += penalty[j]
    return hessian
