"""How kernels are compiled.

They release the GIL and run on our own threads: numba's `parallel=True` aborts the process when
two dashboard users overlap. There is no blanket `fastmath`, because NaN means missing.
"""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from numba import njit

from relief_core.runtime.private_imports import event, stamp_cache

# The import contract keeps these layers out of every kernel's reach, so editing them costs nothing.
_ABOVE_THE_KERNELS = {"_app", "cli.py", "ui", "export", "lessons", "charts", "project", "evidence"}


class _Compilations(event.Listener):
    """Counts compilations, during which the speed of a job cannot be estimated."""

    count = 0

    def on_start(self, _event: object) -> None:
        self.count += 1

    on_end = on_start


compilations = _Compilations()
event.register("numba:compile", compilations)


@cache
def _sources_digest() -> str:
    """Hash every source that a kernel can reach.

    numba watches only a kernel's own file, but compiles in the helpers and constants of others.
    """
    package = Path(__file__).parents[1]
    digest = hashlib.sha256()
    for file in sorted(package.rglob("*.py")):
        if file.relative_to(package).parts[0] not in _ABOVE_THE_KERNELS:
            digest.update(file.read_bytes())
    return digest.hexdigest()


def kernel(function: Callable[..., Any], **options: Any) -> Callable[..., Any]:
    compiled = njit(nogil=True, error_model="numpy", **options)(function)
    with suppress(RuntimeError):  # no folder can be written, so each process compiles anew
        compiled.enable_caching()
        stamp_cache(compiled, _sources_digest())
    return compiled


def summing_kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """A kernel that may add in any order, so that its sums run in vectors."""
    return kernel(function, fastmath={"reassoc", "contract"})


def inlined(function: Callable[..., Any]) -> Callable[..., Any]:
    """A helper of kernels that must leave no call behind in their inner loops."""
    return njit(inline="always", error_model="numpy")(function)
