"""Each page shows what the Python functions compute."""

import re
from base64 import b64decode
from io import BytesIO

import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import PCA
from sklearn.preprocessing import scale

import relief_core as core
from relief_core.export.comparison import latex
from relief_core.export.findings import Findings
from relief_core.export.html import html_report
from relief_core.export.script import script
from relief_core.project import comparing, project_file
from relief_core.project.project import Project
from tests.pages.dashboard import Dashboard
from tests.tables import csv, planted

X, y = planted(60, 30, 5)
X["g0 again"] = X["g0"] + 0.05 * X["g29"]
TABLE = X.assign(label=y, site=["north", "north", "south", "south"] * 15)
X = X.assign(site=TABLE["site"])
FITTED = core.Recipe().fit(X, y)


@pytest.fixture
def page():
    return Dashboard(TABLE)


def test_overview(page):
    assert "Of 32 features, 6 are related to the target, most clearly" in page.go("overview").text
    assert page.steps == [32, 6, 5]
    assert "a panel of" not in page.text
    assert page.views["count"] == core.validate(core.Recipe(), X, y).plateau
    for k in ("1", "10", "50"):
        recipe = core.Recipe().set_params(scorer__n_neighbors=int(k), n_kept=3)
        result = core.validate(recipe, X, y)
        shown = page.views["rankings"][k]
        cell = shown["cells"][2]
        assert (cell["score"], cell["low"]) == pytest.approx((result.score, result.interval[0]))
        assert shown["list"][:3] == list(X.columns[recipe.fit(X, y).selection_.kept])
        assert shown["bars"][0]["weight"] == pytest.approx(recipe.weights_.max())
        wrong = np.unpackbits(np.frombuffer(b64decode(cell["wrong"]), np.uint8), bitorder="little")
        assert (wrong[:60] == (result.held_out.predicted.argmax(axis=1) != y)).all()
        points = np.frombuffer(b64decode(cell["points"]), np.int8).reshape(-1, 2)
        expected = PCA(2).fit_transform(scale(X[shown["list"][:3]]))
        assert np.abs(np.corrcoef(points.T, expected.T).diagonal(2)) == pytest.approx(1, abs=1e-3)
    assert page.views["all"]["score"] == pytest.approx(result.all_features)


def test_a_list_of_ones_own_and_a_feature_left_out_are_scored_and_kept(page):
    page.go("overview").set("multiselect", "Leave out", ["g1"])
    without = core.validate(core.Recipe(exclude=["g1"], n_kept=4), X, y).score
    with_it = core.validate(core.Recipe(n_kept=4), X, y).score
    sentence = page.views["rankings"]["10"]["cells"][3]["sentence"]
    assert f"accuracy {without:.2f};" in sentence
    assert sentence.endswith(f"With “g1” it would be {with_it:.2f}.")
    own = page.set("multiselect", "A list of your own", ["g9", "g2"]).views["own"]
    chosen = core.Recipe(list_from=core.Chosen(["g9", "g2"]))
    assert own["score"] == pytest.approx(core.validate(chosen, X, y).score)
    assert "flatters" in own["sentence"]
    assert page.click("Keep this list").steps == [32, 2]
    assert page.widget("button", "This list is kept").disabled
    assert "its score flatters" in page.go("validation").text
    assert "2 features that we picked ourselves" in page.go("report").text


def with_own_list(page, names):
    return (
        page.go("overview").set("multiselect", "A list of your own", names).click("Keep this list")
    )


def test_the_overview_shows_the_list_in_force_when_a_count_and_a_feature_left_out_shape_it(page):
    names = ["g0", "g9", "g2", "g7", "g1"]
    with_own_list(page, names).set("multiselect", "Leave out", ["g0"])
    page.project.keep_count(3)
    expected = core.validate(core.Recipe(list_from=core.Chosen(names[1:4])), X, y).score
    assert page.go("overview").views["own"]["score"] == pytest.approx(expected)
    assert page.widget("button", "This list is kept").disabled


def test_a_list_of_ones_own_ends_when_all_of_it_is_left_out(page):
    with_own_list(page, ["g9", "g7"]).set("multiselect", "Leave out", ["g9", "g7"])
    assert page.views["own"] is None
    assert page.steps == [32, 6, 5]
    assert "picked ourselves" not in page.go("report").text


def test_one_click_keeps_the_count_that_is_shown(page):
    page.go("overview").app.session_state["picked"].count = 32  # more than pruning leaves
    shown = page.go("overview").views["count"]
    assert page.click("Keep this list").analysis.recipe.n_kept == shown < 32


