"""The features as both tests read them: ranked, adjusted, and in `Samples.row_order`."""

import numpy as np

from relief_core.runtime.cache import cache_latest
from relief_core.runtime.progress import uncounted
from relief_core.runtime.threads import run_threaded, spans
from relief_core.samples.adjustment import regress
from relief_core.samples.design import design_terms, n_lags
from relief_core.samples.model_matrix import centre
from relief_core.samples.ranking import rank_rows, ranks_among
from relief_core.samples.samples import Samples

_MOST_HELD_CELLS = 64_000_000
_CELLS_PER_TASK = 100_000
_LEAST_PART = 4  # a quarter of the rows


class Ranks:
    def __init__(self, samples: Samples) -> None:
        self.row_order = samples.row_order
        self.nominal = samples.nominal
        self._values = samples.values
        self.terms = design_terms(samples)
        self._in_time: np.ndarray | None = None
        if samples.is_series:
            self._in_time = np.argsort(self.row_order)[samples.chronological]
        self._held: np.ndarray | None = None
        part = samples.lineage.part
        if part is not None and not part.is_prepared and self._can_come_from(part.whole):
            known = ranks_of(part.whole)
            rows = part.rows
            places = np.argsort(known.row_order)[rows[self.row_order]]
            self._held = ranks_among(known.of(slice(None)), places, self.nominal)
        elif samples.values.size <= _MOST_HELD_CELLS:
            whole = np.empty(samples.values.shape[::-1], np.float32)
            blocks = spans(samples.n_features, max(1, _CELLS_PER_TASK // samples.n_rows))
            with uncounted():
                run_threaded(lambda span: np.copyto(whole[span], self.of(span)), blocks)
            self._held = whole

    def _can_come_from(self, whole: Samples) -> bool:
        """One sort of each column serves every fold, unless the fold is a small part."""
        is_small = len(self.row_order) * _LEAST_PART < whole.n_rows
        return self.terms is None and whole.values.size <= _MOST_HELD_CELLS and not is_small

    def of(self, features: np.ndarray | slice) -> np.ndarray:
        """Return features × rows, as `rank_rows` gives them."""
        if self._held is not None:
            return self._held[features]
        columns = np.ascontiguousarray(self._values[:, features][self.row_order].T, float)
        nominal = self.nominal[features]
        ranks = rank_rows(columns, nominal)
        if self.terms is not None:
            numeric = ranks[~nominal].T.astype(float)
            numeric -= self.terms @ regress(self.terms, numeric)
            gaps = np.isnan(numeric)
            centre(numeric)
            if self._in_time is not None:
                numeric[self._in_time] = innovations(numeric[self._in_time])
            numeric[gaps] = np.nan
            # Rounding removes the traces of a feature that the covariates explain wholly.
            ranks[~nominal] = numeric.T.round(6)
        return ranks


def innovations(series: np.ndarray) -> np.ndarray:
    """Return what each centred column's own past does not predict, by Burg's autoregression."""
    forward = series.copy()
    backward = series.copy()
    for lag in range(1, n_lags(len(series)) + 1):
        later = forward[lag:]
        earlier = backward[:-lag]
        energy = np.einsum("ij,ij->j", later, later) + np.einsum("ij,ij->j", earlier, earlier)
        reflection = 2 * np.einsum("ij,ij->j", later, earlier) / energy.clip(1e-12)
        forward[lag:] = later - reflection * earlier
        backward[:-lag] = earlier - reflection * later
        forward[:lag] *= np.sqrt((1 - reflection**2).clip(0))  # these rows have too short a past
    return forward


@cache_latest
def ranks_of(samples: Samples) -> Ranks:
    return Ranks(samples)
