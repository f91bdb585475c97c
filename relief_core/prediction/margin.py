"""A forward search by Relief's own idea, the margin between hits and misses.

Each query predicts its target from the other rows, which count by their nearness over the chosen
features, exp(-sharpness × Σ diff). The score is the mean log of the share that falls on the query's
own class. For a quantity it is -½ log of the mean squared error. The feature that raises the score
most comes next (compare Gilad-Bachrach et al. 2004).
"""

from math import ceil

import numpy as np

from relief_core.prediction.kernel_sums import ScaledFeatures, in_lanes, nearness_sums
from relief_core.prediction.pools import Pool
from relief_core.runtime.progress import steps
from relief_core.samples.resampling import draw_rows
from relief_core.samples.samples import Samples

# These three bound the time of a step.
_MOST_QUERIES = 256
_MOST_ROWS = 640
_MOST_LOOK_AHEADS = 4
# The values of the next four are judgements, and are not derived.
_SHARP_UP_TO = 6  # features; with more, the kernel widens, or no row would be near any other
_LOOK_AHEAD_UP_TO = 6  # features beyond the forced ones; later steps look at one feature only
_DOUBT = 0.01  # added to a share, so that a mislabelled row cannot steer the search
_RANK_BONUS = 0.03  # for the pool's first, falling to 0; it decides where few rows leave near ties


def search(samples: Samples, pool: Pool, depth: int, interacting: np.ndarray) -> np.ndarray:
    """Return up to `depth` features of the pool, as they are chosen.

    The `interacting` features may help only with a partner, so the search looks two steps ahead
    from the first few of them.
    """
    features, n_forced, n_eligible = pool
    if not len(features):
        return features
    margin = Margin(samples, features)
    places = np.arange(len(features))
    bonus = _RANK_BONUS * (1 - np.log1p(places) / np.log1p(len(features)))
    needing_partner = np.flatnonzero(np.isin(features, interacting)).tolist()
    chosen = list(range(n_forced))
    for size in steps(range(n_forced, min(depth, len(features)))):
        barred = np.isin(places, chosen) | ((places >= n_eligible) & (size < n_eligible))
        best = int(np.argmax(margin.with_each(chosen, barred) + bonus))
        untried = [place for place in needing_partner if not barred[place] and place != best]
        if untried and size + 2 <= min(depth, n_forced + _LOOK_AHEAD_UP_TO):
            # Take the first feature of the best pair. The next step will find its partner.
            firsts = [best, *untried[:_MOST_LOOK_AHEADS]]
            pairs = [
                margin.with_each([*chosen, first], barred | (places == first)) for first in firsts
            ]
            best = firsts[int(np.argmax(np.max(pairs + bonus, axis=1) + bonus[firsts]))]
        chosen.append(best)
    return features[chosen]


class Margin:
    """Scores sets of some features, which it knows by their places among those."""

    def __init__(self, samples: Samples, features: np.ndarray) -> None:
        rng = np.random.default_rng(0)
        target = samples.target
        rows = draw_rows(samples, min(_MOST_ROWS, samples.n_rows), rng)
        queries = rows[:: ceil(len(rows) / _MOST_QUERIES)]
        self._features = ScaledFeatures.of(samples, features, queries, rows)
        weights = target.balancing_weights
        self._query_weights = weights[queries] / weights[queries].sum()
        apart = samples.units[queries, None] != samples.units[rows]  # a query's group has no say
        self._has_classes = target.has_classes
        self._own = target.matrix[queries]
        if self._has_classes:
            answers = (target.values[queries, None] == target.values[rows])[..., None]
        else:
            scaled = (target.to_test - target.to_test.mean(axis=0)) / (target.to_test.std() or 1)
            self._own = scaled[queries]
            answers = np.broadcast_to(scaled[rows], (*apart.shape, scaled.shape[1]))
        # A prediction is Σ nearness × answer / Σ nearness. The leading 1 gives the divisor.
        counted = np.concatenate([np.ones((*apart.shape, 1)), answers], axis=-1)
        counted *= (apart * weights[rows])[..., None]
        self._answers = in_lanes(counted.transpose(0, 2, 1))
        self._known: dict[tuple[int, ...], np.ndarray] = {(): np.zeros_like(self._answers[:, 0])}

    def with_each(self, chosen: list[int], barred: np.ndarray) -> np.ndarray:
        """Return the score of the chosen features together with each one that is not barred."""
        sharpness = min(1.0, _SHARP_UP_TO / (len(chosen) + 1))
        nearness = np.exp(self._distances(tuple(chosen)) * np.float32(-sharpness))
        weights = nearness[:, None] * self._answers
        scores = np.full(len(barred), -np.inf)
        sums = nearness_sums(self._features, np.flatnonzero(~barred), weights, sharpness)
        scores[~barred] = self._score(sums)
        return scores

    def _score(self, sums: np.ndarray) -> np.ndarray:
        predicted = sums[:, 1:] / (sums[:, :1] + np.float32(1e-30))
        if self._has_classes:
            return self._query_weights @ np.log(predicted[:, 0] + _DOUBT)
        errors = np.square(predicted - self._own[..., None]).mean(axis=1)
        return -np.log(self._query_weights @ errors + _DOUBT) / 2

    def _distances(self, chosen: tuple[int, ...]) -> np.ndarray:
        if chosen not in self._known:
            self._known[chosen] = self._distances(chosen[:-1]) + self._features.diffs(chosen[-1])
        return self._known[chosen]
