import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import r2_score
from sklearn.model_selection import (
    KFold,
    StratifiedKFold,
    cross_val_predict,
    cross_val_score,
    cross_validate,
)
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from relief_core import (
    DataError,
    Folds,
    Plateau,
    Recipe,
    ReliefF,
    TopN,
    load_dataset,
    load_example,
    validate,
    validate_on,
)
from relief_core.samples.inputs import as_samples
from relief_core.samples.resampling import as_folds
from tests.tables import SHARED, csv, needs_shared, planted

CV = StratifiedKFold(4, shuffle=True, random_state=1)
MODELS = {
    "knn": KNeighborsClassifier(3),
    "svm": SVC(),
    "logistic": LogisticRegression(max_iter=1000),
    "forest": RandomForestClassifier(random_state=0),
}


def pipeline(recipe, model):
    return make_pipeline(recipe, StandardScaler(), model)


def in_our_order(cv, X, y):
    """A forest's bootstrap depends on the order of the rows, so both sides get the same."""
    return as_folds(cv, as_samples(X, y))


@pytest.mark.parametrize("model", MODELS)
def test_equals_a_pipeline(model):
    X, y = planted(70, 25, shift=1, n_classes=3)
    recipe = Recipe(cut=TopN(6))
    names = {
        "accuracy": "accuracy",
        "balanced_accuracy": "balanced_accuracy",
        "macro_f1": "f1_macro",
    }
    names |= {} if model == "svm" else {"roc_auc": "roc_auc_ovr"}
    cv = in_our_order(CV, X, y)
    expected = cross_validate(pipeline(recipe, MODELS[model]), X, y, cv=cv, scoring=names)
    result = validate(recipe, X, y, cv=CV, model=model, counts=[2], n_neighbors=3)
    for name in names:
        assert_allclose(result.measures.loc[name, "score"], expected[f"test_{name}"].mean())
    assert result.held_out.confusion.sum(axis=1).tolist() == y.value_counts().sort_index().tolist()


@pytest.mark.parametrize("model", ["svm", "logistic"])
def test_a_model_of_more_features_than_rows_equals_scikit_learns(model):
    X, y = planted(60, 150, 20, shift=0.6, n_classes=3)
    plain = {"svm": SVC(), "logistic": LogisticRegression(tol=1e-10, max_iter=9999)}[model]
    method = "decision_function" if model == "svm" else "predict_proba"
    expected = cross_val_predict(make_pipeline(StandardScaler(), plain), X, y, cv=CV, method=method)
    result = validate(
        Recipe(cut=TopN(150), max_correlation=None), X, y, cv=CV, model=model, counts=[2]
    )
    assert_allclose(result.held_out.confidence, expected, atol=1e-4)


def test_each_label_has_a_forest_of_its_own():
    X, _ = planted(60, 6)
    labels, cv = (X[["g0", "g1", "g2"]] > 0).astype(int), KFold(2)
    recipe, plain = Recipe(cut=TopN(6)), make_pipeline(StandardScaler(), MODELS["forest"])
    found = validate(recipe, X, labels, cv=cv, model="forest", counts=[6]).held_out.confidence
    for shares, (_, label) in zip(found.T, labels.items(), strict=True):
        folds = in_our_order(cv, X, labels)
        expected = cross_val_predict(plain, X, label, cv=folds, method="predict_proba")[:, 1]
        assert_allclose(shares, expected, atol=0.025)  # equal splits may swap in a tree or two


def test_the_curve_equals_pipelines():
    X, y = planted(70, 25, shift=1)
    X = X.assign(copy=X["g0"] * 2)
    result = validate(Recipe(), X, y, cv=CV, counts=[1, 4, 20], n_neighbors=3)
    for count, score in zip(result.curve["n_features"], result.curve["score"], strict=True):
        steps = pipeline(Recipe(cut=TopN(count, after_pruning=True)), MODELS["knn"])
        assert_allclose(score, cross_val_score(steps, X, y, cv=CV).mean())
    assert_allclose(result.all_features, cross_val_score(steps[1:], X, y, cv=CV).mean())
    assert result.curve["random"][1] < result.curve["score"][1]


def test_continuous_and_multilabel_targets():
    X, _ = planted(80, 10)
    recipe, cv = Recipe(cut=TopN(3)), KFold(4)
    y = X["g0"] + X["g7"]
    expected = r2_score(y, cross_val_predict(pipeline(recipe, KNeighborsRegressor(3)), X, y, cv=cv))
    assert_allclose(validate(recipe, X, y, cv=cv, n_neighbors=3).score, expected)
    labels = (X[["g0", "g7"]] > 0.5).astype(int)
    expected = cross_val_score(
        pipeline(recipe, MODELS["knn"]), X, labels, cv=cv, scoring="f1_macro"
    )
    assert_allclose(validate(recipe, X, labels, cv=cv, n_neighbors=3).score, expected.mean())


