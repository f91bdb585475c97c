"""The search for each query's nearest rows."""

import numpy as np

from relief_core.relief.engine.distances import Distances
from relief_core.relief.engine.quantised import QuantisedDistances
from relief_core.relief.engine.shortlists import Shortlists, nearest_first, scan, trimmed
from relief_core.relief.engine.trees import Trees

_PROBES = 16
_ROWS_PER_CANDIDATE = 12  # with more candidates, their exact distances eat up the gain
_CANDIDATES_PER_NEIGHBOUR = 1.5  # there are seldom fewer


class Search:
    """Takes the quickest of three ways to the same lists: trees, a rough scan, or an exact one."""

    def __init__(self, distances: Distances, classes: np.ndarray, k: int) -> None:
        self._distances, self._classes, self._k = distances, classes, k
        self._rough: QuantisedDistances | None = None
        self._trees: Trees | None = None

    def expect(self, n_queries: int) -> None:
        """Choose the way, and do what all batches of queries share."""
        self._trees = Trees.if_quicker(self._distances, self._classes, self._k)
        self._rough = None if self._trees else self._rough_if_quicker()
        (self._rough or self._distances).expect(n_queries)

    def nearest(self, queries: np.ndarray) -> Shortlists:
        lists = None if self._trees is None else self._trees.nearest(queries, self._k)
        if lists is not None:
            return lists
        if self._rough is None:
            return nearest_first(self._scan(self._distances, queries))
        starts, rows, _ = self._scan(self._rough, queries)
        exact = Shortlists(starts, rows, self._rough.exactly(queries, starts, rows))
        return nearest_first(trimmed(exact, self._classes, self._k, self._distances.slack))

    def _scan(self, table: Distances | QuantisedDistances, queries: np.ndarray) -> Shortlists:
        return scan(table.rows(queries), self._classes, self._k, table.slack)

    def _rough_if_quicker(self) -> QuantisedDistances | None:
        """Ties and far-off values leave many candidates, which a few queries will show."""
        n = self._distances.n_rows
        most = n / _ROWS_PER_CANDIDATE
        fewest = np.minimum(np.bincount(self._classes), self._k).sum()
        if self._distances.is_whole or fewest * _CANDIDATES_PER_NEIGHBOUR > most:
            return None
        rough, probes = self._distances.rough, np.arange(0, n, -(-n // _PROBES))
        if rough is None or len(self._scan(rough, probes).rows) > most * len(probes):
            return None
        return rough


class AtypicalSearch(Search):
    """Ranks the rows of each class by how far their distance is from that class's mean distance."""

    def expect(self, n_queries: int) -> None:
        self._distances.expect(n_queries)

    def _scan(self, table: Distances | QuantisedDistances, queries: np.ndarray) -> Shortlists:
        distances, classes = table.rows(queries).astype(float), self._classes
        members = classes[:, None] == np.arange(classes.max() + 1)
        means = np.nan_to_num(distances) @ members / (~np.isnan(distances) * 1.0 @ members).clip(1)
        farthest = np.fmax.reduce(distances, axis=1, keepdims=True)
        typicality = (2 * farthest - np.abs(distances - means[:, classes])).astype(np.float32)
        return scan(typicality, classes, self._k, table.slack)
