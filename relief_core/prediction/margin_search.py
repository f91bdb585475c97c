"""The margin search as a scorer of its own."""

from relief_core.base import Scorer, Scores
from relief_core.prediction.pools import DEPTH
from relief_core.prediction.searches import MARGIN, Searches
from relief_core.samples.samples import Samples
from relief_core.selection.recipe import Recipe


class MarginSearch(Scorer):
    """Pick features one by one, each for what it adds to the margin between hits and misses.

    This is one of the searches of `Panel`, for use as a second stage or as a rival. It draws on the
    features that the default recipe keeps. A weight is 1 / the place at which one was picked.

    Parameters
    ----------
    n_features_to_select : int, float or None, default=10
        A count, a share, or None for all that the method ranks.
    nominal : names, positions, a mask or "all", default=None
        Columns to read as categories, besides those of text.

    Examples
    --------
    >>> scorer = MarginSearch(n_features_to_select=2).fit(load_example("xor"))
    >>> scorer.get_feature_names_out().tolist()
    ['x1', 'x2']
    """

    def _weigh(self, samples: Samples) -> Scores:
        asked = self.n_selected(samples.n_features) if self.n_features_to_select else 0
        searches = Searches(Recipe(normalise=None), max(DEPTH, asked), names=(MARGIN,))
        return Scores.in_order(searches.run(samples).orders[MARGIN], samples.n_features)
