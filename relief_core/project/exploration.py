"""What the Overview shows: for each k and each count, a list with its score and its map."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from relief_core.base import Scores
from relief_core.evidence.cross_validator import usual_counts
from relief_core.evidence.grid import (
    Curve,
    score_all_features,
    score_curves,
    score_lists,
    weigh_all,
)
from relief_core.evidence.projection import project
from relief_core.evidence.sweeps import with_settings
from relief_core.prediction.measures import Estimate
from relief_core.project import catalog
from relief_core.project.analysis import Analysis
from relief_core.relief.estimators import ReliefBase
from relief_core.relief.wrappers import variant_of
from relief_core.rivals.chosen import Chosen
from relief_core.runtime.progress import stages, steps, uncounted
from relief_core.runtime.wording import joined, rounded
from relief_core.samples.encoding import as_text, positions_of
from relief_core.selection.recipe import Recipe

KS = (1, 2, 3, 5, 7, 10, 15, 20, 30, 50)
_FIRST_COUNT = 10  # where there is no score, and so no plateau
_MOST_NEIGHBOURS = 10  # of each kind, that are listed for a sample


class Cell(NamedTuple):
    """A list of features, and what the views show of it."""

    features: np.ndarray
    points: np.ndarray  # each sample's place on the map
    score: Estimate | None = None
    is_wrong: np.ndarray | None = None  # for each sample, by its first held-out prediction
    with_excluded: float | None = None  # the score of as many, had no feature been excluded


class Ranking(NamedTuple):
    """All that follows from one k."""

    scores: Scores
    walked: np.ndarray  # the features that were considered for the longest list
    cells: list[Cell]  # the shortest list first
    plateau: int
    baseline: float | None


def present_k(analysis: Analysis) -> int | None:
    return getattr(variant_of(analysis.recipe.used_scorer), "n_neighbors", None)


def ks_to_try(analysis: Analysis) -> list[int | None]:
    """A scorer without a k has the one value None."""
    if (present := present_k(analysis)) is None:
        return [None]
    return [*sorted({present, *(k for k in KS if k < analysis.samples.n_rows)})]


def with_k(recipe: Recipe, k: int | None) -> Recipe:
    has_k = k is not None and hasattr(variant_of(recipe.used_scorer), "n_neighbors")
    return with_settings(
        recipe, {f"{catalog.variant_path(recipe)}__n_neighbors": k} if has_k else {}
    )


def rankings(analysis: Analysis, ks: list[int | None]) -> dict[int | None, Ranking]:
    """These are of Relief's own ranking, whatever list is in force."""
    recipes = [with_k(analysis.recipe.with_own_list, k) for k in ks]
    with uncounted():
        weigh_all(analysis.samples, recipes, None)
    with stages(2) as next_stage:
        curves = _curves(analysis, recipes)
        whole = _curves(analysis, [replace(each, exclude=None) for each in recipes])
        next_stage()
        parts = list(zip(ks, recipes, curves, whole, strict=True))
        return {k: _ranking(analysis, recipe, own, other) for k, recipe, own, other in steps(parts)}


def _curves(analysis: Analysis, recipes: list[Recipe]) -> list[Curve | None]:
    if not analysis.can_be_validated:
        return [None] * len(recipes)
    return [*score_curves(recipes, analysis.validator)]


def _ranking(
    analysis: Analysis, recipe: Recipe, curve: Curve | None, whole: Curve | None
) -> Ranking:
    samples = analysis.samples
    prepared = recipe.prepare(samples).samples
    counts = usual_counts(samples.n_features) if curve is None else curve.scores.index.to_numpy()
    with uncounted():
        leading = recipe.leading(samples, counts[-1])
        walked = recipe.walk(samples, counts[-1]).walked if recipe.second_stage is None else leading
    cells = []
    for place, count in enumerate(counts[counts <= len(leading)]):
        cell = Cell(leading[:count], project(prepared, leading[:count]).points)
        if curve is not None and whole is not None:
            cell = cell._replace(
                score=Estimate(*curve.table.iloc[place][list(Estimate._fields)]),
                is_wrong=None if curve.is_wrong is None else curve.is_wrong[place],
                with_excluded=whole.scores.get(count) if recipe.exclude else None,
            )
        cells.append(cell)
    if curve is None:
        return Ranking(recipe.scores(samples), walked, cells, _FIRST_COUNT, None)
    return Ranking(recipe.scores(samples), walked, cells, curve.plateau, curve.baseline)


