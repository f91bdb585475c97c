"""What a cell's text is: a number in some convention, a gap, a date or plain text."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc


class Kind(IntEnum):
    BLANK = 0
    MISSING = 1
    PLACEHOLDER = 2  # missing among numbers, but a category among text: None, -
    NUMBER = 3
    UNUSABLE = 4  # meant as a number: inf, <0.01
    DATE = 5
    TEXT = 6


class Mark(IntEnum):
    """What a number shows about the decimal sign."""

    NONE = 0
    POINT = 1
    COMMA = 2
    EITHER_POINT = 3  # 1.234
    EITHER_COMMA = 4  # 1,234


PLAIN = r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?"
_LEAD, _POWER = r"[+-]?[1-9]\d{0,2}", r"([eEdD][+-]?\d+)?"
EITHER_POINT = _LEAD + r"\.\d{3}"
_FORMS = {
    Mark.EITHER_COMMA: _LEAD + r",\d{3}",
    Mark.EITHER_POINT: EITHER_POINT,
    Mark.NONE: rf"[+-]?\d+{_POWER}|{_LEAD}([ ']\d{{3}})+",
    Mark.POINT: rf"[+-]?(\d+\.\d*|\.\d+){_POWER}"
    rf"|{_LEAD}((,\d\d)*|([, ']\d{{3}})*)[, ']\d{{3}}(\.\d*)?",
    Mark.COMMA: rf"[+-]?\d*,\d+{_POWER}|{_LEAD}([. ']\d{{3}})+(,\d*)?",
}
_MONTH = "(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_TIME = r"\d\d?:\d\d(:\d\d(\.\d+)?)? ?([AaPp][Mm]|Z|UTC|[+-]\d\d:?\d\d)?"
_DAY = (
    r"\d{4} ?[-/.年] ?\d\d? ?[-/.月] ?\d\d?日?|\d\d?[-/.]\d\d?[-/.](\d\d|\d{4})"
    r"|(19|20)\d\d([-/年]\d\d?月?|[- ]?Q[1-4])|[01]?\d/(19|20)\d\d"
    rf"|{_MONTH}[- ](19|20)\d\d"
    rf"|\d\d?[- ]?{_MONTH}[- ,]*\d{{2,4}}|{_MONTH}\.? \d\d?,? \d{{4}}"
)
_OTHERS = {
    Kind.BLANK: "",
    Kind.MISSING: r"NA|na|(?i:n/a|n\.a\.?|nan|null|<na>)|NaT|\?+|\\N|#[A-Z/0_]{3,}[!?]?|Err:\d+",
    Kind.PLACEHOLDER: r"(?i:none|nil|missing|unknown|n\.?d\.?|na)|[-—–./*_]+"
    "|无|缺失?|未知|未测|不详",
    Kind.UNUSABLE: r"[+-]?((?i:inf|infinity)|∞)|([<>≤≥]=?|\*) ?[\d.,]*\d[.,]?|[\d.,]*\d ?\*",
    Kind.DATE: rf"({_DAY})([ T]{_TIME})?|{_TIME}",
}


class Parsed(NamedTuple):
    """The ambiguous marks are read as decimal signs here."""

    kinds: np.ndarray
    numbers: np.ndarray
    marks: np.ndarray


def matches(texts: pa.Array, pattern: str) -> np.ndarray:
    return pc.match_substring_regex(texts, f"^(?:{pattern})$").to_numpy(zero_copy_only=False)


def parse_plain(texts: pa.Array) -> Parsed:
    """The quick way, for texts that match `PLAIN`."""
    has_point = pc.match_substring(texts, ".").to_numpy(zero_copy_only=False)
    marks = has_point.astype(np.uint8)
    marks[matches(texts, EITHER_POINT)] = Mark.EITHER_POINT
    return Parsed(np.full(len(texts), Kind.NUMBER, np.uint8), _floats(texts), marks)


def parse(texts: pa.Array) -> Parsed:
    texts = pc.utf8_normalize(texts, "NFKC")
    for pattern, plain in (
        (r"[\p{Cf}\x00\x1a]", ""),
        (r"^[−–](\d)", r"-\1"),
        (r"^[↑↓]+ ?(\d)|(\d) ?[↑↓]+$", r"\1\2"),  # a laboratory's flags
        ("’", "'"),
        (r"^'([-\d])", r"\1"),
    ):
        texts = pc.replace_substring_regex(texts, pattern, plain)
    texts, size = pc.utf8_trim_whitespace(texts), len(texts)
    parsed = Parsed(
        np.full(size, Kind.TEXT, np.uint8), np.full(size, np.nan), np.zeros(size, np.uint8)
    )
    waiting = np.arange(size)
    for mark, pattern in _FORMS.items():
        fits = matches(texts.take(waiting), pattern)
        places, waiting = waiting[fits], waiting[~fits]
        comma = mark in (Mark.COMMA, Mark.EITHER_COMMA)
        digits = pc.replace_substring_regex(texts.take(places), "[. ']" if comma else "[, ']", "")
        digits = pc.replace_substring_regex(pc.replace_substring(digits, ",", "."), "[dD]", "e")
        parsed.kinds[places], parsed.numbers[places], parsed.marks[places] = (
            Kind.NUMBER,
            _floats(digits),
            mark,
        )
    for kind, pattern in _OTHERS.items():
        fits = matches(texts.take(waiting), pattern)
        parsed.kinds[waiting[fits]], waiting = kind, waiting[~fits]
    return parsed


def _floats(texts: pa.Array) -> np.ndarray:
    return pc.cast(texts, pa.float64()).to_numpy(zero_copy_only=False)


class AmbiguousNumber(Exception):
    def __init__(self, row: int, column: int) -> None:
        self.row, self.column = row, column


def may_group_thousands(marks: np.ndarray, decimal: str | None) -> bool:
    """In most files 1.234 raises no doubt, as other numbers show a decimal point."""
    seen = set(np.flatnonzero(np.bincount(marks)))
    is_settled = Mark.POINT in seen and Mark.COMMA not in seen and decimal != ","
    return Mark.EITHER_COMMA in seen or (Mark.EITHER_POINT in seen and not is_settled)


def thousands(
    numbers: np.ndarray, marks: np.ndarray, decimal: str | None, delimiter: str | None
) -> np.ndarray:
    """The cells like 1,234 or 1.234 whose mark groups thousands.

    The column's other numbers decide, or else the file's.
    """
    points, commas = marks == Mark.EITHER_POINT.value, marks == Mark.EITHER_COMMA.value
    if decimal is not None:
        return commas if decimal == "." else points
    marked = marks[marks.any(axis=1)]
    lead = (marked == Mark.POINT).sum(axis=0) - (marked == Mark.COMMA).sum(axis=0)
    lead = np.where(lead != 0, lead, lead.sum())
    grouped = commas & (lead > 0) | points & (lead < 0)
    for column in np.flatnonzero((lead == 0) & (points | commas).any(axis=0)):
        either, has_commas = points[:, column] | commas[:, column], commas[:, column].any()
        others = np.abs(numbers[~either, column])
        if not (others >= 100).any() and not (has_commas and (others > 0).sum() > 1):
            are_thousands = has_commas and delimiter != ";"  # one factor, so the same weights
        elif (np.rint(numbers[either, column] * 1000) % 10 == 0).any() and not (
            others % 1 > 0
        ).any():
            are_thousands = True  # who writes 985 for a whole number does not write 1.450 for 1.45
        elif delimiter == ",":
            are_thousands = has_commas
        else:
            raise AmbiguousNumber(int(either.argmax()), int(column))
        grouped[:, column] = either & are_thousands
    return grouped
