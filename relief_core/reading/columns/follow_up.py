"""An event beside its follow-up time: a survival target, or "had the event by time t"."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from relief_core.reading import vocabulary
from relief_core.reading.columns.outcome import Labels, left_out
from relief_core.reading.columns.set_aside import Reason
from relief_core.reading.columns.values import Columns
from relief_core.reading.formats.cells import number_text
from relief_core.reading.notes import Note, Remedy, question
from relief_core.reading.options import Reading
from relief_core.runtime.errors import DataError
from relief_core.runtime.wording import listed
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
        self._times = [
            c
            for c in columns.describing()
            if (vocabulary.is_follow_up(names[c]) or vocabulary.is_time(names[c]))
            and columns.numeric[c]
            and columns.count(c) > 2
            and not (columns.numbers(np.array([c])) < 0).mean() > _MOST_NEGATIVE
        ]

    def events(self) -> list[int]:
        """Return the events that have a time beside them, with those about death first."""
        times = {c: self.time_of(c) for c in self._open if self._times and self.is_event(c)}
        timed = [c for c, time in times.items() if time is not None and not self.doubt(c, time)]
        return sorted(timed, key=lambda c: not vocabulary.is_about_death(self.columns.names[c]))

    def is_event(self, column: int) -> bool:
        if not 1 <= self.columns.count(column) <= _MOST_STATES:
            return False
        levels = self.columns.categories(column).categories
        are_codes = self.columns.whole[column]  # as for competing risks
        if len(levels) > 2 and not (are_codes or any(map(_HAD_IT.fullmatch, levels))):
            return False
        says_so = any(_HAD_IT.fullmatch(level) and len(level) > 1 for level in levels)
        return says_so or vocabulary.is_event(self.columns.names[column])

    def time_of(self, event: int) -> int | None:
        if self.reading.follow_up is not None:
            return self.columns.table.place(self.reading.follow_up)
        return self._closest(event, self._times)

    def event_of(self, time: int) -> int | None:
        return self._closest(time, self.events()) if time in self._times else None

    def later(self, target: int) -> list[int]:
        """Return the times and the events that are known only after the outcome."""
        columns = self.columns
        times = [c for c in self._times if columns.count(c) >= _FEWEST_TIMES]
        if self.reading.follow_up is not None:
            times = list({columns.table.place(self.reading.follow_up), *times})
        if self.reading.follow_up or self.is_event(target):  # each time may have its own event
            return times + (list(filter(self.is_event, self._open)) if times[1:] else [])
        # FU and OS are also the symbols of genes, so among many they need an event beside them.
        plain = [c for c in times if len(columns.names[c]) > 4 or columns.table.is_annotation(c)]
        named = [column for column in plain if vocabulary.is_follow_up(columns.names[column])]
        events = self.events()
        return named + events + [time for time in times if time in map(self.time_of, events)]

    def doubt(self, event: int, time: int) -> str | None:
        """Say why these two may be no survival target."""
        if self.columns.count(time) < _FEWEST_TIMES:
            return "It has few values, as the time points of an experiment do."
        levels = self.columns.categories(event).categories
        names = self.columns.names
        is_named = any(_HAD_IT.fullmatch(each) or _WAS_FREE.fullmatch(each) for each in levels)
        if not is_named and (len(levels) > 2 or not all(map(_YES_AND_NO.fullmatch, levels))):
            return f"The values of “{names[event]}” name no event."
        times = pd.Series(self.columns.numbers(np.array([time]))[:, 0])
        for column in self._ids:
            if (times.groupby(self.columns.categories(column)).nunique() > 1).mean() > 0.5:
                return f"Each of “{names[column]}” has several times, as in a time course."
        return None

    def _closest(self, column: int, others: list[int]) -> int | None:
        """OS goes with OS.time, and DFS with DFS.time."""
        names = self.columns.names
        own = set(vocabulary.words(names[column]))
        return max(
            (other for other in others if other != column),
            key=lambda c: (
                self.columns.count(c) >= _FEWEST_TIMES,
                len(own.intersection(vocabulary.words(names[c]))),
                names[c].casefold() != "year",  # which is more often a date
                -abs(c - column),
            ),
            default=None,
        )


def settle_follow_up(
    endpoints: Endpoints, target: int, labels: Labels, notes: list[Note]
) -> tuple[Labels, Reading]:
    """Join the target with its follow-up time, if it has one."""
    columns = endpoints.columns
    reading = endpoints.reading
    y = labels.frame.iloc[:, 0]
    is_asked = reading.task == "survival" or reading.event_by is not None
    column = endpoints.time_of(target) if labels.task == "classes" else None
    if labels.task == "continuous" and endpoints.event_of(target) is not None:
        notes.append(_censoring(f"every “{y.name}” counts as the time of an event"))
    if column is None or y.nunique() > _MOST_STATES:
        if is_asked:
            raise DataError(
                "A survival target, or the event by a time, needs a column with the event and one "
                "with the follow-up time. Name that column (follow_up=), or choose another kind."
            )
        return labels, reading
    name = columns.names[column]
    is_chosen = is_asked or reading.follow_up is not None
    if not is_chosen and not endpoints.is_event(target):
        return labels, reading
    if not is_chosen and (doubt := endpoints.doubt(target, column)):
        text = f"Is “{name}” the time to the event in “{y.name}”, or to the last contact? {doubt}"
        no = Remedy("No", {"task": "classes"})
        yes = Remedy("Read as survival", {"task": "survival", "follow_up": name})
        notes += [] if reading.task else [question(text, [name], no, yes)]
        return labels, reading
    time = pd.Series(columns.numbers(np.array([column]))[:, 0], name=name)
    event = _event(y, time, reading.event, notes)
    if reading.event_by is not None:
        y = _event_by(columns, y, time, event, reading.event_by, notes)
        labels = labels._replace(frame=y.to_frame())
    elif reading.task == "classes":
        notes.append(_censoring(f"a sample counts as free of the event however short its “{name}”"))
    else:
        notes += left_out(columns, time.isna(), f"had no “{name}”")
        notes += left_out(columns, time < 0, f"had a negative “{name}”")
        text = f"The target is survival: “{name}” is the time until “{y.name}” is “{_text(event)}”."
        notes.append(Note(text, "read", remedy=Remedy("The event alone", {"task": "classes"})))
        labels = Labels(pd.concat([y == event, time.where(time >= 0)], axis=1), "survival")
    return labels, replace(reading, follow_up=name, event=_text(event))


def _censoring(what: str) -> Note:
    survival = Remedy("Read as survival", {"task": "survival"})
    return Note(f"The analysis ignores censoring: {what}.", "limit", remedy=survival)


def _text(label: object) -> str:
    return number_text(label) if isinstance(label, float) else str(label)


def _event(y: pd.Series, time: pd.Series, wish: object, notes: list[Note]) -> object:
    """Return the class that had the event, and ask if that is a guess."""
    classes = sorted(y.dropna().unique())
    if wish is not None:
        wanted = canonical(_text(wish))
        for label in (label for label in classes if canonical(_text(label)) == wanted):
            return label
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
    event = named[-1] if named else shortest
    is_late = time[y == event].median() > _MUCH_LONGER * time[y == shortest].median()
    if not named or (is_late and _text(event).isdecimal() and _NEUTRAL_NAME.search(str(y.name))):
        why = "It is the higher code, but is followed longer" if named else "Its times are shorter"
        other = _text(next(label for label in classes if label != event))
        yes = Remedy("Yes", {"event": _text(event)})
        no = Remedy(f"No, “{other}” is", {"event": other})
        notes.append(question(f"Is “{_text(event)}” the event? {why}.", [str(y.name)], yes, no))
    return event


def _event_by(
    columns: Columns, y: pd.Series, time: pd.Series, event: object, by: float, notes: list[Note]
) -> pd.Series:
    had_it = (y == event) & (time <= by)
    free = y.notna() & ~had_it & (time >= by)
    if not had_it.any() or not free.any():
        span = f"“{time.name}” runs from {time.min():g} to {time.max():g}"
        raise DataError(f"A time of {by:g} leaves only one class, as {span}. Choose another time.")
    event_by = f"the event (“{_text(event)}” in “{y.name}”) by a “{time.name}” of {by:g}"
    text = f"The target is {event_by}: {had_it.sum():,} had it and {free.sum():,} did not."
    undo = Remedy("Event at any time", reading={"event_by": None})
    notes.append(Note(text, "read", remedy=undo, methods=f"The target was {event_by}."))
    notes += left_out(columns, ~had_it & ~free, f"were censored before {by:g}, or had no time")
    # The file's own names would not do, as some who were free by then had the event later.
    classes = had_it.map({True: f"event by {by:g}", False: f"no event by {by:g}"})
    return classes.where(had_it | free).rename(y.name)
