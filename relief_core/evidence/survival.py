"""A survival target as papers show it: hazard ratios, and Kaplan-Meier curves."""

import numpy as np
import pandas as pd
from scipy import stats

from relief_core.evidence.held_out import HeldOut
from relief_core.runtime.wording import rounded
from relief_core.samples.design import terms_by_row
from relief_core.samples.hazards import fit_cox
from relief_core.samples.model_matrix import ModelMatrix
from relief_core.samples.samples import Samples
from relief_core.samples.targets.survival import Survival

_WEAK_PENALTY = 1e-3  # it only keeps a ratio finite where a category has no event
RISK_GROUPS = ["low risk", "middle risk", "high risk"]


def hazard_ratios(samples: Samples, features: np.ndarray) -> pd.DataFrame:
    """Fit these features together by plain Cox regression, adjusted for the design.

    A number's ratio is for one standard deviation, or for the higher of its two values. A
    category's is against the commonest. A group counts once in the intervals.
    """
    target = samples.target
    matrix = ModelMatrix.fit(samples, features)
    assert isinstance(target, Survival)
    X = matrix.of(samples.values)
    names = []
    kept = []
    for feature in features.tolist():
        columns = np.flatnonzero(matrix.sources == feature)
        name = samples.names[feature]
        if samples.nominal[feature]:
            reference = columns[matrix.means[columns].argmax()]
            texts = {c: samples.encoding.level_text(feature, matrix.levels[c]) for c in columns}
            columns = columns[columns != reference]
            names += [f"{name}: {texts[c]} against {texts[reference]}" for c in columns]
        elif samples.is_measured[feature]:
            names.append(f"{name}, per SD of {rounded(matrix.scales[columns[0]])}")
        else:
            X[:, columns] /= np.ptp(X[:, columns]) or 1
            names.append(
                f"{name}: {samples.bounds.high[feature]:g} against {samples.bounds.low[feature]:g}"
            )
        kept += columns.tolist()
    design = terms_by_row(samples) * np.sqrt(samples.n_rows)
    fit = fit_cox(
        target.risk_sets, np.hstack([X[:, kept], design - design.mean(axis=0)]), _WEAK_PENALTY
    )
    variances = np.linalg.inv(fit.information).diagonal() * samples.n_rows / len(set(samples.units))
    logs = fit.slopes[:, None] + np.outer(np.sqrt(variances), stats.norm.ppf([0.5, 0.025, 0.975]))
    logs = logs[: len(kept)]
    index = pd.Index(names, name="term")
    return pd.DataFrame(np.exp(logs.clip(-99, 99)), index, ["hazard ratio", "low", "high"])


def risk_groups(held_out: HeldOut) -> pd.Categorical:
    """Return each sample's third by risk, within the fold that first held it out."""
    thirds = np.zeros(held_out.rows.max() + 1, int)
    for fold in held_out.folds[::-1]:
        places = (stats.rankdata(fold.predictions.values[:, 0]) - 0.5) / len(fold.rows)
        thirds[fold.rows] = 3 * places
    return pd.Categorical.from_codes(thirds[held_out.rows], RISK_GROUPS)


def kaplan_meier(target: Survival) -> pd.Series:
    """Return the share that is free of the event, by time, from 0 to the last follow-up."""
    shares = np.append(1, target.risk_sets.kaplan_meier())
    return pd.Series([*shares, shares[-1]], [0, *target.risk_sets.times, target.times.max()])
