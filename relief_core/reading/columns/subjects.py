"""Which column, or which part of an id, marks the rows of one subject."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from relief_core.reading import vocabulary
from relief_core.reading.columns.design_search import DesignSearch
from relief_core.reading.columns.extraction import subject_ids
from relief_core.reading.columns.id_parts import IdParts, without_placeholders
from relief_core.reading.columns.likeness import Likeness, PairSum
from relief_core.samples.targets import Target

_FEWEST_GROUPS = 3
_SEVERAL_GROUPS = 5
_MANY_GROUPS = 10
_SURE_Z = 4.0
_LIKELY_Z = 2.5
# intraclass correlations
_ALIKE = 0.2
_SOMEWHAT_ALIKE = 0.1
_ONE_TARGET = 0.9  # likewise, with room for a few subjects whose label changes
_LARGEST_SHARE = 0.25  # of the rows in one of many groups; a category often has more
_MOST_UNEVEN = 0.75  # the coefficient of variation of the groups' sizes
_FEW_ROWS = 6  # groups with more would show it in their features, if they were subjects
_MOST_IDS = 10
_LEADING_COLUMNS = 3


@dataclass(frozen=True, eq=False)
class Candidate:
    """One way to group the rows, and the evidence for it."""

    search: DesignSearch
    column: int
    parts: list[int] | None
    groups: pd.Series
    cuts_number: bool = False  # 101 and 102 may be replicates, or two animals of one dose

    @property
    def name(self) -> str:
        return self.search.columns.names[self.column]

    @cached_property
    def codes(self) -> np.ndarray:
        return pd.factorize(self.groups)[0]

    @cached_property
    def sizes(self) -> np.ndarray:
        return np.bincount(self.codes[self.codes >= 0], minlength=1)

    @property
    def is_possible(self) -> bool:
        """Groups must repeat, and be finer than the classes."""
        repeated = self.sizes[self.sizes > 1].sum()
        if self._is_whole_id:
            return repeated > 0 and (self.is_named_subject or self._is_finer_than_classes)
        enough = 0.5 if self.search.is_feature(self.column) else 0.2
        return repeated > enough * len(self.codes) and self._is_finer_than_classes

    @cached_property
    def is_clear(self) -> bool:
        """An id is grouped on less evidence than a feature, which would be lost."""
        n_groups = len(self.sizes)
        if self.is_named_subject:
            return True
        if self.cuts_number and not (self._is_many and self.z >= _SURE_Z):
            return False
        if self.search.is_feature(self.column):
            if self._has_one_target:
                is_likely = self.z >= _LIKELY_Z or self._is_many_words
            else:
                is_likely = self._is_many and self._both_cluster(_ALIKE)
            return is_likely and self._is_numbering and self._is_code
        if self._has_one_target and self._is_id:
            is_plausible = self.parts is None or (self._is_small and not self._is_a_condition)
            return self.z >= _LIKELY_Z or (n_groups >= _SEVERAL_GROUPS and is_plausible)
        if self._has_one_target:
            return self._is_many and self.z >= _SURE_Z and self._is_code
        if self._is_id and self.z >= _LIKELY_Z and self._has_each_class_once:
            return self.pairs.correlation >= _SOMEWHAT_ALIKE
        is_alike = self._is_many and self.z >= _SURE_Z and self.pairs.correlation >= _SOMEWHAT_ALIKE
        return is_alike and self._is_code and (self._is_id or self._both_cluster(_ALIKE))

    @property
    def is_doubtful(self) -> bool:
        """Whether it could be a subject, but could also be a real category."""
        if len(self.sizes) < _SEVERAL_GROUPS and not self._has_one_target:
            return False
        if self._is_id and (self._has_one_target or self.parts is None):
            return len(self.sizes) >= _SEVERAL_GROUPS
        return self._both_cluster(_SOMEWHAT_ALIKE if self._is_many else _ALIKE) and self._is_code

    @cached_property
    def pairs(self) -> PairSum:
        return self._features.within(self.codes)

    @property
    def z(self) -> float:
        return self._features.z(self.pairs)

    def widens(self, finer: "Candidate") -> bool:
        """Whether it is a shorter part of the same id, and the rows that it joins are alike too."""
        if self.column != finer.column:
            return False
        known = finer.codes >= 0
        joined = np.unique(np.column_stack([finer.codes, self.codes])[known], axis=0)
        is_coarser = len(joined) == len(finer.sizes) > len(self.sizes)
        is_sure = self._is_many or self._has_one_target
        return is_coarser and is_sure and self._features.z(self.pairs - finer.pairs) >= _LIKELY_Z

    @cached_property
    def _features(self) -> Likeness:
        return self.search.of_features(without=self.column)

    @property
    def _is_id(self) -> bool:
        return self.search.roles[self.column] == "id"

    @property
    def _is_whole_id(self) -> bool:
        return self._is_id and self.parts is None

    @property
    def is_named_subject(self) -> bool:
        if self.parts is not None:
            return False
        if len(self.sizes) >= _SEVERAL_GROUPS:
            return self._is_id and vocabulary.is_subject(self.name)
        is_individual = vocabulary.is_subject(self.name) and vocabulary.is_individual(self.name)
        return is_individual and self._is_finer_than_classes

    @property
    def _is_many(self) -> bool:
        return len(self.sizes) >= _MANY_GROUPS and self.sizes.max() <= _LARGEST_SHARE * len(
            self.codes
        )

    @property
    def _is_many_words(self) -> bool:
        return self._is_many and self._is_small and not self.search.columns.numeric[self.column]

    @property
    def _is_small(self) -> bool:
        return bool(np.median(self.sizes) <= _FEW_ROWS)

    @property
    def _has_each_class_once(self) -> bool:
        counts = pd.crosstab(self.codes, self.search.target.strata).to_numpy()
        return bool((counts == 1).all())

    @cached_property
    def _is_finer_than_classes(self) -> bool:
        known = np.column_stack([self.search.target.strata, self.codes])[self.codes >= 0]
        by_class = np.unique(np.unique(known, axis=0)[:, 0], return_counts=True)[1]
        return len(self.sizes) >= _FEWEST_GROUPS and bool(np.median(by_class) >= 2)

    @cached_property
    def _has_one_target(self) -> bool:
        return has_one_target(self.search.target, self.codes)

    def _both_cluster(self, least: float) -> bool:
        target = self.search.of_target
        if target.z(target.within(self.codes)) < _LIKELY_Z:
            return False
        return self.z >= _SURE_Z and self.pairs.correlation >= least

    @cached_property
    def _is_code(self) -> bool:
        """A quantity, such as age, makes rows of adjacent values nearly as alike as equal ones."""
        columns = self.search.columns
        if self._is_id or not columns.numeric[self.column]:
            return True
        if vocabulary.is_clinical(self.name) or self._unevenness > _MOST_UNEVEN:
            return False
        places = pd.factorize(pd.to_numeric(self.groups, errors="coerce"), sort=True)[0]
        adjacent = [
            self._features.within(np.where(places < 0, -1, (places + shift) // 2)) - self.pairs
            for shift in (0, 1)
        ]
        return PairSum(*np.add(*np.array(adjacent))).correlation < self.pairs.correlation / 2

    @property
    def _is_numbering(self) -> bool:
        """Numbers that were given out count up with few breaks, or stand before the features."""
        if not self.search.columns.numeric[self.column] or self.column < _LEADING_COLUMNS:
            return True
        numbers = np.unique(pd.to_numeric(self.groups, errors="coerce").dropna())
        return bool(np.median(np.diff(numbers)) == 1)

    @property
    def _unevenness(self) -> float:
        """Subjects have about as many rows each, where a measurement has common and rare values."""
        return float(self.sizes.std() / self.sizes.mean())

    @property
    def _is_a_condition(self) -> bool:
        """In C1, C2, T1, T2, letters that tell the class are an arm, and the numbers a time."""
        if self.parts is None or vocabulary.is_individual(self.name):
            return False
        pairs = pd.DataFrame({"id": self.groups, "class": self.search.target.strata})
        pairs = pairs.dropna().drop_duplicates()
        letters, numbers = (pairs["id"].str.replace(p, "", regex=True) for p in (r"\d", r"\D"))
        tell_the_class = (pairs["class"].groupby(letters).nunique() == 1).all()
        return bool(tell_the_class and numbers.duplicated(keep=False).mean() > 0.5)


def has_one_target(target: Target, codes: np.ndarray) -> bool:
    """Whether the target hardly varies within the groups. A code of -1 is no group."""
    known = codes >= 0
    y = pd.DataFrame(target.to_test)
    freedom = known.sum() - codes.max() - 1
    apart = y[known] - y[known].groupby(codes[known]).transform("mean")
    return np.square(apart).to_numpy().sum() <= (1 - _ONE_TARGET) * freedom * y.var().sum()


def find_subjects(search: DesignSearch) -> Candidate | None:
    """Return the best candidate that is clear, or else the best that is doubtful."""
    candidates = [each for each in _candidates(search) if each.is_possible]
    clear = [each for each in candidates if each.is_clear]
    if not clear:
        return max((c for c in candidates if c.is_doubtful), key=_merit, default=None)
    best = max(clear, key=_merit)
    return min((c for c in clear if c.widens(best)), key=lambda c: len(c.sizes), default=best)


def _merit(candidate: Candidate) -> tuple[bool, bool, float]:
    """A subject's age or date of birth groups the rows about as well, so a code goes first."""
    search = candidate.search
    column = candidate.column
    is_value = search.columns.numeric[column] or search.columns.dated[column]
    is_code = search.roles[column] == "id" or not is_value
    return candidate.is_named_subject, is_code, round(candidate.z, 6)


