"""Every setting that is not the default, in the words of its control. The lines are Markdown."""

from collections.abc import Iterator
from typing import Any

from relief_core.base import Configured
from relief_core.evidence.refitted_cuts import Stable
from relief_core.prediction.models import models_for
from relief_core.prediction.thresholds import RULES
from relief_core.project import catalog, sentences
from relief_core.project.analysis import Analysis, suited
from relief_core.project.record import Draft, Record
from relief_core.project.settings import Settings
from relief_core.reading.options import Reading
from relief_core.relief.estimators import ReliefBase
from relief_core.rivals.chosen import Chosen
from relief_core.runtime.wording import joined
from relief_core.samples.resampling import Folds
from relief_core.samples.samples import Samples
from relief_core.samples.targets import Target
from relief_core.selection.cuts import AboveChance
from relief_core.selection.recipe import DEFAULT_OPTIONS
from relief_core.ui.markdown import code, plain
from relief_core.ui.parameters import PARAMETERS, Choice

_LABELS = {name: spec.label for name, spec in PARAMETERS.items()} | {
    "scorer": "Algorithm",
    "estimator": "Around",
    "cut": "Rule",
    "second_stage": "Redundancy",
    "n_kept": "Kept count",
    "list_from": "List from",
    "scorers": "Voters",
    "n_subsamples": "Subsamples",
    "n_folds": "Folds",
    "n_repeats": "Repeats",
    "keep_qc": "Keep QC samples",
    "top": "Compare the top",
    "own_counts": "Each its own number",
    "rivals": "Selectors",
    "models": "Models",
    "svm_c": "The SVM's C",
    "svm_gamma": "The SVM's gamma",
    "has_compared": "Compare",
    "n_bars": "Bars",
    "counts": "Counts",
    "exclude": "Left out of the list",
    "features": "Your own list",
    "holdout": "Test rows",
    "swept": "What is varied",
    "swept_values": "Values of the sweep",
    "times": "Times of survival",
    "most_rows": "Rows analysed",
}
_OF_READING = (
    "classes",
    "groups",
    "group_parts",
    "order",
    "drop_duplicates",
    "counts",
    "missing_codes",
    "keep_qc",
    "event_by",
)
_MOST_SHOWN = 3


def of_method(settings: Settings, target: Target) -> list[str]:
    idle = None if target.has_classes else _line("class_weight", None)
    return [line for line in dict.fromkeys(_method_lines(settings, target)) if line != idle]


def of_data(analysis: Analysis, wishes: Reading) -> Iterator[str]:
    chosen = wishes.choices
    for role in dict.fromkeys(wishes.roles.values()):
        yield _line(f"Role {role}", [name for name, own in wishes.roles.items() if own == role])
    yield from (_line(name, chosen[name]) for name in _OF_READING if name in chosen)
    if analysis.settings.most_rows != Settings().most_rows:
        yield _line("most_rows", analysis.settings.most_rows or "all")
    if analysis.held_out is not None:
        yield _line("holdout", analysis.settings.holdout)
    if analysis.test_files is not None:
        yield f"Test file: {code(analysis.test_files[0].name)}"


def of_study(analysis: Analysis) -> list[str]:
    """What tells two readings of one file apart, at a glance."""
    data = analysis.data
    return [
        sentences.size(analysis),
        _line("target", analysis.target_names),
        _line("covariates", analysis.design_columns),
        _line("groups", [] if data.groups is None else [data.groups.name]),
    ]


