"""Timing, peak memory, and tables to measure on."""

import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import numpy as np

_TURNS = 5
_SECONDS_A_TURN = 0.5


def table(n_rows: int, n_features: int, genotypes: bool = False) -> tuple[np.ndarray, np.ndarray]:
    """Two classes, which the first 20 features follow."""
    rng = np.random.default_rng(0)
    y = np.arange(n_rows) % 2
    if genotypes:
        X = rng.integers(3, size=(n_rows, n_features), dtype=np.int8)
        X[y == 1, :20] = np.maximum(X[y == 1, :20], 1)
    else:
        X = rng.normal(size=(n_rows, n_features))
        X[:, :20] += y[:, None]
    return X, y


def seconds(*works: Callable[[], Any]) -> list[float]:
    """The median warm time of each. They take turns, so that a busy moment slows all alike."""
    times: list[list[float]] = [[] for _ in works]
    for _ in range(_TURNS):
        for work, found in zip(works, times, strict=True):
            if not found:
                work()
            turn_ends = time.perf_counter() + _SECONDS_A_TURN
            while (start := time.perf_counter()) < turn_ends:
                work()
                found.append(time.perf_counter() - start)
    return [float(np.median(found)) for found in times]


def once(work: Callable[..., Any], *arguments: Any) -> tuple[float, float]:
    """Seconds and peak megabytes of a new process, data included. Linux only."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(_watched, work, arguments).result()


def _watched(work: Callable[..., Any], arguments: tuple[Any, ...]) -> tuple[float, float]:
    start = time.perf_counter()
    work(*arguments)
    elapsed = time.perf_counter() - start
    peak = Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]
    return elapsed, int(peak) / 1024


def heading(*titles: str) -> None:
    print()
    row(*titles)
    row(*["---"] * len(titles))


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def duration(time: float) -> str:
    return f"{time * 1000:.3g} ms" if time < 1 else f"{time:.3g} s"
