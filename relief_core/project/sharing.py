"""A panel as it leaves its study: with its target, its score and what limits it."""

from copy import copy
from dataclasses import replace

from relief_core.prediction.panel import Panel
from relief_core.prediction.provenance import Provenance
from relief_core.project import caveats, sentences
from relief_core.project.panel_results import PanelResults


def panel_to_share(results: PanelResults) -> Panel:
    panel = copy(results.panel)
    panel.provenance_ = replace(
        Provenance.of(results.analysis.data, None, panel.calculator_.checked_columns),
        score=sentences.panel_score(results),
        warnings=caveats.on_every_prediction(results),
    )
    return panel
