import io
import json
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.special import logit
from sklearn import config_context
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import brier_score_loss, roc_auc_score
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler, scale
from sklearn.utils.estimator_checks import check_estimator

import relief_core as rc
from relief_core import DataError, Panel, Recipe, load_panel
from relief_core.evidence.cross_validator import CVOptions
from relief_core.export.panel_workbook import panel_workbook
from relief_core.prediction import linear_search
from relief_core.prediction.pools import Pool
from relief_core.project import sentences
from relief_core.project.analysis import Analysis
from relief_core.project.calls import call_new_samples
from relief_core.project.panel_results import PanelResults
from relief_core.project.settings import Settings
from relief_core.project.test_file_scores import score_second_file
from relief_core.reading.formats.sheet import Source
from relief_core.samples.inputs import as_samples
from tests.tables import AWKWARD_NAMES, awkward, counts, csv, from_files, planted, xor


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


def test_a_panel_refitted_on_an_amount_is_a_ridge_regression_without_classes():
    X, y = planted(40, 5, 2)
    panel = Panel(size=2, model="logistic").fit(X, y)
    assert panel.model_ == "logistic"
    panel.fit(X, amount := X.iloc[:, :2].sum(axis=1))
    assert panel.model_ == "ridge"
    assert not {"classes_", "positive_", "threshold_"} & set(dir(panel))
    again = load_panel(panel.to_json())
    assert again.model == "ridge"
    assert_allclose(again.fit(X, amount).predict(X), panel.predict(X))
    with pytest.raises(DataError, match="model must be"):
        Panel(model="ridge").fit(X, y)


@pytest.mark.parametrize("is_amount", [False, True])
def test_a_pipeline_routes_sample_weights_to_the_score(is_amount):
    X, y = planted(40, 5, 2, shift=0.7)
    y = X.iloc[:, :2].sum(axis=1) if is_amount else y
    times = np.arange(40) % 3 * (np.arange(40) < 30)
    rows = np.arange(40).repeat(times)
    with config_context(enable_metadata_routing=True):
        plain = make_pipeline(StandardScaler(), Panel(size=1)).fit(X, y)
        repeated = plain.score(X.iloc[rows], np.asarray(y)[rows])
        assert repeated != plain.score(X, y)
        plain[-1].set_score_request(sample_weight=True)
        assert plain.score(X, y, sample_weight=times) == pytest.approx(repeated)


def test_unstratified_folds_that_lose_a_class_name_the_remedy():
    wine = rc.load_example("wine")
    with pytest.raises(DataError, match=r'Panel\(task="classes"\)'):
        cross_val_score(Panel(size=1), wine.X, wine.y, cv=3, error_score="raise")


def test_a_linear_panel_is_a_calibrated_logistic_regression_on_its_features():
    X, y = planted(80, 20, 5, shift=1)
    panel = Panel(size=3, model="logistic").fit(X, y)
    own = X[panel.features_]
    plain = make_pipeline(StandardScaler(), LogisticRegression(tol=1e-9)).fit(own, y)
    log_odds = logit(panel.predict_proba(own.iloc[:, ::-1])[:, 1])
    assert np.corrcoef(log_odds, plain.decision_function(own))[0, 1] == pytest.approx(1, abs=1e-6)


@pytest.mark.parametrize("model", ["logistic", "lda"])
def test_the_coefficients_give_the_predictions(model):
    X, y = clinic()
    X = X.dropna().assign(g0=lambda X: 100 * X["g0"] + 500)
    panel = Panel(size=4, model=model, always=["smoker"]).fit(X, y[X.index])
    terms = pd.get_dummies(X, prefix_sep=" = ").assign(**{"(intercept)": 1})
    sums = terms[panel.coefficients_.index].astype(float) @ panel.coefficients_["coefficient"]
    assert_allclose(sums, logit(panel.predict_proba(X)[:, 0]))


def test_the_linear_search_finds_a_feature_that_only_cancels_noise():
    X, _ = planted(80, 200, 0)
    y, drift = X["g0"], 1.5 * X["g1"]
    X = X.assign(g0=y + drift, g1=drift)
    assert set(Panel().fit(X, y).features_[:2]) == {"g0", "g1"}
    assert rc.validate(Panel(), X, y, cv=5).score > 0.95


