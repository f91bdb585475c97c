"""Relief-family feature selection. docs/api.md is the guide."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from relief_core.evidence.agreement import agreement
from relief_core.evidence.comparison import compare
from relief_core.evidence.feature_table import feature_table
from relief_core.evidence.independent import validate_on
from relief_core.evidence.interactions import interactions
from relief_core.evidence.refitted_cuts import Plateau, Stable
from relief_core.evidence.stability import stability, weights_by_part
from relief_core.evidence.sweeps import contrast, sweep
from relief_core.evidence.validation import validate
from relief_core.prediction.margin_search import MarginSearch
from relief_core.prediction.models.svm import SVM
from relief_core.prediction.panel import Panel, load_panel
from relief_core.project.holdout import split_rows
from relief_core.project.row_sample import sample_rows
from relief_core.reading.dataset import Dataset, load_dataset
from relief_core.reading.examples import load_example
from relief_core.reading.new_samples import load_new_samples
from relief_core.relief.estimators import (
    SURF,
    SWRF,
    MultiSURF,
    MultiSURFstar,
    MultiSWRF,
    MultiSWRFDB,
    MultiSWRFDBstar,
    MultiSWRFstar,
    MuRelief,
    Relief,
    ReliefF,
    RReliefF,
    SURFstar,
    SWRFstar,
)
from relief_core.relief.explain import explain, suspects
from relief_core.relief.wrappers import IterRelief, TuRF, VLSRelief
from relief_core.rivals.chosen import Chosen
from relief_core.rivals.column_scores import AnovaF, ChiSquare, Consensus, ForestImportance
from relief_core.rivals.greedy import CFS, FCBF, MRMR
from relief_core.rivals.information import MutualInformation
from relief_core.rivals.lasso import Lasso
from relief_core.runtime.errors import DataError
from relief_core.samples.resampling import Folds, Holdout
from relief_core.selection.cuts import (
    AboveChance,
    FalseDiscoveryRate,
    Knee,
    LargestGap,
    MinWeight,
    TopN,
    TopPercent,
)
from relief_core.selection.recipe import Recipe

if TYPE_CHECKING:
    from relief_core.charts.by_result import plot
    from relief_core.export.folder import report

# These are imported on first use, as the charts and the exports are slow to import.
_LAZY = {"plot": "charts.by_result", "report": "export.folder"}


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_LAZY[name]}"), name)


__all__ = [
    "CFS",
    "FCBF",
    "MRMR",
    "SURF",
    "SVM",
    "SWRF",
    "AboveChance",
    "AnovaF",
    "ChiSquare",
    "Chosen",
    "Consensus",
    "DataError",
    "Dataset",
    "FalseDiscoveryRate",
    "Folds",
    "ForestImportance",
    "Holdout",
    "IterRelief",
    "Knee",
    "LargestGap",
    "Lasso",
    "MarginSearch",
    "MinWeight",
    "MuRelief",
    "MultiSURF",
    "MultiSURFstar",
    "MultiSWRF",
    "MultiSWRFDB",
    "MultiSWRFDBstar",
    "MultiSWRFstar",
    "MutualInformation",
    "Panel",
    "Plateau",
    "RReliefF",
    "Recipe",
    "Relief",
    "ReliefF",
    "SURFstar",
    "SWRFstar",
    "Stable",
    "TopN",
    "TopPercent",
    "TuRF",
    "VLSRelief",
    "agreement",
    "compare",
    "contrast",
    "explain",
    "feature_table",
    "interactions",
    "load_dataset",
    "load_example",
    "load_new_samples",
    "load_panel",
    "plot",
    "report",
    "sample_rows",
    "split_rows",
    "stability",
    "suspects",
    "sweep",
    "validate",
    "validate_on",
    "weights_by_part",
]
