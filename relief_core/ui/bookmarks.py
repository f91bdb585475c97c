"""The address at which each lesson was left.

A lesson's toy and controls live in its address, so a link to that address finds it as it was.
"""

import streamlit as st

LATEST = "latest"  # the bookmark of whichever lesson was shown last


def save(name: str) -> None:
    st.session_state.setdefault("bookmarks", {})[name] = st.query_params.to_dict()


def address(name: str) -> dict[str, str]:
    """Return the query parameters that were saved under this name, if any."""
    return st.session_state.get("bookmarks", {}).get(name, {})
