"""Which column is the target. Each candidate gets its evidence from one table of signs."""

import re
from collections import defaultdict
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from relief_core.reading import vocabulary
from relief_core.reading.columns.follow_up import Endpoints
from relief_core.reading.columns.set_aside import Reason
from relief_core.reading.notes import Note, Remedy, question
from relief_core.reading.options import Reading
from relief_core.reading.signs import Evidence, Sign
from relief_core.runtime.errors import DataError, LabelsNeeded
from relief_core.runtime.wording import listed
from relief_core.samples.targets import MOST_PLAIN_CLASSES

_TAKEN_ROLES = ("ignored", "group", "id", "covariate")
_CLEAR_LEAD = 5  # points by which the best must lead, to be taken without a question
_LIKE_AN_OUTCOME = 4  # points that mere place cannot give
_MOST_OFFERED = 5  # in the question
_MOST_NAMED_CLASSES = 100  # words are classes more readily than numbers are
_MOST_CLASSES_PER_ROW = 2 / 3  # with more, hardly any class has a second sample
_SHORTEST_SERIES = 5  # columns with numbered names
_FEW_COLUMNS = 30  # as in a clinical table, and not in one of genes
_MOST_COMPARED = 50  # measurements; among more, one may well separate the classes
_FEWEST_ON_A_SIDE = 5  # samples; a threshold can separate fewer by chance


class TargetChoice(NamedTuple):
    columns: list[int]
    possible: tuple[str, ...] = ()  # if none is clearly best; the one taken is first
    is_like_an_outcome: bool = True


def choose_target(
    endpoints: Endpoints, aside: dict[int, Reason], notes: list[Note]
) -> TargetChoice:
    """Take what the user or the format names, or else the column with the most evidence."""
    if named := _named(endpoints):
        return TargetChoice(named)
    candidates = Candidates(endpoints, aside)
    evidence = {column: Evidence.of(SIGNS, candidates, column) for column in candidates.columns}
    # Of equals, the one nearer an end goes first, and then the later one.
    first = candidates.columns[0]
    last = candidates.columns[-1]
    best, *others = sorted(
        evidence, key=lambda c: (-evidence[c].points, min(c - first, last - c), -c)
    )
    lead = evidence[best].points
    close = [column for column in others if lead - evidence[column].points < _CLEAR_LEAD]
    possible = tuple(candidates.names[candidates.offered(best, close)])
    name = candidates.names[best]
    reason = evidence[best].reason or "no column is more like one"
    is_like_an_outcome = lead >= _LIKE_AN_OUTCOME
    if len(possible) == 1 and is_like_an_outcome:
        if not vocabulary.names_the_target(name):
            notes.append(Note(f"“{name}” was taken as the target: {reason}.", "read"))
        return TargetChoice([best])
    if not is_like_an_outcome and endpoints.columns.table.is_feature_matrix:
        raise LabelsNeeded(
            "The file holds a matrix of features, but no labels. Add the labels file, such as "
            "Y.mat, or choose the column that is the target."
        )
    rivals = f" It could also be {listed(possible[1:])}." if possible[1:] else ""
    if not is_like_an_outcome:
        rivals += " If the labels are in a second file, add that."
    text = f"Which column is the outcome? The target, “{name}”, is a guess: {reason}.{rivals}"
    answers = (Remedy(f"“{each}”", {"target": each}) for each in possible)
    notes.append(question(text, possible, *answers))
    return TargetChoice([best], possible, is_like_an_outcome)


def _named(endpoints: Endpoints) -> list[int]:
    table = endpoints.columns.table
    reading = endpoints.reading
    named: Any = reading.target
    if named is None:
        named = [name for name, role in reading.roles.items() if role == "target"] or table.targets
    chosen = [table.place(name) for name in (named if isinstance(named, list | tuple) else [named])]
    if len(chosen) == 1 and reading.task in (None, "survival"):
        event = endpoints.event_of(chosen[0])  # a follow-up time stands for its event
        return chosen if event is None else [event]
    return list(dict.fromkeys(chosen))


