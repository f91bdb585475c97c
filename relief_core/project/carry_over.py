"""What of a user's choices goes on to the next record, the next reading and the next file."""

from dataclasses import replace

from relief_core.evidence.sweeps import with_settings
from relief_core.project import catalog
from relief_core.project.analysis import Analysis
from relief_core.project.record import Draft, Files, Record
from relief_core.project.settings import Settings
from relief_core.selection.recipe import Recipe


def remembering(record: Record, before: Analysis) -> Record:
    """Note in a new record what the analysis before it had in force."""
    advised = [note.remedy.recipe for note in before.data.notes if note.remedy]
    followed = [each for each in advised if catalog.is_in_force(before.recipe, each)]
    return replace(
        record,
        remedied=record.remedied.union(*followed),
        remembered=record.remembered.including(before.recipe),
    )


def starting_point(record: Record, analysis: Analysis, draft: Draft) -> Record:
    """Return the record that a draft's data set goes into."""
    if draft.saved is not None:
        return draft.saved
    if draft.source is not record.files.table:
        method = _method_for_another_file(record, analysis)
        record = Record(Files(draft.source), method, waiting=record.waiting)
    return replace(record, settings=draft.settings or record.settings)


def adopted(record: Record, before: Analysis, draft: Draft, read: Analysis) -> Record:
    """Return the record in which the draft has become the data set."""
    record = starting_point(record, before, draft)
    settings = replace(
        record.settings, reading=read.settings.reading, origin=read.settings.origin, as_read=None
    )
    if draft.settings is not None:
        differences = draft.settings.differences(settings.origin)
        record = replace(record, differences=tuple(differences))
    elif not read.data.X.columns.equals(before.data.X.columns):
        settings = replace(settings, recipe=catalog.without_columns(settings.recipe))
    if draft.labels is not record.files.labels:  # the pinned analysis has lost its labels
        record = replace(record, files=record.files._replace(labels=draft.labels), pinned=None)
    return replace(record, settings=settings, draft=None)


def _method_for_another_file(record: Record, analysis: Analysis) -> Settings:
    """Return the settings without those that were chosen for this file's sake.

    Those are remedies, an adopted list, all the rows, and the panel's class, size and features.
    """
    settings = record.settings
    if record.is_method_restored:
        return settings
    defaults = Settings()
    recipe = analysis.recipe.with_own_list if analysis.uses_relief else defaults.recipe
    usual = Recipe(defaults.recipe.used_scorer).get_params()
    ended = {name: usual[name] for name in record.remedied if name in usual}
    return replace(
        settings,
        recipe=with_settings(recipe, catalog.addressed(recipe, ended)),
        panel=replace(settings.panel, positive=None, always=None, size=None),
        most_rows=defaults.most_rows,
    )
