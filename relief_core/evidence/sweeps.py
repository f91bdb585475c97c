"""What if? One recipe under many settings, all on the same folds."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import product
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, clone

from relief_core.evidence.cross_validator import CrossValidator, CVOptions, read
from relief_core.evidence.grid import Curve, score_curves, score_lists, standings, weigh_all
from relief_core.evidence.validation import checked_counts
from relief_core.prediction.measures import Estimate, estimate, fold_mean
from relief_core.rivals.column_scores import Consensus
from relief_core.runtime.cache import signature
from relief_core.runtime.errors import DataError
from relief_core.runtime.progress import steps
from relief_core.runtime.summary import Summarised, Summary
from relief_core.runtime.threads import jobs
from relief_core.runtime.wording import counted, joined, rounded
from relief_core.samples.inputs import after_data
from relief_core.samples.samples import Samples
from relief_core.samples.targets.measures import Measure
from relief_core.selection.recipe import Recipe

T = TypeVar("T")

MODEL_K = "model__n_neighbors"  # the one setting of a grid that is not the recipe's
COUNTS = (1, 2, 3, 5, 10, 20, 50)  # settings of the weights matter for the first few features


@dataclass(frozen=True, repr=False)
class Sweep(Summarised):
    """Every table has a row for each setting. Cuts and folds run when a table first needs them."""

    settings: list[dict[str, Any]]
    recipes: list[Recipe]
    weights: pd.DataFrame
    ranks: pd.DataFrame
    in_force: int | None  # the row whose settings the recipe had already
    _samples: Samples
    _validators: list[CrossValidator] | None  # they differ in the model's k alone
    _counts: np.ndarray
    _n_jobs: int | None

    def summary(self) -> Summary:
        scored = self.measure.label if self.measure else "The size of the list"
        return Summary(f"{scored} under {counted(len(self.settings), 'setting')}.", self.table)

    @property
    def measure(self) -> Measure | None:
        return self._validators[0].measure if self._validators else None

    @cached_property
    def scores(self) -> pd.DataFrame | None:
        """Of each setting's final list: score, low, high, best, within_noise."""
        if self._validators is None:
            return None
        return self._ranked(
            np.column_stack([each.pooled for each in self._by_setting(score_lists)])
        )

    @cached_property
    def curves(self) -> pd.DataFrame:
        """Settings × counts: the score of so many of the best features, after pruning."""
        most = max(1, *(curve.n_available.max() for curve in self._curves))
        counts = np.unique(self._counts.clip(max=most))
        scores = [curve.scores.to_numpy()[: len(counts)] for curve in self._curves]
        return pd.DataFrame(scores, self.weights.index, pd.Index(counts, name="n_features"))

    @cached_property
    def curve_means(self) -> pd.DataFrame:
        """As `scores`, for the mean along each of `curves`."""
        width = self.curves.shape[1]
        return self._ranked(
            np.column_stack([fold_mean(curve.pooled[:, :width].T) for curve in self._curves])
        )

    @cached_property
    def _curves(self) -> list[Curve]:
        return self._by_setting(partial(score_curves, counts=self._counts))

    def _by_setting(self, score: Callable[[list[Recipe], CrossValidator], list[T]]) -> list[T]:
        """The settings that share a model are scored together."""
        if self._validators is None:
            raise DataError("This sweep has no scores, as it was made with validate=False.")
        found: dict[int, T] = {}
        for validator in steps(dict.fromkeys(self._validators)):
            places = [n for n, own in enumerate(self._validators) if own is validator]
            found |= zip(places, score([self.recipes[n] for n in places], validator), strict=True)
        return [found[place] for place in sorted(found)]

    def _ranked(self, pooled: np.ndarray) -> pd.DataFrame:
        assert self._validators is not None
        validator = self._validators[0]
        table = pd.DataFrame(validator.estimate(pooled)._asdict())
        marks = standings(pooled, validator, self.in_force or 0)
        return table.join(marks).set_axis(self.weights.index)

    @cached_property
    def support(self) -> pd.DataFrame:
        """Which features each setting keeps."""
        kept = np.zeros(self.weights.shape, bool)
        lists = jobs(partial(_kept, self._samples), self.recipes, self._n_jobs or 1)
        for row, features in zip(kept, lists, strict=True):
            row[features] = True
        return pd.DataFrame(kept, self.weights.index, self.weights.columns)

    @property
    def table(self) -> pd.DataFrame:
        counts = self.support.sum(axis=1).to_frame("n_features")
        return counts if self.scores is None else counts.assign(**self.scores.to_dict("list"))

    @property
    def overlap(self) -> pd.DataFrame:
        """The Jaccard index between the lists of each pair of settings."""
        kept = self.support.to_numpy(np.float32)
        shared = kept @ kept.T
        sizes = kept.sum(axis=1)
        either = sizes[:, None] + sizes - shared
        index = self.weights.index
        return pd.DataFrame(shared / np.where(either > 0, either, np.nan), index, index)

    @property
    def survivors(self) -> list[str]:
        """The features that every setting keeps, by mean rank."""
        return list(self.ranks.loc[:, self.support.all().to_numpy()].mean().sort_values().index)


