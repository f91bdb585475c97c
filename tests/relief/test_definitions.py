"""The engine against other programs' figures, a case by hand, and the slow reference."""

import json
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn import datasets
from sklearn.feature_selection import mutual_info_classif

import relief_core
from relief_core import Relief, ReliefF, RReliefF
from relief_core.relief.engine import pair_table, space, trees
from tests.relief import reference
from tests.tables import mixed, planted

PUBLISHED = json.loads(Path(__file__).with_name("published_weights.json").read_text("utf-8"))
RADIUS = ["SURF", "SURFstar", "MultiSURF", "MultiSURFstar", "SWRF", "MultiSWRF", "MultiSWRFDB"]
RADIUS += ["SWRFstar", "MultiSWRFstar", "MultiSWRFDBstar"]
SEEDS = range(6)


def assert_weights(estimator, X, y, expected, **fitting):
    assert_allclose(
        estimator.fit(X, y, **fitting).feature_importances_, expected, atol=2e-6, rtol=2e-6
    )


@pytest.mark.parametrize("case", PUBLISHED, ids=lambda case: case["name"])
def test_published_weights(case):
    X, y = getattr(datasets, case["data"])(return_X_y=True)
    weights = eval(case["estimator"], vars(relief_core)).fit(X, y).feature_importances_
    assert_allclose(weights, case["weights"], atol=case["tolerance"], rtol=0)


def test_five_rows_by_hand():
    # Miss less hit, row by row: 6 - 1, 5 - 1, 4 - 1, 4 - 4, 8 - 4. The range is 10.
    X, y = np.array([[0.0], [1], [2], [6], [10]]), list("aaabb")
    assert_weights(ReliefF(1), X, y, [(5 + 4 + 3 + 0 + 4) / 5 / 10])


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("scaling", space.SCALINGS)
@pytest.mark.parametrize("metric", ["manhattan", "euclidean"])
def test_relieff_on_gaps_and_ties(seed, scaling, metric):
    X, nominal, y = mixed(seed)
    k, sigma = [1, 3, 10][seed % 3], [None, 2.0][seed % 2]
    distance = reference.distances(X, nominal, scaling, metric)
    expected = reference.relieff(reference.diffs(X, nominal, scaling), distance, y, k, sigma)
    assert_weights(
        ReliefF(k, sigma, nominal=nominal, scaling=scaling, metric=metric), X, y, expected
    )


@pytest.mark.parametrize("seed", SEEDS)
def test_squared_balanced_grouped_and_weighted(seed):
    X, nominal, y = mixed(seed)
    rng = np.random.default_rng(seed)
    groups, importance = rng.integers(12, size=len(y)), rng.integers(1, 5, size=X.shape[1]) / 4
    distance = reference.distances(X, nominal, importance=importance)
    expected = reference.relieff(
        reference.diffs(X, nominal) ** 2, distance, y, 4, None, groups, lambda size: 1
    )
    estimator = ReliefF(
        4, nominal=nominal, squared=True, class_weight="balanced", distance_weights=importance
    )
    assert_weights(estimator, X, y, expected, groups=groups)


@pytest.mark.parametrize(("n_classes", "class_count"), [(2, lambda size: 1), (3, np.sqrt)])
def test_auto_balances_two_classes_fully_and_more_halfway(n_classes, class_count):
    X, nominal, y = mixed(2, n_classes=n_classes)
    diffs = reference.diffs(X, nominal, "zscore")
    expected = reference.relieff(diffs, diffs.sum(axis=2), y, 4, class_count=class_count)
    estimator = ReliefF(4, nominal=nominal, scaling="zscore", class_weight="auto")
    assert_weights(estimator, X, y, expected)


