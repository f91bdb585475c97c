"""No state hides, and each control does what it says."""

from itertools import count
from types import SimpleNamespace

import pandas as pd
import pytest

import relief_core as core
from relief_core.runtime import threads
from relief_core.runtime.jit import compilations
from relief_core.ui import work
from tests.pages.dashboard import Dashboard
from tests.tables import csv, planted, xor

X, y = planted(40, 20, 14)


@pytest.fixture
def page():
    page = Dashboard(X.assign(label=y))
    page.session.validate_with(cv=core.Folds(3, 1))
    return page


def sidebar(page):
    return "\n".join(each.value for each in (*page.app.sidebar.markdown, *page.app.sidebar.caption))


def marks(chart):
    return {shape.get("name"): shape["x0"] for shape in chart["layout"]["shapes"]}


def slow_down(monkeypatch, on_look=lambda: None):
    """Each look at the clock takes a second."""
    seconds = count()
    clock = SimpleNamespace(monotonic=lambda: on_look() or next(seconds))
    monkeypatch.setattr(work, "time", clock)
    monkeypatch.setattr(work, "PATIENCE", 20)
    monkeypatch.setattr(threads, "_cores", lambda: 1)  # so that the looks come at the same steps


def test_the_sidebar_lists_what_is_not_the_default():
    page = Dashboard(X.assign(label=y))
    assert "Default settings" in sidebar(page)
    assert "Target: ` label `" in sidebar(page)
    page.session.change({"scorer__scaling": "rank", "cut": core.TopN(3), "log": True})
    page.session.validate_with(model="svm")
    page.session.change_panel(size=2)
    page.session.change_stability(threshold=0.7)
    page.session.amend_reading(roles={"g19": "ignored"})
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
    assert "**Not the default**  \nRole ignored: g19\n" in sidebar(page.click("Reset settings"))


def test_loading_is_undone_and_work_is_forgotten(page):
    page.upload("other.csv", csv(X[:12].assign(label=y)))
    assert "has 40 samples" in page.click("Undo loading").text
    assert "Childhood tumours" in sidebar(page.click("Forget my data"))
    assert "Undo" not in " ".join(each.label for each in page.app.button)


def test_an_adopted_count_stays_in_its_box_and_is_marked(page):
    page.go("validation").set("selectbox", "Count", 7).click("Keep the best 7")
    assert page.widget("selectbox", "Count").value == 7
    assert page.widget("button", "The best 7 are kept").disabled
    assert marks(page.charts[0])["your list of 7"] == 7
    assert "→ 7**" in sidebar(page)


def test_a_pin_covers_the_model_and_a_sweep_marks_the_setting_in_force(page):
    page.session.ask(swept_values={"n_neighbors": ["3", "10"]})
    assert marks(page.go("sweeps").click("Pin the present").charts[2])["in force"] == 1
    page.session.validate_with(model="svm")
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


def test_a_rivals_list_is_adopted_and_given_up(page):
    page.go("mi_comparison").set("number_input", "Compare the top", 3).click("Adopt: ANOVA F")
    assert "The adopted method, **ANOVA F**" in page.text
    assert "→ 3**" in sidebar(page)
    assert "weights are its scores" in page.go("weighting").text
    recipe = page.go("mi_comparison").click("Go back to Relief").analysis.recipe
    assert repr(recipe) == repr(Dashboard(X.assign(label=y)).analysis.recipe)


def test_a_list_that_is_cut_can_be_read_whole(page):
    page.session.change({"cut": core.TopN(1)})
    page.session.ask(swept_values={"n_neighbors": ["10"]})
    page.go("sweeps").click("Pin the present").session.change({"cut__n": 20})
    assert "and 7 more" in page.run().text
    assert len(page.app.code[0].value.split()) == 19


def test_long_work_waits_for_a_click_and_so_do_its_downloads(page, monkeypatch):
    page.session.validate_with(cv=core.Folds())
    slow_down(monkeypatch)
    assert "Validating will take about" in page.go("validation").text
    waiting = [each for each in page.go("report").app.get("download_button") if each.proto.disabled]
    assert [each.label.partition(": ")[2] for each in waiting] == ["waits for the validation"] * 2
    assert "reaches accuracy" in page.go("validation").click("Run it").text


def test_the_funnel_fills_in_after_the_click(page, monkeypatch):
    page.session.change({"cut": core.Stable()})
    slow_down(monkeypatch)
    assert "20 → … → …" in sidebar(page.go("redundancy"))
    assert "…" not in sidebar(page.click("Run it"))


def test_compiling_is_not_taken_for_long_work(page, monkeypatch):
    page.session.validate_with(cv=core.Folds())
    slow_down(monkeypatch, lambda: compilations.on_end(None))
    assert "reaches accuracy" in page.go("validation").text


def test_a_tall_table_is_sampled_until_all_rows_are_asked_for():
    tall, labels = planted(6100, 2, 1)
    page = Dashboard(tall.assign(label=labels))
    assert "sample of 3,000 of the 6,100 rows" in page.text
    assert page.click("Analyse all rows").analysis.samples.n_rows == 6100
    assert "Rows analysed: all" in sidebar(page)
    assert page.click("Go back to a quick sample").analysis.samples.n_rows == 3000
