"""The two tests against chance: their sums, their error rates, and what they must find."""

from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from scipy.signal import lfilter

import relief_core as rc
from relief_core import AboveChance, FalseDiscoveryRate, Recipe
from relief_core.samples.inputs import as_samples
from relief_core.selection.chance import alone, shortcuts, variance_inflation
from relief_core.selection.chance.moments import Null
from relief_core.selection.chance.neighbours import Graph
from relief_core.selection.chance.permutations import Draws, permutations_of
from relief_core.selection.chance.ranks import innovations, ranks_of
from relief_core.selection.cuts import ChanceCut
from tests.tables import SHARED, mixed, needs_shared, planted, xor


def passing(X, y=None, groups=None, cut=None, **options):
    return np.flatnonzero(Recipe(cut=cut, **options).fit(X, y, groups).candidates_)


def statistics(samples, targets):
    """For both tests, the traces and the statistic of every feature under these targets."""
    ranks, found = ranks_of(samples), {}
    for name, of_kind, chosen in (
        ("numbers", alone.of_numbers, ~samples.nominal),
        ("categories", alone.of_categories, samples.nominal),
    ):
        if chosen.any():
            found[name] = of_kind(ranks.of(chosen), targets)
    graph = Graph.of(rc.ReliefF(), samples, samples.row_order)
    among = graph.statistic(ranks, graph.likeness(targets), np.arange(samples.n_features))
    return found | {"among": among}


@pytest.mark.parametrize(
    "y", [list("aaabbbb"), list("aabbbcc"), [0.1, 3.3, 1.5, 9.1, 2.2, 4.7, 5.9]]
)
def test_the_moments_equal_those_of_every_permutation(y):
    X, nominal, _ = mixed(2, n_rows=7)
    samples = as_samples(X, y).with_nominal(nominal)
    drawn = permutations_of(samples, Draws(1))
    targets = drawn.basis[list(permutations(range(7)))].transpose(1, 2, 0)
    for traces, every in statistics(samples, np.ascontiguousarray(targets, np.float32)).values():
        null, every = Null.of(traces, drawn.traces, 7), every.astype(float)
        varies = every.std(axis=1) > 1e-4
        assert varies.any()
        assert_allclose(null.mean, every.mean(axis=1), atol=1e-5)
        assert_allclose(null.spread[varies], every.std(axis=1)[varies], rtol=1e-3)
        assert_allclose(null.skew[varies], stats.skew(every[varies], axis=1).clip(0.02), atol=0.01)


def test_the_test_alone_is_kruskal_wallis_spearman_and_chi_square():
    X, y = planted(45, 3, 2, shift=0.5, n_classes=3)
    X = X.round(1).assign(colour=np.random.default_rng(0).choice(list("abcd"), 45))

    def observed(target):
        samples = as_samples(X, target)
        found = statistics(samples, permutations_of(samples, Draws(1)).targets(slice(1)))
        return found["numbers"][1][:, 0], found["categories"][1][0, 0]

    numbers, category = observed(y)
    assert_allclose(
        44 * numbers, stats.kruskal(*(X.iloc[c::3, :3] for c in range(3)))[0], rtol=1e-4
    )
    assert_allclose(
        45 * category, stats.chi2_contingency(pd.crosstab(X["colour"], y))[0], rtol=1e-4
    )
    amount = np.sqrt(np.arange(45.0))
    assert_allclose(
        observed(amount)[0],
        X.iloc[:, :3].corrwith(pd.Series(amount), method="spearman") ** 2,
        rtol=1e-4,
    )


def test_p_values_agree_with_mann_and_whitneys():
    X, y = planted(200, 100, 30, shift=0.3)
    table = rc.feature_table(Recipe(), X.assign(g0=X["g0"] + 2 * y), y).loc[X.columns]
    expected = stats.mannwhitneyu(X[y == 0], X[y == 1]).pvalue
    usual = (expected > 0.002) & (X.columns != "g0")
    assert_allclose(table["p_alone"][usual], expected[usual], rtol=0.3)
    assert table.loc["g0", "p"] < 1e-20


