"""A query with its neighbours, drawn in the plane of two features."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go

from relief_core.charts import basic, style
from relief_core.lessons.steps import Step
from relief_core.samples.samples import Samples

_MOST_PROJECTED = 12  # neighbours; with more, their projections would hide the points
_MOST_LINES = 300  # to hits, and as many to misses


def toy_plane(
    samples: Samples, features: Sequence[int] = (0, 1), ids: Sequence[object] | None = None
) -> go.Figure:
    columns = np.array(features)
    figure = basic.by_target(
        samples.columns(columns), samples.target, samples.names[columns].tolist(), ids
    )
    for update_axis, feature in zip(
        (figure.update_xaxes, figure.update_yaxes), features, strict=True
    ):
        if feature in samples.encoding.levels and samples.nominal[feature]:
            update_axis(style.named_ticks(samples.encoding.levels[feature]))
    return figure


def neighbourhood(
    samples: Samples,
    step: Step,
    features: Sequence[int] = (0, 1),
    ids: Sequence[object] | None = None,
) -> go.Figure:
    """Lines to the hits and misses and, when they are few, their shadows along each axis."""
    figure = toy_plane(samples, features, ids)
    points = samples.columns(np.array(features))
    own = points[step.query]
    low = np.fmin.reduce(points)
    extent = np.fmax.reduce(points) - low
    # Misses raise a weight and hits lower it.
    for name, colour, chosen in (
        ("hits", style.CHANCE, step.is_hit),
        ("misses", style.KEPT, ~step.is_hit),
    ):
        places = np.flatnonzero(chosen)[:_MOST_LINES]
        ends = points[step.neighbours[places]]
        segments = [(own, end) for end in ends]
        if len(step.neighbours) <= _MOST_PROJECTED:
            for place, end in zip(places, ends, strict=True):
                x, y = low - extent * (0.05 + 0.022 * place)
                segments += [([own[0], y], [end[0], y]), ([x, own[1]], [x, end[1]])]
        path = np.array([[*segment, [np.nan, np.nan]] for segment in segments]).reshape(-1, 2)
        width = 2.5 if len(step.neighbours) <= _MOST_PROJECTED else 0.8
        figure.add_scatter(
            x=path[:, 0],
            y=path[:, 1],
            mode="lines",
            name=name,
            hoverinfo="skip",
            zorder=-1,
            line={"color": colour, "width": width},
        )
    ring = {"symbol": "circle-open", "size": 20, "color": style.REDUNDANT, "line": {"width": 3}}
    figure.add_scatter(
        x=own[:1], y=own[1:], mode="markers", marker=ring, name="query", hoverinfo="skip"
    )
    return style.at_height(figure, 440)
