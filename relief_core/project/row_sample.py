"""A seeded sample of a tall table's rows, which gives a first result in seconds."""

from dataclasses import replace

import numpy as np
import pandas as pd

from relief_core.reading.dataset import Dataset
from relief_core.samples.inputs import as_samples, group_codes
from relief_core.samples.resampling import stratified_draw

FEWEST_OF_A_CLASS = 20  # rows, so that each fold holds a few
_FEWEST_GROUPS = 100  # in the sample; with fewer, rows are drawn from every group
_BY_ROW = ("X", "y", "groups", "order", "covariates", "ids", "others")


def is_worth_sampling(n_rows: int, most_rows: int) -> bool:
    """Leaving out fewer than half of the rows saves too little time for the power that it costs."""
    return n_rows > 2 * most_rows


def sample_rows(data: Dataset, most_rows: int | None) -> Dataset:
    """Draw about `most_rows` rows, with the target's strata in proportion.

    A rare class keeps some members whatever its share. A table that is small enough is returned
    as it is.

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
    n_rows = len(data.X)
    if most_rows is None or not is_worth_sampling(n_rows, most_rows):
        return data
    samples = as_samples(data)
    target = samples.target
    order = samples.row_order
    units = _units(data, most_rows)
    units[order] = pd.factorize(units[order])[0]  # so that the order of the file does not count
    strata = target.strata[order[np.unique(units[order], return_index=True)[1]]]
    rng = np.random.default_rng(0)
    drawn = np.zeros(len(strata), bool)
    drawn[stratified_draw(strata, round(len(strata) * most_rows / n_rows), rng)] = True
    for stratum in np.unique(strata) if target.has_classes else ():
        members = strata == stratum
        lacking = max(0, FEWEST_OF_A_CLASS - drawn[members].sum())
        drawn[rng.permutation(np.flatnonzero(members & ~drawn))[:lacking]] = True
    rows = np.flatnonzero(drawn[units])
    parts = {name: part for name in _BY_ROW if (part := getattr(data, name)) is not None}
    return replace(data, **{n: p.iloc[rows].reset_index(drop=True) for n, p in parts.items()})


def _units(data: Dataset, most_rows: int) -> np.ndarray:
    """Groups are drawn whole, unless they are so large that few of them would be left."""
    n_rows = len(data.X)
    if data.groups is not None:
        codes = group_codes(data.groups, n_rows)
        if (codes.max() + 1) * most_rows / n_rows >= _FEWEST_GROUPS:
            return codes
    return np.arange(n_rows)
