"""An inner cross-validation of the whole search chooses a panel's features and its model."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from relief_core.prediction.calibration import (
    Calibration,
    HeldOutAmounts,
    HeldOutClasses,
    HeldOutRisks,
)
from relief_core.prediction.measures import measure
from relief_core.prediction.models import models_for
from relief_core.prediction.models.knn import suited_k
from relief_core.prediction.models.linear import Linear
from relief_core.prediction.predictor import ModelChoice
from relief_core.prediction.searches import MARGIN, Searches
from relief_core.runtime.cache import cached
from relief_core.runtime.progress import uncounted
from relief_core.runtime.threads import jobs
from relief_core.samples.resampling import folds
from relief_core.samples.samples import Samples
from relief_core.samples.targets import Target
from relief_core.samples.targets.measures import Predictions
from relief_core.samples.targets.survival import Survival
from relief_core.samples.truth import Truth, truth_of

SIZES = (*range(1, 11), 12, 16, 20, 25, 30)  # sparser where one more matters less
N_INNER_FOLDS = 4  # so that the other folds of a 5-fold validation can serve
_N_BEST_SIZES = 3  # a candidate counts by so many, so that one lucky size does not win
# A smaller panel wins if its loss is within so many standard errors of the best. The usual rule
# allows a whole one, but here every candidate has a try.
_TOLERANCE = 0.25
# Many rows make that tiny, so it may also give up this share of the gain over no features.
_NEGLIGIBLE = 0.02
_ROUNDING = 1e-5  # relative; the losses are in single precision
_CLEARLY_MORE_PRECISE = 0.02  # in average precision; about its noise between two models


class Plan(NamedTuple):
    """What to fit."""

    features: np.ndarray  # in the order chosen
    model: ModelChoice
    search: str | None = None  # that gave the order, for a panel


class Candidate(NamedTuple):
    """A search with a model, which the inner folds try at every size."""

    search: str
    model: str
    has_small_k: bool = False  # the usual k averages out noisy labels, and a third of it bends more

    def choice(self, target: Target) -> ModelChoice:
        k = max(3, suited_k(target) // 3 | 1) if self.has_small_k else None
        return ModelChoice(self.model, k, balanced=target.has_classes, tuned=True)


class InnerFolds(NamedTuple):
    """Blocks of a table's rows, each of which is held out in turn.

    Inside a validation they are the other outer folds. The fit without folds i and j then serves
    twice: as inner fold j of outer fold i, and the other way round.
    """

    table: Samples
    blocks: list[np.ndarray]
    outer: np.ndarray  # rows that no fit may see
    training: np.ndarray  # the others, in the order of the panel's own samples

    @classmethod
    def of(cls, samples: Samples) -> "InnerFolds":
        blocks = [test for _, test in folds(samples, N_INNER_FOLDS, 1, 1)]
        return cls(samples, blocks, blocks[0][:0], np.arange(samples.n_rows))

    def left_out(self, block: np.ndarray) -> np.ndarray:
        return np.sort(np.append(block, self.outer))


class Winner(NamedTuple):
    candidate: Candidate
    size: int
    calibration: Calibration
    truth: Truth  # of the held-out rows
    scores: np.ndarray  # their calibrated predictions


def panel_models(target: Target) -> list[str]:
    """The linear ones come first, as they can be read and shared."""
    if target.panel_models is not None:
        return list(target.panel_models)
    kinds = [kind for kind in models_for(target).values() if kind.in_panels]
    return [kind.name for kind in sorted(kinds, key=lambda kind: not issubclass(kind, Linear))]


def candidates(target: Target, searches: Searches, model: str) -> list[Candidate]:
    """An earlier one wins a tie. A linear search serves the linear models only."""
    names = [name for name in panel_models(target) if model in ("auto", name)]
    every = [
        Candidate(search, name)
        for name in names
        for search in searches.names
        if search == MARGIN or issubclass(models_for(target)[name], Linear)
    ]
    return [*every, Candidate(MARGIN, "knn", True)] if "knn" in names else every


def find_winner(
    searches: Searches,
    samples: Samples,
    inner: InnerFolds,
    tried: list[Candidate],
    sizes: np.ndarray,
    allowed: range,
    uses_reserve: bool = True,
) -> Winner:
    """Cross-validate each candidate at each size, and calibrate the best of an allowed size."""
    part = slice(np.searchsorted(sizes, allowed[0]), np.searchsorted(sizes, allowed[-1]) + 1)
    on_block = partial(_held_out, searches, inner, tried, sizes, part)
    predicted = np.concatenate(jobs(on_block, inner.blocks, None, samples.footprint), axis=2)
    sizes = sizes[part]
    # The blocks hold rows of the whole table. Find those among the panel's samples.
    by_row = np.argsort(inner.training)
    blocks = [by_row[np.searchsorted(inner.training[by_row], block)] for block in inner.blocks]
    rows = np.concatenate(blocks)
    target = samples.target
    truth = _truth(samples).take(rows)
    held_out: HeldOutClasses | HeldOutAmounts | HeldOutRisks
    if target.has_classes:
        held_out = HeldOutClasses(truth, target)
    elif isinstance(truth.target, Survival):
        held_out = HeldOutRisks(truth.target)
    else:
        held_out = HeldOutAmounts([_truth(samples).take(block) for block in blocks])
    losses = held_out.losses(predicted)
    no_features = held_out.losses(0 * predicted[:1, :1]).sum() if len(sizes) > 1 else 0.0
    simplest_good = partial(_simplest_good, units=samples.units[rows], no_features=no_features)
    best, size_place = simplest_good(losses)
    evidence = predicted[best, size_place]
    if samples.reserve is not None and uses_reserve:
        # The few false alarms that decide the precision of a rare class show only among many rows.
        tested = samples.with_reserve()
        test_rows = [samples.held_out_with(block) for block in blocks]
        truth = _truth(tested).take(np.concatenate(test_rows))
        held_out = HeldOutClasses(truth, target)
        finalists = [(best, size_place), *_best_of_other_kind(tried, best, losses, simplest_good)]
        tests = [tested.take(each) for each in test_rows]
        with uncounted():
            by_finalist = [
                _on_tests(searches, inner, tried[c], sizes[s], tests) for c, s in finalists
            ]
        most_precise = _most_precise(np.array(by_finalist), truth)
        best, size_place = finalists[most_precise]
        evidence = by_finalist[most_precise]
    calibration = held_out.calibration(evidence, tried[best].choice(target).floors(target))
    scores = held_out.scores(evidence, calibration)
    return Winner(tried[best], min(int(sizes[size_place]), allowed[-1]), calibration, truth, scores)


def _truth(samples: Samples) -> Truth:
    truth = truth_of(samples)
    return truth if truth.can_be_scored else replace(truth, weights=None)


def _best_of_other_kind(
    tried: list[Candidate],
    best: int,
    losses: np.ndarray,
    simplest_good: Callable[[np.ndarray], tuple[int, int]],
) -> list[tuple[int, int]]:
    """Return the places of the best KNN and its size if a linear model won, and vice versa."""
    is_knn = np.array([candidate.model == "knn" for candidate in tried])
    others = np.flatnonzero(is_knn != is_knn[best])
    if not len(others):
        return []
    place, size_place = simplest_good(losses[others])
    return [(int(others[place]), size_place)]


def _most_precise(evidence: np.ndarray, truth: Truth) -> int:
    """`evidence` is finalists × rows × classes. The first wins unless another is clearly better."""
    scores = softmax(evidence + np.log(truth.mean.clip(1e-12)), axis=-1)
    precisions = measure("average_precision", truth, Predictions(scores, scores))
    precisions[0] += _CLEARLY_MORE_PRECISE
    return int(np.nan_to_num(precisions).argmax())


def _simplest_good(losses: np.ndarray, units: np.ndarray, no_features: float) -> tuple[int, int]:
    """Return the places of a candidate and of the smallest size that is nearly as good as the best.

    `losses` is candidates × sizes × rows, and `no_features` the total loss without any. The
    standard error is that of the paired difference.
    """
    totals = losses.sum(axis=2, dtype=float)
    leader = _first_lowest(np.sort(totals)[:, :_N_BEST_SIZES].sum(axis=1))
    best = losses[leader, totals[leader].argmin()].astype(float)
    units = np.unique(units, return_inverse=True)[1]
    behind = np.apply_along_axis(lambda own: np.bincount(units, own - best), 2, losses)
    errors = behind.std(axis=2) * np.sqrt(behind.shape[2])
    slack = np.maximum(_TOLERANCE * errors, _NEGLIGIBLE * (no_features - best.sum()))
    is_good = behind.sum(axis=2) <= slack + _ROUNDING * abs(best.sum())
    size_place = int(is_good.any(axis=0).argmax())
    if is_good[leader, size_place]:
        return leader, size_place
    good_totals = np.where(is_good, totals, np.inf)
    return _first_lowest(good_totals[:, size_place]), size_place


def _first_lowest(losses: np.ndarray) -> int:
    return int(np.argmax(losses <= losses.min() * (1 + _ROUNDING)))


def _held_out(
    searches: Searches,
    inner: InnerFolds,
    tried: list[Candidate],
    sizes: np.ndarray,
    part: slice,
    block: np.ndarray,
) -> np.ndarray:
    """Return the predictions for one block, from a fit that saw neither it nor the outer rows."""
    left_out = inner.left_out(block)
    predicted = _fit_and_predict(searches, inner.table, left_out, tried, sizes)
    return predicted[:, part].take(np.searchsorted(left_out, block), axis=2)


def _on_tests(
    searches: Searches, inner: InnerFolds, candidate: Candidate, size: int, tests: list[Samples]
) -> np.ndarray:
    """Return one candidate's predictions of other rows, from each block's fit in turn."""
    predicted = []
    for block, test in zip(inner.blocks, tests, strict=True):
        train = _without(inner.table, inner.left_out(block))
        predicted.append(_evidence(searches, train, test, [candidate], np.array([size]))[0, 0])
    return np.concatenate(predicted)


def _without(table: Samples, left_out: np.ndarray) -> Samples:
    return table.take(table.row_order[~np.isin(table.row_order, left_out)])


@cached
def _fit_and_predict(
    searches: Searches,
    table: Samples,
    left_out: np.ndarray,
    tried: list[Candidate],
    sizes: np.ndarray,
) -> np.ndarray:
    return _evidence(searches, _without(table, left_out), table.take(left_out), tried, sizes)


def _evidence(
    searches: Searches, train: Samples, test: Samples, tried: list[Candidate], sizes: np.ndarray
) -> np.ndarray:
    """Return candidates × sizes × rows × outputs."""
    orders = searches.run(train).orders
    prepared = searches.recipe.prepare(train)
    values = prepared.steps.apply_to(test)
    target = prepared.samples.target
    kind = HeldOutClasses if target.has_classes else HeldOutAmounts
    predicted = []
    with uncounted():
        for candidate in tried:
            choice = candidate.choice(target)
            order = orders[candidate.search]
            scores = choice.predict_growing(prepared.samples, values, order, sizes).confidence
            predicted.append(kind.evidence(scores, target.matrix.mean(0), choice.floors(target)))
    return np.array(predicted, np.float32)
