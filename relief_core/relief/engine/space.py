"""Features scaled so that a diff is min(|a - b|, cap), or the feature's mean diff at a gap."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from relief_core.runtime.errors import DataError
from relief_core.runtime.jit import kernel
from relief_core.runtime.progress import uncounted
from relief_core.runtime.threads import spans, threaded
from relief_core.samples.encoding import with_codes
from relief_core.samples.ranking import rank_rows
from relief_core.samples.samples import CELLS_PER_TASK, Samples
from relief_core.simd.bit_planes import NO_PLANES, pack
from relief_core.simd.blocks import CAP, MEAN_DIFF, UNITS, Block
from relief_core.simd.lanes import WIDTH, aligned, padded

SCALINGS = ("range", "zscore", "rank", "none")
MOST_HELD_CELLS = 64_000_000  # wider tables are scaled block by block, each time they are read
BLOCK_CELLS = 8_000_000
_PROBED, _FINEST_SPREAD = 24, 5e-6  # rows and columns; a quarter's spread, as a share of the range


class Space:
    def __init__(self, samples: Samples, scaling: str, n_jobs: int | None = -1) -> None:
        if scaling != "rank":
            _refuse_swamped(samples)
        coded = with_codes(samples.values, samples.nominal)
        samples = samples if coded is samples.values else replace(samples, values=coded)
        self._values, self.nominal, self._bounds = samples.values, samples.nominal, samples.bounds
        self.n_rows, self.n_features = samples.values.shape
        self.varying = self._bounds.varying
        self._scaling, self._n_jobs = scaling, n_jobs
        self.has_one_scale = scaling != "none"
        self.extent = self._extents(samples)  # each feature's largest diff, once it is scaled
        self.ceiling = float(2 ** np.ceil(np.log2(self.extent.max(initial=1))))
        self.is_held = samples.values.size <= MOST_HELD_CELLS
        every = slice(0, self.n_features)
        self._held = self._block(every, with_planes=True) if self.is_held else None

    def blocks(self, with_planes: bool = False) -> Iterator[Block]:
        if self._held is not None:
            return iter([self._held])
        return (self._block(span, with_planes) for span in self.block_spans)

    @property
    def block_spans(self) -> list[slice]:
        width = self.n_features if self.is_held else padded(BLOCK_CELLS // self.n_rows + 1)
        return spans(self.n_features, width)

    def scaled(self) -> np.ndarray:
        """The whole table, for the metrics that need it at once."""
        return np.hstack([block.rows(slice(None)) for block in self.blocks()])

    def column(self, feature: int) -> Block:
        return self._block(slice(feature, feature + 1), with_planes=False)

    def _extents(self, samples: Samples) -> np.ndarray:
        extents = self.varying * 1.0
        numeric = self.varying & ~self.nominal
        if self._scaling == "none":
            extents[numeric] = self._bounds.ranges[numeric]
        elif self._scaling == "zscore" and numeric.any():
            extents[numeric] = self._bounds.ranges[numeric] / samples.moments.spreads[numeric]
        return extents

    @property
    def _part_width(self) -> int:
        return WIDTH * max(8, CELLS_PER_TASK // self.n_rows // WIDTH)

    def _block(self, span: slice, with_planes: bool) -> Block:
        width = span.stop - span.start
        n_strips = padded(width) // WIDTH
        out = aligned(n_strips * self.n_rows).reshape(n_strips, self.n_rows, WIDTH)
        out[-1] = 0
        parts = spans(width, self._part_width)
        with uncounted():
            sums = list(
                threaded(lambda part: self._scale(span.start, part, out), parts, self._n_jobs)
            )
        nominal = self.nominal[span]
        limits = np.zeros((2, padded(width)), np.float32)
        limits[CAP, :width] = np.where(nominal, 1, np.inf)
        gappy = np.flatnonzero((self._bounds.missing[span] > 0) & self.varying[span])
        if len(gappy):
            ordered = np.sort(np.ascontiguousarray(out[gappy // WIDTH, :, gappy % WIDTH]))
            limits[MEAN_DIFF, gappy] = _mean_diffs(ordered, nominal[gappy])
        has_nominal, has_gaps = bool(nominal.any()), len(gappy) > 0
        in_units = self.has_one_scale and not (has_nominal or has_gaps)
        row_sums = np.sum(sums, axis=0) if in_units else np.empty(0)
        planes = pack(out, limits) if with_planes else NO_PLANES
        return Block(
            span.start, width, out, limits, has_nominal, has_gaps, self.ceiling, row_sums, planes
        )

    def _scale(self, offset: int, part: slice, out: np.ndarray) -> np.ndarray:
        columns = slice(offset + part.start, offset + part.stop)
        values, first = self._values, columns.start
        varying, nominal = self.varying[columns], self.nominal[columns]
        low, high = self._bounds.low[columns], self._bounds.high[columns]
        if self._scaling == "rank":
            ranks = rank_rows(np.ascontiguousarray(values[:, columns].T, float), nominal)
            values, first = np.ascontiguousarray(ranks.T, float), 0
            low, high = np.fmin.reduce(values), np.fmax.reduce(values)
        factor = self.extent[columns] / np.where(varying & ~nominal, high - low, 1.0)
        units = UNITS / self.ceiling
        return _shift_and_scale(values, first, low, factor, units, out[part.start // WIDTH :])


def _refuse_swamped(samples: Samples) -> None:
    """Far-off values in most columns would leave the others too close for float32 to tell apart."""
    rows, columns = (slice(None, None, -(-size // _PROBED)) for size in samples.values.shape)
    low, high = samples.bounds.low[columns], samples.bounds.high[columns]
    probe = np.sort(samples.values[rows, columns], axis=0).astype(float)
    middle = probe[len(probe) // 2] - probe[len(probe) // 4]
    measured = (middle > 0) & ~samples.nominal[columns]
    swamped = measured & (middle < _FINEST_SPREAD * (high - low))
    if 2 * swamped.sum() > measured.sum():
        place = swamped.argmax()
        far = max(low[place], high[place], key=lambda end: abs(end - probe[len(probe) // 2, place]))
        raise DataError(
            f"Most columns have a value so far out, such as {far:,.10g} in "
            f"“{samples.names[columns][place]}”, that their other values cannot be told apart. "
            "If it marks a missing value, replace it with NaN. Otherwise scale by rank."
        )


def pair_diffs(block: Block, rows: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Pairs × features, for explaining a few pairs or one feature."""
    limits = block.limits[:, : block.width]
    diffs = np.minimum(np.abs(block.rows(rows) - block.rows(others)), limits[CAP])
    return np.where(np.isnan(diffs), limits[MEAN_DIFF], diffs).astype(float)


