"""The comparison that the user has set up on the Compare page."""

from collections.abc import Hashable
from typing import Any

from relief_core.base import Scorer
from relief_core.evidence.comparison import COUNT, Comparison
from relief_core.prediction.models import models_for
from relief_core.prediction.models.svm import SVM
from relief_core.project import catalog
from relief_core.project.analysis import Analysis
from relief_core.project.record import Views
from relief_core.project.test_file_scores import second_table
from relief_core.relief.wrappers import variant_of
from relief_core.runtime.cache import signature

# These cells fill in last, the slowest at the end.
_SLOW = ("svm", "forest", "Forest importance", "Lasso")


def selectors(analysis: Analysis) -> dict[str, Scorer]:
    """Return every selector by its label, beginning with the recipe's own."""
    own = analysis.recipe.used_scorer
    variant = variant_of(own)
    target = analysis.samples.target
    rivals = {catalog.label(kind): kind() for kind in catalog.suiting(catalog.RIVALS, target)}
    variants = {
        catalog.label(kind): catalog.switched(variant, kind)
        for kind in catalog.suiting(catalog.VARIANTS, target)
    }
    name = catalog.label(own)
    return {name: own} | {key: each for key, each in (rivals | variants).items() if key != name}


def model_labels(analysis: Analysis) -> dict[str, str]:
    target = analysis.samples.target
    return {name: kind.label(target) for name, kind in models_for(target).items()}


def chosen_models(analysis: Analysis, views: Views) -> list[str]:
    return [name for name in model_labels(analysis) if name in views.models] or ["knn"]


def count_of(analysis: Analysis, views: Views) -> int:
    """At first it is a number that leaves the methods something to choose from."""
    n_features = analysis.samples.n_features
    return min(views.top or min(COUNT, max(1, n_features // 2)), n_features)


def planned(analysis: Analysis, views: Views) -> Comparison:
    """Return the comparison, with none of its cells scored yet."""
    known = selectors(analysis)
    names = [next(iter(known)), *(name for name in views.rivals if name in known)]
    labels = model_labels(analysis)
    models: dict[str, Any] = {
        labels[name]: SVM(views.svm_c, views.svm_gamma) if name == "svm" else name
        for name in chosen_models(analysis, views)
    }
    return Comparison.planned(
        analysis.recipe,
        analysis.samples,
        {name: known[name] for name in names},
        models,
        None if views.own_counts else count_of(analysis, views),
        analysis.settings.cv_options,
        second_table(analysis) if analysis.has_test_set else None,
    )


def is_possible(analysis: Analysis) -> bool:
    return analysis.can_be_validated or analysis.has_test_set


def for_the_report(analysis: Analysis, views: Views) -> Comparison | None:
    """Return the comparison, if the user has made one."""
    return (
        planned(analysis, views).completed()
        if views.has_compared and is_possible(analysis)
        else None
    )


def cell_key(comparison: Comparison, method: str, model: str) -> Hashable:
    """Return all that a cell depends on, so that adding another does not compute it anew."""
    return hash(signature([comparison.recipes.get(method), comparison.validators[model].model]))


def quickest_first(comparison: Comparison) -> list[tuple[str, str]]:
    def slowness(place: tuple[str, str]) -> int:
        method, model = place
        kind = comparison.validators[model].model.kind(comparison.validator.samples.target)
        return sum(2**rank for rank, name in enumerate(_SLOW) if name in (method, kind.name))

    return sorted(comparison.places, key=slowness)
