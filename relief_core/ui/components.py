"""Parts of a page that run in the browser, so that they can follow a drag."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import streamlit as st

WEB = Path(__file__).parent / "web"


def component(folder: Path, name: str, *needs: str) -> Callable[..., Any]:
    """An inline script cannot import another, so it is joined to the files that it needs."""
    files = [WEB / "page.js", *(folder / file for file in (*needs, f"{name}.js"))]
    js = "\n".join(file.read_text("utf-8") for file in files if file.suffix == ".js")
    css = "\n".join(file.read_text("utf-8") for file in files if file.suffix == ".css")
    return st.components.v2.component(f"relief_{name}", js=js, css=css)
