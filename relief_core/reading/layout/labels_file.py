"""Labels from a second file, joined by sample id or else by position."""

from dataclasses import replace

import numpy as np

from relief_core.reading import vocabulary
from relief_core.reading.formats import read_sheet
from relief_core.reading.formats.cells import number_text
from relief_core.reading.formats.numbers import Kind
from relief_core.reading.formats.sheet import Source
from relief_core.reading.layout.sample_names import id_key, matched_ids
from relief_core.reading.layout.table import Table, lay_out
from relief_core.reading.notes import Note
from relief_core.reading.options import Reading
from relief_core.runtime.errors import DataError
from relief_core.runtime.wording import counted, listed

_ID_COLUMNS_TRIED = 20  # leading columns, and as many of text
_MOSTLY_DISTINCT = 0.8  # of the values, as a few ids may be missing or repeat


def read_labels(source: Source, shape: tuple[int, ...]) -> Table:
    """`shape` is that of the cells to be labelled, whichever way round they are."""
    reading = Reading(samples_in="rows")
    sheet = read_sheet(source, reading)
    counts = {*shape, *(size - 1 for size in shape)}  # one row or column may hold names
    n_labels, n_columns = sheet.cells.shape
    if sheet.names and n_columns == 1 and n_labels not in counts:  # another variable may fit
        others = (read_sheet(source, replace(reading, sheet=name)) for name in sheet.sheets)
        sheet = next((other for other in others if other.cells.shape[0] in counts), sheet)
    if sheet.names is None and sheet.cells.filled.any(axis=1).sum() <= 2:  # written across
        sheet = replace(sheet, cells=sheet.cells.transposed(), fields=None)
    return lay_out(sheet)


def with_labels(table: Table, labels: Table) -> Table:
    """The labels file's columns can be targets, but are no features unless the user says so."""
    if labels.is_feature_matrix and len(labels.names) > 1 and not (labels.targets or labels.roles):
        raise DataError("It holds the features. Load it as the table, and the other as the labels.")
    own = _ids(table)
    theirs = _ids(labels) if len(labels.names) > 1 else {}
    ids = {(a, b): matched_ids(own[a], theirs[b]) for a in own for b in theirs}
    n_matched = {pair: len(set(left) & set(right)) for pair, (left, right) in ids.items()}
    pairs = [pair for pair in ids if n_matched[pair] > 1]

    def fitness(pair: tuple[int, int]) -> tuple[bool, float]:
        # Two row counters always match, so they are the last resort.
        are_named = not table.unnamed[pair[0]] and not labels.unnamed[pair[1]]
        return are_named or _is_text(table, pair[0]), n_matched[pair]

    roles = dict(table.roles)
    columns = list(range(len(labels.names)))
    notes = [*table.notes, *(note for note in labels.notes if note.kind in ("check", "limit"))]
    if pairs:
        a, b = max(pairs, key=fitness)
        rows = _join(*ids[a, b], table.cells.column_texts(a), labels, b, notes)
        roles[table.names[a]] = "id"
        columns.remove(b)
    elif own and theirs:
        a = next(iter(own))
        b = next(iter(theirs))
        raise DataError(
            f"No sample ids match. The table has {listed(table.cells.column_texts(a), 3)}; the "
            f"labels file has {listed(labels.cells.column_texts(b), 3)}. Spell them alike, or set "
            "whether the samples are in rows or in columns."
        )
    else:
        rows = _by_position(table, labels, notes)
    added = labels.cells.take(rows.clip(0), columns)  # a list takes a copy
    added.kinds[rows < 0] = Kind.BLANK
    added.numbers[rows < 0] = np.nan
    added.ids[rows < 0] = -1
    names = ["label" if labels.unnamed[column] else labels.names[column] for column in columns]
    return replace(table, notes=notes, roles=roles).with_annotations(names, added)


def _is_text(table: Table, column: int) -> bool:
    return table.cells.take(columns=[column]).is_text.mean() > 0.5


def _ids(table: Table) -> dict[int, list[str]]:
    """The columns that may hold sample ids, in a spelling that does not depend on the format."""
    cells = table.cells
    by_column = {}
    texts = np.flatnonzero(cells.is_text.mean(axis=0) > 0.5)[:_ID_COLUMNS_TRIED]
    for column in sorted({*range(min(_ID_COLUMNS_TRIED, len(table.names))), *texts}):
        numbers = cells.numbers[:, column]
        name = table.names[column]
        ids = [
            id_key(text if np.isnan(number) or number > 1e15 else number_text(number))
            for text, number in zip(cells.column_texts(column), numbers, strict=True)
        ]
        distinct = len(set(ids)) / len(ids)
        whole = not (numbers % 1 > 0).any()
        is_saved_index = table.unnamed[0] and table.has_names
        leading = column == 0 and (len(table.names) <= 3 or is_saved_index)
        is_named = vocabulary.is_id(name) and whole
        may_be_id = column in texts or (leading and whole)
        if is_named or (may_be_id and distinct > _MOSTLY_DISTINCT):
            by_column[int(column)] = ids
    return by_column


def _join(
    own: list[str],
    theirs: list[str],
    spelled: list[str],
    labels: Table,
    column: int,
    notes: list[Note],
) -> np.ndarray:
    """For each sample, its row among the labels, or -1."""
    places: dict[str, int] = {}
    for row, key in enumerate(theirs):
        first = places.setdefault(key, row) if key else row
        if first != row and labels.cells.row_texts(first) != labels.cells.row_texts(row):
            raise DataError(
                f"It lists “{labels.cells.text(row, column)}” twice, differently "
                f"({labels.where(np.array([first, row]))}). Keep one."
            )
    rows = np.array([places.get(key, -1) for key in own])
    text = (
        f"Joined the labels by “{labels.names[column]}”: {counted((rows >= 0).sum(), 'sample')} "
        "matched."
    )
    unused = np.array(labels.cells.column_texts(column), object)[~np.isin(theirs, own)]
    if len(unused):
        text += f" {counted(len(unused), 'label')} had no sample: {listed(unused)}."
    if (rows < 0).any():
        text += (
            f" {counted((rows < 0).sum(), 'sample')} had no label: "
            f"{listed(np.array(spelled)[rows < 0])}."
        )
    notes.append(Note(text, "check" if (rows < 0).any() else "read"))
    return rows


def _by_position(table: Table, labels: Table, notes: list[Note]) -> np.ndarray:
    n_samples = table.cells.shape[0]
    n_labels = labels.cells.shape[0]
    if n_samples != n_labels:
        may_have_header = n_labels == n_samples + 1 and not labels.has_names
        hint = " If its first line is a header, make that a word." if may_have_header else ""
        raise DataError(
            f"The table has {n_samples:,} samples, but the labels file has {n_labels:,} labels and "
            f"there are no ids to join them by. Give one label for each sample, or add ids.{hint}"
        )
    text = "Matched the labels to the samples by position, as there are no ids to join by."
    notes.append(Note(text, "read"))
    return np.arange(n_samples)
