"""Which column is the target. Each candidate gets its evidence from one table of signs."""

import re
from collections import Counter
from collections.abc import Callable, Collection
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from relief_core.reading import vocabulary
from relief_core.reading.columns.follow_up import Endpoints
from relief_core.reading.columns.set_aside import Reason
from relief_core.reading.columns.values import Columns
from relief_core.reading.notes import Note, Remedy, question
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
_FIRST_ROWS = 50_000  # in which they are compared, to save time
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
    columns = endpoints.columns
    candidates = _candidates(endpoints, aside)
    signs = _signs(columns, candidates, endpoints.events())
    evidence = {column: Evidence.of(signs, column) for column in candidates}
    # Of equals, the one nearer an end goes first, and then the later one.
    best, *others = sorted(
        candidates,
        key=lambda c: (-evidence[c].points, min(c - candidates[0], candidates[-1] - c), -c),
    )
    lead = evidence[best].points
    close = [column for column in others if lead - evidence[column].points < _CLEAR_LEAD]
    possible = tuple(columns.names[_offered(columns, [best, *close], _ends(columns, candidates))])
    name = columns.names[best]
    reason = evidence[best].reason or "no column is more like one"
    is_like_an_outcome = lead >= _LIKE_AN_OUTCOME
    if len(possible) == 1 and is_like_an_outcome:
        if not vocabulary.names_the_target(name):
            notes.append(Note(f"“{name}” was taken as the target: {reason}.", "read"))
        return TargetChoice([best])
    if not is_like_an_outcome and columns.table.is_feature_matrix:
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


def _candidates(endpoints: Endpoints, aside: dict[int, Reason]) -> list[int]:
    columns = endpoints.columns
    names = columns.names
    if endpoints.reading.task == "survival" and endpoints.events():
        return endpoints.events()
    free = [
        column
        for column in columns.describing()
        if column not in aside and endpoints.reading.roles.get(names[column]) not in _TAKEN_ROLES
    ]
    annotations = list(filter(columns.table.is_annotation, free))
    varying = [column for column in annotations if columns.count(column) > 1]
    # A labels file or the sample annotations hold the target, unless they hold only batches.
    if not all(map(vocabulary.is_background, names[varying])):
        return varying
    # A named target with one value is kept, as its error says more than another guess.
    own = {c for c in free if columns.count(c) > 1 or vocabulary.is_plain_target(names[c])}
    is_turned = columns.table.reading.samples_in == "columns"
    if is_turned:  # its rows are measurements, unless something sets one apart
        few = {column for column in own if _has_few_values(columns, column)}
        own = {
            column
            for column in own
            if not columns.numeric[column]
            or column in annotations
            or vocabulary.is_target_name(names[column])
            or (column in few and vocabulary.suggests_a_target(names[column]))
            or few == {column} == {min(own)}
        }
    if candidates := sorted(own.union(endpoints.events())):
        return candidates
    if annotations:
        raise DataError(
            f"The labels are the same for all samples, in {listed(names[annotations])}."
        )
    if is_turned:
        raise LabelsNeeded(
            "The samples are in columns, but no row holds their labels. Add a labels file, or "
            "choose the row that is the target."
        )
    raise DataError(f"No column can be the target. The table has {listed(names)}.")


