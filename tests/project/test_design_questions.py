"""The reader acts on what is certain, asks about the rest, and every output shows both outcomes."""

import shlex
import warnings

import numpy as np
import pandas as pd
import pytest

import relief_core as rc
from relief_core.cli import main
from relief_core.export.findings import Findings
from relief_core.project import caveats, questions, sentences
from relief_core.project.project import Project
from relief_core.project.project_file import encode
from relief_core.project.settings import Settings
from relief_core.project.test_file_scores import score_second_file
from relief_core.reading.formats.sheet import Source
from tests.pages.dashboard import Dashboard
from tests.project.test_project import load, read, reopened
from tests.reading.forms import xlsx
from tests.tables import answered, csv, planted


def frame(values, **columns):
    return pd.DataFrame(values).round(3).add_prefix("f").assign(**columns)


def drawn(*shape, seed=0):
    return np.random.default_rng(seed).normal(size=shape)


def litters(name="litter"):
    """Nothing is real."""
    own = drawn(8, 21).repeat(10, axis=0) + drawn(80, 21, seed=1) / 3
    return frame(own[:, 1:], **{name: np.repeat(list("ABCDEFGH"), 10), "y": own[:, 0].round(3)})


def wear():
    """f0 and f1 measure the wear, which grows with time."""
    worn, values = np.linspace(0, 5, 120), drawn(120, 6)
    values[:, :2] += worn[:, None]
    times = pd.date_range("2024", periods=120, freq="h")
    return frame(values, timestamp=times, y=(worn + drawn(120, seed=1) / 10).round(3))


def passing(data):
    return data.X.columns[rc.Recipe().fit(data).candidates_].tolist()


def test_a_name_decides_what_is_assumed_and_a_feature_is_never_grouped_unasked():
    named, unnamed = (rc.load_dataset(csv(litters(name)), "y") for name in ("litter", "kind"))
    assert (named.groups.nunique(), len(named.questions), passing(named)) == (8, 1, [])
    assert (unnamed.groups, len(unnamed.questions)) == (None, 1)
    assert passing(answered(csv(litters("kind")), "belong together", "y")) == []


def test_a_sorted_file_with_later_additions_asks_nothing():
    assert not rc.load_example("khan").questions


def test_the_middle_of_a_barcode_is_no_subject():
    site = np.arange(120) // 10
    ids = [f"AB-S{each}-{1000 + 7 * n}" for n, each in enumerate(site)]
    data = rc.load_dataset(csv(frame(drawn(120, 8), Case_ID=ids, y=site % 2)), "y")
    assert data.groups is None


def test_the_date_can_be_the_signal():
    assert passing(rc.load_dataset(csv(wear()))) == []
    assert passing(answered(csv(wear()), "real effect")) == ["f0", "f1"]


def test_questionnaire_items_and_a_sorted_file_ask_nothing():
    attitude = drawn(150, 1)
    items = (2 + attitude + drawn(150, 12, seed=1) / 2).round().clip(0, 4)
    table = frame(items, y=1 * (attitude[:, 0] > 0)).sort_values("y")
    data = rc.load_dataset(csv(table))
    assert (data.groups, data.questions, data.X.shape[1]) == (None, [], 12)


@pytest.mark.parametrize("rising", [{}, {"depth": np.arange(200) ** 1.5}])
def test_the_order_of_the_file_can_be_a_series(rising):
    walks = drawn(200, 9).cumsum(axis=0)
    file = csv(frame(walks[:, 1:], **rising, y=walks[:, 0].round(2)))
    assert rc.load_dataset(file).order is None
    series = answered(file, "follow each other")
    assert (series.order.name, passing(series)) == (next(iter(rising), "the file's order"), [])


def test_several_machines_on_the_same_dates_are_groups_with_an_order():
    walks = drawn(60, 3, 9).cumsum(axis=0)
    walks = (walks - walks.mean(axis=0)).reshape(180, 9)
    dates = pd.date_range("2024", periods=60).repeat(3)
    table = frame(walks[:, 1:], date=dates, rig=list("abc") * 60, y=walks[:, 0].round(2))
    data = answered(csv(table), "could drift")
    assert (data.groups.name, data.order.name, passing(data)) == ("rig", "date", [])


