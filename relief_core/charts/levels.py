"""A feature as a few levels, for the charts that need them."""

from itertools import pairwise

import pandas as pd

from relief_core.samples.encoding import as_text

_MOST_LEVELS = 8  # a column with more distinct numbers is binned
_N_BINS = 3  # low, middle and high


def has_levels(column: pd.Series) -> bool:
    return isinstance(column.dtype, pd.CategoricalDtype) or column.nunique() <= _MOST_LEVELS


def of(column: pd.Series) -> pd.Categorical:
    """Return the commonest values, or else thirds."""
    if not has_levels(column):
        bins = pd.qcut(column, _N_BINS, duplicates="drop").array.remove_unused_categories()
        edges = [f"{most:.6g}" for most in column.groupby(bins).max()[:-1]]
        if not edges:
            return bins.rename_categories(["all"])
        between = [f"{low} to {high}" for low, high in pairwise(edges)]
        return bins.rename_categories([f"{edges[0]} or less", *between, f"over {edges[-1]}"])
    kept = sorted(column.value_counts().index[:_MOST_LEVELS])
    levels = pd.Categorical(column.astype(object).where(column.isin(kept)), kept)
    return levels.rename_categories(as_text)
