"""Which features act together?"""

from typing import Any

import numpy as np
import pandas as pd

from relief_core.evidence.cross_validator import read
from relief_core.selection.cuts import chance_cut
from relief_core.selection.recipe import Recipe


def interactions(
    recipe: Recipe, X: Any, y: Any = None, *, groups: Any = None, covariates: Any = None
) -> pd.DataFrame:
    """List the pairs that tell more about the target than their two features add up to.

    The columns are `first`, `second`, `p`, `p_family` and `adds`. Of the target's variance that the
    two features leave, `adds` is the share that their interaction explains. A pair that only
    repeats a better one, through a near copy, is left out.

    Parameters
    ----------
    recipe : Recipe
    X, y : a Dataset, or the features and the target
    groups, covariates : array-like, default=None

    Examples
    --------
    >>> sorted(interactions(Recipe(), load_example("xor")).loc[0, ["first", "second"]])
    ['x1', 'x2']
    """
    samples = read(recipe, X, y, groups, covariates)
    test = chance_cut(recipe.cut)
    tests = test.significance(recipe, samples)
    selection = recipe.select(samples)
    pairs = tests.pairs
    passing = np.flatnonzero(test.verdict(tests).pairs)
    # A redundant feature counts as the one that it repeats.
    originals = np.arange(samples.n_features)
    walked, displacers, _ = selection.pruning
    originals[walked] = np.where(displacers < 0, walked, displacers)
    is_repeat = pd.DataFrame(np.sort(originals[pairs.features[passing]])).duplicated()
    passing = passing[~is_repeat]
    features = pairs.features[passing]
    by_rank = np.argsort(selection.scores.ranking[features])
    first, second = samples.names[np.take_along_axis(features, by_rank, axis=1)].T
    columns = {
        "p": pairs.p_values[passing],
        "p_family": pairs.p_family[passing] / (tests.shares.pairs or 1),
        "adds": pairs.gains[passing],
    }
    return pd.DataFrame({"first": first, "second": second} | columns)
