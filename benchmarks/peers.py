"""Relief Lab beside fast-select, skrebate, scikit-learn and pandas, each on all cores."""

import io
import sys
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.feature_selection import mutual_info_classif

import relief_core as core
from benchmarks.measure import duration, heading, once, row, seconds, table
from relief_core.selection.recipe import DEFAULT_OPTIONS

# Algorithm, rows, features, and whether they are nominal genotypes.
FITS = [
    ("ReliefF", 100, 1519, False),
    ("ReliefF", 200, 20_000, False),
    ("ReliefF", 1000, 5000, False),
    ("ReliefF", 10_000, 100, False),
    ("MultiSURF", 2600, 500, False),
    ("MultiSURF", 1600, 1000, True),
]


def ours(name: str, X: np.ndarray, y: np.ndarray, **options: Any) -> np.ndarray:
    nominal = "all" if X.dtype == np.int8 else None
    return getattr(core, name)(nominal=nominal, **options).fit(X, y).feature_importances_


def theirs(name: str, X: np.ndarray, y: np.ndarray) -> np.ndarray:
    import fast_select  # here, so that it is not in our processes when memory is measured

    options = {"n_neighbors": 10} if name == "ReliefF" else {}
    return (
        getattr(fast_select, name)(backend="cpu", n_jobs=-1, **options)
        .fit(X, y)
        .feature_importances_
    )


def fit_new_table(fit: Callable[..., Any], name: str, *shape: Any) -> None:
    fit(name, *table(*shape))


def against_fast_select() -> None:
    times = ("Relief Lab", "With the recipe's defaults", "fast-select")
    heading("Work", *times, "Ratios", "Peak MB, ours / theirs", "Largest difference")
    ratios = []
    for name, *shape in FITS:
        X, y = table(*shape)
        difference = np.abs(ours(name, X, y) - theirs(name, X, y)).max()
        assert difference < 1e-3, f"{name} disagrees by {difference}"
        fits = ours, partial(ours, **DEFAULT_OPTIONS), theirs
        taken = np.array(seconds(*(partial(fit, name, X, y) for fit in fits)))
        peaks = " / ".join(
            f"{once(fit_new_table, fit, name, *shape)[1]:.0f}" for fit in (ours, theirs)
        )
        work = f"{name}, {shape[0]:,} × {shape[1]:,}" + " genotypes" * shape[2]
        ratios.append(taken[-1] / taken[:-1])
        row(work, *map(duration, taken), _both(ratios[-1]), peaks, f"{difference:.0e}")
    row("Geometric mean", "", "", "", _both(np.exp(np.log(ratios).mean(axis=0))), "", "")


def _both(ratios: np.ndarray) -> str:
    return " / ".join(f"{ratio:.1f}×" for ratio in ratios)


def against_others() -> None:
    import skrebate

    def report(work: str, own: Callable[[], Any], other: str, peer: Callable[[], Any]) -> None:
        times = seconds(own, peer)
        row(work, duration(times[0]), other, duration(times[1]), f"{times[1] / times[0]:.1f}×")

    heading("Work", "Relief Lab", "Against", "Its time", "Ratio")
    X, y = table(100, 1519)

    def information() -> np.ndarray:
        return core.MutualInformation().fit(X, y).feature_importances_

    def sklearn_information() -> np.ndarray:
        return mutual_info_classif(X, y, random_state=0, n_jobs=-1)

    def whole_job() -> None:
        core.Recipe().fit(X, y)
        core.validate(core.Recipe(), X, y)
        information()

    def skrebate_fit() -> np.ndarray:
        return skrebate.ReliefF(n_neighbors=10, n_jobs=-1).fit(X, y).feature_importances_

    assert np.allclose(information(), sklearn_information(), atol=1e-6)
    assert np.allclose(ours("ReliefF", X, y), skrebate_fit(), atol=1e-6)
    report("Mutual information, 100 × 1,519", information, "scikit-learn", sklearn_information)
    report(
        "Default recipe, its validation and mutual information, 100 × 1,519",
        whole_job,
        "one skrebate fit",
        skrebate_fit,
    )

    X, y = table(600, 3000)
    grid = {"scorer__n_neighbors": range(1, 31)}
    swept, fit = seconds(
        lambda: core.sweep(core.Recipe(), X, y, grid, validate=False), lambda: ours("ReliefF", X, y)
    )
    row(
        "Weights for k = 1 to 30, 600 × 3,000",
        duration(swept),
        "one of our fits",
        duration(fit),
        f"costs {swept / fit:.1f}",
    )

    X, y = table(200, 20_000)
    content = pd.DataFrame(X.round(4)).add_prefix("g").assign(label=y).to_csv(index=False).encode()
    loading, plain = seconds(
        lambda: core.load_dataset(content), lambda: pd.read_csv(io.BytesIO(content))
    )
    row(
        "Reading and auditing a CSV, 200 × 20,000",
        duration(loading),
        "pandas.read_csv",
        duration(plain),
        f"costs {loading / plain:.1f}",
    )


if __name__ == "__main__":
    for name in sys.argv[1:] or ["fits", "others"]:
        {"fits": against_fast_select, "others": against_others}[name]()
