"""Files on their way to becoming the data set."""

import hashlib
from dataclasses import dataclass, field, replace

from relief_core.project import catalog
from relief_core.project.analysis import Analysis
from relief_core.project.settings import Origin, Settings
from relief_core.project.snapshot import Snapshot
from relief_core.reading.columns.grouping import NothingToGroup
from relief_core.reading.dataset import Dataset, build_dataset, open_table
from relief_core.reading.examples import example_source
from relief_core.reading.formats.sheet import Source
from relief_core.reading.layout.opening import LABELS_AT_FAULT
from relief_core.reading.layout.table import Table
from relief_core.reading.options import BLOCK_OPTIONS, Reading
from relief_core.runtime.errors import LabelsNeeded
from relief_core.runtime.progress import stages


@dataclass(eq=False)
class Draft:
    """The files, and how the user wants them read. It becomes the data set only if it reads."""

    source: Source
    labels: Source | None = None
    reading: Reading = field(default_factory=Reading)
    is_example: bool = False
    settings: Settings | None = None  # saved ones, which come into force with it
    snapshot: Snapshot | None = None  # likewise, the rest of a saved project
    table: Table | None = None
    sheets: tuple[str, ...] = ()  # known even when the chosen one does not read
    error: str | None = None
    needs_labels: bool = False  # that is all that the error asks for
    is_read: bool = False

    @classmethod
    def of_example(cls, name: str) -> "Draft":
        return cls(example_source(name), is_example=True)

    @classmethod
    def of_snapshot(cls, saved: Snapshot) -> "Draft":
        settings = saved.settings
        files = (saved.files["table"], saved.files.get("labels"))
        return cls(*files, settings.reading, settings.origin.is_example, settings, saved)

    @property
    def origin(self) -> Origin:
        origin = Origin(self.source.name, None, _digest(self.source), self.is_example)
        if self.labels is None:
            return origin
        return replace(origin, labels=self.labels.name, labels_sha256=_digest(self.labels))

    def reread(self, reading: Reading) -> "Draft":
        table = self.table if reading.layout == self.reading.layout else None
        return replace(self, reading=reading, table=table, error=None, is_read=False)

    def under(self, saved: Settings) -> "Draft":
        """Take saved settings. Their reading belongs to one file, and another gets the method."""
        if saved.origin.is_same_file(self.origin):
            return replace(self.reread(saved.reading), settings=saved)
        method = replace(saved, recipe=catalog.without_columns(saved.recipe), origin=Origin())
        return replace(self.reread(self.reading), settings=method)

    def analysed(self, settings: Settings) -> Analysis:
        needed = self.settings and self.settings.origin.labels
        if needed and self.labels is None:
            raise LabelsNeeded(
                f"{LABELS_AT_FAULT} “{needed}” belongs to these settings. Add it too."
            )
        with stages(2) as next_stage:
            if self.table is None:
                self.table = open_table(self.source, self.labels, self.reading)
                self.sheets = self.table.sheets
            next_stage()
            data = self._dataset(self.table)
            analysis = Analysis.of(
                data, replace(settings, reading=data.reading, origin=self.origin)
            )
        files = self.snapshot.files if self.snapshot else {}
        if "test_table" in files:
            return replace(analysis, test_files=(files["test_table"], files.get("test_labels")))
        return analysis

    def _dataset(self, table: Table) -> Dataset:
        reading = self.reading
        if self.settings is None and any(getattr(reading, name) for name in BLOCK_OPTIONS):
            reading = reading.within(table.names)
        try:
            return build_dataset(table, reading)
        except NothingToGroup:
            if self.settings is None:
                raise
        # Saved settings must open, even with a grouping that did nothing.
        return build_dataset(table, self.reading.amended(groups=False))


def _digest(file: Source) -> str:
    return hashlib.sha256(file.content).hexdigest()
