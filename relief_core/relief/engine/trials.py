"""Trials are variations on one set of distances: draws of queries, or values of k."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from relief_core.samples.samples import Samples


@dataclass(frozen=True)
class Trials:
    """Each field has a row for every trial, or a single row that serves them all."""

    draws: np.ndarray  # how often each row was drawn as a query
    ks: np.ndarray

    def __len__(self) -> int:
        return max(len(self.draws), len(self.ks))

    @property
    def queries(self) -> np.ndarray:
        return np.flatnonzero(self.draws.any(axis=0))


class Labelling(NamedTuple):
    """The classes, and how much each query counts."""

    labels: np.ndarray
    query_weights: np.ndarray  # rows × trials: a query's share of the weight
    sizes: np.ndarray  # of the classes
    priors: np.ndarray  # up to a factor


def balance(class_weight: str | None, sizes: np.ndarray) -> float:
    """Return the power b for which a class counts by its size^(1 - b). At 1, all count equally.

    The queries of two classes measure the same contrast, so there balancing only removes a bias.
    Among more, a full balance lets one small class's markers, or its noise, crowd out all others.
    """
    if class_weight == "auto":
        return 1 if np.count_nonzero(sizes) <= 2 else 0.5
    return 1 if class_weight == "balanced" else 0


def label_trials(samples: Samples, trials: Trials, class_weight: str | None) -> Labelling:
    """A row is a query only if it has a hit and a miss outside its own group."""
    labels, units = samples.target.values, samples.units
    sizes = np.bincount(labels, minlength=len(samples.target.names))
    cells = units * len(sizes) + labels
    hits = sizes[labels] - np.bincount(cells)[cells]
    query_weights = trials.draws * ((hits > 0) & (hits < len(labels) - np.bincount(units)[units]))
    power = balance(class_weight, sizes)
    if power:
        n_queries = (query_weights @ samples.target.matrix).clip(1)
        query_weights = query_weights / (n_queries**power)[:, labels]
    by_trial = np.empty((len(labels), len(trials)), np.float32)
    by_trial[:] = query_weights.T / np.maximum(query_weights.sum(axis=1), 1e-9)
    priors = sizes / sizes.clip(1) ** power
    return Labelling(labels, by_trial, sizes, priors)
