import io
import json
import runpy
from dataclasses import replace
from html import unescape
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from scipy.io import loadmat

from relief_core import (
    MRMR,
    Consensus,
    DataError,
    FalseDiscoveryRate,
    Folds,
    MultiSURF,
    Panel,
    Recipe,
    ReliefF,
    Stable,
    TopN,
    TuRF,
)
from relief_core.export.findings import Findings, matlab_file
from relief_core.export.html import html_report
from relief_core.export.references import REFERENCES
from relief_core.export.script import script
from relief_core.export.tables import csv_bytes, xlsx_bytes
from relief_core.project import catalog, caveats, sentences
from relief_core.project.loader import Loader
from relief_core.project.panel_results import PanelResults, panel_method
from relief_core.project.record import Draft
from relief_core.project.settings import CVOptions, Origin, Settings
from relief_core.project.test_file_scores import score_all, score_second_file, second_table
from relief_core.reading.formats.sheet import Source
from relief_core.reading.options import Reading
from relief_core.runtime.cache import signature
from relief_core.runtime.wording import rounded
from tests.tables import AWKWARD_NAMES, SHARED, awkward, csv, needs_shared, planted

FILE = Source('o\'brien "study".csv', csv(awkward()))
SETTINGS = [
    Settings(Recipe(ReliefF())),
    Settings(
        Recipe(
            TuRF(MultiSURF(scaling="rank")),
            TopN(5),
            second_stage=MRMR(n_features_to_select=3),
            log=True,
        ),
        CVOptions("svm", scoring="roc_auc", cv=Folds(4)),
    ),
    Settings(Recipe(ReliefF(3, distance_weights=[1.0, 2.0] * 6), Stable(TopN(4), n_subsamples=5))),
]


def analysed(settings=SETTINGS[0], reading=None):
    return Loader().analysis(Draft(FILE, reading=reading or Reading()), settings)


def final_list(analysis):
    return list(Findings(analysis).final.index)


@pytest.mark.parametrize("settings", [*SETTINGS, Settings()])
def test_the_script_and_the_json_reproduce_the_list_and_the_score(settings, tmp_path, monkeypatch):
    analysis = analysed(
        settings, Reading(classes={"=well": 'say "well"'}, roles={"$x$": "numeric"})
    )
    (tmp_path / "data.csv").write_bytes(FILE.content)
    (tmp_path / "rerun.py").write_text(script(analysis), encoding="utf-8")
    monkeypatch.setattr("sys.argv", ["rerun.py", str(tmp_path / "data.csv")])
    rerun = runpy.run_path(str(tmp_path / "rerun.py"))
    saved = Settings.from_json(analysis.settings.to_json().encode())
    reloaded = analysed(saved, saved.reading)
    assert rerun["features"] == final_list(reloaded) == final_list(analysis) != []
    assert rerun["result"].score == reloaded.validation().score == analysis.validation().score


def test_settings_of_version_1_keep_every_value():
    saved = Settings.from_json((Path(__file__).parent / "settings_v1.json").read_bytes())
    scorer, cut = TuRF(ReliefF(5, scaling="rank")), Stable(FalseDiscoveryRate(0.1))
    recipe = Recipe(
        scorer, cut, second_stage=MRMR(n_features_to_select=8), log=True, normalise=None
    )
    assert signature(saved.recipe) == signature(recipe)
    assert saved.cv_options == CVOptions("svm", 3, "roc_auc", Folds(5, 3))
    assert saved.origin == Origin("study.xlsx", None, "0" * 64)
    assert saved.reading == Reading(
        sheet="数据",
        header_row=2,
        samples_in="rows",
        target="类别",
        task="classes",
        roles={"age": "ignored"},
        classes={"a": "b", "c": None},
        groups="id",
        group_separator="_",
    )


