"""Where the report answers the items of TRIPOD+AI on analysis and results.

The numbers are those of Collins et al. 2024, BMJ 385, doi:10.1136/bmj-2023-078378.
"""

import pandas as pd

from relief_core.export.findings import Findings
from relief_core.export.paper_tables import Table

_YOURS = "For the authors to add"


def tripod_table(findings: Findings, numbers: dict[str, str]) -> Table:
    """`numbers` gives each figure and table of the paper its label, by its name."""

    def places(*names: str) -> str:
        return ", ".join(numbers[name] for name in names if name in numbers) or "Does not apply"

    is_linear = findings.panel is not None and findings.panel.coefficients is not None
    model = "The model's table above, and panel.json" if is_linear else "panel.json"
    items = [
        ("5 to 9", "Source of the data, participants, and how all was measured", _YOURS),
        ("10", "How the study's size was arrived at", _YOURS),
        ("11", "Missing data", f"Methods, {places('flow')}"),
        ("12a to 12c", "Use of the data, predictors, model and internal validation", "Methods"),
        ("12d, 23b", "Differences between clusters", "Subgroups above, if a site is a covariate"),
        ("12e", "Measures of performance", places("scores", "roc", "calibration")),
        ("13", "Class imbalance", "Methods"),
        ("14", "Fairness", "Subgroups above, if the table gives sex; the rest is for the authors"),
        ("15", "The model's output and threshold", "Methods"),
        ("16, 20c", "Differences between development and test data", _YOURS),
        ("20a, 21", "Flow of participants, and numbers of outcomes", f"Summary, {places('flow')}"),
        ("20b", "Characteristics of the participants", places("panel")),
        ("22", "The full model", model if findings.has_useful_panel else "Does not apply"),
        ("23a", "Performance, with intervals", places("scores")),
    ]
    caption = "The items of TRIPOD+AI (Collins et al. 2024) on analysis and results."
    return Table("tripod", caption, pd.DataFrame(items, columns=["item", "topic", "where"]))
