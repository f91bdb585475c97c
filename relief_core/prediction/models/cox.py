"""Cox's proportional hazards, with a ridge penalty."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from relief_core.prediction.calibration import Calibration
from relief_core.prediction.models.base import Options
from relief_core.prediction.models.linear import Linear, row_span
from relief_core.samples.hazards import fit_cox
from relief_core.samples.targets import Target
from relief_core.samples.targets.survival import Survival

PENALTY = 10.0  # as if a feature's log hazard ratio per SD were known to lie within about ±0.6


@dataclass(frozen=True, eq=False)
class Cox(Linear):
    """Its score is the log of a sample's hazard over that of the training rows' mean."""

    times: np.ndarray  # of the events, and then the end of the longest follow-up
    hazards: np.ndarray  # the cumulative one by then, at a score of 0

    name = "cox"

    @classmethod
    def suits(cls, target: Target) -> bool:
        return isinstance(target, Survival)

    @classmethod
    def label(cls, target: Target, options: Options | None = None) -> str:
        return "Ridge Cox regression"

    @classmethod
    def fit(cls, X: np.ndarray, target: Any, options: Options) -> Self:
        scales = X.std(axis=0).clip(0.1)  # so that an indicator is not penalised more than a number
        terms, axes = row_span((X - X.mean(axis=0)) / scales)
        slopes = fit_cox(target.risk_sets, terms, PENALTY, target.log_risks).slopes
        return cls._with_baseline((slopes if axes is None else axes @ slopes) / scales, X, target)

    def absorbing(self, calibration: Calibration, X: np.ndarray, target: Target) -> Self:
        return self._with_baseline(calibration.slope * self.slopes[:, 0], X, target)

    def survival(self, scores: np.ndarray, times: np.ndarray) -> np.ndarray:
        """Return samples × times. Beyond the longest follow-up nothing is known."""
        hazards = np.append(0, self.hazards)[np.searchsorted(self.times, times, side="right")]
        hazards[times > self.times[-1]] = np.nan
        return np.exp(-np.outer(np.exp(scores.clip(max=300)), hazards))

    @property
    def usual_times(self) -> list[float]:
        """Round times by which a quarter, half and three quarters of the events had come."""
        return sorted({float(f"{time:.1g}") for time in np.quantile(self.times, [0.25, 0.5, 0.75])})

    def is_whole(self, n_columns: int, n_outputs: int) -> bool:
        fits = self.times.ndim == 1 and self.times.shape == self.hazards.shape != (0,)
        return fits and super().is_whole(n_columns, n_outputs)

    @classmethod
    def _with_baseline(cls, slopes: np.ndarray, X: np.ndarray, target: Any) -> Self:
        intercept = -X.mean(axis=0) @ slopes
        sets = target.risk_sets
        hazards = sets.baseline(np.exp(X @ slopes + intercept + target.log_risks))
        times = np.append(sets.times, target.times.max())
        return cls(slopes[:, None], np.array([intercept]), times, np.append(hazards, hazards[-1]))
