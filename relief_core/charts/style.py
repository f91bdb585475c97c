"""One palette, with one meaning for each colour, readable on light and on dark."""

import html
from collections.abc import Iterable
from itertools import cycle, islice
from os.path import commonprefix
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

KEPT = "#2185C5"
PALE = "#9CCBEA"  # of the same hue
DROPPED = "#9AA0A6"
REDUNDANT = "#E69F00"
CHANCE = "#D55E00"
BAND = "rgba(33, 133, 197, 0.18)"
# For classes and methods. Symbols and dashes repeat the distinction, so colour is never alone.
_SERIES = ["#009E73", "#CC79A7", "#7B68EE", "#B8A100", "#56B4E9", "#A0522D", "#6B8E9B", "#E0607E"]
_SYMBOLS = ["circle", "diamond", "square", "triangle-up", "cross", "x", "star"]
_DASHES = ["solid", "dash", "dot", "dashdot"]
# Opaque and light, so that dark numbers can be read in every cell.
SEQUENTIAL = [[0, "#E9F1F7"], [1, "#4FA3DA"]]
DIVERGING = [[0, "#C47A50"], [0.5, "#EDEEF0"], [1, "#8D7CF2"]]

_ALWAYS_DRAWN = 25  # points of each class, and at each end of an axis
MOST_POINTS = 2500  # more are thinned out, to keep the browser quick
_LONGEST_LABEL = 28  # characters
_TOOLBAR = 30  # pixels at the top, which stay free for it


def text(value: object) -> str:
    """Plotly reads HTML, and a user's name is none."""
    return html.escape(str(value), quote=False)


def texts(values: Iterable[object]) -> list[str]:
    return [text(value) for value in values]


def short(value: object) -> str:
    """Long names often differ only at their end, so the middle goes."""
    whole = str(value)
    half = _LONGEST_LABEL // 2
    return text(whole if len(whole) <= _LONGEST_LABEL else f"{whole[: half - 1]}…{whole[-half:]}")


def _beginning(name: str) -> str:
    return name if len(name) <= _LONGEST_LABEL else f"{name[: _LONGEST_LABEL - 1]}…"


def colour(place: int) -> str:
    return _SERIES[place % len(_SERIES)]


def colours(count: int) -> list[str]:
    return list(islice(cycle(_SERIES), count))


def marker(place: int, size: int = 8) -> dict[str, Any]:
    return {
        "color": colour(place),
        "symbol": _SYMBOLS[place % len(_SYMBOLS)],
        "size": size,
        "opacity": 0.85,
    }


def line(place: int) -> dict[str, Any]:
    return {"color": colour(place), "dash": _DASHES[place % len(_DASHES)], "width": 2}


def figure(x_title: str, y_title: str, height: int = 380, **layout: Any) -> go.Figure:
    blank = go.Figure(
        layout={
            "margin": {"l": 10, "r": 10, "t": _TOOLBAR, "b": 10},
            "xaxis": {"title": {"text": x_title}, "automargin": True},
            "yaxis": {"title": {"text": y_title}, "automargin": True},
            "legend": {"orientation": "h", "x": 0, "yref": "container", "yanchor": "top"},
            "hovermode": "closest",
        }
    )
    return at_height(blank, height, **layout)


def at_height(chart: go.Figure, height: int, **layout: Any) -> go.Figure:
    """The legend's place is a share of the height, so it must follow to stay under the toolbar."""
    return chart.update_layout(height=height, legend_y=1 - _TOOLBAR / height, **layout)


def named_ticks(names: Iterable[object]) -> dict[str, Any]:
    """An axis of positions 0, 1, 2 that shows names, so that “2020” is no number."""
    whole = [str(name) for name in names]
    shared = len(commonprefix(whole))  # noqa: RUF071
    ways = (  # to shorten them; the first that keeps them apart is taken
        lambda name: text(_beginning(name)),
        short,
        lambda name: text("…" + _beginning(name[shared:])),
    )
    tried = ([shortened(name) for name in whole] for shortened in ways)
    labels = next((each for each in tried if len(set(each)) == len(set(whole))), texts(whole))
    return {
        "tickvals": list(range(len(labels))),
        "ticktext": labels,
        "ticklabeloverflow": "allow",  # or a long last name is dropped
        "showgrid": False,
        "zeroline": False,
    }


def count_axis(largest: int) -> dict[str, Any]:
    """For counts and ranks: logarithmic when there are many."""
    if largest <= 30:
        return {"dtick": 1 if largest <= 15 else 5}
    ticks = [m * 10**p for p in range(7) for m in ((1, 2, 5) if largest < 3000 else (1,))]
    return {"type": "log", "tickvals": ticks, "tickformat": ",d"}


def thinned(count: int, first: int = 0) -> np.ndarray:
    """The positions to draw of sorted points: all of the first, and an even sample of the rest."""
    first = min(first, count)
    rest = np.linspace(first, count - 1, min(count - first, MOST_POINTS - first)).astype(int)
    return np.concatenate([np.arange(first), rest])


def scattered(points: np.ndarray, classes: np.ndarray | None = None) -> np.ndarray:
    """The rows to draw of a cloud: its extremes, some of every class, and a draw of the rest."""
    if len(points) <= MOST_POINTS:
        return np.arange(len(points))
    priorities = pd.Series(np.random.default_rng(0).random(len(points)))
    if classes is not None:
        priorities -= priorities.groupby(classes).rank() <= _ALWAYS_DRAWN
    for rising in (True, False):
        ranks = pd.DataFrame(points).rank(method="first", ascending=rising)
        priorities -= 2 * (ranks <= _ALWAYS_DRAWN).any(axis=1)
    return np.sort(np.argsort(priorities.to_numpy())[:MOST_POINTS])
