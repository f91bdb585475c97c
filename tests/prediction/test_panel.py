import io
import json
import shutil
import subprocess
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import relief_core as rc
from relief_core import DataError, Panel, Recipe, load_panel
from relief_core.export.panel_workbook import panel_workbook
from relief_core.project.panel_results import call_new_samples
from relief_core.reading.formats.sheet import Source
from tests.tables import AWKWARD_NAMES, awkward, counts, csv, planted, xor


def clinic(seed=0, n_classes=2):
    X, y = planted(90, 8, 3, shift=1.2, n_classes=n_classes, seed=seed)
    rng = np.random.default_rng(seed)
    X = X.mask(rng.random(X.shape) < 0.04)
    X["smoker"] = np.where(rng.random(90) < 0.15 + 0.35 * y, "Yes", rng.choice(["no", "=once"], 90))
    return X, y.map(dict(enumerate(["control", "case", "other"])))


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("task", [None, "classes", "continuous"])
def test_scikit_learn_checks(task):
    results = check_estimator(
        Panel(Recipe(cut=rc.TopN(3)), size=2, model="knn", task=task), on_fail=None, on_skip=None
    )
    assert len(results) > 30
    assert [(r["check_name"], r["exception"]) for r in results if r["status"] == "failed"] == []


def test_a_linear_panel_is_a_logistic_regression_on_its_features():
    X, y = planted(80, 20, 5, shift=1)
    panel = Panel(size=3, model="logistic").fit(X, y)
    own = X[panel.features_]
    expected = make_pipeline(StandardScaler(), LogisticRegression(tol=1e-9)).fit(own, y)
    assert_allclose(panel.predict_proba(own.iloc[:, ::-1]), expected.predict_proba(own), atol=1e-3)


def test_validation_equals_fitting_a_panel_in_each_fold():
    X, y = planted(60, 20, 5, shift=1)
    cv = StratifiedKFold(3)
    assert_allclose(
        rc.validate(Panel(), X, y, cv=cv).fold_scores, cross_val_score(Panel(), X, y, cv=cv)
    )


@pytest.mark.parametrize("size", [1, 10, 35])
def test_a_given_size_is_exact_however_few_pass(size):
    assert len(set(Panel(size=size, model="knn").fit(*planted(40, 50, 2)).features_)) == size


def test_it_takes_features_that_add_to_each_other():
    X, y = planted(200, 20, 3, shift=1.4)
    noise = np.random.default_rng(1).normal(0, 0.1, (200, 8))
    X = X.join(pd.DataFrame(X[["g0"]].to_numpy() + noise).add_prefix("g0 copy "))
    chosen = Panel(Recipe(max_correlation=None), size=3).fit(X, y).features_
    assert sorted(name[:2] for name in chosen) == ["g0", "g1", "g2"]


@pytest.mark.parametrize("amount", [False, True])
def test_it_finds_a_pure_interaction(amount):
    X, y = xor(400, 20, 0)
    panel = Panel().fit(X, y + np.random.default_rng(1).random(400) / 1e3 if amount else y)
    assert (sorted(panel.features_), panel.model_) == (["x0", "x1"], "knn")


def test_noise_stays_at_chance():
    scores = [
        rc.validate(Panel(), *planted(50, 200, 0, seed=s), cv=5, counts=[1]).score for s in range(4)
    ]
    assert np.mean(scores) < 0.6


def test_groups_keep_a_panel_from_learning_its_subjects():
    def scores(seed):
        X, y = planted(20, 40, 0, seed=seed)
        rows = np.repeat(np.arange(20), 4)
        X = X.to_numpy()[rows] + np.random.default_rng(0).normal(0, 0.05, (80, 40))
        return [rc.validate(Panel(size=5), X, y[rows], groups=g, cv=4).score for g in (rows, None)]

    grouped, leaked = np.mean([scores(seed) for seed in range(4)], axis=0)
    assert grouped < 0.62 < 0.8 < leaked


