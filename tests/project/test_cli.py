import io
import runpy
import sys
from pathlib import Path

import pandas as pd
import pytest
from numba.core import caching

import relief_core as core
from relief_core.cli import main
from relief_core.project import caveats
from relief_core.runtime.jit import kernel
from relief_core.ui import launcher
from tests.project.test_project import LABELS, STORED, UNLABELLED, X
from tests.tables import csv, planted

FILES = (
    "calculator.xlsx features.csv panel.json reduced.csv report.html reproduce.py results.xlsx "
    "selection.mat settings.json weighted.csv"
).split()


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """It holds a study's files, and their report in `first`."""
    place = tmp_path_factory.mktemp("study")
    for name, content in (UNLABELLED, LABELS, ("new.csv", csv(X.iloc[:5, ::-1]))):
        (place / name).write_bytes(content)
    files = [str(place / name) for name in ("study.csv", "design.csv", "first")]
    main(["report", files[0], "--labels", files[1], "--out", files[2]])
    return place


@pytest.fixture(autouse=True)
def _inside(folder, monkeypatch):
    monkeypatch.chdir(folder)


def run(line):
    main(line.split())


def test_report_writes_what_python_computes():
    assert set(FILES[1:]) <= {path.name for path in Path("first").iterdir()}
    data = core.load_dataset("study.csv", labels="design.csv")
    sheets = pd.read_excel("first/results.xlsx", None, engine="openpyxl")
    assert set(sheets["Final list"]["feature"]) == set(
        core.Recipe().fit(data).get_feature_names_out()
    )
    scores = sheets["Validation"].groupby("of")["score"].first()
    assert scores["recipe"] == pytest.approx(core.validate(core.Recipe(), data).score)
    assert core.load_panel("first/panel.json").features_ == core.Panel().fit(data).features_


def test_a_project_its_settings_and_another_target_are_taken(capsys):
    main(["report", str(STORED), "--out", "saved"])
    assert "On the test file “test.csv”" in capsys.readouterr().out
    assert sorted(path.name for path in Path("saved").iterdir()) == FILES
    run("report study.csv --labels design.csv --settings saved/settings.json --target g0 --out g0")
    reduced = pd.read_csv("g0/reduced.csv")
    assert (reduced.shape[1], reduced.columns[-1]) == (5, "g0")


def test_predict_gives_the_panels_probabilities_and_shows_progress(monkeypatch):
    terminal = io.StringIO()
    monkeypatch.setattr(terminal, "isatty", lambda: True, raising=False)
    monkeypatch.setattr(sys, "stderr", terminal)
    run("predict first/panel.json new.csv --out calls.csv")
    calls, panel = pd.read_csv("calls.csv"), core.load_panel("first/panel.json")
    expected = panel.predict_proba(X[:5])[:, list(panel.classes_).index(panel.positive_)]
    assert calls.iloc[:, 1].tolist() == pytest.approx(expected)
    assert calls["call"].tolist() == list(panel.predict(X[:5]))
    assert terminal.getvalue().startswith("\rScoring")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("report absent.csv --out x", "cannot be opened"),
        ("report study.csv --target absent --out x", "no column"),
        ("report study.csv --settings new.csv --out x", "not valid JSON"),
        ("report study.csv --settings first/settings.json --out x", "design.csv"),
        ("report study.csv --labels design.csv --out new.csv/x", "cannot be written"),
        ("report study.csv", "--out"),
        ("predict first/settings.json new.csv --out x.csv", "not a Relief Lab panel"),
        ("predict first/panel.json design.csv --out x.csv", "g0|g1|g2|g3|g4"),
        ("predict first/panel.json new.csv --out absent/x.csv", "cannot be written"),
        ("repotr", "invalid choice"),
    ],
)
def test_bad_input_ends_with_one_line(line, cause, capsys):
    with pytest.raises(SystemExit) as stopped:
        run(line)
    said = [each for each in capsys.readouterr().err.splitlines() if not each.endswith(": done")]
    assert stopped.value.code > 0
    assert len(said) == 1
    assert said[0].startswith("relief-lab: ")
    assert any(words in said[0] for words in cause.split("|"))


@pytest.mark.parametrize(
    ("line", "words"),
    [("--help", "start the dashboard"), ("report --help", "--labels"), ("predict -h", "PANEL")],
)
def test_help(line, words, capsys):
    with pytest.raises(SystemExit, match="0"):
        run(line)
    assert words in capsys.readouterr().out


@pytest.mark.parametrize("line", ["", "--server.port 8600"])
def test_without_a_command_streamlit_gets_the_flags(line, monkeypatch):
    started = []
    monkeypatch.setattr(launcher, "command_line", lambda arguments, **_: started.append(arguments))
    run(line)
    ((command, app, *flags),) = started
    assert (command, Path(app).name, flags) == ("run", "app.py", line.split())


def test_a_kernel_works_where_no_folder_can_be_written(monkeypatch):
    def refuse(_locator):
        raise PermissionError

    monkeypatch.setattr(caching._CacheLocator, "ensure_cache_path", refuse)
    assert kernel(lambda number: number + 1)(1) == 2


def test_an_input_is_never_overwritten(capsys):
    before = Path("new.csv").read_bytes()
    with pytest.raises(SystemExit):
        run("predict first/panel.json new.csv --out ./new.csv")
    assert "would be overwritten" in capsys.readouterr().err
    assert Path("new.csv").read_bytes() == before


def test_a_test_file_is_scored_and_a_doubt_comes_first(capsys):
    table = X.assign(aki=[0, 1] * (len(X) // 2), port=["Q", "S", "S"] * (len(X) // 3))
    Path("two.csv").write_bytes(csv(table))
    Path("other.csv").write_bytes(csv(table.drop(columns="port") * 1.01))
    Path("ports.csv").write_bytes(csv(table[["port"]]))
    run("report two.csv --test other.csv --test-labels ports.csv --out tested")
    printed = capsys.readouterr().out
    assert printed.startswith("Which column is the outcome?")
    assert "On the test file “other.csv”" in printed
    report = Path("tested/report.html").read_text("utf-8")
    assert report.index("Open question") < report.index('class="lead"')


def test_it_stops_where_nothing_looks_like_an_outcome(capsys):
    with pytest.raises(SystemExit):
        run("report study.csv --out nowhere")
    assert "Name it with --target. The likeliest are “g" in capsys.readouterr().err
    assert not Path("nowhere").exists()


def test_output_survives_a_windows_code_page(monkeypatch):
    Path("delta.csv").write_bytes(
        csv(X[:10].assign(类别=["Δ", "乙"] * 5).rename(columns={"g0": "ΔCt"}))
    )
    for start in (
        lambda: run("report delta.csv --task classes --out delta"),
        lambda: runpy.run_path("delta/reproduce.py"),
    ):
        monkeypatch.setattr(sys, "argv", ["reproduce.py"])
        monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), "cp1252"))
        start()
        assert sys.stdout.encoding == "utf-8"


def test_the_limits_are_printed_with_the_findings(capsys):
    run("report study.csv --labels design.csv --out limits")
    assert caveats.NO_TEST_FILE in capsys.readouterr().out


def test_the_size_of_the_sample_can_be_chosen(capsys):
    values, labels = planted(300, 3, 1)
    Path("tall.csv").write_bytes(csv(values.assign(label=labels)))
    run("report tall.csv --rows 100 --out tall")
    assert "sample of 100 of the 300 rows" in capsys.readouterr().out