def test_each_step_of_the_ridge_search_is_the_best_of_all_refits():
    X, _ = planted(40, 12, 0)
    X, y = scale(X + X[["g0"]].to_numpy()), (X["g3"] - X["g7"] + X["g9"] / 2).to_numpy()

    def penalised_error(columns):
        fit = Ridge(0.5 * 40).fit(X[:, columns], y)
        return np.square(y - fit.predict(X[:, columns])).sum() + 20 * fit.coef_ @ fit.coef_

    chosen = []
    for _ in range(6):
        chosen.append(
            min(set(range(12)) - set(chosen), key=lambda c: penalised_error([*chosen, c]))
        )
    orders = linear_search.search(as_samples(X, y), Pool(np.arange(12), 0, 12), 6, {"ridge": 0.5})
    assert orders["ridge"].tolist() == chosen


def test_both_searches_keep_to_a_list_of_the_users_own():
    X, y = planted(100, 40, 20, shift=0.6)
    recipe = Recipe(cut=rc.TopN(4))
    assert set(Panel(recipe).fit(X, y).features_) <= set(recipe.fit(X, y).get_feature_names_out())


def test_features_that_must_be_in():
    X, y = planted(150, 20, 3, shift=1)
    assert Panel(always=["g19", "g0"]).fit(X, y).features_[:2] == ["g19", "g0"]
    analysis = Analysis.of(
        rc.load_dataset(csv(X.assign(label=y))), Settings(panel=Panel(always=["g0"]))
    )
    name, (alone, whole, change) = PanelResults.of(analysis).gain
    assert name == "roc_auc"
    assert alone.score == pytest.approx(roc_auc_score(y, X["g0"]), abs=0.02)
    assert 0 < change.low < whole.score - alone.score < change.high
    with pytest.raises(DataError, match="no feature: “age”"):
        Panel(always=["age"]).fit(X, y)


@pytest.mark.parametrize("model", ["knn", "logistic", "lda"])
def test_probabilities_mean_what_they_say(model):
    def study(n, seed):
        rng = np.random.default_rng(seed)
        X, y = rng.normal(size=(n, 100)), np.arange(n) % 10 == 0
        X[y, :4] += 1
        return X, y

    new, truth = study(2000, 99)
    p = np.array(
        [Panel(model=model).fit(*study(200, s)).predict_proba(new)[:, 1] for s in range(6)]
    )
    assert 0 < p.min() < p.max() < 1
    assert p.mean() == pytest.approx(0.1, abs=0.02)
    likely = (p > 0.3) & (p < 0.7)
    assert np.tile(truth, (6, 1))[likely].mean() == pytest.approx(p[likely].mean(), abs=0.1)


def test_the_brier_score_and_the_calibration_slope():
    X, y = planted(120, 10, 2, shift=1)
    result = rc.validate(Panel(size=2), X, y, cv=5)
    p, scores = result.held_out.confidence[:, 1], result.measures["score"]
    assert scores["brier"] == pytest.approx(brier_score_loss(y, p))
    unpenalised = LogisticRegression(tol=1e-9).fit(1e4 * logit(p)[:, None], y)
    assert scores["calibration_slope"] == pytest.approx(1e4 * unpenalised.coef_.item(), abs=0.01)


