"""LIBSVM and SVMlight: on each line a label, and then pairs such as 3:0.5."""

import io
from dataclasses import replace

import numpy as np

from relief_core.reading.formats.cells import from_numbers
from relief_core.reading.formats.libraries import damaged_if
from relief_core.reading.formats.sheet import Sheet
from relief_core.reading.formats.text import Text
from relief_core.reading.limits import check_dense
from relief_core.reading.options import Reading


def read_libsvm(text: Text, reading: Reading) -> Sheet:
    """Name each feature by its index in the file. Several labels give yes/no columns."""
    from sklearn.datasets import load_svmlight_file  # slow to import, and seldom needed

    file = io.BytesIO(text.data)
    with damaged_if(ValueError, OverflowError):
        matrix, labels = load_svmlight_file(file, zero_based=True, multilabel=True)
    first = int(0 not in matrix.indices)
    check_dense(matrix.shape[0], matrix.shape[1] - first)
    if all(len(own) == 1 for own in labels):
        targets, y = ["label"], np.array(labels)
    else:
        known = sorted(set().union(*labels))
        check_dense(len(labels), len(known))
        targets = [f"label {label:g}" for label in known]
        y = np.array([np.isin(known, own) for own in labels])
    return Sheet(
        from_numbers(np.hstack([matrix[:, first:].toarray(), y])),
        replace(reading, encoding=text.encoding, samples_in="rows"),
        [f"x{index}" for index in range(first, matrix.shape[1])] + targets,
        targets=tuple(targets),
        upright=True,
    )
