"""The searches that put a panel's features in order, and the features that they draw on."""

from typing import NamedTuple

import numpy as np

from relief_core.prediction import margin
from relief_core.prediction.linear_search import STRONG_PENALTY, WEAK_PENALTY, RidgeSearch
from relief_core.runtime.cache import cached
from relief_core.runtime.progress import stages
from relief_core.samples.samples import Samples
from relief_core.selection.chance.significance import Draws, Shares, evidence_alone
from relief_core.selection.cuts import AboveChance, chance_cut
from relief_core.selection.recipe import Recipe

MARGIN = "margin"
STRONG_RIDGE = "linear"
WEAK_RIDGE = "weakly penalised linear"
RANKING = "one-by-one"
# Few events leave signals weak, and then the plain ranking does as well as any search.
FOR_SURVIVAL = (RANKING, STRONG_RIDGE, MARGIN)
DEPTH = 30
_MOST_FOR_MARGIN = 100
_MOST_FOR_RIDGE = 2000
_VERY_FEW = 10
_FEW_SHUFFLES = 79
_NO_HINT_ALONE = 2.0  # below this z, a first step of the search cannot see a feature


class Orders(NamedTuple):
    orders: dict[str, np.ndarray]  # by search: the features as they were chosen
    n_eligible: int  # any after these were added only to reach the depth that was asked for
    needs_partners: bool = False  # some feature passed only among neighbours or in a pair


class Searches(NamedTuple):
    recipe: Recipe
    depth: int = DEPTH
    always: tuple[int, ...] = ()
    names: tuple[str, ...] = (STRONG_RIDGE, MARGIN, WEAK_RIDGE)
    tests_alone: bool = False  # and neither among neighbours nor in pairs, which take far longer

    def for_inner_folds(self, outer: Orders) -> "Searches":
        """They need a good pool, and not the tests that added nothing to the panel's own."""
        return self._replace(tests_alone=not (outer.needs_partners or has_own_list(self.recipe)))

    @cached
    def run(self, samples: Samples) -> Orders:
        recipe = self.recipe
        always = np.array(self.always, np.intp)
        if self.depth <= len(always) or not samples.learnable:
            return Orders(dict.fromkeys(self.names, always), len(always))
        with stages(2) as next_stage:
            scores = recipe.scores(samples)
            kept, z_alone, hidden, paired = self._tested(samples)
            next_stage()
            prepared = recipe.prepare(samples).samples
            ranking = scores.ranking
            # Ties do not go by weight, so that the ridge search does not depend on the scorer.
            by_content = samples.column_order
            alone = by_content[np.argsort(-z_alone[by_content].round(3), kind="stable")]
            merits = np.where(hidden & paired, 0, np.minimum(ranking, np.argsort(alone) + 1))
            by_merit = np.lexsort((ranking, merits))
            usable = prepared.bounds.varying & (ranking <= scores.n_ranked)
            usable[always] = False
            by_merit = by_merit[usable[by_merit]]
            passes = np.isin(by_merit, kept)
            is_own = len(kept) > 0 and has_own_list(recipe)
            listed = np.append(always, by_merit[passes])
            others = by_merit[~passes]

            pool = listed[: len(always) + max(_MOST_FOR_MARGIN, self.depth)]
            is_enough = is_own or len(pool) >= len(always) + _VERY_FEW
            n_eligible = len(pool) if is_enough else len(always) + DEPTH
            pool = np.append(pool, others[: max(0, max(self.depth, n_eligible) - len(pool))])
            limits = len(always), n_eligible
            orders = {
                MARGIN: margin.search(prepared, pool, *limits, np.flatnonzero(hidden), self.depth)
            }
            if self.names == (MARGIN,) or not len(pool):
                return Orders(
                    dict.fromkeys(self.names, orders[MARGIN]), n_eligible, bool(hidden.any())
                )

            if is_own:
                pool = np.append(listed[:_MOST_FOR_RIDGE], pool[len(listed) :])
                limits = len(always), min(len(listed), _MOST_FOR_RIDGE)
            else:
                pool = np.append(always, alone[usable[alone]][:_MOST_FOR_RIDGE])
                limits = (len(always), len(pool))
                n_eligible = len(pool)
            orders |= _by_ridge(prepared, pool, limits, self.depth, self.names)
            orders[RANKING] = pool[: self.depth]
            return Orders(orders, n_eligible, bool(hidden.any()))

    def _tested(self, samples: Samples) -> tuple[np.ndarray, ...]:
        """Return the list, each z alone, who shows only with others, and who does in a pair."""
        recipe = self.recipe
        test = chance_cut(self.recipe.cut)
        if self.tests_alone:
            prepared = recipe.prepare(samples)
            order = recipe.scores(samples).order
            draws = Draws(_FEW_SHUFFLES, level=test.alpha)
            alone = evidence_alone(prepared.scaled, draws, prepared.steps.is_logged)
            passing = order[alone.z[order] > alone.critical_value(test.alpha * Shares().alone)]
            nobody = np.zeros(samples.n_features, bool)
            return recipe.prune(samples, passing).kept, alone.z, nobody, nobody
        kept = recipe.select(samples).kept
        tests = test.enough_to_decide(recipe, samples)
        verdict = test.verdict(tests)
        is_faint = tests.alone.z < _NO_HINT_ALONE
        hidden = ~verdict.alone & (verdict.paired | (verdict.among & is_faint))
        return kept, tests.alone.z, hidden, verdict.paired


@cached
def _by_ridge(
    samples: Samples, pool: np.ndarray, limits: tuple[int, int], depth: int, names: tuple[str, ...]
) -> dict[str, np.ndarray]:
    ridge = RidgeSearch(samples, pool)
    penalties = {STRONG_RIDGE: STRONG_PENALTY, WEAK_RIDGE: WEAK_PENALTY}
    return {name: ridge.run(penalties[name], *limits, depth) for name in names if name in penalties}


def has_own_list(recipe: Recipe) -> bool:
    """Whether the user shaped the final list, to which the searches then keep."""
    cut = recipe.used_cut
    is_default = type(cut) is AboveChance and cut.alpha == AboveChance.alpha
    return not is_default or recipe.second_stage is not None or recipe.overrides_list
