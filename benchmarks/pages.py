"""The pages in Chromium: how they follow a slider, and how long each takes to open."""

import gzip
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import pandas as pd
from playwright.sync_api import Browser

from benchmarks.growth import expression
from benchmarks.measure import heading, row, table
from tests.browser.harness import FROM_CHECKOUT, ROOT, User, chromium, server

KHAN = ROOT / "relief_core/reading/examples/khan.csv.gz"
TITLES = ["Thresholding", "Redundancy", "Validation", "MI comparison", "Sweeps", "Compare"]
TITLES += ["Stability", "Panel", "Report"]
_BARE_PAGE = """
import plotly.graph_objects as go
import streamlit as st

st.title("Bare")
k = st.slider("Neighbours k", 1, 50, 10)
for place, column in enumerate(st.columns(2)):
    column.plotly_chart(go.Figure(go.Bar(y=[k + place + n for n in range(20)])))
"""
# From each step of a slider until the frame that shows it.
_TIME_A_DRAG = """async slider => {
    const times = [];
    for (let step = 0; step <= 2 * slider.max; step++) {
        const start = performance.now();
        slider.value = Math.abs(slider.max - step);
        slider.dispatchEvent(new Event("input"));
        await new Promise(done => requestAnimationFrame(() => setTimeout(done)));
        times.push((performance.now() - start) / 1000);
    }
    return times;
}"""


def redraw(user: User) -> float:
    """The median seconds from a new k until the page is whole."""
    times = []
    for _ in range(9):
        user.page.wait_for_timeout(500)
        start = time.perf_counter()
        with user.rerun():
            user.nudge("Neighbours k")
        times.append(time.perf_counter() - start)
    return median(times)


def unit(browser: Browser) -> float:
    """The redraw of a bare Streamlit page with a slider and two charts."""
    with TemporaryDirectory() as folder:
        page = Path(folder, "bare.py")
        page.write_text(_BARE_PAGE)
        with server(command=(*FROM_CHECKOUT[:-1], str(page))) as (address, _):
            return redraw(User(browser, address))


def live(user: User, one: float) -> list[str]:
    """Overview at the present k and at every k, a step of a drag, and Weighting at a new k."""
    start = time.perf_counter()
    with user.rerun():
        user.sidebar.get_by_role("link", name="Overview").click()
        user.main.get_by_text("The lesson on this").wait_for()
        user.main.locator(".finding").wait_for()
        present = time.perf_counter() - start
    every = time.perf_counter() - start
    n_sent = user.n_sent
    sliders = user.main.get_by_role("slider").all()
    steps = [each for slider in sliders for each in slider.evaluate(_TIME_A_DRAG)]
    assert user.n_sent == n_sent, "a drag went to the server"
    user.go("Weighting")
    units = [f"{each / one:.2f}" for each in (median(steps), max(steps), redraw(user))]
    return [f"{present:.1f} s", f"{every:.1f} s", *units]


def visits(user: User) -> list[str]:
    """The seconds until each page is whole."""
    found = []
    for title in TITLES:
        start = time.perf_counter()
        user.go(title)
        found.append(f"{time.perf_counter() - start:.1f}")
    return found


def main(*files: str) -> None:
    """Any files are timed too."""
    X, y = table(200, 20_000)
    wide = pd.DataFrame(X.round(3)).add_prefix("g").assign(label=y)
    tables = {
        "Khan.csv": gzip.decompress(KHAN.read_bytes()),
        "830 × 2,308.csv": expression(830, 2308).to_csv(index=False).encode(),
        "200 × 20,000.csv": wide.to_csv(index=False).encode(),
    } | {Path(file).name: Path(file).read_bytes() for file in files}
    by_page = []
    with chromium() as browser:
        one = unit(browser)
        print(f"The unit is {one:.2f} s.")
        titles = "Overview", "With every k", "A drag's step", "Its slowest", "Weighting, new k"
        heading("Table", *titles)
        with server() as (address, _):
            User(browser, address).page.close()  # so that the kernels are loaded
            for name, content in tables.items():
                user = User(browser, address, "upload")
                user.upload(name, content)
                row(Path(name).stem, *live(user, one))
                by_page.append(visits(user))
                user.page.close()
    heading("Seconds", *(Path(name).stem for name in tables))
    for title, *times in zip(TITLES, *by_page, strict=True):
        row(title, *times)


if __name__ == "__main__":
    main(*sys.argv[1:])
