"""A table remembers its results, so that only the stages after a change run again.

A key is a function with all of its arguments, so no caller can leave a setting out of it.
A result is computed once: a second thread that wants it waits for the first.
"""

import hashlib
import pickle
import threading
from collections import Counter, OrderedDict
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import fields, is_dataclass
from functools import wraps
from typing import Any, ParamSpec, TypeVar

import joblib
import numpy as np
from sklearn.base import BaseEstimator

from relief_core.runtime.progress import report

P = ParamSpec("P")
T = TypeVar("T")
_Sizes = dict[int, int]  # the bytes of each part of a result, by its identity

BUDGET_BYTES = 64 * 2**20
_ENTRY_BYTES = 1024  # the key and the bookkeeping
_POLL_SECONDS = 0.05

# The threads that wait for a result which another is computing. No job pauses while there are any.
blocked_threads: set[int] = set()


class KeyLocks:
    """A lock for each key that is in use."""

    def __init__(self) -> None:
        self._held: dict[Hashable, threading.Event] = {}

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return KeyLocks, ()

    @contextmanager
    def hold(self, key: Hashable) -> Iterator[None]:
        released = threading.Event()
        while (holder := self._held.setdefault(key, released)) is not released:
            _wait_for(holder)
        try:
            yield
        finally:
            del self._held[key]
            released.set()


def _wait_for(released: threading.Event) -> None:
    blocked_threads.add(threading.get_ident())
    try:
        while not released.wait(_POLL_SECONDS):
            report(0)  # a job can be cancelled only where it reports
    finally:
        blocked_threads.discard(threading.get_ident())


class Cache:
    """Forgets the least recently used result first. It is empty again after pickling."""

    def __init__(self, budget: int = BUDGET_BYTES) -> None:
        self.budget = budget
        self._lock = threading.Lock()
        self._computing = KeyLocks()
        self._entries: OrderedDict[Hashable, tuple[Any, _Sizes]] = OrderedDict()
        self._holders: Counter[int] = Counter()  # results often share arrays, which count once
        self._used = 0

    def __reduce__(self) -> tuple[type, tuple[int]]:
        return Cache, (self.budget,)

    def __contains__(self, key: Hashable) -> bool:
        return key in self._entries

    def recall(self, key: Hashable, compute: Callable[[], T]) -> T:
        with self._computing.hold(key):
            with self._lock:
                if key in self._entries:
                    self._entries.move_to_end(key)
                    return self._entries[key][0]
            value = compute()
            self.store(key, value)
            return value

    def store(self, key: Hashable, value: object) -> None:
        sizes = _sizes(value)
        with self._lock:
            if key in self._entries:
                self._forget(key)
            self._entries[key] = value, sizes
            self._used += _ENTRY_BYTES + sum(sizes[p] for p in sizes if p not in self._holders)
            self._holders.update(sizes.keys())
            while self._used > self.budget and len(self._entries) > 1:
                self._forget(next(iter(self._entries)))

    def _forget(self, key: Hashable) -> None:
        self._used -= _ENTRY_BYTES
        for part, size in self._entries.pop(key)[1].items():
            self._holders[part] -= 1
            if not self._holders[part]:
                del self._holders[part]
                self._used -= size


class Latest:
    """The latest result of each function. It is empty again after pickling."""

    def __init__(self) -> None:
        self._computing = KeyLocks()
        self._results: dict[object, tuple[Hashable, Any]] = {}

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return Latest, ()

    def recall(self, function: Hashable, key: Hashable, compute: Callable[[], T]) -> T:
        with self._computing.hold(function):
            if function not in self._results or self._results[function][0] != key:
                self._results.pop(function, None)  # free the old result before making the new one
                self._results[function] = key, compute()
            return self._results[function][1]


def cached(function: Callable[P, T]) -> Callable[P, T]:
    """Remember the results in the cache of the first argument with a `lineage`, as `Samples` is."""

    @wraps(function)
    def remembering(*args: P.args, **kwargs: P.kwargs) -> T:
        key = key_of(function, *args, **kwargs)
        return _lineage(args).cache.recall(key, lambda: function(*args, **kwargs))

    return remembering


def cache_latest(function: Callable[P, T]) -> Callable[P, T]:
    """Keep only the latest result, for as long as its `Samples` live. This is for bulky ones."""

    @wraps(function)
    def holding(*args: P.args, **kwargs: P.kwargs) -> T:
        key = key_of(function, *args, **kwargs)
        return _lineage(args).latest.recall(function, key, lambda: function(*args, **kwargs))

    return holding


def is_cached(function: Callable[..., Any], *args: Any) -> bool:
    """Whether a `cached` function has its result for these arguments already."""
    return key_of(function, *args) in _lineage(args).cache


def _lineage(args: tuple[Any, ...]) -> Any:
    return next(each.lineage for each in args if hasattr(each, "lineage"))


def key_of(function: Callable[..., Any], *args: Any, **kwargs: Any) -> Hashable:
    return function.__module__, function.__qualname__, signature(args), signature(kwargs)


def signature(setting: Any) -> Any:
    """Return a key that is equal for equal settings."""
    if setting is None or isinstance(setting, str | int | float | type):
        return type(setting), getattr(setting, "cache_key", setting)
    if isinstance(setting, list | tuple):
        return tuple(map(signature, setting))
    if isinstance(setting, dict):
        return tuple((name, signature(value)) for name, value in setting.items())
    if hasattr(setting, "cache_key"):
        return setting.cache_key
    if isinstance(setting, BaseEstimator):
        return type(setting), signature(setting.get_params(deep=False))
    if isinstance(setting, np.ndarray) and setting.dtype != object:
        return setting.dtype, setting.shape, hashlib.sha256(setting.tobytes()).digest()
    if is_dataclass(setting):
        return type(setting), signature([getattr(setting, each.name) for each in fields(setting)])
    return setting if isinstance(setting, Hashable) else joblib.hash(setting)


def _sizes(value: Any) -> _Sizes:
    if isinstance(value, np.ndarray) and value.dtype != object:
        return {id(value): value.nbytes}
    if isinstance(value, tuple):
        return {part: size for each in value for part, size in _sizes(each).items()}
    if is_dataclass(value):
        return _sizes(tuple(getattr(value, each.name) for each in fields(value)))
    arrays: list[pickle.PickleBuffer] = []
    rest = pickle.dumps(value, protocol=5, buffer_callback=arrays.append)
    return {id(value): len(rest) + sum(memoryview(array).nbytes for array in arrays)}
