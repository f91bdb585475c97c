"""A survival target, from its file to a saved panel."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import relief_core as rc
from relief_core import DataError, Panel, Recipe, load_dataset
from relief_core.evidence.survival import hazard_ratios, kaplan_meier
from relief_core.export.files import report_files
from relief_core.export.findings import Findings
from relief_core.prediction.measures import measure
from relief_core.project.panel_results import PanelResults
from relief_core.project.test_file_scores import score_all
from relief_core.samples.hazards import RiskSets, fit_cox
from relief_core.samples.inputs import as_samples
from relief_core.samples.targets.measures import Predictions
from relief_core.samples.truth import Truth
from tests.pages.dashboard import ANALYSIS_PAGES, Dashboard
from tests.tables import SHARED, csv, needs_shared


def trial(n=120, seed=0):
    """The times are whole numbers, so many are tied."""
    rng = np.random.default_rng(seed)
    table = pd.DataFrame({"a": rng.normal(size=n).round(3), "b": rng.integers(2, size=n)})
    table["arm"] = rng.choice(list("xyz"), n, p=[0.5, 0.3, 0.2])
    death, end = rng.exponential(8 / np.exp(table["a"] - table["b"] / 2)), rng.uniform(0, 20, n)
    return table.assign(time=np.ceil(np.minimum(death, end)), event=1 * (death <= end))


def test_it_agrees_with_other_libraries():
    """The figures are from lifelines 0.30.3, and the C-index from scikit-survival 0.28.0."""
    samples = as_samples(load_dataset(csv(trial())))
    assert_allclose(
        hazard_ratios(samples, np.arange(3)),
        [
            [2.478, 1.86989, 3.28387],
            [0.56707, 0.34689, 0.92701],
            [0.73695, 0.40884, 1.32837],
            [0.87144, 0.48255, 1.57375],
        ],
        rtol=1e-3,
    )
    assert_allclose(
        kaplan_meier(samples.target)[[2, 5, 9]], [0.7566498, 0.5820954, 0.4350831], rtol=1e-5
    )
    risks = samples.values[:, :1].round()
    index = measure("concordance", Truth.of(samples.target), Predictions(risks, risks))
    assert index == pytest.approx(0.71375)


def test_chances_of_surviving_on_tied_times_are_those_of_survfit():
    """The figures are from R's survival 3.5.3, for a = 1 and b = 0."""
    table = trial()
    sets = RiskSets(table["event"].to_numpy(), np.ceil(table["time"].to_numpy() / 5))
    X = table[["a", "b"]].to_numpy()
    slopes = fit_cox(sets, X, 0.0).slopes
    chances = np.exp(-sets.baseline(np.exp(X @ slopes)) * np.exp(slopes[0]))
    assert_allclose(chances, [0.331280496, 0.113620841, 0.060348383], rtol=1e-5)


@pytest.mark.parametrize(
    ("time", "event", "states"),
    [
        ("time", "status", [1, 2]),
        ("OS_MONTHS", "OS_STATUS", ["0:LIVING", "1:DECEASED"]),
        ("t.tdm", "e.tdm", [0, 1]),
        ("N_Days", "Status", ["C", "D"]),
        ("生存时间", "生存状态", ["存活", "死亡"]),
        ("futime", "vital_status", ["Alive", "Dead"]),
        ("time", "censored", [1, 0]),
    ],
)
def test_the_usual_spellings(time, event, states):
    table = trial()
    spelled = table.assign(event=np.array(states)[table["event"]])[["time", "event", "a", "b"]]
    file = csv(spelled.rename(columns={"time": time, "event": event}))
    for data in (load_dataset(file), load_dataset(file, time), load_dataset(file, event)):
        assert (data.task, list(data.X)) == ("survival", ["a", "b"])
        assert_allclose(data.y.astype(float), table[["event", "time"]])
    assert load_dataset(file, **data.reading.choices).y.equals(data.y)
    assert any(note.text.startswith("Is “") for note in data.notes) == (event == "censored")
    assert load_dataset(file, task="classes").y.name == event


