"""Sequencing counts and intensities, whose samples compare only once they are normalised."""

from collections.abc import Iterator

import numpy as np
from scipy.stats import kruskal

from relief_core.reading.notes import Note, Remedy
from relief_core.runtime.errors import DataError
from relief_core.samples.targets import Target

_FEWEST_FEATURES = 40
_MOST_JUDGED = 5000
_MOST_CELLS = 3_000_000
_FEWEST_READS = 1000  # in a typical sample
_HIGHEST_FLOOR = 50  # some gene is nearly silent in some sample
# a mean count, and a coefficient of variation
_RARE = 10
_DEPTHS_DIFFER = 0.15
_TOTALS_DIFFER = 1.2
_SURELY = 0.01
# shares
_MOST_GAPS = 0.01
_MOSTLY_WHOLE = 0.6
_MOST_AT_CEILING = 0.02
# the largest count, and its ratio to the others' largest
_LOWEST_TOP = 30
_LEAST_HEADROOM = 1.3
_CROWDED_OUT = 1.1  # a smaller shift of most features is usual in arrays too


def settle_counts(
    values: np.ndarray, genes: np.ndarray, wish: bool | None, target: Target, notes: list[Note]
) -> bool:
    """Say whether the columns that `genes` marks are counts, as the user wishes or as they look."""
    negative = bool((np.fmin.reduce(values)[genes] < 0).any())
    if wish and (negative or not genes.any()):
        raise DataError("Sequencing counts are numbers of 0 or above, and these features are not.")
    could_be = not negative and genes.sum() >= _FEWEST_FEATURES
    most = min(_MOST_JUDGED, max(2 * _FEWEST_FEATURES, _MOST_CELLS // len(values)))
    step = 1 + int(genes.sum()) // (most + 1)
    values = values[:, np.flatnonzero(genes)[::step]]
    look_it = could_be and _look_like_counts(values, step, target)
    if wish or (look_it and wish is None):
        text = "The features are read as sequencing counts, and normalised for depth by default."
        notes.append(Note(text, remedy=Remedy("Not counts", reading={"counts": False})))
        return True
    if look_it:
        text = "The features look like sequencing counts, but are not read so, as chosen."
        notes.append(Note(text, "check", remedy=Remedy("Read as counts", reading={"counts": True})))
    elif could_be and target.has_classes:
        notes += _unequal_totals(values, target)
    return False


def _look_like_counts(values: np.ndarray, step: int, target: Target) -> bool:
    """Counts are whole, have neither a ceiling nor a floor, and vary at least as Poisson's do.

    Each of the columns stands for `step` of the table's.
    """
    gaps = np.isnan(values).mean()
    values = np.nan_to_num(values)
    if gaps > _MOST_GAPS or step * np.median(values.sum(axis=1)) < _FEWEST_READS:
        return False
    values = values[:, values.any(axis=0)]
    positive = values[values > 0]
    tops = values.max(axis=0, initial=0)
    # Programs that share out ambiguous reads leave some fractions.
    if not positive.size or (positive % 1 == 0).mean() < _MOSTLY_WHOLE or tops.max() < _LOWEST_TOP:
        return False
    has_ceiling = (
        tops.max() < _LEAST_HEADROOM * np.quantile(tops, 0.9)
        or (tops == tops.max()).mean() > _MOST_AT_CEILING
    )
    if has_ceiling or _has_floor(values) or _is_scaled_signal(values, target):
        return False
    return _has_counting_noise(values)


def _is_scaled_signal(values: np.ndarray, target: Target) -> bool:
    """An array's background leaves no feature near 0, and its samples are scaled to be alike.

    Counts lose their rare genes to a filter too, but their depths still differ. At even depths,
    genes that rise in one class push all the others down there.
    """
    totals = values.sum(axis=1)
    has_rare = np.quantile(values.mean(axis=0), 0.01) < _RARE
    if has_rare or totals.std() >= _DEPTHS_DIFFER * totals.mean():
        return False
    levels = np.median(values / values.mean(axis=0), axis=1) / totals
    by_class = [levels[target.strata == each] for each in np.unique(target.strata)]
    typical = [np.median(each) for each in by_class]
    return not (max(typical) > _CROWDED_OUT * min(typical) and kruskal(*by_class).pvalue < _SURELY)


def _has_floor(values: np.ndarray) -> bool:
    """Clipped noise piles up on the lowest value, above an even spread of the next ones."""
    above = values - values.min()
    near, further = (((above > start) & (above <= start + 10)).mean() for start in (0, 10))
    piles_up = (above == 0).mean() > max(0.01, near) and near < 1.3 * further
    return bool(piles_up or values.min() > _HIGHEST_FLOOR)


def _has_counting_noise(values: np.ndarray) -> bool:
    """Counting adds 1 / mean to a feature's relative variance, which rounding does not."""
    means = values.mean(axis=0)
    relative = values.var(axis=0, ddof=1) / means**2
    rare = means <= np.quantile(means, 0.1)
    common = means >= np.median(means)
    expected = np.median(1 / means[rare])
    observed = np.median(relative[rare])
    margin = 4 * relative[rare].std() / np.sqrt(rare.sum())
    excess = observed - np.median(relative[common] - 1 / means[common])
    can_tell = np.median(means[common]) > 2 * np.median(means[rare])
    lacks_it = can_tell and excess < min(expected / 3, expected - margin)
    return bool(observed > 0.7 * expected and not lacks_it)


def _unequal_totals(values: np.ndarray, target: Target) -> Iterator[Note]:
    """Intensities are skewed, and a difference in dilution moves nearly all of them alike."""
    values = values[:, (values > 0).mean(axis=0) > 0.5]
    if values.shape[1] < _FEWEST_FEATURES / 2 or np.nanmean(values) < 1.15 * np.nanmedian(values):
        return
    sums = np.nansum(values, axis=1)
    totals = [sums[target.values == label] for label in range(len(target.names))]
    typical = np.array([np.median(each) for each in totals])
    low = typical.argmin()
    high = typical.argmax()
    if not typical[high] > _TOTALS_DIFFER * typical[low] > 0:
        return
    # The smallest studies cannot reach a low p, but their totals can lie wholly apart.
    apart = min(map(len, totals)) > 2 and totals[low].max() < totals[high].min()
    if apart or kruskal(*totals).pvalue < _SURELY:
        yield Note(
            f"The samples' totals are {typical[high] / typical[low]:.1f} times as high in "
            f"“{target.names[high]}” as in “{target.names[low]}”. If these are intensities, a "
            "difference in dilution or loading makes every feature look changed.",
            "check",
            remedy=Remedy("Normalise", recipe={"normalise": "quotient"}),
        )
