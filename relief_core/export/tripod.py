"""Where the report answers the items of TRIPOD+AI, the checklist for clinical prediction models.

The numbers are those of Collins et al. 2024, BMJ 385, doi:10.1136/bmj-2023-078378.
"""

import re
from collections.abc import Iterator

import pandas as pd

from relief_core.export.findings import Findings
from relief_core.export.paper_tables import Table

_AUTHORS = "For the authors to add"
_NOT_APPLICABLE = "Does not apply"
# Names that a table of patients has. Age is not among them, since concrete has one too.
_OF_PATIENTS = re.compile(
    r"(?i)(?<![a-z])(patients?|sex|gender|bmi|diagnosis|disease|cancer|tumou?r)(?![a-z])"
    r"|患者|病人|性别|诊断结果|病史"
)


def tripod_table(findings: Findings, numbers: dict[str, str]) -> Iterator[Table]:
    """Yield it for a panel of patients. `numbers` has the label of each figure and table."""
    data = findings.analysis.data
    if findings.panel is None or not any(map(_OF_PATIENTS.search, map(str, data.roles.index))):
        return

    def places(*names: str, otherwise: str = _AUTHORS) -> str:
        return ", ".join(numbers[name] for name in names if name in numbers) or otherwise

    in_model = "Methods: Prediction model"
    has_classes = findings.analysis.samples.target.has_classes
    by_site = places("subgroups") if data.covariates is not None else _AUTHORS
    items = [
        ("5, 6", "Source of the data, and participants", _AUTHORS),
        ("7", "Preparation of the data", "Methods: Data"),
        ("8, 9b, 9c", "How the outcome and the predictors were measured", _AUTHORS),
        ("9a", "Choice of the predictors", f"Methods: Feature selection; {in_model}"),
        ("10", "How the study's size was arrived at", _AUTHORS),
        ("11", "Missing data", f"Methods: Data; {places('flow')}"),
        ("12a to 12c", "Model building and internal validation", f"{in_model} and Validation"),
        ("12d, 23b", "Differences between clusters, such as hospitals", by_site),
        ("12e", "Measures of performance", places("scores", "roc", "calibration")),
        ("12f, 24", "Updating of the model", "It was not updated"),
        ("12g", "How the predictions were calculated", "Methods: Validation; reproduce.py"),
        ("13", "Class imbalance", in_model if has_classes else _NOT_APPLICABLE),
        ("14", "Fairness", _AUTHORS),
        ("15", "The model's output and threshold", in_model),
        ("16, 20c", "Development and test data", _AUTHORS if findings.tests else _NOT_APPLICABLE),
        ("20a, 21", "Flow of participants, and numbers of outcomes", f"Summary; {places('flow')}"),
        ("20b", "Characteristics of the participants", _AUTHORS),
        ("22", "The full model", places("model", otherwise="panel.json")),
        ("23a", "Performance, also in subgroups", places("scores", "subgroups")),
    ]
    caption = "Where to find the items of TRIPOD+AI (Collins et al. 2024) on methods and results."
    yield Table("tripod", caption, pd.DataFrame(items, columns=["item", "topic", "where"]))
