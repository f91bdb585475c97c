"""A table remembers its results, so that only the stages after a change run again.

A key is a function with all of its arguments, so no caller can leave a setting out of it.
"""

import hashlib
import pickle
import threading
from collections import Counter, OrderedDict
from collections.abc import Callable, Hashable
from dataclasses import fields, is_dataclass
from functools import cached_property, wraps
from typing import Any, ParamSpec, TypeVar

import joblib
import numpy as np
from sklearn.base import BaseEstimator

P = ParamSpec("P")
T = TypeVar("T")
_Sizes = dict[int, int]  # the bytes of each part of a result, by its identity

BUDGET_BYTES = 64 * 2**20
_TIMES_FOR_PARTS = 2  # so that the folds of 20,000 features last through a change of k
_ENTRY_BYTES = 1024  # the key and the bookkeeping


class Cache:
    """Forgets the least recently used result first. It is empty again after pickling."""

    def __init__(self, budget: int = BUDGET_BYTES) -> None:
        self.budget, self._lock = budget, threading.Lock()
        self._entries: OrderedDict[Hashable, tuple[Any, _Sizes]] = OrderedDict()
        self._holders: Counter[int] = Counter()  # results often share arrays, which count once
        self._used = 0

    def __reduce__(self) -> tuple[type, tuple[int]]:
        return Cache, (self.budget,)

    def __contains__(self, key: Hashable) -> bool:
        return key in self._entries

    @cached_property
    def of_parts(self) -> "Cache":
        """For folds and subsamples, whose many results would push out the few that users see."""
        return Cache(_TIMES_FOR_PARTS * self.budget)

    def recall(self, key: Hashable, compute: Callable[[], T]) -> T:
        with self._lock:
            if key in self._entries:
                self._entries.move_to_end(key)
                return self._entries[key][0]
        self.store(key, value := compute())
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


class Scratch(dict[object, tuple[Hashable, Any]]):
    """The latest result of each `cache_latest` function. It is empty again after pickling."""

    def __init__(self) -> None:
        self.locks: dict[object, Any] = {}  # so that folds side by side compute a result once

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return Scratch, ()


def cached(function: Callable[P, T]) -> Callable[P, T]:
    """Remember the results in the cache of the first argument that has one, such as `Samples`."""

    @wraps(function)
    def remembering(*args: P.args, **kwargs: P.kwargs) -> T:
        cache = next(each.cache for each in args if hasattr(each, "cache"))
        return cache.recall(key_of(function, *args, **kwargs), lambda: function(*args, **kwargs))

    return remembering


def cache_latest(function: Callable[P, T]) -> Callable[P, T]:
    """Keep only the latest result, for as long as its `Samples` live. This is for bulky ones."""

    @wraps(function)
    def holding(*args: P.args, **kwargs: P.kwargs) -> T:
        scratch = next(each.scratch for each in args if hasattr(each, "scratch"))
        key = key_of(function, *args, **kwargs)
        with scratch.locks.setdefault(function, threading.RLock()):
            latest = scratch.get(function)
            if latest is None or latest[0] != key:
                latest = None  # so that the old result is freed before the new one is made
                scratch.pop(function, None)
                latest = scratch[function] = key, function(*args, **kwargs)
            return latest[1]

    return holding


def key_of(function: Callable[..., Any], *args: Any, **kwargs: Any) -> Hashable:
    return function.__module__, function.__qualname__, signature(args), signature(kwargs)


def signature(setting: Any) -> Any:
    """Return a key that is equal for equal settings."""
    if setting is None or isinstance(setting, str | int | float | type):
        return type(setting), setting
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
