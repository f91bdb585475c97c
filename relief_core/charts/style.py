"""One palette, with one meaning for each colour, readable on light and on dark."""

import html
import math
import re
from collections.abc import Iterable
from itertools import pairwise
from typing import Any
from unicodedata import east_asian_width

import numpy as np
import pandas as pd
import plotly.graph_objects as go

KEPT = "#2185C5"
PALE = "#9CCBEA"  # of the same hue
DROPPED = "#9AA0A6"
REDUNDANT = "#E69F00"
CHANCE = "#D55E00"
BAND = "rgba(33, 133, 197, 0.18)"
# For up to 20 classes or methods. In grey print, symbols, dashes and hatching tell them apart.
_SERIES = [
    *("#009E73", "#CC79A7", "#7B68EE", "#B8A100", "#56B4E9", "#A0522D", "#6B8E9B", "#E0607E"),
    *("#7CB518", "#B23AEE", "#F08A4B", "#3A5FCD", "#20C5B5", "#C62F2F", "#857A3A", "#B79CED"),
    *("#2E7D32", "#D6279B", "#C9A27E", "#8A5A83"),
]
_SHAPES = ["circle", "diamond", "square", "triangle-up", "cross", "x", "star", "triangle-down"]
_SHAPES += ["hourglass", "bowtie"]
_SYMBOLS = [*_SHAPES, *(f"{shape}-open" for shape in _SHAPES)]
_DASHES = [
    "solid",
    "dash",
    "dot",
    "dashdot",
    "longdash",
    "longdashdot",
    "2px,7px",
    "9px,2px,2px,2px,2px,2px",
]
HATCHINGS = ["", "/", ".", "x", "-", "\\"]
# Opaque and light, so that dark numbers can be read in every cell.
SEQUENTIAL = [[0, "#E9F1F7"], [1, "#4FA3DA"]]
DIVERGING = [[0, "#C47A50"], [0.5, "#EDEEF0"], [1, "#8D7CF2"]]

_ALWAYS_DRAWN = 25  # points of each class, and at each end of an axis
MOST_POINTS = 2500  # more are thinned out, to keep the browser quick
# Text is measured in columns, of which a Chinese character takes two.
_LINE = 36  # columns, after which a name goes on in a new line
_LONGEST_LINE = 60  # for names that would otherwise take more than three lines
_NARROW_CHART = 60  # columns that fit across a chart in a journal
_COLUMN_WIDTH = 7  # pixels
LINE_HEIGHT = 18  # pixels
_WORD = re.compile(r"[!-~]+?(?:[ ;_/-]|(?![!-~]))|.", re.DOTALL)  # with the mark that ends it
_TOOLBAR = 30  # pixels at the top, which stay free for it


def text(value: object) -> str:
    """Plotly reads HTML, and a user's name is none."""
    return html.escape(str(value), quote=False)


def texts(values: Iterable[object]) -> list[str]:
    return [text(value) for value in values]


def wrapped(value: object, width: int = _LINE) -> str:
    """A name is never cut. It goes on in further lines, and the chart makes room for them."""
    return "<br>".join(texts(_lines(str(value), width)))


def _columns(name: str) -> int:
    return sum(2 if east_asian_width(each) in "WF" else 1 for each in name)


def _lines(name: str, width: int) -> list[str]:
    lines = [""]
    for word in _WORD.findall(name):
        for part in word if len(word) > width else [word]:
            if _columns(lines[-1] + part.rstrip()) > width:
                lines.append("")
            lines[-1] += part
    return [line.strip() for line in lines]


