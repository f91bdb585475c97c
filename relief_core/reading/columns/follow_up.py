"""A time to an event beside the event itself, and the target "had the event by time t"."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from relief_core.reading import vocabulary
from relief_core.reading.columns.outcome import Labels
from relief_core.reading.columns.values import Columns
from relief_core.reading.formats.cells import number_text
from relief_core.reading.notes import Note, Remedy
from relief_core.reading.options import Reading
from relief_core.runtime.errors import DataError
from relief_core.runtime.wording import counted, listed
from relief_core.samples.spelling import canonical

_HAD_IT = re.compile(r"(?i)(1:)?(dead|death|died|deceased|event|relapsed?|recurred|死亡|复发)")
_SAYS_YES = re.compile(r"(?i)[12]|y(es)?|true|是")
_FEWEST_TIMES = 6  # fewer are the time points of an experiment


def settle_follow_up(
    columns: Columns, labels: Labels, reading: Reading, notes: list[Note]
) -> tuple[Labels, Reading, list[int]]:
    """Give the labels, the settled reading and the columns known only after the outcome."""
    y = labels.frame.iloc[:, 0]
    name, others = str(y.name), [c for c in columns.describing() if columns.names[c] != y.name]
    is_binary = labels.task == "classes" and y.nunique() == 2
    is_event = is_binary and (
        vocabulary.is_event(name) or any(_HAD_IT.fullmatch(_text(v)) for v in y.dropna().unique())
    )
    times = [column for column in others if _is_follow_up(columns, column, is_event)]
    if reading.follow_up is not None:
        times = list(dict.fromkeys([columns.table.place(reading.follow_up), *times]))
    if reading.event_by is not None and not (times and is_binary):
        raise DataError(
            "“Event by a time” needs a target of two classes and a column with the follow-up "
            "time. Name that column (follow_up=), or clear the time."
        )
    if labels.task == "continuous":
        return labels, reading, _events_of(columns, name, others, notes)
    if not (times and is_binary and (is_event or reading.follow_up or reading.event_by)):
        return labels, reading, times
    # A table with several times has several endpoints, and each other event is as late.
    later = times + (_events(columns, others) if times[1:] else [])
    own = set(vocabulary.words(name))  # OS goes with OS.time, and DFS with DFS.time
    kinship = {c: len(own.intersection(vocabulary.words(columns.names[c]))) for c in times}
    column = times[0] if reading.follow_up else max(times, key=kinship.__getitem__)
    time = pd.Series(columns.numbers(np.array([column]))[:, 0], name=columns.names[column])
    event = _event(y, time, reading.event)
    reading = replace(reading, follow_up=columns.names[column], event=_text(event))
    if reading.event_by is None:
        notes.append(_censoring(y, time, event))
        return labels, reading, later
    y = _event_by(y, time, event, reading.event_by, notes)
    return labels._replace(frame=y.to_frame()), reading, later


def _is_follow_up(columns: Columns, column: int, beside_an_event: bool) -> bool:
    name = columns.names[column]
    named = vocabulary.is_follow_up(name) or (beside_an_event and vocabulary.is_time(name))
    if not named or not columns.numeric[column] or columns.count(column) < _FEWEST_TIMES:
        return False
    # FU and OS are also the symbols of genes, so among many they need an event beside them.
    is_plain = beside_an_event or len(name) > 4 or columns.table.is_annotation(column)
    return is_plain and not (columns.numbers(np.array([column])) < 0).mean() > 0.05


def _events(columns: Columns, among: list[int]) -> list[int]:
    return [c for c in among if columns.count(c) == 2 and vocabulary.is_event(columns.names[c])]


def _events_of(columns: Columns, target: str, others: list[int], notes: list[Note]) -> list[int]:
    """Where the time is the target, it is the event that is known too late."""
    if not (vocabulary.is_follow_up(target) or vocabulary.is_time(target)):
        return []
    events = _events(columns, others)
    if events:
        text = (
            f"The analysis ignores censoring: it takes each “{target}” as the time of the event, "
            f"whatever {listed(columns.names[events])} says."
        )
        notes.append(Note(text, "check", (target,)))
    return events


def _text(label: object) -> str:
    return number_text(label) if isinstance(label, float) else str(label)


def _event(y: pd.Series, time: pd.Series, wish: str | None) -> object:
    """Which of the two classes had the event: by its name, or else by its shorter follow-up."""
    classes = sorted(y.dropna().unique())
    if wish is not None:
        for label in (label for label in classes if canonical(_text(label)) == canonical(wish)):
            return label
        raise DataError(f"“{y.name}” has no class “{wish}”. It has {listed(map(_text, classes))}.")
    named = [label for label in classes if _HAD_IT.fullmatch(_text(label))]
    # Under a name such as "censored" or "survived", a yes may mean either.
    if not named and not re.search("(?i)cens|surviv|alive", str(y.name)):
        named = [label for label in classes if _SAYS_YES.fullmatch(_text(label))]
    return named[-1] if named else min(classes, key=lambda label: time[y == label].median())


def _censoring(y: pd.Series, time: pd.Series, event: object) -> Note:
    text = (
        "The analysis ignores censoring: a sample counts as free of the event however short its "
        f"“{time.name}” was. Taking the event by a set time leaves out those censored earlier."
    )
    # Late enough for most events, and early enough for half of the others to be followed so long.
    typical = np.fmin(time[y == event].quantile(0.75), time[y != event].median())
    by = float(f"{typical:.2g}")
    remedy = Remedy(f"Event by {by:g}", reading={"event_by": by}) if by > 0 else None
    return Note(text, "check", (str(time.name),), remedy)


def _event_by(
    y: pd.Series, time: pd.Series, event: object, by: float, notes: list[Note]
) -> pd.Series:
    had_it = (y == event) & (time <= by)
    free = y.notna() & ~had_it & (time >= by)
    if not had_it.any() or not free.any():
        lacking = "was followed without the event to" if had_it.any() else "had the event by"
        raise DataError(
            f"No sample {lacking} {by:g}: “{time.name}” runs from {time.min():g} to "
            f"{time.max():g}. Choose another time."
        )
    text = (
        f"The target is the event (“{_text(event)}” in “{y.name}”) by a “{time.name}” of {by:g}: "
        f"{had_it.sum():,} had it and {free.sum():,} did not. Left out "
        f"{counted((y.notna() & ~had_it & ~free).sum(), 'sample')} censored earlier or untimed."
    )
    undo = Remedy("Event at any time", reading={"event_by": None})
    notes.append(Note(text, remedy=undo, methods=text))
    no_event = y[y.notna() & (y != event)].iloc[0]
    return y.mask(free, no_event).where(had_it | free)
