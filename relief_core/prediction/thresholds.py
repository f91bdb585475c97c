"""Which of two classes is the positive one, and from which probability it is called."""

import numpy as np
from sklearn.metrics import roc_curve

from relief_core.reading.vocabulary import negativity
from relief_core.runtime.errors import DataError
from relief_core.runtime.wording import listed
from relief_core.samples.encoding import UNSEEN, as_text, places_among
from relief_core.samples.targets import Target

RULES = {
    "auto": "The prevalence, so that both classes count equally",
    "youden": "Highest sensitivity + specificity",
    "sensitive": "At least 90% sensitivity",
    "specific": "At least 90% specificity",
}
_AIM = 0.9  # the 90% of those rules


def positive_class(target: Target, wanted: object = None) -> int | None:
    """Take the wanted class, or the one that is no control, or the higher number, or the rarer.

    Only a target of two classes has one.
    """
    if not target.has_classes or target.n_outputs != 2:
        return None
    names = [as_text(name) for name in target.names]
    if wanted is not None:
        (place,) = places_among(names, [as_text(wanted)])
        if place == UNSEEN:
            raise DataError(f"positive must be one of the classes, {listed(names)}.")
        return int(place)
    first, second = map(negativity, names)
    if first != second:
        return int(second < first)
    if not isinstance(target.names[0], str):
        return int(np.argmax(target.names))
    sizes = np.bincount(target.values, minlength=2)
    return int(sizes[1] <= sizes[0])


def threshold_by(rule: str, is_positive: np.ndarray, probabilities: np.ndarray) -> float:
    """Choose on held-out probabilities, halfway between two of them."""
    false_rate, true_rate, levels = roc_curve(is_positive, probabilities, drop_intermediate=False)
    # A thousandth of the rate that is aimed at settles ties, and -2 rules a threshold out.
    merits = {
        "youden": true_rate - false_rate,
        "sensitive": np.where(true_rate >= _AIM, true_rate / 1e3 - false_rate, -2),
        "specific": np.where(1 - false_rate >= _AIM, true_rate - false_rate / 1e3, -2),
    }
    best = int(merits[rule].argmax())
    levels = np.append(levels.clip(max=1), 0)
    return float(np.clip((levels[best] + levels[best + 1]) / 2, 1e-6, 1 - 1e-6))
