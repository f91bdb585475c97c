"""A second process, for the libraries whose compiled code can crash on a damaged file."""

import os
import threading
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Executor
from functools import cache
from multiprocessing import current_process
from typing import Any, TypeVar

from joblib.externals.loky import ProcessPoolExecutor

Result = TypeVar("Result")
_one_at_a_time = threading.Lock()  # or one user's damaged file would end another's reading


def isolated(function: Callable[..., Result], *arguments: Any, **options: Any) -> Result:
    """Call a function in the second process. A crash there raises `ChildProcessError` here."""
    if current_process().daemon:  # a pool's worker may start no process
        return function(*arguments, **options)
    with _one_at_a_time:
        try:
            return _executor(os.getpid()).submit(function, *arguments, **options).result()
        except BrokenExecutor as cause:
            _executor.cache_clear()
            raise ChildProcessError("the library that reads it crashed") from cause


@cache
def _executor(_owner: int) -> Executor:
    """It is kept, as its imports are slow. A forked process gets its own."""
    quiet = {"PYTHONWARNINGS": "ignore", "PYTHONFAULTHANDLER": ""}
    return ProcessPoolExecutor(1, timeout=300, env=quiet)
