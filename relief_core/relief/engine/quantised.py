"""Manhattan distances between rows rounded to bytes, which tell where the neighbours can be.

Each feature is rounded on a grid with a random offset of its own. A rounded diff is then unbiased
and off by less than one step, independently of the other features. By Hoeffding's inequality, the
difference of two distances over p features is off by more than 8√p steps with a chance under
exp(-32), whatever the data. All rows within that margin are measured exactly.
"""

import numpy as np

from relief_core.relief.engine.pair_table import PairTable
from relief_core.relief.engine.space import Block, Space
from relief_core.simd.byte_kernels import STEPS, to_bytes, write_byte_distances
from relief_core.simd.distance_kernels import unit_distances_of_pairs
from relief_core.simd.lanes import padded


class QuantisedDistances(PairTable):
    """In steps. Each row that is near, or tied, by the exact distance is within `slack` here."""

    _MIRROR_FROM_FEATURES = 400

    def __init__(
        self, space: Space, groups: np.ndarray | None, n_jobs: int | None, exact_slack: float
    ) -> None:
        super().__init__(space, groups, n_jobs)
        p, self._block = space.n_features, next(space.blocks())
        self.steps_per_unit = STEPS / space.extent.max(initial=1)
        self.slack = min(2 * p, 8 * p**0.5) + exact_slack * self.steps_per_unit + 1
        offsets = np.random.default_rng(0).random(padded(p), np.float32)
        self._bytes = np.empty((space.n_rows, padded(p)), np.uint8)
        to_bytes(self._block.strips, self.steps_per_unit, offsets, self._bytes)

    def exactly(self, queries: np.ndarray, starts: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """The exact distances from query q to `rows[starts[q] : starts[q + 1]]`, for each q."""
        return unit_distances_of_pairs(self._block, queries, starts, rows)

    def _blank(self, n_queries: int) -> np.ndarray:
        return np.empty((n_queries, self.n_rows), np.float32)  # there is only one block to add

    def _add(self, block: Block, queries: np.ndarray, others: slice, out: np.ndarray) -> None:
        words = self._bytes.view(np.uint64)
        write_byte_distances(words, -(-block.width // 8), queries, others.start, others.stop, out)
