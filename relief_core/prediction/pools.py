"""The features that a panel's searches may choose from."""

from typing import NamedTuple

import numpy as np

from relief_core.samples.samples import Samples
from relief_core.selection.chance.shortcuts import Passing
from relief_core.selection.recipe import Recipe

DEPTH = 30  # the most features that a panel chooses by itself
# These two bound the time. A step of the margin search costs far more for each feature.
_MOST_FOR_MARGIN = 100
_MOST_FOR_RIDGE = 2000
_SHORT_LIST = 10  # features; a list with fewer has probably missed some that would help


class Pool(NamedTuple):
    """What a search draws on: the forced features, then the eligible ones, then a reserve."""

    features: np.ndarray  # within each part, the most promising first
    n_forced: int  # so many are taken first, as they stand
    n_eligible: int  # with the forced ones; the reserve is used only once all of these are taken


class Pools(NamedTuple):
    margin: Pool
    ridge: Pool
    largest_size: int  # up to which a panel is chosen


def build_pools(
    recipe: Recipe,
    samples: Samples,
    kept: np.ndarray,
    passing: Passing,
    always: np.ndarray,
    depth: int,
) -> Pools:
    """`kept` is the final list, and `always` the features that the user forces in."""
    scores = recipe.scores(samples)
    is_usable = recipe.prepare(samples).samples.bounds.varying & (scores.ranking <= scores.n_ranked)
    is_usable[always] = is_usable[recipe.excluded(samples)] = False
    n_forced = len(always)

    # Near ties do not go by weight, so that the ridge search does not depend on the scorer.
    by_content = samples.column_order
    by_z = by_content[np.argsort(-passing.z_alone[by_content].round(3), kind="stable")]
    # A feature's merit is the better of two ranks: its weight's, and that of its z alone. Both
    # miss a feature that passed in a pair, so that one comes first.
    merits = np.where(passing.paired, 0, np.minimum(scores.ranking, np.argsort(by_z) + 1))
    by_merit = np.lexsort((scores.ranking, merits))
    by_merit = by_merit[is_usable[by_merit]]
    is_kept = np.isin(by_merit, kept)
    listed = np.append(always, by_merit[is_kept])
    keeps_to_list = recipe.has_custom_list and len(kept) > 0

    # The margin search gets the list. A short one is topped up, unless the user shaped it.
    best = listed[: n_forced + max(_MOST_FOR_MARGIN, depth)]
    is_topped_up = not keeps_to_list and len(best) < n_forced + _SHORT_LIST
    n_eligible = n_forced + DEPTH if is_topped_up else len(best)
    unlisted = by_merit[~is_kept][: max(0, max(depth, n_eligible) - len(best))]
    margin = Pool(np.append(best, unlisted), n_forced, n_eligible)

    if keeps_to_list:
        eligible = listed[:_MOST_FOR_RIDGE]
        ridge = Pool(np.append(eligible, unlisted), n_forced, len(eligible))
        # The smaller pool sets the limit, so that no search has to leave the user's list.
        return Pools(margin, ridge, largest_size=margin.n_eligible)
    # The ridge search goes past the list, as a feature that cancels noise passes no test.
    # Its z is low too, so a table wider than `_MOST_FOR_RIDGE` can lose it here.
    eligible = np.append(always, by_z[is_usable[by_z]][:_MOST_FOR_RIDGE])
    ridge = Pool(eligible, n_forced, len(eligible))
    # With no list to keep to, the larger pool sets the limit. The margin search has its reserve.
    return Pools(margin, ridge, largest_size=ridge.n_eligible)
