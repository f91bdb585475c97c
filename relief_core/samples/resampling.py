"""Seeded folds and subsamples. Each moves whole groups."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.model_selection import GroupKFold, KFold, StratifiedGroupKFold, StratifiedKFold

from relief_core.runtime.cache import cached
from relief_core.runtime.errors import DataError
from relief_core.samples.samples import Samples

Fold = tuple[np.ndarray, np.ndarray]
_MOST_BLOCKS = 30  # of a single test set; Student's t is then within 5% of the normal quantile
_SHORTEST_STRETCH = 6  # rows of a series that are held out together; a rule of thumb
_MOST_ROWS_REPEATED = 2800  # with more, a score hardly depends on the split, and repeats take long


def stratified_draw(strata: np.ndarray, size: int, rng: np.random.Generator) -> np.ndarray:
    """`size` positions without replacement, with the strata in proportion."""
    lined_up = np.lexsort((rng.random(len(strata)), strata))
    picks = (np.arange(size) + rng.random()) * len(strata) / size
    return np.sort(lined_up[picks.astype(int)])


def draw_rows(samples: Samples, size: int, rng: np.random.Generator) -> np.ndarray:
    """Draw single rows, with the target's strata in proportion."""
    row_order = samples.row_order
    return row_order[stratified_draw(samples.target.strata[row_order], size, rng)]


def subsamples(samples: Samples, count: int, share: float, seed: int) -> list[np.ndarray]:
    rng = np.random.default_rng(seed)
    row_order = samples.row_order
    units = samples.units
    first_rows = row_order[np.sort(np.unique(units[row_order], return_index=True)[1])]
    size = min(len(first_rows) - 1, max(2, round(share * len(first_rows))))
    strata = samples.target.strata[first_rows]
    draws = [units[first_rows[stratified_draw(strata, size, rng)]] for _ in range(count)]
    return [np.flatnonzero(np.isin(units, draw)) for draw in draws]


