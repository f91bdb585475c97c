"""The graph of each row's nearest rows, and on it the statistic that `among.py` defines."""

from typing import NamedTuple

import numpy as np

from relief_core.relief.engine.search import Search
from relief_core.relief.engine.shortlists import Shortlists, tie_reach
from relief_core.relief.estimators import ReliefBase
from relief_core.runtime.jit import inlined, kernel
from relief_core.runtime.threads import spans, threaded
from relief_core.samples.samples import Samples
from relief_core.selection.chance.closeness import closeness_and_sums
from relief_core.selection.chance.moments import Traces
from relief_core.selection.chance.ranks import Ranks
from relief_core.selection.chance.variance_inflation import inflation, weight_parts

MOST_LINKS = 100_000  # more add little power, and cost time in every permutation
_FEWEST_NEIGHBOURS = 20  # with fewer, the test misses interactions that are plain with more
_TRIANGLES_PER_PAIR = 2  # they serve only the skew, for which a sample is close enough


def neighbourhood_size(variant: ReliefBase, n_rows: int) -> int:
    """Follow the variant's own, within the limits above and up to half of the rows."""
    n_queries = min(variant.n_queries or n_rows, n_rows)
    size = max(_FEWEST_NEIGHBOURS, min(variant.neighbourhood_size(n_rows), MOST_LINKS // n_queries))
    return max(1, min(size + size % 2, n_rows // 2))


class Graph(NamedTuple):
    """Rows are in `Samples.row_order`."""

    pairs: np.ndarray  # pairs × 2 rows, each pair once
    links: np.ndarray  # queries × neighbours: places in `pairs`, or -1
    triangles: np.ndarray  # triangles × 3 places in `pairs`: an even sample, if they are many
    thinning: int  # how many triangles each stands for

    @classmethod
    def of(cls, variant: ReliefBase, samples: Samples, row_order: np.ndarray) -> "Graph":
        n = len(row_order)
        places = np.argsort(row_order)
        distances = variant.geometry(samples)[1]
        size = neighbourhood_size(variant, n)
        n_queries = variant.n_queries or n
        queries = np.sort(row_order[: min(n_queries, MOST_LINKS // size)])
        search = Search(distances, np.zeros(n, np.int32), size)
        search.expect(len(queries))

        def nearest(span: slice) -> np.ndarray:
            lists = search.nearest(queries[span])
            return _exactly(size, lists, places[queries[span]], places, distances.slack)

        batches = spans(len(queries), distances.batch_size)
        neighbours = np.vstack(list(threaded(nearest, batches, distances.n_jobs)))
        # In `row_order`, so that not even rounding depends on the order of the file.
        neighbours = np.sort(neighbours[np.argsort(places[queries])])
        own = np.arange(len(neighbours))[:, None]
        keys = np.minimum(own, neighbours) * n + np.maximum(own, neighbours)
        links = np.full(neighbours.shape, -1)
        keys, links[neighbours >= 0] = np.unique(keys[neighbours >= 0], return_inverse=True)
        pairs = np.column_stack(np.divmod(keys, n))
        return cls(pairs, links, *_triangles(pairs, n))

    def likeness(self, targets: np.ndarray) -> np.ndarray:
        """Return pairs × labellings: how alike the targets of the two rows are."""
        return _products(self.pairs, targets)

    def variance_parts(self, targets: np.ndarray) -> np.ndarray:
        return weight_parts(self.pairs, self.links, self.likeness(targets), len(targets))

    def statistic(
        self,
        all_ranks: Ranks,
        likeness: np.ndarray,
        features: np.ndarray,
        parts: np.ndarray | None = None,
    ) -> tuple[Traces, np.ndarray]:
        """Return these features' traces, and their statistic as features × labellings.

        With `variance_parts`, the first labelling's statistic is divided by its inflation.
        """
        ranks = all_ranks.of(features)
        width = len(features)
        n = len(all_ranks.row_order)
        scale = np.where(all_ranks.nominal[features], 1, 1 / n).astype(np.float32)
        closeness, sums = closeness_and_sums(ranks, scale, self.pairs, self.links, self.triangles)
        statistics = (closeness.transpose(0, 2, 1) @ likeness).reshape(-1, likeness.shape[1])
        if parts is not None:
            statistics[:width, 0] /= inflation(parts, ranks, all_ranks.nominal[features])
        squares, cubes, around, u2, u3, uq, uau = sums[:, :width]
        # The sums of the matrix after its rows and columns are centred, where u is a row's mean.
        traces = Traces(
            t1=np.zeros(len(ranks)),
            t2=squares - 2 * n * u2,
            t3=self.thinning * around - 3 * n * uau,
            d2=4 * u2,
            d3=-8 * u3,
            cubes=cubes - 6 * uq + 4 * n * u3 + 6 * uau,
            r=2 * n * u3 - 2 * uq + 4 * uau,
            b=4 * uau,
        )
        return traces, statistics[:width]


@kernel
def _exactly(
    size: int, lists: Shortlists, own: np.ndarray, places: np.ndarray, slack: float
) -> np.ndarray:
    """Keep `size` neighbours of each query. A hash breaks ties for the last place."""
    neighbours = np.full((len(own), size), -1, np.int64)
    for q in range(len(own)):
        first = lists.starts[q]
        stop = lists.starts[q + 1]
        n_sure = min(size, stop - first)
        last_taken = -1.0
        if stop - first > size:
            n_sure = 0
            farthest = lists.distances[first + size - 1]
            while tie_reach(lists.distances[first + n_sure], slack) < farthest:
                n_sure += 1
        for place in range(n_sure):
            neighbours[q, place] = places[lists.rows[first + place]]
        for place in range(n_sure, min(size, stop - first)):
            lowest = np.inf
            for tied in range(first + n_sure, stop):
                priority = _tie_break_hash(own[q], places[lists.rows[tied]])
                if last_taken < priority < lowest:
                    lowest = priority
                    neighbours[q, place] = places[lists.rows[tied]]
            last_taken = lowest
    return neighbours


@inlined
def _tie_break_hash(query: int, row: int) -> float:
    mixed = np.uint64(query * 2**24 + row + 1) * np.uint64(0x9E3779B97F4A7C15)
    return float((mixed ^ mixed >> np.uint64(29)) * np.uint64(0xBF58476D1CE4E5B9))


def _triangles(pairs: np.ndarray, n_rows: int) -> tuple[np.ndarray, int]:
    starts = np.searchsorted(pairs[:, 0], np.arange(n_rows + 1))
    count = _list_triangles(pairs, starts, 1, np.empty((0, 3), np.int64))
    thinning = count // (_TRIANGLES_PER_PAIR * len(pairs) + 1000) + 1
    triangles = np.empty((count // thinning, 3), np.int64)
    _list_triangles(pairs, starts, thinning, triangles)
    return triangles, thinning


@kernel
def _list_triangles(pairs: np.ndarray, starts: np.ndarray, thinning: int, out: np.ndarray) -> int:
    """Write every so many to `out`, while it has room. Return how many there are."""
    pair_with = np.full(len(starts), -1)
    count = 0
    written = 0
    due = thinning
    for row in range(len(starts) - 1):
        for first in range(starts[row], starts[row + 1]):
            pair_with[pairs[first, 1]] = first
        for first in range(starts[row], starts[row + 1]):
            for second in range(starts[pairs[first, 1]], starts[pairs[first, 1] + 1]):
                third = pair_with[np.uint64(pairs[second, 1])]
                count += third >= starts[row]
                if count == due and written < len(out):
                    out[written, 0] = first
                    out[written, 1] = second
                    out[written, 2] = third
                    written = written + 1
                    due = due + thinning
    return count


@kernel
def _products(pairs: np.ndarray, targets: np.ndarray) -> np.ndarray:
    products = np.zeros((len(pairs), targets.shape[2]), np.float32)
    for pair in range(len(pairs)):
        out = products[pair]
        for column in range(targets.shape[1]):
            own = targets[pairs[pair, 0], column]
            other = targets[pairs[pair, 1], column]
            for s in range(len(out)):
                out[s] += 2 * own[s] * other[s]  # the pair stands on both sides of the diagonal
    return products