def test_an_outer_fold_has_no_effect_on_the_panel_that_predicts_it():
    X, y = planted(60, 30, 4, shift=1)
    first = CVOptions(cv=5).of(as_samples(X, y))
    test = first.folds[0][1]
    y[test], X.iloc[test] = y[test[::-1]].to_numpy(), 0.0
    second = replace(first, samples=as_samples(X, y))
    one, other = (each.each(lambda split: split.choose(Panel()))[0] for each in (first, second))
    assert one.features.tolist() == other.features.tolist()
    assert one.model.calibration.slope == pytest.approx(other.model.calibration.slope, rel=1e-3)


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_each_doubtful_new_sample_says_so():
    X, y = clinic()
    panel = Panel(size=4, model="logistic", always=["g0", "g1", "g2", "smoker"]).fit(X, y)
    rows = ["a,1.9,1,1,Yes", "b,1.9 mg/dL,1,1,Yes", "c,,,,", "d,1.9,1,1,", "e,1.9,1,1,pipe"]
    file = Source("new.csv", "\n".join(["id,g0,g1,g2,smoker", *rows]).encode())
    calls = call_new_samples(panel, file)[0].set_index("id")
    p, checks = calls["probability of case"], calls["check"]
    assert (p["b"], p["e"], checks["a"]) == (p["a"], p["d"], "")
    assert "“1.9 mg/dL” in g0 was read as 1.9" in checks["b"]
    assert calls.loc["c"].isna().tolist() == [True, True, False]
    assert (checks["d"], checks["e"]) == ("blank: smoker", "unknown category: smoker")
    every = panel.predict_proba(X.assign(g0=1.9, g1=1.0, g2=1.0))[:, 0]
    assert logit(p["d"]) == pytest.approx(logit(every).mean())
    with pytest.raises(DataError, match="lacks the panel's “g1”"):
        call_new_samples(panel, Source("new.csv", file.content.replace(b"g1", b"other")))


def test_new_counts_take_their_covariates_from_a_second_file():
    X, y, batch = counts(0, n_real=5, batch_overlap=0.6, n_genes=200)
    panel = Panel(size=3).fit(from_files(X, y, batch))
    table = Source("new.csv", csv(X[:6].rename("n{}".format).T.reset_index(names="gene")))
    with pytest.raises(DataError, match="adjusted for “batch”"):
        call_new_samples(panel, table)
    design = pd.DataFrame({"id": [f"n{n}" for n in range(6)], "batch": [*batch[:5], "b9"]})
    calls, notes = call_new_samples(panel, table, Source("design.csv", csv(design[::-1])))
    assert ["shifted" in check for check in calls["check"]] == [False] * 5 + [True]
    assert any("calls may all be shifted" in note for note in notes)


def test_a_test_file_may_hold_one_class():
    (X, y), (new, labels) = planted(), planted(seed=1)
    first = Analysis.of(rc.load_dataset(csv(X.assign(label=y))), Settings())
    cases = Source("cases.csv", csv(new.assign(label=labels)[labels == 1]))
    scored = score_second_file(replace(first, test_files=(cases, None)), Panel(size=3))
    assert scored.result.measures.loc["sensitivity", "score"] == scored.result.score > 0.8
    assert "specificity" not in sentences.test_file_score(scored)


def test_validation_equals_fitting_a_panel_in_each_fold():
    X, y = planted(60, 20, 5, shift=1)
    cv = StratifiedKFold(3)
    assert_allclose(
        rc.validate(Panel(), X, y, cv=cv).fold_scores, cross_val_score(Panel(), X, y, cv=cv)
    )


@pytest.mark.parametrize("size", [1, 10, 35])
def test_a_given_size_is_exact_however_few_pass(size):
    assert len(set(Panel(size=size, model="knn").fit(*planted(40, 50, 2)).features_)) == size


@pytest.mark.parametrize("threshold", ["auto", "sensitive"])
def test_a_point_of_the_curve_is_the_score_of_that_size(threshold):
    X, y = planted(50, 40, 6, shift=0.8)
    curve = rc.validate(Panel(threshold=threshold), X, y, cv=5).curve.set_index("n_features")
    for size in (1, 2, 7):
        fixed = rc.validate(Panel(size=size, threshold=threshold), X, y, cv=5, counts=[1])
        assert curve["score"][size] == pytest.approx(fixed.score)


def test_a_panel_is_short_where_a_few_do_about_as_well_and_long_where_they_do_not():
    X, _ = planted(1500, 20, 0)
    noise = np.random.default_rng(1).normal(0, 0.5, 1500)
    assert len(Panel().fit(X, X @ np.r_[1, 1, 1, [0.04] * 17] + noise).features_) == 3
    assert len(Panel().fit(X, X.sum(axis=1) + noise).features_) == 20


