"""The Relief family. docs/methods.md has the definitions."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from numbers import Integral, Real
from typing import Any, ClassVar

import numpy as np

from relief_core.base import COUNT, SEED, Scorer, Scores
from relief_core.relief.engine import summing
from relief_core.relief.engine.distances import Distances
from relief_core.relief.engine.increments import Increments
from relief_core.relief.engine.metrics import METRICS
from relief_core.relief.engine.nearest import NearestRule, RegressionRule
from relief_core.relief.engine.radius import RadiusRule, Switches
from relief_core.relief.engine.search import AtypicalSearch
from relief_core.relief.engine.space import SCALINGS, Space
from relief_core.relief.engine.trials import Labelling, Trials, label_trials
from relief_core.rivals.information import mutual_information
from relief_core.runtime.cache import cache_latest, cached, key_of
from relief_core.runtime.errors import DataError
from relief_core.runtime.private_imports import Interval, StrOptions
from relief_core.runtime.progress import uncounted
from relief_core.samples.resampling import draw_rows
from relief_core.samples.samples import Samples
from relief_core.samples.targets import Target


@dataclass(repr=False, eq=False, kw_only=True)
class ReliefBase(Scorer):
    """The options that all variants share, which `ReliefF` lists. A variant implements `rule`."""

    metric: str = "manhattan"
    distance_weights: Any = None
    scaling: str = "range"
    squared: bool = False
    class_weight: str | None = None
    n_queries: int | None = None
    n_runs: int = 1
    random_state: int | None = 0
    n_jobs: int | None = -1

    _parameter_constraints: ClassVar = Scorer._parameter_constraints | {
        "metric": [StrOptions(set(METRICS))],
        "distance_weights": [StrOptions({"mutual_information"}), "array-like", None],
        "scaling": [StrOptions(set(SCALINGS))],
        "squared": ["boolean"],
        "class_weight": [StrOptions({"balanced", "auto"}), None],
        "n_queries": [COUNT, None],
        "n_runs": [COUNT],
        "random_state": [SEED, None],
        "n_jobs": [Integral, None],
    }

    @classmethod
    def suits(cls, target: Target) -> bool:
        return target.has_classes

    @property
    def learns_distance(self) -> bool:
        """Whether the labels affect which rows are near."""
        return isinstance(self.distance_weights, str)

    def neighbourhood_size(self, n_rows: int) -> int:
        """About how many rows a query is compared with, hits and misses together."""
        return 2 * getattr(self, "n_neighbors", 1)

    def pooled_trial(self, samples: Samples) -> Trials:
        """The real labels, with all draws of queries as one."""
        trials = self._trials(samples)
        return replace(trials, draws=trials.draws.sum(axis=0, keepdims=True))

    def geometry(self, samples: Samples) -> tuple[Space, Distances]:
        return _geometry(samples, self.scaling, self.metric, self.distance_weights, self.n_jobs)

    @abstractmethod
    def rule(self, samples: Samples, distances: Distances, trials: Trials) -> summing.Rule: ...

    def _keep(self, samples: Samples) -> None:
        super()._keep(samples)
        self.feature_importances_std_ = np.zeros(samples.n_features)
        if self.n_runs > 1:
            self.feature_importances_std_ = self._runs(self.typed(samples)).std(axis=0)

    def _weigh(self, samples: Samples) -> Scores:
        return Scores.by_weight(self._runs(samples).mean(axis=0), samples)

    @cached
    def _runs(self, samples: Samples) -> np.ndarray:
        return self._run(samples, self._trials(samples))

    def _run(self, samples: Samples, trials: Trials) -> np.ndarray:
        space, distances = self.geometry(samples)
        rule = self.rule(samples, distances, trials)
        if isinstance(rule, NearestRule) and len(trials.ks) > 1:
            rule = Increments(rule)
        return summing.weigh(space, rule, bool(self.squared), self.n_jobs)

    def _trials(self, samples: Samples) -> Trials:
        n = samples.n_rows
        draws = np.ones((1, n))
        if self.n_queries is not None and self.n_queries < n:
            rng = np.random.default_rng(self.random_state)
            draws = np.zeros((self.n_runs, n))
            for draw in draws:
                draw[draw_rows(samples, self.n_queries, rng)] = 1
        ks = np.array([getattr(self, "n_neighbors", 1)])
        return Trials(draws, ks)

    def _labelling(self, samples: Samples, trials: Trials) -> Labelling:
        if np.bincount(samples.target.values).max() < 2:
            raise DataError(
                "Every sample is alone in its class, so none has a neighbour of its own class. "
                "Choose another target, or merge classes."
            )
        return label_trials(samples, trials, self.class_weight)


@cache_latest
def _geometry(
    samples: Samples, scaling: str, metric: str, distance_weights: Any, n_jobs: int | None
) -> tuple[Space, Distances]:
    space = Space(samples, scaling, n_jobs)
    importance = _importance(samples, distance_weights)
    return space, Distances(samples, space, metric, importance, n_jobs)


def _importance(samples: Samples, distance_weights: Any) -> np.ndarray | None:
    if distance_weights is None:
        return None
    if isinstance(distance_weights, str):
        with uncounted():
            given = mutual_information(samples)
    else:
        given = np.asarray(distance_weights, float)
        if given.shape != (samples.n_features,) or not (np.isfinite(given) & (given >= 0)).all():
            raise DataError(
                f"distance_weights needs one number for each of the {samples.n_features} "
                "features, none of them negative."
            )
    return given / given.max() if given.any() else None


@dataclass(repr=False, eq=False, kw_only=True)
class Relief(ReliefBase):
    """The original: the nearest hit and the nearest miss (Kira and Rendell 1992).

    Parameters
    ----------
    **options
        Those of `ReliefF`, except `n_neighbors` and `sigma`. Here the defaults are
        `metric="euclidean"` and `squared=True`.

    Examples
    --------
    >>> scorer = Relief(n_features_to_select=2).fit(load_example("xor"))
    >>> scorer.get_feature_names_out().tolist()
    ['x1', 'x2']
    """

    metric: str = "euclidean"
    squared: bool = True

    def rule(self, samples: Samples, distances: Distances, trials: Trials) -> summing.Rule:
        return NearestRule(distances, trials, self._labelling(samples, trials), pooled=True)


@dataclass(repr=False, eq=False)
class ReliefF(ReliefBase):
    """The k nearest rows of every class (Kononenko 1994). Other targets get RReliefF.

    Parameters
    ----------
    n_neighbors : int, default=10
        k. It shrinks to what a class has.
    sigma : float, default=None
        The j-th nearest row, from j = 0, counts exp(-(j / sigma)²). None counts all alike.
    n_features_to_select : int, float or None, default=10
        A count, a share, or None for all that the method ranks.
    nominal : names, positions, a mask or "all", default=None
        Columns to read as categories, besides those of text.
    metric : {"manhattan", "euclidean", "cosine", "mahalanobis"}, default="manhattan"
    distance_weights : "mutual_information" or array-like, default=None
        How much each feature counts in the distance. None counts all alike.
    scaling : {"range", "zscore", "rank", "none"}, default="range"
        What a numeric feature's diffs are measured in.
    squared : bool, default=False
        Whether diffs are squared in the update.
    class_weight : {"balanced", "auto"}, default=None
        "balanced" makes each class count equally, whatever its size. "auto" does so for two
        classes; of more, each counts by the square root of its size.
    n_queries : int, default=None
        How many rows are drawn to update the weights. None takes every row.
    n_runs : int, default=1
        How many such draws are averaged.
    random_state : int or None, default=0
    n_jobs : int, default=-1
        How many threads a fit uses. -1 is one for each core.

    Attributes
    ----------
    feature_importances_, ranking_ : ndarray
        Each feature's weight and rank. Rank 1 is the best.
    feature_importances_std_ : ndarray
        The weights' standard deviation over the runs.

    Examples
    --------
    >>> scorer = ReliefF(n_features_to_select=2).fit(load_example("wine"))
    >>> scorer.get_feature_names_out().tolist()
    ['flavanoids', 'od280/od315_of_diluted_wines']
    """

    n_neighbors: int = 10
    sigma: float | None = None

    _parameter_constraints: ClassVar = ReliefBase._parameter_constraints | {
        "n_neighbors": [COUNT],
        "sigma": [Interval(Real, 0, None, closed="neither"), None],
    }

    @classmethod
    def suits(cls, target: Target) -> bool:
        return True

    def rule(self, samples: Samples, distances: Distances, trials: Trials) -> summing.Rule:
        if not samples.target.has_classes:
            return RegressionRule(distances, trials, samples, self.sigma)
        return NearestRule(distances, trials, self._labelling(samples, trials), self.sigma)

    def weigh_together(self, samples: Samples, ks: Sequence[int]) -> None:
        """Weigh for every k from one neighbour search, and leave the results in the cache."""
        samples = self.typed(samples)
        keys = {k: key_of(self._runs, replace(self, n_neighbors=k), samples) for k in ks}
        new = sorted(k for k, key in keys.items() if key not in samples.lineage.cache)
        trials = self._trials(samples)
        if len(new) > 1 and len(trials) == 1:
            weights = self._run(samples, replace(trials, ks=np.array(new)))
            for k, row in zip(new, weights, strict=True):
                samples.lineage.cache.store(keys[k], row[None].copy())


class RReliefF(ReliefF):
    """ReliefF that reads any numeric target as continuous (Robnik-Šikonja and Kononenko 1997).

    Parameters
    ----------
    **options
        Those of `ReliefF`.

    Examples
    --------
    >>> scorer = RReliefF(n_features_to_select=2).fit(load_example("diabetes"))
    >>> scorer.get_feature_names_out().tolist()
    ['bmi', 's5']
    """

    @classmethod
    def suits(cls, target: Target) -> bool:
        return not target.has_classes

    @property
    def fixed_task(self) -> str:
        return "continuous"


@dataclass(repr=False, eq=False)
class MuRelief(ReliefBase):
    """μ-Relief: in each class, the k rows at the least usual distances (Aggarwal et al. 2023).

    Parameters
    ----------
    n_neighbors : int, default=10
        k. It shrinks to what a class has.
    **options
        Those of `ReliefF`, except `sigma`.

    Examples
    --------
    >>> scorer = MuRelief(n_features_to_select=2).fit(load_example("wine"))
    >>> scorer.get_feature_names_out().tolist()
    ['od280/od315_of_diluted_wines', 'proline']
    """

    n_neighbors: int = 10

    _parameter_constraints: ClassVar = ReliefBase._parameter_constraints | {"n_neighbors": [COUNT]}

    def rule(self, samples: Samples, distances: Distances, trials: Trials) -> summing.Rule:
        labelling = self._labelling(samples, trials)
        return NearestRule(distances, trials, labelling, search=AtypicalSearch)


class RadiusRelief(ReliefBase):
    """Neighbours are the rows within a radius, so there is no k to choose."""

    switches: ClassVar[Switches]

    def neighbourhood_size(self, n_rows: int) -> int:
        """The share of normally distributed distances that lies within the radius."""
        return round(n_rows * (0.31 if self.switches.dead_band else 0.5))

    def rule(self, samples: Samples, distances: Distances, trials: Trials) -> summing.Rule:
        return RadiusRule(distances, trials, self._labelling(samples, trials), self.switches)


class SURF(RadiusRelief):
    """Near is closer than the mean distance over all pairs (Greene et al. 2009).

    Parameters
    ----------
    **options
        Those of `ReliefF`, except `n_neighbors` and `sigma`.

    Examples
    --------
    >>> scorer = SURF(n_features_to_select=2).fit(load_example("xor"))
    >>> scorer.get_feature_names_out().tolist()
    ['x1', 'x2']
    """

    switches = Switches()


class SURFstar(RadiusRelief):
    """SURF, and far rows count the other way round (Greene et al. 2010).

    Parameters
    ----------
    **options
        Those of `ReliefF`, except `n_neighbors` and `sigma`.

    Examples
    --------
    >>> scorer = SURFstar(n_features_to_select=2).fit(load_example("xor"))
    >>> scorer.get_feature_names_out().tolist()
    ['x1', 'x2']
    """

    switches = Switches(far_rows=True)


class MultiSURF(RadiusRelief):
    """Near is closer than the row's own mean distance - SD / 2 (Urbanowicz et al. 2018).

    Parameters
    ----------
    **options
        Those of `ReliefF`, except `n_neighbors` and `sigma`.

    Examples
    --------
    >>> scorer = MultiSURF(n_features_to_select=2).fit(load_example("xor"))
    >>> scorer.get_feature_names_out().tolist()
    ['x1', 'x2']
    """

    switches = Switches(per_row=True, dead_band=True)


class MultiSURFstar(RadiusRelief):
    """MultiSURF, and rows past the mean + SD / 2 count too (Granizo-Mackenzie and Moore 2013).

    Parameters
    ----------
    **options
        Those of `ReliefF`, except `n_neighbors` and `sigma`.

    Examples
    --------
    >>> scorer = MultiSURFstar(n_features_to_select=2).fit(load_example("xor"))
    >>> scorer.get_feature_names_out().tolist()
    ['x1', 'x2']
    """

    switches = Switches(per_row=True, dead_band=True, far_rows=True)


class SWRF(RadiusRelief):
    """SURF with a soft edge: the near half of SWRF* (Stokes and Visweswaran 2012).

    Parameters
    ----------
    **options
        Those of `ReliefF`, except `n_neighbors` and `sigma`.

    Examples
    --------
    >>> scorer = SWRF(n_features_to_select=2).fit(load_example("xor"))
    >>> scorer.get_feature_names_out().tolist()
    ['x1', 'x2']
    """

    switches = Switches(soft_edge=True)


class MultiSWRF(RadiusRelief):
    """SWRF with each row's own mean and SD.

    Parameters
    ----------
    **options
        Those of `ReliefF`, except `n_neighbors` and `sigma`.

    Examples
    --------
    >>> scorer = MultiSWRF(n_features_to_select=2).fit(load_example("xor"))
    >>> scorer.get_feature_names_out().tolist()
    ['x1', 'x2']
    """

    switches = Switches(per_row=True, soft_edge=True)


class MultiSWRFDB(RadiusRelief):
    """MultiSURF with a soft edge.

    Parameters
    ----------
    **options
        Those of `ReliefF`, except `n_neighbors` and `sigma`.

    Examples
    --------
    >>> scorer = MultiSWRFDB(n_features_to_select=2).fit(load_example("xor"))
    >>> scorer.get_feature_names_out().tolist()
    ['x1', 'x2']
    """

    switches = Switches(per_row=True, dead_band=True, soft_edge=True)


class SWRFstar(RadiusRelief):
    """SWRF, and far rows count by their likeness (Stokes and Visweswaran 2012).

    Parameters
    ----------
    **options
        Those of `ReliefF`, except `n_neighbors` and `sigma`.

    Examples
    --------
    >>> scorer = SWRFstar(n_features_to_select=2).fit(load_example("xor"))
    >>> scorer.get_feature_names_out().tolist()
    ['x1', 'x2']
    """

    switches = Switches(soft_edge=True, far_rows=True)


class MultiSWRFstar(RadiusRelief):
    """MultiSWRF, and far rows count by their likeness.

    Parameters
    ----------
    **options
        Those of `ReliefF`, except `n_neighbors` and `sigma`.

    Examples
    --------
    >>> scorer = MultiSWRFstar(n_features_to_select=2).fit(load_example("xor"))
    >>> scorer.get_feature_names_out().tolist()
    ['x1', 'x2']
    """

    switches = Switches(per_row=True, soft_edge=True, far_rows=True)


class MultiSWRFDBstar(RadiusRelief):
    """MultiSURF* with soft edges.

    Parameters
    ----------
    **options
        Those of `ReliefF`, except `n_neighbors` and `sigma`.

    Examples
    --------
    >>> scorer = MultiSWRFDBstar(n_features_to_select=2).fit(load_example("xor"))
    >>> scorer.get_feature_names_out().tolist()
    ['x1', 'x2']
    """

    switches = Switches(per_row=True, dead_band=True, soft_edge=True, far_rows=True)
