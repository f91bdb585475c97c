"""Arrays and DataFrames of any dtype as one numeric matrix."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype, is_numeric_dtype
from scipy import sparse
from sklearn.utils import check_array

from relief_core.runtime.errors import DataError
from relief_core.runtime.wording import counted, listed
from relief_core.samples.spelling import canonical

MOST_SPARSE_CELLS = 50_000_000  # 400 MB once expanded to float64
UNSEEN = -1  # the code of a category that training did not have
_MOST_TYPED_CODES = 10  # a rule of thumb: more distinct numbers than this suggest a measurement
_NUMBERS = {"integer", "floating", "mixed-integer-float", "decimal", "boolean", "empty"}
_NUMBER = re.compile(r" *([+-]?(0|[1-9]\d*|\d*\.\d*\d)([eE][+-]?\d+)?|nan) *")  # 007 is a code
_KEPT_AS_THEY_ARE = (np.int8, np.uint8, np.float32, np.float64)
_LARGEST_EXACT_CODE = 2**24  # whole numbers stay apart in float32 up to here


def default_names(count: int) -> np.ndarray:
    return np.array([f"x{place}" for place in range(count)], object)


@dataclass(frozen=True, eq=False)
class Encoding:
    """How one table's columns became numbers, so that new rows can be read in the same way."""

    n_features: int
    headers: list[str] | None = None
    levels: dict[int, list[str]] = field(default_factory=dict)  # by column: each code's text

    @cached_property
    def names(self) -> np.ndarray:
        """Made up only when asked for: for a wide array that takes longer than weighing it."""
        if self.headers is None:
            return default_names(self.n_features)
        return np.array(self.headers, object)

    @property
    def nominal(self) -> np.ndarray:
        mask = np.zeros(self.n_features, bool)
        mask[list(self.levels)] = True
        return mask

    def argsort(self, keys: np.ndarray) -> np.ndarray:
        """Sort the columns by their keys. Ties go by name, so the table's order does not matter."""
        order = np.argsort(keys)
        ties = keys[order[1:]] == keys[order[:-1]]
        if not ties.any():
            return order
        order = np.argsort(keys, kind="stable")
        if self.headers is not None:
            tied = np.append(ties, False) | np.append(False, ties)
            columns = order[tied]
            order[tied] = columns[np.lexsort((self.names[columns].astype(str), keys[columns]))]
        return order

    def level_text(self, feature: int, code: float) -> str:
        """Return a category as it was written. Numbers that are read as nominal stand as such."""
        texts = self.levels.get(feature)
        return texts[int(code)] if texts else as_text(code)

    def select(self, columns: np.ndarray) -> "Encoding":
        known = self.levels
        levels = {new: known[old] for new, old in enumerate(columns.tolist()) if old in known}
        return Encoding(len(columns), self.names[columns].tolist(), levels)

    def apply(self, X: Any, needed: np.ndarray, what: str = "selected feature") -> np.ndarray:
        """Encode new rows. Columns that are not `needed` may be absent, and are then NaN.

        A frame is matched by name. A category that was not seen gets the code `UNSEEN`.
        """
        frame = self.matched(X, needed, what)
        values = np.full((len(frame), self.n_features), np.nan)
        numeric = frame.dtypes.map(is_numeric_dtype).to_numpy(bool) & ~self.nominal[frame.columns]
        values[:, frame.columns[numeric]] = frame.loc[:, numeric].to_numpy(float, na_value=np.nan)
        for place, column in frame.loc[:, ~numeric].items():
            if place in self.levels:
                values[:, place] = _codes_among(self.levels[place], column)
                continue
            values[:, place] = numbers = pd.to_numeric(column.astype(object), errors="coerce")
            if place in needed and numbers.count() < column.count():
                raise DataError(
                    f"“{self.names[place]}” held numbers in training, but here it holds text, "
                    f"such as {listed(column[numbers.isna()].dropna(), 2)}."
                )
        refuse_infinite(np.isinf(values[:, needed]).any(axis=0), self.names[needed])
        return values

    def unseen(self, X: Any, columns: np.ndarray) -> dict[str, list[object]]:
        """Return, by column, the categories of `X` that training did not have."""
        nominal = columns[self.nominal[columns]]
        if not len(nominal):
            return {}
        new_levels = {}
        for place, column in self.matched(X, nominal)[nominal].items():
            is_new = _codes_among(self.levels[place], column) == UNSEEN
            if is_new.any():
                new_levels[self.names[place]] = list(column[is_new].unique())
        return new_levels

    def matched(self, X: Any, needed: np.ndarray, what: str = "selected feature") -> pd.DataFrame:
        """Return the known columns of `X`, named by their positions in training."""
        if self.headers is None or not isinstance(X, pd.DataFrame):
            frame = pd.DataFrame(X.toarray() if sparse.issparse(X) else X)
            if frame.shape[1] != self.n_features:
                raise DataError(
                    f"X has {frame.shape[1]} features, but {self.n_features} are expected. Pass "
                    "a DataFrame to match them by name."
                )
            return frame.set_axis(range(self.n_features), axis=1)
        if [str(name) for name in X.columns] == self.headers:
            return X.set_axis(range(self.n_features), axis=1)
        places = places_among(self.headers, [str(name) for name in X.columns])
        twice = np.intersect1d(places[pd.Index(places).duplicated()], needed)
        if len(twice):
            raise DataError(f"The new table has {listed(self.names[twice])} twice. Keep one.")
        lacking = self.names[needed[~np.isin(needed, places)]]
        if len(lacking):
            raise DataError(
                f"The new table lacks {counted(len(lacking), what)}: {listed(lacking)}. Columns "
                "are matched by name."
            )
        known = (places >= 0) & ~pd.Index(places).duplicated()
        return X.loc[:, known].set_axis(places[known], axis=1)


