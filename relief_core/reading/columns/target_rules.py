"""Which column is the target, and why."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from relief_core.reading import vocabulary
from relief_core.reading.columns.follow_up import Endpoints
from relief_core.reading.columns.set_aside import Reason
from relief_core.reading.columns.values import Columns
from relief_core.reading.notes import Note
from relief_core.reading.options import Reading
from relief_core.runtime.errors import DataError
from relief_core.runtime.wording import listed
from relief_core.samples.targets import MOST_PLAIN_CLASSES

_SHORTEST_SERIES, _MOST_OFFERED, _MOST_COMPARED = 5, 6, 50
_OUTCOME, _CONTROL = "its name is that of an outcome", "one of its classes is a control"
_DERIVED = "it sorts a measurement into two classes"
_LAST = "it is the last column, and holds classes"


class Rule(NamedTuple):
    reason: str  # why, as a clause for the note
    columns: list[int]  # those that it proposes, the best first
    is_sure: bool = False


def target_columns(
    columns: Columns, reading: Reading, aside: dict[int, Reason], notes: list[Note]
) -> tuple[list[int], tuple[str, ...]]:
    """Give the target's columns and, where no candidate is clearly best, the names of several."""
    table = columns.table
    named: Any = reading.target
    if named is None:
        named = [name for name, role in reading.roles.items() if role == "target"] or table.targets
    chosen = [table.place(name) for name in (named if isinstance(named, list | tuple) else [named])]
    endpoints, may_be_survival = (
        Endpoints(columns, reading, aside),
        reading.task in (None, "survival"),
    )
    if (
        len(chosen) == 1
        and may_be_survival
        and (event := endpoints.event_of(chosen[0])) is not None
    ):
        return [event], ()  # its time was named
    if chosen:
        return list(dict.fromkeys(chosen)), ()
    candidates = Candidates(columns, reading, aside)
    rules = [rule for rule in candidates.rules() if rule.columns]
    if (events := endpoints.events()) and not _is_plainly_another(rules, events, columns, reading):
        return events[:1], ()
    if not rules:
        raise DataError(candidates.why_none())
    reason, (best, *_), is_sure = rules[0]
    name = columns.names[best]
    if not is_sure:
        text = f"The target, “{name}”, is a guess: {reason}. Choose another if need be."
        notes.append(Note(text, "check"))
    elif not vocabulary.names_the_target(name):
        notes.append(Note(f"“{name}” was taken as the target: {reason}."))
    # A rule that goes by meaning has no rivals but its own other proposals.
    rivals = (
        rules[:1]
        if is_sure or reason in (_OUTCOME, _CONTROL)
        else [*rules, candidates.any_classes()]
    )
    possible = candidates.distinct([column for rule in rivals for column in rule.columns])
    asks = not is_sure and len(possible) > 1
    return [best], tuple(columns.names[possible]) if asks else ()


def _is_plainly_another(
    rules: list[Rule], events: list[int], columns: Columns, reading: Reading
) -> bool:
    """A column that is called the class or the diagnosis goes before an event."""
    best = rules[0].columns[0] if rules and reading.task != "survival" else events[0]
    return best not in events and vocabulary.is_plain_target(columns.names[best])


