"""Rows that measure the same subject. They must stay on one side of every fold."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from relief_core.reading import vocabulary
from relief_core.reading.columns.extraction import subject_ids
from relief_core.reading.columns.id_parts import IdParts, without_placeholders
from relief_core.reading.columns.interpretation import Interpretation
from relief_core.reading.columns.likeness import Probe
from relief_core.reading.columns.values import n_distinct
from relief_core.reading.notes import Note, Remedy
from relief_core.runtime.errors import DataError
from relief_core.runtime.wording import counted, listed

INDEPENDENT = Remedy("Every row is an independent sample", {"groups": False})
_NEAR_COPIES = "alike rows"
_SEVERAL_GROUPS = 5  # fewer are more often categories, unless each lies in one class
_LARGEST_SHARE = 0.25  # of the rows in one group; a category often has more
_REPEATING = 0.9  # distinct ids for each row
_ALIKE = 0.15  # an intraclass correlation; groups of ten then more than double a variance
_MOST_REPLICATES = 10  # larger sets of near copies are more likely subtypes
_MOST_ROWS_COMPARED = 2000  # each with every other
_FEWEST_TO_COMPARE = 20  # features; on fewer, unrelated rows can look like near copies


class NothingToGroup(DataError):
    """The grouping that was asked for leaves every row by itself."""


class Candidate(NamedTuple):
    column: int
    parts: list[int] | None
    groups: pd.Series
    is_named: bool  # it is an id, or is named like a litter or a machine
    is_individual: bool  # as the 309 of the mouse 309_1 is, unlike the middle of a barcode


def find_subjects(known: Interpretation) -> None:
    """Group by a column that is named as the subject and repeats."""
    roles = known.roles_under(known.reading.amended(groups=None))
    strata = known.target.strata
    for column in known.columns.describing():
        name = known.columns.names[column]
        is_free = roles[column] != "target" and known.wishes.roles.get(name, "id") == "id"
        is_repeated = known.columns.count(column) < len(strata)
        if not (is_free and is_repeated and vocabulary.is_subject(name)):
            continue
        groups = without_placeholders(subject_ids(known.columns, column), strata)
        are_individuals = vocabulary.is_individual(name) and _divides_classes(groups, strata)
        if (roles[column] == "id" or are_individuals) and not groups.dropna().is_unique:
            _take_as_repeats(known, f"Rows that share “{name}”", groups, {"groups": name})
            return


def _take_as_repeats(known: Interpretation, rows: str, groups: pd.Series, options: dict) -> None:
    known.units = groups
    if known.wishes.groups is False:
        text = f"{rows} were treated as independent, so findings and scores may be too good."
        known.notes.append(Note(text, "limit", remedy=Remedy("Group them", options)))
    elif known.reading.groups is None:
        text = f"{rows} were taken as repeated measures, which share a fold and are no neighbours."
        known.act(Note(text, "check", remedy=INDEPENDENT), **options)


def find_groups(known: Interpretation, probe: Probe) -> None:
    """Ask about the column, or the part of an id, whose rows are most alike."""
    if known.units is not None:
        return
    tried = ((each, own) for own in _probes(known, probe) for each in _candidates(own))
    found = [(each, inflation) for each, own in tried if (inflation := _inflation(each, own))]
    if not found:
        return
    best, _ = max(found, key=lambda pair: (pair[0].is_named, pair[1]))
    name = probe.columns.names[best.column]
    source = f"“{name}”"
    if best.parts:
        source = f"a part of {source}, such as “{best.groups.dropna().min()}”,"
    options = {"groups": name} | ({"group_parts": best.parts} if best.parts else {})
    known.units = best.groups
    if best.is_individual:
        _take_as_repeats(known, f"Rows that share {source}", best.groups, options)
        return
    together = Remedy(f"Rows that share {source} belong together", options)
    known.ask(
        f"Rows that share {source} are alike. Are they of one subject, litter or machine?",
        [name],
        *((together, INDEPENDENT) if best.is_named else (INDEPENDENT, together)),
    )


def _probes(known: Interpretation, probe: Probe) -> Iterator[Probe]:
    """A tall table is also sampled along each id that repeats, so that its rows come together."""
    yield probe
    n_rows = len(known.target.values)
    for column in probe.open if len(probe.rows) < n_rows else ():
        if probe.roles[column] == "id" and known.columns.count(column) < _REPEATING * n_rows:
            yield Probe(known, np.argsort(known.columns.categories(column).codes, kind="stable"))


def _divides_classes(groups: pd.Series, strata: np.ndarray) -> bool:
    return bool(groups.nunique() > 2 and groups.groupby(strata).nunique().median() > 1)


def _candidates(probe: Probe) -> Iterator[Candidate]:
    columns = probe.columns
    for column in probe.open:
        name = columns.names[column]
        is_id = probe.roles[column] == "id"
        is_index = columns.table.unnamed[column] and columns.numeric[column]
        is_named = (is_id and not is_index) or vocabulary.names_a_unit(name)
        is_code = columns.whole[column] or not (columns.numeric[column] or columns.dated[column])
        fewest = 3 if is_named else 1 / _LARGEST_SHARE
        if not is_id and not (is_code and fewest <= columns.count(column) < len(probe.rows)):
            continue
        if not is_named and columns.numeric[column] and not _numbers_blocks(probe, column):
            continue
        ids = subject_ids(columns, column)
        parts = IdParts(ids if is_id else ids[:0])
        names_individuals = vocabulary.is_subject(name) and vocabulary.is_individual(name)
        for each in [None, *parts.choices()]:
            groups = ids if each is None else parts.of(each)
            groups = without_placeholders(groups, probe.target.strata).set_axis(probe.rows)
            is_individual = names_individuals and each in (None, parts.before_replicate())
            yield Candidate(column, each, groups, is_named, is_individual)


def _numbers_blocks(probe: Probe, column: int) -> bool:
    """Tell numbers that were given out from a score: their rows are adjacent or equally many."""
    numbers = probe.columns.cells.numbers[:, column]
    sizes = np.unique(numbers, return_counts=True)[1]
    return bool(np.count_nonzero(np.diff(numbers)) < len(sizes) or not np.ptp(sizes))


def _inflation(candidate: Candidate, probe: Probe) -> float:
    """Return how much ignoring the groups inflates a variance, or 0 if they are no groups.

    That is (size - 1) × the features' intraclass correlation × the target's, as in a cluster
    trial. A mere feature needs more evidence than a column whose name supports it.
    """
    codes = pd.factorize(candidate.groups)[0]
    sizes = np.bincount(codes[codes >= 0], minlength=1)
    if sizes[sizes > 1].sum() < len(codes) / 5:
        return 0
    target = probe.of_target.within(codes)
    has_one_target = target.correlation > 0.9
    is_several = len(sizes) >= _SEVERAL_GROUPS or has_one_target or sizes.max() == 2
    if not is_several or not _divides_classes(candidate.groups, probe.target.strata):
        return 0
    if not candidate.is_named and (target.z < 3 or sizes.max() > _LARGEST_SHARE * len(codes)):
        return 0
    is_index = probe.columns.table.unnamed[candidate.column] and not candidate.parts
    if is_index and target.z < 0:  # it starts again in each class, as in tables that were stacked
        return 0
    features = probe.of_features(without=candidate.column).within(codes)
    are_replicates = candidate.is_named and sizes.max() <= _MOST_REPLICATES and target.z >= 2
    is_alike = features.correlation >= _ALIKE or are_replicates
    is_clear = is_alike and features.z >= (2.5 if candidate.is_named else 4)
    if not is_clear and not (has_one_target and candidate.is_individual):
        return 0
    others = float(sizes @ (sizes - 1)) / len(codes)
    # Pairs of unlike targets inflate nothing, but add power, so they count a little.
    return others * max(features.correlation, 0.01) * max(target.correlation, 0.05)


def settle_units(known: Interpretation, probe: Probe, copies: np.ndarray) -> None:
    """The units are those of the column that groups the rows, or else the rows' copies."""
    if isinstance(known.reading.groups, str):
        known.units = _chosen_groups(known, known.reading.groups)
    elif _are_repeats(known, copies):
        groups = pd.Series(copies, name="identical rows")
        _take_as_repeats(known, "Identical rows", groups, {"groups": True})
    elif known.units is None or known.reading.groups:
        known.units = _near_copies(probe)
    if known.reading.groups and known.units is None:
        raise NothingToGroup("No rows are near copies, so there is nothing to group.")