def sweep(
    recipe: Recipe,
    X: Any,
    y: Any = None,
    grid: Mapping[str, Iterable[Any]] | None = None,
    *,
    validate: bool = True,
    counts: Any = COUNTS,
    groups: Any = None,
    covariates: Any = None,
    **cv_options: Any,
) -> Sweep:
    """Try every combination of some settings, all on the same folds.

    The best score was picked on these folds, so it is optimistic. `within_noise` marks the
    settings whose paired difference from it could be zero.

    Parameters
    ----------
    recipe : Recipe
    X, y : a Dataset, or the features and the target
    grid : dict
        The values to try, by parameter of the recipe. "model__n_neighbors" is KNN's k.
    validate : bool, default=True
        Whether to score each setting, and not only to weigh with it.
    counts : list of int, default=(1, 2, 3, 5, 10, 20, 50)
        The feature counts of `curves`.
    groups, covariates : array-like, default=None
    **cv_options
        `cv`, `model`, `n_neighbors`, `scoring` and `n_jobs`, as in `validate`.

    Examples
    --------
    >>> sweep(Recipe(), load_example("wine"), {"scorer__n_neighbors": [1, 5]}).weights.shape
    (2, 13)
    """
    y, tried = after_data(X, y, grid, "grid")
    samples = read(recipe, X, y, groups, covariates)
    options = CVOptions(**cv_options)
    axes = {name: list(values) for name, values in tried.items()}
    if not axes or not all(axes.values()):
        raise DataError("A sweep needs at least one setting, and at least one value for each.")
    settings = [dict(zip(axes, values, strict=True)) for values in product(*axes.values())]
    recipes = [with_settings(recipe, cell) for cell in settings]
    for each in recipes:
        each.used_scorer.typed(samples)  # refuses a scorer that does not suit the target
    index = pd.MultiIndex.from_product([map(_label, v) for v in axes.values()], names=list(axes))
    index = index if len(axes) > 1 else index.get_level_values(0)
    every = weigh_all(samples, recipes, options.n_jobs)
    ks = [cell.get(MODEL_K, options.n_neighbors) for cell in settings]
    validators = None
    if validate:
        by_k = {k: replace(options, n_neighbors=k).of(samples) for k in dict.fromkeys(ks)}
        validators = [by_k[k] for k in ks]
    given = signature([spelled_out(recipe), options.n_neighbors])
    keys = [signature([spelled_out(each), k]) for each, k in zip(recipes, ks, strict=True)]
    features = pd.Index(samples.names, name="feature")
    return Sweep(
        settings,
        recipes,
        pd.DataFrame(np.array([own.weights for own in every]), index, features),
        pd.DataFrame(np.array([own.ranking for own in every]), index, features),
        keys.index(given) if given in keys else None,
        samples,
        validators,
        checked_counts(counts, samples),
        options.n_jobs,
    )


def spelled_out(recipe: Recipe) -> Recipe:
    return replace(recipe, scorer=recipe.used_scorer, cut=recipe.used_cut)


def with_settings(recipe: Recipe, settings: Mapping[str, Any]) -> Recipe:
    own = {name: clone(value, safe=False) for name, value in settings.items() if name != MODEL_K}
    changed = clone(recipe).set_params(**own)
    try:
        changed.check()
    except ValueError as error:
        raise DataError(str(error)) from None
    is_a_voter = signature(with_own_voter(recipe)) == signature(recipe)
    return with_own_voter(changed) if is_a_voter else changed


def with_own_voter(recipe: Recipe) -> Recipe:
    """Make the recipe's scorer the first voter of its consensus, as it is in a comparison."""
    if not isinstance(consensus := recipe.list_from, Consensus):
        return recipe
    voters = (recipe.used_scorer.for_typed_samples(), *consensus.scorers[1:])
    return replace(recipe, list_from=replace(consensus, scorers=voters))


def _label(value: Any) -> Any:
    return repr(value) if isinstance(value, BaseEstimator | list | np.ndarray | None) else value


def _kept(samples: Samples, recipe: Recipe) -> np.ndarray:
    return recipe.kept(samples)


@dataclass(frozen=True, repr=False)
class Contrast(Summarised):
    entered: list[str]
    left: list[str]
    stayed: list[str]
    before: float
    after: float
    change: Estimate | None  # paired over the same folds

    def summary(self) -> Summary:
        text = f"The score moves from {rounded(self.before)} to {rounded(self.after)}."
        if self.change is not None:
            low, high = rounded(float(self.change.low)), rounded(float(self.change.high))
            text += f" The change has a 95% interval of {low} to {high}."
        lists = {"entered": self.entered, "left": self.left, "stayed": self.stayed}
        rows = [(len(names), joined(names, 4)) for names in lists.values()]
        return Summary(text, pd.DataFrame(rows, list(lists), ["count", "features"]))

    @classmethod
    def of(
        cls, old: list[str], new: list[str], before: float, after: float, change: Estimate | None
    ) -> "Contrast":
        in_both = set(old) & set(new)
        entered = [name for name in new if name not in in_both]
        left = [name for name in old if name not in in_both]
        stayed = [name for name in new if name in in_both]
        return cls(entered, left, stayed, before, after, change)


def contrast(
    before: Recipe,
    after: Recipe,
    X: Any,
    y: Any = None,
    *,
    groups: Any = None,
    covariates: Any = None,
    **cv_options: Any,
) -> Contrast:
    """Show which features enter and leave from one recipe to another, and how the score moves.

    Parameters
    ----------
    before, after : Recipe
    X, y : a Dataset, or the features and the target
    groups, covariates : array-like, default=None
    **cv_options
        `cv`, `model`, `n_neighbors`, `scoring` and `n_jobs`, as in `validate`.

    Examples
    --------
    >>> len(contrast(Recipe(cut=TopN(1)), Recipe(cut=TopN(3)), load_example("wine")).entered)
    2
    """
    samples = read(after, X, y, groups, covariates)
    samples = read(before, samples, None, None)  # which checks the other recipe too
    validator = CVOptions(**cv_options).of(samples)
    first, second = score_lists([before, after], validator)
    old = list(samples.names[before.kept(samples)])
    new = list(samples.names[after.kept(samples)])
    change = estimate(second.pooled - first.pooled, validator.folds)
    return Contrast.of(old, new, first.score, second.score, change)
