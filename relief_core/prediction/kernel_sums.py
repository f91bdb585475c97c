"""How near two rows are in each feature that the margin search may choose."""

from typing import Any, NamedTuple

import numpy as np

from relief_core.runtime.jit import inlined, kernel
from relief_core.samples.model_matrix import centre
from relief_core.samples.samples import Samples
from relief_core.simd.lanes import (
    WIDTH,
    aligned,
    at_most,
    load,
    minus,
    or_if_nan,
    padded,
    plus,
    splat,
    store,
    times,
)

_FARTHEST = 4.5  # half of a squared diff of three standard deviations: an outlier is only far


class Pool(NamedTuple):
    """A diff is min((a - b)², cap). Its mean over all pairs is 1, which is also what a gap gets."""

    queries: np.ndarray  # queries × features, padded to whole lanes
    rows: np.ndarray
    caps: np.ndarray  # one row
    size: int

    @classmethod
    def of(
        cls, samples: Samples, features: np.ndarray, queries: np.ndarray, rows: np.ndarray
    ) -> "Pool":
        values, nominal = samples.columns(features), samples.nominal[features]
        gaps, centred = np.isnan(values), values.copy()
        centre(centred)
        spreads = np.sqrt(2 * np.square(centred).sum(axis=0) / (~gaps).sum(axis=0).clip(1))
        caps = np.full((1, padded(len(features))), _FARTHEST, np.float32)
        scaled = np.zeros((len(values), caps.size), np.float32)
        scaled[:, : len(features)] = np.where(
            gaps, np.nan, centred / np.where(spreads > 0, spreads, 1)
        )
        for place in np.flatnonzero(nominal):
            known = ~gaps[:, place]
            _, codes, counts = np.unique(
                values[known, place], return_inverse=True, return_counts=True
            )
            scaled[known, place] = codes * _FARTHEST  # so that any two categories reach the cap
            unlike = 1 - np.square(counts / len(values)).sum()
            caps[0, place] = 1 / max(unlike, 1 / _FARTHEST)
        return cls(scaled[queries], scaled[rows], caps, len(features))

    def diffs(self, place: int) -> np.ndarray:
        """Return queries × rows, for one feature."""
        squares = np.square(self.queries[:, place, None] - self.rows[:, place].copy())
        squares[np.isnan(squares)] = 1
        return np.minimum(squares, self.caps[0, place], out=squares)

    def weighted_sums(self, weights: np.ndarray, sharpness: float) -> np.ndarray:
        """Sum weight × exp(-sharpness × diff) over the rows, for a sharpness of at most 1.

        `weights` is queries × sums × rows, with two or more sums. The result is queries × sums ×
        features. To compute each nearness anew is quicker than to fetch it from memory.
        """
        return _weighted_sums(self, weights, sharpness)[..., : self.size]


@kernel
def _weighted_sums(pool: Pool, weights: np.ndarray, sharpness: float) -> np.ndarray:
    (n_queries, n_sums, n_rows), width = weights.shape, pool.caps.size
    sums, rows = np.empty((n_queries * n_sums, width), np.float32), aligned(n_rows)
    for f0 in range(0, width, WIDTH):
        cap = load(pool.caps, 0, f0)
        for row in range(n_rows):
            store(rows, row, 0, load(pool.rows, row, f0))
        for q in range(n_queries):
            own = load(pool.queries, q, f0)
            for s in range(1, n_sums):
                first = other = splat(0)
                for row in range(n_rows):
                    apart = minus(own, load(rows, row, 0))
                    near = _decay(or_if_nan(at_most(times(apart, apart), cap), splat(1)), sharpness)
                    first = plus(first, times(splat(weights[q, 0, row]), near))
                    other = plus(other, times(splat(weights[q, s, row]), near))
                store(sums, q * n_sums, f0, first)
                store(sums, q * n_sums + s, f0, other)
    return sums.reshape(n_queries, n_sums, width)


@inlined
def _decay(x: Any, rate: float) -> Any:
    """exp(-rate × x) up to an exponent of 4.5, as the 32nd power of a series, to four digits."""
    t = -rate / 32
    y = plus(times(x, splat(t**4 / 24)), splat(t**3 / 6))
    y = plus(times(x, y), splat(t**2 / 2))
    y = plus(times(x, y), splat(t))
    y = plus(times(x, y), splat(1))
    for _ in range(5):
        y = times(y, y)
    return y