def places_among(known: Sequence[str], texts: Sequence[str]) -> np.ndarray:
    """Find each text as it is, or else in another spelling. Those not found get `UNSEEN`."""
    exact = {text: place for place, text in enumerate(known)}
    if all(text in exact for text in texts):
        return np.array([exact[text] for text in texts], int)
    loose = {canonical(text): place for place, text in enumerate(known)}
    return np.array([exact.get(text, loose.get(canonical(text), UNSEEN)) for text in texts], int)


def as_text(value: object) -> str:
    """Spell a category so that 1 and 1.0 are the same."""
    return f"{value:.15g}" if isinstance(value, float) else str(value)


def refuse_infinite(infinite: np.ndarray, names: np.ndarray) -> None:
    if infinite.any():
        raise DataError(f"Column {listed(names[infinite])} holds inf. Replace it with NaN.")


def _codes_among(levels: list[str], column: pd.Series) -> np.ndarray:
    codes, values = pd.factorize(column)
    return np.append(places_among(levels, [as_text(each) for each in values]), np.nan)[codes]


def encode_features(X: Any) -> tuple[np.ndarray, Encoding]:
    """Return the values, with NaN for a gap and codes for text. Arrays are not copied."""
    if isinstance(X, pd.DataFrame):
        return _from_frame(X)
    if sparse.issparse(X):
        if np.prod(X.shape, dtype=float) > MOST_SPARSE_CELLS:
            raise DataError("This sparse matrix is too large to expand. Pass a dense int8 array.")
        X = X.toarray()
    if isinstance(X, np.ma.MaskedArray):
        X = np.ma.filled(X.astype(float if X.dtype.kind in "biuf" else object), np.nan)
    plain = type(X) is np.ndarray and X.ndim == 2 and X.size and X.dtype.kind in "iuf"
    array = X if plain else check_array(X, dtype=None, ensure_all_finite=False)
    if array.dtype.kind not in "iuf":
        frame = pd.DataFrame(array, columns=default_names(array.shape[1]))
        values, encoding = _from_frame(frame.apply(_numbers_if_all))
        return values, replace(encoding, headers=None)
    if array.dtype == np.float16 or array.itemsize > 8 or not array.dtype.isnative:
        array = array.astype(float)
    return np.asarray(array), Encoding(array.shape[1])


def _numbers_if_all(column: pd.Series) -> pd.Series:
    """An array has one dtype, so one text column turns the numbers beside it into text too."""
    try:
        return column.astype(float)
    except (TypeError, ValueError):
        return column


