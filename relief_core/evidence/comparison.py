"""Would another method agree?"""

import time
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from relief_core.base import Scorer
from relief_core.evidence.cross_validator import CrossValidator, CVOptions, Split, read
from relief_core.evidence.stability import nogueira_index
from relief_core.prediction.margin_search import MarginSearch
from relief_core.prediction.measures import fold_mean
from relief_core.prediction.planning import Plan
from relief_core.rivals.column_scores import Consensus
from relief_core.rivals.information import MutualInformation
from relief_core.runtime.cache import cached
from relief_core.runtime.progress import steps
from relief_core.samples.samples import Samples
from relief_core.selection.cuts import TopN
from relief_core.selection.recipe import Recipe
from relief_core.selection.redundancy import redundancy_score

CONSENSUS = "Consensus"
CURVE_UP_TO = 100  # features; every method is refitted in every fold, so the curves stop early


@dataclass(frozen=True)
class Agreement:
    table: pd.DataFrame  # by feature: weight, rank, information, information_rank

    @property
    def rank_correlation(self) -> float:
        values = self.table[["weight", "information"]]
        return float(values.corr("spearman").iloc[0, 1])

    def overlap(self, most: int = 200) -> pd.DataFrame:
        """The share that two top lists have in common as they grow, and the share by chance."""
        counts = np.arange(1, min(most, len(self.table)) + 1)
        in_both_from = np.sort(np.maximum(self.table["rank"], self.table["information_rank"]))
        shared = np.searchsorted(in_both_from, counts, side="right")
        return pd.DataFrame(
            {"n_features": counts, "shared": shared / counts, "chance": counts / len(self.table)}
        )

    def n_tied(self, count: int) -> int:
        """Count the features that tie for the list's last place. It is 0 if all are in it."""
        values = np.sort(self.table["information"].to_numpy())[::-1]
        is_tied = np.isclose(values, values[count - 1])
        return int(is_tied.sum()) if is_tied[count:].any() else 0

    def found_by(self, count: int) -> pd.Series:
        """For top lists of this length: both, relief, information or neither."""
        by_relief = self.table["rank"] <= count
        by_information = self.table["information_rank"] <= count
        kinds = np.array(["neither", "information", "relief", "both"])
        return pd.Series(kinds[2 * by_relief + by_information], index=self.table.index)

    def lists(self, count: int) -> dict[str, list[str]]:
        """The features that both, only Relief or only information finds, the best first."""
        found_by = self.found_by(count)
        ranks = {"both": "rank", "relief": "rank", "information": "information_rank"}
        return {
            kind: list(self.table[found_by == kind].sort_values(rank).index)
            for kind, rank in ranks.items()
        }


def agreement(
    recipe: Recipe, X: Any, y: Any = None, *, groups: Any = None, covariates: Any = None
) -> Agreement:
    """Put the recipe's weights beside mutual information.

    Parameters
    ----------
    recipe : Recipe
    X, y : a Dataset, or the features and the target
    groups, covariates : array-like, default=None

    Examples
    --------
    >>> sorted(agreement(Recipe(), load_example("xor")).lists(2)["relief"])
    ['x1', 'x2']
    """
    samples = read(recipe, X, y, groups, covariates)
    own = recipe.scores(samples)
    other = with_scorer(recipe, MutualInformation(), samples).scores(samples)
    columns = {
        "weight": own.weights,
        "rank": own.ranking,
        "information": other.weights,
        "information_rank": other.ranking,
    }
    return Agreement(pd.DataFrame(columns, index=pd.Index(samples.names, name="feature")))


