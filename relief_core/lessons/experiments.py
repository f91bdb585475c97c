"""One small experiment for each lesson that needs one. All use the textbook's weights."""

from dataclasses import replace
from functools import cache, partial
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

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


@cache
def fruit_accuracy() -> pd.Series:
    """By the number of useless features: how often a new fruit's nearest known one is its kind."""
    known = toys.fruit()
    new = toys.fruit(2000, seed=1)
    sorter = make_pipeline(StandardScaler(), KNeighborsClassifier(1))
    scores = []
    for count in range(2, known.n_features + 1):
        sorter.fit(known.values[:, :count], known.target.values)
        scores.append(sorter.score(new.values[:, :count], new.target.values))
    return pd.Series(scores)


class Interactions(NamedTuple):
    toy: Samples
    relief: pd.Series
    information: pd.Series


def interactions(pattern: str) -> Interactions:
    toy = toys.pattern(pattern, 800, n_noise=2)
    return Interactions(toy, weights(ReliefF(), toy), weights(MutualInformation(), toy))


NOISE_COUNTS = (0, 10, 30, 100, 300, 1000, 3000)


class BuriedPair(NamedTuple):
    ranks: pd.Series  # of x and y
    passes: bool  # both pass the test among neighbours
    scanned: list[str]  # what the scan of all pairs finds


@cache
def buried_pair(n_noise: int) -> BuriedPair:
    """An XOR pair among so many noise features."""
    toy = toys.pattern("XOR", 200, n_noise)
    test = AboveChance()
    verdict = test.verdict(test.significance(Recipe(ReliefF()), toy))
    ranks = pd.Series(Recipe(ReliefF()).scores(toy).ranking[:2], ["x", "y"])
    return BuriedPair(ranks, bool(verdict.among[:2].all()), list(toy.names[verdict.paired]))


def neighbourhood_toy() -> Samples:
    return toys.pattern("XOR", 200, n_noise=0)


@cache
def weights_by_k() -> pd.DataFrame:
    """Over fresh XOR toys with noise columns: the pair's mean weight, and the noise's scatter."""
    grid = {"scorer__n_neighbors": KS}
    runs = [
        sweep(Recipe(ReliefF()), toys.pattern("XOR", 200, 4, seed), None, grid, validate=False)
        for seed in range(5)
    ]
    every = np.array([run.weights for run in runs])
    columns = {
        "the XOR pair": every[:, :, :2].mean(axis=(0, 2)),
        "scatter of noise": every[:, :, 2:].std(axis=(0, 2)),
    }
    return pd.DataFrame(columns, KS)


class Jitter(NamedTuple):
    sampled: pd.Series  # the weight of x, by seed
    exact: float  # the same, with every row as a query


def jitter(n_queries: int, n_runs: int) -> Jitter:
    toy = neighbourhood_toy()
    scorers = [ReliefF(n_queries=n_queries, n_runs=n_runs, random_state=seed) for seed in range(20)]
    sampled = pd.Series([weights(scorer, toy)["x"] for scorer in scorers], range(1, 21))
    return Jitter(sampled, weights(ReliefF(), toy)["x"])


class Ruler(NamedTuple):
    toy: Samples
    weights: pd.Series


def ruler(stretch: float, outlier: float, scaling: str, metric: str) -> Ruler:
    """x decides the class, and one sample's x is `outlier`. y is noise, times `stretch`."""
    toy = toys.pattern("main effect", 120, n_noise=0, seed=1)
    values = toy.values * [1, stretch]
    values[values[:, 0].argmax(), 0] = outlier
    toy = toys.as_toy(values, toy.target.values)
    return Ruler(toy, weights(ReliefF(scaling=scaling, metric=metric), toy))


class ThreeClasses(NamedTuple):
    toy: Samples
    weights: pd.DataFrame  # by prior, and balanced
    shares: pd.DataFrame  # how much the misses from B and from C count for a query of A


def classes(size_of_c: int) -> ThreeClasses:
    """x parts A from B, and y parts C from both."""
    labels = np.repeat([0, 1, 2], [60, 60, size_of_c])
    noise = np.random.default_rng(0).normal(size=(len(labels), 2))
    toy = toys.as_toy(noise + np.array([[-3, 0], [3, 0], [0, 6]])[labels], labels)
    scorers = {"by prior": ReliefF(5), "balanced": ReliefF(5, class_weight="balanced")}
    shares = {}
    for name, scorer in scorers.items():
        first = step(scorer, toy, 0, [0])
        by_class = np.bincount(labels[first.neighbours], first.shares)
        shares[name] = pd.Series(by_class[1:], toy.target.names[1:])
    table = pd.DataFrame({name: weights(scorer, toy) for name, scorer in scorers.items()})
    return ThreeClasses(toy, table, pd.DataFrame(shares))