def test_stability_is_never_that_of_a_fixed_list(page):
    index = core.stability(core.Recipe(), X, y).index
    assert index < 0.995
    assert f"index is {index:.2f}" in with_own_list(page, ["g9", "g7"]).go("stability").text
    assert f"of the list before our picks was {index:.2f}" in page.go("report").text


def test_the_report_and_compare_say_where_a_feature_left_out_still_counts(page):
    page.go("overview").set("multiselect", "Leave out", ["g1"])
    assert "We barred “g1” from the list. Of the others, we kept" in page.go("report").text
    page.project.view(rivals=(), models=("knn",))
    assert "“g1”, which “All features” still holds" in page.go("compare").text


def test_weighting(page):
    page.go("weighting").set("slider", "Neighbours k", 3)
    scorer = core.ReliefF(3, scaling="zscore", class_weight="balanced")
    expected = scorer.fit(X, y).feature_importances_
    assert page.table("weight").set_index("feature")["weight"][X.columns].tolist() == pytest.approx(
        expected
    )
    parts = core.explain(scorer, X, y, "g2")
    page.set("selectbox", "Feature", "g2").unfold("Why does it have this weight?")
    assert f"**{parts.miss_part:.4f}**" in page.text
    assert page.go("upload").go("weighting").widget("slider", "Neighbours k").value == 3
    assert page.click("Reset settings").widget("slider", "Neighbours k").value == 10


def test_one_click_gives_the_textbooks_weights_and_another_the_default(page):
    def shown():
        return page.table("weight").set_index("feature")["weight"][X.columns].tolist()

    page.go("weighting").set("toggle", "As in MATLAB and Weka", True)
    assert shown() == pytest.approx(core.ReliefF().fit(X, y).feature_importances_)
    assert "Scaling: Range" in page.text
    assert "Balance the classes: No" in page.text
    page.set("toggle", "As in MATLAB and Weka", False)
    assert shown() == pytest.approx(FITTED.weights_)
    assert "Default settings" in page.text


def test_weighting_with_every_folded_option(page):
    page.go("weighting").set("selectbox", "Scaling", "Rank").set("selectbox", "Balance", "Fully")
    page.set("number_input", "Query samples", 20).set("number_input", "Draws", 2)
    page.set("selectbox", "Algorithm", "MultiSURF").set("selectbox", "Repeat the", "TuRF")
    page.set("selectbox", "Distance weighted", "My own weights")
    page.upload("w.csv", b"name,weight\ng0,1\ng1,2\n", "Weights file")
    given = [1, 2] + [0] * 30
    inner = core.MultiSURF(
        scaling="rank", class_weight="balanced", n_queries=20, n_runs=2, distance_weights=given
    )
    ranks = page.table("rank").set_index("feature")["rank"][X.columns]
    assert ranks.tolist() == core.TuRF(inner).fit(X, y).ranking_.tolist()


def test_a_flipped_label_is_pointed_out():
    page = Dashboard(TABLE.assign(label=y.where(y.index != 7, 0))).go("weighting")
    assert (
        page.unfold("Samples that may be mislabelled").table("resembles")["sample"].iloc[0]
        == "row 9"
    )


def test_thresholding(page):
    keeps = page.go("thresholding").table("keeps").set_index("rule")["keeps"]
    assert keeps[["Above chance", "Largest gap", "Top N", "Top percent"]].tolist() == [6, 6, 20, 4]
    assert "follows rank 6, and is a clear break" in page.text
    assert (
        "keeps 7 of" in page.set("selectbox", "Rule", "Top N").set("number_input", "Number", 7).text
    )


def test_keeping_nothing_offers_a_way_on():
    page = Dashboard().set("selectbox", "Or an example", "Simulated: pure noise").go("thresholding")
    assert "keeps 0 of 1,519" in page.text
    assert "keeps 20 of" in page.click("Explore the top 20").text


def test_redundancy(page):
    (pair,) = page.go("redundancy").table("displaced_by")[["feature", "displaced_by"]].to_numpy()
    assert set(pair) == {"g0", "g0 again"}
    assert (
        "6 features that passed the cut, the list keeps **6**"
        in page.set("slider", "Correlation threshold", 1.0).text
    )
    assert (
        "6 features that passed the cut, the list keeps **2**"
        in page.set("selectbox", "Method", "mRMR").set("number_input", "Number", 2).text
    )


