"""Whether a grid has a sample or a feature in each row, by one table of signs."""

from functools import cached_property

import numpy as np
import pandas as pd

from relief_core.reading import vocabulary
from relief_core.reading.formats.cells import Cells
from relief_core.reading.layout.block import ALIKE, find_corner, likeness_to_rest, wordy_columns
from relief_core.reading.layout.families import find_families
from relief_core.reading.layout.sample_names import classes_in, id_key, stems, without_affixes
from relief_core.reading.notes import Note, Remedy, question
from relief_core.reading.signs import Evidence, Sign
from relief_core.samples.spelling import canonical

_FOR_COLUMNS = 4  # points; with fewer, the samples are in rows, as in most tables
_DOUBTFUL = range(2, 6)  # points so near that line that the user is asked
# A smaller grid shows too little, and is taken as it stands.
_FEWEST_ROWS = 3
_FEWEST_COLUMNS = 4

_FEWEST_SAMPLES = 3  # as every data set has
_LEADING_COLUMNS = 6  # searched for the rows' names
_EDGE_ROWS = 8  # searched for labels, at the top and at the bottom
# To save time, the signs look at no more than these.
_MOST_COMPARED = 200
_MOST_IDS = 2000
_MOST_ROWS = 5000

_TALL = 5  # rows for each column
_MOST_CLASSES = 20  # distinct values in a column of labels
_MANY_FEATURES = 20  # rows; the ranks of fewer can agree by chance
_NEARLY_ALL = 0.8  # of the names, as a few may repeat or be of another kind
_SOME_IDS = 0.1  # of the names, as a labels file may cover only some of the samples


def orientation(
    cells: Cells, top: int, header: int | None, target: object, label_ids: set[str]
) -> tuple[str, list[Note]]:
    """Give where the samples are, and a question if that is in doubt.

    `top` is the row of the first heading, and `label_ids` is what a labels file holds.
    """
    if cells.shape[0] - top < _FEWEST_ROWS or cells.shape[1] < _FEWEST_COLUMNS:
        return "rows", []
    evidence = Evidence.of(SIGNS, Grid(cells, top, header, target, label_ids))
    taken, other = ("columns", "rows") if evidence.points >= _FOR_COLUMNS else ("rows", "columns")
    if evidence.points not in _DOUBTFUL:
        return taken, []
    link = "since" if taken == "columns" else "although"
    text = f"Are the samples in {taken}? They were taken so, {link} {evidence.reason}."
    yes = Remedy(f"Yes, in {taken}", reading={"samples_in": taken})
    no = Remedy(f"No, in {other}", reading={"samples_in": other})
    return taken, [question(text, [], yes, no)]


