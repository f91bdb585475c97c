"""Whether some rows are more alike than others, beyond what their targets explain.

There are two measures: how alike the rows of one group are, and how alike neighbouring rows are.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse, stats
from scipy.sparse.csgraph import connected_components

from relief_core.reading.columns.extraction import covariate_frame, feature_matrix
from relief_core.reading.columns.interpretation import Interpretation
from relief_core.reading.options import FEATURE_ROLES
from relief_core.samples.linear import orthonormal, residuals
from relief_core.samples.model_matrix import centre
from relief_core.samples.ranking import rank_rows

# These bound the cost. A tall table is judged on stretches, in which neighbours stay together.
_N_STRETCHES = 10
_STRETCH_ROWS = 500
_MOST_FEATURES = 300
_MOST_BATCH_TERMS = 200
_LEVELS = 4  # of a nominal feature, the commonest that get an indicator


class Alike(NamedTuple):
    correlation: float  # of two such rows, on average over the columns
    z: float  # how far that is from independent rows, as a normal deviate


class Likeness:
    """Columns as standardised residuals, from which the likeness of any pairs of rows follows."""

    def __init__(self, columns: np.ndarray, known: np.ndarray) -> None:
        """`known` holds the terms whose effects do not count."""
        self._basis = orthonormal(np.column_stack([np.ones(len(columns)), known]))
        left = residuals(columns, self._basis)
        varies = left.var(axis=0) > 1e-9 * columns.var(axis=0).clip(1e-9)
        self.columns = left[:, varies] / left[:, varies].std(axis=0)

    def within(self, groups: np.ndarray) -> Alike:
        """Judge the rows that share a group: their intraclass correlation. -1 is no group."""
        rows = np.flatnonzero(groups >= 0)
        shape = (groups.max() + 2, len(groups))
        members = sparse.csr_array((np.ones(len(rows)), (groups[rows], rows)), shape)
        sizes = members.sum(axis=1)
        total = np.square(members @ self._rows).sum() - np.square(self._rows[rows]).sum()
        return self._alike(total / 2, sizes @ (sizes - 1) / 2)

    def of_neighbours(self, earlier: np.ndarray, later: np.ndarray) -> Alike:
        """Judge these pairs of rows: their autocorrelation, if they follow each other."""
        alike = self._alike((self._rows[earlier] * self._rows[later]).sum(), len(earlier))
        # One column that wanders among many that do not is enough to mislead.
        products = self.columns[earlier] * self.columns[later]
        each = products.sum(axis=0) / np.sqrt(
            np.square(products).sum(axis=0).clip(len(earlier) + 1)
        )
        p_value = stats.norm.sf(each.max(initial=0)) * max(len(each), 1)
        return alike._replace(z=max(alike.z, stats.norm.isf(min(p_value, 0.5))))

    def upper_autocorrelation(self, earlier: np.ndarray, later: np.ndarray) -> float:
        """Return the columns' upper quartile, as steady columns make the others no safer."""
        return float(np.quantile((self.columns[earlier] * self.columns[later]).mean(axis=0), 0.75))

    def p_of_trend(self, terms: np.ndarray) -> float:
        """Test whether the likeliest column follows these terms of an order."""
        n_rows, width = self.columns.shape
        trend = orthonormal(residuals(terms, self._basis), 1.0)
        freedom = n_rows - self._basis.shape[1] - trend.shape[1]
        if not width or not trend.size or freedom < 3:
            return 1.0
        share = np.square(trend.T @ self.columns).sum(axis=0).max() / n_rows
        return width * stats.beta.sf(share, trend.shape[1] / 2, freedom / 2)

    def near_copies(self) -> np.ndarray:
        """Number the sets of rows that are linked by a likeness far beyond that of other pairs."""
        rows = self.columns / np.linalg.norm(self.columns, axis=1, keepdims=True).clip(1e-9)
        r = rows @ rows.T
        fisher_z = np.arctanh(r[np.triu_indices(len(r), 1)].clip(-0.999, 0.999))
        by_chance = stats.norm.isf(0.02 / len(r) ** 2) * stats.iqr(fisher_z, scale="normal")
        return connected_components(r > np.tanh(np.median(fisher_z) + by_chance), directed=False)[1]

    def _alike(self, total: float, n_pairs: float) -> Alike:
        n_pairs = max(n_pairs, 1)
        return Alike(total / n_pairs, total / np.sqrt(n_pairs * self._variance))

    @cached_property
    def _rows(self) -> np.ndarray:
        """The product of two of these is the rows' correlation.

        Residuals are slightly unlike each other by construction, which the basis makes up for.
        """
        n_rows, width = self.columns.shape
        inflation = n_rows / max(n_rows - self._basis.shape[1], 1)
        basis = self._basis * np.sqrt(inflation * (width > 0))
        return np.hstack([self.columns / np.sqrt(max(width, 1)), basis])

    @cached_property
    def _variance(self) -> float:
        """The variance of two independent rows' correlation, which correlated columns raise."""
        n_rows, width = self.columns.shape
        squares = np.square(self.columns.T @ self.columns / n_rows).sum()
        by_chance = width * (width - 1) / n_rows
        return max(squares - by_chance, width, 1) / max(width, 1) ** 2


