"""A table from named variables, as MATLAB and R save them: a matrix and the vectors that fit it."""

import re
from collections import defaultdict
from dataclasses import replace
from os.path import commonprefix
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from relief_core.reading import vocabulary
from relief_core.reading.formats.cells import from_values
from relief_core.reading.formats.frames import from_frame
from relief_core.reading.formats.sheet import Sheet, chosen_sheet
from relief_core.reading.limits import check_dense, check_grid
from relief_core.reading.notes import Note
from relief_core.reading.options import Reading
from relief_core.runtime.errors import DataError
from relief_core.runtime.wording import listed

# A vector is a Series. A table is a DataFrame, an array of two dimensions or a sparse matrix.
Variables = dict[str, Any]

_MOST_PROPERTIES = 20
_OF_FEATURES = re.compile(r"(?i)feat|gene|var|col")
_PART = re.compile(r"(?i)[_\d]*(train(ing)?|test(ing)?|valid(ation)?)[_\d]*|[_\d]+$")
_SHORTEST_AXIS = 20


def from_variables(variables: Variables, reading: Reading) -> Sheet:
    """Read the wanted table, or else the likeliest, with its own labels and names."""
    tables = {name: value for name, value in variables.items() if value.ndim == 2}
    if "X" in variables and "X" not in tables:
        tables["X"] = variables["X"].to_numpy()[:, None]
    if all(key != "X" and _is_one_hot(table) for key, table in tables.items()):
        return _from_vectors(variables, reading)
    name = chosen_sheet({key: _size(key, table) for key, table in tables.items()}, reading.sheet)
    table, reading = _dense(tables[name]), replace(reading, sheet=name)
    own = {
        key: value
        for key, value in variables.items()
        if key != name and _belongs(key, value, name, tables)
    }
    if isinstance(table, np.ndarray) and table.dtype == object:
        # A cell array, as xlsread returns, has its header inside.
        sheet = Sheet(from_values(table.tolist(), reading.decimal), reading)
    elif isinstance(table, pd.DataFrame) and not _labels(own, table):
        sheet = from_frame(table, reading)
    else:
        sheet = _joined(table, own, reading)
    return replace(sheet, sheets=tuple(tables))


def _from_vectors(variables: Variables, reading: Reading) -> Sheet:
    """Without a matrix of features, the vectors of each length are the columns of one table."""
    by_length: dict[int, Variables] = defaultdict(dict)
    for name, value in variables.items():
        length = max(value.shape)
        if length > 1:
            by_length[length] |= _label_columns(name, variables, length)
    if not by_length:
        raise DataError(
            "The file holds no matrix, table or data frame. Save the features as X and the "
            "labels as Y, or save the table as CSV."
        )
    tables = {}
    sizes: dict[str, float] = {}
    for length, vectors in by_length.items():
        first = next(iter(vectors))
        tables[first] = vectors
        # A lone vector counts only if it is named as the labels.
        has_labels = any(np.isfinite(_priority(name)) for name in vectors)
        sizes[first] = length * (len(vectors) - 1 + has_labels)
    name = chosen_sheet(sizes, reading.sheet)
    row_names = pd.Series(tables[name][name]).index
    columns = {key: _in_order(pd.Series(each), row_names) for key, each in tables[name].items()}
    sheet = from_frame(pd.DataFrame(columns), replace(reading, sheet=name, samples_in="rows"))
    return replace(sheet, sheets=tuple(tables))


def _size(name: str, table: Any) -> float:
    preference = 10 if "train" in name.lower() else 1
    return np.inf if name == "X" else preference * float(np.prod(table.shape, dtype=float))


def _dense(table: Any) -> Any:
    if sparse.issparse(table):
        check_dense(*table.shape)
        return table.toarray()
    check_grid(*table.shape)
    return table


def _belongs(name: str, value: Any, chosen: str, tables: Variables) -> bool:
    """Tell whether no like table has a better claim to a variable, as Xtest has to ytest."""
    own = _likeness(name, chosen)
    return not any(
        _likeness(name, other) > own
        for other, table in tables.items()
        if other != name
        and set(table.shape) & set(value.shape)
        and set(table.shape) & set(tables[chosen].shape)
    )


