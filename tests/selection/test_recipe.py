import warnings

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import brentq
from scipy.special import expit
from scipy.stats import sem
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.feature_selection import chi2, f_classif
from sklearn.linear_model import Lasso, LassoCV
from sklearn.metrics import mutual_info_score
from sklearn.preprocessing import minmax_scale, scale

import relief_core as rc
from relief_core import Recipe, ReliefF, TopN
from relief_core.rivals import lasso
from relief_core.rivals.lasso import PENALTIES
from relief_core.samples.inputs import as_samples
from relief_core.samples.resampling import folds
from tests.tables import planted


def with_clones(seed=0):
    X, y = planted(120, 40, 3, shift=1.5, seed=seed)
    noise = np.random.default_rng(seed + 1).normal(0, 0.02, (120, 3))
    return X.join(X.iloc[:, :3].add_prefix("clone_") + noise), y


def origins(names):
    return sorted(name.removeprefix("clone_") for name in names)


def test_the_default_keeps_one_of_each_clone():
    recipe = Recipe().fit(*with_clones())
    assert recipe.candidates_.sum() == 6
    assert origins(recipe.get_feature_names_out()) == ["g0", "g1", "g2"]


def test_nested_parameters_reach_the_defaults():
    X, y = planted()
    recipe = Recipe().set_params(scorer__n_neighbors=3, cut__alpha=0.1).fit(X, y)
    expected = ReliefF(3, scaling="zscore", class_weight="auto")
    assert (recipe.weights_ == expected.fit(X, y).feature_importances_).all()
    assert Recipe().used_scorer.n_neighbors == 10


def test_the_default_finds_a_rare_class_that_the_textbook_loses_in_noise():
    """The real feature has an outlier, which shrinks its diffs. The noise is spread evenly."""
    rng = np.random.default_rng(0)
    y = np.arange(1000) < 30
    X = rng.random((1000, 20))
    X[:, 0] = rng.normal(size=1000) + 2 * y
    X[-1, 0] = 40
    assert Recipe(cut=TopN(1)).fit(X, y).ranking_[0] == 1
    assert ReliefF().fit(X, y).ranking_[0] > 1


def test_a_count_after_pruning():
    assert Recipe(cut=TopN(5, after_pruning=True)).fit(*with_clones()).get_support().sum() == 5


def test_log_and_variance_filter():
    X, y = planted(50, 6)
    X = np.exp(X).assign(g0=lambda X: X["g0"] / 1e6)
    recipe = Recipe(ReliefF(), TopN(6), max_correlation=None, log=True, min_variance=0.01).fit(X, y)
    expected = ReliefF().fit(np.log2(1 + X.drop(columns="g0")), y).feature_importances_
    assert_allclose(recipe.weights_, [0, *expected], atol=1e-7)
    assert list(recipe.get_support()) == [False] + [True] * 5


def test_target_encoding_finds_signal_and_does_not_leak():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(
        rng.integers(25, size=(200, 3)).astype(str), columns=["town", "street", "door"]
    )
    y = X["town"].astype(int) % 2
    recipe = Recipe(cut=rc.AboveChance(n_shuffles=19), encode_above=10)
    assert list(recipe.fit(X, y).get_feature_names_out()) == ["town"]
    recipe.set_params(cut=TopN(2))
    assert rc.validate(recipe, X, y, cv=4).score > 0.9
    assert rc.validate(recipe, X, rng.permutation(y), cv=4).score < 0.6


@pytest.mark.parametrize(
    "scorer", [rc.FCBF(), rc.MRMR(n_features_to_select=3), rc.CFS(n_features_to_select=3)], ids=repr
)
def test_greedy_methods_skip_copies(scorer):
    X, y = planted(300, 10, 3, shift=1.5)
    scorer.fit(X.join(X.iloc[:, :3].add_prefix("clone_")), y)
    assert origins(scorer.feature_names_in_[scorer.ranking_ <= 3]) == ["g0", "g1", "g2"]


def test_mrmr_equals_a_plain_search():
    X, y = planted(90, 15, 6, shift=1)
    bins, chosen = [pd.qcut(X[name], 3, labels=False) for name in X], []

    def merit(j):
        shared = [mutual_info_score(bins[j], bins[other]) for other in chosen]
        return mutual_info_score(bins[j], y) - np.mean(shared or 0)

    for _ in range(6):
        rest = [j for j in range(15) if j not in chosen]
        chosen.append(max(rest, key=merit))
    assert list(np.argsort(rc.MRMR().fit(X, y).ranking_)[:6]) == chosen


