"""A user's own weight for each feature, from a table of two columns."""

import numpy as np

from relief_core.reading.columns.values import Columns
from relief_core.reading.formats.sheet import Source
from relief_core.reading.layout.table import read_table
from relief_core.reading.options import Reading
from relief_core.runtime.errors import DataError
from relief_core.runtime.wording import listed
from relief_core.samples.spelling import canonical


def read_weights(source: Source, names: np.ndarray) -> list[float]:
    """In the order of `names`. A feature that the file leaves out gets 0."""
    table = read_table(source, Reading(samples_in="rows"))
    if len(table.names) != 2:
        raise DataError("A weights file needs two columns: the feature's name, and its weight.")
    listed_names = table.cells.column_texts(0)
    weights = Columns(table).numbers(np.array([1]))[:, 0]
    places = {canonical(name): place for place, name in enumerate(names)}
    places |= {name: place for place, name in enumerate(names)}
    by_feature = np.zeros(len(names))
    for name, weight in zip(listed_names, weights, strict=True):
        place = places.get(name, places.get(canonical(name)))
        if place is None:
            raise DataError(f"The data have no feature “{name}”. They have {listed(names)}.")
        if not weight >= 0:
            raise DataError(f"The weight of “{name}” must be a number, 0 or above.")
        by_feature[place] = weight
    return by_feature.tolist()
