"""Would other samples give the same list?"""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from relief_core.evidence.cross_validator import NOTHING, read
from relief_core.runtime.cache import cached
from relief_core.runtime.errors import DataError
from relief_core.runtime.progress import steps
from relief_core.runtime.summary import Summarised, Summary
from relief_core.runtime.threads import jobs
from relief_core.runtime.wording import counted
from relief_core.samples.inputs import after_data, check_same_order
from relief_core.samples.resampling import subsamples
from relief_core.samples.samples import Samples
from relief_core.selection.recipe import Recipe

STABLE = 0.8  # of the subsamples; stability selection customarily asks for 0.6 to 0.9
MOST_PARTS = 30  # each takes a fit, and a column with more values is hardly a batch
BLANK_PART = "(blank)"


@dataclass(frozen=True, repr=False)
class Stability(Summarised):
    """The table is by feature: frequency, before_pruning, the ranks, selected and stable.

    `frequency` is the share of the subsamples whose final list holds the feature. `before_pruning`
    also counts those in which a near copy took its place. It decides what is stable, or two copies
    that take turns would both be lost. The rank interval holds the middle 90% of the subsamples.
    """

    table: pd.DataFrame
    index: float  # Nogueira's: 1 is identical lists, 0 is chance, NaN is nothing or all selected
    n_subsamples: int
    share: float
    threshold: float = STABLE

    def summary(self) -> Summary:
        text = (
            f"The stable set holds {counted(len(self.stable_set), 'feature')}, over "
            f"{self.n_subsamples} subsamples. Nogueira's index is {self.index:.2f}."
        )
        return Summary(text, self.table.sort_values("mean_rank"))

    @property
    def stable_set(self) -> list[str]:
        stable = self.table[self.table["stable"]]
        return list(stable.sort_values("mean_rank").index)

    @property
    def stable_share(self) -> float:
        """Of the selection on all rows."""
        return float(self.table["stable"][self.table["selected"]].mean())


def stability(
    recipe: Recipe,
    X: Any,
    y: Any = None,
    *,
    groups: Any = None,
    covariates: Any = None,
    n_subsamples: int = 30,
    share: float = 0.8,
    threshold: float = STABLE,
    random_state: int = 0,
    n_jobs: int | None = None,
) -> Stability:
    """Rerun the recipe on stratified subsamples, which are drawn without replacement.

    Parameters
    ----------
    recipe : Recipe
    X, y : a Dataset, or the features and the target
    groups, covariates : array-like, default=None
    n_subsamples : int, default=30
    share : float, default=0.8
        Of the samples, or of the groups, in each subsample.
    threshold : float, default=0.8
        The share of the subsamples that must select a stable feature, before pruning.
    random_state : int, default=0
    n_jobs : int, default=None

    Examples
    --------
    >>> "proline" in stability(Recipe(), load_example("wine")).stable_set
    True
    """
    if n_subsamples < 2 or not 0 < share < 1:
        raise DataError("Stability needs at least 2 subsamples, each a share between 0 and 1.")
    samples = read(recipe, X, y, groups, covariates)
    result = _stability(recipe, samples, n_subsamples, share, random_state, n_jobs)
    stable = result.table["before_pruning"] >= threshold
    return replace(result, table=result.table.assign(stable=stable), threshold=threshold)


@cached
def _stability(
    recipe: Recipe, samples: Samples, count: int, share: float, seed: int, n_jobs: int | None
) -> Stability:
    draws = subsamples(samples, count, share, seed)
    runs = jobs(partial(_rerun, recipe, samples), draws, n_jobs, samples.footprint)
    ranks = np.array([run.ranks for run in runs])
    lists = [run.kept for run in runs]
    low, high = np.percentile(ranks, [5, 95], axis=0, method="nearest")
    columns = {
        "frequency": frequencies(lists, samples.n_features),
        "before_pruning": frequencies([run.unpruned for run in runs], samples.n_features),
        "mean_rank": ranks.mean(axis=0),
        "rank_low": low,
        "rank_high": high,
        "selected": np.isin(np.arange(samples.n_features), recipe.select(samples).kept),
    }
    table = pd.DataFrame(columns, index=pd.Index(samples.names, name="feature"))
    return Stability(table, nogueira_index(lists, samples.n_features), count, share)


class _Run(NamedTuple):
    ranks: np.ndarray
    kept: np.ndarray
    unpruned: np.ndarray


def _rerun(recipe: Recipe, samples: Samples, rows: np.ndarray) -> _Run:
    part = samples.take(rows)
    if not part.learnable:
        middle_rank = (samples.n_features + 1) // 2
        return _Run(np.full(samples.n_features, middle_rank), NOTHING, NOTHING)
    selection = recipe.select(part)
    walked, displacers, _ = selection.pruning
    redundant = NOTHING if recipe.overrides_list else walked[displacers >= 0]
    return _Run(selection.scores.ranking, selection.kept, np.union1d(selection.kept, redundant))


def frequencies(lists: list[np.ndarray], n_features: int) -> np.ndarray:
    return np.bincount(np.concatenate(lists), minlength=n_features) / len(lists)


def nogueira_index(lists: list[np.ndarray], n_features: int) -> float:
    """Return the stability index of Nogueira, Sechidis and Brown (2018)."""
    frequency = frequencies(lists, n_features)
    by_chance = frequency.mean() * (1 - frequency.mean())
    if by_chance == 0 or len(lists) < 2:
        return np.nan
    return 1 - np.mean(frequency * (1 - frequency)) * len(lists) / (len(lists) - 1) / by_chance


def weights_by_part(
    recipe: Recipe, X: Any, y: Any = None, parts: Any = None, groups: Any = None
) -> pd.DataFrame:
    """Weigh the features within each batch, site or period.

    The features whose weight shifts most, among the parts and all rows together, come first. A
    part with one class only, or too few rows, has NaN for weights.

    Parameters
    ----------
    recipe : Recipe
    X, y : a Dataset, or the features and the target
    parts : array-like
        Each row's part. Rows without one form the part "(blank)".
    groups : array-like, default=None

    Examples
    --------
    >>> wine = load_example("wine")
    >>> weights_by_part(Recipe(), wine, wine.X.index % 2).shape
    (13, 2)
    """
    y, parts = after_data(X, y, parts, "parts")
    check_same_order(X, parts, "parts")
    samples = read(recipe, X, y, groups)
    codes, names = pd.factorize(pd.Series(parts), sort=True, use_na_sentinel=False)
    if len(codes) != samples.n_rows or len(names) > MOST_PARTS:
        raise DataError(f"Give one part for each row, and at most {MOST_PARTS} different ones.")
    table = pd.DataFrame(index=pd.Index(samples.names, name="feature"))
    for code in steps(range(len(names))):
        part = samples.take(np.flatnonzero(codes == code))
        name = BLANK_PART if pd.isna(names[code]) else names[code]
        table[name] = recipe.scores(part).comparable_weights if part.learnable else np.nan
    if table.notna().any().sum() < 2:
        raise DataError(
            "Fewer than two parts have enough samples with differing targets, so there is nothing "
            "to compare. If each part holds one class, the parts and the classes are confounded."
        )
    every = np.column_stack([table, recipe.scores(samples.unadjusted()).comparable_weights])
    shifts = np.nanmax(every, axis=1) - np.nanmin(every, axis=1)
    return table.iloc[np.argsort(-shifts, kind="stable")]
