"""The report on paper, and its charts as files."""

from pathlib import Path
from xml.etree import ElementTree

import numpy as np

from relief_core.export.html import html_report
from tests.project.test_paper import findings_of
from tests.tables import planted

NAME = "低密度脂蛋白胆固醇与高密度脂蛋白胆固醇的比值（入院后第一次空腹检测）"


def test_long_names_and_many_classes_fit_the_page_and_the_saved_chart(browser):
    kinds = np.arange(96) % 12
    X = planted(96, 4, 0)[0]
    table = X.assign(**{NAME: X.pop("g0") + 4 * kinds}, label=[f"Fault_no_{k}" for k in kinds])
    page = browser.new_page()
    page.set_content(html_report(findings_of(table)).decode())
    sizes = page.locator("figure > table, figure .main-svg").evaluate_all(
        "all => all.map(each => each.getBoundingClientRect().toJSON())"
    )
    assert max(size["width"] for size in sizes) < 662
    assert max(size["height"] for size in sizes) < 900

    chart = page.locator(".js-plotly-plot").first
    chart.hover()
    with page.expect_download() as started:
        chart.get_by_role("button", name="SVG").click()
    svg = Path(started.value.path()).read_text("utf-8")
    assert NAME in "".join(ElementTree.fromstring(svg).itertext())
    page.set_content(svg)
    picture = page.locator("svg").bounding_box()
    name = page.locator(".ytick text").first.bounding_box()
    assert name["x"] >= picture["x"]
    assert picture["x"] + picture["width"] - name["x"] - name["width"] >= 300
    page.close()
