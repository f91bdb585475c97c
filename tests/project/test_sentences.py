"""A sentence claims only what was tested, of the list and the classes that are in force."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import relief_core as rc
from relief_core import DataError, Panel, Recipe
from relief_core.evidence.cross_validator import CVOptions
from relief_core.evidence.sweeps import with_settings
from relief_core.export.headings import contrast_headings
from relief_core.prediction.thresholds import positive_class
from relief_core.project import caveats, final_list, sentences
from relief_core.project.analysis import Analysis
from relief_core.project.panel_results import PanelResults
from relief_core.project.settings import Settings
from relief_core.project.study_summary import study_summary
from relief_core.samples.targets import as_target
from relief_core.selection.cuts import largest_gap
from tests.tables import csv, planted

X, y = planted(60, 8, 3, shift=1.5)
TABLE = X.assign(label=y)


def analysed(table=TABLE, reading=None, **settings):
    return Analysis.of(rc.load_dataset(csv(table), **reading or {}), Settings(**settings))


def test_the_threshold_does_not_move_the_comparison_with_ridge():
    plain = analysed(cv_options=CVOptions(cv=rc.Folds(3, 1)))
    said = {
        sentences.panel_comparisons(PanelResults.of(plain.under(settings)))[0]
        for threshold in ("auto", 0.01)
        for settings in [replace(plain.settings, panel=Panel(size=3, threshold=threshold))]
    }
    assert len(said) == 1


def test_a_rule_that_keeps_nothing_is_not_taken_for_a_thin_signal():
    analysis = analysed(recipe=Recipe(cut=rc.MinWeight(9)))
    said = caveats.on_keeping_nothing(analysis, analysis.validation())
    assert said.startswith("No weight reaches 9.")


@pytest.mark.parametrize(
    ("options", "by", "rule", "counts", "is_picked"),
    [
        ({"cut": rc.TopN(4), "max_correlation": None}, "weight", "Top N", (8, 4, 4), False),
        ({"n_kept": 6}, "weight", "the best 6", (8, 6), True),
        ({"list_from": rc.MRMR(n_features_to_select=5)}, "mRMR", "adopted", (8, 5), False),
    ],
)
def test_the_list_in_force_is_the_one_described(options, by, rule, counts, is_picked):
    analysis = analysed(recipe=Recipe(**options))
    ordering = final_list.ordering(analysis)
    steps = [count for count, _ in final_list.steps(analysis)]
    assert (ordering, (analysis.samples.n_features, *steps)) == (by, counts)
    assert rule in final_list.rule(analysis)
    assert (caveats.PICKED_COUNT in caveats.on_the_list(analysis)) == is_picked


def test_a_consensus_follows_its_relief_through_a_sweep():
    def first_voter(relief):
        recipe = Recipe(rc.ReliefF(), list_from=rc.Consensus((relief, rc.MRMR())))
        return with_settings(recipe, {"scorer__n_neighbors": 4}).list_from.scorers[0]

    assert first_voter(rc.ReliefF()).n_neighbors == 4
    assert first_voter(rc.ReliefF(7)).n_neighbors == 7  # another Relief, which a user put there


@pytest.mark.parametrize("pair", [("trt", "untrt"), ("post", "pre"), ("KD", "NC"), ("a", "siNC")])
def test_a_fold_change_is_over_the_reference(pair):
    for names in (pair, pair[::-1]):
        target = as_target(pd.Series(names * 3))
        assert target.names[positive_class(target)] == pair[0]


def test_a_fold_change_can_be_turned_round_and_agrees_with_the_direction():
    logs, labels = planted(8, 300, 10, shift=3)
    table = (100 * 2**logs).assign(label=labels.map({0: "untrt", 1: "trt"}))
    usual, turned = (
        analysed(table, panel=Panel(positive=positive)).features() for positive in (None, "untrt")
    )
    assert ((usual["log2_fold_change"] > 0) == (usual["direction"] == "higher in trt")).all()
    np.testing.assert_allclose(turned["log2_fold_change"], -usual["log2_fold_change"])
    assert contrast_headings(usual) == {"log2_fold_change": "log₂ fold change, trt over untrt"}
    assert set(turned["contrast"]) == {"untrt over trt"}


def test_classes_that_are_the_groups_get_no_weights_and_no_finding():
    analysis = analysed(
        TABLE.assign(strain=y.map({0: "a", 1: "b"})), {"target": "label", "groups": "strain"}
    )
    assert not analysis.selection().scores.weights.any()
    assert "can be weighed" in sentences.related(analysis)
    assert "No weights can be computed" in next(caveats.on_the_design(analysis))


def test_a_series_is_neither_independent_nor_adjusted():
    summary = study_summary(
        analysed(TABLE.assign(day=range(60)), {"target": "label", "order": "day"})
    )
    assert "one series along “day”" in summary["Groups"]
    assert "adjusted" not in summary["Covariates"]


def test_the_largest_gap_is_among_the_positive_weights():
    assert largest_gap(np.array([0.5, 0.45, 0.2, 0.1, -0.05, -0.9])).n_before == 2


def test_a_models_k_cannot_exceed_its_samples():
    with pytest.raises(DataError, match="k is 500, but a fold has only 48"):
        rc.validate(Recipe(), X, y, n_neighbors=500)
    assert "500" not in analysed(cv_options=CVOptions(n_neighbors=500)).model
