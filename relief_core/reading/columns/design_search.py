"""What the searches for groups and for an order both look at."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from relief_core.reading.columns.extraction import feature_matrix
from relief_core.reading.columns.likeness import Likeness, probed
from relief_core.reading.columns.values import Columns
from relief_core.reading.options import FEATURE_ROLES, Reading
from relief_core.samples.targets import Target

_NARROW = 60
_EDGE_COLUMNS = 10
_MOST_WORDY = 50
_MOST_KNOWN_TERMS = 200


@dataclass(frozen=True, eq=False)
class DesignSearch:
    columns: Columns
    roles: np.ndarray
    rows: np.ndarray  # those of the table that are used
    reading: Reading
    target: Target
    covariates: pd.DataFrame | None

    @cached_property
    def open_columns(self) -> list[int]:
        """Those that may describe the design, and whose role the user left to the reader."""
        columns = self.columns
        table = self.columns.table
        places = np.arange(len(self.roles))
        near_an_end = np.minimum(places, places[::-1]) < _EDGE_COLUMNS
        is_open = near_an_end | (len(places) <= _NARROW) | ~np.isin(self.roles, FEATURE_ROLES)
        is_open[np.flatnonzero(~columns.numeric)[:_MOST_WORDY]] = True
        is_open &= ~np.isin(self.roles, ["target", "covariate", "group", "order"])
        is_open[[table.place(n) for n, role in self.reading.roles.items() if role != "id"]] = False
        is_open[[table.place(name) for name in table.cut_off]] = False
        return np.flatnonzero(is_open & (columns.n_values > 0))[: 4 * _MOST_WORDY].tolist()

    def is_feature(self, column: int) -> bool:
        return self.roles[column] in FEATURE_ROLES

    @cached_property
    def of_target(self) -> Likeness:
        return Likeness(self.target.to_test, self._batches)

    def of_features(self, without: int) -> Likeness:
        """A column cannot speak for itself, so it is left out if it is a feature."""
        return (
            self._of_features(self._probed[self._probed != without])
            if (without in self._probed)
            else self._of_all_features
        )

    def alike_rows(self) -> np.ndarray:
        """Number the sets of alike rows. One pair takes more columns to judge than a grouping."""
        return self._of_features(self._sample_of_features(1)).clusters()

    @cached_property
    def _of_all_features(self) -> Likeness:
        return self._of_features(self._probed)

    def _of_features(self, features: np.ndarray) -> Likeness:
        values = feature_matrix(self.columns, features, self.roles)[self.rows]
        known = np.hstack([self.target.to_test / len(self.rows), self._batches])
        return Likeness.of_features(values, self.roles[features] == "nominal", known)

    @cached_property
    def _probed(self) -> np.ndarray:
        return self._sample_of_features(0.1)

    def _sample_of_features(self, share: float) -> np.ndarray:
        features = np.flatnonzero(np.isin(self.roles, FEATURE_ROLES))
        return features[probed(self.columns.names[features], len(self.rows), share)]

    @cached_property
    def _batches(self) -> np.ndarray:
        """The indicators of the nominal covariates, whose likeness is allowed for already."""
        nominal = [] if self.covariates is None else self.covariates.select_dtypes("category")
        if not np.size(nominal):
            return np.empty((len(self.rows), 0))
        return pd.get_dummies(nominal).to_numpy(float)[:, :_MOST_KNOWN_TERMS]
