"""Folds, a model and a measure: what recipes must share to be compared."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, NamedTuple, TypeVar

import numpy as np

from relief_core.evidence.held_out import Amounts, has_amounts_beyond_design
from relief_core.prediction.calculator import Calculator
from relief_core.prediction.measures import (
    Estimate,
    estimate,
    fold_weights,
    jackknifed,
    measure,
    pooled,
    widen_to_exact,
)
from relief_core.prediction.panel import Panel
from relief_core.prediction.planning import N_INNER_FOLDS, InnerFolds, Plan
from relief_core.prediction.predictor import ModelChoice
from relief_core.prediction.scorers import scoring_named
from relief_core.runtime.cache import cache_latest, cached, signature
from relief_core.runtime.errors import DataError
from relief_core.runtime.progress import steps, uncounted
from relief_core.runtime.threads import jobs
from relief_core.samples.resampling import Fold, as_folds, blocks
from relief_core.samples.samples import Lineage, Samples
from relief_core.samples.targets import Target
from relief_core.samples.targets.measures import Measure, Predictions
from relief_core.samples.truth import Truth, truth_of
from relief_core.selection.recipe import Recipe

T = TypeVar("T")
Method = Recipe | Panel

NOTHING = np.array([], np.intp)
_FEW_COUNTS = [1, 2, 3, 5, 10, 20, 50, 100, 200, 500]
_MANY_COUNTS = [*range(1, 21), 25, 30, 35, 40, 50, 60, 80, 100, 125, 150, 200, 250, 300, 400, 500]


def usual_counts(most: int, are_many: bool = True) -> np.ndarray:
    return np.unique(np.minimum(_MANY_COUNTS if are_many else _FEW_COUNTS, most))


def read(method: Method, X: Any, y: Any, groups: Any, covariates: Any = None) -> Samples:
    """Check the method and the data, before any long work."""
    if not isinstance(method, Recipe | Panel):
        raise DataError(
            f"Pass a Recipe or a Panel, not a {type(method).__name__}. For a Pipeline, pass its "
            "Recipe, and the steps after it as model=pipeline[1:]. For a scorer, pass "
            "Recipe(scorer)."
        )
    return method.read(X, y, groups, covariates)


class TestSet(NamedTuple):
    """A second table, encoded as the first."""

    samples: Samples
    truth: Truth


class FoldCurve(NamedTuple):
    scores: np.ndarray  # for each count
    is_wrong: np.ndarray | None = None  # counts × the fold's samples; amounts have none


@dataclass(frozen=True)
class CVOptions:
    """The options of `validate`, and of everything else that scores a recipe."""

    model: Any = "knn"
    n_neighbors: int | None = None
    scoring: Any = None
    cv: Any = None
    n_jobs: int | None = None

    @property
    def options(self) -> dict[str, Any]:
        """As keyword arguments."""
        return dict(vars(self))

    def scoring_for(self, target: Target) -> str:
        return scoring_named(self.scoring or target.default_measure, target)

    def model_for(self, target: Target) -> ModelChoice:
        """Imbalanced classes get a balanced model, unless plain accuracy is to be maximised."""
        balanced = target.is_imbalanced and self.scoring != "accuracy"
        model = ModelChoice(self.model, self.n_neighbors, balanced)
        model.check(target)
        return model.at_prevalence(target)

    def of(self, samples: Samples, test: TestSet | None = None) -> "CrossValidator":
        """With a test set, there is one fold: all the samples, and then all of that set."""
        model = self.model_for(samples.target)
        scoring = self.scoring_for(samples.target)
        if test is None:
            folds = as_folds(self.cv, samples)
        else:
            folds = [(samples.row_order, np.arange(test.samples.n_rows))]
        n_training = min(len(train) for train, _ in folds)
        if self.model == "knn" and (self.n_neighbors or 0) > n_training:
            raise DataError(
                f"The model's k is {self.n_neighbors:,}, but a fold has only {n_training:,} "
                "samples to learn from. Choose a smaller one."
            )
        return CrossValidator(samples, folds, model, scoring, self.n_jobs, test)


@dataclass(frozen=True, eq=False)
class CrossValidator:
    """The folds, the model and the measure that `CVOptions` give for one table."""

    samples: Samples
    folds: list[Fold]
    model: ModelChoice
    scoring: str
    n_jobs: int | None
    test: TestSet | None = None

    @property
    def lineage(self) -> Lineage:
        """Results are remembered with the samples."""
        return self.samples.lineage

    @cached_property
    def cache_key(self) -> Hashable:
        return signature([self.samples, self.folds, self.model, self.scoring, self.test])

    @property
    def measure(self) -> Measure:
        return self.samples.target.measures[self.scoring]

    def each(self, work: Callable[["Split"], T]) -> list[T]:
        """Do the work on every fold, and return the results in their order."""
        numbers = range(len(self.folds))
        return jobs(partial(self._on_fold, work), numbers, self.n_jobs, self.samples.footprint)

    @property
    def held_out(self) -> Samples:
        """The table whose rows the folds hold out."""
        return self.samples if self.test is None else self.test.samples

    @cached_property
    def tested(self) -> Samples:
        """All rows that are scored: those of `held_out`, and then their reserve."""
        return self.held_out.with_reserve()

    @cached_property
    def test_rows(self) -> list[np.ndarray]:
        """For each fold, the rows of `tested` that it scores. Its own samples come first."""
        return [self.held_out.held_out_with(test) for _, test in self.folds]

    def truth_of(self, table: Samples) -> Truth:
        """`table` is `held_out` or `tested`."""
        return truth_of(table) if self.test is None else self.test.truth

    @cached_property
    def truths(self) -> list[Truth]:
        """What each fold is scored against."""
        truths = [self.truth_of(self.tested).take(rows) for rows in self.test_rows]
        if self.is_single:  # no other folds are pooled with it, so R² is about its own mean
            return [replace(truths[0], mean=truths[0].target.mean)]
        return truths

    @property
    def is_single(self) -> bool:
        return len(self.folds) == 1

    @cached_property
    def blocks(self) -> np.ndarray | None:
        """A single fold shows no spread, so it has a score for each of these blocks of its rows."""
        return blocks(self.tested.take(self.test_rows[0])) if self.is_single else None

    @cached_property
    def training(self) -> Samples:
        """The rows from which a final list may be chosen: all but a single split's test rows."""
        return self.samples.take(self.folds[0][0]) if self.is_single else self.samples

    def within_training(self) -> "CrossValidator":
        """Return folds on which to choose something, without seeing a single split's test rows."""
        if not self.is_single:
            return self
        return replace(self, samples=self.training, folds=as_folds(None, self.training), test=None)

    def pooled(self, scores: Any, name: str | None = None) -> np.ndarray:
        """Return the folds' scores on a scale on which their plain mean is the overall score."""
        if self.is_single:
            return np.array(scores[0], float)
        return pooled(scores, fold_weights(name or self.scoring, self.truths))

    def estimate(self, scores: Any, name: str | None = None) -> Estimate:
        """Return the mean of `pooled` scores and its interval. `name` is their measure."""
        plain = estimate(np.array(scores), self.folds)
        return widen_to_exact(plain, name or self.scoring, *self._ever_tested)

    @cached_property
    def _ever_tested(self) -> tuple[Truth, np.ndarray]:
        """The truth and the units of the rows that any fold holds out."""
        rows = np.unique(np.hstack(self.test_rows))
        return self.truth_of(self.tested).take(rows), self.tested.units[rows]

    def counts(self, most: int = 500, method: Method | None = None) -> np.ndarray:
        """Return a curve's counts. A model that is refitted at each gets fewer."""
        most = min(most, self.samples.n_features)
        if isinstance(method, Panel):
            sizes = method.sizes(self.samples).tolist()
            return np.unique(np.minimum([*sizes, max(method.size or 0, sizes[0])], most))
        return usual_counts(most, self.model.kind(self.samples.target).has_quick_path)

    def inner_folds(self, number: int) -> InnerFolds | None:
        """Return the other folds of this one's repeat, if they can be a panel's inner folds.

        That takes `N_INNER_FOLDS` of them, which together hold out each training row once.
        """
        training, outer = self.folds[number]
        place = number % (N_INNER_FOLDS + 1)
        repeat = [test for _, test in self.folds[number - place :][: N_INNER_FOLDS + 1]]
        # Each starts with the next, so that folds side by side do not wait for the same fit.
        others = repeat[place + 1 :] + repeat[:place]
        if len(others) != N_INNER_FOLDS:
            return None
        is_partition = len(training) + len(outer) == self.samples.n_rows and np.array_equal(
            np.sort(np.concatenate(others)), np.sort(training)
        )
        return InnerFolds(self.samples, others, outer, training) if is_partition else None

    def _on_fold(self, work: Callable[["Split"], T], number: int) -> T:
        train = self.samples.take(self.folds[number][0])
        test = self.tested.take(self.test_rows[number])
        return work(Split(self, number, train, test))


