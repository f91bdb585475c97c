"""A short list of features, with a model that predicts from them."""

import warnings
from dataclasses import dataclass
from numbers import Real
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
import pandas as pd
from scipy.sparse import issparse
from sklearn.utils import ClassifierTags, RegressorTags, Tags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from relief_core.base import COUNT, Learner
from relief_core.prediction import panel_file
from relief_core.prediction.calculator import Calculator
from relief_core.prediction.margin_search import DEPTH, search_order
from relief_core.prediction.measures import measure
from relief_core.prediction.planning import (
    SIZES,
    candidate_models,
    panel_models,
    simplest_good,
    try_models,
)
from relief_core.prediction.predictor import ModelChoice
from relief_core.prediction.thresholds import RULES, positive_class, threshold_by
from relief_core.reading.formats.sheet import Source
from relief_core.runtime.cache import cached
from relief_core.runtime.errors import DataError
from relief_core.runtime.private_imports import Interval, StrOptions
from relief_core.runtime.progress import uncounted
from relief_core.samples.samples import Samples
from relief_core.samples.study import Study
from relief_core.samples.targets import KINDS
from relief_core.samples.targets.measures import Predictions
from relief_core.samples.truth import Truth
from relief_core.selection.preparation import Prepared
from relief_core.selection.recipe import Recipe


class Plan(NamedTuple):
    features: np.ndarray  # in the order chosen
    model: ModelChoice


def _gives_probabilities(panel: "Panel") -> bool:
    return panel.task_read is None or KINDS[panel.task_read].has_classes


