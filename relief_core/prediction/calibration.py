"""Calibrate a model's scores, from its predictions of held-out rows."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import softmax

from relief_core.samples.hazards import fit_cox
from relief_core.samples.targets import Target
from relief_core.samples.targets.survival import Survival
from relief_core.samples.truth import Truth

_LEAST_SLOPE = 0.02  # a model that knows nothing still keeps the order of its scores
_SLOPES_TRIED = 2.0 ** np.arange(
    -5, 3
)  # each is twice the last, so squaring the odds gives the next
_LEAST_PROBABILITY = 1e-3  # of a true class, so that one wrong label cannot dominate the loss


@dataclass(frozen=True, eq=False)
class Calibration:
    """For classes it acts on the log of the probabilities, and otherwise on the scores."""

    slope: float
    offsets: np.ndarray
    floors: np.ndarray | None = None  # added to the probabilities of classes

    @classmethod
    def undoing(cls, sampling_weights: np.ndarray) -> "Calibration":
        """Shift the log odds from a sample's to the whole table's, as case-control studies do."""
        return cls(1.0, np.log(sampling_weights), np.full(len(sampling_weights), 1e-300))

    def apply(self, scores: np.ndarray) -> np.ndarray:
        if self.floors is None:
            return self.slope * scores + self.offsets
        return softmax(self.slope * np.log(scores + self.floors) + self.offsets, axis=-1)


class HeldOutClasses:
    """The evidence is the log of a class's probability over its share of the training rows.

    The calibrated probabilities are for the whole table, even if those rows were drawn by class.
    """

    def __init__(self, truth: Truth, training: Target) -> None:
        self._y = truth.matrix
        self._shares = truth.mean.clip(1e-12)
        self._training_shares = training.matrix.mean(axis=0).clip(1e-12)
        # A row of the class that was drawn most fully counts once.
        unit = truth.target.row_weights.min()
        self._weights = truth.row_weights / unit
        self._sizes = truth.target.row_weights @ self._y / unit
        self._least = _LEAST_PROBABILITY * np.minimum(self._shares / self._training_shares, 1)

    @classmethod
    def evidence(cls, scores: np.ndarray, usual: np.ndarray, floors: np.ndarray) -> np.ndarray:
        """A class that the training rows lack gets none, for or against."""
        return np.log((scores + floors) / (usual + floors).clip(1e-300)) * (usual > 0)

    def losses(self, evidence: np.ndarray) -> np.ndarray:
        """Return each row's Brier score at each candidate's best slope. Classes count equally."""
        weights = (self._weights / (self._y @ self._shares)).astype(np.float32)
        y = self._y.T.astype(np.float32)
        by_class = np.ascontiguousarray(np.swapaxes(evidence, -1, -2))
        by_class = by_class - by_class.max(axis=-2, keepdims=True)
        best = np.full(evidence.shape[:-1], np.inf, np.float32)
        odds = np.exp(by_class * np.float32(_SLOPES_TRIED[0]))
        for _ in _SLOPES_TRIED:
            own = np.square(odds / odds.sum(axis=-2, keepdims=True) - y).sum(axis=-2) * weights
            is_better = own.sum(axis=-1) < best.sum(axis=-1)
            best[is_better] = own[is_better]
            odds = np.square(odds).clip(1e-15)  # which doubles the slope
        return best

    def calibration(self, evidence: np.ndarray, floors: np.ndarray) -> Calibration:
        """Fit a slope and intercepts by Platt's method, whose softened labels keep them finite."""
        n_classes = len(self._shares)
        # Platt's labels: a class of n rows gets (n + 1) / (n + 2) in place of 1.
        doubt = (self._y @ (1 / (self._sizes + 2)))[:, None]
        y = self._y * (1 - doubt) + (1 - self._y) * doubt / (n_classes - 1)
        y = y * self._weights[:, None]
        prior = np.log(self._shares)
        # Sums over the classes are far quicker when each class lies in one piece.
        evidence, y = (np.asfortranarray(each, float) for each in (evidence, y))
        unit = max(evidence.std(axis=1).mean(), 1e-6)

        def loss(parameters: np.ndarray) -> tuple[float, np.ndarray]:
            slope = parameters[0] / unit
            offsets = parameters[1:]
            p = softmax(slope * evidence + prior + offsets, axis=1)
            pull = y * p / (p + self._least)
            gradient = p * pull.sum(axis=1, keepdims=True) - pull
            total = offsets @ offsets / 2 - (y * np.log(p + self._least)).sum()
            return total, np.append((gradient * evidence).sum() / unit, gradient.sum(0) + offsets)

        bounds = [
            (_LEAST_SLOPE * min(unit, 1), _SLOPES_TRIED[-1] * unit),
            *[(None, None)] * n_classes,
        ]
        start = np.append(min(unit, 1), np.zeros(n_classes))
        fit = minimize(loss, start, jac=True, bounds=bounds).x
        slope = fit[0] / unit
        offsets = prior + fit[1:] - slope * np.log(self._training_shares + floors)
        return Calibration(slope, offsets, floors)

    def scores(self, evidence: np.ndarray, calibration: Calibration) -> np.ndarray:
        logs = evidence + np.log(self._training_shares + calibration.floors)
        return softmax(calibration.slope * logs + calibration.offsets, axis=1)


