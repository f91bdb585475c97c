"""How a test for one of two classes performs, from held-out predictions."""

from dataclasses import dataclass
from itertools import compress

import numpy as np
import pandas as pd
from sklearn.metrics import precision_recall_curve, roc_curve

from relief_core.evidence.held_out import HeldOut
from relief_core.prediction.measures import effective_size, exact_interval, fold_weights
from relief_core.samples.targets.classes import RARITY

_MOST_BINS = 10  # a calibration plot customarily shows deciles
_PER_BIN = 10  # samples; a small study gets fewer bins, so that a share still says something
_BESIDE = 1e-9  # a curve is read on both sides of each of its steps


@dataclass(frozen=True)
class Diagnostics:
    """The arrays hold the predictions of all folds and repeats, from which the scores come too."""

    is_positive: np.ndarray
    is_called: np.ndarray
    probabilities: np.ndarray
    weights: np.ndarray
    sampling_weights: np.ndarray  # their part of `weights`
    rows: np.ndarray
    units: np.ndarray  # a group counts once in an interval
    folds: list[np.ndarray]  # places in the other arrays
    fold_weights: np.ndarray

    @classmethod
    def of(cls, held_out: HeldOut, positive: int, units: np.ndarray) -> "Diagnostics":
        rows, truths, predictions, *_ = zip(*held_out.folds, strict=True)
        every = np.concatenate(rows)
        ends = np.cumsum([len(each) for each in rows])
        return cls(
            np.concatenate([truth.target.values == positive for truth in truths]),
            np.concatenate([each.values[:, positive] for each in predictions]).astype(bool),
            np.concatenate([each.confidence[:, positive] for each in predictions]),
            np.concatenate([truth.row_weights for truth in truths]),
            np.concatenate([truth.target.row_weights for truth in truths]),
            every,
            units[every],
            np.split(np.arange(len(every)), ends[:-1]),
            fold_weights("roc_auc", list(truths)),
        )

    @property
    def prevalence(self) -> float:
        return float(np.average(self.is_positive, weights=self.sampling_weights))

    @property
    def rates(self) -> pd.DataFrame:
        """Each with its exact interval. The predictive values hold at this study's prevalence."""
        right = self.is_positive == self.is_called
        among = {
            "Sensitivity": self.is_positive,
            "Specificity": ~self.is_positive,
            "Positive predictive value": self.is_called,
            "Negative predictive value": ~self.is_called,
        }
        rows = [self._share(right, chosen) for chosen in among.values()]
        return pd.DataFrame(rows, pd.Index(among, name="measure"))

    @property
    def roc(self) -> pd.DataFrame:
        """The mean of the folds' curves, whose area is the AUC."""
        y = self.is_positive
        scores = self.probabilities
        weights = self.weights
        has_both = [np.ptp(y[each][weights[each] > 0] * 1) > 0 for each in self.folds]
        curves = [
            roc_curve(y[each], scores[each], sample_weight=weights[each])[:2]
            for each in compress(self.folds, has_both)
        ]
        if not curves:
            return pd.DataFrame({"false_rate": [], "sensitivity": []})
        steps = np.unique(np.concatenate([rates for rates, _ in curves]))[:, None]
        points = np.sort(steps + np.array([-_BESIDE, _BESIDE]), axis=None)
        heights = [np.interp(points, *curve) for curve in curves]
        mean = np.average(heights, axis=0, weights=self.fold_weights[has_both])
        return pd.DataFrame({"false_rate": points.clip(0, 1), "sensitivity": mean})

    @property
    def precision_recall(self) -> pd.DataFrame:
        precision, recall, _ = precision_recall_curve(
            self.is_positive, self.probabilities, sample_weight=self.weights
        )
        return pd.DataFrame({"sensitivity": recall, "precision": precision})

    @property
    def calibration(self) -> pd.DataFrame:
        """In bins of similar size: the mean probability, and the share that was positive.

        Of a rare class, nine such bins in ten would be empty, so each expects as many positives.
        """
        n_rows = len(np.unique(self.rows))
        sizes = self.sampling_weights
        if self.prevalence < 1 / (1 + RARITY):
            n_rows = len(np.unique(self.rows[self.is_positive]))
            sizes = sizes * self.probabilities.clip(1e-300)
        levels = np.unique(self.probabilities, return_inverse=True)[1]
        totals = np.bincount(levels, sizes)
        middles = (totals.cumsum() - totals / 2) / totals.sum()
        bins = (middles * np.clip(n_rows // _PER_BIN, 2, _MOST_BINS)).astype(int)[levels]
        return pd.DataFrame(
            {"probability": np.average(self.probabilities, weights=chosen * self.sampling_weights)}
            | self._share(self.is_positive, chosen)
            for chosen in np.unique(bins)[:, None] == bins
        )

    def _share(self, hits: np.ndarray, chosen: np.ndarray) -> dict[str, float]:
        if not chosen.any():
            return {"score": np.nan, "low": np.nan, "high": np.nan, "samples": 0}
        share = np.average(hits[chosen], weights=self.weights[chosen])
        # A sample that is chosen in one repeat of three counts a third.
        n_repeats = len(self.rows) / np.count_nonzero(np.bincount(self.rows))
        n = effective_size(self.units[chosen], self.weights[chosen])
        n *= chosen.sum() / n_repeats / np.count_nonzero(np.bincount(self.rows[chosen]))
        samples = self.sampling_weights[chosen].sum() / n_repeats
        low, high = exact_interval(share * n, n)
        return {"score": share, "low": low, "high": high, "samples": round(samples)}
