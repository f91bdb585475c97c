"""Settings that are out of force, so that a trip through another choice does not lose them."""

from dataclasses import fields, replace
from typing import Any

from relief_core.project import catalog
from relief_core.project.analysis import Analysis
from relief_core.relief.estimators import ReliefBase
from relief_core.relief.wrappers import variant_of, with_variant
from relief_core.selection.recipe import Recipe


class Remembered:
    def __init__(self) -> None:
        self.max_correlation = Recipe().max_correlation
        self.roles: dict[str, str | None] = {}  # as set before a column became a covariate
        self._options: dict[str, Any] = {}  # the algorithms share theirs
        self._methods: dict[type, Any] = {}  # cuts and second stages
        self._by_target: dict[str, tuple[type, str | None]] = {}  # the algorithm and the measure

    def note(self, analysis: Analysis) -> None:
        recipe = analysis.recipe
        variant = variant_of(recipe.used_scorer)
        if isinstance(variant, ReliefBase):
            own = variant.get_params(deep=False)
            others = {name: value for name, value in self._options.items() if name not in own}
            self._options = others | catalog.changed_parameters(variant)
        self._methods |= {type(each): each for each in (recipe.used_cut, recipe.second_stage)}
        self._by_target[_target(analysis)] = type(variant), analysis.settings.cv_options.scoring
        self.max_correlation = recipe.max_correlation or self.max_correlation

    def algorithm(self, kind: Any) -> Any:
        names = {each.name for each in fields(kind)}
        return kind(**{name: value for name, value in self._options.items() if name in names})

    def method(self, kind: Any) -> Any:
        return self._methods[kind] if kind in self._methods else kind()

    def on_return(self, analysis: Analysis) -> Analysis:
        """Give a target the algorithm and the measure that it had when it was left."""
        if _target(analysis) not in self._by_target:
            return analysis
        recipe = analysis.recipe
        (kind, scoring) = self._by_target[_target(analysis)]
        if kind in catalog.VARIANTS:
            recipe = replace(recipe, scorer=with_variant(recipe.used_scorer, self.algorithm(kind)))
        return analysis.using(recipe, replace(analysis.settings.cv_options, scoring=scoring))


def _target(analysis: Analysis) -> str:
    return repr((analysis.data.reading.target, analysis.data.task))
