"""What makes the predictions of new samples doubtful.

Python's warnings, the page, the column “check” and a test file's caveats all come from these.
"""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from relief_core.prediction.calculator import Calculator, NewRows
from relief_core.runtime.wording import counted, joined, listed
from relief_core.samples.spelling import canonical

FAR = "far from the training values"
OFF_SCALE = "on another scale than in training"
TOO_LITTLE_TO_CALL = "too little to go on"
_NEAR_THE_EDGE = 0.1  # of a covariate's range; so little beyond it is not worth a flag


class Doubt(NamedTuple):
    cause: str  # in a few words, for each row that it concerns
    cells: pd.DataFrame  # rows × columns, true where it holds
    note: str  # the sentence for the whole table

    def by_row(self) -> Iterator[tuple[int, str]]:
        marks = self.cells.to_numpy()
        names = self.cells.columns.to_numpy()
        for row in np.flatnonzero(marks.any(axis=1)).tolist():
            yield row, f"{self.cause}: {joined(names[marks[row]])}"


def find_doubts(
    calculator: Calculator,
    rows: NewRows,
    training_units: Mapping[str, str],
    units: Mapping[str, str],
) -> list[Doubt]:
    """The units are those that each file states for its columns."""
    every = [
        *_on_gaps(calculator, rows),
        *on_units(calculator.names, training_units, units, len(rows.values)),
        *_on_values(calculator, rows),
    ]
    return [doubt for doubt in every if doubt.cells.any(axis=None)]


def on_units(
    names: Iterable[str], known: Mapping[str, str], given: Mapping[str, str], n_rows: int
) -> Iterator[Doubt]:
    given = {canonical(name): unit for name, unit in given.items()}
    for name in filter(known.__contains__, names):
        unit = known[name]
        if canonical(other := given.get(canonical(name), unit)) != canonical(unit):
            yield Doubt(
                f"in {other}, and not in {unit}",
                pd.DataFrame(True, range(n_rows), [name]),
                f"“{name}” is in {other} here, and was in {unit} in training. These predictions "
                "cannot be trusted until the units match.",
            )


def _on_gaps(calculator: Calculator, rows: NewRows) -> Iterator[Doubt]:
    measured = calculator.measured(rows)
    is_feature = np.arange(measured.shape[1]) < len(calculator.names)
    blank = measured.isna()
    for cause, part in (("blank", is_feature), ("not adjusted, as blank", ~is_feature)):
        cells = blank & part
        note = f"{_n_rows(cells)} had a blank in {_names(cells)}, which was taken as average."
        yield Doubt(cause, cells, note)
    unseen = calculator.is_unseen(rows)
    for name, levels in rows.unseen.items():
        cells = unseen[[name]]
        has = f"“{name}” has {listed(levels)}, which training did not see"
        if name in calculator.names:
            yield Doubt("unknown category", cells, f"{has}. That counted as a blank.")
        else:
            yield Doubt(
                "may be shifted, as training did not see this",
                cells,
                f"{has}, so its effect was taken as the average. These calls may all be shifted "
                "toward one class, or one end of the scale.",
            )


def _on_values(calculator: Calculator, rows: NewRows) -> Iterator[Doubt]:
    measured = calculator.measured(rows)
    values = measured.to_numpy()
    ranges = calculator.ranges
    is_off_scale = ranges.off_scale(values)
    cells = measured.notna() & is_off_scale
    yield Doubt(
        OFF_SCALE,
        cells,
        f"The values of {_names(cells)} are on another scale than in training, as after a log, in "
        "other units or by drift. These predictions cannot be trusted until the scales match.",
    )
    far = _like(measured, ranges.far(values) & ~is_off_scale)
    yield Doubt(
        FAR,
        far,
        f"{_n_rows(far)} had a value of {_names(far)} far beyond those in training. If it is a "
        "typo, or a code for a missing value, correct it or leave it blank.",
    )
    if calculator.effects is not None:
        moved = np.abs(values - calculator.measured(calculator.within_range(rows)).to_numpy())
        cells = _like(measured, moved > _NEAR_THE_EDGE * (ranges.seen[1] - ranges.seen[0]))
        yield Doubt(
            "beyond the training range",
            cells,
            f"{_n_rows(cells)} had a value of {_names(cells)} beyond its range in training. Its "
            "effect is not extrapolated, and was taken as that at the end of the range.",
        )


def _like(frame: pd.DataFrame, marks: Any) -> pd.DataFrame:
    return pd.DataFrame(marks, columns=frame.columns)


def _n_rows(cells: pd.DataFrame) -> str:
    return counted(int(cells.any(axis=1).sum()), "sample")


def _names(cells: pd.DataFrame) -> str:
    return listed(cells.columns[cells.any()])
