"""A fitted panel as versioned JSON. It is data only, and loading it runs nothing.

The format is `Stored` with the classes that it names, so their fields are part of the format.
"""

from dataclasses import fields
from typing import Any

import msgspec
import numpy as np
import pandas as pd

from relief_core.prediction.calculator import Calculator, kinds_of_columns
from relief_core.prediction.calibration import Calibration
from relief_core.prediction.models import MODELS, key_of
from relief_core.prediction.predictor import Predictor
from relief_core.prediction.provenance import Provenance
from relief_core.prediction.ranges import Ranges
from relief_core.runtime.errors import DataError
from relief_core.runtime.stored import check_heading
from relief_core.samples.model_matrix import ModelMatrix
from relief_core.samples.targets import KINDS
from relief_core.selection.new_rows import Preprocessor

FORMAT = "relief-lab-panel"
VERSION = 3


class Stored(msgspec.Struct):
    format: str
    version: int
    task: str  # a key of `KINDS`
    classes: list[str | bool | int | float]  # the target's names
    positive: int | None  # a place in `classes`
    class_weights: np.ndarray
    positions: np.ndarray
    table_width: int
    intake: Preprocessor
    matrix: ModelMatrix
    model: str  # a key of `MODELS`
    parameters: Any  # that model's fields
    calibration: Calibration | None = None
    # These came with version 3.
    ranges: Ranges | None = None
    effects: np.ndarray | None = None
    provenance: Provenance = msgspec.field(default_factory=Provenance)


def encode(calculator: Calculator, positive: int | None, provenance: Provenance) -> bytes:
    predictor = calculator.predictor
    target = calculator.target
    stored = Stored(
        FORMAT,
        VERSION,
        target.task,
        [name if isinstance(name, int | float) else str(name) for name in target.names],
        positive,
        predictor.class_weights,
        calculator.positions,
        calculator.table_width,
        calculator.intake,
        predictor.matrix,
        key_of(predictor.model),
        predictor.model,
        predictor.calibration,
        calculator.ranges,
        calculator.effects,
        provenance,
    )
    return msgspec.json.encode(stored, enc_hook=lambda value: value.tolist())


def decode(content: bytes) -> tuple[Calculator, int | None, Provenance]:
    """Return what `encode` was given."""
    parts = check_heading(content, FORMAT, VERSION, "panel")
    try:
        stored = msgspec.convert(_migrated(parts), Stored, dec_hook=_as_array, str_keys=True)
        calculator = _calculator(stored)
        _check(stored, calculator)
    except (ValueError, TypeError, LookupError, AttributeError) as error:
        raise DataError(f"The panel file is damaged: {error}. Save it again.") from None
    return calculator, stored.positive, stored.provenance


def _migrated(parts: dict[str, Any]) -> dict[str, Any]:
    """Version 1 had a field for each of its two models, and a blank category had no indicator."""
    if parts["version"] > 1:
        return parts
    if linear := parts["linear"]:
        model = "logistic" if linear["logistic"] else "ridge"
        parameters = linear
    else:
        model = "knn"
        parameters = parts["knn"] | {"targets": parts["knn"]["answers"]}
    matrix = parts["matrix"]
    pairs = zip(matrix["means"], matrix["levels"], strict=True)
    matrix = matrix | {"means": [mean if level is None else 0 for mean, level in pairs]}
    changed = {"class_weights": parts["votes"], "model": model, "parameters": parameters}
    return parts | changed | {"matrix": matrix}


def _as_array(_kind: type, value: Any) -> np.ndarray:
    array = np.array(value)
    return array if array.dtype.kind in "bif" else array.astype(float)  # JSON's null is NaN


def _calculator(stored: Stored) -> Calculator:
    kind = MODELS.get(stored.model)
    if kind is None or not kind.in_panels or stored.task not in KINDS:
        raise ValueError("it has no model that this Relief Lab knows")
    model = msgspec.convert(stored.parameters, kind, dec_hook=_as_array)
    target = KINDS[stored.task].without_rows(tuple(stored.classes))
    predictor = Predictor(stored.matrix, model, stored.class_weights, stored.calibration)
    return Calculator(
        stored.intake,
        predictor,
        target,
        stored.positions,
        stored.table_width,
        stored.ranges or _estimated_ranges(stored),
        stored.effects,
    )


def _estimated_ranges(stored: Stored) -> Ranges:
    """Before version 3, only the model's means and scales and the splines' knots were kept."""
    firsts = stored.matrix.starts
    means = stored.matrix.means[firsts]
    spreads = stored.matrix.scales[firsts]
    if (adjustment := stored.intake.steps.adjustment) is not None:
        knots = [each if len(each) else np.array([np.nan]) for each in adjustment.basis.points]
        # The model saw the features without the part that the covariates explain.
        grid = np.column_stack([np.resize(each, max(map(len, knots))) for each in knots])
        explained = adjustment.basis.of(grid) @ adjustment.slopes[:, : len(firsts)]
        spreads = np.hypot(spreads, explained.std(axis=0))
        means = np.append(means, [each.mean() for each in knots])
        spreads = np.append(spreads, [np.ptp(each) / 3 for each in knots])
    is_numeric, is_logged = kinds_of_columns(stored.intake, len(firsts))
    return Ranges.from_moments(means, np.where(is_numeric, spreads, np.nan), is_logged)


def _check(stored: Stored, calculator: Calculator) -> None:
    """Compiled loops trust the shapes that they get. A trial prediction finds other misfits."""
    matrix = stored.matrix
    encoding = stored.intake.encoding
    target = calculator.target
    model: Any = calculator.predictor.model
    width = len(matrix.sources)
    parameters = [getattr(model, each.name) for each in fields(model)]
    effects = [] if stored.effects is None else [stored.effects]
    numbers = [stored.class_weights, matrix.means, matrix.scales, *parameters, *effects]
    fits = (
        all((np.abs(each) < 1e100).all() for each in numbers)
        and model.suits(target)
        and model.is_whole(width, target.n_outputs)
        and stored.class_weights.shape == (target.n_outputs,)
        and {each.shape for each in vars(matrix).values()} == {(width,)}
        and matrix.sources.dtype.kind == "i"
        and (matrix.scales > 0).all()
        and (stored.class_weights > 0).all()
        and stored.positive in ((0, 1) if target.n_outputs == 2 else (None,))
        and len(encoding.headers or []) == encoding.n_features == len(stored.positions)
        and {each.shape for each in vars(calculator.ranges).values()}
        == {(2, len(calculator.checked_columns))}
        and (stored.effects is None or stored.effects.shape[1:] == (1,))
    )
    if not fits:
        raise ValueError("its parts do not fit together")
    rows = calculator.read(
        *(pd.DataFrame(np.nan, [0], each.names) for each in calculator.encodings)
    )
    calculator.predict(rows)
