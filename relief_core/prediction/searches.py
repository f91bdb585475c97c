"""The searches that put a panel's features in order, and the features that they draw on."""

from typing import NamedTuple

import numpy as np

from relief_core.prediction import margin
from relief_core.prediction.linear_search import STRONG_PENALTY, WEAK_PENALTY, RidgeSearch
from relief_core.runtime.cache import cached
from relief_core.runtime.progress import stages
from relief_core.samples.samples import Samples
from relief_core.selection.cuts import AboveChance, shuffle_test
from relief_core.selection.recipe import Recipe

MARGIN, STRONG_RIDGE, WEAK_RIDGE = "margin", "linear", "weakly penalised linear"
RANKING = "one-by-one"
# Few events leave signals weak, and then the plain ranking does as well as any search.
FOR_SURVIVAL = (RANKING, STRONG_RIDGE, MARGIN)
DEPTH = 30
_MOST_FOR_MARGIN, _MOST_FOR_RIDGE = 100, 2000
_VERY_FEW = 10
_NO_HINT_ALONE = 2.0  # below this z, a first step of the search cannot see a feature


class Orders(NamedTuple):
    orders: dict[str, np.ndarray]  # by search: the features as they were chosen
    n_eligible: int  # any after these were added only to reach the depth that was asked for


class Searches(NamedTuple):
    recipe: Recipe
    depth: int = DEPTH
    always: tuple[int, ...] = ()
    names: tuple[str, ...] = (STRONG_RIDGE, MARGIN, WEAK_RIDGE)

    @cached
    def run(self, samples: Samples) -> Orders:
        recipe, always = self.recipe, np.array(self.always, np.intp)
        if self.depth <= len(always) or not samples.learnable:
            return Orders(dict.fromkeys(self.names, always), len(always))
        with stages(2) as next_stage:
            kept, scores = recipe.select(samples).kept, recipe.scores(samples)
            test = shuffle_test(recipe.cut)
            tests = test.enough_to_decide(recipe, samples)
            next_stage()
            prepared, ranking = recipe.prepare(samples).samples, scores.ranking
            alone = np.lexsort((ranking, -tests.alone.z.round(3)))
            verdict = test.verdict(tests)
            is_faint = tests.alone.z < _NO_HINT_ALONE
            hidden = ~verdict.alone & (verdict.paired | (verdict.among & is_faint))
            merits = np.where(
                hidden & verdict.paired, 0, np.minimum(ranking, np.argsort(alone) + 1)
            )
            by_merit = np.lexsort((ranking, merits))
            usable = prepared.bounds.varying & (ranking <= scores.n_ranked)
            usable[always] = False
            by_merit = by_merit[usable[by_merit]]
            passes, is_own = np.isin(by_merit, kept), len(kept) > 0 and has_own_list(recipe)
            listed, others = np.append(always, by_merit[passes]), by_merit[~passes]

            pool = listed[: len(always) + max(_MOST_FOR_MARGIN, self.depth)]
            is_enough = is_own or len(pool) >= len(always) + _VERY_FEW
            n_eligible = len(pool) if is_enough else len(always) + DEPTH
            pool = np.append(pool, others[: max(0, max(self.depth, n_eligible) - len(pool))])
            limits = len(always), n_eligible
            orders = {
                MARGIN: margin.search(prepared, pool, *limits, np.flatnonzero(hidden), self.depth)
            }
            if self.names == (MARGIN,) or not len(pool):
                return Orders(dict.fromkeys(self.names, orders[MARGIN]), n_eligible)

            if is_own:
                pool = np.append(listed[:_MOST_FOR_RIDGE], pool[len(listed) :])
                limits = len(always), min(len(listed), _MOST_FOR_RIDGE)
            else:
                pool = np.append(always, alone[usable[alone]][:_MOST_FOR_RIDGE])
                limits, n_eligible = (len(always), len(pool)), len(pool)
            ridge = RidgeSearch(prepared, pool)
            for name, penalty in ((STRONG_RIDGE, STRONG_PENALTY), (WEAK_RIDGE, WEAK_PENALTY)):
                if name in self.names:
                    orders[name] = ridge.run(penalty, *limits, self.depth)
            orders[RANKING] = pool[: self.depth]
            return Orders(orders, n_eligible)


def has_own_list(recipe: Recipe) -> bool:
    """Whether the user shaped the final list, to which the searches then keep."""
    cut = recipe.used_cut
    is_default = type(cut) is AboveChance and cut.alpha == AboveChance.alpha
    return not is_default or recipe.second_stage is not None or recipe.overrides_list
