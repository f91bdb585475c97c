"""One reader for each format. The content decides which, since extensions are often wrong."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import PurePath
from typing import Any, Literal, NamedTuple

import pyarrow as pa

from relief_core.reading.formats import archives, expression
from relief_core.reading.formats.arff import read_arff
from relief_core.reading.formats.delimited import read_delimited
from relief_core.reading.formats.excel import read_ods, read_workbook
from relief_core.reading.formats.libraries import Damaged
from relief_core.reading.formats.libsvm import read_libsvm
from relief_core.reading.formats.matlab import read_mat
from relief_core.reading.formats.parquet import read_parquet
from relief_core.reading.formats.r import read_r
from relief_core.reading.formats.sheet import Sheet, Source
from relief_core.reading.formats.statistics import (
    read_sas_transport,
    read_sas_with_catalog,
    read_statistics,
)
from relief_core.reading.formats.text import Text
from relief_core.reading.options import Reading
from relief_core.runtime.errors import DataError
from relief_core.runtime.wording import listed

_AS_CSV = "Save the table as CSV."
_AS_XLSX = "Open it in Excel or LibreOffice, and save it as .xlsx."
_UNPACK = "Unpack it, and load the table inside."
_SETTINGS = "Load the table itself, and give this file to the Upload page as “Saved settings”."


class Format(NamedTuple):
    """A format is known by a pattern in its bytes, the names in its zip archive, or its text."""

    kind: str
    known_by: Literal["bytes", "names", "text"]
    pattern: str
    read: Callable[[Any, Reading], Sheet] | str  # the reader, or advice if there is none
    suffix: str | None = None  # one that no other kind of file has


# The first row that matches is taken.
# fmt: off
FORMATS = (
    Format("an Excel workbook", "names", r"xl/workbook\.(xml|bin)", read_workbook, ".xlsx"),
    Format("an OpenDocument workbook", "names", r"content\.xml", read_ods, ".ods"),
    Format("a SAS file", "names", r"(?i).*\.sas7bcat", read_sas_with_catalog),
    Format("a Word or PowerPoint file", "names", r"(word|ppt)/.*\.xml", _AS_CSV),
    Format("an Apple Numbers file", "names", r".*\.iwa", "Export it to Excel or CSV."),
    Format("an Excel workbook", "bytes", r"\xd0\xcf\x11\xe0", read_workbook),
    Format("a MATLAB file", "bytes", r"MATLAB .*\0", read_mat, ".mat"),
    Format("a Parquet file", "bytes", r"PAR1.*\0", read_parquet, ".parquet"),
    Format("an SPSS file", "bytes", r"\$FL[23]@", partial(read_statistics, "read_sav"), ".sav"),
    Format("an SPSS file", "bytes", r".{40}ASCII SPSS PORT", partial(read_statistics, "read_por")),
    Format("a Stata file", "bytes", r"<stata_dta>|[h-s][\x01\x02]\x01",
           partial(read_statistics, "read_dta")),
    Format("a SAS file", "bytes", r"\0{12}\xc2\xea\x81\x60",
           partial(read_statistics, "read_sas7bdat"), ".sas7bdat"),
    Format("a SAS transport file", "bytes", r"HEADER RECORD\*{7}LIB", read_sas_transport),
    Format("a SAS catalog of labels", "bytes", r"\0{12}\xc2\xea\x81\x63",
           "Put it in a zip with its .sas7bdat file."),
    Format("an R file", "bytes",
           r"RD[XAB][23]\r?\n|[XB]\n\0{0,3}[\x02\x03]|A\r?\n[23](\r?\n\d{6}){2}", read_r, ".rds"),
    # Version 4 has no signature. It starts with five small integers, in either byte order.
    Format("a MATLAB file", "bytes",
           r"(.\0\0\0.{8}[\0\x01]\0{3}[^\0]\0{3}|\0\0[\x03\x04].{9}\0{3}[\0\x01]\0{3}[^\0])[A-Za-z]",
           read_mat),
    Format("a PDF file", "bytes", r"%PDF-", _AS_CSV),
    Format("an image", "bytes", r"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*", _AS_CSV),
    Format("an HDF5 file, such as .h5ad", "bytes", r"\x89HDF", _AS_CSV),
    Format("a Feather file", "bytes", r"ARROW1\0|FEA1\0", "Save the table as Parquet or CSV."),
    Format("a NumPy array or a pickle", "bytes", r"\x93NUMPY|\x80[\x02-\x05]", _AS_CSV),
    Format("a database", "bytes", r"SQLite format 3|\0\x01\0\0Standard (Jet|ACE)", _AS_CSV),
    Format("a 7z, RAR, tar or Zstandard archive", "bytes",
           r"7z\xbc\xaf|Rar!\x1a|.{257}ustar[\0 ]|\(\xb5/\xfd", _UNPACK),
    Format("an ARFF file", "text", r"(?i)(\s*%.*\n)*+\s*@relation\s", read_arff),
    Format("a GenePattern matrix", "text", r"#1\.[23]\s*?\n[ \t]*\d+([ \t]+\d+){1,3}[ \t]*\n",
           expression.read_gct),
    Format("a GenePattern matrix without its sizes", "text", r"#1\.[23]\s",
           "Its second line must give the numbers of genes and samples."),
    Format("a GenePattern class file", "text", r"\d+\s+\d+\s+1\s*\n\s*#|#numeric\s*\n\s*\S",
           expression.read_cls),
    Format("a GEO series matrix", "text", r"!(Series|Sample)_", expression.read_geo),
    Format("a LIBSVM file", "text",
           r"(\s*#.*\n|[-+\d.]+ *\n){0,99}+\s*[-+\d.,e]+([ \t]+(qid|\d+):[-+\d.eE]+)++\s*?[#\n]",
           read_libsvm),
    Format("a file of saved settings", "text", r'\s*\{[^\0]*"format":\s*"relief-lab-settings"',
           _SETTINGS),
    Format("a JSON file", "text", r'\s*(\{\s*"[^"]*"\s*:|\[\s*[\[{])', _AS_CSV),
    Format("a web page (HTML)", "text",
           r"(?i)\s*(<(!doctype html|html|head|meta|body|table|style|div)\b|MIME-Version:)",
           "If Excel shows the table in it, save that as .xlsx; otherwise download it again."),
    Format("an Excel 2003 XML spreadsheet", "text",
           r"(?s)\s*<.{0,2000}urn:schemas-microsoft-com:office:spreadsheet", _AS_XLSX),
    Format("an XML file", "text", r"\s*<\?xml", _AS_CSV),
    Format("a rich text (RTF) file", "text", r"\{\\rtf", _AS_CSV),
    Format("a Git LFS pointer", "text", r"version https://git-lfs", "Download the file itself."),
    Format("a table", "text", r"", read_delimited),
)
# fmt: on


def read_sheet(source: Source, reading: Reading) -> Sheet:
    """Read a file of any format as a grid of cells."""
    kind = "a table"
    try:
        name, content = archives.unpacked(source)
        if not content or content.isspace():
            raise DataError(f"“{name}” is empty.")
        file_format, data = _recognised(name, content, reading.encoding)
        kind = file_format.kind
        if isinstance(file_format.read, str):
            raise DataError(
                f"“{name}” is {kind}, which cannot be read as a table. {file_format.read}"
            )
        sheet = file_format.read(data, reading)
        pa.default_memory_pool().release_unused()  # Arrow would keep what NumPy needs next
        return sheet
    except Damaged as error:
        raise DataError(
            f"“{source.name}” cannot be read as {kind}: it may be damaged or cut short "
            f"({error}). Save or download it again."
        ) from error


def _recognised(name: str, content: bytes, encoding: str | None) -> tuple[Format, bytes | Text]:
    """Return the file's format, and what its reader takes."""
    names, start = archives.members(content), content[:4096].decode("latin-1")
    for each in FORMATS:
        if each.known_by == "names" and any(re.fullmatch(each.pattern, part) for part in names):
            return each, content
        if each.known_by == "bytes" and re.match(each.pattern, start, re.DOTALL):
            return each, content
    if content.startswith(archives.ZIP):
        holds = listed(names) or "no table"
        raise DataError(f"“{name}” is a zip archive of {holds}. Unpack it, and load one table.")
    for each in FORMATS:
        if each.suffix == PurePath(name).suffix.lower():
            raise DataError(
                f"“{name}” is not {each.kind}, despite its name. If it holds text, rename it to "
                "end in .csv; otherwise save it again."
            )
    text = Text.of(content, encoding)
    textual = (each for each in FORMATS if each.known_by == "text")
    return next(each for each in textual if re.match(each.pattern.encode(), text.data)), text
