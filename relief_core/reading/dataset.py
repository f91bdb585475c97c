"""`load_dataset`: from a file to features, a target, and notes on what was decided."""

import traceback
import warnings
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any
from weakref import WeakSet

import numpy as np
import pandas as pd

from relief_core.reading.columns import (
    audit,
    batches,
    extraction,
    follow_up,
    grouping,
    series,
    set_aside,
)
from relief_core.reading.columns.abundances import find_counts
from relief_core.reading.columns.interpretation import Interpretation
from relief_core.reading.columns.leaks import find_leaks
from relief_core.reading.columns.likeness import Probe
from relief_core.reading.columns.missing_codes import without_missing_codes
from relief_core.reading.columns.other_outcomes import ask_about_outcomes
from relief_core.reading.columns.outcome import (
    as_y,
    checked_target,
    labelled_only,
    read_target,
)
from relief_core.reading.columns.set_aside import Reason, set_aside_notes
from relief_core.reading.columns.target_choice import TargetChoice, choose_target
from relief_core.reading.columns.values import Columns
from relief_core.reading.formats.delimited import DELIMITERS, ENCODINGS
from relief_core.reading.formats.sheet import Source
from relief_core.reading.layout.annotations import units_of
from relief_core.reading.layout.opening import open_table
from relief_core.reading.layout.qc_samples import without_qc
from relief_core.reading.layout.table import Table
from relief_core.reading.limits import check_table
from relief_core.reading.notes import Kind, Note, as_arguments, how_to_answer
from relief_core.reading.options import Reading
from relief_core.runtime.errors import DataError
from relief_core.runtime.summary import Summarised, Summary
from relief_core.runtime.wording import counted, listed
from relief_core.samples.study import Study
from relief_core.samples.targets import KINDS, as_target


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Dataset(Summarised, Study):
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
        Those of the notes that ask what only you can know. Each has its `answers`, of which the
        first is assumed. An answer's `reading` holds the options of `load_dataset` that give it.
    possible_targets : tuple of str
        Up to five columns, the best first, if none was clearly the target.
    """

    notes: list[Note]
    ids: pd.Series
    places: pd.Series  # of the samples in the file, from 0, counting any that were left out
    roles: pd.Series  # of every column of the table
    reading: Reading  # with every choice filled in, the assumed answers too
    others: pd.DataFrame  # the columns that are neither features nor the target
    annotations: pd.DataFrame | None = None
    possible_targets: tuple[str, ...] = ()  # if none was clearly best; the one taken is first
    has_likely_target: bool = True  # False if no column looked like an outcome
    set_aside: dict[str, str] = field(default_factory=dict)  # by column: why, to follow "it"
    loaded_from: tuple[Any, Any, Reading] | None = None  # the file, its labels and the options

    def summary(self) -> Summary:
        size = f"{counted(len(self.X), 'sample')} × {counted(self.X.shape[1], 'feature')}."
        name = pd.DataFrame(self.y[:0]).columns[0]
        lines = [f"{size} {as_target(self.y, self.task, True).sentence(name)}"]
        design = {"Groups": self.groups, "Order": self.order, "Covariates": self.covariates}
        for part, columns in design.items():
            if columns is not None:
                lines.append(f"{part}: {listed(pd.DataFrame(columns))}.")
        lines += [how_to_answer(note, as_arguments) for note in self.questions]
        lines.append(f"See .notes for {counted(len(self.notes), 'note')} on the reading. X begins:")
        return Summary("\n".join(lines), self.X.iloc[:3, :5])

    @property
    def questions(self) -> list[Note]:
        return [note for note in self.notes if note.is_open]

    @property
    def left_out(self) -> dict[str, int]:
        """By the reason, which completes “they …”: how many samples of the file are not used."""
        counts = (note.left_out for note in self.notes if note.left_out)
        return {reason: count for count, reason in counts if count}

    @property
    def units(self) -> dict[str, str]:
        """By feature, where the file has a row of units."""
        return units_of(self.annotations)

    @property
    def missing_codes(self) -> list[float]:
        """The numbers that were read as missing."""
        return [code for note in self.notes for code in note.codes]

    def notes_of(self, kind: Kind) -> list[Note]:
        return [note for note in self.notes if note.kind == kind]

    def warn_of_doubts(self) -> None:
        asked = [how_to_answer(note, as_arguments) for note in self.notes_of("design question")]
        if asked and self not in _WARNED_OF:
            _WARNED_OF.add(self)
            own_frames = sum("relief_core" in each.filename for each in traceback.extract_stack())
            text = " ".join([*asked, "Pass your answer to load_dataset."])
            warnings.warn(text, stacklevel=own_frames + 1)


_WARNED_OF: WeakSet[Dataset] = WeakSet()  # each data set warns only once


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
    file, labels_file = opened(source), None if labels is None else opened(labels)
    data = build_dataset(open_table(file, labels_file, reading), reading, is_test)
    return replace(data, loaded_from=(_kept(source, file), _kept(labels, labels_file), reading))


def _kept(given: Any, file: Source | None) -> Path | Source | None:
    """A path is kept in place of the file's content, which would double the table's memory."""
    return Path(given).expanduser().absolute() if isinstance(given, str | Path) else file


def opened(file: Any) -> Source:
    try:
        return Source.of(file)
    except OSError as error:
        raise DataError(f"“{error.filename}” cannot be opened: {error.strerror}.") from error


def build_dataset(table: Table, reading: Reading, is_test: bool = False) -> Dataset:
    """Give each column its role. A table that only tests a model may hold one class.

    Each step may use what those before it have found.
    """
    _check_size(table)
    wishes = _with_design_as_options(reading)
    known, y, choice = _find_target(Columns(cleaned(table, wishes)), wishes, is_test)
    if wishes.drop_duplicates:
        y = _drop_duplicates(known, y)
    grouping.find_subjects(known)
    batches.find_batches(known)
    ask_about_outcomes(known, find_leaks(known))
    find_counts(known)
    copies = audit.first_copies(known.values(_features(known)), known.target.matrix)
    probe = Probe(known)
    grouping.find_groups(known, probe)
    grouping.settle_units(known, probe, copies)
    if not series.find_order(known, probe):  # neighbours in time are near copies too
        grouping.ask_about_near_copies(known)
    places = np.searchsorted(table.cells.rows, known.columns.cells.rows)
    return _assembled(known, y, choice, copies, places)


def _with_design_as_options(reading: Reading) -> Reading:
    """The roles "group" and "order" are another way to set those options."""
    for role, option in (("group", "groups"), ("order", "order")):
        names = [name for name, own in reading.roles.items() if own == role]
        chosen = getattr(reading, option)
        names = list(dict.fromkeys([*names, chosen] if isinstance(chosen, str) else names))
        if len(names) > 1:
            raise DataError(f"Only one column can be the {role}, not {listed(names)}.")
        if names and chosen is None:
            roles = {name: own for name, own in reading.roles.items() if own != role}
            reading = replace(reading, roles=roles, **{option: names[0]})
    return reading


def _find_target(
    columns: Columns, wishes: Reading, is_test: bool
) -> tuple[Interpretation, pd.Series | pd.DataFrame, TargetChoice]:
    """Find the target, keep the rows that can be used, and set aside what is plainly no feature."""
    table = columns.table
    notes = list(table.notes)
    aside = set_aside.reasons(columns)
    choice = choose_target(follow_up.Endpoints(columns, wishes, aside), aside, notes)
    columns, labels = labelled_only(columns, read_target(columns, choice.columns, wishes, notes))
    named = columns.names[choice.columns].tolist()
    reading = wishes
    later = []
    if len(named) == 1:
        endpoints = follow_up.Endpoints(columns, wishes, aside)  # of the labelled rows
        labels, reading = follow_up.settle_follow_up(endpoints, choice.columns[0], labels, notes)
        later = follow_up.Endpoints(columns, reading, aside).later(choice.columns[0])
    gaps = batches.rows_with_gaps(columns, wishes, notes)
    labels = labels._replace(frame=labels.frame.drop(gaps).reindex(labels.frame.index))
    columns, labels = labelled_only(columns, labels)
    if columns.table is not table:
        # A row counter has gaps now, and is still one.
        counters = {column: why for column, why in aside.items() if why == Reason.COUNTER}
        aside = set_aside.reasons(columns) | counters
    aside |= dict.fromkeys(later, Reason.AFTER_OUTCOME)
    y = as_y(labels)
    target = checked_target(y, labels.task, is_test)
    reading = replace(reading, target=named if named[1:] else named[0], task=target.task)
    target_columns = list(map(table.place, labels.frame))
    return Interpretation(columns, target, target_columns, wishes, reading, aside, notes), y, choice


def _drop_duplicates(known: Interpretation, y: Any) -> Any:
    copies = audit.first_copies(known.values(_features(known)), known.target.matrix)
    firsts = np.unique(copies)
    if n_dropped := len(copies) - len(firsts):
        text = f"Dropped {counted(n_dropped, 'duplicate row')}, as chosen."
        known.notes.append(Note(text, "read", left_out=(n_dropped, "repeated an earlier row")))
        known.columns = known.columns.take(firsts)
        known.target = known.target.take(firsts)
    return y.iloc[firsts].reset_index(drop=True)


def _assembled(
    known: Interpretation, y: Any, choice: TargetChoice, copies: np.ndarray, places: np.ndarray
) -> Dataset:
    columns = known.columns
    table = columns.table
    roles = known.roles
    reading = _whole(known.reading, table)
    features = _features(known)
    values = known.values(features)
    nominal = roles[features] == "nominal"
    free = ~known.chosen
    aside = _set_aside(known)
    notes = [
        _summary(table, reading),
        *known.notes,
        *set_aside_notes(columns, aside),
        *columns.notes(features[~nominal], features[nominal & free[features]]),
        *audit.audit_columns(values, nominal, columns.names[features], bool(reading.counts)),
        *audit.audit_rows(copies, table.where(np.flatnonzero(copies != np.arange(len(copies))))),
        *audit.audit_classes(known.target),
    ]
    X = extraction.feature_frame(columns, features, values, nominal)
    return Dataset(
        X=X,
        y=y,
        task=known.target.task,
        groups=known.units if reading.groups else None,
        order=series.chosen_order(known),
        covariates=extraction.covariate_frame(columns, roles),
        holds_counts=bool(reading.counts),
        notes=notes,
        ids=extraction.sample_ids(columns, roles),
        places=pd.Series(places),
        roles=pd.Series(roles, index=columns.names, name="role"),
        reading=reading,
        possible_targets=choice.possible,
        has_likely_target=choice.is_like_an_outcome,
        set_aside={columns.names[column]: why.value for column, why in aside.items()},
        others=extraction.other_columns(columns, roles),
        annotations=None if table.annotations is None else table.annotations.reindex(X.columns),
    )


def _whole(reading: Reading, table: Table) -> Reading:
    """Write out the layout, and that there are no groups, order or counts where there are none."""
    return replace(
        reading,
        **table.reading.layout.choices,
        groups=reading.groups or False,
        order=reading.order or False,
        counts=bool(reading.counts),
    )


def _set_aside(known: Interpretation) -> dict[int, Reason]:
    is_aside = ~known.chosen & np.isin(known.roles, ["ignored", "id", "group"])
    return {
        column: why
        for column, why in known.aside.items()
        if is_aside[column] and (known.roles[column] != "group" or why == Reason.IDENTIFIER)
    }


def _features(known: Interpretation) -> np.ndarray:
    features = known.features
    if not len(features):
        why = [*known.notes, *set_aside_notes(known.columns, _set_aside(known))]
        raise DataError(" ".join(["No column is left as a feature.", *map(str, why)]))
    check_table(known.columns.cells.shape[0], len(features))
    return features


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
    return Note(f"Reading: {', '.join(parts)}. The target is {listed(targets)}, as {kind}.", "read")
