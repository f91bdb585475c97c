"""From a grid with a feature in each row to a table with a sample in each row."""

from dataclasses import replace

import numpy as np

from relief_core.reading import vocabulary
from relief_core.reading.formats.cells import Cells, from_texts
from relief_core.reading.formats.sheet import Sheet
from relief_core.reading.layout.annotations import annotation_frame
from relief_core.reading.layout.block import Block, find_block, find_corner
from relief_core.reading.layout.grid_parts import GridParts
from relief_core.reading.layout.header import is_total
from relief_core.reading.notes import Note
from relief_core.runtime.errors import DataError
from relief_core.runtime.wording import counted, listed


def turned(sheet: Sheet, header: int | None, label_ids: set[str]) -> tuple[Sheet, GridParts]:
    """Make columns of the sample annotations too, and keep the feature annotations apart."""
    cells = sheet.cells
    reading = sheet.reading
    notes = list(sheet.notes)
    headings = [""] * cells.shape[1] if header is None else cells.row_texts(header)
    rows = _feature_rows(cells, header, reading.block)
    corner = None if header is None else find_corner(cells, header)
    block = find_block(cells.take(rows), headings, corner, reading, label_ids)
    measured = cells.take(columns=block.samples)
    if not reading.block and len(rows) > 3 and is_total(measured.take(rows), len(rows) - 1):
        notes.append(Note(f"Skipped the totals in row {cells.rows[rows[-1]]}.", "read"))
        rows = rows[:-1]
    above = _annotation_rows(measured, header, rows[0])
    heading = [] if header is None else [header]
    lines = np.array([*heading, *above, *rows], int)
    table = measured.take(lines).transposed()

    names = cells.take(lines).column_texts(block.names)
    # Samples that a chosen block leaves out describe neither the other samples nor the features.
    before = cells.take(columns=slice(min(block.samples[0], corner.start if corner else np.inf)))
    cut_off = range(before.shape[1], block.samples[0])
    # A row without a name takes the nearest text to the left of its values.
    for place in np.flatnonzero([not name for name in names[: len(above) + 10]]):
        names[place] = next(filter(None, before.row_texts(lines[place])[::-1]), "")
    in_families = [column for columns in block.families.values() for column in columns]
    taken = [block.names, *block.samples, *in_families, *cut_off]
    about = np.setdiff1d(np.arange(cells.shape[1]), taken)
    about_headings = [headings[column] for column in about]
    annotations = annotation_frame(cells.take(rows, about), about_headings, names[-len(rows) :])
    if len(about):
        kinds = listed(dict.fromkeys(headings[c] or f"column {cells.columns[c]}" for c in about))
        notes.append(
            Note(f"Took {counted(len(about), 'column')} as feature annotations: {kinds}.", "read")
        )
    if len(above):
        kinds = listed(name or "unnamed" for name in names[: -len(rows)][-len(above) :])
        notes.append(
            Note(f"Took {counted(len(above), 'row')} as sample annotations: {kinds}.", "read")
        )
    if header is not None:
        names, table = _with_sample_names(names, table, block, len(above), len(about) > 0)
    if block.family:
        notes.append(_family_note(block))
    parts = GridParts.of(
        cells,
        cells.rows[rows],
        cells.columns[block.samples],
        names_line=int(cells.columns[block.names]),
        annotation_lines=cells.columns[about],
        families=tuple(block.families),
    )
    reading = replace(reading, family=block.family)
    sheet = Sheet(table, reading, names, sheets=sheet.sheets, notes=tuple(notes))
    return replace(sheet, annotations=annotations), parts


def _feature_rows(cells: Cells, header: int | None, edges: list[int] | None) -> np.ndarray:
    rows = np.arange(0 if header is None else header + 1, cells.shape[0])
    if edges:
        rows = rows[(cells.rows[rows] >= edges[0]) & (cells.rows[rows] <= edges[1])]
    else:  # a lone cell at either end is a title or a remark
        full = rows[cells.filled[rows].sum(axis=1) > 1]
        rows = rows[rows <= full.max(initial=-1)]
        if header is None and len(full):
            rows = rows[rows >= full[0]]
    if not len(rows):
        raise DataError("No row holds a feature's measurements. Check the header row.")
    return rows


def _annotation_rows(measured: Cells, header: int | None, first_feature: int) -> list[int]:
    """Those above the first feature that have a value for most of the samples."""
    full = measured.take(slice(first_feature)).filled.mean(axis=1) > 0.5
    return [row for row in np.flatnonzero(full).tolist() if row != header]


def _with_sample_names(
    names: list[str], table: Cells, block: Block, n_above: int, has_annotations: bool
) -> tuple[list[str], Cells]:
    """Make the header the column of sample ids, unless an annotation holds the same values.

    A corner cell such as "gene" describes the features, so that column is named "sample" instead.
    """
    header = table.column_texts(0)
    if any(table.column_texts(column) == header for column in range(1, n_above + 1)):
        return names[1:], table.take(columns=slice(1, None))
    if block.family:
        ids = from_texts([name] for name in block.families[block.family].values())[0]
        joined_up = ids.beside(table.take(columns=slice(1, None)))
        table = replace(joined_up, rows=table.rows, columns=table.columns)
    if not names[0] or has_annotations or vocabulary.heads_features(names[0]):
        names = ["sample", *names[1:]]
    return names, table


def _family_note(block: Block) -> Note:
    others = [family for family in block.families if family != block.family]
    rest = f", and not {listed(others)}" if others else ""
    text = f"The samples are the {len(block.samples)} “{block.family}” columns{rest}."
    return Note(text, "read", methods=f"The values were those of the “{block.family}” columns.")
