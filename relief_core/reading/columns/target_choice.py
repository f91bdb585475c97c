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
from relief_core.reading.columns.values import Columns
from relief_core.reading.layout.table import Table
from relief_core.reading.notes import Note
from relief_core.reading.options import Reading
from relief_core.reading.signs import Evidence, Sign
from relief_core.runtime.errors import DataError, LabelsNeeded
from relief_core.runtime.wording import listed
from relief_core.samples.targets import MOST_PLAIN_CLASSES

_CLEAR_LEAD = 5  # points by which the best must lead, to be taken without a question
_LIKE_AN_OUTCOME = 4  # points that mere place cannot give
_MOST_OFFERED = 5
_MOST_NAMED_CLASSES = 100
_MOST_CLASSES_PER_ROW = 2 / 3
_SHORTEST_SERIES = 5
_FEW_COLUMNS = 30
# columns and samples, in the search for a cut
_MOST_COMPARED = 50
_FEWEST_ON_A_SIDE = 5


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
            notes.append(Note(f"“{name}” was taken as the target: {reason}."))
        return TargetChoice([best])
    if not is_like_an_outcome and _is_feature_matrix(endpoints.columns.table):
        raise LabelsNeeded(
            "The file holds a matrix of features, but no labels. Add the labels file, such as "
            "Y.mat, or choose the column that is the target."
        )
    rivals = f" It could also be {listed(possible[1:])}." if possible[1:] else ""
    if not is_like_an_outcome:
        rivals += " If the labels are in a second file, add that."
    text = f"Which column is the outcome? The target, “{name}”, is a guess: {reason}.{rivals}"
    notes.append(Note(text, "check", possible, is_question=True))
    return TargetChoice([best], possible, is_like_an_outcome)


