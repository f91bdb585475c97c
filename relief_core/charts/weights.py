"""Charts of the weights, and of one feature's values."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from relief_core.charts import basic, levels, style, survival
from relief_core.evidence.feature_table import (
    ALONE,
    AMONG_OTHERS,
    BELOW_CUT,
    BOTH,
    DIFFERENCE,
    DISPLACED,
    FOLD_CHANGE,
    IN_A_PAIR,
    KEPT,
    PASSED_OVER,
)
from relief_core.prediction.thresholds import positive_class
from relief_core.project.analysis import Analysis
from relief_core.samples.encoding import as_text
from relief_core.samples.targets import Target
from relief_core.samples.targets.survival import Survival
from relief_core.selection.recipe import Selection

FATES = {
    KEPT: style.KEPT,
    DISPLACED: style.REDUNDANT,
    PASSED_OVER: style.REDUNDANT,
    BELOW_CUT: style.DROPPED,
}
_MOST_LEVELS, _LOWEST_Z = 30, -5


def ranked_bars(table: pd.DataFrame, labels: list[str]) -> go.Figure:
    """Draw the first rows of a feature table."""
    fates = table["fate"] if "fate" in table else pd.Series(BELOW_CUT, table.index)
    figure = basic.bars(
        table["weight"].set_axis(labels), "Weight", "Feature", fates.map(FATES).tolist()
    )
    for fate in fates.unique() if "fate" in table else []:
        swatch = {"color": FATES[fate], "symbol": "square", "size": 12}
        figure.add_scatter(x=[None], y=[None], mode="markers", marker=swatch, name=fate)
    return figure.update_layout(showlegend=True)


def weight_curve(table: pd.DataFrame, selection: Selection) -> go.Figure:
    """From a feature table. Of a TuRF ranking, only the last round's weights are on one scale."""
    table = table[: max(selection.scores.n_comparable, len(selection.candidates)) or None]
    weights, passes = table["weight"], (table["fate"] != BELOW_CUT).to_numpy()
    figure = style.figure("Rank", "Weight", 420, showlegend=True, legend_traceorder="reversed")
    for name, colour, part in (
        (BELOW_CUT, style.DROPPED, ~passes),
        ("passes the cut", style.KEPT, passes),
    ):
        places = np.flatnonzero(part)[style.thinned(part.sum(), first=1000)]
        figure.add_scatter(
            x=places + 1,
            y=weights.to_numpy()[places],
            name=name,
            mode="markers",
            marker={"color": colour, "size": 8 if len(places) < 100 else 5},
            hovertext=style.texts(weights.index[places]),
            hovertemplate="%{x}. %{hovertext}: %{y:.4f}<extra></extra>",
        )
    if 0 < passes.sum() < len(passes) and passes[: passes.sum()].all():
        basic.add_level(figure, passes.sum() + 0.5, "cut", style.KEPT, upright=True)
    return figure.update_xaxes(style.count_axis(len(weights)))


def evidence(table: pd.DataFrame, analysis: Analysis) -> go.Figure:
    """Draw each feature's z in the two tests, with the lines that it takes to pass."""
    tests = analysis.significance()
    figure = style.figure(
        "Evidence alone (z)", "Evidence among neighbours (z)", 420, showlegend=True
    )
    z = pd.DataFrame({"x": tests.alone.z, "y": tests.among.z}, analysis.samples.names).loc[
        table.index
    ]
    z = z[z["x"] > -np.inf].clip(lower=_LOWEST_Z)
    passes = table["passes"].fillna("neither")[z.index]
    looks = {
        "neither": {"color": style.DROPPED, "size": 4 if len(z) > 200 else 7, "opacity": 0.6},
        ALONE: style.marker(4, 7),
        AMONG_OTHERS: style.marker(2, 7),
        BOTH: {"color": style.KEPT, "size": 7},
    }
    if (passes == IN_A_PAIR).any():
        looks[IN_A_PAIR] = style.marker(3, 9)
    for kind, marker in looks.items():
        part = z[passes == kind]
        part = part.iloc[style.scattered(part[["x", "y"]].to_numpy())]
        figure.add_scatter(
            x=part["x"],
            y=part["y"],
            name=f"{kind} ({(passes == kind).sum():,})",
            mode="markers",
            marker=marker,
            hovertext=style.texts(analysis.labels(part.index)),
            hovertemplate="%{hovertext}: %{x:.1f}, %{y:.1f}<extra></extra>",
        )
    for line, upright in zip(analysis.test.verdict(tests).lines, (True, False), strict=True):
        if np.isfinite(line):
            basic.add_level(figure, line, "chance lines", upright=upright)
            figure.layout.shapes[-1].showlegend = len(figure.layout.shapes) == 1
    return figure


