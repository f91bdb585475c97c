"""Rising values of k at little more than the cost of the largest.

k times the mean over k neighbours is the same sum as for the k before it, plus the new neighbours.
So the engine sums only those, and a running total restores each k's weights.
"""

from collections.abc import Iterator

import numpy as np

from relief_core.relief.engine.summing import Rule
from relief_core.runtime.jit import kernel
from relief_core.simd.sum_kernels import Links, empty_links, first_queries

_ROUNDING = 2.5e-7  # of two float32 coefficients


class Increments(Rule):
    def __init__(self, rule: Rule) -> None:
        super().__init__(rule.distances, rule.trials)
        self._rule = rule
        self._ks = np.minimum(rule.trials.ks, rule.distances.n_rows).astype(float)

    def prepare(self) -> None:
        self._rule.prepare()

    @property
    def links_per_query(self) -> int:
        return self._rule.links_per_query

    def links(self, queries: np.ndarray) -> Iterator[Links]:
        for whole in self._rule.links(queries):
            links = empty_links(whole.queries, self.n_sums, len(whole.rows))
            _subtract_previous(whole, self._ks, self.distances.n_rows, links)
            yield first_queries(links, len(whole.queries))

    def weights(self, sums: np.ndarray, tallies: np.ndarray) -> np.ndarray:
        return sums.cumsum(axis=0) / self._ks[:, None]


@kernel
def _subtract_previous(whole: Links, ks: np.ndarray, n_rows: int, out: Links) -> None:
    counted, end = np.zeros(n_rows), 0
    for q in range(len(whole.queries)):
        for t in range(len(ks)):
            cell = q * len(ks) + t
            for entry in range(whole.starts[cell], whole.starts[cell + 1]):
                row, wanted = whole.rows[entry], ks[t] * whole.coefficients[entry]
                if abs(wanted - counted[row]) > _ROUNDING * abs(wanted):
                    out.rows[end], out.coefficients[end] = row, wanted - counted[row]
                    counted[row] = wanted
                    end += 1
            out.starts[cell + 1] = end
        for entry in range(out.starts[q * len(ks)], end):
            counted[out.rows[entry]] = 0
