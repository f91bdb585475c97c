"""The block of measurements in a grid that has a feature in each row.

                | sample annotations
----------------+-------------------+-------------------
headings        | samples' names    | headings
names, feature  | measurements      | more feature
annotations     |                   | annotations
"""

import re
from collections import Counter
from typing import NamedTuple

import numpy as np
from scipy.stats import rankdata

from relief_core.reading import vocabulary
from relief_core.reading.formats.cells import Cells
from relief_core.reading.layout.families import find_families
from relief_core.reading.layout.sample_names import id_key
from relief_core.reading.options import Reading
from relief_core.runtime.errors import DataError
from relief_core.runtime.wording import listed

_NAME_COLUMNS_TRIED = 8  # from the left, where the features' names stand
_ROWS_JUDGED = 500  # to save time
_FEW_CATEGORIES = 20  # text with no more distinct values may be a measurement, such as a genotype
ALIKE = 0.7  # how closely a typical sample follows the others, by `likeness_to_rest`
_FEWEST_TO_COMPARE = 20  # rows; the ranks of fewer can agree by chance
_UNLIKE = 0.6  # of the usual likeness; an outer column with less is no sample
_MOSTLY_FILLED = 0.7  # of an annotation's cells, as some samples may lack a value


class Block(NamedTuple):
    """Places among the grid's columns."""

    names: int
    samples: np.ndarray
    families: dict[str, dict[int, str]]  # each with its columns and their samples' names
    family: str | None


class Corner(NamedTuple):
    """The sample annotations above the header, which leave the grid's top left corner empty."""

    labels: list[str]
    start: int  # the first column of samples


def find_block(
    body: Cells, headings: list[str], corner: Corner | None, reading: Reading, label_ids: set[str]
) -> Block:
    """Tell the samples' columns from those that describe the features."""
    places = np.arange(body.shape[1])
    if reading.block:
        inside = (body.columns >= reading.block[2]) & (body.columns <= reading.block[3])
    else:
        inside = places >= (corner.start if corner else 0)
    wordy = wordy_columns(body, headings, inside)
    names = _names_column(body, headings, wordy | ~inside, reading.names_column)
    described = np.array([_describes(heading) for heading in headings])
    described &= corner is None  # a corner says itself where the samples start
    if reading.block and inside.any():
        described[places[inside][[0, -1]]] = False
    possible = inside & ~wordy & ~described & (places != names)
    known = np.array([id_key(heading) in label_ids for heading in headings])
    like_samples = possible & (known | _come_in_sets(headings))
    families = find_families({column: headings[column] for column in places[possible].tolist()})
    members = [column for columns in families.values() for column in columns]
    if reading.family is not None and reading.family not in families:
        have = f"It has {listed(families)}." if families else "It has none."
        raise DataError(f"The table has no family of columns “{reading.family}”. {have}")
    if families and (reading.family or len(members) >= np.delete(like_samples, members).sum()):
        family = reading.family or next(iter(families))
        return Block(names, np.array(list(families[family])), families, family)
    if not reading.block and corner is None:
        possible &= like_samples | ~_stand_apart(body, possible, wordy)
    if not possible.any():
        raise DataError("No column holds a sample's measurements. Check the block's edges.")
    return Block(names, places[possible], {}, None)


def find_corner(cells: Cells, header: int) -> Corner | None:
    """Find the rows above the header that each hold a label, then a value for every sample."""
    labels = []
    starts = []
    for row in range(header - 1, -1, -1):
        filled = np.flatnonzero(cells.filled[row])
        if len(filled) < 4 or not cells.is_text[row, filled[0]]:
            break
        label, *values = (text for text in cells.row_texts(row) if text)
        if label in values or len(values) < _MOSTLY_FILLED * (filled[-1] - filled[1] + 1):
            break
        labels.append(label)
        starts.append(int(filled[1]))
    return Corner(labels, min(starts)) if labels and min(starts) > 1 else None


