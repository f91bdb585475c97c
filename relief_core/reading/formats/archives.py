"""Compressed files, and zip archives of one table."""

import bz2
import gzip
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import PurePosixPath
from typing import Any

from relief_core.reading.formats.libraries import damaged_if
from relief_core.reading.formats.sheet import Source
from relief_core.reading.limits import MOST_UNPACKED_BYTES, check_unpacked
from relief_core.runtime.errors import DataError

ZIP = b"PK\x03\x04"
_COMPRESSIONS: dict[bytes, Callable[[io.BytesIO], Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh\d1AY&SY": bz2.open,
    rb"\xfd7zXZ\x00": lzma.open,
}
_STREAM_ERRORS = (OSError, EOFError, zlib.error, lzma.LZMAError)
_MOST_LAYERS = 3
_NO_TABLE = re.compile(
    r"(?i)__MACOSX/.*|(.*/)?(|\..*|(read.?me|licen[cs]e|index)(\.txt)?|.*\.(names|md|pdf|docx?))"
)


def unpacked(source: Source) -> Source:
    """Return the file inside any compression. A zip of several files is left as it is."""
    for _ in range(_MOST_LAYERS):
        source = _unzipped(_decompressed(source))
    return source


def members(content: bytes) -> list[str]:
    """Return the names in a zip archive, without its folders and its documentation."""
    if not content.startswith(ZIP):
        return []
    with opened_zip(content) as archive:
        return [name for name in archive.namelist() if not _NO_TABLE.fullmatch(name)]


def member(content: bytes, name: str) -> bytes:
    """Return one file of a zip archive."""
    with opened_zip(content) as archive:
        return archive.read(name)


@contextmanager
def opened_zip(content: bytes, n_tables: int = 1) -> Iterator[zipfile.ZipFile]:
    """Open a zip archive, if it is within the limit for so many tables and has no password."""
    errors = (zipfile.BadZipFile, NotImplementedError, ValueError, *_STREAM_ERRORS)
    with damaged_if(*errors), zipfile.ZipFile(io.BytesIO(content)) as archive:
        sizes = [entry.file_size for entry in archive.infolist()]
        check_unpacked(max([sum(sizes) // n_tables, *sizes]))
        if any(entry.flag_bits & 1 for entry in archive.infolist()):
            raise DataError("The zip archive is password-protected. Unpack it first.")
        yield archive


def _decompressed(source: Source) -> Source:
    for start, opened in _COMPRESSIONS.items():
        if re.match(start, source.content):
            with damaged_if(*_STREAM_ERRORS), opened(io.BytesIO(source.content)) as file:
                content = file.read(MOST_UNPACKED_BYTES + 1)
            check_unpacked(len(content))
            return Source(re.sub(r"(?i)\.(gz|bz2|xz)$", "", source.name), content)
    return source


def _unzipped(source: Source) -> Source:
    names = members(source.content)
    if len(names) != 1:
        return source
    return Source(PurePosixPath(names[0]).name, member(source.content, names[0]))
