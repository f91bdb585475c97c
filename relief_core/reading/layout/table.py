"""From a file to named columns with one row for each sample."""

from collections import Counter
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import compress

import numpy as np
import pandas as pd

from relief_core.reading import vocabulary
from relief_core.reading.formats import read_sheet
from relief_core.reading.formats.cells import Cells, from_texts
from relief_core.reading.formats.sheet import Sheet, Source
from relief_core.reading.layout.blood_pressure import with_pressures_split
from relief_core.reading.layout.column_names import column_names, has_two_rows
from relief_core.reading.layout.declarations import as_declared
from relief_core.reading.layout.grid_parts import GridParts
from relief_core.reading.layout.header import (
    Profile,
    find_header,
    first_sample,
    without_footer,
    without_strays,
)
from relief_core.reading.layout.length import check_width
from relief_core.reading.layout.orientation import orientation
from relief_core.reading.layout.sample_names import id_key
from relief_core.reading.layout.transpose import turned
from relief_core.reading.notes import Note
from relief_core.reading.options import Reading
from relief_core.runtime.errors import DataError
from relief_core.runtime.wording import counted, joined, listed
from relief_core.samples.spelling import canonical, distinct_names, tidy

_NEARLY_FULL = 0.9  # of a typical row's cells; a row of labels has one for nearly every sample


@dataclass(frozen=True, eq=False)
class Table:
    names: list[str]
    cells: Cells
    reading: Reading  # with the layout as it was settled
    notes: list[Note]
    unnamed: np.ndarray  # the columns whose names were made up
    sheets: tuple[str, ...] = ()
    targets: tuple[str, ...] = ()
    roles: dict[str, str] = field(default_factory=dict)
    annotations: pd.DataFrame | None = None  # what the file says of each feature, by its name
    parts: GridParts | None = None  # unless the format leaves no doubt about them
    cut_off: frozenset[str] = frozenset()  # the measurements that a chosen block leaves out

    @cached_property
    def _places(self) -> dict[str, int]:
        return {name: place for place, name in enumerate(self.names)}

    def find(self, name: object) -> int | None:
        """By exact name, or else by one that differs only in case or spaces."""
        if str(name) in self._places:
            return self._places[str(name)]
        key = canonical(str(name))
        return next((i for i, known in enumerate(self.names) if canonical(known) == key), None)

    def place(self, name: object) -> int:
        place = self.find(name)
        if place is None and isinstance(name, int) and -len(self.names) <= name < len(self.names):
            return name % len(self.names)
        if place is None:
            raise DataError(f"The table has no column “{name}”. It has {listed(self.names, 12)}.")
        return place

    def is_annotation(self, column: int) -> bool:
        """Whether it describes the samples from outside the measurements, as a labels file does."""
        name = self.names[column]
        return self.roles.get(name) == "ignored" and name not in self.cut_off

    def with_annotations(self, names: list[str], cells: Cells) -> "Table":
        """Add columns that can take any role, but are no features unless the user says so."""
        every = distinct_names(self.names + names)
        # The new columns have no place in the table's file, so their number there is 0.
        lines = np.append(self.cells.columns, np.zeros(len(names), int))
        return replace(
            self,
            names=every,
            cells=replace(self.cells.beside(cells), columns=lines),
            unnamed=np.append(self.unnamed, np.zeros(len(names), bool)),
            targets=(),
            roles=self.roles | dict.fromkeys(every[len(self.names) :], "ignored"),
        )

    @cached_property
    def has_names(self) -> bool:
        """Whether the file names any of its columns. Those of a labels file do not count."""
        return not self.unnamed[self.cells.columns > 0].all()

    @property
    def is_feature_matrix(self) -> bool:
        """Whether it is a variable such as MATLAB's X. Unlike a sheet, that has no header row."""
        is_variable = self.reading.header_row is None
        return is_variable and vocabulary.is_feature_matrix(str(self.reading.sheet))

    @property
    def line(self) -> str:
        """Whether a sample is a "row" or a "column" of the file."""
        return "column" if self.reading.samples_in == "columns" else "row"

    def where(self, rows: np.ndarray) -> str:
        """The samples' place in the file."""
        return f"{self.line} {joined(self.cells.rows[rows])}"


