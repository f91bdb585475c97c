"""Several selectors and several models, on one split."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from relief_core.base import Scorer
from relief_core.evidence.cross_validator import CrossValidator, CVOptions, read
from relief_core.evidence.grid import (
    Scored,
    score_all_features,
    score_curves,
    score_lists,
    standings,
)
from relief_core.evidence.independent import as_test_set
from relief_core.evidence.refitted_cuts import Plateau
from relief_core.evidence.stability import nogueira_index
from relief_core.prediction.margin_search import MarginSearch
from relief_core.prediction.models.svm import SVM
from relief_core.prediction.predictor import ModelChoice
from relief_core.rivals.column_scores import Consensus
from relief_core.rivals.information import MutualInformation
from relief_core.runtime.cache import cached
from relief_core.runtime.errors import DataError
from relief_core.runtime.progress import steps
from relief_core.runtime.summary import Summarised, Summary
from relief_core.samples.samples import Samples
from relief_core.selection.cuts import TopN
from relief_core.selection.recipe import Recipe
from relief_core.selection.redundancy import redundancy_score

CONSENSUS = "Consensus"
ALL_FEATURES = "All features"
COUNT = 20
CURVE_UP_TO = 100  # features; every method is refitted in every fold, so the curves stop early


@dataclass(frozen=True, repr=False)
class Comparison(Summarised):
    """All but the cells are computed when they are first asked for."""

    recipes: dict[str, Recipe]  # by method
    validators: dict[str, CrossValidator]  # by model; they share their folds
    count: int | None  # None where each method chooses its own
    cells: dict[tuple[str, str], Scored] = field(default_factory=dict)  # by method and model

    @classmethod
    def planned(
        cls,
        recipe: Recipe,
        samples: Samples,
        scorers: Mapping[str, Scorer],
        models: Mapping[str, Any],
        count: int | None,
        options: CVOptions,
        test: Any = None,
    ) -> "Comparison":
        """Return the comparison with none of its cells scored."""
        second = None if test is None else as_test_set(samples, test)
        recipes = {
            name: with_scorer(recipe, each, samples, count) for name, each in scorers.items()
        }
        validators = {
            name: replace(options, model=model).of(samples, second)
            for name, model in models.items()
        }
        return cls(recipes, validators, count)

    def summary(self) -> Summary:
        text = f"{self.validator.measure.label} of each method and model, on the same folds."
        return Summary(text, self.scores if self.cells else None)

    @property
    def places(self) -> list[tuple[str, str]]:
        """Each cell's method and model."""
        return list(product([*self.recipes, ALL_FEATURES], self.validators))

    @property
    def validator(self) -> CrossValidator:
        """The first model's."""
        return next(iter(self.validators.values()))

    def score(self, method: str, model: str) -> Scored:
        if method == ALL_FEATURES:
            return score_all_features(next(iter(self.recipes.values())), self.validators[model])
        return score_lists([self.recipes[method]], self.validators[model])[0]

    def completed(self) -> "Comparison":
        return replace(self, cells={place: self.score(*place) for place in steps(self.places)})

    @cached_property
    def scores(self) -> pd.DataFrame:
        """By method and model: n_features, score, low, high, best, within_noise.

        `n_features` is the median over the folds.
        """
        cells = {place: self.cells[place] for place in self.places if place in self.cells}
        rows = [(round(np.median(c.n_kept)), c.score, *c.interval) for c in cells.values()]
        marks = standings(np.column_stack([c.pooled for c in cells.values()]), self.validator)
        table = pd.DataFrame(rows, columns=["n_features", "score", "low", "high"]).join(marks)
        return table.set_axis(pd.MultiIndex.from_tuples(cells, names=["method", "model"]))

    @cached_property
    def results(self) -> pd.DataFrame:
        """A row for each method, model and n_features, with score, low and high."""
        return pd.concat(map(self.results_of, steps(self.validators)), ignore_index=True)

    def results_of(self, model: str | None = None) -> pd.DataFrame:
        """Return the rows of `results` for this model, or else for the first."""
        model = model or next(iter(self.validators))
        validator = self.validators[model]
        most = min(max(CURVE_UP_TO, self.count or 0), validator.samples.n_features)
        counts = np.union1d(validator.counts(most), [min(self.count or 1, most)])
        tables = {}
        for method, recipe in steps(self.recipes.items()):
            (curve,) = score_curves([recipe], validator, counts)
            # A point counts only where most folds have that many features.
            tables[method] = curve.table[counts <= np.median(curve.n_available)]
        every = self.score(ALL_FEATURES, model)
        row = validator.samples.n_features, every.score, *every.interval
        tables[ALL_FEATURES] = pd.DataFrame([row], columns=curve.table.columns)
        table = pd.concat(tables, names=["method"]).reset_index("method")
        table.insert(1, "model", model)
        return table.reset_index(drop=True)

    @cached_property
    def curves(self) -> pd.DataFrame:
        """Counts × methods, for the first model."""
        table = self.results_of()
        table = table[table["method"] != ALL_FEATURES]
        curves = table.pivot(index="n_features", columns="method", values="score")
        return curves.reindex(columns=list(self.recipes))

    @cached_property
    def table(self) -> pd.DataFrame:
        """By method: the first model's score, low and high, and the columns of `selectors`."""
        scores = self.scores.xs(next(iter(self.validators)), level="model")
        return scores.loc[list(self.recipes), ["score", "low", "high"]].join(self.selectors)

    @cached_property
    def selectors(self) -> pd.DataFrame:
        """By method: n_features, redundancy, stability and seconds, on the training rows."""
        validator = replace(self.validator.within_training(), model=ModelChoice())  # the quickest
        samples = validator.samples
        rows = []
        for recipe in steps(self.recipes.values()):
            kept = recipe.kept(samples)
            prepared = recipe.prepare(samples).samples
            lists = score_lists([recipe], validator)[0].fold_features
            rows.append(
                {
                    "n_features": len(kept),
                    "redundancy": redundancy_score(prepared, kept, recipe.correlation),
                    "stability": nogueira_index(lists, samples.n_features),
                    "seconds": _seconds(recipe.weighting.prepared_scorer, prepared),
                }
            )
        return pd.DataFrame(rows, index=pd.Index(self.recipes, name="method"))

    @cached_property
    def selected(self) -> dict[str, list[str]]:
        """Each method's list, the best first. No test row of a single split has a say in it."""
        samples = self.validator.training
        return {name: list(samples.names[own.kept(samples)]) for name, own in self.recipes.items()}

    @property
    def overlap(self) -> pd.DataFrame:
        """How many features each pair of methods shares."""
        lists = {name: set(features) for name, features in self.selected.items()}
        counts = [[len(a & b) for b in lists.values()] for a in lists.values()]
        return pd.DataFrame(counts, index=list(lists), columns=list(lists))


