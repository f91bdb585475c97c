"""A list of the user's own, in the place of a method."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import ClassVar

import pandas as pd

from relief_core.base import Scorer, Scores
from relief_core.samples.encoding import positions_of
from relief_core.samples.samples import Samples


@dataclass(repr=False, eq=False)
class Chosen(Scorer):
    """The features that you name, in your order, for `Recipe(list_from=…)`.

    No fold can choose them anew. So if you picked them after seeing the data, their score flatters.

    Parameters
    ----------
    features : names or positions
    n_features_to_select : int, float or None, default=None
        A count, a share, or None for all of them.
    nominal : names, positions, a mask or "all", default=None
        Columns to read as categories, besides those of text.

    Examples
    --------
    >>> recipe = Recipe(list_from=Chosen(["proline", "hue"])).fit(load_example("wine"))
    >>> recipe.get_feature_names_out().tolist()
    ['hue', 'proline']
    """

    features: Sequence[str | int] = ()
    n_features_to_select: int | float | None = field(default=None, kw_only=True)

    _parameter_constraints: ClassVar = Scorer._parameter_constraints | {"features": ["array-like"]}

    def _weigh(self, samples: Samples) -> Scores:
        chosen = pd.unique(positions_of(self.features, samples.names, "Chosen"))
        return Scores.in_order(chosen, samples.n_features)
