"""A panel's calls as tables: of held-out samples, and of new ones."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from relief_core.evidence.held_out import HeldOut, HeldOutFold
from relief_core.prediction.calculator import Calculator
from relief_core.prediction.doubts import TOO_LITTLE_TO_CALL, Doubt, find_doubts
from relief_core.prediction.models.cox import Cox
from relief_core.prediction.panel import Panel
from relief_core.reading.formats.sheet import Source
from relief_core.reading.layout.sample_names import id_key
from relief_core.reading.new_samples import NewSamples, read_new_samples
from relief_core.reading.options import Reading
from relief_core.runtime.errors import DataError
from relief_core.runtime.wording import counted, joined, listed
from relief_core.samples.spelling import distinct_names
from relief_core.samples.targets import Target
from relief_core.samples.targets.measures import Predictions

_THOUSANDS = re.compile(r" *[1-9]\d{0,2}(,\d{3})+(\.\d+)? *")
_MADE_UP_NAME = re.compile(r"x\d+")


def held_out_calls(held_out: HeldOut, ids: pd.Series, positive: int | None) -> pd.DataFrame:
    """Every held-out prediction of a sample, with all that it takes to work the score out."""
    parts = [_calls_of_fold(fold, ids, positive) for fold in held_out.folds]
    table = pd.concat(parts)
    if len(parts) == 1:
        return table.reset_index(drop=True)
    table["repeat"] = table.groupby(level=0).cumcount() + 1
    table["fold"] = np.repeat(np.arange(len(parts)) + 1, [len(part) for part in parts])
    return table.sort_index().sort_values("repeat", kind="stable", ignore_index=True)


def _calls_of_fold(fold: HeldOutFold, ids: pd.Series, positive: int | None) -> pd.DataFrame:
    truth = fold.truth
    target = fold.amounts.measured if fold.amounts else truth.target
    table = _calls(list(fold.rows), target, fold.written, positive).set_axis(fold.rows)
    for place, (name, values) in enumerate(target.columns.items(), 1):
        table.insert(place, name, values)
    if positive is not None and (weights := fold.class_weights) is not None:
        table.insert(3, "threshold", weights[1 - positive] / weights.sum())
    if truth.is_weighted:
        table["weight in the score"] = truth.row_weights
    if fold.amounts:
        table["by the design alone"] = fold.amounts.by_design.values[:, 0]
        table["error beyond the design"] = truth.errors(fold.predictions.values)[:, 0]
        table["error of the mean beyond the design"] = truth.errors(truth.mean)[:, 0]
    table = table[fold.rows < len(ids)]  # the rows of a reserve have no ids
    return table.assign(id=ids.iloc[table.index].tolist())


def call_new_samples(
    panel: Panel, source: Source, covariates: Source | None = None, times: Sequence[float] = ()
) -> tuple[pd.DataFrame, list[str]]:
    """Return each sample's id, probability, call and doubts, and notes on the whole file."""
    calculator = panel.calculator_
    provenance = panel.provenance_
    frame, remarks, units = _read(calculator, source, covariates)
    of_codes = _blank_codes(frame, calculator, provenance.missing_codes)
    rows = calculator.read(frame)
    predictions = calculator.predict(rows)
    doubts = [*of_codes, *find_doubts(calculator, rows, provenance.units, units)]
    notes = [*provenance.warnings.values(), *(doubt.note for doubt in doubts)]

    target = calculator.target
    positive = target.names.index(panel.positive_) if hasattr(panel, "positive_") else None
    table = _calls(frame.index.tolist(), target, predictions, positive)
    if isinstance(model := calculator.predictor.model, Cox):
        times = sorted(set(times)) or model.usual_times
        chances = model.survival(predictions.values[:, 0], np.array(times))
        table[[f"chance of surviving to {time:g}" for time in times]] = chances
        if max(times) > model.times[-1]:
            notes.append(f"Nobody was followed past {model.times[-1]:g}, so later times are blank.")

    for doubt in doubts:
        for row, remark in doubt.by_row():
            remarks[row].append(remark)
    too_little = calculator.has_too_little(rows)
    for row in np.flatnonzero(too_little).tolist():
        remarks[row].insert(0, TOO_LITTLE_TO_CALL)
    if too_little.any():
        for name in table.columns[1:]:  # as objects, classes such as 0 and 1 stay as they are
            column = table[name].astype(object) if name == "call" else table[name]
            table[name] = column.mask(too_little)
        notes.append(
            f"{counted(too_little.sum(), 'sample')} had too little to go on, and got no call."
        )
    table["check"] = ["; ".join([*remarks[row], *provenance.warnings]) for row in range(len(table))]
    if n_doubtful := (table["check"] != "").sum():
        notes.append(f"The column “check” gives the doubts about {counted(n_doubtful, 'sample')}.")
    return table, notes


