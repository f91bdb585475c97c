"""Each page in Chromium: the first visit, a visit after k changes, and after k changes back."""

import time

import pandas as pd

from benchmarks.growth import expression
from benchmarks.measure import heading, row, table
from relief_core.ui.navigation import PAGES
from tests.browser.harness import User, chromium, server

TITLES = [title for title, _ in PAGES.values()][:-1]


def visits(user: User) -> list[str]:
    found = []
    for title in TITLES:
        start = time.perf_counter()
        user.go(title)
        waits = user.main.get_by_role("button", name="Run it").count()
        found.append(f"{time.perf_counter() - start:.1f}" + "*" * bool(waits))
    return found


def three_rounds(user: User) -> list[list[str]]:
    rounds = [visits(user)]
    for key in ("ArrowRight", "ArrowLeft"):
        user.go("Weighting")
        start = time.perf_counter()
        with user.rerun():
            user.nudge("Neighbours k", key)
        redraw = time.perf_counter() - start
        rounds.append(visits(user))
        rounds[-1][TITLES.index("Weighting")] = f"{redraw:.1f}"
    return rounds


def main() -> None:
    X, y = table(200, 20_000)
    wide = pd.DataFrame(X.round(3)).add_prefix("g").assign(label=y)
    with chromium() as browser, server() as (address, _):
        user = User(browser, address, "learn")
        rounds = three_rounds(user)
        for name, data in (("tall.csv", expression(830, 2308)), ("wide.csv", wide)):
            user.go("Upload")
            user.upload(name, data.to_csv(index=False).encode())
            rounds += three_rounds(user)
    tables = "Khan", "830 × 2,308", "200 × 20,000"
    heading(
        "Seconds", *(title for name in tables for title in (f"{name}: first", "new k", "old k"))
    )
    for title, *times in zip(TITLES, *rounds, strict=True):
        row(title, *times)


if __name__ == "__main__":
    main()
