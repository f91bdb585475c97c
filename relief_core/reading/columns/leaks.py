"""Columns that were made from the target, or that the target was made from."""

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
from relief_core.reading.columns.values import FEW_VALUES, are_whole, n_distinct
from relief_core.reading.notes import Note, give_role
from relief_core.reading.options import FEATURE_ROLES
from relief_core.runtime.wording import listed
from relief_core.samples.targets import Target

_BY_CHANCE = 0.05
_SURELY = 1e-5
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
    free = ~known.chosen[features]
    recodes, follows = _restating(values, nominal, target)
    follows &= free
    combines = follows & _match_the_classes(values[:, follows], target)
    refines = _refining(values, nominal, target) & ~recodes
    are_markers = _has_few_values(values, nominal).sum() > _FEW_FEATURES if refines.any() else False
    doubts = dict.fromkeys(np.flatnonzero(refines & are_markers).tolist(), False)
    for column, is_cut in _cuts(values, ~(nominal | recodes | follows | refines), target).items():
        doubts |= dict.fromkeys(np.flatnonzero(_follow(values, nominal, values[:, column])), is_cut)
        doubts[column] = is_cut
    for reason, marked in (
        (Reason.REFINES, refines & (not are_markers)),
        (Reason.COMBINES, combines),
        (Reason.RECODES, recodes),
    ):
        known.aside |= dict.fromkeys(features[marked & free].tolist(), reason)
    known.decide()
    if len(staying := known.columns.names[features[follows & ~combines]]):
        text = f"One value in each class, so perhaps made from the target: {listed(staying)}."
        ignore = give_role("Ignore", staying, "ignored")
        known.notes.append(Note(text, "check", tuple(staying), ignore))
    places = {int(features[place]): is_cut for place, is_cut in doubts.items()}
    return {column: is_cut for column, is_cut in places.items() if column not in known.aside}


def _match_the_classes(following: np.ndarray, target: Target) -> bool:
    """Whether a few columns, each with one value in a class, tell all the classes apart."""
    n_classes = len(target.names)
    if not target.has_classes or not 1 < following.shape[1] <= max(_MOST_CUTS, n_classes):
        return False
    return not pd.DataFrame(following).groupby(target.values).first().duplicated().any()


def _has_few_values(values: np.ndarray, nominal: np.ndarray) -> np.ndarray:
    return nominal | ((n_distinct(values, FEW_VALUES) <= FEW_VALUES) & are_whole(values))


def _refining(values: np.ndarray, nominal: np.ndarray, target: Target) -> np.ndarray:
    """Mark the categories and codes whose every value lies in one class, beyond chance.

    A gap is one more value where it too lies in one class, as a stage that only patients have.
    The classes of a survival target are the events and the others.
    """
    refine = np.zeros(values.shape[1], bool)
    if not target.is_stratified:
        return refine
    y = target.strata
    tried = _has_few_values(values, nominal)
    shares = np.bincount(y) / len(y)
    possible = tried.copy()
    if np.log(shares[y]).sum() + np.log(max(tried.sum(), 1)) > np.log(_SURELY):
        return refine  # in so few samples, chance explains anything
    # Most columns fail at once, by a value that two rows of unlike classes share.
    first, second = np.random.default_rng(0).integers(len(y), size=(2, _PAIRS_TRIED))
    for one, other in zip(first, second, strict=True):
        if y[one] != y[other]:
            possible &= values[one] != values[other]
    for column in np.flatnonzero(possible):
        levels = pd.factorize(values[:, column])[0] + 1  # a gap is 0
        counts = np.zeros((levels.max() + 1, len(shares)))
        np.add.at(counts, (levels, y), 1)
        is_pure = np.count_nonzero(counts, axis=1) <= 1
        # A rare placeholder, such as “--”, may lie in both classes.
        is_mixed = counts[1:][~is_pure[1:]].sum() > len(y) / 50
        counts = counts[is_pure & counts.any(axis=1)]
        if is_mixed or counts.sum() < len(y) / 2 or not counts.any(axis=0).all():
            continue
        chance = logsumexp(counts.sum(axis=1, keepdims=True) * np.log(shares), axis=1).sum()
        refine[column] = chance + np.log(tried.sum()) < np.log(_SURELY)
    return refine


def _follow(values: np.ndarray, nominal: np.ndarray, measurement: np.ndarray) -> np.ndarray:
    """Mark the columns that are the measurement in other units, or its bins."""
    ordered = values[np.argsort(measurement)[: np.isfinite(measurement).sum()]]
    steps = np.diff(ordered, axis=0)
    rises = (steps > 0).sum(axis=0)
    falls = (steps < 0).sum(axis=0)
    in_runs = nominal & (rises + falls == n_distinct(ordered) - 1)
    is_known = np.isfinite(steps).mean(axis=0) > _MOSTLY_KNOWN
    return is_known & (rises + falls > 0) & ((rises == 0) | (falls == 0) | in_runs)


