"""Single passes over a table's values."""

from typing import Any

import numpy as np

from relief_core.runtime.jit import inlined, kernel


@kernel
def measure_bounds(
    values: np.ndarray, start: int, stop: int, low: np.ndarray, high: np.ndarray, gaps: np.ndarray
) -> None:
    low, high, gaps = low[start:stop], high[start:stop], gaps[start:stop]
    for i in range(0, len(values), 2):  # two rows at once halve the writes
        paired = i + 1 < len(values)
        row, other = values[i, start:stop], values[i + paired, start:stop]
        for f in range(len(row)):
            a, b, lowest, highest = np.float64(row[f]), np.float64(other[f]), low[f], high[f]
            lowest, highest = a if a < lowest else lowest, a if a > highest else highest
            low[f], high[f] = b if b < lowest else lowest, b if b > highest else highest
            gaps[f] += np.int64(a != a) + np.int64(paired & (b != b))


@kernel
def hash_columns(values: np.ndarray, varying: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """Return a hash of each column that the order of neither rows nor columns changes.

    A value counts together with the rest of its row, which tells apart columns that hold the same
    values. Single precision hides the last digits, in which file formats differ.
    """
    width = values.shape[1]
    hashes, rounded = np.zeros(width, np.uint32), np.empty(width, np.float32)
    cells = rounded.view(np.uint32)
    for i in range(len(values)):
        for f in range(width):
            value = np.float32(values[i, f]) + np.float32(0)  # no negative zero
            rounded[f] = value if value == value else np.float32(np.inf)
        of_row = _mixed(targets[i])
        for f in range(width):
            of_row = np.uint32(of_row + _mixed(cells[f]) * varying[f])
        for f in range(width):
            hashes[f] += _mixed(cells[f] ^ of_row)
    return hashes


@inlined
def _mixed(bits: Any) -> Any:
    bits = np.uint32(np.uint32(bits ^ np.uint32(bits) >> 16) * np.uint32(0x9E3779B1))
    return np.uint32(bits ^ bits >> 15)


@kernel
def sort_rows(values: np.ndarray, columns: np.ndarray, order: np.ndarray) -> None:
    """Sort `order` stably by the rows' values. A later column is read only where rows tie."""
    ties = [(0, len(order))]
    for f in columns:
        still_tied = ties[:0]
        for start, stop in ties:
            column = np.empty(stop - start)
            for place in range(start, stop):
                value = values[order[place], f]
                column[place - start] = value if value == value else np.inf
            by_value = np.argsort(column, kind="mergesort")
            order[start:stop], first = order[start:stop][by_value], 0
            for place in range(1, len(column) + 1):
                if place == len(column) or column[by_value[place]] != column[by_value[first]]:
                    if place - first > 1:
                        still_tied.append((start + first, start + place))
                    first = place
        ties = still_tied
        if not ties:
            return