def _tick_lines(names: Iterable[object]) -> list[list[str]]:
    whole = [str(name) for name in names]
    longest = max(map(_columns, whole), default=0)
    width = min(max(_LINE, longest * 2 // 5), _LONGEST_LINE)
    return [_lines(name, width) for name in whole]


def rows_height(names: Iterable[object], least: int = 22) -> int:
    """The pixels that a row for each name takes, so that no two names touch."""
    counts = [len(lines) for lines in _tick_lines(names)]
    n_lines = max(map(sum, pairwise(counts)), default=2 * sum(counts)) / 2
    return len(counts) * max(least, round((LINE_HEIGHT + 4) * n_lines))


def _text_block(names: Iterable[object]) -> tuple[int, int, int]:
    """Return the number of names, the columns of the widest line, and the most lines of a name."""
    labels = _tick_lines(names)
    widest = max((_columns(line) for lines in labels for line in lines), default=0)
    return len(labels), widest, max(map(len, labels), default=1)


def names_below(chart: go.Figure, names: Iterable[object], **axis: Any) -> go.Figure:
    """Name the places 0, 1, 2 of the x axis, and add the height that the names need."""
    names = list(names)
    count, widest, n_lines = _text_block(names)
    is_crowded = count * (widest + 1) > _NARROW_CHART
    room = _COLUMN_WIDTH * widest if is_crowded else LINE_HEIGHT * n_lines
    chart.update_xaxes(named_ticks(names) | axis, autotickangles=[0, -45, -90])
    return at_height(chart, chart.layout.height + max(0, room - LINE_HEIGHT))


def legend_height(names: Iterable[object]) -> int:
    """The pixels that a legend of these names takes beyond its first row."""
    count, widest, n_lines = _text_block(names)
    abreast = max(1, (_NARROW_CHART + 20) // (widest + 7))  # a symbol and a gap go with each
    return LINE_HEIGHT * (math.ceil(count / abreast) * n_lines - 1)


def colour(place: int) -> str:
    return _SERIES[place % len(_SERIES)]


def colours(count: int) -> list[str]:
    return [colour(place) for place in range(count)]


def marker(place: int, size: int = 8) -> dict[str, Any]:
    return {
        "color": colour(place),
        "symbol": _SYMBOLS[place % len(_SYMBOLS)],
        "size": size,
        "opacity": 0.85,
    }


def line(place: int) -> dict[str, Any]:
    return {"color": colour(place), "dash": _DASHES[place % len(_DASHES)], "width": 2}


def hatching(shape: str | list[str]) -> dict[str, Any]:
    return {"shape": shape, "fillmode": "overlay", "fgopacity": 0.7, "size": 6, "solidity": 0.2}


def figure(x_title: str, y_title: str, height: int = 380, **layout: Any) -> go.Figure:
    # Without a standoff, Plotly puts a title in among long names.
    blank = go.Figure(
        layout={
            "margin": {"l": 10, "r": 10, "t": _TOOLBAR, "b": 10},
            "xaxis": {"title": {"text": x_title, "standoff": 10}, "automargin": True},
            "yaxis": {"title": {"text": y_title, "standoff": 10}, "automargin": True},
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
    labels = ["<br>".join(texts(lines)) for lines in _tick_lines(names)]
    return {
        "tickvals": list(range(len(labels))),
        "ticktext": labels,
        "ticklabeloverflow": "allow",  # or a long last name is dropped
        "ticklabelstandoff": 4,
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


def scattered(
    points: np.ndarray, classes: np.ndarray | None = None, most: int = MOST_POINTS
) -> np.ndarray:
    """The rows to draw of a cloud: its extremes, some of every class, and a draw of the rest."""
    if len(points) <= most:
        return np.arange(len(points))
    priorities = pd.Series(np.random.default_rng(0).random(len(points)))
    if classes is not None:
        priorities -= priorities.groupby(classes).rank() <= _ALWAYS_DRAWN
    for rising in (True, False):
        ranks = pd.DataFrame(points).rank(method="first", ascending=rising)
        priorities -= 2 * (ranks <= _ALWAYS_DRAWN).any(axis=1)
    return np.sort(np.argsort(priorities.to_numpy())[:most])
