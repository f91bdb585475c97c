"""The target's labels, once spellings are merged and classes are renamed."""

from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from relief_core.reading import vocabulary
from relief_core.reading.columns.values import Columns
from relief_core.reading.notes import Note, Remedy, question
from relief_core.reading.options import Reading
from relief_core.runtime.errors import DataError
from relief_core.runtime.wording import counted, listed
from relief_core.samples.spelling import canonical, tidy, usual_spellings
from relief_core.samples.targets import KINDS, Target, are_numbered, as_target, guess_task, kind_of

_FEW_CLASSES = 5  # up to so many whole numbers are classes without a doubt
_UNEVEN = 4  # numbered classes seldom differ in size by more than this factor
_SMALL_CLASS = 3  # samples; values that repeat less often, on average, are an amount


class Labels(NamedTuple):
    frame: pd.DataFrame  # a column for each target, with NaN where a row is not used
    task: str


def read_target(columns: Columns, chosen: list[int], reading: Reading, notes: list[Note]) -> Labels:
    frame = pd.DataFrame({columns.names[c]: _labels(columns, c, reading, notes) for c in chosen})
    if reading.task == "survival" and len(chosen) == 1:  # this is its event, and the time follows
        task = "classes"
    elif kind := kind_of(reading.task, len(chosen)):
        task = kind.task
    else:
        declared = columns.table.roles.get(frame.columns[0]) == "nominal"
        is_wide = columns.cells.shape[1] > columns.cells.shape[0]
        are_classes = declared or reading.classes
        task = "classes" if are_classes else _guess_task(frame.iloc[:, 0], is_wide, notes)
    blank = frame.isna().any(axis=1).to_numpy()
    if reading.classes:  # a class that was left out did have its label
        blank = blank & np.any([pd.isna(columns.texts(column)) for column in chosen], axis=0)
    notes += left_out(columns, blank, "had no label")
    return Labels(frame, task)


def left_out(columns: Columns, is_left_out: ArrayLike, reason: str) -> Iterator[Note]:
    """Count these rows, if there are any. The reason completes “they …”."""
    if len(rows := np.flatnonzero(is_left_out)):
        text = f"Left out {counted(len(rows), 'sample')}, as they {reason}"
        yield Note(f"{text}: {columns.table.where(rows)}.", "check", left_out=(len(rows), reason))


def _guess_task(y: pd.Series, is_wide: bool, notes: list[Note]) -> str:
    """Many whole numbers that repeat may number classes, or may be a score or a count."""
    task = guess_task(y)
    name = str(y.name)
    sizes = y.value_counts()
    if y.dtype != float or len(sizes) <= _FEW_CLASSES:
        return task
    is_numbered = are_numbered(sizes.index.to_numpy())
    is_benchmark = is_numbered and is_wide and vocabulary.is_target_name(name)  # a MATLAB file's Y
    sounds_like_classes = vocabulary.names_classes(name) or is_benchmark
    if task == "classes":
        if sounds_like_classes or (is_numbered and sizes.min() >= sizes.max() / _UNEVEN):
            return task
    elif not sounds_like_classes or sizes.mean() < _SMALL_CLASS or (y % 1 > 0).any():
        return task
    task = "classes" if is_benchmark or vocabulary.names_only_classes(name) else "continuous"
    text = (
        f"Is “{name}” an amount, such as a score or a count, or are its {len(sizes)} values, from "
        f"{y.min():g} to {y.max():g}, codes for classes? It was taken as {KINDS[task].description}."
    )
    classes = Remedy("They are classes", reading={"task": "classes"})
    amount = Remedy("It is an amount", reading={"task": "continuous"})
    answers = (classes, amount) if task == "classes" else (amount, classes)
    notes.append(question(text, [name], *answers))
    return task


def _labels(columns: Columns, column: int, reading: Reading, notes: list[Note]) -> pd.Series:
    if columns.numeric[column] and not reading.classes:
        notes += columns.notes(np.array([column]), np.array([], int))
        return pd.Series(columns.numbers(np.array([column]))[:, 0])
    texts = columns.texts(column)
    counts = Counter(filter(None, texts))
    usual = usual_spellings(counts)
    renamed = _renamed(usual, reading.classes)
    for name in dict.fromkeys(renamed.values()):
        spellings = [text for text in counts if renamed[text] == name]
        if name is None:
            size = sum(counts[text] for text in spellings)
            of_class = f"of the class {listed(spellings)}"
            text = f"Left out {counted(size, 'sample')} {of_class}, as chosen."
            notes.append(Note(text, "read", left_out=(size, f"were {of_class}")))
        elif len(spellings) > 1:
            notes.append(Note(f"{listed(spellings)} are one class, “{name}”.", "read"))
    labels = pd.Series([renamed.get(text or "") for text in texts], dtype="str")
    numbers = pd.to_numeric(labels, errors="coerce")
    are_numbers = columns.numeric[column] and numbers.count() == labels.count()
    return numbers.astype(float) if are_numbers else labels


def _renamed(usual: dict[str, str], wishes: dict[Any, Any]) -> dict[str, str | None]:
    """Give each spelling its new name. One set for the spelling beats one set for its class."""
    exact = {
        tidy(str(old)): None if new is None else tidy(str(new)) or None
        for old, new in wishes.items()
    }
    loose = {canonical(old): new for old, new in exact.items() if old not in usual}
    return {
        text: exact.get(text, exact.get(name, loose.get(canonical(text), name)))
        for text, name in usual.items()
    }


def labelled_only(columns: Columns, labels: Labels) -> tuple[Columns, Labels]:
    """Drop the rows with no label, and judge the columns' types again without them."""
    frame = labels.frame
    labelled = frame.notna().all(axis=1).to_numpy()
    if labelled.all() and len(frame) >= 3:
        return columns, labels
    once_each = not frame[labelled].duplicated().any() and labels.task == "classes"
    if labelled.sum() < 3 or (once_each and labelled.mean() <= 0.5):
        raise DataError(
            f"Only {counted(labelled.sum(), 'sample')} of {len(frame):,} have a label in "
            f"{listed(frame.columns)}. If each is typed once for a block of rows, fill it down."
        )
    return columns.take(labelled), labels._replace(frame=frame[labelled].reset_index(drop=True))


def as_y(labels: Labels) -> pd.Series | pd.DataFrame:
    def narrowed(column: pd.Series) -> pd.Series:
        whole = column.dtype == float and ((column % 1 == 0) & (column.abs() < 2**53)).all()
        return column.astype(int) if whole and not KINDS[labels.task].is_quantity else column

    frame = labels.frame.apply(narrowed)
    return frame if frame.shape[1] > 1 else frame.iloc[:, 0]


def checked_target(y: pd.Series | pd.DataFrame, task: str, is_test: bool) -> Target:
    try:
        target = as_target(y, task, may_be_constant=is_test)
    except DataError as error:
        raise DataError(f"{listed(pd.DataFrame(y).columns)}: {error}") from None
    if target.has_classes and len(target.names) == len(y) and not is_test:
        raise DataError(f"Every sample has its own class in “{y.name}”. Choose another target.")
    return target
