import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from scipy.special import softmax
from sklearn.covariance import ledoit_wolf
from sklearn.linear_model import LogisticRegression, RidgeCV
from sklearn.metrics import roc_auc_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import scale

import relief_core as rc
from relief_core import Recipe, TopN
from relief_core.evidence.diagnostics import Diagnostics
from relief_core.evidence.effects import effect_table
from relief_core.prediction.models import Options, linear
from relief_core.prediction.models.knn import KNN
from relief_core.prediction.predictor import ModelChoice
from relief_core.samples.inputs import as_samples
from tests.relief.reference import nearest
from tests.tables import planted


@pytest.mark.parametrize("k", [1, 4, 15, 99])
def test_knn_shares_ties_as_a_plain_count_does(k):
    rng = np.random.default_rng(k)
    rows, queries, answers = (
        rng.integers(3, size=(40, 4)) / 3,
        rng.integers(3, size=(9, 4)) / 3,
        rng.random((40, 2)),
    )
    found = KNN(rows, answers, k).growing_scores(queries, np.array([1, 2, 4]))
    for width, shares in zip((1, 2, 4), found, strict=True):
        distances = np.square(queries[:, None, :width] - rows[:, :width]).sum(axis=2)
        expected = [
            sum(s * answers[j] for j, s in nearest(row, range(40), k).items()) for row in distances
        ]
        assert_allclose(shares, expected)


@pytest.mark.parametrize(("width", "offset"), [(3, 0), (3, 1e6), (40, 0)])
def test_knn_tells_apart_what_single_precision_cannot(width, offset):
    rng = np.random.default_rng(0)
    rows = rng.normal(size=(5, width)).repeat(40, axis=0) + offset
    rows += rng.normal(0, 0.01 if offset else 1e-6, rows.shape)
    queries, answers = rng.normal(size=(20, width)) + offset, rng.random((200, 1))
    distances = np.square(queries[:, None] - rows).sum(axis=2)
    expected = answers[np.argsort(distances)[:, :7]].mean(axis=1)
    assert_allclose(KNN(rows, answers, 7).predict_scores(queries), expected)


@pytest.mark.parametrize("n_classes", [2, 4])
def test_each_point_of_a_logistic_path_is_a_fit_of_its_own(n_classes):
    X, y = planted(24, 30, 5, shift=4, n_classes=n_classes)
    samples, counts = as_samples(X, y), np.array([1, 2, 9, 24, 30])
    path = ModelChoice("logistic").predict_growing(samples, samples.values, np.arange(30), counts)
    for count, found in zip(counts, path.confidence, strict=True):
        own = scale(X)[:, :count]
        expected = LogisticRegression(tol=1e-10, max_iter=9999).fit(own, y).predict_proba(own)
        assert_allclose(found, expected, atol=1e-5)


def test_the_curve_and_the_headline_agree_on_tied_data():
    X, y = planted(150, 8, 4, shift=0.7, n_classes=3)
    result = rc.validate(Recipe(cut=TopN(3, after_pruning=True)), X.round(), y, counts=[3])
    assert result.curve["score"][0] == pytest.approx(result.score)


def test_k_suits_a_tall_noisy_table():
    X, _ = planted(2000, 3, 0)
    y = X["g0"] + np.random.default_rng(1).normal(0, 2.5, 2000)
    suited, three = (
        rc.validate(Recipe(), X, y, cv=3, counts=[1], n_neighbors=k).score for k in (None, 3)
    )
    assert three < 0 < 0.08 < suited


@pytest.mark.parametrize("model", ["knn", "logistic", "svm", "forest"])
def test_a_rare_class_is_found_by_default(model):
    X, _ = planted(400, 4, 0)
    y = np.arange(400) % 10 == 0
    X[["g0", "g1"]] += 1.2 * y[:, None]
    fair, plain = (
        rc.validate(Recipe(), X, y, model=model, scoring=s, cv=4, counts=[1])
        for s in (None, "accuracy")
    )
    assert fair.scoring == "balanced_accuracy"
    assert fair.held_out.confusion.loc[True, True] >= 26 > plain.held_out.confusion.loc[True, True]


