"""The score on a second table, of a recipe or a panel that was fitted on the first."""

from dataclasses import dataclass, replace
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
from relief_core.prediction.measures import (
    Estimate,
    estimate,
    jackknifed,
    measure,
    reported,
    widen_to_exact,
)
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
from relief_core.samples.resampling import blocks
from relief_core.samples.samples import Samples
from relief_core.samples.study import Study
from relief_core.samples.targets.measures import Predictions
from relief_core.samples.truth import Truth, truth_of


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
    covariates: Any  # as given; None if they are among the columns of `X`
    samples: Samples  # a column that `X` lacks is blank, and the covariates are left out

    @classmethod
    def of(cls, first: Samples, X: Any, y: Any, covariates: Any = None) -> "_SecondTable":
        groups = weights = order = None
        if isinstance(X, Study):
            covariates = X.covariates if covariates is None else covariates
            weights = X.sampling_weights
            groups = X.groups
            order = None if X.order is None else X.order.to_numpy(float)
            X, y = X.X, X.y
        if X is None or y is None:
            raise DataError("Pass the test table too: a Dataset, or X_test and y_test.")
        check_same_order(X, y, "y_test")
        if not isinstance(X, pd.DataFrame) or first.encoding.headers is None:
            X = X.toarray() if issparse(X) else np.asarray(X)
        target = first.target.encode_like(y).sampled(weights)
        if len(target.values) != len(X):
            raise DataError(f"X_test has {len(X)} rows but y_test has {len(target.values)}.")
        codes = None if groups is None else group_codes(groups, len(X))
        values = first.encoding.apply(X, NOTHING)
        samples = Samples(values, first.nominal, first.encoding, target, codes, order=order)
        return cls(X, covariates, samples)

    def design(self, first: Samples) -> np.ndarray:
        """Encode the covariates as those of the first table."""
        assert first.covariates is not None
        encoding = first.covariates.encoding
        return encoding.apply(self._frame, np.arange(encoding.n_features), "covariate")

    def truth(self, first: Samples) -> Truth:
        """Score beyond the test table's own design, as it may have other batches.

        Predictions are for the first table's mean covariates. A continuous target is therefore
        first shifted to those, or an older cohort would seem to be predicted badly.
        """
        if first.covariates is None:
            return truth_of(self.samples)
        basis = Basis.fit(first.covariates)
        slopes = regress(basis.of(first.covariates.values), first.target.matrix)
        shift = basis.of(self.design(first)).mean(axis=0) @ slopes
        columns = first.covariates.encoding.matched(self._frame, NOTHING)
        own = encode_covariates(columns, len(columns))
        target = self.samples.target.shifted(-shift)
        return truth_of(replace(self.samples, target=target, covariates=own))

    @property
    def _frame(self) -> pd.DataFrame:
        return covariate_frame(self.X if self.covariates is None else self.covariates)


def as_test_set(first: Samples, test: Any) -> TestSet:
    """Encode a `Dataset`, or a pair of X and y, as the first table. It must have every feature."""
    X, y = test if isinstance(test, tuple) else (test, None)
    second = _SecondTable.of(first, X, y)
    values = first.encoding.apply(second.X, np.arange(first.n_features), "feature")
    values[first.nominal & (values == UNSEEN)] = np.nan
    covariates = first.covariates and first.covariates._replace(values=second.design(first))
    samples = replace(second.samples, values=values, covariates=covariates)
    design = samples.groups, samples.order, covariates and covariates.values
    samples.lineage.follow(first.lineage, (values, samples.target.values, design))
    return TestSet(samples, second.truth(first))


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
    second = _SecondTable.of(samples, X_test, y_test, test_covariates)
    tested = second.samples
    target = tested.target
    scoring = options.scoring_for(samples.target)
    chosen = choose_on(recipe, samples, options.model_for(samples.target))
    calculator = Calculator.fit(samples, recipe.prepare(samples), chosen.features, chosen.model)
    new = calculator.read(second.X, second.covariates)
    predictions = calculator.beyond_design(new)
    notes = [doubt.note for doubt in find_doubts(calculator, new, *stated_units)]
    baseline = chosen.model.fit(samples, NOTHING).predict(np.empty((tested.n_rows, 0)), target)
    truth = second.truth(samples)
    if not truth.can_be_scored:
        notes.append("The covariates give the target away in the test table, so it has no score.")
    amounts = None
    if has_amounts_beyond_design(samples):
        alone = Calculator.fit(samples, recipe.prepare(samples), NOTHING, chosen.model)
        by_design = alone.predict(new._replace(values=new.values[:, :0]))
        amounts = Amounts(target, calculator.predict(new), by_design)
    fold = HeldOutFold(np.arange(tested.n_rows), truth, predictions, amounts=amounts)
    held_out = HeldOut.of(truth, target, [fold])
    compared = fold.compared(reported(target, scoring))
    estimates = [_with_interval(*each, tested) for each in compared.values()]
    measures = pd.DataFrame(estimates, index=list(compared), dtype=float)
    positive = positive_class(samples.target, getattr(recipe, "positive", None))
    if positive is not None and truth.can_be_scored:
        rates = Diagnostics.of(held_out, positive, tested.units).rates.iloc[:2][measures.columns]
        measures = pd.concat([measures, rates.rename(str.lower)])
    return IndependentTest(
        scoring=scoring,
        measures=measures,
        features=calculator.names.tolist(),
        baseline=float(measure(scoring, truth, baseline)),
        repeated=_repeated(samples, tested.values),
        held_out=held_out,
        notes=notes,
    )


def _with_interval(name: str, truth: Truth, predictions: Predictions, rows: Samples) -> Estimate:
    scores = jackknifed(name, truth, predictions, blocks(rows))
    plain = estimate(scores, [])._replace(score=measure(name, truth, predictions))
    return widen_to_exact(plain, name, truth, rows.units)


def _repeated(samples: Samples, new: np.ndarray) -> np.ndarray:
    """Find the test rows that equal a training row in every column that both tables have."""
    shared = np.flatnonzero(~np.isnan(new).all(axis=0))
    # Rows are compared as bytes, so -0 becomes 0 and every NaN the same value.
    known = {row.tobytes() for row in np.nan_to_num(samples.columns(shared) + 0.0, nan=np.inf)}
    rows = np.nan_to_num(np.ascontiguousarray(new[:, shared]) + 0.0, nan=np.inf)
    return np.flatnonzero([row.tobytes() in known for row in rows])
