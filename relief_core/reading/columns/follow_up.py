"""An event beside its follow-up time: a survival target, or "had the event by time t"."""

import re
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from relief_core.reading import vocabulary
from relief_core.reading.columns.outcome import Labels
from relief_core.reading.columns.set_aside import Reason
from relief_core.reading.columns.values import Columns
from relief_core.reading.formats.cells import number_text
from relief_core.reading.notes import Note, Remedy, question
from relief_core.reading.options import Reading
from relief_core.runtime.errors import DataError
from relief_core.runtime.wording import counted, listed
from relief_core.samples.spelling import canonical

_HAD_IT = re.compile(
    r"(?i)1:.+|d|dod|(dead|death|died|deceased)( .+)?|event|relapsed?|recurre(d|nce)(/.+)?|"
    r"progress(ed|ion)|failed|死亡?|去世|复发|进展"
)
_WAS_FREE = re.compile(r"(?i)0:.+|alive|living|censored|存活|生存|删失")
_YES_AND_NO = re.compile(r"(?i)[012]|y(es)?|no?|true|false|是|否|有|无")
_SAYS_YES = re.compile(r"(?i)[12]|y(es)?|true|是|有")
_EITHER_WAY = re.compile("(?i)cens|survived|alive|^survival$")  # a yes may mean event or none
_NEUTRAL_NAME = re.compile("(?i)stat|outcome|状态|结局")  # its codes may run either way
_MUCH_LONGER = 1.5
_FEWEST_TIMES = 6  # fewer are the time points of an experiment
_MOST_STATES = 4  # such as dead, censored and transplanted
_MOST_NEGATIVE = 0.05  # the share of times that may be errors


class Endpoints:
    """The columns of a table that may be events, and their follow-up times."""

    def __init__(self, columns: Columns, reading: Reading, aside: dict[int, Reason]) -> None:
        self.columns = columns
        self.reading = reading
        names = columns.names
        self._ids = [column for column, why in aside.items() if why == Reason.IDENTIFIER]
        decided = {columns.table.find(name) for name in reading.roles}
        self._open = [c for c in columns.describing() if c not in decided]
        self._timelike = [
            c
            for c in columns.describing()
            if (vocabulary.is_follow_up(names[c]) or vocabulary.is_time(names[c]))
            and columns.numeric[c]
            and columns.count(c) > 2
            and not (columns.numbers(np.array([c])) < 0).mean() > _MOST_NEGATIVE
        ]

    def events(self) -> list[int]:
        """Return the events that have a time beside them, with those about death first."""
        events = [c for c in self._open if self.is_event(c)] if self._timelike else []
        timed = [c for c in events if self.times(c) and not self.doubt(c, self.time_of(c))]
        return sorted(timed, key=lambda c: not vocabulary.is_about_death(self.columns.names[c]))

    def is_event(self, column: int) -> bool:
        if not 1 <= self.columns.count(column) <= _MOST_STATES:
            return False
        levels = self._levels(column)
        are_codes = self.columns.whole[column]  # as for competing risks
        if len(levels) > 2 and not (are_codes or any(map(_HAD_IT.fullmatch, levels))):
            return False
        says_so = any(_HAD_IT.fullmatch(level) and len(level) > 1 for level in levels)
        return says_so or vocabulary.is_event(self.columns.names[column])

    def times(self, target: int) -> list[int]:
        """FU and OS are also the symbols of genes, so among many they need an event beside them."""
        columns = self.columns
        is_event = self.is_event(target)
        times = [
            c
            for c in self._timelike
            if c != target
            and columns.count(c) >= _FEWEST_TIMES
            and (
                is_event
                or (
                    vocabulary.is_follow_up(columns.names[c])
                    and (len(columns.names[c]) > 4 or columns.table.is_annotation(c))
                )
            )
        ]
        named = self.reading.follow_up
        return times if named is None else list(dict.fromkeys([columns.table.place(named), *times]))

    def time_of(self, event: int) -> int:
        times = self.times(event)
        return times[0] if self.reading.follow_up else self._closest(event, times)

    def event_of(self, time: int) -> int | None:
        events = self.events() if time in self._timelike else []
        return self._closest(time, events) if events else None

    def time_points(self) -> list[int]:
        return [c for c in self._timelike if self.columns.count(c) < _FEWEST_TIMES]

    def others(self, target: int) -> list[int]:
        """A table with several times has several endpoints, and each other event is as late."""
        times = self.times(target)
        events = [c for c in self._open if c != target and self.is_event(c)] if times[1:] else []
        return times + events

    def beside(self, target: int) -> list[int]:
        """Beside a diagnosis, the events of its follow-up and their times are known too late."""
        events = [column for column in self.events() if column != target]
        return events + [self.time_of(event) for event in events]

    def doubt(self, event: int, time: int) -> str | None:
        """Say why these two may be no survival target."""
        levels = self._levels(event)
        names = self.columns.names
        is_named = any(_HAD_IT.fullmatch(each) or _WAS_FREE.fullmatch(each) for each in levels)
        if not is_named and (levels[2:] or not all(map(_YES_AND_NO.fullmatch, levels))):
            return f"the values of “{names[event]}” name no event"
        times = pd.Series(self.columns.numbers(np.array([time]))[:, 0])
        for column in self._ids:
            if (times.groupby(self.columns.categories(column)).nunique() > 1).mean() > 0.5:
                return f"each of “{names[column]}” has several times, as in a time course"
        return None

    def _levels(self, column: int) -> list[str]:
        return list(self.columns.categories(column).categories)

    def _closest(self, column: int, others: list[int]) -> int:
        """OS goes with OS.time, and DFS with DFS.time."""
        names = self.columns.names
        own = set(vocabulary.words(names[column]))
        return max(
            others,
            key=lambda c: (
                len(own.intersection(vocabulary.words(names[c]))),
                not vocabulary.is_calendar_year(names[c]),
                -abs(c - column),
            ),
        )


