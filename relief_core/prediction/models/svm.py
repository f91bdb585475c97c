"""The support vector machine with a Gaussian kernel, and the search for its C and gamma."""

from dataclasses import dataclass
from functools import partial
from itertools import product
from numbers import Real
from typing import Any, ClassVar

import numpy as np
from sklearn import config_context
from sklearn.compose import TransformedTargetRegressor
from sklearn.metrics.pairwise import euclidean_distances, rbf_kernel
from sklearn.preprocessing import StandardScaler, scale
from sklearn.svm import SVC, SVR

from relief_core.base import Configured
from relief_core.prediction.models.base import Options
from relief_core.prediction.models.from_sklearn import SklearnModel
from relief_core.runtime.private_imports import Interval
from relief_core.runtime.progress import steps, uncounted
from relief_core.samples.resampling import folds
from relief_core.samples.targets import Target

# The grid begins with scikit-learn's defaults, which therefore win a tie.
PENALTIES = (1.0, 10.0, 100.0)
GAMMA_FACTORS = (1.0, 1 / 4, 1 / 16, 4.0)  # times scikit-learn's gamma="scale"
N_TUNING_FOLDS = 3
# The kernel is precomputed where that saves time and fits in memory.
_GRAM_FROM_COLUMNS = 20
_GRAM_UP_TO_ROWS = 4000  # the matrix then takes 128 MB
_POSITIVE = Interval(Real, 0, None, closed="neither")


@dataclass(repr=False, eq=False)
class SVM(Configured):
    """A support vector machine for `model=`. What you do not set is tuned on the training rows.

    Parameters
    ----------
    C : float, default=None
        None tries 1, 10 and 100, on three folds.
    gamma : float, default=None
        Of the Gaussian kernel, on standardised features. None tries from 1/16 to 4 times
        scikit-learn's "scale".

    Examples
    --------
    >>> validate(Recipe(), load_example("wine"), model=SVM(C=10), cv=Holdout()).score > 0.9
    True
    """

    C: float | None = None
    gamma: float | None = None

    _parameter_constraints: ClassVar = {"C": [_POSITIVE, None], "gamma": [_POSITIVE, None]}


class SupportVectors(SklearnModel):
    """The name "svm" gives scikit-learn's defaults, and an `SVM` gives other settings."""

    name = "svm"

    @classmethod
    def label(cls, target: Target, options: Options | None = None) -> str:
        return "SVM regression" if target.is_quantity else "SVM"

    @classmethod
    def estimator(cls, X: np.ndarray, target: Target, options: Options) -> Any:
        C = 1.0
        gamma = 1 / (X.shape[1] * X.var() or 1)
        if isinstance(asked := options.estimator, SVM):
            penalties = [asked.C] if asked.C else PENALTIES
            gammas = [asked.gamma] if asked.gamma else [gamma * each for each in GAMMA_FACTORS]
            with uncounted():
                gamma, C = _tuned(X, options, list(product(gammas, penalties)))
        kernel: Any = "rbf"
        if X.shape[1] >= _GRAM_FROM_COLUMNS and len(X) <= _GRAM_UP_TO_ROWS:
            # The same kernel by one matrix product, where libsvm would go pair by pair.
            kernel = partial(rbf_kernel, gamma=gamma)
        machine = _machine(target, options).set_params(C=C, gamma=gamma, kernel=kernel)
        if target.is_quantity:
            return TransformedTargetRegressor(machine, transformer=StandardScaler())
        return machine


def _machine(target: Target, options: Options) -> Any:
    # An SVM has no probabilities that the class weights could multiply.
    return (
        SVR() if target.is_quantity else SVC(class_weight="balanced" if options.balanced else None)
    )


def _tuned(X: np.ndarray, options: Options, grid: list[tuple[float, float]]) -> tuple[float, float]:
    """Return the gamma and C with the fewest wrong calls, or the least squared error."""
    train = options.train
    if len(grid) == 1 or train is None or not train.can_be_folded:
        return grid[0]
    target = train.target
    outcomes = [target.values] if target.has_classes else target.matrix.T
    outcomes = [scale(y) if target.is_quantity else y for y in outcomes]
    weights = target.balancing_weights if options.balanced else np.ones(len(X))
    machine = _machine(target, options).set_params(kernel="precomputed")
    losses = np.zeros(len(grid))
    with config_context(assume_finite=True, skip_parameter_validation=True):
        for inner, held_out in folds(train, N_TUNING_FOLDS, 1):
            inner = inner[:_GRAM_UP_TO_ROWS]  # the rows of a fold come in a random order
            held_out = held_out[:_GRAM_UP_TO_ROWS]
            squares = euclidean_distances(X[np.append(inner, held_out)], X[inner], squared=True)
            for place, (gamma, C) in enumerate(steps(grid)):
                if not place or gamma != grid[place - 1][0]:
                    own, new = np.split(np.exp(-gamma * squares), [len(inner)])
                machine.C = C
                for y in (y for y in outcomes if np.ptp(y[inner])):
                    errors = machine.fit(own, y[inner]).predict(new) - y[held_out]
                    losses[place] += weights[held_out] @ (
                        errors**2 if target.is_quantity else errors != 0
                    )
    return grid[losses.round(9).argmin()]
