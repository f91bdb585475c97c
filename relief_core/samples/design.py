"""What the study's design predicts of the target: its covariates, and the order of a series.

The tests against chance and the scores both look only at what is left.
"""

from itertools import combinations

import numpy as np
import pandas as pd

from relief_core.runtime.cache import cache_latest
from relief_core.samples.adjustment import Basis
from relief_core.samples.encoding import Encoding
from relief_core.samples.linear import orthonormal
from relief_core.samples.model_matrix import centre
from relief_core.samples.samples import Covariates, Samples
from relief_core.samples.targets.base import Regression, Target

# Rules of thumb, by which the regression grows with the rows without fitting their noise.
ROWS_PER_TERM = 8
_FEWEST_KNOTS = 3  # with two, a natural spline is a straight line
_MOST_KNOTS = 10
_ROWS_PER_LAG = 20
_MOST_LAGS = 14  # two weeks of days, or over a year of months
_MANY_ROWS = 10  # of one subject; visits and pairs are fewer


@cache_latest
def target_model(samples: Samples) -> Regression | None:
    """Regress the target on the design, with the rows in `Samples.row_order`.

    In a series, the target's own latest values are terms too.
    """
    terms = design_terms(samples)
    if terms is None and not samples.target.has_own_null:
        return None
    if terms is None:
        terms = _constant_term(samples.n_rows)
    target = samples.target.take(samples.row_order)
    if series := each_series(samples):
        terms = orthonormal(np.hstack([terms, _lags(target, series)]))
    return target.regress(terms)


def each_series(samples: Samples) -> list[np.ndarray]:
    """Return the rows of each series, the earliest first, as places in `Samples.row_order`.

    Groups are a series each if they are read at many of the same times, as machines are.
    """
    if samples.order is None:
        return []
    places = np.argsort(samples.row_order)[samples.chronological]
    if samples.is_series:
        return [places]
    by_group = pd.Series(places).groupby(samples.units[samples.chronological])
    share_times = len(np.unique(samples.order)) <= samples.n_rows / 2
    if not share_times or by_group.size().median() < _MANY_ROWS:
        return []
    return [own.to_numpy() for _, own in by_group]


@cache_latest
def design_terms(samples: Samples) -> np.ndarray | None:
    """Return orthonormal terms, the constant among them, with the rows in `Samples.row_order`."""
    covariates = _with_order(samples)
    rows = samples.row_order
    if covariates is None:
        return None
    return terms_of(covariates._replace(values=covariates.values[rows]), samples.units[rows])


def terms_by_row(samples: Samples) -> np.ndarray:
    """Return `design_terms` in the table's own order, or without a design just the constant."""
    terms = design_terms(samples)
    if terms is None:
        return _constant_term(samples.n_rows)
    return terms[np.argsort(samples.row_order)]


def terms_of(covariates: Covariates, units: np.ndarray) -> np.ndarray:
    """Return splines, which grow finer with the rows, and the products of two covariates."""
    values = covariates.values
    nominal = covariates.encoding.nominal
    # A covariate of the subject, such as age, has no more values than there are subjects.
    # A complex number holds the pair of a subject and a value, for `np.unique` to count.
    sizes = np.array([len(np.unique(units + 1j * np.nan_to_num(each))) for each in values.T])
    most_terms = sizes // ROWS_PER_TERM
    pairs = list(combinations(map(_plain_terms, values.T, nominal), 2))
    n_products = sum(a.shape[1] * b.shape[1] for a, b in pairs)
    if n_products > 2 * most_terms.max() / 3:
        pairs = []
    products = [(a[:, :, None] * b[:, None]).reshape(len(values), -1) for a, b in pairs]
    n_numeric = max(1, (~nominal).sum())
    n_knots = (1 + most_terms // n_numeric).clip(_FEWEST_KNOTS, _MOST_KNOTS)
    additive = Basis.fit(covariates, n_knots).of(values)
    return orthonormal(np.column_stack([np.ones(len(values)), additive, *products]))


def order_terms(order: np.ndarray, straight: bool = False) -> np.ndarray:
    ranks = _ranked(order)
    if straight:
        return orthonormal(np.hstack([np.ones_like(ranks), ranks - ranks.mean()]))
    return terms_of(Covariates(ranks, Encoding(1)), np.arange(len(order)))


def varies_within_subjects(target: Target, units: np.ndarray) -> bool:
    """Whether most subjects have many rows with several targets, as in activity recognition."""
    subjects = np.unique(units, return_inverse=True)[1]
    if np.median(np.bincount(subjects)) < _MANY_ROWS:
        return False
    return bool(pd.Series(target.codes).groupby(subjects).nunique().median() > 1)


def n_lags(n_rows: int) -> int:
    return int(np.clip(n_rows // _ROWS_PER_LAG, 1, _MOST_LAGS))


def _constant_term(n_rows: int) -> np.ndarray:
    return np.full((n_rows, 1), n_rows**-0.5)


def _plain_terms(column: np.ndarray, nominal: bool) -> np.ndarray:
    terms = pd.get_dummies(column, drop_first=True) if nominal else column[:, None]
    terms = np.array(terms, float)
    centre(terms)
    return terms / terms.std(axis=0).clip(1e-300)


def _with_order(samples: Samples) -> Covariates | None:
    if samples.order is None:
        return samples.covariates
    ranks = _ranked(samples.order)
    if samples.covariates is None:
        return Covariates(ranks, Encoding(1))
    values, encoding = samples.covariates
    widened = Encoding(encoding.n_features + 1, levels=encoding.levels)
    return Covariates(np.hstack([values, ranks]), widened)


def _ranked(order: np.ndarray) -> np.ndarray:
    """The order enters by its ranks, so that a long break does not use up the spline."""
    return pd.Series(order).rank().to_numpy()[:, None]


def _lags(target: Target, series: list[np.ndarray]) -> np.ndarray:
    """Return each row's earlier targets. Before a series starts, they are its first row's."""
    columns = orthonormal(target.to_test - target.to_test.mean(axis=0))
    lags = np.arange(1, n_lags(len(columns) // max(1, columns.shape[1])) + 1)
    earlier = np.empty((len(columns), len(lags)), int)
    for places in series:
        earlier[places] = places[(np.arange(len(places))[:, None] - lags).clip(0)]
    return columns[earlier].reshape(len(columns), -1)
