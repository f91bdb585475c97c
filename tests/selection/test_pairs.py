"""The scan of pairs finds what neighbours lose, and takes no main effect for an interaction."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import relief_core as rc
from benchmarks.designs import FEATURES
from relief_core import AboveChance, Panel, Recipe
from relief_core.samples.inputs import as_samples
from relief_core.selection.chance import pair_screen, pairs
from relief_core.selection.chance.ranks import ranks_of
from tests.tables import SHARED, mixed, needs_shared, xor


def named(*data, recipe=None, **design):
    table = rc.interactions(recipe or Recipe(), *data, **design)
    return {frozenset(pair) for pair in table[["first", "second"]].to_numpy()}


def test_the_screen_finds_each_features_best_partner(monkeypatch):
    monkeypatch.setattr(pair_screen, "_TILE", 3)
    X, nominal, y = mixed(2, n_rows=80)
    both, few = pair_screen.contrasts(
        ranks_of(as_samples(X, y).with_nominal(nominal)), np.arange(7)
    )
    for own in both.transpose(1, 0, 2):
        np.testing.assert_allclose(own @ own.T / 80, np.eye(2), atol=1e-5)
    errors, clipped = np.random.default_rng(0).normal(size=(80, 2)), both.clip(-2.5, 2.5)
    every = np.square(np.einsum("afi,bgi,ic->fgabc", clipped, clipped, errors)).sum(axis=(2, 3, 4))
    np.fill_diagonal(every, 0)
    shortlist = pair_screen.screen(both, few, errors)
    assert set(map(frozenset, shortlist.pairs)) == set(map(frozenset, enumerate(every.argmax(1))))
    np.testing.assert_allclose(shortlist.statistics, every[*shortlist.pairs.T] / 80, rtol=1e-4)


def test_for_two_yes_no_features_it_is_the_chi_square_test_of_their_parity():
    a, b = np.tile([[0, 0, 1, 1], [0, 1, 0, 1]], 100)
    y = (a ^ b) ^ (np.arange(400) // 4 % 10 < 3)
    table = rc.interactions(Recipe(), np.c_[a, b], y)
    chi2 = stats.chi2_contingency(pd.crosstab(a ^ b, y), correction=False).statistic
    assert stats.chi2.isf(table.loc[0, "p"] / 2, 1) == pytest.approx(chi2, rel=0.01)
    assert table.loc[0, "adds"] == pytest.approx(0.4**2)


def test_a_pair_that_neighbours_lose_reaches_the_list_and_the_panel():
    X, y = xor(200, 1500, 0)
    table = rc.feature_table(Recipe(), X, y).query("fate == 'kept'")
    assert table["passes"].to_dict() == {"x0": "in a pair", "x1": "in a pair"}
    assert table["direction"].isna().all()
    assert Panel().fit(X, y).score(*xor(500, 1500, 1)) > 0.9


@pytest.mark.parametrize("kind", ["normal", "yes/no", "nominal", "with gaps"])
@pytest.mark.parametrize("target", ["two", "three", "amount", "labels", "groups", "covariate"])
def test_it_takes_every_kind(kind, target):
    rng = np.random.default_rng(0)
    latent, noise = rng.normal(0.4, 1, size=(600, 60)), rng.normal(size=600)
    effect = 2 * np.sign(latent[:, 0] - 0.4) * np.sign(latent[:, 1] - 0.4) + noise
    y = {
        "three": np.digitize(effect, [-1, 1]),
        "amount": effect,
        "labels": np.c_[effect > 0, noise > 0],
    }
    design = {"groups": {"groups": np.arange(600) // 2}, "covariate": {"covariates": noise}}
    X = pd.DataFrame(FEATURES[kind](latent, rng)).add_prefix("x")
    assert named(X, y.get(target, effect > 0), **design.get(target, {})) == {
        frozenset(["x0", "x1"])
    }


@pytest.mark.parametrize("y_of", [np.exp, lambda sums: sums > 1], ids=["skewed", "classes"])
def test_strong_curved_and_correlated_main_effects_make_no_pair(y_of):
    def names_one(seed):
        rng = np.random.default_rng(seed)
        X = rng.normal(size=(500, 12)) + rng.normal(size=(500, 1))
        return bool(
            named(X, y_of(X[:, 0] ** 2 / 2 + np.abs(X[:, 1]) - X[:, 2] + rng.normal(size=500)))
        )

    assert sum(map(names_one, range(20))) <= 1


def test_a_copy_does_not_repeat_a_pair():
    X, y = xor(300, 8, 0)
    assert len(named(np.c_[X, 2 * X[:, 0]], y)) == 1


def test_a_large_table_is_scanned_whole_only_on_request(monkeypatch):
    monkeypatch.setattr(pairs, "MOST_SCANNED", 1e6)
    monkeypatch.setattr(pairs, "N_BEST", 5)
    X, y = xor(200, 1000, 0)
    assert not named(X, y)
    assert named(X, y, recipe=Recipe(cut=AboveChance(all_pairs=True))) == {frozenset(["x0", "x1"])}


@needs_shared
def test_two_pairs_that_each_act_in_half_of_the_samples():
    expected = {frozenset([f"M{n}P0", f"M{n}P1"]) for n in (0, 1)}
    assert named(rc.load_dataset(SHARED / "het_Train.txt")) == expected