def _are_repeats(known: Interpretation, copies: np.ndarray) -> bool:
    """Whether the identical rows are too finely measured, or too many, to be chance."""
    firsts = np.flatnonzero(copies == np.arange(len(copies)))
    if len(firsts) > 0.98 * len(copies):
        return False
    is_pasted_twice = len(firsts) >= 50 and np.gcd.reduce(np.bincount(copies)) > 1
    most_values = n_distinct(known.values(known.features)[firsts]).max()
    return bool(is_pasted_twice or most_values >= max(10, 0.9 * len(firsts)))


def _near_copies(probe: Probe) -> pd.Series | None:
    """Number the sets of replicates that no column names, if most rows fall into small ones."""
    is_tall = len(probe.rows) > _MOST_ROWS_COMPARED
    if is_tall or probe.of_features().columns.shape[1] < _FEWEST_TO_COMPARE:
        return None
    codes = probe.of_features().near_copies()
    sizes = np.bincount(codes)
    typical = np.median(sizes[codes])
    are_sets = (sizes > 1).sum() >= _SEVERAL_GROUPS and 1 < typical <= _MOST_REPLICATES
    has_one_target = pd.Series(probe.target.codes).groupby(codes).nunique().mean() < 1.1
    return pd.Series(codes, name=_NEAR_COPIES) if are_sets and has_one_target else None


def ask_about_near_copies(known: Interpretation) -> None:
    if known.units is not None and known.units.name == _NEAR_COPIES:
        sets = f"The {len(known.units):,} rows fall into {known.units.nunique():,} sets"
        yes = Remedy("The near copies are one sample, measured several times", {"groups": True})
        known.ask(f"{sets} of near copies. Are those repeated measures?", [], INDEPENDENT, yes)


def _chosen_groups(known: Interpretation, name: str) -> pd.Series:
    ids = subject_ids(known.columns, known.columns.table.place(name))
    if numbers := known.reading.group_parts:
        parts = IdParts(ids)
        if max(numbers) > len(parts):
            raise DataError(f"The ids in “{name}” have {counted(len(parts), 'part')}, and no more.")
        ids = parts.of(numbers)
    elif known.reading.group_separator:
        ids = ids.str.rsplit(known.reading.group_separator, n=1).str[0]
    if ids.nunique(dropna=False) < 2:
        raise DataError(f"“{name}” puts all samples in one group. Choose another, or none.")
    groups = without_placeholders(ids, known.target.strata)
    if groups.dropna().is_unique:
        raise NothingToGroup(
            f"Grouping by “{name}” groups nothing, as no two rows share a subject there. Choose "
            "a part of the id (group_parts=), another column, or none."
        )
    if len(placeholders := ids[groups.isna()].dropna().unique()):
        text = f"In “{name}”, {listed(placeholders)} names no subject, so those rows stand alone."
        known.notes.append(Note(text, "read", (name,)))
    return groups
