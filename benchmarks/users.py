"""Thirty users at once, each with a file of their own. An argument sets how many classes come."""

import io
import sys
import time

import numpy as np
import pandas as pd
import psutil
from playwright.sync_api import Browser, expect

from benchmarks.measure import heading, row, table
from tests.browser.harness import User, chromium, server

N_USERS = 30
FORGOTTEN_AFTER = 5
PATH = ["Weighting", "Validation", "Redundancy"]


def own_table(number: int) -> pd.DataFrame:
    """All have the same name, shape and headers. Only the values differ."""
    X, y = table(100, 1519)
    return pd.DataFrame((X + number).round(3)).add_prefix("g").assign(label=y)


def one_class(browser: Browser, address: str, process: psutil.Process) -> tuple[str, str]:
    users = [User(browser, address, "upload") for _ in range(N_USERS)]
    tables = [own_table(number) for number in range(N_USERS)]
    for user, own in zip(users, tables, strict=True):
        user.send("study.csv", own.to_csv(index=False).encode())
    for user in users:
        expect(user.lead).to_contain_text("study.csv")
        user.settle(0)
    busy = -sum(process.cpu_times()[:2])
    for title in PATH:
        runs = [user.runs for user in users]
        for user in users:
            user.sidebar.get_by_role("link", name=title).dispatch_event("click")
        for user, before in zip(users, runs, strict=True):
            user.settle(before)
            while user.main.get_by_role("button", name="Run it").count():
                user.click("Run it")
            assert not user.main.get_by_test_id("stAlertContentError").count()
    busy += sum(process.cpu_times()[:2])
    for user, own in zip(users, tables, strict=True):
        with user.rerun():
            user.page.reload()  # a new session, which has only the cookie to go by
        got = pd.read_csv(io.BytesIO(user.download("Reduced data"))).drop(columns="sample")
        assert got.shape[1] > 2 and np.allclose(got, own[got.columns]), "another user's data"
    memory = megabytes(process)
    for user in users:
        user.page.close()
    return f"{busy / N_USERS:.1f}", memory


def megabytes(process: psutil.Process) -> str:
    return f"{process.memory_info().rss / 2**20:,.0f}"


def main(n_classes: int = 1) -> None:
    flag = f"--server.disconnectedSessionTTL={FORGOTTEN_AFTER}"
    with chromium() as browser, server(flag) as (address, process):
        heading("Class", "MB before", "MB with all present", "Server CPU seconds a user")
        for number in range(n_classes):
            time.sleep(2 * FORGOTTEN_AFTER)
            User(browser, address).page.close()  # Streamlit forgets sessions when one comes or goes
            before = megabytes(process)
            busy, memory = one_class(browser, address, process)
            row(number + 1, before, memory, busy)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
