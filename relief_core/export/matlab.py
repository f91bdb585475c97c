"""MATLAB files of version 5, whose text Octave reads too.

SciPy writes text as UTF-8 with its length in characters, and Octave takes that for the length in
bytes. So SciPy writes the numbers, and the cells of text are appended as MATLAB writes them.
"""

import io
import struct
from typing import Any

import numpy as np
from scipy.io import savemat

# The numbers that the format gives to types of data, and to classes of arrays.
_INT8 = 1
_INT32 = 5
_UINT32 = 6
_MATRIX = 14
_UTF16 = 17
_UTF32 = 18
_CELL = 1
_CHAR = 4


def mat_bytes(variables: dict[str, Any]) -> bytes:
    """An array of objects becomes a column of cells. It holds texts, or further such arrays."""
    cells = {name: value for name, value in variables.items() if np.asarray(value).dtype == object}
    numbers = {name: value for name, value in variables.items() if name not in cells}
    file = io.BytesIO()
    savemat(file, numbers, do_compression=True, oned_as="column")
    return file.getvalue() + b"".join(_cells(value, name) for name, value in cells.items())


def _cells(items: np.ndarray, name: str = "") -> bytes:
    content = b"".join(_text(item) if isinstance(item, str) else _cells(item) for item in items)
    return _array(_CELL, (len(items), 1), name, content)


def _text(text: str) -> bytes:
    # SciPy cannot read a character that takes two units of UTF-16.
    kind, bits = (_UTF32, 32) if max(text, default="") > "\uffff" else (_UTF16, 16)
    content = _element(kind, text.encode(f"utf-{bits}-le", "replace"))
    return _array(_CHAR, (1, len(text)), "", content)


def _array(array_class: int, shape: tuple[int, int], name: str, content: bytes) -> bytes:
    flags = _element(_UINT32, struct.pack("II", array_class, 0))
    dimensions = _element(_INT32, struct.pack("ii", *shape))
    return _element(_MATRIX, flags + dimensions + _element(_INT8, name.encode()) + content)


def _element(kind: int, content: bytes) -> bytes:
    padding = bytes(-len(content) % 8)
    return struct.pack("II", kind, len(content)) + content + padding
