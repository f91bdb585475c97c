"""Workbooks: Excel's .xlsx, .xlsb and .xls, and OpenDocument's .ods."""

import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice

import numpy as np
import python_calamine as calamine

from relief_core.reading.formats.archives import member
from relief_core.reading.formats.cells import Cells, from_values
from relief_core.reading.formats.libraries import Damaged, damaged_if
from relief_core.reading.formats.sheet import Sheet, chosen_sheet
from relief_core.reading.formats.sparse_xlsx import compacted, sheet_parts
from relief_core.reading.formats.stray_cells import without_far_cells
from relief_core.reading.notes import Note
from relief_core.reading.options import Reading
from relief_core.runtime.errors import DataError

_ROWS_SAMPLED = 60
_EXPORTED_DATA = "Final data"  # in the dashboard's own workbook, beside larger sheets of results
_PROTECTED = "The workbook is password-protected. Remove the password and save a copy."
_NO_RESULT = re.compile(rb'<c r="\w+"( s="\d+")?><f>[^<]*</f>(<v ?/>|<v></v>)?</c>')
_UNCALCULATED = (
    "A column may be missing. Some formulas were saved without their results, and read as empty. "
    "Open the file in Excel or LibreOffice, and save it again."
)

Range = tuple[tuple[int, int], tuple[int, int]]  # the first and the last cell, counted from 0


def read_workbook(content: bytes, reading: Reading, has_merges: bool = True) -> Sheet:
    """Read the wanted sheet, or else the one with the most data."""
    if content.startswith(b"\xd0\xcf") and "EncryptedPackage".encode("utf-16-le") in content:
        raise DataError(_PROTECTED)
    content, rows, columns = compacted(content)
    with _calamine():
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(content))
    visible = {
        about.name: about.visible == calamine.SheetVisibleEnum.Visible
        for about in book.sheets_metadata
        if about.typ == calamine.SheetTypeEnum.WorkSheet
    }
    if not visible:
        raise DataError("The workbook has no sheet of cells.")

    def opened(name: str) -> calamine.CalamineSheet:
        with _calamine():
            return book.get_sheet_by_name(name, load_merged_cells=has_merges)

    sizes, page = dict.fromkeys(visible, 0.0), None
    if reading.sheet is None and _EXPORTED_DATA in sizes:
        sizes[_EXPORTED_DATA] = 1
    elif reading.sheet is None:
        for name, shown in visible.items():
            candidate = opened(name)
            sizes[name] = _size(candidate) * (1 if shown else 1e-6)
            page = candidate if chosen_sheet(sizes, None) == name else page
    name = chosen_sheet(sizes, reading.sheet)
    page = page if page is not None and page.name == name else opened(name)
    cells = from_values(page.iter_rows(preserve_errors=True), reading.decimal, compact=True)
    # calamine starts at the first row, but at the first column that is in use.
    cells = replace(cells, columns=cells.columns + (page.start or (0, 0))[1])
    if rows is not None and columns is not None:
        cells = replace(cells, rows=rows[cells.rows - 1], columns=columns[cells.columns - 1])
    cells, notes = without_far_cells(cells)
    _fill_merged(cells, page.merged_cell_ranges if has_merges else [])
    if _lacks_results(content, cells):
        notes = (*notes, Note(_UNCALCULATED, "limit"))
    return Sheet(cells, replace(reading, sheet=name), sheets=tuple(visible), notes=notes)


def _lacks_results(content: bytes, cells: Cells) -> bool:
    """A program may write formulas without their results, and such cells read as empty."""
    if not (cells.filled.sum(axis=0) < len(cells.rows) / 2).any():
        return False
    return any(_NO_RESULT.search(member(content, name)) for name in sheet_parts(content))


def read_ods(content: bytes, reading: Reading) -> Sheet:
    """Read an OpenDocument workbook, whose merged cells calamine does not report."""
    return read_workbook(content, reading, has_merges=False)


@contextmanager
def _calamine() -> Iterator[None]:
    with damaged_if(calamine.CalamineError, OSError):
        try:
            yield
        except calamine.PasswordError as error:
            raise DataError(_PROTECTED) from error
        except BaseException as error:
            if type(error).__name__ == "PanicException":  # Rust's, which cannot be imported
                raise Damaged(str(error)[:120]) from error
            if str(error).startswith("Cell limit"):
                raise DataError(
                    "A sheet spans more than the limit of 100 million cells. Delete what stands "
                    "far from the table, or save the workbook as .xlsx."
                ) from error
            raise


def _size(page: calamine.CalamineSheet) -> float:
    """Estimate how much data a sheet holds. Prose counts for little."""
    sample = list(islice(page.iter_rows(), _ROWS_SAMPLED))
    rows = [[value for value in row if value != ""] for row in sample]
    amount = sum(
        0.2 if isinstance(v, str) and not v[-1].isdigit() else 1
        for row in rows
        if len(row) > 1
        for v in row
    )
    runs_on = len(sample) == _ROWS_SAMPLED and any(rows[-5:])
    return amount * max(1, runs_on * page.height / _ROWS_SAMPLED)


def _fill_merged(cells: Cells, ranges: list[Range]) -> None:
    """A merged cell stands for all that it covers, unless it is a title alone in its row."""
    beside_others = cells.filled.sum(axis=1) > 1
    for (top, left), (bottom, right) in ranges:
        rows = slice(*np.searchsorted(cells.rows, [top + 1, bottom + 2]))
        columns = slice(*np.searchsorted(cells.columns, [left + 1, right + 2]))
        has_value = top + 1 in cells.rows[rows] and left + 1 in cells.columns[columns]
        if has_value and beside_others[rows.start]:
            for grid in (cells.kinds, cells.numbers, cells.ids):
                grid[rows, columns] = grid[rows.start, columns.start]
