"""Each page in Chromium: the first visit, and a visit after k changes."""

import time

import pandas as pd

from benchmarks.growth import expression
from benchmarks.measure import heading, row, table
from relief_core.ui.navigation import PAGES
from tests.browser.harness import User, chromium, server

TITLES = [title for title, _ in PAGES.values()][:-1]
HEADINGS = {"Overview": "Which features matter?"}
_SHOWS_SOMETHING = """title => document.querySelector("h1")?.innerText == title && (
    document.querySelector("[data-test-script-state=notRunning]") ||
    document.querySelector("[data-stale=false] :is(.js-plotly-plot, [data-testid=stDataFrame])"))"""


def after_a_new_k(user: User) -> str:
    """The seconds until Weighting shows the new weights and their finding."""
    user.go("Weighting")
    start = time.perf_counter()
    with user.rerun():
        user.nudge("Neighbours k")
    return f"{time.perf_counter() - start:.1f}"


def visits(user: User) -> list[str]:
    """For each page: the seconds until its first chart or table, and until it is whole."""
    found = []
    for title in TITLES:
        start = time.perf_counter()
        runs = user.runs
        user.sidebar.get_by_role("link", name=title).click()
        user.page.wait_for_function(_SHOWS_SOMETHING, arg=HEADINGS.get(title, title))
        first = time.perf_counter() - start
        user.settle(runs)
        found.append(f"{first:.1f} / {time.perf_counter() - start:.1f}")
    return found


def two_rounds(user: User) -> list[list[str]]:
    first = visits(user)
    redraw = after_a_new_k(user)
    second = visits(user)
    second[TITLES.index("Weighting")] = redraw
    return [first, second]


def main() -> None:
    X, y = table(200, 20_000)
    wide = pd.DataFrame(X.round(3)).add_prefix("g").assign(label=y)
    with chromium() as browser, server() as (address, _):
        user = User(browser, address, "learn")
        rounds = two_rounds(user)
        for name, data in (("tall.csv", expression(830, 2308)), ("wide.csv", wide)):
            user.go("Upload")
            user.upload(name, data.to_csv(index=False).encode())
            rounds += two_rounds(user)
    tables = "Khan", "830 × 2,308", "200 × 20,000"
    heading("Seconds", *(title for name in tables for title in (f"{name}: first", "new k")))
    for title, *times in zip(TITLES, *rounds, strict=True):
        row(title, *times)


if __name__ == "__main__":
    main()
