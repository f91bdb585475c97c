"""Columns that were made from the target, or that the target was made from."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pandas as pd
from scipy import stats
from scipy.special import gammaln, logsumexp

from relief_core.reading.columns.chunks import columnwise
from relief_core.reading.columns.extraction import feature_matrix
from relief_core.reading.columns.interpretation import Interpretation
from relief_core.reading.columns.set_aside import Reason
from relief_core.reading.columns.values import FEW_VALUES, n_distinct
from relief_core.reading.notes import Note, give_role
from relief_core.reading.options import FEATURE_ROLES
from relief_core.runtime.wording import listed

_BY_CHANCE = np.log(0.05)
_SURELY = np.log(1e-5)
_PAIRS_TRIED = 200
_MOSTLY_KNOWN = 0.9
_ENOUGH_TO_TELL = 25  # samples in the smallest class, to judge the gap between the classes
_FEW_FEATURES = 200  # among more, one that gives every label may be what the study looked for
_MOST_CUTS = 5  # more columns that separate the classes are a strong signal


def find_leaks(known: Interpretation) -> dict[int, bool]:
    """Set aside the copies of the target.

    Return the other columns that give every label, and whether the target seems cut from them.
    """
    # The user's roles do not count here, so that a question stays the same once it is answered.
    roles = known.roles_under(replace(known.reading, roles={}))
    features = np.flatnonzero(np.isin(roles, FEATURE_ROLES) & (known.roles != "covariate"))
    values = feature_matrix(known.columns, features, roles)
    nominal = roles[features] == "nominal"
    target = known.target
    outcomes = target.values.reshape(len(values), -1).T
    labellings = [] if target.is_quantity else list(outcomes.astype(int))
    doubts = {}
    for amount in outcomes if target.is_quantity else ():
        known.set_aside(features[_restating(values, nominal, amount)], Reason.RECODES)
    for labels in [target.strata] if target.is_stratified else labellings:
        for place, reason in _giving_every_label(values, nominal, labels):
            if reason is None:
                doubts[features[place]] = False
            else:
                known.set_aside(features[[place]], reason)
    if target.has_classes:
        by_class = pd.DataFrame(values, copy=False).groupby(target.values)
        lows, highs = by_class.min().to_numpy(), by_class.max().to_numpy()
        _settle_coarser_copies(known, features, lows, (lows == highs).all(axis=0))
        apart = np.flatnonzero(_are_apart(lows, highs) & ~nominal)
        for place, is_cut in _cuts(values, apart, target.values).items():
            doubts |= dict.fromkeys(features[_follow(values, nominal, values[:, place])], is_cut)
            doubts[features[place]] = is_cut
    return {int(column): is_cut for column, is_cut in doubts.items() if column not in known.aside}


def _are_apart(lows: np.ndarray, highs: np.ndarray) -> np.ndarray:
    """Mark the columns in which the classes' ranges, one in each row, do not overlap."""
    return np.logical_and.reduce(np.sort(highs, axis=0)[:-1] <= np.sort(lows, axis=0)[1:])


def _may_be_chance(labels: np.ndarray, n_tried: int) -> bool:
    """Whether equal labels could lie in one run each along one of so many unrelated columns."""
    sizes = np.unique(labels, return_counts=True)[1]
    orders = gammaln(len(sizes) + 1) + gammaln(sizes + 1).sum()
    return bool(orders - gammaln(len(labels) + 1) + np.log(n_tried) > _BY_CHANCE)


def _restating(values: np.ndarray, nominal: np.ndarray, amount: np.ndarray) -> np.ndarray:
    """Mark the columns that are the amount in other units, or the names of its bins."""
    restates = _are_linear(values, amount - amount.mean()) & ~nominal & (len(amount) > 4)
    for place in np.flatnonzero(nominal)[_follow(values[:, nominal], nominal[nominal], amount)]:
        restates[place] = not _may_be_chance(values[:, place], nominal.sum())
    return restates


@columnwise
def _are_linear(values: np.ndarray, y: np.ndarray) -> np.ndarray:
    centred = values - values.mean(axis=0)
    return np.abs(y @ centred) > (1 - 1e-9) * np.linalg.norm(centred, axis=0) * np.linalg.norm(y)