@dataclass(repr=False, eq=False)
class Panel(Learner):
    """A recipe, a forward search among its features, and a model, as a scikit-learn predictor.

    Parameters
    ----------
    recipe : Recipe, default=None
        Its final list is what the search draws on. None is `Recipe()`.
    size : int, default=None
        None chooses up to 30 features by an inner cross-validation.
    model : {"auto", "knn", "logistic"}, default="auto"
        "logistic" is ridge regression for a continuous target. "auto" chooses along with the size.
    positive : class name, default=None
        Of two classes, the one to detect. None takes the one that is not named like a control.
    threshold : {"auto", "youden", "sensitive", "specific"} or float, default="auto"
        The probability above which the positive class is called. "auto" is 0.5, or that class's
        share if the classes are imbalanced. The others are chosen on inner folds: the highest
        sensitivity + specificity, or at least 90% of the one that they name.
    task : {"classes", "continuous"}, default=None
        None leaves that to the data. Set it where scikit-learn must know before the fit, as it
        must to stratify its own folds.

    Attributes
    ----------
    features_ : list of str
        The panel, in the order chosen. New samples need only these columns.
    model_ : str
        "knn" or "logistic".
    classes_ : ndarray
    positive_, threshold_ : for two classes

    Examples
    --------
    >>> wine = load_example("wine")
    >>> panel = Panel(size=3).fit(wine)
    >>> panel.predict(wine.X[panel.features_])[:2].tolist()
    ['class_0', 'class_0']
    """

    recipe: Recipe | None = None
    size: int | None = None
    model: str = "auto"
    positive: Any = None
    threshold: str | float = "auto"
    task: str | None = None

    _parameter_constraints: ClassVar = {
        "recipe": [Recipe, None],
        "size": [COUNT, None],
        "model": [str],
        "positive": [str, Real, "boolean", None],
        "threshold": [StrOptions(set(RULES)), Interval(Real, 0, 1, closed="neither")],
        "task": [str, None],
    }

    def fit(self, X: Any, y: Any = None, groups: Any = None, covariates: Any = None) -> Self:
        """Choose the panel and fit its model, on a `Dataset` or on `X` with the target `y`."""
        if isinstance(y, np.ndarray) and y.shape[1:] == (1,):
            y = column_or_1d(y, warn=True)
        return self.fit_samples(self._read_to_fit(X, y, groups, covariates))

    def fit_samples(self, samples: Samples) -> Self:
        features, model = self.plan(samples)
        if not len(features):
            raise DataError("No feature varies, so there is no panel to make.")
        calculator = Calculator.fit(samples, self.prepare(samples), features, model)
        return self._set_fitted(calculator, positive_class(samples.target, self.positive))

    def predict(self, X: Any, covariates: Any = None) -> np.ndarray:
        """Return each sample's class, or its value. Doubts about `X` come as warnings."""
        predicted = self._predictions(X, covariates).values
        return self.calculator_.target.decode(predicted)

    @available_if(_gives_probabilities)
    def predict_proba(self, X: Any, covariates: Any = None) -> np.ndarray:
        """Return each sample's probability of each of `classes_`."""
        return self._predictions(X, covariates).confidence

    def score(self, X: Any, y: Any = None) -> float:
        """Return the accuracy, or R² for a continuous target."""
        predictions, target = self._predictions(X, None), self.calculator_.target
        known = target.encode_like(X.y if isinstance(X, Study) else y)
        return float(measure(next(iter(target.measures)), Truth.of(known), predictions))

    def to_json(self) -> bytes:
        """Return the fitted panel as data. A KNN panel holds its training samples' values."""
        check_is_fitted(self)
        return panel_file.encode(self.calculator_, self._positive)

    def save(self, path: str | Path) -> None:
        """Write `to_json` to a file, which `load_panel` reads."""
        Path(path).write_bytes(self.to_json())

    def set_params(self, **params: Any) -> Self:
        if any("__" in name for name in params):
            self.recipe = self.used_recipe
        return super().set_params(**params)

    @property
    def used_recipe(self) -> Recipe:
        return Recipe() if self.recipe is None else self.recipe

    @property
    def fixed_task(self) -> str | None:
        return self.task or self.used_recipe.fixed_task

    @property
    def task_read(self) -> str | None:
        """The kind of target, as far as it is known by now."""
        return self.calculator_.target.task if hasattr(self, "calculator_") else self.fixed_task

    def read(self, X: Any, y: Any = None, groups: Any = None, covariates: Any = None) -> Samples:
        if self.task not in (None, *KINDS):
            raise DataError(f"task must be one of {', '.join(KINDS)}.")
        samples = self.used_recipe.read(super().read(X, y, groups, covariates))
        if samples.target.n_columns is None:
            raise DataError("A panel predicts one target. Choose one of the labels.")
        if self.model not in ("auto", *(names := panel_models(samples.target))):
            raise DataError(f"For this target, model must be auto or one of {', '.join(names)}.")
        if self.task == "classes" and np.bincount(samples.target.values).max() < 2:
            raise DataError("No two samples share a class, so the target seems continuous.")
        return samples

    def prepare(self, samples: Samples) -> Prepared:
        return self.used_recipe.prepare(samples)

    def leading(self, samples: Samples, count: int) -> np.ndarray:
        """Return the features that the validation curve adds one by one."""
        return search_order(self.used_recipe, samples, self.depth).features[:count]

    @property
    def depth(self) -> int:
        return max(DEPTH, self.size or 0)

    @cached
    def plan(self, samples: Samples) -> Plan:
        """Decide the features and the model, from these samples alone."""
        recipe, target = self.used_recipe, samples.target
        models = [each for each in candidate_models(target) if self.model in ("auto", each.name)]
        with uncounted():
            order, n_eligible = search_order(recipe, samples, self.depth)
        most = min(len(order), self.size or n_eligible)
        sizes = np.unique(np.minimum([most] if self.size else SIZES, most))
        two = target.n_outputs == 2
        tunes = two and self.threshold in set(RULES) - {"auto"}
        model, size, threshold = models[0], sizes[-1], self.threshold
        if (len(models) * len(sizes) > 1 or tunes) and samples.can_be_folded:
            trials = try_models(recipe, samples, models, sizes, self.depth)
            best, place = simplest_good(trials)
            model, size, (_, rows, shares) = models[best], sizes[place], trials[best]
            if tunes:
                positive = positive_class(target, self.positive)
                truth = target.values[rows] == positive
                threshold = threshold_by(str(threshold), truth, shares[place, :, positive])
        if two and not isinstance(threshold, str):
            weights = (threshold, 1 - threshold)
            is_second = positive_class(target, self.positive)
            model = model._replace(class_weights=weights if is_second else weights[::-1])
        return Plan(order[:size], model)

    def _set_fitted(self, calculator: Calculator, positive: int | None) -> Self:
        self.calculator_, self._positive = calculator, positive
        self.features_ = calculator.names.tolist()
        self.model_ = calculator.predictor.model.name
        if calculator.target.has_classes:
            self.classes_ = pd.Series(calculator.target.names).to_numpy()
        if positive is not None:
            weights = calculator.predictor.class_weights
            self.positive_ = self.classes_[positive]
            self.threshold_ = float(weights[1 - positive] / weights.sum())
        return self

    def _predictions(self, X: Any, covariates: Any) -> Predictions:
        check_is_fitted(self)
        named = hasattr(self, "feature_names_in_") or not hasattr(self, "n_features_in_")
        if not isinstance(X, Study) and not (named and isinstance(X, pd.DataFrame)):
            X = self._as_array(X)
        predictions, notes = self.calculator_.predict(X, covariates)
        for note in notes:
            warnings.warn(note, stacklevel=3)
        return predictions

    def _as_array(self, X: Any) -> Any:
        """A frame with only the panel's columns is matched by name, and all else by position."""
        if isinstance(X, pd.DataFrame) and X.shape[1] != self.calculator_.table_width:
            return X
        checks = {"dtype": None, "ensure_all_finite": False, "accept_sparse": "csr"}
        array = validate_data(self, X, reset=False, **checks)
        return array.toarray() if issparse(array) else array

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        if not _gives_probabilities(self):
            tags.estimator_type, tags.regressor_tags = "regressor", RegressorTags()
        else:
            tags.estimator_type = "classifier" if self.task_read else None
            tags.classifier_tags = ClassifierTags()
        return tags


def load_panel(source: Any) -> Panel:
    """Read a panel that `Panel.save` or the dashboard wrote. The file is data, and runs nothing.

    Parameters
    ----------
    source : a path, bytes or an open file

    Examples
    --------
    >>> saved = Panel(size=3).fit(load_example("wine")).to_json()
    >>> len(load_panel(saved).features_)
    3
    """
    panel = Panel()._set_fitted(*panel_file.decode(Source.of(source).content))
    return panel.set_params(size=len(panel.features_), model=panel.model_, task=panel.task_read)
