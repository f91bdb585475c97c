"""From bytes to text."""

import re
from contextlib import suppress
from typing import NamedTuple

import charset_normalizer  # chardet 7 takes some Chinese headers in GBK for Windows-1252

from relief_core.reading.formats.libraries import Damaged
from relief_core.reading.limits import MOST_FEATURES, check_grid
from relief_core.runtime.errors import DataError

ENCODINGS = {
    "utf_8": "UTF-8",
    "utf_16": "UTF-16",
    "gb18030": "GBK",
    "cp1252": "Windows-1252",
    "cp950": "Big5",
    "cp932": "Shift-JIS",
}
# Those that are found unaided. With ASCII among them, the library settles for plausible UTF-8.
_DETECTED = ["ascii", "utf_8", "utf_16", "utf_16_le", "gb18030", "cp1252"]
_IN_THE_MENU = {"ascii": "utf_8", "utf_16_le": "utf_16"}
_LINE_WITH_CONTENT = re.compile(rb'[^\s,;|"\0][^\r\n]*')
_LINES_BETWEEN_CHECKS = 100


class Text(NamedTuple):
    data: bytes  # in UTF-8, and every line ends in \n
    encoding: str  # of the file

    @property
    def content(self) -> str:
        return self.data.decode()

    @classmethod
    def of(cls, data: bytes, encoding: str | None) -> "Text":
        _check_size(data)
        if encoding is None and not data.endswith(b"\n"):
            _check_ending(data)
        encoding = encoding or _encoding(data)
        try:
            if encoding != "utf_8" or not data.isascii():  # which spares a large file two copies
                data = data.decode(encoding).lstrip("\ufeff").encode()
        except LookupError:
            raise DataError(f"There is no encoding “{encoding}”.") from None
        except UnicodeError as error:
            raise DataError(
                f"The file is not text in {ENCODINGS.get(encoding, encoding)}, or it is cut "
                "short. Set its encoding, or save it as CSV (UTF-8)."
            ) from error
        if b"\r" in data:
            data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        return cls(data, encoding)


def _encoding(data: bytes) -> str:
    if data.isascii() and b"\0" not in data:
        return "utf_8"
    # A table is no prose: it may look as messy as it likes, and its letters tell no language.
    guesses = charset_normalizer.from_bytes(
        data, cp_isolation=_DETECTED, threshold=100, language_threshold=1
    )
    if not guesses:
        raise DataError(
            "The file is neither text nor in a known format. Save it as CSV (UTF-8), or set its "
            "encoding."
        )
    # Other text is hardly ever valid UTF-8 by chance, so that reading goes first.
    best = min(guesses, key=lambda guess: guess.encoding != "utf_8" or b"\0" in data[:2])
    return _IN_THE_MENU.get(best.encoding, best.encoding)


def _check_ending(data: bytes) -> None:
    """A file that ends inside a UTF-8 character would pass for another encoding."""
    try:
        data.decode()
    except UnicodeDecodeError as error:
        if error.reason == "unexpected end of data" and not data[: error.start].isascii():
            raise Damaged("it ends inside a character") from error


def _check_size(data: bytes) -> None:
    """Refuse what is clearly too large before it is copied. The reader counts exactly later."""
    middle = _LINE_WITH_CONTENT.search(data, data.rfind(b"\n", 0, len(data) // 2) + 1)
    with suppress(DataError):  # a usual file is spared the walk through its lines
        if middle:
            check_grid(len(data) // len(middle[0]), _width(middle[0]))
            return
    narrowest = MOST_FEATURES
    for n_lines, line in enumerate(_LINE_WITH_CONTENT.finditer(data)):
        if n_lines % _LINES_BETWEEN_CHECKS == 0:
            width = _width(line[0])
            check_grid(1, width)
            # A file that declares its columns first has many narrow lines, then a few wide ones.
            narrowest = min(narrowest, width) if n_lines else narrowest
            check_grid(n_lines, narrowest if n_lines else 1)


def _width(line: bytes) -> int:
    line = re.sub(rb'"[^"]*"', b"x", line).rstrip(b"\t;|, \0")
    for separator in (b"\t", b";", b"|", b","):
        if separator in line:
            return line.count(separator) + 1
    return len(line.split(maxsplit=2 * MOST_FEATURES))
