"""Small logistic regressions by Newton's method.

A panel's inner folds fit a thousand of them, and scikit-learn's checks take twenty times as long as
such a fit. The model is that of its `LogisticRegression()`: an L2 penalty with C = 1.
"""

import numpy as np
from scipy.special import softmax

from relief_core.runtime.jit import kernel
from relief_core.samples.linear import is_explained

MOST_COEFFICIENTS = 300  # with more, scikit-learn's own solver is the faster
_LEAST_OVERLAP = 0.05
_WEAK_PENALTY = 0.1  # it only keeps the slopes finite where the terms separate the classes


def logistic_probabilities(terms: np.ndarray, indicators: np.ndarray) -> np.ndarray:
    """Return the fitted probabilities of a regression on orthonormal terms."""
    X, present = terms * np.sqrt(len(terms) / _WEAK_PENALTY), indicators.any(axis=0)
    if present.sum() < 2:
        return indicators
    fit, probabilities = (
        fit_logistic(X, np.ascontiguousarray(indicators[:, present])),
        0 * indicators,
    )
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
    inverse, shares = 1 / logistic_probabilities(terms, indicators).clip(1e-12), indicators.mean(0)
    weights = (inverse * indicators).sum(axis=1) / inverse.sum(axis=1)
    means = weights @ indicators / indicators.sum(axis=0)
    overlap = (means * shares).min() * (1 / shares).sum()  # 1 if the terms say nothing
    if overlap < _LEAST_OVERLAP or is_explained(indicators, terms).any():
        return np.zeros((len(terms), 1))
    return (weights / (indicators @ means))[:, None]


@kernel
def fit_logistic(X: np.ndarray, indicators: np.ndarray) -> np.ndarray:
    """Return columns × classes, with the intercepts last. Of two classes, the first gets zeros."""
    (n, n_classes), width = indicators.shape, X.shape[1] + 1
    terms, fixed = np.ones((n, width)), int(n_classes == 2)
    terms[:, :-1] = X
    penalty = np.ones(width)
    penalty[-1] = 1e-9  # the intercepts are free, and this only settles their common level
    slopes, free = np.zeros((n_classes, width)), n_classes - fixed
    loss, p = _loss(terms, indicators, slopes, penalty)
    for _ in range(100):
        gradient = ((p - indicators).T @ terms + slopes * penalty)[fixed:].ravel()
        step = np.zeros_like(slopes)
        step[fixed:] = np.linalg.solve(_hessian(terms, p, penalty, fixed), gradient).reshape(
            free, width
        )
        if gradient @ step[fixed:].ravel() < 1e-9:
            return (slopes - step).T
        for _ in range(30):
            new_loss, p = _loss(terms, indicators, slopes - step, penalty)
            if new_loss <= loss:
                break
            step /= 2
        loss, slopes = new_loss, slopes - step
    return slopes.T


@kernel
def _loss(
    terms: np.ndarray, indicators: np.ndarray, slopes: np.ndarray, penalty: np.ndarray
) -> tuple[float, np.ndarray]:
    """Return the penalised loss, and the probabilities."""
    p, loss = terms @ slopes.T, (slopes * slopes * penalty).sum() / 2
    for i in range(len(p)):
        highest, total = p[i].max(), 0.0
        for c in range(p.shape[1]):
            loss -= indicators[i, c] * (p[i, c] - highest)
            p[i, c] = np.exp(p[i, c] - highest)
            total += p[i, c]
        p[i] /= total
        loss += np.log(total)
    return loss, p


@kernel
def _hessian(terms: np.ndarray, p: np.ndarray, penalty: np.ndarray, fixed: int) -> np.ndarray:
    (n, width), free = terms.shape, p.shape[1] - fixed
    weighted = np.empty((n, free * width))
    for i in range(n):
        for c in range(free):
            for j in range(width):
                weighted[i, c * width + j] = p[i, c + fixed] * terms[i, j]
    hessian, own = -(weighted.T @ weighted), weighted.T @ terms
    for row in range(free * width):
        for j in range(width):
            hessian[row, row - row % width + j] += own[row, j]
        hessian[row, row] += penalty[row % width]
    return hessian
