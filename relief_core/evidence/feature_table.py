"""Everything that is known about each feature, as one table."""

from typing import Any

import numpy as np
import pandas as pd

from relief_core.evidence.cross_validator import read
from relief_core.prediction.thresholds import positive_class
from relief_core.runtime.cache import cached
from relief_core.samples.model_matrix import centre
from relief_core.samples.samples import Samples
from relief_core.selection.chance.moderated import moderated
from relief_core.selection.cuts import chance_cut
from relief_core.selection.preparation import Prepared
from relief_core.selection.recipe import Recipe, Selection

KEPT = "kept"
BELOW_CUT = "below the cut"
DISPLACED = "displaced"
PASSED_OVER = "not picked"
EXCLUDED = "left out"
ALONE = "alone"
AMONG_OTHERS = "only among others"
BOTH = "both"
IN_A_PAIR = "in a pair"
FOLD_CHANGE = "log2_fold_change"
DIFFERENCE = "difference"
CONTRAST = "contrast"  # which class either of those sets over which


def feature_table(
    recipe: Recipe,
    X: Any,
    y: Any = None,
    *,
    groups: Any = None,
    covariates: Any = None,
    p_values: bool = True,
    positive: Any = None,
) -> pd.DataFrame:
    """List the features, the best first, with their rank, weight, direction, p-values and fate.

    The column `passes` says whether a feature is above chance "alone", "only among others", "both",
    or else "in a pair". `p_alone`, `p_among` and `p_pair` are the tests' own, and `p` is the
    smallest once each is divided by its test's share of the significance level.

    Parameters
    ----------
    recipe : Recipe
    X, y : a Dataset, or the features and the target
    groups, covariates : array-like, default=None
    p_values : bool, default=True
        Whether to add the outcome of the tests against chance.
    positive : class name, default=None
        In a small experiment, the class that a fold change sets over the other, as the column
        `contrast` says. None takes the one that is not named like a control.

    Examples
    --------
    >>> feature_table(Recipe(), load_example("xor"))["passes"].iloc[0]
    'only among others'
    """
    samples = read(recipe, X, y, groups, covariates)
    table = weight_table(recipe, samples, p_values, positive)
    selection = recipe.select(samples)  # after the tests in full, which the cut can then use
    walked, displacers, r = selection.pruning
    closest = np.full(len(table), np.nan)
    displacer = np.full(len(table), None, object)
    displacer[walked] = np.where(displacers < 0, None, samples.names[displacers])
    closest[walked] = r
    order = selection.scores.order
    displacer[selection.kept] = None
    fate = fates(selection)
    fate[recipe.excluded(samples)] = EXCLUDED
    return table.assign(fate=fate[order], displaced_by=displacer[order], r=closest[order])


def fates(selection: Selection) -> np.ndarray:
    walked, displacers, _ = selection.pruning
    fate = np.full(len(selection.scores.weights), BELOW_CUT, object)
    fate[walked] = np.where(displacers < 0, PASSED_OVER, DISPLACED)
    fate[selection.kept] = KEPT
    return fate


def weight_table(
    recipe: Recipe, samples: Samples, p_values: bool, positive: Any = None
) -> pd.DataFrame:
    """Return the part of `feature_table` that needs no cut."""
    scores = recipe.scores(samples)
    direction = _directions(recipe.prepare(samples))
    columns = {"rank": scores.ranking, "weight": scores.weights, "direction": direction}
    if p_values:
        test = chance_cut(recipe.cut)
        tests = test.significance(recipe, samples)
        verdict = test.verdict(tests)
        passes = np.array([None, ALONE, AMONG_OTHERS, BOTH])[verdict.alone + 2 * verdict.among]
        passes[verdict.paired & ~verdict.alone & ~verdict.among] = IN_A_PAIR
        columns |= {
            # What a feature does only with others has no direction.
            "direction": pd.Series(direction).mask(verdict.passes & ~verdict.alone).array,
            "passes": passes,
            "p": tests.p_values,
            "p_family": tests.p_family,
            "p_fdr": tests.p_fdr,
            "p_alone": tests.alone.p_values,
            "p_among": tests.among.p_values,
            "p_pair": tests.pairs.by_feature,
        }
        if not tests.shares.among:  # in so few samples, only the test alone is run
            columns |= dict.fromkeys(["p_among", "p_pair"], np.full(samples.n_features, np.nan))
        columns |= _effects(recipe.prepare(samples), positive)
    return pd.DataFrame(columns, index=pd.Index(samples.names, name="feature")).iloc[scores.order]


def _effects(prepared: Prepared, wanted: Any) -> dict[str, Any]:
    """In a small experiment, return the positive class less the other, or the classes' range."""
    test = moderated(prepared.scaled, prepared.steps.is_logged)
    target = prepared.scaled.target
    if test is None or not target.has_classes:
        return {}
    means = test.effects
    positive = positive_class(target, wanted)
    if positive is None:
        effects = np.ptp(means, axis=1)
        contrast = "highest over lowest class"
    else:
        effects = means[:, positive] - means[:, 1 - positive]
        contrast = f"{target.names[positive]} over {target.names[1 - positive]}"
    name = FOLD_CHANGE if test.is_log else DIFFERENCE
    return {name: np.where(test.is_tested, effects, np.nan), CONTRAST: contrast}


def _directions(prepared: Prepared) -> pd.Categorical:
    """Where there is a fold change, the direction comes from the same means."""
    samples = prepared.adjusted
    test = (
        moderated(prepared.scaled, prepared.steps.is_logged) if samples.target.has_classes else None
    )
    if test is None:
        return _plain_directions(samples)
    by_row = samples.target.matrix @ np.nan_to_num(test.effects).T
    fitted = samples.target.directions(by_row, np.ones_like(by_row, bool))
    return pd.Categorical(np.where(test.is_tested, fitted, _plain_directions(samples)))


@cached
def _plain_directions(samples: Samples) -> pd.Categorical:
    values = samples.columns(slice(None))
    present = ~np.isnan(values)
    centre(values)
    directions = pd.Series(samples.target.directions(values, present), dtype="category")
    return directions.where(samples.bounds.varying & ~samples.nominal).array