def test_a_consensus_is_saved_and_loaded():
    recipe = Recipe(Consensus([ReliefF(3), MRMR()]), TopN(3))
    assert signature(Settings.from_json(Settings(recipe).to_json()).recipe) == signature(recipe)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"format": "other"}, "not a Relief Lab"),
        ({"version": 99}, "version 99"),
        ({"recipe": {"class": "os.system"}}, "no method called"),
        (
            {"recipe": {"class": "Recipe", "scorer": {"class": "ReliefF", "n_neighbors": 0}}},
            "n_neighbors",
        ),
        ({"validation": {"model": "eval"}}, "validation.model"),
        ({"reading": {"roles": 3}}, "reading.roles"),
        ({"origin": []}, "cannot be used"),
    ],
)
def test_bad_settings_get_a_clear_message(change, cause):
    with pytest.raises(DataError, match=cause):
        Settings.from_json(json.dumps(json.loads(Settings().to_json()) | change))


def test_the_workbook_holds_every_fate_and_no_formula():
    analysis = analysed(Settings(Recipe(ReliefF(), max_correlation=0.6)))
    content = Findings(analysis, analysis.stability()).workbook()
    cells = [
        cell
        for sheet in openpyxl.load_workbook(io.BytesIO(content))
        for row in sheet
        for cell in row
    ]
    assert "f" not in {cell.data_type for cell in cells}
    sheets = pd.read_excel(
        io.BytesIO(content), None, engine="openpyxl", dtype={"displaced_by": str}
    )
    features = sheets["Features"].set_index("feature")
    assert set(features["fate"]) == {"kept", "displaced", "below the cut"}
    assert set(features["displaced_by"].dropna()) <= set(final_list(analysis))
    assert features["frequency"].between(0, 1).all()
    assert set(sheets["Candidates"]["feature"]) == set(AWKWARD_NAMES)
    kept = final_list(analysis)
    assert sheets["Final data"][[*kept, "class"]].equals(awkward()[[*kept, "class"]])


def test_a_table_too_wide_for_excel_carries_on():
    book = openpyxl.load_workbook(
        io.BytesIO(xlsx_bytes({"Wide": pd.DataFrame(np.ones((1, 16_390)))}))
    )
    assert [sheet.max_column for sheet in book] == [16_384, 7]