def test_a_copy_in_another_unit_stays_out_unless_the_size_needs_it():
    X, _ = planted(80, 3, 0)
    X = X.assign(twin=2 * X["g0"])
    time = np.random.default_rng(1).exponential(np.exp(-X["g0"]))
    y = pd.DataFrame({"event": np.arange(80) % 4 > 0, "time": time})
    for panel in (Panel(), Panel(size=3)):
        assert len({"g0", "twin"} & set(panel.fit(X, y).features_)) == 1
    assert len(Panel(size=4).fit(X, y).features_) == 4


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
    assert "id1" not in (tmp_path / "panel.json").read_text("utf-8")


@pytest.mark.parametrize("model", ["knn", "logistic"])
def test_panels_of_version_1_open(model):
    stored = json.loads((Path(__file__).parent / "panels_v1.json").read_text("utf-8"))
    panel = load_panel(json.dumps(stored[model]["panel"]).encode())
    assert_allclose(
        panel.predict_proba(pd.DataFrame(stored["new"])), stored[model]["probabilities"]
    )


@pytest.mark.parametrize("model", ["logistic", "lda", "knn", "ridge, adjusted", "cox"])
def test_panels_of_version_2_predict_as_they_did(model):
    stored = json.loads((Path(__file__).parent / "panels_v2.json").read_text("utf-8"))
    panel = load_panel(json.dumps(stored["panels"][model]["file"]).encode())
    new = pd.DataFrame(stored["new"])
    if model == "cox":
        predictions = panel.predict_survival(new, [5, 12])
    else:
        predictions = getattr(panel, "predict_proba", panel.predict)(new)
    assert_allclose(predictions, stored["panels"][model]["predictions"])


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
        panel.predict(X.assign(g0=np.nan, g1=np.nan, g2=np.nan))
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
@pytest.mark.slow
def test_the_workbooks_formulas_give_the_panels_predictions(tmp_path):
    (X, y), rng = clinic(), np.random.default_rng(0)
    cases = {
        "two": (Panel(Recipe(log=True), 5, "logistic", threshold=0.3), X, y),
        "three": (Panel(size=5, model="logistic"), *clinic(n_classes=3)),
        "lda": (
            Panel(size=5, model="lda", always=["smoker"]),
            X.assign(smoker=X["smoker"].mask(y.index < 9)),
            y,
        ),
        "long": (
            Panel(size=260, model="lda"),
            pd.DataFrame(rng.choice(list("ab"), (90, 260))).add_prefix("rs"),
            y,
        ),
        "risk": (
            Panel(size=3),
            X,
            pd.DataFrame({"event": y == "case", "time": np.arange(90) % 17}),
        ),
        "amount": (Panel(size=3, model="logistic"), X, X["g0"].fillna(0) + (X["smoker"] == "Yes")),
    }
    for name, (panel, X, y) in cases.items():
        book = openpyxl.load_workbook(io.BytesIO(panel_workbook(panel.fit(X, y))))
        for row, values in enumerate(X[panel.features_].to_numpy(object, na_value=None)):
            for column, value in enumerate(values):
                value = [None, "?", "NA"][row % 3] if value is None else value
                cell = book["Samples"].cell(row + 2, column + 2, value)
                cell.data_type = "s" if isinstance(value, str) else "n"
        book.save(tmp_path / f"{name}.xlsx")
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    converting = ["--headless", "--convert-to", "csv", "--outdir", tmp_path]
    subprocess.run(["soffice", profile, *converting, *tmp_path.glob("*.xlsx")], check=True)
    for name, (panel, X, _) in cases.items():
        found = pd.read_csv(tmp_path / f"{name}.csv")[: len(X)]
        calls = call_new_samples(panel, Source("new.csv", csv(X)))[0]
        if name == "amount":
            assert_allclose(found["prediction"], calls["prediction"], atol=1e-6)
        elif name == "risk":
            assert_allclose(found.iloc[:, 4:-1], calls.iloc[:, 1:-1], atol=1e-6)
        else:
            shown = calls.filter(like="probability")
            assert_allclose(found[shown.columns], shown, atol=1e-6)
            assert found["call"].fillna("").tolist() == calls["call"].fillna("").tolist()
        assert list(found["check"].notna()) == list(X[panel.features_].isna().any(axis=1))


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