@pytest.mark.parametrize("kind", ["outlier", "genotypes"])
def test_z_scores_of_plain_numbers(kind):
    """Without gaps and categories, distances are summed in whole units. Ties must outlast that."""
    rng = np.random.default_rng(0)
    X = rng.binomial(2, [0.1, 0.2, 0.3, 0.5], (60, 4)).astype(float)
    if kind == "outlier":
        X[:, 0] = np.append(rng.normal(size=59), 50)
    y = np.arange(60) % 2
    diffs = reference.diffs(X, np.zeros(4, bool), "zscore")
    assert_weights(ReliefF(5, scaling="zscore"), X, y, reference.relieff(diffs, diffs.sum(2), y, 5))


@pytest.mark.parametrize("seed", SEEDS)
def test_original_relief(seed):
    X, nominal, y = mixed(seed)
    distance = reference.distances(X, nominal, metric="euclidean")
    assert_weights(
        Relief(nominal=nominal), X, y, reference.relief(reference.diffs(X, nominal), distance, y)
    )


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("name", RADIUS)
def test_radius_rules(seed, name):
    X, nominal, y = mixed(seed)
    groups = np.arange(len(y)) // 3 if seed % 2 else None
    expected = reference.radius(
        name, reference.diffs(X, nominal), reference.distances(X, nominal), y, groups
    )
    assert_weights(getattr(relief_core, name)(nominal=nominal), X, y, expected, groups=groups)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("n_labels", [None, 3])
def test_continuous_and_multilabel(seed, n_labels):
    X, nominal, _ = mixed(seed)
    rng, sigma = np.random.default_rng(seed), [None, 3.0][seed % 2]
    y = rng.integers(2, size=(len(X), n_labels)) if n_labels else rng.normal(size=len(X))
    expected = reference.rrelieff(
        reference.diffs(X, nominal), reference.distances(X, nominal), y, 5, sigma
    )
    assert_weights(RReliefF(5, sigma, nominal=nominal), X, y, expected)
    assert_weights(ReliefF(5, sigma, nominal=nominal), X, y, expected)


@pytest.mark.parametrize("metric", ["cosine", "mahalanobis"])
@pytest.mark.parametrize("n_features", [5, 70])
def test_other_metrics(metric, n_features):
    X, y = (part.to_numpy() for part in planted(30, n_features))
    numeric = np.zeros(n_features, bool)
    expected = reference.relieff(
        reference.diffs(X, numeric), reference.distances(X, numeric, metric=metric), y, 5
    )
    assert_weights(ReliefF(5, metric=metric), X, y, expected)


def test_distance_weighted_by_mutual_information():
    X, y = (part.to_numpy() for part in planted(40, 8))
    numeric, information = np.zeros(8, bool), mutual_info_classif(X, y, random_state=0)
    distance = reference.distances(X, numeric, importance=information)
    expected = reference.relieff(reference.diffs(X, numeric), distance, y, 5)
    assert_weights(ReliefF(5, distance_weights="mutual_information"), X, y, expected)


@pytest.mark.parametrize("seed", SEEDS)
def test_mu_relief(seed):
    X, nominal, y = mixed(seed)
    distance = reference.distances(X, nominal)
    unusual = np.zeros_like(distance)
    for i, j in np.ndindex(distance.shape):
        usual = distance[i, (y == y[j]) & (np.arange(len(y)) != i)].mean()
        unusual[i, j] = -abs(distance[i, j] - usual)
    found = relief_core.MuRelief(4, nominal=nominal).fit(X, y).feature_importances_
    assert_allclose(found, reference.relieff(reference.diffs(X, nominal), unusual, y, 4), atol=1e-6)


def test_far_off_markers_are_refused_and_not_rounded_into_a_wrong_ranking():
    X, y = planted(200, 30)
    for place in range(30):
        X.iloc[place * 5, place] = -99_999_999
    with pytest.raises(relief_core.DataError, match=r"-99,999,999 in .*NaN"):
        ReliefF().fit(X, y)
    assert set(ReliefF(scaling="rank").fit(X, y).ranking_[:4]) == {1, 2, 3, 4}