@dataclass(frozen=True)
class Split:
    """One fold. A method only ever sees `train`."""

    validator: CrossValidator
    number: int
    train: Samples
    test: Samples

    @property
    def truth(self) -> Truth:
        return self.validator.truths[self.number]

    def choose(self, method: Method) -> Plan:
        """Choose the features and the model, from the training rows alone."""
        if not self.train.learnable:
            return Plan(NOTHING, self.validator.model)
        inner = self.validator.inner_folds(self.number)
        return choose_on(method, self.train, self.validator.model, inner)

    def leading(self, method: Method, count: int) -> np.ndarray:
        """Return the features that a curve adds one by one."""
        if not self.train.learnable:
            return NOTHING
        if isinstance(method, Panel):
            return self._of_size(method, count).features
        return method.leading(self.train, count)

    def predict(self, method: Method, chosen: Plan) -> Predictions:
        return _predict(*self._prepared(method), np.sort(chosen.features), chosen.model)

    def measure(self, name: str, truth: Truth, predictions: Predictions) -> np.ndarray:
        return _measure(name, truth, predictions, self.validator.blocks)

    def score(self, method: Method, chosen: Plan) -> np.ndarray:
        return self.measure(self.validator.scoring, self.truth, self.predict(method, chosen))

    def curve(self, method: Method, chosen: Plan, counts: np.ndarray) -> FoldCurve:
        """Score the first m features, for each m in `counts`."""
        validator = self.validator
        samples = validator.samples
        scoring = validator.scoring
        rows = validator.folds[self.number][1]
        split = self
        truth = self.truth
        needs_reserve = validator.is_single or samples.target.measures[scoring].rests_on_precision
        # The reserve would make a curve many times slower, and most measures hardly surer.
        if samples.reserve is not None and not needs_reserve:
            split = replace(self, test=samples.take(rows))
            truth = truth_of(samples).take(rows)
        prepared = split._prepared(method)
        return _curve(*prepared, chosen, counts, scoring, truth, validator.blocks, len(rows))

    def size_curve(self, panel: Panel, sizes: np.ndarray) -> FoldCurve:
        """Score the panel as it would be if it were given each size."""
        plans = [self._of_size(panel, size) for size in steps(sizes.tolist())]
        if self.validator.samples.reserve is None:
            return FoldCurve(np.stack([self.score(panel, plan) for plan in plans], axis=-1))
        points = [self.curve(panel, plan, np.array([len(plan.features)])) for plan in plans]
        return FoldCurve(np.hstack([point.scores for point in points]))

    def amounts(self, method: Method, chosen: Plan) -> Amounts | None:
        """Return what `predict` would write, where the design makes that differ from the score."""
        if not has_amounts_beyond_design(self.train):
            return None
        if self.train.covariates is None:
            by_design = self.predict(method, Plan(NOTHING, chosen.model))
            return Amounts(self.test.target, self.predict(method, chosen), by_design)
        predicted = []
        for features in (np.sort(chosen.features), NOTHING):
            prepared = method.prepare(self.train)
            calculator = Calculator.fit(self.train, prepared, features, chosen.model)
            predicted.append(calculator.predict(calculator.take(self.test)))
        return Amounts(self.test.target, *predicted)

    def _of_size(self, panel: Panel, size: int) -> Plan:
        if not self.train.learnable:
            return Plan(NOTHING, self.validator.model)
        inner = self.validator.inner_folds(self.number)
        with uncounted():
            return replace(panel, size=int(size)).choose(self.train, inner, for_curve=True)

    def _prepared(self, method: Method) -> tuple[Samples, Samples]:
        recipe = method.used_recipe if isinstance(method, Panel) else method
        prepared = recipe.prepare(self.train)
        if not prepared.steps.changes_values:
            return prepared.samples, self.test
        return prepared.samples, _prepared_test(self.test, self.train, replace(recipe, cut=None))


