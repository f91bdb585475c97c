"""Links between rows, and the loops that sum coefficient × diff over them."""

from typing import Any, NamedTuple

import numpy as np

from relief_core.runtime.jit import inlined, kernel
from relief_core.simd.blocks import CAP, MEAN_DIFF, Block
from relief_core.simd.lanes import (
    WIDTH,
    add_into,
    aligned,
    aligned_doubles,
    apart,
    at_most,
    load,
    or_if_nan,
    plus,
    prefetch,
    splat,
    store,
    times,
)

RUN = 64  # float32 adds this many terms at most, before float64 takes over
_ROWS_IN_CACHE = 2000  # of two strips


class Links(NamedTuple):
    """Who counts for whom: a sparse matrix with one row for each query and trial.

    A trial is one variation on the same distances, such as a draw of queries or a value
    of k. Query q in trial t owns the entries from `starts[q * n_trials + t]` to the next start.
    """

    queries: np.ndarray
    starts: np.ndarray
    rows: np.ndarray
    coefficients: np.ndarray
    tallies: np.ndarray  # queries × trials: what a rule must add up besides the diffs

    @property
    def cells(self) -> np.ndarray:
        """For each entry, q * n_trials + t."""
        return np.repeat(np.arange(len(self.starts) - 1), np.diff(self.starts))


def empty_links(queries: np.ndarray, n_trials: int, capacity: int) -> Links:
    return Links(
        queries,
        np.zeros(len(queries) * n_trials + 1, np.int64),
        np.empty(capacity, np.int32),
        np.empty(capacity, np.float32),
        np.zeros((len(queries), n_trials)),
    )


def first_queries(links: Links, count: int) -> Links:
    starts = links.starts[: count * links.tallies.shape[1] + 1]
    rows, coefficients = links.rows[: starts[-1]], links.coefficients[: starts[-1]]
    return Links(links.queries[:count], starts, rows, coefficients, links.tallies[:count])


@inlined
def lane_diffs(a: Any, b: Any, cap: Any, mean_diff: Any, squared: bool) -> Any:
    diff = or_if_nan(at_most(apart(a, b), cap), mean_diff)
    return times(diff, diff) if squared else diff


@inlined
def share_to_fetch(n_rows: int, n_queries: int, n_links: int) -> int:
    """Neighbours are read in no order, so each query asks for some rows of the next strip."""
    return -(-n_rows // n_queries) if n_rows <= min(n_links, _ROWS_IN_CACHE) else 0


@inlined
def fetch_ahead(strip: np.ndarray, q: int, share: int) -> None:
    for row in range(q * share, (q + 1) * share):
        prefetch(strip, len(strip) + row, 0)


@kernel
def add_sums(block: Block, links: Links, squared: bool, out: np.ndarray) -> None:
    """Add the sum of coefficient × diff to `out[0]`. Each lane is one feature."""
    queries, starts, rows, coefficients, _ = links
    simple = not (block.has_gaps or squared)
    share = share_to_fetch(block.strips.shape[1], len(queries), len(rows))
    for f0 in range(0, block.width, WIDTH):
        strip = block.strips[f0 // WIDTH]
        cap, mean_diff = load(block.limits, CAP, f0), load(block.limits, MEAN_DIFF, f0)
        total, start = splat(0), 0
        for q in range(len(queries)):
            own = load(strip, queries[q], 0)
            fetch_ahead(strip, q, share)
            while start < starts[q + 1]:
                stop = min(start - start % RUN + RUN, starts[q + 1])
                for entry in range(np.uint64(start), np.uint64(stop)):
                    other = load(strip, rows[entry], 0)
                    if simple and not block.has_nominal:
                        diff = apart(own, other)
                    elif simple:
                        diff = at_most(apart(own, other), cap)
                    else:
                        diff = lane_diffs(own, other, cap, mean_diff, squared)
                    total = plus(total, times(splat(coefficients[entry]), diff))
                start = stop
                if start % RUN == 0:
                    add_into(out, 0, block.start + f0, total)
                    total = splat(0)
        add_into(out, 0, block.start + f0, total)


@kernel
def add_trial_sums(block: Block, links: Links, squared: bool, out: np.ndarray) -> None:
    """As `add_sums`, to `out[t]` for each trial t. A pair's diffs are computed once for all."""
    n_trials, n_rows, coefficients = len(out), block.strips.shape[1], links.coefficients
    slots, partners, partner_starts = _distinct_partners(links, n_trials, n_rows)
    diffs, share = aligned(n_rows), share_to_fetch(n_rows, len(links.queries), len(links.rows))
    totals = aligned_doubles(n_trials)
    for f0 in range(0, block.width, WIDTH):
        strip = block.strips[f0 // WIDTH]
        cap, mean_diff = load(block.limits, CAP, f0), load(block.limits, MEAN_DIFF, f0)
        totals[:] = 0
        for q in range(len(links.queries)):
            own = load(strip, links.queries[q], 0)
            fetch_ahead(strip, q, share)
            for slot in range(partner_starts[q + 1] - partner_starts[q]):
                other = load(strip, partners[partner_starts[q] + slot], 0)
                store(diffs, slot, 0, lane_diffs(own, other, cap, mean_diff, squared))
            for trial in range(n_trials):
                stop = links.starts[q * n_trials + trial + 1]
                for start in range(links.starts[q * n_trials + trial], stop, RUN):
                    total = splat(0)
                    for entry in range(np.uint64(start), np.uint64(min(start + RUN, stop))):
                        diff = load(diffs, slots[entry], 0)
                        total = plus(total, times(splat(coefficients[entry]), diff))
                    add_into(totals, trial, 0, total)
        for trial in range(n_trials):
            target = out[trial, block.start + f0 :]
            for lane in range(WIDTH):
                target[lane] += totals[trial, lane]


@kernel
def _distinct_partners(
    links: Links, n_trials: int, n_rows: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The rows that each query meets in any trial, and each entry's place among them."""
    slots, partners = np.empty_like(links.rows), np.empty_like(links.rows)
    starts = np.zeros(len(links.queries) + 1, np.int64)
    place = np.full(n_rows, -1)
    count = 0
    for q in range(len(links.queries)):
        for entry in range(links.starts[q * n_trials], links.starts[(q + 1) * n_trials]):
            row = links.rows[entry]
            if place[row] < starts[q]:
                place[row], partners[count] = count, row
                count += 1
            slots[entry] = place[row] - starts[q]
        starts[q + 1] = count
    return slots, partners, starts
