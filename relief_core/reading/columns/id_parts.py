"""The parts of ids such as P1_d0_L001, any of which may name the subject."""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise, zip_longest

import numpy as np
import pandas as pd

_FIELD = re.compile(r"[^\W_]+")
_RUN = re.compile(r"\d+|\D+")
_MOST_FIELDS = 10
_MOST_REPLICATES = 20
_OUTSIZED = 4  # times the rows of a typical subject
_FEWEST_IN_PLACEHOLDER = 5


class IdParts:
    """Each run of letters or of digits is a part. They are numbered from 1.

    In S011, S012, S021, S022, the digits that count the replicates are a part of their own.
    """

    def __init__(self, ids: pd.Series) -> None:
        self._ids = ids
        self._codes, distinct = pd.factorize(ids)
        fields = [_FIELD.findall(text)[:_MOST_FIELDS] for text in distinct]
        # Field by field, so that one of another shape does not shift the parts after it.
        runs = [
            list(zip_longest(*map(_RUN.findall, field), fillvalue=""))
            for field in zip_longest(*fields, fillvalue="")
        ]
        last = _with_replicates_apart(runs[-1][-1]) if runs else []
        if len(last) > 1:
            runs[-1][-1:] = last
        self._parts = [np.array(part, object) for field in runs for part in field]
        self._ends = list(accumulate(map(len, runs)))

    def __len__(self) -> int:
        return len(self._parts)

    def example(self, number: int) -> str:
        return next(filter(None, self._parts[number - 1]))

    def of(self, numbers: Sequence[int]) -> pd.Series:
        """Return each row's id, cut down to these parts."""
        fields: dict[int, np.ndarray] = {}
        for number in sorted(set(numbers)):
            field = int(np.searchsorted(self._ends, number))
            part = self._parts[number - 1]
            fields[field] = fields[field] + part if field in fields else part
        texts = ["_".join(each).strip("_") or None for each in zip(*fields.values(), strict=True)]
        cut = np.array([*texts, None], object)[self._codes]
        return pd.Series(cut, name=self._ids.name, dtype="str")

    def before_replicate(self) -> list[int] | None:
        """Return all parts but the last, if that has so few values that it counts replicates."""
        is_counted = len(self) > 1 and len(set(self._parts[-1])) <= _MOST_REPLICATES
        return list(range(1, len(self))) if is_counted else None

    def choices(self) -> Iterator[list[int]]:
        """Yield the id without a last part that counts replicates, its beginnings and its fields.

        Any other run within a field, such as the 6 of A6JM, means nothing by itself.
        """
        every = list(range(1, len(self) + 1))
        if subject := self.before_replicate():
            yield subject
        yield from (every[:stop] for stop in self._ends[:-1][::-1])
        yield from (every[start:stop] for start, stop in pairwise(self._ends))


def _with_replicates_apart(numbers: tuple[str, ...]) -> list[tuple[str, ...]]:
    """Replicates are counted from 0 or 1 for each subject, and never use up their digits."""
    if not all(map(str.isdecimal, numbers)):
        return [numbers]
    for width in range(1, min(3, *map(len, numbers))):
        subjects = tuple(number[:-width] for number in numbers)
        replicates = tuple(number[-width:] for number in numbers)
        counted = sorted(set(map(int, replicates)))
        are_counted = counted[0] <= 1 and counted[-1] - counted[0] == len(counted) - 1
        if are_counted and 1 < len(counted) < 10**width and len(set(subjects)) > 1:
            return [subjects, replicates]
    return [numbers]


def repeating_parts(ids: pd.Series) -> list[int] | None:
    """Return the first parts that group the rows, or None if the whole ids do, or nothing does."""
    if ids.dropna().duplicated().any():
        return None
    parts = IdParts(ids)
    return next((each for each in parts.choices() if 1 < parts.of(each).nunique() < len(ids)), None)


def without_placeholders(groups: pd.Series, strata: np.ndarray) -> pd.Series:
    """Blank a value such as HV or 0, which many rows share because they have no id of their own.

    It has far more rows than the others, and they are nearly a whole class.
    """
    sizes = groups.value_counts()
    for value in sizes.index[sizes >= max(_FEWEST_IN_PLACEHOLDER, _OUTSIZED * sizes.median())]:
        own = strata[groups == value]
        if not np.ptp(own) and len(own) >= 0.8 * (strata == own[0]).sum():
            groups = groups.mask(groups == value)
    return groups
