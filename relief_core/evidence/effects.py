"""Each feature by itself, as a paper's table gives it: typical values, effect size and AUC.

The values are normalised where the recipe normalises. An effect is adjusted for the covariates and
the order of a series, while medians, shares and the AUC describe the values as they are.
"""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from relief_core.evidence.firth import log_odds_ratio
from relief_core.evidence.survival import hazard_ratios
from relief_core.runtime.progress import steps
from relief_core.samples.design import terms_by_row
from relief_core.samples.linear import is_explained, orthonormal, residuals
from relief_core.samples.samples import Samples
from relief_core.samples.targets.survival import Survival
from relief_core.selection.chance.moderated import Scale, on_a_log_scale
from relief_core.selection.preparation import Steps
from relief_core.selection.recipe import Recipe

_Z = stats.norm.ppf(0.975)
# A fold change suits intensities and counts. By rule of thumb, those come in a table this wide,
# and reach a level that their logs never do.
_OMICS_FEATURES = 100
_OMICS_LEVEL = 50
_SPEARMAN_VARIANCE = 1.06  # Fieller, Hartley and Pearson's factor for Fisher's z of ranks


def effect_table(
    recipe: Recipe, samples: Samples, features: np.ndarray, positive: int | None = None
) -> pd.DataFrame:
    """With more than two classes, an effect is of the class that the feature parts best."""
    fitted = recipe.prepare(samples).steps
    target = samples.target
    normaliser = fitted.normaliser
    if normaliser and normaliser.method == "clr":  # it gives logs, and not amounts
        normaliser = None
    values = Steps(fitted.numeric, normaliser).apply(samples.values)[:, features].astype(float)
    amounts = samples.n_features >= _OMICS_FEATURES and samples.bounds.high.max() > _OMICS_LEVEL
    amounts = amounts or normaliser is not None
    # Intervals are widened, so that a group counts as one sample.
    inflation = np.sqrt(samples.n_rows / len(np.unique(samples.units)))
    terms = terms_by_row(samples)
    rows = list[dict[str, Any]]()
    logs = _logs(recipe, samples, features, values) if amounts else np.zeros_like(values)
    for column, own_logs, feature in steps(list(zip(values.T, logs.T, features, strict=True))):
        known = ~np.isnan(column)
        x = column[known]
        y = target.matrix[known]
        design = terms if known.all() else orthonormal(terms[known])
        if len(np.unique(x)) < 2:
            rows.append({})
        elif isinstance(target, Survival):
            own = replace(samples.select(np.array([feature])), values=column[:, None])
            rows.append(_with_hazard(hazard_ratios(own, np.array([0]))))
        elif target.is_quantity:
            rows.append(
                _with_amount(x, y[:, 0], design, inflation) if fitted.numeric[feature] else {}
            )
        else:
            level = None
            if not fitted.numeric[feature] or len(np.unique(x)) == 2:
                x, level = _as_indicator(x, y, samples.encoding.levels.get(feature))
            is_amount = amounts and level is None and not np.isnan(own_logs[known]).any()
            amount = own_logs[known] if is_amount else None
            rows.append(
                _with_classes(x, y, target.names, design, positive, level, amount, inflation)
            )
    return pd.DataFrame(rows, pd.Index(samples.names[features], name="feature"))


