"""Summaries, figures and reports, as someone meets them in a terminal or a notebook."""

import json
import runpy
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.exceptions import NotFittedError

import relief_core as rc
from relief_core import DataError, Panel, Recipe, ReliefF, TopN, plot, report
from relief_core.charts import style
from tests.tables import planted

NAME = "<b>$基因$"
RECIPE = Recipe(cut=TopN(3))
KS = {"scorer__n_neighbors": [1, 5]}
RESULTS = {
    "validate": lambda data: rc.validate(RECIPE, data, cv=3),
    "held_out": lambda data: rc.validate(RECIPE, data, cv=3).held_out,
    "validate_on": lambda data: rc.validate_on(RECIPE, data, data),
    "stability": lambda data: rc.stability(RECIPE, data, n_subsamples=3),
    "agreement": lambda data: rc.agreement(RECIPE, data),
    "compare": lambda data: rc.compare(RECIPE, data, count=3, cv=3),
    "cell": lambda data: rc.compare(RECIPE, data, count=3, cv=3).cells.popitem()[1],
    "sweep": lambda data: rc.sweep(RECIPE, data, KS, cv=3),
    "grid": lambda data: rc.sweep(RECIPE, data, KS | {"cut__n": [1, 2]}, cv=3),
    "cube": lambda data: rc.sweep(RECIPE, data, KS | {"cut__n": [1], "log": [False]}, cv=3),
    "unscored sweep": lambda data: rc.sweep(RECIPE, data, KS, validate=False),
    "contrast": lambda data: rc.contrast(RECIPE, Recipe(cut=TopN(20)), data, cv=3),
    "explain": lambda data: rc.explain(ReliefF(), data, NAME),
}


def table(is_amount=False):
    X, y = planted(40, 30, 3)
    y = X["g0"] + X["g1"] + X["g2"] if is_amount else y.map({0: "well", 1: "ill"})
    return X.rename(columns={"g0": NAME}).assign(outcome=y)


@pytest.fixture(scope="module", params=["classes", "amount"])
def data(request):
    return rc.load_dataset(table(request.param == "amount").to_csv(index=False).encode(), "outcome")


@pytest.mark.parametrize("kind", RESULTS)
def test_a_result_has_a_short_summary_and_a_figure(data, kind):
    result = RESULTS[kind](data)
    assert len(repr(result).splitlines()) <= 18
    assert max(map(len, repr(result).splitlines())) <= 110
    assert "<b>" not in result._repr_html_()
    assert "<b>" not in json.dumps(plot(result).to_plotly_json(), default=str)
    assert len(plot(result).data) > 0


def test_summaries_give_the_result_and_keep_names_as_text(data):
    result = RESULTS["validate"](data)
    assert f"{result.measure.label} {result.score:.3g} over 3 folds" in repr(result)
    assert "The first table also holds 40 test rows" in repr(RESULTS["validate_on"](data))
    assert repr(data).startswith("40 samples × 30 features. The target, “outcome”")
    assert NAME in repr(data)
    assert "<th>&lt;b&gt;$基因$</th>" in data._repr_html_()
    assert repr(RESULTS["stability"](data)).endswith("… and 18 more")


def test_a_list_that_pruning_shortens_points_to_n_kept():
    cancer = rc.load_example("breast_cancer")
    assert "set n_kept" in repr(Recipe(cut=TopN(5)).fit(cancer).summary())
    summary = Recipe(n_kept=5).fit(cancer).summary()
    assert len(summary.table) == 5
    assert "n_kept" not in summary.text


def test_the_bars_are_the_best_weights_and_show_what_is_kept(data):
    scorer = ReliefF(n_features_to_select=2).fit(data.X.to_numpy(), data.y)
    bars = plot(scorer).data[0]
    assert_allclose(bars.x, np.sort(scorer.feature_importances_)[::-1][:20])
    assert list(bars.marker.color[:3]) == [style.KEPT, style.KEPT, style.DROPPED]
    fitted = plot(replace(RECIPE).fit(data))
    assert fitted == plot(rc.feature_table(RECIPE, data, p_values=False))


def test_what_has_no_figure_is_refused(data):
    with pytest.raises(NotFittedError):
        plot(Recipe())
    for other in (Panel(), data, data.X):
        with pytest.raises(DataError, match="figure"):
            plot(other)


def test_the_charts_and_exports_are_imported_only_when_used():
    check = "import sys, relief_core; sys.exit(bool({'plotly', 'openpyxl'} & {*sys.modules}))"
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0


def test_a_report_follows_the_reading_and_the_panel(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table().to_csv("study.csv", index=False)
    data = rc.load_dataset("study.csv", "outcome", roles={"g1": "ignored"})
    panel = Panel(RECIPE, size=2, model="lda")
    assert "study.csv" in report(data, "new/results", panel).read_text("utf-8")
    assert rc.load_panel("new/results/panel.json").features_ == panel.fit(data).features_
    monkeypatch.setattr("sys.argv", ["reproduce.py"])
    rerun = runpy.run_path("new/results/reproduce.py")
    assert "g1" not in rerun["data"].X
    assert rerun["result"].score == rc.validate(RECIPE, data).score


def test_no_report_is_written_of_data_that_differ_from_their_file(tmp_path):
    table().to_csv(file := tmp_path / "study.csv", index=False)
    data = rc.load_dataset(file, "outcome")
    for changed in (replace(data, X=data.X.iloc[:, 1:]), replace(data, groups=data.ids)):
        with pytest.raises(DataError, match="is no longer what"):
            report(changed, tmp_path / "out")
    table()[1:].to_csv(file, index=False)
    for other in (data, data.X):
        with pytest.raises(DataError, match="describes a file"):
            report(other, tmp_path / "out")
    assert not (tmp_path / "out").exists()
