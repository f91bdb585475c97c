"""The report's tables, each with its caption."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from relief_core.evidence.confounding import covariate_table
from relief_core.evidence.feature_table import FOLD_CHANGE, KEPT
from relief_core.evidence.subgroups import by_subgroup
from relief_core.evidence.validation import labelled
from relief_core.export.findings import Findings
from relief_core.export.headings import COLUMNS, contrast_headings, heading_of
from relief_core.export.methods_text import MOST_COLUMNS_NAMED
from relief_core.export.tables import narrow_parts
from relief_core.project import caveats, sentences
from relief_core.project.analysis import Analysis
from relief_core.project.study_summary import left_out_columns
from relief_core.reading.vocabulary import is_demographic
from relief_core.runtime.wording import listed, rounded
from relief_core.selection.chance.moderated import assumes_normal_errors

_MOST_RELATED = 10
_MOST_SUBGROUPS = 6
_CLASSES_IN_SUMMARY = 8
# What a printed page holds.
_MOST_ROWS = 30
_MOST_COLUMNS = 7
_P_VALUES = {"p_family": "Adjusted p", "p_fdr": "FDR"}
_SMALLEST_P = 0.001


class Table(NamedTuple):
    name: str
    caption: str
    frame: pd.DataFrame
    has_own_headings: bool = True  # and not the user's names, which are printed as they are

    @property
    def parts(self) -> Iterator[pd.DataFrame]:
        """Its headings and cells as they are printed, in parts that are no wider than a page."""
        texts = self.frame.astype(object).map(_cell)
        first, *others = map(str, texts.columns)
        texts.columns = [
            heading_of(first),
            *(map(heading_of, others) if self.has_own_headings else others),
        ]
        is_used = (texts != "").any().to_numpy()
        return narrow_parts(texts.loc[:, is_used], _MOST_COLUMNS)


def _cell(value: Any) -> str:
    if pd.isna(value):
        return ""
    return rounded(value) if isinstance(value, float) else str(value)


def flow(analysis: Analysis) -> Table:
    data = analysis.whole
    rows = [
        ("Samples in the file", len((analysis.unsplit or data).X) + sum(data.left_out.values()))
    ]
    rows += [(f"Left out, as they {reason}", count) for reason, count in data.left_out.items()]
    if analysis.held_out is not None:
        rows.append(("Set aside for testing", len(analysis.held_out.X)))
    if analysis.is_sampled:
        rows.append(("Left out by a random draw, for speed", len(data.X) - len(analysis.data.X)))
    rows = [*(rows if rows[1:] else []), ("Samples analysed", len(analysis.data.X))]
    target = analysis.samples.target
    if _CLASSES_IN_SUMMARY < len(target.names) < _MOST_ROWS:
        sizes = zip(target.labels, target.matrix.sum(axis=0).astype(int), strict=True)
        rows += [(f"In the class “{label}”", size) for label, size in sizes]
    for reason, names in left_out_columns(data).items():
        subject = "Columns left out, as each" if names[1:] else "Column left out, as it"
        which = f": {listed(names)}" if len(names) <= MOST_COLUMNS_NAMED else ""
        rows.append((f"{subject} {reason}{which}", len(names)))
    missing = analysis.samples.bounds.missing
    rows += [
        ("Features analysed", data.X.shape[1]),
        ("Features with a missing value", (missing > 0).sum()),
    ]
    if (filtered := analysis.recipe.prepare(analysis.samples).steps.filtered) is not None:
        rows.append(("Features not tested, for their low counts or variance", filtered.sum()))
    frame = pd.DataFrame([(what, f"{count:,}") for what, count in rows], columns=["what", "number"])
    return Table("flow", "What was analysed, and what was left out.", frame)


def of_features(findings: Findings) -> Iterator[Table]:
    analysis = findings.analysis
    if names := analysis.related_features():
        related = findings.features.loc[names[:_MOST_RELATED]]
        which = (
            f"The {len(related)} clearest of the {len(names):,}" if names[_MOST_RELATED:] else "The"
        )
        caption = " ".join(
            [
                f"{which} related features, with the strongest evidence first.",
                _on_p_values(analysis),
                *caveats.on_negative_weights(analysis),
                *caveats.on_the_fold_changes(analysis),
            ]
        )
        change = FOLD_CHANGE if FOLD_CHANGE in related else "direction"
        frame = related[["weight", change, *_P_VALUES]].rename(columns=contrast_headings(related))
        frame["in the final list"] = np.where(related["fate"] == KEPT, "yes", "no")
        yield Table("related", caption, _plain(analysis, frame))
    if len(pairs := analysis.interactions()):
        caption = (
            "Pairs that act together. “Adds” is the share of the target's variance that a pair "
            "explains, of what its two features leave unexplained one by one."
        )
        yield Table("pairs", caption, _with_p_values(pairs.drop(columns="p").head(_MOST_RELATED)))


def of_prediction(findings: Findings) -> Iterator[Table]:
    yield from _scores(findings)
    analysis = findings.analysis
    panel = findings.panel
    if panel is None or not findings.has_useful_panel:
        return
    target = analysis.samples.target
    said = ["The panel's features, each by itself."]
    effects = panel.effects_to_read
    if "of class" in effects and effects["of class"].nunique() == 1:
        said.append(f"The effects are for the class “{effects.pop('of class').dropna().iloc[0]}”.")
    if "term" in effects:
        terms = effects.pop("term").dropna()
        compared = {name: term.removeprefix(name).lstrip(",: ") for name, term in terms.items()}
        effects.insert(0, "compared", pd.Series(compared))
    effects = _plain(analysis, effects)
    caption = " ".join([*said, *caveats.on_the_effects(analysis)])
    if len(target.names) <= 2 or "shown as" not in effects:
        yield Table("panel", caption, effects)
        return
    by_class = {
        f"in {name}": label for name, label in zip(target.names, target.labels, strict=True)
    }
    typical = effects[list(by_class)].rename(columns=by_class)
    typical.index = (effects["feature"] + ", " + effects.pop("shown as").fillna("")).rename(
        "feature"
    )
    yield Table("panel", caption, effects.drop(columns=list(by_class)))
    caption = "The panel's features, by class."
    yield Table(
        "typical", caption, _upright(typical.rename_axis(columns="class")), has_own_headings=False
    )


def further(findings: Findings) -> Iterator[Table]:
    analysis = findings.analysis
    panel = findings.panel
    if len(final := findings.final):
        caption = "The final list, by weight."
        if len(final) > _MOST_ROWS:
            caption = (
                f"The first {_MOST_ROWS} of the final list. The workbook has all {len(final):,}."
            )
        if findings.stability is not None:
            caption += (
                f" “Frequency” is the share of subsamples whose list has it. {caveats.STABLE_NOISE}"
            )
        shown = final.head(_MOST_ROWS).filter(["weight", "direction", *_P_VALUES, "frequency"])
        yield Table("final list", caption, _plain(analysis, shown))
    if analysis.samples.covariates is not None:
        caption = "The covariates, and the share of the target that each explains."
        yield Table("covariates", caption, covariate_table(analysis.samples).reset_index())
    if panel is None:
        return
    measures = labelled(analysis.validation().measures, analysis.samples.target)
    caption = f"The held-out scores of the final list, with {analysis.model}, and 95% intervals."
    yield Table("list scores", caption, _with_intervals({"cross-validation": measures}))
    if not findings.has_useful_panel:
        return
    caption = (
        "The panel in the order chosen. “Score” is that of a panel of this size, and “Chosen” the "
        "share of the folds whose own panel has the feature."
    )
    yield Table("order", caption, _plain(analysis, panel.table[["score", "chosen"]]))
    if panel.coefficients is not None:
        terms = _upright(panel.coefficients.map("{:.6g}".format).rename_axis(columns="output"))
        yield Table(
            "model",
            f"The panel's model. {sentences.panel_formula(panel)}",
            terms,
            has_own_headings=False,
        )
    if (ratios := panel.hazard_ratios) is not None:
        yield Table("hazard ratios", caveats.HAZARD_RATIOS, ratios.reset_index())
    if (subgroups := _subgroups(findings)) is not None:
        yield Table("subgroups", "The panel's held-out score within subgroups.", subgroups)


def _upright(table: pd.DataFrame) -> pd.DataFrame:
    """Turn a table that is too wide for a page, if that makes it narrower."""
    if table.shape[1] >= max(_MOST_COLUMNS, len(table) + 1):
        table = table.T
    return table.reset_index(allow_duplicates=True)


def _on_p_values(analysis: Analysis) -> str:
    text = "The adjusted p-value and the false discovery rate (FDR) allow for all features tested."
    if assumes_normal_errors(analysis.moderated()):
        return text
    return f"{text} Where p comes from shuffles, their number limits how small it can be."


def _with_p_values(table: pd.DataFrame) -> pd.DataFrame:
    texts = {
        name: table[name].map(_cell).mask(table[name] < _SMALLEST_P, f"< {_SMALLEST_P}")
        for name in _P_VALUES
        if name in table
    }
    return table.assign(**texts).rename(columns=_P_VALUES)


def _scores(findings: Findings) -> Iterator[Table]:
    analysis = findings.analysis
    panel = findings.panel
    if not analysis.can_be_validated:
        return
    target = analysis.samples.target
    result = panel.validation if panel else analysis.validation()
    measures = {"cross-validation": labelled(result.measures, target)}
    for test in findings.tests:
        if test.subject == ("panel" if panel else "recipe"):
            measures["test set"] = labelled(test.result.measures, target)
    caption = f"The {'panel' if panel else 'final list'}'s scores, with 95% intervals."
    if panel is not None and (diagnostics := panel.diagnostics) is not None:
        measures["cross-validation"] = pd.concat([measures["cross-validation"], diagnostics.rates])
        caption += f" The positive class is “{panel.panel.positive_}”. {caveats.PREVALENCE}"
    yield Table("scores", caption, _with_intervals(measures))


def _with_intervals(measures: dict[str, pd.DataFrame]) -> pd.DataFrame:
    """A row for each measure, and a column for each set of samples."""

    def cell(row: pd.Series) -> str:
        interval = f" ({row.low:.3f} to {row.high:.3f})" if pd.notna(row.low) else ""
        return f"{row.score:.3f}{interval}"

    texts = {on: table.dropna(subset="score").apply(cell, axis=1) for on, table in measures.items()}
    return pd.concat(texts, axis=1).reset_index(names="measure")


def _subgroups(findings: Findings) -> pd.DataFrame | None:
    """Of sex, and of the covariates that are categories, such as the site."""
    assert findings.panel is not None
    data = findings.analysis.data
    columns = {n: t[n] for t in (data.others, data.X) for n in filter(is_demographic, t.columns)}
    columns |= {} if data.covariates is None else dict(data.covariates.items())
    tables = [
        by_subgroup(findings.panel.validation, column)
        for column in columns.values()
        if 1 < column.nunique() <= _MOST_SUBGROUPS
    ]
    return pd.concat(tables) if tables else None


def _plain(analysis: Analysis, table: pd.DataFrame) -> pd.DataFrame:
    """On paper a feature has its description and unit in its name, and no other annotation."""
    known = analysis.data.annotations
    units = analysis.data.units
    about = [] if known is None else [*known, *(f"{name} (file)" for name in known)]
    labels = [
        f"{label}, {units[name]}" if name in units else label
        for name, label in zip(table.index, analysis.labels(table.index), strict=True)
    ]
    own = table.drop(columns=[name for name in about if name not in COLUMNS], errors="ignore")
    return _with_p_values(own).set_axis(labels).reset_index(names="feature")
