"""How right the answers are, on every table in a folder.

    python -m benchmarks.quality FOLDER [weights | lists | panels]

A shadow is a copy of a column with its rows shuffled, so every shadow that is kept is false.
"""

import sys
import time
import warnings
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.linear_model import LassoCV, RidgeClassifierCV, RidgeCV
from sklearn.model_selection import KFold

import relief_core as core
from benchmarks.measure import duration, heading, row
from relief_core.base import Scorer
from relief_core.evidence.cross_validator import CVOptions, Split
from relief_core.prediction.planning import Plan
from relief_core.rivals.lasso import _path
from relief_core.samples.inputs import as_samples
from relief_core.samples.samples import Samples

LABELS = (
    "actual",
    "labels",
    "metadata",
    "outcome",
    "DOS",
    ".cls",
)  # words in the name of a labels file
SCORINGS = {"classes": "balanced_accuracy", "continuous": "r2"}
FEWEST_TO_VALIDATE = 30  # rows, below which a score says little about a method
MOST_FOR_BORUTA = 30_000  # columns, above which it takes minutes
MOST_ROWS_WEIGHED = 1500  # a table with over twice as many is sampled
CURVE_COUNTS = [1, 2, 3, 5, 10, 20]
SCORERS = {"default": core.Recipe().used_scorer, "textbook": core.ReliefF()}


def tables(folder: str) -> Iterator[tuple[str, core.Dataset]]:
    """A labels file belongs to the table whose name starts with the same word."""
    paths = sorted(path for path in Path(folder).iterdir() if path.suffix != ".md")
    labels = {
        path.name.split("_")[0]: path for path in paths if any(w in path.name for w in LABELS)
    }
    for path in paths:
        if path not in labels.values():
            try:
                yield path.name, core.load_dataset(path, labels=labels.get(path.name.split("_")[0]))
            except core.DataError as error:
                print(f"{path.name}: {error}", file=sys.stderr)


def with_shadows(data: core.Dataset, seed: int, together: bool = False) -> core.Dataset:
    """Shadows that are shuffled together keep their correlations."""
    rng = np.random.default_rng(seed)
    n_rows = len(data.X)
    order = rng.permutation(n_rows)
    shadows = {
        f"shadow {name}": column.array.take(order if together else rng.permutation(n_rows))
        for name, column in data.X.items()
    }
    return replace(data, X=pd.concat([data.X, pd.DataFrame(shadows, data.X.index)], axis=1))


def share_above_shadows(scorer: Scorer, shadowed: list[Samples], related: np.ndarray) -> float:
    """Return the share of the related features that outweigh every shadow, over some shuffles."""
    if not related.any():
        return np.nan
    halves = (core.Recipe(scorer).scores(each).weights.reshape(2, -1) for each in shadowed)
    return float(np.mean([real[related] > shadows.max() for real, shadows in halves]))


def mean_of_curve(scorer: Scorer, samples: Samples) -> float:
    """Return the mean held-out score of the best few features, unpruned, over two models."""
    if samples.n_rows < FEWEST_TO_VALIDATE:
        return np.nan
    recipe = core.Recipe(scorer, core.TopN(), max_correlation=None)
    task = samples.target.task
    curves = [
        core.validate(
            recipe, samples, counts=CURVE_COUNTS, cv=5, model=model, scoring=SCORINGS.get(task)
        ).curve["score"]
        for model in ("knn", "cox" if task == "survival" else "logistic")
    ]
    return float(np.clip(curves, 0, None).mean())  # one wild R² would decide the mean of all tables


def weights(folder: str) -> None:
    """A feature is related if it passes the test against chance under either scorer."""
    titles = [f"{measure}: {name}" for measure in ("Above shadows", "Curve") for name in SCORERS]
    heading("Table", "Target", "Related", *titles)
    every: dict[str, list] = {}
    for name, whole in tables(folder):
        data = core.sample_rows(whole, MOST_ROWS_WEIGHED)
        samples = as_samples(data)
        passing = [core.Recipe(scorer).fit(samples).candidates_ for scorer in SCORERS.values()]
        related = np.any(passing, axis=0)
        shadowed = [as_samples(with_shadows(data, seed)) for seed in range(3)]
        figures = [share_above_shadows(scorer, shadowed, related) for scorer in SCORERS.values()]
        figures += [mean_of_curve(scorer, samples) for scorer in SCORERS.values()]
        every.setdefault(data.task, []).append(figures)
        if samples.target.is_imbalanced:
            every.setdefault("imbalanced classes", []).append(figures)
        row(name, data.task, related.sum(), *(f"{each:.3f}" for each in figures))
    for kind, rows in every.items():
        found = pd.DataFrame(rows)
        means = (f"{found[column].mean():.3f} of {found[column].count()}" for column in found)
        row("Mean", kind, "", *means)


def above_chance(data: core.Dataset) -> np.ndarray:
    return core.Recipe().fit(data).candidates_


def boruta(data: core.Dataset) -> np.ndarray:
    from boruta import BorutaPy

    X = data.X.apply(lambda each: each if each.dtype.kind == "f" else each.cat.codes)
    has_classes = data.task == "classes"
    forest = RandomForestClassifier if has_classes else RandomForestRegressor
    selector = BorutaPy(
        forest(max_depth=5, max_features="sqrt"), n_estimators=100, max_iter=50, random_state=0
    )
    y = pd.factorize(data.y)[0] if has_classes else data.y.to_numpy()
    return selector.fit(X.fillna(X.median()).fillna(0).to_numpy(float), y).support_


