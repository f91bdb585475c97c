"""Every query of a small toy, worked out ahead, so that the browser has only to draw."""

from typing import Any

import numpy as np
import pandas as pd

from relief_core.lessons import arithmetic, steps
from relief_core.lessons.points import Point, points_of, toy_of
from relief_core.relief.estimators import ReliefF
from relief_core.samples.samples import Samples


def scene(points: list[Point], k: int) -> dict[str, Any]:
    """A frame for each point as the query, and the weights. Both are empty for too few points."""
    toy = toy_of(points)
    scorer = _scorer(k)
    drawn = {"points": [point._asdict() for point in points], "frames": [], "weights": []}
    if toy is None:
        return drawn
    frames = [_frame(scorer, toy, query) for query in range(toy.n_rows)]
    return drawn | {"frames": frames, "weights": _weights(toy, scorer.scores(toy).weights)}


def tour(toy: Samples, k: int) -> dict[str, Any]:
    """The toy's scene, with the weights so far in each frame."""
    drawn = scene(points_of(toy), k)
    updates = [steps.step(_scorer(k), toy, query, [0, 1]).update for query in range(toy.n_rows)]
    running = pd.DataFrame(updates).expanding().mean()
    for frame, so_far in zip(drawn["frames"], running.to_numpy(), strict=True):
        frame["running"] = _weights(toy, so_far)
    return drawn


def _scorer(k: int) -> ReliefF:
    """Nothing is scaled, so the distances in the picture are the ones that count."""
    return ReliefF(k, scaling="none")


def _frame(scorer: ReliefF, toy: Samples, query: int) -> dict[str, Any]:
    step = steps.step(scorer, toy, query, [0, 1])
    if not len(step.neighbours):
        return {"hits": [], "misses": [], "sums": [], "notes": [arithmetic.ALONE]}
    return {
        "hits": step.neighbours[step.is_hit].tolist(),
        "misses": step.neighbours[~step.is_hit].tolist(),
        "sums": [each._asdict() for each in arithmetic.sums(step)],
        "notes": arithmetic.ties(step, toy.target.values, scorer.n_neighbors),
    }


def _weights(toy: Samples, values: np.ndarray) -> list[dict[str, Any]]:
    return [
        {"feature": name, "value": value, "text": arithmetic.signed(value)}
        for name, value in zip(toy.names, values.tolist(), strict=True)
    ]
