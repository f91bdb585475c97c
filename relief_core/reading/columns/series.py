"""Rows in time order. Two things that both drift or wander seem related when they are not."""

from dataclasses import replace

import numpy as np
import pandas as pd

from relief_core.reading import vocabulary
from relief_core.reading.columns.design_search import DesignSearch
from relief_core.reading.notes import Note, Remedy
from relief_core.reading.options import Reading
from relief_core.runtime.errors import DataError
from relief_core.runtime.wording import listed
from relief_core.samples.design import order_terms
from relief_core.samples.targets import Target

_FEWEST_ROWS = 20
_FEWEST_TIMES = 8
_MOST_UNDATED = 0.1
_LEVEL = 0.05  # of the tests for a dependence on the order
_STRICT_LEVEL = 0.005  # where a series would leave nothing to find
_UNDO = Remedy("Ignore the order", reading={"order": False})


def settle_order(
    search: DesignSearch, groups: pd.Series | None, notes: list[Note]
) -> tuple[pd.Series | None, Reading]:
    """Return each row's time, if the user chose a column or both target and features follow one."""
    reading = search.reading
    columns = search.columns
    chosen = np.flatnonzero(search.roles == "order").tolist()
    if reading.order is False:
        return None, reading
    if len(chosen) > 1:
        raise DataError(f"Only one column can be the order, not {listed(columns.names[chosen])}.")
    for column in chosen:
        if (times := _times(search, column)) is None:
            raise DataError(
                f"“{columns.names[column]}” cannot order the rows. It needs numbers, or dates "
                "written like 2024-12-31, in nearly every row."
            )
        return times, replace(reading, order=times.name)
    # Whether an event was seen depends on the date of entry, unless the follow-up is allowed for.
    is_censored = reading.follow_up is not None and search.target.has_classes
    is_possible = len(search.rows) >= _FEWEST_ROWS and not is_censored
    order = _propose(search, groups, notes) if is_possible else None
    return order, reading if order is None else replace(reading, order=order.name)


def _propose(search: DesignSearch, groups: pd.Series | None, notes: list[Note]) -> pd.Series | None:
    units = search.rows if groups is None else pd.factorize(groups, use_na_sentinel=False)[0]
    sorting = []
    for column in search.open_columns:
        times = _times(search, column) if _may_be_time(search, column) else None
        if times is None or times.nunique() < _FEWEST_TIMES:
            continue
        # Rows of one date are shuffled, so that a file's sorting by class does not count.
        ties = pd.util.hash_array(search.of_features(column).columns.sum(axis=1).round(6))
        order = np.lexsort((ties, times))
        along = order, order_terms(times.to_numpy()), np.diff(units[order]) != 0
        if search.of_target.p_of_order(*along) > _LEVEL:
            continue
        is_sorted = _is_one_stretch_each(search.target, order)
        if search.of_features(column).p_of_order(*along) <= (
            _STRICT_LEVEL if is_sorted else _LEVEL
        ):
            notes.append(_taken(str(times.name), is_sorted))
            return times
        if is_sorted:
            sorting.append(str(times.name))
    for name in sorting[:1]:
        text = (
            f"Each class is one stretch of “{name}”, so a drift could not be separated from the "
            "class. The features show none within the classes."
        )
        notes.append(Note(text, "check", (name,), is_limit=True))
    return None


def _taken(name: str, is_sorted: bool) -> Note:
    effect = "Tests and scores look only beyond the trend, and beyond what earlier rows tell."
    if is_sorted:
        effect = "Each class is one stretch of it, so drift and class cannot be separated."
    text = f"Both the target and the features follow “{name}”, so the rows are a series. {effect}"
    return Note(text, "check", (name,), _UNDO)


def _may_be_time(search: DesignSearch, column: int) -> bool:
    columns = search.columns
    name = search.columns.names[column]
    if vocabulary.is_life_event(name) or name == search.reading.follow_up:
        return False
    if columns.dated[column] or not columns.numeric[column]:
        return bool(columns.dated[column])
    if vocabulary.is_run_order(name) or vocabulary.is_date(name):
        return True
    if not vocabulary.is_time(name):
        return False
    # A clock mostly ticks evenly, and a follow-up time does not.
    steps = np.diff(np.sort(columns.numbers(np.array([column]))[search.rows, 0]))
    return bool(np.median(steps) > 0 and np.isclose(steps, np.median(steps), 0.01).mean() > 0.5)


def _times(search: DesignSearch, column: int) -> pd.Series | None:
    """The few rows without a time get the middle one."""
    columns = search.columns
    if columns.dated[column]:
        readings = columns.date_readings(column)
        # Of day first and month first, the right one runs more smoothly down the file.
        times = min(readings, key=lambda days: np.nansum(np.abs(np.diff(days))), default=None)
    else:
        times = columns.numbers(np.array([column]))[:, 0] if columns.numeric[column] else None
    if times is None or np.isnan(times[search.rows]).mean() > _MOST_UNDATED:
        return None
    ordered = pd.Series(times[search.rows], name=columns.names[column])
    return ordered.fillna(ordered.median())


def _is_one_stretch_each(target: Target, order: np.ndarray) -> bool:
    n_changes = np.count_nonzero(np.diff(target.strata[order]))
    return bool(0 < n_changes < len(np.unique(target.strata)))
