"""One small experiment for each lesson after the first."""

from dataclasses import replace
from functools import cache, partial

import numpy as np
import pandas as pd

from relief_core.base import Scorer
from relief_core.evidence.feature_table import feature_table
from relief_core.evidence.sweeps import sweep
from relief_core.evidence.validation import validate
from relief_core.lessons import toys
from relief_core.lessons.steps import step
from relief_core.prediction.margin_search import MarginSearch
from relief_core.relief.estimators import ReliefF
from relief_core.relief.wrappers import TuRF
from relief_core.rivals.information import MutualInformation
from relief_core.samples.resampling import folds
from relief_core.samples.samples import Samples
from relief_core.selection.cuts import AboveChance, TopN
from relief_core.selection.recipe import Recipe

KS = (1, 2, 3, 5, 10, 20, 40, 70, 100)


def weights(scorer: Scorer, samples: Samples) -> pd.Series:
    return pd.Series(scorer.scores(samples).weights, samples.names)


def interactions(pattern: str) -> tuple[Samples, pd.Series, pd.Series]:
    """The toy, its Relief weights and its mutual information."""
    toy = toys.pattern(pattern, 800, n_noise=2)
    return toy, weights(ReliefF(), toy), weights(MutualInformation(), toy)


NOISE_COUNTS = (0, 10, 30, 100, 300, 1000, 3000)


@cache
def buried_pair(n_noise: int) -> tuple[pd.Series, bool, list[str]]:
    """For XOR in noise: the pair's ranks, whether neighbours pass it, and what the scan finds."""
    toy = toys.pattern("XOR", 200, n_noise)
    test = AboveChance()
    verdict = test.verdict(test.significance(Recipe(), toy))
    ranks = pd.Series(Recipe().scores(toy).ranking[:2], ["x", "y"])
    return ranks, bool(verdict.among[:2].all()), list(toy.names[verdict.paired])


def neighbourhood_toy() -> Samples:
    return toys.pattern("XOR", 200, n_noise=0)


@cache
def weights_by_k() -> pd.DataFrame:
    """Over fresh XOR toys with noise columns: the pair's mean weight, and the noise's scatter."""
    grid = {"scorer__n_neighbors": KS}
    runs = [
        sweep(Recipe(), toys.pattern("XOR", 200, 4, seed), None, grid, validate=False)
        for seed in range(5)
    ]
    every = np.array([run.weights for run in runs])
    columns = {
        "the XOR pair": every[:, :, :2].mean(axis=(0, 2)),
        "scatter of noise": every[:, :, 2:].std(axis=(0, 2)),
    }
    return pd.DataFrame(columns, KS)


def jitter(n_queries: int, n_runs: int) -> tuple[pd.Series, float]:
    """The weight of x under 20 seeds, and with every row as a query."""
    toy = neighbourhood_toy()
    sampled = (ReliefF(n_queries=n_queries, n_runs=n_runs, random_state=seed) for seed in range(20))
    return pd.Series([weights(scorer, toy)["x"] for scorer in sampled], range(1, 21)), weights(
        ReliefF(), toy
    )["x"]


def ruler(stretch: float, outlier: float, scaling: str, metric: str) -> tuple[Samples, pd.Series]:
    """x decides the class, and one sample's x is `outlier`. y is noise, times `stretch`."""
    toy = toys.pattern("main effect", 120, n_noise=0, seed=1)
    values = toy.values * [1, stretch]
    values[values[:, 0].argmax(), 0] = outlier
    toy = toys.as_toy(values, toy.target.values)
    return toy, weights(ReliefF(scaling=scaling, metric=metric), toy)


def classes(size_of_c: int) -> tuple[Samples, pd.DataFrame, pd.DataFrame]:
    """x parts A from B, and y parts C from both: the toy, weights, and A's shares of misses."""
    labels = np.repeat([0, 1, 2], [60, 60, size_of_c])
    noise = np.random.default_rng(0).normal(size=(len(labels), 2))
    toy = toys.as_toy(noise + np.array([[-3, 0], [3, 0], [0, 6]])[labels], labels)
    scorers = {"by prior": ReliefF(5), "balanced": ReliefF(5, class_weight="balanced")}
    shares = {}
    for name, scorer in scorers.items():
        first = step(scorer, toy, 0, [0])
        by_class = np.bincount(labels[first.neighbours], first.shares)
        shares[name] = pd.Series(by_class[1:], toy.target.names[1:])
    return (
        toy,
        pd.DataFrame({name: weights(s, toy) for name, s in scorers.items()}),
        pd.DataFrame(shares),
    )


