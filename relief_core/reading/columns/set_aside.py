"""Columns that would give a confident wrong answer if they were features."""

import re
from enum import Enum

import numpy as np

from relief_core.reading import vocabulary
from relief_core.reading.columns.values import FEW_VALUES, Columns
from relief_core.reading.layout.blood_pressure import pressures
from relief_core.reading.layout.table import Table
from relief_core.reading.notes import Note, give_role
from relief_core.runtime.wording import listed
from relief_core.samples.targets import are_numbered


class Reason(Enum):
    """Why a column is set aside. The value completes “it …”."""

    IDENTIFIER = "identifies the samples"
    COUNTER = "counts the rows"
    FREE_TEXT = "holds free text"
    DATES = "holds dates"
    EMPTY = "is empty"
    AFTER_OUTCOME = "is known only after the outcome"
    RUN_ORDER = "gives the order of measuring"
    BOOKKEEPING = "is a program's bookkeeping"
    PARTITION = "marks a split into training and test samples"
    ARTEFACT = "is flagged as a contaminant or a decoy hit"
    SPLIT = "is split into its two numbers"
    RECODES = "only restates the target"
    REFINES = "only divides the target's classes further, and so gives every label"
    COMBINES = "is one of a few columns that together only restate the target"
    OTHER_OUTCOME = "seems to be an outcome too, or what the target was made from"
    NO_GENE = "does not look like a gene, but would be normalised with the sequencing counts"


_FILE_NAME = re.compile(r"\S*\d\S*\.[a-z][a-z\d]{2,3}|.+\.(?i:txt|csv|jpe?g|png|tiff?|wav|gz|cel)")
_PEDIGREE = ["FID", "IID", "PAT", "MAT"]  # PLINK's family, sample, father and mother
_MANY_LEVELS = 20  # with fewer, a "type_id" is a category
_LEADING_COLUMNS = 5  # where ids usually stand
_NEARLY_ALL = 0.9  # of the rows; a few ids may be missing or repeat
_NEARLY_EMPTY = 0.05  # of the rows; so few cells without a heading are remarks in the margin
_STACKED_INDEX = 0.3  # the share of distinct values in the index of up to three stacked tables
_PROSE_SPACES = 3  # four words or more
_PROSE_CHARACTERS = 12  # for Chinese, which has no spaces
_SHORTEST_COUNTER = 10  # of one that is shuffled or has gaps
_DENSE = 1.25  # the most that a counter with gaps spans, in rows
_TIES_BY_CHANCE = 5  # a measurement with so many expected has none less than once in 100
_LONG_NUMBER = 1e5  # six digits or more
_SERIAL_NUMBER = 1e10  # as long as a barcode or a telephone number
_DAY_NUMBER = 1e4  # 20240131 is above it, and so are Excel's day numbers since 1927


def reasons(columns: Columns) -> dict[int, Reason]:
    """Judged without the target, so that no column goes for predicting too well."""
    n_rows = columns.cells.shape[0]
    unnamed = columns.table.unnamed & columns.table.has_names
    remarks = unnamed & (columns.n_values < _NEARLY_EMPTY * n_rows)
    empty = ((columns.n_values == 0) & ~columns.numeric) | remarks
    reasons: dict[int, Reason | None] = dict.fromkeys(np.flatnonzero(empty).tolist(), Reason.EMPTY)
    reasons |= dict.fromkeys(np.flatnonzero(columns.dated & ~empty).tolist(), Reason.DATES)
    undecided = ~empty & ~columns.dated
    for column in np.flatnonzero(undecided & ~columns.numeric).tolist():
        reasons[column] = _of_text(columns, column)
    varied = columns.n_distinct_numbers > 3
    for column in np.flatnonzero(undecided & columns.whole & varied).tolist():
        reasons[column] = _of_whole_numbers(columns, column)
    decimals = undecided & columns.numeric & ~columns.whole
    for column in np.flatnonzero(decimals[:_LEADING_COLUMNS]).tolist():
        is_subject = vocabulary.is_subject(columns.names[column])  # as for ids such as 7.1 and 7.2
        if is_subject and len(columns.categories(column).categories) >= _NEARLY_ALL * n_rows:
            reasons[column] = Reason.IDENTIFIER
    parents = _PEDIGREE[2:] if list(columns.names[:4]) == _PEDIGREE else []
    for column, name in enumerate(columns.names):
        if name in parents or vocabulary.is_bookkeeping(name):
            reasons[column] = Reason.BOOKKEEPING
        elif undecided[column] and _marks_a_split(columns, column):
            reasons[column] = Reason.PARTITION
    reasons |= dict.fromkeys(_flagged(columns.table), Reason.ARTEFACT)
    return {column: reason for column, reason in sorted(reasons.items()) if reason}


def _marks_a_split(columns: Columns, column: int) -> bool:
    name = columns.names[column]
    if columns.count(column) == 2 and vocabulary.flags_a_split(name):
        return True
    if not columns.numeric[column]:
        levels = columns.categories(column).categories
        return len(levels) > 0 and all(map(vocabulary.is_subset, levels))
    is_fold = 1 < columns.count(column) <= FEW_VALUES and vocabulary.is_fold(name)
    return is_fold and are_numbered(np.unique(columns.cells.numbers[:, column]))


