"""Everything that is known about each feature, as one table."""

from typing import Any

import numpy as np
import pandas as pd

from relief_core.evidence.cross_validator import read
from relief_core.runtime.cache import cached
from relief_core.samples.model_matrix import centre
from relief_core.samples.samples import Samples
from relief_core.selection.cuts import shuffle_test
from relief_core.selection.recipe import Recipe

KEPT, BELOW_CUT, DISPLACED, PASSED_OVER = "kept", "below the cut", "displaced", "not picked"
ALONE, AMONG_OTHERS, BOTH = "alone", "only among others", "both"


def feature_table(
    recipe: Recipe,
    X: Any,
    y: Any = None,
    *,
    groups: Any = None,
    covariates: Any = None,
    p_values: bool = True,
) -> pd.DataFrame:
    """List the features, the best first, with their rank, weight, direction, p-values and fate.

    The column `passes` says whether a feature is above chance "alone", "only among others", or
    "both". `p_alone` and `p_among` are the two tests', and `p` is twice the smaller of them.

    Parameters
    ----------
    recipe : Recipe
    X, y : a Dataset, or the features and the target
    groups, covariates : array-like, default=None
    p_values : bool, default=True
        Whether to add the outcome of the tests against chance.

    Examples
    --------
    >>> feature_table(Recipe(), load_example("xor"))["passes"].iloc[0]
    'only among others'
    """
    samples = read(recipe, X, y, groups, covariates)
    selection = recipe.select(samples)
    walked, displacers, r = selection.pruning
    table = weight_table(recipe, samples, p_values)
    fate, closest = np.full(len(table), BELOW_CUT, object), np.full(len(table), np.nan)
    displacer = np.full(len(table), None, object)
    fate[walked] = np.where(displacers < 0, PASSED_OVER, DISPLACED)
    fate[selection.kept] = KEPT
    displacer[walked] = np.where(displacers < 0, None, samples.names[displacers])
    closest[walked], order = r, selection.scores.order
    return table.assign(fate=fate[order], displaced_by=displacer[order], r=closest[order])


def weight_table(recipe: Recipe, samples: Samples, p_values: bool) -> pd.DataFrame:
    """Return the part of `feature_table` that needs no cut."""
    scores, direction = recipe.scores(samples), _directions(recipe.prepare(samples).adjusted)
    columns = {"rank": scores.ranking, "weight": scores.weights, "direction": direction}
    if p_values:
        test = shuffle_test(recipe.cut)
        tests = test.significance(recipe, samples)
        alone, among, _ = test.verdict(tests)
        columns |= {
            "passes": np.array([None, ALONE, AMONG_OTHERS, BOTH])[alone + 2 * among],
            "p": tests.p_values,
            "p_family": tests.p_family,
            "p_fdr": tests.p_fdr,
            "p_alone": tests.alone.p_values,
            "p_among": tests.among.p_values,
        }
    return pd.DataFrame(columns, index=pd.Index(samples.names, name="feature")).iloc[scores.order]


@cached
def _directions(samples: Samples) -> pd.Categorical:
    values = samples.columns(slice(None))
    present = ~np.isnan(values)
    centre(values)
    has_one = samples.bounds.varying & ~samples.nominal
    return (
        pd.Series(samples.target.directions(values, present), dtype="category").where(has_one).array
    )