def _giving_every_label(
    values: np.ndarray, nominal: np.ndarray, y: np.ndarray
) -> Iterator[tuple[int, Reason | None]]:
    """Yield the categories and codes whose every value lies in one class, and why they leak.

    A gap is one more value where it too lies in one class, as a stage that only patients have.
    """
    shares = np.bincount(y) / len(y)
    most = max(FEW_VALUES, len(shares))
    distinct = n_distinct(values, most)
    tried = (distinct > 0) & (nominal | (distinct <= min(most, len(y) / 2)))
    # Most columns fail at once, by a value that two rows of unlike classes share.
    possible = tried & (len(shares) > 1)
    for one, other in np.random.default_rng(0).integers(len(y), size=(_PAIRS_TRIED, 2)):
        possible &= (values[one] != values[other]) | (y[one] == y[other])
    for place in np.flatnonzero(possible).tolist():
        levels = pd.factorize(values[:, place])[0] + 1  # a gap is 0
        counts = np.zeros((levels.max() + 1, len(shares)))
        np.add.at(counts, (levels, y), 1)
        is_pure = np.count_nonzero(counts, axis=1) <= 1
        # A rare placeholder, such as “--”, may lie in both classes.
        is_mixed = counts[1:][~is_pure[1:]].sum() > len(y) / 50
        counts = counts[is_pure & counts.any(axis=1)]
        if is_mixed or counts.sum() < len(y) / 2 or not counts.any(axis=0).all():
            continue
        chance = logsumexp(counts.sum(axis=1, keepdims=True) * np.log(shares), axis=1).sum()
        chance += np.log((tried & (distinct <= distinct[place])).sum())
        if distinct[place] == len(shares) and chance < _BY_CHANCE:
            yield place, Reason.RECODES
        elif chance < _SURELY:
            yield place, Reason.REFINES if tried.sum() <= _FEW_FEATURES else None


def _settle_coarser_copies(
    known: Interpretation, features: np.ndarray, by_class: np.ndarray, is_constant: np.ndarray
) -> None:
    """A column with one value in each class may be real, unless a few together give the class."""
    places = [
        place
        for place in np.flatnonzero(is_constant & ~known.chosen[features])
        if features[place] not in known.aside
        and not _may_be_chance(by_class[known.target.values, place], len(features))
    ]
    are_few = 1 < len(places) <= max(_MOST_CUTS, len(by_class))
    if are_few and len(np.unique(by_class[:, places], axis=0)) == len(by_class):
        known.set_aside(features[places], Reason.COMBINES)
    elif names := tuple(known.columns.names[features[places]]):
        text = f"One value in each class, so perhaps made from the target: {listed(names)}."
        known.notes.append(Note(text, "limit", names, give_role("Ignore", names, "ignored")))


def _follow(values: np.ndarray, nominal: np.ndarray, measurement: np.ndarray) -> np.ndarray:
    """Mark the columns that are the measurement in other units, or its bins."""
    ordered = values[np.argsort(measurement)[: np.isfinite(measurement).sum()]]
    steps = np.diff(ordered, axis=0)
    rises = (steps > 0).sum(axis=0)
    falls = (steps < 0).sum(axis=0)
    in_runs = nominal & (rises + falls == n_distinct(ordered) - 1)
    is_known = np.isfinite(steps).mean(axis=0) > _MOSTLY_KNOWN
    return is_known & (rises + falls > 0) & ((rises == 0) | (falls == 0) | in_runs)


def _cuts(values: np.ndarray, apart: np.ndarray, y: np.ndarray) -> dict[int, bool]:
    """Find the measurements on which thresholds give every label, and whether the classes touch."""
    sizes = np.bincount(y)
    is_wide = values.shape[1] > _FEW_FEATURES
    is_small = sizes.min() < _ENOUGH_TO_TELL
    if not len(apart) or (is_wide and is_small) or _may_be_chance(y, values.shape[1]):
        return {}
    cuts = {}
    for place in apart.tolist():
        classes = pd.Series(values[:, place]).groupby(y)
        parts = sorted((np.sort(own.dropna()) for _, own in classes), key=np.mean)
        known = np.concatenate(parts)
        # Rounding may put the threshold itself in both classes, but only for a few samples.
        shared = np.isin(known, [low[-1] for low, high in pairwise(parts) if low[-1] == high[0]])
        few_shared = shared.sum() <= min(map(len, parts)) / 4
        if few_shared and len(known) >= len(y) / 2 and len(np.unique(known)) > 2 * len(parts):
            cuts[place] = not is_small and _touch(parts)
    n_strong = len(cuts)
    if is_wide and cuts:  # the best of many strong genes often just separates the classes
        by_class = pd.DataFrame(values, copy=False).groupby(y)
        n_strong = _are_apart(by_class.quantile(0.1), by_class.quantile(0.9)).sum()
    return cuts if n_strong <= _MOST_CUTS else {}


def _touch(parts: list[np.ndarray]) -> bool:
    """A cut runs through a crowd of values, whereas a marker's classes thin out between them."""
    pairs = list(pairwise(parts))
    if parts[0][0] > 0:  # a skewed marker thins out only on the log scale
        pairs += pairwise(map(np.log, parts))
    for low, high in pairs:
        reach = min(len(low), len(high)) // 4
        across = (high[reach] - low[-1 - reach]) / (2 * reach + 1)
        if across > 1.3 * max(stats.iqr(each) / (len(each) / 2) for each in (low, high)):
            return False
    return True
