"""Columns that look like outcomes too. Only the user knows whether they are known beforehand."""

import re

import numpy as np

from relief_core.reading import vocabulary
from relief_core.reading.columns.interpretation import Interpretation
from relief_core.reading.columns.set_aside import Reason
from relief_core.reading.notes import Remedy, give_role
from relief_core.runtime.wording import listed

_MOST_ALIKE = 5  # more columns of one kind are a family of features


def ask_about_outcomes(known: Interpretation, separating: dict[int, bool]) -> None:
    """`separating` holds the columns that give every label, and whether they surely leak."""
    names = known.columns.names
    table = known.columns.table
    answered = {table.place(name) for name in known.wishes.roles}
    describing = set(known.columns.describing())
    tried = [
        column
        for column in sorted({*known.features.tolist(), *answered} & describing)
        if known.roles[column] not in ("target", "covariate", "group", "order", "id")
    ]
    doubts = dict.fromkeys(_trailing(known, tried), False) | _named_alike(known, tried) | separating
    asked = [column for column in doubts if column not in answered] or list(doubts)
    if not asked or not np.setdiff1d(known.features, asked).size:
        return
    subject = f"{listed(names[asked])} {'are' if asked[1:] else 'is'}"
    roles = {names[column]: known.feature_role(column) for column in asked}
    before = Remedy(f"{subject} known beforehand", {"roles": roles})
    after = give_role(f"{subject} known only with the outcome, or after it", roles, "ignored")
    is_likely = any(doubts[column] for column in asked)
    known.ask(
        f"{subject} much like the target. Would that be known when a prediction is needed?",
        list(roles),
        *((after, before) if is_likely else (before, after)),
    )
    if is_likely:
        known.set_aside(np.array(asked), Reason.OTHER_OUTCOME)


def _named_alike(known: Interpretation, tried: list[int]) -> dict[int, bool]:
    """Find those named as an outcome or as its end, or like the target, as Y1 is like Y2."""
    names = known.columns.names
    target = names[known.target_columns[0]]
    siblings = [column for column in tried if _stem(names[column]) == _stem(target)]
    is_event = vocabulary.is_event(target)
    outcomes = [
        column
        for column in tried
        if vocabulary.is_plain_target(names[column])
        or (vocabulary.is_outcome(names[column]) and known.columns.count(column) <= _MOST_ALIKE)
        or (is_event and vocabulary.is_at_the_end(names[column]))
    ]
    found = dict.fromkeys(outcomes if len(outcomes) <= _MOST_ALIKE else [], False)
    is_sure = vocabulary.is_target_name(_stem(target))
    return found | dict.fromkeys(siblings if len(siblings) < _MOST_ALIKE else [], is_sure)


def _stem(name: str) -> str:
    return re.sub(r"\d+$", "", "".join(vocabulary.words(name)[:1]))


def _trailing(known: Interpretation, tried: list[int]) -> list[int]:
    """Find a few yes/no columns after the target that imply it, such as the kinds of a failure."""
    later = [column for column in tried if column > known.target_columns[0]]
    is_last = 0 < len(later) <= min(2 * _MOST_ALIKE, len(tried) - len(later))
    if not is_last or not known.target.has_classes or known.target.n_outputs != 2:
        return []
    if any(known.columns.count(column) > 2 for column in later):
        return []
    values = known.values(np.array(later))
    flags = values > np.nanmin(values, axis=0)
    is_rarer = known.target.values == np.bincount(known.target.values).argmin()
    return later if flags.any() and is_rarer[flags.any(axis=1)].mean() > 0.9 else []
