"""Cuts that refit the recipe on parts of the rows that they are given."""

from dataclasses import dataclass, replace
from numbers import Integral, Real
from typing import Any, ClassVar, Self

import numpy as np

from relief_core.base import COUNT, SEED
from relief_core.evidence.cross_validator import CVOptions
from relief_core.evidence.grid import score_curves
from relief_core.evidence.stability import STABLE, stability
from relief_core.runtime.cache import cached
from relief_core.runtime.private_imports import Interval
from relief_core.samples.resampling import Folds
from relief_core.samples.samples import Samples
from relief_core.selection.cuts import AboveChance, ChanceCut, Cut, TopN
from relief_core.selection.recipe import Recipe


@dataclass(repr=False, eq=False)
class Plateau(Cut):
    """Keep the fewest features whose inner cross-validated KNN score is level with the best.

    The count is of the features that survive pruning.

    Parameters
    ----------
    n_neighbors : int, default=None
        KNN's k. None suits it to the number of rows.
    random_state : int, default=0

    Examples
    --------
    >>> int(Recipe(cut=Plateau()).fit(load_example("xor")).get_support().sum())
    2
    """

    n_neighbors: int | None = None
    random_state: int = 0

    _parameter_constraints: ClassVar = {"n_neighbors": [COUNT, None], "random_state": [SEED]}

    def describe(self) -> str:
        return "the fewest features whose inner cross-validated KNN score was level with the best"

    def keep(self, recipe: Any, samples: Samples) -> np.ndarray:
        threshold = recipe.pruning_threshold
        ranker = replace(
            recipe.with_own_list, cut=None, second_stage=None, max_correlation=threshold
        )
        return TopN(self._count(ranker, samples), after_pruning=True).keep(ranker, samples)

    @cached
    def _count(self, ranker: Recipe, samples: Samples) -> int:
        folds = Folds(n_repeats=1, random_state=self.random_state)
        validator = CVOptions("knn", self.n_neighbors, cv=folds).of(samples)
        return score_curves([ranker], validator)[0].plateau


@dataclass(repr=False, eq=False)
class Stable(Cut):
    """Keep the features that the recipe, with another cut, selects in most subsamples.

    They are counted before pruning, which follows this cut as it does any other.

    Parameters
    ----------
    cut : Cut, default=None
        None is `AboveChance()`.
    threshold : float, default=0.8
        The share of the subsamples that must select a feature.
    n_subsamples, share, random_state
        As in `stability`.

    Examples
    --------
    >>> int(Recipe(cut=Stable()).fit(load_example("xor")).get_support().sum())
    2
    """

    cut: Cut | None = None
    threshold: float = STABLE
    n_subsamples: int = 30
    share: float = 0.8
    random_state: int = 0

    _parameter_constraints: ClassVar = {
        "cut": [Cut, None],
        "threshold": [Interval(Real, 0, 1, closed="right")],
        "n_subsamples": [Interval(Integral, 2, None, closed="left")],
        "share": [Interval(Real, 0, 1, closed="neither")],
        "random_state": [SEED],
    }

    @property
    def options(self) -> dict[str, Any]:
        """As arguments of `stability`."""
        return {name: value for name, value in self.get_params(deep=False).items() if name != "cut"}

    def set_params(self, **params: Any) -> Self:
        if any("__" in name for name in params):
            self.cut = self.cut or AboveChance()
        return super().set_params(**params)

    def inner_recipe(self, recipe: Recipe) -> Recipe:
        return replace(recipe.with_own_list, cut=self.cut or AboveChance())

    @property
    def own_test(self) -> ChanceCut | None:
        return (self.cut or AboveChance()).own_test

    def describe(self) -> str:
        return (
            f"the features selected in at least {self.threshold:.0%} of {self.n_subsamples} "
            f"subsamples, each of which kept {(self.cut or AboveChance()).describe()}"
        )

    def keep(self, recipe: Any, samples: Samples) -> np.ndarray:
        found = stability(self.inner_recipe(recipe), samples, **self.options)
        return found.table["stable"].to_numpy()
