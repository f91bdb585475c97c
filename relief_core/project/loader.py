"""From a draft to its table and its analysis. The latest few are kept, so Undo is quick."""

import threading
from collections.abc import Callable, Hashable, Iterable
from dataclasses import replace
from functools import cache
from typing import Any, TypeVar

from cachetools import LRUCache

from relief_core.project.analysis import Analysis
from relief_core.project.record import Draft, Files, Record
from relief_core.project.settings import Settings
from relief_core.reading.columns.grouping import NothingToGroup
from relief_core.reading.dataset import Dataset, build_dataset, open_table
from relief_core.reading.layout.opening import LABELS_AT_FAULT
from relief_core.reading.layout.table import Table
from relief_core.reading.options import Reading
from relief_core.runtime.cache import KeyLocks
from relief_core.runtime.errors import DataError, LabelsNeeded
from relief_core.runtime.progress import stages

T = TypeVar("T")

FIRST_EXAMPLE = "khan"
_MOST_KEPT = 3  # the present reading, the one before it, and a pinned or a refused one


class _Recent:
    """A few bulky values, each of which is made once."""

    def __init__(self) -> None:
        self.values: LRUCache[Any, Any] = LRUCache(_MOST_KEPT)
        self._lock = threading.Lock()
        self._making = KeyLocks()

    def recall(self, key: Hashable, make: Callable[[], T]) -> T:
        with self._making.hold(key):
            with self._lock:
                if key in self.values:
                    return self.values[key]
            value = make()
            with self._lock:
                self.values[key] = value
            return value


class Loader:
    def __init__(self) -> None:
        self._tables = _Recent()
        self._datasets = _Recent()
        self._analyses = _Recent()

    def start_with_example(self) -> Record:
        """The example is read once for all users, who each have their own results."""
        record, first = _first_example()
        self._tables.values.update(first._tables.values)
        self._datasets.values.update(first._datasets.values)
        return record

    def table(self, draft: Draft) -> Table:
        return self._tables.recall(
            _table_key(draft), lambda: open_table(draft.source, draft.labels, draft.reading)
        )

    def known_table(self, draft: Draft) -> Table | None:
        return dict(self._tables.values).get(_table_key(draft))

    def sheets(self, draft: Draft) -> tuple[str, ...]:
        """A workbook's sheets are known from an earlier reading, if the chosen one fails."""
        tables = dict(self._tables.values).items()
        return next((table.sheets for key, table in tables if key[0] == draft.source), ())

    def analysis(self, draft: Draft, settings: Settings) -> Analysis:
        """Read the draft, and return its analysis under the method of these settings."""
        needed = draft.saved_settings and draft.saved_settings.origin.labels
        if needed and draft.labels is None:
            raise LabelsNeeded(
                f"{LABELS_AT_FAULT} “{needed}” belongs to these settings. Add it too."
            )
        self._check_columns(draft, draft.needed_columns)
        reading = self._reading(draft)
        settings = replace(settings, reading=reading, origin=draft.origin)
        return self._analysis(draft.read_as(reading), settings)

    def analysis_of(self, record: Record) -> Analysis:
        analysis = self._analysis(Draft.of(record), record.settings)
        files = record.files.for_testing if record.settings.holdout is None else None
        return replace(analysis, test_files=files)

    def _analysis(self, draft: Draft, settings: Settings) -> Analysis:
        """Analyses of the same rows share their samples, and so their results."""
        whole = self._dataset(draft)
        key = (whole, settings.rows)
        analysis = self._analyses.recall(key, lambda: Analysis.of(whole, settings))

        def read_with(options: dict[str, Any]) -> Dataset:
            return _built(self.table(draft), draft.reading.amended(**options))

        return replace(analysis.under(settings), read_with=read_with)

    def _reading(self, draft: Draft) -> Reading:
        """Return the user's choices, unless those would not give the reading that is required.

        They may not where they were saved by a release whose reader chose otherwise.
        """
        required = draft.required_reading
        if required is None:
            return draft.reading
        try:
            if self._dataset(draft).reading == required:
                return draft.reading
        except DataError:
            pass
        exact = draft.read_as(required)
        self._check_columns(exact, required.columns)
        try:
            self._dataset(exact)
        except NothingToGroup:  # saved settings must open, even with a grouping that did nothing
            return required.amended(groups=False)
        return required

    def _check_columns(self, draft: Draft, names: Iterable[Any]) -> None:
        for name in names:
            self.table(draft).place(name)  # raises if the table lacks it

    def _dataset(self, draft: Draft) -> Dataset:
        def build() -> Dataset:
            with stages(2) as next_stage:
                table = self.table(draft)
                next_stage()
                return _built(table, draft.reading)

        return self._datasets.recall((draft.source, draft.labels, repr(draft.reading)), build)


def _built(table: Table, reading: Reading) -> Dataset:
    return build_dataset(table, reading.within(lambda name: table.find(name) is not None))


def _table_key(draft: Draft) -> Hashable:
    return draft.source, draft.labels, repr(draft.reading.layout)


@cache
def _first_example() -> tuple[Record, Loader]:
    draft = Draft.of_example(FIRST_EXAMPLE)
    record = Record(Files(draft.source), Settings(origin=draft.origin))
    loader = Loader()
    loader.analysis_of(record)
    return record, loader