def test_thresholds_trade_sensitivity_for_specificity():
    X, y = planted(300, 5, 2, shift=1)
    (X_new, y_new), rates = planted(2000, 5, 2, shift=1, seed=1), {}
    for rule in ("sensitive", "specific"):
        panel = Panel(threshold=rule, model="logistic").fit(X, y)
        called = panel.predict(X_new) == 1
        assert list(called) == list(panel.predict_proba(X_new)[:, 1] > panel.threshold_)
        rates[rule] = called[y_new == 1].mean(), 1 - called[y_new == 0].mean()
    assert rates["sensitive"][0] == pytest.approx(0.9, abs=0.05)
    assert rates["specific"][1] == pytest.approx(0.9, abs=0.05)


@pytest.mark.parametrize(
    ("names", "positive"),
    [
        (["case", "control"], "case"),
        (["正常", "肿瘤"], "肿瘤"),
        ([0, 1], 1),
        (["Normal", "tumour"], "tumour"),
        *(([name, "drug"], "drug") for name in ("placebo", "Sham", "mock_24h", "wildtype", "WT")),
        (["non-small cell lung cancer", "normal"], "non-small cell lung cancer"),
        (["responder", "nonresponder"], "responder"),
        (["not healthy", "healthy"], "not healthy"),
        (["ER positive", "ER negative"], "ER positive"),
        (["不健康", "健康"], "不健康"),
    ],
)
def test_the_positive_class_is_not_the_control(names, positive):
    X, y = planted()
    assert Panel(size=1, model="knn").fit(X, y.map(dict(enumerate(names)))).positive_ == positive


@pytest.mark.parametrize("model", ["knn", "logistic"])
def test_a_saved_panel_predicts_the_same(model, tmp_path):
    (X, y), new = clinic(), clinic(1)[0].dropna()
    site = pd.DataFrame({"site": ["a", "b", "b"] * 30})
    recipe = Recipe(log=True, encode_above=2)
    panel = Panel(recipe, size=4, model=model).fit(
        X.set_axis([f"id{n}" for n in range(90)]), y.to_numpy(), covariates=site
    )
    panel.save(tmp_path / "panel.json")
    loaded, new = load_panel(tmp_path / "panel.json"), new.join(site)
    assert_allclose(loaded.predict_proba(new[[*panel.features_, "site"]]), panel.predict_proba(new))
    assert list(loaded.predict(new)) == list(panel.predict(new))
    assert "id1" not in (tmp_path / "panel.json").read_text()


@pytest.mark.parametrize("model", ["knn", "logistic"])
def test_panels_of_version_1_open(model):
    stored = json.loads((Path(__file__).parent / "panels_v1.json").read_text("utf-8"))
    panel = load_panel(json.dumps(stored[model]["panel"]).encode())
    assert_allclose(
        panel.predict_proba(pd.DataFrame(stored["new"])), stored[model]["probabilities"]
    )


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"format": "other"}, "not a Relief Lab panel"),
        ({"version": 9}, "version 9"),
        ({"model": "forest"}, "no model"),
        ({"parameters": {"rows": [[1.0]], "targets": [[1.0, 0.0]], "k": 3}}, "do not fit"),
        ({"class_weights": "os.system"}, "damaged"),
        ({"classes": ["only"]}, "do not fit"),
    ],
)
def test_a_bad_panel_file_gets_a_clear_message(change, cause):
    stored = json.loads(Panel(size=2, model="knn").fit(*planted()).to_json())
    with pytest.raises(DataError, match=cause):
        load_panel(json.dumps(stored | change).encode())


def test_what_is_wrong_with_new_samples_is_named():
    X, y = clinic()
    X = X.fillna(0).assign(**{name: 50 * X[name].fillna(0) + 500 for name in ("g0", "g1", "g2")})
    panel = Panel(size=4).fit(X, y)
    with pytest.raises(DataError, match=r"lacks 1 selected feature.*g1"):
        panel.predict(X.drop(columns="g1"))
    with pytest.raises(DataError, match=r"g1.*blank in every"):
        panel.predict(X.assign(g1=np.nan))
    with pytest.warns(UserWarning, match=r"1 sample had a blank in “g1”"):
        panel.predict(X[:1].assign(g1=np.nan))
    with pytest.warns(UserWarning, match=r"“smoker” has “cigars”"):
        panel.predict(X.assign(smoker="cigars"))
    with pytest.warns(UserWarning, match=r"g0.*another scale"):
        panel.predict(X.assign(**{name: np.log2(X[name]) for name in ("g0", "g1", "g2")}))


