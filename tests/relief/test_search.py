"""The shortcuts of the neighbour search, against sorting every row's plain distances."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist

from relief_core import ReliefF
from relief_core.relief.engine import search, shortlists
from relief_core.simd.byte_kernels import STEPS
from relief_core.simd.lanes import HAS_BYTE_SUMS

needs_bytes = pytest.mark.skipif(not HAS_BYTE_SUMS, reason="This processor has no rough scan.")
TABLES = {
    "normal": lambda rng, n: rng.normal(size=(n, 77)),
    "one feature": lambda rng, n: rng.normal(size=(n, 1)),
    "wide": lambda rng, n: rng.normal(size=(n, 601)),
    "heavy tails": lambda rng, n: rng.standard_cauchy(size=(n, 40)),
    "ties": lambda rng, n: rng.integers(5, size=(n, 9)) * 1.0,
    # Rounding on one shared grid would err the same way in every copy.
    "copied columns": lambda rng, n: np.repeat(rng.random((n, 2)), 700, axis=1),
}


def distances_of(X, classes, groups=None, scaling="range"):
    scorer = ReliefF(scaling=scaling)
    return scorer.geometry(scorer.read(X, classes, groups))[1]


@pytest.mark.parametrize("k", [1, 10, 70, 500])
@pytest.mark.parametrize("n_rows", [5, 64, 331])
def test_the_scan_lists_the_nearest_of_each_class_and_their_ties(n_rows, k):
    rng = np.random.default_rng(0)
    distances = rng.integers(200, size=(20, n_rows)).astype(np.float32)
    distances[rng.random(distances.shape) < 0.1] = np.nan
    classes = rng.choice(4, n_rows, p=[0.7, 0, 0.28, 0.02]).astype(np.int32)
    lists = shortlists.nearest_first(shortlists.scan(distances, classes, k, 0.0))
    for q, row in enumerate(distances):
        nearer = (row[None] < row[:, None]) & (classes[None] == classes[:, None])
        found = lists.rows[lists.starts[q] : lists.starts[q + 1]]
        assert sorted(found) == np.flatnonzero((nearer.sum(axis=1) < k) & ~np.isnan(row)).tolist()
        assert_array_equal(lists.distances[lists.starts[q] :][: len(found)], np.sort(row[found]))


@needs_bytes
@pytest.mark.parametrize("kind", TABLES)
@pytest.mark.parametrize(("scaling", "spread"), [("range", np.ptp), ("zscore", np.std)])
def test_rough_distances_stay_well_within_their_margin(kind, scaling, spread):
    X = TABLES[kind](np.random.default_rng(1), 150)
    rough = distances_of(X, np.arange(150) % 2, scaling=scaling).rough
    scaled = (X - X.min(0)) / spread(X, axis=0)
    expected = cdist(scaled, scaled, "cityblock") * STEPS / scaled.max()
    np.fill_diagonal(expected, np.nan)
    assert_allclose(rough.rows(np.array([0, 149])), expected[[0, 149]], atol=rough.slack / 2)
    rough.expect(150)
    assert_allclose(rough.rows(np.arange(150)), expected, atol=rough.slack / 2)


@needs_bytes
@pytest.mark.parametrize("grouped", [False, True])
@pytest.mark.parametrize("kind", TABLES)
@pytest.mark.parametrize("scaling", ["range", "zscore"])
def test_the_rough_scan_finds_the_very_same_lists(kind, scaling, grouped, monkeypatch):
    rng, queries = np.random.default_rng(2), np.arange(300)
    X, classes = TABLES[kind](rng, 300), rng.choice(3, 300, p=[0.6, 0.38, 0.02]).astype(np.int32)
    found = []
    for rows_per_candidate in (np.inf, 0.1):
        monkeypatch.setattr(search, "_ROWS_PER_CANDIDATE", rows_per_candidate)
        distances = distances_of(X, classes, queries // 3 if grouped else None, scaling)
        finder = search.Search(distances, classes, 5)
        finder.expect(300)
        assert (finder._rough is None) == (rows_per_candidate > 1)
        found.append(finder.nearest(queries))
    for exact, rough in zip(*found, strict=True):
        assert_array_equal(exact, rough)


@needs_bytes
def test_a_table_of_ties_is_scanned_exactly():
    rng, classes = np.random.default_rng(0), np.arange(2000, dtype=np.int32) % 2
    for X, is_rough in ((rng.random((2000, 8)), True), (rng.integers(4, size=(2000, 1)), False)):
        finder = search.Search(distances_of(X, classes), classes, 10)
        finder.expect(2000)
        assert (finder._rough is not None) == is_rough


@needs_bytes
def test_z_scores_of_genotypes_take_the_rough_scan():
    rng = np.random.default_rng(0)
    X = rng.binomial(2, rng.uniform(0.05, 0.5, 200), (1600, 200))
    classes = np.arange(1600, dtype=np.int32) % 2
    finder = search.Search(distances_of(X, classes, scaling="zscore"), classes, 10)
    finder.expect(1600)
    assert finder._rough is not None
