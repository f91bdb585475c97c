"""The dashboard under Streamlit's AppTest, driven by what a user sees."""

import json
import re
from pathlib import Path
from unittest.mock import patch

from streamlit.components.v2.component_manager import BidiComponentManager
from streamlit.testing.v1 import AppTest

from relief_core.ui.navigation import PAGES
from tests.tables import csv

ANALYSIS_PAGES = [name for name in PAGES if name != "learn"]


class Dashboard:
    def __init__(self, table=None, beside=None):
        """With `beside`, it is a second tab of that one's browser."""
        self.app = AppTest.from_file(Path(__file__).parents[1] / "entry.py", default_timeout=300)
        self.app.query_params = {}
        if beside is not None:
            self.app.session_state["session"] = beside.session
        self.go("upload")
        if table is not None:
            self.upload("study.csv", csv(table))

    def run(self):
        for line in ("Samples", "Target", "Groups", "Covariates", "Set aside"):
            self.app.session_state[f"change {line}"] = True  # as if each were open on Upload
        self.app.session_state["More settings"] = True
        # The project has no packaged components, and the search for them is slow.
        with patch.object(BidiComponentManager, "discover_and_register_components"):
            self.app.run()
        assert not self.app.exception, self.app.exception[0].stack_trace
        return self

    def go(self, page):
        self.app.switch_page(f"../pages/{page}.py")
        return self.run()

    def follow(self, **link):
        """Open a lesson's link."""
        self.app.switch_page("../pages/learn.py").query_params = link
        return self.run()

    def widget(self, kind, label):
        (found,) = [each for each in getattr(self.app, kind) if each.label.startswith(label)]
        return found

    def upload(self, name, content, label="Your table"):
        self.widget("file_uploader", label).upload(name, content)
        return self.run()

    def set(self, kind, label, value):
        self.widget(kind, label).set_value(value)
        return self.run()

    def click(self, label):
        self.widget("button", label).click()
        return self.run()

    def unfold(self, key, value=True):
        self.app.session_state[key] = value
        return self.run()

    @property
    def session(self):
        return self.app.session_state["session"]

    @property
    def project(self):
        return self.session.project

    @property
    def analysis(self):
        return self.project.analysis

    @property
    def text(self):
        kinds = ("markdown", "caption", "info", "warning", "error", "text")
        return "\n".join(each.value for kind in kinds for each in getattr(self.app, kind))

    def table(self, column):
        """The first table that has this column."""
        return next(each.value for each in self.app.dataframe if column in each.value)

    @property
    def charts(self):
        return [json.loads(each.proto.spec) for each in self.app.get("plotly_chart")]

    @property
    def views(self):
        """What the Overview has sent to the browser."""
        (component,) = self.app.get("bidi_component")
        return json.loads(component.proto.json)

    @property
    def steps(self):
        """The counts in the sidebar, from all features to the final list."""
        line = next(each.value for each in self.app.sidebar.markdown if "features" in each.value)
        return [int(count.replace(",", "")) for count in re.findall(r"[\d,]+", line)]
