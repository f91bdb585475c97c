"""A new kind of target, or a new model, is one class and one row. These follow contributing.md."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pytest
from numpy.testing import assert_allclose

import relief_core as rc
from relief_core.prediction.models import MODELS, Model
from relief_core.samples.targets import KINDS, Target
from relief_core.samples.targets.measures import R2, Measure
from tests.pages.dashboard import ANALYSIS_PAGES, Dashboard
from tests.tables import csv, planted


def error_per_trial(truth, predictions):
    trials = truth.target.values[:, 1]
    return np.abs(truth.errors(predictions.values))[..., 0] @ trials / trials.sum()


class Proportion(Target):
    """`values` holds each sample's successes and trials."""

    task, description, n_columns = "proportion", "successes out of trials", 2
    baseline = "the mean share"
    measures: ClassVar = {
        "r2": R2,
        "error": Measure("Error per trial", error_per_trial, is_error=True),
    }

    @classmethod
    def of(cls, columns):
        return cls(np.column_stack([values for _, values in columns]).astype(float))

    @property
    def matrix(self):
        return self.values[:, :1] / self.values[:, 1:]

    def calls(self, scores):
        return scores.clip(0, 1)

    def sentence(self, name):
        return "The target is a share of successes."


@dataclass(frozen=True, eq=False)
class NearestMean(Model):
    means: np.ndarray  # classes × columns

    name, in_panels = "centroid", True

    @classmethod
    def suits(cls, target):
        return target.has_classes

    @classmethod
    def label(cls, target, options=None):
        return "Nearest mean"

    @classmethod
    def fit(cls, X, target, options):
        return cls(target.matrix.T @ X / target.matrix.sum(axis=0).clip(1)[:, None])

    def predict_scores(self, X):
        nearness = np.exp(-np.square(X[:, None] - self.means).sum(axis=2) / 2) + 1e-300
        return nearness / nearness.sum(axis=1, keepdims=True)


@pytest.fixture
def seeds(monkeypatch):
    monkeypatch.setitem(KINDS, Proportion.task, Proportion)
    X, rng = planted(150, 12, 0)[0].round(3), np.random.default_rng(1)
    sown = rng.integers(20, 60, 150)
    return X.assign(grown=rng.binomial(sown, 1 / (1 + np.exp(X["g5"] - X["g3"]))), sown=sown)


def test_a_new_target_goes_from_a_file_to_a_loaded_panel(seeds):
    data = rc.load_dataset(csv(seeds), ["grown", "sown"], task="proportion")
    kept = rc.feature_table(rc.Recipe(), data).query("fate == 'kept'")["direction"]
    assert kept.to_dict() == {"g3": "rises with the target", "g5": "falls with the target"}
    result = rc.validate(rc.Panel(), data, cv=3)
    assert result.score > 0.8
    assert result.measures.loc["error", "score"] < 0.1

    panel = rc.Panel().fit(data)
    loaded = rc.load_panel(panel.to_json())
    assert (loaded.task, hasattr(loaded, "predict_proba")) == ("proportion", False)
    assert_allclose(loaded.predict(data.X), panel.predict(data.X))
    assert np.corrcoef(loaded.predict(data.X), seeds["grown"] / seeds["sown"])[0, 1] > 0.9
    assert loaded.score(data) > 0.8


def test_every_page_takes_a_new_target(seeds):
    page = Dashboard(seeds)
    page.project.amend_reading(target=["grown", "sown"], task="proportion")
    page.project.validate_with(cv=rc.Folds(3, 1))
    for name in ANALYSIS_PAGES:
        assert not page.go(name).app.error
    assert page.analysis.data.task == "proportion"


def test_a_new_model_validates_and_saves(monkeypatch):
    monkeypatch.setitem(MODELS, "centroid", NearestMean)
    X, y = planted()
    assert rc.validate(rc.Recipe(), X, y, model="centroid", cv=3).score > 0.9
    panel = rc.Panel(model="centroid").fit(X, y)
    loaded = rc.load_panel(panel.to_json())
    assert loaded.model_ == "centroid"
    assert_allclose(loaded.predict_proba(X), panel.predict_proba(X))