@kernel
def _shift_and_scale(
    values: np.ndarray,
    first: int,
    low: np.ndarray,
    factor: np.ndarray,
    units: float,
    out: np.ndarray,
) -> np.ndarray:
    """Returns the row sums. The shift happens in float64, so a large offset costs no precision."""
    sums = np.zeros(len(values))
    for i in range(len(values)):
        for f0 in range(0, len(low), WIDTH):
            source, scaled = values[i, first + f0 :], out[f0 // WIDTH, i]
            lows, factors = low[f0:], factor[f0:]
            total = np.int32(0)
            for f in range(min(WIDTH, len(lows))):
                value = (source[f] - lows[f]) * factors[f]
                scaled[f] = own = np.float32(value if factors[f] > 0 else 0.0)
                whole = own * np.float32(units)
                total = np.int32(
                    total + np.int32(whole if whole < np.float32(2 * UNITS) else np.float32(0))
                )
            sums[i] += total
    return sums


@kernel
def _mean_diffs(ordered: np.ndarray, nominal: np.ndarray) -> np.ndarray:
    """The mean diff over all observed pairs, from sorted columns with their NaN last."""
    means = np.empty(len(ordered))
    for f in range(len(ordered)):
        total, below, count, run_start = 0.0, 0.0, 0, 0
        for value in ordered[f]:
            if value != value:
                break
            if value != ordered[f, run_start]:
                run_start = count
            total += run_start if nominal[f] else count * np.float64(value) - below
            below += value
            count += 1
        means[f] = total / (count * (count - 1) / 2)
    return means
