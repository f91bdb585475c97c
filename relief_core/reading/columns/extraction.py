"""The chosen columns and rows of a table, as arrays and DataFrames."""

import numpy as np
import pandas as pd

from relief_core.reading import vocabulary
from relief_core.reading.columns.values import Columns
from relief_core.reading.options import FEATURE_ROLES

_MOST_OTHERS = 200
_MOSTLY_REPEATED = 0.75


def feature_matrix(columns: Columns, features: np.ndarray, roles: np.ndarray) -> np.ndarray:
    nominal = roles[features] == "nominal"
    if not nominal.any():
        return columns.numbers(features)
    values = np.empty((columns.cells.shape[0], len(features)))
    values[:, ~nominal] = columns.numbers(features[~nominal])
    codes = np.column_stack([columns.categories(column).codes for column in features[nominal]])
    values[:, nominal] = np.where(codes < 0, np.nan, codes)
    return values


def feature_frame(
    columns: Columns,
    features: np.ndarray,
    values: np.ndarray,
    nominal: np.ndarray,
    rows: np.ndarray,
) -> pd.DataFrame:
    names = pd.Index(columns.names[features], dtype="str")
    if not nominal.any():
        return pd.DataFrame(values, columns=names, copy=False)
    categories = {columns.names[c]: columns.categories(c)[rows] for c in features[nominal]}
    numbers = pd.DataFrame(values[:, ~nominal], columns=names[~nominal])
    return pd.concat([numbers, pd.DataFrame(categories)], axis=1)[names]


def other_columns(columns: Columns, roles: np.ndarray, rows: np.ndarray) -> pd.DataFrame:
    rest = np.flatnonzero(~np.isin(roles, [*FEATURE_ROLES, "target"]) & (columns.n_values > 0))
    # Where a great many are ignored, those that describe the samples go first.
    described = [roles[c] != "ignored" or columns.table.is_annotation(c) for c in rest.tolist()]
    few = np.sort(rest[np.argsort(np.logical_not(described), kind="stable")][:_MOST_OTHERS])
    return pd.DataFrame(
        {columns.names[c]: columns.categories(c)[rows] for c in few}, index=range(len(rows))
    )


def column_as_text(columns: Columns, column: int, rows: np.ndarray) -> pd.Series:
    return pd.Series(columns.categories(column)[rows], name=columns.names[column]).astype("str")


def subject_ids(columns: Columns, column: int, rows: np.ndarray) -> pd.Series:
    """A subject that is named only in its first row, as merged cells are saved, is filled down."""
    ids = column_as_text(columns, column, np.arange(len(columns.cells.kinds)))
    if vocabulary.is_subject(columns.names[column]) and ids.dropna().is_unique:
        filled = ids.ffill()
        if filled.notna().all() and (filled.value_counts() > 1).mean() > _MOSTLY_REPEATED:
            ids = filled
    return ids.iloc[rows].reset_index(drop=True)


def sample_ids(columns: Columns, roles: np.ndarray, rows: np.ndarray) -> pd.Series:
    named = np.flatnonzero(np.isin(roles, ["id", "group"]))[:10]
    if len(named):
        column = max(named, key=lambda c: (columns.count(c), not columns.numeric[c]))
        return (
            pd.Series(columns.cells.column_texts(column), name=columns.names[column])
            .iloc[rows]
            .reset_index(drop=True)
        )
    place = columns.table.line
    return pd.Series([f"{place} {number}" for number in columns.cells.rows[rows]], name="sample")
