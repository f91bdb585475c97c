"""What the other sheets of a workbook say about the samples and the features."""

import re
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from enum import IntEnum
from functools import cached_property

import numpy as np

from relief_core.reading import vocabulary
from relief_core.reading.formats.sheet import Source
from relief_core.reading.layout.annotations import annotation_frame
from relief_core.reading.layout.sample_names import id_key, matched_ids
from relief_core.reading.layout.table import Table, read_table
from relief_core.reading.notes import Note
from relief_core.reading.options import Reading
from relief_core.runtime.errors import DataError

# To save time, the search stops after so many sheets, leading columns, and columns at each end.
_SHEETS_TRIED = 6
_KEYS_TRIED = 6
_EDGE_COLUMNS = 50

_FEWEST_SUBJECTS = 5  # fewer values are not read as an id
_FEWEST_MATCHES = 3  # as every data set has three samples
_MOST_CLASSES = 20  # in a column of text; numbers count as classes only if there are two


class _Grade(IntEnum):
    """How good a target a table has."""

    NONE = 0
    UNNAMED = 1  # a column of classes
    NAMED = 2  # one whose name says that it is the target


class OtherSheets:
    """The sheets beside a table's own. They are read only if the table lacks something."""

    def __init__(self, source: Source, table: Table) -> None:
        self.source = source
        self.table = table

    @cached_property
    def tables(self) -> list[Table]:
        readable: list[Table] = []
        names = [name for name in self.table.sheets if name != self.table.reading.sheet]
        # The variables of a MATLAB or R file have no header row, and were joined by their format.
        for name in names[:_SHEETS_TRIED] if self.table.reading.header_row else []:
            with suppress(DataError):  # prose and charts make no table
                readable.append(self.read(name))
        return readable

    def read(self, name: str) -> Table:
        return read_table(self.source, Reading(sheet=name, samples_in="rows"))

    def labels(self) -> Table | None:
        """Find a sheet that lists the samples by name, with a better target than the table has."""
        table = self.table
        if len(table.sheets) < 2:
            return None
        own = _best_target(table)
        if own == _Grade.NAMED:
            return None
        ids = {id_key(text) for c in _keys(table) for text in table.cells.column_texts(c)}
        for other in self.tables:
            is_better = _best_target(other) > own
            if is_better and any(self._lists_samples(other, key, ids) for key in _keys(other)):
                return other
        return None

    def _lists_samples(self, other: Table, key: int, ids: set[str]) -> bool:
        """Whether a column of another sheet names the table's rows, or its columns as samples."""
        heading = other.names[key]
        if vocabulary.lists_features(heading):
            return False
        theirs = set(map(id_key, other.cells.column_texts(key))) - {""}
        enough = max(_FEWEST_MATCHES, len(theirs) / 2)
        down, listed = matched_ids(list(ids), list(theirs))
        if len(set(down) & set(listed)) >= enough:
            return True
        # A data dictionary lists the columns too. Unlike a list of samples it includes the first,
        # which in a turned table holds the features' names.
        across = [id_key(name) for name in self.table.names]
        lists_the_first = across[0] in theirs and not vocabulary.is_subject(heading)
        is_dictionary = lists_the_first or vocabulary.lists_variables(heading)
        return len(theirs.intersection(across)) >= enough and not is_dictionary

    def with_subjects(self, table: Table) -> Table:
        """Add the subjects from a sheet that has a row for each sample, if the table has none."""
        if len(table.sheets) < 2 or any(map(vocabulary.is_subject, table.names[:_KEYS_TRIED])):
            return table
        for other in (each for each in self.tables if each.cells.shape[0] == table.cells.shape[0]):
            for key, name in enumerate(other.names[:_KEYS_TRIED]):
                n_subjects = len(set(other.cells.column_texts(key)))
                is_subject = vocabulary.is_subject(name) and vocabulary.is_individual(name)
                if is_subject and _FEWEST_SUBJECTS <= n_subjects < table.cells.shape[0]:
                    text = f"“{name}” was taken from the sheet “{other.reading.sheet}”, row by row."
                    table = table.with_annotations(
                        [name], other.cells.take(columns=np.array([key]))
                    )
                    return replace(table, notes=[*table.notes, Note(text, "read", (name,))])
        return table

    def describing(self, table: Table) -> Table:
        """Add the annotations of a sheet that lists the features, where their names are codes."""
        if table.annotations is not None or not table.sheets:
            return table
        shapes = Counter(re.sub(r"\d+", "0", name) for name in table.names)
        if max(shapes.values()) <= len(table.names) / 2:
            return table
        for other in self.tables:
            for key in range(min(_KEYS_TRIED, len(other.names))):
                listed = other.cells.column_texts(key)
                if len(set(listed) & set(table.names)) <= max(2, len(table.names) / 2):
                    continue
                rest = other.cells.take(columns=np.arange(len(other.names)) != key)
                about = annotation_frame(rest, other.names[:key] + other.names[key + 1 :], listed)
                if about is not None:
                    note = Note(
                        f"The sheet “{other.reading.sheet}” describes the features.", "read"
                    )
                    about = about[~about.index.duplicated()]
                    return replace(table, annotations=about, notes=[*table.notes, note])
        return table


def _best_target(table: Table) -> _Grade:
    if any(map(vocabulary.is_plain_target, table.names)):
        return _Grade.NAMED
    size = len(table.names)
    most_words = min(_MOST_CLASSES, len(table.cells.rows) / 2)
    grades = [_Grade.NONE]
    for column in (c for c in range(size) if min(c, size - 1 - c) < _EDGE_COLUMNS):
        name = table.names[column]
        values = set(table.cells.column_texts(column)) - {""}
        most = most_words if table.cells.is_text[:, column].any() else 2
        if 2 <= len(values) <= most and not vocabulary.is_background(name):
            grades.append(_Grade.NAMED if vocabulary.suggests_a_target(name) else _Grade.UNNAMED)
    return max(grades)


def _keys(table: Table) -> list[int]:
    """The leading columns that may name samples. Two plain row counters would always match."""
    leading = range(min(_KEYS_TRIED, len(table.names)))
    return [
        column
        for column in leading
        if table.cells.is_text[:, column].any() or vocabulary.is_subject(table.names[column])
    ]
