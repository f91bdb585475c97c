"""Whatever a user does in whichever order, Undo takes it back, and no study reaches the next."""

import zipfile
from functools import partial, wraps
from io import BytesIO

import numpy as np
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from relief_core import MRMR, Folds, Knee, MultiSURF, ReliefF, TopN
from relief_core.evidence.comparison import CONSENSUS
from relief_core.project import project_file
from relief_core.project.project import Project
from relief_core.reading.formats.sheet import Source
from relief_core.runtime.cache import signature
from relief_core.ui import changes
from relief_core.ui.session import Session
from tests.tables import csv, planted


def study(name, seed):
    """Every name in it holds the study's own. An outlier and a rare class bring remedies."""
    X, y = planted(36, 6, 3, seed=seed)
    X.iloc[0, 5] = 900
    table = X.round(3).assign(age=np.arange(36) % 11 + 30.5, rare=1 * (np.arange(36) % 5 == 0))
    table["label"] = y.map({0: f"{name}_well", 1: f"{name}_ill"})
    return Source(f"{name}.csv", csv(table.add_prefix(f"{name}_")))


STUDIES = {name: study(name, seed) for seed, name in enumerate(["alpha1", "beta2", "gamma3"])}
BROKEN = Source("broken.pdf", b"%PDF-1.4")


def outcome(analysis):
    weights = analysis.selection().scores.weights.round(9).tolist()
    return weights, analysis.selection().kept.tolist(), analysis.validation().score


def studies_in(record):
    with zipfile.ZipFile(BytesIO(project_file.encode(record))) as archive:
        content = b"".join(map(archive.read, archive.namelist()))
    return [name for name in STUDIES if name.encode() in content]


def action(**strategies):
    """A rule that returns a button. It is clicked, undone and clicked again."""

    def as_rule(draw_button):
        @wraps(draw_button)
        def click(self, **arguments):
            button = draw_button(self, **arguments)
            self.buttons.append(button)
            before, state = self.project.records, self.state()
            self.click(button)
            if self.project.records is before:  # it changed nothing
                return
            assert self.project.records[:-1] == before
            what = changes.between(*self.project.records[-2:], self.project.analysis.samples)
            assert what != "the last change" or self.state() == state
            self.click(self.project.undo)
            assert self.project.record is before[-1]
            assert self.state() == state
            self.click(button)

        return rule(**strategies)(click)

    return as_rule