class Grid:
    """What the signs ask about a grid."""

    def __init__(
        self, grid: Cells, top: int, header: int | None, target: object, label_ids: set[str]
    ) -> None:
        self._grid = grid
        self._header = header
        self._label_ids = label_ids
        self._cells = grid.take(slice(top, None))
        self._names_row = top if header is None else header
        self._headings = grid.row_texts(self._names_row)
        self._body = grid.take(slice(self._names_row + 1, None, 1 + len(grid.rows) // _MOST_ROWS))
        self._side = self._cells.take(slice(_MOST_COMPARED)).column_texts(0)  # its top
        self._wanted = canonical(target) if isinstance(target, str) else None

    @cached_property
    def ids_across(self) -> float:
        """Above 0 if a labels file names the headings, and below if it names the rows."""
        if not self._label_ids:
            return 0
        n_columns = self._cells.shape[1]
        ends = [*range(min(_LEADING_COLUMNS, n_columns)), n_columns - 1]
        down = max(self._share_named(self._body.column_texts(column)) for column in ends)
        rows = range(self._names_row, -1, -1)[:_EDGE_ROWS]
        across = max(self._share_named(self._grid.row_texts(row)) for row in rows)
        if max(across, down) < _SOME_IDS:
            return 0
        return 1 if across > down else -1

    def target_heads_a_column(self) -> bool:
        return self._wanted is not None and self._wanted in map(canonical, self._headings[1:])

    def target_heads_a_row(self) -> bool:
        if self._wanted is None or not self._has_row_names:
            return False
        side = self._cells.take(slice(1, None), slice(1))
        return self._wanted in map(canonical, side.take(side.is_text[:, 0]).column_texts(0))

    def has_sample_annotations(self) -> bool:
        """Labelled rows above the header are about the samples, unless they only group columns."""
        corner = None if self._header is None else find_corner(self._grid, self._header)
        if corner is None or not any(map(vocabulary.describes_samples, corner.labels)):
            return False
        body = self._body
        last = corner.start - 1
        measured = body.take(columns=slice(corner.start, None))
        if measured.is_text.sum() > measured.is_number.sum():
            return False
        # Under a lone heading such as "Group", the column may hold the groups themselves.
        heads_classes = len(set(body.column_texts(last))) <= len(body.rows) / 2
        return len(corner.labels) > 1 or not heads_classes or not body.filled[:, last].all()

    def has_named_label_row(self) -> bool:
        names = (self._cells.text(row, 0) for row in self._label_rows)
        return any(np.isfinite(vocabulary.target_priority(name)) for name in names)

    def has_row_of_words(self) -> bool:
        if not self._label_rows:
            return False
        is_text = self._cells.is_text
        rows = [row for row in self._label_rows if is_text[row, 1:].mean() > 0.5]
        texts = {text for row in rows for text in self._cells.row_texts(row)[1:]}
        among_numbers = is_text[1:, 1:].mean() <= 0.5  # among categories, every row looks so
        return bool(texts) and among_numbers and not any(map(vocabulary.is_unit, texts))

    def is_headed_by_features(self) -> bool:
        return self._has_row_names and vocabulary.heads_features(self._side[0])

    def has_accessions(self) -> bool:
        accessions = map(vocabulary.is_accession, self._side[1:])
        return self._has_row_names and bool(np.mean(list(accessions)) > _NEARLY_ALL)

    def has_sample_ids(self) -> bool:
        are_ids = [vocabulary.is_sample_id(name) for name in self._measured.values()]
        return bool(self._naming) and sum(are_ids) > _NEARLY_ALL * len(are_ids)

    def lists_analytes(self) -> bool:
        """Proteins or compounds may be samples too, so this alone does not settle it."""
        return any(map(vocabulary.lists_features, self._naming))

    def describes_features(self) -> bool:
        return self._described.sum() > 1 and len(self._measured) >= _FEWEST_SAMPLES

    def has_families(self) -> bool:
        return bool(self._naming) and bool(find_families(self._measured))

    def has_replicates(self) -> bool:
        names = list(self._measured.values())[:_MOST_IDS]
        if len(names) < _FEWEST_SAMPLES or not (self._naming or self._has_row_names):
            return False
        conditions = classes_in(names) or stems(names)
        named = set(filter(None, conditions))
        return (
            sum(not each for each in conditions) < len(names) / 2
            and len(named) > 1
            and not any(vocabulary.heads_features(c) or c.casefold() == "x" for c in named)
        )

    def has_unheaded_names(self) -> bool:
        return not self._side[0] and self._has_row_names and all(self._cells.is_text[1:, 0])

    def columns_are_alike(self) -> bool:
        """Whether the columns' ranks correlate, as samples agree on which features are high."""
        n_rows = len(self._cells.rows) - 1
        n_columns = len(self._measured)
        if not self._naming or n_columns < _FEWEST_SAMPLES:
            return False
        if n_rows <= max(_MANY_FEATURES, n_columns) or self.differ_in_scale:
            return False
        return bool(np.median(likeness_to_rest(self._numbers)) > ALIKE)

    def is_a_tall_matrix(self) -> bool:
        n_columns = len(self._headings) - 1
        is_tall = n_columns > _FEWEST_SAMPLES and len(self._cells.rows) > _TALL * n_columns
        is_matrix = len(self._measured) == n_columns and not self.differ_in_scale
        return is_tall and is_matrix and bool(self._naming)

    @cached_property
    def differ_in_scale(self) -> bool:
        """Whether the columns differ more than the rows do, as features do more than samples."""
        if len(self._measured) < _FEWEST_SAMPLES:
            return False
        logs = pd.DataFrame(np.log1p(np.abs(self._numbers[:_MOST_IDS])))
        return _interquartile_range(logs.median(axis=0)) > _interquartile_range(logs.median(axis=1))

    def is_headed_by_samples(self) -> bool:
        corner = self._side[0]
        is_plain_id = vocabulary.words(corner) == ["id"]  # features have ids too
        return vocabulary.is_subject(corner) and not (is_plain_id or self.lists_analytes())

    def names_a_target(self) -> bool:
        return any(map(vocabulary.names_the_target, self._headings[1:]))

    def has_label_column(self) -> bool:
        """A column at either end holds a few values throughout, where its neighbours do not."""

        def few(column: int) -> bool:
            texts = self._body.column_texts(column)
            return len(set(texts)) <= min(_MOST_CLASSES, len(texts) / 2)

        headings = self._headings
        last = len(self._headings) - 1
        ends = [column for column in (1, last) if headings.count(headings[column]) == 1]
        return any(map(few, ends)) and not (few(last // 2) and few(last // 2 + 1))

    @cached_property
    def _has_row_names(self) -> bool:
        numbers = self._cells.numbers[:, 0]
        words = self._cells.ids[np.isnan(numbers), 0]
        return pd.Series(numbers).nunique() + len(pd.unique(words)) >= _NEARLY_ALL * len(numbers)

    @cached_property
    def _label_rows(self) -> list[int]:
        """The rows near an end that hold a few values throughout."""
        cells = self._cells
        n_rows = len(self._cells.rows)
        if not self._has_row_names or cells.is_text[1:, 0].mean() < 0.5:
            return []
        near_an_end = sorted({*range(n_rows)[:_EDGE_ROWS], *range(n_rows)[-_EDGE_ROWS:]})
        texts = {row: list(filter(None, cells.row_texts(row)[1:])) for row in near_an_end}
        return [row for row, own in texts.items() if 2 <= len(set(own)) <= len(own) / 2]

    @cached_property
    def _wordy(self) -> np.ndarray:
        return wordy_columns(self._body, self._headings, np.ones(len(self._headings), bool))

    @cached_property
    def _described(self) -> np.ndarray:
        return np.array([vocabulary.describes_features(heading) for heading in self._headings])

    @cached_property
    def _naming(self) -> list[str]:
        """The headings of the leading columns that name the rows."""
        return [
            heading
            for column, heading in enumerate(self._headings[:_LEADING_COLUMNS])
            if self._header is not None
            and (self._wordy[column] or self._described[column] or vocabulary.is_id(heading))
            and len(set(self._body.column_texts(column))) > len(self._body.rows) / 2
        ]

    @cached_property
    def _measured(self) -> dict[int, str]:
        places = np.flatnonzero(~self._wordy & ~self._described).tolist()
        return {column: self._headings[column] for column in places}

    @cached_property
    def _numbers(self) -> np.ndarray:
        return self._body.numbers[:, list(self._measured)[:_MOST_COMPARED]]

    def _share_named(self, texts: list[str]) -> float:
        distinct = {id_key(text) for text in texts[:: 1 + len(texts) // _MOST_IDS]} - {""}
        n_known = len(self._label_ids.intersection(without_affixes([*distinct], self._label_ids)))
        return n_known / len(distinct) if n_known >= _FEWEST_SAMPLES else 0.0


def _interquartile_range(values: pd.Series) -> float:
    return float(values.quantile(0.75) - values.quantile(0.25))


# Points above 0 speak for samples in columns.
SIGNS = (
    Sign(40, "the labels file names the columns", lambda grid: grid.ids_across > 0),
    Sign(-40, "the labels file names the rows", lambda grid: grid.ids_across < 0),
    Sign(20, "the chosen target is a row", Grid.target_heads_a_row),
    Sign(-30, "the chosen target is a column", Grid.target_heads_a_column),
    Sign(12, "rows above the header describe samples", Grid.has_sample_annotations),
    Sign(10, "a row is named as the target", Grid.has_named_label_row),
    Sign(6, "a row holds a few words throughout", Grid.has_row_of_words),
    Sign(6, "the rows have the ids of genes or probes", Grid.has_accessions),
    Sign(4, "the headings are the ids of samples", Grid.has_sample_ids),
    Sign(4, "the first column is headed like features", Grid.is_headed_by_features),
    Sign(3, "the rows are listed as genes, proteins or compounds", Grid.lists_analytes),
    Sign(3, "some columns are headed like facts about features", Grid.describes_features),
    Sign(3, "the headings name a measure of several samples", Grid.has_families),
    Sign(3, "the headings are like replicates of a few conditions", Grid.has_replicates),
    Sign(4, "the columns rank the rows alike", Grid.columns_are_alike),
    Sign(2, "many named rows hold numbers of one scale", Grid.is_a_tall_matrix),
    Sign(1, "the rows' names have no heading", Grid.has_unheaded_names),
    Sign(-1, "the columns differ in scale", lambda grid: grid.differ_in_scale),
    Sign(-3, "the first column is headed like samples", Grid.is_headed_by_samples),
    Sign(-3, "a column is named as the target", Grid.names_a_target),
    Sign(-3, "a column at one end holds classes", Grid.has_label_column),
)