@pytest.mark.parametrize("name", ["site", "plate"])
def test_many_small_batches_with_one_target_each_are_groups(name):
    level = drawn(40).repeat(5)
    table = frame(drawn(200, 4, seed=1) + level[:, None] * [2, 0, 0, 0], y=level.round(2))
    data = rc.load_dataset(csv(table.assign(**{name: np.arange(200) // 5})))
    assert (data.covariates, data.groups.nunique(), passing(data)) == (None, 40, ["f0"])
    assert len(data.questions) == (name == "site")


@pytest.mark.parametrize("prefix", ["gene_", "channel "])
def test_counts_are_normalised_unasked_only_if_they_are_of_genes(prefix):
    rng = np.random.default_rng(0)
    amount = rng.uniform(1, 5, 40)
    table = pd.DataFrame(rng.poisson(np.outer(amount, rng.lognormal(2, 1.5, 80))))
    data = rc.load_dataset(csv(table.add_prefix(prefix).assign(y=amount)))
    assert data.holds_counts == (prefix == "gene_") == (not data.questions)


FAILED = 1 * (np.arange(100) % 7 == 0)
OTHER_OUTCOMES = {
    "a second response": ({"Y1": drawn(100), "Y2": drawn(100, seed=1)}, "Y2", ["Y1"]),
    "kinds of failure": (
        {
            "broke": FAILED,
            "heat": FAILED * (np.arange(100) % 2),
            "load": FAILED * (np.arange(100) < 50),
        },
        "broke",
        ["heat", "load"],
    ),
    "the end of a follow-up": (
        {"age_exit": drawn(100) + 70, "status": FAILED},
        "status",
        ["age_exit"],
    ),
}


@pytest.mark.parametrize("kind", OTHER_OUTCOMES)
def test_other_outcomes_are_asked_about_once(kind):
    columns, target, others = OTHER_OUTCOMES[kind]
    file = csv(frame(drawn(100, 6, seed=2), **columns))
    (question,) = rc.load_dataset(file, target).questions
    assert list(question.columns) == others
    for words, n_features in (("only with the outcome", 6), ("beforehand", 6 + len(others))):
        data = answered(file, words, target)
        assert (data.X.shape[1], data.questions) == (n_features, [])


def test_subjects_on_another_sheet_are_found():
    X, y = planted(40, 5)
    sheets = {
        "Data": X.assign(label=y),
        "Who": pd.DataFrame({"Subject": np.arange(40) // 4, "Age": 50}),
    }
    assert (
        rc.load_dataset(
            xlsx(**{name: [list(each), *each.to_numpy().tolist()] for name, each in sheets.items()})
        ).groups.nunique()
        == 10
    )


def test_a_few_subjects_with_many_rows_get_the_score_of_the_ranking():
    subject, activity = np.divmod(np.arange(240) // 20, 3)
    values = drawn(240, 6) + drawn(12, 6, seed=1).repeat(20, axis=0) / 2
    values[:, :3] += 3 * np.eye(3)[activity]
    project = load(Project(), frame(values, subject=subject + 1, y=activity))
    analysis, result = project.analysis, project.analysis.validation()
    assert (analysis.related_features(), analysis.can_be_validated) == ([], True)
    assert result.score > 0.75
    assert result.interval[0] > 0.5
    assert "no test can pass" in sentences.funnel(analysis)


def test_a_test_file_keeps_every_class_of_the_first_and_names_the_rows_that_it_lacks():
    X, _ = planted(90, 12)
    covers = np.resize(["grass", "tree", "pool"], 90)
    project = load(Project(), X.assign(label=covers))
    test = X.assign(label=["pool"] * 4 + [None] + ["grass", "tree"] * 42 + ["tree"])
    assert len(rc.load_dataset(csv(test)).X) == 89
    assert len(answered(csv(test), "check the instrument").X) == 85
    project.attach("test_table", Source("test.csv", csv(test)))
    scored = score_second_file(project.analysis)
    assert len(scored.result.held_out.rows) == 89
    assert any("leaves out 1 sample" in each for each in caveats.on_the_test_file(scored))


def test_python_warns_once_and_names_the_option():
    data = rc.load_dataset(csv(litters()))
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        rc.Recipe().fit(data)
        rc.validate(rc.Recipe(), data, cv=2)
    (warning,) = caught
    assert "groups='litter'" in str(warning.message)
    assert "groups=False" in str(warning.message)
    assert warning.filename == __file__


@pytest.fixture
def project():
    project = load(Project(), wear())
    project.validate_with(cv=rc.Folds(3, 1))
    return project


def test_a_question_stays_open_or_answered_through_saving_and_undo(project):
    def kinds(project):
        saved = Settings.from_json(project.analysis.settings.to_json())
        restored = load(Project(), wear())
        restored.restore(saved)
        copies = (project, reopened(encode(project.snapshot())), read(restored))
        return {note.kind for each in copies for note in each.analysis.data.notes if note.answers}

    assert kinds(project) == {"design question"}
    project.apply(project.analysis.data.questions[0].answers[0])
    assert kinds(read(project)) == {"decision"}
    project.undo()
    assert kinds(project) == {"design question"}


def test_the_report_gives_both_outcomes_before_and_after_the_answer(project):
    _, drift, effect, _ = Findings(project.analysis).summary
    assert "could drift for unrelated reasons: 0 of 6 features are related" in drift
    assert "the real effect, as wear is: 2 of 6 features are related" in effect
    project.amend_reading(order=False)
    findings = Findings(read(project).analysis)
    assert "2 are related" in findings.summary[1]
    assert "It was stated that the change over time is the real effect" in findings.caveats[0]
    assert "0 of 6 features" in findings.caveats[0]


def test_a_doubt_that_changes_nothing_is_not_asked():
    X, y = planted(90, 12, shift=4)
    table = X.assign(label=np.where(X.index < 4, "pool", y.map({0: "grass", 1: "tree"})))
    table.iloc[:4, 0] = -20
    analysis = load(Project(), table).analysis
    (question,) = analysis.data.questions
    weighed = questions.weigh(analysis, question)
    assert weighed.outcomes[0].related == weighed.outcomes[1].related
    assert weighed.matters == (abs(weighed.outcomes[0].score - weighed.outcomes[1].score) > 0.05)


def test_the_command_line_says_how_to_answer_and_takes_the_answer(tmp_path, capsys):
    (tmp_path / "t.csv").write_bytes(csv(litters()[["f0", "f1", "f2", "f3", "litter", "y"]]))
    command = ["report", str(tmp_path / "t.csv"), "--out", str(tmp_path / "out")]
    main(command)
    asked = capsys.readouterr().out
    assert "independent sample: --groups false." in asked
    main([*command, *shlex.split("--groups litter --roles f3=ignored --header-row 1")])
    answer = capsys.readouterr().out
    assert "--groups" not in answer
    assert "of the 3 features" in answer


def test_each_page_shows_the_question_with_its_outcomes_until_it_is_answered():
    page = Dashboard(wear()).go("weighting")
    assert page.text.count("features are related") == 2
    assert "(assuming that the features and the target could drift" in page.text
    page.click("The change over time is the real effect")
    assert "assuming" not in page.text
    assert "2 are related" in page.text
