"""The files of a report, for the Report page and the command line alike."""

from collections.abc import Callable
from typing import NamedTuple

from relief_core.export.findings import Findings, matlab_file
from relief_core.export.html import html_report
from relief_core.export.panel_workbook import panel_workbook, why_no_workbook
from relief_core.export.script import script
from relief_core.export.tables import csv_bytes
from relief_core.project import caveats
from relief_core.project.panel_results import PanelResults
from relief_core.project.sharing import panel_to_share

PANEL_FILE = "panel.json"
CALCULATOR_FILE = "calculator.xlsx"
CLASSES_IN_MATLAB = "Give MATLAB's relieff categorical(Y), as numbers make it run a regression."


class File(NamedTuple):
    label: str
    name: str
    content: Callable[[], bytes]
    about: str
    needs_validation: bool = False


def report_files(findings: Findings) -> list[File]:
    analysis = findings.analysis
    kept = analysis.selection().kept
    for_matlab = f" {CLASSES_IN_MATLAB}" if analysis.samples.target.has_classes else ""
    return [
        File(
            "Report (HTML)",
            "report.html",
            lambda: html_report(findings),
            "A short paper in one file, which works offline and prints to PDF.",
            needs_validation=True,
        ),
        File(
            "Workbook (xlsx)",
            "results.xlsx",
            findings.workbook,
            "Every feature, the lists with their data, and the settings.",
            needs_validation=True,
        ),
        File(
            "Script (Python)",
            "reproduce.py",
            lambda: script(analysis, findings.tests, findings.comparison).encode(),
            "Reproduces the lists and the scores from the original files.",
        ),
        File(
            "Settings (JSON)",
            "settings.json",
            lambda: analysis.settings.to_json().encode(),
            "The choices without the data. The Upload page takes it back.",
        ),
        File(
            "Ranking (CSV)",
            "features.csv",
            lambda: csv_bytes(findings.features.reset_index()),
            "Every feature with its weight and p-values, and whether it was kept.",
        ),
        File(
            "Reduced data (CSV)",
            "reduced.csv",
            lambda: csv_bytes(analysis.reduced(kept)),
            "The final list's columns, with the ids, the design and the target.",
        ),
        File(
            "Weighted matrix (CSV)",
            "weighted.csv",
            lambda: csv_bytes(analysis.reduced(kept, weighted=True)),
            "The same, with each numeric feature times its share of the weight.",
        ),
        File(
            "MATLAB (.mat)",
            "selection.mat",
            lambda: matlab_file(analysis),
            f"The final list's data, and every weight.{for_matlab}",
        ),
        *(panel_files(findings.panel) if findings.panel else []),
    ]


def panel_files(results: PanelResults) -> list[File]:
    panel = panel_to_share(results)
    about = "It scores new samples, on the page of that name or on the command line."
    if panel.model_ == "knn":
        about += f" {caveats.KNN_HOLDS_SAMPLES}"
    saved = File("Panel (JSON)", PANEL_FILE, panel.to_json, about)
    if why_no_workbook(panel):
        return [saved]
    about = "The panel as live formulas, for colleagues who have only Excel."
    calculator = File("Calculator (xlsx)", CALCULATOR_FILE, lambda: panel_workbook(panel), about)
    return [saved, calculator]
