"""The parts of the lessons that run in the browser."""

import re
from urllib.parse import parse_qs, urlsplit

from playwright.sync_api import expect

from relief_core.lessons import points, scenes, toys
from relief_core.ui.lessons import LESSONS


def link(user):
    return {name: value for name, (value,) in parse_qs(urlsplit(user.page.url).query).items()}


def press(user, label):
    user.main.get_by_role("button", name=label, exact=True).click()


def spot(user, x, y):
    """Where the plane has these hundredths, from its grid."""
    grid = user.main.locator(".plane .axes line")
    upright, level = (grid.nth(n).evaluate("line => line.getBoundingClientRect()") for n in (0, 1))
    return level["x"] + level["width"] * x / 100, upright["bottom"] - upright["height"] * y / 100


def expect_query(user, scene, number):
    """The ring, the numbered neighbours and the sums must all be this query's."""
    frame = scene["frames"][number - 1]
    expect(user.main.locator(".working h3")).to_contain_text(f"Query {number}:")
    expect(user.main.locator(".numbers text")).to_have_text(
        [str(n + 1) for n in frame["hits"] + frame["misses"]]
    )
    expect(user.main.locator("td:last-child")).to_have_text([s["update"] for s in frame["sums"]])
    ringed = user.main.locator(".point").nth(number - 1).evaluate("dot => dot.style.translate")
    expect(user.main.locator(".plane .query")).to_have_css("translate", ringed)


def expect_points(user, text, k=1):
    scene = scenes.scene(points.read(text)[0], k)
    expect(user.main.locator(".board")).to_have_attribute("aria-busy", "false")
    expect(user.main.locator(".bars b")).to_have_text([w["text"] for w in scene["weights"]])
    expect(user.main.locator(".point")).to_have_count(len(scene["points"]))
    assert link(user)["points"] == text
    return scene


def test_play_under_load_restarts_at_the_end_and_pauses_on_what_it_shows(visit, served):
    user, scene = visit("learn?sample=23&near=2"), scenes.tour(toys.clouds(), 2)
    slider = user.main.get_by_role("slider", name="Query")
    expect_query(user, scene, 23)
    # The load is the worst there is: a server that never answers, and a slow laptop.
    devtools = user.page.context.new_cdp_session(user.page)
    devtools.send("Emulation.setCPUThrottlingRate", {"rate": 4})
    served[1].suspend()
    try:
        for _ in range(3):
            before = slider.input_value()
            press(user, "Play")
            expect(slider).not_to_have_value(re.compile(f"^({before}|24)$"))
            press(user, "Pause")
            paused = int(slider.input_value())
            assert paused < 23
            assert int(link(user).get("sample", 1)) == paused
            expect_query(user, scene, paused)
    finally:
        served[1].resume()


def test_a_click_chooses_the_query_and_its_tie_is_explained(visit):
    user = visit("learn?lesson=One+update")
    user.main.get_by_role("button", name="Point 3,").click()
    press(user, "Forward")
    expect_query(user, scenes.tour(toys.clouds(), 1), 4)
    expect(user.main.locator(".notes")).to_contain_text("each counts as 1/3 of a neighbour")
    user.main.get_by_label("Neighbours k").select_option("3")
    expect_query(user, scenes.tour(toys.clouds(), 3), 4)
    assert link(user) == {"lesson": "One update", "sample": "4", "near": "3"}


def test_back_returns_to_each_lesson_as_it_was_left(visit):
    user = visit("learn?lesson=One+update&on=Three+rows")
    title, box = user.main.locator("h1"), user.main.get_by_label("Hit, first", exact=True)
    box.fill("0.5")
    with user.rerun():
        box.press("Enter")
    assert link(user) == {"lesson": "One update", "on": "Three rows", "hit1": "0.5"}
    for lesson in ("Sandbox", "Classes"):
        with user.rerun():
            user.main.get_by_role("link", name=lesson).click()
        assert link(user) == {"lesson": lesson}
        with user.rerun():
            press(user, "XOR") if lesson == "Sandbox" else user.nudge("Samples in a third class")

    user.page.go_back()
    expect(title).to_have_text(LESSONS["Sandbox"].QUESTION)
    expect(user.main.locator(".point")).to_have_count(len(points.STARTS["XOR"]))
    user.page.go_back()
    expect(user.main).to_contain_text("0.81 − 0.25 = +0.56")
    expect(user.main.locator("[aria-current=page]")).to_have_text(["One update", "Three rows"])
    user.page.evaluate("history.go(2)")
    expect(user.main.get_by_test_id("stSliderThumbValue")).to_have_text("6")


