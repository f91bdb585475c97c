"""How well a recipe predicts samples that it has not seen."""

from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from relief_core.evidence.cross_validator import CrossValidator, CVOptions, Method, Split, read
from relief_core.evidence.grid import (
    Curve,
    FoldList,
    FoldRanking,
    Scored,
    every_feature,
    list_on_fold,
    ranking_on_fold,
    score_curves,
)
from relief_core.evidence.held_out import BY_DESIGN
from relief_core.evidence.probabilities import LABELS, probability_measures
from relief_core.prediction.measures import fold_mean
from relief_core.prediction.panel import Panel
from relief_core.prediction.planning import Plan
from relief_core.runtime.cache import cached
from relief_core.runtime.errors import DataError
from relief_core.runtime.progress import stages
from relief_core.runtime.summary import Summary
from relief_core.runtime.wording import rounded
from relief_core.samples.samples import Samples
from relief_core.samples.targets import Target


@dataclass(frozen=True, repr=False)
class Validation(Scored):
    curve: pd.DataFrame  # n_features, score, low, high, random
    plateau: int  # the count from which the curve is level
    all_features: float
    all_features_low: float  # the lower end of its interval
    baseline: float  # of the majority class, or of the mean

    def summary(self) -> Summary:
        verdict = "is" if self.beats_baseline else "is not clearly"
        text = (
            f"{super().summary().text} It {verdict} above chance.\n"
            f"All features score {rounded(self.all_features)}, and "
            f"{self.held_out.target.baseline} {rounded(self.baseline)}."
        )
        return Summary(text, self.measures)

    @property
    def beats_baseline(self) -> bool:
        """Whether the interval lies above chance, by the AUC or C-index where there is one."""
        if name := self.held_out.target.ranking_measure:
            return bool(self.measures.loc[name, "low"] > 0.5)
        return bool(self.interval[0] > self.baseline)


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
    scoring: Any = None,
    n_jobs: int | None = None,
) -> Validation:
    """Cross-validate a recipe or a panel, fitting all of it again on each training fold.

    Parameters
    ----------
    recipe : Recipe or Panel
    X, y : a Dataset, or the features and the target
    counts : list of int, default=None
        The feature counts of the curve.
    cv : Folds, Holdout, int, splitter or index pairs, default=None
        None is stratified 5-fold with 3 repeats, or with one for more than 2,800 samples.
    groups, covariates : array-like, default=None
        Rows of one group stay in one fold. A Dataset brings its own of both.
    model : {"knn", "svm", "logistic", "lda", "forest", "cox"} or an estimator, default="knn"
        It predicts from a recipe's features. A panel brings its own model.
    n_neighbors : int, default=None
        KNN's k. None suits it to the number of training rows.
    scoring : str or scorer, default=None
        One of "accuracy", "balanced_accuracy", "macro_f1", "kappa", "mcc", "roc_auc",
        "average_precision", "r2" and "concordance". None suits the target: balanced accuracy if one
        class is over three times another. For classes and amounts, it may also be a scorer of
        scikit-learn, by its name or from `make_scorer`.
    n_jobs : int, default=None
        How many folds run at once, through joblib.

    Examples
    --------
    >>> result = validate(Recipe(), load_example("wine"))
    >>> bool(result.baseline < result.interval[0] < result.score)
    True
    """
    samples = read(recipe, X, y, groups, covariates)
    validator = CVOptions(model, n_neighbors, scoring, cv, n_jobs).of(samples)
    return cross_validate(
        recipe, validator, None if counts is None else checked_counts(counts, samples)
    )


def checked_counts(counts: Any, samples: Samples) -> np.ndarray:
    counts = np.unique(np.minimum(list(counts), samples.n_features)).astype(int)
    if not len(counts) or counts[0] < 1:
        raise DataError("counts must hold one or more feature counts, each at least 1.")
    return counts


class _FoldResult(NamedTuple):
    own: FoldList
    ranking: FoldRanking
    random: np.ndarray  # the curve of features that are drawn at random
    all_features: np.ndarray


def _run_fold(method: Method, counts: np.ndarray, split: Split) -> _FoldResult:
    columns = split.validator.samples.column_order
    drawn = np.random.default_rng(split.number).permutation(columns)[: counts[-1]]
    with stages(2) as next_stage:
        own = list_on_fold(split, method)
        next_stage()
        return _FoldResult(
            own,
            ranking_on_fold(split, method, counts),
            split.curve(method, Plan(drawn, split.validator.model), counts).scores,
            split.score(method, every_feature(split)),
        )


@cached
def cross_validate(
    method: Method, validator: CrossValidator, asked: np.ndarray | None = None
) -> Validation:
    counts = validator.counts(method=method) if asked is None else asked
    lists, rankings, random, every = zip(
        *validator.each(partial(_run_fold, method, counts)), strict=True
    )
    scored = Scored.of(lists, validator)
    measures = scored.measures
    if isinstance(method, Panel) and validator.samples.target.has_classes:
        more = probability_measures(scored.held_out, validator.tested.units)
        measures = pd.concat([measures, more])
    curve = Curve.of(rankings, validator, counts, is_trimmed=asked is None)
    unseen = curve
    if validator.is_single:
        (unseen,) = score_curves([method], validator.within_training(), asked)
    all_features = validator.estimate(validator.pooled(every))
    return Validation(
        **(vars(scored) | {"measures": measures}),
        curve=curve.table.assign(random=fold_mean(validator.pooled(random))[: len(curve.table)]),
        plateau=unseen.plateau,
        all_features=float(all_features.score),
        all_features_low=float(all_features.low),
        baseline=curve.baseline,
    )
