"""Clinical columns that were pasted beside a table of genes."""

import re

import numpy as np

from relief_core.reading import vocabulary
from relief_core.reading.columns.chunks import columnwise

_EDGE_COLUMNS = 50


def find_clinical_columns(values: np.ndarray, names: np.ndarray) -> np.ndarray:
    """Mark the columns with a clinical name, and those at an end unlike the rest."""
    clinical = np.array([vocabulary.is_clinical(name) for name in names], bool)
    places = np.flatnonzero(~clinical)
    edge = min(_EDGE_COLUMNS, len(places) // 4)
    if not edge:
        return clinical
    inner = places[edge:-edge]
    shapes = np.array([re.sub(r"\d+", "0", name) for name in names], object)
    for trait in (
        np.fmin.reduce(values) < 0,
        _are_fractions(values),
        shapes != shapes[inner[0]],
        np.array([_is_plain_word(name) for name in names]),
    ):
        if not trait[inner].any():
            clinical |= trait
    return clinical


@columnwise
def _are_fractions(values: np.ndarray) -> np.ndarray:
    return (values > np.floor(values)).mean(axis=0) > 0.5


def _is_plain_word(name: str) -> bool:
    """Tell a name such as “pack years” or “血糖” from a gene's symbol."""
    return not name.isascii() or " " in name or (name.islower() and not re.search(r"[\d-]", name))
