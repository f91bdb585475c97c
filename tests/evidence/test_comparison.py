"""Selectors × models on one split, against plain scikit-learn pipelines."""

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn.feature_selection import SelectKBest, f_classif
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

import relief_core as rc
from relief_core.reading.formats.sheet import Source
from relief_core.samples.inputs import as_samples
from relief_core.samples.resampling import as_folds
from tests.tables import csv, planted

X, y = planted(150, 25, 6, shift=0.8, n_classes=3)
X_TEST, Y_TEST = planted(200, 25, 6, shift=0.8, n_classes=3, seed=1)
ANOVA = {"ANOVA": rc.AnovaF()}


def plain(model, k=4):
    return make_pipeline(SelectKBest(f_classif, k=k), StandardScaler(), model)


def test_each_cell_is_a_plain_pipelines_score_on_the_same_folds():
    models = {"knn": "knn", "svm": rc.SVM(C=3, gamma=0.2)}
    found = rc.compare(rc.Recipe(), X, y, rivals=ANOVA, models=models, count=4, n_neighbors=5)
    folds = as_folds(None, as_samples(X, y))
    results = found.results.set_index(["method", "model", "n_features"])
    for name, model in {"knn": KNeighborsClassifier(5), "svm": SVC(C=3, gamma=0.2)}.items():
        for method, count in (("ANOVA", 4), ("ANOVA", 10), ("All features", 25)):
            expected = cross_val_score(plain(model, count), X, y, cv=folds).mean()
            assert results["score"][method, name, count] == pytest.approx(expected)
        assert found.scores["score"]["ANOVA", name] == results["score"]["ANOVA", name, 4]
    assert found.scores["best"].sum() == 1


def test_every_measure_on_a_test_set_is_scikit_learns():
    test = X_TEST[X.columns[::-1]], Y_TEST
    found = rc.compare(rc.Recipe(), X, y, rivals=ANOVA, count=4, test=test, n_neighbors=5)
    cell = found.cells["ANOVA", "knn"]
    calls = plain(KNeighborsClassifier(5)).fit(X, y).predict(X_TEST)
    expected = {
        "accuracy": metrics.accuracy_score(Y_TEST, calls),
        "kappa": metrics.cohen_kappa_score(Y_TEST, calls),
        "mcc": metrics.matthews_corrcoef(Y_TEST, calls),
        "macro_f1": metrics.f1_score(Y_TEST, calls, average="macro"),
    }
    assert cell.measures["score"][list(expected)].to_dict() == pytest.approx(expected)
    by_class = np.transpose(metrics.precision_recall_fscore_support(Y_TEST, calls))
    assert cell.held_out.by_class.to_numpy() == pytest.approx(by_class)
    assert (cell.held_out.confusion == metrics.confusion_matrix(Y_TEST, calls)).all(axis=None)


def test_a_tuned_svm_is_a_grid_search_on_the_training_rows():
    scaled = StandardScaler().fit(X)
    grid = [{"gamma": [f / 25], "C": [1, 10, 100]} for f in (1, 1 / 4, 1 / 16, 4)]
    found = rc.compare(rc.Recipe(), X, y, models=["svm"], test=(X_TEST, Y_TEST), rivals={})
    train = found.validator.training
    inner = as_folds(rc.Folds(3, 1), train)
    table = pd.DataFrame(train.values, columns=X.columns)
    search = GridSearchCV(SVC(), grid, cv=inner).fit(scaled.transform(table), train.target.values)
    assert search.best_params_ != {"gamma": 1 / 25, "C": 1}
    expected = search.score(scaled.transform(X_TEST), Y_TEST)
    assert found.scores["score"]["All features", "svm"] == pytest.approx(expected)


def test_nothing_is_chosen_on_the_test_rows():
    def chosen(labels):
        found = rc.compare(rc.Recipe(), X, y, count=None, test=(X_TEST, labels), models=["svm"])
        return found.selected, found.cells["ReliefF", "svm"].held_out.predicted.tolist()

    assert chosen(Y_TEST) == chosen(Y_TEST[::-1].to_numpy())


def test_a_holdout_scores_amounts_as_scikit_learn_does_and_finds_its_plateau_in_training():
    amount = X["g0"] + X["g1"] * X["g2"]
    ((train, test),) = as_folds(rc.Holdout(0.3), as_samples(X, amount))
    recipe = rc.Recipe(list_from=rc.Chosen(["g0", "g1"]))
    result = rc.validate(recipe, X, amount, cv=rc.Holdout(0.3), n_neighbors=5)
    model = make_pipeline(StandardScaler(), KNeighborsRegressor(5))
    predicted = model.fit(X.iloc[train, :2], amount[train]).predict(X.iloc[test, :2])
    expected = [
        each(amount[test], predicted)
        for each in (metrics.r2_score, metrics.root_mean_squared_error, metrics.mean_absolute_error)
    ]
    assert result.measures["score"][["r2", "rmse", "mae"]].tolist() == pytest.approx(expected)
    assert result.fold_scores == pytest.approx(expected[:1])
    assert len(test) == 45
    plateau = rc.validate(rc.Recipe(), X, amount, cv=rc.Holdout(0.3)).plateau
    assert plateau == rc.validate(rc.Recipe(), X.iloc[train], amount[train]).plateau


