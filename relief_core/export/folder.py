"""A report's files in a folder, from Python and from the command line."""

import warnings
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from relief_core.evidence.cross_validator import Method, read
from relief_core.export.files import CALCULATOR_FILE, PANEL_FILE, File, report_files
from relief_core.export.findings import Findings
from relief_core.prediction.panel import Panel
from relief_core.project.analysis import Analysis
from relief_core.project.loader import Loader
from relief_core.project.panel_results import PanelResults, can_have_panel
from relief_core.project.record import Draft
from relief_core.project.settings import FIRST_ROWS, Settings
from relief_core.reading.dataset import Dataset, opened
from relief_core.reading.examples import EXAMPLES
from relief_core.reading.formats.sheet import Source
from relief_core.runtime.errors import DataError
from relief_core.selection.recipe import Recipe


def report(
    data: Dataset,
    folder: str | Path,
    recipe: Method | None = None,
    *,
    most_rows: int | None = FIRST_ROWS,
) -> Path:
    """Write the files of the dashboard's Report page, and return the path of the report itself.

    Parameters
    ----------
    data : Dataset
        As it was loaded, since the report and its script describe the file.
    folder : path
        It is made if need be, and files of the same names in it are overwritten.
    recipe : Recipe or Panel, default=None
        None is `Recipe()`. A panel brings its recipe, and a recipe gets the default panel.
    most_rows : int or None, default=3000
        A tall table is sampled, as by `sample_rows`. None takes all rows.

    Examples
    --------
    >>> report(load_example("wine"), "results", Panel(size=1)).name
    'report.html'
    """
    if not isinstance(data, Dataset) or data.loaded_from is None:
        raise DataError("A report describes a file, so pass what load_dataset returns.")
    read(recipe := recipe or Recipe(), data, None, None)
    panel = recipe if isinstance(recipe, Panel) else Panel(recipe)
    settings = Settings(panel.used_recipe, panel=replace(panel, recipe=None), most_rows=most_rows)
    analysis = _read_again(data, settings)
    results = PanelResults.of(analysis) if can_have_panel(analysis) else None
    findings = Findings(analysis, analysis.stability(), results)
    folder = Path(folder).expanduser()
    for remark in write_files(findings, folder, data.loaded_from[:2]):
        warnings.warn(remark, stacklevel=2)
    return folder / "report.html"


def _read_again(data: Dataset, settings: Settings) -> Analysis:
    """The report tries each answer to a question, which takes the file and not only its values."""
    assert data.loaded_from is not None
    file, labels, reading = data.loaded_from
    is_example = isinstance(file, Source) and file.name in EXAMPLES
    draft = Draft(opened(file), labels and opened(labels), reading, is_example)
    analysis = Loader().analysis(draft, settings)
    for part in ("X", "y", "groups", "covariates", "order"):
        own, in_file = getattr(data, part), getattr(analysis.whole, part)
        if own is not in_file and (in_file is None or not in_file.equals(own)):
            raise DataError(
                f"The data's {part} is no longer what “{draft.source.name}” holds. A report "
                "describes a file, so save any changes to one, and load that."
            )
    return analysis


def write_files(
    findings: Findings,
    folder: Path,
    inputs: Iterable[Any],
    content: Callable[[File], bytes] = lambda file: file.content(),
) -> list[str]:
    """Return a remark on each file in the folder that could be mistaken for this report's."""
    folder.mkdir(parents=True, exist_ok=True)
    files = {folder / file.name: file for file in report_files(findings)}
    spare_inputs(files, inputs)
    for path, file in files.items():
        path.write_bytes(content(file))
    return [
        f"“{path}” is from an earlier run, and does not belong to this report."
        for path in (folder / PANEL_FILE, folder / CALCULATOR_FILE)
        if path.exists() and path not in files
    ]


def spare_inputs(outputs: Iterable[Path], inputs: Iterable[Any]) -> None:
    paths = [Path(each).expanduser() for each in inputs if isinstance(each, str | Path)]
    for path in outputs:
        if path.exists() and any(map(path.samefile, paths)):
            raise DataError(f"“{path}” is an input, and would be overwritten. Write elsewhere.")
