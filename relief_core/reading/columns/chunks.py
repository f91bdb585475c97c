"""A large matrix is worked through a few columns at a time, so that it is never copied whole."""

from collections.abc import Callable
from functools import wraps

import numpy as np

from relief_core.runtime.threads import spans

_CELLS_AT_ONCE = 1_000_000


def chunks(values: np.ndarray) -> list[slice]:
    """Return runs of columns that cover the matrix. There is always at least one."""
    return spans(max(1, values.shape[1]), max(1, _CELLS_AT_ONCE // max(1, len(values))))


def columnwise(measure: Callable[..., np.ndarray]) -> Callable[..., np.ndarray]:
    """Run a function that gives one result for each column of its first argument in chunks."""

    @wraps(measure)
    def in_chunks(values: np.ndarray, *others: object) -> np.ndarray:
        return np.concatenate([measure(values[:, chunk], *others) for chunk in chunks(values)])

    return in_chunks
