"""The steps before weighting. Each keeps one column for each feature.

`Preparation` holds the settings. Fitting it gives `Steps`, which apply to any new rows.
"""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from relief_core.runtime.cache import cache_latest
from relief_core.samples.adjustment import Adjustment, adjust
from relief_core.samples.model_matrix import centre
from relief_core.samples.samples import Samples
from relief_core.selection.normalisation import NORMALISATIONS, Normaliser
from relief_core.selection.target_encoding import TargetCodes, target_encode

FOR_COUNTS = "median_ratio"
# A count must reach `min_count` in this share of the rows, and in at least so many. Whether a rarer
# one is zero depends on the depth of sequencing, which no scaling undoes.
_EXPRESSED_SHARE = 0.1
_EXPRESSED_ROWS = 3


@dataclass(frozen=True, eq=False)
class Steps:
    """What was learned from the training rows, in the order in which it is applied."""

    numeric: np.ndarray
    normaliser: Normaliser | None = None
    log: bool = False
    filtered: np.ndarray | None = None  # the features that are left out, and become 0
    adjustment: Adjustment | None = None
    target_codes: dict[int, TargetCodes] = field(default_factory=dict)

    @property
    def changes_values(self) -> bool:
        return bool(self.normaliser or self.log or self.adjustment or self.target_codes)

    @property
    def is_logged(self) -> bool:
        return self.log or (self.normaliser is not None and self.normaliser.method == "clr")

    def inputs(self, features: np.ndarray) -> np.ndarray:
        """Return these features, and then the others that are needed to prepare them."""
        needs = features[:0] if self.normaliser is None else self.normaliser.needs
        return np.concatenate([features, np.setdiff1d(needs, features)])

    def apply(self, values: np.ndarray, covariates: np.ndarray | None = None) -> np.ndarray:
        if self.normaliser is not None:
            values = self.normaliser.apply(values, self.numeric)
        if self.log:
            values = values.astype(float)
            values = np.where(self.numeric, np.sign(values) * np.log2(1 + np.abs(values)), values)
        if self.filtered is not None:
            values = np.where(self.filtered, 0, values)  # a constant column moves no weight
        if self.adjustment is not None:
            assert covariates is not None
            values = self.adjustment.apply(values, covariates)
        if self.target_codes:
            values = np.array(values, float)
            for feature, codes in self.target_codes.items():
                values[:, feature] = codes.apply(values[:, feature])
        return values

    def apply_to(self, rows: Samples) -> np.ndarray:
        """Prepare rows that were held out of the same table."""
        return self.apply(rows.values, rows.covariates.values if rows.covariates else None)

    def select(self, columns: np.ndarray) -> "Steps":
        codes = self.target_codes
        return Steps(
            self.numeric[columns],
            self.normaliser.select(columns) if self.normaliser else None,
            self.log,
            None if self.filtered is None else self.filtered[columns],
            self.adjustment.select(columns) if self.adjustment else None,
            {new: codes[old] for new, old in enumerate(columns.tolist()) if old in codes},
        )


class Prepared(NamedTuple):
    """The fitted steps, and the training rows at three points along them."""

    steps: Steps
    scaled: Samples  # normalised, logged and filtered
    adjusted: Samples  # then adjusted for the covariates; so far no value depends on the labels
    samples: Samples  # then target-encoded


class Preparation(NamedTuple):
    normalise: str | None
    min_count: float
    log: bool
    min_variance: float | None
    encode_above: int | None

    def method(self, samples: Samples) -> str | None:
        """Return the normalisation that is in force for these samples."""
        if self.normalise == "auto":
            return FOR_COUNTS if samples.holds_counts else None
        return self.normalise

    def fit(self, train: Samples) -> Prepared:
        asked = (self.method(train), self.min_variance, self.encode_above, train.covariates)
        if self.log or any(each is not None for each in asked):
            return self._fit(train)
        return Prepared(Steps(~train.nominal), train, train, train)

    @cache_latest
    def _fit(self, train: Samples) -> Prepared:
        steps = Steps(~train.nominal, log=self.log)
        method = self.method(train)
        if method is not None:
            then_log = NORMALISATIONS[method].then_log
            normaliser = Normaliser.fit(method, train.columns(slice(None)), steps.numeric)
            steps = Steps(steps.numeric, normaliser, self.log if then_log is None else then_log)
        values = steps.apply(train.values)
        filtered = steps.numeric & (self._low_counts(train) | self._low_variance(values))
        if filtered.any():
            steps = replace(steps, filtered=filtered)
            values = np.where(filtered, 0, values)
        scaled = train.derive(self, values=values, holds_counts=False)
        adjustment, adjusted = adjust(scaled)
        codes, encoded = self._encoded(adjusted)
        steps = replace(steps, adjustment=adjustment, target_codes=codes)
        return Prepared(steps, scaled, adjusted, encoded)

    def _low_counts(self, train: Samples) -> np.ndarray:
        """Whether such a feature is zero depends on the depth, and no scaling undoes that."""
        if self.method(train) in (None, "quotient") or (train.values % 1 > 0).any():
            return np.zeros(train.n_features, bool)
        needed = max(min(_EXPRESSED_ROWS, train.n_rows // 2), _EXPRESSED_SHARE * train.n_rows)
        return (train.values >= self.min_count).sum(axis=0) < needed

    def _low_variance(self, values: np.ndarray) -> np.ndarray:
        if self.min_variance is None:
            return np.zeros(values.shape[1], bool)
        centred = np.array(values, float)
        present = (~np.isnan(values)).sum(axis=0)
        centre(centred)
        constant = ~(np.fmax.reduce(values) > np.fmin.reduce(values))
        return constant | (np.square(centred).sum(axis=0) <= self.min_variance * present)

    def _encoded(self, train: Samples) -> tuple[dict[int, TargetCodes], Samples]:
        if self.encode_above is None:
            return {}, train
        nominal = np.flatnonzero(train.nominal)
        values = train.columns(slice(None))
        codes = {}
        n_breaks = (np.diff(np.sort(values[:, nominal], axis=0), axis=0) > 0).sum(axis=0)
        for feature in nominal[n_breaks >= self.encode_above].tolist():
            codes[feature], values[:, feature] = target_encode(train, feature)
        if not codes:
            return {}, train
        still = train.nominal & ~np.isin(np.arange(train.n_features), list(codes))
        return codes, train.derive("encoded", values=values, nominal=still)
