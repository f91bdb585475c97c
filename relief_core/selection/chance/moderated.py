"""The test of each feature alone in a small experiment: limma's moderated F (Smyth 2004).

With a few samples a class, ranks cannot pass. Each feature's variance is shrunk toward that of the
features with a like mean, which makes up for the samples that are lacking.
"""

from dataclasses import dataclass, replace
from enum import Enum, auto

import numpy as np
import pandas as pd
from scipy import optimize, special

from relief_core.runtime.cache import cache_latest
from relief_core.samples.adjustment import natural_spline
from relief_core.samples.design import design_terms, target_model
from relief_core.samples.encoding import Encoding
from relief_core.samples.linear import orthonormal, residuals
from relief_core.samples.model_matrix import centre
from relief_core.samples.samples import Covariates, Samples

# The next three are rules of thumb for the usual instruments, and are not derived.
_SKEWED = 6  # amounts are logged if their 99th percentile is so many times their median
_LOGGED = (2, 40)  # values whose median and maximum lie within these are taken for base-2 logs
_FAR_FROM_ZERO = 30  # where nearly all other values are above this, a 0 means not detected

_MOST_FREEDOM = 1e6  # of the prior; it stands for infinity, where all variances are alike
_FEWEST_FOR_PRIOR = 10  # features, as the prior's trend alone takes four terms
# Subjects, less one for each pair or batch. Eight against eight can be permuted in 12,870 ways, so
# hardly any draw comes close to the real labels.
_ENOUGH_TO_PERMUTE = 16


class Scale(Enum):
    PLAIN = auto()
    LOGGED = auto()
    TAKEN_AS_LOGGED = auto()  # the file's values look like base-2 logs


@dataclass(frozen=True, eq=False)
class Moderated:
    """Arrays have an entry for each feature, and the rows of `left` are in `Samples.row_order`."""

    subjects: Samples
    is_tested: np.ndarray
    left: np.ndarray  # features × rows: less what the design explains, with 0 for a gap
    explained: np.ndarray  # by the target, as a sum of squares
    totals: np.ndarray  # the sums of squares of `left`, with the prior's added
    freedom: np.ndarray  # of the moderated variances
    n_terms: int  # of the target
    effects: np.ndarray  # the slopes on the target's terms: features × terms
    scale: Scale

    @property
    def is_log(self) -> bool:
        """Whether differences are log fold changes."""
        return self.scale is not Scale.PLAIN

    @property
    def is_left_to_ranks(self) -> np.ndarray:
        return ~self.is_tested & self.subjects.bounds.varying

    @property
    def p_values(self) -> np.ndarray:
        ratios = self._ratios(self.explained[:, None], slice(None))[:, 0]
        return np.where(self.is_tested, special.fdtrc(self.n_terms, self.freedom, ratios), 1)

    def z(self, targets: np.ndarray, features: np.ndarray) -> np.ndarray:
        """Return features × labellings, as normal deviates by Paulson's cube root."""
        sums = self.left[features] @ targets.reshape(len(targets), -1)
        explained = np.square(sums).reshape(len(features), -1, targets.shape[2]).sum(axis=1)
        root = np.cbrt(self._ratios(explained, features))
        first = 2 / 9 / self.n_terms
        second = 2 / 9 / self.freedom[features, None]
        return ((1 - second) * root - 1 + first) / np.sqrt(first + second * root**2)

    def _ratios(self, explained: np.ndarray, features: np.ndarray | slice) -> np.ndarray:
        unexplained = (self.totals[features, None] - explained).clip(1e-300)
        # F = (explained / terms) / ((residual squares + prior squares) / their joint freedom)
        return explained / self.n_terms / unexplained * self.freedom[features, None]


@cache_latest
def moderated(samples: Samples, is_logged: bool) -> Moderated | None:
    """Return None unless the study is a small experiment that has some freedom left."""
    if not samples.is_small_experiment:
        return None
    values, scale = on_a_log_scale(samples, is_logged)
    subjects = _by_subject(samples.derive(("logged", is_logged), values=values))
    n = subjects.n_rows
    terms = design_terms(subjects)
    terms = np.full((n, 1), n**-0.5) if terms is None else terms
    columns = subjects.target.to_test[subjects.row_order]
    basis = orthonormal(residuals(columns, terms), np.linalg.norm(columns))
    values = subjects.values[subjects.row_order].T
    left, explained, freedom, effects = _regress(values, terms, basis)
    squares = np.square(left).sum(axis=1)
    is_tested = samples.is_measured & subjects.bounds.varying & (freedom >= 1)
    if not basis.size or is_tested.sum() < _FEWEST_FOR_PRIOR:
        return None
    variances = (squares - explained)[is_tested] / freedom[is_tested]
    prior_freedom, priors = _prior(
        variances, freedom[is_tested], np.nanmean(values[is_tested], axis=1)
    )
    squares[is_tested] += prior_freedom * priors
    effects = effects @ (np.linalg.pinv(basis.T @ columns).T)
    freedom = freedom.clip(1) + prior_freedom
    return Moderated(
        subjects, is_tested, left, explained, squares, freedom, basis.shape[1], effects, scale
    )


