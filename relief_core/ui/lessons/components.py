"""The parts of the lessons that run in the browser. Their scripts and styles are in `web/`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import streamlit as st

from relief_core.charts import style
from relief_core.lessons import points
from relief_core.ui import bookmarks
from relief_core.ui.components import component

_KS = ["1", "2", "3", "4", "5"]
# Misses raise a weight and hits lower it, as in the lessons' other pictures.
_PALETTE = {
    "A": style.colour(0),
    "B": style.colour(1),
    "x": style.colour(2),
    "y": style.colour(3),
    "hits": style.CHANCE,
    "misses": style.KEPT,
    "query": style.REDUNDANT,
}


_WEB = Path(__file__).parent / "web"
_tabs = component(_WEB, "tabs", "tabs.css")
_player = component(_WEB, "player", "board.js", "board.css")
_editor = component(_WEB, "editor", "board.js", "board.css")


def tabs(label: str, options: Sequence[str], key: str, within: Sequence[str] = ()) -> str:
    """A choice that the browser's Back undoes, which a bound widget's is not.

    Each option is a link to the address at which it was left. On a first visit it keeps only the
    parameters named in `within`.
    """
    chosen = _in_address(key, options)
    bookmarks.save(chosen)
    kept = {name: st.query_params[name] for name in within if name in st.query_params}
    addresses = [bookmarks.address(option) | kept | {key: option} for option in options]
    # `chosen` is sent so that the links hear of a change that a link elsewhere has made.
    data = {
        "label": label,
        "options": options,
        "chosen": chosen,
        "key": key,
        "addresses": addresses,
    }
    _tabs(key=f"{key} tabs", data=data)
    return chosen


def chosen_k() -> int:
    """The number of neighbours that the player and the editor have put into the address."""
    return int(_in_address("near", _KS))


def player(scene: dict[str, Any]) -> None:
    """Step or play through a scene's queries, without waiting for the server."""
    _player(key="player", data=_for_board(scene))


def editor(scene: dict[str, Any], link: str) -> None:
    """Edit a scene's points. Edits come back as `points` in the address, which `link` is from."""
    starts = {name: [point._asdict() for point in start] for name, start in points.STARTS.items()}
    more = {"link": link, "starts": starts, "most": points.MOST_POINTS}
    _editor(key="editor", data=_for_board(scene) | more)


def _for_board(scene: dict[str, Any]) -> dict[str, Any]:
    return scene | {"palette": _PALETTE, "ks": _KS, "k": chosen_k()}


def _in_address(key: str, options: Sequence[str]) -> str:
    asked = st.query_params.get(key, "")
    return asked if asked in options else options[0]
