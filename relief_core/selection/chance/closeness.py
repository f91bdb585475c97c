"""The loops of the test among neighbours. Each lane is one feature.

A feature's matrix A has an entry for each pair of neighbours: by how much their diff is below the
mean of the query's diffs.
"""

import numpy as np

from relief_core.runtime.jit import inlined, kernel
from relief_core.simd.lanes import (
    WIDTH,
    add_into,
    aligned,
    apart,
    at_most,
    load,
    minus,
    or_if_nan,
    over,
    plus,
    splat,
    store,
    times,
)


@kernel
def closeness_and_sums(
    ranks: np.ndarray,
    scale: np.ndarray,
    pairs: np.ndarray,
    links: np.ndarray,
    triangles: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Return A as strips × pairs × lanes, and seven sums of it.

    With u for the rows' means and q for their sums of squares, those are ΣA², ΣA³, trace(A³),
    Σu², Σu³, u · q and u A u.
    """
    width, n_rows = ranks.shape
    n_strips = -(-len(ranks) // WIDTH)
    closeness = aligned(n_strips * len(pairs)).reshape(n_strips, len(pairs), WIDTH)
    sums = np.zeros((7, n_strips * WIDTH))
    rows = aligned(n_rows)
    means = aligned(n_rows)
    diffs = aligned(links.shape[1])
    for strip in range(n_strips):
        first = strip * WIDTH
        a = closeness[strip]
        rows[:] = 0
        for lane in range(min(WIDTH, width - first)):
            for row in range(n_rows):
                rows[row, lane] = ranks[first + lane, row] * scale[first + lane]
        a[:] = 0
        means[:] = 0
        for query in range(len(links)):
            _add_query(rows, pairs, links, query, diffs, a, means)
        _sum_up(a, means, pairs, triangles, sums, first)
    return closeness, sums


@inlined
def _add_query(
    rows: np.ndarray,
    pairs: np.ndarray,
    links: np.ndarray,
    query: int,
    diffs: np.ndarray,
    a: np.ndarray,
    means: np.ndarray,
) -> None:
    """Scaled ranks span less than 1, and categories lie 1 or more apart. A gap adds nothing.

    A query's entries add up to 0, so only its neighbours' rows of A change their means.
    """
    zero = splat(0)
    one = splat(1)
    own = load(rows, query, 0)
    total = count = zero
    for place in range(links.shape[1]):
        pair = links[query, place]
        if pair >= 0:
            diff = at_most(apart(own, load(rows, pairs[pair, 0] + pairs[pair, 1] - query, 0)), one)
            store(diffs, place, 0, diff)
            total = plus(total, or_if_nan(diff, zero))
            count = plus(count, or_if_nan(plus(minus(diff, diff), one), zero))
    mean = over(total, count)
    share = splat(1 / len(means))
    for place in range(links.shape[1]):
        pair = links[query, place]
        if pair >= 0:
            below = or_if_nan(minus(mean, load(diffs, place, 0)), zero)
            store(a, pair, 0, plus(load(a, pair, 0), below))
            other = pairs[pair, 0] + pairs[pair, 1] - query
            store(means, other, 0, plus(load(means, other, 0), times(below, share)))


@inlined
def _sum_up(
    a: np.ndarray, u: np.ndarray, pairs: np.ndarray, triangles: np.ndarray, out: np.ndarray, at: int
) -> None:
    squares = cubes = around = u2 = u3 = uq = uau = splat(0)
    for pair in range(len(pairs)):
        own = load(a, pair, 0)
        first = load(u, pairs[pair, 0], 0)
        second = load(u, pairs[pair, 1], 0)
        square = times(own, own)
        squares = plus(squares, square)
        cubes = plus(cubes, times(square, own))
        uq = plus(uq, times(square, plus(first, second)))
        uau = plus(uau, times(own, times(first, second)))
    for t in range(len(triangles)):
        two = times(load(a, triangles[t, 0], 0), load(a, triangles[t, 1], 0))
        around = plus(around, times(two, load(a, triangles[t, 2], 0)))
    for row in range(len(u)):
        square = times(load(u, row, 0), load(u, row, 0))
        u2 = plus(u2, square)
        u3 = plus(u3, times(square, load(u, row, 0)))
    # A pair stands on both sides of the diagonal, and a triangle can be walked in six ways.
    twice = splat(2)
    sums = times(squares, twice), times(cubes, twice), times(around, splat(6)), u2, u3, uq
    for place, lanes in enumerate((*sums, times(uau, twice))):
        add_into(out, place, at, lanes)
