"""Nominal features with many values as the mean target of each value."""

from dataclasses import dataclass

import numpy as np
from sklearn.model_selection import GroupKFold
from sklearn.preprocessing import TargetEncoder

from relief_core.samples.encoding import UNSEEN
from relief_core.samples.samples import Samples


@dataclass(frozen=True, eq=False)
class TargetCodes:
    """The number for each category of one feature."""

    levels: np.ndarray  # sorted
    numbers: np.ndarray  # for each level, then for a gap, and then for an unseen category

    def apply(self, column: np.ndarray) -> np.ndarray:
        places = np.where(np.isin(column, self.levels), np.searchsorted(self.levels, column), -1)
        return self.numbers[np.where(np.isnan(column), -2, places)]


def target_encode(train: Samples, feature: int) -> tuple[TargetCodes, np.ndarray]:
    """Return the codes for new rows, and cross-fitted ones for the training rows.

    Several classes or labels are joined by their first principal component.
    """
    row_order = train.row_order
    # Whole groups are held out, or a patient's postcode would encode the patient's own label.
    grouped = train.groups is not None and np.ptp(train.groups) > 0
    units = train.units[row_order] if grouped else np.arange(train.n_rows)
    splitter = GroupKFold(min(5, len(np.unique(units))), shuffle=True, random_state=0)
    inner = [(row_order[a], row_order[b]) for a, b in splitter.split(units, groups=units)]
    column = train.columns(np.array([feature]))
    levels = np.unique(column[~np.isnan(column)])
    known = np.append(levels, [np.nan, levels[0] + UNSEEN])[:, None]
    own = []
    new = []
    for target in train.target.to_fit.T:
        encoder = TargetEncoder(target_type="continuous", cv=inner)
        own.append(encoder.fit_transform(column, target))
        new.append(encoder.transform(known))
    means = np.hstack(own)
    axis = np.linalg.svd(means - means.mean(axis=0), full_matrices=False)[2][0]
    return TargetCodes(levels, np.hstack(new) @ axis), means @ axis
