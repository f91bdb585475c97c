"""An inner cross-validation of the whole search chooses a panel's features and its model."""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from relief_core.prediction.calibration import (
    Calibration,
    HeldOutAmounts,
    HeldOutClasses,
    HeldOutRisks,
)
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
from relief_core.samples.targets.survival import Survival
from relief_core.samples.truth import truth_of

SIZES = (1, 2, 3, 4, 5, 6, 8, 10, 12, 16, 20, 25, 30)  # sparser where one more matters less
N_INNER_FOLDS = 4  # so that the other folds of a 5-fold validation can serve
_N_BEST_SIZES = 3  # a candidate counts by so many, so that one lucky size does not win
# A smaller panel wins if its loss is within this many standard errors of the best. The usual rule
# allows a whole one. This stricter value is a judgement, and is not derived.
_TOLERANCE = 0.25
_ROUNDING = 1e-5  # relative; the losses are in single precision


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


class Winner(NamedTuple):
    candidate: Candidate
    size: int
    calibration: Calibration
    rows: np.ndarray  # of the panel's samples, in the order in which they were held out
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
    largest: int,
) -> Winner:
    """Cross-validate each candidate at each size up to `largest`, and calibrate the best."""
    on_block = partial(_held_out, searches, inner, tried, sizes)
    predicted = np.concatenate(jobs(on_block, inner.blocks, None, samples.footprint), axis=2)
    predicted = predicted[:, : np.searchsorted(sizes, largest) + 1]
    # The blocks hold rows of the whole table. Find those among the panel's samples.
    by_row = np.argsort(inner.training)
    blocks = [by_row[np.searchsorted(inner.training[by_row], block)] for block in inner.blocks]
    rows = np.concatenate(blocks)
    truth = truth_of(samples)
    truth = truth if truth.can_be_scored else replace(truth, weights=None)
    held_out: HeldOutClasses | HeldOutAmounts | HeldOutRisks
    if samples.target.has_classes:
        held_out = HeldOutClasses(truth.take(rows))
    elif isinstance(truth.target, Survival):
        held_out = HeldOutRisks(truth.target.take(rows))
    else:
        held_out = HeldOutAmounts([truth.take(block) for block in blocks])
    best, size = _simplest_good(held_out.losses(predicted), samples.units[rows])
    floors = tried[best].choice(samples.target).floors(samples.target)
    calibration = held_out.calibration(predicted[best, size], floors)
    scores = held_out.scores(predicted[best, size], calibration)
    return Winner(tried[best], min(int(sizes[size]), largest), calibration, rows, scores)


def _simplest_good(losses: np.ndarray, units: np.ndarray) -> tuple[int, int]:
    """Return the best candidate's place, and that of its smallest size that is nearly as good.

    `losses` is candidates × sizes × rows. The standard error is that of the paired difference.
    """
    totals = np.sort(losses.sum(axis=2, dtype=float))[:, :_N_BEST_SIZES].sum(axis=1)
    winner = int(np.argmax(totals <= totals.min() * (1 + _ROUNDING)))
    by_size = losses[winner].astype(float)
    units = np.unique(units, return_inverse=True)[1]
    best = by_size[by_size.sum(axis=1).argmin()]
    behind = np.array([np.bincount(units, own - best) for own in by_size])
    errors = behind.std(axis=1) * np.sqrt(behind.shape[1])
    size = int(np.argmax(behind.sum(axis=1) <= _TOLERANCE * errors + _ROUNDING * best.sum()))
    return winner, size


def _held_out(
    searches: Searches,
    inner: InnerFolds,
    tried: list[Candidate],
    sizes: np.ndarray,
    block: np.ndarray,
) -> np.ndarray:
    """Return the predictions for one block, from a fit that saw neither it nor the outer rows."""
    left_out = np.union1d(block, inner.outer)
    predicted = _fit_and_predict(searches, inner.table, left_out, tried, sizes)
    return predicted[:, :, np.searchsorted(left_out, block)]


@cached
def _fit_and_predict(
    searches: Searches,
    table: Samples,
    left_out: np.ndarray,
    tried: list[Candidate],
    sizes: np.ndarray,
) -> np.ndarray:
    """Fit without these rows, and predict them: candidates × sizes × rows × outputs."""
    train = table.take(table.row_order[~np.isin(table.row_order, left_out)])
    orders = searches.run(train).orders
    prepared = searches.recipe.prepare(train)
    values = prepared.steps.apply_to(table.take(left_out))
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
