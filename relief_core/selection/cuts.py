"""Rules for how far down the ranking to go."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from math import ceil
from numbers import Real
from typing import ClassVar, NamedTuple, Protocol

import numpy as np

from relief_core.base import COUNT, SEED, Configured
from relief_core.runtime.private_imports import Interval
from relief_core.samples.samples import Samples
from relief_core.selection.chance.moderated import assumes_normal_errors, moderated
from relief_core.selection.chance.permutations import N_PERMUTATIONS, Draws, permutations_of
from relief_core.selection.chance.shortcuts import Passing, find_passing
from relief_core.selection.chance.significance import Shares, Significance, significance
from relief_core.selection.chance.z_scores import Evidence
from relief_core.selection.redundancy import Pruning
from relief_core.selection.weighting import Weighting

CLEAR_GAP = 1.5  # times the second largest drop; a rule of thumb, which changes only the wording


class Ranker(Protocol):
    """What a cut needs of a recipe."""

    @property
    def weighting(self) -> Weighting: ...

    def walk(self, samples: Samples, count: int) -> Pruning: ...


class Cut(Configured, ABC):
    @abstractmethod
    def keep(self, recipe: Ranker, samples: Samples) -> np.ndarray:
        """Return the mask of the candidates. A cut gets the whole recipe, as some must refit it."""

    @abstractmethod
    def describe(self) -> str:
        """Complete the sentence "We kept …" of a methods section."""

    @property
    def own_test(self) -> "ChanceCut | None":
        """The test against chance that the cut rests on, if any."""
        return None


class Verdict(NamedTuple):
    """What passes each of the three tests."""

    alone: np.ndarray  # a mask of the features
    among: np.ndarray  # likewise
    pairs: np.ndarray  # a mask of the pairs that were tested
    paired: np.ndarray  # a mask of the features in the pairs that pass
    critical_values: tuple[float, float]  # of z, alone and among neighbours

    @property
    def passes(self) -> np.ndarray:
        return self.alone | self.among | self.paired


@dataclass(repr=False, eq=False)
class ChanceCut(Cut):
    """A cut by the tests against chance."""

    alpha: float = 0.05
    n_shuffles: int = N_PERMUTATIONS
    random_state: int = 0
    all_pairs: bool = False

    _parameter_constraints: ClassVar = {
        "alpha": [Interval(Real, 1e-4, 1, closed="left")],
        "n_shuffles": [COUNT],
        "random_state": [SEED],
        "all_pairs": ["boolean"],
    }

    @property
    def draws(self) -> Draws:
        """With more permutations than were asked for, if those could not reach alpha."""
        fewest = ceil(round(1 / Shares().among / self.alpha, 9)) - 1
        return Draws(max(self.n_shuffles, fewest), self.random_state)

    @property
    def own_test(self) -> "ChanceCut":
        return self

    def significance(self, recipe: Ranker, samples: Samples) -> Significance:
        return significance(recipe.weighting, samples, self.draws, self.all_pairs)

    def lacks_power(self, recipe: Ranker, samples: Samples) -> bool:
        """Whether no feature could pass, however strong, as there are too few permutations."""
        prepared = recipe.weighting.prepare(samples)
        if assumes_normal_errors(moderated(prepared.scaled, prepared.steps.is_logged)):
            return False
        least_p_value = permutations_of(prepared.scaled, self.draws).repeated
        return least_p_value > self.alpha * Shares().alone

    def verdict(self, tests: Significance) -> Verdict:
        alone, critical_alone = self._decide(tests, tests.alone, tests.shares.alone)
        among, critical_among = self._decide(tests, tests.among, tests.shares.among)
        level = self.alpha * tests.shares.pairs
        pairs = tests.pairs.p_family <= level
        paired = tests.pairs.by_feature <= level
        return Verdict(alone, among, pairs, paired, (critical_alone, critical_among))

    @abstractmethod
    def _decide(
        self, tests: Significance, test: Evidence, share: float
    ) -> tuple[np.ndarray, float]:
        """Return which features pass one of the permutation tests, and its critical value."""

    def passing(self, recipe: Ranker, samples: Samples) -> Passing:
        tests = self.significance(recipe, samples)
        verdict = self.verdict(tests)
        failing = ~verdict.alone
        return Passing(
            tests.alone.z, verdict.alone, verdict.among & failing, verdict.paired & failing
        )

    def keep(self, recipe: Ranker, samples: Samples) -> np.ndarray:
        return self.passing(recipe, samples).by_any


class AboveChance(ChanceCut):
    """Keep the features that matter alone, among neighbours or in a pair.

    Parameters
    ----------
    alpha : float, default=0.05
        The risk that any false feature passes.
    n_shuffles : int, default=199
        It rises by itself where it is too small for a p-value to reach alpha.
    random_state : int, default=0
    all_pairs : bool, default=False
        Whether to scan all pairs even where rows × features² is over 5 × 10⁹.

    Examples
    --------
    >>> Recipe(cut=AboveChance(0.01)).fit(load_example("xor")).get_feature_names_out().tolist()
    ['x1', 'x2']
    """

    def passing(self, recipe: Ranker, samples: Samples) -> Passing:
        """A shortcut to the same answer."""
        return find_passing(recipe.weighting, samples, self.draws, self.all_pairs, self.alpha)

    def describe(self) -> str:
        return f"the features with a family-wise p-value of at most {self.alpha:g}"

    def _decide(
        self, tests: Significance, test: Evidence, share: float
    ) -> tuple[np.ndarray, float]:
        return test.passes(self.alpha * share), test.critical_value(self.alpha * share)


class FalseDiscoveryRate(ChanceCut):
    """Keep as many features as possible, of which a share alpha is expected to be false.

    Parameters
    ----------
    alpha : float, default=0.05
    n_shuffles : int, default=199
    random_state : int, default=0
    all_pairs : bool, default=False
        As in `AboveChance`.

    Examples
    --------
    >>> int(Recipe(cut=FalseDiscoveryRate()).fit(load_example("wine")).candidates_.sum())
    13
    """

    def describe(self) -> str:
        return f"the features significant at a false discovery rate of {self.alpha:g}"

    def _decide(
        self, tests: Significance, test: Evidence, share: float
    ) -> tuple[np.ndarray, float]:
        highest = tests.p_values[tests.p_fdr <= self.alpha].max(initial=-1)
        passes = test.p_values <= highest * share * (1 + 1e-9)  # `highest` was divided by a share
        return passes, test.z[passes].min(initial=np.inf)


def chance_cut(cut: Cut | None) -> ChanceCut:
    """Return the cut's own test, or the default one where it has none."""
    return (cut and cut.own_test) or AboveChance()


