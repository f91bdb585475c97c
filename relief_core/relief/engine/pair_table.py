"""A sum over the features for each pair of rows, held whole or computed batch by batch."""

from abc import ABC, abstractmethod

import numpy as np

from relief_core.relief.engine.space import Block, Space
from relief_core.runtime.progress import steps_of, uncounted
from relief_core.runtime.threads import run_threaded, spans
from relief_core.simd.distance_kernels import mirror
from relief_core.simd.lanes import WIDTH

MOST_ROWS_HELD = 4096  # above this the rows × rows matrix is never held whole
_SEARCH_AS_FEATURES = 500  # what it costs to store a distance and to search it
BATCH_CELLS = 8_000_000
SMALL_WORK = 30_000_000  # diffs; less is done before a thread has started


class PairTable(ABC):
    """A row's distance to itself, and to the rest of its group, is NaN."""

    _MIRROR_FROM_FEATURES = 64  # with fewer, to measure a pair again is quicker than to copy it

    def __init__(self, space: Space, groups: np.ndarray | None, n_jobs: int | None) -> None:
        self.space, self.groups, self.n_jobs = space, groups, n_jobs
        self.n_rows = space.n_rows
        self._whole: np.ndarray | None = None

    @property
    def is_whole(self) -> bool:
        return self._whole is not None

    @property
    def _gains_by_holding(self) -> bool:
        is_wide = self.space.n_features >= self._MIRROR_FROM_FEATURES
        return is_wide and self.n_rows <= MOST_ROWS_HELD and not self.is_whole

    def share_up_front(self, links_per_query: int) -> float:
        """Roughly the part of a weighing's time that `expect` takes."""
        if not self._gains_by_holding:
            return 0.0
        per_pair = self.space.n_features / (self.space.n_features + _SEARCH_AS_FEATURES)
        return per_pair * self.n_rows / (self.n_rows + 2 * links_per_query)

    def expect(self, n_queries: int) -> None:
        """Compute each pair once and keep it, if the table is short and most rows will ask."""
        if not self._gains_by_holding or 2 * n_queries < self.n_rows:
            return
        n, rows = self.n_rows, np.arange(self.n_rows)
        whole = self._blank(n)
        n_jobs = self.n_jobs if n * n * self.space.n_features > SMALL_WORK else None
        # Long and short columns alternate, so that progress is even.
        panels = spans(n, WIDTH)
        panels = [panels[-(i // 2) - 1 if i % 2 else i // 2] for i in range(len(panels))]
        for block in steps_of(self.space.blocks(with_planes=True), len(self.space.block_spans)):

            def add_panel(panel: slice, block: Block = block) -> None:
                below = slice(panel.start, None)
                self._add(block, rows[below], panel, whole[below])

            run_threaded(add_panel, panels, n_jobs)
        with uncounted():
            run_threaded(lambda panel: mirror(whole, panel.start, panel.stop), panels, n_jobs)
        self._whole = self._finish(whole, rows)

    def rows(self, queries: np.ndarray) -> np.ndarray:
        """Queries × all rows. The queries are sorted and distinct."""
        if self._whole is not None:
            adjacent = queries[-1] - queries[0] == len(queries) - 1
            return self._whole[queries[0] : queries[-1] + 1] if adjacent else self._whole[queries]
        out = self._blank(len(queries))
        for block in self.space.blocks(with_planes=True):
            self._add(block, queries, slice(0, self.n_rows), out)
        return self._finish(out, queries)

    @property
    def batch_size(self) -> int:
        return max(16, min(256 if self.space.is_held else 1024, BATCH_CELLS // self.n_rows))

    def _blank(self, n_queries: int) -> np.ndarray:
        return np.zeros((n_queries, self.n_rows), np.float32)

    @abstractmethod
    def _add(self, block: Block, queries: np.ndarray, others: slice, out: np.ndarray) -> None: ...

    def _finish(self, sums: np.ndarray, queries: np.ndarray) -> np.ndarray:
        sums[np.arange(len(queries)), queries] = np.nan
        if self.groups is not None:
            sums[self.groups[queries, None] == self.groups] = np.nan
        return sums
