"""The checked, encoded table that every method reads."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from relief_core.runtime.cache import BUDGET_BYTES, Cache, Latest, cache_latest, signature
from relief_core.runtime.progress import uncounted
from relief_core.runtime.threads import run_threaded, spans
from relief_core.samples.encoding import Encoding, column_mask
from relief_core.samples.scans import add_moments, hash_columns, measure_bounds, sort_rows
from relief_core.samples.targets import Target

CELLS_PER_TASK = 500_000
_FOLD_BUDGET_BYTES = 2 * BUDGET_BYTES  # so that the folds of 20,000 features outlast a change of k


class Bounds(NamedTuple):
    low: np.ndarray
    high: np.ndarray
    missing: np.ndarray  # how many cells of each column

    @property
    def varying(self) -> np.ndarray:
        return self.high > self.low

    @property
    def ranges(self) -> np.ndarray:
        """Fit to divide by, as a column that does not vary has 1."""
        return np.where(self.varying, self.high - self.low, 1.0)


class Moments(NamedTuple):
    """Of each column's known values. An empty column has 0 for both."""

    means: np.ndarray
    spreads: np.ndarray  # standard deviations


class Covariates(NamedTuple):
    values: np.ndarray  # rows × covariates, encoded as features are
    encoding: Encoding


class Reserve(NamedTuple):
    """Rows that a sample left out. No fit sees them, and held-out scores are surer for them."""

    values: np.ndarray
    labels: np.ndarray  # their `Target.values`
    covariates: np.ndarray | None
    order: np.ndarray | None
    rows: np.ndarray  # those that are in use; folds share the arrays above
    hosts: np.ndarray  # each of `rows` is held out whenever this row of the sample is

    def of(self, hosts: np.ndarray) -> "Reserve":
        """Return the part that goes with these rows of the sample."""
        places = np.full(max(self.hosts.max(initial=0), hosts.max(initial=0)) + 1, -1)
        places[hosts] = np.arange(len(hosts))
        own = places[self.hosts]
        return self._replace(rows=self.rows[own >= 0], hosts=own[own >= 0])


@dataclass(eq=False)
class Lineage:
    """How a table was made, and where its results are remembered."""

    cache: Cache = field(default_factory=Cache)  # shared by all tables made from one another
    # Folds and subsamples use this one, as their many results would push out those that users see.
    fold_cache: Cache = field(default_factory=lambda: Cache(_FOLD_BUDGET_BYTES))
    latest: Latest = field(default_factory=Latest)  # bulky results, which go with this table
    steps: tuple[Hashable, ...] = ()  # that made it from the table as given; they key the cache
    row_order: np.ndarray | None = None  # that of the same rows before they were prepared
    whole: "Samples | None" = None  # the study, if this is a fold or a subsample of it
    rows: np.ndarray | None = None  # of the study, if they were taken straight from it

    def follow(self, parent: "Lineage", step: object) -> None:
        self.cache = parent.cache
        self.fold_cache = parent.fold_cache
        self.steps = (*parent.steps, signature(step))


@dataclass(frozen=True, eq=False)
class Samples:
    """A table in memory.

    What is made by `derive`, `take` or `select` shares the cache of its parent. Any other copy
    starts a lineage of its own, so it cannot give stale results.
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
    reserve: Reserve | None = None
    lineage: Lineage = field(init=False, default_factory=Lineage)

    @property
    def cache_key(self) -> Hashable:
        return self.lineage.steps

    @property
    def whole(self) -> "Samples":
        """The study that this is a fold or a subsample of, or else the table itself."""
        return self.lineage.whole or self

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
        self._scan(lambda span: measure_bounds(self.values, span.start, span.stop, *bounds))
        return bounds

    @cached_property
    def moments(self) -> Moments:
        n_known = self.n_rows - self.bounds.missing
        low, ranges = np.where(n_known > 0, self.bounds.low, 0), self.bounds.ranges
        sums = np.zeros((2, self.n_features))
        self._scan(lambda s: add_moments(self.values, s.start, low[s], 1 / ranges[s], *sums[:, s]))
        means, squares = sums / n_known.clip(1)
        return Moments(low + means * ranges, np.sqrt(squares - means**2) * ranges)

    def _scan(self, work: Callable[[slice], object]) -> None:
        with uncounted():
            run_threaded(work, spans(self.n_features, max(512, CELLS_PER_TASK // self.n_rows)))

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

    @cached_property
    def row_order(self) -> np.ndarray:
        """The rows in a random order that depends on their content, and not on their place.

        Every seeded draw starts from it, so sorting a file's rows or columns changes no result.
        """
        if self.lineage.row_order is not None:  # prepared values would bring in rounding errors
            return self.lineage.row_order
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

    def derive(self, step: object, **changes: Any) -> "Samples":
        """Return the same rows with changes. `step` must hold every setting that decides them."""
        reserve = None if "values" in changes else self.reserve
        derived = replace(self, reserve=reserve, **changes)
        derived.lineage.follow(self.lineage, step)
        derived.lineage.row_order = self.row_order
        if derived.encoding is self.encoding:  # other columns would make it another study
            derived.lineage.whole = self.lineage.whole
        return derived

    def take(self, rows: np.ndarray) -> "Samples":
        """Return a fold or a subsample."""
        covariates = self.covariates
        taken = replace(
            self,
            values=self.values[rows],
            target=self.target.take(rows),
            groups=None if self.groups is None else self.groups[rows],
            covariates=covariates and covariates._replace(values=covariates.values[rows]),
            order=None if self.order is None else self.order[rows],
            reserve=self.reserve and self.reserve.of(rows),
        )
        taken.lineage.follow(self.lineage, ("rows", rows))
        taken.lineage.cache = self.lineage.fold_cache
        taken.lineage.whole = self.whole
        taken.lineage.rows = rows if self.whole is self else None
        return taken

    def with_reserve(self) -> "Samples":
        """Return these rows and then the reserve's, weighted to stand for the same whole table."""
        return self if self.reserve is None else self._joined()

    def held_out_with(self, rows: np.ndarray) -> np.ndarray:
        """Return these rows and then their part of the reserve, as places in `with_reserve`."""
        if self.reserve is None:
            return rows
        return np.append(rows, self.n_rows + np.flatnonzero(np.isin(self.reserve.hosts, rows)))

    @cache_latest
    def _joined(self) -> "Samples":
        reserve = self.reserve
        assert reserve is not None

        def extended(own: Any, more: Any) -> Any:
            return None if own is None else np.concatenate([own, more[reserve.rows]])

        target = replace(self.target, values=extended(self.target.values, reserve.labels))
        totals = np.bincount(self.target.values, self.target.row_weights, target.n_outputs)
        weights = totals / np.bincount(target.values, minlength=target.n_outputs).clip(1)
        covariates = self.covariates
        joined = replace(
            self,
            values=extended(self.values, reserve.values),
            target=target.sampled(weights[target.values]),
            groups=None if self.groups is None else np.r_[self.groups, self.groups[reserve.hosts]],
            covariates=covariates
            and covariates._replace(values=extended(covariates.values, reserve.covariates)),
            order=extended(self.order, reserve.order),
            reserve=None,
        )
        joined.lineage.follow(self.lineage, "reserve")
        return joined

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
