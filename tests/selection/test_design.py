"""Depth, batches and age must not pass as biology."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.stats import gmean
from sklearn.linear_model import LinearRegression

import relief_core as rc
from benchmarks.designs import FEATURES, TARGETS, Cell, study
from relief_core import DataError, Recipe, TopN
from relief_core.evidence import confounding
from relief_core.evidence.cross_validator import CVOptions
from relief_core.samples.inputs import as_samples
from tests.tables import counts, from_files, planted


def prepared(X, y, new, covariates=None, new_covariates=None, **options):
    recipe = Recipe(cut=TopN(X.shape[1]), max_correlation=None, min_count=0, **options)
    return recipe.fit(X, y, covariates=covariates).transform(new, new_covariates)


def test_each_normalisation_equals_its_definition_with_the_training_reference():
    X, y, _ = counts(0, n_rows=30, n_genes=40)
    train, new = X[:20].to_numpy() + 2, X[20:].to_numpy() + 2

    def by_ratio(reference):
        return new / np.median(new / reference, axis=1, keepdims=True)

    logs = np.log2(new + train.min() / 2)
    expected = {
        "median_ratio": np.log2(1 + by_ratio(gmean(train))),
        "cpm": np.log2(1 + 1e6 * new / new.sum(axis=1, keepdims=True)),
        "quotient": by_ratio(np.median(train, axis=0)),
        "clr": logs - logs.mean(axis=1, keepdims=True),
    }
    for method, values in expected.items():
        assert_allclose(prepared(train, y[:20], new, normalise=method), values, atol=1e-9)


def test_negative_values_cannot_be_normalised():
    with pytest.raises(DataError, match="negative"):
        Recipe(normalise="cpm").fit(*planted())


def test_the_adjustment_is_a_regression_on_the_training_rows():
    X, y = planted(60, 5)
    site = pd.DataFrame({"site": list("abc") * 20})
    terms = pd.get_dummies(site)
    fitted = LinearRegression().fit(terms[:40], X[:40])
    expected = X[40:] - fitted.predict(terms[40:]) + X[:40].mean()
    assert_allclose(prepared(X[:40], y[:40], X[40:], site[:40], site[40:]), expected)
    with pytest.raises(DataError, match=r"lacks 1 covariate.*site"):
        prepared(X[:40], y[:40], X[40:], site[:40])


def test_depth_does_not_pass_by_default():
    X, y, _ = counts(0, n_real=20, deeper=2)
    assert Recipe().fit(X, y).candidates_.sum() > 500
    found = Recipe().fit(from_files(X, y)).candidates_
    assert found[:20].sum() >= 18
    assert found[20:].sum() <= 1


def test_a_batch_does_not_pass_by_default():
    X, y, batch = counts(0, n_real=20, batch_overlap=0.8)
    data = from_files(X, y, batch)
    found = Recipe().fit(data).candidates_
    assert found[:20].sum() >= 15
    assert found[20:].sum() <= 1
    changes = confounding.adjustment_changes(Recipe(), as_samples(data))
    unadjusted = Recipe().fit(from_files(X, y)).candidates_
    assert unadjusted[2700:].sum() > 5
    assert set(changes.removed) == set(X.columns[unadjusted & ~found])


def test_a_batch_alone_validates_at_chance():
    data = from_files(*counts(1, batch_overlap=0.8, n_genes=1000))
    assert rc.validate(Recipe(cut=TopN(20)), data, counts=[1]).score < 0.62


@pytest.mark.parametrize("curve", [lambda age: age, np.square, np.exp], ids=["line", "bowl", "exp"])
def test_what_only_follows_age_does_not_pass(curve):
    def passes(seed):
        rng = np.random.default_rng(seed)
        age = rng.normal(size=200)
        y = rng.random(200) < 1 / (1 + np.exp(-2 * curve(age) + 1))
        X = np.c_[y + rng.normal(0, 0.7, 200), curve(age)[:, None] + rng.normal(0, 0.5, (200, 5))]
        return Recipe().fit(X, y, covariates=age).candidates_

    found = np.array([passes(seed) for seed in range(30)])
    assert found[:, 0].all()
    assert found[:, 1:].any(axis=1).sum() <= 4


def test_pairs_find_what_the_differences_between_them_hide():
    X, y = planted(32, 50, 3, shift=4)
    pair = np.arange(32) // 2
    X += np.random.default_rng(1).normal(0, 12, (16, 50))[pair]
    assert not Recipe().fit(X, y).candidates_.any()
    found = Recipe().fit(X, y, covariates=pd.Categorical(pair)).candidates_
    assert list(np.flatnonzero(found)) == [0, 1, 2]


def test_a_covariate_that_gives_the_class_away_leaves_nothing():
    X, y = planted(shift=5)
    samples = as_samples(X, y, covariates=y.map({0: "north", 1: "south"}))
    assert confounding.cannot_be_separated(samples)
    assert not len(Recipe().candidates(samples))
    result = rc.validate(rc.Panel(), samples, cv=3)
    assert np.isnan(result.score)
    assert not result.beats_baseline


def test_what_the_features_predict_beyond_the_covariates():
    X, y = planted(200, 10, 2, shift=2)
    age = y + np.random.default_rng(1).normal(size=200)
    samples = as_samples(X, y, covariates=age.rename("age"))
    gain = confounding.beyond_covariates(Recipe(), CVOptions().of(samples))
    assert gain.alone.score == pytest.approx(
        rc.validate(Recipe(cut=TopN(1)), age.to_frame(), y).score, abs=0.04
    )
    assert gain.change.low > 0.1
    assert confounding.covariate_table(samples).loc["age", "explains"] == pytest.approx(
        age.corr(y) ** 2, abs=0.04
    )


def test_the_comparison_by_batch_shows_one_class_sites_blanks_and_batch_genes():
    X, y = planted(120, 10, 1)
    site = pd.Series(np.where((np.arange(120) < 90) == y, "north", "south"), dtype=object)
    site[:12] = None
    site[101:111:2] = "cases only"
    table = rc.weights_by_part(Recipe(), X.assign(g7=X["g7"] + 9 * (site == "north")), y, site)
    assert list(table.columns) == ["cases only", "north", "south", "(blank)"]
    assert table["cases only"].isna().all()
    assert np.isfinite(table[["north", "south", "(blank)"]]).all(axis=None)


@pytest.mark.parametrize("design", ["3 covariates", "batches", "random walks", "drift"])
@pytest.mark.slow
def test_designs_keep_the_error_rate_and_a_real_feature(design):
    cells = [Cell(design, *kinds, 200) for kinds in product(TARGETS, FEATURES)]
    found = np.array([Recipe().fit(study(c, s, 2)).candidates_ for s, c in enumerate(cells)])
    assert found[:, 0].mean() > 0.85
    assert found[:, 1:].any(axis=1).sum() <= 5  # of 54


def test_machines_on_the_same_dates_are_a_series_each():
    cell = Cell("machines on the same dates", "three classes", "nominal", 300)
    studies = [study(cell, seed) for seed in range(8)]
    assert {(data.groups.name, data.order.name) for data in studies} == {("machine", "date")}
    assert all(data.notes_of("decision") for data in studies)
    assert sum(Recipe().fit(data).candidates_.any() for data in studies) <= 1


def test_steady_features_do_not_hide_that_windows_follow_each_other():
    cell = Cell("undated windows", "two classes", "nominal", 300)
    assert all(study(cell, seed).reading.order for seed in range(8))