def wordy_columns(body: Cells, headings: list[str], among: np.ndarray) -> np.ndarray:
    """Mark the columns that hold text or nothing, unless text is what was measured."""
    numbers = body.is_number.sum(axis=0)
    texts = body.is_text.sum(axis=0)
    share = numbers / np.maximum(1, numbers + texts)
    wordy = share < max(0.5 * share[among].max(initial=0), 1e-9)
    uses = Counter(headings)
    sample = body.take(slice(_ROWS_JUDGED))
    categories = [
        column
        for column in np.flatnonzero(wordy & among & (texts > 0.5 * len(body.rows))).tolist()
        if column and len(set(sample.column_texts(column))) <= _FEW_CATEGORIES
    ]
    n_single = sum(uses[headings[column]] == 1 for column in categories)
    if (wordy | ~among)[1:].all():
        wordy[1:] = False
    elif len(body.rows) > 2 * _FEW_CATEGORIES and n_single > max(8, 3 * (~wordy).sum()):
        wordy[:] = True  # genotypes as letters, beside each variant's position
        wordy[categories] = False
    return wordy


def _describes(heading: str) -> bool:
    return vocabulary.describes_features(heading) or vocabulary.is_summary(heading)


def _names_column(body: Cells, headings: list[str], outside: np.ndarray, wish: int | None) -> int:
    if wish is not None:
        if wish not in body.columns:
            raise DataError(f"Column {wish} is empty, so it cannot hold the features' names.")
        return int(np.searchsorted(body.columns, wish))
    corner = headings[0]
    first_names = not corner or vocabulary.heads_features(corner) or vocabulary.is_id(corner)
    tried = np.flatnonzero(outside[:_NAME_COLUMNS_TRIED]).tolist()
    if first_names:
        tried.insert(0, 0)

    def fitness(column: int) -> tuple[float, bool, int]:
        """The most distinct values win, then text over numbers, then the fewest spaces."""
        texts = body.column_texts(column)
        distinct = round(len(set(texts) - {""}) / len(texts), 1)
        return distinct, bool(body.is_text[:, column].any()), -sum(" " in text for text in texts)

    return max(tried or [0], key=fitness)


def _come_in_sets(headings: list[str]) -> np.ndarray:
    """Samples' names come in sets, such as S1 and S2, or the same class twice."""
    shapes = [re.sub(r"\d+", "0", heading) for heading in headings]
    uses = Counter(shapes)
    return np.array([uses[shape] > 1 for shape in shapes])


def _stand_apart(body: Cells, possible: np.ndarray, wordy: np.ndarray) -> np.ndarray:
    """Mark the numeric columns that are no samples.

    The samples are the longest run between columns of text, without the columns at its ends that
    do not correlate with the rest.
    """
    runs = np.cumsum(wordy & body.is_text.any(axis=0))
    sizes = np.bincount(runs[possible], minlength=1)
    if sizes.max() < 3:
        return np.zeros(len(possible), bool)
    apart = runs != sizes.argmax()
    run = np.flatnonzero(possible & ~apart)
    likeness = likeness_to_rest(body.take(columns=run).numbers)
    if np.median(likeness) > ALIKE and len(body.rows) >= _FEWEST_TO_COMPARE:
        alike = np.flatnonzero(likeness > _UNLIKE * np.median(likeness))
        apart[run[: alike[0]]] = True
        apart[run[alike[-1] + 1 :]] = True
    return apart


def likeness_to_rest(numbers: np.ndarray) -> np.ndarray:
    """Correlate each column's ranks with their mean. Samples agree on what is abundant."""
    spread = numbers[:: 1 + len(numbers) // _ROWS_JUDGED]
    ranks = rankdata(np.nan_to_num(spread, nan=-np.inf), axis=0)
    ranks -= ranks.mean(axis=0)
    rest = ranks.sum(axis=1, keepdims=True) - ranks
    lengths = np.linalg.norm(ranks, axis=0) * np.linalg.norm(rest, axis=0)
    return (ranks * rest).sum(axis=0) / np.maximum(lengths, 1e-9)