def _from_frame(frame: pd.DataFrame) -> tuple[np.ndarray, Encoding]:
    if 0 in frame.shape:
        raise DataError(f"The table has {len(frame)} rows and {frame.shape[1]} features.")
    encoding = Encoding(frame.shape[1], frame.columns.astype(str).tolist())
    dtypes = frame.dtypes.to_numpy()
    if all(dtype is dtypes[0] for dtype in dtypes) and dtypes[0] in _KEPT_AS_THEY_ARE:
        return frame.to_numpy(), encoding
    plain = np.array([dtype.kind in "biuf" for dtype in dtypes])
    values = np.empty(frame.shape)
    numbers_as_text = {}
    values[:, plain] = frame.loc[:, plain].to_numpy(float, na_value=np.nan)
    others = frame.loc[:, ~plain].items()
    for place, (_, column) in zip(np.flatnonzero(~plain).tolist(), others, strict=True):
        values[:, place], levels = _from_column(column)
        if levels is not None:
            encoding.levels[place] = levels
            if dtypes[place].name != "category" and all(map(_NUMBER.fullmatch, levels)):
                numbers_as_text[place] = np.array(levels, float)
    # One column of measurements among them shows that the frame's numbers were turned into text.
    if any(map(_are_measured, numbers_as_text.values())):
        for place, numbers in numbers_as_text.items():
            codes = np.nan_to_num(values[:, place], nan=-1).astype(int)
            values[:, place] = np.append(numbers, np.nan)[codes]
            del encoding.levels[place]
    return values, encoding


def _are_measured(distinct: np.ndarray) -> bool:
    """Codes for categories are whole numbers, and are few or count up without a break."""
    distinct = distinct[~np.isnan(distinct)]
    if len(distinct) <= _MOST_TYPED_CODES:
        return bool((distinct % 1).any())
    return not (distinct.min() in (0, 1) and (np.diff(np.sort(distinct)) == 1).all())


def _from_column(column: pd.Series) -> tuple[np.ndarray, list[str] | None]:
    """Return the numbers, or the codes and the text of each code."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        codes = column.array.codes
        levels = column.dtype.categories.tolist()
        return np.where(codes < 0, np.nan, codes), [as_text(level) for level in levels]
    content = infer_dtype(column, skipna=True)
    if content in _NUMBERS:
        return column.to_numpy(float, na_value=np.nan), None
    if content.startswith(("date", "time", "period", "complex")):
        raise DataError(
            f"Column “{column.name}” holds {content} values. Turn them into numbers or drop it."
        )
    if content.startswith("mixed"):
        if pd.to_numeric(column, errors="coerce").nunique() > _MOST_TYPED_CODES:
            raise DataError(
                f"Column “{column.name}” mixes numbers and text. Set the text to NaN, or read "
                "the file with load_dataset."
            )
        column = column.astype(str).where(column.notna())
    codes, levels = pd.factorize(column, sort=True)
    return np.where(codes < 0, np.nan, codes), [as_text(level) for level in levels]


def column_mask(chosen: Any, names: np.ndarray) -> np.ndarray:
    """A mask from names, positions or a mask."""
    chosen = np.atleast_1d(chosen)
    if chosen.dtype == bool:
        if chosen.shape != names.shape:
            raise DataError(f"nominal has {chosen.size} entries for {len(names)} features.")
        return chosen
    return np.isin(np.arange(len(names)), positions_of(chosen, names, "nominal"))


def positions_of(chosen: Any, names: np.ndarray, option: str) -> np.ndarray:
    """Find the columns that an option gives by name or by position."""
    chosen = np.atleast_1d(chosen)
    known = pd.Index(np.arange(len(names)) if chosen.dtype.kind in "iu" else names)
    places = known.get_indexer_for(chosen)
    if (places < 0).any():
        unknown = chosen[~pd.Index(chosen).isin(known)]
        raise DataError(f"{option} names columns that the table lacks: {listed(unknown)}.")
    return places


def with_codes(values: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """The values, with these columns recoded wherever they are not small whole numbers."""
    if values.itemsize <= 2 or not columns.any():
        return values
    part = values if columns.all() else values[:, columns]
    unfit = (np.abs(part) >= _LARGEST_EXACT_CODE / 2) | (np.abs(part - np.rint(part)) > 0)
    recode = np.flatnonzero(columns)[unfit.any(axis=0)]
    values = values.astype(float) if len(recode) else values
    for index in recode:
        codes = pd.factorize(values[:, index], sort=True)[0]
        values[:, index] = np.where(codes < 0, np.nan, codes)
    return values
