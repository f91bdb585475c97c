"""Some features with a fitted model: all that it takes to predict new samples."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from relief_core.prediction.predictor import ModelChoice, Predictor
from relief_core.prediction.ranges import Ranges
from relief_core.runtime.errors import DataError
from relief_core.runtime.wording import listed
from relief_core.samples.adjustment import regress
from relief_core.samples.encoding import UNSEEN, Encoding
from relief_core.samples.samples import Samples
from relief_core.samples.study import Study
from relief_core.samples.targets import Target
from relief_core.samples.targets.continuous import Continuous
from relief_core.samples.targets.measures import Predictions
from relief_core.selection.new_rows import Preprocessor
from relief_core.selection.preparation import Prepared, Steps

TOO_LITTLE = 0.5 - 1e-9  # a sample that lacks half of what the model rests on gets no call
_MANY_ROWS = 10  # a column that is blank in so many was not measured


class NewRows(NamedTuple):
    """Encoded as the training rows were."""

    values: np.ndarray  # of the inputs
    covariates: np.ndarray  # no columns, unless the features are adjusted
    unseen: dict[str, list[object]]  # by column, the categories that training did not have


@dataclass(frozen=True, eq=False)
class Calculator:
    """Its inputs are the features, and then any others that their preparation needs."""

    intake: Preprocessor
    predictor: Predictor
    target: Target  # without any rows
    positions: np.ndarray  # of the inputs in the training table
    table_width: int
    ranges: Ranges  # of the features, and then of the covariates
    effects: np.ndarray | None = None  # of the covariates' terms on a predicted amount

    @classmethod
    def fit(
        cls, samples: Samples, prepared: Prepared, features: np.ndarray, model: ModelChoice
    ) -> "Calculator":
        steps = prepared.steps
        if not len(features):
            steps = Steps(steps.numeric, adjustment=steps.adjustment)
        inputs = steps.inputs(features)
        intake = Preprocessor(samples.encoding, steps).select(inputs)
        predictor = model.fit(prepared.samples.select(features), np.arange(len(features)))
        rows = _rows_of(samples, inputs, steps)
        is_numeric, is_logged = kinds_of_columns(intake, len(features))
        measured = _measured(intake, rows, len(features))
        ranges = Ranges.of(np.where(is_numeric, measured, np.nan), is_logged)
        effects = None
        if steps.adjustment is not None and isinstance(samples.target, Continuous):
            effects = regress(steps.adjustment.basis.of(rows.covariates), samples.target.matrix)
        target = samples.target.take(features[:0])
        return cls(intake, predictor, target, inputs, samples.n_features, ranges, effects)

    @property
    def features(self) -> np.ndarray:
        """Their places among the inputs."""
        return np.arange(len(self.predictor.matrix.starts))

    @property
    def names(self) -> np.ndarray:
        return self.intake.encoding.names[self.features]

    @property
    def encodings(self) -> list[Encoding]:
        """Those of the inputs and of the covariates, if there are any."""
        adjustment = self.intake.steps.adjustment
        return [self.intake.encoding, *([adjustment.basis.encoding] if adjustment else [])]

    @property
    def columns(self) -> list[str]:
        """Every column that a table of new samples needs."""
        return [name for each in self.encodings for name in each.names]

    @property
    def checked_columns(self) -> list[str]:
        """The features and the covariates, which `ranges` describes."""
        return [*self.names, *self.columns[len(self.positions) :]]

    @property
    def importances(self) -> np.ndarray:
        """The share of the prediction that rests on each feature."""
        if not len(self.features):
            return np.empty(0)
        matrix = self.predictor.matrix
        model = self.predictor.model
        variances = np.where(np.isnan(matrix.levels), 1, matrix.means * (1 - matrix.means))
        own = matrix.by_feature(model.importances(len(variances)) * variances.clip(0.01), np.add)
        return own / own.sum() if own.any() else np.full(len(own), 1 / len(own))

    def read(self, X: Any, covariates: Any = None) -> NewRows:
        if not isinstance(X, pd.DataFrame | Study) and np.shape(X)[1:] == (self.table_width,):
            X = X[:, self.positions]
        values, design = self.intake.encode(X, covariates, self.features)
        is_blank = np.isnan(values[:, self.features]).all(axis=0)
        if len(values) >= _MANY_ROWS and is_blank @ self.importances >= TOO_LITTLE:
            blank = listed(self.names[is_blank])
            raise DataError(f"The model needs {blank}, which is blank in every new sample.")
        unseen = self.intake.unseen(X, covariates, self.features)
        return NewRows(values, values[:, :0] if design is None else design, unseen)

    def take(self, held_out: Samples) -> NewRows:
        """Read rows that were held out of the same table."""
        return _rows_of(held_out, self.positions, self.intake.steps)

    def predict(self, rows: NewRows) -> Predictions:
        """An amount includes the effect of the covariates, which is never extrapolated."""
        adjustment = self.intake.steps.adjustment
        if self.effects is None or adjustment is None:
            return self.beyond_design(rows)
        rows = self.within_range(rows)
        effect = adjustment.basis.of(rows.covariates) @ self.effects
        return Predictions(*(part + effect for part in self.beyond_design(rows)))

    def beyond_design(self, rows: NewRows) -> Predictions:
        """Predict as for average covariates. An unknown category counts as a blank."""
        prepared = self.intake.steps.apply(rows.values, rows.covariates)
        nominal = self.intake.encoding.nominal
        nominal[list(self.intake.steps.target_codes)] = False
        prepared = np.where(nominal & (rows.values == UNSEEN), np.nan, prepared)
        return self.predictor.predict(prepared, self.target)

    def within_range(self, rows: NewRows) -> NewRows:
        """Hold each numeric covariate within its training values."""
        low, high = self.ranges.seen[:, len(self.features) :]
        raised = np.where(rows.covariates < low, low, rows.covariates)
        return rows._replace(covariates=np.where(raised > high, high, raised))

    def measured(self, rows: NewRows) -> pd.DataFrame:
        values = _measured(self.intake, rows, len(self.features))
        return pd.DataFrame(values, columns=self.checked_columns)

    def is_unseen(self, rows: NewRows) -> pd.DataFrame:
        return (self.measured(rows) == UNSEEN) & np.isin(self.checked_columns, list(rows.unseen))

    def has_too_little(self, rows: NewRows) -> np.ndarray:
        lacks = (self.measured(rows).isna() | self.is_unseen(rows)).to_numpy()[:, self.features]
        return lacks @ self.importances >= TOO_LITTLE


def kinds_of_columns(intake: Preprocessor, n_features: int) -> tuple[np.ndarray, np.ndarray]:
    """Mark, among the features and then the covariates, the numeric ones and the logged ones."""
    steps = intake.steps
    numeric = steps.numeric[:n_features]
    others = ~steps.adjustment.basis.encoding.nominal if steps.adjustment else numeric[:0]
    return np.append(numeric, others), np.append(numeric & steps.log, np.zeros_like(others))


def _rows_of(samples: Samples, inputs: np.ndarray, steps: Steps) -> NewRows:
    values = samples.columns(inputs)
    if steps.adjustment is None or samples.covariates is None:
        return NewRows(values, values[:, :0], {})
    return NewRows(values, samples.covariates.values, {})


def _measured(intake: Preprocessor, rows: NewRows, n_features: int) -> np.ndarray:
    """Return the features and the covariates as given, except that samples are normalised."""
    values = Steps(intake.steps.numeric, intake.steps.normaliser).apply(rows.values)
    return np.hstack([values[:, :n_features], rows.covariates])
