"""One HTML file with everything in it, which needs no network."""

import jinja2
import numpy as np
import plotly.graph_objects as go
from plotly.offline import get_plotlyjs

from relief_core.charts import pairs, panels, weights
from relief_core.charts import results as charts
from relief_core.export.findings import Findings
from relief_core.project.caveats import HAZARD_RATIOS
from relief_core.runtime.wording import rounded

MOST_LISTED, _MOST_PAIRS = 1000, 3
_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("relief_core.export", "."), autoescape=True
)


def html_report(findings: Findings) -> bytes:
    analysis, table, methods = findings.analysis, findings.features, findings.methods
    result, figures = analysis.validation(), _panel_figures(findings)
    best = table.head(20)
    figures |= {
        "The best features": weights.ranked_bars(best, analysis.labels(best.index)),
        "All weights, and the cut": weights.weight_curve(table, analysis.selection()),
        "Held-out score by number of features": charts.validation_curve(
            result, len(findings.final), analysis.reference()
        ),
        "Held-out predictions of the whole recipe": charts.predictions(result.held_out),
    }
    if volcano := weights.volcano(table, analysis):
        figures["The size of each change, and its evidence"] = volcano
    else:
        figures["The evidence alone and among neighbours"] = weights.evidence(table, analysis)
    for first, second in analysis.interactions()[["first", "second"]][:_MOST_PAIRS].to_numpy():
        figures[f"The target by {first} and {second}"] = pairs.outcome(analysis, first, second)
    for title, selected in (
        ("all features", False),
        ("the final list (chosen on these samples, so it flatters)", True),
    ):
        if not selected or len(findings.final):
            projection = analysis.projection(selected)
            figures[f"Samples on {title}"] = charts.components(
                projection, analysis.samples.target, analysis.data.ids
            )
    page = _TEMPLATES.get_template("report.html.jinja").render(
        analysis=analysis,
        findings=findings,
        methods=methods,
        references=findings.bibliography.entries,
        figures={title: _embedded(figure) for title, figure in figures.items()},
        plotly=get_plotlyjs(),
        most_listed=MOST_LISTED,
        cell=_cell,
        on_hazard_ratios=HAZARD_RATIOS,
    )
    return page.encode()


def _panel_figures(findings: Findings) -> dict[str, go.Figure]:
    panel_results = findings.panel
    if panel_results is None:
        return {}
    figures = {
        "The panel's held-out score by its size": panels.size_curve(panel_results),
        "The samples on the panel's features": panels.profiles(panel_results),
    }
    figures["The panel's held-out predictions"] = charts.predictions(
        panel_results.validation.held_out
    )
    if diagnostics := panel_results.diagnostics:
        figures["The panel's ROC curve"] = panels.roc(diagnostics)
        figures["The panel's precision and recall"] = panels.precision_recall(diagnostics)
        figures["The panel's calibration"] = panels.calibration(diagnostics)
    return figures


def _embedded(figure: go.Figure) -> str:
    figure.update_layout(template="plotly_white")
    return figure.to_html(full_html=False, include_plotlyjs=False, config={"displaylogo": False})


def _cell(value: object) -> str:
    if isinstance(value, float):
        return "" if np.isnan(value) else rounded(value)
    return "" if value is None else str(value)