@pytest.mark.parametrize("name", ["ReliefF", "RReliefF", "SURF", "MultiSURFstar"])
def test_streaming_changes_nothing(name, monkeypatch):
    X = np.random.default_rng(0).integers(3, size=(300, 200), dtype=np.int8)
    y = X[:, 0] ^ X[:, 1]
    expected = getattr(relief_core, name)().fit(X.astype(float), y).feature_importances_
    monkeypatch.setattr(space, "MOST_HELD_CELLS", 0)
    monkeypatch.setattr(space, "BLOCK_CELLS", 1)
    monkeypatch.setattr(pair_table, "MOST_ROWS_HELD", 0)
    assert_weights(getattr(relief_core, name)(), X, y, expected)


@pytest.mark.parametrize("metric", ["manhattan", "euclidean"])
@pytest.mark.parametrize("decimals", [1, 9])
def test_the_tree_changes_nothing(metric, decimals, monkeypatch):
    X, y = planted(400, 3, 1, n_classes=3)
    expected = ReliefF(metric=metric).fit(X.round(decimals), y).feature_importances_
    built, build = [], trees.KDTree
    monkeypatch.setattr(trees, "TREE_FROM_ROWS", {X.shape[1]: 0})
    monkeypatch.setattr(trees, "KDTree", lambda points: built.append(points) or build(points))
    assert_weights(ReliefF(metric=metric), X.round(decimals), y, expected)
    assert len(built) == 3


def test_sampled_queries_are_seeded_and_average_out():
    X, y = planted(200, 6)
    full = ReliefF().fit(X, y).feature_importances_
    once, again, other = (ReliefF(n_queries=20, random_state=s).fit(X, y) for s in (1, 1, 2))
    many = ReliefF(n_queries=20, n_runs=100).fit(X, y)
    assert (once.feature_importances_ == again.feature_importances_).all()
    assert (once.feature_importances_ != other.feature_importances_).any()
    assert (
        np.abs(many.feature_importances_ - full).max()
        < np.abs(once.feature_importances_ - full).max() / 3
    )
    assert (many.feature_importances_std_ > 0).all()


def test_rows_at_the_top_of_every_range_overflow_nothing():
    X, y = np.random.default_rng(0).random((70, 300)), np.arange(70) % 2
    X[:2], numeric = 1, np.zeros(300, bool)
    expected = reference.relieff(reference.diffs(X, numeric), reference.distances(X, numeric), y)
    assert_weights(ReliefF(), X, y, expected)


@pytest.mark.parametrize("is_held", [True, False])
@pytest.mark.parametrize("spoiler", [None, 4, np.nan])
def test_bit_planes_give_the_plain_distances(spoiler, is_held, monkeypatch):
    rng, kinds = np.random.default_rng(0), np.arange(1100) % 4
    # Yes/no, allele counts, and three and four categories. One odd value rules the planes out.
    X, nominal = rng.integers(np.array([2, 3, 3, 4])[kinds], size=(70, 1100)) * 1.0, kinds >= 2
    if spoiler is not None:
        X[-1, -1] = spoiler
    if not is_held:
        monkeypatch.setattr(space, "MOST_HELD_CELLS", 0)
        monkeypatch.setattr(space, "BLOCK_CELLS", 70 * 500)
    scorer = ReliefF(nominal=nominal)
    scaled, found = scorer.geometry(scorer.typed(scorer.read(X, np.arange(70) % 2)))
    assert bool(len(list(scaled.blocks(with_planes=True))[-1].planes)) == (spoiler is None)
    expected = reference.distances(X, nominal, "range", "manhattan")
    np.fill_diagonal(expected, np.nan)
    assert_allclose(found.rows(np.array([3, 69])), expected[[3, 69]], rtol=1e-6)
    found.expect(70)
    assert_allclose(found.rows(np.arange(70)), expected, rtol=1e-6)
