"""MATLAB .mat files of versions 4 to 7.3."""

import io
import struct
import tempfile
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.io.matlab import MatReadError, loadmat, whosmat

from relief_core.reading.formats.isolation import isolated
from relief_core.reading.formats.libraries import PARSER_ERRORS, damaged_if
from relief_core.reading.formats.sheet import Sheet
from relief_core.reading.formats.workspace import from_variables
from relief_core.reading.limits import check_grid, check_unpacked
from relief_core.reading.options import Reading
from relief_core.runtime.errors import DataError

# h5py raises RuntimeError, and the others UnboundLocalError for a class that does not exist.
_ERRORS = (*PARSER_ERRORS, RuntimeError, UnboundLocalError, zlib.error, struct.error)
_HEADER_BYTES, _COMPRESSED = 128, 15
_WITHOUT_MAT_IO = (
    "A MATLAB file of version 7.3, or with tables or strings, needs the library mat-io, which is "
    "not installed. It is left out with Python 3.14 and on an Intel Mac. In MATLAB, save a table "
    "with writetable(T, 'data.xlsx'), or plain matrices with save('data.mat', 'X', 'y', '-v7')."
)


def read_mat(content: bytes, reading: Reading) -> Sheet:
    """Read the file's matrices, tables and vectors, with those inside structs."""
    is_hdf5 = content[124:128] in (b"\0\2IM", b"\2\0MI")
    has_objects = content.startswith(b"MATLAB") and bool(content[116:124].strip(b"\0 "))
    loaded = _load_modern(content, is_hdf5) if is_hdf5 or has_objects else _load_plain(content)
    variables = (variable for name, value in loaded.items() for variable in _variables(name, value))
    return from_variables(dict(variables), reading)


def _load_plain(content: bytes) -> dict[str, Any]:
    with damaged_if(MatReadError, *_ERRORS):
        _check_size(content, (about[1:] for about in isolated(whosmat, io.BytesIO(content))))
        return isolated(loadmat, io.BytesIO(content), spmatrix=False)


def _load_modern(content: bytes, is_hdf5: bool) -> dict[str, Any]:
    """Load what SciPy cannot: version 7.3, and objects such as strings and tables."""
    try:
        import matio  # slow to import, and seldom needed
        from matio.utils import matclass
    except ImportError as error:
        raise DataError(_WITHOUT_MAT_IO) from error

    with tempfile.TemporaryDirectory() as folder:  # the library takes only a path
        path = Path(folder, "data.mat")
        path.write_bytes(content)
        with damaged_if(matclass.MatReadError, matclass.MatConvertError, *_ERRORS):
            if is_hdf5:
                check_unpacked(isolated(_hdf5_bytes, path))
            else:
                _check_size(content, isolated(matio.whosmat, path).values())
            return isolated(matio.load_from_mat, path, spmatrix=False)


def _check_size(content: bytes, variables: Iterable[tuple[tuple[int, ...], str]]) -> None:
    check_unpacked(_stream_bytes(content))
    for shape, kind in variables:
        if len(shape) == 2 and kind not in ("sparse", "char"):
            check_grid(int(shape[0]), int(shape[1]))


def _hdf5_bytes(path: Path) -> int:
    """Return what a file of version 7.3 unpacks to."""
    import h5py

    sizes: list[int] = []
    with h5py.File(path) as file:
        file.visititems(lambda _, item: sizes.append(getattr(item, "nbytes", 0)))
    return sum(sizes)


def _stream_bytes(content: bytes) -> int:
    """Return what an earlier file unpacks to. Each compressed variable begins with its size."""
    if not content.startswith(b"MATLAB"):
        return len(content)
    tag = struct.Struct("<II" if content[126:128] == b"IM" else ">II")
    place, total = _HEADER_BYTES, 0
    while place + tag.size <= len(content):
        kind, size = tag.unpack_from(content, place)
        place += tag.size
        if kind == _COMPRESSED:
            start = zlib.decompressobj().decompress(content[place : place + 4096], tag.size)
            total += tag.unpack(start)[1]
        place += size
    return total


def _variables(name: str, value: Any) -> Iterator[tuple[str, Any]]:
    """Yield the tables and vectors in a value. A struct's fields are named like “train.X”."""
    if isinstance(value, pd.DataFrame):
        boxed = value.select_dtypes(object, exclude="str")  # a column of cells holds arrays
        yield name, value.assign(**{key: _cells(boxed[key].to_numpy()) for key in boxed})
    elif sparse.issparse(value):
        with damaged_if(ValueError):  # SciPy would follow a wrong index out of its memory
            value = value.tocsc()
            value.check_format()
        yield name, pd.Series(value.toarray().ravel()) if 1 in value.shape else value
    elif isinstance(value, pd.Categorical):
        yield name, pd.Series(value.ravel())
    elif not isinstance(value, np.ndarray) or not value.size:
        return
    elif value.dtype.names and value.size == 1:
        for field in value.dtype.names:
            yield from _variables(f"{name}.{field}", value[field].item())
    elif value.dtype.names:  # an array of structs has one for each sample
        fields = {field: _cells(value[field]).ravel() for field in value.dtype.names}
        yield name, pd.DataFrame(fields).infer_objects()
    elif value.dtype.kind in "biufOUT":
        array = np.squeeze(value if value.dtype.kind in "biuf" else _cells(value))
        array = array.astype(np.uint8) if array.dtype == bool else np.asarray(array)
        array = array.astype(array.dtype.newbyteorder("="), copy=False)
        if array.ndim <= 2:
            yield name, array if array.ndim == 2 else pd.Series(array.ravel()).infer_objects()


def _cells(array: np.ndarray) -> np.ndarray:
    """Return the one number or text in each cell, or None where there is no such thing."""

    def only(cell: Any) -> Any:
        if isinstance(cell, np.ndarray) and cell.size == 1 and cell.dtype.kind in "biufUT":
            cell = cell.item()
        return cell if isinstance(cell, str | int | float) else None

    return np.frompyfunc(only, 1, 1)(np.atleast_1d(array).astype(object))