class HeldOutAmounts:
    """The evidence is a prediction less the training rows' mean. It is shrunk, never stretched."""

    def __init__(self, truths: list[Truth]) -> None:
        self._truths = truths
        self._mean = truths[0].mean
        self._y = np.vstack([truth.errors(truth.mean) for truth in truths])[:, 0]

    @classmethod
    def evidence(cls, scores: np.ndarray, usual: np.ndarray, floors: np.ndarray) -> np.ndarray:
        return scores - usual

    def losses(self, evidence: np.ndarray) -> np.ndarray:
        slopes, detrended = self._shrunk(evidence)
        return np.square(self._y - slopes * detrended)

    def calibration(self, evidence: np.ndarray, floors: np.ndarray) -> Calibration:
        slope = self._shrunk(evidence)[0].item()
        return Calibration(slope, (1 - slope) * self._mean)

    def scores(self, evidence: np.ndarray, calibration: Calibration) -> np.ndarray:
        return calibration.apply(evidence + self._mean)

    def _shrunk(self, evidence: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return each candidate's least-squares slope, and the evidence that it multiplies."""
        ends = np.cumsum([len(truth.matrix) for truth in self._truths])[:-1]
        parts = zip(self._truths, np.split(evidence.astype(float), ends, axis=-2), strict=True)
        x = np.concatenate([truth.detrended(part) for truth, part in parts], axis=-2)[..., 0]
        slopes = x @ self._y / np.square(x).sum(axis=-1).clip(1e-300)
        return slopes.clip(_LEAST_SLOPE, 1)[..., None], x


class HeldOutRisks:
    """The evidence is a log hazard. All held-out rows share their risk sets."""

    def __init__(self, target: Survival) -> None:
        self._sets = target.risk_sets
        self._offsets = target.log_risks

    def losses(self, evidence: np.ndarray) -> np.ndarray:
        """Return each row's part of the deviance, at each candidate's best slope up to 1."""
        scores = evidence.reshape(-1, evidence.shape[-2]).T.astype(float)
        tried = np.array(
            [
                self._sets.deviances(slope * scores + self._offsets[:, None])
                for slope in np.linspace(0.125, 1, 8)
            ]
        )
        best = tried[tried.sum(axis=1).argmin(axis=0), :, np.arange(scores.shape[1])]
        return best.reshape(evidence.shape[:-1])

    def calibration(self, evidence: np.ndarray, floors: np.ndarray) -> Calibration:
        slopes = fit_cox(self._sets, evidence.astype(float), 0.1, self._offsets).slopes
        return Calibration(slopes.clip(_LEAST_SLOPE, 1).item(), np.zeros(1))

    def scores(self, evidence: np.ndarray, calibration: Calibration) -> np.ndarray:
        return calibration.apply(evidence)