def test_validation(page):
    page.go("validation").set("selectbox", "Model", "Logistic regression")
    expected = core.validate(core.Recipe(), X, y, model="logistic")
    assert page.table("score")["score"].tolist() == pytest.approx(
        expected.measures["score"].tolist()
    )
    first, second = core.Recipe(n_kept=2).fit(X, y).get_feature_names_out()
    offer = page.set("selectbox", "Count", 2).text.split("The best 2 features are “")[1]
    assert set(offer.split("”.")[0].split("”, “")) == {first, second}
    assert page.click("Keep the best 2").steps == [32, 2]
    page.set("text_input", "Counts to score", "4，1 9")
    asked = core.validate(core.Recipe(), X, y, model="logistic", counts=[1, 4, 9]).curve
    assert page.table("n_features")["score"].tolist() == asked["score"].tolist()
    other, labels = planted(40, 30, 5, seed=1)
    test = other.assign(**{"g0 again": other["g0"], "label": labels, "site": "north"})
    page.set("button_group", "Test on", "Test file")
    score = core.validate_on(
        page.analysis.recipe, X, y, test.drop(columns="label"), labels, model="logistic"
    ).score
    sentence = f"“test.csv”, the final list reaches accuracy {score:.3f}"
    assert sentence in page.upload("test.csv", csv(test), "Test file").text
    at_two = page.set("text_input", "Counts to score", "2").table("test")["test"]
    assert at_two.tolist() == pytest.approx([score])
    panel = core.Panel(page.analysis.recipe)  # whose score the report leads with
    score = core.validate_on(panel, X, y, test.drop(columns="label"), labels).score
    assert f"“test.csv”, the panel reaches accuracy {score:.3f}" in page.go("report").text


def test_mi_comparison(page):
    page.go("mi_comparison").set("number_input", "Compare the top", 6)
    assert "share **6** of their top 6" in page.text
    expected = core.compare(core.Recipe(), X, y, count=6).table["score"]
    assert page.table("method").set_index("method")["score"][:3].to_dict() == expected.to_dict()
    in_force = core.validate(core.Recipe(), X, y)
    assert f"and reaches accuracy {in_force.score:.3f}" in page.text


def test_compare_on_a_holdout_and_in_the_report(page, tmp_path, monkeypatch, capsys):
    page.project.view(rivals=("ANOVA F", "SURF"), models=("knn", "lda"), top=3)
    page.go("compare").set("button_group", "Test on", "Holdout")
    rivals = {"ANOVA F": core.AnovaF(), "SURF": core.SURF(scaling="zscore", class_weight="auto")}
    options = {"models": ["knn", "lda"], "count": 3, "consensus": False}
    scores = core.compare(core.Recipe(), X, y, rivals=rivals, cv=core.Holdout(), **options).scores
    cells = page.table("Selector").iloc[:, 2:].to_numpy().ravel()
    assert [cell[:5] for cell in cells] == [f"{score:.3f}" for score in scores["score"]]
    assert "on the 18 test rows" in page.text
    assert page.table("support")["support"].sum() == 18
    assert page.analysis.samples.n_rows == 42

    saved = Project(project_file.decode(project_file.encode(page.project.snapshot())))
    saved.read()
    found = comparing.for_the_report(saved.analysis, saved.record.views)
    assert saved.record.views.has_compared
    assert found.scores["score"].tolist() == pytest.approx(scores["score"].tolist())
    findings = Findings(saved.analysis, comparison=found)
    assert cells[0] in html_report(findings).decode()
    assert "A test set of 18 samples" in findings.methods["Data"]
    sheets = pd.read_excel(BytesIO(findings.workbook()), None, engine="openpyxl")
    assert sheets["Comparison"]["KNN"][0] == cells[0]
    assert rf"ReliefF & 3 & {cells[0][:5]}" in latex(found, saved.analysis)
    assert saved.analysis.reduced(np.arange(2))["train or test"].value_counts()["test"] == 18
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.argv", ["reproduce.py"])
    (tmp_path / "study.csv").write_bytes(csv(TABLE))
    exec(script(saved.analysis, (), found), {})
    assert found.scores.to_string() in capsys.readouterr().out


