"""What each answer to a question about the design would give.

Only one question is varied at a time. The others keep the answers that are assumed or were given.
"""

from typing import NamedTuple

from relief_core.project.analysis import Analysis
from relief_core.reading.notes import Note, Remedy
from relief_core.runtime.errors import DataError

# Two outcomes are about the same within these: the share of the related features that only one of
# them has, and the difference of the scores.
_FEW_CHANGES = 0.25
_SMALL_DIFFERENCE = 0.05


class Outcome(NamedTuple):
    answer: Remedy
    analysis: Analysis
    related: frozenset[str]
    score: float | None

    def is_like(self, other: "Outcome") -> bool:
        changed = len(self.related ^ other.related)
        if changed > _FEW_CHANGES * len(self.related | other.related):
            return False
        if self.score is None or other.score is None:
            return self.score is other.score
        return abs(self.score - other.score) <= _SMALL_DIFFERENCE


class Weighed(NamedTuple):
    question: Note
    outcomes: list[Outcome]  # the first is in force

    @property
    def matters(self) -> bool:
        first, *others = self.outcomes
        return not all(map(first.is_like, others))


def next_question(analysis: Analysis) -> Weighed | None:
    """Return the first open question whose answer changes the findings or the score."""
    weighed = (weigh(analysis, note) for note in analysis.data.notes_of("design question"))
    return next((each for each in weighed if each.matters), None)


def weigh(analysis: Analysis, question: Note) -> Weighed:
    in_force, *others = question.answers
    outcomes = [_outcome(in_force, analysis)]
    for answer in others:
        try:
            outcomes.append(_outcome(answer, analysis.if_read_with(answer.reading)))
        except DataError:  # this answer leaves nothing to analyse
            continue
    return Weighed(question, outcomes)


def _outcome(answer: Remedy, analysis: Analysis) -> Outcome:
    related = frozenset(analysis.related_features())
    score = analysis.validation().score if analysis.can_be_validated else None
    return Outcome(answer, analysis, related, score)