@pytest.mark.parametrize(
    "changes",
    [
        {"time": np.arange(120) % 4 * 6},
        {"patient": np.arange(120) // 8, "time": np.arange(120) % 8},
        {"event": np.resize(["red", "green"], 120)},
    ],
    ids=["few times", "a time course", "no event"],
)
def test_it_asks_where_it_may_be_no_survival(changes):
    file = csv(trial().assign(**changes))
    data = load_dataset(file)
    (question,) = [note for note in data.notes if note.text.startswith("Is “time”")]
    assert (data.task, load_dataset(file, **question.answers[1].reading).task) == (
        "classes",
        "survival",
    )


def test_of_several_endpoints_one_is_taken():
    first, second = (trial(seed=seed)[["time", "event"]] for seed in (0, 1))
    table = pd.concat([second.set_axis(["RFS.time", "RFS"], axis=1), trial()[["a", "b"]]], axis=1)
    data = load_dataset(csv(table.join(first.set_axis(["OS.time", "OS"], axis=1))))
    assert (list(data.y), list(data.X)) == (["OS", "OS.time"], ["a", "b"])


def test_wrong_times_and_no_events_get_a_clear_message():
    table = trial()
    table.loc[[3, 7], "time"] = -2, np.nan
    data = load_dataset(csv(table))
    notes = " ".join(map(str, data.notes))
    assert len(data.X) == 118
    assert "a negative “time”: row 5" in notes
    assert "no “time”: row 9" in notes
    with pytest.raises(DataError, match="No sample had the event"):
        load_dataset(csv(table.assign(event=0)))


def test_a_feature_that_sets_only_the_follow_up_is_no_marker():
    def passes(seed):
        rng = np.random.default_rng(seed)
        X = rng.normal(size=(400, 6))
        X[:, 1] = X[:, 1] > 0.8
        death, end = rng.exponential(np.exp(X[:, 5])), np.exp(X[:, 0] + 3 * X[:, 1] - 2.5)
        return (
            Recipe().fit(X, np.rec.fromarrays([death <= end, np.minimum(death, end)])).candidates_
        )

    passing = np.array([passes(seed) for seed in range(30)])
    assert passing[:, 5].all()
    assert passing[:, :5].any(axis=1).sum() <= 4


def test_the_panels_chances_of_surviving_hold_on_new_samples():
    data, new = (load_dataset(csv(trial(n, seed))) for n, seed in ((2000, 0), (4000, 1)))
    panel = rc.load_panel(Panel().fit(data).to_json())
    risks, chances = panel.predict(new.X), panel.predict_survival(new.X, times=[3, 10, 99])
    assert np.isnan(chances[:, 2]).all()
    for half in (risks > np.median(risks), risks < np.median(risks)):
        curve = kaplan_meier(as_samples(new).target.take(np.flatnonzero(half)))
        assert_allclose(chances[half, :2].mean(axis=0), curve[[3, 10]], atol=0.05)
    result = rc.validate(Panel(), data, cv=5)
    assert (result.scoring, result.score) == (
        "concordance",
        pytest.approx(panel.score(new), abs=0.03),
    )


def test_every_page_and_every_file():
    page = Dashboard(trial())
    page.project.validate_with(cv=rc.Folds(3, 1))
    page.project.change_panel(always=["b"])
    for name in ANALYSIS_PAGES:
        assert not page.go(name).app.error
        assert " nan" not in page.text
    page.go("validation").set("button_group", "Test on", "Test file")
    assert "C-index is" in page.go("panel").upload("test.csv", csv(trial(seed=1)), "Test file").text
    page.go("predict").upload("new.csv", csv(trial()[["a", "b", "arm"]]), "New samples")
    assert len(page.table("risk").filter(like="surviving").columns) > 1
    analysis = page.analysis
    findings = Findings(analysis, None, PanelResults.of(analysis), score_all(analysis, True))
    assert findings.tests[1].result.score == pytest.approx(0.645, abs=0.01)  # as the true risks do
    assert all(file.content() for file in report_files(findings))
    assert page.go("upload").click("The event alone").analysis.data.task == "classes"


@needs_shared
def test_hormone_therapy_matters():
    table = rc.feature_table(Recipe(), load_dataset(SHARED / "GBSG2.arff"))
    assert table.loc["horTh", "p"] < 0.02
