"""One description of an analysis: prepare, weigh, cut, and drop what is redundant."""

from dataclasses import dataclass, replace
from numbers import Real
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from relief_core.base import COUNT, Scorer, Scores, Selector
from relief_core.relief.estimators import ReliefF
from relief_core.runtime.cache import cached
from relief_core.runtime.private_imports import Interval, StrOptions
from relief_core.runtime.progress import stages
from relief_core.runtime.summary import Summary
from relief_core.runtime.wording import counted
from relief_core.samples.design import varies_within_subjects
from relief_core.samples.encoding import positions_of
from relief_core.samples.samples import Samples
from relief_core.samples.study import Study
from relief_core.selection.association import CORRELATIONS
from relief_core.selection.chance.shortcuts import Passing
from relief_core.selection.cuts import AboveChance, ChanceCut, Cut, chance_cut
from relief_core.selection.new_rows import Preprocessor
from relief_core.selection.normalisation import NORMALISATIONS
from relief_core.selection.preparation import Preparation, Prepared
from relief_core.selection.redundancy import Pruning, can_prune, prune
from relief_core.selection.weighting import Weighting

N_UNTESTED = 20  # features, as `TopN` keeps by default
# Where a recipe's own scorer departs from the textbook. One outlier sets a range, and shrinks all
# other diffs. With unequal classes, most hits are near and most misses far, so noise gains weight.
DEFAULT_OPTIONS: dict[str, Any] = {"scaling": "zscore", "class_weight": "auto"}


class Selection(NamedTuple):
    scores: Scores
    pruning: Pruning  # its walk is the candidates
    kept: np.ndarray  # the final features, the best first

    @property
    def candidates(self) -> np.ndarray:
        return self.pruning.walked


