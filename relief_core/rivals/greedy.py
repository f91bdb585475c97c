"""Scorers that pick one feature after another, weighing relevance against redundancy."""

from dataclasses import dataclass

import numpy as np

from relief_core.base import Scorer, Scores
from relief_core.rivals.entropy import Binned, binned, binned_target
from relief_core.runtime.progress import steps
from relief_core.samples.samples import Samples

DEPTH = 100  # how many features a search picks, unless more are asked for


def _depth(scorer: Scorer, available: int) -> int:
    asked = scorer.n_selected(available) if scorer.n_features_to_select else 0
    return min(available, max(DEPTH, asked))


class MRMR(Scorer):
    """Minimum redundancy, maximum relevance (Peng, Long and Ding 2005), on bins of equal count.

    Next comes the feature whose mutual information with the target, less its mean with the
    picked features, is highest.

    Parameters
    ----------
    n_features_to_select : int, float or None, default=10
        A count, a share, or None for all that the method ranks.
    nominal : names, positions, a mask or "all", default=None
        Columns to read as categories, besides those of text.

    Examples
    --------
    >>> scorer = MRMR(n_features_to_select=2).fit(load_example("wine"))
    >>> scorer.get_feature_names_out().tolist()
    ['alcohol', 'flavanoids']
    """

    def _weigh(self, samples: Samples) -> Scores:
        features = Binned.of(binned(samples, np.arange(samples.n_features)))
        relevance = features.shared_information(binned_target(samples))
        chosen: list[int] = []
        waiting = samples.bounds.varying.copy()
        redundancy = np.zeros(samples.n_features)
        for size in steps(range(_depth(self, int(waiting.sum())))):
            best = int(np.where(waiting, relevance - redundancy / max(1, size), -np.inf).argmax())
            redundancy += features.shared_information(features.levels[best])
            waiting[best] = False
            chosen.append(best)
        return Scores.in_order(chosen, samples.n_features)


@dataclass(repr=False, eq=False, kw_only=True)
class FCBF(Scorer):
    """Fast correlation-based filter (Yu and Liu 2003), on bins of equal count.

    A feature goes if a better one tells at least as much about it as it tells about the target.

    Parameters
    ----------
    n_features_to_select : int, float or None, default=None
        A count, a share, or None for all that the method ranks.
    nominal : names, positions, a mask or "all", default=None
        Columns to read as categories, besides those of text.

    Examples
    --------
    >>> scorer = FCBF(n_features_to_select=2).fit(load_example("wine"))
    >>> scorer.get_feature_names_out().tolist()
    ['flavanoids', 'proline']
    """

    n_features_to_select: int | float | None = None

    def _weigh(self, samples: Samples) -> Scores:
        features = Binned.of(binned(samples, np.arange(samples.n_features)))
        relevance = features.symmetric_uncertainty(binned_target(samples))
        waiting = np.argsort(-relevance, kind="stable")[: (relevance > 0).sum()]
        chosen = []
        for _ in steps(range(_depth(self, len(waiting)))):
            chosen.append(waiting[0])
            waiting = waiting[
                features.take(waiting).symmetric_uncertainty(features.levels[waiting[0]])
                < relevance[waiting]
            ]
            waiting = waiting[waiting != chosen[-1]]
            if not len(waiting):
                break
        return Scores.in_order(chosen, samples.n_features)


@dataclass(repr=False, eq=False, kw_only=True)
class CFS(Scorer):
    """Correlation-based feature selection (Hall 1999): forward search while the merit rises.

    Parameters
    ----------
    n_features_to_select : int, float or None, default=None
        A count, a share, or None for all that the method ranks.
    nominal : names, positions, a mask or "all", default=None
        Columns to read as categories, besides those of text.

    Examples
    --------
    >>> scorer = CFS(n_features_to_select=2).fit(load_example("wine"))
    >>> scorer.get_feature_names_out().tolist()
    ['flavanoids', 'proline']
    """

    n_features_to_select: int | float | None = None

    def _weigh(self, samples: Samples) -> Scores:
        features = Binned.of(binned(samples, np.arange(samples.n_features)))
        relevance = features.symmetric_uncertainty(binned_target(samples))
        chosen: list[int] = []
        merit = 0.0
        among_chosen = 0.0
        with_chosen = np.zeros(samples.n_features)
        for size in steps(range(1, _depth(self, samples.n_features) + 1)):
            merits = relevance[chosen].sum() + relevance
            merits /= np.sqrt(size + 2 * (among_chosen + with_chosen))
            merits[chosen] = 0
            best = int(merits.argmax())
            if merits[best] <= merit + 1e-12:
                break
            merit = merits[best]
            among_chosen = among_chosen + with_chosen[best]
            with_chosen += features.symmetric_uncertainty(features.levels[best])
            chosen.append(best)
        return Scores.in_order(chosen, samples.n_features)
