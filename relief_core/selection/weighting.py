"""A scorer with its preparation: the part of a recipe that decides the weights."""

from typing import NamedTuple

from relief_core.base import Scorer, Scores
from relief_core.runtime.cache import cached
from relief_core.samples.samples import Samples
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

    @cached
    def scores(self, samples: Samples, other: Scorer | None = None) -> Scores:
        """Score the prepared columns, by this scorer unless another is given."""
        prepared = self.prepare(samples)
        scorer = self.scorer if other is None else other
        scores = scorer.for_typed_samples().scores(prepared.samples)
        filtered = prepared.steps.filtered
        return scores if filtered is None else scores.without(filtered)