def _is_feature_matrix(table: Table) -> bool:
    """A MATLAB or R variable stands in for a sheet, and has no header row."""
    is_variable = table.reading.header_row is None
    return is_variable and vocabulary.is_feature_matrix(str(table.reading.sheet))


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
        self._table = endpoints.columns
        self.names = endpoints.columns.names
        self.events = endpoints.events()
        self._free = _free(self._table, endpoints.reading, aside)
        self.columns = self._eligible(endpoints.reading)
        if not self.columns:
            raise self._why_none()

    def is_named(self, column: int) -> bool:
        name = self.names[column]
        is_coordinate = name.casefold() == "y" and self._table.table.find("x") is not None
        return vocabulary.is_target_name(name) and not is_coordinate

    def sounds_like_one(self, column: int) -> bool:
        name = self.names[column]
        if self.is_named(column):
            return False
        if self.has_few_values(column):
            return column in self.events or vocabulary.suggests_a_target(name)
        return vocabulary.is_measured_outcome(name)

    def has_few_values(self, column: int) -> bool:
        table = self._table
        most = MOST_PLAIN_CLASSES if table.numeric[column] else _MOST_NAMED_CLASSES
        most = min(most, max(2, table.n_values[column] * _MOST_CLASSES_PER_ROW))
        return table.count(column) <= most and (table.whole[column] or not table.numeric[column])

    def holds_classes(self, column: int) -> bool:
        return column in self._classes

    def holds_words(self, column: int) -> bool:
        return self.holds_classes(column) and not self._table.numeric[column]

    def is_annotation(self, column: int) -> bool:
        return self._table.table.is_annotation(column)

    def is_last(self, column: int) -> bool:
        return column == self._ends[-1]

    def is_first(self, column: int) -> bool:
        return column == self._ends[0] != self._ends[-1]

    def is_only_classes(self, column: int) -> bool:
        """At an end it must be the only one of any kind, and elsewhere the only one of words."""
        return (self._studied if column in self._ends else self._studied_words) == {column}

    def has_fewest_classes(self, column: int) -> bool:
        if not (self.is_annotation(column) and column in self._studied and len(self._studied) > 1):
            return False
        return self._table.count(column) == self._fewest_classes

    def has_control(self, column: int) -> bool:
        levels = self._table.categories(column).categories if self.holds_words(column) else []
        return 0 < sum(map(vocabulary.is_control, levels)) < len(levels)

    def sorts_the_rows(self, column: int) -> bool:
        if column not in self._studied or self.is_annotation(column):
            return False
        codes = self._table.categories(column).codes
        return MOST_PLAIN_CLASSES > int(np.count_nonzero(np.diff(codes))) == codes.max() > 0

    def cuts_a_measurement(self, column: int) -> bool:
        """As "low" does the birth weight."""
        if column not in self._ends or column not in self._studied or not self._measurements.size:
            return False
        codes = self._table.categories(column).codes
        a = self._measurements[codes == 0]
        b = self._measurements[codes == 1]
        if codes.max() != 1 or min(len(a), len(b)) < _FEWEST_ON_A_SIDE:
            return False
        gaps = [np.fmin.reduce(high) - np.fmax.reduce(low) for low, high in ((a, b), (b, a))]
        return bool((np.array(gaps) > 0).any())

    def is_in_series(self, column: int) -> bool:
        return column in self._in_series

    def is_beside_series(self, column: int) -> bool:
        return bool(self._in_series) and self._outside_series == [column]

    def is_background(self, column: int) -> bool:
        return vocabulary.is_background(self.names[column])

    def is_batch(self, column: int) -> bool:
        name = self.names[column]
        return vocabulary.is_technical(name) and not vocabulary.is_plain_site(name)

    def is_arm_of_a_trial(self, column: int) -> bool:
        """Among many genes the treatment is the target, but among a few columns it seldom is."""
        is_narrow = len(self.names) <= _FEW_COLUMNS and not self.is_annotation(column)
        return is_narrow and vocabulary.is_treatment(self.names[column])

    def is_mostly_empty(self, column: int) -> bool:
        return self._table.n_values[column] < self._table.cells.shape[0] / 2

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
                key = pd.factorize(self._table.categories(column))[0].tobytes()
            distinct.setdefault(key, column)
        return list(distinct.values())[:_MOST_OFFERED]

    def _eligible(self, reading: Reading) -> list[int]:
        if reading.task == "survival" and self.events:
            return self.events
        table = self._table
        varying = [column for column in self._free if table.count(column) > 1]
        annotations = list(filter(self.is_annotation, varying))
        # A labels file or the sample annotations hold the target, unless they hold only batches.
        if not all(map(self.is_background, annotations)):
            return annotations
        # A named target with one value is kept, as its error says more than another guess.
        named = [c for c in self._free if vocabulary.is_plain_target(self.names[c])]
        own = sorted({*varying, *named, *self.events})
        if table.table.reading.samples_in != "columns":
            return own
        # The rows of a turned table are measurements, unless something sets one apart.
        few = list(filter(self.has_few_values, own))
        return [
            column
            for column in own
            if not table.numeric[column]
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
        table = self._table
        return {
            column
            for column in filter(self.has_few_values, self.columns)
            if table.count(column) <= 2
            or not table.numeric[column]
            or np.fmin.reduce(table.cells.numbers[:, column]) <= 1
        }

    @cached_property
    def _studied(self) -> set[int]:
        return {c for c in self._classes - self._in_series if not self.is_background(c)}

    @cached_property
    def _studied_words(self) -> set[int]:
        return set(filter(self.holds_words, self._studied))

    @cached_property
    def _fewest_classes(self) -> int:
        return min(map(self._table.count, self._studied))

    @cached_property
    def _measurements(self) -> np.ndarray:
        numeric = [c for c in self.columns if self._table.numeric[c] and not self.has_few_values(c)]
        return self._table.numbers(np.array(numeric if len(numeric) <= _MOST_COMPARED else [], int))

    @cached_property
    def _in_series(self) -> set[int]:
        """Those like wl1, wl2, …, but for the few whose values are of another kind."""
        if self._table.table.unnamed.all():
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
        if self._table.table.reading.samples_in == "columns":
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


def _free(columns: Columns, reading: Reading, aside: dict[int, Reason]) -> list[int]:
    taken = ("ignored", "group", "id", "covariate")
    return [
        column
        for column in columns.describing()
        if column not in aside and reading.roles.get(columns.names[column]) not in taken
    ]
