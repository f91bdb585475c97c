"""What a chart draws is what the data hold."""

import numpy as np
import pandas as pd
import pytest

from relief_core import Recipe, ReliefF, TopN
from relief_core.charts import basic, style, weights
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


@pytest.mark.parametrize("others", [[], ["age"]])
def test_long_names_stay_apart(others):
    names = [f"Concentration_of_the_metabolite_{n}_in_plasma_umol_L" for n in (1, 2)] + others
    assert len(set(style.named_ticks(names)["ticktext"])) == len(names)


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