def _flagged(table: Table) -> list[int]:
    if table.annotations is None:
        return []
    flags = table.annotations[list(filter(vocabulary.flags_artefacts, table.annotations))]
    flagged = flags.index[flags.isin(["+", "True", "TRUE", "yes", 1]).any(axis=1)]
    return [table.place(name) for name in flagged if table.find(name) is not None]


def _of_text(columns: Columns, column: int) -> Reason | None:
    name = columns.names[column]
    levels = columns.categories(column).categories
    share = len(levels) / columns.n_values[column]
    if pressures(columns.cells, column) is not None:
        return Reason.SPLIT
    is_varied = share > 0.5 and len(levels) > 2
    if vocabulary.is_remark(name) or (is_varied and np.mean([*map(_is_prose, levels[:200])]) > 0.5):
        return Reason.FREE_TEXT
    if share >= _NEARLY_ALL and len(levels) > 3:
        is_filled = columns.n_values[column] > columns.cells.shape[0] / 2
        return Reason.IDENTIFIER if is_filled or vocabulary.is_subject(name) else Reason.FREE_TEXT
    are_files = all(map(_FILE_NAME.fullmatch, levels))
    is_id = len(levels) > 4 and (are_files or _names_samples(columns, column))
    return Reason.IDENTIFIER if is_id else None


def _is_prose(text: str) -> bool:
    is_long_chinese = not text.isascii() and len(text) > _PROSE_CHARACTERS
    return text.count(" ") >= _PROSE_SPACES or is_long_chinese


def _names_samples(columns: Columns, column: int) -> bool:
    name = columns.names[column]
    table = columns.table
    share = columns.count(column) / columns.n_values[column]
    if vocabulary.is_subject(name) or (share >= _NEARLY_ALL and vocabulary.is_id(name)):
        return True
    if table.unnamed[column] and table.has_names:  # a saved index, perhaps of stacked tables
        has_many_words = not columns.numeric[column] and columns.count(column) > FEW_VALUES
        is_varied = share > _STACKED_INDEX or has_many_words
        return (column < 2 and share >= _NEARLY_ALL) or (column == 0 and is_varied)
    many = share >= _NEARLY_ALL or columns.count(column) > _MANY_LEVELS
    leads = column < _LEADING_COLUMNS or vocabulary.is_id(name)
    return many and leads and vocabulary.ends_in_id(name) and not vocabulary.is_technical(name)


def _of_whole_numbers(columns: Columns, column: int) -> Reason | None:
    name = columns.names[column]
    n = columns.n_numbers[column]
    share = columns.n_distinct_numbers[column] / n
    named = vocabulary.is_id(name) or vocabulary.is_date(name)
    if share >= _NEARLY_ALL and vocabulary.is_run_order(name):
        return Reason.RUN_ORDER
    if share < 1 and column >= _LEADING_COLUMNS and not named:
        return None
    values = columns.cells.numbers[:, column]
    values = values[~np.isnan(values)]
    steps = np.diff(values)
    dense = share == 1 and np.ptp(values) < _DENSE * n
    in_order = (steps > 0).all() or (steps < 0).all()
    exact = dense and np.ptp(values) == n - 1 and values.min() in (0, 1)
    leads = column == 0 and n >= _SHORTEST_COUNTER
    if (exact and in_order) or (leads and (exact or (dense and in_order))):
        return Reason.COUNTER
    if vocabulary.is_date(name) and values.min() > _DAY_NUMBER:
        return Reason.DATES
    is_serial = values.min() > _SERIAL_NUMBER and values.max() < _DENSE * values.min()
    if share == 1 and is_serial and column < _LEADING_COLUMNS:
        return Reason.IDENTIFIER
    expected_ties = n * (n - 1) / 2 / (np.ptp(values) + 1)
    if share == 1 and expected_ties >= _TIES_BY_CHANCE and vocabulary.ends_in_id_word(name):
        return Reason.IDENTIFIER
    if columns.table.unnamed[column] and not columns.table.has_names:  # so only its size can tell
        is_id = column == 0 and share >= _NEARLY_ALL and np.median(values) > _LONG_NUMBER
    else:
        is_id = _names_samples(columns, column)
    return Reason.IDENTIFIER if is_id else None


def set_aside_notes(columns: Columns, aside: dict[int, Reason]) -> list[Note]:
    notes = []
    for reason in dict.fromkeys(aside.values()):
        marked = np.array([column for column, why in aside.items() if why == reason])
        # A few get a note each, so that each can be undone by itself.
        for part in np.array_split(marked, len(marked) if len(marked) <= 4 else 1):
            names = columns.names[part]
            as_numbers = (columns.numeric | columns.dated)[part]
            remedy = give_role("Use anyway", names, "nominal")
            remedy.reading["roles"] |= dict.fromkeys(names[as_numbers], "numeric")
            why = f"{'it' if len(part) == 1 else 'each'} {reason.value}"
            text = f"Set aside {listed(names)}: {why}."
            notes.append(Note(text, "set aside", tuple(names), remedy))
    return notes