def volcano(table: pd.DataFrame, analysis: Analysis) -> go.Figure | None:
    """Draw each feature's effect against its p-value, if the table has effects."""
    column = next((name for name in (FOLD_CHANGE, DIFFERENCE) if name in table), None)
    if column is None:
        return None
    target, title = (
        analysis.samples.target,
        "log₂ fold change" if column == FOLD_CHANGE else "Difference",
    )
    positive, of = positive_class(target), "highest over lowest class"
    if positive is not None:
        of = f"{style.short(target.names[positive])} over {style.short(target.names[1 - positive])}"
    figure = style.figure(f"{title}, {of}", "−log₁₀ p", 420, showlegend=True)
    table = table[table[column].notna()]
    passes = table["fate"] != BELOW_CUT
    for name, colour, part in (
        (BELOW_CUT, style.DROPPED, ~passes),
        ("passes the cut", style.KEPT, passes),
    ):
        points = np.column_stack([table[column], -np.log10(table["p_alone"].clip(1e-300))])[part]
        shown = style.scattered(points)
        figure.add_scatter(
            x=points[shown, 0],
            y=points[shown, 1],
            name=f"{name} ({part.sum():,})",
            mode="markers",
            marker={"color": colour, "size": 5, "opacity": 0.7},
            hovertext=style.texts(analysis.labels(table.index[part][shown])),
            hovertemplate="%{hovertext}: %{x:.2f}, %{y:.1f}<extra></extra>",
        )
    return figure


def feature_values(column: pd.Series, target: Target, ids: pd.Series) -> go.Figure:
    """Draw one feature against the target. Categories and yes/no values are drawn as shares."""
    if isinstance(target, Survival):
        return survival.curves(target, levels.of(column), str(column.name))
    name = style.short(column.name)
    categorical = isinstance(column.dtype, pd.CategoricalDtype) or column.nunique() == 2
    if categorical and not target.is_quantity:
        # Gaps count too, as how often a value is missing can differ between the classes.
        counts = _members(target).groupby(column.to_numpy(), dropna=False).sum()
        shares = counts / counts.sum().clip(lower=1)
        commonness = counts.sum(axis=1).rank(method="first", ascending=False).to_numpy()
        common = shares[commonness <= _MOST_LEVELS].rename(
            lambda level: "(blank)" if pd.isna(level) else as_text(level)
        )
        figure = basic.grouped_bars(common, "Share of the class", name, of_classes=True)
        return figure.update_yaxes(tickformat=".0%")
    if categorical:
        commonest = column.value_counts().index[:_MOST_LEVELS]
        return _boxes(
            target.matrix[:, 0],
            {level: column == level for level in commonest},
            ids,
            name,
            "Target",
        )
    if target.is_quantity:
        points = np.column_stack([column, target.matrix[:, 0]])
        return basic.by_target(points, target, [str(column.name), "Target"], ids.tolist())
    return _boxes(column.to_numpy(), dict(_members(target).items()), ids, "Class", name)


def _members(target: Target) -> pd.DataFrame:
    """Samples × classes. A yes/no label makes two classes."""
    members = pd.DataFrame(target.matrix > 0, columns=list(target.names))
    if target.has_classes:
        return members
    answers = {"yes": True, "no": False}
    return pd.DataFrame(
        {
            f"{label}: {word}": has == answer
            for label, has in members.items()
            for word, answer in answers.items()
        }
    )


def _boxes(
    values: np.ndarray, members: dict, ids: pd.Series, x_title: str, y_title: str
) -> go.Figure:
    figure = style.figure(x_title, y_title, height=340, showlegend=False)
    for place, mask in enumerate(members.values()):
        rows = np.flatnonzero(mask)
        rows = rows[np.argsort(values[rows])][style.thinned(len(rows))]
        figure.add_box(
            x0=place,
            y=values[rows],
            boxpoints="all" if len(rows) < 400 else "outliers",
            pointpos=0,
            jitter=0.6,
            marker=style.marker(place, 5),
            hovertext=style.texts(ids.iloc[rows]),
            hoverinfo="y+text",
        )
    return figure.update_xaxes(style.named_ticks(members))
