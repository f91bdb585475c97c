"""A sample that is drawn by class must give the whole table's probabilities and measures."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import average_precision_score

from relief_core import (
    Folds,
    Panel,
    Recipe,
    TopN,
    load_dataset,
    load_panel,
    sample_rows,
    validate,
    validate_on,
)
from relief_core.evidence.cross_validator import CVOptions
from relief_core.evidence.diagnostics import Diagnostics
from relief_core.prediction.measures import measure
from relief_core.samples.inputs import as_samples
from relief_core.samples.targets import as_target
from relief_core.samples.targets.measures import Predictions
from relief_core.samples.truth import Truth

ONCE = Folds(5, 1)
BOTH = Recipe(cut=TopN(2))


def table(n_rows, seed):
    rng = np.random.default_rng(seed)
    is_case = rng.random(n_rows) < 0.01
    X = pd.DataFrame(rng.normal(size=(n_rows, 2)) + 2 * is_case[:, None], columns=["a", "b"])
    return X, pd.Series(np.where(is_case, "fraud", "genuine"), name="label")


@pytest.fixture(scope="module")
def whole():
    X, y = table(20_000, 0)
    return load_dataset(X.assign(label=y).to_csv(index=False).encode())


@pytest.fixture(scope="module")
def drawn(whole):
    return sample_rows(whole, 600)


def scored(name, y, scores, weights=None):
    truth = Truth.of(as_target(y, "classes").sampled(weights))
    confidence = np.stack([-scores, scores], axis=-1)
    return measure(name, truth, Predictions(confidence > 0, confidence))


def test_average_precision_is_that_of_scikit_learn_with_ties_and_weights():
    rng = np.random.default_rng(0)
    y = (rng.random(300) < 0.3) * 1
    scores = (y + rng.normal(size=(3, 300))).round()
    weights = np.where(y, 1, 7.5)
    expected = [average_precision_score(y, each, sample_weight=weights) for each in scores]
    assert scored("average_precision", y, scores, weights) == pytest.approx(expected)


def test_rows_that_tie_share_the_last_places_of_the_top():
    y = np.r_[1, 0, 1, 1, 0, 0, 1, np.zeros(393, int)]
    scores = np.r_[3.0, 3, 2, 2, 2, 2, np.zeros(394)]  # four places: two, and half of the next four
    assert scored("top_precision", y, scores) == pytest.approx(2 / 4)
    assert scored("top_recall", y, scores) == pytest.approx(2 / 4)


def test_the_sample_keeps_every_case_and_stands_for_the_table(whole, drawn):
    assert len(drawn.X) == 600
    assert (drawn.y == "fraud").sum() == (whole.y == "fraud").sum()
    totals = drawn.sampling_weights.groupby(drawn.y).sum()
    assert dict(totals) == pytest.approx(dict(whole.y.value_counts()))
    assert not drawn.reserve.X["a"].isin(drawn.X["a"]).any()
    smaller = sample_rows(drawn, 200)
    assert smaller.y.value_counts().tolist() == [100, 100]
    assert smaller.sampling_weights.sum() == pytest.approx(20_000)


@pytest.mark.parametrize("model", ["auto", "knn"])
def test_a_saved_panel_and_its_scores_hold_on_fresh_rows(whole, drawn, model):
    X, y = table(60_000, 1)
    is_case = y == "fraud"
    panel = load_panel(Panel(BOTH, model=model).fit(drawn).to_json())
    probabilities = panel.predict_proba(X)[:, 0]
    is_called = panel.predict(X) == "fraud"
    assert panel.threshold_ == pytest.approx((whole.y == "fraud").mean())
    assert probabilities.mean() == pytest.approx(is_case.mean(), rel=0.2)

    result = validate(Panel(BOTH, model=model), drawn, cv=ONCE)
    scores = result.measures["score"]
    expected = average_precision_score(is_case, probabilities)
    assert scores["average_precision"] == pytest.approx(expected, abs=0.1)
    assert scores["accuracy"] == pytest.approx((is_called == is_case).mean(), abs=0.02)
    assert scores["brier"] == pytest.approx(np.mean((probabilities - is_case) ** 2), rel=0.25)
    assert dict(result.held_out.confusion.sum(axis=1)) == dict(whole.y.value_counts())
    rates = Diagnostics.of(result.held_out, 0, as_samples(drawn).with_reserve().units).rates
    precision = rates.loc["Positive predictive value", "score"]
    assert precision == pytest.approx(is_case[is_called].mean(), rel=0.25)


def test_a_recipe_is_scored_as_on_all_rows(whole, drawn):
    options = {"cv": ONCE, "model": "lda", "scoring": "accuracy"}
    on_all, on_sample = (validate(BOTH, data, **options) for data in (whole, drawn))
    assert on_sample.baseline == pytest.approx(on_all.baseline, abs=1e-3)
    assert on_sample.score == pytest.approx(on_all.score, abs=2e-3)
    assert np.allclose(on_sample.measures["score"], on_all.measures["score"], atol=0.06)


def test_the_curve_of_average_precision_ends_at_the_score(drawn):
    result = validate(BOTH, drawn, cv=ONCE, scoring="average_precision")
    assert result.curve["score"].iloc[-1] == pytest.approx(result.score)
    assert result.baseline == pytest.approx(0.01, rel=0.2)


def test_only_a_test_table_that_was_sampled_is_weighted(drawn):
    plain = validate_on(BOTH, drawn, X_test=drawn.X, y_test=drawn.y, scoring="accuracy")
    assert plain.baseline == pytest.approx((drawn.y == "genuine").mean())
    weighted = validate_on(BOTH, drawn, drawn, scoring="accuracy")
    assert weighted.baseline == pytest.approx(0.99, abs=2e-3)


@pytest.mark.parametrize("n_groups", [10, 5000])
def test_no_fold_scores_reserve_rows_of_a_group_that_it_trained_on(whole, n_groups):
    drawn = sample_rows(replace(whole, groups=pd.Series(np.arange(20_000) % n_groups)), 600)
    assert (drawn.y == "fraud").sum() == (whole.y == "fraud").sum()
    validator = CVOptions(cv=ONCE).of(as_samples(drawn))
    groups = np.r_[drawn.groups, drawn.reserve.groups]
    assert sorted(np.concatenate(validator.test_rows)) == list(range(len(groups)))
    for (train, _), test in zip(validator.folds, validator.test_rows, strict=True):
        assert not np.isin(groups[test], groups[train]).any()


def test_the_reserve_of_a_series_is_held_out_with_its_stretch(whole):
    covariates = pd.DataFrame({"age": np.arange(20_000) % 50})
    drawn = sample_rows(replace(whole, order=pd.Series(range(20_000)), covariates=covariates), 600)
    validator = CVOptions(cv=ONCE).of(as_samples(drawn))
    times = np.r_[drawn.order, drawn.reserve.order]
    for (train, _), test in zip(validator.folds, validator.test_rows, strict=True):
        assert not ((times[train] > times[test].min()) & (times[train] < times[test].max())).any()
    assert validate(Panel(BOTH), drawn, cv=ONCE).measures.loc["roc_auc", "score"] > 0.95
