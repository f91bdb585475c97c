"""Delimited text."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice

import numpy as np

from relief_core.reading.formats.cells import Cells, from_fields, from_texts
from relief_core.reading.formats.large_text import Expected, Irregular, regular_blocks
from relief_core.reading.formats.row_batches import gather, stack_known
from relief_core.reading.formats.sheet import Sheet
from relief_core.reading.formats.stray_cells import without_far_cells
from relief_core.reading.formats.text import ENCODINGS, Text
from relief_core.reading.limits import check_grid
from relief_core.reading.options import Reading
from relief_core.reading.vocabulary import is_summary
from relief_core.runtime.errors import DataError
from relief_core.runtime.progress import steps_of
from relief_core.runtime.threads import spans
from relief_core.runtime.wording import counted

__all__ = ["DELIMITERS", "ENCODINGS", "Text", "read_delimited", "split"]

# In order of preference.
DELIMITERS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", " ": "spaces"}
_NO_CONTENT = "".join(DELIMITERS) + "\n\0\x1a"
_LINES_SAMPLED, _CHARACTERS_SAMPLED = 40, 2000
_NUMBER = re.compile(r"\s*[+-]?([\d.,']| (?=\d{3}))*\d([eE][+-]?\d+)?\s*")
_ONE_NUMBER = re.compile(r"[+-]?(\d*|\d{1,3}([.,]\d{3})+)([.,]\d+)?([eE][+-]?\d+)?")
_REMARK = re.compile(r"(?i)[#*†]|(notes?|sources?|注|备注|说明) ?[:：]")
_LINE = re.compile(rb"(?m)^.*")
_STATED = re.compile(r' *"?sep=(.)"? *(?:\n|$)')
_QUOTED_LINE = re.compile(r'(?m)^"((?:[^"\n]++|"")*+)"[,;\t ]*$')
_TALL_FROM_LINES = 10_000
_LARGE_FROM_BYTES = 500_000
_FEWEST_EDGE_LINES, _MOST_EDGE_LINES = 8, 100
_LEADING_COLUMNS = 6  # where numbers may be the names of features
_BYTES_AT_ONCE = 2**18
_END = "\0end"
_EVEN_LINES = 0.8  # the share of lines with the usual number of fields


def read_delimited(text: Text, reading: Reading) -> Sheet:
    """Read a grid of cells, with the separator that is set, stated or likeliest."""
    content = _without_line_quotes(text.data)
    end = content.find(b"\n", _content_end(content))
    n_lines = _count_lines(content, end)
    stated = _STATED.match(_start(content))
    delimiter = reading.delimiter or (
        stated[1] if stated else _likeliest_delimiter(_sample(content, end))
    )
    try:
        cells, fields = _read_large(content, end, n_lines, delimiter, reading.decimal)
    except Irregular:
        rows = split(steps_of(_lines(content, end), n_lines), delimiter)
        cells, fields = from_texts(rows, reading.decimal, delimiter, compact=True)
    cells, notes = without_far_cells(cells)
    if end < 0:
        _check_last_line(cells, fields)
    reading = replace(reading, encoding=text.encoding, delimiter=delimiter)
    return Sheet(cells, reading, fields=fields, notes=notes)


def _count_lines(content: bytes, end: int) -> int:
    """Several times as fast as `bytes.count`."""
    data = np.frombuffer(content, np.uint8, count=end)
    parts = spans(len(data), _BYTES_AT_ONCE)
    return 1 + int(sum(np.count_nonzero(data[part] == ord("\n")) for part in parts))


def _start(content: bytes) -> str:
    return content[: _LINES_SAMPLED * _CHARACTERS_SAMPLED].decode(errors="ignore")


def _content_end(content: bytes) -> int:
    """Find where the last value ends, without copying a large file."""
    tail = content[-_CHARACTERS_SAMPLED:]
    kept = len(tail.rstrip(_NO_CONTENT.encode()))
    return len(content) - len(tail) + kept if kept else len(content.rstrip(_NO_CONTENT.encode()))


def _read_large(
    content: bytes, end: int, n_lines: int, delimiter: str, decimal: str | None
) -> tuple[Cells, np.ndarray]:
    """Read the first and last lines as any, for titles and remarks, and the others quickly."""
    n_edge = min(max(n_lines // 25, _FEWEST_EDGE_LINES), _MOST_EDGE_LINES)
    is_tall = n_lines >= _TALL_FROM_LINES
    is_large = is_tall or (len(content) >= _LARGE_FROM_BYTES and n_lines > 3 * n_edge)
    if not is_large or delimiter == " " or not delimiter.isascii():
        raise Irregular
    start = 0
    stop = len(content) if end < 0 else end
    for _ in range(n_edge):
        start = content.index(b"\n", start) + 1
        stop = content.rindex(b"\n", 0, stop)
    try:
        head = list(split(_lines(content, start - 1), delimiter))
        tail = list(split(_lines(content, end, stop + 1), delimiter))
        usual = head[n_edge // 2 :]
        width = len(head[-1])
        check_grid(n_lines, width)
    except DataError as error:  # the general reader knows the line, and counts only the content
        raise Irregular from error
    are_single_lines = len(head) == len(tail) == n_edge
    is_even = {*map(len, usual)} == {width} and max(map(len, head + tail)) == width
    if not (are_single_lines and is_even and 0 < n_lines * width <= len(content)):
        raise Irregular
    expected = Expected.of(usual, decimal)
    expected.has_decimals[:_LEADING_COLUMNS] &= is_tall  # so that a name such as 400.50 stays whole
    body = regular_blocks(content, slice(start, stop + 1), delimiter, expected)
    edges = [gather(rows, typed=False, compact=False) for rows in (head, tail)]
    gathered = stack_known(chain(edges[:1], body, edges[1:]), n_lines, width)
    return from_fields(gathered, decimal, delimiter).compacted(), gathered.lengths


def _without_line_quotes(content: bytes) -> bytes:
    """A spreadsheet that held each line in one cell saves it in quotes, as if it were one value."""
    start = _start(content).split("\n", _LINES_SAMPLED)[:-1]
    start = list(filter(None, start)) or [next(_LINE.finditer(content))[0].decode()]
    quoted = [match[1] for match in map(_QUOTED_LINE.fullmatch, start) if match]
    if len(quoted) <= len(start) / 2 or all(map(_ONE_NUMBER.fullmatch, quoted)):
        return content
    lines = [line.replace('""', '"') for line in quoted]
    delimiter = _likeliest_delimiter(lines)
    rows = _split_lines(lines, delimiter)
    fields = list(chain.from_iterable(rows))
    # One column of labels, such as “Smith, J” or “stage 2 tumour”, keeps its quotes.
    is_wide = delimiter not in ", " or len(fields) > 2 * len(lines)
    are_words = (
        delimiter == " " and sum(map(bool, map(_NUMBER.fullmatch, fields))) < len(fields) / 2
    )
    if not rows or not is_wide or are_words or _n_alike(rows) < _EVEN_LINES * len(lines):
        return content
    return _QUOTED_LINE.sub(lambda match: match[1].replace('""', '"'), content.decode()).encode()


def _lines(content: bytes, end: int, start: int = 0) -> Iterator[str]:
    """Excel's sep= line and Markdown's fences become empty lines, which keeps the numbering."""
    for match in _LINE.finditer(content, start, end if end >= 0 else len(content)):
        line = match[0].decode()
        at_edge = match.start() == 0 or match.end() == match.endpos
        yield "" if at_edge and (line.startswith("```") or _STATED.match(line)) else line


def _sample(content: bytes, end: int) -> list[str]:
    """Return the first line with content, and others from all over the file."""

    def used(start: int = 0) -> Iterator[str]:
        lines = _lines(content, end, start)
        return (line for line in lines if line.strip(_NO_CONTENT) and not line.startswith("# "))

    if next(islice(used(), _TALL_FROM_LINES, None), None):  # too many to count
        places = np.linspace(0, len(content), _LINES_SAMPLED, endpoint=False, dtype=int).tolist()
        starts = (content.rfind(b"\n", 0, place) + 1 for place in places)
        return [line[:_CHARACTERS_SAMPLED] for start in starts for line in islice(used(start), 1)]
    step = max(1, sum(1 for _ in used()) // _LINES_SAMPLED)
    return [line[:_CHARACTERS_SAMPLED] for line in islice(used(), 0, None, step)]


def _check_last_line(cells: Cells, fields: np.ndarray) -> None:
    """Refuse an unended last line that is shorter than those before it."""
    if len(cells.rows) < 4 or tuple(cells.rows[-2:]) != (len(fields) - 1, len(fields)):
        return  # a line that stands apart is a footnote
    usual = min(fields[cells.rows[len(cells.rows) // 2 - 1 : -1] - 1].min(), cells.columns[-1])
    first = cells.text(-1, 0)
    if fields[-1] < usual and not is_summary(first) and not _REMARK.match(first):
        raise DataError(
            f"The file seems cut short: its last line, {len(fields):,}, has "
            f"{counted(fields[-1], 'field')} where the others have {usual:,}, and no line end. "
            "Save or download it again. If that line is a remark, delete it."
        )


def split(lines: Iterable[str], delimiter: str) -> Iterator[list[str]]:
    """Rows of fields. A quote that is never closed would swallow the rest, so it is an error."""
    reader, last_line = _reader(chain(lines, [_END]), delimiter), 0
    try:
        for row in reader:
            if row == [_END]:
                return
            if row and row[-1].rstrip().endswith(_END):
                raise DataError(
                    f"A quote opens on line {last_line + 1} and is never closed. The file may be "
                    "cut short."
                )
            last_line = reader.line_num
            yield row
    except csv.Error as error:
        raise DataError(
            f"A value on line {last_line + 1} is longer than the limit of "
            f"{csv.field_size_limit():,} characters. Look for a quote that is never closed, or "
            "set the separator."
        ) from error


def _reader(lines: Iterable[str], delimiter: str) -> "csv.Reader":  # type: ignore[name-defined]
    if delimiter == " ":
        lines = (line.replace("\t", " ").strip() for line in lines)
    lines = ("" if line.startswith("# ") and line.count('"') % 2 else line + "\n" for line in lines)
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True)


def _likeliest_delimiter(sample: list[str]) -> str:
    """Return the one that splits the most lines, evenly, and into numbers."""
    scores = {}
    for delimiter in DELIMITERS:
        rows = _split_lines(sample, delimiter)
        if len(rows) > len(sample) / 2:
            evenness = _n_alike(rows) / len(rows)
            fields = list(filter(None, chain.from_iterable(rows)))
            numeric = sum(bool(_NUMBER.fullmatch(field)) for field in fields) / max(1, len(fields))
            scores[delimiter] = (len(rows) / len(sample), evenness, numeric)
    if " " in scores and (
        {"\t", ";", "|"} & set(scores)
        or ("," in scores and _commas_part_fields(sample))
        or (scores[" "][1] < _EVEN_LINES and scores[" "][2] < 0.5)
        or (scores[" "][2] <= 0.5 and _are_phrases(sample))
    ):
        del scores[" "]
    return max(scores, key=lambda d: scores[d][0] + scores[d][1] / 4 + scores[d][2], default=",")


def _split_lines(lines: list[str], delimiter: str) -> list[list[str]]:
    """Return the fields of those lines that have several."""
    rows: Iterator[list[str]] = (next(_reader([line], delimiter), []) for line in lines)
    return [row for row in rows if len(row) > 1]


def _n_alike(rows: list[list[str]]) -> int:
    return max(Counter(map(len, rows)).values())


def _commas_part_fields(lines: list[str]) -> bool:
    """Tell whether commas split as evenly as spaces, and stand neither in numbers nor in quotes."""
    by_commas, by_spaces = _split_lines(lines, ","), _split_lines(lines, " ")
    words = [word for word in chain.from_iterable(by_spaces) if "," in word]
    whole = sum(" " in word or bool(_ONE_NUMBER.fullmatch(word)) for word in words)
    return _n_alike(by_commas) >= _n_alike(by_spaces) and whole <= len(words) / 2


def _are_phrases(lines: list[str]) -> bool:
    """Tell one column of repeated phrases, such as “lung cancer”, from a table of words."""
    widths = [len(line.split()) for line in lines]
    usual = Counter(widths).most_common(1)[0][0]
    has_header = widths.count(widths[0]) == len(lines) and lines.count(lines[0]) == 1
    return usual <= 3 and len(set(lines[1:])) <= len(lines) / 2 and not has_header
