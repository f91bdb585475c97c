"""The loops that measure distances between rows."""

import numpy as np

from relief_core.runtime.jit import inlined, kernel
from relief_core.simd.blocks import CAP, MEAN_DIFF, UNITS, Block
from relief_core.simd.lanes import (
    WIDTH,
    add_into,
    add_whole_into,
    aligned,
    aligned_doubles,
    apart,
    at_most,
    load,
    plus,
    prefetch,
    splat,
    store,
    times,
    to_whole,
    whole_larger,
    whole_plus,
    whole_sum,
)
from relief_core.simd.sum_kernels import fetch_ahead, lane_diffs, share_to_fetch

# So many features fit one int32 sum of whole units, if it starts in debt.
_DEPTH, _DEBT = 128, UNITS
_AHEAD = np.uint64(12)  # pairs


@kernel
def add_distances(
    block: Block,
    importance: np.ndarray,
    squared: bool,
    queries: np.ndarray,
    first: int,
    stop: int,
    out: np.ndarray,
) -> None:
    """Add the sum of importance × diff to `out[q, j]`, for the rows j from `first` to `stop`.

    Each lane is one row j. An empty `importance` means 1 for every feature.
    """
    simple = not (block.has_gaps or squared or len(importance))
    panel = aligned(WIDTH)
    totals = aligned_doubles(len(queries))
    for j0 in range(first, stop, WIDTH):
        n_lanes = min(WIDTH, stop - j0)
        totals[:] = 0
        for f0 in range(0, block.width, WIDTH):
            strip, depth = block.strips[f0 // WIDTH], min(WIDTH, block.width - f0)
            _transpose(strip[j0 : j0 + n_lanes], depth, panel)
            caps, mean_diffs = block.limits[CAP, f0:], block.limits[MEAN_DIFF, f0:]
            for q in range(len(queries)):
                own = strip[queries[q]]
                if f0 + WIDTH >= block.width:
                    prefetch(out, q, j0)
                else:
                    prefetch(strip, len(strip) + queries[q], 0)
                total = splat(0)
                if simple and not block.has_nominal:
                    for f in range(depth):
                        total = plus(total, apart(load(panel, f, 0), splat(own[f])))
                elif simple:
                    for f in range(depth):
                        diff = apart(load(panel, f, 0), splat(own[f]))
                        total = plus(total, at_most(diff, splat(caps[f])))
                else:
                    for f in range(depth):
                        cap, mean_diff = splat(caps[f]), splat(mean_diffs[f])
                        diff = lane_diffs(load(panel, f, 0), splat(own[f]), cap, mean_diff, squared)
                        factor = importance[block.start + f0 + f] if len(importance) else 1
                        total = plus(total, times(diff, splat(factor)))
                add_into(totals, q, 0, total)
        for q in range(len(queries)):
            target = out[q, j0:]
            for lane in range(n_lanes):
                target[lane] += totals[q, lane]


@kernel
def add_unit_distances(
    block: Block, queries: np.ndarray, first: int, stop: int, out: np.ndarray
) -> None:
    """As `add_distances`, for the usual block: numbers on one scale, by Manhattan distance.

    Σ|a - b| is 2 Σ max(a, b) - Σa - Σb, which takes two instructions for a diff in place of
    three. In floats the subtraction would cancel digits; in whole `UNITS` it is exact.
    """
    n_strips, debt = _DEPTH // WIDTH, to_whole(splat(-_DEBT))
    unit = block.ceiling / UNITS
    units = splat(1 / unit)
    panel, own = aligned(_DEPTH), aligned(2 * n_strips).reshape(2, _DEPTH)
    totals = aligned_doubles(len(queries))
    for j0 in range(first, stop, WIDTH):
        n_lanes = min(WIDTH, stop - j0)
        totals[:] = _DEBT * -(-block.width // _DEPTH)
        for f0 in range(0, block.width, _DEPTH):
            strips, depth = block.strips[f0 // WIDTH :][:n_strips], min(_DEPTH, block.width - f0)
            rows, n_rows = strips.reshape(-1, WIDTH), strips.shape[1]
            for s in range(len(strips)):
                _transpose(strips[s, j0 : j0 + n_lanes], WIDTH, panel[s * WIDTH : (s + 1) * WIDTH])
            for f in range(depth):
                store(panel, f, 0, to_whole(times(load(panel, f, 0), units)))
            for q in range(0, len(queries), 2):
                partner = min(q + 1, len(queries) - 1)
                for s in range(len(strips)):
                    for side, query in enumerate((queries[q], queries[partner])):
                        values = load(rows, s * n_rows + query, 0)
                        store(own, side, s * WIDTH, to_whole(times(values, units)))
                        if f0 + _DEPTH < block.width:
                            prefetch(rows, (s + n_strips) * n_rows + query, 0)
                if f0 + _DEPTH >= block.width:
                    prefetch(out, q, j0)
                    prefetch(out, partner, j0)
                total = second = debt
                for f in range(depth):
                    others = load(panel, f, 0)
                    total = whole_plus(total, whole_larger(others, splat(own[0, f])))
                    second = whole_plus(second, whole_larger(others, splat(own[1, f])))
                add_whole_into(totals, q, 0, total)
                if partner > q:
                    add_whole_into(totals, partner, 0, second)
        sums = block.row_sums[j0:]
        for q in range(len(queries)):
            own_sum = block.row_sums[queries[q]]
            for lane in range(n_lanes):
                distance = (2 * totals[q, lane] - sums[lane] - own_sum) * unit
                out[q, np.uint64(j0 + lane)] += np.float32(distance)


@kernel
def unit_distances_of_pairs(
    block: Block, queries: np.ndarray, starts: np.ndarray, others: np.ndarray
) -> np.ndarray:
    """The very numbers of `add_unit_distances`, for some other rows of each query."""
    n_strips, n_rows, _ = block.strips.shape
    unit = block.ceiling / UNITS
    units, share = splat(1 / unit), share_to_fetch(n_rows, len(queries), len(others))
    totals, last = np.zeros(len(others), np.int64), np.uint64(len(others) - 1)
    for s in range(n_strips):
        strip = block.strips[s]
        for q in range(len(queries)):
            own = load(strip, queries[q], 0)
            fetch_ahead(strip, q, share)
            for pair in range(np.uint64(starts[q]), np.uint64(starts[q + 1])):
                if not share:
                    prefetch(strip, others[min(pair + _AHEAD, last)], 0)
                # Floats that are not negative have the order of their bits.
                larger = whole_larger(own, load(strip, others[pair], 0))
                totals[pair] += whole_sum(to_whole(times(larger, units)))
    distances, sums = np.empty(len(others), np.float32), block.row_sums
    for q, query in enumerate(queries):
        for pair in range(starts[q], starts[q + 1]):
            distances[pair] = (2 * totals[pair] - sums[others[pair]] - sums[query]) * unit
    return distances


@inlined
def _transpose(rows: np.ndarray, depth: int, panel: np.ndarray) -> None:
    if len(rows) < WIDTH:
        panel[:] = 0
    for f in range(depth):
        for lane in range(len(rows)):
            panel[f, lane] = rows[lane, f]


@kernel
def mirror(matrix: np.ndarray, first: int, stop: int) -> None:
    """Copy columns `first` to `stop` of the lower triangle to the upper one."""
    for i0 in range(first, len(matrix), 16):
        for j in range(first, stop):
            for i in range(max(i0, j + 1), min(i0 + 16, len(matrix))):
                matrix[j, i] = matrix[i, j]
