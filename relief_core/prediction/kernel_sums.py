"""How near two rows are in each feature that the margin search may choose."""

from typing import Any, NamedTuple

import numpy as np

from relief_core.runtime.jit import inlined, kernel
from relief_core.samples.model_matrix import centre
from relief_core.samples.samples import Samples
from relief_core.simd.lanes import (
    WIDTH,
    at_most,
    load,
    minus,
    or_if_nan,
    padded,
    plus,
    splat,
    times,
    total,
)

_FARTHEST = 4.5  # half of a squared diff of three standard deviations: an outlier is only far


class ScaledFeatures(NamedTuple):
    """A diff is min((a - b)², cap). Its mean over all pairs is 1, which is also what a gap gets."""

    queries: np.ndarray  # features × queries
    rows: np.ndarray  # features × rows, padded to whole lanes
    caps: np.ndarray

    @classmethod
    def of(
        cls, samples: Samples, features: np.ndarray, queries: np.ndarray, rows: np.ndarray
    ) -> "ScaledFeatures":
        values = samples.columns(features)
        nominal = samples.nominal[features]
        gaps = np.isnan(values)
        centred = values.copy()
        centre(centred)
        spreads = np.sqrt(2 * np.square(centred).sum(axis=0) / (~gaps).sum(axis=0).clip(1))
        caps = np.full(len(features), _FARTHEST, np.float32)
        scaled = np.where(gaps, np.nan, centred / np.where(spreads > 0, spreads, 1))
        for place in np.flatnonzero(nominal):
            known = ~gaps[:, place]
            _, codes, counts = np.unique(
                values[known, place], return_inverse=True, return_counts=True
            )
            scaled[known, place] = codes * _FARTHEST  # so that any two categories reach the cap
            unlike = 1 - np.square(counts / len(values)).sum()
            caps[place] = 1 / max(unlike, 1 / _FARTHEST)
        return cls(
            np.ascontiguousarray(scaled[queries].T, np.float32), in_lanes(scaled[rows].T), caps
        )

    def diffs(self, place: int) -> np.ndarray:
        """Return queries × padded rows, for one feature."""
        squares = np.square(self.queries[place, :, None] - self.rows[place])
        squares[np.isnan(squares)] = 1
        return np.minimum(squares, self.caps[place], out=squares)


def in_lanes(values: np.ndarray) -> np.ndarray:
    """Pad the last axis with zeros."""
    out = np.zeros((*values.shape[:-1], padded(values.shape[-1])), np.float32)
    out[..., : values.shape[-1]] = values
    return out


@kernel
def nearness_sums(
    features: ScaledFeatures, places: np.ndarray, weights: np.ndarray, sharpness: float
) -> np.ndarray:
    """Sum weight × exp(-sharpness × diff) over the rows, for a sharpness of at most 1.

    `weights` is queries × sums × padded rows, with two or more sums. The result is queries × sums ×
    places. To compute each nearness anew is quicker than to fetch it from memory.
    """
    sums = np.empty((len(weights), weights.shape[1], len(places)), np.float32)
    for q in range(len(weights)):
        of_query = weights[q]
        for place, f in enumerate(places):
            own = splat(features.queries[f, q])
            cap = splat(features.caps[f])
            for s in range(1, len(of_query)):
                first = other = splat(0)
                for row in range(0, weights.shape[2], WIDTH):
                    apart = minus(own, load(features.rows, f, row))
                    near = _decay(or_if_nan(at_most(times(apart, apart), cap), splat(1)), sharpness)
                    first = plus(first, times(load(of_query, 0, row), near))
                    other = plus(other, times(load(of_query, s, row), near))
                sums[q, 0, place] = total(first)
                sums[q, s, place] = total(other)
    return sums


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