@dataclass(repr=False, eq=False)
class Recipe(Selector):
    """The whole selection, as a scikit-learn selector.

    `transform` returns the kept features as they were weighed and validated: normalised, logged,
    adjusted and encoded, where the recipe does any of that.

    Parameters
    ----------
    scorer : Scorer, default=None
        What weighs the features. None is `ReliefF(scaling="zscore", class_weight="auto")`.
        A bare `ReliefF()` is the textbook's.
    cut : Cut, default=None
        Which features become candidates. None is `AboveChance()`. Pruning follows, so `TopN(5)`
        can leave fewer than five. `n_kept` sets the length of the final list.
    max_correlation : float or None, default=0.85
        A candidate is dropped if its |r| with a better, kept one reaches this. None keeps all,
        and so does a small experiment of fewer than 16 samples.
    correlation : {"pearson", "spearman"}, default="pearson"
    second_stage : Scorer, default=None
        Picks among the candidates in place of pruning, as `MRMR()` or `Lasso()` can.
    log : bool, default=False
        Whether numbers become sign(x) × log2(1 + |x|).
    min_variance : float, default=None
        Numeric features whose variance is not above this are left out.
    encode_above : int, default=None
        Nominal features with more values than this are target-encoded.
    normalise : {"auto", "median_ratio", "cpm", "quotient", "clr"} or None, default="auto"
        How samples are put on one scale. "auto" is "median_ratio" for a `Dataset` that holds
        sequencing counts, and otherwise none.
    min_count : float, default=10
        When counts are normalised, a feature must reach this in a tenth of the samples.
    n_kept : int, default=None
        Makes the final list this long, as a point of the validation curve is. Pruning goes past
        the cut if need be.
    list_from : Scorer, default=None
        Another method, whose pick among all features is the final list. The weights, the tests and
        the candidates stay those of `scorer`. `Chosen` is a list of your own.
    exclude : names or positions, default=None
        Features that are weighed but never kept, such as those that you could not measure again.

    Attributes
    ----------
    weights_, ranking_ : ndarray
        Each feature's weight and rank. Rank 1 is the best.
    candidates_ : ndarray of bool
        The features that pass the cut. `get_support()` gives the final ones.

    Examples
    --------
    >>> wine = load_example("wine")
    >>> Recipe().fit(wine).transform(wine).shape
    (178, 12)
    """

    scorer: Scorer | None = None
    cut: Cut | None = None
    max_correlation: float | None = 0.85
    correlation: str = "pearson"
    second_stage: Scorer | None = None
    log: bool = False
    min_variance: float | None = None
    encode_above: int | None = None
    normalise: str | None = "auto"
    min_count: float = 10
    n_kept: int | None = None
    list_from: Scorer | None = None
    exclude: Any = None

    _parameter_constraints: ClassVar = {
        "scorer": [Scorer, None],
        "cut": [Cut, None],
        "max_correlation": [Interval(Real, 0, 1, closed="right"), None],
        "correlation": [StrOptions(set(CORRELATIONS))],
        "second_stage": [Scorer, None],
        "log": ["boolean"],
        "min_variance": [Interval(Real, 0, None, closed="left"), None],
        "encode_above": [COUNT, None],
        "normalise": [StrOptions({"auto", *NORMALISATIONS}), None],
        "min_count": [Interval(Real, 0, None, closed="left")],
        "n_kept": [COUNT, None],
        "list_from": [Scorer, None],
        "exclude": ["array-like", None],
    }

    def fit(self, X: Any, y: Any = None, groups: Any = None, covariates: Any = None) -> Self:
        """Select the features of a `Dataset`, or of `X` with the target `y`."""
        self._fit(self._read_to_fit(X, y, groups, covariates))
        return self

    def transform(self, X: Any, covariates: Any = None) -> Any:
        """Prepare new rows as the training rows were, and keep the selected features."""
        check_is_fitted(self)
        if not self._preprocessor.steps.changes_values:
            return super().transform(X)
        return self._kept_columns(X, self._preprocessor.read(X, covariates, self.selection_.kept))

    def fit_transform(
        self, X: Any, y: Any = None, groups: Any = None, covariates: Any = None
    ) -> Any:
        """Fit, and return the training rows. Their target encoding is cross-fitted."""
        prepared = self._fit(self._read_to_fit(X, y, groups, covariates))
        if not prepared.steps.changes_values:
            return self.transform(X)
        return self._kept_columns(X, prepared.samples.values)

    def summary(self) -> Summary:
        """Say how the final list came about, and list it."""
        check_is_fitted(self)
        _, pruning, kept = self.selection_
        text = (
            f"Of {counted(len(self.weights_), 'feature')}, the cut took {len(pruning.walked):,}, "
            f"and the final list holds {len(kept):,}."
        )
        if not self.overrides_list and (n_copies := (pruning.displacers >= 0).sum()):
            text += (
                f" Pruning dropped {counted(n_copies, 'near copy', 'near copies')}. "
                "For a list of a given length, set n_kept."
            )
        columns = {"rank": self.ranking_, "weight": self.weights_}
        return Summary(text, pd.DataFrame(columns, self._preprocessor.encoding.names).iloc[kept])

    def set_params(self, **params: Any) -> Self:
        if any("__" in name for name in params):
            self.scorer = self.used_scorer
            self.cut = self.used_cut
        return super().set_params(**params)

    def read(self, X: Any, y: Any = None, groups: Any = None, covariates: Any = None) -> Samples:
        samples = super().read(X, y, groups, covariates)
        self.used_scorer.typed(samples)
        return samples

    @property
    def used_scorer(self) -> Scorer:
        return ReliefF(**DEFAULT_OPTIONS) if self.scorer is None else self.scorer

    @property
    def used_cut(self) -> Cut:
        return AboveChance() if self.cut is None else self.cut

    @property
    def fixed_task(self) -> str | None:
        return self.used_scorer.fixed_task

    @property
    def weighting(self) -> Weighting:
        preparation = Preparation(
            self.normalise, self.min_count, bool(self.log), self.min_variance, self.encode_above
        )
        return Weighting(self.used_scorer, preparation)

    @property
    def pruning_threshold(self) -> float | None:
        return self.max_correlation if self.second_stage is None else None

    @property
    def overrides_list(self) -> bool:
        """Whether the final list is another than the cut and the pruning would give."""
        return self.n_kept is not None or self.list_from is not None

    @property
    def has_custom_list(self) -> bool:
        """Whether the user shaped the final list, to which a panel's searches then keep."""
        cut = self.used_cut
        is_default = type(cut) is AboveChance and cut.alpha == AboveChance.alpha
        return not is_default or self.second_stage is not None or self.overrides_list

    @property
    def with_own_list(self) -> "Recipe":
        return replace(self, n_kept=None, list_from=None)

    def prepare(self, samples: Samples) -> Prepared:
        return self.weighting.prepare(samples)

    def scores(self, samples: Samples) -> Scores:
        return self.weighting.scores(samples)

    def passing(self, samples: Samples) -> Passing:
        """Test against chance as the cut does, or by default where it has no such test."""
        return chance_cut(self.cut).passing(self, samples)

    def excluded(self, samples: Samples) -> np.ndarray:
        if self.exclude is None:  # to index the names of a wide table would slow every fold
            return np.empty(0, np.intp)
        return positions_of(self.exclude, samples.names, "exclude")

    def ranked(self, samples: Samples, other: Scorer | None = None) -> np.ndarray:
        """Return the features that may be kept, the best first by the scorer or by another."""
        scores = self.scores(samples) if other is None else self.weighting.scores(samples, other)
        ranked = scores.order[: scores.n_ranked]
        return ranked if self.exclude is None else ranked[~np.isin(ranked, self.excluded(samples))]

    def candidates(self, samples: Samples) -> np.ndarray:
        """Return the features that pass the cut, the best first."""
        with stages(2) as next_stage:
            ranked = self.ranked(samples)
            next_stage()
            return ranked[self.used_cut.keep(self, samples)[ranked]]

    @cached
    def select(self, samples: Samples) -> Selection:
        with stages(1 if self.second_stage is None and self.list_from is None else 2) as next_stage:
            pruning = self.prune(samples, self.candidates(samples))
            if self.second_stage is not None or self.list_from is not None:
                next_stage()
                kept = self._picked(samples, pruning.kept, self.n_kept)
            elif self.n_kept:
                kept = self.walk(samples, self.n_kept).kept
            elif not len(pruning.kept) and self.goes_by_ranking(samples):
                kept = self.walk(samples, N_UNTESTED).kept
            else:
                kept = pruning.kept
            return Selection(self.scores(samples), pruning, kept)

    def kept(self, samples: Samples) -> np.ndarray:
        """Return the final list, without running a cut that has no say in it."""
        return (
            self.leading(samples, self.n_kept) if self.overrides_list else self.select(samples).kept
        )

    def goes_by_ranking(self, samples: Samples) -> bool:
        """Whether the list is the best by weight, since the subjects are too few for any test.

        A few subjects with many rows can still be held out, which gives the ranking a true score.
        """
        return (
            isinstance(self.used_cut, ChanceCut)
            and varies_within_subjects(samples.target, samples.units)
            and self.used_cut.lacks_power(self, samples)
        )

    def walk(self, samples: Samples, count: int | None) -> Pruning:
        """Go down the whole ranking, past the cut, until `count` features have survived pruning."""
        return self.prune(samples, self.ranked(samples), count)

    def leading(self, samples: Samples, count: int | None) -> np.ndarray:
        """Return the features that the validation curve adds one by one."""
        if self.second_stage is None and self.list_from is None:
            return self.walk(samples, count).kept
        candidates = self.select(samples).candidates if self.list_from is None else np.empty(0)
        return self._picked(samples, candidates, count)

    def _fit(self, samples: Samples) -> Prepared:
        self.selection_ = self.select(samples)
        prepared = self.prepare(samples)
        self._preprocessor = Preprocessor(samples.encoding, prepared.steps)
        scores = self.selection_.scores
        self.weights_ = scores.weights
        self.ranking_ = scores.ranking
        self.candidates_ = np.isin(np.arange(len(self.weights_)), self.selection_.candidates)
        return prepared

    def _kept_columns(self, X: Any, prepared: np.ndarray) -> Any:
        """Categories stay as they were given, unless they were encoded."""
        X = X.X if isinstance(X, Study) else X
        steps = self._preprocessor.steps
        kept = np.flatnonzero(self.get_support())
        chosen = pd.DataFrame(prepared[:, kept], columns=self.get_feature_names_out())
        if self._preprocessor.encoding.levels or isinstance(X, pd.DataFrame):
            given = self._preprocessor.encoding.matched(X, kept)
            chosen.index = given.index
            for place, feature in enumerate(kept):
                if not (steps.numeric[feature] or feature in steps.target_codes):
                    chosen.isetitem(place, given[feature])
        return self._as_output(chosen)

    def prune(self, samples: Samples, ranked: np.ndarray, enough: int | None = None) -> Pruning:
        prepared = self.prepare(samples).samples
        threshold = self.pruning_threshold if can_prune(samples) else None
        return prune(prepared, ranked, threshold, self.correlation, enough)

    def _picked(self, samples: Samples, candidates: np.ndarray, count: int | None) -> np.ndarray:
        """An adopted method picks among all features, and a second stage among the candidates."""
        if (picker := self.list_from) is not None:
            return self.ranked(samples, picker)[: count or picker.n_selected(samples.n_features)]
        if (picker := self.second_stage) is None or not len(candidates):
            return candidates
        scores = picker.scores(self.prepare(samples).samples.select(candidates))
        count = count or picker.n_selected(len(candidates))
        return candidates[scores.order[: min(count, scores.n_ranked)]]

    def _get_support_mask(self) -> np.ndarray:
        check_is_fitted(self)
        return np.isin(np.arange(len(self.weights_)), self.selection_.kept)
