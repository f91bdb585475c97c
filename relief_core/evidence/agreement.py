"""Relief's weights beside mutual information."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from relief_core.evidence.comparison import with_scorer
from relief_core.evidence.cross_validator import read
from relief_core.rivals.information import MutualInformation
from relief_core.runtime.summary import Summarised, Summary
from relief_core.selection.recipe import Recipe


@dataclass(frozen=True, repr=False)
class Agreement(Summarised):
    table: pd.DataFrame  # by feature: weight, rank, information, information_rank

    def summary(self) -> Summary:
        text = f"The rank correlation with mutual information is {self.rank_correlation:.2f}."
        return Summary(text, self.table.sort_values("rank"))

    @property
    def rank_correlation(self) -> float:
        values = self.table[["weight", "information"]]
        return float(values.corr("spearman").iloc[0, 1])

    def overlap(self, most: int = 200) -> pd.DataFrame:
        """The share that two top lists have in common as they grow, and the share by chance."""
        counts = np.arange(1, min(most, len(self.table)) + 1)
        in_both_from = np.sort(np.maximum(self.table["rank"], self.table["information_rank"]))
        shared = np.searchsorted(in_both_from, counts, side="right")
        return pd.DataFrame(
            {"n_features": counts, "shared": shared / counts, "chance": counts / len(self.table)}
        )

    def n_tied(self, count: int) -> int:
        """Count the features that tie for the list's last place. It is 0 if all are in it."""
        values = np.sort(self.table["information"].to_numpy())[::-1]
        is_tied = np.isclose(values, values[count - 1])
        return int(is_tied.sum()) if is_tied[count:].any() else 0

    def found_by(self, count: int) -> pd.Series:
        """For top lists of this length: both, relief, information or neither."""
        by_relief = self.table["rank"] <= count
        by_information = self.table["information_rank"] <= count
        kinds = np.array(["neither", "information", "relief", "both"])
        return pd.Series(kinds[2 * by_relief + by_information], index=self.table.index)

    def lists(self, count: int) -> dict[str, list[str]]:
        """The features that both, only Relief or only information finds, the best first."""
        found_by = self.found_by(count)
        ranks = {"both": "rank", "relief": "rank", "information": "information_rank"}
        return {
            kind: list(self.table[found_by == kind].sort_values(rank).index)
            for kind, rank in ranks.items()
        }


def agreement(
    recipe: Recipe, X: Any, y: Any = None, *, groups: Any = None, covariates: Any = None
) -> Agreement:
    """Put the recipe's weights beside mutual information.

    Parameters
    ----------
    recipe : Recipe
    X, y : a Dataset, or the features and the target
    groups, covariates : array-like, default=None

    Examples
    --------
    >>> sorted(agreement(Recipe(), load_example("xor")).lists(2)["relief"])
    ['x1', 'x2']
    """
    samples = read(recipe, X, y, groups, covariates)
    own = recipe.scores(samples)
    other = with_scorer(recipe, MutualInformation(), samples).scores(samples)
    columns = {
        "weight": own.weights,
        "rank": own.ranking,
        "information": other.weights,
        "information_rank": other.ranking,
    }
    return Agreement(pd.DataFrame(columns, index=pd.Index(samples.names, name="feature")))