@pytest.mark.parametrize(
    ("name", "train", "test"),
    [
        ("set", "Train", "Test"),
        ("数据集", "训练集", "测试集"),
        ("is_train", 1, 0),
        ("is_test", "no", "yes"),
    ],
)
def test_a_column_marks_the_test_rows(name, train, test):
    is_test = np.arange(60) % 5 == 2
    page = Dashboard(TABLE.assign(**{name: np.where(is_test, test, train)})).go("validation")
    page.set("button_group", "Test on", "Train/test column")
    expected = core.validate_on(core.Recipe(), X[~is_test], y[~is_test], X[is_test], y[is_test])
    assert f"12 test rows, the final list reaches accuracy {expected.score:.3f}" in page.text


def test_a_column_that_parts_a_patients_rows_is_not_used():
    table = TABLE.assign(
        patient=[f"P{n % 30}" for n in range(60)], set=["train"] * 50 + ["test"] * 10
    )
    page = Dashboard(table).go("validation").set("button_group", "Test on", "Train/test column")
    assert "puts rows of one group on both sides" in page.text
    assert page.analysis.held_out is None


def test_an_interacting_feature_is_shown_with_its_partner():
    page = Dashboard().set("selectbox", "Or an example", "Simulated: XOR").go("mi_comparison")
    page.set("number_input", "Compare the top", 2)
    assert re.search(r"Relief only \(2\)\*\*\s+x[12], x[12]", page.text)
    assert "1 acts together" in page.go("interactions").text
    titles = {page.charts[0]["layout"][axis]["title"]["text"] for axis in ("xaxis", "yaxis")}
    assert titles == {"x1", "x2"}


def test_pairs_of_genotypes_are_a_network_and_a_grid():
    X = pd.DataFrame(np.random.default_rng(0).integers(3, size=(900, 6))).add_prefix("rs")
    y = np.where(X.index % 2, (X["rs0"] + X["rs1"]) % 2, X["rs2"] == X["rs3"])
    page = Dashboard(X.assign(label=y)).go("interactions")
    assert len(page.table("adds")) == 2
    grid = page.charts[1]["data"][0]["text"]
    assert sum(int(cell.split("n = ")[1]) for row in grid for cell in row) == 900


def test_a_small_experiment_has_a_volcano_and_no_panel():
    X, y = planted(8, 300, 10, shift=6)
    page = Dashboard((2 ** (8 + X / 3 + np.linspace(0, 8, 300))).assign(label=y))
    assert "moderated test" in page.go("overview").text
    assert "held-out" not in page.text
    assert "fold change" in page.go("thresholding").charts[1]["layout"]["xaxis"]["title"]["text"]
    assert "too few subjects" in page.go("panel").text


def test_stability(page):
    expected = core.stability(core.Recipe(), X, y)
    assert f"index is {expected.index:.2f}" in page.go("stability").text
    assert page.click("Adopt the stable set").steps[1] == len(expected.stable_set)
    assert isinstance(page.analysis.recipe.cut, core.Stable)


def test_sweeps(page):
    page.go("sweeps").click("Pin the present").set("selectbox", "And vary", "Correlation threshold")
    grid = {"scorer__n_neighbors": [1, 3, 5, 10, 20, 40], "max_correlation": [0.5, 0.7, 0.85, 0.95]}
    expected = core.sweep(core.Recipe(), X, y, grid)
    means = expected.curves.mean(axis=1)
    assert f"score from {means.min():.3f} to {means.max():.3f}" in page.text
    assert [*page.charts[0]["layout"]["xaxis"]["ticktext"]] == [*map(str, expected.curves.columns)]
    recipe = page.set("selectbox", "Setting", "3 · 0.5").click("Adopt it").analysis.recipe
    assert (recipe.scorer.n_neighbors, recipe.max_correlation) == (3, 0.5)
    assert f"Left ({len(core.contrast(core.Recipe(), recipe, X, y).left)})" in page.text


def test_a_sweep_keeps_the_present_setting_on_a_tie_and_scores_the_list_of_a_cut():
    X, y = planted(40, 6, 3, shift=9)
    page = Dashboard(X.assign(label=y)).go("sweeps")
    assert "No setting differs beyond noise, so keep the present one" in page.text
    assert page.widget("selectbox", "Setting").value == "10"
    page.set("selectbox", "Vary", "Significance level")
    assert page.charts[0]["layout"]["xaxis"]["ticktext"][-1] == "Final list"
    assert page.set("selectbox", "Features", 2).click("Adopt it").steps == [6, 2]


def test_the_matlab_tutorials_path_is_one_click(page):
    page.go("weighting").click("Follow the MATLAB tutorials")
    recipe = core.Recipe(core.Relief(scaling="zscore", metric="euclidean"), core.LargestGap(), 0.85)
    expected = core.validate(recipe, X, y, n_neighbors=3, cv=5)
    assert f"final list reaches accuracy {expected.score:.3f}" in page.go("validation").text