class Candidates:
    """The columns that could be the target, and the rules that choose among them."""

    def __init__(self, columns: Columns, reading: Reading, aside: dict[int, Reason]) -> None:
        self.columns, self.names = columns, columns.names
        self.free = [
            column
            for column in columns.describing()
            if column not in aside
            and reading.roles.get(self.names[column]) not in ("ignored", "group", "id", "covariate")
        ]
        varying = [column for column in self.free if columns.count(column) > 1]
        # A labels file or the sample annotations hold the target, unless they hold only batches.
        annotations = list(filter(columns.table.is_annotation, varying))
        own = [column for column in varying if column not in annotations]
        wordy = [column for column in own if not columns.numeric[column]]
        outranked = not self._but_background(annotations) and (
            wordy or self._named(own, vocabulary.is_plain_target)
        )
        self.annotated = bool(annotations) and not outranked
        self.usable = annotations if self.annotated else self._outside_series(own)
        self.classes = list(filter(self._holds_classes, self.usable))
        # The rows of a turned table are measurements, unless something sets one apart.
        self.turned = columns.table.reading.samples_in == "columns" and not self.annotated

    def rules(self) -> Iterator[Rule]:
        """Yield the rules, the strongest first."""
        usable, classes, named = self.usable, self.classes, self._named
        first, last = usable[:1], self._but_background(usable[-1:])
        last_classes = [column for column in last if column in classes]
        studied = self._but_background(classes[::-1])
        wordy = [column for column in studied if not self.columns.numeric[column]]
        hinting = named(classes[::-1], vocabulary.hints_at_target)
        by_name = named(usable, lambda name: vocabulary.target_priority(name) < np.inf)
        by_name.sort(key=lambda column: vocabulary.target_priority(self.names[column]))
        says_so, suggests = "its name says so", "its name suggests it"

        yield Rule(
            says_so,
            [c for c in by_name if c in classes or vocabulary.is_plain_target(self.names[c])],
            True,
        )
        if not self.annotated:  # with one value, an error says more than another guess
            yield Rule(says_so, named(self.free, vocabulary.is_plain_target), True)
        yield Rule(suggests, [column for column in last if column in hinting], True)
        yield Rule(_OUTCOME, named(classes[::-1], vocabulary.is_outcome))
        if self.annotated:
            yield Rule(suggests, hinting, True)
            yield Rule(_CONTROL, self._fewest_first(list(filter(self._has_control, studied))))
            yield Rule("it is the annotation with the fewest classes", self._fewest_first(studied))
        derived = [] if self.turned else self._derived(studied)
        yield Rule(_DERIVED, [column for column in first if column in derived])
        yield Rule(_LAST, [column for column in last if column in wordy])
        yield Rule(suggests, [column for column in first if column in hinting], True)
        yield Rule(says_so, named(by_name, vocabulary.names_the_target), True)
        yield Rule("it is the only column of words", first if wordy == first else [])
        if not self.turned:
            yield Rule(_LAST, last_classes)
        yield Rule(suggests, hinting, True)
        yield Rule(_CONTROL, list(filter(self._has_control, wordy)))
        yield Rule(_DERIVED, derived)
        yield Rule("it is the last column of words", wordy)
        # A first gene with a few low counts is no class if other genes look the same.
        after_id = [c for c in first if c > 0 and not (self.turned and self.columns.numeric[c])]
        leading = [c for c in first if c in studied and (c in after_id or classes == first)]
        yield Rule("it comes first, and holds classes", leading)
        if not self.turned:
            yield Rule("it is the last column that holds classes", [] if last else studied)
            yield Rule(_LAST, named([c for c in usable[-1:] if c in classes], _may_be_studied))
            is_last = usable[-1:] == self.free[-1:]
            place = "it is the last column" if is_last else "it stands outside the numbered series"
            yield Rule(place, self._but_background(usable)[-1:] or usable[-1:])

    def any_classes(self) -> Rule:
        ends = [] if self.turned or self._but_background(self.classes) else self.usable[:1]
        classes = [c for c in self.classes if not self.turned or not self.columns.numeric[c]]
        return Rule("", self._fewest_first(self._but_background(classes + ends)))

    def distinct(self, columns: list[int]) -> list[int]:
        """Give the first few of the columns that sort the samples in different ways."""
        # A measurement is no rival to classes that are words, or that stand last.
        best = columns[0]
        is_weak = self.columns.numeric[best] and best != self.usable[-1]
        measurements = is_weak or not self._but_background(self.classes)
        distinct: dict[bytes | int, int] = {}
        for column in list(dict.fromkeys(columns))[: 3 * _MOST_OFFERED]:
            if column in self.classes:
                distinct.setdefault(
                    pd.factorize(self.columns.categories(column))[0].tobytes(), column
                )
            elif not distinct or measurements:
                distinct[column] = column
        return list(distinct.values())[:_MOST_OFFERED]

    def why_none(self) -> str:
        constant = self.names[list(filter(self.columns.table.is_annotation, self.free))]
        if len(constant):
            return f"The labels are the same for all samples, in {listed(constant)}."
        if self.turned:
            return (
                "The samples are in columns, but no row holds their labels. Add a labels file, or "
                "choose the row that is the target."
            )
        return f"No column can be the target. The table has {listed(self.names)}."

    def _named(self, columns: list[int], fits: Callable[[str], bool]) -> list[int]:
        return [column for column in columns if fits(self.names[column])]

    def _but_background(self, columns: list[int]) -> list[int]:
        return self._named(columns, lambda name: not vocabulary.is_background(name))

    def _fewest_first(self, columns: list[int]) -> list[int]:
        return sorted(columns, key=lambda column: (self.columns.count(column), column))

    def _holds_classes(self, column: int) -> bool:
        columns = self.columns
        most = MOST_PLAIN_CLASSES if columns.numeric[column] else 100
        few = columns.count(column) <= min(most, max(2, columns.n_values[column] * 2 / 3))
        return bool(few and (columns.whole[column] or not columns.numeric[column]))

    def _has_control(self, column: int) -> bool:
        controls = list(map(vocabulary.is_control, self.columns.categories(column).categories))
        return any(controls) and not all(controls)

    def _outside_series(self, usable: list[int]) -> list[int]:
        """One of wl1, wl2, … is no target, unless it alone holds classes or nothing else can be."""
        series = defaultdict(list)
        for column in usable:
            series[re.sub(r"\d[\d.]*", "0", self.names[column])].append(column)
        inside: set[int] = set()
        for members in (each for each in series.values() if len(each) >= _SHORTEST_SERIES):
            classes = set(filter(self._holds_classes, members))
            words = {column for column in members if not self.columns.numeric[column]}
            odd = [kind for kind in (classes, words) if len(kind) < len(members) / 2]
            inside |= set(members).difference(*odd)
        outside = [column for column in usable if column not in inside]
        has_header = not self.columns.table.unnamed.all()
        return outside if has_header and self._but_background(outside) else usable

    def _derived(self, classes: list[int]) -> list[int]:
        """The two-class columns that a threshold on another column gives, like low birth weight."""
        if len(self.usable) > _MOST_COMPARED:
            return []
        measured = [c for c in self.usable if c not in self.classes and self.columns.numeric[c]]
        values = self.columns.numbers(np.array(measured, int))

        def is_cut(column: int) -> bool:
            codes = self.columns.categories(column).codes
            a, b = values[codes == 0], values[codes == 1]
            if min(len(a), len(b)) < 5:
                return False
            gaps = [np.fmin.reduce(high) - np.fmax.reduce(low) for low, high in ((a, b), (b, a))]
            return bool((np.array(gaps) > 0).any())

        return [c for c in classes if len(self.columns.categories(c).categories) == 2 and is_cut(c)]


def _may_be_studied(name: str) -> bool:
    return vocabulary.is_plain_site(name) or not vocabulary.is_technical(name)
