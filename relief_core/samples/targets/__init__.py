"""What is predicted. Each kind has a file, and a place in `KINDS`."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import issparse

from relief_core.runtime.errors import DataError
from relief_core.runtime.wording import counted, joined, listed
from relief_core.samples.targets.base import Target
from relief_core.samples.targets.classes import Classes
from relief_core.samples.targets.continuous import Continuous
from relief_core.samples.targets.multilabel import MultiLabel
from relief_core.samples.targets.survival import Survival

__all__ = ["KINDS", "MOST_PLAIN_CLASSES", "Target", "as_target", "guess_task", "kind_of"]

KINDS: dict[str, type[Target]] = {
    kind.task: kind for kind in (Classes, Continuous, MultiLabel, Survival)
}
MOST_PLAIN_CLASSES = 20  # a rule of thumb: more distinct whole numbers suggest a quantity


def guess_task(y: pd.Series | np.ndarray) -> str:
    """Read `y` as classes, unless its values are clearly continuous."""
    if not pd.api.types.is_numeric_dtype(y) or pd.api.types.is_bool_dtype(y):
        return "classes"
    values, counts = np.unique(np.asarray(y[~pd.isna(y)], float), return_counts=True)
    whole = bool((values == np.round(values)).all())
    if len(values) <= (5 if whole else 2):
        return "classes"
    if len(values) <= (MOST_PLAIN_CLASSES if whole else 10):
        return "classes" if counts.mean() >= (2 if whole else 3) else "continuous"
    even = counts.min() >= max(2, counts.max() / 4)
    return "classes" if whole and are_numbered(values) and even else "continuous"


def are_numbered(distinct: np.ndarray) -> bool:
    """Whether distinct values run from 0 or 1 without a break, as the codes of classes do."""
    return bool(distinct.min() in (0, 1) and np.ptp(distinct) == len(distinct) - 1)


def as_target(y: Any, task: str | None = None, may_be_constant: bool = False) -> Target:
    """Check and encode `y`. Without a `task`, its values decide the kind."""
    if y is None:
        raise DataError("This estimator requires y to be passed, but the target y is None.")
    if isinstance(y, Target):
        return y
    columns = _columns(y)
    if not columns or not len(columns[0][1]):
        raise DataError("The target y is empty.")
    unlabelled = np.flatnonzero(np.any([pd.isna(column) for _, column in columns], axis=0))
    if len(unlabelled):
        raise DataError(
            f"The label is missing (NaN) in {counted(len(unlabelled), 'row')}, at position "
            f"{joined(unlabelled)}. Leave those rows out or fill their labels in."
        )
    first = columns[0][1]
    if first.dtype.kind == "f" and np.isinf(first).any():
        raise DataError("The target holds inf. Leave those rows out or correct them.")
    if task is None or not KINDS[task].takes(len(columns)):
        task = next((kind.task for kind in KINDS.values() if kind.recognises(columns)), task)
    target = (kind_of(task, len(columns)) or KINDS[guess_task(first)]).of(columns)
    if not (target.varies or may_be_constant):
        only = "one class" if target.has_classes else "one value"
        values = listed(next(iter(column)) for _, column in columns)
        raise DataError(f"The target has {only} only ({values}). At least two are needed.")
    return target


def kind_of(task: str | None, n_columns: int) -> type[Target] | None:
    """Return the kind that was asked for, if it takes so many columns. Several are else labels."""
    if task is not None and KINDS[task].takes(n_columns):
        return KINDS[task]
    if task is not None and (KINDS[task].n_columns or 1) > 1:
        raise DataError(f"A {task} target needs {KINDS[task].n_columns} columns, not {n_columns}.")
    return MultiLabel if n_columns > 1 else None


def _columns(y: Any) -> list[tuple[Any, Any]]:
    """Names and values. A plain array skips pandas, which takes longer than a small fit."""
    if not isinstance(y, pd.Series | pd.DataFrame | list | np.ma.MaskedArray):
        y = y.toarray() if issparse(y) else np.asarray(y)
        if y.ndim == 1 and y.dtype.kind in "iufb":
            return [(0, y)]
    return list(pd.DataFrame(y).infer_objects().items())
