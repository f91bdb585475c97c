"""Whatever a user does in whichever order, one study never reaches into the next."""

import zipfile
from io import BytesIO

import numpy as np
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from relief_core import MRMR, Folds, TopN
from relief_core.evidence.comparison import CONSENSUS
from relief_core.project import alternatives, catalog
from relief_core.project.draft import Draft
from relief_core.project.project import Project
from relief_core.project.snapshot import Snapshot
from relief_core.reading.formats.sheet import Source
from tests.tables import csv, planted


def study(name, seed):
    """Every name in it holds the study's own. An outlier and a rare class bring remedies."""
    X, y = planted(36, 6, 3, seed=seed)
    X.iloc[0, 5] = 900
    table = X.round(3).assign(age=np.arange(36) % 11 + 30.5, rare=1 * (np.arange(36) % 5 == 0))
    table["label"] = y.map({0: f"{name}_well", 1: f"{name}_ill"})
    return Source(f"{name}.csv", csv(table.add_prefix(f"{name}_")))


STUDIES = {name: study(name, seed) for seed, name in enumerate(["alpha1", "beta2", "gamma3"])}


def outcome(analysis):
    weights = analysis.selection().scores.weights.round(9).tolist()
    return weights, analysis.selection().kept.tolist(), analysis.validation().score


class Sequences(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.project = Project()
        self.project.validate_with(cv=Folds(2, 1))
        self.load("alpha1")

    def read(self):
        if not self.project.draft.is_read:
            self.project.read()
        assert self.project.draft.error is None

    @rule(name=st.sampled_from(list(STUDIES)))
    def load(self, name):
        self.name, self.pinned = name, None
        self.project.open(Draft(Source(*STUDIES[name])))
        self.read()
        analysis = self.project.analysis
        assert not analysis.recipe.overrides_list
        assert (analysis.recipe.scorer.scaling, analysis.recipe.scorer.class_weight) == (
            "range",
            None,
        )

    @rule(column=st.sampled_from(["label", "rare"]))
    def change_the_target(self, column):
        draft = self.project.draft
        self.project.draft = draft.reread(draft.reading.aimed_at(f"{self.name}_{column}"))
        self.read()

    @rule(columns=st.sets(st.sampled_from(["age", "g5"])))
    def adjust(self, columns):
        self.project.adjust_for([f"{self.name}_{column}" for column in sorted(columns)])
        self.read()

    @rule(count=st.integers(1, 4))
    def change_the_cut(self, count):
        self.project.change({"cut": TopN(count)})

    @rule()
    def choose_the_positive_class(self):
        self.project.change_panel(positive=self.project.analysis.samples.target.names[0])

    @rule()
    def apply_the_remedies(self):
        analysis = self.project.analysis
        for note in analysis.data.notes:
            if note.remedy and note.remedy.recipe:
                self.project.change(catalog.addressed(analysis.recipe, note.remedy.recipe))

    @rule(name=st.sampled_from(["mRMR", CONSENSUS]))
    def adopt(self, name):
        recipe = self.project.analysis.recipe
        self.project.use(alternatives.adopted(recipe, {"mRMR": MRMR()}, name, 3))

    @rule(count=st.integers(5, 6))
    def change_and_undo(self, count):
        before = self.project.analysis.settings.to_json()
        self.project.work.checkpoint()
        self.project.use(self.project.analysis.with_count(count))
        self.project.undo()
        assert self.project.analysis.settings.to_json() == before

    @rule()
    def add_files(self):
        own = STUDIES[self.name]
        self.project.work.new_samples = self.project.work.saved_panel = own
        self.project.test_on((own, None))

    @rule()
    def pin(self):
        self.project.pin()
        self.pinned = outcome(self.project.analysis)

    @precondition(lambda self: self.pinned)
    @rule()
    def return_to_the_pin(self):
        self.project.return_to_pinned()
        self.read()
        assert outcome(self.project.analysis) == self.pinned

    @rule()
    def save_and_reopen(self):
        before, saved = outcome(self.project.analysis), self.project.snapshot()
        self.project = Project()
        self.project.reopen(Snapshot.from_bytes(saved.to_bytes()))
        self.read()
        assert outcome(self.project.analysis) == before
        assert self.project.snapshot().index() == saved.index()
        assert self.project.snapshot().files == saved.files

    @rule(name=st.sampled_from(list(STUDIES)))
    def forget(self, name):
        self.project.start_again()
        assert (self.project.previous, list(self.project.snapshot().files)) == (None, ["table"])
        assert self.name.encode() not in self.project.snapshot().index()
        self.project.validate_with(cv=Folds(2, 1))
        self.load(name)

    @invariant()
    def nothing_of_another_study_remains(self):
        with zipfile.ZipFile(BytesIO(self.project.snapshot().to_bytes())) as archive:
            content = b"".join(map(archive.read, archive.namelist()))
        assert [name for name in STUDIES if name.encode() in content] == [self.name]

    @invariant()
    def the_pin_keeps_its_result(self):
        assert (self.project.work.pinned is None) == (self.pinned is None)
        if self.pinned:
            assert outcome(self.project.work.as_pinned()) == self.pinned


TestSequences = Sequences.TestCase
TestSequences.settings = settings(
    max_examples=30, stateful_step_count=14, deadline=None, derandomize=True, database=None
)