class Settled(NamedTuple):
    labels: Labels
    reading: Reading
    later: list[int]  # the columns that are known only after the outcome
    time: int | None = None  # the one that is now part of the target


def settle_follow_up(
    endpoints: Endpoints, target: int, labels: Labels, notes: list[Note]
) -> Settled:
    columns = endpoints.columns
    reading = endpoints.reading
    y = labels.frame.iloc[:, 0]
    is_asked = reading.task == "survival" or reading.event_by is not None
    times = endpoints.times(target)
    has_states = labels.task == "classes" and y.nunique() <= _MOST_STATES
    if is_asked and not (times and has_states):
        raise DataError(
            "A survival target, or the event by a time, needs a column with the event and one "
            "with the follow-up time. Name that column (follow_up=), or choose another kind."
        )
    if labels.task == "continuous":
        return Settled(labels, reading, _events_of(endpoints, target, notes))
    if not (times and has_states and (endpoints.is_event(target) or reading.follow_up or is_asked)):
        if reading.task is None and has_states and endpoints.is_event(target):
            for column in endpoints.time_points()[:1]:
                notes.append(_question(str(y.name), columns.names[column], "it has few values"))
        return Settled(labels, reading, times + endpoints.beside(target))
    column = endpoints.time_of(target)
    later = endpoints.others(target)
    time = pd.Series(columns.numbers(np.array([column]))[:, 0], name=columns.names[column])
    event, event_doubt = _event(y, time, reading.event)
    doubt = None if is_asked or reading.follow_up else endpoints.doubt(target, column)
    if doubt and reading.task is None:
        notes.append(_question(str(y.name), str(time.name), doubt))
    if doubt:
        return Settled(labels, reading, later)
    reading = replace(reading, follow_up=columns.names[column], event=_text(event))
    if reading.event_by is not None:
        y = _event_by(y, time, event, reading.event_by, notes)
        return Settled(labels._replace(frame=y.to_frame()), reading, later)
    if reading.task == "classes":
        notes.append(_censoring(y, time, event))
        return Settled(labels, reading, later)
    frame = _survival(columns, y, time, event, event_doubt, notes)
    return Settled(Labels(frame, "survival"), reading, later, column)


def _question(event: str, time: str, doubt: str) -> Note:
    text = (
        f"Is “{time}” the time to the event in “{event}”, or to the last contact? It was not taken "
        f"so, since {doubt}."
    )
    yes = Remedy("Read as survival", reading={"task": "survival", "follow_up": time})
    no = Remedy("No", reading={"task": "classes"})
    return question(text, [time], no, yes)


