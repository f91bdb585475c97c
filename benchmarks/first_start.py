"""From starting the server with nothing compiled to the first chart, beside fast-select's start."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager

from benchmarks.measure import duration, heading, row
from tests.browser.harness import PATIENCE, chromium, server

_PEER = (
    "import numpy, fast_select; fast_select.ReliefF(n_neighbors=10, backend='cpu')"
    ".fit(numpy.random.rand(83, 2308), numpy.arange(83) % 4)"
)
_MILESTONES = {
    "The page's shell": "h1",
    "The related features": "text=are related to the target",
    "The live views": ".finding",
}


@contextmanager
def nothing_compiled() -> Iterator[float]:
    with tempfile.TemporaryDirectory() as folder:
        os.environ["NUMBA_CACHE_DIR"] = folder
        yield time.perf_counter()


def main() -> None:
    with nothing_compiled() as start:
        subprocess.run([sys.executable, "-c", _PEER], check=True)
        peer = time.perf_counter() - start
    heading("Until", "Time", f"Cold starts of fast-select ({duration(peer)})")
    with chromium() as browser, nothing_compiled() as start, server() as (address, _):
        page = browser.new_page()
        page.goto(address)
        for name, selector in _MILESTONES.items():
            page.wait_for_selector(selector, timeout=PATIENCE)
            elapsed = time.perf_counter() - start
            row(name, duration(elapsed), f"{elapsed / peer:.1f}")


if __name__ == "__main__":
    main()