@pytest.mark.parametrize("cut", [AboveChance(), FalseDiscoveryRate()], ids=repr)
def test_noise_rarely_passes(cut):
    assert sum(len(passing(*planted(60, 200, 0, seed=s), cut=cut)) > 0 for s in range(100)) <= 11


@pytest.mark.parametrize("seed", range(3))
def test_false_discovery_cut_finds_planted_features(seed):
    found = passing(*planted(100, 500, 20, shift=1.5, seed=seed), cut=FalseDiscoveryRate())
    assert (found < 20).sum() >= 18
    assert (found >= 20).sum() <= 4


def test_a_small_alpha_gets_enough_permutations():
    assert list(passing(*planted(60, 10, 2, shift=4), cut=AboveChance(0.001))) == [0, 1]


def test_three_against_three_with_few_features_show_no_small_p_value():
    X, y = planted(6, 60, 2, shift=30)
    table = rc.feature_table(Recipe(), X.assign(yes_no=y), y)
    assert table["p"].min() > 0.1
    assert table["passes"].isna().all()


@pytest.mark.parametrize("cut", [AboveChance(), FalseDiscoveryRate(), rc.Plateau()], ids=repr)
@pytest.mark.parametrize("grouped", [False, True])
def test_row_order_changes_nothing(cut, grouped):
    rng = np.random.default_rng(0)
    y, groups = rng.integers(2, size=200), np.arange(200) // 4 if grouped else np.arange(200)
    X = (rng.normal(size=(200, 7)) + np.outer(y, np.linspace(0, 0.8, 7)) > 0.5) * 1
    tables = [
        rc.feature_table(
            Recipe(cut=cut), X[rows], y[rows], groups=groups[rows] if grouped else None
        )
        for rows in (np.arange(200), rng.permutation(200), np.argsort(y))
    ]
    for other in tables[1:]:
        pd.testing.assert_frame_equal(other, tables[0], atol=1e-6)


@pytest.mark.parametrize(
    "scorer",
    [
        rc.ReliefF(),
        rc.MultiSURF(),
        rc.TuRF(),
        rc.IterRelief(max_rounds=3),
        rc.VLSRelief(n_rounds=4),
        rc.AnovaF(),
    ],
    ids=repr,
)
def test_a_main_effect_passes_alone_and_an_interaction_only_among_others(scorer):
    X, y = xor(240, 12, 0)
    X[:, 2] += 0.25 * y
    X[np.random.default_rng(0).random(X.shape) < 0.03] = np.nan
    recipe = Recipe(scorer, AboveChance(n_shuffles=39))
    passes = rc.feature_table(recipe, X, y)["passes"].dropna().sort_index()
    assert list(passes.index) == ["x0", "x1", "x2"]
    assert list(passes == "only among others") == [True, True, False]


def test_noise_does_not_pass_beside_features_that_draw_small_classes_together():
    y, n_with_false = np.repeat(np.arange(8), [45, 12, 10, 8, 6, 4, 3, 2]), 0
    for seed in range(10):
        rng = np.random.default_rng(seed)
        X = rng.normal(size=(len(y), 800))
        X[:, :200] += rng.normal(size=(8, 200))[y]
        found = Recipe().fit(X, y).candidates_
        assert found[:200].mean() > 0.5
        n_with_false += found[200:].any()
    assert n_with_false <= 2


@pytest.mark.parametrize("nominal", [False, True])
def test_the_parts_of_the_variance_equal_those_over_all_pairs(nominal):
    x = np.array([0, 0, 0, 1, 2, 2, 5, 9], np.float32)
    diffs = np.abs(x[:, None] - x).clip(max=1 if nominal else None)
    of_row = diffs.mean(axis=1).var()
    found = variance_inflation._diff_variances(
        np.append(x, np.float32("nan"))[None], np.array([nominal])
    )
    assert_allclose(found[0], [diffs.var() - 2 * of_row, of_row], rtol=1e-5)


