"""The searches that put a panel's features in order.

The recipe selects, `pools.py` turns its findings into pools, and each search turns a pool into an
order: `margin.py`, `linear_search.py`, or the pool's own order. `planning.py` chooses among them.
"""

from typing import NamedTuple

import numpy as np

from relief_core.prediction import linear_search, margin
from relief_core.prediction.pools import DEPTH, build_pools
from relief_core.runtime.cache import cached
from relief_core.runtime.progress import stages, uncounted
from relief_core.samples.samples import Samples
from relief_core.selection.chance.shortcuts import Passing, rough_passing
from relief_core.selection.cuts import AboveChance
from relief_core.selection.recipe import Recipe
from relief_core.selection.redundancy import can_prune, prune

MARGIN = "margin"
STRONG_RIDGE = "linear"
WEAK_RIDGE = "weakly penalised linear"
RANKING = "one-by-one"  # the ridge pool as it stands: by z alone, unless the user shaped the list
# Few events leave signals weak, and then that ranking does as well as any search.
FOR_SURVIVAL = (RANKING, STRONG_RIDGE, MARGIN)
_PENALTIES = {STRONG_RIDGE: linear_search.STRONG_PENALTY, WEAK_RIDGE: linear_search.WEAK_PENALTY}
_NO_HINT_ALONE = 2.0  # a z within two standard errors of noise, which a single step cannot see
# From this |r|, two features are one measurement, as in two units. A penalised model still gains
# by the copy, which halves its penalty. The weak ridge search lives on finer differences.
_TWINS = 0.999
_EXACT_TWINS = 1 - 1e-6


class Orders(NamedTuple):
    orders: dict[str, np.ndarray]  # by search: the features as they were chosen
    twins: dict[str, np.ndarray]  # by search: those left out as copies, to fill a given size
    largest_size: int  # any after these were added only to reach the depth that was asked for
    needs_partners: bool = False  # whether some feature shows only together with others


class Searches(NamedTuple):
    recipe: Recipe
    depth: int = DEPTH  # the length of each order
    always: tuple[int, ...] = ()  # the features that every order begins with
    names: tuple[str, ...] = (STRONG_RIDGE, MARGIN, WEAK_RIDGE)
    only_test_alone: bool = False  # see `for_inner_folds`

    @cached
    def run(self, samples: Samples) -> Orders:
        always = np.array(self.always, np.intp)
        if self.depth <= len(always) or not samples.learnable:
            return Orders(
                dict.fromkeys(self.names, always),
                dict.fromkeys(self.names, always[:0]),
                len(always),
            )
        with stages(2) as next_stage:
            kept, passing = self._select(samples)
            next_stage()
            pools = build_pools(self.recipe, samples, kept, passing, always, self.depth)
            is_faint = passing.z_alone < _NO_HINT_ALONE
            interacting = np.flatnonzero(passing.paired | (passing.among & is_faint))
            prepared = self.recipe.prepare(samples).samples

            # Every caller names the margin search, and the ranking costs nothing.
            orders = {
                MARGIN: margin.search(prepared, pools.margin, self.depth, interacting),
                RANKING: pools.ridge.features[: self.depth],
            }
            penalties = {name: _PENALTIES[name] for name in self.names if name in _PENALTIES}
            orders |= linear_search.search(prepared, pools.ridge, self.depth, penalties)
            twins = {}
            for name, order in orders.items():
                threshold = _EXACT_TWINS if name == WEAK_RIDGE else _TWINS
                with uncounted():
                    pruning = prune(prepared, order, threshold if can_prune(samples) else None)
                is_twin = (pruning.displacers >= 0) & ~np.isin(order, always)
                orders[name] = order[~is_twin]
                twins[name] = order[is_twin]
            return Orders(orders, twins, pools.largest_size, len(interacting) > 0)

    def for_inner_folds(self, outer: Orders) -> "Searches":
        """Return the searches with a shortcut, which can change their orders a little.

        Inner folds skip the neighbour and pair tests, unless the outer fit has a feature that
        shows only in those, or the user shaped the list.
        """
        needs_all_tests = outer.needs_partners or self.recipe.has_custom_list
        return self._replace(only_test_alone=not needs_all_tests)

    def _select(self, samples: Samples) -> tuple[np.ndarray, Passing]:
        """Return the final list, and which tests each feature passes."""
        recipe = self.recipe
        if not self.only_test_alone:
            return recipe.select(samples).kept, recipe.passing(samples)
        order = recipe.scores(samples).order
        passing = rough_passing(recipe.prepare(samples), AboveChance.alpha)
        return recipe.prune(samples, order[passing.alone[order]]).kept, passing
