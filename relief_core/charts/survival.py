"""Kaplan-Meier curves, with the numbers at risk beneath them."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from relief_core.charts import style
from relief_core.evidence.survival import kaplan_meier
from relief_core.samples.targets.survival import Survival

# Heights in pixels: the curves, the axis between them and the numbers at risk, and the margins.
_PLOT_HEIGHT = 250
_AXIS_HEIGHT = 62
_MARGINS = 70
_MOST_MARKS = 150  # of censoring on one curve, which more would hide


def curves(target: Survival, parts: pd.Categorical, title: str = "") -> go.Figure:
    names = [name for name in parts.categories if (parts == name).any()]
    table = style.rows_height(names)
    whole = _PLOT_HEIGHT + _AXIS_HEIGHT + table
    height = whole + _MARGINS + style.legend_height([title, *names])
    time = style.wrapped(target.time_name, 50)
    figure = style.figure(time, "Free of the event", height, showlegend=True)
    step = float(f"{target.times.max() / 5:.1g}") or 1
    ticks = np.arange(0, target.times.max() + step / 1e6, step)
    for place, name in enumerate(names):
        own = target.take(np.flatnonzero(parts == name))
        colour = style.colour(place)
        curve = kaplan_meier(own)
        censored = np.unique(own.times[~own.events])
        censored = censored[:: len(censored) // _MOST_MARKS + 1]
        figure.add_scatter(
            x=censored,
            y=curve.to_numpy()[curve.index.searchsorted(censored, "right") - 1],
            name="censored",
            mode="markers",
            marker={"symbol": "line-ns-open", "size": 7, "color": colour},
            showlegend=place == 0,
            legendrank=2000,
            hoverinfo="skip",
        )
        curve = curve.iloc[style.thinned(len(curve))]
        figure.add_scatter(
            x=curve.index.to_numpy(),
            y=curve.to_numpy(),
            name=style.wrapped(name),
            mode="lines",
            line=style.line(place) | {"shape": "hv"},
            hovertemplate="%{x:.4~g}: %{y:.0%}<extra></extra>",
        )
        figure.add_scatter(
            x=ticks,
            y=np.full(len(ticks), place),
            yaxis="y2",
            mode="text",
            text=[f"{(own.times >= tick).sum():,}" for tick in ticks],
            textfont={"color": colour},
            showlegend=False,
            hoverinfo="skip",
            cliponaxis=False,
        )
    at_risk = style.named_ticks(names) | {"automargin": True, "ticklabelstandoff": 8}
    above_table = {"xref": "paper", "x": 0, "xanchor": "right", "yref": "paper", "y": table / whole}
    figure.add_annotation(text="<b>At risk</b>", showarrow=False, yanchor="bottom", **above_table)
    return figure.update_layout(
        legend_title={"text": style.wrapped(title), "side": "top"},
        xaxis={"tickvals": ticks, "anchor": "y", "range": [-step / 5, target.times.max() * 1.02]},
        yaxis={"domain": [1 - _PLOT_HEIGHT / whole, 1], "range": [0, 1.03], "tickformat": ".0%"},
        yaxis2=at_risk | {"domain": [0, table / whole], "range": [len(names) - 0.5, -0.5]},
    )