def test_a_distance_learned_from_the_labels_does_not_make_noise_pass():
    recipe = {"scorer": rc.TuRF(drop=0.6), "cut": AboveChance(0.1, 19)}
    assert sum(len(passing(*planted(40, 60, 0, seed=s), **recipe)) > 0 for s in range(20)) <= 4


def test_other_targets_have_both_tests():
    X, y = xor(400, 8, 0)
    amount = y + X[:, 2] + np.random.default_rng(1).normal(0, 0.1, 400)
    assert list(passing(X, amount)) == list(passing(X, np.c_[y, X[:, 2] > 0.5])) == [0, 1, 2]


def false_finds(table, n_real=0, n_tables=20):
    found = [Recipe().fit(*table(np.random.default_rng(s))).candidates_ for s in range(n_tables)]
    assert all(each[:n_real].all() for each in found)
    return sum(each[n_real:].any() for each in found)


def test_noise_beside_strong_features_rarely_passes():
    assert false_finds(lambda rng: planted(1000, 15, 5, shift=1.5, seed=rng), n_real=5) <= 3


def test_group_permutations_keep_repeated_measures_from_passing():
    def passes(seed, grouped):
        X, y = planted(12, 50, 0, seed=seed)
        rows = np.repeat(np.arange(12), 6)
        X = X.iloc[rows] + np.random.default_rng(seed).normal(0, 0.1, (72, 50))
        return Recipe().fit(X, y[rows], rows if grouped else None).candidates_.any()

    assert sum(passes(seed, False) for seed in range(20)) == 20
    assert sum(passes(seed, True) for seed in range(20)) <= 3


def subjects(rng, sizes, labels, shift=0.0):
    groups = np.repeat(np.arange(len(sizes)), sizes)
    X, y = rng.normal(size=(len(sizes), 30))[groups], labels(groups)
    X += rng.normal(size=X.shape)
    X[:, 0] += shift * y
    return X, y, groups


def visits(rng, n_subjects, shift=0.0):
    """Random walks in both directions from a random visit, and an illness from another on."""
    steps = rng.normal(size=(n_subjects, 15, 30)).cumsum(axis=1)
    ill = np.arange(15) >= rng.integers(3, 13, size=(n_subjects, 1))
    steps[..., 0] += shift * ill
    rows = rng.permutation(n_subjects * 15)
    return steps.reshape(-1, 30)[rows], ill.ravel()[rows], rows // 15


@pytest.mark.parametrize(
    ("table", "n_real"),
    [
        (lambda rng: subjects(rng, [1] * 8 + [4] * 25, lambda g: g < 8), 0),
        (lambda rng: subjects(rng, [1, 2] * 6 + [2, 3, 4, 5] * 6, lambda g: g < 12), 0),
        (lambda rng: subjects(rng, range(2, 26), lambda g: g % 2, shift=6), 1),
        (lambda rng: subjects(rng, [2] * 20, lambda g: np.arange(40) % 2, shift=6), 1),
        (lambda rng: subjects(rng, [30] * 4, lambda g: np.arange(120) % 2, shift=2), 1),
        (lambda rng: visits(rng, 8), 0),
        (lambda rng: visits(rng, 20, shift=6), 1),
        (lambda rng: visits(rng, 40, shift=4), 1),
    ],
    ids=["cases once", "cases less often", "all sizes", "pairs", "sites", "8 series", "20", "40"],
)
def test_grouped_designs_keep_the_error_rate_and_their_power(table, n_real):
    assert false_finds(table, n_real) <= 3


@pytest.mark.parametrize("share", [0.5, 0.01])
def test_yes_no_noise_does_not_hide_measurements(share):
    def n_found(n_binary):
        tables = [planted(150, 20, 5, shift=0.8, seed=seed) for seed in range(10)]
        binary = np.random.default_rng(0).random((150, n_binary)) < share
        return sum((passing(np.c_[X, binary], y) < 5).sum() for X, y in tables)

    assert n_found(10) >= 0.9 * n_found(0) > 30


