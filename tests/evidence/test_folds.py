"""A fold runs the procedure of the fit, however the folds were passed."""

import numpy as np
import pytest

from relief_core import Folds, Panel, Recipe, validate
from relief_core.samples.inputs import as_samples
from relief_core.samples.resampling import as_folds, folds
from relief_core.selection.chance import pairs
from tests.tables import planted


@pytest.mark.parametrize("method", [Panel(), Recipe()], ids=str)
def test_the_same_folds_give_the_same_score(method):
    X, y = planted(60, 12, 5, shift=0.7)
    sorted_pairs = [(np.sort(a), np.sort(b)) for a, b in folds(as_samples(X, y), 5, 1, 0)]
    by_name, by_rows = (validate(method, X, y, cv=cv) for cv in (Folds(5, 1), sorted_pairs))
    assert by_rows.measures.equals(by_name.measures)
    assert by_rows.curve.equals(by_name.curve)


@pytest.mark.parametrize("log", [False, True])
def test_a_fold_scans_the_pairs_that_the_fit_scans(log, monkeypatch):
    monkeypatch.setattr(pairs, "MOST_SCANNED", 55 * 30**2)  # between a fold and the study
    study, recipe = as_samples(*planted(60, 30)), Recipe(log=log)
    for samples in (study, study.take(np.arange(48))):
        assert not recipe.used_cut.significance(recipe, samples).pairs.is_whole


def test_a_large_table_gets_one_repeat_unless_more_are_asked_for():
    small, large = (as_samples(*planted(n_rows, 2, 1)) for n_rows in (2800, 2801))
    assert [len(as_folds(None, each)) for each in (small, large)] == [15, 5]
    assert len(as_folds(Folds(n_repeats=3), large)) == 15
