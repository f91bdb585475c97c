"""No score may come from the study's design, or from the order of the file."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import Ridge
from sklearn.metrics import accuracy_score, f1_score, r2_score, roc_auc_score
from sklearn.model_selection import KFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import relief_core as rc
from benchmarks.designs import Cell, study
from relief_core import Panel, Recipe, TopN
from relief_core.prediction.measures import measure
from relief_core.samples.inputs import as_samples
from relief_core.samples.targets.measures import Predictions
from relief_core.samples.truth import truth_of
from tests.tables import SHARED, needs_shared, planted


def test_r2_comes_from_each_repeats_pooled_predictions():
    X, _ = planted(20, 3, 0)
    y = X["g0"] + np.random.default_rng(1).normal(0, 0.5, 20)
    repeats = [list(KFold(6, shuffle=True, random_state=seed).split(X)) for seed in range(3)]
    model = make_pipeline(StandardScaler(), Ridge())
    expected = np.mean([r2_score(y, cross_val_predict(model, X, y, cv=cv)) for cv in repeats])
    splits = [split for repeat in repeats for split in repeat]
    result = rc.validate(Recipe(cut=TopN(3)), X, y, model="logistic", cv=splits)
    assert_allclose([result.score, result.curve["score"].iloc[-1]], expected)
    assert result.interval[0] > 0


def test_under_the_weights_a_batch_predicts_nothing():
    y, batch = np.arange(200) < 80, np.r_[np.arange(80) < 68, np.arange(120) < 18]
    truth = truth_of(as_samples(planted(200, 3)[0], y, covariates=pd.Categorical(batch)))
    calls = np.c_[~batch, batch]
    for name in ("balanced_accuracy", "roc_auc"):
        assert measure(name, truth, Predictions(calls, calls)) == pytest.approx(0.5, abs=0.002)

    scores = np.random.default_rng(0).integers(5, size=200) + y
    found = Predictions(np.c_[scores < 3, scores >= 3], np.c_[-scores, scores])
    weighted = {"sample_weight": truth.row_weights}
    assert_allclose(
        [measure(name, truth, found) for name in ("accuracy", "macro_f1", "roc_auc")],
        [
            accuracy_score(y, scores >= 3, **weighted),
            f1_score(y, scores >= 3, average="macro", **weighted),
            roc_auc_score(y, scores, **weighted),
        ],
    )


@pytest.mark.parametrize(
    "cell",
    [
        Cell("batches", "two classes", "zero-inflated", 200),
        Cell("batches", "two classes", "nominal", 200),
        Cell("batches", "continuous", "nominal", 200),
        Cell("3 covariates", "two classes", "skewed", 200),
        Cell("litters", "two classes", "normal", 200),
        Cell("drift", "two classes", "normal", 200),
        Cell("drift", "continuous", "normal", 200),
        Cell("random walks", "continuous", "normal", 200),
    ],
    ids=str,
)
@pytest.mark.slow
def test_a_design_alone_scores_chance_and_a_real_feature_more(cell):
    def gain(seed, effect):
        result = rc.validate(Panel(size=3), study(cell, seed, effect), cv=5, counts=[1])
        return result.score - (0 if result.scoring == "r2" else 0.5)

    assert np.mean([gain(seed, 0) for seed in range(3)]) < 0.06
    assert gain(0, 4) > 0.12


def test_a_test_table_is_scored_beyond_its_covariates_too():
    first, second = (study(Cell("batches", "two classes", "nominal", 400), s) for s in (0, 0))
    assert rc.validate_on(Panel(size=5), first.X, first.y, second.X, second.y).score > 0.75
    assert rc.validate_on(Panel(size=5, model="logistic"), first, second).score < 0.65


def test_the_threshold_does_not_decide_whether_a_model_knows_anything():
    X, y = planted(300, 4, 2, shift=0.9, n_classes=3)
    result = rc.validate(Panel(threshold=0.02, model="logistic"), X, y == 2, cv=5, counts=[1])
    assert result.score < result.baseline
    assert result.beats_baseline


@pytest.mark.parametrize("design", ["plain", "2 covariates", "replicates", "AR(0.8)"])
@pytest.mark.parametrize("features", ["normal", "yes/no"])
def test_neither_row_nor_column_order_matters(design, features):
    data, rng = study(Cell(design, "two classes", features, 80), 0, 0.8), np.random.default_rng(0)
    data = replace(data, X=data.X.assign(copy=data.X["f0"]))
    rows = rng.permutation(80)
    parts = {name: getattr(data, name) for name in ("y", "groups", "order", "covariates")}
    parts = {name: part.iloc[rows] for name, part in parts.items() if part is not None}
    other = replace(data, X=data.X.iloc[rows, rng.permutation(21)], **parts)
    tables = [rc.feature_table(Recipe(), each) for each in (data, other)]
    pd.testing.assert_frame_equal(*tables, atol=1e-6, check_categorical=False)
    assert Panel().fit(data).features_ == Panel().fit(other).features_
    pd.testing.assert_frame_equal(*(rc.validate(Recipe(), each).curve for each in (data, other)))


@needs_shared
def test_a_clear_signal_that_accuracy_hides():
    data = rc.load_dataset(SHARED / "covid_prot.csv", labels=SHARED / "covid_outcome.csv")
    assert rc.validate(Panel(), data).beats_baseline


def _aged(n_rows=200):
    X, _ = planted(n_rows, 6, 0)
    age, noise = np.random.default_rng(1).normal(size=(2, n_rows))
    return X, 3 * age + X["g0"] + noise / 3, age


def test_an_older_test_cohort_is_scored_beyond_its_age():
    X, y, age = _aged(2000)
    first, second = (X[:1000], y[:1000]), (X[1000:], y[1000:] + 3)
    ages = {"covariates": age[:1000], "test_covariates": age[1000:] + 1}
    tested = rc.validate_on(Panel(size=1), *first, *second, **ages)
    # Beyond age, the feature has a variance of 1 and the noise one of 1/9.
    assert (tested.score, tested.baseline) == pytest.approx((0.9, 0), abs=0.04)
    biased = rc.validate_on(Panel(size=1), *first, second[0], second[1] + 10, **ages)
    assert biased.measures.loc["rmse", "score"] == pytest.approx(10, abs=0.2)


def _fields(n_rows, seed):
    X, _ = planted(n_rows, 6, 0, seed=seed)
    site = pd.Series(np.resize(list("abc"), n_rows), name="site")
    effect = site.map({"a": -4.0, "b": 0.0, "c": 4.0})
    noise = np.random.default_rng(seed + 9).normal(0, 0.5, n_rows)
    return X.assign(g0=X["g0"] + effect / 4), 2 * X["g0"] + effect + noise, site


def test_a_predicted_amount_has_its_sites_effect_and_the_rmse_is_its_own():
    (X, y, site), (X_new, y_new, site_new) = _fields(300, 0), _fields(600, 1)
    panel = rc.load_panel(Panel().fit(X, y, covariates=site).to_json())
    errors = y_new - panel.predict(X_new, site_new)
    assert np.sqrt(np.mean(errors**2)) == pytest.approx(0.5, abs=0.06)
    tested = rc.validate_on(Panel(), X, y, X_new, y_new, covariates=site, test_covariates=site_new)
    by_site = y_new - site_new.map(y.groupby(site).mean())
    assert_allclose(
        tested.measures["score"][["rmse", "mae", "design_rmse"]],
        [np.sqrt(np.mean(errors**2)), errors.abs().mean(), np.sqrt(np.mean(by_site**2))],
    )
    with pytest.warns(UserWarning, match="did not see"):
        elsewhere = panel.predict(X, pd.Series(["d"] * 300, name="site"))
    assert elsewhere.mean() == pytest.approx(y.mean())


@pytest.mark.filterwarnings("ignore:.*(another scale|far beyond)")
def test_a_trend_is_not_extrapolated():
    X, _ = planted(200, 4, 0)
    year = pd.Series(np.arange(200) // 10 + 2000.0, name="year")
    panel = Panel(size=1).fit(X, X["g0"] + year, covariates=year)
    last = panel.predict(X[:1], pd.DataFrame({"year": [2019]}))
    with pytest.warns(UserWarning, match="not extrapolated"):
        assert_allclose(panel.predict(X[:1], pd.DataFrame({"year": [2030]})), last)


def test_a_gap_in_a_numeric_covariate_is_refused_and_one_in_a_batch_is_not():
    X, y, age = _aged()
    with pytest.raises(rc.DataError, match=r"2 rows cannot be adjusted.*“age”"):
        Recipe().fit(X, y, covariates=pd.Series([np.nan, np.nan, *age[2:]], name="age"))
    batch = pd.Series(["a", "b", "a", "b", None] * 40, name="batch")
    assert Recipe().fit(X, y - 3 * age, covariates=batch).candidates_[0]
