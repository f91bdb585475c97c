"""Charts of the features that act together."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from relief_core.charts import basic, levels, style
from relief_core.prediction.thresholds import positive_class
from relief_core.project.analysis import Analysis


def network(pairs: pd.DataFrame) -> go.Figure:
    """The features stand on a circle. A click on a link reports its row, as custom data."""
    names = pd.Index(pd.unique(pairs[["first", "second"]].to_numpy().ravel()))
    places = np.exp(2j * np.pi * np.arange(len(names)) / len(names))
    ends = np.column_stack([places[names.get_indexer(pairs[end])] for end in ("first", "second")])
    figure = style.figure("", "", 380, showlegend=False)
    for own, adds in zip(ends, pairs["adds"] / pairs["adds"].max(), strict=True):
        look = {"color": style.DROPPED, "width": 1 + 5 * adds}
        figure.add_scatter(x=own.real, y=own.imag, mode="lines", line=look, hoverinfo="skip")
    middles = ends @ [0.6, 0.4]  # off centre, where links that cross do not meet
    figure.add_scatter(
        x=middles.real,
        y=middles.imag,
        mode="markers",
        marker={"color": style.DROPPED, "size": 13, "symbol": "diamond"},
        customdata=list(range(len(pairs))),
        hovertext=style.texts(pairs["first"] + " with " + pairs["second"]),
        hoverinfo="text",
    )
    figure.add_scatter(
        x=places.real,
        y=places.imag,
        mode="markers+text",
        text=[style.wrapped(name, 20) for name in names],
        cliponaxis=False,
        textposition=np.where(places.imag < -0.01, "bottom center", "top center"),
        marker={"color": style.KEPT, "size": 14},
        hoverinfo="skip",
    )
    hidden = {"visible": False, "range": [-1.35, 1.35]}
    return figure.update_xaxes(hidden).update_yaxes(hidden)


def outcome(analysis: Analysis, first: str, second: str) -> go.Figure:
    """Two measurements are drawn as points, and anything else as a grid of shares and counts."""
    columns = analysis.data.X[[first, second]]
    target = analysis.samples.target
    if not any(levels.has_levels(column) for _, column in columns.items()):
        return basic.by_target(
            columns.to_numpy(), target, [first, second], analysis.data.ids.tolist()
        )
    across = levels.of(columns.iloc[:, 0])
    down = levels.of(columns.iloc[:, 1])
    shown = positive_class(target, analysis.settings.panel.positive)
    cells = pd.DataFrame(target.matrix).groupby([down, across], observed=False)
    if shown is None:  # the class, or the label, whose share differs most between the cells
        shown = int(cells.mean().var().fillna(0).argmax())
    means = cells[shown].mean().unstack()
    sizes = cells.size().unstack()
    title = (
        f"{target.amount}, mean"
        if target.is_quantity
        else f"Share of {style.wrapped(target.labels[shown])}"
    )
    figure = basic.heatmap(means, style.wrapped(first), style.wrapped(second))
    texts = means.map(("{:.3g}" if target.is_quantity else "{:.0%}").format).where(sizes > 0, "")
    figure.update_traces(
        text=(texts + "<br>n = " + sizes.astype(str)).to_numpy(),
        texttemplate="%{text}",
        hovertemplate="%{text}<extra></extra>",
        showscale=True,
        colorbar={"title": {"text": title, "side": "right"}, "thickness": 12},
    )
    return style.at_height(figure, max(380, figure.layout.height + 80))
