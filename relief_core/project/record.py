"""A user's work as one immutable record: the files, and every choice that was made for them.

An action makes a new record. Undo returns to an earlier one, and a saved project is one on disk.
A record holds no table and no result, as those follow from it.
"""

import hashlib
from dataclasses import dataclass, field, replace
from typing import Annotated, Any, NamedTuple

import msgspec

from relief_core.project import catalog
from relief_core.project.remembered import Remembered
from relief_core.project.settings import Origin, Settings
from relief_core.reading.examples import example_source
from relief_core.reading.formats.sheet import Source
from relief_core.reading.options import Reading


class Files(NamedTuple):
    """The names of these fields are part of the project file."""

    table: Source
    labels: Source | None = None
    test_table: Source | None = None
    test_labels: Source | None = None
    new_samples: Source | None = None
    new_covariates: Source | None = None
    saved_panel: Source | None = None  # it scores the new samples in place of the analysis's own

    @property
    def present(self) -> dict[str, Source]:
        return {role: file for role, file in self._asdict().items() if file is not None}

    @property
    def for_testing(self) -> tuple[Source, Source | None] | None:
        return None if self.test_table is None else (self.test_table, self.test_labels)


class Views(msgspec.Struct, frozen=True):
    """What the pages are asked to show. None of it changes the lists or their scores."""

    top: Annotated[int, msgspec.Meta(ge=1)] | None = None  # how many each method picks
    rivals: tuple[str, ...] = ("mRMR", "Mutual information")
    swept: tuple[str, ...] = ()
    swept_values: dict[str, list[str]] = {}
    times: tuple[float, ...] = ()  # to which new samples' chances of surviving are given
    n_bars: Annotated[int, msgspec.Meta(ge=1)] = 15
    counts: tuple[Annotated[int, msgspec.Meta(ge=1)], ...] = ()  # of the validation curve

    # These are for Compare.
    own_counts: bool = False  # each selector picks its own number, and not `top`
    models: tuple[str, ...] = ("knn", "svm")
    svm_c: Annotated[float, msgspec.Meta(gt=0)] | None = None  # None is tuned
    svm_gamma: Annotated[float, msgspec.Meta(gt=0)] | None = None
    has_compared: bool = False  # then the report holds the comparison


@dataclass(frozen=True)
class Record:
    files: Files
    settings: Settings  # as chosen; an analysis ignores those that do not suit its target
    pinned: Settings | None = None
    views: Views = field(default_factory=Views)
    remedied: frozenset[str] = frozenset()  # parameters that were set as a note advised

    # The fields below are not saved in a project file.
    draft: "Draft | None" = None  # files or a reading that were asked for, and are not read yet
    remembered: Remembered = field(default_factory=Remembered)
    waiting: Settings | None = None  # saved settings, until their own table has been loaded
    # A method that was opened was not chosen for the present table, so even its remedies and its
    # panel size go on to the next one. That ends with the next table, or with the wait.
    keeps_whole_method: bool = False
    mismatched: Settings | None = None  # saved settings in force, which may give other results here

    @property
    def differences(self) -> list[str]:
        return self.mismatched.differences(self.settings.origin) if self.mismatched else []

    @property
    def n_bytes(self) -> int:
        return sum(len(file.content) for file in self.files.present.values())


@dataclass(frozen=True, eq=False)
class Draft:
    """Files, and how the user wants them read. They replace the data set only if they read."""

    source: Source
    labels: Source | None = None
    reading: Reading = field(default_factory=Reading)
    is_example: bool = False
    saved_settings: Settings | None = None  # these two come into force once it is read
    saved_project: Record | None = None
    required_reading: Reading | None = None  # what must result, whatever the reader would choose
    needed_columns: tuple[Any, ...] = ()  # it is refused if the table lacks one
    fallback: "Draft | None" = None  # is tried if this one cannot be read

    @classmethod
    def of_example(cls, name: str) -> "Draft":
        return cls(example_source(name), is_example=True)

    @classmethod
    def of(cls, record: Record) -> "Draft":
        """Return the draft that reads the record's data set."""
        files = record.files
        settings = record.settings
        return cls(files.table, files.labels, settings.reading, settings.origin.is_example)

    @classmethod
    def reopening(cls, saved: Record) -> "Draft":
        return replace(
            cls.of(saved),
            saved_settings=saved.settings,
            saved_project=saved,
            required_reading=saved.settings.as_read,
        )

    @property
    def origin(self) -> Origin:
        origin = Origin(self.source.name, None, _digest(self.source), self.is_example)
        if self.labels is None:
            return origin
        return replace(origin, labels=self.labels.name, labels_sha256=_digest(self.labels))

    def read_as(self, reading: Reading) -> "Draft":
        return replace(
            self, reading=reading, required_reading=None, needed_columns=(), fallback=None
        )

    def under(self, saved: Settings) -> "Draft":
        """Take saved settings. Their reading belongs to one file, and another gets the method."""
        if saved.origin.is_same_file(self.origin):
            return replace(
                self, reading=saved.reading, saved_settings=saved, required_reading=saved.as_read
            )
        method = replace(saved, recipe=catalog.without_columns(saved.recipe), origin=Origin())
        return replace(self, saved_settings=method)


def _digest(file: Source) -> str:
    return hashlib.sha256(file.content).hexdigest()
