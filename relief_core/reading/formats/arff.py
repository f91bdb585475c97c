"""Weka's ARFF and KEEL's dialect of it: declarations, and then delimited text."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from relief_core.reading.formats.cells import from_texts, keep_categories
from relief_core.reading.formats.numbers import Kind
from relief_core.reading.formats.sheet import Sheet
from relief_core.reading.formats.text import Text
from relief_core.reading.limits import check_dense
from relief_core.reading.notes import Note
from relief_core.reading.options import Reading
from relief_core.reading.vocabulary import (
    is_background,
    is_event,
    is_follow_up,
    is_outcome,
    names_the_target,
)
from relief_core.runtime.errors import DataError
from relief_core.runtime.wording import counted

_QUOTED = r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*\""""
_BEFORE_COMMENT = re.compile(rf"(?:{_QUOTED}|[^%])*+")
_WORD = re.compile(rf"{_QUOTED}|[^\s,]+")
_FIELD = re.compile(rf"(?:^|,)\s*({_QUOTED}|[^,]*)")
_ATTRIBUTE = re.compile(rf"(?i)@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.+)")
_WEIGHT = re.compile(r"\{\s*[\d.eE+-]+\s*\}")

Line = tuple[int, str]


class _Attribute(NamedTuple):
    name: str
    kind: str  # numeric, nominal, string or date
    zero: str  # what a sparse row means by leaving it out
    values: frozenset[str] = frozenset()  # of a nominal one


def read_arff(text: Text, reading: Reading) -> Sheet:
    """Read the values as they are written. The last column is the target, unless one is named."""
    lines = _lines(text.content)
    attributes, outputs = _declarations(lines)
    weighed = [(number, *_without_weight(line)) for number, line in lines]
    if any(line.startswith("{") for _, line, _ in weighed):
        check_dense(len(weighed), len(attributes))
    zeros = [attribute.zero for attribute in attributes]
    if not weighed:
        raise DataError("The ARFF file has no rows of data. It may be cut short.")
    cells, _ = from_texts((_row(number, line, zeros) for number, line, _ in weighed), ".")
    last, known = cells.text(-1, -1), attributes[-1].values
    if text.data.endswith(last.encode()) and known and last not in {*known, "?", ""}:
        raise DataError(f"The ARFF file seems cut short: it ends in “{last}”, which is undeclared.")
    names, kinds = [each.name for each in attributes], np.array([each.kind for each in attributes])
    keep_categories(cells, kinds == "nominal")
    dates = (kinds == "date") & (cells.kinds > Kind.MISSING)
    cells.kinds[dates], cells.numbers[dates] = Kind.DATE, np.nan
    has_weights = any(has_weight for *_, has_weight in weighed)
    return Sheet(
        cells,
        replace(reading, encoding=text.encoding, samples_in="rows"),
        names,
        targets=tuple(outputs or _usual_target(names)),
        roles={each.name: "nominal" for each in attributes if each.kind == "nominal"},
        notes=(Note("The file's instance weights are not used.", "check"),) if has_weights else (),
    )


def _lines(content: str) -> Iterator[Line]:
    for number, line in enumerate(content.split("\n"), 1):
        if "%" in line and (before := _BEFORE_COMMENT.match(line)):
            line = before[0]
        if line := line.strip(" \t\x1a"):
            yield number, line


def _declarations(lines: Iterator[Line]) -> tuple[list[_Attribute], list[str]]:
    """Take the lines up to @data, and return the attributes and the outputs that KEEL names."""
    attributes: list[_Attribute] = []
    outputs: list[str] = []
    for number, line in lines:
        keyword = line.split()[0].lower() if line.split() else ""
        if keyword == "@data" and attributes:
            return attributes, outputs
        if keyword in ("@output", "@outputs"):
            outputs = _words(line)[1:]
        elif keyword == "@attribute":
            attributes.append(_attribute(number, line))
    raise DataError("The ARFF file lacks its @attribute or @data lines. It may be cut short.")


def _attribute(number: int, line: str) -> _Attribute:
    match = _ATTRIBUTE.match(line)
    if match is None:
        raise DataError(f"The attribute on line {number} needs a name and a type.")
    name, declared = _unquoted(match[1]), match[2]
    if declared.startswith("{"):
        listing = declared.strip("{}")
        values = [_unquoted(field.strip()) for field in _FIELD.findall(listing)]
        values = values if "," in listing else [*_words(listing), *values]
        return _Attribute(name, "nominal", values[0], frozenset(values))
    if declared.lower().startswith("relational"):
        raise DataError(
            f"“{name}” is a relational attribute, with several rows for each sample. Flatten it "
            "in Weka, or save one row for each sample."
        )
    kind = next((k for k in ("string", "date") if declared.lower().startswith(k)), "numeric")
    return _Attribute(name, kind, "0" if kind == "numeric" else "")


def _without_weight(line: str) -> tuple[str, bool]:
    start = line.rfind("{")
    if start > 0 and _WEIGHT.fullmatch(line, start):
        return line[:start].rstrip(", \t"), True
    return line, False


def _row(number: int, line: str, zeros: list[str]) -> list[str]:
    if line.startswith("{"):
        return _sparse_row(number, line, zeros)
    values = _words(line.replace("<null>", "?"))
    # Other programs than Weka leave a missing value empty, or a value with spaces unquoted.
    fields = values if len(values) == len(zeros) else _FIELD.findall(line)
    if len(fields) != len(zeros):
        raise DataError(
            f"Line {number:,} has {counted(len(values), 'value')}, but {len(zeros):,} attributes "
            "are declared. The file may be cut short, or a value may need quotes."
        )
    return values if fields is values else list(map(_unquoted, fields))


def _sparse_row(number: int, line: str, zeros: list[str]) -> list[str]:
    row, words = zeros.copy(), _words(line.strip("{}"))
    places = [int(word) if word.isdecimal() else len(row) for word in words[::2]]
    if not line.endswith("}") or len(words) % 2 or max(places, default=0) >= len(row):
        raise DataError(
            f"Line {number:,} is no sparse row of {len(row):,} attributes, like {{0 1.5, 3 yes}}. "
            "The file may be cut short."
        )
    for place, value in zip(places, words[1::2], strict=True):
        row[place] = value
    return row


def _words(line: str) -> list[str]:
    """Split as Weka does, at any run of commas and white space."""
    if "'" in line or '"' in line:
        return list(map(_unquoted, _WORD.findall(line)))
    return line.replace(",", " ").split()


def _unquoted(word: str) -> str:
    if len(word) > 1 and word[0] == word[-1] in "'\"":
        return re.sub(r"\\(.)", lambda escape: " " if escape[1] in "nrt" else escape[1], word[1:-1])
    return word


def _usual_target(names: list[str]) -> list[str]:
    """Weka takes the last attribute. If another sounds like an outcome, all are weighed."""
    named = list(filter(names_the_target, names))
    has_rival = any(is_event(name) or is_outcome(name) for name in names[:-1])
    is_doubtful = has_rival or is_background(names[-1]) or any(map(is_follow_up, names))
    return named[-1:] or ([] if is_doubtful else names[-1:])
