"""Find a column by what a user types: its name, or a word of what the file says about it."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import pandas as pd

from relief_core.reading.dataset import Dataset
from relief_core.reading.layout.annotations import UNIT

_LONGEST = 150  # characters; a longer text is no name, and is left out rather than cut


@dataclass(frozen=True)
class Lookup:
    data: Dataset

    def labels(self, names: pd.Index | list[str]) -> list[str]:
        """Return the names, each with its description if the file has one."""
        texts = self._texts
        if texts.columns.empty:
            return list(names)
        about = texts[texts.nunique().idxmax()].reindex(names).astype("str")
        about = about.mask(about.str.len() > _LONGEST)
        return [name if pd.isna(t) or t in name else f"{t} ({name})" for name, t in about.items()]

    def find(self, typed: str, among: pd.Index | list[str]) -> str | None:
        """Return the first whose name or description is that text."""
        if typed in among:
            return typed
        return next(iter(self._matching(typed, among, [_is])), None)

    def search(self, typed: str, among: pd.Index | list[str]) -> list[str]:
        """Return all that match: first as a whole, then by a word, and then by any part."""
        return [typed] if typed in among else self._matching(typed, among, [_is, _has_word, _holds])

    def _matching(self, typed: str, among: Any, ways: list[Callable[..., pd.Series]]) -> list[str]:
        wanted = typed.strip().casefold()
        described = self._texts.reindex(among)
        texts = [among, self.labels(among), *(described[name] for name in described)]
        columns = [pd.Series(each).astype("str").str.casefold() for each in texts]
        matches = (fits(column, wanted).to_numpy(bool) for fits in ways for column in columns)
        places = [place for match in matches for place in match.nonzero()[0]] if wanted else []
        return [among[place] for place in dict.fromkeys(places)]

    @property
    def _texts(self) -> pd.DataFrame:
        known = pd.DataFrame() if self.data.annotations is None else self.data.annotations
        return known.drop(columns=UNIT, errors="ignore").select_dtypes(exclude="number")


def _is(texts: pd.Series, wanted: str) -> pd.Series:
    return texts.str.replace(r"\s", "", regex=True) == "".join(wanted.split())


def _has_word(texts: pd.Series, wanted: str) -> pd.Series:
    return texts.str.contains(rf"(?:^|\W){re.escape(wanted)}(?:$|\W)")


def _holds(texts: pd.Series, wanted: str) -> pd.Series:
    joined = texts.str.replace(r"\s", "", regex=True)
    return joined.str.contains("".join(wanted.split()), regex=False)
