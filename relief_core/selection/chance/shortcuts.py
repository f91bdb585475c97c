"""Which features pass at a family-wise level, for less work than `significance` does.

`find_passing` gives the same answer, and leaves out three things:

1. The single p-values, and with them the table of every z under every permutation.
2. The rest of the test among neighbours, once it is certain to add no feature.
3. The score tests of pairs whose features both pass alone.

`rough_passing` is approximate. It serves only a panel's inner folds, and never a reported list.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from relief_core.relief.estimators import ReliefBase
from relief_core.relief.wrappers import Wrapper
from relief_core.runtime.cache import cached, is_cached
from relief_core.runtime.progress import stages, steps
from relief_core.samples.samples import Samples
from relief_core.selection.chance.alone import ByModeratedF, OnRanks, evidence_alone
from relief_core.selection.chance.among import Among, evidence_among, neighbour_finder
from relief_core.selection.chance.moderated import assumes_normal_errors, moderated
from relief_core.selection.chance.pairs import features_to_scan, score_pairs, shortlist_pairs
from relief_core.selection.chance.permutations import Draws
from relief_core.selection.chance.significance import Shares
from relief_core.selection.chance.z_scores import Bonferroni, FamilyWise, PermutationTest
from relief_core.selection.preparation import Prepared
from relief_core.selection.weighting import Weighting

# Labellings before the first chance to stop. At the default level, four permutations that beat the
# best feature settle the test. Where there is nothing to find, 31 hold four in 7 of 8 cases.
_FIRST_BATCH = 32
# A larger table takes the real labels alone first. It comes in many blocks, and all permutations
# of the first few then settle the test.
_MANY_BLOCKS_FROM = 500_000  # cells
# The fewest at which the default critical value is the second largest maximum, not the largest.
_ROUGH_DRAWS = Draws(79)


class Passing(NamedTuple):
    """Which features pass, and by which test."""

    z_alone: np.ndarray
    alone: np.ndarray  # a mask of those that pass alone
    among: np.ndarray  # of those that fail alone, but pass among neighbours
    paired: np.ndarray  # of those that fail alone, but are in a pair that passes

    @classmethod
    def by_test_alone(cls, test: FamilyWise, alpha: float) -> "Passing":
        nothing = np.zeros(len(test.z), bool)
        return cls(test.z, test.passes(alpha), nothing, nothing)

    @property
    def by_any(self) -> np.ndarray:
        return self.alone | self.among | self.paired


@cached
def find_passing(
    weighting: Weighting, samples: Samples, draws: Draws, all_pairs: bool, alpha: float
) -> Passing:
    """Follow `significance`, and ask the later tests only about the features that fail alone."""
    prepared = weighting.prepare(samples)
    scaled = prepared.scaled
    shares = Shares()
    with stages(3) as next_stage:
        test = _family_wise_alone(scaled, draws, prepared.steps.is_logged)
        if isinstance(test, Bonferroni):
            return Passing.by_test_alone(test, alpha)
        passing = Passing.by_test_alone(test, alpha * shares.alone)
        failing = scaled.bounds.varying & ~passing.alone
        if not failing.any():
            return passing
        next_stage()
        finder = neighbour_finder(weighting.prepared_scorer, scaled.n_rows)
        among = _pass_among(finder, scaled, prepared.adjusted, draws, failing, alpha * shares.among)
        next_stage()
        shortlist = shortlist_pairs(scaled, features_to_scan(weighting, samples, all_pairs))
        undecided = shortlist.pairs[failing[shortlist.pairs].any(axis=1)]
        pairs = score_pairs(scaled, shortlist._replace(pairs=undecided))
        paired = failing & (pairs.by_feature <= alpha * shares.pairs)
        return passing._replace(among=among, paired=paired)


def rough_passing(prepared: Prepared, alpha: float) -> Passing:
    """Run only the test alone, with few permutations. This may differ from `significance`."""
    test = _family_wise_alone(prepared.scaled, _ROUGH_DRAWS, prepared.steps.is_logged)
    share = 1 if isinstance(test, Bonferroni) else Shares().alone  # as in `significance`
    return Passing.by_test_alone(test, alpha * share)


@cached
def _family_wise_alone(samples: Samples, draws: Draws, is_logged: bool) -> FamilyWise:
    """The test alone, without its single p-values where that saves work."""
    model = moderated(samples, is_logged)
    test = OnRanks(samples, draws) if model is None else ByModeratedF(model, draws)
    if test.needs_standardising or assumes_normal_errors(model):
        return evidence_alone(samples, draws, is_logged)
    *_, whole = _interim_results(test, test.batches)
    return whole


@cached
def _pass_among(
    scorer: ReliefBase | Wrapper,
    samples: Samples,
    adjusted: Samples,
    draws: Draws,
    asked: np.ndarray,
    alpha: float,
) -> np.ndarray:
    """Return which features of the mask `asked` pass among neighbours."""
    test = Among(scorer, samples, adjusted, draws)
    if test.needs_standardising or is_cached(evidence_among, scorer, samples, adjusted, draws):
        return asked & evidence_among(scorer, samples, adjusted, draws).passes(alpha)
    batches = test.batches
    # A wrapper has many sets of neighbours, which it would have to find again for a second batch.
    first = _FIRST_BATCH if samples.values.size < _MANY_BLOCKS_FROM else 1
    if isinstance(scorer, ReliefBase) and batches[0].stop > first:
        batches = [slice(0, first), slice(first, batches[0].stop), *batches[1:]]
    for so_far in _interim_results(test, batches):
        passes = asked & so_far.passes(alpha)
        if not passes.any():  # more permutations can only raise the critical value
            break
    return passes


def _interim_results(test: PermutationTest, batches: list[slice]) -> Iterator[FamilyWise]:
    """Like `z_scores.run`, for a test that needs no standardising. Maxima yet to come are -inf."""
    z = np.full(test.samples.n_features, -np.inf)
    maxima = np.full(len(test.permutations), -np.inf, np.float32)
    for batch in steps(batches):
        for block in test.blocks(batch):
            maxima[batch] = np.maximum(maxima[batch], block.z.max(axis=0))
            if batch.start == 0:
                z[block.features] = np.maximum(z[block.features], block.z[:, 0])
            else:  # the real z are all known, so a few blocks may settle the test
                yield FamilyWise(z, maxima[1:])
        yield FamilyWise(z, maxima[1:])
