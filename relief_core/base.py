"""The base classes of the estimators, and the scores that every scorer gives."""

from abc import abstractmethod
from dataclasses import MISSING, dataclass, replace
from numbers import Integral
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from relief_core.runtime.cache import cached
from relief_core.runtime.errors import DataError
from relief_core.runtime.private_imports import (
    Interval,
    QuickEstimator,
    RealNotInt,
    get_output_config,
    validate_parameter_constraints,
)
from relief_core.samples.adjustment import adjust
from relief_core.samples.inputs import as_samples
from relief_core.samples.samples import Samples
from relief_core.samples.study import Study
from relief_core.samples.targets import Target

COUNT = Interval(Integral, 1, None, closed="left")
SEED = Interval(Integral, 0, 2**32 - 1, closed="both")
SHARE = Interval(RealNotInt, 0, 1, closed="right")


@dataclass(frozen=True, eq=False)
class Scores:
    weights: np.ndarray
    order: np.ndarray  # every feature, the best first
    n_comparable: int  # this many lead the order with weights on one scale
    n_ranked: int  # this many were chosen at all; the others follow only to complete the order

    @classmethod
    def by_weight(cls, weights: np.ndarray, samples: Samples) -> "Scores":
        return cls(weights, samples.encoding.argsort(-weights), len(weights), len(weights))

    @classmethod
    def of_chosen(cls, weights: np.ndarray, chosen: np.ndarray) -> "Scores":
        """For a method that picks some features, in this order, and rejects the rest."""
        rest = np.setdiff1d(np.arange(len(weights)), chosen)
        order = np.concatenate([chosen, rest]).astype(np.intp)
        return cls(weights, order, len(chosen), len(chosen))

    @classmethod
    def in_order(cls, chosen: Any, n_features: int) -> "Scores":
        """For a search. The weight is 1 / the place at which a feature was picked."""
        weights = np.zeros(n_features)
        weights[chosen] = 1 / np.arange(1, len(chosen) + 1)
        return cls.of_chosen(weights, np.array(chosen, np.intp))

    @property
    def ranking(self) -> np.ndarray:
        ranks = np.empty(len(self.order), np.int64)
        ranks[self.order] = np.arange(1, len(ranks) + 1)
        return ranks

    @property
    def descending(self) -> np.ndarray:
        """The weights that a cut by weight sees."""
        return self.weights[self.order[: self.n_comparable]]

    @property
    def comparable_weights(self) -> np.ndarray:
        return np.where(self.top(self.n_comparable), self.weights, 0.0)

    def without(self, barred: np.ndarray) -> "Scores":
        """With these features last, where no cut reaches them."""
        last = barred[self.order]
        order = np.concatenate([self.order[~last], self.order[last]])
        n_comparable = int((~last[: self.n_comparable]).sum())
        n_ranked = int((~last[: self.n_ranked]).sum())
        return Scores(self.weights, order, n_comparable, n_ranked)

    def top(self, count: int) -> np.ndarray:
        return self.ranking <= min(count, self.n_ranked)


class Configured(QuickEstimator):
    """Settings as a dataclass, checked against `_parameter_constraints`."""

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {}

    def check(self) -> None:
        """Raise a ValueError that names the first impossible setting, here or nested."""
        # Defaults are valid, and checking them would take a tenth of a small fit's time.
        every = self.get_params(deep=False)
        kind = type(self)
        changed = {name: v for name, v in every.items() if v is not getattr(kind, name, MISSING)}
        validate_parameter_constraints(self._parameter_constraints, changed, kind.__name__)
        for value in changed.values():
            parts = value if isinstance(value, list | tuple) else [value]
            for part in parts:
                if isinstance(part, Configured):
                    part.check()


