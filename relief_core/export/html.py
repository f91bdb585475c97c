"""The report: a short paper in one HTML file, which needs no network."""

import jinja2
import numpy as np
from plotly.offline import get_plotlyjs

from relief_core.charts.saving import SAVING_SCRIPT, chart_config
from relief_core.export import paper_figures, paper_tables
from relief_core.export.findings import Findings
from relief_core.export.headings import heading_of
from relief_core.export.paper_figures import Figure
from relief_core.export.tripod import tripod_table
from relief_core.project.study_summary import study_summary
from relief_core.runtime.wording import rounded

_WIDTH = 660  # pixels, which fit A4 and Letter, so that printing moves nothing
_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("relief_core.export", "."), autoescape=True
)


def html_report(findings: Findings) -> bytes:
    analysis = findings.analysis
    methods = findings.methods
    figures, more_figures = paper_figures.figures(findings)
    tables = paper_tables.main_tables(findings)
    numbers = {each.name: f"Figure {n}" for n, each in enumerate(figures, 1)}
    numbers |= {each.name: f"Table {n}" for n, each in enumerate(tables, 1)}
    page = _TEMPLATES.get_template("report.html.jinja").render(
        analysis=analysis,
        findings=findings,
        study=study_summary(analysis),
        methods=methods,
        references=findings.bibliography.entries,
        figures=figures,
        more_figures=more_figures,
        tables=tables,
        more_tables=[*paper_tables.further_tables(findings), tripod_table(findings, numbers)],
        numbers=numbers,
        scripts=[get_plotlyjs(), SAVING_SCRIPT],
        embedded=_embedded,
        heading=heading_of,
        cell=_cell,
    )
    return page.encode()


def _embedded(figure: Figure, number: str) -> str:
    chart = figure.chart.update_layout(template="plotly_white", width=_WIDTH)
    config = chart_config(f"figure {number} {figure.name}")
    return chart.to_html(full_html=False, include_plotlyjs=False, config=config)


def _cell(value: object) -> str:
    if isinstance(value, float):
        return "" if np.isnan(value) else rounded(value)
    return "" if value is None else str(value)
