"""Which column is the target, and which only name the samples."""

import numpy as np
import pandas as pd
import pytest

from relief_core import DataError, load_dataset
from tests.reading.forms import CLEAN, FEATURES

_rng = np.random.default_rng(0)
X, ILL = CLEAN[FEATURES], (CLEAN["class"] == "ill") * 1
PORTS = ["Q", "S", "C"] * 8
SPECTRUM = pd.DataFrame(_rng.normal(size=(24, 12)).round(2)).add_prefix("wl")


def load(*parts, **options):
    table = pd.concat(map(pd.DataFrame, parts), axis=1)
    return load_dataset(table.to_csv(index=False).encode(), **options)


@pytest.mark.parametrize(
    "first",
    [
        {"hospid": np.sort([883, *range(883, 1700, 37)])},
        {"FileName": [f"rec{n // 3}.txt" for n in range(24)]},
        {"scan": [f"{5000 + 37 * n}.nrrd" for n in range(24)]},
        {"": [*range(12), *range(12)]},
        {"diagnostics_Mask-original_VoxelNum": range(900, 8100, 300)},
        {"FID": range(24), "IID": range(24), "PAT": [0] * 24, "MAT": [0] * 24},
    ],
    ids=lambda first: next(iter(first)),
)
def test_ids_and_bookkeeping_are_no_features(first):
    assert list(load(first, CLEAN).X) == FEATURES


@pytest.mark.parametrize("name", ["lipid", "uric acid", "thyroid", "MAT"])
def test_a_measurement_whose_name_is_like_an_id_stays(name):
    assert name in load({name: _rng.permutation(400)[:24]}, CLEAN).X


def test_a_prefix_of_arm_and_time_is_no_group_unless_it_is_named_as_one():
    ids = [f"{arm}{time}.0{n}" for arm in "CT" for time in "123" for n in "1234"]
    classes = {"class": np.repeat(["control", "case"], 12)}
    data = load({"sample": ids}, X, classes)
    assert data.groups is None
    assert load({"mouse": ids}, X, classes).groups.nunique() == 6


def test_a_word_among_numbers_is_missing():
    levels = [str(n * 7) if n % 4 else "clotted" for n in range(24)]
    assert load({"level": levels}, CLEAN).X["level"].isna().sum() == 6


@pytest.mark.parametrize(
    ("parts", "target", "reason"),
    [
        ([{"Brix": X["glucose"]}, SPECTRUM], "Brix", "outside the numbered series"),
        ([SPECTRUM, {"wl12": ILL}], "wl12", "the last column"),
        ([X, {"site": PORTS}], "site", "holds classes"),
        ([{"survived": ILL, "embarked": PORTS}, X], "survived", "that of an outcome"),
        ([{"arm": ["placebo", "drug"] * 12, "port": PORTS}, X], "arm", "is a control"),
    ],
)
def test_the_note_says_why_a_column_is_the_target(parts, target, reason):
    data = load(*parts)
    assert (data.y.name, bool(data.possible_targets)) == (
        target,
        target in ("site", "survived", "arm"),
    )
    assert any(reason in note.text for note in data.notes)


def test_several_candidates_are_listed_until_one_is_chosen():
    parts = {"aki": ILL}, X, {"port": PORTS}
    assert load(*parts).possible_targets == ("port", "aki")
    assert load(*parts, target="port").possible_targets == ()


def test_a_phenotype_of_minus_nine_is_missing_and_one_class_is_refused():
    snps = pd.DataFrame(_rng.integers(0, 3, (24, 6))).add_prefix("rs")
    assert len(load({"PHENOTYPE": (ILL + 1).mask(ILL.index < 3, -9)}, snps).y) == 21
    with pytest.raises(DataError, match="one class"):
        load({"PHENOTYPE": [1] * 24}, snps)


