"""What of a user's choices goes on to the next record, the next reading and the next file."""

from dataclasses import replace

from relief_core.base import Configured
from relief_core.evidence.sweeps import with_settings
from relief_core.project import catalog
from relief_core.project.analysis import Analysis
from relief_core.project.record import Draft, Files, Record
from relief_core.project.settings import Settings
from relief_core.runtime.cache import signature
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
    if draft.saved_project is not None:
        return draft.saved_project
    # Files are compared by identity: to upload the same bytes again is to start afresh.
    if draft.source is not record.files.table:
        method = _method_for_another_file(record, analysis)
        record = Record(Files(draft.source), method, waiting=record.waiting)
    return replace(record, settings=draft.saved_settings or record.settings)


def adopted(record: Record, before: Analysis, draft: Draft, read: Analysis) -> Record:
    """Return the record in which the draft has become the data set."""
    record = starting_point(record, before, draft)
    settings = replace(
        record.settings, reading=read.settings.reading, origin=read.settings.origin, as_read=None
    )
    if draft.saved_settings is None:
        if not read.data.X.columns.equals(before.data.X.columns):
            settings = replace(settings, recipe=catalog.without_columns(settings.recipe))
    elif draft.saved_project is None:  # a project brings its own state
        record = without_saved_settings(record)
    # Any upload of labels is a new object, and the pinned analysis was made with the former one.
    if draft.labels is not record.files.labels:
        record = replace(record, files=record.files._replace(labels=draft.labels), pinned=None)
    saved = record.mismatched or draft.saved_settings
    mismatched = saved if saved and saved.differences(settings.origin) else None
    return replace(record, settings=settings, mismatched=mismatched, draft=None)


def without_saved_settings(record: Record) -> Record:
    """Settings that were opened wait and warn until saved ones come into force, or a reset."""
    return replace(record, waiting=None, keeps_whole_method=False, mismatched=None)


def with_waiting_choices(recipe: Recipe, record: Record, analysis: Analysis) -> Recipe:
    """Make a change of the recipe in force to the recipe as chosen, if that has the same effect.

    The two differ where a choice does not suit the target, and a substitute is in force.
    """
    before = analysis.recipe.get_params()
    changes = {
        name: value
        for name, value in recipe.get_params().items()
        if name not in before or _outline(value) != _outline(before[name])
    }
    chosen = record.settings.recipe
    try:
        chosen = with_settings(
            replace(chosen, scorer=chosen.used_scorer, cut=chosen.used_cut), changes
        )
    except ValueError:  # only the substitute has this option, so it becomes the choice
        return recipe
    in_force, wanted = (catalog.suited(each, analysis.samples.target) for each in (chosen, recipe))
    return chosen if signature(in_force) == signature(wanted) else recipe


def _outline(parameter: object) -> object:
    """An estimator counts by its class, as its own parameters are compared one by one."""
    return type(parameter) if isinstance(parameter, Configured) else signature(parameter)


def _method_for_another_file(record: Record, analysis: Analysis) -> Settings:
    """Return the settings without those that were chosen for this file's sake.

    Those are remedies, an adopted list, excluded features, the choice of rows, and the panel's
    class, size and features.
    """
    settings = record.settings
    if record.keeps_whole_method:
        return settings
    defaults = Settings()
    recipe = analysis.recipe.with_own_list if analysis.uses_relief else defaults.recipe
    recipe = replace(recipe, exclude=None)
    usual = Recipe(defaults.recipe.used_scorer).get_params()
    ended = {name: usual[name] for name in record.remedied if name in usual}
    return replace(
        settings,
        recipe=with_settings(recipe, catalog.addressed(recipe, ended)),
        panel=replace(settings.panel, positive=None, always=None, size=None),
        most_rows=defaults.most_rows,
        holdout=None,
    )
