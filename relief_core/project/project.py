"""One user's work: opening files, changing the settings, and going back."""

from dataclasses import replace
from functools import cache
from typing import Any

import msgspec

from relief_core.base import Scorer
from relief_core.evidence.refitted_cuts import Stable
from relief_core.evidence.sweeps import with_settings
from relief_core.project import catalog
from relief_core.project.analysis import Analysis
from relief_core.project.draft import Draft
from relief_core.project.explanations import role_unadjusted
from relief_core.project.remembered import Remembered
from relief_core.project.settings import Settings
from relief_core.project.snapshot import Snapshot
from relief_core.project.work import Work
from relief_core.reading.columns.id_parts import repeating_parts
from relief_core.reading.formats.sheet import Source
from relief_core.reading.notes import Remedy
from relief_core.runtime.errors import DataError, LabelsNeeded
from relief_core.selection.cuts import AboveChance
from relief_core.selection.recipe import Recipe

FIRST_EXAMPLE = "khan"


class Project:
    """A data set with every choice that was made for it, and the file that is on its way in."""

    def __init__(self) -> None:
        self.start_again()

    def start_again(self) -> None:
        draft, first = _first_example()
        self.draft = replace(draft, is_read=True)
        self.work = Work(self.draft, Analysis.of(first.whole, first.settings))
        self.previous: Snapshot | None = None  # the work before the last loading
        self.waiting: Settings | None = None  # saved settings whose file has not come yet

    @property
    def analysis(self) -> Analysis:
        return self.work.analysis

    @property
    def loaded(self) -> Draft:
        return self.work.loaded

    def snapshot(self) -> Snapshot:
        return self.work.snapshot()

    def open(self, draft: Draft) -> None:
        saved = self.waiting
        if saved is not None and saved.origin.is_same_file(draft.origin):
            draft = draft.under(saved)
            self.waiting = None
        self.draft = draft

    def label_with(self, file: Source | None) -> None:
        """Other labels end the choices about columns, unless saved settings asked for them."""
        draft = self.draft
        kept = draft.reading if draft.settings else draft.reading.layout
        self.open(Draft(draft.source, file, kept, settings=draft.settings))

    def reopen(self, saved: Snapshot) -> None:
        self.draft = Draft.of_snapshot(saved)
        self.waiting = None

    def amend_reading(self, **changes: Any) -> None:
        self.draft = self.draft.reread(self.draft.reading.amended(**changes))

    def aim_at(self, target: str | list[str]) -> None:
        self.draft = self.draft.reread(self.draft.reading.aimed_at(target))

    def leave_out(self, names: list[str]) -> None:
        """Make these the columns that the user excludes."""
        reading = self.draft.reading
        roles = {name: role for name, role in reading.roles.items() if role != "ignored"}
        self.draft = self.draft.reread(
            replace(reading, roles=roles | dict.fromkeys(names, "ignored"))
        )

    def apply(self, remedy: Remedy) -> None:
        self.change(catalog.addressed(self.analysis.recipe, remedy.recipe))
        if "samples_in" in remedy.reading:
            self.draft = self.draft.reread(self.draft.reading.laid_out(**remedy.reading))
        elif remedy.reading:
            self.amend_reading(**remedy.reading)
        if remedy.always:
            # Past the check of the names, as some may become features only with the new reading.
            settings = self.analysis.settings
            always = list(dict.fromkeys([*(settings.panel.always or ()), *remedy.always]))
            settings = replace(settings, panel=replace(settings.panel, always=always))
            self.work.analysis = replace(self.analysis, settings=settings)

    def group_by(self, name: str | bool, parts: list[int] | None = None) -> None:
        """Ids that never repeat start from their longest part that does."""
        others = self.analysis.data.others
        if parts is None and name in others:
            parts = repeating_parts(others[name].astype("str"))
        self.amend_reading(groups=name, group_parts=parts)

    def adjust_for(self, chosen: list[str]) -> None:
        """Make these the covariates. One that the user had added gets its former role back."""
        data = self.analysis.data
        reading = self.loaded.reading
        former = self.work.remembered.roles
        present = [] if data.covariates is None else list(data.covariates.columns)
        former |= {name: reading.roles.get(name) for name in chosen if name not in present}
        ended = {n: former.get(n, role_unadjusted(data, n)) for n in present if n not in chosen}
        wishes = reading.roles | ended | {n: "covariate" for n in chosen if n not in present}
        roles = {name: role for name, role in wishes.items() if role is not None}
        self.draft = self.loaded.reread(replace(reading, roles=roles))

    def move_block(self, **changes: Any) -> None:
        """Every other choice stays, and counts wherever its column is still in the table."""
        draft = self.draft
        settled = self.analysis.data.reading if draft is self.loaded else draft.reading
        samples_in = draft.table.reading.samples_in if draft.table else settled.samples_in
        kept = replace(
            draft.reading, samples_in=samples_in, target=settled.target, task=settled.task
        )
        self.draft = draft.reread(replace(kept, **changes))

    def read(self) -> None:
        """Make the draft the data set. If it cannot be read, the present one stays."""
        draft = self.draft
        work = self.work
        before = work.analysis
        is_new = draft.source is not work.loaded.source or draft.snapshot is not None
        carried = work.method_for_another_file() if is_new else before.settings
        try:
            analysis = draft.analysed(draft.settings or carried)
        except DataError as error:
            draft.error = str(error)
            draft.needs_labels = isinstance(error, LabelsNeeded)
            draft.is_read = True
            return
        if draft is not self.draft:  # a later click has overtaken this run
            return
        if is_new or draft.settings or draft.labels is not work.loaded.labels:
            self.previous = work.snapshot()
        if draft.settings is None and not analysis.data.X.columns.equals(before.data.X.columns):
            analysis = analysis.using(catalog.without_columns(analysis.recipe))
        if is_new:
            work = Work.of(draft, analysis)
        else:
            work.move_to(replace(analysis, test_files=before.test_files))
            if draft.settings is None:
                work.analysis = work.remembered.on_return(work.analysis)
            if draft.labels is not work.loaded.labels:  # the pinned analysis has lost its labels
                work.pinned = None
        if draft.settings:
            work.differences = draft.settings.origin.differences(draft.origin)
        work.loaded, self.work = draft, work
        draft.settings = None
        draft.snapshot = None
        draft.is_read = True

    def pin(self) -> None:
        self.work.pinned = self.analysis.settings

    def return_to_pinned(self) -> None:
        pinned = self.work.pinned or self.analysis.settings
        if pinned.reading == self.analysis.settings.reading:
            self.take_method(pinned)
        else:
            self.open(self.loaded.under(pinned))

    def restore(self, saved: Settings) -> None:
        """The method applies at once. The reading belongs to one file, and waits for it."""
        self.waiting = saved
        if saved.origin.is_example and self.loaded.is_example:
            self.open(Draft.of_example(saved.origin.file))
        elif saved.origin.is_same_file(self.draft.origin):
            self.open(self.draft)
        else:
            self.previous = self.snapshot()
            self.take_method(replace(saved, recipe=catalog.without_columns(saved.recipe)))
            self.work.has_restored_method = True

    def take_method(self, other: Settings) -> None:
        """Take every setting but those that say which file is read, and how."""
        own = self.analysis.settings
        self._apply(replace(other, reading=own.reading, origin=own.origin))

    def set(self, **changes: Any) -> None:
        self._apply(replace(self.analysis.settings, **changes))

    def use(self, recipe: Recipe) -> None:
        self.set(recipe=recipe)

    def change(self, parameters: dict[str, Any]) -> None:
        self.use(with_settings(self.analysis.recipe, parameters))

    def switch_algorithm(self, kind: type) -> None:
        remembered = self.work.remembered
        recipe = self.analysis.recipe
        remembered.note(self.analysis)
        self.use(with_settings(recipe, {catalog.variant_path(recipe): remembered.algorithm(kind)}))

    def switch_cut(self, kind: type) -> None:
        """A count from the validation curve ends here, as it would hide what the rule does."""
        cut = self.work.remembered.method(kind)
        if kind is Stable:
            cut = replace(cut, **msgspec.structs.asdict(self.analysis.settings.stability))
            cut = replace(cut, cut=cut.cut or AboveChance())
        self.change({"cut": cut, "n_kept": None})

    def switch_redundancy(self, threshold: float | None, stage: Scorer | None) -> None:
        """A second stage takes over a count from the validation curve."""
        recipe = self.analysis.recipe
        if stage is not None and recipe.n_kept is not None:
            stage = replace(stage, n_features_to_select=recipe.n_kept)
            recipe = replace(recipe, n_kept=None)
        self.use(replace(recipe, max_correlation=threshold, second_stage=stage))

    def undo(self) -> None:
        """Take back the last change of the settings or of the reading."""
        if self.draft is self.loaded:
            self.work.undo()
        self.draft = self.loaded

    def validate_with(self, **changes: Any) -> None:
        self.set(cv_options=replace(self.analysis.settings.cv_options, **changes))

    def change_panel(self, **changes: Any) -> None:
        self.set(panel=replace(self.analysis.settings.panel, **changes))

    def change_stability(self, **changes: Any) -> None:
        if isinstance(self.analysis.recipe.cut, Stable):
            self.change({f"cut__{name}": value for name, value in changes.items()})
        else:
            self.set(stability=msgspec.structs.replace(self.analysis.settings.stability, **changes))

    def ask(self, **changes: Any) -> None:
        self.work.questions = msgspec.structs.replace(self.work.questions, **changes)

    def test_on(self, files: tuple[Source, Source | None] | None) -> None:
        self.work.analysis = replace(self.analysis, test_files=files)

    def reset(self) -> None:
        self.take_method(Settings())
        self.work.remembered = Remembered()
        self.waiting = None
        self.work.has_restored_method = False

    def _apply(self, settings: Settings) -> None:
        self.work.move_to(self.analysis.under(settings))


@cache
def _first_example() -> tuple[Draft, Analysis]:
    """It is read once for all users. Each has samples of their own, as those hold the results."""
    draft = Draft.of_example(FIRST_EXAMPLE)
    return draft, draft.analysed(Settings())
