"""From the user's files to one table: the measurements, joined with whatever labels them."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from relief_core.reading import vocabulary
from relief_core.reading.formats import read_sheet
from relief_core.reading.formats.cells import from_texts
from relief_core.reading.formats.sheet import Sheet, Source
from relief_core.reading.layout.labels_file import read_labels, with_labels
from relief_core.reading.layout.long_format import check_not_long
from relief_core.reading.layout.other_sheets import OtherSheets
from relief_core.reading.layout.sample_names import classes_in
from relief_core.reading.layout.table import Table, lay_out
from relief_core.reading.notes import Note, Remedy
from relief_core.reading.options import Reading
from relief_core.runtime.errors import DataError

LABELS_AT_FAULT = "The labels file"  # starts every message about it
_FROM_NAMES = "class"


def open_table(source: Source, labels: Source | None, reading: Reading) -> Table:
    sheet = read_sheet(source, reading)
    known = None
    if labels is not None:
        with _blaming(labels):
            known = read_labels(labels, sheet.cells.shape)
        sheet = _facing_the_labels(source, sheet, reading, known.cells.shape[0])
    table = lay_out(sheet, known)
    if not table.cells.kinds.size:  # no fault of the labels
        return table
    check_not_long(table, reading)
    others = OtherSheets(source, table)
    if labels is not None and known is not None:
        with _blaming(labels):
            return others.describing(with_labels(table, known))
    if isinstance(reading.labels_sheet, str):
        known = others.read(reading.labels_sheet)
    elif reading.labels_sheet is None:
        known = others.labels()
    if known is None:
        return others.describing(others.with_subjects(_with_classes_from_names(table)))
    name = str(known.reading.sheet)
    undo = Remedy("Do not use it", reading={"labels_sheet": False})
    note = Note(f"The sheet “{name}” holds the labels.", "read", remedy=undo)
    table = lay_out(sheet, known)
    settled = replace(table.reading, labels_sheet=name)
    table = replace(table, reading=settled, notes=[*table.notes, note])
    return others.describing(with_labels(table, known))


def _facing_the_labels(source: Source, sheet: Sheet, reading: Reading, n_labels: int) -> Sheet:
    """Turn a MATLAB or R matrix, which has no headings, if only its columns fit the labels."""
    is_matrix = sheet.upright and bool(sheet.sheets)
    if not is_matrix or reading.samples_in or sheet.cells.shape[0] == n_labels:
        return sheet
    turned = read_sheet(source, replace(reading, samples_in="columns"))
    return turned if turned.cells.shape[0] == n_labels else sheet


@contextmanager
def _blaming(labels: Source) -> Iterator[None]:
    try:
        yield
    except DataError as error:
        raise DataError(f"{LABELS_AT_FAULT} “{labels.name}” cannot be used. {error}") from error


def _with_classes_from_names(table: Table) -> Table:
    """Where samples are in columns and no row labels them, Tumour_1 is of the class Tumour."""
    cells = table.cells
    if table.reading.samples_in != "columns" or not cells.is_text[:, 0].all():
        return table
    ids = cells.column_texts(0)
    words = (cells.is_text.mean(axis=0) > 0.5).nonzero()[0][1:]
    has_labels = any(not vocabulary.is_background(table.names[column]) for column in words)
    if has_labels or any(map(vocabulary.names_the_target, table.names)):
        return table
    if len(set(ids)) < len(ids) or (named := classes_in(ids)) is None:
        return table
    text = "No row holds labels, so the sample names gave the classes."
    note = Note(text, "check", methods="The classes were taken from the samples' names.")
    classes = from_texts([name] for name in named)[0]
    return replace(table.with_annotations([_FROM_NAMES], classes), notes=[*table.notes, note])