def _counts_repeats(first_ids: list[str]) -> bool:
    """pandas numbers a repeated name as "scan", "scan.1", …, which names no subject."""
    return first_ids[1] == f"{first_ids[0]}.1"


def _candidates(search: DesignSearch) -> Iterator[Candidate]:
    """Of those that part the rows in the same way, only the first is given."""
    columns = search.columns
    seen = set()
    ids = [c for c in search.open_columns if search.roles[c] == "id"][:_MOST_IDS]
    counters = [c for c in ids if _counts_repeats(columns.cells.take(slice(2)).column_texts(c))]
    others = [
        c
        for c in search.open_columns
        if c not in ids
        and (columns.whole[c] or not columns.numeric[c])
        and _FEWEST_GROUPS <= columns.count(c) <= 0.75 * columns.n_values[c]
    ]
    texts = {c: subject_ids(columns, c, search.rows) for c in (*ids, *others) if c not in counters}
    options = [Candidate(search, c, None, texts[c]) for c in texts]
    for column in (c for c in ids if c in texts):
        parts = IdParts(texts[column])
        options += [
            Candidate(search, column, list(each), parts.of(each), parts.cuts_number(each))
            for each in dict.fromkeys(map(tuple, parts.choices()))
        ]
    for option in options:
        if (key := option.codes.tobytes()) not in seen:
            seen.add(key)
            if option.column in ids:
                groups = without_placeholders(option.groups, search.target.strata)
                option = replace(option, groups=groups)
            yield option
