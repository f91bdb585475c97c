"""The report's figures, each with its caption."""

from collections.abc import Iterator
from typing import NamedTuple

import plotly.graph_objects as go

from relief_core.charts import pairs, panels, results, weights
from relief_core.evidence.held_out import HeldOut
from relief_core.export.findings import Findings
from relief_core.project import caveats, final_list
from relief_core.project.panel_results import PanelResults
from relief_core.samples.targets.survival import Survival

_IN_THE_PAPER = 5
_MOST_BARS = 15
_MOST_PAIRS = 3


class Figure(NamedTuple):
    name: str
    caption: str
    chart: go.Figure
    priority: int  # the lowest go into the paper, and the others into its appendix


def figures(findings: Findings) -> tuple[list[Figure], list[Figure]]:
    """Return those of the paper and those of the appendix, each in reading order."""
    every = [*_of_features(findings), *_of_panel(findings), *_of_list(findings)]
    main = {each.name for each in sorted(every, key=lambda f: f.priority)[:_IN_THE_PAPER]}
    return [f for f in every if f.name in main], [f for f in every if f.name not in main]


def _of_features(findings: Findings) -> Iterator[Figure]:
    analysis = findings.analysis
    table = findings.features
    best = table.head(_MOST_BARS)
    caption = " ".join(
        [
            f"The {len(best)} best features by weight.",
            caveats.on_the_weights(analysis),
            *caveats.on_the_bars(analysis, _MOST_BARS),
        ]
    )
    yield Figure("weights", caption, weights.ranked_bars(best, analysis.labels(best.index)), 0)
    if along := weights.along_series(table, analysis):
        yield Figure("series", "The weights along the numbered series of features.", along, 3)
    if volcano := weights.volcano(table, analysis):
        caption = "The size of each feature's change, against its p-value in the moderated test."
        yield Figure("evidence", caption, volcano, 1)
    else:
        caption = (
            "Each feature's evidence alone and among neighbours. One that lies beyond either line "
            "is related to the target, allowing for the number of features."
        )
        yield Figure("evidence", caption, weights.evidence(table, analysis), 4)
    found = analysis.interactions()[["first", "second"]][:_MOST_PAIRS].to_numpy()
    for place, (first, second) in enumerate(found, 1):
        caption = f"The target by “{first}” and “{second}”, which act together."
        chart = pairs.outcome(analysis, first, second)
        yield Figure(f"pair {place}", caption, chart, 2 if place == 1 else 9)
    caption = "All weights by rank, and which features pass the cut."
    yield Figure("all weights", caption, weights.weight_curve(table, analysis.selection()), 5)


def _of_panel(findings: Findings) -> Iterator[Figure]:
    panel = findings.panel
    if panel is None:
        return
    caption = f"The held-out score by the size of the panel. {caveats.OTHER_PANELS}"
    yield Figure("panel size", caption, panels.size_curve(panel), 2)
    held_out = panel.validation.held_out
    caption = f"The panel on held-out samples: {_what_is_drawn(held_out)}"
    yield Figure(
        "predictions", caption, results.predictions(held_out), 7 if panel.diagnostics else 1
    )
    yield from _of_diagnostics(panel, findings.has_useful_panel)
    if findings.has_useful_panel:
        caption = f"The samples on the panel's standardised features. {caveats.FLATTERING_PICTURE}"
        yield Figure("profiles", caption, panels.profiles(panel), 7)


def _of_diagnostics(panel: PanelResults, is_useful: bool) -> Iterator[Figure]:
    if (diagnostics := panel.diagnostics) is None:
        return
    positive = f"“{panel.panel.positive_}”"
    caption = (
        f"The panel's ROC curve for {positive}, as the mean over the held-out folds. The dot marks "
        "the threshold of its calls."
    )
    yield Figure("roc", caption, panels.roc(diagnostics, panel.auc), 1)
    if is_useful:
        caption = (
            f"The panel's calibration: the share of {positive} among held-out samples with a like "
            "probability, with 95% intervals. On the diagonal, the probabilities are right."
        )
        yield Figure("calibration", caption, panels.calibration(diagnostics), 3)
        caption = f"The panel's precision and recall for {positive}, on held-out samples."
        priority = 1 if panel.analysis.samples.target.has_rare_class else 9
        yield Figure("precision", caption, panels.precision_recall(diagnostics), priority)


def _of_list(findings: Findings) -> Iterator[Figure]:
    analysis = findings.analysis
    if analysis.can_be_validated:
        result = analysis.validation()
        by = final_list.ordering(analysis).by
        curve = results.validation_curve(result, len(findings.final), analysis.reference(), by)
        caption = f"The held-out score of the best features by {by}, with {analysis.model}."
        yield Figure("validation curve", caption, curve, 8 if findings.panel else 2)
    for name, selected in (("all features", False), ("the final list", True)):
        if not selected or len(findings.final):
            projection = analysis.projection(selected)
            ids = analysis.data.ids
            caption = f"The samples on the first two principal components of {name}."
            caption += f" {caveats.FLATTERING_PICTURE}" if selected else ""
            chart = results.components(projection, analysis.samples.target, ids)
            yield Figure(f"samples on {name}", caption, chart, 9 if selected else 7)


def _what_is_drawn(held_out: HeldOut) -> str:
    if isinstance(held_out.target, Survival):
        return "Kaplan–Meier curves by predicted risk."
    if held_out.target.has_classes:
        return f"the true classes against the predicted ones. {caveats.on_the_counts(held_out)}"
    return "each prediction against the true value."
