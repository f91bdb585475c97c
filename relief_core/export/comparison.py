"""A comparison of selectors and models as a thesis needs it: a table, in several formats."""

import re

import pandas as pd

from relief_core.evidence.comparison import ALL_FEATURES, Comparison
from relief_core.evidence.validation import labelled
from relief_core.prediction.models.svm import N_TUNING_FOLDS, SVM
from relief_core.project.analysis import Analysis
from relief_core.project.test_file_scores import name_of_test_set
from relief_core.runtime.wording import counted, listed

BEST = "★"
CLOSE = "•"
_IN_LATEX = {
    BEST: r"$\star$",
    CLOSE: r"$\bullet$",
    "–": "--",
    "²": r"$^2$",
    "μ": r"$\mu$",
    "“": "``",
    "”": "''",
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
} | {each: f"\\{each}" for each in "&%$#_{}"}


def results_table(comparison: Comparison) -> pd.DataFrame:
    """Selectors down and models across, as text. A cell that is still to come is blank."""
    methods = pd.Index([*comparison.recipes, ALL_FEATURES], name="Selector")
    table = pd.DataFrame("", methods, ["Features", *comparison.validators])
    for (method, model), cell in comparison.scores.iterrows() if comparison.cells else ():
        mark = f" {BEST}" if cell["best"] else f" {CLOSE}" if cell["within_noise"] else ""
        interval = f" ({cell['low']:.3f} to {cell['high']:.3f})" if pd.notna(cell["low"]) else ""
        text = f"{cell['score']:.3f}{interval}{mark}" if pd.notna(cell["score"]) else "no score"
        table.loc[method, ["Features", model]] = [f"{cell['n_features']:,}", text]
    return table.reset_index()


def caption(comparison: Comparison, analysis: Analysis) -> str:
    validator = comparison.validator
    on = f"{counted(len(validator.folds), 'held-out fold')} of {validator.samples.n_rows:,} samples"
    if analysis.has_test_set:
        on = f"{name_of_test_set(analysis)}"
        on += f" ({validator.held_out.n_rows:,} samples)" if analysis.held_out is None else ""
    said = (
        f"{validator.measure.label} of each selector and model on {on}, with 95% intervals. "
        f"{BEST} marks the highest, and {CLOSE} those that a paired test finds no worse."
    )
    if barred := analysis.recipe.exclude:
        said += f" No selector could pick {listed(barred, 20)}, which “{ALL_FEATURES}” still holds."
    return said


def method(comparison: Comparison) -> str:
    """Say how the table was made."""
    count = "its own number of features, at the plateau of an inner cross-validation with KNN"
    if comparison.count is not None:
        count = f"its best {counted(comparison.count, 'feature')}"
    said = [f"Each selector kept {count}, without pruning, from the training samples alone."]
    for svm in (each.model.name for each in comparison.validators.values()):
        if isinstance(svm, SVM):
            tuned = f"tuned on {N_TUNING_FOLDS} folds of the training samples"
            C, gamma = (tuned if value is None else f"{value:g}" for value in (svm.C, svm.gamma))
            both = (
                f"C and gamma were {C}" if gamma == C else f"C was {C}, and its gamma was {gamma}"
            )
            said.append(f"The SVM had a Gaussian kernel; its {both}.")
    for validator in comparison.validators.values():
        if validator.model.name == "knn":
            training = validator.samples.target.take(validator.folds[0][0])
            said.append(f"KNN was {validator.model.label(training)}.")
    return " ".join(said)


def latex(comparison: Comparison, analysis: Analysis) -> str:
    """It needs no package."""
    table = results_table(comparison)
    head, *rows = (
        "    " + " & ".join(map(_escaped, row)) + r" \\"
        for row in [table.columns, *table.to_numpy()]
    )
    lines = [
        r"\begin{table}",
        r"  \centering\footnotesize",
        rf"  \caption{{{_escaped(caption(comparison, analysis))}}}",
        rf"  \begin{{tabular}}{{lr{'l' * len(comparison.validators)}}}",
        *(r"    \hline", head, r"    \hline", *rows, r"    \hline"),
        r"  \end{tabular}",
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"


def _escaped(text: str) -> str:
    return re.sub(".", lambda found: _IN_LATEX.get(found[0], found[0]), text)


def sheets(comparison: Comparison, analysis: Analysis) -> dict[str, pd.DataFrame]:
    """The curves are those of the first model."""
    target = comparison.validator.samples.target
    cells = {place: comparison.cells[place] for place in comparison.places}
    measures = {place: labelled(cell.measures, target) for place, cell in cells.items()}
    lists = {name: pd.Series(names) for name, names in comparison.selected.items()}
    notes = pd.DataFrame({"Selector": [None, caption(comparison, analysis), method(comparison)]})
    found = {
        "Comparison": pd.concat([results_table(comparison), notes]),
        "Compared measures": pd.concat(
            measures, names=["method", "model", "measure"]
        ).reset_index(),
        "Compared curves": comparison.results_of(),
        "Compared selectors": comparison.selectors.reset_index(),
        "Compared lists": pd.DataFrame(lists),
    }
    if not target.is_quantity:
        by_class = {place: cell.held_out.by_class for place, cell in cells.items()}
        levels = ["method", "model", "class"]
        found["Compared classes"] = pd.concat(by_class, names=levels).reset_index()
    return found