def read_table(source: Source, reading: Reading) -> Table:
    return lay_out(read_sheet(source, reading))


def lay_out(sheet: Sheet, labels: Table | None = None) -> Table:
    """`labels` helps to tell which way round the sheet is, and is not joined yet."""
    if not sheet.cells.kinds.any():
        raise DataError("The table is empty." + (" Choose another sheet." if sheet.sheets else ""))
    check_width(sheet.cells, sheet.names)
    sheet = as_declared(sheet)
    parts = None
    if sheet.names is None:
        sheet, parts = _lay_out_grid(sheet, labels)
    elif not sheet.upright:
        sheet = _lay_out_named(sheet, labels)
    return _named(sheet, parts)


def _named(sheet: Sheet, parts: GridParts | None) -> Table:
    """Give every column a name of its own, and mark those outside the block."""
    given = [tidy(name) for name in sheet.names or []]
    notes = list(sheet.notes)
    line = "row" if parts and sheet.reading.samples_in == "columns" else "column"
    names = [name or f"{line} {n}" for name, n in zip(given, sheet.cells.columns, strict=True)]
    repeated = [name for name, count in Counter(names).items() if count > 1]
    if repeated:
        notes.append(Note(f"Numbered the columns that share a name: {listed(repeated)}.", "read"))
    names = distinct_names(names)
    roles = sheet.roles
    annotations = sheet.annotations
    unnamed = set(compress(names, (not name or name.startswith("Unnamed: ") for name in given)))
    cut_off = frozenset[str]()
    if parts is not None:
        first, last = parts.edges[:2] if line == "row" else parts.edges[2:]
        lines = sheet.cells.columns
        header = (sheet.reading.header_row or 0) * (line == "row")
        outside = ((lines < first) | (lines > last)) & (lines != header)
        roles = dict.fromkeys(compress(names, outside), "ignored")
        is_measured = (lines > header) & ~sheet.cells.is_text.any(axis=0)
        cut_off = frozenset(compress(names, outside & is_measured))
    if annotations is not None:
        own = names[-len(annotations) :] if parts else distinct_names(map(tidy, annotations.index))
        annotations = annotations.set_axis(own)
    names, cells = with_pressures_split(names, sheet.cells)
    return Table(
        distinct_names(names),
        cells,
        sheet.reading,
        notes,
        np.array([name in unnamed for name in names], bool),
        sheet.sheets,
        sheet.targets,
        roles,
        annotations,
        parts,
        cut_off,
    )


def _lay_out_named(sheet: Sheet, labels: Table | None) -> Sheet:
    """A format that names its columns may still have a feature in each row."""
    names = from_texts([sheet.names or []])[0]
    grid = names.transposed().beside(sheet.cells.transposed()).transposed()
    samples_in, doubts = _orientation(grid, 0, 0, sheet.reading, labels)
    reading = replace(sheet.reading, samples_in=samples_in)
    sheet = replace(sheet, reading=reading, notes=(*sheet.notes, *doubts))
    if samples_in == "rows":
        return sheet
    check_width(grid.transposed())
    return turned(replace(sheet, cells=grid), 0, _label_ids(labels))[0]


