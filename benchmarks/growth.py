"""Every public function and download, at a usual size and at ten times the rows or the columns.

Words on the command line choose some of them: `python -m benchmarks.growth clinic Lasso`.
"""

import sys
import time
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

import relief_core as core
from benchmarks.measure import heading, row
from relief_core.base import Scorer
from relief_core.export.files import CALCULATOR_FILE, report_files
from relief_core.export.findings import Findings
from relief_core.export.panel_workbook import panel_workbook
from relief_core.project.panel_results import PanelResults
from relief_core.project.project import Project
from relief_core.project.project_file import encode
from relief_core.project.record import Draft
from relief_core.reading.formats.sheet import Source
from relief_core.runtime.progress import listening

Work = tuple[str, Callable[[], Any]]
MOST_SECONDS = 60


def expression(n_rows: int, n_features: int) -> pd.DataFrame:
    """Skewed genes in 30 correlated modules, of which two follow three uneven classes."""
    rng = np.random.default_rng(7)
    y = rng.choice(3, n_rows, p=[0.5, 0.3, 0.2])
    modules = rng.normal(size=(n_rows, 30))
    modules[:, :2] += 1.5 * (y[:, None] == [1, 2])
    logs = modules[:, rng.integers(30, size=n_features)] * rng.random(n_features)
    levels = np.exp(3 + (logs + rng.normal(size=logs.shape)) / 2).round(3)
    return pd.DataFrame(levels).add_prefix("g").assign(label=np.array(list("ABC"))[y])


def clinic(n_rows: int, n_features: int) -> pd.DataFrame:
    """A third of the columns are categories, and 3% of the cells are empty."""
    rng = np.random.default_rng(7)
    values = rng.normal(size=(n_rows, n_features))
    risk = values[:, :8].sum(axis=1) + 2 * values[:, 8] * values[:, 10] + rng.normal(size=n_rows)
    table = pd.DataFrame(values.round(2)).add_prefix("x")
    for name in table.columns[::3]:
        table[name] = pd.cut(table[name], [-9, -0.5, 0.3, 1.2, 9], labels=list("abcd"))
    return table.mask(rng.random(table.shape) < 0.03).assign(
        label=np.where(risk > 1, "ill", "well")
    )


TABLES = {expression: (120, 2000), clinic: (400, 30)}


def functions(content: bytes) -> Iterator[Work]:
    """Each starts from the data set, with nothing remembered."""
    data = core.load_dataset(content)
    recipe = core.Recipe()
    yield "load_dataset", partial(core.load_dataset, content)
    yield "load_new_samples", partial(core.load_new_samples, content, list(data.X)[1:3])
    yield "sample_rows", partial(core.sample_rows, data, len(data.X) // 2)
    for name in core.__all__:
        kind = getattr(core, name)
        if (
            isinstance(kind, type)
            and issubclass(kind, Scorer)
            and kind not in (core.RReliefF, core.Consensus)
        ):
            yield name, partial(kind().fit, data)
    yield "Consensus", partial(core.Consensus([core.ReliefF(), core.AnovaF()]).fit, data)
    yield "RReliefF", partial(core.RReliefF().fit, data.X, np.arange(len(data.X)) % 7 / 2)
    cuts = [core.AboveChance(), core.FalseDiscoveryRate(), core.Knee(), core.LargestGap()]
    cuts += [core.MinWeight(), core.TopN(), core.TopPercent(), core.Plateau(), core.Stable()]
    for cut in cuts:
        yield f"Recipe, {type(cut).__name__}", partial(core.Recipe(cut=cut).fit, data)
    for model in ("knn", "svm", "logistic", "forest"):
        yield f"validate, {model}", partial(core.validate, recipe, data, model=model)
    for function in (core.feature_table, core.stability, core.compare, core.agreement):
        yield function.__name__, partial(function, recipe, data)
    halves = np.arange(len(data.X)) % 2
    grid = {"scorer__n_neighbors": [1, 3, 5, 10, 20, 40]}
    yield "weights_by_part", partial(core.weights_by_part, recipe, data, halves)
    yield (
        "validate_on",
        partial(core.validate_on, recipe, data.X[::2], data.y[::2], data.X[1::2], data.y[1::2]),
    )
    yield "sweep", lambda: core.sweep(recipe, data, grid).table
    yield "contrast", partial(core.contrast, recipe, core.Recipe(core.ReliefF(5)), data)
    yield "explain", partial(core.explain, core.ReliefF(), data, 0)
    yield "suspects", partial(core.suspects, core.ReliefF(), data)
    panel = core.Panel()
    yield "Panel.fit", partial(panel.fit, data)
    yield "Panel.predict", partial(panel.predict, data)
    yield "load_panel", lambda: core.load_panel(panel.to_json())
    linear = core.Panel(size=5, model="logistic").fit(data.X.select_dtypes("number"), data.y)
    yield "Calculator (xlsx)", partial(panel_workbook, linear)
    yield "validate, Panel", partial(core.validate, core.Panel(), data)


def downloads(content: bytes) -> Iterator[Work]:
    """From the click, once the Report page is drawn."""
    project = Project()
    project.open(Draft(Source("table.csv", content)))
    project.read()
    analysis = project.analysis
    findings = Findings(analysis, analysis.stability(), PanelResults.of(analysis))
    assert findings.caveats
    for file in report_files(findings):
        if file.name != CALCULATOR_FILE:  # only some panels have one
            yield file.label, file.content
    yield "Save project", partial(encode, project.snapshot())


def timed(work: Callable[[], Any]) -> str:
    """Seconds, and the longest time without a sign of progress, if that is over two."""
    marks = [time.perf_counter()]

    def note(_done: float) -> None:
        marks.append(time.perf_counter())
        if marks[-1] - marks[0] > MOST_SECONDS:
            raise TimeoutError

    try:
        with listening(note):
            work()
    except TimeoutError:
        return f"over {MOST_SECONDS}"
    marks.append(time.perf_counter())
    silence = float(np.diff(marks).max())
    return f"{marks[-1] - marks[0]:.2f}" + f" ({silence:.0f})" * (silence > 2)


def main(words: list[str]) -> None:
    tables = [make for make in TABLES if make.__name__ in words] or list(TABLES)
    names = set(words) - {make.__name__ for make in tables}
    for make in tables:
        n, p = TABLES[make]
        shapes = (n, p), (10 * n, p), (n, 10 * p)
        files = [make(*shape).to_csv(index=False).encode() for shape in shapes]
        heading(make.__name__, *(f"{rows:,} × {columns:,}" for rows, columns in shapes))
        for part in (functions, downloads):
            if part is downloads and names and "downloads" not in names:
                continue
            for (name, warm_up), *sizes in zip(*map(part, [files[0], *files]), strict=True):
                if not names or names & {name.split(",")[0], name, part.__name__}:
                    warm_up()
                    row(name, *(timed(work) for _, work in sizes))


if __name__ == "__main__":
    warnings.simplefilter("ignore", UserWarning)  # of the gaps in new samples
    main(sys.argv[1:])
