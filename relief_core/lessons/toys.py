"""Small tables whose truth is plain to see. Each pattern fills in the first two features."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from relief_core.samples.inputs import as_samples
from relief_core.samples.samples import Samples

PATTERNS: dict[str, Callable[[np.ndarray, np.ndarray], np.ndarray]] = {
    "main effect": lambda a, b: a > 0.5,
    "XOR": lambda a, b: (a > 0.5) != (b > 0.5),
    "checkerboard": lambda a, b: (np.floor(4 * a) + np.floor(4 * b)) % 2 == 1,
}


def as_toy(values: np.ndarray, classes: np.ndarray, columns: list[str] | None = None) -> Samples:
    usual = ["x", "y", *(f"noise {n}" for n in range(1, values.shape[1] - 1))]
    frame = pd.DataFrame(values, columns=columns or usual)
    return as_samples(frame, np.array(list("ABCD"))[classes.astype(int)])


def pattern(name: str, n_rows: int, n_noise: int, seed: int = 0) -> Samples:
    """More noise columns leave the earlier columns as they were."""
    values = np.random.default_rng(seed).random((2 + n_noise, n_rows)).T
    return as_toy(values, PATTERNS[name](values[:, 0], values[:, 1]))


def clouds() -> Samples:
    """Two classes that x separates and y does not. Both run from 0 to 1, as diffs do."""
    classes = np.arange(24) % 2
    values = np.random.default_rng(0).normal(size=(24, 2)) + np.outer(classes, [3.5, 0])
    return as_toy(((values - values.min(axis=0)) / np.ptp(values, axis=0)).round(2), classes)


def shifted(n_rows: int, n_features: int, shifts: list[float], seed: int = 0) -> Samples:
    """Normal noise. In the first features the classes lie these many deviations apart."""
    classes = np.arange(n_rows) % 2
    values = np.random.default_rng(seed).normal(size=(n_rows, n_features))
    values[:, : len(shifts)] += np.outer(classes, shifts)
    kinds = ["signal"] * len(shifts) + ["noise"] * (n_features - len(shifts))
    return as_toy(values, classes, [f"{kind} {n + 1}" for n, kind in enumerate(kinds)])


def fruit(n_rows: int = 40, seed: int = 0) -> Samples:
    """Pears are taller and narrower than apples. Nothing else that was noted differs."""
    rng = np.random.default_rng(seed)
    is_pear = np.arange(n_rows) % 2
    columns = {
        "height (mm)": rng.normal(72 + 14 * is_pear, 5),
        "width (mm)": rng.normal(76 - 10 * is_pear, 5),
        "price (cents)": rng.normal(45, 8, n_rows),
        "crate number": rng.uniform(1, 40, n_rows),
        "day picked": rng.uniform(1, 30, n_rows),
        "km to market": rng.uniform(5, 200, n_rows),
        "days in storage": rng.uniform(0, 20, n_rows),
        "hour weighed": rng.uniform(8, 18, n_rows),
        "shelf number": rng.uniform(1, 9, n_rows),
        "sticker size (mm)": rng.normal(18, 3, n_rows),
        "picker's age": rng.uniform(18, 65, n_rows),
        "room temperature (°C)": rng.normal(19, 2, n_rows),
    }
    return as_samples(pd.DataFrame(columns).round(), np.array(["apple", "pear"])[is_pear])


def pathways(module_size: int) -> Samples:
    """Ten pathways differ between the classes, the first most. Each has this many like genes."""
    rng = np.random.default_rng(0)
    classes = np.arange(200) % 2
    activity = rng.normal(size=(200, 10)) + np.outer(classes, [1.5, *[1.0] * 9])
    genes = activity.repeat(module_size, axis=1) + rng.normal(0, 0.3, (200, 10 * module_size))
    columns = [f"pathway {p + 1}, gene {g + 1}" for p in range(10) for g in range(module_size)]
    return as_toy(genes, classes, columns)


def batches(percent: int) -> Samples:
    """This share of class B is in the second batch, and as much of class A in the first."""
    rng = np.random.default_rng(0)
    classes = np.arange(80) % 2
    batch = np.where(np.arange(80) // 2 < 40 * percent / 100, classes, 1 - classes)
    values = rng.normal(size=(80, 300))
    values[:, :10] += 1.8 * classes[:, None]
    values[:, 10:60] += 2.5 * batch[:, None]
    kinds = ["real"] * 10 + ["batch"] * 50 + ["noise"] * 240
    frame = pd.DataFrame(values, columns=[f"{kind} {n + 1}" for n, kind in enumerate(kinds)])
    covariates = pd.DataFrame({"batch": pd.Categorical(batch)})
    return as_samples(frame, np.array(["A", "B"])[classes], covariates=covariates)