def clones(n_clones: int, prune: bool) -> pd.DataFrame:
    """The best three of a strong feature, its clones, two weaker ones and noise."""
    toy = toys.shifted(120, 6, [5.0, 1.8, 1.8])
    noise = np.random.default_rng(1).normal(0, 0.05, (120, n_clones))
    copies = toy.values[:, [0] * n_clones] + noise
    columns = [*toy.names, *(f"clone {n + 1} of signal 1" for n in range(n_clones))]
    toy = toys.as_toy(np.hstack([toy.values, copies]), toy.target.values, columns)
    recipe = Recipe(ReliefF(), TopN(3, after_pruning=True), max_correlation=0.85 if prune else None)
    return feature_table(recipe, toy, p_values=False)


@cache
def crowd(n_noise: int) -> list[pd.Series]:
    """An XOR pair among noise: the weights in each round of TuRF, the best first."""
    toy = toys.pattern("XOR", 400, n_noise, seed=1)
    fits = TuRF().fits(toy)
    return [pd.Series(f.weights, toy.names[f.columns]).sort_values(ascending=False) for f in fits]


class Chance(NamedTuple):
    weights: pd.Series
    z: pd.Series  # the highest first
    maxima: np.ndarray  # the largest z of each permutation
    critical_value: float | None  # None while there are too few permutations


def chance(n_shuffles: int) -> Chance:
    """Three of 200 features are real."""
    toy = toys.shifted(60, 200, [2.2, 2.0, 1.8])
    test = AboveChance().significance(Recipe(ReliefF()), toy).alone
    so_far = replace(test, maxima=test.maxima[:n_shuffles])
    z = pd.Series(test.z, toy.names).sort_values(ascending=False)
    line = so_far.critical_value(0.05)
    return Chance(weights(ReliefF(), toy), z, so_far.maxima, line if np.isfinite(line) else None)


class BestTen(NamedTuple):
    curves: pd.DataFrame  # the validated accuracy, counts × methods
    lists: dict[str, list[str]]


@cache
def best_ten(module_size: int) -> BestTen:
    """Ten pathways each tell something new."""
    toy = toys.pathways(module_size)
    counts = range(1, 11)
    methods = {
        "the ten best": Recipe(ReliefF(), TopN(10), max_correlation=None),
        "the best ten together": Recipe(MarginSearch(), TopN(10), max_correlation=None),
    }
    curves = {
        name: validate(method, toy, counts=counts, cv=5).curve["score"].to_numpy()
        for name, method in methods.items()
    }
    lists = {name: toy.names[method.select(toy).kept].tolist() for name, method in methods.items()}
    return BestTen(pd.DataFrame(curves, counts), lists)


class Confounding(NamedTuple):
    sizes: pd.DataFrame  # batches × classes
    counts: pd.DataFrame  # by kind of feature: how many "pass", "of" how many


@cache
def confounding(percent: int, adjusted: bool) -> Confounding:
    toy = toys.batches(percent)
    assert toy.covariates is not None
    batches = toy.covariates.values[:, 0]
    classes = np.array(toy.target.names)[toy.target.values]
    sizes = pd.crosstab(np.where(batches, "batch 2", "batch 1"), classes)
    candidates = Recipe(ReliefF()).candidates(toy if adjusted else toy.unadjusted())
    passes = np.isin(np.arange(toy.n_features), candidates)
    kinds = pd.Series(passes).groupby([name.split()[0] for name in toy.names], sort=False)
    return Confounding(sizes, kinds.agg(["sum", "size"]).set_axis(["pass", "of"], axis=1))


@cache
def accuracy_from_nothing(n_features: int, n_kept: int) -> pd.Series:
    """Pure noise. This is the only place that selects on all rows before cross-validating."""
    toy = toys.shifted(60, n_features, [], seed=1)
    recipe = Recipe(ReliefF(), TopN(n_kept), max_correlation=None)
    scored = partial(validate, recipe, counts=[1], cv=folds(toy))
    leaked = scored(toy.select(recipe.select(toy).kept)).all_features
    return pd.Series({"before the folds": leaked, "inside the folds": scored(toy).score})
