"""Genotypes and yes/no columns as two bits a value, whose distances are counts of bits.

A value becomes a level from 0 to 3: a category's code, or twice a number that is 0, ½ or 1. The
levels are written in Gray code, so that two numbers differ in one bit for each half between them.
"""

import numpy as np

from relief_core.runtime.jit import inlined, kernel
from relief_core.simd.blocks import CAP, Block
from relief_core.simd.lanes import (
    WIDTH,
    add_whole_into,
    aligned,
    aligned_doubles,
    at_most,
    bits_at_most,
    in_both,
    in_either,
    in_one,
    load,
    splat,
    times,
    whole_count,
    whole_plus,
)

_WORD = 32  # features
_DEPTH = 32  # words of a panel, which stay in the fastest cache
_ALL = np.uint64(2**WIDTH - 1)
NO_PLANES = np.empty((0, 0, WIDTH), np.float32)


@kernel
def pack(strips: np.ndarray, limits: np.ndarray) -> np.ndarray:
    """Return panels × planes × lanes, or no panels if a value is not one of the levels.

    Each lane is one row, and each word of features has two planes in turn. A last panel marks the
    nominal features in its first lane.
    """
    n_strips, n_rows, _ = strips.shape
    n_panels, n_planes = -(-n_rows // WIDTH) + 1, 2 * n_strips * WIDTH // _WORD
    planes = aligned(n_panels * n_planes).reshape(n_panels, n_planes, WIDTH)
    words = planes.view(np.uint32)
    for s in range(n_strips):
        cap = load(limits, CAP, s * WIDTH)
        nominal, factor = bits_at_most(cap, splat(1)), at_most(cap, splat(2))
        _write(nominal, nominal, s, 0, words[-1])
        for row in range(n_rows):
            level = times(load(strips[s], row, 0), factor)
            one, two, three = _is(level, 1), _is(level, 2), _is(level, 3) & nominal
            if _is(level, 0) | one | two | three != _ALL:
                return planes[:0]
            _write(one | two, two | three, s, row % WIDTH, words[row // WIDTH])
    return planes


@inlined
def _is(level: np.ndarray, wanted: int) -> np.uint64:
    return bits_at_most(level, splat(wanted)) & bits_at_most(splat(wanted), level)


@inlined
def _write(low: np.uint64, high: np.uint64, strip: int, lane: int, panel: np.ndarray) -> None:
    for part in range(WIDTH // _WORD):
        plane, shift = 2 * (strip * WIDTH // _WORD + part), np.uint64(part * _WORD)
        panel[plane, lane], panel[plane + 1, lane] = low >> shift, high >> shift


@kernel
def add_bit_distances(
    block: Block, queries: np.ndarray, first: int, stop: int, out: np.ndarray
) -> None:
    """As `add_distances`, by Manhattan distance. `first` is a multiple of `WIDTH`."""
    planes, nominal = block.planes, block.planes[-1]
    halves = aligned_doubles(len(queries))
    for j0 in range(first, stop, WIDTH):
        panel, halves[:] = planes[j0 // WIDTH], 0
        for start in range(0, len(panel), 2 * _DEPTH):
            for q in range(len(queries)):
                own, lane, total = planes[queries[q] // WIDTH], queries[q] % WIDTH, splat(0)
                for p in range(start, min(start + 2 * _DEPTH, len(panel)), 2):
                    low = in_one(load(panel, p, 0), splat(own[p, lane]))
                    high = in_one(load(panel, p + 1, 0), splat(own[p + 1, lane]))
                    # Categories that differ in either bit count as differing in both.
                    mask = splat(nominal[p, 0])
                    total = whole_plus(total, whole_count(in_either(low, in_both(high, mask))))
                    total = whole_plus(total, whole_count(in_either(high, in_both(low, mask))))
                add_whole_into(halves, q, 0, total)
        for q in range(len(queries)):
            for lane in range(min(WIDTH, stop - j0)):
                out[q, np.uint64(j0 + lane)] += np.float32(halves[q, lane] / 2)
