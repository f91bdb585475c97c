"""Charts of the weights, and of one feature's values."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from relief_core.charts import basic, levels, style, survival
from relief_core.charts.series import axis_of
from relief_core.evidence.feature_table import (
    ALONE,
    AMONG_OTHERS,
    BELOW_CUT,
    BOTH,
    CONTRAST,
    DIFFERENCE,
    DISPLACED,
    EXCLUDED,
    FOLD_CHANGE,
    IN_A_PAIR,
    KEPT,
    PASSED_OVER,
)
from relief_core.project.analysis import Analysis
from relief_core.samples.encoding import as_text
from relief_core.samples.targets import Target
from relief_core.samples.targets.survival import Survival
from relief_core.selection.recipe import Selection

FAILS = "not above chance"
_RELATED_BELOW_CUT = "related, but below the cut"
FATES = {
    KEPT: style.KEPT,
    DISPLACED: style.REDUNDANT,
    PASSED_OVER: style.REDUNDANT,
    EXCLUDED: style.PALE,
    BELOW_CUT: style.DROPPED,
    _RELATED_BELOW_CUT: style.PALE,
    FAILS: style.DROPPED,
}
_HATCHED = {DISPLACED: "/", PASSED_OVER: "/", FAILS: "."}  # for grey print
_SPOKEN = {DISPLACED: "redundant"}
PASSES = "passes the cut"
_DOES_NOT_PASS = "does not pass"
_BY_CUT = {_DOES_NOT_PASS: style.DROPPED, PASSES: style.KEPT}
_MOST_LEVELS = 30  # the commonest categories that are drawn
_LOWEST_Z = -5  # a lower z is drawn here, so that it does not stretch the axis
_SEPARATE_DOTS = 60  # more features than this run together


def ranked_bars(table: pd.DataFrame, labels: list[str], n_bars: int | None = None) -> go.Figure:
    """Draw the first `n_bars` rows of a feature table. With the tests, only what fails is grey."""
    table = table.iloc[:n_bars]
    fates = table["fate"] if "fate" in table else pd.Series(BELOW_CUT, table.index)
    if "passes" in table:
        fates = fates.replace(BELOW_CUT, _RELATED_BELOW_CUT).mask(table["passes"].isna(), FAILS)
    weights = table["weight"].set_axis(labels[:n_bars])
    figure = basic.bars(weights, "Weight", colours=fates.map(FATES).tolist())
    figure.update_traces(marker_pattern=style.hatching(fates.map(_HATCHED).fillna("").tolist()))
    if "fate" not in table:
        return figure
    _add_legend(figure, {fate: FATES[fate] for fate in fates.unique()})
    return style.at_height(figure, figure.layout.height + style.LINE_HEIGHT)


def weight_curve(table: pd.DataFrame, selection: Selection) -> go.Figure:
    """From a feature table. Of a TuRF ranking, only the last round's weights are on one scale."""
    table = table[: max(selection.scores.n_comparable, len(selection.candidates)) or None]
    weights = table["weight"]
    passes = np.isin(selection.scores.order, selection.candidates)[: len(table)]
    places = style.thinned(len(table), first=1000)
    figure = style.figure("Rank", "Weight", 420)
    # In one trace, neither colour is painted over the other.
    figure.add_scatter(
        x=places + 1,
        y=weights.to_numpy()[places],
        mode="markers",
        marker={
            "color": np.where(passes[places], style.KEPT, style.DROPPED),
            "symbol": np.where(passes[places], "circle", "circle-open"),
            "size": 8 if len(table) <= _SEPARATE_DOTS else 5,
        },
        hovertext=style.texts(weights.index[places]),
        hovertemplate="%{x}. %{hovertext}: %{y:.4f}<extra></extra>",
    )
    counts = {PASSES: passes.sum(), _DOES_NOT_PASS: (~passes).sum()}
    _add_legend(figure, {f"{kind} ({n:,})": _BY_CUT[kind] for kind, n in counts.items() if n})
    is_top_of_ranking = passes[: passes.sum()].all()
    if is_top_of_ranking:
        if 0 < passes.sum() < len(passes):
            basic.add_level(figure, passes.sum() + 0.5, "cut", style.KEPT, upright=True)
    elif len(passes) > _SEPARATE_DOTS:
        _add_share_passing(figure, passes)
    return figure.update_xaxes(style.count_axis(len(weights)))


def _add_share_passing(figure: go.Figure, passes: np.ndarray) -> None:
    """Where the dots overlap, a strip below them shows how many of each stretch pass."""
    edges = np.unique(np.geomspace(1, len(passes) + 1, 30).round().astype(int))
    shares = np.add.reduceat(passes * 1.0, edges[:-1] - 1) / np.diff(edges)
    figure.add_scatter(
        x=edges,
        y=np.append(shares, shares[-1]),
        yaxis="y2",
        mode="lines",
        line={"shape": "hv", "color": style.KEPT, "width": 1},
        fill="tozeroy",
        fillcolor=style.BAND,
        showlegend=False,
        hovertemplate="From rank %{x}: %{y:.0%} pass<extra></extra>",
    )
    strip = {"domain": [0, 0.2], "title": {"text": "Pass"}, "tickvals": [0, 1], "tickformat": ".0%"}
    figure.update_layout(
        yaxis_domain=[0.28, 1], yaxis2=strip | {"automargin": True}, xaxis_anchor="y2"
    )


