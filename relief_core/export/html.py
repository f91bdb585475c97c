"""The report: a short paper in one HTML file, which needs no network."""

from datetime import date
from typing import NamedTuple

import jinja2
from plotly.offline import get_plotlyjs

from relief_core.charts.results import method_curves
from relief_core.charts.saving import SAVING_SCRIPT, chart_config
from relief_core.export import comparison
from relief_core.export import paper_figures as figures
from relief_core.export import paper_tables as tables
from relief_core.export.findings import Findings
from relief_core.export.paper_figures import Figure
from relief_core.export.paper_tables import Table
from relief_core.export.tripod import tripod_table
from relief_core.project import caveats, sentences
from relief_core.project.study_summary import study_summary
from relief_core.runtime.version import VERSION

_WIDTH = 660  # pixels, which fit A4 and Letter, so that printing moves nothing
_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("relief_core.export", "."), autoescape=True
)


class Section(NamedTuple):
    title: str
    text: list[str]  # sentences
    exhibits: list[Figure | Table]


def html_report(findings: Findings) -> bytes:
    sections = _sections(findings)
    appendix: list[Figure | Table] = [*figures.further(findings), *tables.further(findings)]
    numbers = _numbers([each for section in sections for each in section.exhibits])
    numbers |= _numbers(appendix, "A")
    appendix += tripod_table(findings, numbers)
    page = _TEMPLATES.get_template("report.html.jinja").render(
        analysis=findings.analysis,
        findings=findings,
        version=VERSION,
        date=date.today().isoformat(),
        sections=sections,
        methods=findings.methods,
        references=findings.bibliography.entries,
        appendix=appendix,
        numbers=numbers | _numbers(appendix, "A"),
        scripts=[get_plotlyjs(), SAVING_SCRIPT],
        embedded=_embedded,
    )
    return page.encode()


def _sections(findings: Findings) -> list[Section]:
    """What the summary has said is not said again."""
    analysis = findings.analysis
    study = study_summary(analysis)
    design = [] if analysis.data.groups is None else [f"The samples form {study['Groups']}"]
    design += [study["Covariates"]] if analysis.design_columns else []
    every = [
        Section("The study", design, [tables.flow(analysis)]),
        Section(
            "Which features are related to the target?",
            findings.on_the_list,
            [*tables.of_features(findings), *figures.of_features(findings)],
        ),
        Section(
            "How well can the target be predicted?",
            [each for each in findings.on_prediction if each not in findings.summary],
            [*tables.of_prediction(findings), *figures.of_prediction(findings)],
        ),
        _comparison(findings),
        Section("Limits", findings.caveats, []),
    ]
    return [section for section in every if section.text or section.exhibits]


def _comparison(findings: Findings) -> Section:
    title = "How do other selectors and models compare?"
    if (found := findings.comparison) is None:
        return Section(title, [], [])
    table = comparison.results_table(found)
    model = next(iter(found.validators))
    curves = method_curves(found.results_of(model), found.validator.measure.label)
    exhibits: list[Figure | Table] = [
        Table("comparison", comparison.caption(found, findings.analysis), table),
        Figure(
            "selectors", f"Each selector's score with {model}, by the number of features.", curves
        ),
    ]
    return Section(title, [sentences.best_cell(found), caveats.BEST_OF_MANY], exhibits)


def _numbers(exhibits: list[Figure | Table], prefix: str = "") -> dict[str, str]:
    """Return labels such as “Figure 2”, by name."""
    numbers: dict[str, str] = {}
    for kind in (Figure, Table):
        own = (each for each in exhibits if isinstance(each, kind))
        numbers |= {each.name: f"{kind.__name__} {prefix}{n}" for n, each in enumerate(own, 1)}
    return numbers


def _embedded(figure: Figure, number: str) -> str:
    chart = figure.chart.update_layout(template="plotly_white", width=_WIDTH)
    config = chart_config(f"{number} {figure.name}")
    return chart.to_html(full_html=False, include_plotlyjs=False, config=config)