def assumes_normal_errors(test: Moderated | None) -> bool:
    """Whether there are too few subjects to take the moderated test's null from permutations."""
    if test is None:
        return False
    model = target_model(test.subjects)
    n_design_terms = 0 if model is None else model.terms.shape[1] - 1
    return test.subjects.n_rows - n_design_terms < _ENOUGH_TO_PERMUTE


def on_a_log_scale(samples: Samples, is_logged: bool) -> tuple[np.ndarray, Scale]:
    """Take the base-2 logs of intensities and counts."""
    values = samples.columns(slice(None))
    measured = samples.is_measured
    some = values[:, samples.in_column_order(np.flatnonzero(measured))[:2000]]
    positive = some[some > 0]
    negative = -some[some < 0]
    if is_logged or len(positive) <= 1.5 * len(negative):
        return values, Scale.LOGGED if is_logged else Scale.PLAIN
    middle, high = np.quantile(positive, [0.5, 0.99])
    if high < _SKEWED * middle:
        look_logged = middle > _LOGGED[0] and high < _LOGGED[1]
        return values, Scale.TAKEN_AS_LOGGED if look_logged else Scale.PLAIN
    if not len(negative) and np.quantile(positive, 0.01) > _FAR_FROM_ZERO:
        values[(values == 0) & measured] = np.nan
        some = positive
    # Values below 0 show how far the noise reaches, and the log straightens out from there.
    reach = (
        np.median(negative) if len(negative) else (some == 0).any() * np.quantile(positive, 0.01)
    )
    own = values[:, measured]
    if reach or (own <= 0).any():
        values[:, measured] = np.arcsinh(own / (reach or positive.min())) / np.log(2)
    else:
        values[:, measured] = np.log2(own)
    return values, Scale.LOGGED


def _by_subject(samples: Samples) -> Samples:
    """Average a subject's rows of one target. Subjects with several targets become a covariate."""
    if samples.groups is None:
        return samples
    order = samples.row_order
    keys = samples.groups * samples.n_rows + samples.target.codes
    cells = pd.factorize(keys[order])[0]
    first = samples.take(order[np.unique(cells, return_index=True)[1]])
    means = pd.DataFrame(samples.values[order]).groupby(cells).mean().to_numpy()
    subjects = pd.factorize(first.units)[0]
    covariates = first.covariates
    if subjects.max() + 1 < len(subjects):
        known = (
            Covariates(np.empty((len(subjects), 0)), Encoding(0))
            if covariates is None
            else covariates
        )
        width = known.encoding.n_features
        levels = known.encoding.levels
        encoding = Encoding(width + 1, levels=levels | {width: []})
        covariates = Covariates(np.column_stack([known.values, subjects]), encoding)
    values = np.where(samples.nominal, first.values, means)
    return replace(first, values=values, groups=None, covariates=covariates)


def _regress(
    values: np.ndarray, terms: np.ndarray, basis: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Fit each feature on the rows that it has.

    Return its residuals on the terms, the sum of squares that the basis explains of them, the
    degrees of freedom that are left, and the slopes on the basis.
    """
    known = ~np.isnan(values)
    left = values.copy()
    centre(left.T)
    both = np.hstack([terms, basis])
    gappy = np.flatnonzero(~known.all(axis=1))
    own = left[gappy, :, None]
    mask = known[gappy, :, None]
    left = residuals(left.T, terms).T
    slopes = left @ basis
    explained = np.square(slopes).sum(axis=1)
    freedom = known.sum(axis=1) - both.shape[1]
    if len(gappy):
        left[gappy] = (own - (mask * terms) @ (np.linalg.pinv(mask * terms, 1e-9) @ own))[..., 0]
        inverse = np.linalg.pinv(mask * both, 1e-9)
        fit = inverse @ left[gappy, :, None]
        explained[gappy] = np.square((mask * both) @ fit).sum(axis=(1, 2))
        ranks = np.einsum("fki,fik->f", inverse, mask * both).round()
        freedom[gappy] = known[gappy].sum(axis=1) - ranks
        slopes[gappy] = fit[:, terms.shape[1] :, 0]
    return left, explained, freedom, slopes


def _prior(
    variances: np.ndarray, freedom: np.ndarray, means: np.ndarray
) -> tuple[float, np.ndarray]:
    """Fit a scaled F distribution by the moments of the log variances, with a trend in the mean."""
    floor = 1e-5 * (np.median(variances) or 1)
    logs = np.log(variances.clip(floor)) - special.digamma(freedom / 2) + np.log(freedom / 2)
    knots = np.unique(np.quantile(means, np.linspace(0, 1, 4)))
    trend = orthonormal(np.column_stack([np.ones(len(means)), natural_spline(means, knots)]))
    apart = residuals(logs, trend)
    excess = apart @ apart / (len(logs) - trend.shape[1]) - special.polygamma(1, freedom / 2).mean()
    half = min(_MOST_FREEDOM, freedom.sum()) / 2
    if excess > special.polygamma(1, half):
        half = optimize.brentq(lambda own: special.polygamma(1, own) - excess, 1e-3, half)
    return 2 * half, np.exp(logs - apart + special.digamma(half) - np.log(half))
