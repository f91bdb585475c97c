"""A DataFrame, which is what most libraries return, as a sheet."""

from collections import Counter
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from relief_core.reading.formats.cells import (
    from_numbers,
    from_values,
    keep_categories,
    number_text,
)
from relief_core.reading.formats.sheet import Sheet
from relief_core.reading.limits import check_grid
from relief_core.reading.options import Reading

_FEW_CODES = 10


def from_frame(frame: pd.DataFrame, reading: Reading) -> Sheet:
    """Categorical columns are declared nominal, and an index of its own is the first column."""
    check_grid(*frame.shape)
    if not isinstance(frame.index, pd.RangeIndex):
        unnamed = [name or "" for name in frame.index.names]
        frame = frame.reset_index(names=unnamed, allow_duplicates=True)
    numeric = np.array([dtype.kind in "iuf" for dtype in frame.dtypes], bool)
    cells = from_numbers(frame.loc[:, numeric].to_numpy(float, na_value=np.nan))
    if not numeric.all():
        others = frame.loc[:, ~numeric].astype(object)
        rows = others.where(others.notna(), None).to_numpy().tolist()
        cells = cells.beside(from_values(rows or [[None] * others.shape[1]]).take(slice(len(rows))))
        cells = cells.take(columns=np.argsort(np.argsort(~numeric, kind="stable")))
    names = [str(name) for name in frame.columns]
    declared = np.array([isinstance(dtype, pd.CategoricalDtype) for dtype in frame.dtypes], bool)
    keep_categories(cells, declared)
    roles = {names[place]: "nominal" for place in np.flatnonzero(declared)}
    return Sheet(replace(cells, columns=np.arange(len(names)) + 1), reading, names, roles=roles)


def labelled(codes: pd.Series, labels: dict[Any, str], nominal: bool = False) -> pd.Series:
    """Replace codes by their value labels, unless only some values of a measurement have one."""
    values = codes.dropna().unique()
    # SPSS calls any new variable nominal, so that counts only for one with a few values.
    is_category = nominal and len(values) <= _FEW_CODES
    if not is_category and codes.dtype.kind in "iuf" and not set(values) <= set(labels):
        return codes
    uses = Counter(labels.get(value) for value in values)

    def name(code: Any) -> Any:
        label = labels.get(code)
        if label and uses[label] > 1:  # codes that share a label stay apart
            return f"{label} ({code if isinstance(code, str) else number_text(code)})"
        return label or code

    return codes.map({value: name(value) for value in values}).astype("category")
