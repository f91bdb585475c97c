"""The features as the tests read them: ranked, adjusted, and in `Samples.row_order`."""

import numpy as np

from relief_core.runtime.cache import cache_latest
from relief_core.runtime.progress import uncounted
from relief_core.runtime.threads import run_threaded, spans
from relief_core.samples.adjustment import regress
from relief_core.samples.design import design_terms, each_series, n_lags
from relief_core.samples.model_matrix import centre
from relief_core.samples.ranking import rank_part, rank_rows
from relief_core.samples.samples import Samples

_MOST_HELD_CELLS = 64_000_000  # 256 MB; a larger table is ranked anew, block by block
_CELLS_PER_TASK = 100_000


class Ranks:
    def __init__(self, samples: Samples) -> None:
        self.row_order = samples.row_order
        self.nominal = samples.nominal
        self._values = samples.values
        self.terms = design_terms(samples)
        self._series = each_series(samples)
        self._held: np.ndarray | None = None
        rows = samples.lineage.rows
        study = ranks_of(samples.whole) if rows is not None and self.terms is None else None
        if study is not None and study.terms is None and study._held is not None:
            # The order of two values owes nothing to other rows, so a fold need not sort again.
            places = np.argsort(study.row_order)[rows][self.row_order]
            self._held = rank_part(study._held, self.nominal, places)
        elif samples.values.size <= _MOST_HELD_CELLS:
            whole = np.empty(samples.values.shape[::-1], np.float32)
            blocks = spans(samples.n_features, max(1, _CELLS_PER_TASK // samples.n_rows))
            with uncounted():
                run_threaded(lambda span: np.copyto(whole[span], self.of(span)), blocks)
            self._held = whole

    def of(self, features: np.ndarray | slice) -> np.ndarray:
        """Return features × rows: `rank_rows`, less what the design and the past explain."""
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
            for places in self._series:
                numeric[places] = innovations(numeric[places])
            numeric[gaps] = np.nan
            # Rounding removes the traces of a feature that the covariates explain wholly.
            ranks[~nominal] = numeric.T.round(6)
        return ranks


def innovations(series: np.ndarray) -> np.ndarray:
    """Return what each centred column's own past does not predict, by Burg's autoregression."""
    forward = series.copy()
    backward = series.copy()
    for lag in range(1, n_lags(len(series)) + 1):
        later = forward[lag:].copy()  # it is still needed after `forward` has changed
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
