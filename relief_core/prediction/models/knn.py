"""The one KNN. Rows that tie for the last place share it, so their order never matters."""

from dataclasses import dataclass
from statistics import median
from typing import Self

import numpy as np

from relief_core.prediction.models.base import Model, Options
from relief_core.runtime.jit import inlined, kernel, summing_kernel
from relief_core.runtime.threads import one_blas_thread, spans, threaded
from relief_core.samples.targets import Target
from relief_core.samples.targets.measures import Predictions
from relief_core.simd.lanes import (
    WIDTH,
    aligned,
    bits_at_most,
    count_bits,
    load,
    minus,
    plus,
    splat,
    store,
    times,
)
from relief_core.simd.listing import list_at_most

_CELLS_PER_TASK = 500_000  # distances
_MOST_ADDED_SINGLY = 32  # columns; more are added up by one matrix product
_MOST_HALVINGS = 10  # ties can keep a bisection from ever reaching k rows
_ROUNDING = 1e-10  # relative; distances that are closer than this tie
_FARTHEST = 1e12  # standard deviations, so that no distance overflows


def suited_k(target: Target) -> int:
    """Return an odd k near √(rows / 2), at least 3 and at most half of the median class."""
    usual_class = median(filter(None, np.bincount(target.strata).tolist()))
    return max(3, int(min(np.sqrt(len(target.values) / 2), usual_class / 2)) | 1)


