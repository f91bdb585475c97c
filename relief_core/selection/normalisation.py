"""Put samples on one scale, whatever their sequencing depth or their dilution."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from relief_core.runtime.errors import DataError

_PRESENT = 0.9  # the share of samples in which a reference feature should be positive


def _median_where(values: np.ndarray, known: np.ndarray, axis: int) -> np.ndarray:
    """Return 1 where nothing is known."""
    ordered = np.sort(np.where(known, values, np.inf), axis=axis)
    count = known.sum(axis=axis, keepdims=True)
    middles = [np.take_along_axis(ordered, at, axis) for at in ((count - 1) // 2, count // 2)]
    return np.where(count > 0, (middles[0] + middles[1]) / 2, 1).squeeze(axis)


def _widespread(values: np.ndarray) -> np.ndarray:
    """Zeros depend on the depth, so only the features with the fewest make the reference."""
    present = (values > 0).mean(axis=0)
    if not present.any():
        return present > 0
    return present >= min(_PRESENT, np.quantile(present[present > 0], 0.8))


def _geometric_means(values: np.ndarray) -> np.ndarray:
    positive = values > 0
    logs = np.log(np.where(positive, values, 1)).sum(axis=0) / positive.sum(axis=0).clip(1)
    return np.where(_widespread(values), np.exp(logs), np.nan)


def _medians(values: np.ndarray) -> np.ndarray:
    return np.where(_widespread(values), _median_where(values, values > 0, 0), np.nan)


def _pseudocounts(values: np.ndarray) -> np.ndarray:
    """Half of the smallest amount that was measured."""
    return np.where((values > 0).any(axis=0), values[values > 0].min(initial=np.inf) / 2, np.nan)


def _by_median_ratio(values: np.ndarray, used: np.ndarray, reference: np.ndarray) -> np.ndarray:
    return values / _median_where(used / reference, used > 0, 1)[:, None]


def _per_million(values: np.ndarray, used: np.ndarray, _reference: np.ndarray) -> np.ndarray:
    totals = np.nansum(used, axis=1, keepdims=True)
    return values * 1e6 / np.where(totals > 0, totals, 1)


def _log_ratios(values: np.ndarray, used: np.ndarray, pseudocounts: np.ndarray) -> np.ndarray:
    logs = np.log2(used + pseudocounts)
    means = np.nansum(logs, axis=1) / (~np.isnan(logs)).sum(axis=1).clip(1)
    return np.log2(values + pseudocounts[0]) - means[:, None]


class Method(NamedTuple):
    label: str
    reference: Callable[[np.ndarray], np.ndarray]  # NaN for a feature that has no part in it
    scale: Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]
    then_log: bool | None  # None leaves that to the recipe
    source: str = ""


NORMALISATIONS = {
    "median_ratio": Method(
        "Median of ratios", _geometric_means, _by_median_ratio, True, "Anders and Huber 2010"
    ),
    "cpm": Method("Counts per million", _pseudocounts, _per_million, True),
    "quotient": Method(
        "Probabilistic quotients", _medians, _by_median_ratio, None, "Dieterle et al. 2006"
    ),
    "clr": Method("Centred log-ratios", _pseudocounts, _log_ratios, False, "Aitchison 1982"),
}


@dataclass(frozen=True, eq=False)
class Normaliser:
    """A method with the reference that it learned from the training rows."""

    method: str
    reference: np.ndarray

    @classmethod
    def fit(cls, method: str, values: np.ndarray, numeric: np.ndarray) -> "Normaliser":
        _refuse_negative(values[:, numeric])
        reference = np.full(len(numeric), np.nan)
        reference[numeric] = NORMALISATIONS[method].reference(values[:, numeric])
        if np.isnan(reference).all():
            raise DataError("No numeric feature has a positive value, so none can be normalised.")
        return cls(method, reference)

    @property
    def needs(self) -> np.ndarray:
        """The features that decide a sample's scale."""
        return np.flatnonzero(~np.isnan(self.reference))

    def apply(self, values: np.ndarray, numeric: np.ndarray) -> np.ndarray:
        needs = self.needs
        own = np.where(numeric, values, 0)
        _refuse_negative(own)
        scaled = NORMALISATIONS[self.method].scale(own, values[:, needs], self.reference[needs])
        return np.where(numeric, scaled, values)

    def select(self, columns: np.ndarray) -> "Normaliser":
        return replace(self, reference=self.reference[columns])


def _refuse_negative(values: np.ndarray) -> None:
    if (values < 0).any():
        raise DataError(
            "Normalisation needs counts or intensities, but some values are negative. If they "
            "are logs or were normalised before, turn it off."
        )
