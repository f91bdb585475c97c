"""How kernels are compiled.

They release the GIL and run on our own threads: numba's `parallel=True` aborts the process when
two dashboard users overlap. There is no blanket `fastmath`, because NaN means missing.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from numba import njit

from relief_core.runtime.private_imports import event


class _Compilations(event.Listener):
    """Counts them, as the pace of work says nothing while they go on."""

    count = 0

    def on_start(self, _event: object) -> None:
        self.count += 1

    on_end = on_start


compilations = _Compilations()
event.register("numba:compile", compilations)


def kernel(function: Callable[..., Any], **options: Any) -> Callable[..., Any]:
    compiled = njit(nogil=True, error_model="numpy", **options)(function)
    with suppress(RuntimeError):  # no folder can be written, so each process compiles anew
        compiled.enable_caching()
    return compiled


def summing_kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """A kernel that may add in any order, so that its sums run in vectors."""
    return kernel(function, fastmath={"reassoc", "contract"})


def inlined(function: Callable[..., Any]) -> Callable[..., Any]:
    """A helper of kernels that must leave no call behind in their inner loops."""
    return njit(inline="always", error_model="numpy")(function)