def test_a_class_left_out_by_choice_had_its_label():
    notes = " ".join(map(str, load(X, {"class": PORTS}, classes={"Q": None}).notes))
    assert "Left out 8 samples of the class “Q”, as chosen." in notes
    assert "no label" not in notes


@pytest.mark.parametrize(
    ("label", "options"), [(None, {}), ("other", {"classes": {"other": None}})]
)
def test_rows_that_are_dropped_have_no_say_in_the_types(label, options):
    kept = CLEAN.assign(grade=np.arange(24) % 3, port=PORTS, comment=None)
    words = [f"not done {n}" for n in range(300)]
    dropped = pd.DataFrame(dict.fromkeys(["grade", "port", "comment"], words) | {"class": label})
    dropped[FEATURES] = _rng.normal(size=(300, 4)).round(2)
    data, alone = load(pd.concat([kept, dropped], ignore_index=True), **options), load(kept)
    assert list(data.X) == [*FEATURES, "grade", "port"]
    assert data.X.equals(alone.X)


def test_a_row_counter_is_still_one_once_rows_are_dropped():
    labels = CLEAN["class"].mask(np.arange(24) % 3 == 1)
    assert list(load(X, {"n": range(1, 25)}, labels).X) == FEATURES


@pytest.mark.parametrize("name", ["Remarks", "comment", "备注"])
def test_remarks_are_no_feature_even_if_they_repeat(name):
    assert list(load(CLEAN, {name: ["checked", "redo", "checked"] * 8}).X) == FEATURES


@pytest.mark.parametrize(
    "split",
    [
        {"train": [1] * 18 + [0] * 6},
        {"is_test": [True, False, False] * 8},
        {"Set": ["Training", "Validation", "Test"] * 8},
        {"数据集": ["训练集", "测试集"] * 12},
        {"kfold": np.arange(24) % 5},
    ],
    ids=lambda split: next(iter(split)),
)
def test_a_split_is_no_target_and_no_feature(split):
    data = load({"Nt": X["glucose"]}, split, SPECTRUM)
    assert (data.y.name, list(data.X)) == ("Nt", list(SPECTRUM))
    assert load(split, SPECTRUM, target=next(iter(split))).task == "classes"


@pytest.mark.parametrize(
    "column",
    [
        {"test": [0, 0, 1] * 8},
        {"training": [0, 0, 1] * 8},
        {"train": PORTS},
        {"fold": [1, 2, 4, 8] * 6},
        {"arm": ["test", "test", "control"] * 8},
    ],
    ids=lambda column: next(iter(column)),
)
def test_a_column_that_only_sounds_like_a_split_stays(column):
    assert next(iter(column)) in load(column, CLEAN).X


@pytest.mark.parametrize(
    ("name", "values", "is_id"),
    [
        ("EmployeeNumber", np.arange(24) * 3 // 2 + 2, True),
        ("Roll No.", _rng.permutation(30)[:24] + 2101, True),
        ("Reynolds number", np.arange(1, 25) * 500, False),
        ("copy number", np.arange(24) % 7, False),
        ("height", _rng.permutation(30)[:24] + 160, False),
    ],
)
def test_a_serial_number_is_set_aside_wherever_it_stands(name, values, is_id):
    assert (name not in load(CLEAN, {name: values}, SPECTRUM).X) == is_id


@pytest.mark.parametrize(
    ("name", "task", "asks"),
    [
        ("label", "classes", True),
        ("class_label", "classes", True),
        ("age at diagnosis", "continuous", True),
        ("price", "continuous", False),
    ],
)
def test_many_codes_with_gaps_are_classes_if_named_so(name, task, asks):
    codes = np.repeat([*range(10), *range(65, 87)], [3, 6] * 16)
    features = pd.DataFrame(_rng.normal(size=(len(codes), 3))).add_prefix("m")
    data = load(features, {name: codes}, target=name)
    assert (data.task, bool(data.questions)) == (task, asks)