def test_a_normalising_panel_says_that_it_needs_the_other_genes():
    X, y, _ = counts(0, n_real=5, n_genes=200)
    panel = Panel(Recipe(normalise="median_ratio"), size=3).fit(X, y)
    assert_allclose(panel.predict_proba(3 * X), panel.predict_proba(X))
    with pytest.raises(DataError, match="Normalising a sample needs"):
        panel.predict(X[panel.features_])


def test_a_file_of_new_samples_may_be_turned_and_reordered():
    X, y = planted()
    panel = Panel(size=3).fit(X, y)
    new = X[panel.features_[::-1]][:5].rename(lambda row: f"patient {row}")
    for table in (new.reset_index(names="id"), new.T.reset_index(names="gene")):
        calls, notes = call_new_samples(panel, Source("new.csv", csv(table)))
        assert (calls["id"].tolist(), notes) == (list(new.index), [])
        assert_allclose(calls["probability of 1"], panel.predict_proba(new)[:, 1])


@pytest.mark.skipif(not shutil.which("soffice"), reason="there is no LibreOffice")
@pytest.mark.filterwarnings("ignore:.*had a blank")
def test_the_workbooks_formulas_give_the_panels_predictions(tmp_path):
    X, y = clinic()
    cases = {
        "two": (Panel(Recipe(log=True), 5, "logistic", threshold=0.3), X, y),
        "three": (Panel(size=5, model="logistic"), *clinic(n_classes=3)),
        "amount": (Panel(size=3, model="logistic"), X, X["g0"].fillna(0) + (X["smoker"] == "Yes")),
    }
    for name, (panel, X, y) in cases.items():
        book = openpyxl.load_workbook(io.BytesIO(panel_workbook(panel.fit(X, y))))
        for row, values in enumerate(X[panel.features_].to_numpy(object, na_value=None)):
            for column, value in enumerate(values):
                cell = book["Samples"].cell(row + 2, column + 2, value)
                cell.data_type = "s" if isinstance(value, str) else "n"
        book.save(tmp_path / f"{name}.xlsx")
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    converting = ["--headless", "--convert-to", "csv", "--outdir", tmp_path]
    subprocess.run(["soffice", profile, *converting, *tmp_path.glob("*.xlsx")], check=True)
    for name, (panel, X, _) in cases.items():
        found = pd.read_csv(tmp_path / f"{name}.csv")[: len(X)]
        if name == "amount":
            assert_allclose(found["prediction"], panel.predict(X), atol=1e-6)
        else:
            assert_allclose(found.filter(like="probability"), panel.predict_proba(X), atol=1e-6)
            assert found["call"].tolist() == list(panel.predict(X))
        assert list(found["check"] == "has blanks") == list(X[panel.features_].isna().any(axis=1))


def test_names_stay_text_in_the_workbook():
    table = awkward()
    panel = Panel(size=7, model="logistic").fit(table[AWKWARD_NAMES], table["class"])
    book = openpyxl.load_workbook(io.BytesIO(panel_workbook(panel)))
    cells = [cell for sheet in book for row in sheet for cell in row]
    assert {*AWKWARD_NAMES, "=well"} <= {cell.value for cell in cells if cell.data_type == "s"}
    formulas = {cell.value for cell in cells if cell.data_type == "f"}
    assert not any(text in formula for text in ("=1+1", "well", "基因") for formula in formulas)


def test_one_far_off_value_in_one_new_sample_is_named():
    X, y = planted()
    panel = Panel(size=3).fit(X, y)
    with pytest.warns(UserWarning, match=f"{panel.features_[0]}” far beyond"):
        panel.predict(X[:1].assign(**{panel.features_[0]: -999}))


@pytest.mark.parametrize("log", [False, True])
def test_a_code_for_a_gap_is_known_in_a_single_new_sample(log):
    X, y = planted(90, 4, 4, shift=1.5)
    X += 20
    panel = Panel(Recipe(log=log), size=4, model="logistic").fit(X, y)

    def called(**values):
        return call_new_samples(panel, Source("new.csv", csv(X[:1].assign(**values))))

    calls, notes = called(g0=-999, g1=999)  # the second may be a measurement
    assert_allclose(calls.iloc[0, 1], called(g0="NA", g1=999)[0].iloc[0, 1])
    assert notes[0] == "Read -999 as missing in “g0”."