def _signs(columns: Columns, candidates: list[int], events: list[int]) -> list[Sign]:
    def where(holds: Callable[[int], Any], among: Collection[int] = candidates) -> set[int]:
        return set(filter(holds, among))

    def called(holds: Callable[[str], bool]) -> set[int]:
        return where(lambda column: holds(columns.names[column]))

    named = called(vocabulary.is_target_name)
    if columns.table.find("x") is not None:  # then a y is a coordinate
        named -= called(lambda name: name.casefold() == "y")
    few = where(lambda column: _has_few_values(columns, column))
    outcomes = few & called(vocabulary.suggests_a_target).union(events)
    outcomes |= called(vocabulary.is_measured_outcome) - few
    words = where(lambda column: not columns.numeric[column], few)
    # Whole numbers that do not start at 0 or 1 are more often counts than codes.
    numbers = columns.cells.numbers
    classes = words | where(lambda c: columns.count(c) <= 2 or (numbers[:, c] <= 1).any(), few)
    annotations = where(columns.table.is_annotation)
    background = called(vocabulary.is_background)
    batches = called(vocabulary.is_technical) - called(vocabulary.is_vague_batch)
    series = _in_series(columns, candidates, classes)
    beside_series = set(candidates) - series - background if series else set()
    studied = classes - series - background
    fewest = min(map(columns.count, studied), default=0)
    ends = _ends(columns, candidates)
    only = _alone(studied).intersection(ends) | _alone(studied & words).difference(ends)
    only |= where(lambda column: columns.count(column) == fewest, studied & annotations)
    measurements = [c for c in candidates if columns.numeric[c] and c not in few]
    cut = where(lambda c: _cuts_one_of(columns, c, measurements), studied.intersection(ends))
    sorting = where(lambda column: _sorts_the_rows(columns, column), studied - annotations)
    controlled = where(lambda column: _has_control(columns, column), words)
    sparse = where(lambda column: columns.n_values[column] < len(numbers) / 2)
    # Among many genes the treatment is the target, but among a few columns it seldom is.
    arms = called(vocabulary.is_treatment) if len(columns.names) <= _FEW_COLUMNS else set()
    table: list[tuple[int, str, Collection[int]]] = [
        (7, "its name says so", named),
        (4, "its name is that of an outcome", outcomes - named),
        (5, "it is an event with a follow-up time", events),
        (1, "it is the first such event", events[:1]),
        (4, "it is among the samples' labels", annotations),
        (5, "it alone stands outside the numbered series", _alone(beside_series)),
        (3, "it is the last column", ends[-1:]),
        (2, "it comes first", ends[:-1]),
        (2, "it holds classes", classes),
        (1, "its classes have names", words),
        (2, "no other such column has fewer classes", only),
        (3, "one of its classes is a control", controlled),
        (2, "the rows are sorted by it", sorting),
        (3, "it sorts a measurement into two classes", cut),
        (-4, "it is one of a numbered series", series),
        (-4, "it is mostly empty", sparse),
        (-3, "studies record it, but seldom predict it", background),
        (-3, "it is the arm of a trial", arms - annotations),
        (-3, "it names a batch", batches),
    ]
    return [Sign(points, clause, holders.__contains__) for points, clause, holders in table]


def _alone(columns: set[int]) -> set[int]:
    return columns if len(columns) == 1 else set()


def _ends(columns: Columns, candidates: list[int]) -> list[int]:
    """The first and the last column. An annotation's place says nothing."""
    own = [column for column in candidates if not columns.table.is_annotation(column)]
    return sorted({*own[:1], *own[-1:]})


def _has_few_values(columns: Columns, column: int) -> bool:
    most = MOST_PLAIN_CLASSES if columns.numeric[column] else _MOST_NAMED_CLASSES
    most = min(most, max(2, columns.n_values[column] * _MOST_CLASSES_PER_ROW))
    return columns.count(column) <= most and (columns.whole[column] or not columns.numeric[column])


def _in_series(columns: Columns, candidates: list[int], classes: set[int]) -> set[int]:
    """The columns named like wl1, wl2, …, except a minority among them that holds classes."""
    shapes = {column: re.sub(r"\d[\d.]*", "0", columns.names[column]) for column in candidates}
    kinds = {column: (shapes[column], columns.numeric[column]) for column in classes}
    sizes = Counter([*shapes.values(), *kinds.values()])
    minority = {c for c in classes if sizes[kinds[c]] < sizes[shapes[c]] / 2}
    series = {column for column in candidates if sizes[shapes[column]] >= _SHORTEST_SERIES}
    return set() if columns.table.unnamed.all() else series - minority


def _has_control(columns: Columns, column: int) -> bool:
    return len(set(map(vocabulary.is_control, columns.categories(column).categories))) > 1


def _sorts_the_rows(columns: Columns, column: int) -> bool:
    codes = columns.categories(column).codes
    return bool(0 < np.count_nonzero(np.diff(codes)) == codes.max() < MOST_PLAIN_CLASSES)


def _cuts_one_of(columns: Columns, column: int, measurements: list[int]) -> bool:
    """Whether a threshold on a measurement gives its classes, as for a low birth weight."""
    values = pd.DataFrame(columns.cells.numbers[:_FIRST_ROWS, measurements])
    by_class = values.groupby(columns.categories(column)[:_FIRST_ROWS])
    is_two = by_class.ngroups == 2 and by_class.size().min() >= _FEWEST_ON_A_SIDE
    is_tried = is_two and len(measurements) <= _MOST_COMPARED
    return is_tried and (by_class.max().min() < by_class.min().max()).any()


def _offered(columns: Columns, close: list[int], ends: list[int]) -> list[int]:
    """Give the first few that sort the samples in different ways, and a measurement at an end."""
    distinct: dict[bytes | int, int] = {}
    for column in close[: 3 * _MOST_OFFERED]:
        is_classes = _has_few_values(columns, column)
        key = pd.factorize(columns.categories(column))[0].tobytes() if is_classes else column
        distinct.setdefault(key, column)
    rivals = list(distinct.values())[:_MOST_OFFERED]
    ends = [c for c in ends[::-1] if c not in rivals and not _has_few_values(columns, c)]
    ends = [column for column in ends if not vocabulary.is_background(columns.names[column])]
    return rivals if len(rivals) == 1 else [*rivals[: _MOST_OFFERED - len(ends)], *ends]
