import numpy as np
import pytest
from numpy.testing import assert_allclose

import relief_core as rc
from tests.tables import mixed, planted

SCORERS = [
    rc.Relief(), rc.ReliefF(n_queries=9, n_runs=3), rc.ReliefF(class_weight="balanced"),
    rc.RReliefF(), rc.SURFstar(), rc.MultiSURF(), rc.MultiSURFstar(), rc.SWRF(),
    rc.TuRF(), rc.VLSRelief(subset_size=3), rc.IterRelief(), rc.MultiSWRFDBstar(), rc.MuRelief(),
    rc.TuRF(rc.VLSRelief(subset_size=3, n_rounds=2)),
]  # fmt: skip


@pytest.mark.parametrize("scorer", SCORERS, ids=repr)
def test_the_parts_add_up_to_the_weight(scorer):
    X, _, y = mixed(2, n_rows=30)
    for feature, weight in enumerate(scorer.fit(X, y).feature_importances_):
        parts = rc.explain(scorer, X, y, feature)
        assert_allclose(parts.miss_part - parts.hit_part, weight, atol=1e-6)
        assert_allclose(parts.by_sample["contribution"].sum(), weight, atol=1e-6)
        if parts.by_class is not None:
            assert_allclose(parts.by_class.sum(), weight, atol=1e-6)


def test_parts_by_hand():
    parts = rc.explain(rc.ReliefF(1), np.array([[0.0], [1], [2], [6], [10]]), list("aaabb"), 0)
    assert_allclose(parts.by_sample["miss_part"] * 50, [6, 5, 4, 4, 8], rtol=1e-6)
    assert_allclose(parts.by_sample["hit_part"] * 50, [1, 1, 1, 4, 4], rtol=1e-6)
    assert_allclose(parts.by_class * 50, [12, 4], rtol=1e-6)


def test_swapped_labels_are_the_suspects():
    X, y = planted(60, 6, 6, shift=6)
    y[[7, 20]] = 1 - y[[7, 20]]
    found = rc.suspects(rc.ReliefF(), X, y)
    assert sorted(found.index) == [7, 20]
    assert (found["resembles"] == 1 - found["label"]).all()


@pytest.mark.parametrize(
    "call",
    [
        lambda scorer, X, y: rc.explain(scorer, X, y, 0),
        rc.suspects,
        lambda scorer, X, y: rc.compare(rc.Recipe(), X, y, rivals={"other": scorer}),
    ],
)
def test_a_misspelled_parameter_is_refused(call):
    with pytest.raises(ValueError, match="scaling"):
        call(rc.ReliefF(scaling="z-score"), *planted())
