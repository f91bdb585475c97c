"""A KD-tree for each class, for tall tables of very few features."""

import numpy as np
from scipy.spatial import KDTree

from relief_core.relief.engine.distances import RELATIVE_ROUNDING, Distances
from relief_core.relief.engine.shortlists import Shortlists

# From how many rows the tree wins, by the number of features: see benchmarks/scale.py.
TREE_FROM_ROWS = {1: 5000, 2: 5000, 3: 10_000, 4: 25_000}
TREE_UP_TO_K = 200
_SPARE = 4  # the query itself, and room to see where a tie ends


class Trees:
    def __init__(self, distances: Distances, points: np.ndarray, classes: np.ndarray) -> None:
        self._distances, self._points = distances, points
        members = [np.flatnonzero(classes == label) for label in np.unique(classes)]
        self._trees = [(rows, KDTree(points[rows])) for rows in members]

    @classmethod
    def if_quicker(cls, distances: Distances, classes: np.ndarray, k: int) -> "Trees | None":
        space = distances.space
        suits = (
            space.n_rows >= TREE_FROM_ROWS.get(int(space.varying.sum()), np.inf)
            and k <= TREE_UP_TO_K
            and space.is_held
            and not (space.nominal.any() or len(distances.importance))
            and distances.metric != "cosine"
            and distances.groups is None
        )
        points = space.scaled()[:, space.varying].astype(float) if suits else None
        return None if points is None or np.isnan(points).any() else cls(distances, points, classes)

    def nearest(self, queries: np.ndarray, k: int) -> Shortlists | None:
        """None if a tie may run past what a tree returned."""
        power = 1 if self._distances.metric == "manhattan" else 2
        slack, all_rows, all_distances = self._distances.slack, [], []
        for members, tree in self._trees:
            count = min(k + _SPARE, len(members))
            distances, places = tree.query(self._points[queries], np.arange(count) + 1, p=power)
            if count < len(members):
                reach = distances[:, k] * (1 + RELATIVE_ROUNDING) + slack
                if (distances[:, -1] <= reach).any():
                    return None
            all_rows.append(members[places])
            all_distances.append(np.where(members[places] == queries[:, None], np.inf, distances))
        order = np.argsort(np.hstack(all_distances), axis=1)
        distances = np.take_along_axis(np.hstack(all_distances), order, axis=1)
        rows, others = np.take_along_axis(np.hstack(all_rows), order, axis=1), distances < np.inf
        starts = np.concatenate([[0], np.cumsum(others.sum(axis=1))])
        return Shortlists(
            starts, rows[others].astype(np.int32), distances[others].astype(np.float32)
        )
