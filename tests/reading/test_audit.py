import numpy as np
import pandas as pd
import pytest

from relief_core import DataError, load_dataset
from relief_core.reading.distance_weights import read_weights
from relief_core.reading.formats.sheet import Source
from tests.reading.forms import CLEAN, FEATURES, IDS, mat

ILL = CLEAN["class"] == "ill"


def load(table, **options):
    return load_dataset(table.to_csv(index=False).encode(), target="class", **options)


def with_cells(column, values):
    table = CLEAN.astype(object)
    table.loc[: len(values) - 1, column] = values
    return table


def note(data, words):
    (found,) = [each for each in data.notes if words in each.text]
    return found


def test_markers_are_missing_values_and_drop_no_row():
    data = load(with_cells("glucose", ["NA", "?", "n/a", "", "#DIV/0!", "#N/A"]))
    assert data.X["glucose"].isna().tolist() == [True] * 6 + [False] * 18


def test_a_category_called_none_stays_one():
    data = load(CLEAN.assign(therapy=["None", "drug", "diet"] * 8))
    assert data.X["therapy"].value_counts().to_dict() == {"None": 8, "diet": 8, "drug": 8}


@pytest.mark.parametrize(
    "values", [["AA", "aa"], ["AA", "Aa", "aa", "--"], ["R/R", "R/r", "r/r", "no call"]]
)
def test_genotypes_that_differ_in_case_stay_apart(values):
    column = np.random.default_rng(1).permutation(np.resize(values, len(CLEAN)))
    assert load(CLEAN.assign(locus=column)).X["locus"].tolist() == column.tolist()


def test_values_below_a_detection_limit_stay_low():
    data = load(with_cells("glucose", ["<0.5"] * 14 + ["> 20"]))
    assert data.X["glucose"][:15].tolist() == [0.5] * 14 + [20]
    assert note(data, "limit itself").columns == ("glucose",)


@pytest.mark.parametrize("name", ["是否复发", "mortality_28d", "aki"])
def test_an_outcome_goes_before_sex_and_is_a_guess_unless_its_name_tells(name):
    table = CLEAN[FEATURES].assign(性别=["男", "男", "女"] * 8)
    table.insert(0, name, ILL.astype(int))
    data = load_dataset(table.to_csv(index=False).encode())
    assert data.y.name == name
    assert data.possible_targets[:2] == (("aki", "性别") if name == "aki" else ())


def test_a_class_called_sd_is_no_summary_row():
    assert len(load(CLEAN.assign(**{"class": ["PR", "PD", "PR", "SD"] * 6})).X) == 24


def test_typos_become_missing_and_are_listed():
    data = load(with_cells("glucose", ["1.99.", "inf"]))
    assert data.X["glucose"].dtype == float
    assert data.X["glucose"].isna().sum() == 2
    assert "“1.99.” in row 2 of “glucose”" in note(data, "became missing").text


def test_spellings_of_a_class_are_merged_and_announced():
    data = load(
        CLEAN.assign(**{"class": ["Café", "Cafe\u0301", " café", "ｔｅａ", "tea", "Tea"] * 4})
    )
    assert data.y.nunique() == 2
    assert sum("are one class" in each.text for each in data.notes) == 2


def test_classes_are_renamed_merged_and_left_out():
    data = load(
        CLEAN.assign(**{"class": list("abcd") * 6}), classes={"a": "x", "b": "x", "d": None}
    )
    assert data.y.value_counts().to_dict() == {"x": 12, "c": 6}


@pytest.mark.parametrize(
    "values",
    [
        range(1, 25),
        IDS,
        [f"The patient came on day {n} and felt {n % 5} out of five" for n in range(24)],
        pd.date_range("2020-01-01", periods=24, freq="3D"),
        [None] * 24,
        np.where(ILL, "yes", "no"),
    ],
    ids=["counter", "identifier", "free text", "dates", "empty", "recoded target"],
)
def test_what_would_mislead_is_set_aside(values):
    data = load(CLEAN.assign(extra=values))
    assert list(data.X) == FEATURES
    assert note(data, "Set aside “extra”").kind == "set aside"


