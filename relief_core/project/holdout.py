"""Rows that are set aside as a test set, before anything is chosen."""

from dataclasses import replace

import numpy as np
import pandas as pd

from relief_core.project.row_sample import BY_SAMPLE, parts_of
from relief_core.reading.dataset import Dataset
from relief_core.reading.vocabulary import flags_a_split, is_subset
from relief_core.runtime.errors import DataError
from relief_core.runtime.wording import listed
from relief_core.samples.inputs import as_samples
from relief_core.samples.resampling import Holdout

# Of a column's values, the first of these that it has marks the test rows.
_TEST_WORDS = ("test|hold|测试", "val|dev|验证")


def split_rows(data: Dataset, test: float | str = 0.3) -> tuple[Dataset, Dataset]:
    """Part a table into training rows and test rows.

    Parameters
    ----------
    data : Dataset
    test : float or str, default=0.3
        A share, which is drawn as by `Holdout`, or a column that says "train" or "test".

    Examples
    --------
    >>> train, test = split_rows(load_example("wine"), 0.3)
    >>> len(train.X), len(test.X)
    (125, 53)
    """
    if data.sampling_weights is not None:
        raise DataError("Split the table first, and then draw the sample from its training rows.")
    if isinstance(test, str):
        is_test = _test_rows(data, test)
    else:
        is_test = Holdout(test).is_test(as_samples(data), data.places.to_numpy())
    train, held_out = (
        replace(data, **parts_of(data, np.flatnonzero(rows), *BY_SAMPLE))
        for rows in (~is_test, is_test)
    )
    return train, replace(held_out, notes=[])


def split_columns(data: Dataset) -> list[str]:
    """Return the columns that say which rows are for training and which for testing."""
    return [name for name, column in data.others.items() if _marked(column).any()]


def _test_rows(data: Dataset, name: str) -> np.ndarray:
    if name not in split_columns(data):
        raise DataError(f"The table has no column “{name}” that says “train” or “test”.")
    is_test = _marked(data.others[name])
    groups = data.groups
    if groups is not None and len(both := groups[is_test & groups.isin(groups[~is_test])].dropna()):
        raise DataError(
            f"“{name}” puts rows of one group on both sides: {listed(both.unique(), 3)}. The test "
            "would not be independent, so use a holdout, which keeps groups whole."
        )
    if groups is None and (order := data.order) is not None:
        is_between = order[~is_test].between(*order[is_test].agg(["min", "max"]), "neither")
        if is_between.any():
            raise DataError(
                f"“{name}” mixes test rows among training rows along “{order.name}”. Neighbours in "
                "time would give the target away, so use a holdout, which takes the latest rows."
            )
    return is_test


def _marked(column: pd.Series) -> np.ndarray:
    """Mark the test rows, or none if the column is no split."""
    name = str(column.name)
    codes, values = pd.factorize(column)
    texts = pd.Series(values[:4]).astype("str").str.strip().str.casefold()
    is_test = np.zeros(len(values), bool)
    if len(values) in (2, 3) and texts.map(is_subset).all():
        by_word = (texts.str.contains(words).to_numpy() for words in _TEST_WORDS)
        is_test = next((each for each in by_word if each.any()), is_test)
    elif len(values) == 2 and flags_a_split(name):
        is_set = texts.isin(["1", "1.0", "true", "t", "yes", "y"]).to_numpy()
        is_test = (is_set != ("train" in name.casefold())) & (is_set.sum() == 1)
    return np.append(is_test, False)[codes]  # a blank has the code -1
