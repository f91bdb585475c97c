"""No state hides, and each control does what it says."""

import re

import numpy as np
import pandas as pd
import pytest

import relief_core as core
from relief_core.ui import session, show
from tests.pages.dashboard import Dashboard
from tests.tables import csv, planted, xor

X, y = planted(40, 20, 14)


@pytest.fixture
def page():
    page = Dashboard(X.assign(label=y))
    page.project.validate_with(cv=core.Folds(3, 1))
    return page


def sidebar(page):
    return "\n".join(each.value for each in (*page.app.sidebar.markdown, *page.app.sidebar.caption))


def test_the_sidebar_lists_what_is_not_the_default():
    page = Dashboard(X.assign(label=y))
    assert "Default settings" in sidebar(page)
    assert "Target: ` label `" in sidebar(page)
    page.project.change({"scorer__scaling": "rank", "cut": core.TopN(3), "log": True})
    page.project.validate_with(model="svm")
    page.project.change_panel(size=2)
    page.project.change_stability(threshold=0.7)
    page.project.amend_reading(roles={"g19": "ignored"})
    page.run()
    for line in (
        "Scaling: Rank",
        "Rule: Top N",
        "Number of features: 3",
        "Log transform: on",
        "Model: SVM",
        "Panel's size: 2",
        "Stable from: 0.7",
        "Role ignored: g19",
    ):
        assert line in sidebar(page)
    assert sidebar(page.click("Reset settings")).endswith(
        "**Not the default**  \nRole ignored: g19"
    )


def test_loading_is_undone_and_work_is_forgotten(page):
    page.upload("other.csv", csv(X[:12].assign(label=y)))
    assert "has 40 samples" in page.click("Undo loading").text
    assert "Childhood tumours" in sidebar(page.click("Forget my data"))
    assert "Undo" not in " ".join(each.label for each in page.app.button)


def test_an_adopted_count_stays_in_its_box_and_is_marked(page):
    page.go("validation").set("selectbox", "Count", 7).click("Keep the best 7")
    assert page.widget("selectbox", "Count").value == 7
    assert page.widget("button", "The best 7 are kept").disabled
    assert {each["name"]: each["x"] for each in page.charts[0]["data"]}["the final list of 7"] == [
        7
    ]
    assert page.steps == [20, 7]


def test_a_pin_covers_the_model_and_a_sweep_marks_the_setting_in_force(page):
    page.project.view(swept_values={"n_neighbors": ["3", "10"]})
    assert "10 (now)" in page.go("sweeps").click("Pin the").charts[0]["layout"]["yaxis"]["ticktext"]
    page.project.validate_with(model="svm")
    assert "with the pinned data, model" in page.run().text
    assert page.click("Go back to the pinned").analysis.settings.cv_options.model == "knn"


@pytest.mark.parametrize("method", ["Margin search", "mRMR", "Lasso"])
def test_redundancy_shows_each_methods_cap_and_the_features_that_stay(page, method):
    page.go("redundancy").set("selectbox", "Method", method).set("number_input", "Number", 2)
    kept = page.analysis.recipe.fit(X, y).selection_.kept
    assert list(page.table("weight")["feature"]) == list(X.columns[kept]) != []
    assert len(kept) <= 2


def test_redundancy_says_why_none_stays(page):
    values, labels = xor(200, 3, 0)
    page.upload("xor.csv", csv(pd.DataFrame(values, columns=list("abc")).assign(label=labels)))
    assert "Lasso picks none" in page.go("redundancy").set("selectbox", "Method", "Lasso").text


def test_a_list_is_shown_adopted_and_given_up_with_the_users_method_intact(page):
    page.project.change({"scorer": core.MultiSURF(), "cut": core.TopN(6), "max_correlation": 0.7})
    before = repr(page.analysis.recipe)
    shown = page.go("mi_comparison").set("number_input", "Compare the top", 3).app.markdown
    shown = next(each.value for each in shown if each.value.startswith("**Both"))
    kept = X.columns[page.click("Keep the consensus").analysis.selection().kept]
    assert set(re.findall(r"g\d+", shown)) == set(kept) != set()
    assert page.click("Keep MI's list").steps == [20, 3]
    assert "keeps 6" in page.go("thresholding").text
    assert "the 3 features that Mutual information picks" in page.text
    assert "List (CSV)" in [each.label for each in page.app.get("download_button")]
    assert repr(page.click("Go back to Relief").analysis.recipe) == before


def test_a_kept_count_leaves_the_cut_and_shows_under_any_model(page):
    page.go("validation").set("selectbox", "Count", 7).click("Keep the best 7")
    assert page.set("selectbox", "Model", "SVM").widget("selectbox", "Count").value == 7
    assert "The rule “Above chance” keeps" in page.go("thresholding").text
    n_candidates = page.analysis.funnel()[1]
    recipe = page.go("redundancy").set("selectbox", "Method", "mRMR").analysis.recipe
    assert (page.analysis.funnel()[1], recipe.second_stage.n_features_to_select) == (
        n_candidates,
        7,
    )


