"""Rare events in tall tables: the cost of a million rows, and a panel on fresh rows."""

import subprocess
import sys
import tempfile
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv
from sklearn.metrics import average_precision_score

import relief_core as core
from benchmarks.measure import duration, heading, row

SHIFTS = [3, -2.5, 2, 2, -1.5, 1.2, 1, 0.8, 0.6, 0.5]
PREVALENCE = 0.00175
# Each runs in a new process, and prints its processor time, its wall time and its peak memory.
_WATCHED = """
import sys, time, {module}
start, began = time.process_time(), time.perf_counter()
{work}
peak = open("/proc/self/status").read().split("VmHWM:")[1].split()[0]
print(time.process_time() - start, time.perf_counter() - began, int(peak) / 1024)
"""
_WORKS = {
    "`pandas.read_csv`": ("pandas", "pandas.read_csv(sys.argv[1])"),
    "`load_dataset`": ("relief_core", "relief_core.load_dataset(sys.argv[1])"),
    "`relief-lab report`": (
        "relief_core.cli",
        "relief_core.cli.main(['report', sys.argv[1], '--out', sys.argv[1] + '.out'])",
    ),
}


def rare_events(n_rows: int, seed: int = 0) -> pd.DataFrame:
    """Thirty features with heavy tails. The cases are shifted in the first ten."""
    rng = np.random.default_rng(seed)
    values = rng.standard_t(5, (n_rows, 30))
    is_case = rng.random(n_rows) < PREVALENCE
    values[is_case, : len(SHIFTS)] += SHIFTS
    names = [f"V{place + 1}" for place in range(30)]
    return pd.DataFrame(values, columns=names).assign(Class=is_case.astype(int))


def _watch(module: str, work: str, file: Path) -> np.ndarray:
    code = _WATCHED.format(module=module, work=work)
    done = subprocess.run([sys.executable, "-c", code, file], capture_output=True, check=True)
    return np.array(done.stdout.split()[-3:], float)


def cost() -> None:
    heading("1,000,000 × 30", "Work", "Processor time", "Wall time", "Times pandas", "Peak MB")
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "tall.csv"
        rare_events(20_000).to_csv(file, index=False)
        _watch(*_WORKS["`relief-lab report`"], file)  # which compiles the kernels
        for title, decimals in (("All digits", 20), ("Six decimals", 6)):
            csv.write_csv(pa.table(rare_events(1_000_000).round(decimals)), file)
            size = f"{title}, {file.stat().st_size / 1e6:.0f} MB"
            costs = {name: _watch(*work, file) for name, work in _WORKS.items()}
            for name, (*times, peak) in costs.items():
                ratios = " / ".join(f"{r:.1f}" for r in times / costs["`pandas.read_csv`"][:2])
                row(size, name, *map(duration, times), ratios, f"{peak:,.0f}")


def quality() -> None:
    heading(
        "Seed",
        "Planted features found",
        "Others",
        "Model",
        "Average precision: reported",
        "On fresh rows",
        "Mean probability over prevalence",
    )
    for seed in range(4):
        file = rare_events(280_000, seed).to_parquet()
        data = core.sample_rows(core.load_dataset(file), 3000)
        is_planted = core.Recipe().fit(data).selection_.kept < len(SHIFTS)
        panel = core.Panel().fit(data)
        reported = core.validate(core.Panel(), data).measures.loc["average_precision", "score"]
        fresh = rare_events(560_000, 100 + seed)
        with warnings.catch_warnings(action="ignore"):  # heavy tails have values far out
            probabilities = panel.predict_proba(fresh[panel.features_])[:, 1]
        row(
            seed,
            is_planted.sum(),
            (~is_planted).sum(),
            panel.model_,
            f"{reported:.2f}",
            f"{average_precision_score(fresh['Class'], probabilities):.2f}",
            f"{probabilities.mean() / fresh['Class'].mean():.2f}",
        )


if __name__ == "__main__":
    for name in sys.argv[1:] or ["cost", "quality"]:
        {"cost": cost, "quality": quality}[name]()
