"""Whether some rows are more alike than the others, beyond what their targets explain."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse, stats
from scipy.sparse.csgraph import connected_components

from relief_core.samples.linear import orthonormal, residuals
from relief_core.samples.model_matrix import centre
from relief_core.samples.ranking import rank_rows

_MOST_COLUMNS = 500
_FEWEST_COLUMNS = 50
_MOST_CELLS = 600_000
# columns, and rows
_FEWEST_TO_CLUSTER = 20
_MOST_SAMPLED_ROWS = 200
_LEVELS = 4  # of a nominal column, the commonest that get an indicator


class PairSum(NamedTuple):
    """Over some ordered pairs of rows: their correlations beyond chance, and their number."""

    total: float
    size: float

    def __sub__(self, other: "PairSum") -> "PairSum":
        return PairSum(self.total - other.total, self.size - other.size)

    @property
    def correlation(self) -> float:
        """For the pairs within groups, this is the columns' mean intraclass correlation."""
        return self.total / max(self.size, 1)


class Likeness:
    """Columns as standardised residuals, from which the likeness of any pairs of rows follows."""

    def __init__(self, columns: np.ndarray, known: np.ndarray) -> None:
        """`known` holds the terms whose effects do not count."""
        self._basis = orthonormal(np.column_stack([np.ones(len(columns)), known]))
        left = residuals(columns, self._basis)
        varies = left.var(axis=0) > 1e-9 * columns.var(axis=0).clip(1e-9)
        self.columns = left[:, varies] / left[:, varies].std(axis=0)

    @classmethod
    def of_features(cls, values: np.ndarray, nominal: np.ndarray, known: np.ndarray) -> "Likeness":
        """Numbers count by their ranks, and categories by indicators."""
        ranks = rank_rows(np.ascontiguousarray(values.T, float), nominal).astype(float)
        columns = list(ranks[~nominal])
        for codes in ranks[nominal]:
            sizes = np.bincount(codes[codes >= 0].astype(int))
            commonest = np.argsort(-sizes, kind="stable")[: min(_LEVELS, len(sizes) - 1)]
            columns += [1.0 * (codes == level) for level in commonest]
        matrix = np.reshape(columns, (-1, len(values))).T.copy()
        centre(matrix)
        return cls(matrix, known)

    def within(self, groups: np.ndarray) -> PairSum:
        """Sum over the pairs that share a group. A code of -1 is no group."""
        rows = np.flatnonzero(groups >= 0)
        members = sparse.csr_array(
            (np.ones(len(rows)), (groups[rows], rows)), (groups.max() + 2, len(groups))
        )
        sizes = members.sum(axis=1)
        sums = (np.square(members @ m).sum() - np.square(m[rows]).sum() for m in self._parts)
        return PairSum(sum(sums), float(sizes @ (sizes - 1)))

    def z(self, pairs: PairSum) -> float:
        """Return how far the pairs are from independent ones, as a normal deviate."""
        return pairs.total / np.sqrt(2 * max(pairs.size, 1) * self._mean_square)

    def clusters(self) -> np.ndarray:
        """Number the sets of rows that are linked by a likeness far beyond that of other pairs."""
        n, width = self.columns.shape
        if width < _FEWEST_TO_CLUSTER:
            return np.arange(n)
        rows = self.columns / np.linalg.norm(self.columns, axis=1, keepdims=True).clip(1e-9)
        r = rows @ rows.T
        step = -(-n // _MOST_SAMPLED_ROWS)
        some = r[::step, ::step]
        usual = np.arctanh(some[np.triu_indices(len(some), 1)].clip(-0.999, 0.999))
        by_chance = stats.norm.isf(0.02 / n**2) * stats.iqr(usual, scale="normal")
        return connected_components(r > np.tanh(np.median(usual) + by_chance), directed=False)[1]

    def p_of_order(self, order: np.ndarray, trend: np.ndarray, apart: np.ndarray) -> float:
        """Test whether the columns follow an order, by a trend or from each row to the next.

        `trend` holds terms of the order, and `apart` marks the steps along it that count. Each
        test is of the likeliest column and of all together.
        """
        n, width = self.columns.shape
        freedom = n - self._basis.shape[1]
        trend = orthonormal(residuals(trend, self._basis), 1.0)
        if not width or freedom < trend.shape[1] + 3:
            return 1.0
        steps = self.columns[order[1:][apart]] * self.columns[order[:-1][apart]]
        z_scores = [steps.sum(axis=0) / np.sqrt(np.square(steps).sum(axis=0).clip(len(steps) + 1))]
        if trend.size:
            shares = np.square(trend.T @ self.columns).sum(axis=0) / n
            terms = trend.shape[1]
            p = stats.beta.sf(shares, terms / 2, (freedom - terms) / 2)
            z_scores.append(stats.norm.isf(p.clip(1e-300, 0.999)))
        spread = np.sqrt(self._mean_square)  # of a mean over columns that are correlated
        tests = [
            (width * stats.norm.sf(z.max()), stats.norm.sf(z.mean() / spread)) for z in z_scores
        ]
        return float(np.min(tests) * len(tests) * min(width, 2))

    @cached_property
    def _parts(self) -> tuple[np.ndarray, np.ndarray]:
        """The second makes up for residuals being slightly unlike each other by construction."""
        (n, width) = self.columns.shape
        terms = self._basis.shape[1]
        return self.columns / np.sqrt(max(width, 1)), self._basis * np.sqrt(n / max(n - terms, 1))

    @cached_property
    def _mean_square(self) -> float:
        """The variance of the correlation of two independent rows."""
        n, width = self.columns.shape
        squares = np.square(self.columns.T @ self.columns / n).sum()
        # Columns that are independent correlate a little in any sample.
        return max(squares - width * (width - 1) / n, width, 1) / max(width, 1) ** 2


def probed(names: np.ndarray, n_rows: int, share: float) -> np.ndarray:
    """Return an even sample of the features, by name so that their order does not matter."""
    most = min(_MOST_CELLS // n_rows, int(share * len(names)))
    most = np.clip(most, _FEWEST_COLUMNS, _MOST_COLUMNS)
    return np.argsort(names)[:: -(-len(names) // most)]