@dataclass(frozen=True, eq=False)
class KNN(Model):
    rows: np.ndarray
    targets: np.ndarray  # their `Target.matrix`
    k: int

    name = "knn"
    in_panels = True
    has_quick_path = True

    @classmethod
    def label(cls, target: Target, options: Options | None = None) -> str:
        kind = "KNN" if options is None else f"{options.n_neighbors or suited_k(target)}-NN"
        return f"{kind} regression" if target.is_quantity else kind

    @classmethod
    def fit(cls, X: np.ndarray, target: Target, options: Options) -> Self:
        return cls(X, target.matrix, options.n_neighbors or suited_k(target))

    def predict_scores(self, X: np.ndarray) -> np.ndarray:
        return self.growing_scores(X, np.array([X.shape[1]]))[0]

    @classmethod
    def path(
        cls,
        X: np.ndarray,
        target: Target,
        options: Options,
        new: np.ndarray,
        stops: np.ndarray,
        class_weights: np.ndarray,
    ) -> Predictions:
        scores = cls.fit(X, target, options).growing_scores(new, stops)
        return Predictions(target.calls(scores * class_weights), scores)

    @classmethod
    def floors(cls, target: Target, options: Options) -> np.ndarray:
        """Smooth the votes by one more neighbour, which is split among the classes by size."""
        return target.matrix.mean(axis=0) / (options.n_neighbors or suited_k(target)) + 1e-300

    def is_whole(self, n_columns: int, n_outputs: int) -> bool:
        n = len(self.rows)
        return (self.rows.shape, self.targets.shape) == ((n, n_columns), (n, n_outputs)) and (
            self.k > 0
        )

    def growing_scores(self, queries: np.ndarray, stops: np.ndarray) -> np.ndarray:
        """Return the neighbours' mean target, by the columns up to each stop."""
        queries = queries.clip(-_FARTHEST, _FARTHEST)
        k = min(self.k, len(self.rows))
        start = stops[0] if stops[0] > _MOST_ADDED_SINGLY else 0
        head = self.rows[:, :start]
        lengths = np.einsum("ij,ij->i", head, head)
        rest = np.ascontiguousarray(self.rows[:, start:])
        panels = _in_panels(rest)

        def on_block(span: slice) -> np.ndarray:
            own = queries[span, :start]
            heads = np.empty((len(own), 0))
            if start:
                heads = np.einsum("ij,ij->i", own, own)[:, None] + lengths - 2 * (own @ head.T)
            own = np.ascontiguousarray(queries[span, start:])
            return _grow(np.abs(heads), rest, panels, own, stops - start, self.targets, k)

        blocks = spans(len(queries), max(8, _CELLS_PER_TASK // len(self.rows)))
        with one_blas_thread():
            return np.concatenate(list(threaded(on_block, blocks)), axis=1)


def _in_panels(rows: np.ndarray) -> np.ndarray:
    """Return runs of rows × columns × lanes, in single precision."""
    whole = np.vstack([rows, np.zeros((-len(rows) % WIDTH, rows.shape[1]))])
    shape = len(whole) // WIDTH, rows.shape[1], WIDTH
    panels = aligned(shape[0] * shape[1]).reshape(shape)
    panels[:] = whole.reshape(shape[0], WIDTH, shape[1]).transpose(0, 2, 1)
    return panels


@kernel
def _grow(
    heads: np.ndarray,
    rows: np.ndarray,
    panels: np.ndarray,
    queries: np.ndarray,
    stops: np.ndarray,
    targets: np.ndarray,
    k: int,
) -> np.ndarray:
    """Distances add up column by column, so the whole curve costs little more than its end.

    Single precision finds the candidates, and only those are measured exactly. `heads` holds the
    distances by any earlier columns.
    """
    scores = np.zeros((len(stops), len(queries), targets.shape[1]))
    near = np.empty(len(rows) + 1, np.uint32)
    distances, spare = np.empty(len(rows)), np.empty(len(rows))
    rough = aligned(len(panels)).reshape(1, -1)
    for q, own in enumerate(queries):
        for j in range(rough.size):
            rough[0, j] = 0 if j < len(rows) else np.nan
        for j in range(heads.shape[1]):
            rough[0, j] = heads[q, j]
        for j in range(k):
            near[j] = j
        start, count, last = 0, k, 0.0
        for point, stop in enumerate(stops):
            for run, panel in enumerate(panels):
                total = load(rough, 0, run * WIDTH)
                for c in range(start, stop):
                    diff = minus(load(panel, c, 0), splat(own[c]))
                    total = plus(total, times(diff, diff))
                store(rough, 0, run * WIDTH, total)
            # The rows that were near a moment ago bound how far the nearest can be now.
            reach = _tightened(rough, k, last, _farthest(rough[0], near, count))
            start = stop
            count = _list_within(rough, reach, own[:stop], near)
            _measure(own[:stop], rows, heads[q], near[:count], distances)
            last = _kth(distances, near, count, k, spare)
            count = _average_nearest(distances, near, count, last, k, targets, scores[point, q])
    return scores


@summing_kernel
def _measure(
    query: np.ndarray, rows: np.ndarray, heads: np.ndarray, chosen: np.ndarray, out: np.ndarray
) -> None:
    for row in chosen:
        total = heads[row] if len(heads) else 0.0
        for c in range(len(query)):
            total += (rows[row, c] - query[c]) ** 2
        out[row] = total


@inlined
def _farthest(distances: np.ndarray, rows: np.ndarray, count: int) -> float:
    farthest = 0.0
    for place in range(count):
        farthest = max(farthest, distances[rows[place]])
    return farthest


@inlined
def _tightened(rough: np.ndarray, k: int, low: float, high: float) -> float:
    """Halve the range until few more than k rows lie within its upper end."""
    for _ in range(_MOST_HALVINGS):
        middle = (low + high) / 2
        count = np.uint64(0)
        for first in range(0, rough.shape[1], WIDTH):
            count += count_bits(bits_at_most(load(rough, 0, first), splat(middle)))
        if count >= k:
            high = middle
        else:
            low = middle
        if k <= count <= k + k // 4 + 2:
            break
    return high


@inlined
def _list_within(rough: np.ndarray, reach: float, query: np.ndarray, near: np.ndarray) -> int:
    """The margin covers what single precision has rounded, in the values and in their sums."""
    size = reach + 1e-3
    for value in query:
        size += reach + value**2
    return list_at_most(rough, reach + 1e-6 * size, near)


@kernel
def _kth(distances: np.ndarray, rows: np.ndarray, count: int, k: int, spare: np.ndarray) -> float:
    """Return the k-th smallest distance among the first rows, by a quickselect without branches."""
    for place in range(count):
        spare[place] = distances[rows[place]]
    while True:
        first = spare[0]
        middle = spare[count // 2]
        last = spare[count - 1]
        pivot = max(min(first, middle), min(max(first, middle), last))
        below = up_to = 0
        for place in range(count):
            below += spare[place] < pivot
            up_to += spare[place] <= pivot
        if below < k <= up_to:
            return pivot
        sign = 1.0 if k <= below else -1.0
        kept = 0
        for place in range(count):
            spare[np.uint32(kept)] = value = spare[place]
            kept += sign * value < sign * pivot
        count = kept
        k = k if k <= below else k - up_to


@inlined
def _average_nearest(
    distances: np.ndarray,
    near: np.ndarray,
    count: int,
    last: float,
    k: int,
    targets: np.ndarray,
    out: np.ndarray,
) -> int:
    """Add up the nearest rows' targets. Leave only those rows in `near`, and return how many."""
    slack = _ROUNDING * (last + 1)
    kept = 0
    n_sure = 0
    for place in range(count):
        near[np.uint32(kept)] = row = near[place]
        kept += distances[row] <= last + slack
        n_sure += distances[row] < last - slack
    tied_share = (k - n_sure) / (kept - n_sure)
    for place in range(kept):
        share = (1.0 if distances[near[place]] < last - slack else tied_share) / k
        for label in range(len(out)):
            out[label] += share * targets[near[place], label]
    return kept
