"""A table with a row for each measurement, which must be pivoted before it has features."""

from itertools import product

import numpy as np
import pandas as pd

from relief_core.reading import vocabulary
from relief_core.reading.layout.table import Table
from relief_core.reading.options import Reading
from relief_core.runtime.errors import DataError

_MOST_COLUMNS = 30  # a long table is narrow, so a wide one is spared the search
_FEWEST_LEVELS = 3  # of the samples and of the features
_MOST_VALUE_COLUMNS = 2  # a value may stand beside its normalised copy


def check_not_long(table: Table, reading: Reading) -> None:
    """Refuse a table whose rows cross the samples' ids with the features' names."""
    names = table.names
    cells = table.cells
    if reading.samples_in or len(names) > _MOST_COLUMNS:
        return
    is_text = cells.is_text.mean(axis=0) > 0.5
    ids = [c for c, name in enumerate(names) if vocabulary.is_id(name)]
    keys = [c for c, name in enumerate(names) if is_text[c] and vocabulary.is_melted_key(name)]
    for sample, key in product(ids, keys):
        samples = pd.Series(cells.column_texts(sample))
        features = pd.Series(cells.column_texts(key))
        if not _are_crossed(samples, features):
            continue
        numbers = pd.DataFrame(cells.numbers)
        values = np.flatnonzero(
            _varies_within(numbers, samples) & _varies_within(numbers, features)
        )
        # Whoever predicts the value itself means each row as a sample.
        if 1 <= len(values) <= _MOST_VALUE_COLUMNS and table.find(reading.target) not in values:
            raise DataError(
                f"The table is in long format, with a row for each “{names[sample]}” and "
                f"“{names[key]}”. Pivot it to one row for each “{names[sample]}” and one column "
                f"for each “{names[key]}”, with the values of “{names[values[0]]}”. If each row "
                'is a sample after all, set the samples to be in rows (samples_in="rows").'
            )


def _are_crossed(samples: pd.Series, features: pd.Series) -> bool:
    """Whether most samples have most features."""
    n_samples = samples.nunique()
    n_features = features.nunique()
    n_pairs = len(set(zip(samples, features, strict=True)))
    return min(n_samples, n_features) >= _FEWEST_LEVELS and n_pairs > n_samples * n_features / 2


def _varies_within(numbers: pd.DataFrame, groups: pd.Series) -> np.ndarray:
    return (numbers.groupby(groups).nunique() > 1).any().to_numpy()
