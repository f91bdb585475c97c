"""Values as bytes, whose Manhattan distances take a quarter of the time."""

import numpy as np

from relief_core.runtime.jit import kernel
from relief_core.simd.lanes import (
    WIDTH,
    aligned,
    bytes_apart,
    load,
    plus,
    prefetch,
    splat,
    splat_word,
    store,
    whole_plus,
    words_in_turn,
)

STEPS = 254  # from 0 to the largest value. The offset may add another.
_DEPTH = 32  # words of a panel, which stay in the fastest cache


@kernel
def to_bytes(strips: np.ndarray, factor: float, offsets: np.ndarray, out: np.ndarray) -> None:
    for s in range(len(strips)):
        own = offsets[s * WIDTH :]
        for row in range(len(out)):
            values, steps = strips[s, row], out[row, s * WIDTH :]
            for f in range(len(values)):
                steps[f] = np.int32(values[f] * np.float32(factor) + own[f])


@kernel
def write_byte_distances(
    words: np.ndarray, n_words: int, queries: np.ndarray, first: int, stop: int, out: np.ndarray
) -> None:
    """As `add_distances`, but it overwrites, in steps. A word holds eight features."""
    panel, totals = aligned(2 * _DEPTH), aligned(len(queries))
    panel_words = panel.view(np.uint64).reshape(_DEPTH, WIDTH)  # the even rows, then the odd ones
    for j0 in range(first, stop, WIDTH):
        n_lanes = min(WIDTH, stop - j0)
        for w0 in range(0, n_words, _DEPTH):
            depth = min(_DEPTH, n_words - w0)
            for lane in range(n_lanes):
                row, place = np.uint64(j0 + lane), np.uint64(lane % 2 * (WIDTH // 2) + lane // 2)
                for w in range(depth):
                    panel_words[w, place] = words[row, np.uint64(w0 + w)]
            for q in range(len(queries)):
                ahead = min(q + 4, len(queries) - 1)
                if n_words > _DEPTH:
                    prefetch(words, queries[ahead], w0)
                query, even, odd = np.uint64(queries[q]), splat(0), splat(0)
                for w in range(depth):
                    own = splat_word(words[query, np.uint64(w0 + w)])
                    even = whole_plus(even, bytes_apart(load(panel, 2 * w, 0), own))
                    odd = whole_plus(odd, bytes_apart(load(panel, 2 * w + 1, 0), own))
                total = words_in_turn(even, odd)
                if w0:
                    total = plus(total, load(totals, q, 0))
                if w0 + depth < n_words or n_lanes < WIDTH:
                    store(totals, q, 0, total)
                else:
                    prefetch(out, ahead, j0)
                    store(out, q, j0, total)
        if n_lanes < WIDTH:
            out[: len(queries), j0:stop] = totals[:, :n_lanes]
