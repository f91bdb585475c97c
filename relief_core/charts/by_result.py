"""The dashboard's figure for each kind of result, for use in Python."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from sklearn.utils.validation import check_is_fitted

from relief_core.base import Scorer, Selector
from relief_core.charts import basic, results, weights
from relief_core.evidence.agreement import Agreement
from relief_core.evidence.comparison import Comparison
from relief_core.evidence.feature_table import BELOW_CUT, KEPT, fates
from relief_core.evidence.grid import Scored
from relief_core.evidence.held_out import HeldOut
from relief_core.evidence.independent import IndependentTest
from relief_core.evidence.stability import Stability
from relief_core.evidence.sweeps import Contrast, Sweep
from relief_core.evidence.validation import Validation
from relief_core.relief.explain import Explanation
from relief_core.runtime.errors import DataError
from relief_core.selection.recipe import Recipe

_MOST_BARS = 20
_MOST_LINES = 8


def plot(result: Any) -> go.Figure:
    """Draw a result as the dashboard does, and return the Plotly figure.

    Parameters
    ----------
    result
        A fitted scorer or recipe, a `feature_table`, the `held_out` of a validation, or what
        `validate`, `validate_on`, `stability`, `agreement`, `compare`, `sweep`, `contrast` or
        `explain` returns.

    Examples
    --------
    >>> plot(Recipe().fit(load_example("wine"))).layout.xaxis.title.text
    'Weight'
    """
    for kind, draw in CHARTS.items():
        if isinstance(result, kind):
            return draw(result).update_layout(template="plotly_white")
    raise DataError(
        f"There is no figure for a {type(result).__name__}. Plot a fitted scorer or recipe, or a "
        "result, such as that of validate(Panel(), data)."
    )


def _feature_table(table: pd.DataFrame) -> go.Figure:
    if "fate" not in table:
        raise DataError("Of tables, only that of feature_table has a figure.")
    return weights.ranked_bars(table, list(table.index), _MOST_BARS)


def _fitted(selector: Selector) -> go.Figure:
    check_is_fitted(selector)
    if isinstance(selector, Recipe):
        scores, fate = selector.selection_.scores, fates(selector.selection_)
    else:
        scores, fate = selector.scores_, np.where(selector.get_support(), KEPT, BELOW_CUT)
    names = getattr(selector, "feature_names_in_", [f"x{n}" for n in range(len(fate))])
    table = pd.DataFrame({"weight": scores.weights, "fate": fate}, names)
    return _feature_table(table.iloc[scores.order])


def _sweep(sweep: Sweep) -> go.Figure:
    index = sweep.weights.index
    flat = pd.Index(map(str, index), name=", ".join(index.names))
    if sweep.measure is not None:
        scores = sweep.curves.set_axis(flat)
        return results.sweep_map(scores, sweep.curve_means, sweep.in_force, flat.name)
    best = sweep.weights[sweep.ranks.mean().nsmallest(_MOST_LINES).index]
    return basic.lines(best.set_axis(flat), flat.name, "Weight", named=True)


def _explanation(parts: Explanation) -> go.Figure:
    by_row = parts.by_sample["contribution"].sort_values(ascending=False)
    between = by_row.index[_MOST_BARS // 2 : -_MOST_BARS // 2]
    return weights.parts_of_weight(by_row.drop(between), "Row")


# The first that fits is taken.
CHARTS: dict[Any, Callable[[Any], go.Figure]] = {
    Scorer | Recipe: _fitted,
    pd.DataFrame: _feature_table,
    Validation: results.validation_curve,
    Scored | IndependentTest: lambda it: results.predictions(it.held_out),
    HeldOut: results.predictions,
    Stability: lambda it: results.frequencies(
        it.table.nsmallest(_MOST_BARS, "mean_rank"), it.threshold
    ),
    Agreement: lambda it: results.against_information(it, min(20, max(1, len(it.table) // 2))),
    Comparison: lambda it: results.method_curves(it.results_of(), it.validator.measure.label),
    Sweep: _sweep,
    Contrast: lambda it: basic.bars(pd.Series({"before": it.before, "after": it.after}), "Score"),
    Explanation: _explanation,
}
