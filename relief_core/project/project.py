"""Everything that a user can do. Each action makes one new record, which Undo takes back.

An action takes only what the user chose, and looks the rest up when it runs. So a button holds no
data, and one that was drawn earlier acts on the work as it is now.
"""

from dataclasses import replace
from typing import Any

import msgspec

from relief_core.base import Scorer
from relief_core.evidence.cross_validator import CVOptions
from relief_core.evidence.refitted_cuts import Stable
from relief_core.evidence.sweeps import MODEL_K, with_settings
from relief_core.project import alternatives, carry_over, catalog
from relief_core.project.explanations import role_unadjusted
from relief_core.project.exploration import with_k
from relief_core.project.history import History
from relief_core.project.record import Draft, Record
from relief_core.project.remembered import Remembered
from relief_core.project.settings import Settings, StabilityOptions
from relief_core.reading.columns.id_parts import repeating_parts
from relief_core.reading.formats.sheet import Source
from relief_core.reading.notes import Remedy, asks_about
from relief_core.reading.options import TARGET_OPTIONS, Reading
from relief_core.relief.estimators import Relief
from relief_core.samples.resampling import Folds
from relief_core.selection.cuts import AboveChance, LargestGap, TopN
from relief_core.selection.recipe import Recipe


class Project(History):
    # Files

    def upload(self, file: Source) -> None:
        """A small file that follows a table without labels is first tried as its labels."""
        alone = Draft(file)
        present = self.draft
        is_small = 2 * len(file.content) < len(present.source.content)
        if is_small and self._lacks_labels and not self._is_awaited(alone):
            self.open(replace(present, labels=file, fallback=alone))
        else:
            self.open(alone)

    def open_example(self, name: str) -> None:
        self.open(Draft.of_example(name))

    def open(self, draft: Draft) -> None:
        """Saved settings that were waiting for this file come into force with it."""
        saved = self.record.waiting
        if saved and draft.saved_settings is None and self._is_awaited(draft):
            draft = draft.under(saved)
        self._update(draft=draft)

    def label_with(self, file: Source | None) -> None:
        """New labels bring the target, unless saved settings name it. Every other choice stays."""
        draft = replace(self.draft, labels=file, fallback=None)
        loaded = self.record.files
        saved = self.record.mismatched
        are_saved_labels = saved and saved.origin.labels_sha256 == draft.origin.labels_sha256
        if draft.source is loaded.table and file is loaded.labels:
            self.discard_draft()
        elif file is not None and draft.saved_settings is None and not are_saved_labels:
            self.open(draft.read_as(draft.reading.aimed_at(None)))
        else:
            self.open(draft)

    def discard_draft(self) -> None:
        self._update(draft=None)

    def attach(self, role: str, file: Source | None) -> None:
        """Add or remove one of the `Files` that need no draft. Test labels go with their table."""
        changes: dict[str, Any] = {role: file}
        record = self.record
        if role == "test_table":
            changes["test_labels"] = None
            record = _with_settings(record, holdout=None)
        self.advance(replace(record, files=record.files._replace(**changes)))

    def hold_out(self, rows: float | str | None) -> None:
        """Set a share or a column's test rows aside, or none. There is only one test set."""
        files = self.record.files._replace(test_table=None, test_labels=None)
        self.advance(replace(_with_settings(self.record, holdout=rows), files=files))

    def reopen(self, saved: Record) -> None:
        self._update(draft=Draft.reopening(saved))

    def restore(self, saved: Settings) -> None:
        """The method applies at once. The reading belongs to one file, and waits for it."""
        draft = self.draft
        loaded = self.record.settings.origin
        if saved.origin.is_example and loaded.is_example:
            is_loaded = saved.origin.file == loaded.file
            draft = Draft.of(self.record) if is_loaded else Draft.of_example(saved.origin.file)
        is_at_hand = saved.origin.is_same_file(draft.origin)
        method = replace(saved, recipe=catalog.without_columns(saved.recipe))
        self._update(
            settings=self._with_method(method),
            waiting=saved,
            keeps_whole_method=True,
            mismatched=None,
            draft=draft.under(saved) if is_at_hand else self.record.draft,
        )

    @property
    def _lacks_labels(self) -> bool:
        """Labels that were only a guess, and were refused, do not count."""
        draft = self.draft
        refusal = self.refusal
        if draft.labels is not None:
            return draft.fallback is not None
        return refusal.needs_labels if refusal else not self.analysis.data.has_likely_target

    def _is_awaited(self, draft: Draft) -> bool:
        saved = self.record.waiting
        return saved is not None and saved.origin.is_same_file(draft.origin)

    # How the table is read. A choice about a column counts wherever the table has that column.

    def read_as(self, reading: Reading) -> None:
        self._update(draft=self.draft.read_as(reading))

    def amend_reading(self, **changes: Any) -> None:
        self.read_as(self._amended(changes))

    def aim_at(self, target: str | list[str]) -> None:
        """A name that was typed must be in the table."""
        reading = self.draft.reading.aimed_at(target)
        self._update(
            draft=replace(self.draft.read_as(reading), needed_columns=tuple(reading.target_columns))
        )

    def rename_classes(self, classes: dict[Any, Any]) -> None:
        self.read_as(replace(self._amended({"classes": {}}), classes=classes))

    def leave_out(self, names: list[str]) -> None:
        """Make these the columns that the user excludes."""
        reading = self.draft.reading
        roles = {name: role for name, role in reading.roles.items() if role != "ignored"}
        self.read_as(replace(reading, roles=roles | dict.fromkeys(names, "ignored")))

    def group_by(self, name: str | bool, parts: list[int] | None = None) -> None:
        """Ids that never repeat start from their longest part that does."""
        others = self.analysis.data.others
        if parts is None and isinstance(name, str) and name in others:
            parts = repeating_parts(others[name].astype("str"))
        self.amend_reading(groups=name, group_parts=parts)

    def adjust_for(self, chosen: list[str]) -> None:
        """Make these the covariates. One that the user had added gets its former role back."""
        data = self.analysis.data
        reading = self.record.settings.reading
        remembered = self.record.remembered
        present = [] if data.covariates is None else list(data.covariates.columns)
        added = [name for name in chosen if name not in present]
        ended = [name for name in present if name not in chosen]
        former = remembered.roles | {name: reading.roles.get(name) for name in added}
        roles = (
            reading.roles
            | {name: former.get(name, role_unadjusted(data, name)) for name in ended}
            | dict.fromkeys(added, "covariate")
        )
        reading = replace(reading, roles={name: role for name, role in roles.items() if role})
        self._update(
            draft=Draft.of(self.record).read_as(reading),
            remembered=replace(remembered, roles=former),
        )

    def move_block(self, **changes: Any) -> None:
        """The edges are places in the file, so the table must stay the same way round."""
        assert self.table is not None
        if not asks_about(self.table.notes, "samples_in"):
            changes["samples_in"] = self.table.reading.samples_in
        self.read_as(replace(self.draft.reading, **changes))

    def apply(self, remedy: Remedy) -> None:
        record = self.record
        if remedy.recipe:
            record = self._with_parameters(catalog.addressed(self.analysis.recipe, remedy.recipe))
        if remedy.always:
            panel = record.settings.panel
            always = list(dict.fromkeys([*(panel.always or ()), *remedy.always]))
            record = _with_settings(record, panel=replace(panel, always=always))
        if remedy.reading:
            record = replace(record, draft=self.draft.read_as(self._amended(remedy.reading)))
        self.advance(record)

    # The method

    def change(self, parameters: dict[str, Any]) -> None:
        """Set parameters of the recipe, or the model's k, by their names in a sweep's grid."""
        self.advance(self._with_parameters(parameters))

    def use(self, recipe: Recipe) -> None:
        self.advance(self._with_recipe(recipe))

    def switch_algorithm(self, kind: type) -> None:
        self.change({catalog.variant_path(self.analysis.recipe): self._remembered.algorithm(kind)})

    def switch_cut(self, kind: type) -> None:
        """A count from the validation curve ends here, as it would hide what the rule does."""
        cut = self._remembered.method(kind)
        if kind is Stable:
            options = msgspec.structs.asdict(self.record.settings.stability)
            cut = replace(cut, cut=cut.cut or AboveChance(), **options)
        self.change({"cut": cut, "n_kept": None})

    def switch_stable_rule(self, kind: type) -> None:
        self.change({"cut__cut": self._remembered.method(kind)})

    def switch_redundancy(self, stage: type | None, prunes: bool) -> None:
        """A second stage takes over a count from the validation curve, and gives it back."""
        recipe = self.analysis.recipe
        remembered = self._remembered
        count = recipe.n_kept if recipe.second_stage is None else remembered.n_kept
        picker = None if stage is None else remembered.method(stage)
        if picker and recipe.n_kept:
            picker = replace(picker, n_features_to_select=recipe.n_kept)
        recipe = replace(
            recipe,
            max_correlation=remembered.max_correlation if prunes else None,
            second_stage=picker,
            n_kept=None if picker else count,
        )
        self.advance(
            replace(self._with_recipe(recipe), remembered=replace(remembered, n_kept=count))
        )

    def keep_count(self, count: int) -> None:
        self.use(self.analysis.with_count(count))

    def explore(self, k: int | None, toggled: str | None = None) -> None:
        """Set k, and exclude a feature or put it back."""
        recipe = with_k(self.analysis.recipe, k)
        excluded = list(recipe.exclude or ())
        if toggled is not None:
            excluded = [n for n in excluded if n != toggled] + [toggled] * (toggled not in excluded)
        self.use(replace(recipe, exclude=excluded or None))

    def exclude(self, names: list[str]) -> None:
        self.change({"exclude": names or None})

    def adopt_setting(self, parameters: dict[str, Any], count: int | None) -> None:
        """Take a row of a sweep, and with a count the list of that cell."""
        self.change(parameters | ({} if count is None else {"n_kept": count}))

    def cut_at(self, rank: int) -> None:
        self.change({"cut": TopN(rank), "n_kept": None})

    def follow_tutorials(self) -> None:
        """Take the settings of the usual MATLAB tutorials."""
        recipe = Recipe(Relief(scaling="zscore"), LargestGap(), max_correlation=0.85)
        cv_options = CVOptions("knn", n_neighbors=3, cv=Folds(5, 1))
        self.set(recipe=recipe, cv_options=cv_options)

    def adopt_list(self, rivals: dict[str, Scorer], name: str, count: int) -> None:
        self.use(alternatives.adopted(self.analysis.recipe, rivals, name, count))

    def adopt_stable_set(self) -> None:
        self.use(self.analysis.with_stable_cut())

    def use_own_list(self) -> None:
        self.use(self.analysis.recipe.with_own_list)

    def explore_top(self, count: int) -> None:
        self.use(replace(self.analysis.recipe.with_own_list, cut=TopN(count)))

    def validate_with(self, **changes: Any) -> None:
        self.set(cv_options=replace(self.record.settings.cv_options, **changes))

    def change_panel(self, **changes: Any) -> None:
        self.set(panel=replace(self.record.settings.panel, **changes))

    def change_stability(self, **changes: Any) -> None:
        if isinstance(self.analysis.recipe.cut, Stable):
            self.change({f"cut__{name}": value for name, value in changes.items()})
        else:
            self.set(stability=msgspec.structs.replace(self.record.settings.stability, **changes))

    def set(self, **changes: Any) -> None:
        self.advance(_with_settings(self.record, **changes))

    def reset(self) -> None:
        """Go back to the default method. The data and the test set stay as they are."""
        record = carry_over.without_saved_settings(self.record)
        defaults = Settings(holdout=self.record.settings.holdout)
        self.advance(replace(record, settings=self._with_method(defaults)))

    # What the pages compare

    def view(self, **changes: Any) -> None:
        self._update(views=msgspec.structs.replace(self.record.views, **changes))

    def note_comparison(self) -> None:
        views = msgspec.structs.replace(self.record.views, has_compared=True)
        if views != self.record.views:
            self.amend(replace(self.record, views=views))

    def pin(self) -> None:
        self._update(pinned=self.analysis.settings)

    def return_to_pinned(self) -> None:
        if self.record.pinned is not None:
            self._update(draft=Draft.of(self.record).under(self.record.pinned))

    # The new records that the actions are made of

    @property
    def _remembered(self) -> Remembered:
        return self.record.remembered.including(self.analysis.recipe)

    def _update(self, **changes: Any) -> None:
        self.advance(replace(self.record, **changes))

    def _amended(self, changes: dict[str, Any]) -> Reading:
        """A choice about the target's classes or its kind also settles which column that is."""
        reading = self.draft.reading
        if "target" in changes:
            reading = reading.aimed_at(changes["target"])
        elif (
            reading.target is None and self.record.draft is None and changes.keys() & TARGET_OPTIONS
        ):
            reading = replace(reading, target=self.analysis.data.reading.target)
        return reading.amended(**changes)

    def _with_method(self, other: Settings) -> Settings:
        own = self.record.settings
        return replace(other, reading=own.reading, as_read=None, origin=own.origin)

    def _with_parameters(self, parameters: dict[str, Any]) -> Record:
        record = self._with_recipe(with_settings(self.analysis.recipe, parameters))
        if MODEL_K not in parameters:
            return record
        cv_options = replace(record.settings.cv_options, n_neighbors=parameters[MODEL_K])
        return _with_settings(record, cv_options=cv_options)

    def _with_recipe(self, recipe: Recipe) -> Record:
        """The Stability page shares its options with the stable-set cut."""
        stability = self.record.settings.stability
        if isinstance(recipe.cut, Stable):
            stability = StabilityOptions(recipe.cut.threshold, recipe.cut.n_subsamples)
        chosen = carry_over.with_waiting_choices(recipe, self.record, self.analysis)
        return _with_settings(self.record, recipe=chosen, stability=stability)


def _with_settings(record: Record, **changes: Any) -> Record:
    return replace(record, settings=replace(record.settings, **changes))
