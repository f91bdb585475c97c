"""The Overview follows a drag by itself, clicks reach the server, and pages hold still."""

import io

import pandas as pd
from playwright.sync_api import expect

import relief_core as core
from tests.tables import csv, planted

X, y = planted(60, 30, 8, shift=1)
X = X.round(6)
STUDY = X.assign(label=y)


def on_the_study(visit, title, **options):
    user = visit("upload", **options)
    user.upload("study.csv", csv(STUDY))
    with user.rerun():
        user.sidebar.locator("a", has=user.page.get_by_text(title, exact=True)).dispatch_event(
            "click"
        )
    return user


def kept(k, count, **more):
    return core.Recipe(n_kept=count, **more).set_params(scorer__n_neighbors=k)


def drag(user, label, share):
    """Pull a slider to a share of its length, and do not let go."""
    box = user.main.get_by_role("slider", name=label).bounding_box()
    height = box["y"] + box["height"] / 2
    user.page.mouse.move(box["x"] + box["width"] / 2, height)
    user.page.mouse.down()
    user.page.mouse.move(box["x"] + share * box["width"], height, steps=4)


def test_the_views_follow_a_drag_without_the_server_and_the_list_is_kept(visit):
    user = on_the_study(visit, "Overview")
    finding = user.main.locator(".finding")
    picture = user.main.locator(".plane canvas")
    before, n_sent = picture.screenshot(), user.n_sent
    drag(user, "Neighbours k", 0)
    best = X.columns[kept(1, 1).fit(X, y).weights_.argmax()]
    expect(user.main.locator(".rows > [style*='--rank: 0'] span")).to_have_text(best)
    user.page.wait_for_timeout(500)
    assert user.n_sent == n_sent
    assert picture.screenshot() != before
    with user.rerun():
        user.page.mouse.up()
    expect(user.sidebar).to_contain_text("Neighbours k: 1")

    with user.rerun():
        for key in ("Home", "ArrowRight", "ArrowRight"):
            user.nudge("Features", key)
    score = core.validate(kept(1, 3), X, y).score
    expect(finding).to_contain_text(f"The best 3 features reach accuracy {score:.2f}")
    names = X.columns[kept(1, 3).fit(X, y).selection_.kept].tolist()
    assert pd.read_csv(io.BytesIO(user.download("Download it")))["feature"].tolist() == names

    user.click(f"Leave out {names[0]}")
    expect(finding).to_contain_text(f"With “{names[0]}” it would be {score:.2f}.")
    user.click("Keep this list")
    user.go("Validation")
    score = core.validate(kept(1, 3, exclude=names[:1]), X, y).score
    expect(user.main).to_contain_text(f"the final list reaches accuracy {score:.3f}")


def test_bars_and_samples_open_by_touch_and_by_the_keyboard_on_a_dark_phone(visit):
    phone = {"viewport": {"width": 390, "height": 844}, "has_touch": True, "color_scheme": "dark"}
    user = on_the_study(visit, "Overview", **phone)
    assert user.main.evaluate("main => main.scrollWidth") <= 390
    for place in (0, 1):
        with user.rerun():
            user.main.locator("button.bar").nth(place).tap()
    names = user.main.locator("button.bar span").all_text_contents()[:2]
    expect(user.main.locator(".xtitle, .ytitle")).to_have_text(names)
    user.main.locator(".plane canvas").press("ArrowRight")
    with user.rerun():
        user.page.keyboard.press("Enter")
    expect(user.main).to_contain_text("The target of “row 2” is “0”. Held out, its prediction")
    with user.rerun():
        user.main.get_by_role("checkbox", name=f"Use {names[0]}", exact=True).tap()
    own = user.main.locator(".finding", has_text="flatters").text_content()
    with user.rerun():
        user.nudge("Neighbours k")
    expect(user.main.locator(".finding")).to_have_text(own)  # a list owes nothing to k


def test_a_swipe_over_a_chart_scrolls_the_page(visit):
    user = on_the_study(
        visit, "Thresholding", viewport={"width": 390, "height": 700}, has_touch=True
    )
    chart = user.main.locator(".nsewdrag").first
    chart.scroll_into_view_if_needed()
    box, top = chart.bounding_box(), user.main.evaluate("main => main.scrollTop")
    touch = user.page.context.new_cdp_session(user.page)
    for step, kind in enumerate(["touchStart", *["touchMove"] * 8]):
        point = {"x": box["x"] + 100, "y": box["y"] + 150 - 15 * step}
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [point]})
    touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    user.page.wait_for_timeout(300)
    assert user.main.evaluate("main => main.scrollTop") > top + 50


