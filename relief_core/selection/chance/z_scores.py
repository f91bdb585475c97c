"""Run the two tests: every feature's z under the real labels, and under each shuffle."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from relief_core.base import Scorer
from relief_core.relief.estimators import ReliefBase, ReliefF
from relief_core.relief.wrappers import Wrapper, variant_of
from relief_core.runtime.progress import steps, uncounted
from relief_core.runtime.threads import one_blas_thread, spans, threaded
from relief_core.samples.samples import Samples
from relief_core.selection.chance import alone
from relief_core.selection.chance.moments import Null, Traces
from relief_core.selection.chance.neighbours import Graph, neighbourhood_size
from relief_core.selection.chance.permutations import Permutations
from relief_core.selection.chance.ranks import Ranks

# A shuffle may repeat the real labels. Rounding must not put its z below theirs.
ROUNDING = 2e-3
_CELLS_PER_TASK = 300_000
_FEWEST_AT_ONCE = 64  # features; fewer would leave vector lanes idle
_REAL = slice(0, 1)
_SOME_SHUFFLES = slice(1, 16)
_FEW_SHUFFLES = 67


class ZScores:
    """The z of each feature, which is -inf where it has no test. The real labels come first."""

    def __init__(self, n_features: int, shuffles: Permutations, keeps_all: bool) -> None:
        self.shuffles = shuffles
        self.z = np.full((n_features, len(shuffles) if keeps_all else 1), -np.inf, np.float32)
        self.maxima = np.full(len(shuffles), -np.inf, np.float32)
        self.tail = np.ones(n_features)  # p-values in closed form, if all are kept
        self.is_on_one_scale = shuffles.is_free  # whether all features have about the same null

    def collect(
        self,
        test: Callable[[np.ndarray], tuple[Traces, np.ndarray]],
        blocks: list[np.ndarray],
        batch: slice,
    ) -> Iterator[None]:
        """Test block after block."""
        keeps_all = self.z.shape[1] > 1

        def on_block(features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            traces, statistics = test(features)
            null = Null.of(traces, self.shuffles.traces, len(self.shuffles.basis))
            if keeps_all and batch.start == 0:
                self.tail[features] = null.tail(statistics[:, 0])
            return features, null.z(statistics)

        with one_blas_thread():
            for features, z in threaded(on_block, blocks):
                self.add(features, z, batch)
                yield

    def add(self, features: np.ndarray, z: np.ndarray, batch: slice) -> None:
        """A feature that is tested more than once keeps its best."""
        self.maxima[batch] = np.maximum(self.maxima[batch], z.max(axis=0))
        known = self.z[features, batch]
        self.z[features, batch] = np.maximum(known, z[:, : known.shape[1]])


class EarlyStop(NamedTuple):
    """Whether any of some features is among the best. The answer is often known early."""

    features: np.ndarray
    n_beating: int  # this many shuffles must reach a feature's z for it to fail

    def is_settled(self, z_scores: ZScores) -> bool:
        best = z_scores.z[self.features, 0].max(initial=-np.inf)
        return bool((z_scores.maxima[1:] >= best - ROUNDING).sum() >= self.n_beating)


def run_alone(ranks: Ranks, z_scores: ZScores, chosen: np.ndarray) -> None:
    shuffles = z_scores.shuffles
    nominal = ranks.nominal
    size = _CELLS_PER_TASK // (len(ranks.row_order) + len(shuffles))
    blocks = [*_blocks(chosen[nominal[chosen]], size), *_blocks(chosen[~nominal[chosen]], size)]

    def test(targets: np.ndarray, features: np.ndarray) -> tuple[Traces, np.ndarray]:
        of_kind = alone.of_categories if nominal[features[0]] else alone.of_numbers
        return of_kind(ranks.of(features), targets)

    for batch in steps(shuffles.batches):
        list(z_scores.collect(partial(test, shuffles.targets(batch)), blocks, batch))


def as_tested(scorer: Scorer, n_rows: int) -> ReliefBase | Wrapper:
    """Return only what decides the neighbours, so that scorers which agree in that share a test."""
    if isinstance(scorer, Wrapper):
        return scorer
    variant = scorer if isinstance(scorer, ReliefBase) else ReliefF()
    shared = ("metric", "scaling", "distance_weights", "n_queries", "n_jobs")
    size = neighbourhood_size(variant, n_rows)
    return ReliefF(-(-size // 2), **{name: getattr(variant, name) for name in shared})


def run_among(
    scorer: ReliefBase | Wrapper,
    samples: Samples,
    ranks: Ranks,
    z_scores: ZScores,
    early_stop: EarlyStop | None,
) -> None:
    """A scorer that learns its distance from the labels is run again for each shuffle."""
    shuffles = z_scores.shuffles
    if scorer.learns_distance and (shuffles.within is not None or shuffles.drawn is not None):
        # These shuffles make no labels that a scorer could learn from.
        scorer = replace(variant_of(scorer), distance_weights=None)
    if not scorer.learns_distance:
        views = _views(scorer, samples)
        for view in steps(views):
            _test_view(
                view, ranks, z_scores, shuffles.batches, early_stop if len(views) == 1 else None
            )
        return
    places = np.argsort(ranks.row_order)
    for number in steps(range(len(shuffles))):
        order = ranks.row_order[shuffles.orders[places, number]]
        shuffled = samples.relabel(order) if number else samples
        for view in steps(_views(scorer, shuffled) if shuffled.learnable else []):
            _test_view(view, ranks, z_scores, [slice(number, number + 1)], None)
        if early_stop is not None and early_stop.is_settled(z_scores):
            return


class _View(NamedTuple):
    """A variant whose distance a scorer goes by, with the columns that it sees."""

    variant: ReliefBase
    samples: Samples
    columns: np.ndarray


def _views(scorer: ReliefBase | Wrapper, samples: Samples) -> list[_View]:
    if isinstance(scorer, ReliefBase):
        return [_View(scorer, samples, np.arange(samples.n_features))]
    with uncounted():
        return [
            _View(view.variant, samples, fit.columns[view.columns])
            for fit in scorer.tested_fits(samples)
            for view in _views(fit.estimator, samples.select(fit.columns))
        ]


def _test_view(
    view: _View, ranks: Ranks, z_scores: ZScores, batches: list[slice], early_stop: EarlyStop | None
) -> None:
    variant, samples, columns = view
    seen = samples if len(columns) == samples.n_features else samples.select(columns)
    with uncounted():
        graph = Graph.of(variant, seen, ranks.row_order)
    if not len(graph.pairs):
        return

    size = 4 * _CELLS_PER_TASK // len(graph.pairs)
    targets = z_scores.shuffles.targets
    own = batches[0].start  # the labels that these neighbours were found under
    parts = graph.variance_parts(np.dstack([targets(slice(own, own + 1)), targets(_SOME_SHUFFLES)]))

    def collect(features: np.ndarray, batch: slice) -> Iterator[None]:
        likeness = graph.likeness(targets(batch))
        test = partial(graph.test, ranks, likeness, parts=parts if batch.start == own else None)
        may_settle = early_stop is not None and batch != _REAL
        return z_scores.collect(test, _blocks(features, size, growing=may_settle), batch)

    # It is mostly settled by a part of the shuffles, or by the maxima of a few blocks.
    if early_stop is not None and len(_blocks(columns, size, growing=True)) == 1:
        batches = spans(len(z_scores.shuffles), min(_FEW_SHUFFLES, batches[0].stop))
    elif early_stop is not None:
        with uncounted():
            list(collect(np.intersect1d(columns, early_stop.features, assume_unique=True), _REAL))
    for batch in steps(batches):
        for _ in collect(columns, batch):
            if early_stop is not None and early_stop.is_settled(z_scores):
                return


def _blocks(features: np.ndarray, size: int, growing: bool = False) -> list[np.ndarray]:
    """Growing blocks start small and double, for work that may stop early."""
    size = max(1, size // _FEWEST_AT_ONCE) * _FEWEST_AT_ONCE
    blocks = []
    next_size = min(size, 2 * _FEWEST_AT_ONCE) if growing else size
    while len(features):
        blocks.append(features[:next_size])
        features = features[next_size:]
        next_size = min(size, 2 * next_size)
    return blocks
