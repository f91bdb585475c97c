"""scikit-learn's scorers as `scoring`, against scikit-learn's own cross-validation."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import f1_score, fbeta_score, make_scorer
from sklearn.model_selection import KFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

import relief_core as rc
from relief_core import DataError, Recipe, TopN, validate
from tests.tables import planted

X, CODES = planted(61, 6, 3, shift=0.8)
NAMES = CODES.map({0: "well", 1: "ill"})
UNSORTED = pd.Series(pd.Categorical(NAMES, ["well", "ill"]))
AMOUNT = X["g0"] + X["g1"] ** 2
RECIPE = Recipe(cut=TopN(3))
FOLDS = KFold(3, shuffle=True, random_state=0)


@pytest.mark.parametrize(
    ("y", "model", "scoring"),
    [
        (NAMES, LogisticRegression(), "f1_macro"),
        (UNSORTED, LogisticRegression(), "neg_log_loss"),
        (UNSORTED, LogisticRegression(), make_scorer(fbeta_score, beta=2, pos_label="ill")),
        (
            UNSORTED,
            SVC(tol=1e-9),
            make_scorer(lambda y, s: s[y == "ill"].mean(), response_method="decision_function"),
        ),
        (AMOUNT, Ridge(), "neg_mean_absolute_error"),
    ],
)
def test_a_scorer_gives_what_scikit_learn_gives(y, model, scoring):
    pipeline = make_pipeline(RECIPE, StandardScaler(), model)
    expected = cross_val_score(pipeline, X, y, cv=FOLDS, scoring=scoring, error_score="raise")
    result = validate(RECIPE, X, y, cv=FOLDS, model=model, scoring=scoring, counts=[1, 3])
    assert_allclose(result.fold_scores, expected, atol=1e-6)
    assert result.curve["score"].iloc[-1] == pytest.approx(expected.mean(), abs=1e-6)


@pytest.mark.parametrize("options", [{"cv": rc.Holdout()}, {"covariates": X[["g2"]]}])
def test_a_scorer_follows_the_design_as_our_own_measure_does(options):
    result = validate(RECIPE, X, NAMES, scoring="f1_macro", counts=[1], **{"cv": 3} | options)
    assert result.score == pytest.approx(result.measures.loc["macro_f1", "score"])
    assert result.interval[1] <= 1


def test_two_scorers_do_not_share_a_remembered_result():
    data = rc.load_example("wine")
    for value in (2, 3):
        scorer = make_scorer(lambda *_, value=value: value)
        assert validate(RECIPE, data, cv=3, scoring=scorer).score == value
        assert rc.compare(RECIPE, data, cv=3, scoring=scorer).table["score"].max() == value


@pytest.mark.parametrize(
    ("y", "scoring"),
    [
        (NAMES, "f2"),
        (NAMES, f1_score),
        (AMOUNT, "accuracy"),
        (AMOUNT, "roc_auc"),
        (np.c_[CODES, X["g0"] > 0], "f1"),
    ],
)
def test_a_scorer_that_does_not_suit_is_refused(y, scoring):
    with pytest.raises(DataError, match="scoring must be one of"):
        validate(RECIPE, X, y, scoring=scoring)


def test_probabilities_are_not_made_up_for_a_model_without_them():
    with pytest.raises(DataError, match="needs probabilities"):
        validate(RECIPE, X, NAMES, cv=3, model=SVC(), scoring="neg_log_loss")