def test_each_sample_counts_once_in_the_diagnostics():
    X, y = planted(38, 5, 2, shift=1.2)
    held_out = rc.validate(Recipe(cut=TopN(2)), X, y, model="logistic", cv=5).held_out
    (_, false_alarms), (missed, caught) = held_out.confusion.to_numpy()
    found = Diagnostics.of(held_out, 1, np.arange(38))
    assert held_out.confusion.to_numpy().sum() == 38
    for name, n in (
        ("Sensitivity", caught + missed),
        ("Positive predictive value", caught + false_alarms),
    ):
        assert_allclose(
            found.rates.loc[name], [caught / n, *stats.binomtest(caught, n).proportion_ci(), n]
        )


@pytest.mark.parametrize("batch", [None, pd.Categorical(np.arange(40) % 8 < 3)])
def test_the_roc_curve_and_the_rates_agree_with_the_table(batch):
    X, y = planted(40, 30, 2, shift=1)
    result = rc.validate(Recipe(cut=TopN(2)), X, y, covariates=batch)
    found, table = Diagnostics.of(result.held_out, 1, np.arange(40)), result.measures["score"]
    area = np.trapezoid(found.roc["sensitivity"], found.roc["false_rate"])
    assert area == pytest.approx(table["roc_auc"])
    assert found.rates["score"][:2].mean() == pytest.approx(table["balanced_accuracy"])
    assert found.rates.loc["Sensitivity", "samples"] == 20
    assert np.trace(result.held_out.confusion) == pytest.approx(40 * result.score, abs=1)


def test_a_subtracted_background_still_gives_a_fold_change():
    X, y = planted(8, 120, 0)
    X["g0"] = [-10, 80, -30, 80, 5, 320, 20, 320]  # the controls all count as 20
    gene = effect_table(Recipe(), as_samples(X, y), np.array([0]), positive=1).loc["g0"]
    assert (gene["effect"], gene["size"]) == ("fold change", pytest.approx(8))


def test_effects_equal_their_textbook_forms():
    X, y = planted(60, 120, 1, shift=1)
    X = (100 * 2**X).assign(smoker=(np.arange(60) % 3 == 0) | (np.arange(60) % 4 == 1))
    table = effect_table(Recipe(), as_samples(X, y), np.array([0, 120]), positive=1)
    gene, (controls, cases) = table.loc["g0"], (X["g0"][y == c] for c in (0, 1))
    interval = stats.ttest_ind(
        np.log(cases), np.log(controls), equal_var=False
    ).confidence_interval()
    assert gene["effect"] == "fold change"
    assert_allclose(
        gene[["size", "low", "high"]].tolist(),
        [stats.gmean(cases) / stats.gmean(controls), *np.exp(interval)],
    )
    assert_allclose(gene[["in 1", "auc"]].tolist(), [cases.median(), roc_auc_score(y, X["g0"])])
    (a, b), (c, d) = pd.crosstab(X["smoker"], y).to_numpy() + 0.5  # Firth's estimate is Haldane's
    assert_allclose(
        table.loc["smoker", ["in 1", "size"]].tolist(),
        [X["smoker"][y == 1].mean(), a * d / b / c],
        rtol=1e-6,
    )


def test_an_odds_ratio_has_the_interval_of_the_profile_likelihood():
    exposed, ill = np.repeat([[1], [0]], 30, axis=0), np.arange(60) < 6
    row = effect_table(Recipe(), as_samples(exposed, ill), np.array([0]), positive=1).iloc[0]
    assert_allclose(row[["low", "high"]].tolist(), [1.77, 2149], rtol=3e-3)


