"""From a permutation test's statistic to its p-values.

A *labelling* is the real labels, which are number 0, or one of their permutations. Both tests give
each feature, under each labelling, a statistic

    T = Σ A[i, j] × B[i, j] over all rows i and j,

where A comes from the feature and B from the labelling (Mantel 1967). A feature passes if its T
beats the best feature's in nearly all permutations. That is fair only if all features are on one
scale, which steps 1 to 4 bring about.

1. Variance inflation, only among neighbours (`variance_inflation.py`). Real features can draw a
   class together, which no permutation does. Noise then varies v times as much under the labels
   for which the neighbours were found. T has a mean of 0 there, and becomes T / √max(v, 1).
2. Exact moments (`moments.Null.of`). Ties, gaps and categories give each feature its own null.
   Its mean μ, spread σ and skew γ over all n! permutations are known: t = (T - μ) / σ.
3. Cube root (`moments.Null.z`). A rare-valued feature's t has a long tail, and would set every
   maximum. Take T for a shifted gamma variable G of shape a = 4 / γ², so that G / a = 1 + γt / 2.
   The cube root of that is nearly normal, with mean 1 - 1 / (9a) and variance 1 / (9a) = (γ / 6)²
   (Wilson and Hilferty 1931). Hence z = 6 / γ × (∛(1 + γt / 2) - 1) + γ / 6.
4. Standardising (`_standardise`). The moments of step 2 hold for free permutations. Groups and
   covariates restrict those, which moves each feature's null in its own way. Each feature's z is
   then centred and scaled over all labellings, the real one included.
5. The maximum over features (`FamilyWise`). With m permutations, the family-wise p-value is
   (1 + the permutations whose largest z reaches the feature's) / (1 + m) (Westfall and Young 1993).
6. Rounding (`ROUNDING`). A permutation may repeat the real labels, and must then count against the
   feature. Its sums run in another order, so "reaches" in step 5 means z - ROUNDING or more.

Steps 2 to 4 treat all labellings alike. So an error in them costs power, but leaves the risk of a
false finding in step 5 as it is. The moderated F brings its own z, and joins at step 5.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple, Protocol

import numpy as np
from scipy.special import gammaln, ndtr, ndtri

from relief_core.runtime.progress import steps
from relief_core.runtime.threads import one_blas_thread, spans, threaded
from relief_core.samples.samples import Samples
from relief_core.selection.chance.moments import Null, Traces
from relief_core.selection.chance.permutations import Permutations

# Single precision keeps seven digits, and step 3 multiplies an error by up to 300. This is well
# above that, and too small to matter to a test.
ROUNDING = 2e-3
_FEWEST_AT_ONCE = 64  # features; fewer would leave vector lanes idle


class Block(NamedTuple):
    """The z of some features, under a batch of labellings."""

    features: np.ndarray
    z: np.ndarray  # features × labellings; -inf for a feature whose statistic cannot vary
    tail: Callable[[], np.ndarray]  # gives p-values in closed form, for the first labelling


class PermutationTest(Protocol):
    """Computes z in pieces, as the whole would take too much memory on the way."""

    samples: Samples
    permutations: Permutations
    batches: list[slice]  # of the labellings
    needs_standardising: bool  # step 4

    def blocks(self, batch: slice) -> Iterator[Block]:
        """Test every feature. One that is in several blocks counts by its largest z."""


@dataclass(frozen=True, eq=False)
class FamilyWise:
    """Steps 5 and 6."""

    z: np.ndarray  # of each feature under the real labels; -inf where it was not tested
    maxima: np.ndarray  # each permutation's largest z

    @property
    def p_family(self) -> np.ndarray:
        return _share_reaching(self.maxima, self.z)

    def critical_value(self, alpha: float) -> float:
        """Return the z above which the family-wise p-value is at most alpha."""
        rank = int(alpha * (len(self.maxima) + 1) + 1e-9)  # among the maxima, from the largest
        return float(np.sort(self.maxima)[-rank]) + ROUNDING if rank else np.inf

    def passes(self, alpha: float) -> np.ndarray:
        return self.z > self.critical_value(alpha)


@dataclass(frozen=True, eq=False)
class Evidence(FamilyWise):
    """The result of the test alone, or of the test among neighbours."""

    p_values: np.ndarray  # of each feature, not corrected for their number


class Bonferroni(Evidence):
    """Evidence whose z is taken to be normal, so that it has no permutations and no maxima."""

    @property
    def p_family(self) -> np.ndarray:
        return np.minimum(1, ndtr(-self.z) * np.isfinite(self.z).sum().clip(1))

    def critical_value(self, alpha: float) -> float:
        return float(-ndtri(alpha / np.isfinite(self.z).sum().clip(1)))


def z_blocks(
    statistic: Callable[[np.ndarray], tuple[Traces, np.ndarray]],
    features: np.ndarray,
    block_size: int,
    permutations: Permutations,
) -> Iterator[Block]:
    """Steps 2 and 3. `statistic` gives some features' sums of A, and T as features × labellings."""

    def block_of(span: slice) -> Block:
        traces, statistics = statistic(features[span])
        null = Null.of(traces, permutations.traces, len(permutations.basis))
        return Block(features[span], null.z(statistics), partial(null.tail, statistics[:, 0]))

    block_size = max(1, block_size // _FEWEST_AT_ONCE) * _FEWEST_AT_ONCE
    with one_blas_thread():
        yield from threaded(block_of, spans(len(features), block_size))


def run(test: PermutationTest) -> Evidence:
    """Test every feature under every labelling."""
    samples = test.samples
    z = np.full((samples.n_features, len(test.permutations)), -np.inf, np.float32)
    tails = np.ones(samples.n_features)
    for batch in steps(test.batches):
        for block in test.blocks(batch):
            z[block.features, batch] = np.maximum(z[block.features, batch], block.z)
            if batch.start == 0:
                tails[block.features] = block.tail()
    if test.needs_standardising:
        _standardise(z)

    # The permutations of all features are pooled, which makes the single p-values fine enough
    # for a false discovery rate.
    null = z[samples.bounds.varying, 1:].ravel()
    p_values = _share_reaching(null, z[:, 0])
    if not test.needs_standardising:  # the closed form holds, so it continues where the null ends
        is_beyond = p_values == 1 / (len(null) + 1)
        p_values[is_beyond] = tails[is_beyond].clip(_least_p_value(samples), p_values[is_beyond])
    repeated = test.permutations.repeated
    if round(repeated * len(test.permutations)) > 1:  # the real labels always count as one
        p_values = np.maximum(p_values, repeated)
    return Evidence(z[:, 0].astype(float), z[:, 1:].max(axis=0), p_values)


def _standardise(z: np.ndarray) -> None:
    """Step 4, in place. A feature whose z varies only by rounding gets 0."""
    whole = np.isfinite(z).all(axis=1)
    spreads = z[whole].std(axis=1, keepdims=True)
    centred = z[whole] - z[whole].mean(axis=1, keepdims=True)
    z[whole] = centred / np.where(spreads > ROUNDING, spreads, np.inf)


def _least_p_value(samples: Samples) -> float:
    """Return 1 / the number of ways to arrange the labels, which bounds a test on ranks."""
    if samples.is_small_experiment:  # the moderated F does not rest on ranks
        return 0
    log_ways = gammaln(samples.n_rows + 1) - gammaln(np.bincount(samples.target.codes) + 1).sum()
    return np.exp(-min(log_ways, 690))  # 1e-300, near the smallest float


def _share_reaching(null: np.ndarray, observed: np.ndarray) -> np.ndarray:
    below = np.searchsorted(np.sort(null), (observed - ROUNDING).astype(null.dtype))
    return (1 + len(null) - below) / (1 + len(null))
