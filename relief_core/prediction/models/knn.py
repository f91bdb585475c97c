"""The one KNN. Rows that tie for the last place share it, so their order never matters."""

from dataclasses import dataclass
from statistics import median
from typing import Self

import numpy as np

from relief_core.prediction.models.base import Model, Options
from relief_core.runtime.jit import inlined, kernel
from relief_core.runtime.threads import one_blas_thread, spans, threaded
from relief_core.samples.targets import Target
from relief_core.samples.targets.measures import Predictions
from relief_core.simd.lanes import WIDTH, bits_at_most, count_bits, load, splat
from relief_core.simd.listing import list_at_most

_CELLS_PER_TASK = 100_000  # distances, which take 800 kB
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
        columns = np.ascontiguousarray(self.rows[:, start:].T)
        lengths = np.einsum("ij,ij->i", head, head)

        def on_block(span: slice) -> np.ndarray:
            own = queries[span, :start]
            so_far = np.zeros((len(own), len(head)))
            if start:
                so_far += np.einsum("ij,ij->i", own, own)[:, None] + lengths - 2 * (own @ head.T)
            rest = np.ascontiguousarray(queries[span, start:])
            return _grow(np.abs(so_far, out=so_far), columns, rest, stops - start, self.targets, k)

        blocks = spans(len(queries), max(8, _CELLS_PER_TASK // len(self.rows)))
        with one_blas_thread():
            return np.concatenate(list(threaded(on_block, blocks)), axis=1)


@kernel
def _grow(
    so_far: np.ndarray,
    columns: np.ndarray,
    queries: np.ndarray,
    stops: np.ndarray,
    targets: np.ndarray,
    k: int,
) -> np.ndarray:
    """Distances add up column by column, so the whole curve costs little more than its end."""
    n_rows = len(targets)
    scores = np.zeros((len(stops), len(queries), targets.shape[1]))
    near = np.empty(n_rows + 1, np.uint32)
    spare = np.empty(n_rows)
    rough = np.full((1, -(-n_rows // WIDTH) * WIDTH), np.nan, np.float32)
    for q in range(len(queries)):
        distances = so_far[q]
        start = 0
        count = k
        last = 0.0
        near[:k] = np.arange(k)
        for point, stop in enumerate(stops):
            for c in range(start, stop):
                column = columns[c]
                own = queries[q, c]
                for j in range(n_rows):
                    distances[j] += (column[j] - own) ** 2
            for j in range(n_rows):
                rough[0, j] = distances[j]
            # The rows that were near a moment ago bound how far the nearest can be now.
            reach = _tightened(rough, k, last, _farthest(distances, near, count))
            start = stop
            count = _list_within(rough, reach, near)
            last = _kth(distances, near, count, k, spare)
            count = _average_nearest(distances, near, count, last, k, targets, scores[point, q])
    return scores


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
def _list_within(rough: np.ndarray, reach: float, near: np.ndarray) -> int:
    """The margin covers what single precision has rounded."""
    return list_at_most(rough, reach + 1e-6 * (reach + 1e-3), near)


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
