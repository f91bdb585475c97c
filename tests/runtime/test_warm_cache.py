"""After any one setting changes, a warm cache must give what a cold one does."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

import relief_core as rc
from relief_core.samples.inputs import as_samples
from tests.tables import planted

X, y = planted(48, 14, 6, shift=0.8, n_classes=3)
X = (20 * np.exp(X / 2)).round().assign(town=list("abcdef") * 8, grade=np.arange(48) // 2 % 3 + y)
X["copy"] = X["g0"] + X["g13"] // 2
SITE = pd.DataFrame({"site": np.repeat(["north", "south"], 24)})
BASE = rc.Panel(
    rc.Recipe(rc.ReliefF(n_queries=40), rc.AboveChance(n_shuffles=39), normalise="cpm"), size=3
)
# For every parameter, another value.
OTHERS = {
    "size": 2,
    "always": [3],
    "model": "knn",
    "positive": 1,
    "threshold": 0.3,
    "task": "classes",
    "recipe": rc.Recipe(),
    "recipe__scorer": rc.TuRF(drop=0.7),
    "recipe__cut": rc.Plateau(),
    "recipe__max_correlation": 0.4,
    "recipe__correlation": "spearman",
    "recipe__second_stage": rc.MRMR(n_features_to_select=2),
    "recipe__log": True,
    "recipe__min_variance": 0.3,
    "recipe__encode_above": 4,
    "recipe__normalise": None,
    "recipe__n_kept": 2,
    "recipe__exclude": [0],
    "recipe__list_from": rc.AnovaF(n_features_to_select=2),
    "recipe__min_count": 45,
    "recipe__cut__alpha": 0.5,
    "recipe__cut__all_pairs": False,
    "recipe__cut__n_shuffles": 59,
    "recipe__cut__random_state": 1,
} | {
    f"recipe__scorer__{name}": value
    for name, value in {
        "n_neighbors": 2,
        "sigma": 2.0,
        "metric": "euclidean",
        "scaling": "rank",
        "squared": True,
        "distance_weights": list(range(X.shape[1])),
        "class_weight": "balanced",
        "n_queries": 20,
        "n_runs": 2,
        "random_state": 1,
        "n_jobs": 1,
        "nominal": ["grade"],
        "n_features_to_select": 2,
    }.items()
}


def results(panel, samples, **cv_options):
    cv_options = {"cv": 2} | cv_options
    return [
        rc.feature_table(panel.recipe, samples),
        rc.validate(panel.recipe, samples, **cv_options).curve,
        rc.validate(panel.recipe, samples, **cv_options).measures,
        rc.stability(panel.recipe, samples, n_subsamples=2).table,
        pd.DataFrame(panel.fit_samples(samples).predict_proba(X.join(SITE))),
    ]


@pytest.fixture(scope="module")
def warm():
    samples = as_samples(X, y, covariates=SITE)
    results(BASE, samples)
    return samples


def test_every_parameter_is_tried():
    assert set(OTHERS) == set(BASE.get_params())


@pytest.mark.parametrize("name", OTHERS)
def test_a_changed_parameter(warm, name):
    changed = clone(BASE).set_params(**{name: OTHERS[name]})
    for found, cold in zip(results(changed, warm), results(changed, warm.uncached()), strict=True):
        pd.testing.assert_frame_equal(found, cold)


@pytest.mark.parametrize(
    "cv_options", [{"model": "svm"}, {"n_neighbors": 1}, {"scoring": "roc_auc"}, {"cv": 3}], ids=str
)
def test_a_changed_validation(warm, cv_options):
    pairs = zip(
        results(BASE, warm, **cv_options), results(BASE, warm.uncached(), **cv_options), strict=True
    )
    for found, cold in pairs:
        pd.testing.assert_frame_equal(found, cold)


def test_a_plain_copy_remembers_nothing(warm):
    turned = replace(warm, values=warm.values[::-1].copy())
    assert not np.allclose(BASE.recipe.scores(turned).weights, BASE.recipe.scores(warm).weights)
