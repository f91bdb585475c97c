"""What each lesson says, on its default toy."""

import numpy as np
import pytest

from relief_core import MultiSURF, ReliefF, explain
from relief_core.lessons import experiments, scenes, steps, toys


def test_useless_features_spoil_the_sorting_and_relief_finds_the_two_that_count():
    accuracy = experiments.fruit_accuracy()
    assert accuracy[0] > 0.9 > accuracy[10] + 0.05
    weights = experiments.weights(ReliefF(), toys.fruit())
    assert weights[:2].min() > 2 * weights[2:].max()


def test_the_textbook_rows_give_the_update_derived_by_hand():
    assert steps.textbook_update(steps.TEXTBOOK).update.tolist() == pytest.approx(
        [0.80, 0.01, -0.64], abs=1e-6
    )


@pytest.mark.parametrize("k", [1, 3])
def test_the_updates_average_to_the_engines_weights(k):
    toy, scorer = toys.clouds(), ReliefF(k)
    frames = scenes.tour(toy, k)["frames"]
    running = np.array([[each["value"] for each in frame["running"]] for frame in frames])
    parts = [explain(scorer, toy, None, name).by_sample["contribution"] for name in "xy"]
    assert running[4] == pytest.approx([toy.n_rows * part[:5].mean() for part in parts], abs=1e-6)
    assert running[-1] == pytest.approx(scorer.scores(toy).weights, abs=1e-6)
    assert running[-1, 0] > 0.3 > 0.03 > abs(running[-1, 1])


@pytest.mark.parametrize("pattern", ["XOR", "checkerboard"])
def test_relief_finds_the_pair_that_mutual_information_misses(pattern):
    _, relief, information = experiments.interactions(pattern)
    assert relief[["x", "y"]].min() > 0.03 > 0 > relief[2:].max()
    assert information[["x", "y"]].max() < 0.05 * experiments.interactions("main effect")[2]["x"]


def test_one_neighbour_is_noisy_and_very_many_are_blind():
    table = experiments.weights_by_k()
    assert table.loc[1, "scatter of noise"] > 2 * table.loc[10, "scatter of noise"]
    assert table.loc[100, "the XOR pair"] < 0.1 * table.loc[10, "the XOR pair"]
    assert experiments.weights(MultiSURF(), experiments.neighbourhood_toy()).min() > 0.03


def test_sampling_jitters_and_averaging_removes_it():
    (single, exact), (averaged, _) = experiments.jitter(10, 1), experiments.jitter(10, 30)
    assert averaged.std() < single.std() / 3
    assert averaged.mean() == pytest.approx(exact, rel=0.05)


def test_range_scaling_cures_units_but_not_an_outlier():
    def weights(stretch, outlier, scaling):
        return experiments.ruler(stretch, outlier, scaling, "manhattan")[1]

    assert weights(1, 1, "none").idxmax() == "x"
    assert weights(1000, 1, "none").idxmax() == "y"
    assert weights(1000, 1, "range").tolist() == pytest.approx(
        weights(1, 1, "range").tolist(), abs=1e-6
    )
    assert weights(1, 100, "range")["x"] < 0.02 * weights(1, 1, "range")["x"]
    assert weights(1, 100, "rank")["x"] == pytest.approx(weights(1, 1, "rank")["x"])


def test_misses_count_by_prior_unless_balanced():
    _, weights, shares = experiments.classes(6)
    assert shares.loc["C"].tolist() == pytest.approx([6 / 66, 0.5])
    assert weights.loc["y", "balanced"] > 2 * weights.loc["y", "by prior"]


def test_clones_fill_the_list_until_they_are_pruned():
    def kept(prune):
        return list(experiments.clones(3, prune).query("fate == 'kept'").index)

    assert all(name.endswith("signal 1") for name in kept(False))
    assert sorted(name[-8:] for name in kept(True)) == ["signal 1", "signal 2", "signal 3"]


def test_a_pair_drowns_in_a_crowd_and_turf_rescues_it():
    assert set(experiments.crowd(10)[0].index[:2]) == {"x", "y"}
    rounds = experiments.crowd(1000)
    assert not {"x", "y"} & set(rounds[0].index[:10])
    assert set(rounds[-1].index[:2]) == {"x", "y"}


def test_half_the_noise_is_positive_and_none_beats_chance():
    weights, z, maxima, line = experiments.chance(199)
    assert 0.4 < (weights[3:] > 0).mean() <= 0.5
    assert sorted(z.index[z > line]) == ["signal 1", "signal 2", "signal 3"]
    assert (maxima > line).mean() < 0.05


def test_accuracy_from_nothing_falls_to_chance_inside_the_folds():
    scores = experiments.accuracy_from_nothing(2000, 59)
    assert scores["before the folds"] > 0.9
    assert scores["inside the folds"] == pytest.approx(0.5, abs=0.06)


def test_keeping_every_feature_leaks_nothing():
    before, inside = experiments.accuracy_from_nothing(100, 100)
    assert before == pytest.approx(inside)


def test_the_ten_best_repeat_each_other_and_the_search_does_better():
    curves, lists = experiments.best_ten(10)
    ranked, searched = ({gene.split(",")[0] for gene in genes} for genes in lists.values())
    assert len(ranked) <= 2 < 7 <= len(searched)
    assert curves.iloc[-1].diff().iloc[-1] > 0.05


def test_batch_features_pass_with_the_overlap_until_they_are_adjusted_for():
    def passing(percent, adjusted):
        return experiments.confounding(percent, adjusted)[1]["pass"].tolist()

    assert passing(50, False) == [10, 0, 0]
    assert passing(90, False)[1] > 40
    assert passing(80, True)[0] >= 8
    assert passing(80, True)[1:] == passing(90, True)[1:] == [0, 0]
    assert passing(100, True) == [0, 0, 0]