def open_tab(user, name):
    with user.rerun():
        user.main.get_by_role("link", name=name, exact=True).click()


def test_a_toy_and_an_answer_outlast_other_lessons_and_pages(visit):
    toy = "A20-20_A30-60_B50-90_B90-70"
    user = visit(f"learn?lesson=Sandbox&points={toy}")
    with user.rerun():
        user.main.get_by_label("Neighbours k").select_option("2")
    with user.rerun():
        user.page.mouse.click(*spot(user, 50, 90))
    with user.rerun():
        user.main.get_by_text("Less", exact=True).click()

    def expect_as_left():
        expect_query(user, expect_points(user, toy, k=2), 3)
        expect(user.main.get_by_role("radio", name="Less")).to_be_checked()
        assert link(user) == {"lesson": "Sandbox", "points": toy, "near": "2", "sample": "3"}

    open_tab(user, "Classes")
    open_tab(user, "Sandbox")
    expect_as_left()
    user.go("Upload")
    user.go("Learn")
    expect_as_left()


def test_controls_outlast_other_lessons_and_pages_and_stay_in_their_own(visit):
    user = visit("learn?on=Three+rows&hit1=0.5")
    open_tab(user, "A toy")
    open_tab(user, "Three rows")
    expect(user.main.get_by_label("Hit, first", exact=True)).to_have_value("0.5")

    # Clones and Interactions both call a slider `noise`.
    sliders = user.main.get_by_test_id("stSliderThumbValue")
    open_tab(user, "Clones")
    with user.rerun():
        user.nudge("Noise features")
    user.go("Weighting")
    with user.rerun():
        user.main.get_by_role("link", name="The lesson on this").click()
    open_tab(user, "Interactions")
    expect(user.main.locator("h1")).to_have_text(LESSONS["Interactions"].QUESTION)
    expect(sliders).to_have_text(["10"])
    open_tab(user, "Clones")
    expect(sliders).to_have_text(["0", "100", "1"])
    user.go("Upload")
    user.go("Learn")
    expect(sliders).to_have_text(["0", "100", "1"])
    open_tab(user, "One update")
    expect(user.main.get_by_label("Hit, first", exact=True)).to_have_value("0.5")


def test_the_sandbox_follows_clicks_that_outrun_the_server(visit, served):
    user = visit("learn?lesson=Sandbox&points=none")
    mouse = user.page.mouse
    expect(user.main.get_by_text("Relief needs both classes")).to_be_visible()
    served[1].suspend()
    try:
        for tool, x, y in [
            ("Add A", 20, 20),
            ("Add A", 30, 60),
            ("Add A", 50, 90),
            ("Add B", 80, 30),
            ("Add B", 90, 70),
            ("Relabel", 50, 90),
            ("Remove", 80, 30),
        ]:
            press(user, tool)
            mouse.click(*spot(user, x, y))
        expect(user.main.locator(".point")).to_have_count(4)
    finally:
        served[1].resume()
    edited = "A20-20_A30-60_B50-90_B90-70"
    expect_query(user, expect_points(user, edited), 3)

    mouse.move(*spot(user, 30, 60))
    mouse.down()
    mouse.move(*spot(user, 5, 40))
    mouse.up()
    expect_query(user, expect_points(user, edited.replace("A30-60", "A5-40")), 2)
    press(user, "Undo")
    expect_points(user, edited)

    phone = visit(f"learn?{urlsplit(user.page.url).query}", has_touch=True)
    expect_query(phone, expect_points(phone, edited), 2)
    phone.page.touchscreen.tap(*spot(phone, 70, 10))
    expect_query(phone, expect_points(phone, f"{edited}_A70-10"), 5)
