"""How well a recipe predicts samples that it has not seen."""

from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from relief_core.evidence.cross_validator import (
    NOTHING,
    CrossValidator,
    CVOptions,
    Method,
    Split,
    read,
)
from relief_core.evidence.held_out import HeldOut, HeldOutFold
from relief_core.evidence.probabilities import LABELS, probability_measures
from relief_core.prediction.measures import fold_mean, measure
from relief_core.prediction.panel import Panel
from relief_core.prediction.planning import Plan
from relief_core.runtime.cache import cached
from relief_core.runtime.errors import DataError
from relief_core.runtime.progress import stages
from relief_core.samples.targets import Target
from relief_core.samples.targets.measures import Measure, Predictions
from relief_core.samples.truth import truth_of

_LEVEL_WITHIN = 0.04  # of the best score's gain over the baseline


@dataclass(frozen=True)
class Validation:
    scoring: str
    measures: pd.DataFrame  # of the whole recipe, by measure: score, low, high
    fold_scores: np.ndarray
    fold_features: list[np.ndarray]  # what each fold kept
    curve: pd.DataFrame  # n_features, score, low, high, random
    plateau: int  # the count from which the curve is level
    all_features: float
    all_features_low: float  # the lower end of its interval
    baseline: float  # of the majority class, or of the mean
    held_out: HeldOut

    @property
    def measure(self) -> Measure:
        return self.held_out.target.measures[self.scoring]

    @property
    def score(self) -> float:
        return float(self.measures.loc[self.scoring, "score"])

    @property
    def interval(self) -> tuple[float, float]:
        low, high = self.measures.loc[self.scoring, ["low", "high"]]
        return low, high

    @property
    def beats_baseline(self) -> bool:
        """Whether the model knows anything. Where it can, a measure without a threshold says."""
        if name := self.held_out.target.ranking_measure:
            return bool(self.measures.loc[name, "low"] > 0.5)
        return bool(self.interval[0] > self.baseline)

    @property
    def n_kept(self) -> np.ndarray:
        return np.array([len(features) for features in self.fold_features])


def labelled(measures: pd.DataFrame, target: Target) -> pd.DataFrame:
    """Return a table of measures with their labels, and without those that are undefined."""
    labels = {name: each.label for name, each in target.measures.items()} | LABELS
    return measures.dropna(how="all").rename(lambda name: labels.get(name, name.capitalize()))


def validate(
    recipe: Method,
    X: Any,
    y: Any = None,
    *,
    counts: Any = None,
    cv: Any = None,
    groups: Any = None,
    covariates: Any = None,
    model: Any = "knn",
    n_neighbors: int | None = None,
    scoring: str | None = None,
    n_jobs: int | None = None,
) -> Validation:
    """Cross-validate a recipe or a panel, fitting all of it again on each training fold.

    Parameters
    ----------
    recipe : Recipe or Panel
    X, y : a Dataset, or the features and the target
    counts : list of int, default=None
        The feature counts of the curve.
    cv : Folds, int, splitter or index pairs, default=None
        None is stratified 5-fold with 3 repeats.
    groups, covariates : array-like, default=None
        Rows of one group stay in one fold. A Dataset brings its own of both.
    model : {"knn", "svm", "logistic", "lda", "forest", "cox"} or an estimator, default="knn"
        It predicts from a recipe's features. A panel brings its own model.
    n_neighbors : int, default=None
        KNN's k. None suits it to the number of training rows.
    scoring : str, default=None
        One of "accuracy", "balanced_accuracy", "macro_f1", "roc_auc", "r2" and "concordance".
        None suits the target: balanced accuracy if one class is over three times another.
    n_jobs : int, default=None
        How many folds run at once, through joblib.

    Examples
    --------
    >>> result = validate(Recipe(), load_example("wine"))
    >>> bool(result.baseline < result.interval[0] < result.score)
    True
    """
    samples = read(recipe, X, y, groups, covariates)
    if counts is not None:
        counts = np.unique(np.minimum(list(counts), samples.n_features)).astype(int)
        if not len(counts) or counts[0] < 1:
            raise DataError("counts must hold one or more feature counts, each at least 1.")
    return cross_validate(
        recipe, CVOptions(model, n_neighbors, scoring, cv, n_jobs).of(samples), counts
    )


