"""`load_dataset`: from a file to features, a target, and notes on what was decided."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from relief_core.reading.columns import (
    abundances,
    audit,
    clinical_columns,
    confounders,
    follow_up,
    grouping,
    leaks,
    series,
    set_aside,
)
from relief_core.reading.columns.design_search import DesignSearch
from relief_core.reading.columns.extraction import (
    feature_frame,
    feature_matrix,
    other_columns,
    sample_ids,
)
from relief_core.reading.columns.missing_codes import without_missing_codes
from relief_core.reading.columns.outcome import (
    Labels,
    as_y,
    checked_target,
    labelled_only,
    read_target,
)
from relief_core.reading.columns.roles import assign_roles, set_aside_notes
from relief_core.reading.columns.set_aside import Reason
from relief_core.reading.columns.target_choice import TargetChoice, choose_target
from relief_core.reading.columns.values import Columns
from relief_core.reading.formats.delimited import DELIMITERS, ENCODINGS
from relief_core.reading.formats.sheet import Source
from relief_core.reading.layout.opening import open_table
from relief_core.reading.layout.qc_samples import without_qc
from relief_core.reading.layout.table import Table
from relief_core.reading.limits import check_table
from relief_core.reading.notes import Note
from relief_core.reading.options import FEATURE_ROLES, Reading
from relief_core.runtime.errors import DataError
from relief_core.runtime.wording import counted, listed
from relief_core.samples.study import Study
from relief_core.samples.targets import KINDS, Target


@dataclass(frozen=True, eq=False, kw_only=True)
class Dataset(Study):
    """A table as `load_dataset` read it. Pass it wherever `X, y` go, and its design goes along.

    Attributes
    ----------
    X, y : DataFrame, Series
        The features and the target. For survival, `y` is a frame of the event and the time.
    task : str
        "classes", "continuous", "survival" or "multilabel".
    groups : Series or None
        Which rows are repeated measures of one subject.
    order : Series or None
        Each row's date, in days, or its place in the run, if the rows are a series.
    covariates : DataFrame or None
        The columns that the features are adjusted for.
    holds_counts : bool
        Whether the features are sequencing counts, which a recipe normalises by default.
    ids : Series
        Each sample's id, or its place in the file.
    annotations : DataFrame or None
        What the file says about each feature, indexed by the feature's name.
    notes : list
        What was decided, set aside or found.
    questions : list
        Those of the notes in which the reader had to guess.
    possible_targets : tuple of str
        Up to five columns, the best first, if none was clearly the target.
    """

    notes: list[Note]
    ids: pd.Series
    roles: pd.Series  # of every column of the table
    reading: Reading  # with every choice filled in
    others: pd.DataFrame  # the columns that are neither features nor the target
    annotations: pd.DataFrame | None = None
    possible_targets: tuple[str, ...] = ()  # if none was clearly best; the one taken is first
    has_likely_target: bool = True  # False if no column looked like an outcome
    set_aside: dict[str, str] = field(default_factory=dict)  # by column: why, to follow "it"

    @property
    def questions(self) -> list[Note]:
        return [note for note in self.notes if note.is_question]


def load_dataset(
    source: Any, target: Any = None, *, labels: Any = None, is_test: bool = False, **options: Any
) -> Dataset:
    """Read a table as researchers save them, and note each choice that this took.

    Parameters
    ----------
    source : path, bytes or open file
        The table, in any format of docs/formats.md.
    target : str, int or list of str, optional
        The column to predict, or several yes/no columns. By default the reader proposes one.
    labels : path, bytes or open file, optional
        A second file with the target and any covariates, which is joined by sample id.
    is_test : bool, default=False
        Whether the table will only be scored by `validate_on`. It may then hold a single class.
    **options
        Choices that overrule the reader's, such as `sheet`, `samples_in`, `roles`, `classes`,
        `groups` and `counts`. docs/input.md lists them all.

    Returns
    -------
    Dataset
        The features, the target, the study's design and the notes.

    Raises
    ------
    DataError
        If the file makes no data set. The message names the cause and the remedy.

    Examples
    --------
    >>> data = load_dataset(b"dose,age,class\\n1.5,61,ill\\n0.2,47,well\\n1.9,55,ill\\n",
    ...                     roles={"age": "covariate"})
    >>> list(data.X), data.y.name, list(data.covariates)
    (['dose'], 'class', ['age'])
    """
    reading = Reading.of({"target": target} | options)
    table = open_table(opened(source), None if labels is None else opened(labels), reading)
    return build_dataset(table, reading, is_test)


def opened(file: Any) -> Source:
    try:
        return Source.of(file)
    except OSError as error:
        raise DataError(f"“{error.filename}” cannot be opened: {error.strerror}.") from error


def build_dataset(table: Table, reading: Reading, is_test: bool = False) -> Dataset:
    """A table that only tests a model may hold one class."""
    _check_size(table)
    table = cleaned(table, reading)
    notes = list(table.notes)
    columns, labels, choice, aside, reading = _settle_target(Columns(table), reading, notes)
    table = columns.table
    y = as_y(labels)
    target = checked_target(y, labels.task, is_test)

    roles, free = assign_roles(columns, reading, aside, choice.columns)
    for column in confounders.propose(columns, roles, reading, target, notes):
        roles[column] = "covariate"
        free[column] = False
    misleading, holds_counts = _screen(columns, roles, free, reading, target, notes)
    # What divides the classes further may name the subjects, which the search for groups decides.
    finer = [column for column, why in misleading.items() if why == Reason.REFINES]
    roles[[column for column in misleading if column not in finer]] = "ignored"
    aside = {c: why for c, why in (aside | misleading).items() if free[c]}

    features = _features(columns, roles, aside, notes)
    rows = np.arange(len(y))
    values = feature_matrix(columns, features, roles)
    copies = audit.first_copies(values, target.matrix)
    repeats = copies != rows
    if reading.drop_duplicates and repeats.any():
        text = f"Dropped {counted(repeats.sum(), 'duplicate row')}, as chosen."
        notes.append(Note(text, left_out=(int(repeats.sum()), "repeated an earlier row")))
        rows = rows[~repeats]
        values = values[~repeats]
        y = y[~repeats].reset_index(drop=True)
        target = checked_target(y, labels.task, is_test)
        copies = np.arange(len(rows))
    covariates = confounders.covariate_frame(columns, roles, rows)

    search = DesignSearch(columns, roles, rows, reading, target, covariates)
    groups, order, reading = _settle_design(search, notes)
    if groups is None and reading.groups is None:
        groups = grouping.duplicate_groups(values, copies, notes)
        groups = grouping.alike_groups(search, notes) if groups is None else groups
    aside = {c: why for c, why in aside.items() if roles[c] != "order"}
    for column in finer:
        if roles[column] == "group":
            del aside[column]
        elif column in aside:
            roles[column] = "ignored"
    if not (still := np.isin(roles[features], FEATURE_ROLES)).all():
        features = _features(columns, roles, aside, notes)
        values = values[:, still]
    nominal = roles[features] == "nominal"
    notes += set_aside_notes(columns, aside)
    notes += confounders.inseparable(covariates, target)
    notes += columns.notes(features[~nominal], features[nominal & free[features]])
    notes += audit.audit_columns(values, nominal, columns.names[features], holds_counts)
    notes += audit.audit_rows(copies, table.where(rows[copies != np.arange(len(rows))]))
    notes += audit.audit_classes(target)

    reading = replace(reading, **table.reading.layout.choices, task=target.task)
    X = feature_frame(columns, features, values, nominal, rows)
    return Dataset(
        X=X,
        y=y,
        task=target.task,
        groups=groups,
        order=order,
        covariates=covariates,
        holds_counts=holds_counts,
        notes=[_summary(table, reading), *notes],
        ids=sample_ids(columns, roles, rows),
        roles=pd.Series(roles, index=columns.names, name="role"),
        reading=reading,
        possible_targets=choice.possible,
        has_likely_target=choice.is_like_an_outcome,
        set_aside={columns.names[column]: why.value for column, why in aside.items()},
        others=other_columns(columns, roles, rows),
        annotations=None if table.annotations is None else table.annotations.reindex(X.columns),
    )


def _settle_target(
    columns: Columns, reading: Reading, notes: list[Note]
) -> tuple[Columns, Labels, TargetChoice, dict[int, Reason], Reading]:
    """Find the target, keep the rows that can be used, and give the columns to set aside."""
    table = columns.table
    aside = set_aside.reasons(columns)
    choice = choose_target(follow_up.Endpoints(columns, reading, aside), aside, notes)
    columns, labels = labelled_only(columns, read_target(columns, choice.columns, reading, notes))
    named = columns.names[choice.columns].tolist()
    later = list[int]()
    if len(named) == 1:
        endpoints = follow_up.Endpoints(columns, reading, aside)  # of the labelled rows
        labels, reading, later, time = follow_up.settle_follow_up(
            endpoints, choice.columns[0], labels, notes
        )
        if time is not None:
            choice = choice._replace(columns=[*choice.columns, time])
    if len(gaps := confounders.rows_with_gaps(columns, reading, notes)):
        labels = labels._replace(frame=labels.frame.drop(gaps).reindex(labels.frame.index))
    columns, labels = labelled_only(columns, labels)
    if columns.table is not table:
        # A row counter has gaps now, and is still one.
        counters = {column: why for column, why in aside.items() if why == Reason.COUNTER}
        aside = set_aside.reasons(columns) | counters
    aside |= dict.fromkeys(later, Reason.AFTER_OUTCOME)
    return columns, labels, choice, aside, replace(reading, target=named if named[1:] else named[0])


def _features(
    columns: Columns, roles: np.ndarray, aside: dict[int, Reason], notes: list[Note]
) -> np.ndarray:
    features = np.flatnonzero(np.isin(roles, FEATURE_ROLES))
    if not len(features):
        why = [*notes, *set_aside_notes(columns, aside)]
        raise DataError(" ".join(["No column is left as a feature.", *map(str, why)]))
    check_table(columns.cells.shape[0], len(features))
    return features


def _settle_design(
    search: DesignSearch, notes: list[Note]
) -> tuple[pd.Series | None, pd.Series | None, Reading]:
    """Find the groups and the order, and give their columns those roles."""
    groups, reading = grouping.settle_groups(search, notes)
    order, reading = series.settle_order(replace(search, reading=reading), groups, notes)
    for name, role in ((reading.order, "order"), (reading.groups, "group")):
        if isinstance(name, str):
            search.roles[search.columns.table.place(name)] = role
    return groups, order, reading


def _screen(
    columns: Columns,
    roles: np.ndarray,
    free: np.ndarray,
    reading: Reading,
    target: Target,
    notes: list[Note],
) -> tuple[dict[int, Reason], bool]:
    """Give the features that would mislead, with the reasons, and whether the rest are counts."""
    features = np.flatnonzero(np.isin(roles, FEATURE_ROLES))
    values = feature_matrix(columns, features, roles)
    nominal = roles[features] == "nominal"
    names = columns.names[features]
    free = free[features]
    reasons = leaks.find_leaks(values, nominal, names, free, target, notes)
    numeric = ~nominal & ~np.isin(np.arange(len(features)), list(reasons))
    clinical = clinical_columns.find_clinical_columns(values, names, numeric)
    holds_counts = abundances.settle_counts(
        values, numeric & ~clinical, reading.counts, target, notes
    )
    if holds_counts:
        reasons |= dict.fromkeys(np.flatnonzero(clinical & free).tolist(), Reason.NO_GENE)
        notes += clinical_columns.kept_anyway(names[clinical & ~free])
    return {int(features[place]): reason for place, reason in reasons.items()}, holds_counts


def cleaned(table: Table, reading: Reading) -> Table:
    """Drop the rows and the numbers that are no data, before any column's type is judged."""
    return without_missing_codes(without_qc(table, reading), reading.missing_codes)


def _check_size(table: Table) -> None:
    n_rows, n_columns = table.cells.shape
    if n_columns < 2:
        raise DataError(
            "The table has one column, but a feature and a target are needed. If it has more, "
            "set the separator."
        )
    if n_rows < 3:
        raise DataError(f"The table has {counted(n_rows, 'row')} of data; at least 3 are needed.")
    check_table(n_rows, 0)


def _summary(table: Table, reading: Reading) -> Note:
    unread = [name for name in table.sheets if name != reading.sheet]
    parts = [f"sheet “{reading.sheet}” (not {listed(unread, 3)})"] if unread else []
    if reading.encoding:
        parts.append(f"{ENCODINGS.get(reading.encoding, reading.encoding)} text")
    if reading.delimiter:
        parts.append(f"separated by {DELIMITERS.get(reading.delimiter, reading.delimiter)}")
    if reading.header_row is not None:
        parts.append(f"header in row {reading.header_row}" if reading.header_row else "no header")
    parts.append(f"samples in {reading.samples_in or 'rows'}")
    targets = reading.target if isinstance(reading.target, list) else [reading.target]
    kind = KINDS[reading.task or "classes"].description
    return Note(f"Reading: {', '.join(parts)}. The target is {listed(targets)}, as {kind}.")