class Gap(NamedTuple):
    n_before: int
    height: float
    ratio: float  # to the second largest drop

    @property
    def is_clear(self) -> bool:
        return self.ratio >= CLEAR_GAP


def largest_gap(descending: np.ndarray) -> Gap:
    drops = -np.diff(descending.clip(0))  # a gap among negative weights parts noise from noise
    if not drops.any():
        return Gap(int((descending > 0).sum()), 0.0, 0.0)
    second, first = np.sort(np.append(drops, 0))[-2:]
    return Gap(int(drops.argmax()) + 1, first, first / second if second else np.inf)


@dataclass(repr=False, eq=False)
class LargestGap(Cut):
    """Keep everything before the largest drop in the sorted positive weights.

    Examples
    --------
    >>> int(Recipe(cut=LargestGap()).fit(load_example("wine")).candidates_.sum())
    7
    """

    def describe(self) -> str:
        return "the features before the largest gap in the sorted weights"

    def keep(self, recipe: Ranker, samples: Samples) -> np.ndarray:
        scores = recipe.weighting.scores(samples)
        return scores.top(largest_gap(scores.descending).n_before)


@dataclass(repr=False, eq=False)
class Knee(Cut):
    """Keep all up to the point farthest below the chord of the sorted positive weights.

    Examples
    --------
    >>> int(Recipe(cut=Knee()).fit(load_example("wine")).candidates_.sum())
    4
    """

    def describe(self) -> str:
        return "the features up to the knee of the sorted positive weights"

    def keep(self, recipe: Ranker, samples: Samples) -> np.ndarray:
        scores = recipe.weighting.scores(samples)
        positive = scores.descending[scores.descending > 0]
        if len(positive) < 3:
            return scores.top(len(positive))
        below = np.linspace(positive[0], positive[-1], len(positive)) - positive
        has_knee = below.max() > 1e-9 * positive[0]
        return scores.top(int(below.argmax()) + 1 if has_knee else len(positive))


@dataclass(repr=False, eq=False)
class TopN(Cut):
    """Keep a fixed number of the best features, whether or not they beat chance.

    Pruning then drops the near copies among them, so the final list can be shorter. For a final
    list of n features, use `Recipe(n_kept=n)`.

    Parameters
    ----------
    n : int, default=20
    after_pruning : bool, default=False
        Whether to go down the ranking until n features have survived the pruning.

    Examples
    --------
    >>> int(Recipe(cut=TopN(4)).fit(load_example("wine")).candidates_.sum())
    4
    """

    n: int = 20
    after_pruning: bool = False

    _parameter_constraints: ClassVar = {"n": [COUNT], "after_pruning": ["boolean"]}

    def describe(self) -> str:
        if self.after_pruning:
            return f"the best features until {self.n} had survived pruning"
        return f"the best {self.n} features"

    def keep(self, recipe: Ranker, samples: Samples) -> np.ndarray:
        if self.after_pruning:
            return np.isin(np.arange(samples.n_features), recipe.walk(samples, self.n).walked)
        return recipe.weighting.scores(samples).top(self.n)


@dataclass(repr=False, eq=False)
class TopPercent(Cut):
    """Keep a fixed share of the best features.

    Parameters
    ----------
    p : float, default=10
        The percentage, which is rounded up to whole features.

    Examples
    --------
    >>> int(Recipe(cut=TopPercent(20)).fit(load_example("wine")).candidates_.sum())
    3
    """

    p: float = 10.0

    _parameter_constraints: ClassVar = {"p": [Interval(Real, 0, 100, closed="right")]}

    def describe(self) -> str:
        return f"the best {self.p:g}% of the features"

    def keep(self, recipe: Ranker, samples: Samples) -> np.ndarray:
        return recipe.weighting.scores(samples).top(
            ceil(round(samples.n_features * self.p / 100, 9))
        )


@dataclass(repr=False, eq=False)
class MinWeight(Cut):
    """Keep the features from a given weight up.

    Parameters
    ----------
    w : float, default=0.05
        In the scorer's unit. A recipe's default weights are in standard deviations, and those of a
        bare `ReliefF()` in ranges, which makes them about a fifth as large.

    Examples
    --------
    >>> int(Recipe(cut=MinWeight(0.7)).fit(load_example("wine")).candidates_.sum())
    3
    """

    w: float = 0.05

    _parameter_constraints: ClassVar = {"w": [Interval(Real, None, None, closed="neither")]}

    def describe(self) -> str:
        return f"the features with a weight of at least {self.w:g}"

    def keep(self, recipe: Ranker, samples: Samples) -> np.ndarray:
        scores = recipe.weighting.scores(samples)
        return scores.top(int((scores.descending >= self.w).sum()))
