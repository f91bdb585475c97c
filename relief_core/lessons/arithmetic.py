"""One update in print: sums that add up on paper, and a sentence for each tie."""

from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from relief_core.lessons.steps import Step
from relief_core.runtime.wording import counted, joined

_ENGINE_ROUNDING = 2e-6  # the engine works in single precision

ALONE = "It is alone in its class. Without a hit it makes no update, but serves as a miss."


class Sum(NamedTuple):
    """One feature's `misses − hits = update`, as it is printed."""

    feature: str
    misses: str
    hits: str
    update: str


def sums(step: Step) -> list[Sum]:
    """The parts are exact if four decimals can hold them, and are otherwise rounded to three.

    The update is the difference of the printed parts, so that it always checks out.
    """
    parts = np.column_stack([step.miss_part, step.hit_part])
    exact = (n for n in (2, 3, 4) if np.abs(parts - parts.round(n)).max() < _ENGINE_ROUNDING)
    digits = next(exact, 3)
    printed = ([Decimal(f"{part:z.{digits}f}") for part in pair] for pair in parts)
    return [
        Sum(feature, str(misses), str(hits), signed(misses - hits, digits))
        for feature, (misses, hits) in zip(step.diffs.columns, printed, strict=True)
    ]


def signed(number: float | Decimal, digits: int = 3) -> str:
    """Zero has no sign, and the minus is as wide as the plus."""
    text = f"{number:+.{digits}f}"
    return text.replace("-", "−") if float(text) else text[1:]


def ties(step: Step, labels: np.ndarray, k: int) -> list[str]:
    """Say why a class supplies more than k neighbours, wherever one does."""
    classes = labels[step.neighbours]
    sentences = []
    for label in np.unique(classes):
        members = np.flatnonzero(classes == label)
        if len(members) <= k:
            continue
        shares = np.abs(step.shares[members])
        tied = members[shares == shares.min()]
        places = k - (len(members) - len(tied))
        *others, last = np.sort(step.neighbours[tied]) + 1
        who = f"{joined(others)} and {last}" if len(tied) <= 6 else joined([*others, last], 5)
        sentences.append(
            f"A tie: {'hits' if step.is_hit[tied[0]] else 'misses'} {who} are equally far away. "
            f"They share {counted(places, 'place')}, so each counts as "
            f"{Fraction(places, len(tied))} of a neighbour."
        )
    return sentences
