"""Entropies of binned features, for the methods that compare features with each other."""

from typing import NamedTuple

import numpy as np

from relief_core.runtime.jit import kernel
from relief_core.samples.ranking import rank_rows
from relief_core.samples.samples import Samples


def binned(samples: Samples, features: np.ndarray) -> np.ndarray:
    """Features × rows. Numbers fall into bins of equal count; a gap is a level of its own."""
    return _levels(samples.columns(features), samples.nominal[features])


def binned_target(samples: Samples) -> np.ndarray:
    target = samples.target
    if target.is_quantity:
        return _levels(target.matrix, np.array([False]))[0]
    return target.codes


def _levels(values: np.ndarray, nominal: np.ndarray) -> np.ndarray:
    n_bins = 3 if len(values) < 100 else 4
    features = np.ascontiguousarray(values.T)
    levels = rank_rows(features, np.ones_like(nominal)) + 1
    many = ~nominal & (np.fmax.reduce(levels, axis=1) > n_bins)
    ranks = rank_rows(features[many], nominal[many]).astype(float)
    present = (~np.isnan(ranks)).sum(axis=1, keepdims=True)
    levels[many] = np.ceil((ranks + present / 2) / present * n_bins)
    return np.nan_to_num(levels, copy=False).astype(np.int32)


class Binned(NamedTuple):
    levels: np.ndarray  # features × rows
    entropies: np.ndarray

    @classmethod
    def of(cls, levels: np.ndarray) -> "Binned":
        return cls(levels, joint_entropies(levels, np.zeros(levels.shape[1], np.int32), False))

    def take(self, features: np.ndarray) -> "Binned":
        return Binned(self.levels[features], self.entropies[features])

    def shared_information(self, other: np.ndarray) -> np.ndarray:
        """The mutual information between each feature and `other`."""
        return np.round(
            self._summed_entropies(other) - joint_entropies(self.levels, other, False), 12
        )

    def symmetric_uncertainty(self, other: np.ndarray) -> np.ndarray:
        """The mutual information over the mean of the two entropies, from 0 to 1."""
        summed = self._summed_entropies(other)
        shared = summed - joint_entropies(self.levels, other, False)
        return np.round(2 * shared / np.where(summed > 0, summed, 1), 12)

    def _summed_entropies(self, other: np.ndarray) -> np.ndarray:
        return self.entropies + Binned.of(other[None]).entropies


@kernel
def joint_entropies(levels: np.ndarray, other: np.ndarray, corrected: bool) -> np.ndarray:
    """H(feature, other) for each row of `levels`, optionally with Miller and Madow's correction."""
    n = len(other)
    stride = other.max() + 1
    entropies = np.zeros(len(levels))
    shares = np.arange(n + 1) / n
    terms = corrected / (2 * n) - shares * np.log(shares)  # for a cell with so many rows
    terms[0] = 0
    counts = np.zeros(0, np.uint32)
    cells = np.empty(n, np.uint64)
    for f in range(len(levels)):
        last = np.uint64(0)
        for i in range(n):
            cells[i] = levels[f, i] * stride + other[i]
            last = max(last, cells[i])
        if last >= len(counts):
            counts = np.zeros(2 * np.int64(last) + 1, np.uint32)
        for i in range(n):
            counts[cells[i]] += 1
        total = 0.0
        # Of many categories, most cells are empty, and the rows lead to the others.
        for i in range(min(n, int(last) + 1)):
            cell = np.uint64(i) if last < n else cells[i]
            total += terms[counts[cell]]
            counts[cell] = 0
        entropies[f] = total
    return entropies