class Candidates:
    """The columns that could be the target, and what the signs ask about each."""

    def __init__(self, endpoints: Endpoints, aside: dict[int, Reason]) -> None:
        self._values = endpoints.columns
        self.names = endpoints.columns.names
        self.events = endpoints.events()
        roles = endpoints.reading.roles
        self._free = [
            column
            for column in self._values.describing()
            if column not in aside and roles.get(self.names[column]) not in _TAKEN_ROLES
        ]
        self.columns = self._eligible(endpoints.reading)
        if not self.columns:
            raise self._why_none()

    def is_named(self, column: int) -> bool:
        name = self.names[column]
        is_coordinate = name.casefold() == "y" and self._values.table.find("x") is not None
        return vocabulary.is_target_name(name) and not is_coordinate

    def sounds_like_one(self, column: int) -> bool:
        name = self.names[column]
        if self.is_named(column):
            return False
        if self.has_few_values(column):
            return column in self.events or vocabulary.suggests_a_target(name)
        return vocabulary.is_measured_outcome(name)

    def has_few_values(self, column: int) -> bool:
        values = self._values
        most = MOST_PLAIN_CLASSES if values.numeric[column] else _MOST_NAMED_CLASSES
        most = min(most, max(2, values.n_values[column] * _MOST_CLASSES_PER_ROW))
        return values.count(column) <= most and (values.whole[column] or not values.numeric[column])

    def holds_classes(self, column: int) -> bool:
        return column in self._classes

    def holds_words(self, column: int) -> bool:
        return self.holds_classes(column) and not self._values.numeric[column]

    def is_annotation(self, column: int) -> bool:
        return self._values.table.is_annotation(column)

    def is_last(self, column: int) -> bool:
        return column == self._ends[-1]

    def is_first(self, column: int) -> bool:
        return column == self._ends[0] != self._ends[-1]

    def is_only_classes(self, column: int) -> bool:
        """Whether no other column holds classes or, for an inner column, named classes."""
        return (self._studied if column in self._ends else self._studied_words) == {column}

    def has_fewest_classes(self, column: int) -> bool:
        if not (self.is_annotation(column) and column in self._studied and len(self._studied) > 1):
            return False
        return self._values.count(column) == self._fewest_classes

    def has_control(self, column: int) -> bool:
        levels = self._values.categories(column).categories if self.holds_words(column) else []
        return 0 < sum(map(vocabulary.is_control, levels)) < len(levels)

    def sorts_the_rows(self, column: int) -> bool:
        if column not in self._studied or self.is_annotation(column):
            return False
        codes = self._values.categories(column).codes
        n_changes = int(np.count_nonzero(np.diff(codes)))
        return 0 < n_changes < MOST_PLAIN_CLASSES and n_changes == codes.max()

    def cuts_a_measurement(self, column: int) -> bool:
        """Whether a threshold on a measurement gives its classes, as for a low birth weight."""
        if column not in self._ends or column not in self._studied or not self._measurements.size:
            return False
        codes = self._values.categories(column).codes
        if codes.max() != 1 or np.bincount(codes + 1)[1:].min() < _FEWEST_ON_A_SIDE:
            return False
        lows, highs = (
            [
                end.reduce(self._measurements, where=codes[:, None] == c, initial=np.nan)
                for c in (0, 1)
            ]
            for end in (np.fmin, np.fmax)
        )
        is_above = lows[0] > highs[1]
        is_below = highs[0] < lows[1]
        return bool((is_above | is_below).any())

    def is_in_series(self, column: int) -> bool:
        return column in self._in_series

    def is_beside_series(self, column: int) -> bool:
        return bool(self._in_series) and self._outside_series == [column]

    def is_background(self, column: int) -> bool:
        return vocabulary.is_background(self.names[column])

    def is_batch(self, column: int) -> bool:
        name = self.names[column]
        return vocabulary.is_technical(name) and not vocabulary.is_vague_batch(name)

    def is_arm_of_a_trial(self, column: int) -> bool:
        """Among many genes the treatment is the target, but among a few columns it seldom is."""
        is_narrow = len(self.names) <= _FEW_COLUMNS and not self.is_annotation(column)
        return is_narrow and vocabulary.is_treatment(self.names[column])

    def is_mostly_empty(self, column: int) -> bool:
        return self._values.n_values[column] < self._values.cells.shape[0] / 2

    def offered(self, best: int, close: list[int]) -> list[int]:
        """Where there is a doubt at all, a measurement at either end is worth offering too."""
        rivals = self._distinct([best, *close])
        ends = [c for c in self._ends[::-1] if c >= 0 and not self.has_few_values(c)]
        ends = [c for c in ends if c not in rivals and not self.is_background(c)]
        return rivals if len(rivals) == 1 else [*rivals[: _MOST_OFFERED - len(ends)], *ends]

    def _distinct(self, columns: list[int]) -> list[int]:
        """Give the first few of the columns that sort the samples in different ways."""
        distinct: dict[bytes | int, int] = {}
        for column in columns[: 3 * _MOST_OFFERED]:
            key: bytes | int = column
            if self.has_few_values(column):
                key = pd.factorize(self._values.categories(column))[0].tobytes()
            distinct.setdefault(key, column)
        return list(distinct.values())[:_MOST_OFFERED]

    def _eligible(self, reading: Reading) -> list[int]:
        if reading.task == "survival" and self.events:
            return self.events
        values = self._values
        varying = [column for column in self._free if values.count(column) > 1]
        annotations = list(filter(self.is_annotation, varying))
        # A labels file or the sample annotations hold the target, unless they hold only batches.
        if not all(map(self.is_background, annotations)):
            return annotations
        # A named target with one value is kept, as its error says more than another guess.
        named = [c for c in self._free if vocabulary.is_plain_target(self.names[c])]
        own = sorted({*varying, *named, *self.events})
        if values.table.reading.samples_in != "columns":
            return own
        # The rows of a turned table are measurements, unless something sets one apart.
        few = list(filter(self.has_few_values, own))
        return [
            column
            for column in own
            if not values.numeric[column]
            or self.is_annotation(column)
            or self.is_named(column)
            or (column in few and (self.sounds_like_one(column) or few == own[:1]))
        ]

    @cached_property
    def _ends(self) -> list[int]:
        """The first and the last column. An annotation's place says nothing."""
        own = [column for column in self.columns if not self.is_annotation(column)]
        return [own[0], own[-1]] if own else [-1, -1]

    @cached_property
    def _classes(self) -> set[int]:
        """Whole numbers that do not start at 0 or 1 are more often counts than codes."""
        values = self._values
        return {
            column
            for column in filter(self.has_few_values, self.columns)
            if values.count(column) <= 2
            or not values.numeric[column]
            or np.fmin.reduce(values.cells.numbers[:, column]) <= 1
        }

    @cached_property
    def _studied(self) -> set[int]:
        """The columns of classes that a study may be about."""
        return {c for c in self._classes - self._in_series if not self.is_background(c)}

    @cached_property
    def _studied_words(self) -> set[int]:
        return set(filter(self.holds_words, self._studied))

    @cached_property
    def _fewest_classes(self) -> int:
        return min(map(self._values.count, self._studied))

    @cached_property
    def _measurements(self) -> np.ndarray:
        values = self._values
        numeric = [c for c in self.columns if values.numeric[c] and not self.has_few_values(c)]
        return values.numbers(np.array(numeric if len(numeric) <= _MOST_COMPARED else [], int))

    @cached_property
    def _in_series(self) -> set[int]:
        """The columns named like wl1, wl2, …, except a minority among them that holds classes."""
        if self._values.table.unnamed.all():
            return set()
        series = defaultdict(list)
        inside = set[int]()
        for column in self.columns:
            series[re.sub(r"\d[\d.]*", "0", self.names[column])].append(column)
        for members in (each for each in series.values() if len(each) >= _SHORTEST_SERIES):
            kinds = set(members) & self._classes, set(filter(self.holds_words, members))
            inside |= set(members).difference(*(k for k in kinds if len(k) < len(members) / 2))
        return inside

    @cached_property
    def _outside_series(self) -> list[int]:
        return [c for c in self.columns if c not in self._in_series and not self.is_background(c)]

    def _why_none(self) -> DataError:
        constant = self.names[list(filter(self.is_annotation, self._free))]
        if len(constant):
            return DataError(f"The labels are the same for all samples, in {listed(constant)}.")
        if self._values.table.reading.samples_in == "columns":
            return LabelsNeeded(
                "The samples are in columns, but no row holds their labels. Add a labels file, or "
                "choose the row that is the target."
            )
        return DataError(f"No column can be the target. The table has {listed(self.names)}.")


