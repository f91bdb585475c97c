"""Settings that are out of force, so that a trip through another choice does not lose them."""

from dataclasses import dataclass, field, fields, replace
from typing import Any

from relief_core.project import catalog
from relief_core.relief.estimators import ReliefBase
from relief_core.relief.wrappers import variant_of
from relief_core.selection.recipe import DEFAULT_OPTIONS, Recipe


@dataclass(frozen=True)
class Remembered:
    max_correlation: float | None = Recipe.max_correlation
    n_kept: int | None = None  # the count that a second stage has taken over
    roles: dict[str, str | None] = field(default_factory=dict)  # before a column was a covariate
    options: dict[str, Any] = field(default_factory=DEFAULT_OPTIONS.copy)  # for all algorithms
    methods: dict[type, Any] = field(default_factory=dict)  # cuts and second stages

    def including(self, recipe: Recipe) -> "Remembered":
        options = self.options
        variant = variant_of(recipe.used_scorer)
        if isinstance(variant, ReliefBase):
            own = variant.get_params(deep=False)
            others = {name: value for name, value in options.items() if name not in own}
            options = others | catalog.changed_parameters(variant)
        methods = {type(each): each for each in (recipe.used_cut, recipe.second_stage)}
        return replace(
            self,
            max_correlation=recipe.max_correlation or self.max_correlation,
            options=options,
            methods=self.methods | methods,
        )

    def algorithm(self, kind: Any) -> Any:
        names = {each.name for each in fields(kind)}
        return kind(**{name: value for name, value in self.options.items() if name in names})

    def method(self, kind: Any) -> Any:
        return self.methods[kind] if kind in self.methods else kind()