def as_times(typed: Sequence[str]) -> tuple[float, ...]:
    """Read times as they were typed, with or without commas between the thousands."""
    plain = [text.replace(",", "") if _THOUSANDS.fullmatch(text) else text for text in typed]
    numbers = pd.to_numeric(pd.Series(plain, dtype=object), errors="coerce")
    if unread := [
        text for text, time in zip(typed, numbers, strict=True) if not 0 <= time < np.inf
    ]:
        raise DataError(
            f"{listed(unread)} cannot be read as a time. Give a plain number such as 365 or 2.5, "
            "in the units of the follow-up."
        )
    return tuple(sorted(set(map(float, numbers))))


def _read(calculator: Calculator, source: Source, covariates: Source | None) -> NewSamples:
    nominal = [name for each in calculator.encodings for name in each.names[each.nominal]]
    new = read_new_samples(source, calculator.columns, nominal, Reading(), _header(calculator))
    if covariates is not None and len(calculator.encodings) > 1:
        names = list(calculator.encodings[1].names)
        second = read_new_samples(covariates, names, nominal, Reading()).frame
        new = new._replace(frame=_joined(new.frame, second))
    _check_columns(calculator, new.frame)
    return new


def _header(calculator: Calculator) -> list[str]:
    """Where the training table had no names either, a file's columns go by their places."""
    names = calculator.intake.encoding.names
    if not all(map(_MADE_UP_NAME.fullmatch, names)):
        return []
    own = dict(zip(calculator.positions.tolist(), names, strict=True))
    return [own.get(place, "") for place in range(calculator.table_width)]


def _joined(frame: pd.DataFrame, covariates: pd.DataFrame) -> pd.DataFrame:
    covariates = covariates.rename(id_key)
    keys = frame.index.map(id_key)
    if len(lacking := frame.index[~keys.isin(covariates.index)]):
        raise DataError(f"The file of covariates has no row for {listed(lacking)}.")
    if covariates.index.has_duplicates:
        raise DataError("The file of covariates lists a sample twice. Keep one row for each.")
    return frame.assign(**dict(covariates.loc[keys].set_axis(frame.index).items()))


def _check_columns(calculator: Calculator, frame: pd.DataFrame) -> None:
    if lacking := [name for name in calculator.names if name not in frame]:
        raise DataError(
            f"The file lacks the panel's {listed(lacking, 30)}. Columns are matched by name, so "
            "add or rename them."
        )
    for encoding in calculator.encodings[1:]:
        if lacking := [name for name in encoding.names if name not in frame]:
            raise DataError(
                f"The panel is adjusted for {listed(lacking)}, which the file lacks. Add a second "
                "file with the samples' ids and covariates."
            )


def _blank_codes(frame: pd.DataFrame, calculator: Calculator, known: list[float]) -> list[Doubt]:
    """Take the codes for a missing value out of the frame."""
    coded = pd.DataFrame(
        {
            name: frame[name].isin(calculator.ranges.missing_codes(place, known))
            for place, name in enumerate(calculator.checked_columns)
            if frame[name].dtype == float
        }
    )
    if not coded.any(axis=None):
        return []
    numbers = frame[coded.columns]
    codes = joined(f"{code:,.15g}" for code in np.unique(numbers.to_numpy()[coded.to_numpy()]))
    frame[coded.columns] = numbers.mask(coded)
    note = f"Read {codes} as missing in {listed(coded.columns[coded.any()])}."
    return [Doubt("a code for a missing value", coded, note)]


def _calls(
    ids: list[object], target: Target, predictions: Predictions, positive: int | None
) -> pd.DataFrame:
    if not target.has_classes:
        return pd.DataFrame({"id": ids, target.prediction: target.decode(predictions.values)})
    shown = range(len(target.names)) if positive is None else [positive]
    headings = distinct_names(f"probability of {target.names[place]}" for place in shown)
    probabilities = dict(zip(headings, predictions.confidence[:, shown].T, strict=True))
    return pd.DataFrame({"id": ids, **probabilities, "call": target.decode(predictions.values)})
