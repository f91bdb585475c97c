"""Features as the complete numeric matrix that models need."""

from dataclasses import dataclass

import numpy as np

from relief_core.runtime.jit import kernel
from relief_core.samples.samples import Samples

MOST_LEVELS = 50  # rarer levels of a nominal column get no indicator


@dataclass(frozen=True, eq=False)
class ModelMatrix:
    """Numbers are standardised, and categories become indicators, as learned from training rows.

    A gap takes the training mean, which for an indicator is its category's share. Each array
    has an entry for each column.
    """

    sources: np.ndarray  # the feature that the column comes from
    levels: np.ndarray  # the category that it indicates, or NaN for a number
    means: np.ndarray
    scales: np.ndarray

    @classmethod
    def fit(cls, train: Samples, features: np.ndarray) -> "ModelMatrix":
        """The columns follow the order of `features`."""
        nominal = train.nominal[features]
        means, spreads = (each[features] for each in train.moments)
        spreads *= np.sqrt(
            1 - train.bounds.missing[features] / train.n_rows
        )  # with the gaps filled
        scales = np.where(spreads > 0, spreads, 1.0)
        if not nominal.any():
            return cls(features, np.full(len(features), np.nan), means, scales)
        common = _common_levels(train.columns(features[nominal]))
        widths = np.ones(len(features), int)
        widths[nominal] = (~np.isnan(common)).sum(axis=1)
        levels = np.full(widths.sum(), np.nan)
        levels[nominal.repeat(widths)] = common[~np.isnan(common)]
        sources = features.repeat(widths)
        means = means.repeat(widths)
        indicated = nominal.repeat(widths)
        values = train.values[:, sources[indicated]]
        n_known = train.n_rows - train.bounds.missing[sources[indicated]]
        means[indicated] = (values == levels[indicated]).sum(axis=0) / n_known.clip(1)
        return cls(sources, levels, means, scales.repeat(widths))

    @property
    def starts(self) -> np.ndarray:
        """Where each feature's columns begin."""
        return np.flatnonzero(np.diff(self.sources, prepend=-1))

    def of(self, values: np.ndarray) -> np.ndarray:
        """`values` has a column for every feature of the training table."""
        if (
            len(self.sources)
            and not 0 <= self.sources.min() <= self.sources.max() < values.shape[1]
        ):
            raise IndexError("a column of the model is not in the table")
        matrix = np.empty((len(values), len(self.sources)))  # numpy's large arrays get huge pages
        return _fill(values, self.sources, self.levels, self.means, 1 / self.scales, matrix)

    def by_feature(self, by_column: np.ndarray, combine: np.ufunc = np.maximum) -> np.ndarray:
        return combine.reduceat(by_column, self.starts)


def centre(values: np.ndarray) -> np.ndarray:
    """Subtract each column's mean in place, and set its gaps to 0. Return the means."""
    gaps = np.isnan(values)
    values[gaps] = 0
    means = values.sum(axis=0) / (len(values) - gaps.sum(axis=0)).clip(1)
    values -= means
    values[gaps] = 0
    return means


@kernel
def _fill(
    values: np.ndarray,
    sources: np.ndarray,
    levels: np.ndarray,
    means: np.ndarray,
    factors: np.ndarray,
    matrix: np.ndarray,
) -> np.ndarray:
    for i in range(len(values)):
        out = matrix[i]
        row = values[i]
        for place in range(len(sources)):  # apart, so that the loop below can be vectorised
            out[place] = row[np.uint64(sources[place])]
        for place in range(len(sources)):
            value = out[place]
            level = levels[place]
            z = (value - means[place]) * factors[place] if value == value else 0.0
            indicator = 1.0 * (value == level) if value == value else means[place]
            out[place] = indicator if level == level else z
    return matrix


def _common_levels(values: np.ndarray) -> np.ndarray:
    """Return each column's commonest levels in a row, with NaN between them."""
    ordered = np.sort(values.T)
    levels = np.where(np.diff(ordered, prepend=np.nan) != 0, ordered, np.nan)
    for column in np.flatnonzero((~np.isnan(levels)).sum(axis=1) > MOST_LEVELS):
        known, counts = np.unique(ordered[column][~np.isnan(ordered[column])], return_counts=True)
        rare = known[np.argsort(-counts, kind="stable")[MOST_LEVELS:]]
        levels[column, np.isin(levels[column], rare)] = np.nan
    levels[:, 0] = np.where(np.isnan(ordered[:, 0]), 0, levels[:, 0])  # an empty column needs one
    return levels