def test_a_click_or_a_drag_cuts_the_weights_and_a_click_picks_a_sweeps_cell(visit):
    user = on_the_study(visit, "Thresholding")
    user.click_point(4)
    expect(user.lead).to_contain_text("“Top N” keeps 5 of")
    dots = user.main.locator(".js-plotly-plot").first.locator(".cartesianlayer .point:visible")
    first, last = (dots.nth(place).bounding_box() for place in (0, 11))
    user.page.mouse.move(first["x"] - 10, first["y"] + 40)
    user.page.mouse.down()
    user.page.mouse.move(last["x"] + last["width"] + 4, first["y"] + 40, steps=8)
    with user.rerun():
        user.page.mouse.up()
    expect(user.lead).to_contain_text("keeps 12 of")
    user.go("Sweeps")
    user.click_point(7 + 2)  # of the second row, the third cell
    user.click("Adopt it")
    expect(user.sidebar).to_contain_text("Neighbours k: 3")
    expect(user.sidebar).to_contain_text("Kept count: 3")


def test_nothing_moves_while_work_runs(visit):
    user = on_the_study(visit, "Validation", viewport={"width": 1366, "height": 700})
    link = user.sidebar.get_by_role("link", name="Report")
    control = user.main.get_by_role("combobox", name="Model")
    heading = user.main.get_by_role("heading", name="The final list")

    def places():
        return [round(each.bounding_box()["y"]) for each in (link, control, heading)]

    user.main.get_by_text("More settings").click()
    user.page.wait_for_timeout(700)  # while it unfolds
    user.main.evaluate("main => main.scrollTop = 120")
    user.page.wait_for_timeout(300)
    before = places()

    def wait_through(action):
        with user.rerun():
            action()
            expect(user.main.get_by_role("progressbar")).to_be_visible()
            assert places() == before
        assert places() == before
        assert user.main.evaluate("main => main.scrollTop") == 120
        expect(user.main.get_by_role("progressbar")).to_be_hidden()

    control.click()
    control.fill("Random forest")
    wait_through(user.page.get_by_role("option", name="Random forest").click)
    # One long wait must not hide the progress of the next.
    repeats = user.main.get_by_label("Repeats", exact=True)
    repeats.fill("4")
    wait_through(lambda: repeats.press("Enter"))


def test_a_page_click_is_taken_just_as_a_job_ends(visit):
    user = visit("upload")
    for number, delay in enumerate([0, 100, 200, 300, 450, 600]):
        wide, labels = planted(80, 400, 8, seed=number)
        user.upload(f"{number}.csv", csv(wide.round(3).assign(label=labels)))
        user.sidebar.get_by_role("link", name="Overview").click()
        user.main.locator(".finding").wait_for()  # the other k are still to come
        user.page.wait_for_timeout(delay)
        user.go("Upload")
        expect(user.main.locator("h1")).to_have_text("Upload")


def test_the_results_table_takes_a_test_file_in_a_few_clicks(visit):
    other, labels = planted(50, 30, 8, shift=1, seed=1)
    user = on_the_study(visit, "Compare")
    with user.rerun():
        user.main.get_by_text("Test file", exact=True).click()
    with user.rerun():
        user.send("test.csv", csv(other.round(6).assign(label=labels)))
    expect(user.main).to_contain_text("“test.csv” (50 samples)")
    table = pd.read_csv(io.BytesIO(user.download("Table (CSV)")), index_col="Selector")
    found = core.compare(core.Recipe(), X, y, count=15, test=(other.round(6), labels))
    assert table["KNN"]["ReliefF"].startswith(f"{found.scores['score']['ReliefF', 'knn']:.3f}")
    grid = user.main.get_by_test_id("stDataFrame").first
    grid.scroll_into_view_if_needed()
    box = grid.bounding_box()
    last_cell = {"x": 0.8 * box["width"], "y": box["height"] - 20}
    grid.hover(position=last_cell)
    with user.rerun():
        grid.click(position=last_cell, delay=50)
    expect(user.main.get_by_role("heading", name="All features with SVM")).to_be_visible()
