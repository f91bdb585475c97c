"""Sequencing counts and intensities, whose samples compare only once they are normalised."""

import re
from collections.abc import Iterator

import numpy as np
from scipy.stats import kruskal

from relief_core.reading import vocabulary
from relief_core.reading.columns.interpretation import Interpretation
from relief_core.reading.columns.set_aside import Reason
from relief_core.reading.notes import Note, Remedy, give_role
from relief_core.runtime.errors import DataError
from relief_core.runtime.wording import listed
from relief_core.samples.targets import Target

_FEWEST_FEATURES = 40  # with fewer, a sample's depth cannot be told from its signal
_MOST_CELLS = 3_000_000  # that are judged, which bounds the time
_FEWEST_READS = 1000  # in a typical sample
_RARE = 3  # a mean count; unfiltered counts have such genes, and an array's background has none
_EDGE_COLUMNS = 50  # where clinical columns are pasted


def find_counts(known: Interpretation) -> None:
    """Normalise count-like values of genes or taxa, and ask about those of anything else."""
    numeric = np.flatnonzero(known.roles == "numeric")
    wish = known.wishes.counts
    if len(numeric) < _FEWEST_FEATURES and not wish:
        return
    names = known.columns.names[numeric]
    values = known.values(numeric)
    lowest = np.fmin.reduce(values)
    clinical = _are_clinical(names, lowest < 0, ~known.columns.whole[numeric])
    if clinical.all() or (lowest[~clinical] < 0).any():
        if wish:
            raise DataError("Sequencing counts are 0 or above, and these features are not.")
        return
    step = 1 + values.size // _MOST_CELLS if len(names) > 4 * _FEWEST_FEATURES else 1
    genes = values[:, np.flatnonzero(~clinical)[::step]]
    if not _look_like_counts(genes, step, known.target):
        known.notes += _unequal_totals(genes, known.target) if not wish else []
    elif vocabulary.are_genes(names):
        text = "The features are read as sequencing counts, and normalised for depth by default."
        known.act(Note(text, "read", (), Remedy("Not counts", {"counts": False})), counts=True)
    else:
        known.ask(
            "The features look like counts. What does a sample's total mean?",
            [],
            Remedy("A sample's total is part of the signal", {"counts": False}),
            Remedy("They are sequencing counts, whose total is only the depth", {"counts": True}),
        )
    if known.reading.counts:
        known.set_aside(numeric[clinical], Reason.NO_GENE)
        if kept := tuple(names[clinical & known.chosen[numeric]]):
            text = f"Normalised for depth as if a gene, so the weight may mislead: {listed(kept)}."
            adjust = give_role("Adjust instead", kept, "covariate")
            known.notes.append(Note(text, "check", kept, adjust))


def _are_clinical(names: np.ndarray, *traits: np.ndarray) -> np.ndarray:
    """Mark the columns with a clinical name, and those at an end that are unlike the rest."""
    clinical = np.array([vocabulary.is_clinical(name) for name in names], bool)
    edge = min(_EDGE_COLUMNS, (~clinical).sum() // 4)
    inner = np.flatnonzero(~clinical)[edge:-edge]
    if edge:
        shapes = np.array([re.sub(r"\d+", "0", name) for name in names], object)
        are_words = np.array([_is_plain_word(name) for name in names])
        for trait in (*traits, shapes != shapes[inner[0]], are_words):
            clinical |= trait & (not trait[inner].any())
    return clinical


def _is_plain_word(name: str) -> bool:
    """Tell a name such as “pack years” or “血糖” from a gene's symbol."""
    return not name.isascii() or " " in name or (name.islower() and not re.search(r"[\d-]", name))


def _look_like_counts(values: np.ndarray, step: int, target: Target) -> bool:
    """Counts are whole, have neither a ceiling nor a floor, and vary at least as Poisson's do.

    Each of the columns stands for `step` of the table's.
    """
    totals = np.nansum(values, axis=1)
    if np.isnan(values).mean() > 0.01 or step * np.median(totals) < _FEWEST_READS:
        return False
    values = np.nan_to_num(values[:, np.nansum(values, axis=0) > 0])
    means = values.mean(axis=0)
    tops = values.max(axis=0)
    # Programs that share out ambiguous reads leave some fractions.
    are_whole = (values[values > 0] % 1 == 0).mean() >= 0.6
    # Pixels and scores end at one value.
    has_ceiling = tops.max() < 1.3 * np.quantile(tops, 0.9) or (tops == tops.max()).mean() > 0.02
    is_steady = np.median(values.var(axis=0, ddof=1) / means) < 0.7
    if not are_whole or has_ceiling or is_steady or _has_floor(values):
        return False
    # An array's samples are scaled to be alike. Counts differ in depth or, where some genes rise in
    # one class, in the share that is left to the others.
    shares = np.median(values / means, axis=1) / totals.clip(1)
    differ = totals.std() >= 0.15 * totals.mean() or _class_ratio(shares, target) > 1.1
    return bool(differ or np.quantile(means, 0.01) < _RARE)


def _has_floor(values: np.ndarray) -> bool:
    """Clipped noise piles up on the lowest value, above an even spread of the next ones."""
    above = values - values.min()
    near, further = (((above > start) & (above <= start + 10)).mean() for start in (0, 10))
    piles_up = (above == 0).mean() > max(0.01, near) and near < 1.3 * further
    return bool(piles_up or values.min() > 50)


def _class_ratio(levels: np.ndarray, target: Target) -> float:
    """Return the classes' highest median over their lowest, or 1 if chance may explain that."""
    by_class = sorted((levels[target.strata == c] for c in np.unique(target.strata)), key=np.median)
    low, high = by_class[0], by_class[-1]
    if not 0 < np.median(low) < np.median(high):
        return 1.0
    # The smallest studies cannot reach a low p, but their classes can lie wholly apart.
    are_apart = min(map(len, by_class)) > 2 and low.max() < high.min()
    return np.median(high) / np.median(low) if are_apart or kruskal(*by_class)[1] < 0.01 else 1.0


def _unequal_totals(values: np.ndarray, target: Target) -> Iterator[Note]:
    """Intensities are skewed, and a difference in dilution moves nearly all of them alike."""
    values = values[:, (values > 0).mean(axis=0) > 0.5]
    if values.shape[1] < _FEWEST_FEATURES / 2 or np.nanmean(values) < 1.15 * np.nanmedian(values):
        return
    ratio = _class_ratio(np.nansum(values, axis=1), target)
    if target.has_classes and ratio > 1.2:  # a fifth more is usual by chance
        yield Note(
            f"The samples' totals are {ratio:.1f} times as high in one class as in another. If "
            "these are intensities, unequal dilution or loading makes every feature look changed.",
            "check",
            remedy=Remedy("Normalise", recipe={"normalise": "quotient"}),
        )
