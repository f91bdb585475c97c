"""A seeded sample of a tall table's rows, which gives a first result in seconds."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from relief_core.project.settings import FIRST_ROWS
from relief_core.reading.dataset import Dataset
from relief_core.samples.inputs import as_samples
from relief_core.samples.resampling import stratified_draw
from relief_core.samples.samples import Samples
from relief_core.samples.study import Study

FEWEST_OF_A_CLASS = 20  # rows, so that each fold holds a few
_FEWEST_GROUPS = 100  # in the sample; with fewer, rows are drawn from every group
# The reserve is as large as a part of the table with so many of the rarest class. A precision near
# one half then rests on about as many false alarms.
_CASES_TO_MATCH = 100
_MOST_IN_RESERVE = 100_000
_MOST_CELLS_IN_RESERVE = 10_000_000
_SIZES = (FIRST_ROWS, 10_000, 30_000, 100_000, 300_000)
_OF_A_STUDY = ("X", "y", "groups", "order", "covariates")
BY_SAMPLE = ("ids", "places", "others")  # the further parts of a `Dataset` with a row for each


def is_worth_sampling(n_rows: int, most_rows: int) -> bool:
    """Leaving out fewer than half of the rows saves too little time for the power that it costs."""
    return n_rows > 2 * most_rows


def sample_sizes(n_rows: int) -> list[int]:
    """Return the sizes to offer for a table, short of all its rows."""
    return [size for size in _SIZES if is_worth_sampling(n_rows, size)]


def sample_rows(data: Dataset, most_rows: int | None) -> Dataset:
    """Draw about `most_rows` rows, with every case of a rare class that they have room for.

    Where one class is over three times another, the classes share the rows evenly, as far as each
    has any. The sample then has `sampling_weights`, and some of the other rows as a `reserve` to
    score. So pass it whole, and not as `X, y`: probabilities and measures are then those of the
    whole table. Any other target is drawn in proportion.

    Parameters
    ----------
    data : Dataset
    most_rows : int or None
        A table with up to twice as many rows stays whole, as any does with None.

    Examples
    --------
    >>> len(sample_rows(load_example("breast_cancer"), 200).X)
    200
    """
    if most_rows is None or not is_worth_sampling(len(data.X), most_rows):
        return data
    samples = as_samples(data)
    target = samples.target
    rng = np.random.default_rng(0)
    share = most_rows / samples.n_rows
    sizes = np.bincount(target.strata)
    is_by_class = target.has_classes and (
        data.sampling_weights is not None
        or target.is_imbalanced
        or share * sizes.min() < FEWEST_OF_A_CLASS
    )
    if not is_by_class:
        rows = np.sort(_draw(samples, samples.row_order, share, share, rng))
        return replace(data, **parts_of(data, rows, *BY_SAMPLE))
    order = samples.row_order
    shares = _even_sizes(sizes, most_rows) / sizes
    draws = [
        _draw(samples, order[target.values[order] == code], own, share, rng)
        for code, own in enumerate(shares)
    ]
    rows = np.sort(np.concatenate(draws))
    labels = target.values[rows]
    weights = np.bincount(target.values, target.row_weights) / np.bincount(labels)
    spare = _spare_rows(samples, rows)
    return replace(
        data,
        **parts_of(data, rows, *BY_SAMPLE),
        sampling_weights=pd.Series(weights[labels], name="sampling weight"),
        reserve=Study(**parts_of(data, spare), task=data.task) if len(spare) else None,
        hosts=_hosts(samples, rows, spare),
    )


def _even_sizes(sizes: np.ndarray, most_rows: int) -> np.ndarray:
    """Share the rows evenly among the classes. What a small one cannot take goes to the others."""
    ascending = np.sort(sizes)
    left = most_rows - (ascending.cumsum() - ascending)
    level = (left / np.arange(len(sizes), 0, -1)).max()
    return np.minimum(sizes, max(level, FEWEST_OF_A_CLASS))


def _draw(
    samples: Samples, rows: np.ndarray, share: float, overall: float, rng: np.random.Generator
) -> np.ndarray:
    """Draw a share of these rows. Those of a group go together, unless few groups would be left."""
    is_by_group = (samples.units.max() + 1) * overall >= _FEWEST_GROUPS
    units = pd.factorize(samples.units[rows])[0] if is_by_group else np.arange(len(rows))
    strata = samples.target.strata[rows[np.unique(units, return_index=True)[1]]]
    drawn = stratified_draw(strata, max(1, round(len(strata) * share)), rng)
    return rows[np.isin(units, drawn)]


def _spare_rows(samples: Samples, drawn: np.ndarray) -> np.ndarray:
    wanted = round(_CASES_TO_MATCH / samples.target.mean.min()) - len(drawn)
    width = samples.n_features + samples.target.n_outputs
    count = min(wanted, _MOST_IN_RESERVE, _MOST_CELLS_IN_RESERVE // width)
    return samples.row_order[~np.isin(samples.row_order, drawn)][: max(count, 0)]


def _hosts(samples: Samples, drawn: np.ndarray, spare: np.ndarray) -> np.ndarray:
    """Find for each spare row a place in `drawn`, so that no fit sees its group or its time."""
    if samples.is_series:
        assert samples.order is not None
        earliest_first = _places(drawn, samples.chronological)
        times = samples.order[drawn[earliest_first]]
        return earliest_first[np.searchsorted((times[1:] + times[:-1]) / 2, samples.order[spare])]
    # Other groups are dealt out among the drawn rows.
    shuffled = _places(drawn, samples.row_order)
    units = samples.units
    by_unit = np.zeros(units.max() + 1, int)
    by_unit[units[spare]] = shuffled[pd.factorize(units[spare])[0] % len(drawn)]
    by_unit[units[drawn[shuffled]]] = shuffled
    return by_unit[units[spare]]


def _places(drawn: np.ndarray, order: np.ndarray) -> np.ndarray:
    """Return the places in `drawn`, which is sorted, in this order of all rows."""
    return np.searchsorted(drawn, order[np.isin(order, drawn)])


def parts_of(data: Dataset, rows: np.ndarray, *others: str) -> dict[str, Any]:
    parts = {name: getattr(data, name) for name in (*_OF_A_STUDY, *others)}
    return {n: p.iloc[rows].reset_index(drop=True) for n, p in parts.items() if p is not None}
