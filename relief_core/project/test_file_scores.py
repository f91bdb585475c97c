"""The score on a test set: rows that were set aside, or a file that is read as the first was."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from relief_core.evidence.cross_validator import Method
from relief_core.evidence.independent import IndependentTest, validate_on
from relief_core.prediction.doubts import on_units
from relief_core.prediction.panel import Panel
from relief_core.project.analysis import Analysis
from relief_core.project.panel_results import panel_method
from relief_core.reading.columns.grouping import NothingToGroup
from relief_core.reading.dataset import Dataset, build_dataset, open_table
from relief_core.reading.formats.sheet import Source
from relief_core.reading.layout.qc_samples import is_injection
from relief_core.reading.options import FEATURE_ROLES, Reading
from relief_core.runtime.cache import cache_latest, cached
from relief_core.runtime.errors import DataError
from relief_core.runtime.wording import listed
from relief_core.samples.encoding import as_text
from relief_core.samples.samples import Samples
from relief_core.samples.spelling import canonical

_validate_on = cached(validate_on)


@dataclass(frozen=True)
class SecondFile:
    name: str  # of the test set; it completes “On …”
    subject: str  # what was scored: "recipe" or "panel"
    result: IndependentTest
    in_both: list[str]  # the ids of the test samples that the first file has too
    groups_in_both: list[str]
    design: list[str]  # what the score is beyond
    left_out: dict[str, int]  # samples of the file, by the reason


def second_table(analysis: Analysis) -> Dataset:
    if analysis.held_out is not None:
        return analysis.held_out
    assert analysis.test_files is not None
    first = analysis.data
    reading = first.reading
    if any(is_injection(str(name)) for name in analysis.samples.target.names):
        reading = replace(reading, keep_qc=True)  # here such a name is a class
    return _read_like(analysis.samples, reading, first.roles.to_dict(), *analysis.test_files)


def score_second_file(analysis: Analysis, method: Method | None = None) -> SecondFile:
    """Score the recipe, unless another method is given."""
    method = method or analysis.recipe
    test = second_table(analysis)
    result = _validate_on(method, analysis.samples, test, **analysis.settings.cv_options.options)
    other_units = on_units(result.features, analysis.data.units, test.units, len(test.ids))
    result = replace(result, notes=[*(doubt.note for doubt in other_units), *result.notes])
    in_both = np.isin(np.arange(len(test.ids)), result.repeated) | _shares_id(analysis.data, test)
    subject = "panel" if isinstance(method, Panel) else "recipe"
    name = name_of_test_set(analysis)
    design = analysis.design_columns
    if test.order is None and analysis.data.order is not None:
        design = design[:-1]
    shared = test.ids[in_both].tolist(), _shared_groups(analysis.data, test)
    return SecondFile(name, subject, result, *shared, design, test.left_out)


def name_of_test_set(analysis: Analysis) -> str:
    if analysis.held_out is None and analysis.test_files is not None:
        return f"the test file “{analysis.test_files[0].name}”"
    return f"the {len(second_table(analysis).X):,} test rows"


def score_all(analysis: Analysis, with_panel: bool) -> tuple[SecondFile, ...]:
    """Score the recipe and then the panel, or the one of them whose features the test file has."""
    if not analysis.has_test_set:
        return ()
    scored = []
    errors = []
    methods: list[Method] = [analysis.recipe, *([panel_method(analysis)] if with_panel else [])]
    for method in methods:
        try:
            scored.append(score_second_file(analysis, method))
        except DataError as error:
            errors.append(error)
    if not scored:
        raise errors[-1]
    return tuple(each for each in scored if each.result.features)


def _shares_id(first: Dataset, test: Dataset) -> np.ndarray:
    """Row numbers start again in every file, so they do not count."""
    if test.ids.name not in test.roles or {"0", "1"} & set(test.ids):
        return np.zeros(len(test.ids), bool)
    return test.ids.isin(first.ids).to_numpy()


def _shared_groups(first: Dataset, test: Dataset) -> list[str]:
    """A test file with one row for each subject has no groups, but may still have their column."""
    name = first.reading.groups
    if first.groups is None or not isinstance(name, str):  # groups of copies have no names
        return []
    column = test.others.get(name, test.X.get(name, ()))
    own = pd.Series(column if test.groups is None else test.groups).dropna().unique()
    known = set(map(as_text, first.groups.dropna().unique()))
    return [group for group in map(as_text, own) if group in known]


@cache_latest
def _read_like(
    _owner: Samples, first: Reading, roles: dict[str, str], source: Source, labels: Source | None
) -> Dataset:
    """Its layout is its own. The target, the classes, the design and the roles carry over."""
    try:
        table = open_table(source, labels, Reading(target=first.target))
    except DataError:  # the user may have had to say which way round the first file is
        table = open_table(source, labels, Reading(samples_in=first.samples_in))
    targets = first.target if isinstance(first.target, list) else [first.target]
    is_named_alike = all(table.find(name) is not None for name in targets)
    carried = ["task", "classes", "keep_qc", "missing_codes"]
    if first.event_by is not None or first.task == "survival":
        carried += ["follow_up", "event", "event_by"]
    reading = Reading(
        target=first.target if is_named_alike else None,
        groups=False,
        order=False,
        counts=False,  # it is normalised as the first file was
        **{name: getattr(first, name) for name in carried},
    )
    if first.groups is True or table.find(first.groups) is not None:
        parts = {"group_separator": first.group_separator, "group_parts": first.group_parts}
        reading = reading.amended(groups=first.groups, **parts)
    if first.order is True or table.find(first.order) is not None:
        reading = reading.amended(order=first.order)
    try:
        data = build_dataset(table, reading, is_test=True)
    except NothingToGroup:  # here each subject has one row
        data = build_dataset(table, reading := reading.amended(groups=False), is_test=True)
    others = {canonical(name) for name, role in roles.items() if role != "target"}
    taken = set(map(canonical, data.roles.index[data.roles == "target"]))
    if not is_named_alike and taken & others:
        raise DataError(
            f"The test file has no column {listed(targets)}. Add it, or add a labels file."
        )
    known = {
        canonical(n): role for n, role in roles.items() if role in (*FEATURE_ROLES, "covariate")
    }
    differing = {
        name: known[canonical(name)]
        for name, role in data.roles.items()
        if role not in ("target", known.get(canonical(name), role))
    }
    return (
        build_dataset(table, reading.amended(roles=differing), is_test=True) if differing else data
    )
