"""The pages, and links between them."""

from pathlib import Path
from typing import Any

import streamlit as st

from relief_core.ui import bookmarks

# By heading, and then by script name: title and icon.
SECTIONS = {
    "": {"overview": ("Overview", "home"), "learn": ("Learn", "school")},
    "Step by step": {
        "upload": ("Upload", "upload_file"),
        "weighting": ("Weighting", "leaderboard"),
        "thresholding": ("Thresholding", "content_cut"),
        "redundancy": ("Redundancy", "join_inner"),
        "validation": ("Validation", "verified"),
        "mi_comparison": ("MI comparison", "compare_arrows"),
    },
    "What if?": {
        "sweeps": ("Sweeps", "tune"),
        "compare": ("Compare", "table_chart"),
        "stability": ("Stability", "anchor"),
    },
    "Use the result": {
        "panel": ("Panel", "science"),
        "predict": ("New samples", "person_search"),
        "report": ("Report", "description"),
    },
}
# The sidebar lists these only where the data call for them.
SPECIAL = {"covariates": ("Covariates", "balance"), "interactions": ("Interactions", "hub")}
PAGES = {name: page for pages in (*SECTIONS.values(), SPECIAL) for name, page in pages.items()}


def title(name: str) -> str:
    return PAGES[name][0]


def start(folder: Path) -> Any:
    """The page that the address names. Icons stay off it: Streamlit would fetch a favicon."""
    pages = {
        name: st.Page(folder / f"{name}.py", title=title, url_path=name)
        for name, (title, _) in PAGES.items()
    }
    st.session_state["pages"] = pages
    page = st.navigation(list(pages.values()), position="hidden")
    if page.title == pages["learn"].title:
        bookmarks.save(bookmarks.LATEST)
    return page


def link(name: str, label: str | None = None, **query: str) -> None:
    title, icon = PAGES[name]
    page = st.session_state["pages"][name]
    if name == "learn":
        query = bookmarks.address(query.get("lesson", bookmarks.LATEST)) | query
    st.page_link(page, label=label or title, icon=f":material/{icon}:", query_params=query or None)