def _survival(
    columns: Columns,
    y: pd.Series,
    time: pd.Series,
    event: object,
    doubt: str | None,
    notes: list[Note],
) -> pd.DataFrame:
    for wrong, what in ((time.isna(), "no"), (time < 0, "a negative")):
        if len(rows := np.flatnonzero(wrong)):
            text = f"Left out {counted(len(rows), 'sample')} with {what} “{time.name}”"
            why = len(rows), f"had {what} “{time.name}”"
            notes.append(Note(f"{text}: {columns.table.where(rows)}.", "check", left_out=why))
    had_it = (y == event) & (time >= 0)
    others = sorted(y[y != event].unique())
    counts = (
        f"The event is “{_text(event)}” in “{y.name}”, which {had_it.sum():,} of "
        f"{(time >= 0).sum():,} samples had, and “{time.name}” is the time to it or to censoring."
    )
    alone = Remedy("The event alone", reading={"task": "classes"})
    by_a_time = _by_a_time(y, time, event)
    notes.append(Note(f"The target is survival. {counts}", "read", (), alone, None, by_a_time))
    if doubt and others:
        text = f"Is “{_text(event)}” the event? It was taken so because {doubt}."
        swap = Remedy(f"No, “{_text(others[0])}” is", reading={"event": _text(others[0])})
        yes = Remedy("Yes", reading={"event": _text(event)})
        notes.append(question(text, [str(y.name)], yes, swap))
    return pd.concat([y == event, time.where(time >= 0)], axis=1)


def _events_of(endpoints: Endpoints, target: int, notes: list[Note]) -> list[int]:
    """Where the time is the target, it is the event that is known too late."""
    event = endpoints.event_of(target)
    names = endpoints.columns.names
    if event is None:
        return []
    text = (
        f"The analysis ignores censoring: it takes each “{names[target]}” as the time of the "
        f"event, whatever “{names[event]}” says."
    )
    survival = Remedy("Read as survival", {"task": None})
    notes.append(Note(text, "limit", (names[target],), survival))
    return endpoints.events()


def _text(label: object) -> str:
    return number_text(label) if isinstance(label, float) else str(label)


def _event(y: pd.Series, time: pd.Series, wish: object) -> tuple[object, str | None]:
    """Return the class that had the event and, if that is a guess, the reason for it."""
    classes = sorted(y.dropna().unique())
    if wish is not None:
        wanted = canonical(_text(wish))
        for label in (label for label in classes if canonical(_text(label)) == wanted):
            return label, None
        raise DataError(f"“{y.name}” has no class “{wish}”. It has {listed(map(_text, classes))}.")
    named = [label for label in classes if _HAD_IT.fullmatch(_text(label))]
    not_free = [label for label in classes if not _WAS_FREE.fullmatch(_text(label))]
    if not named and len(not_free) == 1 < len(classes):
        named = not_free
    if not named and not _EITHER_WAY.search(str(y.name)):
        named = [label for label in classes if _SAYS_YES.fullmatch(_text(label))]
    if not named and len(classes) == 1:
        raise DataError(f"No sample had the event: “{y.name}” is “{_text(classes[0])}” throughout.")
    shortest = min(classes, key=lambda label: time[y == label].median())
    if not named:
        return shortest, "its follow-up is shorter"
    is_late = time[y == named[-1]].median() > _MUCH_LONGER * time[y == shortest].median()
    if is_late and _text(named[-1]).isdecimal() and _NEUTRAL_NAME.search(str(y.name)):
        return named[-1], "it is the higher code, but its follow-up is much longer"
    return named[-1], None


def _by_a_time(y: pd.Series, time: pd.Series, event: object) -> Remedy | None:
    # Late enough for most events, and early enough for half of the others to be followed so long.
    typical = np.fmin(time[y == event].quantile(0.75), time[y != event].median())
    by = float(f"{typical:.2g}")
    return Remedy(f"Event by {by:g}", reading={"event_by": by}) if by > 0 else None


def _censoring(y: pd.Series, time: pd.Series, event: object) -> Note:
    text = (
        "The analysis ignores censoring: a sample counts as free of the event however short its "
        f"“{time.name}” was. A survival target uses every sample's follow-up."
    )
    survival = Remedy("Read as survival", reading={"task": "survival"})
    by_a_time = _by_a_time(y, time, event)
    return Note(text, "limit", (str(time.name),), by_a_time, alternative=survival)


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
    methods = f"The target was the event by a “{time.name}” of {by:g}."
    why = int((y.notna() & ~had_it & ~free).sum()), f"were censored before {by:g}, or had no time"
    notes.append(Note(text, "read", remedy=undo, methods=methods, left_out=why))
    # The file's own names would not do, as some who were free by then had the event later.
    classes = had_it.map({True: f"event by {by:g}", False: f"no event by {by:g}"})
    return classes.where(had_it | free).rename(y.name)
