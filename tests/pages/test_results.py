"""Each page shows what the Python functions compute."""

import re

import numpy as np
import pandas as pd
import pytest

import relief_core as core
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
    assert (page.text.count(" reaches "), page.text.count("a panel of")) == (1, 1)
    assert "32 → 6 → 5" in page.text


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
    assert "**a clear break**" in page.text
    assert (
        "keeps **7** of"
        in page.set("selectbox", "Rule", "Top N").set("number_input", "Number", 7).text
    )


def test_keeping_nothing_offers_a_way_on():
    page = Dashboard().set("selectbox", "Or an example", "Simulated: pure noise").go("thresholding")
    assert "keeps **0** of 1,519" in page.text
    assert "keeps **20** of" in page.click("Explore the top 20").text


def test_redundancy(page):
    (pair,) = page.go("redundancy").table("displaced_by")[["feature", "displaced_by"]].to_numpy()
    assert set(pair) == {"g0", "g0 again"}
    assert "**6** of 6" in page.set("slider", "Correlation threshold", 1.0).text
    assert (
        "**2** of 6"
        in page.set("selectbox", "Method", "mRMR").set("number_input", "Number", 2).text
    )


def test_validation(page):
    page.go("validation").set("selectbox", "Model", "Logistic regression")
    expected = core.validate(core.Recipe(), X, y, model="logistic")
    assert page.table("score")["score"].tolist() == pytest.approx(
        expected.measures["score"].tolist()
    )
    assert "→ 2**" in page.set("selectbox", "Count", 2).click("Keep the best 2").text
    other, labels = planted(40, 30, 5, seed=1)
    test = other.assign(**{"g0 again": other["g0"], "label": labels})
    score = core.validate_on(
        page.analysis.recipe, X, y, test.iloc[:, :-1], labels, model="logistic"
    ).score
    sentence = f"first file reaches accuracy {score:.3f}"
    assert sentence in page.upload("test.csv", csv(test), "Test file").text
    panel = core.Panel(page.analysis.recipe)  # whose score the report leads with
    score = core.validate_on(panel, X, y, test.iloc[:, :-1], labels).score
    assert f"first file reaches accuracy {score:.3f}" in page.go("report").text


def test_mi_comparison(page):
    page.go("mi_comparison").set("number_input", "Compare the top", 6)
    assert "share **6** of their top 6" in page.text
    assert page.table("method")["method"].tolist() == ["ReliefF", "Mutual information", "Consensus"]
    page.set("multiselect", "Methods", ["mRMR", "CFS"])
    expected = core.compare(
        core.Recipe(), X, y, rivals={"a": core.MRMR(), "b": core.CFS()}, count=6
    )
    assert page.app.dataframe[-1].value["score"].tolist() == expected.table["score"].tolist()


def test_an_interacting_feature_is_shown_with_its_partner():
    page = Dashboard().set("selectbox", "Or an example", "Simulated: XOR").go("mi_comparison")
    assert re.search(r"Relief only \(2\)\*\*\s+` x[12] `, ` x[12] `", page.text)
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
    assert f"→ {len(expected.stable_set)} →" in page.click("Adopt the stable set").text
    assert isinstance(page.analysis.recipe.cut, core.Stable)


def test_sweeps(page):
    page.go("sweeps").click("Pin the present").set("selectbox", "And vary", "Correlation threshold")
    grid = {"scorer__n_neighbors": [1, 3, 5, 10, 20, 40], "max_correlation": [0.5, 0.7, 0.85, 0.95]}
    expected = core.sweep(core.Recipe(), X, y, grid)
    assert (
        f"runs from {expected.table['score'].min():.3f} to {expected.table['score'].max():.3f}"
        in page.text
    )
    recipe = page.set("selectbox", "Setting", "3 · 0.5").click("Adopt it").analysis.recipe
    assert (recipe.scorer.n_neighbors, recipe.max_correlation) == (3, 0.5)
    assert f"Left ({len(core.contrast(core.Recipe(), recipe, X, y).left)})" in page.text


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
    assert "No panel predicts" in page.go("overview").text
    for name in ("panel", "predict"):
        assert "not shown to do better than guessing" in page.go(name).app.warning[0].value
    assert not any(
        words in page.go("mi_comparison").text for words in ("Relief only", "picked by most")
    )
    assert not page.app.expander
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
    page.go("validation").upload("test.csv", csv(TABLE.drop(columns="g2")), "Test file")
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