def _likeness(first: str, second: str) -> tuple[bool, int]:
    a, b = (re.sub(r"^[xy]|[xy]$", "", name.lower()) for name in (first, second))
    shared = commonprefix([a, b]), commonprefix([a[::-1], b[::-1]])  # noqa: RUF071
    return a == b, max((len(part) for part in shared if part[2:] or part.isdigit()), default=0)


def _priority(name: str) -> float:
    return vocabulary.target_priority(_PART.sub("", name.split(".")[-1]))


def _labels(variables: Variables, table: Any) -> list[str]:
    """List the variables that could be the table's labels, with the likeliest first."""

    def fits(name: str, value: Any) -> bool:
        if not set(value.shape) & set(table.shape):
            return False
        if np.isfinite(_priority(name)):
            return True
        if isinstance(table, pd.DataFrame):  # it may well hold its own labels
            return value.ndim == 1 and _is_numeric(table) and value.nunique() <= len(value) / 2
        return not _are_names(value) if value.ndim == 1 else _is_one_hot(value)

    def rank(name: str) -> tuple[bool, bool, float, bool, int]:
        value = variables[name]
        n_values = value.nunique() if value.ndim == 1 else min(value.shape)
        across = table.shape[0] not in value.shape
        priority = _priority(name)
        return priority == np.inf, across, priority, not vocabulary.hints_at_target(name), n_values

    varying = [name for name, value in variables.items() if value.ndim == 2 or value.nunique() > 1]
    named = [name for name in variables if name in varying or np.isfinite(_priority(name))]
    return sorted((name for name in named if fits(name, variables[name])), key=rank)


def _joined(table: Any, variables: Variables, reading: Reading) -> Sheet:
    if not _labels(variables, table):
        variables = variables | _columns_of_narrow(variables, table)
    candidates = _labels(variables, table)
    _check_labels(variables, candidates, table.shape)
    across = bool(candidates) and len(table) not in variables[candidates[0]].shape
    reading = replace(reading, samples_in=reading.samples_in or ("columns" if across else "rows"))
    frame = pd.DataFrame(table.T if reading.samples_in == "columns" else table, copy=False)
    candidates = [name for name in candidates if len(frame) in variables[name].shape]
    variables = {name: _in_order(value, frame.index) for name, value in variables.items()}
    vectors = {name: value for name, value in variables.items() if value.ndim == 1}
    labels = _label_columns(candidates[0], variables, len(frame)) if candidates else {}
    if isinstance(frame.columns, pd.RangeIndex):
        frame.columns = _feature_names(vectors, frame.shape[1])
    others = {
        name: vector
        for name, vector in vectors.items()
        if len(vector) == len(frame) and name not in labels and list(vector) != list(frame.columns)
    }
    added = pd.DataFrame(labels | others, pd.RangeIndex(len(frame))).set_axis(frame.index)
    added = added.rename(columns=lambda name: f"{name} (vector)" if name in frame else name)
    sheet = from_frame(pd.concat([frame, added], axis=1), reading)
    targets, aside = list(added)[: len(labels)], list(added)[len(labels) :]
    roles = dict.fromkeys(_nominal_features(vectors, frame.columns), "nominal")
    # A vector may be a fold, a weight or a prediction, so it is no feature unless the user says so.
    roles |= dict.fromkeys(list(added) if aside else [], "ignored")
    notes = []
    if aside:
        text = f"Vectors beside the matrix are no features until given a role: {listed(aside)}."
        notes.append(Note(text, "set aside", tuple(aside)))
    if len(candidates) > 1 and len(targets) == 1 and np.isinf(_priority(candidates[0])):
        targets = []  # no name says which, so they are weighed like the columns of a labels file
    return replace(
        sheet, targets=tuple(targets), roles=sheet.roles | roles, upright=True, notes=tuple(notes)
    )


