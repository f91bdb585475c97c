"""What classes and yes/no labels have in common."""

import numpy as np

from relief_core.samples.logistic import logistic_probabilities, overlap_weights
from relief_core.samples.targets.base import Regression, Target

_LEAST_VARIANCE = 1e-6  # residuals are divided by its root


class Indicators(Target):
    """`matrix` holds 0 and 1, with a column for each of `names`."""

    is_quantity = False
    baseline = "the majority class"
    scored_beyond = "Held-out samples were weighted so that {} could not predict the target."

    @property
    def n_outputs(self) -> int:
        return len(self.names)

    def regress(self, terms: np.ndarray) -> Regression:
        fitted = self.probabilities(terms)
        variances = (fitted * (1 - fitted)).sum(axis=1).clip(_LEAST_VARIANCE)
        return Regression(terms, fitted, self.matrix - fitted, variances)

    def overlap_weights(self, terms: np.ndarray) -> np.ndarray | None:
        columns = [np.c_[1 - y, y] for y in self.matrix.T]
        weights = np.hstack([overlap_weights(terms, each) for each in columns])
        return weights * weights.any(axis=0).all()

    def probabilities(self, terms: np.ndarray) -> np.ndarray:
        """Return the expected `matrix`, by logistic regression on orthonormal terms."""
        return np.column_stack(
            [logistic_probabilities(terms, np.c_[1 - y, y])[:, 1] for y in self.matrix.T]
        )

    def directions(self, centred: np.ndarray, present: np.ndarray) -> np.ndarray:
        sizes = self.matrix.T @ present
        means = np.where(sizes > 0, self.matrix.T @ centred / sizes.clip(1), -np.inf)
        means /= np.abs(centred).max(axis=0).clip(1e-300)  # so that rounding decides no tie
        word = "higher" if self.to_fit.shape[1] == 1 else "highest"
        return np.array([f"{word} in {name}" for name in self.names], object)[
            means.round(9).argmax(axis=0)
        ]
