"""Does a feature matter alone?

The statistic T is the share of its ranks' variance that the target explains: with x for the ranks
at length 1 and Y for an orthonormal basis of the centred target, T = |Yᵀx|². That is Kruskal and
Wallis's test for classes and Spearman's for a continuous target. For a nominal feature, x is a
basis of its indicators, which gives chi-square. `z_scores.py` leads from T to the p-values.

In a small experiment, measurements get the moderated F of `moderated.py` instead.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np
from scipy.special import ndtri

from relief_core.runtime.cache import cached
from relief_core.runtime.jit import inlined, kernel, summing_kernel
from relief_core.runtime.threads import spans
from relief_core.samples.samples import Samples
from relief_core.selection.chance.moderated import Moderated, assumes_normal_errors, moderated
from relief_core.selection.chance.moments import Traces
from relief_core.selection.chance.permutations import Draws, permutations_of
from relief_core.selection.chance.ranks import ranks_of
from relief_core.selection.chance.z_scores import Block, Bonferroni, Evidence, run, z_blocks

_CELLS_PER_TASK = 300_000  # of ranks and statistics, which take about 1 MB
_MODERATED_AT_ONCE = 2000  # features, which bounds the memory


@cached
def evidence_alone(samples: Samples, draws: Draws, is_logged: bool = False) -> Evidence:
    """This test does not depend on the scorer, so a new k does not repeat it."""
    model = moderated(samples, is_logged)
    if model is None:
        return run(OnRanks(samples, draws))
    if assumes_normal_errors(model):
        return _by_f_distribution(model, draws)
    return run(ByModeratedF(model, draws))


class OnRanks:
    """The `PermutationTest` of any study but a small experiment."""

    def __init__(self, samples: Samples, draws: Draws) -> None:
        self.samples = samples
        self.permutations = permutations_of(samples, draws)
        self.batches = self.permutations.batches
        self.needs_standardising = not self.permutations.is_free
        self._is_ranked = np.ones(samples.n_features, bool)

    def blocks(self, batch: slice) -> Iterator[Block]:
        if not self.permutations.basis.size:  # the covariates give the target away
            return
        ranks = ranks_of(self.samples)
        targets = self.permutations.targets(batch)

        def statistic(features: np.ndarray) -> tuple[Traces, np.ndarray]:
            of_kind = of_categories if ranks.nominal[features[0]] else of_numbers
            return of_kind(ranks.of(features), targets)

        block_size = _CELLS_PER_TASK // (self.samples.n_rows + len(self.permutations))
        for is_of_kind in (ranks.nominal, ~ranks.nominal):
            features = np.flatnonzero(is_of_kind & self._is_ranked)
            yield from z_blocks(statistic, features, block_size, self.permutations)


class ByModeratedF(OnRanks):
    """The test of a small experiment. Categories and yes/no features keep the test on ranks."""

    def __init__(self, model: Moderated, draws: Draws) -> None:
        super().__init__(model.subjects, draws)
        # The F allows for the design by its degrees of freedom. A test is standardised as a whole,
        # so the ranked features go without too. Their z are then less comparable under a design,
        # but the family-wise level still comes from the permutations.
        self.needs_standardising = False
        self._is_ranked = model.is_left_to_ranks
        self._model = model

    def blocks(self, batch: slice) -> Iterator[Block]:
        if self._is_ranked.any():
            yield from super().blocks(batch)
        targets = self.permutations.targets(batch)
        tested = np.flatnonzero(self._model.is_tested)
        p_values = self._model.p_values
        for span in spans(len(tested), _MODERATED_AT_ONCE):
            features = tested[span]
            yield Block(
                features, self._model.z(targets, features), partial(p_values.take, features)
            )


def _by_f_distribution(model: Moderated, draws: Draws) -> Bonferroni:
    """The test of an experiment that is too small to permute."""
    subjects = model.subjects
    p_values = model.p_values
    others = np.flatnonzero(model.is_left_to_ranks)
    if len(others):
        few_valued = replace(subjects.select(others), is_small_experiment=False)
        p_values[others] = run(OnRanks(few_valued, draws)).p_values
    z = -ndtri(p_values.clip(1e-300, 1 - 1e-9))  # finite, since -inf means not tested
    return Bonferroni(np.where(subjects.bounds.varying, z, -np.inf), np.empty(0), p_values)


def of_numbers(ranks: np.ndarray, targets: np.ndarray) -> tuple[Traces, np.ndarray]:
    """Return the traces, and the statistic as features × labellings. A gap has the mean rank."""
    x, (rank, d2, d3, skews) = _unit_vectors(ranks)
    sums = (x @ targets.reshape(len(targets), -1)).reshape(len(x), *targets.shape[1:])
    traces = Traces.of_projection(rank, d2, d3, skews, skews)
    return traces, np.einsum("fcs,fcs->fs", sums, sums)


def of_categories(codes: np.ndarray, targets: np.ndarray) -> tuple[Traces, np.ndarray]:
    """Return the same for nominal features. Rows with a gap are left out."""
    statistics, sums = _by_category(codes, targets)
    return Traces.of_projection(*sums), statistics


@summing_kernel
def _unit_vectors(ranks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Scale each feature to length 1. Also return its Σx², Σx⁴, Σx⁶ and (Σx³)²."""
    x = np.empty_like(ranks)
    sums = np.zeros((4, len(ranks)))
    for f in range(len(ranks)):
        second = third = fourth = sixth = 0.0
        for i in range(ranks.shape[1]):
            x[f, i] = ranks[f, i] if ranks[f, i] == ranks[f, i] else 0
            rank = np.float64(x[f, i])
            second = second + rank**2
            third = third + rank**3
            fourth = fourth + rank**4
            sixth = sixth + rank**6
        if second > 0:
            sums[0, f] = 1
            sums[1, f] = fourth / second**2
            sums[2, f] = sixth / second**3
            sums[3, f] = third**2 / second**3
            factor = np.float32(1 / np.sqrt(second))
            for i in range(ranks.shape[1]):
                x[f, i] *= factor
    return x, sums


