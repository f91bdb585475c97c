"""Scorers built on scikit-learn's own, to compare Relief with."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from sklearn.feature_selection import chi2, f_classif, f_regression
from sklearn.preprocessing import minmax_scale

from relief_core.base import COUNT, SEED, Scorer, Scores
from relief_core.rivals.forest import Forest
from relief_core.samples.model_matrix import ModelMatrix
from relief_core.samples.samples import Samples
from relief_core.samples.targets import Target


class ColumnScorer(Scorer):
    """Scores the columns of the design matrix. A nominal feature combines its indicators'."""

    combine: ClassVar[np.ufunc] = np.maximum

    @abstractmethod
    def _column_scores(self, matrix: np.ndarray, target: Target) -> np.ndarray: ...

    def _weigh(self, samples: Samples) -> Scores:
        design = ModelMatrix.fit(samples, np.arange(samples.n_features))
        matrix = design.of(samples.values)
        scores = np.zeros(matrix.shape[1])
        varying = np.ptp(matrix, axis=0) > 0
        if varying.any():
            with np.errstate(all="ignore"):  # a perfect predictor divides by 0
                scores[varying] = self._column_scores(matrix[:, varying], samples.target)
        weights = design.by_feature(np.nan_to_num(scores).clip(0, 1e30), self.combine)
        return Scores.by_weight(weights * samples.bounds.varying, samples)


class AnovaF(ColumnScorer):
    """The F statistic: between classes, or of a straight line.

    Parameters
    ----------
    n_features_to_select : int, float or None, default=10
        A count, a share, or None for all that the method ranks.
    nominal : names, positions, a mask or "all", default=None
        Columns to read as categories, besides those of text.

    Examples
    --------
    >>> scorer = AnovaF(n_features_to_select=2).fit(load_example("wine"))
    >>> scorer.get_feature_names_out().tolist()
    ['flavanoids', 'proline']
    """

    def _column_scores(self, matrix: np.ndarray, target: Target) -> np.ndarray:
        if target.has_classes:
            # Rounding can make the spread within classes of a perfect predictor negative.
            return np.abs(f_classif(matrix, target.values)[0])
        return np.mean([np.abs(f_regression(matrix, y)[0]) for y in target.matrix.T], axis=0)


class ChiSquare(ColumnScorer):
    """Chi-square on features scaled to [0, 1], since it cannot take negative values.

    Parameters
    ----------
    n_features_to_select : int, float or None, default=10
        A count, a share, or None for all that the method ranks.
    nominal : names, positions, a mask or "all", default=None
        Columns to read as categories, besides those of text.

    Examples
    --------
    >>> scorer = ChiSquare(n_features_to_select=2).fit(load_example("wine"))
    >>> scorer.get_feature_names_out().tolist()
    ['od280/od315_of_diluted_wines', 'proline']
    """

    combine = np.add

    @classmethod
    def suits(cls, target: Target) -> bool:
        return target.has_classes

    def _column_scores(self, matrix: np.ndarray, target: Target) -> np.ndarray:
        return chi2(minmax_scale(matrix).clip(0), target.values)[0]


@dataclass(repr=False, eq=False)
class ForestImportance(ColumnScorer):
    """A random forest's mean decrease in impurity (Breiman 2001).

    Parameters
    ----------
    n_trees : int, default=100
    random_state : int or None, default=0
    n_features_to_select : int, float or None, default=10
        A count, a share, or None for all that the method ranks.
    nominal : names, positions, a mask or "all", default=None
        Columns to read as categories, besides those of text.

    Examples
    --------
    >>> scorer = ForestImportance(n_features_to_select=2).fit(load_example("wine"))
    >>> scorer.get_feature_names_out().tolist()
    ['flavanoids', 'proline']
    """

    n_trees: int = 100
    random_state: int | None = 0

    combine = np.add
    _parameter_constraints: ClassVar = Scorer._parameter_constraints | {
        "n_trees": [COUNT],
        "random_state": [SEED, None],
    }

    def _column_scores(self, matrix: np.ndarray, target: Target) -> np.ndarray:
        outcomes = target.values if target.has_classes else target.matrix
        return Forest.grow(matrix, outcomes, "sqrt", self.n_trees, self.random_state).importances


@dataclass(repr=False, eq=False)
class Consensus(Scorer):
    """The features that most of the scorers have in their top `depth`; of two, both.

    A feature's weight is 1 / the depth at which it wins that majority.

    Parameters
    ----------
    scorers : list of scorers
    depth : int, default=20
    n_features_to_select : int, float or None, default=10
        A count, a share, or None for all that the method ranks.
    nominal : names, positions, a mask or "all", default=None
        Columns to read as categories, besides those of text.

    Examples
    --------
    >>> scorer = Consensus([ReliefF(), AnovaF()], depth=3).fit(load_example("wine"))
    >>> scorer.get_feature_names_out().tolist()
    ['flavanoids', 'od280/od315_of_diluted_wines', 'proline']
    """

    scorers: tuple[Scorer, ...] = ()
    depth: int = 20

    _parameter_constraints: ClassVar = Scorer._parameter_constraints | {
        "scorers": [list, tuple],
        "depth": [COUNT],
    }

    def _weigh(self, samples: Samples) -> Scores:
        if not self.scorers:
            raise ValueError("Consensus needs scorers, such as [ReliefF(), MutualInformation()].")
        every = [scorer.scores(samples) for scorer in self.scorers]
        ranks = [np.where(scores.top(scores.n_ranked), scores.ranking, np.inf) for scores in every]
        needed = np.sort(ranks, axis=0)[len(ranks) // 2]
        order = np.argsort(needed, kind="stable")
        return Scores.of_chosen(1 / needed, order[needed[order] <= self.depth])
