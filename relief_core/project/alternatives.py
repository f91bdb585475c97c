"""The recipe's cut and pruning threshold, beside those that it might have had."""

from dataclasses import replace

import numpy as np
import pandas as pd

from relief_core.base import Scorer
from relief_core.evidence.refitted_cuts import Stable
from relief_core.evidence.sweeps import Contrast, contrast
from relief_core.project import catalog
from relief_core.project.analysis import Analysis
from relief_core.rivals.column_scores import Consensus
from relief_core.runtime.progress import steps
from relief_core.samples.samples import Samples
from relief_core.selection.association import associations, profiles
from relief_core.selection.cuts import Cut
from relief_core.selection.recipe import Recipe
from relief_core.selection.redundancy import prune, redundancy_score

THRESHOLDS = (0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.85, 0.9, 0.95, 1.0)


def rival_cuts(recipe: Recipe) -> list[Cut]:
    """The recipe's own cut, and the others at their defaults. The stable set has its own page."""
    own = recipe.used_cut
    kinds = [kind for kind in catalog.CUTS if kind is not Stable or isinstance(own, Stable)]
    return [own if type(own) is kind else kind() for kind in kinds]


def adopted(recipe: Recipe, rivals: dict[str, Scorer], name: str, count: int) -> Recipe:
    """Take the list of one row of a comparison: a rival's, or else the consensus."""
    voters = tuple(each.for_typed_samples() for each in (recipe.used_scorer, *rivals.values()))
    method = rivals.get(name, Consensus(voters, count))
    return replace(recipe, n_kept=None, list_from=replace(method, n_features_to_select=count))


def cut_counts(recipe: Recipe, samples: Samples, cuts: list[Cut]) -> pd.DataFrame:
    """By rule: how many features it keeps, and the lowest weight among them."""
    weights = recipe.scores(samples).weights
    kept = {catalog.label(cut): replace(recipe, cut=cut).candidates(samples) for cut in steps(cuts)}
    rows = [
        (len(passing), weights[passing].min() if len(passing) else np.nan)
        for passing in kept.values()
    ]
    return pd.DataFrame(rows, pd.Index(kept, name="rule"), ["keeps", "lowest_weight"])


def survivors(recipe: Recipe, samples: Samples) -> pd.Series:
    """How many candidates survive pruning at each threshold."""
    candidates = recipe.select(samples).candidates
    prepared = recipe.prepare(samples).samples
    walks = (prune(prepared, candidates, limit, recipe.correlation) for limit in steps(THRESHOLDS))
    return pd.Series([len(walk.kept) for walk in walks], THRESHOLDS)


def redundancy(recipe: Recipe, samples: Samples, features: np.ndarray) -> float:
    return redundancy_score(recipe.prepare(samples).samples, features, recipe.correlation)


def correlations(recipe: Recipe, samples: Samples, most: int) -> pd.DataFrame:
    """Among the best candidates, with each displaced one next to the one that displaced it."""
    walked, displacers, _ = (part[:most] for part in recipe.select(samples).pruning)
    leaders = recipe.scores(samples).ranking[np.where(displacers < 0, walked, displacers)]
    features = walked[np.argsort(leaders, kind="stable")]
    every = profiles(recipe.prepare(samples).samples, features, recipe.correlation)
    return pd.DataFrame(
        associations(every, every), samples.names[features], samples.names[features]
    )


def since(then: Analysis, now: Analysis) -> Contrast:
    """Compare with a pinned analysis. Scores are paired only on the same rows, folds and model."""
    cv_options = now.settings.cv_options
    if then.samples is now.samples and then.settings.cv_options == cv_options:
        return contrast(then.recipe, now.recipe, now.samples, **cv_options.options)
    old, new = (list(each.samples.names[each.selection().kept]) for each in (then, now))
    return Contrast.of(old, new, then.validation().score, now.validation().score, None)
