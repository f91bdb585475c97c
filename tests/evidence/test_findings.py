"""Stability, comparisons, sweeps and the table of features."""

import joblib
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import relief_core as rc
from relief_core import Recipe, ReliefF, TopN
from relief_core.evidence.stability import nogueira_index
from relief_core.relief.engine import summing
from relief_core.samples.inputs import as_samples
from relief_core.samples.resampling import subsamples
from tests.tables import mixed, planted, xor


def test_stability_equals_separate_fits():
    X, y = planted(50, 20, 2, shift=3)
    recipe = Recipe(cut=TopN(5))
    draws = subsamples(as_samples(X, y), 30, 0.8, 0)
    assert all(len(set(rows)) == 40 and y[rows].sum() == 20 for rows in draws)
    fits = [Recipe(cut=TopN(5)).fit(X.iloc[rows], y[rows]) for rows in draws]
    found = rc.stability(recipe, X, y)
    assert_allclose(found.table["frequency"], np.mean([fit.get_support() for fit in fits], axis=0))
    assert_allclose(found.table["mean_rank"], np.mean([fit.ranking_ for fit in fits], axis=0))
    assert set(found.stable_set[:2]) == {"g0", "g1"}
    assert set(Recipe(cut=rc.Stable(TopN(5))).fit(X, y).get_feature_names_out()) == set(
        found.stable_set
    )


def test_nogueira_by_hand():
    # Frequencies 1, 1/2, 1/2, 0: a mean variance of 1/4, against 1/4 by chance.
    assert nogueira_index([np.array([0, 1]), np.array([0, 2])], 4) == 0
    assert nogueira_index([np.array([0, 1])] * 3, 4) == 1


def test_a_feature_that_works_at_one_site_shifts_most():
    X, y = planted(120, 10, 2)
    site = np.repeat(["north", "south"], 60)
    table = rc.weights_by_part(Recipe(), X.assign(g7=X["g7"] + 4 * y * (site == "north")), y, site)
    assert table.index[0] == "g7"
    assert table.loc["g7", "north"] > 0.2 > table.loc["g7", "south"]


def test_only_relief_finds_xor():
    X, y = xor(300, 10, 0)
    assert list(rc.agreement(Recipe(), X, y).found_by(2)[:2]) == ["relief", "relief"]
    found = rc.compare(Recipe(), X, y, count=2, cv=3)
    assert found.table["score"]["ReliefF"] > 0.9 > 0.65 > found.table["score"]["Mutual information"]
    assert found.table["score"]["ReliefF"] == rc.validate(Recipe(cut=TopN(2)), X, y, cv=3).score


def test_the_consensus_of_two_is_their_intersection():
    X, y = planted(shift=1)
    found = rc.compare(Recipe(), X, y, count=10, cv=3)
    both = set(found.selected["ReliefF"]) & set(found.selected["Mutual information"])
    assert set(found.selected["Consensus"]) == both
    assert found.overlap.loc["ReliefF", "Mutual information"] == len(both)
    assert rc.agreement(Recipe(), X, y).overlap()["shared"][9] == len(both) / 10


@pytest.mark.parametrize(
    "grid",
    [
        {"scorer__n_neighbors": [1, 4, 30], "max_correlation": [0.3, None]},
        {"scorer__metric": ["manhattan", "cosine"], "scorer__n_neighbors": [2, 5]},
        {"scorer": [ReliefF(3), rc.MultiSURF()], "cut__alpha": [0.01, 0.5]},
    ],
    ids=lambda grid: "+".join(grid),
)
def test_sweeps_equal_separate_fits(grid):
    X, y = planted(45, 12, shift=1.2, n_classes=3)
    found = rc.sweep(Recipe(), X, y, grid, cv=3)
    for row, settings in enumerate(found.settings):
        alone = Recipe().set_params(**settings).fit(X, y)
        assert_allclose(found.weights.iloc[row], alone.weights_, atol=1e-7)
        assert list(found.support.iloc[row]) == list(alone.get_support())
        assert_allclose(found.table["score"].iloc[row], rc.validate(alone, X, y, cv=3).score)
    assert set(found.survivors) == set(X.columns[found.support.all()])
    assert found.table["within_noise"][found.table["best"]].tolist() == [True]


