"""The k-nearest rules: Relief and ReliefF for classes, RReliefF for other targets."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from relief_core.relief.engine.distances import Distances
from relief_core.relief.engine.search import Search
from relief_core.relief.engine.shortlists import Shortlists, tie_reach
from relief_core.relief.engine.summing import LINKS_AT_ONCE, Rule
from relief_core.relief.engine.trials import Labelling, Trials
from relief_core.runtime.jit import inlined, kernel
from relief_core.samples.samples import Samples
from relief_core.simd.sum_kernels import Links, empty_links, first_queries


class _NeighbourWeights(NamedTuple):
    ks: np.ndarray  # for each trial
    cumulative: np.ndarray  # how much the first j places count together
    pooled: bool
    slack: float


class _Ties(NamedTuple):
    """A tie is the rows of one class at one distance. They share its places equally."""

    of_entry: np.ndarray
    classes: np.ndarray
    places: np.ndarray  # how many rows of its class are nearer
    sizes: np.ndarray


class NearestRule(Rule):
    """Hits count against a feature. Misses count for it, each class by its prior.

    With `pooled`, all other classes are one class of misses.
    """

    def __init__(
        self,
        distances: Distances,
        trials: Trials,
        labelling: Labelling,
        sigma: float | None = None,
        pooled: bool = False,
        search: type[Search] = Search,
    ) -> None:
        super().__init__(distances, trials)
        n = distances.n_rows
        self.labelling, self._pooled = labelling, pooled
        self._capacity = max(LINKS_AT_ONCE, n * len(trials))
        self._ks = np.full(len(trials), np.minimum(trials.ks, n), np.int64)
        k = int(self._ks.max())
        by_place = np.ones(k) if sigma is None else np.exp(-((np.arange(k) / sigma) ** 2))
        self._cumulative = np.concatenate([[0], np.cumsum(by_place)])
        self._search = search(distances, labelling.labels, k)

    def prepare(self) -> None:
        self._search.expect(len(self.trials.queries))

    @property
    def links_per_query(self) -> int:
        mean_k = sum(self._ks.tolist()) / len(self._ks)
        return int(sum(min(size, mean_k) for size in self.labelling.sizes.tolist()))

    def links(self, queries: np.ndarray) -> Iterator[Links]:
        lists = self._search.nearest(queries)
        neighbour_weights = _NeighbourWeights(
            self._ks, self._cumulative, self._pooled, self.distances.slack
        )
        capacity = min(self._capacity, len(lists.rows) * len(self._ks))
        while len(queries):
            links = empty_links(queries, len(self._ks), capacity)
            done = _link(lists, self.labelling, neighbour_weights, links)
            yield first_queries(links, done)
            queries, lists = queries[done:], lists._replace(starts=lists.starts[done:])


class RegressionRule(Rule):
    """RReliefF. Its sums are N_a for each trial, and then N_ta for each."""

    def __init__(
        self, distances: Distances, trials: Trials, samples: Samples, sigma: float | None
    ) -> None:
        super().__init__(distances, trials)
        n = samples.n_rows
        shares = trials.draws / trials.draws.sum(axis=1, keepdims=True)
        query_weights = np.broadcast_to(shares, (len(trials), n))
        # Every neighbour is a hit, so its sign is undone.
        one_class = Labelling(
            np.zeros(n, np.int32),
            np.array(-query_weights.T, np.float32, order="C"),
            np.array([n]),
            np.ones(1),
        )
        self._neighbours = NearestRule(distances, trials, one_class, sigma)
        matrix = samples.target.matrix
        extent = np.ptp(matrix, axis=0)
        self._target = (matrix - matrix.min(axis=0)) / np.where(extent > 0, extent, 1)
        self.n_sums = 2 * len(trials)

    def prepare(self) -> None:
        self._neighbours.prepare()

    @property
    def links_per_query(self) -> int:
        return self._neighbours.links_per_query

    def links(self, queries: np.ndarray) -> Iterator[Links]:
        for plain in self._neighbours.links(queries):
            links = empty_links(plain.queries, self.n_sums, 2 * len(plain.rows))
            _weigh_by_target(plain, self._target, links)
            yield links

    def weights(self, sums: np.ndarray, tallies: np.ndarray) -> np.ndarray:
        n_a, n_ta = np.split(sums, 2)
        for_unlike, for_alike = self.factors(tallies)
        return n_ta * for_unlike[:, None] - (n_a - n_ta) * for_alike[:, None]

    def factors(self, tallies: np.ndarray) -> np.ndarray:
        """1 / N_t and 1 / (m - N_t) for each trial, or 0 where there is no such pair."""
        m, n_t = np.split(tallies, 2)
        totals = np.array([n_t, m - n_t])
        return np.divide(1, totals, out=np.zeros_like(totals), where=totals > 1e-9)


@kernel
def _link(
    lists: Shortlists, labelling: Labelling, neighbour_weights: _NeighbourWeights, out: Links
) -> int:
    """Fill `out` while it has room, and return how many queries are done."""
    labels, query_weights, _, priors = labelling
    n_rows, n_trials = query_weights.shape
    n_classes = 2 if neighbour_weights.pooled else len(priors)
    n_neighbours, factors = np.empty(n_classes, np.int64), np.empty(n_classes)
    reach, open_tie = np.empty(n_classes), np.empty(n_classes, np.uint32)
    memory = np.empty((4, n_rows), np.uint32)
    ties, end = _Ties(memory[0], memory[1], memory[2], memory[3]), 0
    for q, query in enumerate(out.queries):
        first, stop = lists.starts[q], lists.starts[q + 1]
        if end + (stop - first) * n_trials > len(out.rows):
            return q
        for t in range(n_trials):
            k, count = neighbour_weights.ks[t], 0
            n_neighbours[:], reach[:] = 0, -1.0
            for place in range(
                np.uint64(first), np.uint64(stop if query_weights[query, t] else first)
            ):
                row, distance = lists.rows[place], lists.distances[place]
                kind = np.uint32(labels[np.uint32(row)])
                kind = np.uint32(kind != labels[query]) if neighbour_weights.pooled else kind
                if distance <= reach[kind]:
                    ties.sizes[open_tie[kind]] += 1
                elif n_neighbours[kind] < k:
                    open_tie[kind], reach[kind] = (
                        count,
                        tie_reach(distance, neighbour_weights.slack),
                    )
                    ties.classes[count], ties.places[count], ties.sizes[count] = (
                        kind,
                        n_neighbours[kind],
                        1,
                    )
                else:
                    continue
                out.rows[end + count], ties.of_entry[count] = row, open_tie[kind]
                n_neighbours[kind] += 1
                count += 1
            _class_factors(labels[query], priors, n_neighbours, k, neighbour_weights, factors)
            for entry in range(count):
                tie = ties.of_entry[entry]
                share = _share_of_tie(
                    ties.places[tie], ties.sizes[tie], k, neighbour_weights.cumulative
                )
                out.coefficients[end + entry] = (
                    query_weights[query, t] * factors[ties.classes[tie]] * share
                )
            end += count
            out.starts[q * n_trials + t + 1] = end
    return len(out.queries)


@inlined
def _class_factors(
    label: int,
    priors: np.ndarray,
    n_neighbours: np.ndarray,
    k: int,
    neighbour_weights: _NeighbourWeights,
    out: np.ndarray,
) -> None:
    """Scale the hits to a total of -1, and the misses to 1, split by their classes' priors."""
    own, misses = 0 if neighbour_weights.pooled else label, 0.0
    for c in range(len(out)):
        out[c] = (1.0 if neighbour_weights.pooled else priors[c]) * (
            c != own and n_neighbours[c] > 0
        )
        misses += out[c]
    for c in range(len(out)):
        out[c] = (-1.0 if c == own else out[c] / misses) / neighbour_weights.cumulative[
            min(k, n_neighbours[c])
        ]


@inlined
def _share_of_tie(place: int, size: int, k: int, cumulative: np.ndarray) -> float:
    return (cumulative[np.uint32(min(k, int(place + size)))] - cumulative[place]) / size


@kernel
def _weigh_by_target(plain: Links, target: np.ndarray, out: Links) -> None:
    """Copy the plain links, and then repeat them, times the target's diff."""
    n_trials, end = plain.tallies.shape[1], 0
    for q, query in enumerate(plain.queries):
        for s in range(2 * n_trials):
            source = q * n_trials + s % n_trials
            for entry in range(plain.starts[source], plain.starts[source + 1]):
                row, diff = plain.rows[entry], 1.0 * (s < n_trials)
                for label in range(target.shape[1] if s >= n_trials else 0):
                    diff += abs(target[query, label] - target[row, label]) / target.shape[1]
                out.rows[end], out.coefficients[end] = row, plain.coefficients[entry] * diff
                out.tallies[q, s] += out.coefficients[end]
                end += 1
            out.starts[q * 2 * n_trials + s + 1] = end
