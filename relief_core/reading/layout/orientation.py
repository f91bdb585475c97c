"""Whether a grid has a sample or a feature in each row."""

import numpy as np
import pandas as pd

from relief_core.reading import vocabulary
from relief_core.reading.formats.cells import Cells
from relief_core.reading.layout.block import find_corner, likeness_to_rest, wordy_columns
from relief_core.reading.layout.families import find_families
from relief_core.reading.layout.sample_names import id_key, name_classes, stems
from relief_core.samples.spelling import canonical

_LEADING_COLUMNS, _EDGE_ROWS = 6, 8
_MOST_COMPARED, _MOST_IDS = 200, 2000


def samples_are_columns(
    grid: Cells, first_row: int, header: int | None, target: object, label_ids: set[str]
) -> bool:
    """`first_row` is that of the first heading, and `label_ids` is what a labels file holds."""
    cells = grid.take(slice(first_row, None))
    n_rows, n_columns = cells.shape
    if n_rows < 3 or n_columns < 4:
        return False
    top = [canonical(text) for text in cells.row_texts(0)]
    if label_ids:
        ends = [*range(min(_LEADING_COLUMNS, n_columns)), n_columns - 1]
        down = max(_share_in(cells.column_texts(column)[1:], label_ids) for column in ends)
        headings = range(first_row if header is None else header, -1, -1)[:_EDGE_ROWS]
        across = max(_share_in(grid.row_texts(row), label_ids) for row in headings)
        if max(across, down) >= 0.1:
            return across > down
    if header is not None and _has_sample_annotations(grid, header):
        return True
    first = cells.column_texts(0)
    wanted = canonical(target) if isinstance(target, str) else None
    if wanted in top[1:]:
        return False
    if header is not None and _lists_features(
        grid.take(slice(header + 1, None)), grid.row_texts(header)
    ):
        return True
    if len(set(first)) < 0.8 * n_rows:
        return False
    edge = [row for row in range(n_rows) if min(row, n_rows - 1 - row) < _EDGE_ROWS]
    if wanted is not None and wanted != top[0] and wanted in map(canonical, first):
        return True
    names_a_target = any(map(vocabulary.names_the_target, top[1:]))
    if not names_a_target and _is_headed_by_samples(cells, first):
        return True
    if names_a_target or cells.is_text[1:, 0].mean() < 0.5:
        return vocabulary.heads_features(cells.text(0, 0)) and not _has_label_column(cells)
    label_rows = [row for row in edge if _is_label_row(cells, row)]
    if any(np.isfinite(vocabulary.target_priority(first[row])) for row in label_rows):
        return True
    text_rows = [row for row in label_rows if cells.is_text[row, 1:].mean() > 0.5]
    texts = {text for row in text_rows for text in cells.row_texts(row)[1:]}
    has_labels = bool(texts) and not any(map(vocabulary.is_unit, texts))
    has_labels &= cells.is_text[1:, 1:].mean() <= 0.5  # among categories, every row looks so
    return (has_labels or vocabulary.heads_features(first[0])) and not _has_label_column(cells)


def _has_sample_annotations(grid: Cells, header: int) -> bool:
    """Labelled rows above the header are about the samples, unless they only group the columns."""
    corner = find_corner(grid, header)
    if corner is None or not any(map(vocabulary.describes_samples, corner.labels)):
        return False
    body = grid.take(slice(header + 1, None))
    measured = body.take(columns=slice(corner.start, None))
    if measured.is_text.sum() > measured.is_number.sum():
        return False
    # Under a lone heading such as "Group", the column may hold the groups themselves.
    heads_classes = len(set(body.column_texts(corner.start - 1))) <= len(body.rows) / 2
    return len(corner.labels) > 1 or not heads_classes or not body.filled[:, corner.start - 1].all()


