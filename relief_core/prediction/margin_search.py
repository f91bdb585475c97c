"""The features that a panel's search draws on, and the search as a scorer of its own."""

from typing import NamedTuple

import numpy as np

from relief_core.base import Scorer, Scores
from relief_core.prediction.margin import search
from relief_core.runtime.cache import cached
from relief_core.runtime.progress import stages
from relief_core.samples.samples import Samples
from relief_core.selection.cuts import shuffle_test
from relief_core.selection.recipe import Recipe

MOST_IN_POOL, DEPTH = 100, 30
_VERY_FEW = 10
_NO_HINT_ALONE = 2.0  # below this z, a first step of the search cannot see a feature


class Order(NamedTuple):
    features: np.ndarray  # as they were chosen
    n_eligible: int  # any after these were added only to reach the depth that was asked for


@cached
def search_order(recipe: Recipe, samples: Samples, depth: int = DEPTH) -> Order:
    """Search among the recipe's final list, which is topped up where very few features pass."""
    with stages(2) as next_stage:
        kept, scores = recipe.select(samples).kept, recipe.scores(samples)
        test = shuffle_test(recipe.cut)
        tests = test.enough_to_decide(recipe, samples)
        next_stage()
        verdict, prepared = test.verdict(tests), recipe.prepare(samples).samples
        rank_alone = np.argsort(np.lexsort((scores.ranking, -tests.alone.z.round(3)))) + 1
        by_merit = np.lexsort((scores.ranking, np.minimum(scores.ranking, rank_alone)))
        usable = prepared.bounds.varying[by_merit] & (scores.ranking[by_merit] <= scores.n_ranked)
        passes = np.isin(by_merit, kept)
        pool = by_merit[usable & passes][: max(MOST_IN_POOL, depth)]
        n_eligible = len(pool) if len(pool) >= _VERY_FEW else DEPTH
        spare = by_merit[usable & ~passes][: max(0, max(depth, n_eligible) - len(pool))]
        pool = np.append(pool, spare)
        interaction_candidates = np.flatnonzero(
            verdict.among & ~verdict.alone & (tests.alone.z < _NO_HINT_ALONE)
        )
        return Order(search(prepared, pool, n_eligible, interaction_candidates, depth), n_eligible)


class MarginSearch(Scorer):
    """Pick features one by one, each for what it adds to the margin between hits and misses.

    This is the search of `Panel`, for use as a second stage or as a rival. It draws on the
    features that the default recipe keeps. A weight is 1 / the place at which one was picked.

    Parameters
    ----------
    n_features_to_select : int, float or None, default=10
        A count, a share, or None for all that the method ranks.
    nominal : names, positions, a mask or "all", default=None
        Columns to read as categories, besides those of text.

    Examples
    --------
    >>> scorer = MarginSearch(n_features_to_select=2).fit(load_example("xor"))
    >>> scorer.get_feature_names_out().tolist()
    ['x1', 'x2']
    """

    def _weigh(self, samples: Samples) -> Scores:
        asked = self.n_selected(samples.n_features) if self.n_features_to_select else 0
        order = search_order(Recipe(normalise=None), samples, max(DEPTH, asked))
        return Scores.in_order(order.features, samples.n_features)
