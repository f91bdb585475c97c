"""Shortlists: for each query, the k nearest rows of every class and their ties."""

from typing import NamedTuple

import numpy as np

from relief_core.relief.engine.distances import RELATIVE_ROUNDING
from relief_core.runtime.jit import inlined, kernel
from relief_core.runtime.private_imports import trailing_zeros
from relief_core.simd.lanes import (
    WIDTH,
    aligned,
    at_most,
    bits_at_most,
    by_bits,
    count_bits,
    load,
    splat,
    store,
)

_ALL = np.uint64(2**WIDTH - 1)
_SHORT_HEAP = 32
_FEWEST_FOR_A_BOUND = 32  # rows of a class


class Shortlists(NamedTuple):
    starts: np.ndarray
    rows: np.ndarray
    distances: np.ndarray


@inlined
def tie_reach(distance: float, slack: float) -> float:
    return distance + distance * RELATIVE_ROUNDING + slack


def scan(distances: np.ndarray, classes: np.ndarray, k: int, slack: float) -> Shortlists:
    """From queries × rows, in no order."""
    members, n_large = _members(classes, k)
    return trimmed(_candidates(distances, members, n_large, k, slack), classes, k, slack)


@kernel
def _candidates(
    distances: np.ndarray, members: np.ndarray, n_large: int, k: int, slack: float
) -> Shortlists:
    """Whole runs of lanes are ruled out at once."""
    n_queries, n_rows = distances.shape
    starts, end = np.zeros(n_queries + 1, np.int64), 0
    # Memory that is never written costs nothing.
    rows, kept = np.empty(distances.size, np.int32), np.empty(distances.size, np.float32)
    runs, spare = aligned(members.shape[1]), aligned(1)
    row = runs.reshape(runs.size)  # a copy of the query's, padded to whole runs
    for q in range(n_queries):
        for place in range(n_rows):
            row[place] = distances[q, place]
        for group in range(len(members)):
            bound = np.float32(np.inf)
            if group < n_large:
                bound = np.float32(tie_reach(_kth_at_most(runs, members, group, k, spare), slack))
            for run in range(members.shape[1]):
                near = bits_at_most(load(runs, run, 0), splat(bound)) & members[group, run]
                while near:
                    j = np.uint32(run * WIDTH + trailing_zeros(near))  # type: ignore[call-arg]
                    near &= near - np.uint64(1)
                    rows[np.uint64(end)], kept[np.uint64(end)] = j, row[j]
                    end += 1
        starts[q + 1] = end
    return Shortlists(starts, rows, kept)


@kernel
def trimmed(lists: Shortlists, classes: np.ndarray, k: int, slack: float) -> Shortlists:
    """Drop the candidates that are not among the nearest, in place."""
    starts, rows, distances = lists
    n_classes = 1
    for label in classes:
        n_classes = max(n_classes, label + 1)
    heaps = np.empty((n_classes, min(k, len(classes))), np.float32)
    first = end = np.uint64(0)
    for q in range(len(starts) - 1):
        heaps[:], stop = np.inf, np.uint64(starts[q + 1])
        for place in range(first, stop):
            label = np.uint32(classes[np.uint32(rows[place])])
            if distances[place] < heaps[label, 0]:
                _replace_largest(heaps, label, distances[place])
        for place in range(first, stop):
            reach = tie_reach(heaps[np.uint32(classes[np.uint32(rows[place])]), 0], slack)
            rows[end], distances[end] = rows[place], distances[place]
            end += np.uint64(distances[place] <= np.float32(reach))
        first, starts[q + 1] = stop, end
    return Shortlists(starts, rows[:end], distances[:end])


def nearest_first(lists: Shortlists) -> Shortlists:
    """Sort each list, in place."""
    starts, rows, distances = lists
    if _sort_short(lists):
        lengths = np.diff(starts)
        places = np.flatnonzero(np.repeat(lengths > WIDTH, lengths))
        queries = np.repeat(np.arange(len(lengths)), lengths)[places]
        # Floats that are not negative have the order of their bits.
        order = places[np.argsort(queries << 32 | np.abs(distances[places]).view(np.int32))]
        rows[places], distances[places] = rows[order], distances[order]
    return lists


@kernel
def _sort_short(lists: Shortlists) -> bool:
    """Sort by counting, which takes no branches. Return whether any list is too long for that."""
    starts, rows, distances = lists
    few, few_rows, any_long = aligned(1), np.empty(WIDTH, np.int32), False
    for q in range(len(starts) - 1):
        first, stop = starts[q], starts[q + 1]
        if stop - first > WIDTH:
            any_long = True
            continue
        store(few, 0, 0, splat(np.inf))
        for index in range(stop - first):
            few[0, index], few_rows[index] = distances[first + index], rows[first + index]
        every = load(few, 0, 0)
        for index in range(stop - first):
            own, earlier = splat(few[0, index]), ~(_ALL << np.uint64(index))
            before = _ALL ^ bits_at_most(own, every) | bits_at_most(every, own) & earlier
            place = np.uint64(first) + count_bits(before)
            rows[place], distances[place] = few_rows[index], few[0, index]
    return any_long


def _members(classes: np.ndarray, k: int) -> tuple[np.ndarray, int]:
    """Groups × runs of lanes, with a bit for each row, and how many classes are large.

    Each large class is a group. The others, where a bound would not pay, share the last.
    """
    sizes, n_runs = np.bincount(classes).tolist(), -(-len(classes) // WIDTH)
    fewest = max(2 * k, _FEWEST_FOR_A_BOUND + n_runs) if k < WIDTH else len(classes)
    large = [label for label, size in enumerate(sizes) if size > fewest]
    groups = np.array([large.index(c) if c in large else len(large) for c in range(len(sizes))])
    members = np.zeros((len(large) + (len(large) < len(sizes)), n_runs), np.uint64)
    _set_bits(groups, classes, members)
    return members, len(large)


@kernel
def _set_bits(groups: np.ndarray, classes: np.ndarray, members: np.ndarray) -> None:
    for j in range(len(classes)):
        members[groups[classes[j]], j // WIDTH] |= np.uint64(1) << np.uint64(j % WIDTH)


@inlined
def _kth_at_most(
    runs: np.ndarray, members: np.ndarray, group: int, k: int, spare: np.ndarray
) -> np.float32:
    """The k-th least of the lanes' least distances, which is close to the k-th least of all."""
    least = splat(np.inf)
    for run in range(len(runs)):
        least = by_bits(members[group, run], at_most(least, load(runs, run, 0)), least)
    store(spare, 0, 0, least)
    kth = np.float32(np.inf)
    for lane in range(WIDTH):
        enough = count_bits(bits_at_most(least, splat(spare[0, lane]))) >= k
        kth = min(kth, spare[0, lane] if enough else kth)
    return kth


@inlined
def _replace_largest(heaps: np.ndarray, label: int, value: float) -> None:
    size, parent, child = heaps.shape[1], 0, 1
    if size <= _SHORT_HEAP:  # kept in falling order, which takes no branches
        for place in range(size - 1):
            heaps[label, place] = max(min(heaps[label, place], value), heaps[label, place + 1])
        heaps[label, size - 1] = min(heaps[label, size - 1], value)
        return
    while child < size:
        if child + 1 < size:
            child += heaps[label, child + 1] > heaps[label, child]
        if heaps[label, child] <= value:
            break
        heaps[label, parent] = heaps[label, child]
        parent, child = child, 2 * child + 1
    heaps[label, parent] = value
