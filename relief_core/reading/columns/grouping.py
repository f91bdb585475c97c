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
from relief_core.reading.notes import Note, Remedy, asks_about
from relief_core.runtime.errors import DataError
from relief_core.runtime.wording import counted, listed

INDEPENDENT = Remedy("Every row is an independent sample", {"groups": False})
_EFFECT = "Rows of one group share a fold and are not each other's neighbours."
_SEVERAL_GROUPS = 5  # fewer are more often categories, unless each lies in one class
_LARGEST_SHARE = 0.25  # of the rows in one group; a category often has more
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


def find_groups(known: Interpretation, probe: Probe) -> pd.Series | None:
    """Ask about the column, or the part of an id, whose rows are most alike. Return its groups."""
    if asks_about(known.notes, "groups") or known.reading.groups != known.wishes.groups:
        return None
    evidence = [(_evidence(each, probe), each) for each in _candidates(probe)]
    strength, best = max(evidence, key=lambda pair: pair[0], default=((False, 0), None))
    if best is None or not strength[1]:
        return None
    name = probe.columns.names[best.column]
    source = f"“{name}”"
    if best.parts:
        source = f"a part of {source}, such as “{best.groups.dropna().min()}”,"
    options = {"groups": name} | ({"group_parts": best.parts} if best.parts else {})
    if best.is_individual and known.reading.groups is None:
        text = f"Rows that share {source} were taken as repeated measures. {_EFFECT}"
        known.notes.append(Note(text, "check", (name,), INDEPENDENT))
        known.decide(**options)
        return best.groups
    together = Remedy(f"Rows that share {source} belong together", options)
    known.ask(
        f"Rows that share {source} are alike. Are they of one subject, litter or machine?",
        [name],
        *((together, INDEPENDENT) if best.is_named else (INDEPENDENT, together)),
    )
    return best.groups


def find_subjects(known: Interpretation) -> bool:
    """Group by a column that is named as the subject and repeats. Return whether there is one."""
    roles = known.roles_under(known.reading.amended(groups=None))
    for column in known.columns.describing():
        name = known.columns.names[column]
        if roles[column] == "target" or known.wishes.roles.get(name, "id") != "id":
            continue
        is_repeated = known.columns.count(column) < len(known.target.values)
        if not vocabulary.is_subject(name) or not is_repeated:
            continue
        groups = without_placeholders(subject_ids(known.columns, column), known.target.strata)
        is_id = roles[column] == "id" or (
            vocabulary.is_individual(name) and _divides_classes(groups, known.target.strata)
        )
        if not is_id or groups.dropna().is_unique:
            continue
        text = f"“{name}” repeats: {counted(groups.nunique(), 'group')} in {len(groups):,} rows."
        if known.reading.groups is False:
            text += " They were treated as independent, so findings and scores may be too good."
            known.notes.append(Note(text, "limit", (name,), Remedy("Group them", {"groups": name})))
        elif known.reading.groups is None:
            text += f" These were taken as repeated measures. {_EFFECT}"
            known.notes.append(Note(text, "check", (name,), INDEPENDENT))
            known.decide(groups=name)
        return True
    return False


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
        if not is_id and not (is_code and 2 < columns.count(column) < len(probe.rows)):
            continue
        if not is_named and columns.numeric[column] and not _numbers_blocks(probe, column):
            continue
        ids = subject_ids(columns, column)
        parts = IdParts(ids if is_id else ids[:0])
        names_individuals = vocabulary.is_subject(name) and vocabulary.is_individual(name)
        for each in [None, *parts.choices()]:
            groups = ids if each is None else parts.of(each)
            groups = without_placeholders(groups, probe.target.strata)
            is_individual = names_individuals and each in (None, parts.before_replicate())
            yield Candidate(column, each, groups, is_named, is_individual)


def _numbers_blocks(probe: Probe, column: int) -> bool:
    """Tell numbers that were given out from a score: their rows are adjacent or equally many."""
    numbers = probe.columns.cells.numbers[:, column]
    sizes = np.unique(numbers, return_counts=True)[1]
    return bool(np.count_nonzero(np.diff(numbers)) < len(sizes) or not np.ptp(sizes))