def choose_on(
    method: Method, samples: Samples, model: ModelChoice, inner: InnerFolds | None = None
) -> Plan:
    """Choose the features and the model. A panel has its own model, and a recipe gets `model`."""
    if isinstance(method, Panel):
        return method.choose(samples, inner)
    return Plan(method.kept(samples), model)


@cache_latest
def _prepared_test(test: Samples, train: Samples, recipe: Recipe) -> Samples:
    prepared = recipe.prepare(train)
    return test.derive(prepared.samples, values=prepared.steps.apply_to(test))


@cached
def _predict(
    train: Samples, test: Samples, features: np.ndarray, model: ModelChoice
) -> Predictions:
    return model.fit(train, features).predict(test.values, test.target)


def _measure(
    name: str, truth: Truth, predictions: Predictions, blocks: np.ndarray | None
) -> np.ndarray:
    if blocks is None:
        return measure(name, truth, predictions)
    return jackknifed(name, truth, predictions, blocks)


@cached
def _curve(
    train: Samples,
    test: Samples,
    chosen: Plan,
    counts: np.ndarray,
    scoring: str,
    truth: Truth,
    blocks: np.ndarray | None,
    n_samples: int,
) -> FoldCurve:
    predictions = chosen.model.predict_growing(train, test.values, chosen.features, counts)
    scores = _measure(scoring, truth, predictions, blocks)
    if truth.target.is_quantity:
        return FoldCurve(scores)
    is_wrong = truth.matrix[:n_samples] != predictions.values[:, :n_samples]
    return FoldCurve(scores, is_wrong.any(axis=-1))