@kernel
def _by_category(codes: np.ndarray, targets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    _, n_columns, n_labellings = targets.shape
    flat = targets.reshape(len(targets), -1)
    statistics = np.zeros((len(codes), n_labellings), np.float32)
    traces = np.zeros((5, len(codes)))
    for f in range(len(codes)):
        present = np.flatnonzero(~np.isnan(codes[f]))
        sizes = np.bincount(codes[f][present].astype(np.int64))
        totals = np.zeros((len(sizes) + 1, flat.shape[1]), np.float32)  # the last is of all levels
        for row in present:
            _add(flat[row], totals[int(codes[f, row])])
        for level in range(len(sizes)):
            _add(totals[level], totals[-1])
        for level in range(len(sizes) + 1 if len(sizes) > 1 else 0):
            share = np.float32(1 / sizes[level] if level < len(sizes) else -1 / len(present))
            for own in totals[level].reshape(n_columns, n_labellings):
                for s in range(n_labellings):
                    statistics[f, s] += share * own[s] * own[s]
        if len(sizes) > 1:
            _category_traces(sizes, traces[:, f])
    return statistics, traces


@inlined
def _add(row: np.ndarray, total: np.ndarray) -> None:
    for place in range(len(row)):
        total[place] += row[place]


@inlined
def _category_traces(sizes: np.ndarray, out: np.ndarray) -> None:
    """A's entry is 1 / size within a category, less 1 / n throughout."""
    n = float(sizes.sum())
    rank = len(sizes) - 1.0
    d2 = d3 = cubes = 0.0
    for size in sizes:
        d = 1 / size - 1 / n
        d2 = d2 + size * d**2
        d3 = d3 + size * d**3
        cubes = cubes + size**2 * (d**3 + n**-3)
    out[0] = rank
    out[1] = d2
    out[2] = d3
    out[3] = cubes - 1 / n
    out[4] = d2 - rank**2 / n
