"""What a chart draws is what the data hold."""

from html import unescape

import numpy as np
import pandas as pd
import pytest

from relief_core import Recipe, ReliefF, TopN
from relief_core.charts import basic, style, survival, weights
from relief_core.project import caveats, sentences
from relief_core.project.loader import Loader
from relief_core.project.panel_results import PanelResults
from relief_core.project.record import Draft
from relief_core.project.settings import Settings
from relief_core.reading.formats.sheet import Source
from relief_core.reading.options import Reading
from relief_core.samples.targets import as_target
from tests.tables import SHARED, csv, needs_shared, planted


def test_a_thinned_cloud_keeps_its_classes_and_its_outliers():
    points, y = np.random.default_rng(0).normal(size=(4999, 2)), np.arange(4999) % 2
    points[1001, 0], points[7], y[[11, 13, 15]] = 78, np.nan, 2
    first, second, rare = basic.by_target(points, as_target(y), "xy").data
    assert len(first.x) + len(second.x) + len(rare.x) == style.MOST_POINTS
    assert len(first.x) == pytest.approx(len(second.x), rel=0.1)
    assert rare.customdata == (11, 13, 15)
    assert np.nanmax(second.x) == 78


def test_shares_count_the_gaps():
    column = pd.Series(["a", "b"] * 30 + [None] * 40, dtype="category", name="test")
    figure = weights.feature_values(column, as_target(np.arange(100) // 50), pd.Series(range(100)))
    assert figure.layout.xaxis.ticktext == ("a", "b", "(blank)")
    assert [list(bars.y) for bars in figure.data] == [[0.5, 0.5, 0], [0.1, 0.1, 0.8]]


def test_shares_compare_a_label_with_its_absence():
    target = as_target(pd.DataFrame({"A": [1, 1, 0, 0], "B": [1, 0, 1, 0]}))
    figure = weights.feature_values(pd.Series([1, 1, 0, 0], name="x"), target, pd.Series(range(4)))
    shares = {bars.name: bars.y[1] for bars in figure.data}
    assert shares == {"A: yes": 1, "A: no": 0, "B: yes": 0.5, "B: no": 0.5}


@pytest.mark.parametrize(
    "name",
    [
        "Concentration_of_the_metabolite_1_in_plasma_umol_L",
        "低密度脂蛋白胆固醇与高密度脂蛋白胆固醇的比值（入院后第一次空腹检测）",
        "Liver mRNA for <interferon> & gamma inducing factor (D49950_at)",
        "x" * 80,
    ],
)
def test_a_long_name_is_whole_in_short_lines_and_gets_room(name):
    figure = basic.bars(pd.Series(1.0, [name] * 10), "Weight")
    lines = unescape(figure.layout.yaxis.ticktext[0].replace("<br>", "\n")).split("\n")
    assert "".join(lines).replace(" ", "") == name.replace(" ", "")
    assert max(len(line.encode("gbk")) for line in lines) <= 36  # two bytes, two columns
    assert figure.layout.height > 10 * len(lines) * 18


def test_twenty_classes_differ_in_colour_and_in_shape():
    target = as_target(np.arange(100) % 20, "classes")
    traces = basic.by_target(np.zeros((100, 2)), target, "xy").data
    assert len({each.marker.color for each in traces}) == 20
    assert len({each.marker.symbol for each in traces}) == 20
    (grid,) = weights.feature_values(pd.Series(np.arange(100) // 50), target, pd.Series()).data
    assert grid.z.shape == (20, 2)


def test_survival_curves_mark_the_censored_and_name_the_time_and_the_ranges():
    y = pd.DataFrame({"died": [True, False, True, False] * 3, "months": np.arange(1, 13)})
    everyone = survival.curves(as_target(y[:4], "survival"), pd.Categorical(["all"] * 4))
    marks = everyone.data[0]
    assert (list(marks.x), list(marks.y)) == ([2, 4], [3 / 4, 3 / 8])
    assert everyone.layout.xaxis.title.text == "months"
    thirds = weights.feature_values(pd.Series(np.arange(12) * 3), as_target(y), pd.Series())
    assert thirds.layout.yaxis2.ticktext == ("9 or less", "9 to 21", "over 21")


def test_the_first_examples_classes_are_spelled_out_for_display_only():
    analysis = Loader().analysis(Draft.of_example("khan"), Settings())
    target = analysis.samples.target
    assert "“Ewing sarcoma (EWS)” (29)" in sentences.target(analysis)
    assert basic.by_target(np.zeros((83, 2)), target, "xy").data[1].name == "Ewing sarcoma (EWS)"
    assert set(target.decode(target.matrix)) == set(analysis.data.y) == {"BL", "EWS", "NB", "RMS"}


def test_a_panels_picture_has_a_row_for_each_category():
    sites = ["liver"] * 30 + ["brain", "skin"] * 15
    table = pd.DataFrame({"organ": sites, "x": np.arange(60) % 7, "class": ["a"] * 30 + ["b"] * 30})
    kept = Reading(roles={"organ": "nominal"})  # or it is set aside, as it refines the classes
    analysis = Loader().analysis(Draft(Source("t.csv", csv(table)), reading=kept), Settings())
    assert PanelResults.of(analysis).profiles.loc["organ: liver"].tolist() == [1] * 30 + [-1] * 30


def test_a_long_bar_that_fails_is_grey_and_the_sentence_goes_by_the_evidence():
    """Unscaled, the weights follow the units, and so disagree with the tests."""
    X, y = planted(80, 4, 0, seed=3)  # in which chance gives g2 a positive weight
    X = X.assign(g0=(X["g0"] + 5 * y) / 1e4, g1=X["g1"] + 2 * y, g2=X["g2"] * 1e3)
    recipe = Recipe(ReliefF(scaling="none"), TopN(2))
    analysis = Loader().analysis(Draft(Source("t.csv", csv(X.assign(label=y)))), Settings(recipe))
    table = analysis.features()
    (bars, *_) = weights.ranked_bars(table, list(table.index)).data
    assert len(weights.ranked_bars(table, list(table.index), n_bars=3).data[0].x) == 3
    colours = dict(zip(bars.hovertext, bars.marker.color, strict=True))
    assert list(bars.x) == sorted(bars.x, reverse=True)
    assert list(colours)[:2] == ["g2", "g1"]
    assert [colours[name] for name in ("g2", "g1", "g0")] == [style.DROPPED, style.KEPT, style.PALE]
    (remark,) = caveats.on_the_bars(analysis, 4)
    assert remark.startswith("Grey despite a long bar: “g2”.")
    assert "this chart: “g0” (rank 3)." in " ".join(caveats.on_the_bars(analysis, 2))
    assert sentences.related(analysis).endswith("namely “g0”, “g1”.")


@needs_shared
def test_bilirubin_is_named_first_for_survival_in_cirrhosis():
    file = Source("cirrhosis.csv", (SHARED / "cirrhosis.csv").read_bytes())
    analysis = Loader().analysis(Draft(file), Settings())
    assert "most clearly “Bilirubin”" in sentences.related(analysis)