SIGNS = (
    Sign(7, "its name says so", Candidates.is_named),
    Sign(4, "its name is that of an outcome", Candidates.sounds_like_one),
    Sign(5, "it is an event with a follow-up time", lambda of, column: column in of.events),
    Sign(1, "it is the first such event", lambda of, column: of.events[:1] == [column]),
    Sign(4, "it is among the samples' labels", Candidates.is_annotation),
    Sign(5, "it alone stands outside the numbered series", Candidates.is_beside_series),
    Sign(3, "it is the last column", Candidates.is_last),
    Sign(2, "it comes first", Candidates.is_first),
    Sign(2, "it holds classes", Candidates.holds_classes),
    Sign(1, "its classes have names", Candidates.holds_words),
    Sign(2, "no other column holds such classes", Candidates.is_only_classes),
    Sign(2, "no other label has fewer classes", Candidates.has_fewest_classes),
    Sign(3, "one of its classes is a control", Candidates.has_control),
    Sign(2, "the rows are sorted by it", Candidates.sorts_the_rows),
    Sign(3, "it sorts a measurement into two classes", Candidates.cuts_a_measurement),
    Sign(-4, "it is one of a numbered series", Candidates.is_in_series),
    Sign(-4, "it is mostly empty", Candidates.is_mostly_empty),
    Sign(-3, "studies record it, but seldom predict it", Candidates.is_background),
    Sign(-3, "it is the arm of a trial", Candidates.is_arm_of_a_trial),
    Sign(-3, "it names a batch", Candidates.is_batch),
)