def _logs(recipe: Recipe, samples: Samples, features: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Return natural logs. A small experiment has those of its test, so that both agree."""
    if samples.is_small_experiment:
        prepared = recipe.prepare(samples)
        logs, scale = on_a_log_scale(prepared.scaled, prepared.steps.is_logged)
        if scale is Scale.LOGGED:
            return logs[:, features] * np.log(2)
    return np.log(np.maximum(values, [_detection_limit(column) for column in values.T]))


def _detection_limit(amounts: np.ndarray) -> float:
    """Return the least amount that is logged. Zeros and all else below it are raised to it."""
    negative = amounts[amounts < 0]
    if len(negative):  # a background was subtracted, and these show the size of the noise
        return np.median(-negative)
    return amounts[amounts > 0].min(initial=1e300) / 2


def _as_indicator(x: np.ndarray, y: np.ndarray, texts: list[str] | None) -> tuple[np.ndarray, str]:
    """Take the second of two values, or else the one whose share differs most by class."""
    levels = np.unique(x)
    shares = y.T @ (x[:, None] == levels) / y.sum(axis=0).clip(1)[:, None]
    level = levels[-1 if len(levels) == 2 else np.ptp(shares, axis=0).argmax()]
    return (x == level) * 1.0, f"{level:g}" if texts is None else texts[int(level)]


def _with_hazard(ratios: pd.DataFrame) -> dict[str, Any]:
    """Of several categories, give the one whose log ratio is largest beside its interval."""
    logs = np.log(ratios)
    term = (logs["hazard ratio"].abs() / (logs["high"] - logs["low"])).idxmax()
    size, low, high = ratios.loc[term]
    return {"term": term, "effect": "hazard ratio", "size": size, "low": low, "high": high}


def _with_amount(
    x: np.ndarray, y: np.ndarray, design: np.ndarray, inflation: float
) -> dict[str, Any]:
    if not np.ptp(y) or _is_inseparable(x, y, design):
        return {"median": np.median(x)}
    rho = np.corrcoef(residuals(stats.rankdata([x, y], axis=1).T, design).T)[0, 1]
    centre = np.arctanh(np.clip(rho, -0.9999, 0.9999))
    error = np.sqrt(_SPEARMAN_VARIANCE / max(1, len(x) - 2 - design.shape[1]))
    low, high = np.tanh(centre + np.array([-1, 1]) * _Z * error * inflation)
    return {"median": np.median(x), "effect": "Spearman's ρ", "size": rho, "low": low, "high": high}


def _with_classes(
    x: np.ndarray,
    y: np.ndarray,
    names: tuple[Any, ...],
    design: np.ndarray,
    positive: int | None,
    level: str | None,
    logs: np.ndarray | None,
    inflation: float,
) -> dict[str, Any]:
    sizes = y.sum(axis=0)
    pairs = sizes * (len(x) - sizes)
    aucs = np.where(
        pairs > 0, (stats.rankdata(x) @ y - sizes * (sizes + 1) / 2) / pairs.clip(1), 0.5
    )
    versus = int(np.abs(aucs - 0.5).argmax()) if positive is None else positive
    inside = y[:, versus] > 0
    summary = np.median if level is None else np.mean
    row: dict[str, Any] = {
        f"in {name}": summary(x[members > 0]) if members.any() else np.nan
        for name, members in zip(names, y.T, strict=True)
    }
    row["of class"] = str(names[versus])
    row["shown as"] = "median" if level is None else f"share of {level}"
    if min(inside.sum(), (~inside).sum()) < 2 or _is_inseparable(x, inside, design):
        return row
    if logs is not None and np.median(x[inside]) + np.median(x[~inside]) > 0:
        effect = "fold change"
        log, ends = _log_fold_change(logs, inside, design)
    else:
        effect = "odds ratio per SD" if level is None else "odds ratio"
        log, ends = log_odds_ratio(x if level else x / x.std(ddof=1), inside, design)
    size, low, high = np.exp(np.append(log, log + (ends - log) * inflation).clip(-99, 99))
    return row | {"effect": effect, "size": size, "low": low, "high": high, "auc": aucs[versus]}


def _is_inseparable(x: np.ndarray, y: np.ndarray, design: np.ndarray) -> bool:
    """Whether the design leaves too little of the feature or the target to estimate an effect."""
    both = np.column_stack([x, y])
    return len(x) < design.shape[1] + 2 or bool(is_explained(both, design).any())


def _log_fold_change(
    logs: np.ndarray, inside: np.ndarray, design: np.ndarray
) -> tuple[float, np.ndarray]:
    """Compare the geometric means by regression. Without covariates, this is Welch's method."""
    contrast = residuals(inside * 1.0, design)
    model = np.column_stack([design, contrast / np.linalg.norm(contrast)])
    contrast /= contrast @ contrast
    free = (1 - np.square(model).sum(axis=1)).clip(1e-9)  # 1 less each row's leverage
    errors = np.bincount(inside, np.square(contrast * residuals(logs, model)) / free).clip(1e-30)
    # The degrees of freedom are Welch and Satterthwaite's.
    freedom = errors.sum() ** 2 / (errors**2 / np.bincount(inside, free)).sum()
    log = contrast @ logs
    return log, log + stats.t.ppf([0.025, 0.975], max(freedom, 1)) * np.sqrt(errors.sum())
