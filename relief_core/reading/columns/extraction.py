"""The chosen columns and rows of a table, as arrays and DataFrames."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from relief_core.reading import vocabulary
from relief_core.reading.columns.values import Columns
from relief_core.reading.options import FEATURE_ROLES

_MOST_OTHERS = 200
_MOSTLY_REPEATED = 0.75
_MOST_LEVELS_PER_ROW = 0.6  # pairs have 0.5, and a few may be incomplete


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
    columns: Columns, features: np.ndarray, values: np.ndarray, nominal: np.ndarray
) -> pd.DataFrame:
    names = pd.Index(columns.names[features], dtype="str")
    if not nominal.any():
        is_tall = len(values) > len(names)  # the kernels read a wide table row by row
        return pd.DataFrame(values if is_tall else values.copy(), columns=names, copy=False)
    categories = {columns.names[c]: columns.categories(c) for c in features[nominal]}
    numbers = pd.DataFrame(values[:, ~nominal], columns=names[~nominal])
    return pd.concat([numbers, pd.DataFrame(categories)], axis=1)[names]


def covariate_frame(columns: Columns, roles: np.ndarray) -> pd.DataFrame | None:
    def values(column: int) -> np.ndarray | pd.Categorical:
        if _is_quantity(columns, column):
            return columns.numbers(np.array([column]))[:, 0]
        return columns.categories(column)

    covariates = np.flatnonzero(roles == "covariate").tolist()
    return pd.DataFrame({columns.names[c]: values(c) for c in covariates}) if covariates else None


def _is_quantity(columns: Columns, column: int) -> bool:
    """Numbers are quantities, unless they are the codes of batches, subjects or pairs."""
    name = columns.names[column]
    if not columns.numeric[column] or columns.table.roles.get(name) == "nominal":
        return False
    if not has_levels(columns, column):
        return True
    sizes = columns.categories(column).value_counts()
    designed = sizes.min() == sizes.max() and not vocabulary.is_demographic(name)
    return not (designed or vocabulary.is_technical(name) or vocabulary.is_id(name))


def has_levels(columns: Columns, column: int) -> bool:
    repeats = columns.count(column) <= _MOST_LEVELS_PER_ROW * columns.n_values[column]
    return bool(repeats and (columns.whole[column] or not columns.numeric[column]))


def other_columns(columns: Columns, roles: np.ndarray) -> pd.DataFrame:
    rest = np.flatnonzero(~np.isin(roles, [*FEATURE_ROLES, "target"]) & (columns.n_values > 0))
    # Where a great many are ignored, those that describe the samples go first.
    described = [roles[c] != "ignored" or columns.table.is_annotation(c) for c in rest.tolist()]
    few = np.sort(rest[np.argsort(np.logical_not(described), kind="stable")][:_MOST_OTHERS])
    others = {columns.names[c]: columns.categories(c) for c in few}
    return pd.DataFrame(others, index=range(columns.cells.shape[0]))


def subject_ids(columns: Columns, column: int) -> pd.Series:
    """A subject that is named only in its first row, as merged cells are saved, is filled down."""
    ids = pd.Series(columns.categories(column), name=columns.names[column]).astype("str")
    if vocabulary.is_subject(columns.names[column]) and ids.dropna().is_unique:
        filled = ids.ffill()
        if filled.notna().all() and (filled.value_counts() > 1).mean() > _MOSTLY_REPEATED:
            return filled
    return ids


def sample_ids(columns: Columns, roles: np.ndarray) -> pd.Series:
    named = np.flatnonzero(np.isin(roles, ["id", "group"]))[:10]
    if len(named):
        column = max(named, key=lambda c: (columns.count(c), not columns.numeric[c]))
        return pd.Series(columns.cells.column_texts(column), name=columns.names[column])
    numbers = pa.array(columns.cells.rows).cast(pa.string())
    ids = pc.binary_join_element_wise(columns.table.line, numbers, " ")
    return pd.Series(ids, dtype="str", name="sample")
