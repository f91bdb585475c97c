"""Rows that are not independent: repeated measures, and series."""

import json

import numpy as np
import pandas as pd
import pytest

import relief_core as rc
from relief_core import DataError, load_dataset
from relief_core.project import sentences
from relief_core.project.analysis import Analysis
from relief_core.project.project import Project
from relief_core.project.record import Draft
from relief_core.project.settings import Settings
from relief_core.reading.formats.sheet import Source
from tests.tables import SHARED, answered, csv, needs_shared


def subjects(n_subjects, size, spread=1.0, **naming):
    """Each subject has one class and a profile of its own. Nothing is real."""
    rng, (subject, repeat) = np.random.default_rng(0), np.divmod(np.arange(n_subjects * size), size)
    values = spread * rng.normal(size=(n_subjects, 12))[subject] + rng.normal(
        size=(len(subject), 12)
    )
    names = {key: list(map(name, subject + 1, repeat)) for key, name in naming.items()}
    table = pd.DataFrame(names).join(pd.DataFrame(values.round(3)).add_prefix("m"), how="right")
    return table.assign(outcome=np.where(subject < n_subjects / 2, "ill", "well"))


@pytest.mark.parametrize(
    "naming",
    [
        {"sample": lambda s, r: f"S{s}{'abcd'[r]}"},
        {"sample": lambda s, r: f"P{s}_d{r // 2}_L00{r % 2 + 1}"},
        {"sample": lambda s, r: f"v{r}-{s:03}"},
        {"sample": lambda s, r: f"TCGA-{s * 7919:X}-0{r}A"},
        {"sample": lambda s, r: f"S{s:02}{r + 1}"},
        {"sample_id": lambda s, r: f"{s}.{r + 1}"},
        {"ID": lambda s, r: 100 * s + r + 1},
        {"litter": lambda s, r: s},
        {"cage": lambda s, r: 4000 + s**2},
        {"孕妇代码": lambda s, r: f"A{s:03}"},
    ],
    ids=lambda naming: str(next(iter(naming.values()))(7, 1)),
)
def test_subjects_are_found_from_the_data(naming):
    table = subjects(24, 4, **naming)
    data = load_dataset(csv(table))
    assert pd.factorize(data.groups)[0].tolist() == (np.arange(96) // 4).tolist()
    assert list(data.X) == [f"m{n}" for n in range(12)]
    assert load_dataset(csv(table), **data.reading.choices).groups.equals(data.groups)
    assert answered(csv(table), "independent").groups is None


@pytest.mark.parametrize(
    ("size", "spread", "n_groups"), [(3, 1.5, 20), (2, 2, 30), (3, 0, None), (12, 1.5, None)]
)
def test_replicates_that_no_column_names_are_found_by_their_likeness(size, spread, n_groups):
    rng = np.random.default_rng(0)
    subject = rng.permutation(np.arange(60) // size)
    values = spread * rng.normal(size=(60, 300))[subject] + rng.normal(size=(60, 300))
    table = pd.DataFrame(values.round(3)).add_prefix("m").assign(outcome=subject % 2)
    table.insert(0, "sample", [f"S{n:03}" for n in range(1, 61)])
    data = load_dataset(csv(table))
    assert data.groups is None
    if n_groups is None:
        assert data.questions == []
    else:
        data = answered(csv(table), "measured several times")
        assert pd.factorize(data.groups)[0].tolist() == pd.factorize(subject)[0].tolist()
        assert not rc.Recipe().fit(data).candidates_.any()
        assert answered(csv(table), "independent").questions == []


@pytest.mark.parametrize(("n_cells", "spread"), [(8, 1), (12, 0)])
def test_animals_that_are_numbered_by_dose_and_sex_are_asked_about_only_if_alike(n_cells, spread):
    data = load_dataset(csv(subjects(n_cells, 5, spread, ID=lambda s, r: 500 * (s + 1) + r + 1)))
    assert len(data.questions) == (data.groups is not None) == spread


@pytest.mark.parametrize("name", ["NO", "index", "ID_mm"])
def test_a_measurement_with_one_decimal_is_no_id(name):
    table = subjects(40, 1)
    table.insert(0, name, np.random.default_rng(1).uniform(10, 200, 40).round(1))
    assert name in load_dataset(csv(table)).X


def test_subjects_whose_target_varies_are_found_too():
    table = subjects(30, 3, sample=lambda s, r: f"{s:03}_{20 + s % 7 + r}_{'ABC'[r]}")
    table["outcome"] = np.random.default_rng(1).normal(size=90)
    assert load_dataset(csv(table)).groups.nunique() == 30


@pytest.mark.parametrize("name", ["patient", "line"])
def test_four_subjects_are_too_few(name):
    file = csv(subjects(4, 20, **{name: lambda s, r: "ABCD"[s - 1]}))
    data = load_dataset(file) if name == "patient" else answered(file, "belong together")
    assert data.groups.nunique() == 4
    assert not rc.Recipe().fit(data).candidates_.any()
    assert "4 subjects are too few" in sentences.related(Analysis.of(data, Settings()))


def test_a_quantity_or_a_category_is_no_subject():
    rng = np.random.default_rng(0)
    years, ward = rng.integers(20, 45, 300), rng.integers(6, size=300)
    table = pd.DataFrame(rng.normal(size=(300, 6)) + years[:, None] / 5).add_prefix("m")
    table.insert(0, "years", years)
    table["outcome"] = 1 * (years + 3 * ward + rng.normal(0, 4, 300) > 40)
    assert load_dataset(csv(table)).groups is None

    table.iloc[:, 1:7] = rng.normal(size=(300, 6)) + rng.normal(size=(6, 6))[ward]
    table.insert(0, "ward", np.array(list("ABCDEF"))[ward])
    assert load_dataset(csv(table)).groups is None
    assert answered(csv(table), "belong together").groups.nunique() == 6


@pytest.mark.parametrize("placeholder", ["HV", "0", "PT 1"])
@pytest.mark.parametrize("size", [1, 2])
def test_a_placeholder_is_no_subject(placeholder, size):
    name = {"Patient ID": lambda s, r: f"PT {200 + s}" if s <= 20 else placeholder}
    groups = load_dataset(csv(subjects(40, size, **name))).groups
    if size == 1:
        assert groups is None
    else:
        assert (groups.nunique(), groups.isna().sum()) == (20, 40)


def test_any_part_of_an_id_can_be_chosen_unless_it_groups_nothing():
    file = csv(subjects(12, 4, sample=lambda s, r: f"P{s}_d{r // 2}_L{s}{r}"))
    assert load_dataset(file, groups="sample", group_parts=[1, 2, 3, 4]).groups[2] == "P1_d1"
    with pytest.raises(DataError, match="groups nothing"):
        load_dataset(file, groups="sample")
    with pytest.raises(DataError, match="7 parts"):  # the last digit counts replicates
        load_dataset(file, groups="sample", group_parts=[8])


def test_saved_settings_with_a_grouping_that_did_nothing_still_open():
    project = Project()
    project.open(Draft(Source("a.csv", csv(subjects(30, 1, sample=lambda s, r: f"S{s}")))))
    project.read()
    saved = json.loads(project.analysis.settings.to_json())
    saved["reading"]["groups"] = "sample"
    project.restore(Settings.from_json(json.dumps(saved)))
    project.read()
    assert (project.refusal, project.analysis.data.groups) == (None, None)


def walks(n=150):
    steps = np.random.default_rng(0).normal(size=(n, 9))
    return pd.DataFrame(steps.cumsum(axis=0).round(2), columns=[*"abcdefgh", "target"])


DAYS = pd.date_range("2021-03-01", periods=150)


@pytest.mark.parametrize(
    "time",
    [
        *({"date": DAYS.strftime(style)} for style in ("%Y-%m-%d", "%d/%m/%Y", "%m/%d/%y %H:%M")),
        {"日期": [f"{day.year}年{day.month}月{day.day}日" for day in DAYS]},
        {"injection_order": np.arange(150) + 1},
        {"time": np.arange(150) / 4},
    ],
    ids=lambda time: str(next(iter(time.values()))[0]),
)
def test_a_series_is_found_in_any_order_of_the_rows(time):
    table = pd.DataFrame(time).join(walks()).sample(frac=1, random_state=0)
    data = load_dataset(csv(table))
    assert data.order.argsort().tolist() == table.index.argsort().tolist()
    assert list(data.X) == list("abcdefgh")
    assert not rc.Recipe().fit(data).candidates_.any()
    assert len(data.questions) == ("injection_order" not in time)
    assert rc.Recipe().fit(load_dataset(csv(table), order=False)).candidates_.any()


def test_a_series_keeps_a_real_feature():
    table = walks().assign(date=DAYS)
    data = load_dataset(csv(table.assign(target=table["target"] + table["c"])))
    assert data.X.columns[rc.Recipe().fit(data).candidates_].tolist() == ["c"]


def test_position_birth_and_follow_up_make_no_series():
    for column in ({}, {"no": np.arange(150) + 1}, {"date of birth": DAYS}):
        assert load_dataset(csv(pd.DataFrame(column).join(walks(), how="right"))).order is None


@pytest.mark.parametrize("drift", [0, 4])
def test_classes_that_are_stretches_of_time(drift):
    table = subjects(150, 1).assign(date=DAYS)
    table["m0"] += 2 * (table["outcome"] == "ill") + drift * np.linspace(-1, 1, 150)
    data = load_dataset(csv(table))
    assert any("Each class is one stretch" in note.text for note in data.notes)
    assert rc.Recipe().fit(data).candidates_.sum() == (drift == 0)
    assert np.isnan(rc.validate(rc.Recipe(), data).score) == (drift > 0)


@needs_shared
@pytest.mark.parametrize(
    ("file", "labels", "n_groups"),
    [("nipt.xlsx", None, 267), ("ool_Proteomics.csv.gz", "ool_DOS.csv", 53), ("cwru.csv", None, 0)],
)
def test_real_files(file, labels, n_groups):
    data = load_dataset(SHARED / file, labels=labels and SHARED / labels)
    assert (0 if data.groups is None else data.groups.nunique(), data.order) == (n_groups, None)


@pytest.mark.parametrize("spread", [1, 0])
def test_customers_who_are_scattered_over_a_tall_table_are_asked_about_if_alike(spread):
    table = subjects(20_000, 3, spread, customer_id=lambda s, r: 7 * s).iloc[:, [0, 1, 2, 3, -1]]
    data = load_dataset(csv(table.sample(frac=1, random_state=0)))
    assert [note.columns for note in data.questions] == [("customer_id",)] * spread
    assert (0 if data.groups is None else data.groups.nunique()) == 20_000 * spread
