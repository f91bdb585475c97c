"""Risk sets: Kaplan and Meier's curve, the cumulative hazard, and Cox regression."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import xlogy

_MOST_STEPS = 50  # a safeguard, as Newton's method needs only a few
_CONVERGED = 1e-6  # Newton's decrement, which is about twice the log likelihood still to gain
_LOWEST_LOG_RISK = -200  # relative to the highest, so that no risk underflows to 0


class Likelihood(NamedTuple):
    value: float  # the log of Cox's partial likelihood
    gradient: np.ndarray
    information: np.ndarray


class _Ties(NamedTuple):
    """By Efron's method, the rows whose events are tied leave the risk set bit by bit."""

    rows: np.ndarray  # of the events, by time
    firsts: np.ndarray  # where each time begins among them
    time: np.ndarray  # for each event, its place among the times
    gone: np.ndarray  # for each event, the share of its tied rows that has left


class RiskSets:
    """Arrays of rows are given and returned in the rows' own order."""

    def __init__(self, events: np.ndarray, times: np.ndarray) -> None:
        self.events = events > 0
        self._order = np.argsort(times, kind="stable")
        self.times, self.n_events = np.unique(times[self.events], return_counts=True)
        self._starts = np.searchsorted(times[self._order], self.times)  # of each risk set
        self._n_passed = np.searchsorted(self.times, times, side="right")  # event times, by row

    def totals(self, values: np.ndarray) -> np.ndarray:
        """Sum over those at risk at each time of an event."""
        return values[self._order][::-1].cumsum(axis=0)[::-1][self._starts]

    def kaplan_meier(self) -> np.ndarray:
        return np.cumprod(1 - self.n_events / self.totals(np.ones(len(self.events))))

    def baseline(self, risks: np.ndarray) -> np.ndarray:
        """Return the cumulative hazard at a risk of 1. Ties are Efron's, as in `likelihood`."""
        rows, firsts, time, gone = self._ties
        totals = self.totals(risks)[time] - gone * np.add.reduceat(risks[rows], firsts)[time]
        return np.add.reduceat(1 / totals, firsts).cumsum()

    def expected(self, risks: np.ndarray) -> np.ndarray:
        """Return how many events each row's follow-up would bring on average.

        Ties are Breslow's, as in `redraw`, so that these add up to the number of events.
        """
        hazards = np.cumsum(self.n_events / self.totals(risks))
        return risks * np.append(0, hazards)[self._n_passed]

    def deviances(self, log_risks: np.ndarray) -> np.ndarray:
        """Split minus the log partial likelihood among the rows, for each column of log risks."""
        risks = np.exp((log_risks - log_risks.max(axis=0)).clip(_LOWEST_LOG_RISK))
        events = self.events[:, None]
        steps = np.vstack([np.zeros(risks.shape[1]), self.n_events[:, None] / self.totals(risks)])
        expected = risks * steps.cumsum(axis=0)[self._n_passed]
        return expected - xlogy(events, risks * steps[self._n_passed])

    def redraw(self, risks: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
        """Draw a row for each event from its risk set. Return counts of events, rows × draws."""
        from_end = risks[self._order][::-1].cumsum()
        totals = self.totals(risks).repeat(self.n_events)
        picks = self._order[::-1][
            np.searchsorted(from_end, totals * rng.random((count, len(totals))))
        ]
        return np.array([np.bincount(each, minlength=len(risks)) for each in picks]).T

    def likelihood(self, X: np.ndarray, log_risks: np.ndarray) -> Likelihood:
        """Return the partial likelihood, with Efron's approximation for tied events."""
        log_risks = (log_risks - log_risks.max()).clip(_LOWEST_LOG_RISK)
        risks = np.exp(log_risks)
        rows, firsts, time, gone = self._ties
        weighted = risks[:, None] * np.column_stack([np.ones(len(X)), X])
        tied = np.add.reduceat(weighted[rows], firsts)
        sums = self.totals(weighted)[time] - gone[:, None] * tied[time]
        totals = sums[:, 0]
        means = sums[:, 1:] / sums[:, :1]
        hazards = np.append(0, np.add.reduceat(1 / totals, firsts).cumsum())[self._n_passed]
        hazards[rows] -= np.add.reduceat(gone / totals, firsts)[time]
        information = (X.T * (risks * hazards)) @ X - means.T @ means
        value = (log_risks[rows] - np.log(totals)).sum()
        gradient = (X[rows] - means).sum(axis=0)
        return Likelihood(value, gradient, information)

    @cached_property
    def _ties(self) -> _Ties:
        rows = self._order[self.events[self._order]]
        firsts = np.cumsum(self.n_events) - self.n_events
        time = self._n_passed[rows] - 1
        gone = (np.arange(len(rows)) - firsts[time]) / self.n_events[time]
        return _Ties(rows, firsts, time, gone)


class CoxFit(NamedTuple):
    slopes: np.ndarray
    information: np.ndarray


def fit_cox(
    sets: RiskSets, X: np.ndarray, penalties: np.ndarray | float, offsets: np.ndarray | float = 0.0
) -> CoxFit:
    """Fit a Cox regression with a ridge penalty, by Newton's method with step halving."""
    slopes = np.zeros(X.shape[1])
    ridge = np.diag(np.broadcast_to(penalties, X.shape[1]))
    if not len(sets.times):
        return CoxFit(slopes, ridge)
    best = -np.inf
    step = np.zeros_like(slopes)
    for _ in range(_MOST_STEPS):
        value, gradient, information = sets.likelihood(X, X @ slopes + offsets)
        value = value - slopes @ ridge @ slopes / 2
        gradient = gradient - ridge @ slopes
        if value < best:
            step /= 2
            slopes -= step
            continue
        best = value
        step = np.linalg.solve(information + ridge, gradient)
        slopes += step
        if gradient @ step < _CONVERGED:
            break
    return CoxFit(slopes, information + ridge)
