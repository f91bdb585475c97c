"""The features as both tests read them: ranked, adjusted, and with the rows in deck order."""

import numpy as np

from relief_core.runtime.cache import held
from relief_core.runtime.jit import kernel
from relief_core.runtime.progress import uncounted
from relief_core.runtime.threads import run_threaded, spans
from relief_core.samples.adjustment import Basis, regress
from relief_core.samples.samples import Samples

_MOST_HELD_CELLS, _CELLS_PER_TASK = 64_000_000, 100_000
_LEAST_PART = 4  # a quarter of the rows


class Ranks:
    def __init__(self, samples: Samples) -> None:
        self.deck, self.nominal, self._values = samples.deck, samples.nominal, samples.values
        self.terms: np.ndarray | None = None  # of the covariates
        if samples.covariates is not None:
            self.terms = Basis.fit(samples.covariates).of(samples.covariates.values[self.deck])
        self._held: np.ndarray | None = None
        source, rows = samples.part_of or (None, None)
        if source is not None and rows is not None and self._can_come_from(source):
            known = ranks_of(source)
            self._held = _ranked_among(
                known.of(slice(None)), np.argsort(known.deck)[rows[self.deck]], self.nominal
            )
        elif samples.values.size <= _MOST_HELD_CELLS:
            whole = np.empty(samples.values.shape[::-1], np.float32)
            blocks = spans(samples.n_features, max(1, _CELLS_PER_TASK // samples.n_rows))
            with uncounted():
                run_threaded(lambda span: np.copyto(whole[span], self.of(span)), blocks)
            self._held = whole

    def _can_come_from(self, whole: Samples) -> bool:
        """One sort of each column serves every fold, unless the fold is a small part."""
        is_small = len(self.deck) * _LEAST_PART < whole.n_rows
        return self.terms is None and whole.values.size <= _MOST_HELD_CELLS and not is_small

    def of(self, features: np.ndarray | slice) -> np.ndarray:
        """Return features × rows. Ranks are centred, a gap is NaN, and categories count from 0."""
        if self._held is not None:
            return self._held[features]
        columns = np.ascontiguousarray(self._values[:, features][self.deck].T, float)
        nominal = self.nominal[features]
        ranks = rank_rows(columns, nominal)
        if self.terms is not None:
            numeric = ranks[~nominal].T.astype(float)
            # Rounding removes the traces of a feature that the covariates explain wholly.
            ranks[~nominal] = (numeric - self.terms @ regress(self.terms, numeric)).T.round(6)
        return ranks


@held
def ranks_of(samples: Samples) -> Ranks:
    return Ranks(samples)


def rank_rows(features: np.ndarray, nominal: np.ndarray) -> np.ndarray:
    """Rank each row of features × samples, as `Ranks.of` describes."""
    return _ranked(features, np.argsort(features), nominal)


@kernel
def _ranked(columns: np.ndarray, orders: np.ndarray, nominal: np.ndarray) -> np.ndarray:
    ranks = np.full(columns.shape, np.nan, np.float32)
    for f in range(len(columns)):
        column, order, own = columns[f], orders[f], ranks[f]
        n = len(column)
        while n and np.isnan(column[order[n - 1]]):
            n -= 1
        start = level = 0
        while start < n:
            stop, value = start + 1, column[np.uint64(order[start])]
            while stop < n and column[np.uint64(order[stop])] == value:
                stop += 1
            rank = level if nominal[f] else (start + stop - n) / 2
            for place in range(start, stop):
                own[np.uint64(order[place])] = rank
            start, level = stop, level + 1
    return ranks


@kernel
def _ranked_among(whole: np.ndarray, rows: np.ndarray, nominal: np.ndarray) -> np.ndarray:
    """Rank some rows by counting, from their ranks in the whole table."""
    n_whole, ranks = whole.shape[1], np.empty((len(whole), len(rows)), np.float32)
    gap, places = np.uint32(n_whole + 1), np.empty(len(rows), np.uint32)
    counts, new = np.empty(gap + 1, np.int32), np.full(gap + 1, np.nan, np.float32)
    for f in range(len(whole)):
        lowest = np.float32(0 if nominal[f] else -n_whole / 2)
        counts[:] = 0
        for i in range(len(rows)):
            old = whole[f, np.uint64(rows[i])]
            places[i] = np.uint32(old - lowest) if old == old else gap
            counts[places[i]] += 1
        n, below = len(rows) - counts[gap], 0
        for place in range(n_whole + 1):
            new[place] = below if nominal[f] else np.float32(2 * below + counts[place] - n) / 2
            below += counts[place] > 0 if nominal[f] else counts[place]
        for i in range(len(rows)):
            ranks[f, i] = new[places[i]]
    return ranks
