"""What every model must do."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from relief_core.prediction.calibration import Calibration
from relief_core.runtime.progress import steps
from relief_core.samples.samples import Samples
from relief_core.samples.targets import Target
from relief_core.samples.targets.measures import Predictions


class Options(NamedTuple):
    """What a model may be told besides its data."""

    n_neighbors: int | None = None  # None suits the training rows
    balanced: bool = False  # every class counts equally in the calls
    estimator: Any = None  # the user's own
    tuned: bool = False  # a penalty is chosen from the data
    train: Samples | None = None  # the rows as a table, whose folds keep groups whole
    previous: Any = None  # on a path, the fit to fewer columns, from which the next may start


class Model(ABC):
    """A fitted model. It is a dataclass, whose fields are its form in a saved panel."""

    name: ClassVar[str]  # the value of `model=`; models for different targets may share one
    in_panels: ClassVar[bool] = False  # then its fields must be numbers and arrays
    depends_on_column_order: ClassVar[bool] = False  # as one that draws columns at random does
    has_quick_path: ClassVar[bool] = False  # then a curve gets more points
    follows_prevalence: ClassVar[bool] = True  # its probabilities reflect the training rows' shares

    @classmethod
    def suits(cls, target: Target) -> bool:
        return True

    @classmethod
    @abstractmethod
    def label(cls, target: Target, options: Options | None = None) -> str:
        """Name the model. With `options`, name it as it is fitted to this target."""

    @classmethod
    @abstractmethod
    def fit(cls, X: np.ndarray, target: Target, options: Options) -> Self:
        """`X` is standardised and has no gaps."""

    @abstractmethod
    def predict_scores(self, X: np.ndarray) -> np.ndarray:
        """Return the expected `Target.matrix`: probabilities, or the predicted amounts."""

    def predict(self, X: np.ndarray, target: Target, class_weights: np.ndarray) -> Predictions:
        scores = self.predict_scores(X)
        return Predictions(target.calls(scores * class_weights), scores)

    @classmethod
    def path(
        cls,
        X: np.ndarray,
        target: Target,
        options: Options,
        new: np.ndarray,
        stops: np.ndarray,
        class_weights: np.ndarray,
    ) -> Predictions:
        """Predict the new rows by the columns up to each stop."""
        each = []
        for stop in steps(stops):
            fitted = cls.fit(X[:, :stop], target, options)
            options = options._replace(previous=fitted)
            each.append(fitted.predict(new[:, :stop], target, class_weights))
        return Predictions(*map(np.array, zip(*each, strict=True)))

    @classmethod
    def floors(cls, target: Target, options: Options) -> np.ndarray:
        """Return what is added to the probabilities of classes before they are calibrated."""
        return np.full(target.n_outputs, 1e-300)

    def absorbing(self, calibration: Calibration, X: np.ndarray, target: Target) -> Self | None:
        """Return the model with a calibration built in, if it can hold one."""
        return None

    def importances(self, n_columns: int) -> np.ndarray:
        """Return how much the prediction rests on each standardised column."""
        return np.ones(n_columns)

    def is_whole(self, n_columns: int, n_outputs: int) -> bool:
        """Whether a stored model has the shapes that compiled loops will trust."""
        return True
