"""The features as both tests read them: ranked, adjusted, and with the rows in deck order."""

import numpy as np

from relief_core.runtime.cache import held
from relief_core.runtime.progress import uncounted
from relief_core.runtime.threads import run_threaded, spans
from relief_core.samples.adjustment import Basis, regress
from relief_core.samples.ranking import rank_rows, ranks_among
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
        if samples.part_of is not None and self._can_come_from(samples.part_of[0]):
            known, rows = ranks_of(samples.part_of[0]), samples.part_of[1]
            places = np.argsort(known.deck)[rows[self.deck]]
            self._held = ranks_among(known.of(slice(None)), places, self.nominal)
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
        """Return features × rows, as `rank_rows` gives them."""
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
