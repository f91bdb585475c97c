"""A real server on loopback, and a real Chromium that can reach nothing else."""

import re
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
from playwright.sync_api import expect, sync_playwright
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

ROOT = Path(__file__).parents[2]
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
FROM_CHECKOUT = (sys.executable, "-m", "streamlit", "run", str(ROOT / "app.py"))
PATIENCE = 180_000  # milliseconds; a first start compiles the kernels
expect.set_options(timeout=PATIENCE)


@contextmanager
def server(*flags, command=FROM_CHECKOUT, cwd=None):
    """Yields its address and its process."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    arguments = [*command, f"--server.port={port}", "--server.headless=true", *flags]
    process = psutil.Popen(arguments, cwd=cwd, stdout=subprocess.DEVNULL)
    try:
        while not any(each.status == "LISTEN" for each in process.net_connections()):
            assert process.poll() is None, "the server did not start"
            time.sleep(0.2)
        yield f"http://127.0.0.1:{port}/", process
    finally:
        process.terminate()
        with suppress(subprocess.TimeoutExpired, psutil.TimeoutExpired):
            process.wait(10)


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        flags = ["--disable-gpu", "--disable-background-networking", "--disable-component-update"]
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=flags)


class User:
    def __init__(self, browser, address, path="", **options):
        self.page = browser.new_page(**{"viewport": {"width": 1366, "height": 900}} | options)
        self.page.set_default_timeout(PATIENCE)
        self.address, self.runs, self.elsewhere = address, 0, []
        self.n_sent = 0
        self.page.on("websocket", self._listen)
        self.page.route(re.compile(f"^(?!{re.escape(address)})"), self._refuse)
        self.page.goto(address + path)
        self.settle(0)

    def _refuse(self, route):
        self.elsewhere.append(route.request.url)
        route.abort()

    def _listen(self, socket):
        socket.on("framereceived", self._receive)
        socket.on("framesent", lambda _: setattr(self, "n_sent", self.n_sent + 1))

    def _receive(self, frame):
        """A busy browser may never show a quick run as running, so runs are counted here."""
        message = ForwardMsg.FromString(frame)
        if message.HasField("script_finished"):
            self.runs += message.script_finished != ForwardMsg.FINISHED_EARLY_FOR_RERUN

    def settle(self, runs):
        deadline = time.monotonic() + PATIENCE / 1000
        while self.runs <= runs:
            assert time.monotonic() < deadline, "the page did not run again"
            self.page.wait_for_timeout(20)
        self.page.evaluate("new Promise(requestIdleCallback)")
        self.page.wait_for_selector("[data-test-script-state=notRunning] h1")

    @contextmanager
    def rerun(self):
        """Waits until the action inside has redrawn the page."""
        runs = self.runs
        yield
        self.settle(runs)

    @property
    def main(self):
        return self.page.get_by_test_id("stMain")

    @property
    def sidebar(self):
        return self.page.get_by_test_id("stSidebar")

    @property
    def lead(self):
        return self.page.locator(".st-key-lead")

    def go(self, title):
        """A page that the sidebar does not list is opened by its address."""
        link = self.sidebar.locator("a", has=self.page.get_by_text(title, exact=True))
        with self.rerun():
            link.click() if link.count() else self.page.goto(self.address + title.lower())

    def send(self, name, content):
        file = {"name": name, "mimeType": "application/octet-stream", "buffer": content}
        self.page.locator("input[type=file]").first.set_input_files(file)

    def upload(self, name, content):
        with self.rerun():
            self.send(name, content)
        expect(self.lead).to_contain_text(name)

    def choose(self, label, option):
        box = self.main.get_by_role("combobox", name=label)
        wanted = self.page.get_by_role("option", name=option, exact=True)
        box.scroll_into_view_if_needed()
        self.page.wait_for_timeout(700)  # a list closes when the page scrolls or unfolds
        box.click()
        box.fill(option)
        with self.rerun():
            wanted.click()

    def type(self, label, text):
        """Enter a value that the list does not offer."""
        box = self.main.get_by_role("combobox", name=label)
        box.click()
        box.fill(text)
        with self.rerun():
            box.press("Enter")

    def nudge(self, label, key="ArrowRight"):
        self.main.get_by_role("slider", name=label).press(key)

    def click(self, label):
        with self.rerun():
            self.main.get_by_role("button", name=label).click()

    def click_point(self, number):
        """In the page's first chart."""
        point = (
            self.main.locator(".js-plotly-plot")
            .first.locator(".cartesianlayer .point:visible")
            .nth(number)
        )
        point.hover(force=True)
        expect(self.main.locator(".hovertext")).to_be_visible()
        with self.rerun():
            point.click(force=True)

    def download(self, label):
        with self.page.expect_download() as started:
            self.page.get_by_role("button", name=label).click()
        return Path(started.value.path()).read_bytes()

    def walk(self, titles):
        """Every page must draw to its end, without an error."""
        for title in titles:
            self.go(title)
            expect(
                self.main.get_by_text("Predict." if title == "Learn" else "The lesson on this")
            ).to_be_visible()
            assert self.main.get_by_test_id("stAlertContentError").count() == 0, title
