"""The choices that turn a file into a data set."""

from dataclasses import dataclass, field, fields, replace
from math import inf
from numbers import Real
from typing import Any

from relief_core.runtime.errors import DataError
from relief_core.samples.targets import KINDS

FEATURE_ROLES = ("numeric", "nominal")
ROLES = (*FEATURE_ROLES, "covariate", "ignored", "target", "group", "order", "id")
ORIENTATIONS = ("rows", "columns")
BLOCK_OPTIONS = ("block", "family", "names_column")
LAYOUT_OPTIONS = (
    *("sheet", "labels_sheet", "header_row", "samples_in", "encoding", "delimiter", "decimal"),
    *BLOCK_OPTIONS,
)


@dataclass(frozen=True)
class Reading:
    """None leaves a choice to the reader. docs/input.md describes each."""

    sheet: str | int | None = None
    header_row: int | None = None  # as a spreadsheet counts; 0 is no header
    samples_in: str | None = None
    encoding: str | None = None
    delimiter: str | None = None
    decimal: str | None = None
    target: str | int | list[str] | None = None
    task: str | None = None
    roles: dict[str, str] = field(default_factory=dict)
    classes: dict[Any, Any] = field(default_factory=dict)  # old name: new one; None leaves it out
    groups: str | bool | None = None  # a column, or False for none
    group_separator: str | None = None  # the group is what stands before its last occurrence
    drop_duplicates: bool = False
    labels_sheet: str | bool | None = None  # a sheet of the same workbook, or False for none
    block: list[int] | None = None  # the measurements' first and last row, first and last column
    family: str | None = None  # the columns that are the samples, such as "LFQ intensity"
    names_column: int | None = None  # of the features' names, where the samples are in columns
    counts: bool | None = None  # whether the features are sequencing counts
    missing_codes: list[float] | None = None  # numbers that stand for a missing value
    keep_qc: bool = False  # whether QC, pool and blank injections count as samples
    follow_up: str | None = None  # the column with the time to the event or to censoring
    event: str | None = None  # the class that had the event
    event_by: float | None = None  # makes the target "had the event by this time"
    group_parts: list[int] | None = None  # the runs of letters or digits in an id, counted from 1
    order: str | bool | None = None  # the column with the dates of a series, or False for none

    def __post_init__(self) -> None:
        valid = {
            "sheet": isinstance(self.sheet, str | int | None),
            "header_row": isinstance(self.header_row, int | None) and (self.header_row or 0) >= 0,
            "samples_in": self.samples_in in (None, *ORIENTATIONS),
            "encoding": isinstance(self.encoding, str | None),
            "delimiter": isinstance(self.delimiter, str | None) and len(self.delimiter or ",") == 1,
            "decimal": self.decimal in (None, ".", ","),
            "target": isinstance(self.target, str | int | list | tuple | None),
            "task": self.task in (None, *KINDS),
            "roles": isinstance(self.roles, dict) and all(r in ROLES for r in self.roles.values()),
            "classes": isinstance(self.classes, dict),
            "groups": isinstance(self.groups, str | None) or self.groups is False,
            "group_separator": isinstance(self.group_separator, str | None),
            "group_parts": self.group_parts is None or _are(self.group_parts, int, above=0),
            "order": isinstance(self.order, str | None) or self.order is False,
            "drop_duplicates": isinstance(self.drop_duplicates, bool),
            "labels_sheet": isinstance(self.labels_sheet, str | None) or self.labels_sheet is False,
            "block": self.block is None or _are_edges(self.block),
            "family": isinstance(self.family, str | None),
            "names_column": self.names_column is None or _are([self.names_column], int, above=0),
            "counts": isinstance(self.counts, bool | None),
            "missing_codes": self.missing_codes is None or _are(self.missing_codes, Real),
            "keep_qc": isinstance(self.keep_qc, bool),
            "follow_up": isinstance(self.follow_up, str | None),
            "event": isinstance(self.event, str | None),
            "event_by": self.event_by is None or _are([self.event_by], Real, above=0),
        }
        for name in (name for name, is_valid in valid.items() if not is_valid):
            raise DataError(f"{name} cannot be {getattr(self, name)!r:.80}. See docs/input.md.")

    def amended(self, **changes: Any) -> "Reading":
        """Roles and classes are added to those set. A group or an order replaces the former."""
        roles = self.roles
        for option, single in (("groups", "group"), ("order", "order")):
            if single in changes.get("roles", {}).values():
                changes = {option: None} | changes
            if option in changes:
                roles = {name: role for name, role in roles.items() if role != single}
        if "groups" in changes:
            changes = {"group_separator": None, "group_parts": None} | changes
        changes["roles"] = roles | changes.get("roles", {})
        changes["classes"] = self.classes | changes.get("classes", {})
        return replace(self, **changes)

    def aimed_at(self, target: str | list[str]) -> "Reading":
        """The choices that belonged to the former target end with it."""
        roles = {name: role for name, role in self.roles.items() if role != "target"}
        ended: dict[str, Any] = dict.fromkeys(("task", "follow_up", "event", "event_by"))
        return replace(self, target=target, classes={}, roles=roles, **ended)

    def laid_out(self, **changes: Any) -> "Reading":
        """Change the layout, and drop the choices that name what the change may take away."""
        is_ascii = repr(self).isascii()  # such names read alike in every encoding
        if set(changes) <= {"decimal", *["encoding"] * is_ascii}:
            return replace(self, **changes)
        kept = Reading() if "sheet" in changes else self.layout
        found_again: dict[str, Any] = dict.fromkeys(BLOCK_OPTIONS)
        return replace(kept, **found_again | changes)

    @property
    def layout(self) -> "Reading":
        """The choices that decide the rows and columns."""
        return Reading(**{name: getattr(self, name) for name in LAYOUT_OPTIONS})

    @property
    def choices(self) -> dict[str, Any]:
        """Those that were made, as arguments of `load_dataset`."""
        made = {each.name: getattr(self, each.name) for each in fields(self)}
        return {name: value for name, value in made.items() if value != getattr(_NONE, name)}


def _are(values: Any, kind: Any, above: float = -inf) -> bool:
    is_list = isinstance(values, list | tuple)
    return is_list and all(isinstance(value, kind) and above < value < inf for value in values)


def _are_edges(block: Any) -> bool:
    are_four = _are(block, int, above=0) and len(block) == 4
    return are_four and block[0] <= block[1] and block[2] <= block[3]


_NONE = Reading()