def test_a_holdout_keeps_groups_whole_and_classes_in_proportion():
    groups = np.arange(150) % 75
    samples = as_samples(X, y, groups)
    ((train, test),) = as_folds(rc.Holdout(0.2), samples)
    assert not set(groups[train]) & set(groups[test])
    assert np.bincount(y[test]).tolist() == [10, 10, 10]
    with pytest.raises(rc.DataError, match="between 0 and 1"):
        as_folds(rc.Holdout(30), samples)


def test_a_single_splits_interval_is_as_wide_as_the_spread_over_test_sets():
    fitted = rc.Recipe(list_from=rc.Chosen(["g0", "g1", "g2"]))
    cells = [
        rc.compare(fitted, X, y, rivals={}, consensus=False, scoring="kappa", test=test).scores
        for test in (planted(90, 25, 6, shift=0.8, n_classes=3, seed=seed) for seed in range(1, 41))
    ]
    every = pd.concat(cells).loc["All features"]
    truth = every["score"].mean()
    assert ((every["low"] < truth) & (truth < every["high"])).mean() >= 0.87
    assert (every["high"] - every["low"]).mean() < 1.35 * 4 * every["score"].std()


def test_an_excluded_feature_is_never_kept_and_its_twin_takes_its_place():
    table = X.assign(twin=X["g0"] + 0.05 * X["g24"])
    (kept,) = {"g0", "twin"} & set(rc.Recipe().fit(table, y).get_feature_names_out())
    without = rc.Recipe(exclude=[kept])
    assert {"g0", "twin"} - set(without.fit(table, y).get_feature_names_out()) == {kept}
    assert kept not in rc.Panel(without, size=8).fit(table, y).features_
    assert kept not in rc.compare(without, table, y, count=25, cv=2).selected["ReliefF"]
    with pytest.raises(rc.DataError, match="Chosen names columns that the table lacks: “g99”"):
        rc.Recipe(list_from=rc.Chosen(["g1", "g99"])).fit(X, y)


def test_a_sweeps_cell_a_curves_point_and_the_kept_list_have_one_score():
    table = X.assign(twin=X["g0"] + 0.05 * X["g24"])
    found = rc.sweep(rc.Recipe(), table, y, {"scorer__n_neighbors": [1, 10]}, counts=[2, 4])
    assert found.in_force == 1
    for k, recipe in zip([1, 10], found.recipes, strict=True):
        point = rc.validate(recipe, table, y).curve.set_index("n_features")["score"][4]
        kept = rc.validate(recipe.set_params(n_kept=4), table, y).score
        assert found.curves.loc[k, 4] == pytest.approx(point) == kept


def test_a_forests_cell_is_the_point_of_its_curve():
    found = rc.compare(rc.Recipe(), X, y, rivals={}, models=["forest"], count=5, cv=rc.Holdout())
    point = found.results.set_index(["method", "n_features"])["score"]["ReliefF", 5]
    assert found.scores["score"]["ReliefF", "forest"] == pytest.approx(point)


def test_a_series_is_split_in_time_and_scored_beyond_its_trend():
    days = np.arange(150)
    table = X.assign(day=days, amount=X["g0"] + X["g1"] + days / 10)
    file = Source("wear.csv", csv(table.assign(set=np.where(days % 3, "train", "test"))))
    data = rc.load_dataset(file, order="day", target="amount")
    train, test = rc.split_rows(data, 0.3)
    assert test.order.min() > train.order.max()
    expected = rc.validate(rc.Recipe(), data, cv=rc.Holdout(0.3))
    found = rc.validate_on(rc.Recipe(), train, test)
    assert found.measures.loc["r2"].tolist() == pytest.approx([expected.score, *expected.interval])
    with pytest.raises(rc.DataError, match="mixes test rows among training rows"):
        rc.split_rows(data, "set")


def test_a_holdout_outlasts_other_choices_about_the_file():
    X, y = planted(120, 6, 2, n_classes=3)
    file = csv(X.assign(sample=[f"S{n}" for n in range(120)], label=np.array(list("abc"))[y]))

    def tested(**options):
        test = rc.split_rows(rc.load_dataset(file, **options))[1]
        return set(test.ids), test.y.value_counts().tolist()

    first, sizes = tested()
    assert sizes == [12, 12, 12]
    assert tested(classes={"a": "z"})[0] == first
    assert tested(roles={"g5": "ignored", "g4": "covariate"})[0] == first
    fewer, sizes = tested(classes={"a": None})
    assert fewer < first
    assert sizes == [12, 12]


def test_a_split_is_no_feature_where_only_its_training_rows_have_labels():
    table = X.assign(label=y.where(y.index % 3 > 0), split=np.where(y.index % 3, "train", "test"))
    assert list(rc.load_dataset(csv(table)).X) == list(X)


def test_a_holdout_leaves_every_class_in_training_and_a_perfect_kappa_is_uncertain():
    X, y = planted(45, 4, 2, shift=9)
    lone = y.where(y.index != 3, 7)
    assert not any(rc.Holdout(0.5, n).is_test(as_samples(X, lone))[3] for n in range(12))
    measures = rc.validate(rc.Recipe(), X, y, cv=rc.Holdout()).measures
    assert measures.loc["kappa", "score"] == 1
    assert measures.loc["kappa", "low"] == pytest.approx(
        2 * measures.loc["accuracy", "low"] - 1, abs=0.02
    )
