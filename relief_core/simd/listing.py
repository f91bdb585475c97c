"""Find the few values of a row that are within a limit."""

import numpy as np

from relief_core.runtime.jit import inlined
from relief_core.runtime.private_imports import trailing_zeros
from relief_core.simd.lanes import WIDTH, bits_at_most, load, splat


@inlined
def list_at_most(row: np.ndarray, limit: float, out: np.ndarray) -> int:
    """Write their places, and return how many they are. `row` is 1 × whole lanes, padded by NaN."""
    count, limits = 0, splat(limit)
    for first in range(0, row.shape[1], WIDTH):
        bits = bits_at_most(load(row, 0, first), limits)
        while bits:
            out[np.uint64(count)] = first + trailing_zeros(bits)  # type: ignore[call-arg]
            bits &= bits - np.uint64(1)
            count += 1
    return count
