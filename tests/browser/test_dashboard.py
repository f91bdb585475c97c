import gzip
import io
import re
from pathlib import Path

import pandas as pd
import pytest
from PIL import Image
from playwright.sync_api import expect

import relief_core as core
from relief_core.ui.navigation import PAGES
from relief_core.ui.session_store import COOKIE
from tests.reading.forms import xlsx
from tests.tables import AWKWARD_NAMES, awkward, csv, planted

TITLES = [title for title, _ in PAGES.values() if title != "Learn"]
X, y = planted(40, 20, 4)
NUDGED = core.ReliefF(11, scaling="zscore", class_weight="auto")
STUDY = X.round(6).assign(label=y)


def with_a_study(visit):
    """A user who has uploaded a table, and has raised k to 11."""
    user = visit("upload")
    user.upload("study.csv", csv(STUDY))
    user.go("Weighting")
    with user.rerun():
        user.nudge("Neighbours k")
    return user


def test_a_deep_link_opens_at_a_cold_start_on_loopback_alone(visit, served):
    expect(visit("weighting").lead).to_contain_text("Of 2,308")
    listening = [each for each in served[1].net_connections() if each.status == "LISTEN"]
    assert {each.laddr.ip for each in listening} == {"127.0.0.1"}


def test_from_a_workbook_to_a_workbook(visit):
    user = visit("upload")
    user.upload(
        "study.xlsx", xlsx(notes=[["Read me"]], data=[list(STUDY), *STUDY.to_numpy().tolist()])
    )
    user.go("Weighting")
    with user.rerun():
        user.nudge("Neighbours k")
    user.go("Thresholding")
    user.choose("Rule", "Knee")
    user.walk([*TITLES, "Report"])
    sheets = pd.read_excel(io.BytesIO(user.download("Workbook")), None, engine="openpyxl")
    recipe = core.Recipe(NUDGED, core.Knee()).fit(STUDY[X.columns], y)
    assert set(sheets["Final list"]["feature"]) == set(recipe.get_feature_names_out())
    assert sheets["Features"].set_index("feature")["weight"][X.columns].tolist() == pytest.approx(
        recipe.weights_
    )
    assert sheets["Validation"]["score"][0] == pytest.approx(
        core.validate(recipe, STUDY[X.columns], y).score
    )


def test_history_and_a_smaller_file(visit):
    user = with_a_study(visit)
    user.go("MI comparison")
    with user.rerun():
        user.page.go_back()
    expect(user.main.get_by_test_id("stSliderThumbValue")).to_have_text("11")
    with user.rerun():
        user.page.go_forward()
    expect(user.lead).to_contain_text("of their top 10")
    user.go("Upload")
    user.upload("small.csv", csv(STUDY.iloc[:12, -3:]))
    user.walk(["Weighting", "MI comparison"])


def test_a_feature_is_chosen_by_a_click_or_by_its_name_in_any_spelling(visit):
    user = with_a_study(visit)
    shown = user.main.locator(".js-plotly-plot").nth(1).locator(".ytitle")
    user.click_point(2)
    expect(shown).to_have_text(user.main.locator(".ytick").nth(2).text_content())
    user.type("Feature", " G 17")
    expect(shown).to_have_text("g17")
    user.type("Feature", "g99")
    expect(user.main).to_contain_text("There is no feature called g99")
    expect(shown).to_have_text("g17")


def test_work_survives_a_reload_and_reaches_another_browser_only_as_a_saved_project(visit):
    user = with_a_study(visit)
    with user.rerun():
        user.page.reload()
    expect(user.sidebar).to_contain_text("study.csv")
    expect(user.main.get_by_test_id("stSliderThumbValue")).to_have_text("11")
    assert COOKIE not in user.page.evaluate("document.cookie")

    other = visit(user.page.url.split("/", 3)[3])
    expect(other.sidebar).to_contain_text("Childhood tumours")
    expect(other.sidebar).to_contain_text("Default settings")
    other.go("Upload")
    with other.rerun():
        other.send("saved.relieflab", user.download("Save project"))
    expect(other.sidebar).to_contain_text("Neighbours k: 11")
    other.go("Weighting")
    expect(other.lead).to_have_text(user.lead.inner_text())

    user.go("Learn")
    with user.page.expect_download() as started:
        user.page.get_by_role("button", name="Save project").click()
    assert user.page.request.get(started.value.url).ok
    user.sidebar.get_by_role("button", name="Forget").click()
    with user.rerun():
        user.page.get_by_role("button", name="Forget my data now").click()
    assert user.page.request.get(started.value.url).status == 404
    with user.rerun():
        user.page.reload()
    expect(user.sidebar).to_contain_text("Childhood tumours")


def test_on_a_phone_no_toolbar_covers_a_legend(visit):
    user = visit("upload", viewport={"width": 390, "height": 844}, has_touch=True)
    user.upload("study.csv", csv(STUDY))
    for title, n_legends in (("Thresholding", 1), ("Panel", 1)):
        with user.rerun():
            user.sidebar.locator("a", has_text=title).dispatch_event("click")
        charts = user.main.locator(".js-plotly-plot", has=user.page.locator(".legend"))
        expect(charts).to_have_count(n_legends)
        for chart in charts.all():
            bar, legend = (chart.locator(part).bounding_box() for part in (".modebar", ".legend"))
            assert bar["y"] + bar["height"] <= legend["y"], title
        assert user.main.evaluate("main => main.scrollWidth") <= 390