def rank_test(data: core.Dataset) -> np.ndarray:
    """Kruskal-Wallis, Spearman or chi-square for each column, with Holm's correction."""
    numbers = data.X.select_dtypes("number")
    y = data.y.to_numpy()
    p = pd.Series(1.0, data.X.columns)
    if data.task == "classes" and numbers.size:
        classes = [numbers[y == each].to_numpy() for each in pd.unique(y)]
        p[numbers.columns] = stats.kruskal(*classes, nan_policy="omit").pvalue
    else:
        for name, column in numbers.items():
            p[name] = stats.spearmanr(column, y, nan_policy="omit").pvalue
    for name, column in data.X.drop(columns=numbers.columns).items():
        if column.nunique() > 1 and data.task == "classes":
            p[name] = stats.chi2_contingency(pd.crosstab(column, y), correction=False).pvalue
        elif column.nunique() > 1:
            p[name] = stats.kruskal(*(part for _, part in data.y.groupby(column))).pvalue
    p = p.fillna(1).sort_values()
    return (p * np.arange(len(p), 0, -1)).cummax().le(0.05)[data.X.columns].to_numpy()


def real_and_false(select: Callable[[core.Dataset], np.ndarray], shadowed: core.Dataset) -> str:
    if select is boruta and shadowed.X.shape[1] > MOST_FOR_BORUTA:
        return "not run"
    start = time.perf_counter()
    real, false = select(shadowed).reshape(2, -1).sum(axis=1)
    return f"{real} + {false}, {duration(time.perf_counter() - start)}"


def lists(folder: str) -> None:
    """Without shadows, what passes, what stays and its score. With them, real + false and time."""
    heading("Table", "Shape", "Pass", "Stay", "Score", "Baseline", "Default", "Boruta", "Holm")
    core.Recipe().fit(core.load_example("wine"))  # the first fit loads the compiled code
    for name, data in tables(folder):
        if data.task not in SCORINGS:
            continue
        recipe = core.Recipe().fit(data)
        shadowed = with_shadows(data, 0)
        found = core.validate(recipe, data, counts=[1])
        row(
            name,
            "{:,} × {:,}".format(*data.X.shape),
            recipe.candidates_.sum(),
            recipe.get_support().sum(),
            f"{found.score:.3f}",
            f"{found.baseline:.3f}",
            *(real_and_false(select, shadowed) for select in (above_chance, boruta, rank_test)),
        )


def rival_models(has_classes: bool) -> dict[str, Any]:
    """Each gets all features. The tuned ones choose their penalty inside the training rows."""
    penalties = np.geomspace(1e-6, 1e5, 23)
    if has_classes:
        return {
            "Forest": RandomForestClassifier(random_state=0),
            "Ridge": RidgeClassifierCV(penalties),
            "Lasso": TunedLasso(),
        }
    return {
        "Forest": RandomForestRegressor(max_features=1 / 3, random_state=0),
        "Ridge": RidgeCV(penalties),
        "Lasso": LassoCV(alphas=30, cv=KFold(5, shuffle=True, random_state=0)),
    }


class TunedLasso(ClassifierMixin, BaseEstimator):
    """L1-logistic regression, each class against the rest, at the least inner log loss."""

    def fit(self, X: np.ndarray, y: np.ndarray) -> "TunedLasso":
        self.classes_ = np.unique(y)
        Y = (y[:, None] == self.classes_).T.astype(float)
        penalties = np.geomspace(1, 0.01, 12) * np.abs((Y.T - Y.mean(axis=1)).T @ X).max() / len(y)
        losses = np.zeros(len(penalties))
        for train, test in KFold(5, shuffle=True, random_state=0).split(X):
            for own in Y[-1:] if len(Y) == 2 else Y:
                slopes, intercepts = _path(X[train], own[train], penalties, True, 1e-4)
                raw = X[test] @ slopes + intercepts
                losses += (np.logaddexp(0, raw) - own[test, None] * raw).sum(axis=0)
        self.fits_ = [_path(X, own, penalties[: losses.argmin() + 1], True, 1e-4) for own in Y]
        return self

    def decision_function(self, X: np.ndarray) -> np.ndarray:
        return np.column_stack([X @ slopes[:, -1] + levels[-1] for slopes, levels in self.fits_])

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.classes_[self.decision_function(X).argmax(axis=1)]


def panels(folder: str) -> None:
    """Balanced accuracy or R², on the same five folds."""
    heading("Table", "Measure", "Panel", "Forest", "Ridge", "Lasso", "Panel's size", "Its model")
    every: dict[str, list] = {}
    for name, data in tables(folder):
        if data.task not in SCORINGS or len(data.X) < FEWEST_TO_VALIDATE:
            continue
        samples = as_samples(data)
        scoring = SCORINGS[data.task]
        scores = [core.validate(core.Panel(), samples, cv=5, scoring=scoring, counts=[1]).score]
        for model in rival_models(data.task == "classes").values():
            validator = CVOptions(model, scoring=scoring, cv=5).of(samples)
            scores.append(validator.pooled(validator.each(with_all_features)).mean())
        panel = core.Panel().fit(data)
        every.setdefault(scoring, []).append([*scores, len(panel.features_)])
        row(name, scoring, *(f"{s:.3f}" for s in scores), len(panel.features_), panel.model_)
    for scoring, rows in every.items():
        means = np.mean(rows, axis=0)[:-1]
        size = np.median(rows, axis=0)[-1]
        row(f"Mean of {len(rows)}; median size", scoring, *(f"{m:.3f}" for m in means), size, "")


def with_all_features(split: Split) -> float:
    return split.score(
        core.Recipe(), Plan(np.arange(split.train.n_features), split.validator.model)
    )


if __name__ == "__main__":
    warnings.simplefilter("ignore")  # SciPy's, about constant columns
    folder, *wanted = sys.argv[1:]
    for section in (weights, lists, panels):
        if section.__name__ in wanted or not wanted:
            section(folder)
