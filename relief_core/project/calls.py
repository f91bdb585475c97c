"""A panel's calls as tables: of held-out samples, and of new ones."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from relief_core.evidence.held_out import HeldOut
from relief_core.prediction.calculator import Calculator
from relief_core.prediction.models.cox import Cox
from relief_core.prediction.panel import Panel
from relief_core.reading.columns.missing_codes import is_negative_code
from relief_core.reading.formats.sheet import Source
from relief_core.reading.layout.sample_names import id_key
from relief_core.reading.new_samples import read_new_samples
from relief_core.reading.options import Reading
from relief_core.runtime.errors import DataError
from relief_core.runtime.wording import counted, joined, listed
from relief_core.samples.spelling import distinct_names
from relief_core.samples.targets import Target
from relief_core.samples.targets.measures import Predictions


def held_out_calls(held_out: HeldOut, ids: pd.Series, positive: int | None) -> pd.DataFrame:
    """Each sample's first prediction, with the threshold of the fold that made it."""
    target = held_out.target
    predictions = Predictions(held_out.predicted, held_out.confidence)
    table = _calls(ids.iloc[held_out.rows].tolist(), target, predictions, positive)
    for place, (name, values) in enumerate(target.columns.items(), 1):
        table.insert(place, name, values)
    if positive is not None and held_out.folds[0].class_weights is not None:
        weights = held_out.class_weights
        table.insert(3, "threshold", weights[:, 1 - positive] / weights.sum(axis=1))
    return table


def call_new_samples(
    panel: Panel, source: Source, covariates: Source | None = None, times: Sequence[float] = ()
) -> tuple[pd.DataFrame, list[str]]:
    """Return each sample's id, probability, call and doubts, and notes on the whole file."""
    calculator = panel.calculator_
    nominal = [name for each in calculator.encodings for name in each.names[each.nominal]]
    frame, remarks = read_new_samples(source, calculator.columns, nominal, Reading())
    if covariates is not None and len(calculator.encodings) > 1:
        names = list(calculator.encodings[1].names)
        frame = _joined(frame, read_new_samples(covariates, names, nominal, Reading())[0])
    _check_columns(calculator, frame)
    frame, of_codes = _without_far_codes(frame, calculator)
    predictions, notes = calculator.predict(frame)
    target = calculator.target
    positive = target.names.index(panel.positive_) if hasattr(panel, "positive_") else None
    table = _calls(frame.index.tolist(), target, predictions, positive)
    if isinstance(model := calculator.predictor.model, Cox):
        times = sorted(set(times)) or model.usual_times
        chances = model.survival(predictions.values[:, 0], np.array(times))
        table[[f"chance of surviving to {time:g}" for time in times]] = chances
        if max(times) > model.times[-1]:
            notes.append(f"Nobody was followed past {model.times[-1]:g}, so later times are blank.")

    doubts, too_little = calculator.doubts(frame)
    for cause, cells in doubts.items():
        for row in np.flatnonzero(cells.any(axis=1)).tolist():
            remarks[row].append(f"{cause}: {joined(cells.columns[cells.iloc[row]])}")
    for row in np.flatnonzero(too_little).tolist():
        remarks[row].insert(0, "too little to go on")
    if too_little.any():
        table = table.astype({"call": object} if "call" in table else {})
        table.iloc[too_little, 1:] = np.nan
        notes.append(
            f"{counted(too_little.sum(), 'sample')} had too little to go on, and got no call."
        )
    table["check"] = ["; ".join(remarks[row]) for row in range(len(table))]
    if n_doubtful := (table["check"] != "").sum():
        notes.append(f"The column “check” gives the doubts about {counted(n_doubtful, 'sample')}.")
    return table, [*of_codes, *notes]


def as_times(typed: Sequence[str]) -> tuple[float, ...]:
    """Return those of the typed values that are times."""
    numbers = pd.to_numeric(pd.Series(typed, dtype=object), errors="coerce")
    return tuple(sorted({float(time) for time in numbers if 0 <= time < np.inf}))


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


def _without_far_codes(
    frame: pd.DataFrame, calculator: Calculator
) -> tuple[pd.DataFrame, list[str]]:
    """A few samples cannot show that -999 is no measurement, but the training samples can."""
    numbers = frame[calculator.names].select_dtypes("number")
    coded = is_negative_code(numbers.to_numpy())
    if coded.any():
        far = calculator.far_values(frame).reindex(columns=numbers.columns, fill_value=False)
        far_below = far.to_numpy() & (numbers < 0).to_numpy()
        has_company = (far_below & ~coded).any(axis=0)  # then such values are measurements
        coded &= far_below & ~has_company
    if not coded.any():
        return frame, []
    codes = joined(f"{code:,.15g}" for code in np.unique(numbers.to_numpy()[coded]))
    frame[numbers.columns] = numbers.mask(coded)
    return frame, [f"Read {codes} as missing in {listed(numbers.columns[coded.any(axis=0)])}."]


def _calls(
    ids: list[object], target: Target, predictions: Predictions, positive: int | None
) -> pd.DataFrame:
    if not target.has_classes:
        return pd.DataFrame({"id": ids, target.prediction: target.decode(predictions.values)})
    shown = range(len(target.names)) if positive is None else [positive]
    headings = distinct_names(f"probability of {target.names[place]}" for place in shown)
    probabilities = dict(zip(headings, predictions.confidence[:, shown].T, strict=True))
    return pd.DataFrame({"id": ids, **probabilities, "call": target.decode(predictions.values)})