def test_univariate_rivals_are_scikit_learns():
    X, y = planted(n_classes=3)
    assert_allclose(rc.AnovaF().fit(X, y).feature_importances_, f_classif(X, y)[0])
    assert_allclose(rc.ChiSquare().fit(X, y).feature_importances_, chi2(minmax_scale(X), y)[0])


def test_lasso_follows_the_one_standard_error_rule():
    X, _ = planted(80, 30)
    y, Z = X["g0"] - X["g9"] + X["g20"] ** 2, scale(X)
    alphas = PENALTIES * np.abs(Z.T @ (y - y.mean())).max() / 80
    errors = LassoCV(alphas=alphas, cv=folds(as_samples(X, y), n_repeats=1)).fit(Z, y).mse_path_
    means = errors.mean(axis=1)
    alpha = alphas[means <= means.min() + sem(errors[means.argmin()])].max()
    expected = np.abs(Lasso(alpha).fit(Z, y).coef_)
    assert_allclose(rc.Lasso().fit(X, y).feature_importances_, expected, atol=1e-3)


def test_logistic_lasso_as_second_stage():
    recipe = Recipe(cut=TopN(40), second_stage=rc.Lasso())
    kept = [
        recipe.fit(*planted(150, 40, 3, shift=1.5, seed=seed)).get_support() for seed in range(5)
    ]
    assert all(mask[:3].all() for mask in kept)
    assert np.median([mask.sum() for mask in kept]) < 10


def test_the_lasso_on_working_sets_is_optimal_over_all_columns():
    """The Karush-Kuhn-Tucker conditions hold at the optimum, and nowhere else."""
    X, y = planted(120, 900, 60, shift=0.5)
    X, y, penalties = scale(X), y.to_numpy(float), np.array([0.1, 0.01])
    found, intercepts = lasso._logistic_path(X, y, penalties, 1e-8)
    for slopes, intercept, penalty in zip(found.T, intercepts, penalties, strict=True):
        residuals = y - 1 / (1 + np.exp(-X @ slopes - intercept))
        gradient, used = residuals @ X / 120, slopes != 0
        assert_allclose(gradient[used], penalty * np.sign(slopes[used]), atol=1e-6)
        assert np.abs(gradient[~used]).max() <= penalty
        assert abs(residuals.mean()) < 1e-6
    assert np.count_nonzero(found[:, 1]) > 50


@pytest.mark.parametrize("y_of", [lambda X: X["g0"] > 0, lambda X: X["g0"] + X["g1"]])
def test_the_forest_ranks_as_scikit_learns(y_of):
    X, _ = planted(80, 12)
    y, found = y_of(X), rc.ForestImportance(random_state=3).fit(X, y_of(X))
    kind = RandomForestClassifier if y.dtype == bool else RandomForestRegressor
    expected = kind(max_features="sqrt", random_state=3).fit(scale(X), y).feature_importances_
    assert_allclose(found.feature_importances_, expected, atol=1e-9)


def test_lasso_keeps_little_of_noise():
    assert (
        sum(rc.Lasso().fit(*planted(60, 50, 0, seed=s)).get_support().any() for s in range(5)) <= 1
    )


def test_the_lasso_runs_until_a_near_copy_has_dropped_out():
    data = rc.load_example("breast_cancer")
    filters = list(warnings.filters)
    weights = rc.Lasso().fit(data).feature_importances_
    assert warnings.filters == filters
    X, y, kept = scale(data.X), data.y == "malignant", weights > 0
    # At the optimum, the loss pulls on every kept feature alike, and on no other as much.
    signs = np.sign(X.T @ (y - y.mean()))
    sums = X @ (weights * signs)
    intercept = brentq(lambda b: (y - expit(sums + b)).sum(), -9, 9)
    pulls = np.abs(X.T @ (y - expit(sums + intercept)))
    assert np.ptp(pulls[kept]) < 0.02 * pulls.max()
    assert pulls[~kept].max() < 1.01 * pulls[kept].min()


def test_the_direction_follows_the_log():
    X, y = planted(60, 2, 1)
    X = np.exp(X)
    X.loc[0, "g0"] = 1e4
    directions = [
        rc.feature_table(Recipe(log=log), X, y).loc["g0", "direction"] for log in (False, True)
    ]
    assert directions == ["higher in 0", "higher in 1"]
