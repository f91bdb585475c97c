"""The score on a second table, of a recipe or a panel that was fitted on the first."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import issparse

from relief_core.evidence.cross_validator import (
    NOTHING,
    CVOptions,
    Method,
    TestSet,
    choose_on,
    read,
)
from relief_core.evidence.diagnostics import Diagnostics
from relief_core.evidence.held_out import Amounts, HeldOut, HeldOutFold, has_amounts_beyond_design
from relief_core.prediction.calculator import Calculator
from relief_core.prediction.doubts import find_doubts
from relief_core.prediction.measures import Estimate, measure, reported, widen_to_exact
from relief_core.prediction.thresholds import positive_class
from relief_core.reading.dataset import Dataset
from relief_core.runtime.errors import DataError
from relief_core.runtime.summary import Summarised, Summary
from relief_core.runtime.wording import counted, rounded
from relief_core.samples.adjustment import Basis, regress
from relief_core.samples.encoding import UNSEEN
from relief_core.samples.inputs import (
    check_same_order,
    covariate_frame,
    encode_covariates,
    group_codes,
)
from relief_core.samples.samples import Samples
from relief_core.samples.study import Study
from relief_core.samples.targets import Target
from relief_core.samples.targets.measures import Predictions
from relief_core.samples.truth import Truth

N_BOOTSTRAPS = 500  # about a dozen resamples lie beyond each end of a 95% interval


@dataclass(frozen=True, repr=False)
class IndependentTest(Summarised):
    scoring: str
    measures: pd.DataFrame  # by measure: score, and its interval from low to high
    features: list[str]
    baseline: float
    repeated: np.ndarray  # the positions of the test rows that are also in the first table
    held_out: HeldOut
    notes: list[str]  # on whatever in the test table makes the score doubtful

    def summary(self) -> Summary:
        label = self.held_out.target.measures[self.scoring].label
        text = (
            f"{label} {rounded(self.score)} on the test table, with "
            f"{counted(len(self.features), 'feature')}. With none it is {rounded(self.baseline)}."
        )
        if len(self.repeated):
            text += f"\nThe first table also holds {counted(len(self.repeated), 'test row')}."
        return Summary("\n".join([text, *self.notes]), self.measures)

    @property
    def score(self) -> float:
        return float(self.measures.loc[self.scoring, "score"])


class _SecondTable(NamedTuple):
    X: Any
    covariates: Any
    target: Target
    units: np.ndarray  # each row's group, or else the row itself

    @classmethod
    def of(cls, first: Samples, X: Any, y: Any, covariates: Any = None) -> "_SecondTable":
        groups = weights = None
        if isinstance(X, Study):
            covariates = X.covariates if covariates is None else covariates
            weights = X.sampling_weights
            groups = X.groups
            X, y = X.X, X.y
        if X is None or y is None:
            raise DataError("Pass the test table too: a Dataset, or X_test and y_test.")
        check_same_order(X, y, "y_test")
        if not isinstance(X, pd.DataFrame) or first.encoding.headers is None:
            X = X.toarray() if issparse(X) else np.asarray(X)
        target = first.target.encode_like(y).sampled(weights)
        if len(target.values) != len(X):
            raise DataError(f"X_test has {len(X)} rows but y_test has {len(target.values)}.")
        units = np.arange(len(X)) if groups is None else group_codes(groups, len(X))
        return cls(X, covariates, target, units)


def as_test_set(first: Samples, test: Any) -> TestSet:
    """Encode a `Dataset`, or a pair of X and y, as the first table. It must have every feature."""
    X, y = test if isinstance(test, tuple) else (test, None)
    X, given, target, units = _SecondTable.of(first, X, y)
    values = first.encoding.apply(X, np.arange(first.n_features), "feature")
    values[first.nominal & (values == UNSEEN)] = np.nan
    covariates = first.covariates
    if covariates is not None:
        encoding = covariates.encoding
        frame = covariate_frame(X if given is None else given)
        every = np.arange(encoding.n_features)
        covariates = covariates._replace(values=encoding.apply(frame, every, "covariate"))
    samples = Samples(values, first.nominal, first.encoding, target, units, covariates)
    samples.lineage.follow(
        first.lineage, (values, target.values, units, covariates and covariates.values)
    )
    return TestSet(samples, _truth(first, target, X, given, units))


def validate_on(
    recipe: Method,
    X: Any,
    y: Any = None,
    X_test: Any = None,
    y_test: Any = None,
    *,
    groups: Any = None,
    covariates: Any = None,
    test_covariates: Any = None,
    **cv_options: Any,
) -> IndependentTest:
    """Fit on one table, and score on another. Features are matched by name.

    Parameters
    ----------
    recipe : Recipe or Panel
    X, y, X_test, y_test : two Datasets, or the features and the target of each table
    groups, covariates, test_covariates : array-like, default=None
        A Dataset brings its own. The groups of a test Dataset widen the interval.
    **cv_options
        `model`, `n_neighbors` and `scoring`, as in `validate`.

    Examples
    --------
    >>> wine = load_example("wine")
    >>> validate_on(Recipe(), wine.X[::2], wine.y[::2], wine.X[1::2], wine.y[1::2]).score > 0.9
    True
    """
    if isinstance(X, Study | Samples) and y is not None:
        # A Dataset holds its own y, so the later arguments have come one place early.
        y, X_test, y_test = None, y, X_test
    samples = read(recipe, X, y, groups, covariates)
    options = CVOptions(**cv_options)
    stated_units = [each.units if isinstance(each, Dataset) else {} for each in (X, X_test)]
    X_test, test_covariates, target, units = _SecondTable.of(
        samples, X_test, y_test, test_covariates
    )
    scoring = options.scoring_for(samples.target)
    chosen = choose_on(recipe, samples, options.model_for(samples.target))
    calculator = Calculator.fit(samples, recipe.prepare(samples), chosen.features, chosen.model)
    new = calculator.read(X_test, test_covariates)
    predictions = calculator.beyond_design(new)
    notes = [doubt.note for doubt in find_doubts(calculator, new, *stated_units)]
    baseline = chosen.model.fit(samples, NOTHING).predict(np.empty((len(X_test), 0)), target)
    rows = np.arange(len(X_test))
    truth = _truth(samples, target, X_test, test_covariates, units)
    if not truth.can_be_scored:
        notes.append("The covariates give the target away in the test table, so it has no score.")
    amounts = None
    if has_amounts_beyond_design(samples):
        alone = Calculator.fit(samples, recipe.prepare(samples), NOTHING, chosen.model)
        by_design = alone.predict(new._replace(values=new.values[:, :0]))
        amounts = Amounts(target, calculator.predict(new), by_design)
    fold = HeldOutFold(rows, truth, predictions, amounts=amounts)
    held_out = HeldOut.of(truth, target, [fold])
    compared = fold.compared(reported(target, scoring))
    estimates = [_bootstrapped(*each, units) for each in compared.values()]
    measures = pd.DataFrame(estimates, index=list(compared), dtype=float)
    positive = positive_class(samples.target, getattr(recipe, "positive", None))
    if positive is not None and truth.can_be_scored:
        rates = Diagnostics.of(held_out, positive, units).rates.iloc[:2][measures.columns]
        measures = pd.concat([measures, rates.rename(str.lower)])
    return IndependentTest(
        scoring=scoring,
        measures=measures,
        features=calculator.names.tolist(),
        baseline=float(measure(scoring, truth, baseline)),
        repeated=_repeated(samples, X_test),
        held_out=held_out,
        notes=notes,
    )


def _truth(samples: Samples, target: Target, X_test: Any, given: Any, units: np.ndarray) -> Truth:
    """Adjust the test table's target for its own covariates, as it may have other batches.

    Predictions are for the first table's mean covariates. A continuous target is therefore first
    shifted to those, or an older cohort would seem to be predicted badly.
    """
    if samples.covariates is None or (given is None and not isinstance(X_test, pd.DataFrame)):
        return Truth.of(target)
    values, encoding = samples.covariates
    frame = covariate_frame(X_test if given is None else given)
    basis = Basis.fit(samples.covariates)
    every = np.arange(encoding.n_features)
    slopes = regress(basis.of(values), samples.target.matrix)
    shift = basis.of(encoding.apply(frame, every, "covariate")).mean(axis=0) @ slopes
    own = encode_covariates(encoding.matched(frame, NOTHING), len(frame))
    return Truth.of(target.shifted(-shift), own, units)


def _bootstrapped(name: str, truth: Truth, predictions: Predictions, units: np.ndarray) -> Estimate:
    """The bootstrap draws whole groups."""
    rng = np.random.default_rng(0)
    rows = np.arange(len(units))
    n_units = units.max() + 1
    scores = []
    for _ in range(N_BOOTSTRAPS):
        times_drawn = np.bincount(rng.integers(n_units, size=n_units), minlength=len(rows))
        drawn = rows.repeat(times_drawn[units])
        drawn_predictions = Predictions(predictions.values[drawn], predictions.confidence[drawn])
        scores.append(float(measure(name, truth.take(drawn), drawn_predictions)))
    ends = pd.Series(scores).quantile([0.025, 0.975])
    return widen_to_exact(Estimate(measure(name, truth, predictions), *ends), name, truth, units)


def _repeated(samples: Samples, X_test: Any) -> np.ndarray:
    """Find the test rows that equal a training row in every column that both tables have."""
    new = samples.encoding.apply(X_test, NOTHING)
    shared = np.flatnonzero(~np.isnan(new).all(axis=0))
    # Rows are compared as bytes, so -0 becomes 0 and every NaN the same value.
    known = {row.tobytes() for row in np.nan_to_num(samples.columns(shared) + 0.0, nan=np.inf)}
    rows = np.nan_to_num(np.ascontiguousarray(new[:, shared]) + 0.0, nan=np.inf)
    return np.flatnonzero([row.tobytes() in known for row in rows])
