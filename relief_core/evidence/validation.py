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
from relief_core.evidence.held_out import BY_DESIGN, Amounts, HeldOut, HeldOutFold
from relief_core.evidence.probabilities import LABELS, probability_measures
from relief_core.prediction.measures import fold_mean, measure, reported
from relief_core.prediction.panel import Panel
from relief_core.prediction.planning import Plan
from relief_core.runtime.cache import cached
from relief_core.runtime.errors import DataError
from relief_core.runtime.progress import stages
from relief_core.samples.targets import Target
from relief_core.samples.targets.measures import Measure, Predictions
from relief_core.samples.truth import truth_of

# A curve is level within this share of the best score's gain over the baseline. It is a rule of
# thumb for large tables, whose standard error is so small that a trivial gain would count.
_LEVEL_WITHIN = 0.04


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
        """Whether the interval lies above chance, by the AUC or C-index where there is one."""
        if name := self.held_out.target.ranking_measure:
            return bool(self.measures.loc[name, "low"] > 0.5)
        return bool(self.interval[0] > self.baseline)

    @property
    def n_kept(self) -> np.ndarray:
        return np.array([len(features) for features in self.fold_features])


def labelled(measures: pd.DataFrame, target: Target) -> pd.DataFrame:
    """Return a table of measures with their labels, and without those that are undefined."""
    labels = {name: each.label for name, each in target.measures.items()} | LABELS
    labels |= {BY_DESIGN + name: f"{label}, of the design alone" for name, label in labels.items()}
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
        One of "accuracy", "balanced_accuracy", "macro_f1", "roc_auc", "average_precision", "r2" and
        "concordance". None suits the target: balanced accuracy if one class is over three times
        another.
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
    validator = CVOptions(model, n_neighbors, scoring, cv, n_jobs).of(samples)
    return cross_validate(recipe, validator, counts)


def plateau_start(
    curves: np.ndarray, counts: np.ndarray, validator: CrossValidator, baseline: float
) -> int:
    """Find the first count within a standard error of the best, or with nearly all of its gain.

    `curves` is folds × counts. Repeats reuse the same rows, so they do not shrink the error.
    """
    means = np.nan_to_num(fold_mean(curves), nan=-1e9)
    best = curves[:, means.argmax()]
    best = best[~np.isnan(best)]
    test_share = np.mean([len(test) for _, test in validator.folds]) / validator.samples.n_rows
    error = best.std(ddof=1) * np.sqrt(test_share) if len(best) > 1 else 0.0
    slack = np.fmax(error, _LEVEL_WITHIN * (means.max() - baseline))
    return int(counts[np.argmax(means >= means.max() - slack - 1e-12)])


def baseline_of(method: Method, split: Split) -> float:
    return split.score(method, Plan(NOTHING, split.validator.model))


class _FoldResult(NamedTuple):
    kept: np.ndarray
    predictions: Predictions
    class_weights: np.ndarray
    amounts: Amounts | None
    n_available: int  # how many features the fold's curve can add
    curve: np.ndarray
    random: np.ndarray  # the curve of features that are drawn at random
    all_features: float
    baseline: float


def _run_fold(method: Method, counts: np.ndarray, n_curves: int, split: Split) -> _FoldResult:
    model = split.validator.model
    every = np.arange(split.train.n_features)
    columns = split.validator.samples.column_order
    with stages(2) as next_stage:
        chosen = split.choose(method)
        next_stage()
        leading = split.leading(method, counts[-1])
        drawn = np.random.default_rng(split.number).permutation(columns)[: counts[-1]]
        curve = random = np.full(len(counts), np.nan)
        if split.number < n_curves:
            if isinstance(method, Panel):
                curve = split.size_curve(method, counts)
            else:
                curve = split.curve(method, Plan(leading, chosen.model), counts)
            random = split.curve(method, Plan(drawn, model), counts)
        return _FoldResult(
            chosen.features,
            split.predict(method, chosen),
            chosen.model.call_weights(split.train, chosen.features),
            split.amounts(method, chosen),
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
    uses_all_folds = asked is not None or isinstance(method, Panel)
    n_curves = len(validator.folds) if uses_all_folds else validator.n_folds_for_curves
    results = validator.each(partial(_run_fold, method, counts, n_curves))
    truth = truth_of(validator.samples)
    folds = [
        HeldOutFold(rows, own, result.predictions, result.class_weights, result.amounts)
        for rows, own, result in zip(validator.test_rows, validator.truths, results, strict=True)
    ]
    compared = [fold.compared(reported(truth.target, validator.scoring)) for fold in folds]
    names = {row: name for row, (name, _, _) in compared[0].items()}
    by_fold = {
        row: validator.pooled([measure(*each[row]) for each in compared], name)
        for row, name in names.items()
    }
    if np.isnan(by_fold[validator.scoring]).all() and truth.can_be_scored:
        raise DataError(
            f"{truth.target.measures[validator.scoring].label} needs held-out samples whose "
            "targets differ. Use fewer folds, or another measure."
        )
    measures = {row: validator.estimate(by_fold[row], name) for row, name in names.items()}
    if asked is None:  # the curve ends where pruning leaves no more features
        available = max(1, *(result.n_available for result in results))
        counts = np.unique(counts.clip(max=available))
    curves = validator.pooled([result.curve[: len(counts)] for result in results])
    random = fold_mean(validator.pooled([result.random[: len(counts)] for result in results]))
    every = validator.estimate(validator.pooled([result.all_features for result in results]))
    baseline = float(fold_mean(validator.pooled([result.baseline for result in results])))
    table = pd.DataFrame(measures.values(), index=list(measures), dtype=float)
    held_out = HeldOut.of(truth, validator.samples.target, folds)
    if isinstance(method, Panel) and truth.target.has_classes:
        table = pd.concat([table, probability_measures(held_out, validator.tested.units)])
    return Validation(
        scoring=validator.scoring,
        measures=table,
        fold_scores=by_fold[validator.scoring],
        fold_features=[result.kept for result in results],
        curve=pd.DataFrame(
            {"n_features": counts, **validator.estimate(curves)._asdict(), "random": random}
        ),
        plateau=plateau_start(curves, counts, validator, baseline),
        all_features=float(every.score),
        all_features_low=float(every.low),
        baseline=baseline,
        held_out=held_out,
    )
