"""How right the answers are, on every table in a folder.

    python -m benchmarks.quality FOLDER [lists | panels]

A shadow is a copy of a column with its rows shuffled, so every shadow that is kept is false.
"""

import sys
import time
import warnings
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import stats
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

import relief_core as core
from benchmarks.measure import duration, heading, row

LABELS = ("actual", "labels", "metadata", ".cls")  # words in the name of a labels file
RIVALS = {
    "mRMR": core.MRMR(),
    "Forest": core.ForestImportance(),
    "ANOVA": core.AnovaF(),
    "ReliefF": core.ReliefF(),
}
FEWEST_TO_VALIDATE = 30  # rows, below which a score says little about a method
MOST_FOR_BORUTA = 30_000  # columns, above which it takes minutes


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
    rng, n_rows = np.random.default_rng(seed), len(data.X)
    order = rng.permutation(n_rows)
    shadows = {
        f"shadow {name}": column.array.take(order if together else rng.permutation(n_rows))
        for name, column in data.X.items()
    }
    return replace(data, X=pd.concat([data.X, pd.DataFrame(shadows, data.X.index)], axis=1))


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
    numbers, y = data.X.select_dtypes("number"), data.y.to_numpy()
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
        recipe, shadowed = core.Recipe().fit(data), with_shadows(data, 0)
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


def panels(folder: str) -> None:
    """Balanced accuracy on the same folds. All but the default panel go to the same KNN."""
    cv_options = {"cv": core.Folds(5, 2), "scoring": "balanced_accuracy", "counts": [1]}
    recipes = {"Search, 10": core.Recipe(core.MarginSearch(), core.TopN(10), None)} | {
        f"{name}, 20": core.Recipe(scorer, core.TopN(20), None) for name, scorer in RIVALS.items()
    }
    heading("Table", *recipes, "Default panel", "Its size")
    every = []
    for name, data in tables(folder):
        if data.task == "classes" and len(data.X) >= FEWEST_TO_VALIDATE:
            methods = [*recipes.values(), core.Panel()]
            scores = [core.validate(method, data, **cv_options).score for method in methods]
            every.append([*scores, len(core.Panel().fit(data).features_)])
            row(name, *(f"{score:.3f}" for score in scores), every[-1][-1])
    means, size = np.mean(every, axis=0)[:-1], np.median(every, axis=0)[-1]
    row(f"Mean of {len(every)}; median size", *(f"{mean:.3f}" for mean in means), f"{size:g}")


if __name__ == "__main__":
    warnings.simplefilter("ignore")  # SciPy's, about constant columns
    folder, *wanted = sys.argv[1:]
    for section in (lists, panels):
        if section.__name__ in wanted or not wanted:
            section(folder)
