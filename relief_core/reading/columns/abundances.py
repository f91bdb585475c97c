"""Sequencing counts and intensities, whose samples compare only once they are normalised."""

from collections.abc import Iterator

import numpy as np
from scipy.stats import kruskal

from relief_core.reading import vocabulary
from relief_core.reading.columns.clinical_columns import find_clinical_columns
from relief_core.reading.columns.interpretation import Interpretation
from relief_core.reading.columns.set_aside import Reason
from relief_core.reading.notes import Note, Remedy, give_role
from relief_core.runtime.errors import DataError
from relief_core.runtime.wording import listed
from relief_core.samples.targets import Target

_FEWEST_FEATURES = 40  # with fewer, a sample's depth cannot be told from its signal
_MOST_CELLS = 3_000_000  # that are judged, which bounds the time
_FEWEST_READS = 1000  # in a typical sample
_RARE = 10  # a mean count; unfiltered counts have such genes, and an array's background has none


def find_counts(known: Interpretation) -> None:
    """Normalise count-like values of genes or taxa, and ask about those of anything else."""
    numeric = np.flatnonzero(known.roles == "numeric")
    wish = known.wishes.counts
    if len(numeric) < _FEWEST_FEATURES and not wish:
        return
    names = known.columns.names[numeric]
    values = known.values(numeric)
    clinical = find_clinical_columns(values, names) if len(numeric) else np.zeros(0, bool)
    if clinical.all() or (np.fmin.reduce(values)[~clinical] < 0).any():
        if wish:
            raise DataError(
                "Sequencing counts are numbers of 0 or above, and these features are not."
            )
        return
    step = 1 + values.size // _MOST_CELLS if len(names) > 4 * _FEWEST_FEATURES else 1
    genes = values[:, np.flatnonzero(~clinical)[::step]]
    if not _look_like_counts(genes, step, known.target):
        known.notes += _unequal_totals(genes, known.target) if not wish else []
    elif not vocabulary.are_genes(names):
        depth = Remedy(
            "They are sequencing counts, whose total is only the depth", {"counts": True}
        )
        signal = Remedy("A sample's total is part of the signal", {"counts": False})
        known.ask(
            "The features look like counts. What does a sample's total mean?", [], signal, depth
        )
    elif wish is None:
        text = "The features are read as sequencing counts, and normalised for depth by default."
        known.notes.append(Note(text, "read", (), Remedy("Not counts", {"counts": False})))
        known.decide(counts=True)
    if known.reading.counts:
        chosen = known.chosen[numeric]
        known.aside |= dict.fromkeys(numeric[clinical & ~chosen].tolist(), Reason.NO_GENE)
        known.decide()
        if len(kept := names[clinical & chosen]):
            text = f"Normalised for depth as if a gene, so the weight may mislead: {listed(kept)}."
            adjust = give_role("Adjust instead", kept, "covariate")
            known.notes.append(Note(text, "check", tuple(kept), adjust))


def _look_like_counts(values: np.ndarray, step: int, target: Target) -> bool:
    """Counts are whole, have neither a ceiling nor a floor, and vary at least as Poisson's do.

    Each of the columns stands for `step` of the table's.
    """
    if np.isnan(values).mean() > 0.01 or step * np.median(np.nansum(values, 1)) < _FEWEST_READS:
        return False
    values = np.nan_to_num(values[:, np.nansum(values, axis=0) > 0])
    tops = values.max(axis=0)
    # Programs that share out ambiguous reads leave some fractions.
    are_whole = (values[values > 0] % 1 == 0).mean() >= 0.6
    # Pixels and scores end at one value.
    has_ceiling = tops.max() < 1.3 * np.quantile(tops, 0.9) or (tops == tops.max()).mean() > 0.02
    if not are_whole or has_ceiling or _has_floor(values) or _is_scaled_signal(values, target):
        return False
    return _has_counting_noise(values)


def _is_scaled_signal(values: np.ndarray, target: Target) -> bool:
    """An array's background leaves no feature near 0, and its samples are scaled to be alike.

    Counts lose their rare genes to a filter too, but their depths still differ. At even depths,
    genes that rise in one class push all the others down there.
    """
    totals = values.sum(axis=1)
    has_rare = np.quantile(values.mean(axis=0), 0.01) < _RARE
    if has_rare or totals.std() >= 0.15 * totals.mean():
        return False
    levels = np.median(values / values.mean(axis=0), axis=1) / totals
    by_class = [levels[target.strata == each] for each in np.unique(target.strata)]
    typical = [np.median(each) for each in by_class]
    return not (max(typical) > 1.1 * min(typical) and kruskal(*by_class).pvalue < 0.01)


def _has_floor(values: np.ndarray) -> bool:
    """Clipped noise piles up on the lowest value, above an even spread of the next ones."""
    above = values - values.min()
    near, further = (((above > start) & (above <= start + 10)).mean() for start in (0, 10))
    piles_up = (above == 0).mean() > max(0.01, near) and near < 1.3 * further
    return bool(piles_up or values.min() > 50)


def _has_counting_noise(values: np.ndarray) -> bool:
    """Counting adds 1 / mean to a feature's relative variance, which rounding does not."""
    means = values.mean(axis=0)
    relative = values.var(axis=0, ddof=1) / means**2
    rare = means <= np.quantile(means, 0.1)
    common = means >= np.median(means)
    expected = np.median(1 / means[rare])
    observed = np.median(relative[rare])
    margin = 4 * relative[rare].std() / np.sqrt(rare.sum())
    excess = observed - np.median(relative[common] - 1 / means[common])
    can_tell = np.median(means[common]) > 2 * np.median(means[rare])
    lacks_it = can_tell and excess < min(expected / 3, expected - margin)
    return bool(observed > 0.7 * expected and not lacks_it)


def _unequal_totals(values: np.ndarray, target: Target) -> Iterator[Note]:
    """Intensities are skewed, and a difference in dilution moves nearly all of them alike."""
    if not target.has_classes:
        return
    values = values[:, (values > 0).mean(axis=0) > 0.5]
    if values.shape[1] < _FEWEST_FEATURES / 2 or np.nanmean(values) < 1.15 * np.nanmedian(values):
        return
    sums = np.nansum(values, axis=1)
    totals = [sums[target.values == label] for label in range(len(target.names))]
    typical = np.array([np.median(each) for each in totals])
    low = typical.argmin()
    high = typical.argmax()
    if not typical[high] > 1.2 * typical[low] > 0:  # a fifth more is usual by chance
        return
    # The smallest studies cannot reach a low p, but their totals can lie wholly apart.
    apart = min(map(len, totals)) > 2 and totals[low].max() < totals[high].min()
    if apart or kruskal(*totals).pvalue < 0.01:
        yield Note(
            f"The samples' totals are {typical[high] / typical[low]:.1f} times as high in "
            f"“{target.names[high]}” as in “{target.names[low]}”. If these are intensities, a "
            "difference in dilution or loading makes every feature look changed.",
            "check",
            remedy=Remedy("Normalise", recipe={"normalise": "quotient"}),
        )
