"""How often something false passes, over many draws.

python -m benchmarks.calibration grid [NULL STUDIES IN EACH CELL]
python -m benchmarks.calibration counts
python -m benchmarks.calibration shadows FILE ...
"""

import sys
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy import stats

import relief_core as core
from benchmarks.designs import DESIGNS, FEATURES, REAL, TARGETS, Cell, study
from benchmarks.measure import heading, row
from benchmarks.quality import with_shadows
from tests.tables import counts, from_files

N_DRAWS = 200
N_STUDIES = 100
N_VALIDATED = 10
N_REAL = 20
SIZES = (80, 300)
N_FRESH = 1000
SCORED = 11  # one cell in so many; a prime, so that it falls on every kind


def shadows(paths: list[str]) -> None:
    heading("Table", "Shadows", "Real kept", "Draws with a false one", "FDR: real", "FDR: false")
    for path in paths:
        data = core.load_dataset(path)
        for together in (False, True):
            found = np.array(
                [
                    [
                        core.Recipe(cut=cut).fit(shadowed).candidates_.reshape(2, -1).sum(axis=1)
                        for cut in (core.AboveChance(), core.FalseDiscoveryRate())
                    ]
                    for shadowed in (with_shadows(data, seed, together) for seed in range(N_DRAWS))
                ]
            )
            (real, false), (found_real, found_false) = found.transpose(1, 2, 0)
            row(
                Path(path).name,
                "together" if together else "column by column",
                f"{real.mean():.1f}",
                f"{(false > 0).mean():.1%}",
                f"{found_real.mean():.1f}",
                f"{found_false.sum() / max(1, (found_real + found_false).sum()):.1%}",
            )


def sequenced(n_real: int, **design: float) -> Iterator[core.Dataset]:
    for seed in range(N_STUDIES):
        X, y, batch = counts(seed, n_real, **design)
        yield from_files(X, y, batch if "batch_overlap" in design else None)


def sequencing() -> None:
    heading("Study", "Real found", "False, on average", "Studies with a false one", "Score")
    flaws = {
        "Cases twice as deep": {"deeper": 2},
        "80% of cases in a batch": {"batch_overlap": 0.8},
    }
    for n_real, (name, flaw) in product((0, N_REAL), flaws.items()):
        kept = []
        scores = []
        for data in sequenced(n_real, **flaw):
            kept.append(core.Recipe().fit(data).candidates_)
            if len(scores) < N_VALIDATED:
                scores.append(core.validate(core.Recipe(), data, counts=[1]).score)
        real, false = (part.sum(axis=1) for part in np.hsplit(np.array(kept), [n_real]))
        found = f"{real.mean():.1f} of {n_real}" if n_real else "none planted"
        row(name, found, f"{false.mean():.2f}", (false > 0).sum(), f"{np.mean(scores):.2f}")


def measure_cell(cell: Cell, number: int, n_null: int) -> dict[str, Any]:
    """A quarter as many studies have a real feature. Some cells have one of each scored."""
    seeds = iter(np.random.SeedSequence(number).spawn(9 * n_null))
    effect = 10 / cell.n_rows**0.5

    def passing(data: core.Dataset) -> pd.Index:
        return data.X.columns[core.Recipe().fit(data).candidates_]

    nulls = [study(cell, next(seeds)) for _ in range(n_null)]
    reals = [study(cell, next(seeds), effect) for _ in range(n_null // 4)]
    is_false = np.array([len(passing(data)) > 0 for data in nulls])
    has_asked = np.array([bool(data.notes_of("decision")) for data in nulls])
    return cell._asdict() | {
        "false": is_false.mean(),
        "asked": has_asked.mean(),
        "false unasked": (is_false & ~has_asked).mean(),
        "power": np.mean([REAL in passing(data) for data in reals]),
        "null": np.nan if number % SCORED else excess(cell, next(seeds), 0),
        "real": np.nan if number % SCORED else excess(cell, next(seeds), effect),
    }


def excess(cell: Cell, seed: np.random.SeedSequence, effect: float) -> float:
    """Return by how much the cross-validated score is above the truth.

    With nothing real that is chance, and otherwise the score on a fresh study of the same design.
    """
    data = study(cell, seed, effect)
    scoring = {"continuous": "r2", "survival": "concordance"}.get(data.task, "roc_auc")
    method = core.Recipe(cut=core.TopN(5))
    score = core.validate(method, data, cv=5, counts=[1], scoring=scoring).score
    if not effect:
        return score - (0 if scoring == "r2" else 0.5)
    fresh = study(cell._replace(n_rows=N_FRESH), seed.spawn(1)[0], effect)
    return score - core.validate_on(method, data, X_test=fresh, scoring=scoring).score


def grid(n_null: int) -> None:
    cells = [Cell(*each) for each in product(DESIGNS, TARGETS, FEATURES, SIZES)]
    calls = (delayed(measure_cell)(cell, n, n_null) for n, cell in enumerate(cells))
    table = pd.DataFrame(Parallel(-1)(calls))
    for axis in Cell._fields:
        scores = ["Score above chance", "Score above fresh data's"]
        heading(axis, "Asked", "False feature", "Power", *scores)
        for name, part in [*table.groupby(axis, sort=False), ("all", table)]:
            asked, false, power = part[["asked", "false", "power"]].mean()
            excesses = (f"{each:+.3f}" for each in part[["null", "real"]].mean())
            row(name, f"{asked:.0%}", f"{false:.1%}", f"{power:.0%}", *excesses)

    asked, false, unasked = table[["asked", "false", "false unasked"]].mean()
    print(f"\nA false feature: {(false - unasked) / asked:.1%} of the studies that were asked,")
    print(f"and {unasked / (1 - asked):.1%} of those that were not.")

    limit = stats.binom.isf(0.05 / len(cells), n_null, 0.05) / n_null
    print(f"\nOf {len(cells)} cells that each hold 5%, the worst may reach {limit:.0%} by chance.")
    # A cell has few studies, so they are also pooled for each design and target.
    pooled = table.groupby(["design", "target"])[["false", "null", "real"]].mean()
    for worst in (table.set_index(list(Cell._fields)), pooled):
        heading("Worst", "False feature", "Score above chance", "Score above fresh data's")
        for by in ("false", "null", "real") if worst is pooled else ("false",):
            for name, own in worst.nlargest(3, by).iterrows():
                scores = (f"{own[each]:+.2f}" for each in ("null", "real"))
                row(", ".join(map(str, name)), f"{own['false']:.0%}", *scores)


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["grid", *count]:
            grid(int(*count or [40]))
        case ["counts"]:
            sequencing()
        case ["shadows", *paths]:
            shadows(paths)
        case _:
            sys.exit(__doc__)