def _cuts(values: np.ndarray, tried: np.ndarray, target: Target) -> dict[int, bool]:
    """Find the measurements on which thresholds give every label, and whether the classes touch."""
    if not target.has_classes or not tried.any():
        return {}
    sizes = np.bincount(target.values)
    classes = [target.values == label for label in range(len(sizes))]
    lows, highs = (
        np.sort([end.reduce(values, where=rows[:, None], initial=np.nan) for rows in classes], 0)
        for end in (np.fmin, np.fmax)
    )
    apart = np.flatnonzero(tried & (highs[:-1] <= lows[1:]).all(axis=0))
    orders = gammaln(len(sizes) + 1) + gammaln(sizes + 1).sum() - gammaln(sizes.sum() + 1)
    if orders + np.log(len(tried)) > np.log(_BY_CHANCE):
        return {}
    separating = {}
    for column in apart:
        parts = [np.sort(values[rows & ~np.isnan(values[:, column]), column]) for rows in classes]
        parts.sort(key=np.mean)
        known = np.concatenate(parts)
        # Rounding may put the threshold itself in both classes, but only for a few samples.
        shared = np.isin(known, [low[-1] for low, high in pairwise(parts) if low[-1] == high[0]])
        few_shared = shared.sum() <= min(map(len, parts)) / 4
        if few_shared and len(known) >= len(values) / 2 and len(np.unique(known)) > 2 * len(parts):
            separating[column] = parts
    # The best of many strong genes often just separates the classes, whereas a cut stands alone.
    is_wide = len(tried) > _FEW_FEATURES
    n_strong = _nearly_apart(values, classes).sum() if is_wide and separating else 0
    if max(n_strong, len(separating)) > _MOST_CUTS or (is_wide and sizes.min() < _ENOUGH_TO_TELL):
        return {}
    return {int(column): _touch(parts) for column, parts in separating.items()}


def _touch(parts: list[np.ndarray]) -> bool:
    """A cut runs through a crowd of values, whereas a marker's classes thin out between them."""
    if min(map(len, parts)) < _ENOUGH_TO_TELL:
        return False
    pairs = list(pairwise(parts))
    if parts[0][0] > 0:  # a skewed marker thins out only on the log scale
        pairs += pairwise(map(np.log, parts))
    for low, high in pairs:
        reach = min(len(low), len(high)) // 4
        across = (high[reach] - low[-1 - reach]) / (2 * reach + 1)
        within = max(stats.iqr(each) / (len(each) / 2) for each in (low, high))
        if across > 1.3 * within:
            return False
    return True


@columnwise
def _nearly_apart(values: np.ndarray, classes: list[np.ndarray]) -> np.ndarray:
    """Mark the columns in which the classes do not overlap, but for their outer tenths."""
    ends = np.sort([np.quantile(values[rows], [0.1, 0.9], axis=0) for rows in classes], axis=0)
    return np.logical_and.reduce(ends[:-1, 1] < ends[1:, 0])


def _restating(
    values: np.ndarray, nominal: np.ndarray, target: Target
) -> tuple[np.ndarray, np.ndarray]:
    """The columns that recode the target, and those that only have one value in each class.

    The second kind may be real predictors. Neither counts where chance could explain it.
    """
    recodes, partly = np.zeros((2, values.shape[1]), bool)
    for y in target.values.reshape(len(values), -1).T:
        order = np.argsort(y, kind="stable")
        suspects = np.flatnonzero(_change_only_with(values, y, order))
        if target.is_quantity:
            recodes[suspects] |= _are_linear(values[:, suspects], y) & ~nominal[suspects]
            suspects = suspects[nominal[suspects]]
        n_tried = max(1, (n_distinct(values) <= len(np.unique(y))).sum()) if len(suspects) else 1
        for column in suspects:
            known = ~np.isnan(values[order, column])
            x = values[order[known], column]
            labels = y[order[known]]
            counts = np.unique(x, return_counts=True)[1]
            n_classes = len(np.unique(labels))
            if target.is_quantity:  # its bins
                follows = (np.diff(x) != 0).sum() == len(counts) - 1
                ways = gammaln(len(counts) + 1)
            else:
                follows = not (np.diff(x) != 0)[np.diff(labels) == 0].any()
                ways = min(n_classes * np.log(len(counts)), gammaln(n_classes + 1))
            chance = ways + gammaln(counts + 1).sum() - gammaln(len(x) + 1) + np.log(n_tried)
            if follows and known.mean() >= 0.5 and chance < np.log(_BY_CHANCE):
                is_copy = target.is_quantity or len(counts) == n_classes
                (recodes if is_copy else partly)[column] = True
    return recodes, partly & ~recodes


@columnwise
def _change_only_with(values: np.ndarray, y: np.ndarray, order: np.ndarray) -> np.ndarray:
    for rows in (order[:_PAIRS_TRIED], order):  # most columns fail in the first rows
        changes = np.abs(np.diff(values[rows], axis=0)) > 0
        fails = changes[np.diff(y[rows]) == 0].any(axis=0)
        if fails.all():
            break
    return changes.any(axis=0) & ~fails


def _are_linear(values: np.ndarray, y: np.ndarray) -> np.ndarray:
    centred = values - values.mean(axis=0)
    target = y - y.mean()
    lengths = np.linalg.norm(centred, axis=0) * np.linalg.norm(target)
    return (np.abs(target @ centred) > (1 - 1e-9) * lengths) & (len(y) > 4)