def own_recipe(analysis: Analysis, names: list[str]) -> Recipe:
    if names == own_names(analysis.recipe):  # it keeps any count that was set for it
        return analysis.recipe
    return replace(analysis.recipe.with_own_list, list_from=Chosen(names))


def own_names(recipe: Recipe) -> list[str]:
    return [*map(str, recipe.list_from.features)] if isinstance(recipe.list_from, Chosen) else []


def fixed_list(analysis: Analysis, names: list[str] | None) -> Cell:
    """Return the cell of a list of the user's own, or with None that of all features."""
    samples = analysis.samples
    recipe = analysis.recipe if names is None else own_recipe(analysis, names)
    features = np.arange(samples.n_features) if names is None else recipe.kept(samples)
    cell = Cell(features, project(recipe.prepare(samples).samples, features).points)
    if not analysis.can_be_validated:
        return cell
    if names is None:
        scored = score_all_features(recipe, analysis.validator)
    else:
        (scored,) = score_lists([recipe], analysis.validator)
    target = scored.held_out.target
    is_wrong = (target.matrix != scored.held_out.predicted).any(axis=1)
    score = Estimate(*scored.measures.loc[scored.scoring])
    return cell._replace(score=score, is_wrong=None if target.is_quantity else is_wrong)


def held_out_prediction(analysis: Analysis, recipe: Recipe, row: int) -> str | None:
    """Return what this recipe's list predicted for a sample that it had not seen."""
    if not analysis.can_be_validated:
        return None
    held_out = score_lists([recipe], analysis.validator)[0].held_out
    target = held_out.target
    predicted = held_out.predicted[[row]]
    if target.is_quantity:
        return rounded(target.decode(predicted)[0])
    return joined(np.array(target.labels)[predicted[0] > 0]) or "no label"


def values_of(analysis: Analysis, names: list[str]) -> np.ndarray:
    return analysis.samples.columns(positions_of(names, analysis.samples.names, "The chart"))


def neighbours(analysis: Analysis, row: int) -> pd.DataFrame:
    """List a sample's nearest hits and misses, by Relief's distance. The index is their rows."""
    recipe = analysis.recipe
    variant = variant_of(recipe.weighting.prepared_scorer)
    target = analysis.samples.target
    distances = np.full(analysis.samples.n_rows, np.nan)
    if isinstance(variant, ReliefBase):
        prepared = recipe.prepare(analysis.samples).samples
        distances = variant.geometry(prepared)[1].rows(np.array([row]))[0]
    kinds = np.full(len(distances), "neighbour")
    if target.has_classes:
        kinds = np.where(target.values == target.values[row], "hit", "miss")
    table = pd.DataFrame({"neighbour": kinds, "sample": analysis.data.ids, "distance": distances})
    count = min(present_k(analysis) or _MOST_NEIGHBOURS, _MOST_NEIGHBOURS)
    table = table.dropna(subset="distance").sort_values(["neighbour", "distance"])
    table = table.groupby("neighbour").head(count)
    return table.assign(target=[truth(analysis, other) for other in table.index])


def truth(analysis: Analysis, row: int) -> str:
    if (target := analysis.samples.target).has_classes:
        return target.labels[target.values[row]]
    values = pd.DataFrame(analysis.data.y).iloc[[row]]
    if values.shape[1] == 1:
        return as_text(values.iloc[0, 0])
    return ", ".join(f"{name} {as_text(column.iloc[0])}" for name, column in values.items())
