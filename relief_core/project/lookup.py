"""Find a column by what a user types: its name, or a word of what the file says about it."""

from dataclasses import dataclass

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

    def find(self, typed: str, among: pd.Index | list[str], in_part: bool = False) -> str | None:
        """Return the first whose name or description is that text, or with `in_part` holds it."""
        if typed in among:
            return typed
        wanted = _loose(pd.Series([typed]))[0]
        described = self._texts.reindex(among)
        texts = [
            pd.Series(among),
            pd.Series(self.labels(among)),
            *(described[c] for c in described),
        ]
        texts = list(map(_loose, texts))
        for fits in (pd.Series.eq, _contains) if in_part else (pd.Series.eq,):
            for text in texts if wanted else ():
                if len(places := fits(text, wanted).to_numpy(bool).nonzero()[0]):
                    return among[places[0]]
        return None

    @property
    def _texts(self) -> pd.DataFrame:
        known = pd.DataFrame() if self.data.annotations is None else self.data.annotations
        return known.drop(columns=UNIT, errors="ignore").select_dtypes(exclude="number")


def _contains(texts: pd.Series, part: str) -> pd.Series:
    return texts.str.contains(part, regex=False)


def _loose(texts: pd.Series) -> pd.Series:
    return texts.astype("str").str.casefold().str.replace(r"\s", "", regex=True)