def between(before: Record, after: Record, samples: Samples) -> str:
    """Name the action that led from one record to the next, to follow "Undo"."""
    old = before.draft or Draft.of(before)
    new = after.draft or Draft.of(after)
    if new.source is not old.source:
        if new.source is before.files.table:
            return f"discarding {code(old.source.name)}"
        return f"loading {code(new.source.name)}"
    for former, present in [(old.labels, new.labels), *zip(before.files, after.files, strict=True)]:
        if present is not None and present is not former:
            return f"adding {code(present.name)}"
        if present is None and former is not None:
            return f"removing {code(former.name)}"
    if after.waiting is not before.waiting and after.waiting is not None:
        return "loading the settings"
    if after.pinned is not before.pinned:
        return "pinning the settings"
    settings = [suited(record.settings, samples) for record in (before, after)]
    was, now = (of_method(each, samples.target) for each in settings)
    changed = [*_reading_lines(old.reading, new.reading), *(n for n in now if n not in was)]
    if before.settings.most_rows != after.settings.most_rows:
        changed.append(_line("most_rows", after.settings.most_rows or "all"))
    if before.settings.holdout != after.settings.holdout:
        changed.append(_line("holdout", after.settings.holdout))
    changed = changed or [f"{line.partition(':')[0]}: default" for line in was if line not in now]
    for name in after.views.__struct_fields__:
        if getattr(before.views, name) != getattr(after.views, name):
            changed.append(_LABELS[name])
    if before.draft is not None and after.draft is None:
        return "keeping the data set"
    return f"“{joined(changed, 2)}”" if changed else "the last change"


def _reading_lines(old: Reading, new: Reading) -> Iterator[str]:
    for name in old.roles | new.roles:
        if old.roles.get(name) != new.roles.get(name):
            yield f"Role of {plain(name)}: {new.roles.get(name, 'automatic')}"
    for name, value in vars(new).items():
        if name != "roles" and value != getattr(old, name):
            yield _line(name, "automatic" if value is None else value)


def _method_lines(settings: Settings, target: Target) -> Iterator[str]:
    default = Settings()
    cv_options = settings.cv_options
    usual = catalog.suited(default.recipe, target)
    for name, value in settings.recipe.get_params(deep=False).items():
        yield from _lines(name, value, getattr(usual, name))
    if cv_options.model != default.cv_options.model:
        yield _line("Model", models_for(target)[cv_options.model].label(target))
    if cv_options.n_neighbors:
        yield _line("KNN's k", cv_options.n_neighbors)
    if cv_options.scoring:
        yield _line("Measure", target.measures[cv_options.scoring].label)
    for name, value in cv_options.cv._asdict().items():
        yield from _lines(name, value, getattr(Folds(), name))
    for name in settings.stability.__struct_fields__:
        yield from _lines(name, getattr(settings.stability, name), getattr(default.stability, name))
    for name, value in catalog.changed_parameters(settings.panel).items():
        yield _line(f"Panel's {name}", RULES.get(value, value) if name == "threshold" else value)


def _lines(name: str, value: Any, default: Any) -> Iterator[str]:
    if not isinstance(value, Configured):
        yield from [_line(name, value)] if value != default else []
        return
    usual = type(value)(**DEFAULT_OPTIONS) if isinstance(value, ReliefBase) else None
    parameters = catalog.changed_parameters(value, usual)
    if isinstance(value, Stable):
        rule = parameters.pop("cut", None) or AboveChance()
        yield f"{_line(name, value)} of “{_shown(rule)}”"
        parameters |= catalog.changed_parameters(rule)
    elif type(value) is not type(default) and not isinstance(value, Chosen):
        yield _line(name, value)
    for inner, own in parameters.items():
        yield from _lines(inner, own, ...)


def _line(name: str, value: Any) -> str:
    spec = PARAMETERS.get(name)
    label = _LABELS.get(name, name[0].upper() + name[1:].replace("_", " "))
    return (
        f"{label}: {_shown(spec.labels.get(value, value) if isinstance(spec, Choice) else value)}"
    )


def _shown(value: Any) -> str:
    if isinstance(value, dict):
        value = [
            f"{old} left out" if new is None else f"{old} as {new}" for old, new in value.items()
        ]
    if isinstance(value, list | tuple):
        more = f" and {len(value) - _MOST_SHOWN:,} more" if len(value) > _MOST_SHOWN else ""
        return ", ".join(map(_shown, value[:_MOST_SHOWN])) + more or "none"
    if value is None or isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, Configured):
        return catalog.label(value).replace("*", r"\*")
    return plain(f"{value:g}" if isinstance(value, float) else value)
