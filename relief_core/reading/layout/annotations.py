"""What a file says about each feature, beside its values."""

import re
from collections import Counter
from collections.abc import Sequence

import pandas as pd

from relief_core.reading.formats.cells import Cells
from relief_core.reading.formats.numbers import Kind

UNIT = "unit"  # the column that a row of units becomes
_NAMING = re.compile("(?i)descri|name|symbol|label|title|header|名称")


def annotation_frame(
    cells: Cells, headings: Sequence[str], features: Sequence[str]
) -> pd.DataFrame | None:
    """Make a frame with a row for each feature. The column that describes them best is first."""
    annotations = {}
    uses = Counter(headings)
    for column, heading in enumerate(headings):
        kinds = cells.kinds[:, column]
        # A heading that repeats belongs to the samples, like a detection call after each.
        if uses[heading] > 1 or not (kinds > Kind.MISSING).any():
            continue
        if (kinds > Kind.NUMBER).any():
            values = pd.Series(cells.column_texts(column), dtype="str").where(kinds > Kind.MISSING)
        else:
            values = pd.Series(cells.numbers[:, column])
        annotations[heading or f"column {cells.columns[column]}"] = values
    if not annotations:
        return None
    ranks = {heading: _descriptiveness(heading, values) for heading, values in annotations.items()}
    order = sorted(ranks, key=lambda heading: ranks[heading], reverse=True)
    return pd.DataFrame(annotations)[order].set_axis(list(features))


def units_of(annotations: pd.DataFrame | None) -> dict[str, str]:
    if annotations is None or UNIT not in annotations:
        return {}
    return annotations[UNIT].dropna().astype(str).to_dict()


def _descriptiveness(heading: str, values: pd.Series) -> tuple[bool, bool, float]:
    """Rank text above numbers, then by a heading such as "name", then by its distinct values."""
    if values.dtype == float:
        return False, False, 0
    worded = values[values.str.contains("[a-z]{3}|[一-鿿]", na=False)]
    return True, bool(_NAMING.search(heading)), round(worded.nunique() / len(values), 1)