def _lay_out_grid(sheet: Sheet, labels: Table | None) -> tuple[Sheet, GridParts | None]:
    cells = sheet.cells.compacted()
    reading = sheet.reading
    notes = list(sheet.notes)
    profile = Profile(cells)
    header, start = _header(profile, reading)
    top = start if header is None else header
    # A row of labels may stand above the samples' names.
    nearly_full = _NEARLY_FULL * profile.typical
    while top and nearly_full > 3 and profile.filled[top - 1] >= nearly_full:
        top -= 1
    cells = _aligned(sheet, cells, header)
    samples_in, doubts = _orientation(cells, top, header, reading, labels)
    notes += doubts
    _check_fields(sheet, cells, header, start, notes)
    if samples_in == "columns" and header is None and reading.header_row is None:
        corner = cells.text(top, 0)  # numbers may name the samples
        header = top if not corner or vocabulary.heads_features(corner) else None
    may_join = reading.header_row is None and reading.joined_header is None and samples_in == "rows"
    if may_join and header is not None and has_two_rows(cells, header, start):
        reading = replace(reading, joined_header=True)
    header_row = 0 if header is None else int(cells.rows[header])
    reading = replace(reading, header_row=header_row, samples_in=samples_in)
    sheet = replace(sheet, cells=cells, reading=reading, notes=tuple(notes))
    if samples_in == "rows":
        return _upright(sheet, profile, header, start)
    check_width(cells.transposed())
    if (
        labels is not None
        and _is_bare(cells, header)
        and not _starts_with_names(cells, reading, labels)
    ):
        names = [f"x{row}" for row in cells.rows]  # as no column is left to hold them
        return replace(sheet, cells=cells.transposed(), names=names), None
    return turned(sheet, header, _label_ids(labels))


def _starts_with_names(cells: Cells, reading: Reading, labels: Table) -> bool:
    """Whether the first column of a turned matrix holds ids or wavelengths, and not a sample."""
    if reading.names_column or reading.block:
        return True
    if labels.cells.shape[0] == cells.shape[1]:
        return False
    first = pd.Series(cells.numbers[:, 0])
    is_sorted = first.is_monotonic_increasing or first.is_monotonic_decreasing
    return first.is_unique and (is_sorted or not (first % 1).any())


def _is_bare(cells: Cells, header: int | None) -> bool:
    """Whether the grid is a matrix of numbers alone, as MATLAB and NumPy write it."""
    return header is None and not cells.is_text.any()


def _upright(
    sheet: Sheet, profile: Profile, header: int | None, start: int
) -> tuple[Sheet, GridParts | None]:
    cells = sheet.cells
    edges = sheet.reading.block
    notes = list(sheet.notes)
    names = [""] * cells.shape[1]
    about = None
    if header is not None:
        is_joined = bool(sheet.reading.joined_header)
        names, about = column_names(profile, cells, header, start, is_joined)
    stop = int(np.searchsorted(cells.rows, edges[1], "right")) if edges else len(cells.rows)
    if skipped := [row for row in range(start) if row != header]:
        what = "What stands above the block is" if edges else "Titles, headings or units are"
        notes.append(Note(f"{what} no sample: row {joined(cells.rows[skipped])}.", "read"))
    heading = None if header is None else cells.take(slice(header, header + 1))
    body = without_strays(cells.take(slice(start, stop)), heading, notes)
    if stop < len(cells.rows):
        notes.append(
            Note(f"Skipped what stands below the block, from row {cells.rows[stop]}.", "read")
        )
    elif not edges:
        body = without_footer(body, notes)
    used = body.filled.any(axis=0) | np.array(list(map(bool, names)))
    body = body.take(columns=used)
    parts = None
    if body.kinds.size:
        columns = np.array(edges[2:]) if edges else body.columns
        parts = GridParts.of(cells, body.rows, columns, names_line=sheet.reading.header_row)
    sheet = replace(sheet, cells=body, names=list(compress(names, used)), notes=tuple(notes))
    return replace(sheet, annotations=about[used] if about is not None and parts else None), parts


