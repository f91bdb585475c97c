"""Rows in time order. Two things that both drift or wander seem related when they are not.

No statistic tells that from a real cause that grows with time, such as wear, so the reader asks.
"""

from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from relief_core.reading import vocabulary
from relief_core.reading.columns.extraction import subject_ids
from relief_core.reading.columns.interpretation import Interpretation
from relief_core.reading.columns.likeness import Likeness, Probe
from relief_core.reading.columns.values import Columns
from relief_core.reading.notes import Note, Remedy
from relief_core.runtime.errors import DataError
from relief_core.samples.design import order_terms

_FEWEST_ROWS = 20  # a shorter series leaves too little once its trend is fitted
_FEWEST_TIMES = 8  # fewer are the time points of an experiment
_MOST_UNDATED = 0.1  # of the rows
# The product of the features' and the target's autocorrelations. By Bartlett's formula, this much
# raises the variance of their correlation by a third.
_MATTERS = 0.15
_LEVEL = 0.05  # of the tests for a dependence on a time
_STRICT_LEVEL = 0.005  # where a series would leave nothing to find
_MOSTLY = 0.6
FILE_ORDER = "the file's order"


def find_order(known: Interpretation, probe: Probe) -> bool:
    """Try the times, and then the order of the file. Return whether the rows follow one."""
    # Whether an event was seen depends on the date of entry, unless the follow-up is allowed for.
    is_censored = known.reading.follow_up is not None and probe.target.has_classes
    if len(probe.rows) < _FEWEST_ROWS or is_censored:
        return False
    units = probe.rows  # neighbours count only if they are of two, as those of one are alike anyway
    if known.units is not None:
        codes = pd.factorize(known.units.reindex(probe.rows))[0]
        units = np.where(codes < 0, -1 - probe.rows, codes)
    times = [column for column in probe.open if _is_time(probe.columns, column)]
    is_dated = any(_try_time(known, probe, column, units) for column in times)
    return is_dated or _try_file_order(known, probe, units)


def _is_time(columns: Columns, column: int) -> bool:
    name = columns.names[column]
    if vocabulary.is_life_event(name):
        return False
    if columns.dated[column] or not columns.numeric[column]:
        return bool(columns.dated[column])
    if vocabulary.is_run_order(name) or vocabulary.is_date(name):
        return True
    if not vocabulary.names_a_time(name):
        return False
    # A clock ticks evenly or runs down the file, and a duration does neither.
    values = columns.numbers(np.array([column]))[:, 0]
    steps = np.diff(np.unique(values))
    are_many = len(steps) > len(values) / 20
    is_even = are_many and np.isclose(steps, np.median(steps), 0.01).mean() > 0.5
    return bool(is_even or (np.diff(values) >= 0).all())


def _try_time(known: Interpretation, probe: Probe, column: int, units: np.ndarray) -> bool:
    times = _times(probe.columns, column)
    if times is None or times.nunique() < _FEWEST_TIMES:
        return False
    name = str(times.name)
    features = probe.of_features(without=column)
    # Rows of one date are shuffled, so that a file's sorting by class does not count.
    order = np.lexsort((pd.util.hash_array(features.columns.sum(axis=1).round(6)), times))
    is_sorted = _least_share_in_a_stretch(probe.target.strata[order]) == 1
    options: dict[str, Any] = {"order": name}
    steps = np.diff(units[order]) != 0
    is_open = known.reading.groups is None or known.wishes.order == name
    source = _source_of_each_row(probe, times) if is_open else None
    if source is not None and known.reading.groups in (None, source.name):
        options["groups"] = source.name
        codes = pd.factorize(source)[0]
        order = np.lexsort((times, codes))
        steps = np.diff(codes[order]) == 0

    def p_value(likeness: Likeness) -> float:
        z = likeness.of_neighbours(order[:-1][steps], order[1:][steps]).z
        return 2 * min(stats.norm.sf(z), likeness.p_of_trend(order_terms(times.to_numpy())))

    if p_value(probe.of_target) > _LEVEL:
        return False
    one_stretch = f"Each class is one stretch of “{name}”, so drift and class cannot be separated."
    # Beyond an amount that is nearly the time itself, no drift of the features could show.
    with_time = abs(times.corr(pd.Series(probe.target.matrix[:, 0]), "spearman"))
    is_the_time = probe.target.is_quantity and with_time > 0.9
    if not is_the_time and p_value(features) > (_STRICT_LEVEL if is_sorted else _LEVEL):
        if is_sorted:
            text = f"{one_stretch} The features show no drift within the classes."
            known.notes.append(Note(text, "limit", (name,)))
        return False
    text = f"Both the target and the features change with “{name}”."
    text = f"{text} {one_stretch}" if is_sorted else text
    if not vocabulary.is_run_order(name):
        drift = Remedy("The features and the target could drift for unrelated reasons", options)
        effect = Remedy("The change over time is the real effect, as wear is", {"order": False})
        known.ask(f"{text} Is that the effect that you study?", [name], drift, effect)
    else:
        text += " The rows were taken as a series, and only what lies beyond the drift counts."
        undo = Remedy("Ignore the order", {"order": False})
        known.act(Note(text, "check", (name,), undo), **options)
    if "groups" in options:
        known.units = subject_ids(known.columns, known.columns.table.place(options["groups"]))
    return True


