"""The values that a panel's columns had in training, against which new samples are checked.

The limits are rules of thumb, set wide so that a cohort which is merely different is not flagged.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from relief_core.reading.columns.missing_codes import NEGATIVE_CODES

ENOUGH_ROWS = 5  # for a column's median or spread to say something
USUAL = (0.025, 0.975)  # the quantiles between which a column's usual values lie
SQUEEZED = 0.1  # of the usual values' span
SHIFTED = 0.5  # of that span, beyond its ends: about four standard deviations from the mean
_FAR = 10.0  # standard deviations
_FAR_BELOW = 4.0  # times less than the least of an amount that stayed well above 0
_USUAL_DEVIATIONS = 3.0  # where only the mean and the spread are known


@dataclass(frozen=True, eq=False)
class Ranges:
    """Each array has a row of lower ends and one of upper ends. NaN sets no limit."""

    seen: np.ndarray  # all training values
    usual: np.ndarray  # the middle 95% of them
    plausible: np.ndarray  # beyond these, a single value is doubtful

    @classmethod
    def of(cls, values: np.ndarray, is_logged: np.ndarray) -> "Ranges":
        """A column of categories is passed as NaN."""
        scaled = np.where(is_logged, np.sign(values) * np.log2(1 + np.abs(values)), values)
        low, high = _quantiles(values, (0, 1))
        is_amount = low > pd.DataFrame(values).std(ddof=0).to_numpy()
        means = pd.DataFrame(scaled).mean().to_numpy()
        spreads = pd.DataFrame(scaled).std(ddof=0).to_numpy()
        floor, ceiling = _around(means, _FAR * spreads, is_logged)
        floor = np.where(is_amount, np.maximum(floor, low / _FAR_BELOW), floor)
        plausible = [np.minimum(floor, low), np.maximum(ceiling, high)]
        return cls(np.array([low, high]), _quantiles(values, USUAL), np.array(plausible))

    @classmethod
    def from_moments(
        cls, means: np.ndarray, spreads: np.ndarray, is_logged: np.ndarray
    ) -> "Ranges":
        return cls(
            np.full((2, len(means)), np.nan),
            _around(means, _USUAL_DEVIATIONS * spreads, is_logged),
            _around(means, _FAR * spreads, is_logged),
        )

    def far(self, values: np.ndarray) -> np.ndarray:
        return _outside(values, self.plausible)

    def off_scale(self, values: np.ndarray) -> np.ndarray:
        """Mark the columns whose values, taken together, are unlike those in training."""
        low, median, high = _quantiles(values, (USUAL[0], 0.5, USUAL[1]))
        has_enough = (~np.isnan(values)).sum(axis=0) >= ENOUGH_ROWS
        span = self.usual[1] - self.usual[0]
        is_unusual = has_enough & _outside(median, self.usual)
        # One class, or one odd sample, may show these signs in a minority of the columns.
        is_odd = has_enough & (high - low < SQUEEZED * span)
        is_odd |= _outside(median, self.usual + np.outer([-SHIFTED, SHIFTED], span))
        return is_unusual | (is_odd & (2 * is_odd.sum() >= (~np.isnan(span)).sum()))

    def missing_codes(self, column: int, in_training: list[float]) -> np.ndarray:
        """Return the numbers that stand for a missing value in this column.

        A few new samples cannot show that -999 is no measurement, but the training samples can.
        """
        is_impossible = (self.plausible[0, column] > NEGATIVE_CODES) | (self.seen[0, column] >= 0)
        known = np.array(in_training, float)
        return np.union1d(
            NEGATIVE_CODES[is_impossible], known[_outside(known, self.seen[:, column])]
        )


def _outside(values: np.ndarray, ends: np.ndarray) -> np.ndarray:
    return (values < ends[0]) | (values > ends[1])


def _around(means: np.ndarray, distances: np.ndarray, is_logged: np.ndarray) -> np.ndarray:
    """Return the ends in the columns' own units."""
    ends = means + np.outer([-1, 1], distances)
    return np.where(is_logged, np.sign(ends) * (2 ** np.abs(ends).clip(max=1000) - 1), ends)


def _quantiles(values: np.ndarray, shares: tuple[float, ...]) -> np.ndarray:
    """Gaps are skipped, and a blank column gives NaN."""
    quantiles = np.full((len(shares), values.shape[1]), np.nan)
    has_any = ~np.isnan(values).all(axis=0)
    if has_any.any():
        quantiles[:, has_any] = np.nanquantile(values[:, has_any], shares, axis=0)
    return quantiles
