"""Charts of validation, stability and comparisons."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from relief_core.charts import basic, style, survival
from relief_core.evidence.agreement import Agreement
from relief_core.evidence.held_out import HeldOut
from relief_core.evidence.projection import Projection
from relief_core.evidence.survival import risk_groups
from relief_core.evidence.validation import Validation
from relief_core.prediction.measures import fold_mean
from relief_core.runtime.wording import percent
from relief_core.samples.targets import Target
from relief_core.samples.targets.survival import Survival

FOUND_BY = {"both": "both", "relief": "Relief only", "information": "MI only", "neither": "neither"}


def score_line(
    x: np.ndarray, scores: pd.DataFrame, x_title: str, y_title: str, name: str
) -> go.Figure:
    """`scores` has score, low and high."""
    figure = style.figure(x_title, y_title, height=400, showlegend=True)
    figure.add_scatter(
        x=[*x, *x[::-1]],
        y=[*scores["high"], *scores["low"][::-1]],
        fill="toself",
        mode="none",
        fillcolor=style.BAND,
        name="95% interval",
        hoverinfo="skip",
    )
    return figure.add_scatter(
        x=x,
        y=scores["score"].to_numpy(),
        name=name,
        mode="lines+markers",
        line={"color": style.KEPT},
        hovertemplate="%{x}: %{y:.3f}<extra></extra>",
        unselected={"marker": {"opacity": 1}},
    )


def validation_curve(
    result: Validation, n_kept: int, reference: np.ndarray | None, by: str
) -> go.Figure:
    """`reference` holds each fold's score of a linear model of all features."""
    curve = result.curve
    counts = result.curve["n_features"].to_numpy()
    figure = score_line(counts, curve, "Number of features", result.measure.label, f"best by {by}")
    figure.add_scatter(
        x=counts,
        y=curve["random"],
        name="random features",
        mode="lines",
        line={"color": style.DROPPED},
    )
    basic.add_level(figure, result.all_features, "all features", style.colour(0))
    if reference is not None:
        basic.add_level(figure, float(fold_mean(reference)), "all features, ridge", style.colour(1))
    basic.add_level(figure, result.baseline, result.held_out.target.baseline)
    if (curve["low"] > result.baseline).any():  # a curve of noise has no plateau
        basic.add_level(figure, result.plateau, "plateau starts", style.DROPPED, upright=True)
    if 0 < n_kept <= counts[-1]:
        # The list need not be the first in that order, so its score can lie off the curve.
        figure.add_scatter(
            x=[n_kept],
            y=[result.score],
            name=f"your list of {n_kept:,}",
            mode="markers",
            marker={"symbol": "star", "size": 15, "color": style.colour(2)},
            hovertemplate="%{x}: %{y:.3f}<extra></extra>",
        )
    return figure.update_xaxes(style.count_axis(counts[-1]))


def predictions(held_out: HeldOut) -> go.Figure:
    target = held_out.target
    if isinstance(target, Survival):
        return survival.curves(target, risk_groups(held_out))
    if target.has_classes:
        counts = pd.DataFrame(held_out.confusion.to_numpy(), target.labels, target.labels)
        return basic.heatmap(counts, "Predicted class", "True class", digits=0)
    if not target.is_quantity:
        return basic.bars(held_out.by_class["f1"], "F1", "Label")
    shown = style.scattered(np.column_stack([target.matrix[:, 0], held_out.predicted]))
    ends = [target.matrix[:, 0].min(), target.matrix[:, 0].max()]
    figure = style.figure("True value", "Predicted value", height=340, showlegend=False)
    dots = {"color": style.KEPT, "opacity": 0.5, "size": 5}
    figure.add_scatter(
        x=target.matrix[:, 0][shown], y=held_out.predicted[shown, 0], mode="markers", marker=dots
    )
    return figure.add_scatter(
        x=ends, y=ends, mode="lines", line={"color": style.DROPPED, "dash": "dash"}
    )


def survivor_curve(counts: pd.Series, threshold: float | None) -> go.Figure:
    figure = basic.lines(counts.to_frame("survivors"), "Correlation threshold", "Features kept")
    style.at_height(figure, 320).update_traces(line_color=style.KEPT, marker_color=style.KEPT)
    figure.update_yaxes(rangemode="tozero")
    if threshold is not None:
        basic.add_level(figure, threshold, "yours", style.DROPPED, upright=True)
    return figure


def against_information(agreement: Agreement, count: int) -> go.Figure:
    figure = style.figure("Mutual information (nats)", "Relief weight", height=420, showlegend=True)
    found_by = agreement.found_by(count)
    markers = [
        {"color": style.KEPT, "size": 9},
        style.marker(0, 9),
        style.marker(1, 9),
        {"color": style.DROPPED, "size": 4 if len(found_by) > 200 else 7, "opacity": 0.6},
    ]
    for (kind, name), marker in reversed(list(zip(FOUND_BY.items(), markers, strict=True))):
        part = agreement.table[found_by == kind]
        part = part.iloc[style.scattered(part[["information", "weight"]].to_numpy())]
        figure.add_scatter(
            x=part["information"],
            y=part["weight"],
            name=name,
            mode="markers",
            marker=marker,
            hovertext=style.texts(part.index),
            hovertemplate="%{hovertext}: %{x:.3f}, %{y:.4f}<extra></extra>",
        )
    return figure.update_layout(legend_traceorder="reversed")


