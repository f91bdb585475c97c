"""The settings of a recipe that are worth sweeping, each with useful values."""

from math import prod
from typing import Any, NamedTuple

import pandas as pd

from relief_core.evidence.sweeps import MODEL_K, Sweep, with_settings
from relief_core.project import catalog
from relief_core.relief.engine.metrics import METRICS
from relief_core.relief.engine.space import SCALINGS
from relief_core.relief.estimators import ReliefBase, ReliefF
from relief_core.relief.wrappers import variant_of
from relief_core.runtime.errors import DataError
from relief_core.runtime.wording import listed
from relief_core.samples.samples import Samples
from relief_core.selection.recipe import Recipe

ALGORITHM = "algorithm"
K = "n_neighbors"
MOST_CELLS = 100  # settings in one sweep on the page
_CUT_AXES: dict[str, tuple[str, list[Any]]] = {
    "alpha": ("Significance level", [0.01, 0.05, 0.1, 0.2]),
    "n": ("Number kept", [2, 5, 10, 20, 50, 100]),
    "p": ("Percent kept", [1.0, 2.0, 5.0, 10.0, 25.0]),
    "w": ("Minimum weight", [0.0, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5]),
    "threshold": ("Stable from frequency", [0.6, 0.7, 0.8, 0.9]),
}


class Axis(NamedTuple):
    label: str
    parameter: str
    values: dict[str, Any]  # by label
    number: type | None = None  # int or float, where any number may be typed

    @property
    def defaults(self) -> list[str]:
        return list(self.values)[: None if self.number else 4]


def _numbers(label: str, parameter: str, values: list[Any]) -> Axis:
    return Axis(label, parameter, {f"{value:g}": value for value in values}, type(values[0]))


def axes(recipe: Recipe, samples: Samples, model: str) -> dict[str, Axis]:
    """The keys are stored in project files."""
    path = catalog.variant_path(recipe)
    variant = variant_of(recipe.used_scorer)
    kinds = catalog.suiting(catalog.VARIANTS, samples.target)
    known = {}
    if hasattr(variant, "n_neighbors"):
        ks = [k for k in (1, 3, 5, 10, 20, 40) if k < samples.n_rows]
        known[K] = _numbers("Neighbours k", f"{path}__n_neighbors", ks)
    if isinstance(variant, ReliefBase):
        if len(kinds) > 1:
            algorithms = {catalog.label(kind): catalog.switched(variant, kind) for kind in kinds}
            known[ALGORITHM] = Axis("Algorithm", path, algorithms)
        known["metric"] = Axis("Metric", f"{path}__metric", {name: name for name in METRICS})
        known["scaling"] = Axis("Scaling", f"{path}__scaling", {name: name for name in SCALINGS})
        queries = [-(-samples.n_rows // d) for d in (8, 4, 2, 1)]
        known["n_queries"] = _numbers("Queries", f"{path}__n_queries", queries)
    of_cut = () if recipe.n_kept else recipe.used_cut.get_params()  # a count goes past any cut
    for name in _CUT_AXES.keys() & of_cut:
        known[name] = _numbers(_CUT_AXES[name][0], f"cut__{name}", _CUT_AXES[name][1])
    if recipe.second_stage is None:
        thresholds = [0.5, 0.7, 0.85, 0.95]
        known["max_correlation"] = _numbers("Correlation threshold", "max_correlation", thresholds)
    if model == "knn":
        known["model_k"] = _numbers("KNN's k", MODEL_K, [1, 3, 5, 9, 15])
    return known


class SweepPlan(NamedTuple):
    grid: dict[str, list[Any]]  # for `sweep`
    index: pd.Index  # the same settings, in the user's words

    @classmethod
    def of(cls, recipe: Recipe, axes: dict[str, Axis], chosen: dict[str, list[str]]) -> "SweepPlan":
        """`chosen` holds the labels of each axis's values, as picked or typed."""
        names = sorted(chosen, key=lambda name: name != ALGORITHM)  # it replaces the whole scorer
        values = {name: _parsed(axes[name], chosen[name]) for name in names}
        for name in names:
            _check(recipe, axes[name], values[name])
        if ALGORITHM in values and K in values:
            raise DataError("Most algorithms have no k. Vary the algorithm with another setting.")
        if not all(values.values()):
            raise DataError("Choose at least one value for each setting.")
        if prod(map(len, values.values())) > MOST_CELLS:
            raise DataError(
                f"A sweep here holds up to {MOST_CELLS} settings. Use `sweep` in Python for more."
            )
        index = pd.MultiIndex.from_product(
            [list(each) for each in values.values()], names=[axes[name].label for name in names]
        )
        grid = {axes[name].parameter: list(values[name].values()) for name in names}
        return cls(grid, index if len(names) > 1 else index.get_level_values(0))

    @property
    def title(self) -> str:
        return " · ".join(self.index.names)

    @property
    def labels(self) -> list[str]:
        return [cell if isinstance(cell, str) else " · ".join(cell) for cell in self.index]

    @property
    def varies_cut(self) -> bool:
        """The best features do not depend on the cut, so then the final list must be scored."""
        return any(name.startswith("cut__") for name in self.grid)

    def scored(self, result: Sweep) -> tuple[pd.DataFrame, pd.DataFrame]:
        """Return settings × counts, and each setting's score, best and within_noise."""
        cells = result.curves
        standings = result.curve_means
        if self.varies_cut and result.scores is not None:
            standings = result.scores
            cells = cells.assign(**{"Final list": standings["score"]})
        return cells.set_axis(self.labels), standings.set_axis(self.labels)

    @staticmethod
    def advised(standings: pd.DataFrame, in_force: int | None) -> int:
        """Keep the present setting, unless another is better beyond noise."""
        if in_force is not None and standings["within_noise"].iloc[in_force]:
            return in_force
        return int(standings["best"].argmax())


def _check(recipe: Recipe, axis: Axis, values: dict[str, Any]) -> None:
    for label, value in values.items() if axis.number else ():
        try:
            if axis.parameter == MODEL_K:  # it has the limits of Relief's
                ReliefF(value).check()
            else:
                with_settings(recipe, {axis.parameter: value}).check()
        except ValueError:
            usual = list(axis.values)
            raise DataError(
                f"{axis.label} cannot be {label}. Usual values run from {usual[0]} to {usual[-1]}."
            ) from None


def _parsed(axis: Axis, labels: list[str]) -> dict[str, Any]:
    if axis.number is None:
        return {label: axis.values[label] for label in labels}
    try:
        numbers = sorted({axis.number(label) for label in labels})
    except ValueError:
        kind = "whole numbers" if axis.number is int else "numbers"
        raise DataError(f"{axis.label} takes {kind}, not all of {listed(labels, 20)}.") from None
    return {f"{number:g}": number for number in numbers}
