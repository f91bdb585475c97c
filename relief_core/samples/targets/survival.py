"""A time to an event, which for some samples is censored."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from scipy.special import expit

from relief_core.runtime.errors import DataError
from relief_core.runtime.threads import spans
from relief_core.runtime.wording import counted, rounded
from relief_core.samples.hazards import RiskSets, fit_cox
from relief_core.samples.targets.base import Regression, Target
from relief_core.samples.targets.measures import Measure, Predictions, TruthLike

_WEAK_PENALTY = 0.1  # it only keeps the slopes finite where a category has no event
_LEAST_VARIANCE = 1e-6  # residuals are divided by its root
_FEWEST_CENSORED = 10  # fewer are not worth spreading over the folds
_PAIRS_AT_ONCE = 200_000  # it only bounds the memory


def _concordance(truth: TruthLike, predictions: Predictions) -> np.ndarray:
    """Harrell's C. With covariates, a pair is weighted by how unlikely they make its order."""
    target = truth.target
    events = target.events
    times = target.times
    risks = predictions.values[..., 0]
    firsts = np.flatnonzero(events)
    in_order = np.zeros(risks.shape[:-1])
    total = 0.0
    for span in spans(len(firsts), max(1, _PAIRS_AT_ONCE // len(times))):
        own = firsts[span, None]
        weights = (times > times[own]) | ((times == times[own]) & ~events)
        weights = weights * expit(target.log_risks - target.log_risks[own])
        signs = np.sign((risks[..., own] - risks[..., None, :]).round(9))
        in_order = in_order + (signs * weights).sum(axis=(-2, -1))
        total = total + weights.sum()
    return 0.5 + in_order / 2 / (total or np.nan)


@dataclass(frozen=True, eq=False)
class Survival(Target):
    """`values` holds each sample's event and time.

    `matrix` holds the martingale residuals: the event, less the number that the sample's follow-up
    would bring on average. They are its log-rank scores, and each fold has its own. They are never
    ranked, since their ranks follow the length of the follow-up.
    """

    offsets: np.ndarray | None = None  # the log of each sample's risk by its covariates
    time_name: str = "Time"

    task = "survival"
    description = "a time to an event"
    n_columns = 2
    measures: ClassVar = {"concordance": Measure("C-index", _concordance)}
    baseline = "equal risks"
    amount = "Events beyond those expected"
    predicted = "the risk score, which is the log of the relative hazard"
    prediction = "risk"
    scored_beyond = "Pairs of samples were weighted so that {} could not predict their order."
    has_linear_test = False
    is_stratified = True
    has_own_null = True
    panel_models = ("cox",)

    @classmethod
    def recognises(cls, columns: list[tuple[Any, pd.Series | np.ndarray]]) -> bool:
        """It is scikit-survival's form: one column of True and False, and one of times."""
        kinds = sorted(values.dtype.kind for _, values in columns)
        return kinds in (["b", "f"], ["b", "i"]) and max(len(set(v)) for _, v in columns) > 2

    @classmethod
    def of(cls, columns: list[tuple[Any, pd.Series | np.ndarray]]) -> Self:
        (event, events), (time, times) = sorted(columns, key=lambda c: not set(c[1]) <= {0, 1})
        if not set(events) <= {0, 1} or times.dtype.kind not in "iuf":
            raise DataError("A survival target needs an event of 0 and 1, and a time in numbers.")
        values = np.column_stack([events, times]).astype(float)
        if n_wrong := (~np.isfinite(values[:, 1]) | (values[:, 1] < 0)).sum():
            raise DataError(f"“{time}” is negative or endless for {counted(n_wrong, 'sample')}.")
        if not values[:, 0].any():
            raise DataError(f"No sample had the event in “{event}”, so there is nothing to learn.")
        return cls(values, time_name=time if isinstance(time, str) else cls.time_name)

    def sentence(self, name: object) -> str:
        median, longest = map(rounded, np.quantile(self.values[:, 1], [0.5, 1]))
        return (
            f"The target is the time to the event in “{name}”, which {self.events.sum():,} had, "
            f"while {(~self.events).sum():,} were censored, with times of {median} at the median "
            f"and {longest} at most."
        )

    def take(self, rows: np.ndarray) -> Self:
        offsets = None if self.offsets is None else self.offsets[rows]
        return replace(self, values=self.values[rows], offsets=offsets)

    @property
    def events(self) -> np.ndarray:
        return self.values[:, 0] > 0

    @property
    def times(self) -> np.ndarray:
        return self.values[:, 1]

    @property
    def log_risks(self) -> np.ndarray:
        return np.zeros(len(self.values)) if self.offsets is None else self.offsets

    @cached_property
    def risk_sets(self) -> RiskSets:
        return RiskSets(self.events, self.times)

    @cached_property
    def expected(self) -> np.ndarray:
        return self.risk_sets.expected(np.exp(self.log_risks))

    @property
    def matrix(self) -> np.ndarray:
        return (self.events - self.expected)[:, None]

    @property
    def columns(self) -> dict[str, np.ndarray]:
        return {"event": self.events, "time": self.times}

    @property
    def strata(self) -> np.ndarray:
        return (self.events * ((~self.events).sum() >= _FEWEST_CENSORED)).astype(np.int32)

    @property
    def varies(self) -> bool:
        return bool(np.ptp(self.matrix) > 1e-12)

    @property
    def ranking_measure(self) -> str:
        return "concordance"

    def adjusted(self, terms: np.ndarray) -> Self:
        X = (terms - terms.mean(axis=0)) * np.sqrt(len(terms))
        offsets = X @ fit_cox(self.risk_sets, X, _WEAK_PENALTY).slopes
        return replace(self, offsets=offsets.clip(-30, 30))

    def regress(self, terms: np.ndarray) -> Regression:
        """Its null gives each event anew to one of those at risk, and keeps the follow-up.

        Shuffling would not do, as a long follow-up has a wider residual than a short one.
        """
        own = self.adjusted(terms)
        risks = np.exp(own.log_risks)
        expected = own.expected[:, None]

        def draw(count: int, rng: np.random.Generator) -> np.ndarray:
            return own.risk_sets.redraw(risks, count, rng) - expected

        variances = own.expected.clip(_LEAST_VARIANCE)
        return Regression(terms, own.log_risks[:, None], own.matrix, variances, draw)

    def overlap_weights(self, terms: np.ndarray) -> None:
        return None

    def directions(self, centred: np.ndarray, present: np.ndarray) -> np.ndarray:
        rises = self.matrix[:, 0] @ centred > 0
        return np.where(rises, "raises the risk", "lowers the risk").astype(object)
