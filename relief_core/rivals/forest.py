"""scikit-learn's random forest, grown tree by tree so that it shows progress and can be stopped.

On a small table, its own forest classes spend most of their time on checks.
"""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from sklearn import config_context
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from relief_core.runtime.threads import spans, threaded

_TREES_AT_ONCE = 5  # between reports of progress
_SMALL = (
    10_000  # cells; in such a table, checking the rows' weights takes as long as growing a tree
)


@dataclass(frozen=True, eq=False)
class Forest:
    trees: list[Any]

    @classmethod
    def grow(
        cls,
        X: np.ndarray,
        outcomes: np.ndarray,
        max_features: str | float = "sqrt",
        n_trees: int = 100,
        seed: int | None = 0,
        is_exact: bool = True,
    ) -> "Forest":
        """`outcomes` holds a class for each row or, for `predict_scores`, a `Target.matrix`.

        The squared error of indicators is Gini's impurity, and regression trees check less. Unless
        `is_exact`, equally good splits may be chosen otherwise than by scikit-learn's forest.
        """
        columns = np.asfortranarray(X, np.float32)
        seeds = np.random.RandomState(seed).randint(2**31 - 1, size=n_trees)
        batches = [seeds[span] for span in spans(n_trees, _TREES_AT_ONCE)]
        grown = threaded(partial(_trees, columns, outcomes, max_features, is_exact), batches)
        return cls([tree for batch in grown for tree in batch])

    def predict_scores(self, queries: np.ndarray) -> np.ndarray:
        rows = queries.astype(np.float32)
        total = sum(tree.predict(rows).reshape(len(rows), -1) for tree in self.trees)
        return np.divide(total, len(self.trees))

    @property
    def importances(self) -> np.ndarray:
        total = np.sum([tree.compute_feature_importances() for tree in self.trees], axis=0)
        return total / (total.sum() or 1)


def _trees(
    X: np.ndarray,
    outcomes: np.ndarray,
    max_features: str | float,
    is_exact: bool,
    seeds: np.ndarray,
) -> list[Any]:
    """The seeds are used as scikit-learn uses them."""
    rng = np.random.RandomState()
    trees = []
    kind = DecisionTreeClassifier if outcomes.ndim == 1 else DecisionTreeRegressor
    grower = kind(max_features=max_features, random_state=rng)
    repeats_rows = X.size <= _SMALL and not is_exact
    with config_context(assume_finite=True, skip_parameter_validation=True):
        for seed in seeds:
            rng.seed(seed)
            rows = rng.randint(0, len(X), len(X))
            rng.seed(seed)
            if repeats_rows:
                trees.append(grower.fit(X[rows], outcomes[rows], check_input=False).tree_)
            else:
                draws = np.bincount(rows, minlength=len(X))
                trees.append(grower.fit(X, outcomes, draws, check_input=False).tree_)
    return trees