def _header(profile: Profile, reading: Reading) -> tuple[int | None, int]:
    """Give the header's row, if there is one, and the first row of data."""
    rows = profile.cells.rows
    chosen = reading.header_row
    if chosen is None:
        header, start = find_header(profile)
    elif chosen == 0:
        header = None
        start = int(np.argmin(profile.sparse))
    elif chosen in rows:
        header = int(np.searchsorted(rows, chosen))
        start = first_sample(profile, header)
    else:
        raise DataError(f"Row {chosen} is empty, so it cannot be the header.")
    if reading.block:
        start = int(np.searchsorted(rows, reading.block[0]))
        if start == len(rows):
            raise DataError(f"The block starts below the table, which ends in row {rows[-1]}.")
        if header is not None and header >= start:
            header = start - 1 if start else None
    return header, start


def _orientation(
    cells: Cells, top: int, header: int | None, reading: Reading, labels: Table | None
) -> tuple[str, list[Note]]:
    if reading.samples_in:
        return reading.samples_in, []
    # Without ids on both sides, only the number of labels can tell.
    if labels is not None and (len(labels.names) == 1 or _is_bare(cells, header)):
        n_labels = labels.cells.shape[0]
        n_rows, n_columns = cells.shape
        fits_rows = 0 <= n_rows - top - n_labels <= 1  # beside a header
        fits_columns = 0 <= n_columns - n_labels <= 2  # beside a name and a description
        if fits_rows != fits_columns:
            return "rows" if fits_rows else "columns", []
    return orientation(cells, top, header, reading.target, _label_ids(labels))


def _label_ids(labels: Table | None) -> set[str]:
    """Whatever in a labels file may be a sample's id."""
    if labels is None or len(labels.names) == 1:
        return set()
    columns = [labels.cells.column_texts(column) for column in range(len(labels.names))]
    known = set(map(id_key, max(columns, key=lambda texts: len(set(texts)))))
    known |= {id_key(text) for texts in columns if len(set(texts)) == len(texts) for text in texts}
    return known - {""}


def _aligned(sheet: Sheet, cells: Cells, header: int | None) -> Cells:
    """R writes no name above the row names, so its header is one field short."""
    if sheet.fields is None or header is None or header + 1 == len(cells.rows):
        return cells
    fields = sheet.fields[cells.rows - 1]
    below = cells.take(slice(header + 1, None))
    is_one_short = (fields[header + 1 :] == fields[header] + 1).all()
    if not is_one_short or cells.columns[-1] <= fields[header]:
        return cells
    row_names = below.column_texts(0)
    has_fractions = (below.numbers[:, 0] % 1 > 0).any()
    if len(set(row_names)) < len(row_names) or has_fractions:
        return cells
    grids = [grid.copy() for grid in (cells.kinds, cells.numbers, cells.ids)]
    for grid in grids:
        grid[header] = np.roll(grid[header], 1)
    return replace(cells, kinds=grids[0], numbers=grids[1], ids=grids[2])


def _check_fields(
    sheet: Sheet, cells: Cells, header: int | None, start: int, notes: list[Note]
) -> None:
    """A line with too many fields has its values under the wrong names."""
    if sheet.fields is None or start >= len(cells.rows):
        return
    fields = sheet.fields[cells.rows[start:] - 1]
    body = cells.take(slice(start, None))
    usual = np.bincount(fields).argmax()
    expected = usual
    if header is not None:
        named = cells.columns[cells.filled[header]].max()
        expected = max(sheet.fields[cells.rows[header] - 1], named)
    if (fields == expected).all():
        return
    has_values = body.is_number.any(axis=1) | (body.filled.sum(axis=1) >= usual)
    overlong = body.filled[:, cells.columns > expected].any(axis=1) & has_values
    if overlong.any():
        row = int(overlong.argmax())
        raise DataError(
            f"Row {body.rows[row]} has {fields[row]} fields where {expected} are expected. A value "
            "may contain the separator: put it in quotes, or set the separator or the header row."
        )
    short = (fields < min(usual, cells.columns[-1])) & has_values
    if short.any():
        text = (
            f"{counted(short.sum(), 'row')} had too few fields, and the last ones were taken "
            f"as missing: row {joined(body.rows[short])}."
        )
        notes.append(Note(text, "check"))