def _lists_features(body: Cells, headings: list[str]) -> bool:
    """Proteins or compounds may be samples too. They are features if the columns are samples."""
    if not len(body.rows):
        return False
    wordy = wordy_columns(body, headings, np.ones(len(headings), bool))
    described = np.array([vocabulary.describes_features(heading) for heading in headings])
    leading = [
        heading
        for column, heading in enumerate(headings[:_LEADING_COLUMNS])
        if len(set(body.column_texts(column))) > len(body.rows) / 2
        and (wordy[column] or described[column] or vocabulary.is_id(heading))
    ]
    numeric = {c: headings[c] for c in np.flatnonzero(~wordy & ~described).tolist()}
    families = [list(family.values()) for family in find_families(numeric).values()]
    is_listing = any(map(vocabulary.lists_features, leading))
    if len(numeric) < 3 or not (is_listing or described.sum() > 1 or (leading and families)):
        return False
    name_stems = stems(list(numeric.values()))
    replicates = name_stems.count(None) <= len(name_stems) / 5 and len(set(name_stems) - {None}) > 1
    measured = body.numbers[:, list(numeric)[:_MOST_COMPARED]]
    alike = len(body.rows) > max(20, len(numeric)) and _are_alike(measured)
    if any(map(vocabulary.is_plain_target, headings)):  # it may be the class of each compound
        return is_listing and alike and (replicates or bool(families))
    if is_listing and any(families.count(each) > 1 or any(stems(each)) for each in families):
        return True
    ends_in_labels = len(set(body.column_texts(-1))) <= min(20, len(body.rows) / 2)
    return (
        alike or (is_listing and replicates and not _differ_in_scale(measured))
    ) and not ends_in_labels


def _are_alike(numbers: np.ndarray) -> bool:
    """Samples rank the features alike."""
    return not _differ_in_scale(numbers) and bool(np.median(likeness_to_rest(numbers)) > 0.7)


def _differ_in_scale(numbers: np.ndarray) -> bool:
    """Whether the columns differ more than the rows do, as features do more than samples."""
    logs = pd.DataFrame(np.log1p(np.abs(numbers[: 10 * _MOST_COMPARED])))
    columns, rows = (
        logs.median(axis=axis).quantile([0.25, 0.75]).diff().iloc[1] for axis in (0, 1)
    )
    return bool(columns > rows)


def _is_headed_by_samples(cells: Cells, first: list[str]) -> bool:
    """By genes' accessions down the side, or by names like Control_1 and Tumour_1 on top."""
    corner, *names = cells.row_texts(0)
    name_stems = stems(names)
    replicates = name_stems.count(None) < len(name_stems) / 2 and len(set(name_stems) - {None}) > 1
    if np.mean([vocabulary.is_accession(text) for text in first[1:200]]) > 0.8:
        return replicates or not _has_label_column(cells)
    if vocabulary.heads_features(corner):
        return replicates
    plain = not corner and name_classes(names) and cells.is_text[1:, 0].all()
    return bool(
        plain and not any(len(stem or "") < 2 or _is_role(stem or "") for stem in name_stems)
    )


def _is_role(stem: str) -> bool:
    return vocabulary.heads_features(stem) or vocabulary.names_the_target(stem)


def _share_in(texts: list[str], known: set[str]) -> float:
    distinct = {id_key(text) for text in texts[:: 1 + len(texts) // _MOST_IDS]} - {""}
    n_known = len(distinct & known)
    return n_known / len(distinct) if n_known > 2 else 0.0


def _is_label_row(cells: Cells, row: int) -> bool:
    texts = [text for text in cells.row_texts(row)[1:] if text]
    return 2 <= len(set(texts)) <= len(texts) / 2


def _has_label_column(cells: Cells) -> bool:
    """A column at either end that holds a few values throughout, where its neighbours do not."""

    def few(column: int) -> bool:
        texts = cells.column_texts(column)[1:]
        return len(set(texts)) <= min(20, len(texts) / 2)

    header, last = cells.row_texts(0), cells.shape[1] - 1
    ends = [column for column in (1, last) if header.count(header[column]) == 1]
    return any(map(few, ends)) and not (few(last // 2) and few(last // 2 + 1))
