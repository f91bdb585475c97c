"""The study as it was understood, in a few lines for the user to confirm."""

from collections import defaultdict

from relief_core.project import sentences
from relief_core.project.analysis import Analysis
from relief_core.reading.dataset import Dataset
from relief_core.runtime.wording import counted, listed

_NAMES_SHOWN = 3


def study_summary(analysis: Analysis) -> dict[str, str]:
    data = analysis.whole
    set_aside = [
        f"{listed(names, _NAMES_SHOWN)}: {'each' if names[1:] else 'it'} {reason}."
        for reason, names in left_out_columns(data).items()
    ]
    left_out = [
        f"Left out {counted(count, 'sample')}, as they {reason}."
        for reason, count in data.left_out.items()
    ]
    return {
        "Samples": _samples(data),
        "Target": " ".join([sentences.target(analysis), *left_out]),
        "Groups": _groups(data),
        "Covariates": " ".join(sentences.on_design(analysis))
        or "None: no feature is adjusted for a column such as batch or age.",
        "Set aside": " ".join(set_aside) or "Nothing: every column is used.",
    }


def left_out_columns(data: Dataset) -> dict[str, list[str]]:
    """By the reason, which completes “it …”: the columns that are not used as features."""
    by_reason = defaultdict(list)
    for name, reason in data.set_aside.items():
        by_reason[reason].append(name)
    for name, role in data.reading.roles.items():
        if role == "ignored" and name not in data.set_aside:
            by_reason["was excluded by choice"].append(name)
    return dict(by_reason)


def _samples(data: Dataset) -> str:
    line = "column" if data.reading.samples_in == "columns" else "row"
    sheet = f" of “{data.reading.sheet}”" if data.reading.sheet else ""
    first = str(data.ids.iloc[0])
    ids = "" if first.startswith(line) or first.isdigit() else f", such as {listed(data.ids[:1])}"
    return (
        f"Each {line}{sheet} is a sample{ids}. There are {len(data.X):,}, with "
        f"{counted(data.X.shape[1], 'feature')}: {listed(data.X.columns, _NAMES_SHOWN)}."
    )


def _groups(data: Dataset) -> str:
    if data.groups is None and data.order is not None:
        return f"None. The samples are one series along “{data.order.name}”."
    if data.groups is None:
        return "None: every sample counts as independent."
    n_groups = data.groups.nunique() + data.groups.isna().sum()
    name = data.groups.name
    source = f"by “{name}”" if name in data.roles else f"of {name}"
    return f"{counted(n_groups, 'group')} {source}. The samples of a group stay together."