def overlap_curve(agreement: Agreement) -> go.Figure:
    overlap = agreement.overlap().set_index("n_features").rename(columns={"chance": "by chance"})
    figure = basic.lines(overlap, "Length of the two lists", "Share in common")
    figure.update_traces(mode="lines").update_traces(line_color=style.KEPT, selector=0)
    figure.update_traces(line_color=style.CHANCE, selector=1)
    figure.update_xaxes(style.count_axis(len(overlap)))
    return figure.update_yaxes(range=[0, 1.03], tickformat=".0%")


def method_curves(curves: pd.DataFrame, measure: str) -> go.Figure:
    figure = basic.lines(curves, "Number of features", measure)
    return figure.update_xaxes(style.count_axis(curves.index[-1]))


def frequencies(table: pd.DataFrame, threshold: float) -> go.Figure:
    colours = np.where(table["stable"], style.KEPT, style.DROPPED)
    figure = basic.bars(
        table["before_pruning"], "Share of subsamples that select it", "Feature", colours
    )
    figure.update_xaxes(range=[0, 1.02], tickformat=".0%")
    basic.add_level(figure, threshold, "stable from here", style.DROPPED, upright=True)
    return figure.update_layout(showlegend=False)  # or its rows would not face those of the ranks


def rank_intervals(table: pd.DataFrame) -> go.Figure:
    figure = basic.bars(table["mean_rank"], "Rank: mean and middle 90%", "Feature")
    figure.data = []
    places = np.arange(len(table))
    gaps = np.full(len(table), np.nan)
    figure.add_scatter(
        x=np.column_stack([table["rank_low"], table["rank_high"], gaps]).ravel(),
        y=places.repeat(3),
        mode="lines",
        line={"color": style.DROPPED},
        hoverinfo="skip",
    )
    dots = {"color": np.where(table["stable"], style.KEPT, style.DROPPED), "size": 9}
    figure.add_scatter(x=table["mean_rank"], y=places, mode="markers", marker=dots, hoverinfo="x")
    return figure.update_xaxes(style.count_axis(table["rank_high"].max()))


def components(projection: Projection, target: Target, ids: pd.Series) -> go.Figure:
    titles = [
        f"Component {number} ({percent(share)})" if share > 1e-9 else ""
        for number, share in enumerate(projection.explained, 1)
    ]
    return basic.by_target(projection.points, target, titles, ids.tolist())


def sweep_scores(table: pd.DataFrame, y_title: str) -> go.Figure:
    """For one swept setting. Filled points are within the noise of the best."""
    places = np.arange(len(table))
    figure = score_line(
        places, table, style.text(table.index.name), y_title, "filled: within noise of the best"
    )
    symbols = np.where(
        table["best"], "star", np.where(table["within_noise"], "circle", "circle-open")
    )
    figure.update_traces(
        marker={"symbol": symbols, "size": np.where(table["best"], 16, 10)}, selector=1
    )
    return figure.update_xaxes(style.named_ticks(table.index))


def mark_in_force(figure: go.Figure, index: pd.Index, place: int) -> go.Figure:
    """Mark the setting in force, on a sweep's curve or in its grid."""
    if index.nlevels == 1:
        return basic.add_level(figure, place, "in force", style.KEPT, upright=True)
    row, column = divmod(place, len(index.unique(1)))
    edges = {"x0": column - 0.5, "x1": column + 0.5, "y0": row - 0.5, "y1": row + 0.5}
    frame = {"line": {"color": style.KEPT, "width": 3}, "fillcolor": "rgba(0, 0, 0, 0)"}
    return figure.add_shape(type="rect", opacity=1, **frame, **edges)


def sweep_grid(table: pd.DataFrame, column: str, digits: int) -> go.Figure:
    """For two swept settings. Scores carry a star for the best, and a dot within its noise."""

    def grid(values: pd.Series) -> pd.DataFrame:
        rows = table.index.unique(0)
        columns = table.index.unique(1)
        return pd.DataFrame(values.to_numpy().reshape(len(rows), -1), rows, columns)

    down, across = style.texts(table.index.names)
    figure = basic.heatmap(grid(table[column]), across, down, digits)
    if column == "score":
        marks = pd.Series(np.where(table["best"], " ★", np.where(table["within_noise"], " •", "")))
        cells = grid(table[column].map("{:.3f}".format).reset_index(drop=True) + marks)
        figure.update_traces(
            text=cells.to_numpy(), texttemplate="%{text}", hovertemplate="%{text}<extra></extra>"
        )
    return figure
