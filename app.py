"""Relief Lab's dashboard. Start it with `streamlit run app.py`."""

from pathlib import Path

import streamlit as st
from starlette.middleware import Middleware

from relief_core.ui import frame, server, session_store

PAGES = Path(__file__).resolve().parent / "pages"


def main() -> None:
    frame.run(PAGES)


app = st.App(
    main,
    lifespan=server.lifespan,
    middleware=[Middleware(session_store.BrowserCookie)],
    on_script_error=frame.show_unexpected,
)
