"""All that belongs to one data set. It is replaced whole when another file comes."""

from dataclasses import dataclass, field, replace
from secrets import token_hex
from typing import Any

from relief_core.evidence.sweeps import with_settings
from relief_core.project import catalog
from relief_core.project.analysis import Analysis
from relief_core.project.draft import Draft
from relief_core.project.remembered import Remembered
from relief_core.project.settings import Settings
from relief_core.project.snapshot import Questions, Role, Snapshot
from relief_core.reading.formats.sheet import Source
from relief_core.relief.estimators import ReliefF
from relief_core.selection.recipe import Recipe

_MOST_UNDONE = 30


@dataclass(eq=False)
class Work:
    loaded: Draft
    analysis: Analysis
    differences: list[str] = field(default_factory=list)  # from the files of restored settings
    remembered: Remembered = field(default_factory=Remembered)
    remedied: set[str] = field(default_factory=set)  # parameters that a note's remedy has set
    questions: Questions = field(default_factory=Questions)
    pinned: Settings | None = None
    new_samples: Source | None = None
    new_covariates: Source | None = None
    saved_panel: Source | None = None  # it scores them in place of the analysis's own
    token: str = field(default_factory=token_hex)  # for the keys of widgets that must end with it
    history: list[tuple[Draft, Analysis]] = field(default_factory=list)  # up to the present
    has_restored_method: bool = False  # from saved settings, and meant for the next file
    _as_pinned: Analysis | None = None

    @classmethod
    def of(cls, draft: Draft, analysis: Analysis) -> "Work":
        work = cls(draft, analysis)
        saved = draft.snapshot
        if saved is not None:
            work.pinned = saved.pinned
            work.questions = saved.questions
            work.remedied = set(saved.remedied)
            work.new_samples = saved.files.get("new_samples")
            work.new_covariates = saved.files.get("new_covariates")
            work.saved_panel = saved.files.get("saved_panel")
        return work

    def snapshot(self) -> Snapshot:
        test_table, test_labels = self.analysis.test_files or (None, None)
        files: dict[Role, Source | None] = {
            "table": self.loaded.source,
            "labels": self.loaded.labels,
            "test_table": test_table,
            "test_labels": test_labels,
            "new_samples": self.new_samples,
            "new_covariates": self.new_covariates,
            "saved_panel": self.saved_panel,
        }
        present = {role: file for role, file in files.items() if file is not None}
        remedied = tuple(sorted(self._all_remedied()))
        return Snapshot(present, self.analysis.settings, self.pinned, self.questions, remedied)

    def move_to(self, analysis: Analysis) -> None:
        """Change the settings or the reading, within the same data set."""
        self.remembered.note(self.analysis)
        self.remedied = self._all_remedied()
        self.analysis = analysis

    def checkpoint(self) -> None:
        """Mark the end of a user's action, which may have changed several settings."""
        if (
            self.history
            and self.history[-1][1].settings.to_json() == self.analysis.settings.to_json()
        ):
            self.history.pop()
        self.history.append((self.loaded, self.analysis))
        # Each earlier reading is a whole data set in memory, so only the last one is kept.
        readings = list(dict.fromkeys(analysis.whole for _, analysis in self.history))[-2:]
        self.history = [each for each in self.history if each[1].whole in readings][-_MOST_UNDONE:]

    def undo(self) -> None:
        self.checkpoint()
        if len(self.history) > 1:
            self.history.pop()
            loaded, earlier = self.history[-1]
            if loaded.labels is not self.loaded.labels:  # the pinned analysis loses its labels
                self.pinned = None
            self.loaded = loaded
            self.move_to(replace(earlier, test_files=self.analysis.test_files))

    def as_pinned(self) -> Analysis:
        """Return the pinned analysis. If the reading has changed, the file is read again."""
        pinned = self.pinned or self.analysis.settings
        known = self._as_pinned
        for each in filter(None, (self.analysis, known)):
            if each.settings.reading == pinned.reading:
                return each.under(pinned)
        self._as_pinned = self.loaded.under(pinned).analysed(pinned)
        return self._as_pinned

    def method_for_another_file(self) -> Settings:
        """Return the settings without those that were chosen for this file's sake.

        Those are remedies, an adopted list, all the rows, and the panel's class, size and features.
        """
        if self.has_restored_method:
            return self.analysis.settings
        settings = self.analysis.settings
        recipe = self.analysis.recipe.with_own_list
        if not self.analysis.uses_relief:
            recipe = Settings().recipe
        defaults = Recipe(ReliefF()).get_params()
        ended: dict[str, Any] = {name: defaults[name] for name in self._all_remedied()}
        recipe = with_settings(recipe, catalog.addressed(recipe, ended))
        panel = replace(settings.panel, positive=None, always=None, size=None)
        return replace(settings, recipe=recipe, panel=panel, most_rows=Settings().most_rows)

    def _all_remedied(self) -> set[str]:
        """A remedy still counts once its note has gone, as it does with another target."""
        recipe = self.analysis.recipe
        notes = self.analysis.data.notes
        offered = [note.remedy.recipe for note in notes if note.remedy]
        return self.remedied.union(*(each for each in offered if catalog.is_in_force(recipe, each)))