def along_series(table: pd.DataFrame, analysis: Analysis) -> go.Figure | None:
    """Draw the weights along the axis of a spectrum, or of any other numbered series."""
    if (places := axis_of(analysis.samples)) is None:
        return None
    table = table.loc[places.index]
    stretches = np.arange(len(table)) * style.MOST_POINTS // len(table)
    highest = table["weight"].groupby(stretches).idxmax()
    related = table.index[table["passes"].notna()]
    related = related[style.thinned(len(related))]
    figure = style.figure(style.text(places.name), "Weight", 300, showlegend=True)
    line = {"name": "all features", "mode": "lines", "line": {"color": style.DROPPED, "width": 1}}
    dots = {"name": "above chance", "mode": "markers", "marker": {"color": style.KEPT, "size": 5}}
    for names, look in ((highest, line), (related, dots)):
        figure.add_scatter(
            x=places[names],
            y=table["weight"][names],
            hovertext=style.texts(names),
            hovertemplate="%{hovertext}: %{y:.4f}<extra></extra>",
            **look,
        )
    return figure


def _add_legend(figure: go.Figure, colours: dict[str, str]) -> None:
    figure.update_traces(showlegend=False).update_layout(showlegend=True, barmode="overlay")
    for name, colour in colours.items():
        swatch = {"color": colour, "pattern": style.hatching(_HATCHED.get(name, ""))}
        figure.add_bar(
            x=[None], y=[None], orientation="h", marker=swatch, name=_SPOKEN.get(name, name)
        )


def evidence(table: pd.DataFrame, analysis: Analysis) -> go.Figure:
    """Draw each feature's z in the two tests, with the lines that it takes to pass."""
    tests = analysis.significance()
    figure = style.figure(
        "Evidence by itself", "Evidence together with the others", 420, showlegend=True
    )
    z = pd.DataFrame({"x": tests.alone.z, "y": tests.among.z}, analysis.samples.names)
    z = z.loc[table.index]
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
        _add_cloud(figure, z[passes == kind], kind, marker, analysis)
    critical_values = analysis.test.verdict(tests).critical_values
    for line, upright in zip(critical_values, (True, False), strict=True):
        if np.isfinite(line):
            basic.add_level(figure, line, "chance lines", upright=upright)
            figure.layout.shapes[-1].showlegend = len(figure.layout.shapes) == 1
    return figure


def volcano(table: pd.DataFrame, analysis: Analysis) -> go.Figure | None:
    """Draw each feature's effect against its p-value, if the table has effects."""
    column = next((name for name in (FOLD_CHANGE, DIFFERENCE) if name in table), None)
    if column is None or (test := analysis.moderated()) is None:
        return None
    title = "log₂ fold change" if column == FOLD_CHANGE else "Difference"
    of = style.text(table[CONTRAST].iloc[0])
    figure = style.figure(f"{title}, {of}", "−log₁₀ p", 420, showlegend=True)
    # Permutation p-values have a floor, on which the best features would lie in a row.
    p_values = pd.Series(test.p_values, analysis.samples.names)[table.index]
    points = pd.DataFrame({"x": table[column], "y": -np.log10(p_values.clip(1e-300))})
    points = points.dropna(subset="x")
    passes = points.index.isin(analysis.samples.names[analysis.selection().candidates])
    for (kind, colour), part in zip(_BY_CUT.items(), (~passes, passes), strict=True):
        marker = {"color": colour, "size": 5, "opacity": 0.7}
        _add_cloud(figure, points[part], kind, marker, analysis)
    return figure


def _add_cloud(
    figure: go.Figure, points: pd.DataFrame, kind: str, marker: dict, analysis: Analysis
) -> None:
    """`points` has each feature's x and y. The legend counts them all, though not all are drawn."""
    shown = points.iloc[style.scattered(points.to_numpy())]
    figure.add_scatter(
        x=shown["x"],
        y=shown["y"],
        name=f"{kind} ({len(points):,})",
        mode="markers",
        marker=marker,
        hovertext=style.texts(analysis.labels(shown.index)),
        hovertemplate="%{hovertext}: %{x:.2f}, %{y:.1f}<extra></extra>",
    )


def parts_of_weight(parts: pd.Series, name_title: str) -> go.Figure:
    colours = [style.KEPT if part > 0 else style.DROPPED for part in parts]
    return basic.bars(parts, "Part of the weight", name_title, colours)


def feature_values(column: pd.Series, target: Target, ids: pd.Series) -> go.Figure:
    """Draw one feature against the target. Categories and yes/no values are drawn as shares."""
    if isinstance(target, Survival):
        return survival.curves(target, levels.of(column), str(column.name))
    name = style.wrapped(column.name, 30)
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
        members = {level: column == level for level in commonest}
        return _boxes(target.matrix[:, 0], members, ids, name, "Target")
    if target.is_quantity:
        points = np.column_stack([column, target.matrix[:, 0]])
        return basic.by_target(points, target, [str(column.name), "Target"], ids.tolist())
    return _boxes(column.to_numpy(), dict(_members(target).items()), ids, "Class", name)


def _members(target: Target) -> pd.DataFrame:
    """Samples × classes. A yes/no label makes two classes."""
    members = pd.DataFrame(target.matrix > 0, columns=target.labels)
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
    return style.names_below(figure, members)