def test_a_long_run_is_stopped_by_a_click_or_by_a_changed_setting(visit, served):
    user = with_a_study(visit)
    user.main.get_by_text("More settings").click()
    user.choose("Repeat the weighting", "VLSRelief")
    chart, rounds = (
        user.main.locator(".js-plotly-plot").first,
        user.main.get_by_label("Rounds", exact=True),
    )
    expect(chart).to_be_visible()
    rounds.fill("100000")
    rounds.press("Enter")
    user.click("Stop")
    expect(user.main).to_contain_text("You stopped this: Weighting")
    assert served[1].cpu_percent(1) < 30  # nothing is still at work
    user.main.get_by_role("button", name="Run it").click()
    expect(user.main.get_by_role("progressbar")).to_be_visible()
    rounds.fill("2")
    rounds.press("Enter")
    scorer = core.VLSRelief(NUDGED, n_rounds=2).fit(STUDY[X.columns], y)
    best = X.columns[scorer.feature_importances_.argmax()]
    expect(user.lead).to_contain_text("related to the target")
    expect(chart.locator(".ytick").first).to_have_text(best)
    user.settle(0)
    assert served[1].cpu_percent(1) < 30  # nothing is still at work


def test_a_long_reading_is_cancelled_by_a_click(visit):
    user = visit("upload")
    row = " ".join(map(str, range(200))).encode() + b"\n"  # spaces are read the slow way
    user.send("long.csv", gzip.compress(row * 100_000, 1))
    with user.rerun():
        user.main.get_by_role("button", name="Cancel", exact=True).click()
    expect(user.lead).to_contain_text("Childhood tumours")
    assert user.main.get_by_test_id("stAlertContentError").count() == 0


def test_awkward_names_show_as_typed_and_fetch_nothing(visit):
    user = visit("upload")
    table = awkward().assign(**{"![y](http://127.0.0.1:9/y)": range(40)})
    user.upload("![f](x).csv", csv(table))
    expect(user.main).to_contain_text("“![y](http://127.0.0.1:9/y)”")
    user.go("Weighting")
    expect(user.main.locator(".js-plotly-plot").first.locator(".ytick")).to_have_count(12)
    assert set(AWKWARD_NAMES) <= set(user.main.locator(".ytick").all_text_contents())
    for title in [title for title in TITLES if title not in ("Upload", "Weighting")]:
        user.walk([title])
        assert user.main.locator("img, .katex, a[href$='x']").count() == 0, title
        for name in AWKWARD_NAMES if title == "Overview" else []:
            expect(user.main).to_contain_text(name)

    user.go("Report")
    offline = user.page.context.browser.new_page(offline=True)
    requests = []
    offline.on("request", lambda request: requests.append(request.url))
    offline.set_content(user.download("Report").decode())
    expect(offline.locator(".js-plotly-plot")).to_have_count(
        offline.locator("figure:not(:has(table))").count()
    )
    assert set(AWKWARD_NAMES) <= set(offline.locator("td").all_text_contents())
    assert requests == []


def test_users_whose_large_tables_differ_in_one_cell_get_their_own(visit):
    X, y = planted(400, 1300, 1300, shift=1.5)
    users = {value: visit("upload") for value in (1.25, 2.25)}
    for value, user in users.items():
        X.iloc[200, 700] = value
        user.upload("same name.csv", csv(X.round(2).assign(label=y)))
        user.go("Redundancy")
    for value, user in users.items():
        content = user.download("Reduced data")
        assert len(content) > 2**20
        assert pd.read_csv(io.BytesIO(content))["g700"][200] == value


def test_a_chart_saves_for_print_under_its_own_name(visit):
    user = visit("upload", color_scheme="dark")
    X, y = planted(40, 6, 2)
    user.upload("study.csv", csv(X.rename(columns={"g0": "血糖"}).assign(label=y)))
    user.go("Weighting")
    chart, saved = user.main.locator(".js-plotly-plot").first, {}
    for kind in ("SVG", "PNG"):
        chart.hover()
        with user.page.expect_download() as started:
            chart.get_by_role("button", name=kind).click()
        saved[started.value.suggested_filename] = Path(started.value.path())
    assert "血糖" in saved["best_features.svg"].read_text("utf-8")
    image = Image.open(saved["best_features.png"])
    assert (image.width, round(image.info["dpi"][0])) == (1050, 300)
    assert image.convert("RGBA").getpixel((0, 0)) == (255, 255, 255, 255)


def test_labels_come_as_a_second_step_and_the_summary_can_be_changed(visit):
    user, (X, y) = visit("upload"), planted(20, 30, 3)
    with user.rerun():
        user.send("genes.csv", csv(X.T.add_prefix("s").reset_index(names="gene")))
    expect(user.main.get_by_text("One more step.")).to_be_visible()
    labels = pd.DataFrame({"id": X.index.map("s{}".format), "class": y, "arm": list("ppqq") * 5})
    file = {"name": "labels.csv", "mimeType": "text/csv", "buffer": csv(labels)}
    user.page.locator("input[type=file]").nth(1).set_input_files(file)
    expect(user.lead).to_contain_text("genes.csv has 20 samples")
    with user.rerun():
        user.main.get_by_role("button", name="Change").nth(1).click()
    box = user.page.get_by_role("combobox", name=re.compile("^(Selected class. )?Target$"))
    expect(box).to_have_value("class")
    box.fill("arm")
    user.page.get_by_role("option", name="arm", exact=True).click()
    expect(user.lead).to_contain_text("The target, “arm”")
    # The popover closes, and its controls must not get in the way of the very next click.
    user.main.get_by_role("heading", name="Upload").click()
    user.sidebar.get_by_role("button", name="Undo").click()
    expect(user.lead).to_contain_text("The target, “class”")