def test_the_interval_is_nadeau_and_bengios():
    result = validate(Recipe(cut=TopN(3)), *planted(shift=0.7), cv=Folds(3, 2))
    reach = stats.t.ppf(0.975, 5) * result.fold_scores.std(ddof=1) * np.sqrt(1 / 6 + 1 / 2)
    assert_allclose(result.interval, [result.score - reach, result.score + reach])


def test_it_is_widened_to_the_exact_binomial_one():
    X, y = planted(shift=0.7)
    result = validate(Recipe(ReliefF(), TopN(3)), X, y)
    hits, misses = result.score * len(y), (1 - result.score) * len(y)
    exact = stats.beta.ppf([0.025, 0.975], [hits, hits + 1], [misses + 1, misses])
    assert_allclose(result.interval, exact)


def test_a_perfect_score_still_has_an_interval():
    result = validate(Recipe(), *planted(20, 3, 3, shift=20))
    assert_allclose(
        [result.score, *result.interval], [1, stats.binomtest(20, 20).proportion_ci().low, 1]
    )


def test_noise_stays_at_chance():
    tables = (planted(60, 1519, 0, seed=seed) for seed in range(10))
    assert (
        np.mean([validate(Recipe(cut=TopN(59)), *table, counts=[1]).score for table in tables])
        < 0.6
    )


def test_the_plateau_cut_is_nested():
    tables = (planted(40, 200, 0, seed=seed) for seed in range(6))
    assert np.mean([validate(Recipe(cut=Plateau()), *table, cv=5).score for table in tables]) < 0.6


def test_a_fold_that_keeps_nothing_predicts_the_majority():
    X, _ = planted(40, 5, 0)
    result = validate(Recipe(), X * 0, np.arange(40) < 10)
    assert (result.n_kept == 0).all()
    assert result.score == result.baseline == 0.75


@needs_shared
def test_grouping_the_mice_lowers_the_score():
    data, recipe = load_dataset(SHARED / "mice_protein.xls"), Recipe(cut=TopN(30))
    scores = [
        validate(recipe, data.X, data.y, groups=g, cv=5, counts=[1]).score
        for g in (None, data.groups)
    ]
    assert scores[1] < scores[0] - 0.2


def test_a_splitter_that_parts_a_group_is_refused():
    with pytest.raises(DataError, match="both sides"):
        validate(Recipe(), *planted(), groups=np.arange(60) % 7, cv=list(KFold(3).split(range(60))))


def test_an_independent_table_is_matched_by_name():
    (X, y), (X_test, y_test) = planted(shift=1), planted(shift=1, seed=1)
    y, y_test, recipe = (
        y.map({0: "Ill", 1: "Well"}),
        y_test.map({0: "Ill", 1: "Well"}),
        Recipe(cut=TopN(4)),
    )
    expected = pipeline(recipe, MODELS["knn"]).fit(X, y).score(X_test, y_test)
    other_order = X_test[X.columns[::-1]].rename(columns=str.upper).assign(extra=1)
    result = validate_on(recipe, X, y, other_order, y_test.str.lower(), n_neighbors=3)
    assert result.score == expected
    assert result.measures.loc["accuracy", "low"] < expected
    assert (len(result.repeated), len(validate_on(recipe, X, y, X[:9], y[:9]).repeated)) == (0, 9)
    with pytest.raises(DataError, match=r"lacks 1 selected feature.*g0"):
        validate_on(recipe, X, y, X_test.drop(columns="g0"), y_test)
    with pytest.raises(DataError, match="Other"):
        validate_on(recipe, X, y, X_test, y_test.replace("Ill", "Other"))


def test_categories_of_an_independent_table_match_by_text():
    X = pd.DataFrame({"colour": pd.Categorical(["blue", "green", "red"] * 10)})
    X_test = pd.DataFrame({"colour": pd.Categorical(["Red", "green"] * 5)})
    assert (
        validate_on(Recipe(), X, X["colour"] == "red", X_test, X_test["colour"] == "Red").score == 1
    )


def test_an_independent_table_keeps_genotypes_apart_and_objects_numeric():
    X = pd.DataFrame({"locus": ["AA", "Aa", "aa"] * 20})
    ill = X["locus"] == "aa"
    assert validate_on(Recipe(), X[:30], ill[:30], X[30:], ill[30:]).score == 1
    (X, y), (X_test, y_test) = planted(), planted(seed=1)
    as_objects = validate_on(Recipe(), X.astype(object), y, X_test.astype(object), y_test)
    assert as_objects.score == validate_on(Recipe(), X, y, X_test, y_test).score


