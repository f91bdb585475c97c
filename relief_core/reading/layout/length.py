"""The limit on features, applied before it is known which way round a sheet is."""

import numpy as np
import pyarrow as pa

from relief_core.reading import limits
from relief_core.reading.formats.cells import Cells
from relief_core.reading.formats.numbers import matches
from relief_core.reading.formats.row_batches import STRING
from relief_core.reading.formats.sheet import Sheet

_NUMBERED = r".*\d.*"
_LEADING_LINES = 5  # rows or columns that are searched for the features' names


def check_length(sheet: Sheet) -> None:
    """Refuse too many features before the slow work on their names.

    Only names with digits, such as cg0012, are counted, since a target or an id seldom has one.
    """
    cells = sheet.cells
    if max(cells.shape) <= limits.MOST_FEATURES:
        return
    has_digit = np.append(matches(cells.texts, _NUMBERED), False)  # the last serves the id -1

    def n_numbered(grid: Cells) -> int:
        leading = grid.take(slice(_LEADING_LINES))
        return int((leading.is_text & has_digit[leading.ids]).sum(axis=1).max())

    n_named = int(matches(pa.array(sheet.names or [], STRING), _NUMBERED).sum())
    limits.check_listed(n_numbered(cells.transposed()), max(n_named, n_numbered(cells)))