def compare(
    recipe: Recipe,
    X: Any,
    y: Any = None,
    *,
    rivals: Mapping[str, Scorer] | None = None,
    models: Sequence[Any] | Mapping[str, Any] | None = None,
    count: int | None = COUNT,
    test: Any = None,
    consensus: bool = True,
    groups: Any = None,
    covariates: Any = None,
    **cv_options: Any,
) -> Comparison:
    """Score the top features of the recipe's scorer and of each rival, under each model.

    None is pruned. All are refitted on the same folds, over which stability is Nogueira's index.

    Parameters
    ----------
    recipe : Recipe
    X, y : a Dataset, or the features and the target
    rivals : dict of name to scorer, default=None
        None is mutual information.
    models : list of models, or dict of name to model, default=None
        As `model` in `validate`, except that "svm" is `SVM()`, which is tuned. None is `model`.
    count : int or None, default=20
        How many features each method picks. With None each picks its own number, by `Plateau`.
    test : a Dataset or a pair of X and y, default=None
        A fixed test set, in place of `cv`.
    consensus : bool, default=True
        Whether the features that most methods pick are scored too.
    groups, covariates : array-like, default=None
    **cv_options
        `cv`, `model`, `n_neighbors`, `scoring` and `n_jobs`, as in `validate`.

    Examples
    --------
    >>> found = compare(Recipe(), load_example("wine"), rivals={"mRMR": MRMR()}, count=5)
    >>> found.table.index.tolist()
    ['ReliefF', 'mRMR', 'Consensus']
    """
    samples = read(recipe, X, y, groups, covariates)
    options = CVOptions(**cv_options)
    rivals = {"Mutual information": MutualInformation()} if rivals is None else rivals
    for rival in rivals.values():
        rival.check()
    own = type(recipe.used_scorer).__name__
    scorers = {f"{own} (the recipe's)" if own in rivals else own: recipe.used_scorer, **rivals}
    if consensus:
        voters = tuple(each.for_typed_samples() for each in scorers.values())
        scorers[CONSENSUS] = Consensus(voters, count or COUNT)
    if models is None:
        named = _by_name([options.model])
    else:
        named = {name: SVM() if each == "svm" else each for name, each in _by_name(models).items()}
    return Comparison.planned(recipe, samples, scorers, named, count, options, test).completed()


def _by_name(models: Sequence[Any] | Mapping[str, Any]) -> Mapping[str, Any]:
    if isinstance(models, str) or not len(models):
        raise DataError('models must be a list of one or more, such as ["knn", "svm"].')
    if isinstance(models, Mapping):
        return models
    return {each if isinstance(each, str) else repr(each): each for each in models}


def with_scorer(recipe: Recipe, scorer: Scorer, samples: Samples, count: int | None = 1) -> Recipe:
    """Return a recipe for the top features of another scorer, on the same prepared columns."""
    added = np.flatnonzero(recipe.used_scorer.typed(samples).nominal & ~samples.nominal)
    scorer = replace(scorer.for_typed_samples(), nominal=added.tolist() or None)
    if isinstance(scorer, MarginSearch):  # it looks only as far as it is asked to
        scorer = replace(scorer, n_features_to_select=count or COUNT)
    cut = Plateau() if count is None else TopN(count, after_pruning=True)  # past any excluded
    cut.check()
    plain = recipe.with_own_list
    return replace(plain, scorer=scorer, cut=cut, max_correlation=None, second_stage=None)


@cached
def _seconds(scorer: Scorer, samples: Samples) -> float:
    """Time one fit on all rows, with nothing remembered. A consensus has no time of its own."""
    if isinstance(scorer, Consensus):
        return np.nan
    start = time.perf_counter()
    scorer.scores(samples.uncached())
    return time.perf_counter() - start
