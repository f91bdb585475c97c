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

_MOST_PAIRS = 3


class Figure(NamedTuple):
    name: str
    caption: str
    chart: go.Figure


def of_features(findings: Findings) -> Iterator[Figure]:
    analysis = findings.analysis
    table = findings.features
    best = table.head(findings.n_bars)
    caption = " ".join(
        [
            f"The {len(best)} best features by weight.",
            caveats.on_the_weights(analysis),
            *caveats.on_the_bars(analysis, findings.n_bars),
        ]
    )
    yield Figure("weights", caption, weights.ranked_bars(best, analysis.labels(best.index)))
    if along := weights.along_series(table, analysis):
        yield Figure("series", "The weights along the numbered series of features.", along)
    if volcano := weights.volcano(table, analysis):
        caption = "The size of each feature's change, against its p-value. Higher is more certain."
        yield Figure("volcano", caption, volcano)
    yield from _pairs(findings, range(1))


def of_prediction(findings: Findings) -> Iterator[Figure]:
    panel = findings.panel
    if panel is None:
        yield from _curve_of_the_list(findings)
        return
    caption = f"The held-out score by the size of the panel. {caveats.OTHER_PANELS}"
    yield Figure("panel size", caption, panels.size_curve(panel))
    if (diagnostics := panel.diagnostics) is None:
        yield _predictions(panel)
        return
    positive = f"“{panel.panel.positive_}”"
    caption = (
        f"The panel's ROC curve for {positive}, as the mean over the held-out folds. The dot marks "
        "the threshold of its calls."
    )
    yield Figure("roc", caption, panels.roc(diagnostics, panel.auc))
    if findings.has_useful_panel and panel.analysis.samples.target.has_rare_class:
        caption = f"The panel's precision and recall for {positive}, on held-out samples."
        yield Figure("precision", caption, panels.precision_recall(diagnostics))


def further(findings: Findings) -> Iterator[Figure]:
    analysis = findings.analysis
    panel = findings.panel
    if analysis.samples.n_features > findings.n_bars:
        curve = weights.weight_curve(findings.features, analysis.selection())
        yield Figure(
            "all weights", "The weights of all features, from the best to the worst.", curve
        )
    yield from _pairs(findings, range(1, _MOST_PAIRS))
    # One feature has no second component.
    is_list = len(findings.final) > 1
    if is_list or analysis.samples.n_features > 1:
        of = "the final list" if is_list else "all features"
        caption = f"A map of the samples, by the first two principal components of {of}."
        caption += f" {caveats.FLATTERING_PICTURE}" if is_list else ""
        projection = analysis.projection(is_list)
        chart = results.components(projection, analysis.samples.target, analysis.data.ids)
        yield Figure("samples", caption, chart)
    if panel is None:
        return
    yield from _curve_of_the_list(findings)
    if (diagnostics := panel.diagnostics) is not None:
        yield _predictions(panel)
    if not findings.has_useful_panel:
        return
    if diagnostics is not None:
        caption = (
            f"The panel's calibration: the share of “{panel.panel.positive_}” among held-out "
            "samples with a like probability, with 95% intervals. On the diagonal, the "
            "probabilities are right."
        )
        yield Figure("calibration", caption, panels.calibration(diagnostics))
    caption = "The panel's features in each sample, in standard deviations (SD) from their mean."
    yield Figure("profiles", f"{caption} {caveats.FLATTERING_PICTURE}", panels.profiles(panel))


def _pairs(findings: Findings, places: range) -> Iterator[Figure]:
    analysis = findings.analysis
    found = analysis.interactions()[["first", "second"]][places.start : places.stop]
    for place, (first, second) in enumerate(found.to_numpy(), places.start + 1):
        caption = f"The target by “{first}” and “{second}”, which act together."
        yield Figure(f"pair {place}", caption, pairs.outcome(analysis, first, second))


def _predictions(panel: PanelResults) -> Figure:
    held_out = panel.validation.held_out
    caption = f"The panel on held-out samples: {_what_is_drawn(held_out)}"
    return Figure("predictions", caption, results.predictions(held_out))


def _curve_of_the_list(findings: Findings) -> Iterator[Figure]:
    analysis = findings.analysis
    if analysis.can_be_validated:
        result = analysis.validation()
        by = final_list.ordering(analysis)
        curve = results.validation_curve(result, len(findings.final), by)
        caption = f"The held-out score of the best features by {by}, with {analysis.model}."
        caption += " The band is the 95% interval."
        yield Figure("validation curve", caption, curve)


def _what_is_drawn(held_out: HeldOut) -> str:
    if isinstance(held_out.target, Survival):
        return "Kaplan–Meier curves of the thirds by predicted risk."
    if held_out.target.has_classes:
        return f"the true classes against the predicted ones. {caveats.on_the_counts(held_out)}"
    return "each prediction against the true value."
