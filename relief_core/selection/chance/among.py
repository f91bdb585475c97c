"""Does a feature matter among a row's neighbours?

This is Relief's question, asked of neighbours of any class, as in STIR and NPDR (Le et al. 2019,
2020). Over each query q and its neighbours j,

    T = 2 Σ (q's mean diff - diff[q, j]) × (y[q] · y[j]),

where y is the centred target. So a feature scores where the neighbours that are alike in it are
alike in the target too. `z_scores.py` leads from T to the p-values.

The neighbours go by the scorer's own distance. If the labels have a say in that, as in TuRF, the
neighbours are found anew for each permutation.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from math import ceil
from typing import NamedTuple

import numpy as np

from relief_core.base import Scorer
from relief_core.relief.estimators import ReliefBase, ReliefF
from relief_core.relief.wrappers import Wrapper, variant_of
from relief_core.runtime.cache import Latest, cached
from relief_core.runtime.progress import steps, uncounted
from relief_core.runtime.threads import spans
from relief_core.samples.samples import Samples
from relief_core.selection.chance.neighbours import Graph, neighbourhood_size
from relief_core.selection.chance.permutations import Draws, permutations_of
from relief_core.selection.chance.ranks import ranks_of
from relief_core.selection.chance.z_scores import Block, Evidence, run, z_blocks

_CELLS_PER_TASK = 1_200_000  # features × pairs of neighbours, which take 5 MB
_FOR_VARIANCE = slice(1, 16)  # permutations; a mean of their variances needs only a few


@cached
def evidence_among(
    scorer: ReliefBase | Wrapper, samples: Samples, adjusted: Samples, draws: Draws
) -> Evidence:
    return run(Among(scorer, samples, adjusted, draws))


def neighbour_finder(scorer: Scorer, n_rows: int) -> ReliefBase | Wrapper:
    """Return only what decides the neighbours, so that scorers which agree in that share a test."""
    if isinstance(scorer, Wrapper):
        return scorer
    variant = scorer if isinstance(scorer, ReliefBase) else ReliefF()
    shared = ("metric", "scaling", "distance_weights", "n_queries", "n_jobs")
    k = ceil(neighbourhood_size(variant, n_rows) / 2)
    return ReliefF(k, **{name: getattr(variant, name) for name in shared})


class Among:
    """A `PermutationTest` of the ranks of `samples`, with the distances of `adjusted`."""

    def __init__(
        self, scorer: ReliefBase | Wrapper, samples: Samples, adjusted: Samples, draws: Draws
    ) -> None:
        permutations = permutations_of(samples, draws)
        if scorer.learns_distance and not permutations.are_relabellings:
            scorer = replace(variant_of(scorer), distance_weights=None)
        self.scorer = scorer
        self.samples = samples
        self.permutations = permutations
        self.needs_standardising = not permutations.is_free
        self.batches = (
            spans(len(permutations), 1) if scorer.learns_distance else permutations.batches
        )
        self._adjusted = adjusted
        self._latest = Latest()  # a graph serves the next batch too, if the neighbours are the same

    def blocks(self, batch: slice) -> Iterator[Block]:
        if not self.permutations.basis.size:  # the covariates give the target away
            return
        ranks = ranks_of(self.samples)
        # The labelling for which the neighbours are found.
        labelling = batch.start if self.scorer.learns_distance else 0
        for place, view in enumerate(steps(self._views(labelling))):
            find = partial(view.graph, ranks.row_order)
            graph = self._latest.recall(Graph, (labelling, place), find)
            if not len(graph.pairs):
                continue
            targets = self.permutations.targets(batch)
            parts = None
            if batch.start == labelling:  # step 1 of `z_scores.py`
                others = self.permutations.targets(_FOR_VARIANCE)
                parts = graph.variance_parts(np.dstack([targets[..., :1], others]))
            statistic = partial(graph.statistic, ranks, graph.likeness(targets), parts=parts)
            block_size = _CELLS_PER_TASK // len(graph.pairs)
            yield from z_blocks(statistic, view.columns, block_size, self.permutations)

    def _views(self, labelling: int) -> list["_View"]:
        if labelling == 0:
            return _views_of(self.scorer, self._adjusted)
        row_order = self.samples.row_order
        donors = row_order[self.permutations.orders[np.argsort(row_order), labelling]]
        relabelled = self._adjusted.relabel(donors)
        return _views_of(self.scorer, relabelled) if relabelled.learnable else []


class _View(NamedTuple):
    """One set of neighbours. A plain variant has one, and a wrapper has one for each tested fit."""

    variant: ReliefBase  # whose distance decides
    samples: Samples
    columns: np.ndarray  # that make up the distance, and that are tested

    def graph(self, row_order: np.ndarray) -> Graph:
        is_whole = len(self.columns) == self.samples.n_features
        seen = self.samples if is_whole else self.samples.select(self.columns)
        with uncounted():
            return Graph.of(self.variant, seen, row_order)


def _views_of(scorer: ReliefBase | Wrapper, samples: Samples) -> list[_View]:
    if isinstance(scorer, ReliefBase):
        return [_View(scorer, samples, np.arange(samples.n_features))]
    with uncounted():
        return [
            _View(view.variant, samples, fit.columns[view.columns])
            for fit in scorer.tested_fits(samples)
            for view in _views_of(fit.estimator, samples.select(fit.columns))
        ]
