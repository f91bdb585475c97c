"""The axis of a spectrum, from the names of its features."""

import numpy as np
import pandas as pd

from relief_core.runtime.cache import cached
from relief_core.samples.samples import Samples

_NUMBERED = r"^(?P<stem>\D*?)(?P<number>\d+(?:[.,]\d+)?)(?P<unit>\D*(?:-1)?)$"
# Rules of thumb for when numbered columns are a spectrum or another series.
_SHORTEST = 20
_MOST_OF_THE_FEATURES = 0.8
_MOST_UNEVEN = 3  # the mean step over the median one; probe ids are further from even
_LEAST_CORRELATION = 0.5  # of a feature with the next, which numbered genes do not reach
_MOST_CHECKED = 1000


@cached
def axis_of(samples: Samples) -> pd.Series | None:
    """Return each feature's place, if the features are a series in name and in their values."""
    places = numbered_series(samples.names)
    if places is None:
        return None
    columns = pd.Index(samples.names).get_indexer(places.index[:_MOST_CHECKED])
    numbers = samples.columns(columns[~samples.nominal[columns]])
    return places if _is_smooth(pd.DataFrame(numbers)) else None


def numbered_series(names: np.ndarray) -> pd.Series | None:
    """Return each feature's number in rising order, if most are named like wl400, wl402, …."""
    parts = pd.Series(names, names).astype("str").str.extract(_NUMBERED).dropna()
    if len(parts) < _SHORTEST:
        return None
    stem, unit = parts[["stem", "unit"]].value_counts().index[0]
    own = parts[(parts["stem"] == stem) & (parts["unit"] == unit)]
    numbers = own["number"].str.replace(",", ".").astype(float).sort_values()
    steps = np.diff(numbers)
    if len(own) < max(_SHORTEST, _MOST_OF_THE_FEATURES * len(names)):
        return None
    if steps.mean() > _MOST_UNEVEN * np.median(steps):
        return None
    return numbers.rename(f"Place in the series, from {numbers.index[0]} to {numbers.index[-1]}")


def _is_smooth(numbers: pd.DataFrame) -> bool:
    """Whether each column resembles the next, so that their order means something."""
    z = (numbers - numbers.mean()) / numbers.std()
    return bool((z * z.shift(axis=1)).mean().median() >= _LEAST_CORRELATION)