def test_a_workbook_leaves_nothing_in_the_temporary_folder(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    assert xlsx_bytes({"Data": awkward()})
    assert list(tmp_path.iterdir()) == []


def test_csv_opens_in_excel_as_text():
    content = csv_bytes(pd.DataFrame({"=1+1": ["@x", "基因"], "w": [-0.5, 1.0]}))
    assert content.decode().splitlines() == ["\ufeff'=1+1,w", "'@x,-0.5", "基因,1.0"]


def test_the_weighted_matrix_uses_shares_of_the_positive_weights():
    analysis = analysed()
    kept = analysis.selection().kept
    weights = analysis.selection().scores.weights[kept]
    expected = awkward().iloc[:, kept] * weights / weights.sum()
    assert np.allclose(analysis.reduced(kept, weighted=True).iloc[:, 1:-1], expected)


def test_matlab_indices_count_from_one():
    analysis = analysed()
    saved = loadmat(io.BytesIO(matlab_file(analysis)), simplify_cells=True)
    assert list(awkward().columns[saved["selected"].astype(int) - 1]) == final_list(analysis)
    assert list(saved["feature_names"]) == final_list(analysis)
    assert set(saved["Y"]) == {1, 2}


def test_the_html_report_escapes_names_and_cites_what_was_used():
    page = html_report(Findings(analysed())).decode()
    body = page[page.index("<body>") :]
    assert "<a href=x>" not in body
    assert "<b>ill" not in body
    assert "&lt;a href=x&gt;y&lt;/a&gt;" in body
    assert REFERENCES["Kononenko 1994"] in body
    assert "Moore" not in body


def test_the_methods_follow_the_settings():
    methods = Findings(analysed(SETTINGS[1])).methods
    for words in (
        "MultiSURF (Urbanowicz",
        "TuRF (Moore",
        "between ranks",
        "best 5",
        "mRMR",
        "4-fold",
        "SVM",
        "log2",
    ):
        assert words in " ".join(methods.values())
    sources = {key for entry in catalog.ENTRIES.values() for key in entry.source.split("; ")}
    assert sources - {""} <= set(REFERENCES)


def with_test_file(analysis, table):
    return replace(analysis, test_files=(Source("test.csv", csv(table)), None))


@pytest.mark.parametrize("ids", [np.arange(100, 130), [f"P{n}" for n in range(30)]])
@pytest.mark.parametrize("n_tested", [1, 2])
def test_a_test_file_of_the_same_patients_says_so_beside_its_score(ids, n_tested):
    X, y = planted(30, 6, 2)
    visit = X.assign(patient=ids, label=y)
    visits = [visit.assign(g5=X["g5"] + number) for number in range(3 + n_tested)]
    analysis = Loader().analysis(Draft(Source("a.csv", csv(pd.concat(visits[:3])))), Settings())
    test = pd.concat(visits[3:])
    found = score_second_file(with_test_file(analysis, test))
    assert found.groups_in_both == list(map(str, ids))
    assert "no score for new subjects" in " ".join(Findings(analysis, tests=(found,)).summary)
    others = test.assign(patient=[f"N{n % 30}" for n in range(len(test))])
    assert score_second_file(with_test_file(analysis, others)).groups_in_both == []


def test_the_report_says_why_a_test_set_has_no_score():
    X, y = planted(60, 6, 2)
    table = X.assign(label=y.mask(y.index > 54, 2), split=np.where(y.index < 40, "train", "test"))
    analysis = Loader().analysis(Draft(Source("a.csv", csv(table))), Settings(holdout="split"))
    assert "has classes that the first lacks" in " ".join(Findings(analysis).caveats)


def test_a_second_file_is_read_like_the_first():
    analysis = analysed(reading=Reading(classes={"=well": "healthy"}))
    shuffled = awkward().iloc[::-1, ::-1].rename(columns={"class": "diagnosis"})
    found = score_second_file(with_test_file(analysis, shuffled))
    assert (found.result.score, len(found.in_both)) == (1, 40)
    with pytest.raises(DataError, match="lacks 1 selected feature"):
        score_second_file(with_test_file(analysis, shuffled.drop(columns="基因")))


def test_the_report_and_the_script_hold_the_panel_the_test_file_and_every_caveat(
    tmp_path, monkeypatch, capsys
):
    other = awkward()[:20]
    other.iloc[1:, :-1] += np.random.default_rng(0).normal(0, 2, (19, 12))
    analysis = with_test_file(analysed(), other)
    tests = tuple(score_second_file(analysis, m) for m in (analysis.recipe, panel_method(analysis)))
    findings = Findings(analysis, None, PanelResults.of(analysis), tests)
    page, sheets = (
        unescape(html_report(findings).decode()),
        pd.read_excel(io.BytesIO(findings.workbook()), None, engine="openpyxl"),
    )
    assert "“row 2”" in next(caveats.on_the_test_file(tests[0]))
    assert "The panel was fitted on all" in findings.methods["Validation"]
    assert "On the final list," in replace(findings, tests=tests[:1]).methods["Validation"]
    for sentence in (
        sentences.test_file_score(tests[1]),
        sentences.panel_score(findings.panel),
        *findings.caveats,
    ):
        assert sentence in page
        assert sentence in set(sheets["Summary"]["finding"])
    for name, content in (
        ("data.csv", FILE.content),
        ("test.csv", csv(other)),
        ("rerun.py", script(analysis, tests).encode()),
    ):
        (tmp_path / name).write_bytes(content)
    monkeypatch.setattr("sys.argv", ["", str(tmp_path / "data.csv"), str(tmp_path / "test.csv")])
    assert (
        runpy.run_path(str(tmp_path / "rerun.py"))["panel"].features_
        == findings.panel.panel.features_
    )
    assert f"panel, on the test set: {tests[1].result.score}" in capsys.readouterr().out


def test_a_test_file_with_only_the_panels_columns_and_one_class_is_scored(
    tmp_path, monkeypatch, capsys
):
    analysis = analysed(Settings(Recipe(), CVOptions(cv=Folds(3, 1)), panel=Panel(size=1)))
    panel = PanelResults.of(analysis)
    cases = awkward().query("`class` != '=well'")[[*panel.panel.features_, "class"]]
    analysis = with_test_file(analysis, cases)
    (test,) = tests = score_all(analysis, True)
    assert test.subject == "panel"
    assert sentences.test_file_score(test) in Findings(analysis, None, panel, tests).summary
    (tmp_path / "rerun.py").write_text(script(analysis, tests), "utf-8")
    (tmp_path / FILE.name).write_bytes(FILE.content)
    (tmp_path / "test.csv").write_bytes(csv(cases))
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.argv", [""])
    runpy.run_path("rerun.py")
    assert f"panel, on the test set: {test.result.score}" in capsys.readouterr().out


def test_a_test_files_score_names_the_covariates_that_it_goes_beyond():
    X, y = planted(80, 6, 2)
    table = X.assign(batch=list("aabb") * 20, label=y)
    analysis = Loader().analysis(Draft(Source("data.csv", csv(table[:40]))), Settings())
    assert ", beyond “batch” (" in sentences.test_file_score(
        score_second_file(with_test_file(analysis, table[40:]))
    )


@needs_shared
def test_golubs_test_cohort_is_scored_from_its_own_files():
    names = (
        "golub_data_set_ALL_AML_train.csv",
        "golub_actual.csv",
        "all_aml_test.gct",
        "all_aml_test.cls",
    )
    table, labels, *test = (Source.of(SHARED / name) for name in names)
    analysis = replace(Loader().analysis(Draft(table, labels), Settings()), test_files=tuple(test))
    found = score_second_file(analysis)
    assert found.result.measures.loc["accuracy", "low"] > found.result.baseline
    assert len(found.in_both) == 1
    assert "Zyxin" in " ".join(analysis.labels(analysis.features().index[:20]))


def test_tables_that_differ_in_one_cell_have_their_own_digest():
    other = awkward()
    other.iloc[17, 9] += 1
    assert (
        Loader().analysis(Draft(Source(FILE.name, csv(other))), SETTINGS[0]).digest
        != analysed().digest
    )


def test_a_panel_that_goes_beyond_the_final_list_says_so():
    analysis = analysed(Settings(Recipe(), CVOptions(cv=Folds(3, 1)), panel=Panel(size=9)))
    findings = Findings(analysis, panel=PanelResults.of(analysis))
    assert "from the best features by forward searches" in findings.methods["Prediction model"]
    assert any(each.startswith("The panel holds 3 features that") for each in findings.caveats)
    effect = findings.panel.effects.iloc[0]
    phrase = f"{effect['effect']} {rounded(effect['size'])} ({rounded(effect['low'])} to "
    assert findings.panel.effects_to_read["effect (95% interval)"].iloc[0].startswith(phrase)


def test_too_few_samples_are_not_called_a_thin_signal():
    X, y = planted(6, 40, 40, shift=4)
    analysis = Loader().analysis(Draft(Source("six.csv", csv(X.assign(label=y)))), Settings())
    assert analysis.validation().all_features == 1
    caveats = " ".join(Findings(analysis).caveats)
    assert "shuffled in too few ways" in caveats
    assert "spread thinly" not in caveats


def test_a_second_file_without_labels_is_not_scored_against_a_feature():
    X, y = planted(40, 6)
    table = X.assign(dose=np.arange(40.0), target=y + X["g0"])
    analysis = Loader().analysis(Draft(Source("data.csv", csv(table))), Settings())
    with pytest.raises(DataError, match="has no column “target”"):
        score_second_file(with_test_file(analysis, table.drop(columns="target")))


def test_groups_set_by_hand_reach_a_second_file():
    X, y = planted(40, 6)
    table = X.assign(ward=np.arange(40) // 4, label=y)
    draft = Draft(Source("data.csv", csv(table)), reading=Reading(roles={"ward": "group"}))
    assert (
        second_table(with_test_file(Loader().analysis(draft, Settings()), table)).groups.nunique()
        == 10
    )
