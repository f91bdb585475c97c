"""Single passes over a table's values."""

from typing import Any

import numpy as np

from relief_core.runtime.jit import inlined, kernel

_CELLS_AT_ONCE = 1_000_000  # 8 MB of sort keys


@kernel
def measure_bounds(
    values: np.ndarray, start: int, stop: int, low: np.ndarray, high: np.ndarray, gaps: np.ndarray
) -> None:
    low = low[start:stop]
    high = high[start:stop]
    gaps = gaps[start:stop]
    for i in range(0, len(values), 2):  # two rows at once halve the writes
        paired = i + 1 < len(values)
        row = values[i, start:stop]
        other = values[i + paired, start:stop]
        for f in range(len(row)):
            a = np.float64(row[f])
            b = np.float64(other[f])
            lowest = low[f]
            highest = high[f]
            lowest = a if a < lowest else lowest
            highest = a if a > highest else highest
            low[f] = b if b < lowest else lowest
            high[f] = b if b > highest else highest
            gaps[f] += np.int64(a != a) + np.int64(paired & (b != b))


@kernel
def add_moments(
    values: np.ndarray,
    start: int,
    low: np.ndarray,
    factor: np.ndarray,
    sums: np.ndarray,
    squares: np.ndarray,
) -> None:
    """Add up the columns from `start`. Each runs from 0 to 1 here, so few digits cancel."""
    for i in range(len(values)):
        row = values[i, start:]
        for f in range(len(low)):
            value = (row[f] - low[f]) * factor[f]
            value = value if value == value else 0.0
            sums[f] += value
            squares[f] += value * value


@kernel
def hash_columns(values: np.ndarray, varying: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """Return a hash of each column that the order of neither rows nor columns changes.

    A value counts together with the rest of its row, which tells apart columns that hold the same
    values. Single precision hides the last digits, in which file formats differ.
    """
    width = values.shape[1]
    hashes = np.zeros(width, np.uint32)
    rounded = np.empty(width, np.float32)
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


def sort_rows(values: np.ndarray, columns: np.ndarray, order: np.ndarray) -> None:
    """Sort `order` stably by the rows' values. Later columns are read only where rows tie."""
    places = np.arange(len(order))
    ties = np.zeros(len(order), int)  # equal for rows that the columns so far do not tell apart
    start = 0
    while len(places) and start < len(columns):
        width = min(start + 1, _CELLS_AT_ONCE // len(places) + 1)
        keys = values[np.ix_(order[places], columns[start : start + width])].astype(float)
        keys[np.isnan(keys)] = np.inf
        start = start + width
        breaks_tie = (keys[1:] != keys[:-1]) & (ties[1:] == ties[:-1])[:, None]
        keys = keys[:, breaks_tie.any(axis=0)]
        by_value = np.lexsort([*keys.T[::-1], ties])
        order[places] = order[places[by_value]]
        keys = keys[by_value]
        differs = (keys[1:] != keys[:-1]).any(axis=1) | (np.diff(ties) != 0)
        ties = np.append(0, np.cumsum(differs))
        is_tied = np.bincount(ties)[ties] > 1
        places = places[is_tied]
        ties = ties[is_tied]
