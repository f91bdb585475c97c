import json
import re

import pytest

from relief_core.ui.lessons import LESSONS
from tests.pages.dashboard import Dashboard
from tests.tables import planted

X, y = planted(60, 30, 5)


@pytest.fixture
def page():
    return Dashboard(X.assign(label=y))


def boards(page):
    shown = [json.loads(each.proto.json) for each in page.app.get("bidi_component")]
    return [data for data in shown if "frames" in data]


@pytest.mark.parametrize("lesson", LESSONS)
def test_a_lesson_opens_from_its_link_and_leaves_the_analysis_alone(page, lesson):
    before = page.analysis
    assert page.follow(lesson=lesson).app.title[0].value == LESSONS[lesson].QUESTION
    guess = page.app.radio[0]
    verdicts = [
        "**Right.**" in page.set("radio", "**Predict", answer).text for answer in guess.options
    ]
    assert sum(verdicts) == 1
    assert page.charts or boards(page)[0]["frames"]
    assert page.analysis is before


def test_a_link_of_nonsense_opens_the_first_lesson(page):
    assert page.follow(lesson="?").app.title[0].value == LESSONS["Why select"].QUESTION
    (board,) = boards(page.follow(lesson="One update", on="?", near="0"))
    assert (len(board["frames"]), board["k"]) == (24, 1)


def test_three_rows_come_from_the_link(page):
    assert "0.81 − 0.01 = **+0.80**" in page.follow(on="Three rows").text
    edited = Dashboard().follow(on="Three rows", hit1="0.625", miss1="1e9", miss2="nan").text
    assert "0.810 − 0.391 = **+0.419**" in edited
    assert "0.010 − 0.000 = **+0.010**" in edited


def test_the_step_through_works_on_own_data(page):
    page.follow(on="My data").set("number_input", "Sample", 5)
    assert "query is ` row 6 `" in page.text
    assert "A tie" not in page.text


def test_a_tie_in_own_data_is_explained():
    page = Dashboard((X.iloc[:, :3] > 0).astype(int).assign(label=y))
    assert "are equally far away" in page.follow(on="My data").text


def test_the_sandbox_says_what_it_left_out_of_a_link(page):
    (board,) = boards(page.follow(lesson="Sandbox", points="A1-1_![x](y)_B2-2_A3"))
    assert len(board["points"]) == 2
    assert "2 parts of the link could not be used" in page.text
    assert "![x]" not in page.text


@pytest.mark.parametrize(("keep", "leaks"), [("100", False), ("5", True)])
def test_leakage_explains_a_leak_only_if_something_is_selected(page, keep, leaks):
    page.follow(lesson="Leakage", features="100", keep=keep).set("radio", "**Predict", "Over 90%")
    assert ("already voted" in page.text) == leaks
    assert ("nothing can leak" in page.text) != leaks


def test_a_tab_leads_to_the_address_at_which_its_lesson_was_left(page):
    page.follow(lesson="Sandbox", points="A10-10", near="2")
    tabs = page.follow(lesson="Classes").app.get("bidi_component")[0]
    addresses = dict(zip(LESSONS, json.loads(tabs.proto.json)["addresses"], strict=True))
    assert addresses["Sandbox"] == {"lesson": "Sandbox", "points": "A10-10", "near": "2"}
    assert addresses["Clones"] == {"lesson": "Clones"}


def test_the_sums_on_my_data_follow_from_the_table_and_the_spread(page):
    table = page.follow(on="My data").table("counts")
    values, diffs = table.iloc[:, 3], table.iloc[1:, 4]
    extent = float(re.search(r"divided by its standard deviation, ([\d.]+)\.", page.text)[1])
    assert diffs.tolist() == pytest.approx(abs(values - values[0])[1:] / extent, abs=1e-3)
    misses = (table["counts"] * diffs)[table["role"] == "miss"].sum()
    assert f" {misses:.3f} − " in page.text


@pytest.mark.parametrize(("genes", "repeat"), [("1", False), ("10", True)])
def test_the_best_ten_are_said_to_repeat_only_where_they_do(page, genes, repeat):
    page.follow(lesson="The best ten", genes=genes).set("radio", "**Predict", "One or two")
    ranked = re.search(r"from the pathways ([\d, ]+)\.", page.text)[1].split(", ")
    assert (len(set(ranked)) < len(ranked)) == repeat
    assert ("each repeats the last" in page.text) == repeat
    assert ("no gene repeats another" in page.text) != repeat