class Learner(Configured):
    """An estimator that takes a `Dataset`, text, categories and gaps."""

    @property
    def fixed_task(self) -> str | None:
        """How the target is read, if that is not left to the data."""
        return None

    def read(self, X: Any, y: Any = None, groups: Any = None, covariates: Any = None) -> Samples:
        """Check the settings and the data, before any long work."""
        self.check()
        if isinstance(X, Study):
            X.warn_of_doubts()
        return as_samples(X, y, groups, self.fixed_task, covariates)

    def _read_to_fit(self, X: Any, y: Any, groups: Any, covariates: Any) -> Samples:
        samples = self.read(X, y, groups, covariates)
        if type(X) is np.ndarray:  # scikit-learn would ask ten libraries whether it is their frame
            self.n_features_in_ = samples.n_features
            self.__dict__.pop("feature_names_in_", None)
        else:
            validate_data(self, X.X if isinstance(X, Study) else X, skip_check_array=True)
        return samples

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        inputs = tags.input_tags
        inputs.allow_nan = inputs.string = inputs.sparse = tags.target_tags.required = True
        return tags


class Selector(SelectorMixin, Learner):
    """A scikit-learn selector."""

    def transform(self, X: Any) -> Any:
        """Keep the selected columns of `X`, which may be a `Dataset`."""
        X = X.X if isinstance(X, Study) else X
        if not isinstance(X, pd.DataFrame):
            return super().transform(X)
        # scikit-learn would convert the whole frame first, and fails on some mixes of dtypes.
        validate_data(self, X, reset=False, skip_check_array=True)
        return self._as_output(X.loc[:, self.get_support()])

    def _as_output(self, chosen: pd.DataFrame) -> Any:
        if get_output_config("transform", self)["dense"] != "default":
            return chosen
        kinds = {dtype.kind for dtype in chosen.dtypes}
        dtype = np.float32 if (chosen.dtypes == np.float32).all() else float
        return chosen.to_numpy(dtype if kinds <= set("biuf") else object, na_value=np.nan)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


@dataclass(repr=False, eq=False, kw_only=True)
class Scorer(Selector):
    """Weighs features and keeps the best. A new method implements `_weigh`."""

    n_features_to_select: int | float | None = 10
    nominal: Any = None

    _parameter_constraints: ClassVar = {
        "n_features_to_select": [COUNT, SHARE, None],
        "nominal": ["array-like", str, None],
    }

    @classmethod
    def suits(cls, target: Target) -> bool:
        """Whether the method can read this kind of target."""
        return True

    def fit(self, X: Any, y: Any = None, groups: Any = None, covariates: Any = None) -> Self:
        """Weigh the features of a `Dataset`, or of `X` with the target `y`."""
        self._keep(self.adjusted(self._read_to_fit(X, y, groups, covariates)))
        return self

    def adjusted(self, samples: Samples) -> Samples:
        """Return the samples as this scorer reads them, less what their covariates explain."""
        return adjust(self.typed(samples))[1]

    def _keep(self, samples: Samples) -> None:
        self.scores_ = self.scores(samples)
        self.feature_importances_ = self.scores_.weights
        self.ranking_ = self.scores_.ranking

    def scores(self, samples: Samples) -> Scores:
        return self._scores(self.typed(samples))

    @cached
    def _scores(self, samples: Samples) -> Scores:
        return self._weigh(samples)

    def for_typed_samples(self) -> Self:
        """Return a copy for samples whose nominal columns are settled already."""
        return replace(self, nominal=None)

    def typed(self, samples: Samples) -> Samples:
        """The samples as this scorer reads them."""
        if not self.suits(samples.target):
            raise DataError(
                f"{type(self).__name__} does not suit a {samples.target.task} target. Use ReliefF"
                + (", or pass the classes as a categorical." if samples.target.is_quantity else ".")
            )
        return samples.with_nominal(self.nominal)

    def n_selected(self, n_features: int) -> int:
        wanted = self.n_features_to_select
        if isinstance(wanted, Integral):
            return min(int(wanted), n_features)
        return n_features if wanted is None else max(1, round(wanted * n_features))

    @abstractmethod
    def _weigh(self, samples: Samples) -> Scores: ...

    def _get_support_mask(self) -> np.ndarray:
        check_is_fitted(self)
        return self.scores_.top(self.n_selected(len(self.ranking_)))
