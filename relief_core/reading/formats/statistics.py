"""The data files of SPSS, Stata and SAS."""

import io
import re
from dataclasses import replace
from itertools import pairwise
from typing import Any

import pandas as pd

from relief_core.reading.formats.archives import member, members
from relief_core.reading.formats.frames import from_frame, labelled
from relief_core.reading.formats.libraries import Damaged, damaged_if
from relief_core.reading.formats.sheet import Sheet, chosen_sheet
from relief_core.reading.limits import MOST_ROWS, check_dense
from relief_core.reading.notes import Note
from relief_core.reading.options import Reading
from relief_core.runtime.errors import DataError
from relief_core.runtime.wording import joined

_TRANSPORT_RECORD = 80
_MEMBER, _MEMBER_NAME = re.compile(rb"HEADER RECORD\*{7}MEMB(ER|V8) "), slice(168, 176)


def read_statistics(
    function: str, content: bytes, reading: Reading, catalog: bytes | None = None
) -> Sheet:
    """Read a file with the function of pyreadstat that has this name."""
    _, about = _call(function, content, reading, metadataonly=True)
    check_dense(about.number_rows or 0, about.number_columns or 0)
    # Some files do not state their number of rows.
    most_rows = 0 if about.number_rows else MOST_ROWS + 1
    frame, about = _call(function, content, reading, row_limit=most_rows)
    label_sets = (_call("read_sas7bcat", catalog, reading)[1] if catalog else about).value_labels
    unused = []
    for name, label_set in about.variable_to_label.items():
        if not (labels := label_sets.get(label_set)):
            continue
        frame[name] = labelled(frame[name], labels, about.variable_measure.get(name) == "nominal")
        if frame[name].dtype.kind in "iuf":
            used = [(code, label) for code, label in labels.items() if (frame[name] == code).any()]
            unused += [f"{code:g} is “{label}” in “{name}”" for code, label in used]
    text = f"Kept as numbers, though some values have labels: {joined(unused)}."
    described = pd.DataFrame({"label": about.column_names_to_labels}, dtype=object).dropna()
    return replace(
        from_frame(frame, replace(reading, samples_in=reading.samples_in or "rows")),
        notes=(Note(text, "check"),) if unused else (),
        annotations=described if len(described) else None,
    )


def read_sas_with_catalog(content: bytes, reading: Reading) -> Sheet:
    """Read a zip of a SAS table and the catalog that holds its value labels."""
    names = members(content)
    tables, catalogs = (
        [name for name in names if name.lower().endswith(end)] for end in (".sas7bdat", ".sas7bcat")
    )
    if len(tables) != 1 or len(catalogs) != 1:
        raise DataError("The zip archive should hold one .sas7bdat file and one .sas7bcat file.")
    table, catalog = member(content, tables[0]), member(content, catalogs[0])
    return read_statistics("read_sas7bdat", table, reading, catalog)


def read_sas_transport(content: bytes, reading: Reading) -> Sheet:
    """Read an .xpt file. It states no number of rows, so only its length shows a cut."""
    if len(content) % _TRANSPORT_RECORD:
        raise Damaged("its last record is incomplete")
    # The library would read on from the first table into the next.
    starts = [found.start() for found in _MEMBER.finditer(content)]
    starts = [start for start in starts if not start % _TRANSPORT_RECORD]
    if len(starts) < 2:
        return read_statistics("read_xport", content, reading)
    parts = [content[start:stop] for start, stop in pairwise([*starts, len(content)])]
    tables = {part[_MEMBER_NAME].decode("latin-1").strip(): part for part in parts}
    name = chosen_sheet({key: len(part) for key, part in tables.items()}, reading.sheet)
    alone = content[: starts[0]] + tables[name]
    sheet = read_statistics("read_xport", alone, replace(reading, sheet=name))
    return replace(sheet, sheets=tuple(tables))


def _call(
    function: str, content: bytes, reading: Reading, **options: Any
) -> tuple[pd.DataFrame, Any]:
    import pyreadstat  # slow to import, and seldom needed

    if reading.encoding and function != "read_por":
        options["encoding"] = reading.encoding.replace("_", "-")
    errors = (pyreadstat.ReadstatError, pyreadstat.PyreadstatError)
    with damaged_if(*errors, ValueError, OverflowError):  # such as impossible dates
        try:
            return getattr(pyreadstat, function)(io.BytesIO(content), **options)
        except UnicodeError as error:
            raise DataError(
                "The file does not say how its text is encoded, and it is not UTF-8. Set its "
                "encoding, such as Windows-1252 or GBK."
            ) from error