def test_a_paired_fold_change_is_the_paired_t_tests():
    X, y = planted(10, 120, 1, shift=1)
    X, line = 100 * 2**X, np.array(list("aabbccddee"))
    gene = effect_table(Recipe(), as_samples(X, y, covariates=line), np.array([0]), 1).loc["g0"]
    logs = np.log(X["g0"].to_numpy())
    interval = stats.ttest_rel(logs[y == 1], logs[y == 0]).confidence_interval()
    assert_allclose(gene[["low", "high"]].tolist(), np.exp(interval))


@pytest.mark.parametrize(
    ("effect", "none"),
    [("fold change", 1), ("odds ratio per SD", 1), ("Spearman's ρ", 0), ("hazard ratio", 1)],
)
def test_an_effect_that_is_only_the_batchs_is_adjusted_away(effect, none):
    X, batch = planted(400, 120, 2, shift=2)
    latent = 2 * batch.to_numpy() + X.pop("g2") + X["g3"]
    X = 100 * 2**X if effect == "fold change" else X
    survival = pd.DataFrame({"event": True, "time": np.exp(-latent)})
    y = {"Spearman's ρ": latent, "hazard ratio": survival}.get(effect, latent > 1)
    plain, adjusted = (
        effect_table(Recipe(), as_samples(X, y, covariates=each), np.array([0, 2]), 1)
        for each in (None, batch.astype(str))
    )
    assert set(adjusted["effect"]) == {effect}
    assert adjusted.loc["g0", "low"] < none < adjusted.loc["g0", "high"] < plain.loc["g0", "low"]
    assert adjusted.loc["g3", "low"] > none


@pytest.mark.parametrize("n_classes", [2, 3, 9])
def test_logistic_regression_is_scikit_learns(n_classes):
    X, y = planted(70, 6, 3, shift=4, n_classes=n_classes)
    samples = as_samples(X, y)
    found = (
        ModelChoice("logistic").fit(samples, np.arange(6)).predict(samples.values, samples.target)
    )
    expected = LogisticRegression(tol=1e-10, max_iter=9999).fit(scale(X), y).predict_proba(scale(X))
    assert_allclose(found.confidence, expected, atol=1e-5)


def test_knn_on_many_columns_is_scikit_learns():
    X, y = (part.to_numpy() for part in planted(80, 200, 20, shift=0.5))
    found = KNN(X[:60], np.eye(2)[y[:60]], 5).predict_scores(X[60:])
    assert_allclose(found, KNeighborsClassifier(5).fit(X[:60], y[:60]).predict_proba(X[60:]))


@pytest.mark.parametrize("shape", [(60, 5), (20, 50)])
def test_the_tuned_ridge_equals_scikit_learns(shape):
    X, _ = planted(*shape, 0)
    X, y = scale(X), (X["g0"] + np.random.default_rng(1).normal(size=len(X))).to_numpy()
    penalties = linear._PENALTIES * np.square(X).sum() / np.linalg.matrix_rank(X)
    own = linear.RidgeRegression.fit(X, as_samples(X, y).target, Options(tuned=True))
    assert_allclose(own.slopes[:, 0], RidgeCV(penalties).fit(X, y).coef_, atol=1e-6)


@pytest.mark.parametrize("shape", [(90, 5), (30, 50)])
def test_discriminant_analysis_equals_its_definition(shape):
    X, y = planted(*shape, shift=1, n_classes=3)
    X += X[["g4"]].to_numpy()
    means = X.groupby(y).mean().to_numpy()
    within = X.to_numpy() - means[y]
    precision = np.linalg.inv(ledoit_wolf(scale(within))[0] * np.outer(*[within.std(axis=0)] * 2))
    apart = X.to_numpy()[:, None] - means
    expected = softmax(-np.einsum("ick,kl,icl->ic", apart, precision, apart) / 2, axis=1)
    own = linear.Discriminant.fit(X.to_numpy(), as_samples(X, y).target, Options())
    assert_allclose(own.predict_scores(X.to_numpy()), expected, atol=2e-3)
