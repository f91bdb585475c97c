"""Charts of validation, stability and comparisons."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from relief_core.charts import basic, style, survival
from relief_core.evidence.agreement import Agreement
from relief_core.evidence.comparison import ALL_FEATURES
from relief_core.evidence.held_out import HeldOut
from relief_core.evidence.projection import Projection
from relief_core.evidence.survival import risk_groups
from relief_core.evidence.validation import Validation
from relief_core.prediction.measures import fold_mean
from relief_core.runtime.wording import percent
from relief_core.samples.targets import Target
from relief_core.samples.targets.survival import Survival

FOUND_BY = {"both": "both", "relief": "Relief only", "information": "MI only", "neither": "neither"}


def score_line(curve: pd.DataFrame, x_title: str, y_title: str, name: str) -> go.Figure:
    """`curve` has n_features, score, low and high."""
    counts = curve["n_features"].to_numpy()
    figure = style.figure(x_title, y_title, 400, showlegend=True)
    figure.add_scatter(
        x=[*counts, *counts[::-1]],
        y=[*curve["high"], *curve["low"][::-1]],
        fill="toself",
        mode="none",
        fillcolor=style.BAND,
        name="95% interval",
        showlegend=False,
        hoverinfo="skip",
    )
    _add_curve(figure, curve, "score", name, {"color": style.KEPT})
    return figure


def validation_curve(result: Validation, n_kept: int = 0, by: str = "rank") -> go.Figure:
    """A curve with a column `test` gets a second line, for the test set."""
    curve = result.curve
    counts = curve["n_features"].to_numpy()
    figure = score_line(curve, "Number of features", result.measure.label, f"the best by {by}")
    if "test" in curve:
        _add_curve(figure, curve, "test", "on the test set", style.line(1))
    basic.add_level(figure, result.all_features, "all features", style.colour(0))
    basic.add_level(figure, result.baseline, "guessing")
    if 0 < n_kept <= counts[-1]:
        # The list need not be the first in that order, so its score can lie off the curve.
        figure.add_scatter(
            x=[n_kept],
            y=[result.score],
            name=f"the final list of {n_kept:,}",
            mode="markers",
            marker={"symbol": "star", "size": 15, "color": style.colour(2)},
            hovertemplate="%{x}: %{y:.3f}<extra></extra>",
        )
    axis = style.count_axis(counts[-1])
    if (curve["low"] > result.baseline).any() and result.plateau in counts[:-1]:
        figure.add_annotation(
            x=np.log10(result.plateau) if axis.get("type") == "log" else result.plateau,
            y=curve["score"][counts == result.plateau].item(),
            text="enough from here",
            ax=40,
            ay=40,
        )
    return figure.update_xaxes(axis)


def with_references(result: Validation, ridge: np.ndarray) -> go.Figure:
    """`ridge` holds each fold's score of a linear model of all features."""
    figure = validation_curve(result)
    _add_curve(figure, result.curve, "random", "random features", {"color": style.DROPPED})
    return basic.add_level(figure, float(fold_mean(ridge)), "all features, ridge", style.colour(1))


def _add_curve(figure: go.Figure, curve: pd.DataFrame, column: str, name: str, line: dict) -> None:
    figure.add_scatter(
        x=curve["n_features"],
        y=curve[column],
        name=name,
        mode="lines+markers",
        line=line,
        hovertemplate="%{x}: %{y:.3f}<extra></extra>",
        unselected={"marker": {"opacity": 1}},
    )


def predictions(held_out: HeldOut, in_shares: bool = False) -> go.Figure:
    target = held_out.target
    if isinstance(target, Survival):
        return survival.curves(target, risk_groups(held_out))
    if target.has_classes:
        counts = pd.DataFrame(held_out.confusion.to_numpy(), target.labels, target.labels)
        cells = counts.div(counts.sum(axis=1), axis=0) if in_shares else counts
        return basic.heatmap(cells, "Predicted class", "True class", digits=2 if in_shares else 0)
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
    figure = basic.lines(counts.to_frame("features kept"), "Correlation threshold", "Features kept")
    style.at_height(figure, 320).update_traces(line_color=style.KEPT, marker_color=style.KEPT)
    figure.update_yaxes(rangemode="tozero")
    if threshold is not None:
        basic.add_level(figure, threshold, "your threshold", style.DROPPED, upright=True)
    return figure


def against_information(agreement: Agreement, count: int) -> go.Figure:
    figure = style.figure("Mutual information", "Relief weight", height=420, showlegend=True)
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


def method_curves(rows: pd.DataFrame, measure: str) -> go.Figure:
    """`rows` are those of one model, from `Comparison.results`."""
    is_all = rows["method"] == ALL_FEATURES
    curves = rows[~is_all].pivot(index="n_features", columns="method", values="score")
    figure = basic.lines(curves[rows["method"][~is_all].unique()], "Number of features", measure)
    basic.add_level(figure, rows["score"][is_all].item(), "all features", style.DROPPED)
    return figure.update_xaxes(style.count_axis(rows["n_features"][~is_all].max()))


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


def sweep_map(
    scores: pd.DataFrame, standings: pd.DataFrame, in_force: int | None, title: str
) -> go.Figure:
    """Draw settings × counts. A click reports a cell's row and column, as y and x."""
    marks = np.where(standings["within_noise"], "", " (worse)").astype(object)
    if not standings["within_noise"].all():
        marks[standings["best"].argmax()] = " (best)"
    if in_force is not None:
        marks[in_force] += " (now)"
    named = scores.set_axis(scores.index.astype(str) + marks)
    figure = basic.heatmap(named, "Number of features", style.text(title), digits=3)
    rows, columns = np.indices(scores.shape)
    # Plotly reports no click on a heat map, so each cell has an unseen mark.
    figure.add_scatter(
        x=columns.ravel(),
        y=rows.ravel(),
        mode="markers",
        marker={"symbol": "square", "size": 30, "color": "rgba(0, 0, 0, 0)"},
        selected={"marker": {"color": "rgba(230, 159, 0, 0.5)"}},
        customdata=scores.to_numpy().ravel(),
        hovertemplate="%{customdata:.3f}<extra></extra>",
        showlegend=False,
    )
    figure.update_traces(hoverinfo="skip", hovertemplate=None, selector=0)
    figure.update_xaxes(range=[-0.5, scores.shape[1] - 0.5])
    figure.update_yaxes(autorange=False, range=[len(scores) - 0.5, -0.5])
    return figure.update_layout(hoverdistance=80)
