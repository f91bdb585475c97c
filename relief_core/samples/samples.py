"""The checked, encoded table that every method reads."""

from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from relief_core.runtime.cache import Cache, Scratch, cache_latest, signature
from relief_core.runtime.progress import uncounted
from relief_core.runtime.threads import run_threaded, spans
from relief_core.samples.encoding import Encoding, column_mask
from relief_core.samples.scans import hash_columns, measure_bounds, sort_rows
from relief_core.samples.targets import Target

CELLS_PER_TASK = 500_000


class Bounds(NamedTuple):
    low: np.ndarray
    high: np.ndarray
    missing: np.ndarray  # how many cells of each column

    @property
    def varying(self) -> np.ndarray:
        return self.high > self.low


class Covariates(NamedTuple):
    values: np.ndarray  # rows × covariates, encoded as features are
    encoding: Encoding


@dataclass(frozen=True, eq=False)
class Samples:
    """A table in memory, with the results that were computed from it.

    What is made by `derive` shares the cache, under a `cache_key` that says how it was made. Any
    other copy starts with an empty cache, so it cannot give stale results.
    """

    values: np.ndarray  # rows × features; NaN is missing; nominal columns hold codes
    nominal: np.ndarray
    encoding: Encoding
    target: Target
    groups: np.ndarray | None = None  # codes
    covariates: Covariates | None = None
    holds_counts: bool = False
    order: np.ndarray | None = None  # each row's date or place in the run, if they are a series
    is_small_experiment: bool = False  # decided for the whole study, and kept in its folds
    is_adjusted: bool = False  # for the covariates
    cache: Cache = field(init=False, default_factory=Cache)
    cache_key: tuple[Hashable, ...] = field(init=False, default=())
    scratch: Scratch = field(init=False, default_factory=Scratch)
    part_of: "tuple[Samples, np.ndarray] | None" = field(init=False, default=None)  # set by `take`

    @property
    def n_rows(self) -> int:
        return self.values.shape[0]

    @property
    def n_features(self) -> int:
        return self.values.shape[1]

    @property
    def footprint(self) -> int:
        """Roughly how many numbers a fit holds: the table's, and those of its distances."""
        return self.values.size + min(self.n_rows, 4096) ** 2 // 4

    @property
    def names(self) -> np.ndarray:
        return self.encoding.names

    @property
    def units(self) -> np.ndarray:
        """What is independent: each row's group, or else the row itself."""
        return np.arange(self.n_rows) if self.groups is None else self.groups

    @property
    def is_series(self) -> bool:
        """Whether the rows are one series. With groups, each has a series of its own."""
        return self.order is not None and self.groups is None

    @property
    def learnable(self) -> bool:
        """False for a fold or a part so small that no method can weigh its features."""
        return self.n_rows >= 3 and self.target.varies and np.bincount(self.target.strata).max() > 1

    @property
    def can_be_folded(self) -> bool:
        return self.n_rows >= 4 and self.units_by_stratum.max() > 1

    @property
    def units_by_stratum(self) -> np.ndarray:
        """How many independent units each class has."""
        stride = self.units.max() + 1
        return np.bincount(np.unique(self.target.strata * stride + self.units) // stride)

    @cached_property
    def bounds(self) -> Bounds:
        size = self.n_features
        bounds = Bounds(np.full(size, np.inf), np.full(size, -np.inf), np.zeros(size, np.int64))
        with uncounted():
            run_threaded(
                lambda span: measure_bounds(self.values, span.start, span.stop, *bounds),
                spans(size, max(512, CELLS_PER_TASK // self.n_rows)),
            )
        return bounds

    @cached_property
    def column_order(self) -> np.ndarray:
        """The columns in an order that depends on their content, and not on their place."""
        targets = self.target.codes.astype(np.uint32)
        hashes = hash_columns(self.values, self.bounds.varying, targets)
        return self.encoding.argsort(hashes)

    @cached_property
    def is_measured(self) -> np.ndarray:
        """Mark the numeric features with more than two values."""
        between = (self.values > self.bounds.low) & (self.values < self.bounds.high)
        return between.any(axis=0) & ~self.nominal

    @property
    def row_order(self) -> np.ndarray:
        """The rows in a random order that depends on their content, and not on their place.

        Every seeded draw starts from it, so sorting a file's rows or columns changes no result.
        """
        return self._as_given._sorted_rows  # prepared values would bring in rounding errors

    @cached_property
    def _as_given(self) -> "Samples":
        """A copy, since a table that its own results referred to would be freed late."""
        return self.uncached()

    @cached_property
    def _sorted_rows(self) -> np.ndarray:
        design = [] if self.order is None else [self.order]
        if self.covariates is not None:
            design += list(self.covariates.values.T[np.argsort(self.covariates.encoding.names)])
        order = np.lexsort([self.units, *design, *self.target.values.reshape(self.n_rows, -1).T])
        sort_rows(self.values, self.column_order, order)
        return np.random.default_rng(0).permutation(order)

    def in_column_order(self, features: np.ndarray) -> np.ndarray:
        return self.column_order[np.isin(self.column_order, features)]

    @property
    def chronological(self) -> np.ndarray:
        """The rows of a series, the earliest first."""
        assert self.order is not None
        return self.row_order[np.argsort(self.order[self.row_order], kind="stable")]

    def columns(self, columns: np.ndarray | slice) -> np.ndarray:
        """Return a float copy of some columns."""
        return np.array(self.values[:, columns], dtype=float, order="C")

    def derive(self, step: object, cache: Cache | None = None, **changes: Any) -> "Samples":
        """Return a changed copy. `step` must hold every setting that decides the change."""
        derived = replace(self, **changes)
        object.__setattr__(derived, "cache", cache or self.cache)
        object.__setattr__(derived, "cache_key", (*self.cache_key, signature(step)))
        object.__setattr__(derived, "_as_given", self._as_given)
        return derived

    def take(self, rows: np.ndarray) -> "Samples":
        covariates = self.covariates
        part = self.derive(
            ("rows", rows),
            self.cache if self.cache_key else self.cache.of_parts,
            values=self.values[rows],
            target=self.target.take(rows),
            groups=None if self.groups is None else self.groups[rows],
            covariates=covariates and covariates._replace(values=covariates.values[rows]),
            order=None if self.order is None else self.order[rows],
        )
        del vars(part)["_as_given"]  # a part has an order of its own
        whole, places = self.part_of or (self, np.arange(self.n_rows))
        object.__setattr__(part, "part_of", (whole, places[rows]))
        return part

    def select(self, columns: np.ndarray) -> "Samples":
        return self.derive(
            ("columns", columns),
            values=np.take(self.values, columns, axis=1),
            nominal=self.nominal[columns],
            encoding=self.encoding.select(columns),
        )

    def uncached(self) -> "Samples":
        """Return a copy that remembers nothing, for results that are needed only once."""
        return replace(self)

    def unadjusted(self) -> "Samples":
        """Return the same table without its covariates, to show what they change."""
        return self if self.covariates is None else self.derive("unadjusted", covariates=None)

    def relabel(self, order: np.ndarray) -> "Samples":
        """Give row i the label of row `order[i]`."""
        return replace(self, target=self.target.take(order))

    def with_nominal(self, chosen: Any) -> "Samples":
        """Read these columns as categories too. They are names, positions, a mask or "all"."""
        if chosen is None:
            return self
        every = isinstance(chosen, str) and chosen == "all"
        added = ~self.nominal if every else column_mask(chosen, self.names) & ~self.nominal
        return self._with_nominal(added) if added.any() else self

    @cache_latest
    def _with_nominal(self, added: np.ndarray) -> "Samples":
        return self.derive(("nominal", added), nominal=self.nominal | added)
