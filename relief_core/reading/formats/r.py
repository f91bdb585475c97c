"""R's .rds and .RData files."""

import struct
from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from relief_core.reading.formats.frames import labelled
from relief_core.reading.formats.libraries import PARSER_ERRORS, damaged_if
from relief_core.reading.formats.sheet import Sheet
from relief_core.reading.formats.workspace import from_variables
from relief_core.reading.options import Reading
from relief_core.runtime.errors import DataError

Attributes = Mapping[str, Any]


def read_r(content: bytes, reading: Reading) -> Sheet:
    """Read the file's data frames, matrices and vectors, with those inside lists."""
    import rdata  # slow to import, and seldom needed

    classes = rdata.conversion.DEFAULT_CLASS_MAP | {
        "Date": lambda days, _: _dates(days, "D"),
        "POSIXct": lambda seconds, _: _dates(seconds, "s"),
        "haven_labelled": _haven_labelled,
        "factor": _factor,
        "ordered": _factor,
    }
    with damaged_if(AssertionError, AttributeError, struct.error, *PARSER_ERRORS):
        try:
            parsed = rdata.parser.parse_data(content)
            encoding = reading.encoding or parsed.extra.encoding
            loaded = _converter()(classes, default_encoding=encoding).convert(parsed.object)
        except (NotImplementedError, RecursionError) as error:
            raise DataError(
                f"The R file holds an object that cannot be read ({str(error)[:120]}). Save only "
                "the data frame, with saveRDS or write.csv."
            ) from error
    return from_variables(dict(_variables("", loaded)), reading)


@cache
def _converter() -> Any:
    """Return the library's converter, made to keep what it drops and to skip what is no data."""
    from rdata.conversion import SimpleConverter, convert_attrs
    from rdata.parser import RObjectType

    class Converter(SimpleConverter):
        def _convert_next(self, data: Any) -> Any:
            kind = data.info.type
            if kind in (RObjectType.CLO, RObjectType.BCODE):
                return None
            if kind not in (RObjectType.STR, RObjectType.VEC):
                return super()._convert_next(data)
            attributes = convert_attrs(data, self._convert_next)
            if kind == RObjectType.STR:
                return _texts(super()._convert_next(data), attributes)
            if "data.frame" in attributes.get("class", ()):  # a dict would lose a repeated name
                return _data_frame(list(map(self._convert_next, data.value)), attributes)
            return super()._convert_next(data)

    return Converter


def _texts(values: Any, attributes: Attributes) -> Any:
    """Give text the shape and the names that the library gives only to numbers."""
    if len(shape := attributes.get("dim", ())) == 2:
        matrix, names = np.reshape(values, shape, order="F"), attributes.get("dimnames")
        rows, columns = names.values() if isinstance(names, dict) else names or (None, None)
        return pd.DataFrame(matrix, rows, columns)
    return pd.Series(values, attributes["names"]) if "names" in attributes else values


def _factor(codes: Any, attributes: Attributes) -> pd.Series:
    """A level may itself be NA."""
    levels = dict(enumerate(attributes["levels"], 1))
    return _plain(codes).map(levels).astype("category")


def _variables(name: str, value: Any) -> Iterator[tuple[str, Any]]:
    """Yield the tables and vectors in a value. A list's parts are named like “study.x”."""
    if isinstance(value, dict):
        for key, part in value.items():
            yield from _variables(f"{name}.{key}" if name else str(key), part)
    elif (plain := _plain(value)) is not None and plain.size:
        yield name or "data", plain


def _plain(value: Any) -> Any:
    """Return a Series for a vector, a DataFrame or array for a table, and otherwise None."""
    if hasattr(value, "to_pandas") and value.ndim <= 2:  # with names along its dimensions
        value = value.to_pandas().rename_axis(None)
    if isinstance(value, np.ma.MaskedArray):
        value = np.ma.filled(value.astype(float), np.nan)
    if isinstance(value, pd.Series | pd.Categorical | pd.Index | np.ndarray) and value.ndim == 1:
        return pd.Series(value)
    return value if isinstance(value, pd.DataFrame | np.ndarray) and value.ndim == 2 else None


def _data_frame(columns: list[Any], attributes: Attributes) -> pd.DataFrame:
    """Unlike the library's own, this spreads out a column that is a matrix, such as a spectrum."""
    parts = []
    for name, value in zip(attributes.get("names", ()), columns, strict=True):
        if (plain := _plain(value)) is None:
            continue  # a column of lists
        if plain.ndim == 2:
            plain = pd.DataFrame(plain).reset_index(drop=True)
            numbered = isinstance(plain.columns, pd.RangeIndex)
            parts.append(plain.set_axis(plain.columns + 1, axis=1) if numbered else plain)
            parts[-1] = parts[-1].add_prefix(f"{name}.")
        else:
            parts.append(plain.reset_index(drop=True).rename(str(name)))
    frame = pd.concat(parts, axis=1) if parts else pd.DataFrame()
    row_names = np.asarray(attributes.get("row.names", ()))
    return frame.set_axis(row_names) if row_names.dtype.kind == "U" and parts else frame


def _dates(numbers: Any, unit: Any) -> pd.Series:
    return pd.to_datetime(_plain(numbers), unit=unit, errors="coerce")


def _haven_labelled(codes: Any, attributes: Attributes) -> pd.Series:
    """Apply the value labels that haven keeps from a file of SPSS, Stata or SAS."""
    labels = attributes.get("labels", ())
    if not hasattr(labels, "to_pandas"):
        return _plain(codes)
    return labelled(_plain(codes), {code: name for name, code in labels.to_pandas().items()})
