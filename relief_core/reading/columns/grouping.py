"""Rows that measure the same subject. They must stay on one side of every fold."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from relief_core.reading.columns.design_search import DesignSearch
from relief_core.reading.columns.extraction import subject_ids
from relief_core.reading.columns.id_parts import IdParts, without_placeholders
from relief_core.reading.columns.subjects import find_subjects, has_one_target
from relief_core.reading.columns.values import n_distinct
from relief_core.reading.notes import Note, Remedy
from relief_core.reading.options import Reading
from relief_core.runtime.errors import DataError
from relief_core.runtime.wording import counted, listed

_DUPLICATES_THAT_MATTER = 0.02
_MANY_ROWS = 50
_FEWEST_SETS = 5
_MOST_REPLICATES = 10  # larger sets of alike rows are more likely subtypes
_MOST_ROWS_COMPARED = 2000  # each with every other
_TOO_FEW_SUBJECTS = 8  # fewer cannot be labelled in enough ways for a test at 5%
_UNDO = Remedy("Treat rows as independent", reading={"groups": False})
_EFFECT = "Rows of one group share a fold and are not each other's neighbours."


class NothingToGroup(DataError):
    """The grouping that was asked for leaves every row by itself."""


def settle_groups(search: DesignSearch, notes: list[Note]) -> tuple[pd.Series | None, Reading]:
    """Return the groups that the user chose or the reader found, and the settled reading."""
    reading = search.reading
    names = search.columns.names[search.roles == "group"]
    if reading.groups is False:
        return None, reading
    if len(names) > 1:
        raise DataError(f"Only one column can be the group, not {listed(names)}.")
    if len(names):
        reading = replace(reading, groups=names[0])
    elif (options := _propose(search, notes)) is not None:
        reading = replace(reading, **options)
    else:
        return None, reading
    return _groups(search, reading, notes), reading


def _propose(search: DesignSearch, notes: list[Note]) -> dict[str, Any] | None:
    """Return the options that group the rows. Where that is less sure, it is only offered."""
    candidate = find_subjects(search)
    if candidate is None:
        return None
    options = {"groups": candidate.name, "group_parts": candidate.parts, "group_separator": None}
    source = f"“{candidate.name}”"
    if candidate.parts:
        source = f"A part of {source}, such as “{candidate.groups.dropna().min()}”,"
    n_groups = len(candidate.sizes)
    n_rows = len(candidate.codes)
    text = f"{source} repeats: {counted(n_groups, 'group')} in {n_rows:,} rows."
    if candidate.is_clear:
        text += f" These were taken as repeated measures. {_EFFECT}"
        notes.append(Note(text, "check", (candidate.name,), _UNDO))
        return options
    text += " Are these repeated measures? Then findings and scores are too good until grouped."
    notes.append(Note(text, "check", (candidate.name,), Remedy("Use as groups", reading=options)))
    return None


def _groups(search: DesignSearch, reading: Reading, notes: list[Note]) -> pd.Series:
    name = str(reading.groups)
    ids = subject_ids(search.columns, search.columns.table.place(name), search.rows)
    if reading.group_parts:
        parts = IdParts(ids)
        if max(reading.group_parts) > len(parts):
            raise DataError(f"The ids in “{name}” have {counted(len(parts), 'part')}, and no more.")
        ids = parts.of(reading.group_parts)
    elif reading.group_separator:
        ids = ids.str.rsplit(reading.group_separator, n=1).str[0]
    if ids.nunique(dropna=False) < 2:
        raise DataError(f"“{name}” puts all samples in one group. Choose another, or none.")
    groups = without_placeholders(ids, search.target.strata)
    if not groups.dropna().duplicated().any():
        raise NothingToGroup(
            f"Grouping by “{name}” groups nothing, as no two rows share a subject there. Choose "
            "a part of the id (group_parts=), another column, or none."
        )
    if len(placeholders := ids[groups.isna()].dropna().unique()):
        text = f"In “{name}”, {listed(placeholders)} names no subject, so those rows stand alone."
        notes.append(Note(text, columns=(name,)))
    n_subjects = groups.nunique() + groups.isna().sum()
    one_label = pd.Series(search.target.codes).groupby(groups).nunique().max() == 1
    if n_subjects < _TOO_FEW_SUBJECTS and one_label:
        text = (
            f"There are only {n_subjects} subjects, each with one label. That is too few to tell "
            "the target from other differences between them, however many rows each has."
        )
        notes.append(Note(text, "check", (name,)))
    return groups


def duplicate_groups(values: np.ndarray, copies: np.ndarray, notes: list[Note]) -> pd.Series | None:
    """Identical rows as groups, where they are too finely measured, or too many, to be chance."""
    firsts = np.unique(copies, return_index=True)[1]
    too_few = len(firsts) > (1 - _DUPLICATES_THAT_MATTER) * len(copies)
    is_pasted_twice = len(firsts) >= _MANY_ROWS and np.gcd.reduce(np.bincount(copies)) > 1
    if too_few or not (
        is_pasted_twice or n_distinct(values[firsts]).max() >= max(10, 0.9 * len(firsts))
    ):
        return None
    notes.append(
        Note(f"Identical rows were taken as repeated measures. {_EFFECT}", "check", (), _UNDO)
    )
    return pd.Series(copies, name="identical rows")


def alike_groups(search: DesignSearch, notes: list[Note]) -> pd.Series | None:
    """Find replicates that no column names: most rows have a few near copies with their target."""
    if len(search.rows) > _MOST_ROWS_COMPARED:
        return None
    codes = search.alike_rows()
    sizes = np.bincount(codes)
    sets = sizes[sizes > 1]
    if len(sets) < _FEWEST_SETS or sets.sum() < len(codes) / 2:
        return None
    if np.median(sizes[codes]) > _MOST_REPLICATES or not has_one_target(search.target, codes):
        return None
    text = (
        f"Are these repeated measures? They were taken so, as the {len(codes):,} rows fall into "
        f"{len(sizes):,} sets that are far more alike within than others of the same target. "
        f"{_EFFECT}"
    )
    notes.append(Note(text, "check", (), _UNDO, is_question=True))
    return pd.Series(codes, name="alike rows")