def plateau_start(
    curves: np.ndarray, counts: np.ndarray, validator: CrossValidator, baseline: float
) -> int:
    """Find the first count within a standard error of the best, or with nearly all of its gain.

    `curves` is folds × counts. Repeats reuse the same rows, so they do not shrink the error.
    """
    means = np.nan_to_num(fold_mean(curves), nan=-1e9)
    best = curves[:, means.argmax()]
    best = best[~np.isnan(best)]
    tested = np.mean([len(test) for _, test in validator.folds]) / validator.samples.n_rows
    error = best.std(ddof=1) * np.sqrt(tested) if len(best) > 1 else 0.0
    slack = np.fmax(error, _LEVEL_WITHIN * (means.max() - baseline))
    return int(counts[np.argmax(means >= means.max() - slack - 1e-12)])


def baseline_of(method: Method, split: Split) -> float:
    return split.score(method, Plan(NOTHING, split.validator.model))


class _Outcome(NamedTuple):
    kept: np.ndarray
    predictions: Predictions
    class_weights: np.ndarray
    n_available: int
    curve: np.ndarray
    random: np.ndarray
    all_features: float
    baseline: float


def _run_fold(method: Method, counts: np.ndarray, n_curves: int, split: Split) -> _Outcome:
    model = split.validator.model
    every = np.arange(split.train.n_features)
    columns = split.validator.samples.column_order
    with stages(2) as next_stage:
        chosen = split.plan(method)
        next_stage()
        leading = split.leading(method, counts[-1])
        drawn = np.random.default_rng(split.number).permutation(columns)[: counts[-1]]
        curve = random = np.full(len(counts), np.nan)
        if split.number < n_curves:
            curve = split.curve(method, Plan(leading, chosen.model), counts)
            random = split.curve(method, Plan(drawn, model), counts)
        return _Outcome(
            chosen.features,
            split.predict(method, chosen),
            chosen.model.call_weights(split.train, chosen.features),
            len(leading),
            curve,
            random,
            split.score(method, Plan(every, model)),
            baseline_of(method, split),
        )


@cached
def cross_validate(
    method: Method, validator: CrossValidator, asked: np.ndarray | None = None
) -> Validation:
    counts = validator.counts(method=method) if asked is None else asked
    is_whole = asked is not None or isinstance(method, Panel)
    n_curves = len(validator.folds) if is_whole else validator.n_folds_for_curves
    outcomes = validator.each(partial(_run_fold, method, counts, n_curves))
    truth = truth_of(validator.samples)
    folds = [
        HeldOutFold(test, own, outcome.predictions, outcome.class_weights)
        for (_, test), own, outcome in zip(validator.folds, validator.truths, outcomes, strict=True)
    ]
    by_fold = {
        name: validator.pooled(
            [measure(name, fold.truth, fold.predictions) for fold in folds], name
        )
        for name in truth.target.measures
    }
    if np.isnan(by_fold[validator.scoring]).all() and truth.can_be_scored:
        raise DataError(
            f"{truth.target.measures[validator.scoring].label} needs held-out samples whose "
            "targets differ. Use fewer folds, or another measure."
        )
    measures = {name: validator.estimate(scores, name) for name, scores in by_fold.items()}
    if asked is None:  # the curve ends where pruning leaves no more features
        available = max(1, *(outcome.n_available for outcome in outcomes))
        counts = np.unique(counts.clip(max=available))
    curves = validator.pooled([outcome.curve[: len(counts)] for outcome in outcomes])
    random = fold_mean(validator.pooled([outcome.random[: len(counts)] for outcome in outcomes]))
    every = validator.estimate(validator.pooled([outcome.all_features for outcome in outcomes]))
    baseline = float(fold_mean(validator.pooled([outcome.baseline for outcome in outcomes])))
    table = pd.DataFrame(measures.values(), index=list(measures), dtype=float)
    held_out = HeldOut.of(truth, folds)
    if isinstance(method, Panel) and truth.target.has_classes:
        table = pd.concat([table, probability_measures(held_out, validator.samples.units)])
    return Validation(
        scoring=validator.scoring,
        measures=table,
        fold_scores=by_fold[validator.scoring],
        fold_features=[outcome.kept for outcome in outcomes],
        curve=pd.DataFrame(
            {"n_features": counts, **validator.estimate(curves)._asdict(), "random": random}
        ),
        plateau=plateau_start(curves, counts, validator, baseline),
        all_features=float(every.score),
        all_features_low=float(every.low),
        baseline=baseline,
        held_out=held_out,
    )
