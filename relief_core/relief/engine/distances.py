"""Distances from query rows to all rows. They depend on neither the labels nor k."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from relief_core.relief.engine.metrics import coordinates
from relief_core.relief.engine.pair_table import PairTable
from relief_core.relief.engine.quantised import QuantisedDistances
from relief_core.relief.engine.space import Block, Space
from relief_core.runtime.threads import spans, threaded
from relief_core.samples.samples import Samples
from relief_core.simd.bit_planes import add_bit_distances
from relief_core.simd.distance_kernels import add_distances, add_unit_distances
from relief_core.simd.lanes import HAS_BYTE_SUMS

# float32 rounding splits true ties. These bound it: per unit of extent, and relative.
ROUNDING, RELATIVE_ROUNDING = 1.5e-7, 4e-7


class Distances(PairTable):
    def __init__(
        self,
        samples: Samples,
        space: Space,
        metric: str,
        importance: np.ndarray | None,
        n_jobs: int | None,
    ) -> None:
        if metric in ("cosine", "mahalanobis"):
            points = coordinates(space, metric, importance)
            nominal = np.zeros(points.shape[1], bool)
            space = Space(replace(samples, values=points, nominal=nominal), "none", n_jobs)
            importance = None
        super().__init__(space, samples.groups, n_jobs)
        self.metric = metric
        self.importance = np.asarray([] if importance is None else importance, np.float32)
        self._is_plain = metric == "manhattan" and importance is None

    @cached_property
    def slack(self) -> float:
        """Two distances d tie when they differ by at most slack + d × RELATIVE_ROUNDING."""
        space = self.space
        # Features on one scale are summed in the same whole units, and so are rounded alike.
        extent = space.ceiling * space.varying if space.has_one_scale else space.extent
        if len(self.importance):
            extent = extent * (self.importance ** (1 if self.metric == "manhattan" else 0.5))
        return ROUNDING * float(np.sqrt(np.sum(extent**2)))

    @cached_property
    def rough(self) -> QuantisedDistances | None:
        """None unless these are Manhattan distances of plain numbers, with no quicker kernel."""
        if HAS_BYTE_SUMS and self._is_plain and self.space.is_held:
            block = next(self.space.blocks())
            if len(block.row_sums) and not len(block.planes):
                return QuantisedDistances(self.space, self.groups, self.n_jobs, self.slack)
        return None

    @cached_property
    def overall(self) -> tuple[float, float]:
        """The mean and the standard deviation over all pairs."""

        def moments(span: slice) -> np.ndarray:
            distances = self.rows(np.arange(span.start, span.stop))
            known = distances[~np.isnan(distances)].astype(float)
            return np.array([len(known), known.sum(), np.square(known).sum()])

        batches = spans(self.n_rows, self.batch_size)
        count, total, squares = np.sum(list(threaded(moments, batches, self.n_jobs)), axis=0)
        return total / count, np.sqrt(max(0.0, squares / count - (total / count) ** 2))

    def _add(self, block: Block, queries: np.ndarray, others: slice, out: np.ndarray) -> None:
        if self._is_plain and len(block.planes):
            add_bit_distances(block, queries, others.start, others.stop, out)
        elif self._is_plain and len(block.row_sums):
            add_unit_distances(block, queries, others.start, others.stop, out)
        else:
            squared = self.metric != "manhattan"
            add_distances(block, self.importance, squared, queries, others.start, others.stop, out)

    def _finish(self, sums: np.ndarray, queries: np.ndarray) -> np.ndarray:
        if self.metric in ("euclidean", "mahalanobis"):
            np.sqrt(sums, out=sums)
        return super()._finish(sums, queries)
