"""Charts of a panel: its score by size, its samples, and its performance as a test."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from relief_core.charts import basic, style
from relief_core.charts.results import score_line
from relief_core.evidence.diagnostics import Diagnostics
from relief_core.prediction.measures import fold_mean
from relief_core.project.panel_results import PanelResults

_MOST_SAMPLES = 600  # columns of the heatmap, so that each is still about a pixel wide


def size_curve(panel_results: PanelResults) -> go.Figure:
    result = panel_results.validation
    analysis = panel_results.analysis
    sizes = result.curve["n_features"].to_numpy()
    figure = score_line(result.curve, "Features in the panel", analysis.measure, "held-out score")
    if analysis.settings.panel.threshold == "auto":  # ridge is called at that one
        ridge = float(fold_mean(analysis.reference()))
        basic.add_level(figure, ridge, "all features, ridge", style.colour(0))
    basic.add_level(figure, result.baseline, analysis.samples.target.baseline)
    basic.add_level(figure, len(panel_results.features), "this panel", style.KEPT, upright=True)
    return style.at_height(figure, 380).update_xaxes(style.count_axis(sizes[-1]))


def profiles(panel_results: PanelResults) -> go.Figure:
    """Draw the samples by the panel's features. Of very many samples, an even share is drawn."""
    table = panel_results.profiles
    target = panel_results.analysis.samples.target
    drawn = np.arange(table.shape[1]) % (table.shape[1] // _MOST_SAMPLES + 1) == 0
    table = table.loc[:, drawn | ~pd.Series(target.strata[table.columns]).duplicated().to_numpy()]
    height = max(220, 130 + style.rows_height(table.index))
    figure = style.figure("Samples, sorted by the target", "", height)
    figure.add_heatmap(
        z=table.to_numpy().round(2),
        colorscale="Cividis",  # from dark to light, so that the sign shows in grey print
        zmin=-2.5,
        zmax=2.5,
        colorbar={"title": {"text": "SD"}, "thickness": 12},
        text=[style.texts(panel_results.analysis.data.ids.iloc[table.columns])] * len(table),
        hovertemplate="%{text}: %{z:.1f} SD<extra></extra>",
    )
    figure.update_yaxes(style.named_ticks(table.index), autorange="reversed")
    if not target.has_classes:
        return figure.update_xaxes(showticklabels=False)
    classes, starts, sizes = np.unique(target.values[table.columns], True, False, True)
    for start in starts[1:]:
        figure.add_vline(start - 0.5, line={"color": "white", "width": 2}, opacity=1)
    names = [target.labels[place] for place in classes]
    return style.names_below(figure, names, tickvals=starts + (sizes - 1) / 2)


def roc(diagnostics: Diagnostics, auc: pd.Series) -> go.Figure:
    """`auc` has score, low and high."""
    rates = diagnostics.rates["score"]
    point = 1 - rates["Specificity"], rates["Sensitivity"]
    figure = _square(diagnostics.roc, "1 − specificity", "Sensitivity", [0, 1], point)
    text = "AUC {score:.3f}<br>95% interval {low:.3f} to {high:.3f}".format(**auc)
    corner = {"x": 1, "y": 0, "xanchor": "right", "yanchor": "bottom", "align": "right"}
    return figure.add_annotation(text=text, showarrow=False, **corner)


def precision_recall(diagnostics: Diagnostics) -> go.Figure:
    rates = diagnostics.rates["score"]
    chance = [diagnostics.prevalence] * 2
    point = rates["Sensitivity"], rates["Positive predictive value"]
    return _square(diagnostics.precision_recall, "Sensitivity (recall)", "Precision", chance, point)


def calibration(diagnostics: Diagnostics) -> go.Figure:
    bins = diagnostics.calibration
    figure = _square(
        bins[["probability", "score"]], "Predicted probability", "Share positive", [0, 1]
    )
    reach = {"array": bins["high"] - bins["score"], "arrayminus": bins["score"] - bins["low"]}
    look = {"color": style.DROPPED, "thickness": 1, "width": 0}
    return figure.update_traces(mode="lines+markers", error_y=reach | look, selector=1)


def _square(
    curve: pd.DataFrame,
    x_title: str,
    y_title: str,
    dashed: list[float],
    point: tuple[float, float] | None = None,
) -> go.Figure:
    figure = style.figure(x_title, y_title, 340, showlegend=False)
    guide = {"color": style.DROPPED, "dash": "dash"}
    figure.add_scatter(x=[0, 1], y=dashed, mode="lines", line=guide, hoverinfo="skip")
    x, y = curve.iloc[style.thinned(len(curve))].to_numpy().T
    hover = "%{x:.2f}, %{y:.2f}<extra></extra>"
    figure.add_scatter(x=x, y=y, mode="lines", line={"color": style.KEPT}, hovertemplate=hover)
    if point is not None:
        marker = {"color": style.REDUNDANT, "size": 11}
        figure.add_scatter(
            x=point[:1], y=point[1:], mode="markers", marker=marker, hovertemplate=hover
        )
    axis = {"range": [-0.03, 1.03], "constrain": "domain", "dtick": 0.2}
    return figure.update_xaxes(axis).update_yaxes(axis, scaleanchor="x")
