"""The panel against a Cox Lasso that is tuned inside the same folds, on survival tables.

python -m benchmarks.survival FOLDER
"""

import sys
import warnings

import numpy as np
import pandas as pd
from sklearn.model_selection import GridSearchCV, KFold, RepeatedStratifiedKFold
from sksurv.linear_model import CoxnetSurvivalAnalysis
from sksurv.metrics import concordance_index_censored

import relief_core as core
from benchmarks.measure import heading, row
from benchmarks.quality import tables
from relief_core.samples.inputs import as_samples


def cox_lasso(X: np.ndarray, y: np.ndarray, new: np.ndarray) -> tuple[np.ndarray, int]:
    means = np.nanmean(X, axis=0)
    scales = np.nanstd(X, axis=0).clip(1e-9)
    X, new = (np.nan_to_num((each - means) / scales) for each in (X, new))
    path = CoxnetSurvivalAnalysis(n_alphas=12, l1_ratio=1, alpha_min_ratio=0.05, max_iter=2000).fit(
        X, y
    )
    search = GridSearchCV(
        CoxnetSurvivalAnalysis(l1_ratio=1, max_iter=2000),
        {"alphas": [[each] for each in path.alphas_]},
        cv=KFold(5, shuffle=True, random_state=0),
        error_score=0.5,
    ).fit(X, y)
    return search.predict(new), np.count_nonzero(search.best_estimator_.coef_)


def compare(data: core.Dataset) -> np.ndarray:
    """Return the C-index and size of each, on five folds that are drawn twice."""
    target = as_samples(data).target
    y = np.rec.fromarrays([target.values[:, 0] > 0, target.values[:, 1]], names="event,time")
    X = pd.get_dummies(data.X, dtype=float).to_numpy()
    found = []
    for train, test in RepeatedStratifiedKFold(n_repeats=2, random_state=0).split(X, y["event"]):
        panel = core.Panel().fit(data.X.iloc[train], y[train])
        fits = (
            (panel.predict(data.X.iloc[test]), len(panel.features_)),
            cox_lasso(X[train], y[train], X[test]),
        )
        found.append(
            [
                (concordance_index_censored(y["event"][test], y["time"][test], risks)[0], size)
                for risks, size in fits
            ]
        )
    return np.mean(found, axis=0)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    heading("Table", "Shape", "Pass", "Panel: C-index (size)", "Cox Lasso: C-index (size)")
    for name, data in tables(sys.argv[1]):
        if data.task == "survival":
            scores = (f"{score:.3f} ({size:.0f})" for score, size in compare(data))
            row(
                name,
                "{:,} × {:,}".format(*data.X.shape),
                core.Recipe().fit(data).candidates_.sum(),
                *scores,
            )