def _columns_of_narrow(variables: Variables, table: Any) -> Variables:
    """A narrow matrix with the same rows holds properties of the samples, as beside spectra."""
    columns: Variables = {}
    for name, value in variables.items():
        if (
            value.ndim == 2
            and value.shape[0] == table.shape[0]
            and value.shape[1] <= _MOST_PROPERTIES < table.shape[1]
        ):
            frame = pd.DataFrame(_dense(value))
            if isinstance(frame.columns, pd.RangeIndex):
                frame.columns += 1
            columns |= {f"{name}.{key}": column for key, column in frame.items()}
    return columns


def _in_order(value: Any, row_names: pd.Index) -> Any:
    """A vector whose values are named like the table's rows is joined by name."""
    if value.ndim != 1:
        return value
    is_named = not isinstance(value.index, pd.RangeIndex) and value.index.is_unique
    if is_named and row_names.isin(value.index).mean() > 0.5:
        value = value.reindex(row_names)
    return value.reset_index(drop=True)


def _check_labels(variables: Variables, candidates: list[str], shape: tuple[int, int]) -> None:
    """Refuse a variable that is named as the labels but fits nothing, unless another one does."""
    named = [
        key for key, value in variables.items() if np.isfinite(_priority(key)) and len(value) > 1
    ]
    if named and not candidates:
        raise DataError(
            f"“{named[0]}” has {max(variables[named[0]].shape)} labels, but the matrix is "
            f"{shape[0]} × {shape[1]}. Save one label for each sample."
        )


def _label_columns(name: str, variables: Variables, n_rows: int) -> dict[str, Any]:
    """One indicator for each class becomes one column, and class numbers take their names."""
    labels = variables[name]
    if labels.ndim == 2:
        labels = np.asarray(_dense(labels))
        labels = labels if len(labels) == n_rows else labels.T
        if labels.dtype == object or not ((labels > 0).sum(axis=1) == 1).all():
            return {f"{name}{place}": column for place, column in enumerate(labels.T, 1)}
        labels = pd.Series(labels.argmax(axis=1) + 1)
    for key, names in variables.items():
        lists_classes = re.search(r"(?i)class_?(es|names)$", key) and names.ndim == 1
        if lists_classes and key != name and set(labels) == set(range(1, len(names) + 1)):
            return {name: labels.map(dict(enumerate(names, 1)))}
    return {name: labels}


def _feature_names(vectors: Variables, n_features: int) -> list[str]:
    named = [key for key, v in vectors.items() if len(v) == n_features and _are_names(v)]
    named.sort(key=lambda key: (vectors[key].dtype.kind in "fiu", not _OF_FEATURES.search(key)))
    return list(map(str, vectors[named[0]])) if named else [f"x{n + 1}" for n in range(n_features)]


def _nominal_features(vectors: Variables, names: pd.Index) -> list[str]:
    """Return those that the dashboard's own export marks."""
    marks = vectors.get("is_nominal", ())
    return list(names[np.array(marks, bool)]) if len(marks) == len(names) else []


def _are_names(vector: pd.Series) -> bool:
    if vector.dtype.kind in "fiu":  # nearly even steps, as of wavelengths
        steps = np.diff(vector.to_numpy(float, na_value=np.nan))
        steps = np.nan_to_num(steps, nan=0, posinf=0, neginf=0)
        return (
            len(steps) > _SHORTEST_AXIS
            and steps[0] != 0
            and np.allclose(steps, steps[0], rtol=0.5, atol=0)
        )
    return all(isinstance(item, str) for item in vector) and vector.nunique() > len(vector) / 2


def _is_numeric(table: pd.DataFrame) -> bool:
    return all(dtype.kind in "iuf" for dtype in table.dtypes)


def _is_one_hot(table: Any) -> bool:
    """Tell the indicators that MATLAB's pattern recognition tools use for classes."""
    if isinstance(table, pd.DataFrame) or table.dtype.kind not in "biuf":
        return False
    return bool((table == 1).sum() == (table != 0).sum() == max(table.shape))
