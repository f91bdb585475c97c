"""What if? One recipe under many settings, all on the same folds."""

from collections.abc import Iterable, Mapping
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, clone

from relief_core.base import Scores
from relief_core.evidence.cross_validator import CrossValidator, CVOptions, Split, read
from relief_core.prediction.measures import Estimate, estimate
from relief_core.prediction.planning import Plan
from relief_core.relief.estimators import ReliefF
from relief_core.rivals.column_scores import Consensus
from relief_core.runtime.cache import cached, signature
from relief_core.runtime.errors import DataError
from relief_core.runtime.progress import steps, uncounted
from relief_core.runtime.threads import jobs
from relief_core.samples.inputs import after_data
from relief_core.samples.samples import Samples
from relief_core.selection.recipe import Recipe

MODEL_K = "model__n_neighbors"  # the one setting of a grid that is not the recipe's


@dataclass(frozen=True)
class Sweep:
    """Every table has a row for each setting. The cuts run when a table first needs them."""

    settings: list[dict[str, Any]]
    recipes: list[Recipe]
    weights: pd.DataFrame
    ranks: pd.DataFrame
    scores: pd.DataFrame | None  # score, low, high, best, within_noise
    _samples: Samples
    _n_jobs: int | None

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
    with uncounted() if validate else nullcontext():
        every = _weigh_all(samples, recipes, options.n_jobs)
    scores = None
    if validate:
        scores = _score_all(options.of(samples), recipes, settings).set_axis(index)
    features = pd.Index(samples.names, name="feature")
    weights = pd.DataFrame(np.array([own.weights for own in every]), index, features)
    ranks = pd.DataFrame(np.array([own.ranking for own in every]), index, features)
    return Sweep(settings, recipes, weights, ranks, scores, samples, options.n_jobs)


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
    return recipe.select(samples).kept


def _weigh_all(samples: Samples, recipes: list[Recipe], n_jobs: int | None) -> list[Scores]:
    """Recipes that differ only in k, or after the weighting, are one job."""
    families: dict[Any, list[int]] = {}
    for place, recipe in enumerate(recipes):
        scorer = recipe.used_scorer
        scorer = replace(scorer, n_neighbors=1) if isinstance(scorer, ReliefF) else scorer
        families.setdefault(signature(recipe.weighting._replace(scorer=scorer)), []).append(place)
    work = [[recipes[place] for place in places] for places in families.values()]
    by_family = jobs(partial(_weigh_family, samples), work, n_jobs or 1)
    weighed = [scores for family in by_family for scores in family]
    return [weighed[place] for place in np.argsort(np.concatenate(list(families.values())))]


def _weigh_family(samples: Samples, family: list[Recipe]) -> list[Scores]:
    scorer = family[0].weighting.prepared_scorer
    if isinstance(scorer, ReliefF):
        ks = [recipe.used_scorer.get_params()["n_neighbors"] for recipe in family]
        scorer.weigh_together(family[0].prepare(samples).samples, ks)
    return [recipe.scores(samples) for recipe in family]


def _fold_scores(
    recipes: list[Recipe], settings: list[dict[str, Any]], split: Split
) -> list[float]:
    if split.train.learnable:
        with uncounted():
            _weigh_all(split.train, recipes, None)
    scores = []
    for recipe, cell in steps(list(zip(recipes, settings, strict=True))):
        chosen = split.choose(recipe)
        model = chosen.model._replace(n_neighbors=cell.get(MODEL_K, chosen.model.n_neighbors))
        model.check(split.train.target)
        scores.append(split.score(recipe, Plan(chosen.features, model)))
    return scores


@cached
def _by_fold(
    validator: CrossValidator, recipes: list[Recipe], settings: list[dict[str, Any]]
) -> np.ndarray:
    return validator.pooled(validator.each(partial(_fold_scores, recipes, settings)))


def _score_all(
    validator: CrossValidator, recipes: list[Recipe], settings: list[dict[str, Any]]
) -> pd.DataFrame:
    by_fold = _by_fold(validator, recipes, settings)
    table = pd.DataFrame(validator.estimate(by_fold)._asdict())
    best = int(table["score"].fillna(-np.inf).argmax())
    behind = estimate(by_fold[:, [best]] - by_fold, validator.folds)
    return table.assign(best=table.index == best, within_noise=~(behind.low > 0))


@dataclass(frozen=True)
class Contrast:
    entered: list[str]
    left: list[str]
    stayed: list[str]
    before: float
    after: float
    change: Estimate | None  # paired over the same folds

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
    by_fold = _by_fold(validator, [before, after], [{}, {}])
    old = list(samples.names[_kept(samples, before)])
    new = list(samples.names[_kept(samples, after)])
    scores = validator.estimate(by_fold).score
    change = by_fold[:, 1] - by_fold[:, 0]
    return Contrast.of(old, new, scores[0], scores[1], estimate(change, validator.folds))
