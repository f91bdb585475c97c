"""The radius rule: SURF and its relatives are its four switches."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from relief_core.relief.engine.distances import Distances
from relief_core.relief.engine.shortlists import tie_reach
from relief_core.relief.engine.summing import LINKS_AT_ONCE, Rule
from relief_core.relief.engine.trials import Labelling, Trials
from relief_core.runtime.jit import kernel, summing_kernel
from relief_core.simd.lanes import WIDTH
from relief_core.simd.listing import list_at_most
from relief_core.simd.sum_kernels import Links, empty_links, first_queries


class Switches(NamedTuple):
    per_row: bool = False  # the mean and SD are each row's own, not those of all pairs
    dead_band: bool = False  # rows within half an SD of the mean do not count
    soft_edge: bool = False  # a row counts less the nearer it is to the radius
    far_rows: bool = False  # far rows count too, the other way round

    @property
    def scores_likeness(self) -> bool:
        """Whether far rows score by 1 - diff, as they do in every starred variant but SURF*."""
        return self.far_rows and (self.dead_band or self.soft_edge)


class RadiusRule(Rule):
    def __init__(
        self, distances: Distances, trials: Trials, labelling: Labelling, switches: Switches
    ) -> None:
        super().__init__(distances, trials)
        self.labelling, self.switches = labelling, switches
        self._overall = (0.0, 0.0)

    @property
    def links_per_query(self) -> int:
        return self.distances.n_rows // (1 if self.switches.far_rows else 3)

    def prepare(self) -> None:
        super().prepare()
        if not self.switches.per_row:
            self._overall = self.distances.overall

    def links(self, queries: np.ndarray) -> Iterator[Links]:
        distances, slack = self.distances.rows(queries), self.distances.slack
        most = self.distances.n_rows * self.n_sums  # for one query
        capacity = min(max(LINKS_AT_ONCE, most), len(queries) * most)
        while len(queries):
            links = empty_links(queries, self.n_sums, capacity)
            done = _link(distances, self.labelling, self.switches, self._overall, slack, links)
            yield first_queries(links, done)
            queries, distances = queries[done:], distances[done:]


@kernel
def _link(
    distances: np.ndarray,
    labelling: Labelling,
    switches: Switches,
    overall: tuple[float, float],
    slack: float,
    out: Links,
) -> int:
    """Fill `out` while it has room. Returns the queries done."""
    n_rows, n_trials = labelling.query_weights.shape
    near, far = np.empty(n_rows, np.int32), np.empty(n_rows, np.int32)
    edge, far_edge = np.ones(n_rows), np.ones(n_rows)
    marks, end = np.full((1, -(-n_rows // WIDTH) * WIDTH), np.nan, np.float32), 0
    for q, query in enumerate(out.queries):
        row = distances[q]
        mean, sd = _mean_and_sd(row) if switches.per_row else overall
        band = sd / 2 if switches.dead_band else 0.0
        margin = tie_reach(mean, slack) - mean
        n_near = _list_under(row, 1, mean - band - margin, marks, near)
        n_far = _list_under(row, -1, -mean - band - margin, marks, far) if switches.far_rows else 0
        if switches.soft_edge:
            for place in range(n_near):
                edge[place] = np.tanh(2 * (mean - band - row[near[place]]) / sd)
            for place in range(n_far):
                far_edge[place] = np.tanh(2 * (row[far[place]] - mean - band) / sd)
        if end + (n_near + n_far) * n_trials > len(out.rows):
            return q
        for t in range(n_trials):
            query_weight = labelling.query_weights[query, t]
            if query_weight > 0:
                _link_set(near[:n_near], edge, query, labelling, query_weight, out, end)
                end += n_near
                total = _link_set(far[:n_far], far_edge, query, labelling, -query_weight, out, end)
                end += n_far
                # Where far rows score by 1 - diff, the tally is the sum of those ones.
                out.tallies[q, t] = -total if switches.dead_band or switches.soft_edge else 0.0
            out.starts[q * n_trials + t + 1] = end
    return len(out.queries)


@kernel
def _list_under(
    row: np.ndarray, sign: float, limit: float, marks: np.ndarray, out: np.ndarray
) -> int:
    """List the rows whose distance, times the sign, is under the limit. Returns their count."""
    for j in range(len(row)):
        marks[0, j] = 0 if sign * np.float64(row[j]) < limit else 1  # lanes are single precision
    return list_at_most(marks, 0, out)


@summing_kernel
def _mean_and_sd(row: np.ndarray) -> tuple[float, float]:
    count, total, squares = 0, 0.0, 0.0
    for j in range(len(row)):
        distance = row[j]
        known = np.float64(distance) if distance == distance else 0.0
        count += distance == distance
        total += known
        squares += known * known
    return total / count, np.sqrt(max(0.0, squares / count - (total / count) ** 2))


@kernel
def _link_set(
    rows: np.ndarray,
    edge: np.ndarray,
    query: int,
    labelling: Labelling,
    query_weight: float,
    out: Links,
    at: int,
) -> float:
    """Write query_weight × (the mean over misses - that over hits). Return their sum."""
    labels, sizes, priors = labelling.labels, labelling.sizes, labelling.priors
    own, counts = labels[query], np.zeros(len(sizes), np.int64)
    for row in rows:
        counts[np.uint32(labels[np.uint32(row)])] += 1
    factor, misses = np.zeros(len(sizes)), 0.0
    for c in range(len(sizes)):
        if c != own and counts[c]:
            factor[c] = priors[c] / sizes[c]  # 1, unless the classes are balanced
            misses += factor[c] * counts[c]
    for c in range(len(sizes)):
        factor[c] = -query_weight / counts[c] if c == own else query_weight * factor[c] / misses
    linked, coefficients = out.rows[at:], out.coefficients[at:]
    for place in range(len(rows)):
        linked[place] = rows[place]
        coefficients[place] = factor[np.uint32(labels[np.uint32(rows[place])])] * edge[place]
    return query_weight * (int(misses > 0) - int(counts[own] > 0))
