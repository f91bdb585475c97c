"""The reader takes a clear winner, and otherwise asks with the right answer among the choices."""

import numpy as np
import pandas as pd
import pytest

from relief_core import load_dataset
from tests.reading.forms import CLEAN, FEATURES
from tests.tables import csv

_rng = np.random.default_rng(0)
X, YES = CLEAN[FEATURES], np.where(CLEAN["class"] == "ill", "Yes", "No")
AMOUNT = _rng.normal(50, 9, 24).round(1)


def drawn(*levels):
    return _rng.permutation(np.resize(levels, 24))


def load(*parts, **options):
    table = pd.concat(map(pd.DataFrame, parts), axis=1)
    return load_dataset(table.to_csv(index=False).encode(), **options)


@pytest.mark.parametrize(
    ("parts", "possible"),
    [
        (
            [X, {"Response": drawn("full", "part", "none"), "Recurred": YES}],
            ("Recurred", "Response"),
        ),
        (
            [{"Tumor type": drawn("Lung", "Normal", "Skin")}, X, {"Test Result": YES}],
            ("Tumor type", "Test Result"),
        ),
        ([X, {"class": drawn(1, 2, 3), "survived": YES}], ("survived", "class")),
        ([{"Doors": drawn(2, 3, 4, 5)}, X, {"Consumption": AMOUNT}], ("Consumption", "Doors")),
    ],
)
def test_close_candidates_are_offered_with_the_best_first(parts, possible):
    data = load(*parts)
    assert data.possible_targets[:2] == possible
    assert (data.y.name, len(data.notes_of("question"))) == (possible[0], 1)
    assert len(data.possible_targets) <= 5
    assert load(*parts, target=possible[1]).notes_of("question") == []


@pytest.mark.parametrize(
    ("parts", "target"),
    [
        ([{"省份": drawn(*"甲乙丙")}, X, {"y_训练": AMOUNT}], "y_训练"),
        ([{"出院方式": drawn(0, 1)}, X, {"尿素": [5.5, *[None] * 3] * 6}], "出院方式"),
        ([{"smoker": drawn(0, 1)}, X, {"diagnosis": YES}], "diagnosis"),
    ],
)
def test_a_clear_winner_needs_no_click(parts, target):
    data = load(*parts)
    assert (data.y.name, data.possible_targets, data.questions) == (target, (), [])


def test_only_a_place_is_no_sign_of_an_outcome():
    assert not load(X).has_likely_target
    assert load(X, {"aki": drawn(0, 1)}).has_likely_target


def peptides():
    level = _rng.normal(8, 2, (60, 1))
    samples = [f"M{mouse}_{run}_{arm}" for mouse, arm in enumerate("AABB") for run in (1, 2)]
    table = pd.DataFrame(np.exp(level + _rng.normal(0, 0.3, (60, 8))).round(1), columns=samples)
    about = {"Sequence": [f"PEP{n}K" for n in range(60)], "Score": _rng.random(60).round(2)}
    return pd.DataFrame(about), table, {"CLASS": np.resize(["H", "C"], 60)}


def test_a_doubtful_orientation_is_asked_and_either_answer_settles_it():
    parts = peptides()
    data = load(*parts)
    (question,) = data.questions
    assert (data.X.shape, question.text[:27]) == ((8, 60), "Are the samples in columns?")
    assert load(*parts, **question.answers[0].reading).questions == []
    assert load(*parts, **question.answers[1].reading).y.name == "CLASS"


@pytest.mark.parametrize("spell", [lambda s: s[:4], lambda s: f"{s}fb", lambda s: f"run-{s}"])
def test_ids_are_joined_across_a_suffix_or_a_prefix(spell):
    about, table, _ = peptides()
    labels = pd.DataFrame({"sample": map(spell, table), "group": list("aabbbbaa")})[::-1]
    data = load(about, table, labels=labels.to_csv(index=False).encode())
    assert (data.y.tolist(), data.questions) == (list("aabbbbaa"), [])


def test_other_labels_are_offered_as_covariates():
    about, table, _ = peptides()
    labels = pd.DataFrame({"id": list(table), "class": list("aabbbbaa"), "study": list("pppqqqqq")})
    data = load(about, table, labels=labels.to_csv(index=False).encode())
    (note,) = [note for note in data.notes if note.columns == ("study",)]
    assert note.remedy.reading == {"roles": {"study": "covariate"}}


def test_a_trials_measurement_is_offered_beside_its_arm():
    data = load({"treat": ["diet"] * 12 + ["talk"] * 12}, X, {"gain": AMOUNT})
    assert data.possible_targets[:2] == ("treat", "gain")


@pytest.mark.parametrize(
    ("time", "event"), [("lenfol", "fstat"), ("stime", "status"), ("T", "delta")]
)
def test_an_event_and_its_time_outweigh_the_last_attribute_of_an_arff_file(time, event):
    names = "".join(f"@attribute {name} numeric\n" for name in (time, event, "x", "age"))
    rows = "".join(f"{n * 7 % 50 + 1},{n % 2},{AMOUNT[n]},{40 + n * 5 % 17}\n" for n in range(24))
    data = load_dataset(f"@relation r\n{names}@data\n{rows}".encode())
    assert (data.task, list(data.y), list(data.X)) == ("survival", [event, time], ["x", "age"])


def _beside_measurements(n_columns=4, **columns):
    (n,) = {len(values) for values in columns.values()}
    values = np.random.default_rng(0).normal(size=(n, n_columns)).round(3)
    return csv(pd.DataFrame(values).add_prefix("m").assign(**columns))


@pytest.mark.parametrize(
    ("name", "n_columns", "task"),
    [
        ("score", 4, "continuous"),
        ("score", 300, "continuous"),
        ("y", 4, "continuous"),
        ("体型评分", 4, "continuous"),
        ("class", 4, "classes"),
        ("disease", 4, "classes"),
        ("亚型", 4, "classes"),
        ("Y", 300, "classes"),
    ],
)
def test_many_uneven_whole_numbers_are_an_amount_unless_named_as_classes(name, n_columns, task):
    values = np.repeat(np.arange(1, 9), [3, 9, 25, 40, 38, 20, 8, 4])
    content = _beside_measurements(n_columns, **{name: values})
    data = load_dataset(content, name)
    assert (data.task, len(data.questions)) == (task, task == "continuous")
    for question in data.questions:
        assert load_dataset(content, name, **question.answers[1].reading).task == "classes"


@pytest.mark.parametrize("codes", [(1, 2), (0, 1), (2, 1), (1, 0)])
def test_a_status_whose_codes_may_run_the_other_way_is_asked_about(codes):
    times, (dead, alive) = np.random.default_rng(1).exponential(60, 120).round() + 1, codes
    status = np.where(times < 70, dead, alive)
    content = _beside_measurements(time=times, status=status)
    assert len(load_dataset(content).questions) == (dead < alive)
    data = load_dataset(content, event=dead)
    assert (data.y["status"].tolist(), data.questions) == ((times < 70).tolist(), [])