def test_report(page):
    assert set(page.go("report").table("frequency")["feature"]) == set(
        FITTED.get_feature_names_out()
    )
    labels = [each.label.split(" (")[0] for each in page.app.main.get("download_button")]
    assert labels[:4] == ["Report", "Workbook", "Script", "Settings"]
    assert labels[4:9] == ["Ranking", "Reduced data", "Weighted matrix", "MATLAB", "Panel"]
    folded = page.widget("expander", "Other files").get("download_button")
    assert [each.label.split(" (")[0] for each in folded] == labels[3:]
    assert "Kononenko 1994" in page.text


def test_noise_gets_no_hints():
    page = Dashboard().set("selectbox", "Or an example", "Simulated: pure noise")
    assert "None of the 1,519 features stands out" in page.go("overview").text
    cells = page.views["rankings"]["10"]["cells"]
    assert all("not clearly above guessing" in cell["sentence"] for cell in cells)
    for name in ("panel", "predict"):
        assert "not shown to do better than guessing" in page.go(name).app.warning[0].value
    assert "Relief only" not in page.go("mi_comparison").text
    assert "overlap too much" in page.go("weighting").unfold("Samples that may be mislabelled").text


def test_main_effects_get_no_hint_of_an_interaction(page):
    assert "none tells more" in page.go("interactions").text


def test_a_thin_signal_is_not_called_none():
    X, y = planted(60, 400, 400, shift=0.22, seed=2)
    page = Dashboard(X.assign(label=y)).go("validation").go("overview")
    assert "all of them together do predict" in page.app.info[0].value


def test_covariates(page):
    page.go("covariates").set("multiselect", "Adjust for", ["site"])
    assert "Adjusting for ` site ` removes **0 features**" in page.text
    assert [bars["name"] for bars in page.charts[-1]["data"]] == ["all together", "north", "south"]
    assert "from the covariates alone" in page.text
    assert "related to the target, after adjusting for “site”" in page.go("report").text
    page.go("covariates")
    assert page.set("multiselect", "Adjust for", []).analysis.data.covariates is None


def test_panel_and_new_samples(page):
    page.go("panel").set("selectbox", "Size", "3")
    panel = core.Panel(size=3).fit(page.analysis.data)
    assert page.table("adds")["feature"].tolist() == panel.features_
    assert f"reaches accuracy {core.validate(panel, page.analysis.data).score:.3f}" in page.text
    new = TABLE[[*panel.features_, "site"]][:7]
    page.go("predict").upload("new.csv", csv(new), "New samples")
    assert page.table("call")["probability of 1"].tolist() == pytest.approx(
        panel.predict_proba(new)[:, 1]
    )
    other = core.Panel(size=1).fit(new[panel.features_], y[:7])
    page.upload("saved.json", other.to_json(), "Or use a saved")
    assert page.table("call")["call"].tolist() == list(other.predict(new))


def test_a_test_file_that_fails_can_be_removed_and_does_not_reach_the_report(page):
    page.go("validation").set("button_group", "Test on", "Test file")
    page.upload("test.csv", csv(TABLE.drop(columns="g2")), "Test file")
    assert "lacks 1 selected feature" in page.text
    assert not page.go("report").app.warning
    assert "lacks" not in page.go("validation").click("Remove").text


def test_age_can_be_kept_in_the_panel_from_its_note():
    X, y = planted(80, 8, 2, shift=1)
    page = Dashboard(X.assign(age=(50 + 10 * X["g7"]).round(1), label=y).drop(columns="g7"))
    page.project.change_panel(model="logistic")
    page.click("Keep in the panel").go("panel")
    assert "from “age” alone" in page.text
    assert page.table("coefficient")["term"].tolist()[:2] == ["(intercept)", "age"]
    assert {"ROC AUC", "Brier score"} <= set(page.table("measure")["measure"])


def test_a_thin_signal_and_costly_pruning_are_pointed_out():
    X, y = planted(60, 2000, 2000, shift=0.22)
    assert "which is clearly more" in Dashboard(X.assign(label=y)).go("panel").text
    X, _ = planted(80, 12, 0)
    spectrum = 0.1 * X + X[["g0"]].to_numpy()
    amount = spectrum["g1"] + 8 * (spectrum["g2"] - spectrum["g3"])
    assert "clearly costs accuracy" in Dashboard(spectrum.assign(y=amount)).go("validation").text
