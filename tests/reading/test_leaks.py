"""A leak recodes or refines the target. What merely follows from it, or decides it, stays."""

import numpy as np
import pandas as pd
import pytest

from relief_core import load_dataset

_rng = np.random.default_rng(0)
KIND = _rng.permutation(np.arange(120) % 4)
NOISE = pd.DataFrame(_rng.normal(size=(120, 3)).round(2), columns=list("abc"))
COIN, OTHER_COIN = _rng.integers(2, size=(2, 120))


def left(target, **columns):
    table = NOISE.assign(**columns, **{"class": target})
    data = load_dataset(table.to_csv(index=False).encode(), "class")
    return [name for name in columns if name in data.X]


def words(codes):
    return np.array(["ash", "elm", "fir", "oak", None])[codes]


def test_what_follows_from_the_class_stays():
    assert left(KIND, milk=words(1 * (KIND == 0)), feathers=1 * (KIND == 1)) == ["milk", "feathers"]


def test_columns_that_together_match_the_classes_go():
    assert left(KIND, genotype=words(KIND // 2), treatment=KIND % 2, sex=COIN) == ["sex"]


def test_an_xor_stays():
    assert left(COIN ^ OTHER_COIN, p=words(COIN), q=OTHER_COIN) == ["p", "q"]


@pytest.mark.parametrize(
    "finer", [words(KIND), KIND, words(np.where(KIND < 2, 4, KIND))], ids=["words", "codes", "gaps"]
)
def test_a_finer_copy_of_the_target_goes(finer):
    assert left(KIND // 2, cause=finer) == []


def test_a_category_that_errs_twice_stays():
    assert left((KIND // 2) ^ (np.arange(120) < 2), cause=words(KIND)) == ["cause"]


def test_among_many_markers_a_perfect_one_is_only_asked_about():
    genotypes = pd.DataFrame(_rng.integers(3, size=(120, 300))).add_prefix("rs")
    table = genotypes.assign(**{"class": 1 * (genotypes["rs7"] > 0)})
    data = load_dataset(table.to_csv(index=False).encode())
    assert "rs7" in data.X
    assert [note.columns for note in data.questions] == [("rs7",)]


def test_follow_up_is_no_feature_of_a_diagnosis():
    assert left(OTHER_COIN, status=COIN, time=_rng.integers(1, 900, 120)) == []


def test_a_cause_that_only_the_dead_have_is_no_feature_of_survival():
    table = NOISE.assign(
        death=COIN, time=_rng.integers(1, 900, 120), cause=words(np.where(COIN, KIND, 4))
    )
    data = load_dataset(table.to_csv(index=False).encode())
    assert (data.task, list(data.X)) == ("survival", list("abc"))
