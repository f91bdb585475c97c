"""Whatever the target, the design and the list, the outputs agree with each other."""

import contextlib
import io
import re
from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import accuracy_score

import relief_core as rc
from relief_core import Panel, Recipe
from relief_core.evidence.cross_validator import CVOptions
from relief_core.export.files import report_files
from relief_core.export.findings import Findings
from relief_core.export.script import script
from relief_core.export.tables import csv_bytes
from relief_core.project import sentences
from relief_core.project.analysis import Analysis
from relief_core.project.calls import call_new_samples
from relief_core.project.panel_results import PanelResults
from relief_core.project.settings import Origin, Settings
from relief_core.project.test_file_scores import score_all
from relief_core.reading.formats.sheet import Source
from tests.tables import csv

TARGETS = ("two classes", "three classes", "amount", "survival")
# Each with the options that state it, and the words that the methods must then have.
DESIGNS = {
    "plain": ({}, "5 features"),
    "site": ({"roles": {"site": "covariate"}}, "adjusted for “site”"),
    "subjects": ({"groups": "subject"}, "one group"),
    "series": ({"order": "day"}, "as a series"),
}
LISTS = {
    "above chance": ({}, "family-wise"),
    "top, unpruned": ({"cut": rc.TopN(3), "max_correlation": None}, "the best 3 features"),
    "kept count": ({"n_kept": 2}, "the best 2 features by weight"),
    "second stage": ({"cut": rc.TopN(4), "second_stage": rc.MRMR(n_features_to_select=2)}, "mRMR"),
    "consensus": ({"list_from": rc.Consensus((rc.ReliefF(), rc.MRMR()), depth=3)}, "most of"),
}
# Every target with every design, and the lists in turn. With a design, survival is scored by
# weighted pairs, which a table of rows cannot hold.
CASES = [
    (target, design, list(LISTS)[(row + 2 * column) % len(LISTS)])
    for row, target in enumerate(TARGETS)
    for column, design in enumerate(DESIGNS)
    if (target, design) not in (("survival", "site"), ("survival", "series"))
]


def table_of(target, design, seed):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(rng.normal(size=(60, 5)).round(3), columns=list("abcde"))
    signal = 2 * table["a"] + table["b"] + rng.normal(0, 0.5, 60)
    shift = np.arange(60) % 2 if design == "site" else np.arange(60) / 30 * (design == "series")
    signal += shift
    columns = {
        "site": {"site": np.resize(["north", "south"], 60)},
        "subjects": {"subject": [f"P{n // 2}" for n in range(60)]},
        "series": {"day": np.arange(60)},
    }
    table = table.assign(**columns.get(design, {}))
    if target == "survival":
        time = rng.exponential(np.exp(-signal / 2)).round(2)
        return table.assign(time=time, event=1 * (rng.random(60) < 0.8))
    if target == "amount":
        return table.assign(outcome=signal.round(3))
    names = ["low", "high"] if target == "two classes" else ["low", "middle", "high"]
    return table.assign(outcome=pd.qcut(signal, len(names), labels=names).astype(str))


def concordance(calls):
    (risk,) = calls.filter(like="risk").columns
    right = pairs = 0
    for pair in combinations(calls[["time", "event", risk]].itertuples(index=False), 2):
        first, second = sorted(pair, key=lambda each: (each[0], not each[1]))
        if first[1] and (first[0] < second[0] or not second[1]):
            pairs += 1
            right += (np.sign(first[2] - second[2]) + 1) / 2
    return right, pairs


def by_hand(calls):
    """Return the score, as the Panel page says to work it out."""
    if "weight in the score" in calls:
        return accuracy_score(
            calls["truth"], calls["call"], sample_weight=calls["weight in the score"]
        )
    if "call" in calls:
        return (calls["truth"] == calls["call"]).groupby(calls["fold"]).mean().mean()
    if "event" in calls:
        right, pairs = np.array([concordance(fold) for _, fold in calls.groupby("fold")]).T
        return np.mean(right / pairs)
    errors = calls.get("error beyond the design", calls["truth"] - calls["prediction"])
    of_mean = calls["truth"] - calls["truth"].mean()
    of_mean = calls.get("error of the mean beyond the design", of_mean)
    return 1 - (errors**2).sum() / (of_mean**2).sum()


def rmse(errors):
    return np.sqrt(np.mean(np.square(errors)))


@pytest.mark.parametrize(("target", "design", "choice"), CASES)
def test_the_outputs_agree(target, design, choice, tmp_path, monkeypatch):
    seed = CASES.index((target, design, choice))
    table, new = (table_of(target, design, seed + offset) for offset in (0, 100))
    reading = {"groups": False, "order": False} | DESIGNS[design][0]
    reading |= {"task": "survival", "follow_up": "time"} if target == "survival" else {}
    data = rc.load_dataset(csv(table), table.columns[-1], **reading)
    settings = Settings(
        recipe=Recipe(rc.ReliefF(n_neighbors=3 + seed), **LISTS[choice][0]),
        panel=Panel(model="auto" if target == "survival" else "logistic", size=2),
        cv_options=CVOptions(cv=rc.Folds(n_folds=2, n_repeats=2)),
        origin=Origin("table.csv"),
    )
    analysis = Analysis.of(data, settings)
    results = PanelResults.of(analysis)
    findings = Findings(analysis, panel=results)
    files = {file.name: file.content for file in report_files(findings)}

    calls = pd.read_csv(io.BytesIO(csv_bytes(results.calls)))
    score = by_hand(calls)
    assert score == pytest.approx(results.validation.score)
    on_the_page = sentences.panel_score(results)
    assert f" {score:.3f}" in on_the_page
    assert on_the_page in findings.summary
    saved = rc.load_panel(files["panel.json"]())
    assert saved.provenance_.score == on_the_page
    assert results.table["score"].iloc[-1] == pytest.approx(score)

    if target == "amount":
        assert calls["truth"][:60].tolist() == table["outcome"].tolist()
        assert f"is {rmse(calls['truth'] - calls['prediction']):.3g} (" in on_the_page
        file = Source("new.csv", csv(new))
        tested = score_all(replace(analysis, test_files=(file, None)), True)[-1]
        errors = call_new_samples(saved, file)[0]["prediction"] - new["outcome"]
        assert f"is {rmse(errors):.3g} (" in sentences.test_file_score(tested)

    kept = list(findings.final.index)
    assert [
        name for name in pd.read_csv(io.BytesIO(files["reduced.csv"]())) if name in data.X
    ] == kept
    (tmp_path / "table.csv").write_bytes(csv(table))
    monkeypatch.setattr("sys.argv", ["reproduce.py", str(tmp_path / "table.csv")])
    # The script's first part selects. The scores of the rest would only repeat those above.
    selecting = script(analysis).partition("result = ")[0]
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        exec(selecting, {})
    assert printed.getvalue() == f"{len(kept)} features: {kept}\n"

    methods = " ".join(findings.methods.values())
    assert DESIGNS[design][1] in methods
    assert LISTS[choice][1] in methods
    assert set(re.findall(r"k = (\d+)", methods)) == {str(3 + seed)}
    assert ("was dropped if" in methods) == (choice in ("above chance", "kept count"))
    if choice == "consensus":
        assert analysis.recipe.list_from.scorers[0].n_neighbors == 3 + seed
