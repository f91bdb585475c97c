"""Bars, lines, heatmaps and scatter plots of named things."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from relief_core.charts import style
from relief_core.samples.targets import Target

_MANY_ROWS = 20
_MOST_ANNOTATED = 400  # cells of a heatmap; more leave no room for their numbers
_PAST_CLASSES = 2  # other series leave the first colours to the classes beside them


def bars(
    values: pd.Series, value_title: str, name_title: str = "", colours: Any = style.KEPT
) -> go.Figure:
    """Horizontal, with the first on top."""
    height = max(170, 90 + style.rows_height(values.index))
    figure = style.figure(value_title, name_title, height, showlegend=False)
    figure.add_bar(
        x=values.to_numpy(float),
        y=np.arange(len(values)),
        orientation="h",
        marker_color=colours,
        showlegend=False,
        unselected={"marker": {"opacity": 0.6}},
        hovertext=style.texts(values.index),
        hovertemplate="%{hovertext}: %{x:.4~g}<extra></extra>",
    )
    return figure.update_yaxes(style.named_ticks(values.index), range=[len(values) - 0.4, -0.6])


def grouped_bars(
    table: pd.DataFrame, value_title: str, name_title: str = "Feature", of_classes: bool = False
) -> go.Figure:
    """A group for each row, and a bar for each column. Too many to tell apart become a grid."""
    if table.shape[1] > len(style.HATCHINGS):
        grid = heatmap(table.T, name_title, "", 0 if table.max(axis=None) > 10 else 2)
        return grid.update_traces(
            showscale=True, colorbar_title={"text": value_title, "side": "right"}
        )
    height = 340 + style.legend_height(table.columns)
    figure = style.figure(name_title, value_title, height, showlegend=True)
    first_colour = 0 if of_classes else _PAST_CLASSES
    for place, (name, column) in enumerate(table.items()):
        figure.add_bar(
            x=np.arange(len(table)),
            y=column.to_numpy(float),
            name=style.wrapped(name),
            marker_color=style.colour(first_colour + place),
            marker_pattern=style.hatching(style.HATCHINGS[place]),
            hovertext=style.texts(table.index),
            hovertemplate="%{hovertext}: %{y:.3f}",
        )
    return style.names_below(figure, table.index)


def lines(table: pd.DataFrame, x_title: str, y_title: str, named: bool = False) -> go.Figure:
    """A line for each column. With `named`, the index holds names and not numbers."""
    figure = style.figure(x_title, y_title, showlegend=table.shape[1] > 1)
    x = np.arange(len(table)) if named else table.index.to_numpy(float)
    for place, (name, column) in enumerate(table.items()):
        shade = {"color": style.colour(place + _PAST_CLASSES)}
        figure.add_scatter(
            x=x,
            y=column.to_numpy(float),
            name=style.wrapped(name),
            mode="lines+markers",
            line=style.line(place) | shade,
            marker=style.marker(place, 6 if len(table) < 40 else 2) | shade,
            hovertemplate="%{x}: %{y:.3~f}",
        )
    return style.names_below(figure, table.index) if named else figure


def heatmap(
    table: pd.DataFrame, x_title: str, y_title: str, digits: int = 2, signed: bool = False
) -> go.Figure:
    """`signed` is for correlations, from -1 to 1."""
    rows_height = style.rows_height(table.index, 32 if len(table) <= _MANY_ROWS else 0)
    figure = style.figure(x_title, y_title, max(260, 120 + rows_height))
    rows = style.texts(table.index)
    columns = style.texts(table.columns)
    annotated = table.size <= _MOST_ANNOTATED
    figure.add_heatmap(
        z=table.to_numpy(float),
        xgap=1,
        ygap=1,
        showscale=not annotated,
        hoverongaps=False,
        text=[[f"{row} · {column}" for column in columns] for row in rows],
        hovertemplate=f"%{{text}}: %{{z:.{digits}f}}<extra></extra>",
        texttemplate=f"%{{z:.{digits}f}}" if annotated else None,
        textfont_color="#111111",
        **(
            {"colorscale": style.DIVERGING, "zmin": -1, "zmax": 1}
            if signed
            else {"colorscale": style.SEQUENTIAL}
        ),
    )
    # So many names would collide on a narrow page. In a square table they repeat the rows'.
    if len(table) > _MANY_ROWS and table.columns.equals(table.index):
        figure.update_xaxes(showticklabels=False, showgrid=False, zeroline=False)
    else:
        style.names_below(figure, table.columns)
    return figure.update_yaxes(style.named_ticks(table.index), autorange="reversed")


def by_target(
    points: np.ndarray, target: Target, titles: Sequence[str], names: Sequence[object] | None = None
) -> go.Figure:
    """Samples in a plane, marked by their target. A click reports the row, as custom data."""
    figure = style.figure(
        style.wrapped(titles[0], 50),
        style.wrapped(titles[1]),
        380 + max(0, style.legend_height(target.labels)),
        showlegend=not target.is_quantity,
    )
    shown = style.scattered(points, target.strata)
    hover = np.array(
        style.texts(shown + 1 if names is None else np.asarray(names, object)[shown]), object
    )

    def add(rows: np.ndarray, **look: Any) -> None:
        figure.add_scatter(
            x=points[shown[rows], 0],
            y=points[shown[rows], 1],
            mode="markers",
            hovertext=hover[rows],
            customdata=shown[rows].tolist(),
            hovertemplate="%{hovertext}: %{x:.3~g}, %{y:.3~g}<extra></extra>",
            unselected={"marker": {"opacity": 0.85}},
            **look,
        )

    if target.is_quantity:
        shades = {
            "color": target.matrix[:, 0][shown],
            "colorscale": "Viridis",
            "colorbar": {"title": {"text": target.amount, "side": "right"}},
        }
        add(np.arange(len(shown)), marker=shades)
        return figure
    for place, (name, members) in enumerate(zip(target.labels, target.matrix.T, strict=True)):
        add(np.flatnonzero(members[shown]), name=style.wrapped(name), marker=style.marker(place))
    if not target.has_classes:
        add(
            np.flatnonzero(~target.matrix[shown].any(axis=1)),
            name="no label",
            marker={"color": style.DROPPED},
        )
    return figure


def histogram(
    values: np.ndarray,
    x_title: str,
    y_title: str,
    colour: str = style.KEPT,
    limits: tuple[float, float] | None = None,
) -> go.Figure:
    counts, edges = np.histogram(values, bins=30, range=limits)
    figure = style.figure(x_title, y_title, height=300, showlegend=False)
    return figure.add_bar(
        x=(edges[1:] + edges[:-1]) / 2,
        y=counts,
        width=np.diff(edges),
        marker_color=colour,
        showlegend=False,
    )


def add_level(
    figure: go.Figure, value: float, label: str, colour: str = style.CHANCE, upright: bool = False
) -> go.Figure:
    """A dashed line across the chart, named in the legend so that labels never collide."""
    along, across = ("y", "x") if upright else ("x", "y")
    ends = {
        f"{along}ref": "paper",
        f"{along}0": 0,
        f"{along}1": 1,
        f"{across}0": value,
        f"{across}1": value,
    }
    dashed = {"color": colour, "dash": "dash", "width": 2}
    figure.add_shape(type="line", line=dashed, opacity=1, name=label, showlegend=True, **ends)
    return figure.update_layout(showlegend=True)