def test_setting_aside_is_undone_by_its_remedy():
    table = CLEAN.assign(extra=range(24))
    assert "extra" in load(table, **note(load(table), "Set aside").remedy.reading).X


@pytest.mark.parametrize(
    "values",
    [
        ILL * 10 + np.linspace(0, 1, 24),
        ILL * 500 + np.arange(24) * 7 % 24 * 3,
        np.where(ILL ^ (CLEAN.index == 0), "+", "none"),
    ],
    ids=["perfect measurement", "distinct whole numbers", "nearly perfect category"],
)
def test_a_strong_real_predictor_stays(values):
    assert "marker" in load(CLEAN.assign(marker=values)).X


@pytest.mark.parametrize(
    ("table", "words"),
    [
        (CLEAN.assign(extra=1.5), "Constant"),
        (CLEAN.assign(extra=CLEAN["ratio"]), "“extra” equals “ratio”"),
        (CLEAN.assign(extra=CLEAN["ratio"][:8]), "Mostly missing"),
        (CLEAN.assign(extra=[1, 2, 3] * 8), "codes for categories"),
        (with_cells("glucose", [900.0]), "Outliers"),
        (pd.concat([CLEAN, CLEAN[:1]]), "duplicate row"),
        (with_cells("class", ["rare", "rare"]), "Tiny classes"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_findings_come_with_a_remedy(table, words):
    found = next(each for each in load(table).notes if words in each.text)
    assert found.remedy is not None
    if found.remedy.reading:
        assert found.text not in map(str, load(table, **found.remedy.reading).notes)


def test_repeated_measures_are_grouped_by_default():
    ids = [f"M{n // 3}_{n % 3}" for n in range(24)]
    table = CLEAN.assign(mouse_id=ids, **{"class": np.repeat(["a", "b"], 12)})
    assert load(table).groups.tolist() == [name[:2] for name in ids]
    assert load(table, groups=False).groups is None


def test_own_weights_are_matched_by_name():
    names = np.array(FEATURES)
    assert read_weights(Source("w", b"feature,weight\nAge,2\nglucose,0.5\n"), names) == [
        0.5,
        0,
        2,
        0,
    ]
    with pytest.raises(DataError, match="no feature “height”"):
        read_weights(Source("w", b"feature,weight\nage,2\nheight,1\n"), names)


def test_categories_that_are_words_for_a_summary_drop_no_row():
    rng = np.random.default_rng(0)
    table = pd.concat([CLEAN] * 10).assign(
        sleep=rng.choice(["Good", "Average", "Poor"], 240),
        dose=rng.choice(["none", "low", "min", "max"], 240),
    )
    assert len(load(table).X) == 240


def test_a_mean_and_its_sd_under_each_block_are_skipped():
    summary = pd.DataFrame({"glucose": [7, 1], "age": [50, 17], "class": ["Mean", "SD"]})
    assert load(pd.concat([CLEAN[:12], summary, CLEAN[12:], summary])).y.equals(load(CLEAN).y)


@pytest.mark.parametrize("name", ["side_effect", "complete remission", "eye infection"])
def test_an_outcome_is_no_covariate_for_one_of_its_words(name):
    table = CLEAN[FEATURES].assign(statin=[0, 0, 1] * 8, **{name: ILL.astype(int)})
    assert load_dataset(table.to_csv(index=False).encode()).y.name == name


def test_measurements_are_not_taken_for_sample_names():
    matrix = np.vstack([np.arange(24) / 8 + 1.01, CLEAN["ratio"], ILL])
    with pytest.raises(DataError, match="no row holds their labels"):
        load_dataset(mat(data=matrix), samples_in="columns")
    assert load_dataset(mat(data=matrix), "x3", samples_in="columns").y.tolist() == ILL.tolist()
