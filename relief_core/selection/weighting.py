"""A scorer with its preparation: the part of a recipe that decides the weights."""

from typing import NamedTuple

from relief_core.base import Scorer, Scores
from relief_core.runtime.cache import cached
from relief_core.samples.samples import Samples
from relief_core.selection.chance.pairs import is_within_reach
from relief_core.selection.chance.significance import Draws, Significance, significance
from relief_core.selection.preparation import Preparation, Prepared


class Weighting(NamedTuple):
    scorer: Scorer
    preparation: Preparation

    @property
    def prepared_scorer(self) -> Scorer:
        """The scorer for prepared samples, whose nominal columns are settled."""
        return self.scorer.for_typed_samples()

    def prepare(self, samples: Samples) -> Prepared:
        return self.preparation.fit(self.scorer.typed(samples))

    def scores(self, samples: Samples) -> Scores:
        return self.scores_by(self.scorer, samples)

    @cached
    def scores_by(self, scorer: Scorer, samples: Samples) -> Scores:
        """Score the same prepared columns by this or another method."""
        prepared = self.prepare(samples)
        scores = scorer.for_typed_samples().scores(prepared.samples)
        filtered = prepared.steps.filtered
        return scores if filtered is None else scores.without(filtered)

    @cached
    def significance(self, samples: Samples, draws: Draws, all_pairs: bool) -> Significance:
        all_pairs = all_pairs or self._can_scan_all_pairs(samples.whole)
        return significance(self.prepared_scorer, self.prepare(samples), draws, all_pairs)

    @cached
    def _can_scan_all_pairs(self, study: Samples) -> bool:
        """The whole study decides this, so that its folds run the same procedure as its fit."""
        return is_within_reach(self.prepare(study).scaled)
