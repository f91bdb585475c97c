"""The three tests against chance, which share the significance level by Bonferroni's rule."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.stats import false_discovery_control

from relief_core.runtime.cache import cached
from relief_core.runtime.progress import stages
from relief_core.samples.samples import Samples
from relief_core.selection.chance.alone import evidence_alone
from relief_core.selection.chance.among import evidence_among, neighbour_finder
from relief_core.selection.chance.pairs import Pairs, features_to_scan, score_pairs, shortlist_pairs
from relief_core.selection.chance.permutations import Draws
from relief_core.selection.chance.z_scores import Bonferroni, Evidence
from relief_core.selection.weighting import Weighting


class Shares(NamedTuple):
    """How the significance level is split. The scan needs least, as its p-values fall steeply."""

    alone: float = 0.5
    among: float = 0.4
    pairs: float = 0.1


@dataclass(frozen=True, eq=False)
class Significance:
    """A feature's p-value is the smallest of its three, each divided by its test's share."""

    alone: Evidence
    among: Evidence
    pairs: Pairs
    shares: Shares  # 0 for a test that was not run

    @property
    def p_values(self) -> np.ndarray:
        """The two permutation tests enter uncorrected, but the pair's p-value is family-wise.

        A feature's best pair was picked from a screen of many, so its plain p-value would be far
        too small. The family-wise one allows for that, and errs on the safe side.
        """
        return self._smallest(self.alone.p_values, self.among.p_values)

    @property
    def p_family(self) -> np.ndarray:
        return self._smallest(self.alone.p_family, self.among.p_family)

    @property
    def p_fdr(self) -> np.ndarray:
        """Adjusted by Benjamini and Hochberg's method."""
        tested = self.alone.z > -np.inf
        adjusted = np.ones(len(self.alone.z))
        if tested.any():
            adjusted[tested] = false_discovery_control(self.p_values[tested])
        return adjusted

    @property
    def strongest_first(self) -> np.ndarray:
        """The features by their p-value. At its floor, the z of both permutation tests decide."""
        combined = np.hypot(self.alone.z.clip(0), self.among.z.clip(0))
        return np.lexsort((-combined, self.p_values))

    def _smallest(self, alone: np.ndarray, among: np.ndarray) -> np.ndarray:
        tests = zip((alone, among, self.pairs.by_feature), self.shares, strict=True)
        return np.min([p / share for p, share in tests if share], axis=0).clip(max=1)


@cached
def significance(
    weighting: Weighting, samples: Samples, draws: Draws, all_pairs: bool
) -> Significance:
    """Run the three tests in full."""
    prepared = weighting.prepare(samples)
    scaled = prepared.scaled
    with stages(3) as next_stage:
        alone = evidence_alone(scaled, draws, prepared.steps.is_logged)
        if isinstance(alone, Bonferroni):  # the other tests could find nothing in so few samples
            n = scaled.n_features
            untested = Bonferroni(np.full(n, -np.inf), np.empty(0), np.ones(n))
            return Significance(alone, untested, Pairs.none(n), Shares(1, 0, 0))
        next_stage()
        finder = neighbour_finder(weighting.prepared_scorer, scaled.n_rows)
        among = evidence_among(finder, scaled, prepared.adjusted, draws)
        next_stage()
        shortlist = shortlist_pairs(scaled, features_to_scan(weighting, samples, all_pairs))
        return Significance(alone, among, score_pairs(scaled, shortlist), Shares())
