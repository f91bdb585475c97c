"""A table remembers its results, so that only the stages after a change run again.

A key is a function with all of its arguments, so no caller can leave a setting out of it.
"""

import hashlib
import pickle
import threading
from collections.abc import Callable, Hashable
from dataclasses import fields, is_dataclass
from functools import cached_property, wraps
from typing import Any, ParamSpec, TypeVar
from weakref import WeakValueDictionary

import joblib
import numpy as np
from cachetools import LRUCache
from sklearn.base import BaseEstimator

P = ParamSpec("P")
T = TypeVar("T")
_Arrays = WeakValueDictionary[int, np.ndarray]

BUDGET_BYTES = 64 * 2**20
_TIMES_FOR_PARTS = 2  # so that the folds of 20,000 features last through a change of k
_ENTRY_BYTES = 1024  # the key and the bookkeeping
_ABSENT: Any = object()


class Cache:
    """Forgets the least recently used result first. It is empty again after pickling."""

    def __init__(self, budget: int = BUDGET_BYTES) -> None:
        self.budget, self._lock = budget, threading.Lock()
        counted: _Arrays = WeakValueDictionary()
        self._entries: LRUCache = LRUCache(
            budget, lambda value: min(_ENTRY_BYTES + _new_bytes(value, counted), budget)
        )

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
            value = self._entries.get(key, _ABSENT)
        if value is _ABSENT:
            value = compute()
            self.store(key, value)
        return value

    def store(self, key: Hashable, value: object) -> None:
        with self._lock:
            self._entries[key] = value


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


def _new_bytes(value: Any, counted: _Arrays) -> int:
    """Results often hold each other, so an array counts only for the first that has it."""
    if isinstance(value, np.ndarray) and value.dtype != object:
        is_new, counted[id(value)] = id(value) not in counted, value
        return value.nbytes * is_new
    if isinstance(value, tuple):
        return sum(_new_bytes(part, counted) for part in value)
    if is_dataclass(value) and not isinstance(value, type):
        return _new_bytes(tuple(vars(value).values()), counted)
    arrays: list[pickle.PickleBuffer] = []
    rest = pickle.dumps(value, protocol=5, buffer_callback=arrays.append)
    return len(rest) + sum(memoryview(array).nbytes for array in arrays)