def clones(n_clones: int, prune: bool) -> pd.DataFrame:
    """The best three of a strong feature, its clones, two weaker ones and noise."""
    toy = toys.shifted(120, 6, [5.0, 1.8, 1.8])
    copies = toy.values[:, [0] * n_clones] + np.random.default_rng(1).normal(
        0, 0.05, (120, n_clones)
    )
    columns = [*toy.names, *(f"clone {n + 1} of signal 1" for n in range(n_clones))]
    toy = toys.as_toy(np.hstack([toy.values, copies]), toy.target.values, columns)
    recipe = Recipe(cut=TopN(3, after_pruning=True), max_correlation=0.85 if prune else None)
    return feature_table(recipe, toy, p_values=False)


@cache
def crowd(n_noise: int) -> list[pd.Series]:
    """An XOR pair among noise: the weights in each round of TuRF, the best first."""
    toy = toys.pattern("XOR", 400, n_noise, seed=1)
    fits = TuRF().fits(toy)
    return [pd.Series(f.weights, toy.names[f.columns]).sort_values(ascending=False) for f in fits]


def chance(n_shuffles: int) -> tuple[pd.Series, pd.Series, np.ndarray, float | None]:
    """Three of 200 features are real. Return weights, z, the shuffles' maxima, and the line."""
    toy = toys.shifted(60, 200, [2.2, 2.0, 1.8])
    test = AboveChance().significance(Recipe(), toy).alone
    so_far = replace(test, maxima=test.maxima[:n_shuffles])
    z = pd.Series(test.z, toy.names).sort_values(ascending=False)
    line = so_far.critical_value(0.05)
    return weights(ReliefF(), toy), z, so_far.maxima, line if np.isfinite(line) else None


@cache
def best_ten(module_size: int) -> tuple[pd.DataFrame, dict[str, list[str]]]:
    """Ten pathways each tell something new. Return each list's validated curve, and the lists."""
    toy = toys.pathways(module_size)
    counts = range(1, 11)
    methods = {
        "the ten best": Recipe(cut=TopN(10), max_correlation=None),
        "the best ten together": Recipe(MarginSearch(), TopN(10), max_correlation=None),
    }
    curves = {
        name: validate(method, toy, counts=counts, cv=5).curve["score"].to_numpy()
        for name, method in methods.items()
    }
    lists = {name: toy.names[method.select(toy).kept].tolist() for name, method in methods.items()}
    return pd.DataFrame(curves, counts), lists


@cache
def confounding(percent: int, adjusted: bool) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the classes' counts by batch, and how many features of each kind pass."""
    toy = toys.batches(percent)
    assert toy.covariates is not None
    batches = toy.covariates.values[:, 0]
    classes = np.array(toy.target.names)[toy.target.values]
    sizes = pd.crosstab(np.where(batches, "batch 2", "batch 1"), classes)
    passes = np.isin(
        np.arange(toy.n_features), Recipe().candidates(toy if adjusted else toy.unadjusted())
    )
    kinds = pd.Series(passes).groupby([name.split()[0] for name in toy.names], sort=False)
    return sizes, kinds.agg(["sum", "size"]).set_axis(["pass", "of"], axis=1)


@cache
def accuracy_from_nothing(n_features: int, n_kept: int) -> pd.Series:
    """Pure noise. This is the only place that selects on all rows before cross-validating."""
    toy = toys.shifted(60, n_features, [], seed=1)
    recipe = Recipe(cut=TopN(n_kept), max_correlation=None)
    scored = partial(validate, recipe, counts=[1], cv=folds(toy))
    leaked = scored(toy.select(recipe.select(toy).kept)).all_features
    return pd.Series({"before the folds": leaked, "inside the folds": scored(toy).score})
