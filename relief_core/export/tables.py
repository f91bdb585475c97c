"""Tables as CSV and xlsx files. Users' text never becomes a formula."""

import codecs
import io
import re
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
from openpyxl.styles import Font
from pyarrow import csv

from relief_core.runtime.threads import spans, threaded

EXCEL_COLUMNS = 16_384
_TALL_FROM_ROWS = 50_000
EXCEL_ROWS = 1_048_576
_FORMULA = re.compile(r"[=@\t\r]|[+-](?!$|[\d.]+(e[+-]?\d+)?$)")


def csv_bytes(table: pd.DataFrame) -> bytes:
    """With a byte-order mark, without which Excel garbles Chinese."""
    header = [_defused(name) for name in table.columns]
    if len(table) >= _TALL_FROM_ROWS:
        return _tall_csv(table, header)
    table = table.copy()
    for place in np.flatnonzero([dtype.kind == "O" for dtype in table.dtypes]):
        cells = [_defused(value) for value in table.iloc[:, place]]
        table.isetitem(place, pd.Series(cells, table.index, object))  # so that 1 stays 1, not 1.0
    return table.to_csv(index=False, header=header).encode("utf-8-sig")


def _tall_csv(table: pd.DataFrame, header: list[Any]) -> bytes:
    """Arrow is many times faster than pandas, though it puts all text in quotes."""
    columns = []
    for _, column in table.items():
        if column.dtype.kind not in "iuf":
            column = column.astype("str")
            risky = column.str.match(r"[=@\t\r+-]").to_numpy()
            column[risky] = [_defused(text) for text in column[risky]]
        columns.append(pa.array(column))
    whole = pa.table(columns, list(map(str, header)))

    def lines(span: slice) -> pa.Buffer:
        file = pa.BufferOutputStream()
        options = csv.WriteOptions(include_header=not span.start, batch_size=8192)
        csv.write_csv(whole[span], file, options)
        return file.getvalue()

    return b"".join([codecs.BOM_UTF8, *threaded(lines, spans(len(whole), _TALL_FROM_ROWS))])


def _defused(value: Any) -> Any:
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value


def xlsx_bytes(sheets: dict[str, pd.DataFrame]) -> bytes:
    """A table too wide for Excel carries on in further sheets, each with its first column."""
    book = Workbook(write_only=True)
    for title, table in sheets.items():
        for number, part in enumerate(narrow_parts(table, EXCEL_COLUMNS)):
            sheet = book.create_sheet(f"{title} {number + 1}" if number else title)
            sheet.freeze_panes = "B2"
            sheet.sheet_format.defaultColWidth = 22
            sheet.column_dimensions["A"].width = 28
            append_row(sheet, map(str, part.columns), bold=True)
            for row in part.to_numpy(object, na_value=None):
                append_row(sheet, row)
    return saved(book)


def saved(book: Workbook) -> bytes:
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


def narrow_parts(table: pd.DataFrame, most: int) -> Iterator[pd.DataFrame]:
    """Split a table into parts of at most so many columns, each of which begins with its first."""
    for start in range(1, max(2, table.shape[1]), most - 1):
        yield table.iloc[:, [0, *range(start, min(start + most - 1, table.shape[1]))]]


def append_row(sheet: Any, values: Iterable[Any], bold: bool = False) -> None:
    sheet.append([_text_cell(sheet, v, bold) if isinstance(v, str) else v for v in values])


def _text_cell(sheet: Any, text: str, bold: bool) -> Any:
    cell = WriteOnlyCell(sheet, ILLEGAL_CHARACTERS_RE.sub("\ufffd", text))
    cell.data_type = "s"
    if bold:
        cell.font = Font(bold=True)
    return cell
