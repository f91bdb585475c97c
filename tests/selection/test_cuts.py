from dataclasses import dataclass

import numpy as np
import pytest

import relief_core as rc
from relief_core import AboveChance, Recipe
from relief_core.base import Scorer, Scores
from relief_core.selection.cuts import largest_gap
from tests.tables import planted

WEIGHTS = (0.05, 0.9, -0.1, 0.8, 0.2, 0.1, 0.7, 0.02)


@dataclass(repr=False, eq=False)
class Given(Scorer):
    weights: tuple = WEIGHTS

    def _weigh(self, samples):
        return Scores.by_weight(np.array(self.weights), samples)


def candidates(cut, X, y, **options):
    return np.flatnonzero(Recipe(cut=cut, max_correlation=None, **options).fit(X, y).candidates_)


@pytest.mark.parametrize(
    ("cut", "expected"),
    [
        (rc.LargestGap(), [1, 3, 6]),
        (rc.Knee(), [1, 3, 4, 6]),  # 0.2 lies 0.26 below the chord, and 0.1 lies 0.21 below
        (rc.TopN(2), [1, 3]),
        (rc.TopN(99), range(8)),
        (rc.TopPercent(30), [1, 3, 6]),
        (rc.MinWeight(0.1), [1, 3, 4, 5, 6]),
        (rc.MinWeight(1), []),
    ],
    ids=repr,
)
def test_cuts_by_hand(cut, expected):
    assert list(candidates(cut, *planted(10, 8), scorer=Given())) == list(expected)


def test_the_gap_says_how_clear_it_is():
    assert largest_gap(np.array([9.0, 8, 2, 0])) == (2, 6, 3)
    assert not largest_gap(np.array([9.0, 5, 2, 0])).is_clear


@pytest.mark.parametrize("cut", [rc.Plateau(), rc.Stable(rc.TopN(6), n_subsamples=10)], ids=repr)
def test_refitted_cuts_keep_the_signal(cut):
    found = candidates(cut, *planted(80, 100, 4, shift=1.8))
    assert len(found[found < 4]) >= 2
    assert len(found) <= 6


def test_two_copies_that_take_turns_are_stable_and_one_of_them_stays():
    X, y = planted(60, 6, 1, shift=3)
    X = X.assign(g1=X["g0"] + np.random.default_rng(1).normal(0, 0.02, 60))
    found = rc.stability(rc.Recipe(cut=rc.TopN(2)), X, y, threshold=1)
    assert found.table["frequency"][:2].sum() == pytest.approx(1)
    assert 0 < found.table["frequency"]["g0"] < 1
    assert sorted(found.stable_set) == ["g0", "g1"]
    recipe = rc.Recipe(cut=rc.Stable(rc.TopN(2), threshold=1)).fit(X, y)
    assert (recipe.candidates_.sum(), recipe.get_support().sum()) == (2, 1)


def test_a_stable_cut_is_tested_at_its_own_level():
    X, y = planted(60, 20, 10, shift=1.1)
    tables = [
        rc.feature_table(Recipe(cut=cut), X, y)["passes"].count()
        for cut in (rc.Stable(AboveChance(0.01), n_subsamples=2), AboveChance(0.01), AboveChance())
    ]
    assert tables[0] == tables[1] < tables[2]
