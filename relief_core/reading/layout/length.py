"""The limit on features, applied before the slow work on their names."""

import numpy as np
import pyarrow as pa

from relief_core.reading import limits
from relief_core.reading.formats.cells import Cells
from relief_core.reading.formats.numbers import matches
from relief_core.reading.formats.row_batches import STRING

_NUMBERED = r".*\d.*"
_LEADING_LINES = 5  # rows or columns that are searched for the features' names


def check_width(cells: Cells, names: list[str] | None = None) -> None:
    """Refuse too many features, of a grid that has one in each column.

    Only names with digits, such as cg0012, are counted, since a target or an id seldom has one.
    """
    if cells.shape[1] <= limits.MOST_FEATURES:
        return
    has_digit = np.append(matches(cells.texts, _NUMBERED), False)  # the last serves the id -1
    leading = cells.take(slice(_LEADING_LINES))
    n_numbered = (leading.is_text & has_digit[leading.ids]).sum(axis=1).max()
    n_named = matches(pa.array(names or [], STRING), _NUMBERED).sum()
    limits.check_table(0, int(max(n_named, n_numbered)))
