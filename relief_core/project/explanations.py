"""Explanations under an analysis's own recipe, with its names for samples and features."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from relief_core.evidence.projection import Projection, project
from relief_core.evidence.stability import BLANK_PART, MOST_PARTS, weights_by_part
from relief_core.project.analysis import Analysis
from relief_core.reading.columns.values import n_distinct
from relief_core.reading.dataset import Dataset
from relief_core.relief.explain import Explanation, explain, suspects
from relief_core.relief.wrappers import variant_of
from relief_core.runtime.cache import cached
from relief_core.samples.encoding import as_text
from relief_core.samples.samples import Samples
from relief_core.samples.targets import Target, as_target

_EXTREMES = 5  # samples that are shown at each end
_FEWEST_SUMMED = 20  # features; a few columns are seldom amounts of one kind
_MOST_DOUBTED = 0.15  # of the samples; more misfits mean that the classes overlap
_suspects = cached(suspects)


def explanation(analysis: Analysis, feature: str) -> Explanation:
    scorer: Any = analysis.recipe.weighting.prepared_scorer
    return explain(scorer, analysis.recipe.prepare(analysis.samples).samples, feature)


def extreme_samples(analysis: Analysis, explained: Explanation) -> pd.Series:
    parts = (
        explained.by_sample["contribution"].set_axis(analysis.data.ids).sort_values(ascending=False)
    )
    return parts if len(parts) <= 2 * _EXTREMES else parts.iloc[np.r_[:_EXTREMES, -_EXTREMES:0]]


def above_chance(analysis: Analysis, names: list[str]) -> list[str]:
    passes = analysis.features()["passes"].notna()
    return [name for name in names if passes[name]]


def doubtful_samples(analysis: Analysis) -> pd.DataFrame | None:
    """Return None where the classes overlap so much that a misfit says nothing about a label.

    They are judged on the final list, as among thousands of noise features all look alike.
    """
    kept = analysis.selection().kept
    recipe = analysis.recipe
    if not len(kept) or not analysis.related_features():
        return None
    scorer = replace(variant_of(recipe.weighting.prepared_scorer), distance_weights=None)
    misfits = _suspects(scorer, recipe.prepare(analysis.samples).samples.select(kept))
    if len(misfits) > _MOST_DOUBTED * analysis.samples.n_rows:
        return None
    misfits = misfits[["label", "resembles", "ratio"]].astype({"label": str, "resembles": str})
    return pd.concat([analysis.data.ids.rename("sample")[misfits.index], misfits], axis=1)


def by_part(analysis: Analysis, parts: pd.Series) -> pd.DataFrame:
    """Return the weights within each part, beside those of all rows without any adjustment."""
    recipe = analysis.recipe
    samples = analysis.samples
    table = weights_by_part(recipe, samples, parts)
    together = pd.Series(recipe.scores(samples.unadjusted()).comparable_weights, samples.names)
    return pd.concat([together.rename("all together").reindex(table.index), table], axis=1)


def outcome_by_part(analysis: Analysis, parts: pd.Series) -> pd.DataFrame:
    """Count each part's samples by class, or give its mean target."""
    target = analysis.samples.target
    named = _as_names(parts)
    grouped = pd.DataFrame(target.matrix).groupby(named.to_numpy())
    if target.is_quantity:
        return grouped.mean().set_axis(["mean target"], axis=1)
    return grouped.sum().astype(int).set_axis(target.labels, axis=1)


def sample_totals(samples: Samples) -> np.ndarray | None:
    """Return each sample's sum, if the features are amounts whose sum means something."""
    numeric = samples.bounds.varying & ~samples.nominal
    if numeric.sum() < _FEWEST_SUMMED or (samples.bounds.low[numeric] < 0).any():
        return None
    return np.nansum(samples.values[:, numeric], axis=1, dtype=float)


def part_columns(data: Dataset, samples: Samples) -> pd.DataFrame:
    """The columns with so few values that they may be batches, sites or periods."""
    most = min(MOST_PARTS, samples.n_rows // 3)
    few = np.flatnonzero(n_distinct(samples.columns(slice(None))) <= most)
    few = few[np.argsort(~samples.nominal[few], kind="stable")][:200]
    parts = pd.concat([data.covariates, data.others, data.X.iloc[:, few]], axis=1)
    parts = parts.loc[:, ~parts.columns.duplicated()]
    return parts.loc[:, parts.nunique().between(2, most)]


def role_unadjusted(data: Dataset, covariate: str) -> str:
    """A measurement that is no longer a covariate becomes a feature. A batch does not."""
    assert data.covariates is not None
    return "numeric" if data.covariates[covariate].dtype == float else "ignored"


def colourings(data: Dataset, samples: Samples) -> pd.DataFrame:
    """Return the covariates, and the other columns that may be batches."""
    parts = pd.concat([data.covariates, part_columns(data, samples)], axis=1)
    return parts.loc[:, ~parts.columns.duplicated() & (parts.nunique() > 1).to_numpy()]


def as_colouring(column: pd.Series) -> Target:
    if column.dtype == float and column.nunique() > MOST_PARTS // 3:
        return as_target(column.fillna(column.median()), "continuous")
    return as_target(_as_names(column), "classes")


def _as_names(parts: pd.Series) -> pd.Series:
    return parts.astype(object).map(as_text, "ignore").fillna(BLANK_PART)


def unadjusted_projection(analysis: Analysis) -> Projection:
    scaled = analysis.recipe.prepare(analysis.samples).scaled
    return project(scaled, np.arange(scaled.n_features))
