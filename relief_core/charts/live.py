"""What the Overview's live views draw, as plain data for `ui/web/live.js`."""

from base64 import b64encode
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from plotly.colors import sample_colorscale
from scipy.stats import rankdata

from relief_core.charts import style
from relief_core.project import sentences
from relief_core.project.analysis import Analysis
from relief_core.project.exploration import Cell, Ranking
from relief_core.runtime.wording import rounded

N_BARS = 60
_MOST_POINTS = 600  # on the map; each is sent once for every k and every count
_FAR = 99  # percentile; a sample more than half as far out again is drawn at the edge
_SHADES = 7  # of an amount


@dataclass(frozen=True)
class Scene:
    analysis: Analysis
    everything: Cell  # all features
    assumption: str | None

    @cached_property
    def rows(self) -> np.ndarray:
        """The samples that are drawn."""
        strata = self.analysis.samples.target.strata
        return style.scattered(np.empty((len(strata), 0)), strata, _MOST_POINTS)

    def of(self, own: Cell | None, baseline: float | None) -> dict[str, Any]:
        """Return all that does not depend on k."""
        analysis = self.analysis
        return {
            "excluded": analysis.samples.names[analysis.recipe.excluded(analysis.samples)].tolist(),
            "all": self._cell(self.everything),
            "own": own and self._own(own, baseline),
            "baseline": _number(baseline),
            "measure": analysis.measure,
            "why_no_score": sentences.why_no_score(analysis),
            "rows": self.rows.tolist(),
            "ids": analysis.data.ids.iloc[self.rows].astype(str).tolist(),
            "palette": {"kept": style.KEPT, "redundant": style.REDUNDANT, "miss": style.CHANCE},
        } | self._colouring()

    def rankings(self, by_k: dict[Any, Ranking]) -> dict[str, Any]:
        return {str(k): self._ranking(each) for k, each in by_k.items()}

    def _ranking(self, ranking: Ranking) -> dict[str, Any]:
        names = self.analysis.samples.names
        leading = ranking.cells[-1].features if ranking.cells else ranking.walked[:0]
        best = ranking.scores.order[:N_BARS]
        weights = ranking.scores.weights
        # A feature that was passed over counts as redundant once the list has gone past it.
        n_before = np.cumsum(np.isin(ranking.walked, leading))
        passed = dict(zip(ranking.walked[:N_BARS], n_before.tolist(), strict=False))
        cells = [
            self._cell(cell) | {"sentence": self._sentence(cell, ranking.baseline)}
            for cell in ranking.cells
        ]
        bars = [
            {"name": names[n], "label": label, "weight": float(weights[n]), "after": passed.get(n)}
            for n, label in zip(best, self.analysis.labels(names[best]), strict=True)
        ]
        return {"bars": bars, "list": names[leading].tolist(), "cells": cells}

    def _own(self, cell: Cell, baseline: float | None) -> dict[str, Any]:
        names = self.analysis.samples.names[cell.features].tolist()
        return self._cell(cell) | {"list": names, "sentence": self._sentence(cell, baseline, True)}

    def _sentence(self, cell: Cell, baseline: float | None, is_own: bool = False) -> str:
        said = sentences.cell_score(self.analysis, cell, self.everything, baseline, is_own)
        return f"{said} ({self.assumption})" if self.assumption else said

    def _cell(self, cell: Cell) -> dict[str, Any]:
        points = cell.points[self.rows]
        sizes = np.abs(points).max(axis=1)
        reach = min(sizes.max(), 1.5 * np.percentile(sizes, _FAR)) or 1
        is_wrong = np.zeros(0, bool) if cell.is_wrong is None else cell.is_wrong[self.rows]
        score, low, high = map(_number, cell.score or (None, None, None))
        return {
            "count": len(cell.features),
            "score": score,
            "low": low,
            "high": high,
            "points": _packed((127 * (points / reach).clip(-1, 1)).round().astype(np.int8)),
            "wrong": _packed(np.packbits(is_wrong, bitorder="little")),
        }

    def _colouring(self) -> dict[str, Any]:
        """Return the entries of the legend, and each drawn sample's place among them."""
        target = self.analysis.samples.target
        matrix = target.matrix[self.rows]
        if not target.is_quantity:
            kinds = np.where(matrix.any(axis=1), matrix.argmax(axis=1), target.n_outputs)
            names = [*target.labels, "no label"][: max(kinds.max() + 1, target.n_outputs)]
            return {"kinds": kinds.tolist(), "legend": names, "colours": style.colours(len(names))}
        amounts = matrix[:, 0]
        kinds = ((rankdata(amounts) - 0.5) * _SHADES // len(amounts)).astype(int)
        return {
            "kinds": kinds.tolist(),
            "scale": [target.amount, rounded(amounts.min()), rounded(amounts.max())],
            "colours": sample_colorscale("Viridis", np.linspace(0.1, 0.95, _SHADES)),
        }


def _number(value: Any) -> float | None:
    """JSON has no NaN."""
    return None if value is None or not np.isfinite(value) else float(value)


def _packed(array: np.ndarray) -> str:
    return b64encode(array.tobytes()).decode()