def _evidence(candidate: Candidate, probe: Probe) -> tuple[bool, float]:
    """Return whether a name supports the groups, and how much ignoring them inflates a variance.

    That is (size - 1) × the features' intraclass correlation × the target's, as in a cluster
    trial. It is 0 where the groups are not worth a question. A mere feature needs more evidence.
    """
    nothing = (False, 0.0)
    codes = pd.factorize(candidate.groups)[0]
    sizes = np.bincount(codes[codes >= 0], minlength=1)
    if sizes[sizes > 1].sum() < len(codes) / 5:
        return nothing
    target = probe.of_target.within(codes)
    has_one_target = target.correlation > 0.9
    is_several = len(sizes) >= _SEVERAL_GROUPS or has_one_target or sizes.max() == 2
    if not is_several or not _divides_classes(candidate.groups, probe.target.strata):
        return nothing
    if not candidate.is_named and (target.z < 3 or sizes.max() > _LARGEST_SHARE * len(codes)):
        return nothing
    is_index = probe.columns.table.unnamed[candidate.column] and not candidate.parts
    if is_index and target.z < 0:  # it starts again in each class, as in tables that were stacked
        return nothing
    features = probe.of_features(without=candidate.column).within(codes)
    is_clear = features.z >= (2.5 if candidate.is_named else 4) and features.correlation >= _ALIKE
    are_replicates = candidate.is_named and sizes.max() <= _MOST_REPLICATES and target.z >= 2
    is_clear |= has_one_target and candidate.is_individual
    if not is_clear and not (are_replicates and features.z >= 2.5):
        return nothing
    others = float(sizes @ (sizes - 1)) / len(codes)
    # Pairs of unlike targets inflate nothing, but add power, so they count a little.
    return candidate.is_named, others * max(features.correlation, 0.01) * max(
        target.correlation, 0.05
    )


def group_identical_rows(known: Interpretation, copies: np.ndarray) -> pd.Series | None:
    """Group identical rows, where they are too finely measured, or too many, to be chance."""
    firsts = np.flatnonzero(copies == np.arange(len(copies)))
    if isinstance(known.reading.groups, str) or len(firsts) > 0.98 * len(copies):  # or too few
        return None
    is_pasted_twice = len(firsts) >= 50 and np.gcd.reduce(np.bincount(copies)) > 1
    is_finely_measured = n_distinct(known.values(known.features)[firsts]).max() >= max(
        10, 0.9 * len(firsts)
    )
    if not (is_pasted_twice or is_finely_measured):
        return None
    if known.reading.groups is None:
        text = f"Identical rows were taken as repeated measures. {_EFFECT}"
        known.notes.append(Note(text, "check", (), INDEPENDENT))
        known.decide(groups=True)
    return pd.Series(copies, name="identical rows")


def near_copies(probe: Probe) -> pd.Series | None:
    """Number the sets of replicates that no column names, if most rows fall into small ones."""
    is_tall = len(probe.rows) > _MOST_ROWS_COMPARED
    if is_tall or probe.of_features().columns.shape[1] < _FEWEST_TO_COMPARE:
        return None
    codes = probe.of_features().near_copies()
    sizes = np.bincount(codes)
    are_sets = (sizes > 1).sum() >= _SEVERAL_GROUPS and np.median(sizes[codes]) > 1
    are_small = np.median(sizes[codes]) <= _MOST_REPLICATES
    has_one_target = pd.Series(probe.target.codes).groupby(codes).nunique().mean() < 1.1
    return (
        pd.Series(codes, name="alike rows") if are_sets and are_small and has_one_target else None
    )


def ask_about_near_copies(known: Interpretation, sets: pd.Series) -> None:
    known.ask(
        f"The {len(sets):,} rows fall into {sets.nunique():,} sets of near copies. Are those "
        "repeated measures?",
        [],
        INDEPENDENT,
        Remedy("The near copies are one sample, measured several times", {"groups": True}),
    )


def groups_by_column(known: Interpretation) -> pd.Series:
    reading = known.reading
    name = str(reading.groups)
    ids = subject_ids(known.columns, known.columns.table.place(name))
    if reading.group_parts:
        parts = IdParts(ids)
        if max(reading.group_parts) > len(parts):
            raise DataError(f"The ids in “{name}” have {counted(len(parts), 'part')}, and no more.")
        ids = parts.of(reading.group_parts)
    elif reading.group_separator:
        ids = ids.str.rsplit(reading.group_separator, n=1).str[0]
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