class Sequences(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.session = Session()
        self.start("alpha1")

    @property
    def project(self):
        return self.session.project

    @property
    def name(self):
        return self.project.record.files.table.name.removesuffix(".csv")

    def start(self, name):
        self.buttons, self.pinned = [], {}  # as a tab has drawn them; outcomes by pin
        self.project.validate_with(cv=Folds(2, 1))
        self.click(partial(self.project.upload, STUDIES[name]))
        self.first_step = len(self.project.records)

    def click(self, button):
        button()
        self.project.read()

    def state(self):
        """It is taken by value, so that a record which changed in place would show."""
        project = self.project
        refused = project.refusal and project.refusal.message
        saved = project_file.index_of(project.snapshot())
        return saved, project.record.files, project.analysis.digest, refused

    def columns(self, columns):
        return [f"{self.name}_{column}" for column in sorted(columns)]

    @action(name=st.sampled_from(list(STUDIES)))
    def load(self, name):
        return partial(self.project.upload, Source(*STUDIES[name]))

    @action(as_labels=st.booleans())
    def add_a_broken_file(self, as_labels):
        return partial(self.project.label_with if as_labels else self.project.upload, BROKEN)

    @action()
    def keep_what_was_loaded(self):
        return self.project.discard_draft

    @action(column=st.sampled_from(["label", "rare"]))
    def change_the_target(self, column):
        return partial(self.project.aim_at, f"{self.name}_{column}")

    @action(columns=st.sets(st.sampled_from(["age", "g5"])))
    def adjust(self, columns):
        return partial(self.project.adjust_for, self.columns(columns))

    @action(columns=st.sets(st.sampled_from(["g3", "g4"])))
    def leave_out(self, columns):
        return partial(self.project.leave_out, self.columns(columns))

    @action(count=st.integers(1, 4))
    def change_the_cut(self, count):
        return partial(self.project.change, {"cut": TopN(count), "model__n_neighbors": count})

    @action(kind=st.sampled_from([ReliefF, MultiSURF]))
    def switch_the_algorithm(self, kind):
        return partial(self.project.switch_algorithm, kind)

    @action(kind=st.sampled_from([Knee, TopN]))
    def switch_the_cut(self, kind):
        return partial(self.project.switch_cut, kind)

    @action(stage=st.sampled_from([None, MRMR]))
    def switch_the_pruning(self, stage):
        return partial(self.project.switch_redundancy, stage, True)

    @action()
    def choose_the_positive_class(self):
        positive = self.project.analysis.samples.target.names[0]
        return partial(self.project.change_panel, positive=positive)

    @precondition(lambda self: any(note.remedy for note in self.project.analysis.data.notes))
    @action(place=st.integers(0, 5))
    def follow_a_note(self, place):
        remedies = [note.remedy for note in self.project.analysis.data.notes if note.remedy]
        return partial(self.project.apply, remedies[place % len(remedies)])

    @action(name=st.sampled_from(["mRMR", CONSENSUS]))
    def adopt(self, name):
        return partial(self.project.adopt_list, {"mRMR": MRMR()}, name, 3)

    @action(count=st.integers(2, 3))
    def keep_a_count(self, count):
        return partial(self.project.keep_count, count)

    @action(role=st.sampled_from(["test_table", "new_samples", "saved_panel"]), adds=st.booleans())
    def attach(self, role, adds):
        return partial(self.project.attach, role, STUDIES[self.name] if adds else None)

    @action(k=st.sampled_from([3, 10]), excludes=st.booleans())
    def explore(self, k, excludes):
        return partial(self.project.explore, k, f"{self.name}_g1" if excludes else None)

    @action(rows=st.sampled_from([None, 0.2]))
    def hold_out(self, rows):
        return partial(self.project.hold_out, rows)

    @action()
    def follow_the_tutorials(self):
        return self.project.follow_tutorials

    @action(top=st.integers(1, 3))
    def compare_the_top(self, top):
        return partial(self.project.view, top=top)

    @action()
    def pin(self):
        analysis = self.project.analysis
        self.pinned[analysis.settings.to_json()] = outcome(analysis)
        return self.project.pin

    @precondition(lambda self: self.project.record.pinned)
    @rule()
    def return_to_the_pin(self):
        self.click(self.project.return_to_pinned)
        assert outcome(self.project.analysis) == self.pinned[self.project.record.pinned.to_json()]

    @precondition(lambda self: len(self.project.records) > self.first_step)
    @rule()
    def undo(self):
        self.click(self.project.undo)

    @rule()
    def save_and_reopen(self):
        before, saved = outcome(self.project.analysis), self.project.snapshot()
        other = Project(project_file.decode(project_file.encode(saved)))
        other.read()
        assert outcome(other.analysis) == before
        assert project_file.index_of(other.snapshot()) == project_file.index_of(saved)
        assert other.record.files == saved.files

    @rule(name=st.sampled_from(list(STUDIES)))
    def forget(self, name):
        forgotten = self.project
        self.session.forget()
        assert [studies_in(record) for record in forgotten.records] == [[]]
        for button in [forgotten.undo, *self.buttons]:
            self.click(button)
        assert [signature(record) for record in self.project.records] == [
            signature(Project().record)
        ]
        self.start(name)

    @invariant()
    def nothing_of_another_study_remains(self):
        assert studies_in(self.project.snapshot()) == [self.name]

    @invariant()
    def a_new_file_starts_without_the_choices_for_the_last(self):
        *earlier, record = self.project.records
        if record.files.table is not earlier[-1].files.table:
            scorer, default = record.settings.recipe.used_scorer, Project().analysis.recipe.scorer
            assert not record.settings.recipe.overrides_list
            assert scorer.scaling != "rank"
            assert scorer.class_weight in (None, default.class_weight)
            assert record.pinned is None

    @invariant()
    def the_pin_keeps_its_result(self):
        if pinned := self.project.record.pinned:
            assert outcome(self.project.pinned_analysis()) == self.pinned[pinned.to_json()]


TestSequences = Sequences.TestCase
TestSequences.settings = settings(
    max_examples=25, stateful_step_count=14, deadline=None, derandomize=True, database=None
)