@cached
def folds(samples: Samples, n_folds: int = 5, n_repeats: int = 3, seed: int = 0) -> list[Fold]:
    """Return stratified folds, and fewer of them when a class is small."""
    if samples.is_series:
        return _contiguous_folds(samples.chronological, n_folds, n_repeats)
    row_order = samples.row_order
    is_stratified = samples.target.is_stratified
    strata = samples.target.strata[row_order]
    units = pd.factorize(samples.units[row_order])[0]
    sizes = samples.units_by_stratum
    if sizes.max() < 2:
        raise DataError(
            "Cross-validation needs a class with at least two samples from different groups."
        )
    n_folds = min(n_folds, sizes[sizes > 1].min())
    if not is_stratified:
        n_folds = min(n_folds, samples.n_rows // 2)
    strata = np.where(sizes[strata] > 1, strata, sizes.argmax())  # a class of one cannot be spread
    groups = None if samples.groups is None else units
    if groups is None:
        kind = StratifiedKFold if is_stratified else KFold
    else:
        kind = StratifiedGroupKFold if is_stratified else GroupKFold
    splitter = kind(max(2, n_folds), shuffle=True, random_state=np.random.RandomState(seed))
    splits = [s for _ in range(n_repeats) for s in splitter.split(strata, strata, groups)]
    return [(row_order[train], row_order[test]) for train, test in splits if len(test)]


def _contiguous_folds(rows: np.ndarray, n_folds: int, n_repeats: int) -> list[Fold]:
    """Hold out stretches of time, since a row's neighbours in time give its target away.

    Each repeat moves the edges.
    """
    n_folds = max(2, min(n_folds, len(rows) // _SHORTEST_STRETCH))
    splits = []
    for repeat in range(n_repeats):
        shift = (repeat + 0.5) / n_repeats - 0.5
        edges = (np.arange(1, n_folds) + shift) * len(rows) / n_folds
        stretches = np.split(np.arange(len(rows)), edges.round().astype(int))
        splits += [(np.delete(rows, each), rows[each]) for each in stretches if len(each)]
    return splits


class Folds(NamedTuple):
    """The default cross-validation, for `cv=` when one of its numbers should change.

    Parameters
    ----------
    n_folds : int, default=5
        Fewer are used when a class is small.
    n_repeats : int, default=None
        Each repeat splits the samples anew. None is 3, or 1 for more than 2,800 samples.
    random_state : int, default=0

    Examples
    --------
    >>> validate(Recipe(), load_example("wine"), cv=Folds(10, 1)).fold_scores.shape
    (10,)
    """

    n_folds: int = 5
    n_repeats: int | None = None
    random_state: int = 0

    def repeats_for(self, samples: Samples) -> int:
        if self.n_repeats is None:
            return 3 if samples.n_rows <= _MOST_ROWS_REPEATED else 1
        return self.n_repeats


class Holdout(NamedTuple):
    """One split, for `cv=`. It keeps the classes in proportion, and groups whole.

    Of a series, the latest rows are held out. Others are drawn by their place in the table.

    Parameters
    ----------
    test_share : float, default=0.3
    random_state : int, default=0

    Examples
    --------
    >>> len(validate(Recipe(), load_example("wine"), cv=Holdout(0.3)).held_out.rows)
    53
    """

    test_share: float = 0.3
    random_state: int = 0

    def is_test(self, samples: Samples, places: np.ndarray | None = None) -> np.ndarray:
        """`places` are those of the rows in their file, if some were left out."""
        if not 0 < self.test_share < 1:
            raise DataError(f"The test share must lie between 0 and 1, not {self.test_share}.")
        if samples.is_series:
            count = min(max(2, round(self.test_share * samples.n_rows)), samples.n_rows - 1)
            rows = samples.chronological[-count:]
        else:
            rows = self._drawn(samples, np.arange(samples.n_rows) if places is None else places)
            strata = samples.target.strata
            # A class that would be left without a training sample stays there whole.
            is_lost = ~np.isin(strata, np.delete(strata, rows)) & samples.target.has_classes
            rows = rows[~np.isin(samples.units[rows], samples.units[is_lost])]
            if not len(rows):
                raise DataError("No samples can be held out without losing a class from training.")
        return np.isin(np.arange(samples.n_rows), rows)

    def _drawn(self, samples: Samples, places: np.ndarray) -> np.ndarray:
        """Each row draws a lot by its place, and the lowest lots of each class are held out.

        `Samples.row_order` would draw anew whenever a column is left out or a class is renamed.
        Rows that had helped to choose a list would then test it.
        """
        firsts = np.unique(samples.units, return_index=True)[1]
        lots = np.random.default_rng(self.random_state).random(places.max() + 1)[places[firsts]]
        by_class = pd.Series(lots).groupby(samples.target.strata[firsts])
        quantiles = (by_class.rank() - 0.5) / by_class.transform("size")
        size = min(len(firsts) - 1, max(2, round(self.test_share * len(firsts))))
        drawn = firsts[np.lexsort((lots, quantiles))[:size]]
        return np.flatnonzero(np.isin(samples.units, samples.units[drawn]))


def blocks(samples: Samples) -> np.ndarray:
    """Deal the rows into blocks that are alike, and independent of each other."""
    if samples.is_series:
        count = np.clip(samples.n_rows // _SHORTEST_STRETCH, 2, _MOST_BLOCKS)
        return np.argsort(samples.chronological) * count // samples.n_rows
    by_class = samples.row_order[
        np.argsort(samples.target.strata[samples.row_order], kind="stable")
    ]
    return pd.factorize(samples.units[by_class])[0][np.argsort(by_class)] % _MOST_BLOCKS


def as_folds(cv: Any, samples: Samples) -> list[Fold]:
    """From None, `Folds`, `Holdout`, a number of folds, a scikit-learn splitter or index pairs."""
    if cv is None:
        cv = Folds()
    elif isinstance(cv, int | np.integer):
        cv = Folds(int(cv), n_repeats=1)
    if isinstance(cv, Folds):
        if cv.n_folds < 2 or cv.repeats_for(samples) < 1:
            raise DataError("cv must have at least 2 folds and 1 repeat.")
        return folds(samples, cv.n_folds, cv.repeats_for(samples), cv.random_state)
    if isinstance(cv, Holdout):
        is_test = cv.is_test(samples)
        cv = [(~is_test, is_test)]
    elif hasattr(cv, "split"):
        cv = cv.split(samples.values, samples.target.values, samples.groups)
    # Rows are put in the order that `folds` gives, so that the same folds give the same score.
    order = samples.chronological if samples.is_series else samples.row_order
    places = np.argsort(order)
    splits = [(order[np.sort(places[train])], order[np.sort(places[test])]) for train, test in cv]
    groups = samples.groups
    if groups is not None and any(np.isin(groups[b], groups[a]).any() for a, b in splits):
        raise DataError("cv puts a group on both sides of a fold. Use a group splitter, or none.")
    return splits