def _source_of_each_row(probe: Probe, times: pd.Series) -> pd.Series | None:
    """Find the column that tells apart the rows of one time, such as several machines."""
    n_sources = len(times) / times.nunique()
    for column in probe.open if n_sources > 1.5 else ():
        if 1 < probe.columns.count(column) < 2 * n_sources:
            ids = subject_ids(probe.columns, column)
            if not pd.concat([ids, times], axis=1).duplicated().any():
                return ids
    return None


def _try_file_order(known: Interpretation, probe: Probe, units: np.ndarray) -> bool:
    changes = np.diff(probe.target.matrix[:, 0])
    # A file that is sorted by class may have had a few rows added later.
    is_sorted = _least_share_in_a_stretch(probe.target.strata) > _MOSTLY
    earlier = np.flatnonzero(np.diff(units) != 0)
    target = probe.of_target.of_neighbours(earlier, earlier + 1)
    if is_sorted or (changes >= 0).all() or (changes <= 0).all() or target.z < 3:
        return False
    features = probe.of_features()
    if features.of_neighbours(earlier, earlier + 1).z < 3:
        return False
    if features.upper_autocorrelation(earlier, earlier + 1) * target.correlation < _MATTERS:
        return False
    numeric = (column for column in probe.open if probe.roles[column] == "numeric")
    rising = [c for c in numeric if (np.diff(probe.columns.cells.numbers[:, c]) > 0).all()]
    names = probe.columns.names[rising[:1]].tolist()
    known.ask(
        "Neighbouring rows are alike, both in the features and in the target. Were they recorded "
        "one after another, as the windows of a signal are?",
        names,
        Remedy("Each row was measured independently of its neighbours", {"order": False}),
        Remedy("The rows follow each other in time", {"order": names[0] if names else True}),
    )
    return True


def _least_share_in_a_stretch(classes: np.ndarray) -> float:
    """Return the share of a class that its longest stretch holds, for the most scattered class."""
    stretches = pd.Series(np.diff(classes, prepend=-1) != 0).cumsum()
    shares = stretches.groupby(classes).value_counts(normalize=True).groupby(level=0).max()
    return shares.min() if len(shares) > 1 else 0.0


def chosen_order(known: Interpretation) -> pd.Series | None:
    name = known.reading.order
    if not name:
        return None
    if name is True:
        return pd.Series(known.columns.cells.rows, dtype=float, name=FILE_ORDER)
    times = _times(known.columns, known.columns.table.place(name))
    if times is None:
        raise DataError(
            f"“{name}” cannot order the rows. It needs numbers, or dates written like "
            "2024-12-31, in nearly every row."
        )
    return times


def _times(columns: Columns, column: int) -> pd.Series | None:
    """The few rows without a time get the middle one."""
    if columns.dated[column]:
        readings = columns.date_readings(column)
        # Of day first and month first, the right one runs more smoothly down the file.
        times = min(readings, key=lambda days: np.nansum(np.abs(np.diff(days))), default=None)
    else:
        times = columns.numbers(np.array([column]))[:, 0] if columns.numeric[column] else None
    if times is None or np.isnan(times).mean() > _MOST_UNDATED:
        return None
    ordered = pd.Series(times, name=columns.names[column])
    return ordered.fillna(ordered.median())
