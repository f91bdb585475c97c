"""What is doubtful about new samples reaches the notes, the CSV and the calculator alike."""

import io
import json
import shutil
import subprocess
from dataclasses import replace

import numpy as np
import openpyxl
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from relief_core import DataError, Panel, load_dataset, load_panel
from relief_core.export.files import panel_files
from relief_core.export.panel_workbook import panel_workbook
from relief_core.export.tables import csv_bytes
from relief_core.project import caveats
from relief_core.project.analysis import Analysis
from relief_core.project.calls import as_times, call_new_samples
from relief_core.project.panel_results import PanelResults
from relief_core.project.settings import Settings
from relief_core.project.test_file_scores import score_second_file
from relief_core.reading.formats.sheet import Source
from tests.tables import csv, planted

FEATURES = ["glucose", "mass", "pressure", "pulse"]


def patients(n=200, seed=0):
    rng = np.random.default_rng(seed)
    z = rng.normal(size=(n, 5)).clip(-2.6, 2.6)
    values = (z * [32, 6, 12, 9, 10] + [121, 32, 72, 70, 50]).round(1)
    table = pd.DataFrame(values, columns=[*FEATURES, "age"])
    return table.assign(label=1 * (z @ [2, 1, 0.5, 0.2, 0.5] + rng.normal(size=n) > 0))


def fitted(source, **options):
    panel = Panel(size=4, model="logistic", always=FEATURES).fit(load_dataset(source, **options))
    return load_panel(panel.to_json())


def called(panel, table):
    return call_new_samples(panel, Source("new.csv", table if type(table) is bytes else csv(table)))


def with_units(table, glucose):
    header, body = table.to_csv(index=False).split("\n", 1)
    return f"{header}\n{glucose},kg/m2,mmHg,1/min,years,\n{body}".encode()


@pytest.fixture(scope="module")
def panel():
    table = patients()
    table.loc[:3, "pulse"] = 999
    return fitted(with_units(table, "mg/dL"))


NEW = patients(30, seed=1)
CASES = {
    "plain": (NEW, ""),
    "one_class": (NEW[NEW["label"] == 1], ""),
    "other_unit": (NEW.assign(glucose=NEW["glucose"] / 18), "another scale than in training: glu"),
    "one_in_another_unit": (NEW[:1].assign(glucose=6.1), "far from the training values: glucose"),
    "typo": (NEW[:1].assign(glucose=11600), "far from the training values: glucose"),
    "negative_code": (NEW[:1].assign(pressure=-9), "a code for a missing value"),
    "code_of_training": (NEW[:1].assign(pressure=999), "a code for a missing value"),
    "blank_column": (NEW.assign(pulse=np.nan), "blank"),
}


@pytest.mark.parametrize("case", CASES)
def test_each_row_gets_the_doubt_of_the_notes(panel, case):
    table, doubt = CASES[case]
    calls, notes = called(panel, table)
    assert calls["call"].notna().all()
    assert bool(notes) == bool(doubt)
    assert all(doubt in check if doubt else not check for check in calls["check"])


@pytest.mark.skipif(not shutil.which("soffice"), reason="there is no LibreOffice")
def test_the_calculator_has_the_same_doubts_and_results(panel, tmp_path):
    for case, (table, _) in CASES.items():
        book = openpyxl.load_workbook(io.BytesIO(panel_workbook(panel)))
        for (row, column), value in np.ndenumerate(table[FEATURES].to_numpy(object, na_value=None)):
            book["Samples"].cell(row + 2, column + 2, value)
        book.save(tmp_path / f"{case}.xlsx")
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    converting = ["--headless", "--convert-to", "csv", "--outdir", tmp_path]
    subprocess.run(["soffice", profile, *converting, *tmp_path.glob("*.xlsx")], check=True)
    for case, (table, doubt) in CASES.items():
        found = pd.read_csv(tmp_path / f"{case}.csv", dtype={"check": str})[: len(table)]
        expected = called(panel, table)[0]["probability of 1"]
        assert_allclose(found["probability of 1"], expected, atol=1e-6)
        assert all(doubt in check if doubt else not check for check in found["check"].fillna(""))


def test_rows_of_units_are_compared(panel):
    assert called(panel, with_units(NEW, "MG/dl"))[1] == []
    other = with_units(NEW, "mmol/L")
    assert set(called(panel, other)[0]["check"]) == {"in mmol/L, and not in mg/dL: glucose"}
    first = Analysis.of(load_dataset(with_units(patients(), "mg/dL")), Settings())
    tested = replace(first, test_files=(Source("test.csv", other), None))
    scored = score_second_file(tested, Panel(size=1, model="logistic"))
    assert any("is in mmol/L here" in each for each in caveats.on_the_test_file(scored))


@pytest.mark.parametrize("version", [2, 3])
def test_a_covariate_in_another_unit_is_the_one_that_is_named(version):
    table = patients().assign(glucose=lambda table: table["glucose"] + table["age"])
    stored = json.loads(fitted(csv(table), roles={"age": "covariate"}).to_json())
    if version == 2:
        stored = {k: v for k, v in stored.items() if k not in ("ranges", "effects", "provenance")}
    panel = load_panel(json.dumps(stored | {"version": version}).encode())
    calls, _ = called(panel, table.assign(age=12 * table["age"]))
    assert set(calls["check"]) == {"on another scale than in training: age"}


def test_a_saved_panel_carries_its_target_its_score_and_its_verdict():
    X, y = planted(40, 6, 0)
    settings = Settings(panel=Panel(size=2, model="logistic"))
    results = PanelResults.of(Analysis.of(load_dataset(csv(X.assign(outcome=y))), settings))
    saved, calculator = (file.content() for file in panel_files(results))
    panel = load_panel(saved)
    assert panel.provenance_.target == "outcome"
    assert f"{results.validation.score:.3f}" in panel.provenance_.score
    calls, notes = called(panel, X)
    assert calls["check"].str.contains("better than guessing").all()
    assert "better than guessing" in notes[0]
    with pytest.warns(UserWarning, match="better than guessing"):
        panel.predict(X)
    about = [cell.value for (cell,) in openpyxl.load_workbook(io.BytesIO(calculator))["How to use"]]
    assert {panel.provenance_.score, notes[0]} <= set(about)


def test_classes_stay_as_written_beside_a_row_without_a_call(panel):
    table = NEW[:6].copy()
    table.loc[0, FEATURES] = np.nan
    written = pd.read_csv(io.BytesIO(csv_bytes(called(panel, table)[0])), dtype=str)
    assert set(written["call"].fillna("")) == {"", "0", "1"}


def test_a_panel_of_a_bare_matrix_takes_a_bare_matrix():
    X, y = planted()
    panel = Panel(size=3).fit(X.to_numpy(), y)
    calls, _ = called(panel, X[:7].to_csv(index=False, header=False).encode())
    assert_allclose(calls["probability of 1"], panel.predict_proba(X.to_numpy()[:7])[:, 1])


def test_a_time_is_read_or_refused_by_name():
    assert as_times(["3,650", "2.5"]) == (2.5, 3650)
    for typed in ("5 years", "2,5", "-1"):
        with pytest.raises(DataError, match=f"“{typed}” cannot be read"):
            as_times(["365", typed])
