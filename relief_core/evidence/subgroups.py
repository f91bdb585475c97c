"""A validated score within subgroups, such as each sex or each site."""

import numpy as np
import pandas as pd

from relief_core.evidence.validation import Validation
from relief_core.prediction.measures import fold_mean, measure
from relief_core.samples.encoding import as_text
from relief_core.samples.targets.measures import Predictions


def by_subgroup(validation: Validation, column: pd.Series) -> pd.DataFrame:
    """Score each fold's held-out samples of each value, and take the mean over the folds."""
    target = validation.held_out.target
    rows = []
    name = target.ranking_measure or validation.scoring
    for value in column.dropna().unique():
        members = np.flatnonzero(column == value)
        scores = []
        for fold in validation.held_out.folds:
            own = np.flatnonzero(np.isin(fold.rows, members))
            if len(own) > 1:
                predictions = Predictions(*(part[own] for part in fold.predictions))
                scores.append(measure(name, fold.truth.take(own), predictions))
        score = float(fold_mean(np.array(scores))) if scores else np.nan
        rows.append((f"{column.name}: {as_text(value)}", len(members), score))
    return pd.DataFrame(rows, columns=["subgroup", "samples", target.measures[name].label])
