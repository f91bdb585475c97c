"""Some methods on the same folds: each one's own list, or its best features at several counts.

Validation, the Overview, sweeps and comparisons all score with these, so their numbers agree.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from typing import Any, NamedTuple, TypeVar

import numpy as np
import pandas as pd

from relief_core.base import Scores
from relief_core.evidence.cross_validator import NOTHING, CrossValidator, FoldCurve, Method, Split
from relief_core.evidence.held_out import HeldOut, HeldOutFold
from relief_core.prediction.measures import estimate, fold_mean, reported
from relief_core.prediction.panel import Panel
from relief_core.prediction.planning import Plan
from relief_core.relief.estimators import ReliefF
from relief_core.runtime.cache import cached, signature
from relief_core.runtime.errors import DataError
from relief_core.runtime.progress import stages, steps
from relief_core.runtime.summary import Summarised, Summary
from relief_core.runtime.threads import jobs
from relief_core.runtime.wording import counted, rounded
from relief_core.samples.samples import Samples
from relief_core.samples.targets.measures import Measure
from relief_core.selection.recipe import Recipe

T = TypeVar("T")

# A curve is level within this share of the best score's gain over the baseline. It is a rule of
# thumb for large tables, whose standard error is so small that a trivial gain would count.
_LEVEL_WITHIN = 0.04

# A method's own list


class FoldList(NamedTuple):
    kept: np.ndarray
    held_out: HeldOutFold
    scores: dict[str, tuple[str, np.ndarray]]  # by row of a table of measures: its name and value


def every_feature(split: Split) -> Plan:
    return Plan(np.arange(split.train.n_features), split.validator.model)


def list_on_fold(split: Split, method: Method, chosen: Plan | None = None) -> FoldList:
    """Predict the held-out rows from the features that the method chooses, or from `chosen`."""
    chosen = chosen or split.choose(method)
    validator = split.validator
    fold = HeldOutFold(
        validator.test_rows[split.number],
        split.truth,
        split.predict(method, chosen),
        chosen.model.call_weights(split.train, chosen.features),
        split.amounts(method, chosen),
    )
    compared = fold.compared(reported(validator.held_out.target, validator.scoring))
    scores = {row: (each[0], split.measure(*each)) for row, each in compared.items()}
    return FoldList(chosen.features, fold, scores)


@dataclass(frozen=True, repr=False)
class Scored(Summarised):
    scoring: str
    measures: pd.DataFrame  # by measure: score, low, high
    pooled: np.ndarray  # the leading measure's, as `CrossValidator.pooled` gives them
    fold_features: list[np.ndarray]  # what each fold kept
    held_out: HeldOut

    @classmethod
    def of(cls, folds: Sequence[FoldList], validator: CrossValidator) -> "Scored":
        truth = validator.truth_of(validator.held_out)
        names = {row: name for row, (name, _) in folds[0].scores.items()}
        pooled = {
            row: validator.pooled([fold.scores[row][1] for fold in folds], name)
            for row, name in names.items()
        }
        if np.isnan(pooled[validator.scoring]).all() and truth.can_be_scored:
            raise DataError(
                f"{truth.target.measures[validator.scoring].label} needs held-out samples whose "
                "targets differ. Use fewer folds, or another measure."
            )
        estimates = [validator.estimate(pooled[row], name) for row, name in names.items()]
        return cls(
            validator.scoring,
            pd.DataFrame(estimates, index=list(names), dtype=float),
            pooled[validator.scoring],
            [fold.kept for fold in folds],
            HeldOut.of(truth, validator.held_out.target, [fold.held_out for fold in folds]),
        )

    def summary(self) -> Summary:
        folds = counted(len(self.n_kept), "fold")
        kept = counted(round(np.median(self.n_kept)), "feature")
        text = f"{self.measure.label} {rounded(self.score)} over {folds}, with about {kept}."
        return Summary(text, self.measures)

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
    def fold_scores(self) -> np.ndarray:
        return self.pooled.reshape(len(self.fold_features), -1).mean(axis=1)

    @property
    def n_kept(self) -> np.ndarray:
        return np.array([len(features) for features in self.fold_features])


@cached
def score_lists(methods: Sequence[Method], validator: CrossValidator) -> list[Scored]:
    return [Scored.of(folds, validator) for folds in _on_folds(list_on_fold, methods, validator)]


def score_all_features(recipe: Recipe, validator: CrossValidator) -> Scored:
    """Score every feature, as the recipe prepares them."""
    scorer = ReliefF(nominal=recipe.used_scorer.nominal)
    return _score_all_features(Recipe(scorer, **recipe.weighting.preparation._asdict()), validator)


@cached
def _score_all_features(recipe: Recipe, validator: CrossValidator) -> Scored:
    folds = validator.each(lambda split: list_on_fold(split, recipe, every_feature(split)))
    return Scored.of(folds, validator)


# A method's best features, at several counts


class FoldRanking(NamedTuple):
    n_available: int  # how many features the fold's curve can add
    curve: FoldCurve
    baseline: np.ndarray


def ranking_on_fold(split: Split, method: Method, counts: np.ndarray) -> FoldRanking:
    model = split.validator.model
    leading = split.leading(method, counts[-1])
    if isinstance(method, Panel):
        curve = split.size_curve(method, counts)
    else:
        curve = split.curve(method, Plan(leading, model), counts)
    return FoldRanking(len(leading), curve, split.score(method, Plan(NOTHING, model)))


@dataclass(frozen=True)
class Curve:
    table: pd.DataFrame  # n_features, score, low, high
    pooled: np.ndarray  # folds × counts
    n_available: np.ndarray  # by fold; a larger count is scored with so many
    is_wrong: np.ndarray | None  # counts × samples, by each sample's first held-out prediction
    baseline: float  # of the majority class, or of the mean
    plateau: int  # the count from which the curve is level

    @classmethod
    def of(
        cls,
        folds: Sequence[FoldRanking],
        validator: CrossValidator,
        counts: np.ndarray,
        is_trimmed: bool,
    ) -> "Curve":
        """A trimmed curve ends where no fold has any more features."""
        n_available = np.array([fold.n_available for fold in folds])
        if is_trimmed:
            counts = np.unique(counts.clip(max=max(1, n_available.max())))
        pooled = validator.pooled([fold.curve.scores for fold in folds])[:, : len(counts)]
        baseline = float(fold_mean(validator.pooled([fold.baseline for fold in folds])))
        is_wrong = None
        if folds[0].curve.is_wrong is not None:
            is_wrong = np.zeros((len(counts), validator.held_out.n_rows), bool)
            for (_, rows), fold in reversed(list(zip(validator.folds, folds, strict=True))):
                is_wrong[:, rows] = np.asarray(fold.curve.is_wrong)[: len(counts)]
        return cls(
            pd.DataFrame({"n_features": counts, **validator.estimate(pooled)._asdict()}),
            pooled,
            n_available,
            is_wrong,
            baseline,
            _plateau_start(pooled, counts, validator, baseline),
        )

    @property
    def scores(self) -> pd.Series:
        return self.table.set_index("n_features")["score"]


def score_curves(
    methods: Sequence[Method], validator: CrossValidator, counts: np.ndarray | None = None
) -> list[Curve]:
    """Without counts, each curve has the usual ones, as far as its features reach."""
    usual = validator.counts(method=methods[0])
    return _score_curves(methods, validator, usual if counts is None else counts, counts is None)


@cached
def _score_curves(
    methods: Sequence[Method], validator: CrossValidator, counts: np.ndarray, is_trimmed: bool
) -> list[Curve]:
    by_method = _on_folds(partial(ranking_on_fold, counts=counts), methods, validator)
    return [Curve.of(folds, validator, counts, is_trimmed) for folds in by_method]


def _plateau_start(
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


# Several methods together


def standings(pooled: np.ndarray, validator: CrossValidator, favourite: int = 0) -> pd.DataFrame:
    """Mark the best column of folds × methods, and those whose paired difference could be zero.

    Of several that tie for the best, `favourite` is marked.
    """
    means = np.nan_to_num(fold_mean(pooled), nan=-np.inf)
    best = favourite if means[favourite] >= means.max() - 1e-12 else int(means.argmax())
    behind = estimate(pooled[:, [best]] - pooled, validator.folds)
    return pd.DataFrame({"best": np.arange(len(means)) == best, "within_noise": ~(behind.low > 0)})


def _on_folds(
    work: Callable[[Split, Method], T], methods: Sequence[Method], validator: CrossValidator
) -> list[tuple[T, ...]]:
    """Return each method's results, by fold."""
    recipes = [each for each in methods if isinstance(each, Recipe) and each.list_from is None]

    def on_fold(split: Split) -> list[T]:
        with stages(2) as next_stage:
            if split.train.learnable:
                weigh_all(split.train, recipes, None)
            next_stage()
            return [work(split, method) for method in steps(methods)]

    return list(zip(*validator.each(on_fold), strict=True))


def weigh_all(samples: Samples, recipes: list[Recipe], n_jobs: int | None) -> list[Scores]:
    """Recipes that differ only in k, or after the weighting, share one search for neighbours."""
    families: dict[Any, list[Recipe]] = {}
    for recipe in recipes:
        scorer = recipe.used_scorer
        scorer = replace(scorer, n_neighbors=1) if isinstance(scorer, ReliefF) else scorer
        families.setdefault(signature(recipe.weighting._replace(scorer=scorer)), []).append(recipe)
    by_family = jobs(partial(_weigh_family, samples), list(families.values()), n_jobs or 1)
    weighed = dict(zip(map(id, chain(*families.values())), chain(*by_family), strict=True))
    return [weighed[id(recipe)] for recipe in recipes]


def _weigh_family(samples: Samples, family: list[Recipe]) -> list[Scores]:
    scorer = family[0].weighting.prepared_scorer
    if isinstance(scorer, ReliefF) and len(family) > 1:
        ks = [recipe.used_scorer.get_params()["n_neighbors"] for recipe in family]
        scorer.weigh_together(family[0].prepare(samples).samples, ks)
    return [recipe.scores(samples) for recipe in family]
