"""The table of Compare: its time beside scikit-learn and fast-select, and its claims on noise."""

import sys
from collections.abc import Iterator
from functools import partial
from typing import Any

import fast_select
import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_selection import mutual_info_classif
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

import relief_core as core
from benchmarks.measure import duration, heading, row, seconds, table
from relief_core.prediction.models import svm
from relief_core.samples.inputs import as_samples
from relief_core.samples.resampling import as_folds

COUNT = 10
K = 5
RIVALS = {"mRMR": core.MRMR(), "MI": core.MutualInformation(), "Forest": core.ForestImportance()}


def ours(X: Any, y: Any, models: list[str], **split: Any) -> pd.DataFrame:
    recipe = core.Recipe(core.ReliefF())
    options = {"count": COUNT, "n_neighbors": K, "consensus": False}
    return core.compare(recipe, X, y, rivals=RIVALS, models=models, **options, **split).scores


def _lists(X: np.ndarray, y: np.ndarray) -> Iterator[np.ndarray]:
    relief = fast_select.ReliefF(n_neighbors=10, backend="cpu", n_jobs=-1).fit(X, y)
    yield np.argsort(-relief.feature_importances_)[:COUNT]
    quartiles = X.argsort(axis=0).argsort(axis=0) * 4 // len(X)
    yield fast_select.mRMR(COUNT, backend="cpu").fit(quartiles, y).top_features_
    yield np.argsort(-mutual_info_classif(X, y, random_state=0))[:COUNT]
    forest = RandomForestClassifier(random_state=0, n_jobs=-1).fit(X, y)
    yield np.argsort(-forest.feature_importances_)[:COUNT]
    yield np.arange(X.shape[1])


def _model(name: str, n_features: int) -> Any:
    if name == "svm":
        grid = {"C": svm.PENALTIES, "gamma": np.divide(svm.GAMMA_FACTORS, n_features)}
        return GridSearchCV(SVC(), grid, cv=svm.N_TUNING_FOLDS)
    return KNeighborsClassifier(K) if name == "knn" else RandomForestClassifier(n_jobs=-1)


def theirs(X: np.ndarray, y: np.ndarray, model: str, folds: list[Any]) -> np.ndarray:
    """Each selector is fitted once a fold, and there are no intervals."""
    scores = []
    for train, test in folds:
        scaled = StandardScaler().fit(X[train]).transform(X)
        fold = []
        for kept in _lists(X[train], y[train]):
            fitted = _model(model, len(kept)).fit(scaled[train][:, kept], y[train])
            fold.append(fitted.score(scaled[test][:, kept], y[test]))
        scores.append(fold)
    return np.mean(scores, axis=0)


def speed() -> None:
    heading("Table", "Model", "Relief Lab", "The libraries", "Ratio", "Largest difference")
    for shape in ((400, 40), (100, 2000)):
        X, y = table(*shape)
        X[:, :20] -= 0.4 * y[:, None]  # so that the scores are not all near 1
        folds = as_folds(5, as_samples(X, y))
        for model in ("knn", "svm", "forest"):
            own = partial(ours, X, y, [model], cv=folds)
            peer = partial(theirs, X, y, model, folds)
            difference = np.abs(own()["score"] - peer()).max()
            times = seconds(own, peer)
            ratio = f"{times[1] / times[0]:.1f}×"
            row(
                "{:,} × {:,}".format(*shape),
                model,
                *map(duration, times),
                ratio,
                f"{difference:.3f}",
            )


def noise(n_studies: int = 30) -> None:
    """A cell's interval should lie above guessing in at most 2.5% of the studies."""
    heading("Split", "Cells", "Above guessing")
    y = np.arange(80) % 2
    for name, cv in (("Five folds", 5), ("Holdout", core.Holdout())):
        draws = (np.random.default_rng(seed).normal(size=(80, 200)) for seed in range(n_studies))
        cells = pd.concat(ours(X, y, ["knn", "svm", "forest"], cv=cv) for X in draws)
        row(name, len(cells), f"{(cells['low'] > 0.5).mean():.1%}")


if __name__ == "__main__":
    for part in sys.argv[1:] or ["speed", "noise"]:
        {"speed": speed, "noise": noise}[part]()
