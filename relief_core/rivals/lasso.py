"""The Lasso (Tibshirani 1996), with its penalty chosen by the one-standard-error rule."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit
from sklearn import config_context
from sklearn.linear_model import lasso_path

from relief_core.base import Scorer, Scores
from relief_core.runtime.progress import steps, uncounted
from relief_core.runtime.threads import jobs
from relief_core.samples.model_matrix import ModelMatrix
from relief_core.samples.resampling import Fold, folds
from relief_core.samples.samples import Samples

PENALTIES = np.geomspace(1, 0.02, 12)  # as shares of the one that keeps nothing
_LOSS_TOLERANCE = 1e-4  # scikit-learn's default
_LIST_TOLERANCE = 1e-8  # the loss settles long before one of two near copies wins the weight
_MOST_ITERATIONS = 100_000  # of coordinate descent, which is slow on near copies
_FIRST_COLUMNS = 50  # of the working set; it affects only the speed
_MOST_NEWTON_STEPS = 200
_LEAST_VARIANCE = 1e-5  # of a row in a Newton step, whose response is divided by it


@dataclass(repr=False, eq=False, kw_only=True)
class Lasso(Scorer):
    """L1-penalised regression; for classes and labels, logistic and one against the rest.

    It takes the strongest penalty whose inner cross-validated loss is within one standard error
    of the best. A weight is a feature's largest absolute standardised coefficient.

    Parameters
    ----------
    n_features_to_select : int, float or None, default=None
        A count, a share, or None for all that the method ranks.
    nominal : names, positions, a mask or "all", default=None
        Columns to read as categories, besides those of text.

    Examples
    --------
    >>> scorer = Lasso(n_features_to_select=2).fit(load_example("wine"))
    >>> scorer.get_feature_names_out().tolist()
    ['flavanoids', 'color_intensity']
    """

    n_features_to_select: int | float | None = None

    def _weigh(self, samples: Samples) -> Scores:
        design = ModelMatrix.fit(samples, np.arange(samples.n_features))
        X = design.of(samples.values)
        Y = samples.target.to_fit
        logistic = not samples.target.is_quantity
        penalties = PENALTIES * np.abs(X.T @ (Y - Y.mean(axis=0))).max() / len(X)
        if not penalties.any():
            return Scores.of_chosen(np.zeros(samples.n_features), np.array([], int))

        def held_out_losses(fold: Fold) -> np.ndarray:
            train, test = fold
            rows = X[train]
            paths = [
                _path(rows, y[train], penalties, logistic, _LOSS_TOLERANCE) for y in steps(Y.T)
            ]
            raw = np.array([X[test] @ slopes + intercepts for slopes, intercepts in paths])
            truth = Y[test].T[:, :, None]
            loss = np.logaddexp(0, raw) - truth * raw if logistic else (raw - truth) ** 2
            return loss.mean(axis=(0, 1))

        losses = np.array(jobs(held_out_losses, folds(samples, n_repeats=1), None, X.size))
        means = losses.mean(axis=0)
        errors = losses.std(axis=0, ddof=1) / np.sqrt(len(losses))
        chosen = int(np.argmax(means <= means.min() + errors[means.argmin()]))
        with uncounted():
            paths = [_path(X, y, penalties[: chosen + 1], logistic, _LIST_TOLERANCE) for y in Y.T]
        slopes = [path.slopes[:, -1] for path in paths]
        weights = design.by_feature(np.abs(slopes).max(axis=0)) * (chosen > 0)
        order = np.argsort(-weights, kind="stable")
        return Scores.of_chosen(weights, order[: np.count_nonzero(weights)])


class _Path(NamedTuple):
    slopes: np.ndarray  # columns × penalties
    intercepts: np.ndarray


def _path(
    X: np.ndarray, y: np.ndarray, penalties: np.ndarray, logistic: bool, tolerance: float
) -> _Path:
    if y.min() == y.max():
        return _Path(np.zeros((X.shape[1], len(penalties))), np.zeros(len(penalties)))
    if not logistic:
        centred = X - X.mean(axis=0), y - y.mean()
        slopes = lasso_path(*centred, alphas=penalties, tol=tolerance, max_iter=_MOST_ITERATIONS)[1]
        return _Path(slopes, y.mean() - X.mean(axis=0) @ slopes)
    return _logistic_path(X, y, penalties, tolerance)


def _logistic_path(X: np.ndarray, y: np.ndarray, penalties: np.ndarray, tolerance: float) -> _Path:
    """Each fit sees a working set of columns, which grows until no other column would enter."""
    slopes = np.zeros((X.shape[1], len(penalties)))
    intercepts = np.zeros(len(penalties))
    latest = np.zeros(X.shape[1])
    intercept = logit(y.mean())
    gradient = np.abs((y - y.mean()) @ X) / len(X)
    for place, penalty in enumerate(steps(penalties)):
        working = np.flatnonzero(latest)
        while True:
            likeliest = np.argsort(-gradient, kind="stable")[: 2 * len(working) + _FIRST_COLUMNS]
            working = np.union1d(working, likeliest)
            part = X[:, working]
            latest[working], intercept = _proximal_newton(
                part, y, penalty, tolerance, latest[working], intercept
            )
            gradient = np.abs((y - expit(part @ latest[working] + intercept)) @ X) / len(X)
            if np.delete(gradient, working).max(initial=0) <= penalty:
                break
        slopes[:, place] = latest
        intercepts[place] = intercept
    return _Path(slopes, intercepts)


def _proximal_newton(
    X: np.ndarray,
    y: np.ndarray,
    penalty: float,
    tolerance: float,
    slopes: np.ndarray,
    intercept: float,
) -> tuple[np.ndarray, float]:
    """Each step is a weighted least-squares Lasso, as in glmnet."""
    for _ in range(_MOST_NEWTON_STEPS):
        log_odds = X @ slopes + intercept
        p = expit(log_odds)
        weights = (p * (1 - p)).clip(_LEAST_VARIANCE)
        response = log_odds + (y - p) / weights
        roots = np.sqrt(weights)
        means = weights @ X / weights.sum()
        mean_response = weights @ response / weights.sum()
        with config_context(skip_parameter_validation=True):
            slopes = lasso_path(
                np.asfortranarray((X - means) * roots[:, None]),
                (response - mean_response) * roots,
                alphas=np.array([penalty]),
                precompute=False,
                coef_init=slopes,
                check_input=False,
                tol=tolerance,
                max_iter=_MOST_ITERATIONS,
            )[1][:, 0]
        intercept = mean_response - means @ slopes
        if weights @ np.square(X @ slopes + intercept - log_odds) < tolerance * len(y):
            break
    return slopes, intercept
