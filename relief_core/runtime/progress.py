"""Progress of nested loops, as one fraction.

A listener is called on the thread that started the work, and may raise to cancel it.
"""

from collections import deque
from collections.abc import Callable, Collection, Generator, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import TypeVar

T = TypeVar("T")


@dataclass
class _Meter:
    listener: Callable[[float], None]
    start: float = 0.0
    width: float = 1.0
    done: float = 0.0


_meter: ContextVar[_Meter | None] = ContextVar("meter", default=None)


@contextmanager
def listening(listener: Callable[[float], None]) -> Iterator[None]:
    """Call `listener` with the fraction done, as the work inside the block advances."""
    token = _meter.set(_Meter(listener))
    try:
        yield
    finally:
        _meter.reset(token)


@contextmanager
def portion(start: float, stop: float) -> Iterator[None]:
    """Count the block as this part of the enclosing step."""
    meter = _meter.get()
    if meter is None:
        yield
        return
    outer = meter.start, meter.width
    meter.start = outer[0] + start * outer[1]
    meter.width = (stop - start) * outer[1]
    try:
        yield
        meter.done = max(meter.done, outer[0] + stop * outer[1])
        meter.listener(meter.done)
    finally:
        meter.start, meter.width = outer


def report(fraction: float) -> None:
    """Say that this much of the enclosing step is done."""
    with portion(fraction, fraction):
        pass


def uncounted() -> AbstractContextManager[None]:
    """For quick preparations, whose loops would otherwise fill the enclosing step."""
    return portion(0, 0)


@contextmanager
def stages(count: int) -> Iterator[Callable[[], object]]:
    """Split the enclosing step into equal stages. Call the result to move on to the next."""
    counting = steps(range(count))
    next(counting)
    try:
        yield lambda: next(counting)
        deque(counting, maxlen=0)
    finally:
        counting.close()


def steps(items: Collection[T]) -> Generator[T]:
    """Iterate, with each item an equal part of the enclosing step."""
    return steps_of(items, len(items))


def steps_of(items: Iterable[T], total: int) -> Generator[T]:
    for index, item in enumerate(items):
        with portion(index / total, (index + 1) / total):
            yield item
