"""Large tables: peak memory, growth with the features, and where the KD-tree wins."""

import tempfile
from functools import partial
from pathlib import Path
from unittest.mock import patch

import numpy as np

import relief_core as core
from benchmarks.measure import duration, heading, once, row, seconds, table
from relief_core.relief.engine import trees


def tall() -> None:
    core.Recipe().fit(*table(50_000, 50))


def wide() -> None:
    core.ReliefF(nominal="all").fit(*table(2000, 200_000, genotypes=True))


def mapped(path: Path) -> None:
    core.ReliefF(nominal="all").fit(np.load(path, mmap_mode="r"), np.arange(2000) % 2)


def memory() -> None:
    heading("Work", "Time", "Peak MB")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "genotypes.npy"
        np.save(path, table(2000, 200_000, genotypes=True)[0])
        for title, *work in (
            ("Default recipe with its 199 shuffles, 50,000 × 50", tall),
            ("ReliefF, 2,000 × 200,000 int8 genotypes", wide),
            ("The same, memory-mapped", mapped, path),
        ):
            time, peak = once(*work)
            row(title, duration(time), f"{peak:,.0f}")


def growth() -> None:
    heading("ReliefF, 500 rows", "Time", "Times the row above")
    before = None
    for n_features in (2000, 20_000, 200_000):
        (time,) = seconds(partial(core.ReliefF().fit, *table(500, n_features)))
        row(f"{n_features:,} features", duration(time), f"{time / before:.1f}" if before else "")
        before = time


def tree_against_scan() -> None:
    heading("ReliefF", "Scan", "KD-tree", "The tree is")
    for shape in ((2000, 2), (5000, 2), (10_000, 3), (20_000, 4), (40_000, 4), (50_000, 6)):
        X, y = table(*shape)
        times = []
        weights = []
        for from_rows in ({}, {shape[1]: 0}):
            with patch.object(trees, "TREE_FROM_ROWS", from_rows):
                times += seconds(partial(core.ReliefF().fit, X, y))
                weights.append(core.ReliefF().fit(X, y).feature_importances_)
        assert np.allclose(*weights, atol=1e-6)
        row(
            f"{shape[0]:,} × {shape[1]}",
            *map(duration, times),
            f"{times[0] / times[1]:.1f}× as fast",
        )


if __name__ == "__main__":
    memory()
    growth()
    tree_against_scan()