@pytest.mark.parametrize("dtype", [bool, int, float])
def test_classes_made_from_a_continuous_target_are_classes(dtype):
    data = load_example("diabetes")
    y = (data.y > 140).astype(dtype)
    assert validate(Recipe(), data.X, y, cv=2, counts=[1]).scoring == "accuracy"


def test_a_target_keeps_the_kind_that_was_chosen_for_it():
    X, y = planted(n_classes=4)
    data = load_dataset(csv(X.assign(grade=y)), target="grade", task="continuous")
    assert validate(Recipe(), data, cv=2).scoring == "r2"
    assert validate(Recipe(), data.X, data.y, cv=2).scoring == "accuracy"  # as for its array


def test_a_perfect_score_is_only_as_sure_as_its_groups():
    X, y = planted(80, 3, 3, shift=20)
    result = validate(Recipe(cut=TopN(3)), X, y, groups=np.arange(80) % 8)
    assert (result.score, result.interval[0]) == (1, pytest.approx(0.025 ** (1 / 8)))


def test_target_encoding_does_not_learn_a_patient_from_their_other_rows():
    X, y = planted(40, 1, 1, shift=3)
    groups = np.repeat(np.arange(40), 5)
    X = X.iloc[groups].assign(doctor=pd.Categorical(groups))
    recipe = Recipe(cut=TopN(1), encode_above=10).fit(X, y[groups], groups)
    assert list(recipe.get_feature_names_out()) == ["g0"]


def test_a_model_must_suit_the_target():
    with pytest.raises(DataError, match="does not suit"):
        validate(Recipe(), *planted(), model=KNeighborsRegressor())


def test_target_encoding_takes_a_fold_with_one_group():
    X, y = planted(40, 2, 2)
    X["ward"] = pd.Categorical(np.arange(40) % 5)
    recipe = Recipe(cut=TopN(1), encode_above=3)
    assert validate(recipe, X, y, groups=np.arange(40) // 20).n_kept.tolist() == [1] * 6


@pytest.mark.parametrize(
    "steps", [{"log": True}, {"normalise": "quotient"}, {"log": True, "encode_above": 5}], ids=str
)
def test_a_pipeline_deploys_what_was_validated(steps):
    X, y = planted(80, 8, shift=1)
    X = np.exp(2 * X)
    if "encode_above" in steps:
        X["ward"] = pd.Categorical(np.arange(80) // 2 % 4 + 3 * y)
    recipe = Recipe(cut=TopN(4), **steps)
    expected = cross_val_score(pipeline(recipe, MODELS["knn"]), X, y, cv=CV)
    assert_allclose(validate(recipe, X, y, cv=CV, n_neighbors=3).fold_scores, expected)
    held_out = [
        validate_on(recipe, X.iloc[a], y[a], X.iloc[b], y[b], n_neighbors=3).score
        for a, b in CV.split(X, y)
    ]
    assert_allclose(held_out, expected)


def test_a_pipeline_is_told_what_to_pass():
    steps = pipeline(Recipe(cut=TopN(3)), SVC())
    with pytest.raises(DataError, match=r"model=pipeline\[1:\]"):
        validate(steps, *planted())
    assert_allclose(
        validate(steps[0], *planted(), cv=CV, model=steps[1:]).fold_scores,
        cross_val_score(steps, *planted(), cv=CV),
    )


def repeated_measures(seed):
    X, y = planted(16, 20, 0, seed=seed)
    rows = np.repeat(np.arange(16), 5)
    X = X.iloc[rows] + np.random.default_rng(seed).normal(0, 0.1, (80, 20))
    return load_dataset(
        csv(X.assign(patient=[f"P{seed}-{n}" for n in rows], label=y.to_numpy()[rows]))
    )


def test_a_dataset_brings_its_groups():
    data, recipe = repeated_measures(0), Recipe(cut=TopN(10))
    assert (
        validate(recipe, data).score == validate(recipe, data.X, data.y, groups=data.groups).score
    )
    assert validate(recipe, data).score < 0.75 < 0.9 < validate(recipe, data.X, data.y).score
    assert validate_on(Recipe(), data, repeated_measures(1)).features == []


def test_an_independent_interval_is_never_narrower_than_the_exact_one():
    (X, y), (X_test, y_test) = planted(shift=9), planted(35, shift=9, seed=1)
    found = validate_on(Recipe(), X, y, X_test, y_test.where(y_test.index > 0, 1)).measures
    assert found.loc["accuracy", "low"] == pytest.approx(
        stats.binomtest(34, 35).proportion_ci().low
    )


def test_the_plateau_starts_where_the_curve_levels():
    result = validate(Recipe(), load_example("khan"))
    assert 8 <= result.plateau <= 15
