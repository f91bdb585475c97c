"""Kaplan-Meier curves, with the numbers at risk beneath them."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from relief_core.charts import style
from relief_core.evidence.survival import kaplan_meier
from relief_core.samples.targets.survival import Survival

# Heights in pixels: a row of the numbers at risk, the curves, and the axis between them.
_ROW_HEIGHT = 20
_PLOT_HEIGHT = 250
_AXIS_HEIGHT = 62


def curves(target: Survival, parts: pd.Categorical, title: str = "") -> go.Figure:
    names = [name for name in parts.categories if (parts == name).any()]
    table = _ROW_HEIGHT * len(names)
    figure = style.figure(
        "Time", "Free of the event", _PLOT_HEIGHT + _AXIS_HEIGHT + table + 70, showlegend=True
    )
    whole = _PLOT_HEIGHT + _AXIS_HEIGHT + table
    step = float(f"{target.times.max() / 5:.1g}") or 1
    ticks = np.arange(0, target.times.max() + step / 1e6, step)
    for place, name in enumerate(names):
        own = target.take(np.flatnonzero(parts == name))
        colour = style.colour(place)
        curve = kaplan_meier(own)
        curve = curve.iloc[style.thinned(len(curve))]
        figure.add_scatter(
            x=curve.index.to_numpy(),
            y=curve.to_numpy(),
            name=style.short(name),
            mode="lines",
            line={"shape": "hv", "color": colour},
            hovertemplate="%{x:.4~g}: %{y:.0%}<extra></extra>",
        )
        figure.add_scatter(
            x=ticks,
            y=np.full(len(ticks), -place),
            yaxis="y2",
            mode="text",
            text=[f"{(own.times >= tick).sum():,}" for tick in ticks],
            textfont={"color": colour},
            showlegend=False,
            hoverinfo="skip",
            cliponaxis=False,
        )
    at_risk = {
        "title": {"text": "At risk"},
        "showticklabels": False,
        "showgrid": False,
        "zeroline": False,
    }
    return figure.update_layout(
        legend_title_text=style.short(title) if title else None,
        xaxis={"tickvals": ticks, "anchor": "y", "range": [-step / 5, target.times.max() * 1.02]},
        yaxis={"domain": [1 - _PLOT_HEIGHT / whole, 1], "range": [0, 1.03], "tickformat": ".0%"},
        yaxis2=at_risk | {"domain": [0, table / whole], "range": [0.5 - len(names), 0.5]},
    )
