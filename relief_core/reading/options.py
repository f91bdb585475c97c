"""The choices that turn a file into a data set."""

from collections.abc import Callable
from dataclasses import dataclass, field, fields, replace
from typing import Annotated, Any, Literal

import msgspec
import numpy as np
from msgspec import Meta

from relief_core.runtime.errors import DataError
from relief_core.samples.targets import KINDS

FEATURE_ROLES = ("numeric", "nominal")
ROLES = (*FEATURE_ROLES, "covariate", "ignored", "target", "group", "order", "id")
Position = Annotated[int, Meta(ge=1)]
BLOCK_OPTIONS = ("block", "family", "names_column")
_TABLE_OPTIONS = ("sheet", "labels_sheet", "header_row", "joined_header", "samples_in")
_TEXT_OPTIONS = ("encoding", "delimiter", "decimal")
LAYOUT_OPTIONS = _TABLE_OPTIONS + _TEXT_OPTIONS + BLOCK_OPTIONS
TARGET_OPTIONS = ("task", "classes", "follow_up", "event", "event_by")
_COLUMN_OPTIONS = ("groups", "order", "follow_up")  # each can name a column


@dataclass(frozen=True)
class Reading:
    """None leaves a choice to the reader. docs/input.md describes each."""

    sheet: str | int | None = None
    header_row: Annotated[int, Meta(ge=0)] | None = None  # as a spreadsheet counts; 0 is no header
    samples_in: Annotated[str, Meta(pattern="^(rows|columns)$")] | None = None
    encoding: str | None = None
    delimiter: Annotated[str, Meta(max_length=1)] | None = None
    decimal: Literal[".", ","] | None = None
    target: str | int | list[Any] | None = None
    task: str | None = None
    roles: dict[Any, str] = field(default_factory=dict)
    classes: dict[Any, Any] = field(default_factory=dict)  # old name: new one; None leaves it out
    groups: str | bool | None = None  # a column, True for near copies, or False for none
    group_separator: str | None = None  # the group is what stands before its last occurrence
    drop_duplicates: bool = False
    labels_sheet: str | bool | None = None  # a sheet of the same workbook, or False for none
    # The measurements' first and last row, and first and last column.
    block: Annotated[list[Position], Meta(min_length=4, max_length=4)] | None = None
    family: str | None = None  # the columns that are the samples, such as "LFQ intensity"
    names_column: Position | None = None  # of the features' names, if the samples are in columns
    counts: bool | None = None  # whether the features are sequencing counts
    missing_codes: list[float] | None = None  # numbers that stand for a missing value
    keep_qc: bool | None = None  # whether QC, pool and blank injections count as samples
    follow_up: str | None = None  # the column with the time to the event or to censoring
    event: str | float | None = None  # the class that had the event
    event_by: Annotated[float, Meta(gt=0)] | None = None  # the target is the event by this time
    group_parts: list[Position] | None = None  # the runs of letters or digits in an id
    order: str | bool | None = None  # a column of dates, True for the file's order, or False
    joined_header: bool | None = None  # whether the row below the header completes its names

    @classmethod
    def of(cls, options: dict[str, Any], path: str = "") -> "Reading":
        """Check options that come from a caller, or from this path in a file."""
        try:
            plain = msgspec.to_builtins(options, enc_hook=_as_builtin)
            reading = cls(**msgspec.structs.asdict(msgspec.convert(plain, _CHECKED)))
        except (msgspec.ValidationError, TypeError) as error:
            cause = str(error).replace("Object contains unknown field", "There is no option")
            cause = cause.replace("- at `$.", f"in `{path}")
            raise DataError(f"{cause}. See docs/input.md.") from None
        block = reading.block or [1] * 4
        wrong = {
            "task": reading.task not in (None, *KINDS),
            "roles": not set(reading.roles.values()) <= set(ROLES),
            "block": block[0] > block[1] or block[2] > block[3],
            "labels_sheet": reading.labels_sheet is True,
        }
        for name in filter(wrong.get, wrong):
            raise DataError(f"{name} cannot be {getattr(reading, name)!r:.80}. See docs/input.md.")
        return reading

    def amended(self, **changes: Any) -> "Reading":
        """Roles and classes are added to those set. A group or an order replaces the former.

        Another sheet has a layout of its own, and a table that is turned has another block.
        """
        if "sheet" in changes:
            changes = dict.fromkeys(LAYOUT_OPTIONS) | changes
        if changes.keys() & {"samples_in", "delimiter"}:
            changes = dict.fromkeys(BLOCK_OPTIONS) | changes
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

    def sets_any(self, options: dict[str, Any]) -> bool:
        """Whether a choice was made about any of these options, or about their columns."""
        others = [name for name in options if name != "roles"]
        has_role = any(name in self.columns for name in options.get("roles", ()))
        return has_role or any(getattr(self, name) is not None for name in others)

    def includes(self, options: dict[str, Any]) -> bool:
        others = {name: value for name, value in options.items() if name != "roles"}
        has_roles = options.get("roles", {}).items() <= self.roles.items()
        return has_roles and all(getattr(self, name) == others[name] for name in others)

    def aimed_at(self, target: str | list[str] | None) -> "Reading":
        """The choices that belonged to the former target end with it."""
        ended: dict[str, Any] = {name: getattr(_NONE, name) for name in TARGET_OPTIONS}
        aimed = replace(self, target=target, **ended)
        roles = {
            name: role
            for name, role in self.roles.items()
            if role != "target" and name not in aimed.target_columns
        }
        return replace(aimed, roles=roles)

    def within(self, has_column: Callable[[Any], bool]) -> "Reading":
        """Drop the choices about columns that the table lacks."""
        reading = self
        if not all(map(has_column, self.target_columns)):
            reading = reading.aimed_at(None)
        lacking = [name for name, column in reading._named.items() if not has_column(column)]
        roles = {name: role for name, role in reading.roles.items() if has_column(name)}
        return replace(reading, roles=roles).amended(**dict.fromkeys(lacking))

    @property
    def target_columns(self) -> list[Any]:
        """The columns that the target is named by. One that is given by position has no name."""
        named = self.target if isinstance(self.target, list) else [self.target]
        return [name for name in named if isinstance(name, str)]

    @property
    def columns(self) -> list[Any]:
        """Every column that a choice names."""
        return [*self.target_columns, *self.roles, *self._named.values()]

    @property
    def _named(self) -> dict[str, str]:
        values = {name: getattr(self, name) for name in _COLUMN_OPTIONS}
        return {name: value for name, value in values.items() if isinstance(value, str)}

    @property
    def layout(self) -> "Reading":
        """The choices that decide the rows and columns."""
        return Reading(**{name: getattr(self, name) for name in LAYOUT_OPTIONS})

    @property
    def choices(self) -> dict[str, Any]:
        """Those that were made, as arguments of `load_dataset`."""
        made = {each.name: getattr(self, each.name) for each in fields(self)}
        return {name: value for name, value in made.items() if value != getattr(_NONE, name)}


def _as_builtin(value: Any) -> Any:
    if not isinstance(value, np.generic | np.ndarray):
        raise TypeError(f"An option cannot be a {type(value).__name__}")
    return value.tolist()


_NONE = Reading()
# msgspec refuses a misspelt key only for a Struct.
_CHECKED = msgspec.defstruct(
    "Options",
    [(each.name, each.type, getattr(_NONE, each.name)) for each in fields(Reading)],
    forbid_unknown_fields=True,
)