@pytest.mark.parametrize("sigma", [None, 3.0])
def test_swept_ks_equal_separate_fits_with_ties_gaps_and_small_classes(sigma):
    X, _, y = mixed(3)
    ks = [7, 1, 2, 3, 12, 100, 200]
    swept = rc.sweep(
        Recipe(rc.ReliefF(sigma=sigma)), X, y, {"scorer__n_neighbors": ks}, validate=False
    )
    assert_allclose(
        swept.weights, [rc.ReliefF(k, sigma).fit(X, y).feature_importances_ for k in ks], atol=1e-7
    )


def test_a_sweep_weighs_once_for_every_k_and_threshold(monkeypatch):
    calls, weigh = [], summing.weigh
    monkeypatch.setattr(summing, "weigh", lambda *args: calls.append(1) or weigh(*args))
    grid = {"scorer__n_neighbors": range(1, 31), "max_correlation": [0.5, 0.9]}
    assert rc.sweep(Recipe(), *planted(), grid, validate=False).weights.shape == (60, 30)
    assert len(calls) == 1


def test_sweeping_the_models_k():
    X, y = planted(shift=1)
    scores = rc.sweep(Recipe(), X, y, {"model__n_neighbors": [1, 9]}, cv=3).table["score"]
    assert_allclose(
        scores, [rc.validate(Recipe(), X, y, cv=3, n_neighbors=k).score for k in (1, 9)]
    )


def test_contrast():
    X, y = planted(n_signal=3, shift=1.5)
    found = rc.contrast(Recipe(cut=TopN(1)), Recipe(cut=TopN(3)), X, y)
    assert (len(found.entered), found.left, len(found.stayed)) == (2, [], 1)
    assert found.change.score == pytest.approx(found.after - found.before)
    assert found.after > found.before


def test_every_feature_has_a_fate():
    X, y = planted(60, 4, 2, shift=3)
    X = X.assign(g1=-X["g1"], copy=X["g0"] + X["g3"] / 3)
    table = rc.feature_table(Recipe(rc.ReliefF()), X, y.map({0: "well", 1: "ill"})).loc[X.columns]
    assert list(table["fate"]) == ["kept", "kept", "below the cut", "below the cut", "displaced"]
    assert table.loc["copy", "displaced_by"] == "g0"
    assert table.loc["copy", "r"] == pytest.approx(X["copy"].corr(X["g0"]))
    assert list(table["direction"][:2]) == ["higher in ill", "higher in well"]


def findings(n_jobs):
    X, y = planted(40, 15, shift=1.3)
    return [
        rc.validate(Recipe(), X, y, cv=4, n_jobs=n_jobs).curve,
        rc.stability(Recipe(), X, y, n_subsamples=4, n_jobs=n_jobs).table,
        rc.sweep(Recipe(), X, y, {"scorer__scaling": ["range", "rank"]}, cv=2, n_jobs=n_jobs).table,
    ]


def test_threads_give_the_same_results():
    for parallel, serial in zip(findings(2), findings(None), strict=True):
        pd.testing.assert_frame_equal(parallel, serial)


@pytest.mark.slow
def test_a_dask_cluster_gives_the_same_results():
    distributed = pytest.importorskip("distributed")
    expected = findings(None)
    options = {
        "n_workers": 2,
        "threads_per_worker": 1,
        "host": "127.0.0.1",
        "dashboard_address": None,
    }
    with distributed.LocalCluster(**options) as cluster, distributed.Client(cluster) as client:
        with joblib.parallel_config(backend="dask"):
            found = findings(-1)
        assert sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values()) > 3
    for spread, serial in zip(found, expected, strict=True):
        pd.testing.assert_frame_equal(spread, serial)
