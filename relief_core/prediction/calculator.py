"""Some features with a fitted model: all that it takes to predict new samples."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from relief_core.prediction.predictor import ModelChoice, Predictor
from relief_core.runtime.errors import DataError
from relief_core.runtime.wording import counted, listed
from relief_core.samples.encoding import UNSEEN, Encoding
from relief_core.samples.samples import Samples
from relief_core.samples.study import Study
from relief_core.samples.targets import Target
from relief_core.samples.targets.measures import Predictions
from relief_core.selection.new_rows import Preprocessor
from relief_core.selection.preparation import Prepared, Steps

TOO_LITTLE = 0.5  # a sample that lacks this much of what the model rests on gets no call
_ENOUGH_ROWS = 5  # for their spread to say something
# Signs of other units, in standard deviations of the training rows. They are rules of thumb, set
# wide so that a cohort which is merely different is not flagged.
_SHIFTED = 4.0  # the new rows' median
_SQUEEZED = 0.1  # their spread
_STRETCHED = 10.0  # their spread, or a single value


@dataclass(frozen=True, eq=False)
class Calculator:
    """Its inputs are the features, and then any others that their preparation needs."""

    intake: Preprocessor
    predictor: Predictor
    target: Target  # without any rows
    positions: np.ndarray  # of the inputs in the training table
    table_width: int

    @classmethod
    def fit(
        cls, samples: Samples, prepared: Prepared, features: np.ndarray, model: ModelChoice
    ) -> "Calculator":
        inputs = prepared.steps.inputs(features) if len(features) else features
        intake = Preprocessor(
            samples.encoding, prepared.steps if len(features) else Steps(prepared.steps.numeric)
        )
        predictor = model.fit(prepared.samples.select(features), np.arange(len(features)))
        target = samples.target.take(features[:0])
        return cls(intake.select(inputs), predictor, target, inputs, samples.n_features)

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

    def predict(self, X: Any, covariates: Any = None) -> tuple[Predictions, list[str]]:
        """Return the predictions, and notes on whatever in `X` makes them doubtful."""
        if not isinstance(X, pd.DataFrame | Study) and np.shape(X)[1:] == (self.table_width,):
            X = X[:, self.positions]
        values, design = self.intake.encode(X, covariates, self.features)
        prepared = self._prepared(values, design)
        notes = [*self._notes_on_gaps(values), *self.intake.unseen(X, covariates, self.features)]
        return self.predictor.predict(prepared, self.target), [
            *notes,
            *self._notes_on_scale(prepared),
        ]

    @property
    def importances(self) -> np.ndarray:
        """The share of the prediction that rests on each feature."""
        matrix = self.predictor.matrix
        model = self.predictor.model
        variances = np.where(np.isnan(matrix.levels), 1, matrix.means * (1 - matrix.means))
        own = matrix.by_feature(model.importances(len(variances)) * variances.clip(0.01), np.add)
        return own / own.sum() if own.any() else np.full(len(own), 1 / len(own))

    def doubts(self, X: pd.DataFrame) -> tuple[dict[str, pd.DataFrame], np.ndarray]:
        """Mark the doubtful cells by what is wrong, and the rows with too little to go on."""
        values, design = self.intake.encode(X, None, self.features)
        own = pd.DataFrame(values[:, self.features], X.index, self.names)
        unknown = (own == UNSEEN) & self.intake.encoding.nominal[self.features]
        doubts = {"blank": own.isna(), "unknown category": unknown}
        doubts["far from the training values"] = self.far_values(X)
        if design is not None:
            known = self.encodings[1]
            design = pd.DataFrame(design, X.index, known.names)
            doubts["not adjusted, as blank"] = design.isna()
            is_unseen = (design == UNSEEN) & known.nominal
            doubts["may be shifted, as training did not see this"] = is_unseen
        share_lacking = (own.isna() | unknown).to_numpy() @ self.importances
        return doubts, share_lacking >= TOO_LITTLE - 1e-9

    def _prepared(self, values: np.ndarray, design: np.ndarray | None) -> np.ndarray:
        """A category that training did not see counts as a blank."""
        prepared = self.intake.steps.apply(values, design)
        nominal = self.intake.encoding.nominal
        nominal[list(self.intake.steps.target_codes)] = False
        return np.where(nominal & (values == UNSEEN), np.nan, prepared)

    def far_values(self, X: pd.DataFrame) -> pd.DataFrame:
        """Return whether each value of the numeric features is far beyond those in training."""
        prepared = self.intake.steps.apply(*self.intake.encode(X, None, self.features))
        z, names = self._standardised(prepared)
        return pd.DataFrame(np.abs(z) > _STRETCHED, X.index, names)

    def _standardised(self, prepared: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        matrix = self.predictor.matrix
        numeric = np.isnan(matrix.levels)
        return matrix.of(prepared)[:, numeric], self.names[matrix.sources[numeric]]

    def _notes_on_gaps(self, values: np.ndarray) -> list[str]:
        gaps = np.isnan(values[:, self.features])
        if len(values) >= 2 * _ENOUGH_ROWS and gaps.all(axis=0).any():
            blank = self.names[gaps.all(axis=0)]
            raise DataError(f"The model needs {listed(blank)}, which is blank in every new sample.")
        if not gaps.any():
            return []
        return [
            f"{counted(gaps.any(axis=1).sum(), 'sample')} had a blank in "
            f"{listed(self.names[gaps.any(axis=0)])}, which was taken as average."
        ]

    def _notes_on_scale(self, prepared: np.ndarray) -> list[str]:
        z, names = self._standardised(prepared)
        shifted = odd = np.abs(np.median(z, axis=0)) > _SHIFTED
        if len(z) >= _ENOUGH_ROWS:
            odd = shifted | (z.std(axis=0) < _SQUEEZED) | (z.std(axis=0) > _STRETCHED)
        # A minority of odd features may only mean that the new rows are all of one class. Then
        # only a shift counts, and only if enough rows show it.
        if 2 * odd.sum() < len(odd):
            odd = shifted & (len(z) >= _ENOUGH_ROWS)
        if not odd.any():
            return _notes_on_far_values(z, names)
        return [
            f"The values of {listed(names[odd])} are on another scale than in training, as after a "
            "log or in other units. These predictions cannot be trusted until the scales match."
        ]


def _notes_on_far_values(z: np.ndarray, names: np.ndarray) -> list[str]:
    far = np.abs(z) > _STRETCHED
    if not far.any():
        return []
    return [
        f"{counted(far.any(axis=1).sum(), 'sample')} had a value of "
        f"{listed(names[far.any(axis=0)])} far beyond those in training. If it is a typo, or a "
        "code for a missing value, correct it or leave it blank."
    ]
