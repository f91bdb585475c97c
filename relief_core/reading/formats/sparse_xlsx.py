"""An xlsx workbook without its empty rows and columns.

calamine holds a sheet as one rectangle, so a lone space in cell XFD1 would cost gigabytes.
"""

import io
import re
import zipfile
from typing import NamedTuple

import numpy as np

from relief_core.reading.formats.archives import member, members, opened_zip
from relief_core.reading.formats.stray_cells import letters

_SHEET = re.compile(r"xl/worksheets/[^/]+\.xml")
_ADDRESS = re.compile(rb' r="([A-Z]{1,3})(\d{1,7})"')
_SPARE_CELLS = 1_000_000


class Compacted(NamedTuple):
    content: bytes
    rows: np.ndarray | None = None  # the numbers that they had, if any cell was moved
    columns: np.ndarray | None = None


def compacted(content: bytes) -> Compacted:
    """Move the cells together if a sheet is mostly empty. Other workbooks stay as they are."""
    sheets = sheet_parts(content)
    if not any(_is_mostly_empty(member(content, name)) for name in sheets):
        return Compacted(content)
    used_rows, used_columns = set(), set()
    for name in sheets:
        for address in _ADDRESS.finditer(member(content, name)):
            used_columns.add(address[1])
            used_rows.add(address[2])
    rows, columns = sorted(used_rows, key=int), sorted(used_columns, key=_column_number)
    moved = {old: b"%d" % new for new, old in enumerate(rows, 1)}
    moved |= {old: letters(new).encode() for new, old in enumerate(columns, 1)}
    file = io.BytesIO()
    with opened_zip(content) as original:
        names = dict.fromkeys(original.namelist())
    with zipfile.ZipFile(file, "w") as archive:
        for name in names:
            part = member(content, name)
            if name in sheets:
                part = _ADDRESS.sub(lambda old: b' r="%s%s"' % (moved[old[1]], moved[old[2]]), part)
            archive.writestr(name, part)
    return Compacted(
        file.getvalue(), np.array([*map(int, rows)]), np.array([*map(_column_number, columns)])
    )


def sheet_parts(content: bytes) -> list[str]:
    return list(filter(_SHEET.fullmatch, members(content)))


def _is_mostly_empty(xml: bytes) -> bool:
    """Compare the number of cells with the rectangle that the last cells of the rows span."""
    height = width = start = 0
    for end in re.finditer(rb"</(\w+:)?row>", xml):
        if last := _ADDRESS.match(xml, max(0, xml.rfind(b' r="', start, end.start()))):
            height, width = max(height, int(last[2])), max(width, _column_number(last[1]))
        start = end.end()
    return height * width > _SPARE_CELLS + 4 * xml.count(b' r="')


def _column_number(name: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(name[::-1]))