@dataclass(frozen=True)
class Comparison:
    table: pd.DataFrame  # by method: score, low, high, n_features, redundancy, stability, seconds
    curves: pd.DataFrame  # counts × methods
    selected: dict[str, list[str]]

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
    count: int = 20,
    groups: Any = None,
    covariates: Any = None,
    **cv_options: Any,
) -> Comparison:
    """Validate the top features of the recipe's scorer, of each rival and of their consensus.

    None is pruned. All are refitted on the same folds, over which stability is Nogueira's index.

    Parameters
    ----------
    recipe : Recipe
    X, y : a Dataset, or the features and the target
    rivals : dict of name to scorer, default=None
        None is mutual information.
    count : int, default=20
        How many features each method picks.
    groups, covariates : array-like, default=None
    **cv_options
        `cv`, `model`, `n_neighbors`, `scoring` and `n_jobs`, as in `validate`.

    Examples
    --------
    >>> found = compare(Recipe(), load_example("wine"), rivals={"mRMR": MRMR()}, count=5)
    >>> found.table.index.tolist()
    ['ReliefF', 'mRMR', 'Consensus']
    """
    validator = CVOptions(**cv_options).of(read(recipe, X, y, groups, covariates))
    rivals = {"Mutual information": MutualInformation()} if rivals is None else rivals
    for rival in rivals.values():
        rival.check()
    own = type(recipe.used_scorer).__name__
    scorers = {f"{own} (the recipe's)" if own in rivals else own: recipe.used_scorer, **rivals}
    scorers[CONSENSUS] = Consensus(
        tuple(each.for_typed_samples() for each in scorers.values()), count
    )
    counts = validator.counts(max(CURVE_UP_TO, count))
    results = {
        name: _validate_method(
            with_scorer(recipe, scorers[name], validator.samples, count), validator, counts
        )
        for name in steps(list(scorers))
    }
    return Comparison(
        pd.DataFrame(
            [result.row for result in results.values()], index=pd.Index(results, name="method")
        ),
        pd.DataFrame({name: result.curve for name, result in results.items()}, index=counts),
        {name: list(validator.samples.names[result.kept]) for name, result in results.items()},
    )


def with_scorer(recipe: Recipe, scorer: Scorer, samples: Samples, count: int = 1) -> Recipe:
    """Return a recipe for the top features of another scorer, on the same prepared columns."""
    added = np.flatnonzero(recipe.used_scorer.typed(samples).nominal & ~samples.nominal)
    scorer = replace(scorer.for_typed_samples(), nominal=added.tolist() or None)
    if isinstance(scorer, MarginSearch):  # it looks only as far as it is asked to
        scorer = replace(scorer, n_features_to_select=count)
    plain = recipe.with_own_list
    return replace(plain, scorer=scorer, cut=TopN(count), max_correlation=None, second_stage=None)


class _FoldResult(NamedTuple):
    kept: np.ndarray
    score: float
    curve: np.ndarray  # NaN at the counts that the fold's list does not reach


class _Result(NamedTuple):
    row: dict[str, float]
    curve: np.ndarray
    kept: np.ndarray


@cached
def _validate_method(method: Recipe, validator: CrossValidator, counts: np.ndarray) -> _Result:
    def on_fold(split: Split) -> _FoldResult:
        chosen = split.choose(method)
        leading = split.leading(method, counts[-1])
        curve = split.curve(method, Plan(leading, chosen.model), counts)
        curve = np.where(counts <= len(leading), curve, np.nan)
        return _FoldResult(chosen.features, split.score(method, chosen), curve)

    lists, scores, curves = zip(*validator.each(on_fold), strict=True)
    samples = validator.samples
    kept = method.select(samples).kept
    prepared = method.prepare(samples).samples
    row = validator.estimate(validator.pooled(scores))._asdict() | {
        "n_features": len(kept),
        "redundancy": redundancy_score(prepared, kept, method.correlation),
        "stability": nogueira_index(list(lists), samples.n_features),
        "seconds": _seconds(method.weighting.prepared_scorer, prepared),
    }
    # A point counts only where most folds have that many features.
    reached = (~np.isnan(curves)).mean(axis=0) > 0.5
    return _Result(row, np.where(reached, fold_mean(validator.pooled(curves)), np.nan), kept)


@cached
def _seconds(scorer: Scorer, samples: Samples) -> float:
    """Time one fit on all rows, with nothing remembered. A consensus has no time of its own."""
    if isinstance(scorer, Consensus):
        return np.nan
    start = time.perf_counter()
    scorer.scores(samples.uncached())
    return time.perf_counter() - start
