"""Drop the features that repeat a better one."""

from typing import NamedTuple

import numpy as np

from relief_core.runtime.cache import cached
from relief_core.runtime.jit import kernel
from relief_core.runtime.progress import steps
from relief_core.runtime.threads import spans
from relief_core.samples.samples import Samples
from relief_core.selection.association import Profiles, associations, profiles

BLOCK = 256  # candidates whose associations are computed in one product
_FEWEST_ROWS = 16  # below this, a small experiment is not pruned: see `can_prune`


class Pruning(NamedTuple):
    walked: np.ndarray  # features, the best first
    displacers: np.ndarray  # for each, the kept feature that it repeats most closely, or -1
    r: np.ndarray

    @property
    def kept(self) -> np.ndarray:
        return self.walked[self.displacers < 0]


def can_prune(samples: Samples) -> bool:
    """In a handful of samples, any two features that pass correlate through the target alone."""
    return samples.n_rows >= _FEWEST_ROWS or not samples.is_small_experiment


@cached
def prune(
    samples: Samples,
    ranked: np.ndarray,
    threshold: float | None,
    correlation: str = "pearson",
    enough: int | None = None,
) -> Pruning:
    """Down `ranked` until `enough` stay. One stays if every |r| is below the threshold."""
    displacers = np.full(len(ranked), -1)
    r = np.full(len(ranked), np.nan)
    enough = len(ranked) if enough is None else enough
    kept: list[tuple[np.ndarray, Profiles]] = []
    for span in steps(spans(len(ranked), BLOCK) if threshold is not None else []):
        features = ranked[span]
        block = profiles(samples, ranked[span], correlation)
        closest = np.full(len(features), -1)
        closest_r = np.zeros(len(features))
        for others, other_profiles in kept:
            _note_closest(associations(block, other_profiles), others, closest, closest_r)
        stays = _walk(associations(block, block), features, threshold, closest, closest_r)
        displacers[span] = np.where(stays, -1, closest)
        r[span] = np.where(stays, np.nan, closest_r)
        kept.append((features[stays], block.take(stays)))
        if sum(len(others) for others, _ in kept) >= enough:
            break
    end = np.searchsorted(np.cumsum(displacers < 0), enough) + 1
    return Pruning(ranked[:end], displacers[:end], r[:end])


@cached
def redundancy_score(samples: Samples, features: np.ndarray, correlation: str = "pearson") -> float:
    """The mean |r| over all pairs; NaN without a pair."""
    if len(features) < 2:
        return np.nan
    every = profiles(samples, features, correlation)
    total = 0.0
    for span in steps(spans(len(features), BLOCK)):
        r = associations(every.take(span), every.take(slice(span.stop)))
        total += np.abs(np.tril(r, span.start - 1)).sum()
    return total / (len(features) * (len(features) - 1) / 2)


@kernel
def _note_closest(
    r: np.ndarray, others: np.ndarray, closest: np.ndarray, closest_r: np.ndarray
) -> None:
    for i in range(len(r)):
        for j in range(len(others)):
            if closest[i] < 0 or abs(r[i, j]) > abs(closest_r[i]):
                closest[i] = others[j]
                closest_r[i] = r[i, j]


@kernel
def _walk(
    r: np.ndarray,
    features: np.ndarray,
    threshold: float,
    closest: np.ndarray,
    closest_r: np.ndarray,
) -> np.ndarray:
    stays = np.zeros(len(features), np.bool_)
    for i in range(len(features)):
        stays[i] = closest[i] < 0 or abs(closest_r[i]) < threshold
        if stays[i]:
            later = slice(i + 1, len(features))
            _note_closest(
                r[later, i : i + 1], features[i : i + 1], closest[later], closest_r[later]
            )
    return stays
