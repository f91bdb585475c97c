"""A linear panel written out, so that it can be printed in a paper."""

import numpy as np
import pandas as pd

from relief_core.prediction.calculator import Calculator
from relief_core.prediction.models.linear import Linear

INTERCEPT = "(intercept)"


def coefficients(calculator: Calculator, positive: int | None) -> pd.DataFrame:
    """Return the terms × the outputs. Of two classes, that is the log odds of the positive one.

    A feature's units are those that the recipe gives it, so logged if it logs. A category's term
    is 1 for its samples, and otherwise 0.
    """
    matrix = calculator.predictor.matrix
    model = calculator.predictor.model
    if not isinstance(model, Linear):
        raise AttributeError("Only a linear panel has coefficients.")
    numeric = np.isnan(matrix.levels)
    target = calculator.target
    slopes = model.slopes / np.where(numeric, matrix.scales, 1)[:, None]
    table = np.vstack([model.intercepts - (matrix.means * numeric) @ slopes, slopes])
    outputs = ["coefficient"]
    if positive is not None:
        table = table[:, [positive]] - table[:, [1 - positive]]
    elif target.has_classes:
        outputs = [f"score of {name}" for name in target.names]
    names = calculator.names[matrix.sources]
    encoding = calculator.intake.encoding
    terms = [
        name if np.isnan(level) else f"{name} = {encoding.level_text(source, level)}"
        for name, source, level in zip(names, matrix.sources, matrix.levels, strict=True)
    ]
    return pd.DataFrame(table, pd.Index([INTERCEPT, *terms], name="term"), outputs)