@needs_shared
@pytest.mark.parametrize(
    ("file", "fewest", "score"),
    [
        ("heart_disease.tab", 8, 0.80),
        ("PCOS_data_without_infertility.xlsx", 14, 0.86),
        ("pima.csv", 5, 0.74),
        ("wdbc_kaggle.csv", 24, 0.93),
    ],
)
def test_clinical_tables_keep_their_known_features(file, fewest, score):
    data = rc.load_dataset(SHARED / file)
    assert len(passing(data)) >= fewest
    assert rc.validate(Recipe(), data, counts=[1]).score >= score


@needs_shared
def test_madelon():
    relevant = [28, 48, 64, 105, 128, 153, 241, 281, 318, 336, 338, 378, 433, 442, 451, 453, 455]
    assert list(passing(rc.load_dataset(SHARED / "madelon.mat"))) == [*relevant, 472, 475, 493]


@needs_shared
@pytest.mark.parametrize("name", ["2way", "missing", "mixed", "regression"])
def test_only_the_gametes_pair_passes(name):
    data = rc.load_dataset(SHARED / f"gametes_{name}.tsv.gz")
    assert set(data.X.columns[passing(data)]) in ({"P1", "P2"}, {"M0P0", "M0P1"})


@pytest.mark.parametrize("seed", range(12))
def test_stopping_early_keeps_what_all_permutations_would(seed, monkeypatch):
    if seed % 2:
        monkeypatch.setattr(shortcuts, "_MANY_BLOCKS_FROM", 0)
    X, y = xor(100, 1200, seed)
    X[:, :40] = X[:, [0, 1] * 20] + np.random.default_rng(seed).normal(
        0, 0.1 + seed / 12, (100, 40)
    )
    table = rc.feature_table(Recipe(), X, y)
    assert list(table["fate"] != "below the cut") == list(table["p_family"] <= 0.05)


@pytest.mark.parametrize(
    ("scorer", "groups"),
    [
        (rc.ReliefF(), None),
        (rc.ReliefF(), np.arange(240) // 2),
        (rc.TuRF(drop=0.6), None),
        (rc.VLSRelief(n_rounds=2), None),
    ],
    ids=["free", "grouped", "relearned", "several graphs"],
)
def test_the_shortcuts_pass_what_the_full_tests_pass(scorer, groups):
    X, y = xor(240, 8, 0)
    X[:, 2] += 0.4 * y
    cut = AboveChance(n_shuffles=49)
    recipe = Recipe(scorer, cut)
    for columns in (slice(None), slice(2, None)):  # with the interaction, and without it
        samples = as_samples(X[:, columns], y, groups)
        quick = cut.passing(recipe, samples)
        assert quick.alone.any()
        assert quick.paired.any() == (columns.start is None)
        for found, expected in zip(quick, ChanceCut.passing(cut, recipe, samples), strict=True):
            assert_allclose(found, expected)


def test_innovations_undo_an_autoregression():
    shocks = np.random.default_rng(0).normal(size=(2000, 3))
    series = lfilter([1], [1, -0.5, -0.4], shocks, axis=0)
    assert (innovations(series) - shocks)[20:].std() < 0.12


@pytest.mark.parametrize("is_nested", [False, True])
def test_a_fold_is_ranked_with_its_ties_gaps_and_categories(is_nested):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(60, 6)).round(1) * [1, 1, 1, 0, 1, 1])
    X[4], X[5] = np.sign(X[4]), rng.choice(list("abcdefghijklmnopqrstuvwxyz"), 60)
    whole = as_samples(X.mask(rng.random(X.shape) < [0, 0.2, 0.9, 0, 0.1, 0.1]), np.arange(60) % 2)
    part = whole.take(rng.permutation(60)[:50]) if is_nested else whole
    part = part.take(rng.integers(50, size=31))
    assert part.whole is whole
    values = part.values[part.row_order]
    expected = stats.rankdata(values, axis=0, nan_policy="omit")
    expected -= ((~np.isnan(values)).sum(axis=0) + 1) / 2
    expected[:, 5] = stats.rankdata(values[:, 5], "dense", nan_policy="omit") - 1
    assert_allclose(ranks_of(part).of(slice(None)).T, expected)