class Probe:
    """The table as the searches for groups and orders see it: before any has been chosen."""

    def __init__(self, known: Interpretation, order: np.ndarray | None = None) -> None:
        """The stretches of a tall table follow this order of its rows, or else the file's."""
        n_rows = len(known.target.values)
        self.rows = np.arange(n_rows)
        self.columns = known.columns
        if n_rows > 2 * _N_STRETCHES * _STRETCH_ROWS:
            starts = np.linspace(0, n_rows - _STRETCH_ROWS, _N_STRETCHES).astype(int)
            self.rows = (starts[:, None] + np.arange(_STRETCH_ROWS)).ravel()
            self.rows = self.rows if order is None else np.sort(order[self.rows])
            self.columns = known.columns.take(self.rows)
        self.target = known.target.take(self.rows)
        self.roles = known.roles_under(known.reading.amended(groups=None, order=None))
        table = self.columns.table
        taken = {table.find(name) for name, role in known.wishes.roles.items() if role != "id"}
        taken |= set(map(table.find, table.cut_off))
        # The columns that may describe the design.
        self.open = [
            column
            for column in self.columns.describing()
            if column not in taken and self.roles[column] not in ("target", "covariate")
        ]
        covariates = covariate_frame(self.columns, self.roles)
        batches = [] if covariates is None else covariates.select_dtypes("category")
        self._batches = np.empty((len(self.rows), 0))
        if np.size(batches):
            self._batches = pd.get_dummies(batches).to_numpy(float)[:, :_MOST_BATCH_TERMS]
        features = np.flatnonzero(np.isin(self.roles, FEATURE_ROLES))
        by_name = features[np.argsort(self.columns.names[features])]  # so their order cannot matter
        self._features = by_name[:: len(features) // _MOST_FEATURES + 1]
        self._by_omission: dict[int | None, Likeness] = {}
        self.of_target = Likeness(self.target.to_test, self._batches)

    def of_features(self, without: int | None = None) -> Likeness:
        """A column cannot speak for itself, so it is left out if it is a feature."""
        without = without if without in self._features else None
        if without not in self._by_omission:
            self._by_omission[without] = self._likeness(self._features[self._features != without])
        return self._by_omission[without]

    def _likeness(self, features: np.ndarray) -> Likeness:
        """Numbers count by their ranks, and categories by indicators."""
        nominal = self.roles[features] == "nominal"
        values = feature_matrix(self.columns, features, self.roles)
        ranks = rank_rows(np.ascontiguousarray(values.T), nominal).astype(float)
        columns = list(ranks[~nominal])
        for codes in ranks[nominal]:
            sizes = np.bincount(codes[codes >= 0].astype(int))
            commonest = np.argsort(-sizes, kind="stable")[: min(_LEVELS, len(sizes) - 1)]
            columns += [1.0 * (codes == level) for level in commonest]
        matrix = np.reshape(columns, (-1, len(values))).T.copy()
        centre(matrix)
        return Likeness(matrix, np.hstack([self.target.to_test / len(values), self._batches]))
