"""A short Python script that reproduces the lists and the scores."""

from collections.abc import Sequence
from typing import Any

from relief_core.base import Configured
from relief_core.evidence.comparison import Comparison
from relief_core.evidence.cross_validator import CVOptions
from relief_core.project.analysis import Analysis
from relief_core.project.catalog import changed_parameters
from relief_core.project.panel_results import can_have_panel
from relief_core.project.settings import Settings
from relief_core.project.test_file_scores import SecondFile, second_table
from relief_core.samples.resampling import Folds

_HEADER = r'''r"""This script reproduces a Relief Lab analysis.

It needs the Python in which Relief Lab is installed. In Relief Lab's folder, that is
.venv/bin/python, or .venv\Scripts\python on Windows.
"""

{os}import sys

try:
    from relief_core import {names}
except ModuleNotFoundError as error:
    sys.exit(f"{{error}}. {{__doc__}}")

if hasattr(sys.stdout, "reconfigure"):  # in a notebook it has not, and needs none
    sys.stdout.reconfigure(encoding="utf-8")  # a Windows code page lacks most characters
'''


def script(
    analysis: Analysis, tests: Sequence[SecondFile] = (), compared: Comparison | None = None
) -> str:
    """Users' text appears only as the `repr` of a string, so it cannot become code."""
    settings = analysis.settings
    names = set[str]()
    files = dict[str, str]()
    origin = settings.origin
    cv_options = _changed(settings.cv_options)

    def loading(kind: str, file: str, labels: str | None, options: dict[str, Any]) -> str:
        paths = [f"{role}files[{len(files) + n}]" for n, role in enumerate(["", "labels="])]
        files[f"{kind}table"] = file
        if labels is not None:
            files[f"{kind}labels"] = labels
        return _call("load_dataset", paths[: 1 + (labels is not None)], options, names)

    if origin.is_example:
        data = _call("load_example", [repr(origin.file)], analysis.data.reading.choices, names)
    else:
        data = loading("", origin.file, origin.labels, analysis.data.reading.choices)
    lines = [f"# Assumed, not answered: {note.text!r}" for note in analysis.data.questions]
    lines.append(f"data = {data}")
    if analysis.held_out is not None:
        names.add("split_rows")
        lines.append(f"data, test = split_rows(data, {settings.holdout!r})")
    elif (tests or compared) and analysis.test_files is not None:
        file, labels = analysis.test_files
        options = second_table(analysis).reading.choices | {"is_test": True}
        lines.append(f"test = {loading('test ', file.name, labels and labels.name, options)}")
    if analysis.is_sampled:
        names.add("sample_rows")
        lines.append(f"data = sample_rows(data, {settings.most_rows})  # None takes all")
    lines += [
        f"recipe = {_call('Recipe', [], changed_parameters(settings.recipe), names)}",
        f"cv_options = {source(cv_options, names)}",
        "",
        "features = list(data.X.columns[recipe.fit(data).selection_.kept])  # the best first",
        'print(len(features), "features:", features)',
    ]
    if analysis.can_be_validated:
        names.add("validate")
        lines += [
            "result = validate(recipe, data, **cv_options)",
            'print(f"{result.scoring}: {result.score:.6f}")',
        ]
    if can_have_panel(analysis):
        lines += [
            "",
            f"panel = {_call('Panel', ['recipe'], changed_parameters(settings.panel), names)}",
            'print("panel:", panel.fit(data).features_)',
            'print(f"panel, cross-validated: {validate(panel, data, **cv_options).score:.6f}")',
        ]
    for each in tests:
        names.add("validate_on")
        score = f"validate_on({each.subject}, data, test, **cv_options).score"
        lines.append(f'print("{each.subject}, on the test set:", {score})')
    if compared is not None:
        lines += ["", f"found = {_comparing(compared, names)}", "print(found.scores.to_string())"]
    header = _HEADER.format(os="import os\n" if files else "", names=", ".join(sorted(names)))
    return "\n".join([header, *_finding(files), *lines]) + "\n"


def _comparing(compared: Comparison, names: set[str]) -> str:
    options = {
        "rivals": {name: own.used_scorer for name, own in list(compared.recipes.items())[1:]},
        "models": {name: own.model.name for name, own in compared.validators.items()},
        "count": compared.count,
        "consensus": False,
    }
    test = [] if compared.validator.test is None else ["test=test"]
    return _call("compare", ["recipe", "data", *test, "**cv_options"], options, names)


def _finding(files: dict[str, str]) -> list[str]:
    if not files:
        return []
    return [
        "# Run it beside these files, or give their paths in this order.",
        f"needed = {files!r}",
        "files = sys.argv[1:] or list(needed.values())",
        "if len(files) != len(needed) or not all(map(os.path.isfile, files)):",
        '    sys.exit(f"This analysis needs these files, in this order: {needed}")',
        "",
    ]


def _changed(cv_options: CVOptions) -> dict[str, Any]:
    defaults = Settings().cv_options.options
    return {name: value for name, value in cv_options.options.items() if value != defaults[name]}


def _call(name: str, first: list[str], options: dict[str, Any], names: set[str]) -> str:
    names.add(name)
    arguments = [*first, *(f"{key}={source(value, names)}" for key, value in options.items())]
    if len(arguments) < 2:
        return f"{name}({''.join(arguments)})"
    return f"{name}(\n" + "".join(f"    {argument},\n" for argument in arguments) + ")"


def source(value: Any, names: set[str]) -> str:
    """Python for a setting. The classes that it needs are added to `names`."""
    if type(value) is dict:
        return "{" + ", ".join(f"{k!r}: {source(v, names)}" for k, v in value.items()) + "}"
    if type(value) in (list, tuple):
        return f"[{', '.join(source(each, names) for each in value)}]"
    if isinstance(value, Configured | Folds):
        names.add(type(value).__name__)
    if not isinstance(value, Configured):
        return repr(value.tolist() if hasattr(value, "tolist") else value)
    arguments = (f"{key}={source(each, names)}" for key, each in changed_parameters(value).items())
    return f"{type(value).__name__}({', '.join(arguments)})"
