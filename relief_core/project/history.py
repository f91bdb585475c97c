"""A user's records, from the first to the present, and what follows from the present one."""

import threading
from dataclasses import replace
from typing import NamedTuple

from relief_core.project import carry_over
from relief_core.project.analysis import Analysis
from relief_core.project.loader import Loader
from relief_core.project.record import Draft, Record
from relief_core.reading.layout.table import Table
from relief_core.runtime.cache import signature
from relief_core.runtime.errors import DataError, LabelsNeeded

MOST_STEPS = 100
MOST_BYTES = 2**29  # of the files that only Undo can reach; two uploads at the limit fit


class Refusal(NamedTuple):
    """Why a draft was not read."""

    draft: Draft
    message: str
    needs_labels: bool = False  # that is all that it lacks
    table: Table | None = None  # if it got as far as rows and columns


class History:
    """An action that needs a file read only puts a draft into the record.

    `read` may take long, so it is a separate call. It swaps the draft for the new data set within
    the same step, or else leaves the data set as it was and sets `refusal`.
    """

    records: tuple[Record, ...]  # the last is the present one

    def __init__(self, kept: Record | None = None) -> None:
        """Start with the first example, or with work that the server has kept."""
        self._lock = threading.Lock()
        self.clear()
        if kept is not None:
            self.records = (replace(self.record, draft=Draft.reopening(kept)),)

    def clear(self) -> None:
        """Drop every file, choice and result. This cannot be undone."""
        loader = Loader()
        first = loader.start_with_example()
        with self._lock:
            self._loader = loader
            self.records = (first,)
            self._refusal: Refusal | None = None
            self._analysed: tuple[Record, Analysis] | None = None

    @property
    def record(self) -> Record:
        return self.records[-1]

    def advance(self, record: Record) -> None:
        """Make this record the present one, as one step for Undo."""
        if record.draft is self.record.draft and signature(record) == signature(self.record):
            return
        record = carry_over.remembering(record, self.analysis)
        with self._lock:
            self.records = _trimmed((*self.records, record))

    def amend(self, record: Record) -> None:
        """Put this record in the place of the present one, with no step for Undo."""
        with self._lock:
            self.records = (*self.records[:-1], record)

    def undo(self) -> None:
        with self._lock:
            self.records = self.records[:-1] or self.records

    @property
    def analysis(self) -> Analysis:
        record = self.record
        known = self._analysed
        if known is None or known[0] is not record:
            known = self._analysed = record, self._loader.analysis_of(record)
        return known[1]

    def pinned_analysis(self) -> Analysis:
        pinned = self.record.pinned or self.analysis.settings
        return self._loader.analysis(Draft.of(self.record).under(pinned), pinned)

    def snapshot(self) -> Record:
        """Return the present record as it is saved: with what the reader chose, and no draft."""
        settings = replace(self.record.settings, as_read=self.analysis.data.reading)
        record = carry_over.remembering(self.record, self.analysis)
        return replace(record, settings=settings, draft=None)

    @property
    def draft(self) -> Draft:
        """The files and the reading that Upload shows: those asked for, or else those in use."""
        return self.record.draft or Draft.of(self.record)

    @property
    def refusal(self) -> Refusal | None:
        refusal = self._refusal
        return refusal if refusal and refusal.draft is self.record.draft else None

    @property
    def table(self) -> Table | None:
        return self.refusal.table if self.refusal else self._loader.table(self.draft)

    @property
    def sheets(self) -> tuple[str, ...]:
        return self.table.sheets if self.table else self._loader.sheets(self.draft)

    @property
    def is_settled(self) -> bool:
        """Whether nothing is left to read: the draft has become the data set, or was refused."""
        return self.record.draft is None or self.refusal is not None

    def read(self) -> None:
        draft = self.record.draft
        if draft is None:
            return
        refusal = self._attempt(draft, draft)
        if refusal and draft.fallback:
            second = self._attempt(draft.fallback, draft)
            # The first refusal stands, unless the fallback proves to be a table of features.
            if second is None or second.needs_labels:
                refusal = second
        if refusal:
            if refusal.draft is not draft:
                self._swap(draft, replace(self.record, draft=refusal.draft))
            self.refuse(refusal)

    def refuse(self, refusal: Refusal) -> None:
        with self._lock:
            if refusal.draft is self.record.draft:
                self._refusal = refusal

    def _attempt(self, draft: Draft, asked: Draft) -> Refusal | None:
        """Put the draft's data set in place of the draft that was asked for, or say why not."""
        try:
            start = carry_over.starting_point(self.record, self.analysis, draft)
            read = self._loader.analysis(draft, start.settings)
            self._swap(asked, carry_over.adopted(self.record, self.analysis, draft, read))
        except DataError as error:
            table = self._loader.known_table(draft)
            return Refusal(draft, str(error), isinstance(error, LabelsNeeded), table)
        return None

    def _swap(self, draft: Draft, record: Record) -> None:
        """Replace the present record, unless a later action has overtaken this draft."""
        with self._lock:
            if self.record.draft is draft:
                self.records = _trimmed((*self.records[:-1], record))


def _trimmed(records: tuple[Record, ...]) -> tuple[Record, ...]:
    """Drop the oldest steps beyond the limits. The latest can always be undone."""
    records = records[-MOST_STEPS - 1 :]
    while len(records) > 2 and _n_bytes(records) - _n_bytes(records[-1:]) > MOST_BYTES:
        records = records[1:]
    return records


def _n_bytes(records: tuple[Record, ...]) -> int:
    files = [file for record in records for file in record.files]
    files += [record.draft.source for record in records if record.draft]
    return sum({id(file.content): len(file.content) for file in files if file}.values())
