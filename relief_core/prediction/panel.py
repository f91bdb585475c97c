"""A short list of features, with a model that predicts from them."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Real
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from scipy.sparse import issparse
from sklearn.metrics import accuracy_score, r2_score
from sklearn.utils import ClassifierTags, RegressorTags, Tags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from relief_core.base import COUNT, Learner
from relief_core.prediction import panel_file
from relief_core.prediction.calculator import Calculator
from relief_core.prediction.coefficients import coefficients
from relief_core.prediction.doubts import find_doubts
from relief_core.prediction.measures import measure
from relief_core.prediction.models import MODELS, key_of
from relief_core.prediction.models.cox import Cox
from relief_core.prediction.planning import (
    SIZES,
    InnerFolds,
    Plan,
    Winner,
    candidates,
    find_winner,
    panel_models,
)
from relief_core.prediction.pools import DEPTH
from relief_core.prediction.predictor import ModelChoice
from relief_core.prediction.provenance import Provenance
from relief_core.prediction.searches import FOR_SURVIVAL, Searches
from relief_core.prediction.thresholds import RULES, positive_class, threshold_by
from relief_core.reading.dataset import Dataset
from relief_core.reading.formats.sheet import Source
from relief_core.runtime.cache import cached
from relief_core.runtime.errors import DataError
from relief_core.runtime.private_imports import Interval, StrOptions
from relief_core.runtime.progress import uncounted
from relief_core.runtime.wording import listed
from relief_core.samples.encoding import places_among
from relief_core.samples.samples import Samples
from relief_core.samples.study import Study
from relief_core.samples.targets import KINDS, Target
from relief_core.samples.targets.classes import UnseenClasses
from relief_core.samples.targets.measures import Predictions
from relief_core.samples.truth import Truth
from relief_core.selection.preparation import Prepared
from relief_core.selection.recipe import Recipe


def _gives_probabilities(panel: "Panel") -> bool:
    return panel.task_read is None or KINDS[panel.task_read].has_classes


@dataclass(repr=False, eq=False)
class Panel(Learner):
    """A recipe, forward searches, and a calibrated model, as a scikit-learn predictor.

    Parameters
    ----------
    recipe : Recipe, default=None
        None is `Recipe()`. With a cut of your own, the searches draw on its list alone.
    size : int, default=None
        None takes the fewest, up to 30, that do about as well as the best size in inner folds.
    model : {"auto", "logistic", "ridge", "lda", "knn"}, default="auto"
        "auto" chooses along with the size. For a continuous target, "logistic" also means "ridge".
        A survival target always gets a ridge Cox model.
    positive : class name, default=None
        Of two classes, the one to detect. None takes the one that is not named like a control.
    threshold : {"auto", "youden", "sensitive", "specific"} or float, default="auto"
        The probability above which the positive class is called. "auto" is that class's share, so
        that the classes count equally. The others are chosen on inner folds: the highest
        sensitivity + specificity, or at least 90% of the one that they name.
    task : {"classes", "continuous", "survival"}, default=None
        None leaves that to the data. Set it where scikit-learn must know before the fit, as it
        must to stratify its own folds.
    always : list of names, default=None
        Features that are in the model whatever the searches find. `size` counts them too.

    Attributes
    ----------
    features_ : list of str
        The panel, in the order chosen. New samples need only these columns.
    model_ : str
        "logistic", "ridge", "lda", "knn" or "cox".
    search_ : str
        The search whose order won.
    coefficients_ : DataFrame
        For a linear model: its intercept and slopes, in the features' own units.
    provenance_ : Provenance
        The `target`'s name and the columns' `units`. A panel from the dashboard or a report also
        has its held-out `score` and its `warnings`.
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
    always: Sequence[str | int] | None = None

    _parameter_constraints: ClassVar = {
        "recipe": [Recipe, None],
        "size": [COUNT, None],
        "model": [str],
        "positive": [str, Real, "boolean", None],
        "threshold": [StrOptions(set(RULES)), Interval(Real, 0, 1, closed="neither")],
        "task": [str, None],
        "always": ["array-like", None],
    }

    def fit(self, X: Any, y: Any = None, groups: Any = None, covariates: Any = None) -> Self:
        """Choose the panel and fit its model, on a `Dataset` or on `X` with the target `y`."""
        if isinstance(y, np.ndarray) and y.shape[1:] == (1,):
            y = column_or_1d(y, warn=True)
        self.fit_samples(self._read_to_fit(X, y, groups, covariates))
        self.provenance_ = Provenance.of(X, y, self.calculator_.checked_columns)
        return self

    def fit_samples(self, samples: Samples) -> Self:
        features, model, self.search_ = self.choose(samples)
        if not len(features):
            raise DataError("No feature varies, so there is no panel to make.")
        calculator = Calculator.fit(samples, self.prepare(samples), features, model)
        positive = positive_class(samples.target, self.positive)
        return self._set_fitted(calculator, positive, Provenance())

    def predict(self, X: Any, covariates: Any = None) -> np.ndarray:
        """Return each sample's class, value or risk score. Doubts about `X` come as warnings."""
        predicted = self._predictions(X, covariates).values
        return self.calculator_.target.decode(predicted)

    @available_if(_gives_probabilities)
    def predict_proba(self, X: Any, covariates: Any = None) -> np.ndarray:
        """Return each sample's probability of each of `classes_`."""
        return self._predictions(X, covariates).confidence

    @available_if(lambda panel: panel.task_read in (None, "survival"))
    def predict_survival(self, X: Any, times: Any, covariates: Any = None) -> np.ndarray:
        """Return samples × times: the chance to be free of the event, or NaN past the follow-up."""
        scores = self._predictions(X, covariates).values[:, 0]
        model = self.calculator_.predictor.model
        if not isinstance(model, Cox):
            raise DataError("Only a panel for a survival target gives a chance of surviving.")
        return model.survival(scores, np.atleast_1d(times).astype(float))

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """Return the accuracy, R² or the C-index, as suits the target.

        It compares `predict` with `y` as it is. For a score beyond the covariates, use
        `validate_on`.
        """
        predictions = self._predictions(X, None)
        if isinstance(X, Study):
            known = self._encoded(X.y).sampled(X.sampling_weights)
        else:
            known = self._encoded(y)
        if sample_weight is None:
            return float(measure(next(iter(known.measures)), Truth.of(known), predictions))
        if Cox.suits(known):
            raise DataError("The C-index takes no sample_weight.")
        weighted = accuracy_score if known.has_classes else r2_score
        weights = known.row_weights * sample_weight
        return float(weighted(known.matrix, predictions.values, sample_weight=weights))

    def _encoded(self, y: Any) -> Target:
        try:
            return self.calculator_.target.encode_like(y)
        except UnseenClasses as error:
            advice = ' scikit-learn stratifies its folds only for Panel(task="classes").'
            raise DataError(f"{error}{'' if self.task else advice}") from None

    @property
    def coefficients_(self) -> pd.DataFrame:
        return coefficients(self.calculator_, self._positive)

    def to_json(self) -> bytes:
        """Return the fitted panel as data. A KNN panel holds its training samples' values."""
        check_is_fitted(self)
        return panel_file.encode(self.calculator_, self._positive, self.provenance_)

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
        names = panel_models(samples.target)
        if self.model_name(samples.target) not in ("auto", *names):
            raise DataError(f"For this target, model must be auto or one of {', '.join(names)}.")
        if self.task == "classes" and np.bincount(samples.target.values).max() < 2:
            raise DataError("No two samples share a class, so the target seems continuous.")
        _places(self._always, samples)  # raises if a name is unknown
        return samples

    def model_name(self, target: Target) -> str:
        """`model` may also be a value of `model_`, such as "ridge"."""
        kind = MODELS.get(self.model)
        return kind.name if kind and kind.suits(target) else self.model

    def prepare(self, samples: Samples) -> Prepared:
        return self.used_recipe.prepare(samples)

    @property
    def _always(self) -> list[str | int]:
        return [] if self.always is None else list(self.always)

    @property
    def depth(self) -> int:
        return max(DEPTH + len(self._always), self.size or 0)

    def searches(self, samples: Samples) -> Searches:
        always = _places(self._always, samples)
        is_full = self.size is not None and self.size <= len(always)
        searches = Searches(self.used_recipe, len(always) if is_full else self.depth, always)
        return searches._replace(names=FOR_SURVIVAL) if Cox.suits(samples.target) else searches

    def sizes(self, samples: Samples) -> np.ndarray:
        """Return the sizes among which the inner folds choose."""
        n_always = len(_places(self._always, samples))
        return np.unique([n_always or 1, *(n_always + size for size in SIZES)])

    @cached
    def choose(
        self, samples: Samples, inner: InnerFolds | None = None, for_curve: bool = False
    ) -> Plan:
        """Decide the features, the model and its calibration, from these samples alone.

        The sizes of a curve share one inner cross-validation. They do without a sample's reserve,
        which would make each as slow as a whole validation.
        """
        searches = self.searches(samples)
        target = samples.target
        tried = candidates(target, searches, self.model_name(target))
        with uncounted():
            outer = searches.run(samples)
        sizes = self.sizes(samples)
        if self.size is None:
            allowed = range(1, min(max(outer.largest_size, 1), self.depth) + 1)
        else:
            size = max(self.size, len(searches.always))
            allowed = range(size, size + 1)
            sizes = sizes if for_curve and size in sizes else np.array([size])
        winner = None
        if samples.can_be_folded:
            inner = inner or InnerFolds.of(samples)
            quicker = searches.for_inner_folds(outer)
            winner = find_winner(quicker, samples, inner, tried, sizes, allowed, not for_curve)
        candidate = winner.candidate if winner else tried[0]
        model = candidate.choice(target)._replace(
            calibration=winner.calibration if winner else None
        )
        order = outer.orders[candidate.search]
        if self.size is not None:
            order = np.append(order, outer.twins[candidate.search])
        features = order[: winner.size if winner else allowed[-1]]
        return Plan(features, self._with_threshold(model, target, winner), candidate.search)

    def _with_threshold(
        self, model: ModelChoice, target: Target, winner: Winner | None
    ) -> ModelChoice:
        threshold = self.threshold
        positive = positive_class(target, self.positive)
        if positive is None or threshold == "auto":
            return model
        if isinstance(threshold, str):
            if winner is None:
                return model
            is_positive = winner.truth.target.values == positive
            threshold = threshold_by(threshold, is_positive, winner.scores[:, positive])
        weights = (threshold, 1 - threshold)
        return model._replace(class_weights=weights if positive else weights[::-1])

    def _set_fitted(
        self, calculator: Calculator, positive: int | None, provenance: Provenance
    ) -> Self:
        for name in ("classes_", "positive_", "threshold_"):  # of a fit to another target
            self.__dict__.pop(name, None)
        self.calculator_ = calculator
        self.provenance_ = provenance
        self._positive = positive
        self.features_ = calculator.names.tolist()
        self.model_ = key_of(calculator.predictor.model)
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
        rows = self.calculator_.read(X, covariates)
        units = X.units if isinstance(X, Dataset) else {}
        doubts = find_doubts(self.calculator_, rows, self.provenance_.units, units)
        for note in [*self.provenance_.warnings.values(), *(doubt.note for doubt in doubts)]:
            warnings.warn(note, stacklevel=3)
        return self.calculator_.predict(rows)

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
            tags.estimator_type = "regressor"
            tags.regressor_tags = RegressorTags()
        else:
            tags.estimator_type = "classifier" if self.task_read else None
            tags.classifier_tags = ClassifierTags()
        return tags


def _places(names: Sequence[str | int], samples: Samples) -> tuple[int, ...]:
    """Find the features that must be in, by name, by position or by a mask."""
    names = list(names)
    if names and all(isinstance(name, bool | np.bool_) for name in names):
        names = np.flatnonzero(names).tolist()
    texts = [name for name in names if isinstance(name, str)]
    if any(name is None for name in names):
        raise DataError("always holds None, where the name of a feature is needed.")
    known = dict(zip(texts, places_among(list(samples.names), texts) if texts else [], strict=True))
    places = [int(known[name] if isinstance(name, str) else name) for name in names]
    if lacking := [
        n for n, at in zip(names, places, strict=True) if not 0 <= at < samples.n_features
    ]:
        raise DataError(
            f"always names what is no feature: {listed(lacking)}. A covariate or an annotation "
            "must first get the role of a feature."
        )
    return tuple(dict.fromkeys(places))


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