def test_the_stable_set_names_its_one_rule(page):
    page.project.change_stability(n_subsamples=10)
    for rule in ("Knee", "Stable set"):
        page.go("thresholding").app.selectbox(key="Rule").set_value(rule)
        page.run()
    assert page.widget("selectbox", "Rule in each").value == "Above chance"
    assert sidebar(page).count("Rule") == sidebar(page).count("Stable set of “Above chance”") == 1
    assert "It is now the cut." in page.go("stability").text
    assert "Of the selection" not in page.text


def test_undo_takes_back_each_change_in_turn(page):
    def undo(what):
        return page.click(f"Undo “{what}”").analysis

    page.go("weighting").set("slider", "Neighbours k", 3)
    page.go("upload").set("multiselect", "Also leave out", ["g0"])
    page.go("thresholding").set("selectbox", "Rule", "Knee")
    assert isinstance(undo("Rule: Knee").recipe.cut, core.AboveChance)
    assert "g0" in undo("Role of g0: ignored").data.X
    assert undo("Neighbours k: 3").recipe.scorer.n_neighbors == 10


def test_a_feature_is_found_by_its_description_and_a_covariate_beyond_the_list():
    genes = planted(20, 450, 3)[0].T.add_prefix("s").reset_index(names="gene")
    genes.insert(
        1, "description", [*(f"protein {n}" for n in range(448)), "Zyxins", "Zyxin, cytoskeletal"]
    )
    labels = "id,class\n" + "".join(f"s{n},{'ab'[n % 2]}\n" for n in range(20))
    page = Dashboard(genes).upload("labels.csv", labels.encode(), "Labels")
    assert page.widget("multiselect", "Adjust for").proto.accept_new_options
    page.app.session_state["feature"] = "zyxin"
    assert page.go("weighting").widget("selectbox", "Feature").value == "g449"


def test_a_bad_value_in_a_sweep_gets_a_plain_message(page):
    page.project.view(swept_values={"n_neighbors": ["0", "3"]})
    assert "Neighbours k cannot be 0. Usual values run from 1 to" in page.go("sweeps").text


def test_a_list_that_is_cut_can_be_read_whole(page):
    page.project.change({"cut": core.TopN(1)})
    page.project.view(swept_values={"n_neighbors": ["10"]})
    page.go("sweeps").click("Pin the present").project.change({"cut__n": 20})
    assert "and 7 more" in page.run().text
    assert len(page.app.code[0].value.split()) == 19


def test_stopped_work_waits_for_a_click_and_so_do_its_downloads(page):
    page.session.stopped.add((page.analysis.digest, "Validating ()"))
    assert "You stopped this: Validating" in page.go("validation").text
    waiting = [each for each in page.go("report").app.get("download_button") if each.proto.disabled]
    assert [each.label.partition(": ")[2] for each in waiting] == ["waits for the validation"] * 2
    assert page.steps == [20]
    assert "final list reaches accuracy" in page.go("validation").click("Run it").text
    assert page.steps == list(page.analysis.funnel())


def test_pages_for_special_studies_are_listed_only_where_they_apply(page):
    def links():
        return {each.proto.label for each in page.app.sidebar.get("page_link")}

    assert not links() & {"Covariates", "Interactions"}
    page.set("multiselect", "Adjust for", ["g19"])
    assert links() & {"Covariates", "Interactions"} == {"Covariates"}
    page.set("selectbox", "Or an example", "Simulated: XOR")
    assert links() & {"Covariates", "Interactions"} == {"Interactions"}


def test_a_tall_table_is_sampled_until_all_rows_are_asked_for():
    tall, labels = planted(6100, 2, 1)
    page = Dashboard(tall.assign(label=labels))
    assert "sample of 3,000 of the 6,100 rows" in page.text
    assert page.set("selectbox", "Rows analysed", "All 6,100").analysis.samples.n_rows == 6100
    assert "Rows analysed: all" in sidebar(page)
    assert page.set("selectbox", "Rows analysed", "3,000").analysis.samples.n_rows == 3000


def test_the_counts_of_a_tall_table_with_a_rare_class_are_of_what_they_say():
    tall, _ = planted(6100, 2, 1)
    is_rare = np.arange(6100) % 61 == 30
    tall = tall.add(3.0 * is_rare, axis=0).assign(label=np.where(is_rare, "fraud", "ok"))
    page = Dashboard(tall).go("upload")
    assert "has 6,100 samples" in page.text
    assert "“fraud” (100), “ok” (6,000)" in page.text
    assert "It holds all 100 of “fraud”" in page.text
    assert page.unfold("inspection", "Columns").table("values")["values"].max() > 3000
    assert "Its average precision is" in page.go("validation").text
    assert "estimates for all 6,100 rows" in page.text


def test_a_page_under_way_files_no_result_under_another_tabs_settings(page, monkeypatch):
    heading = show.heading

    def interrupted(*arguments):
        monkeypatch.setattr(show, "heading", heading)
        session.current().change({"cut": core.TopN(2)})
        session.shared().jobs.turn_to(session.analysis().digest)
        return heading(*arguments)

    monkeypatch.setattr(show, "heading", interrupted)
    assert "keeps 2" in page.go("thresholding").text
