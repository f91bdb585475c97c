"""The report's tables, each with its caption."""

from collections.abc import Iterator
from typing import NamedTuple

import pandas as pd

from relief_core.evidence.subgroups import by_subgroup
from relief_core.evidence.validation import labelled
from relief_core.export.findings import Findings
from relief_core.export.headings import COLUMNS, contrast_headings
from relief_core.project import caveats, sentences
from relief_core.project.analysis import Analysis
from relief_core.project.study_summary import left_out_columns
from relief_core.reading.vocabulary import is_demographic
from relief_core.runtime.wording import listed
from relief_core.selection.chance.moderated import assumes_normal_errors

_MOST_RELATED = 10
_MOST_LISTED = 1000
_MOST_SUBGROUPS = 6


class Table(NamedTuple):
    name: str
    caption: str
    frame: pd.DataFrame


def main_tables(findings: Findings) -> list[Table]:
    return [_flow(findings.analysis), *_related(findings), *_panel(findings), *_scores(findings)]


def further_tables(findings: Findings) -> Iterator[Table]:
    analysis = findings.analysis
    panel = findings.panel
    if panel is not None and findings.has_useful_panel:
        if panel.coefficients is not None:
            terms = panel.coefficients.map("{:.6g}".format).reset_index()
            yield Table("model", f"The panel's model. {sentences.panel_formula(panel)}", terms)
        if (ratios := panel.hazard_ratios) is not None:
            yield Table("hazard ratios", caveats.HAZARD_RATIOS, ratios.reset_index())
        caption = (
            "The panel in the order chosen: the held-out score of that many features, and the "
            "share of the folds whose own panel has each."
        )
        yield Table("order", caption, _plain(analysis, panel.table))
        if (subgroups := _subgroups(findings)) is not None:
            yield Table("subgroups", "The panel's held-out score within subgroups.", subgroups)
    if findings.covariates is not None:
        caption = "The covariates, and the share of the target that each explains."
        yield Table("covariates", caption, findings.covariates.reset_index())
    if len(final := findings.final):
        caption = f"The final list. {_on_p_values(analysis)} {caveats.DISPLACED}"
        if findings.stability is not None:
            caption += (
                f" Frequency is the share of subsamples that select it. {caveats.STABLE_NOISE}"
            )
        if len(final) > _MOST_LISTED:
            caption += f" These are the first {_MOST_LISTED:,}; the workbook has them all."
        yield Table("final list", caption, _plain(analysis, final.head(_MOST_LISTED)))
    if panel is not None:
        measures = labelled(analysis.validation().measures, analysis.samples.target)
        caption = f"The held-out scores of the final list, with {analysis.model}."
        yield Table("list scores", caption, measures.reset_index(names="measure"))
    in_use = findings.settings.query("value != 'None'")
    yield Table("settings", "The settings that have a value, by their names in Python.", in_use)


def _on_p_values(analysis: Analysis) -> str:
    text = "The family-wise p-value and the false discovery rate (FDR) allow for every feature."
    if assumes_normal_errors(analysis.moderated()):
        return text
    return f"{text} Unless it is a pair's, the first comes from permutations and has a floor."


def _flow(analysis: Analysis) -> Table:
    data = analysis.whole
    samples = analysis.whole.left_out
    rows = [("Samples in the file", len(data.X) + sum(samples.values()))]
    rows += [(f"Left out, as they {reason}", count) for reason, count in samples.items()]
    if analysis.is_sampled:
        rows.append(("Left out by a random draw, for speed", len(data.X) - len(analysis.data.X)))
    rows = [*(rows if rows[1:] else []), ("Samples analysed", len(analysis.data.X))]
    for reason, names in left_out_columns(data).items():
        subject = "Columns left out, as each" if names[1:] else "Column left out, as it"
        rows.append((f"{subject} {reason}: {listed(names)}", len(names)))
    missing = analysis.samples.bounds.missing
    rows += [
        ("Features analysed", data.X.shape[1]),
        ("Features with a missing value", (missing > 0).sum()),
    ]
    if (filtered := analysis.recipe.prepare(analysis.samples).steps.filtered) is not None:
        rows.append(("Features not tested, for their low counts or variance", filtered.sum()))
    frame = pd.DataFrame([(what, f"{count:,}") for what, count in rows], columns=["what", "number"])
    return Table("flow", "What was analysed, and what was left out.", frame)


def _related(findings: Findings) -> Iterator[Table]:
    analysis = findings.analysis
    table = findings.features
    if len(related := table[table["passes"].notna()]):
        shown = ["weight", "direction", "log2_fold_change", "passes", "p_family", "p_fdr", "fate"]
        caption = "The related features, by weight."
        if len(related) > _MOST_RELATED:
            caption = (
                f"The first {_MOST_RELATED} of the {len(related):,} related features, by weight."
            )
        caption = " ".join(
            [
                caption,
                _on_p_values(analysis),
                *caveats.on_negative_weights(analysis),
                *caveats.on_the_fold_changes(analysis),
            ]
        )
        frame = related.head(_MOST_RELATED).filter(shown).rename(columns=contrast_headings(related))
        yield Table("related", caption, _plain(analysis, frame))
    if len(pairs := analysis.interactions()):
        caption = (
            "Pairs that act together. Each adds this share of the variance that its two leave."
        )
        yield Table("pairs", caption, pairs.drop(columns="p"))


def _panel(findings: Findings) -> Iterator[Table]:
    analysis = findings.analysis
    panel = findings.panel
    if panel is None or not findings.has_useful_panel:
        return
    caption = " ".join(["The panel's features, each by itself.", *caveats.on_the_effects(analysis)])
    effects = panel.effects_to_read
    if "of class" in effects and effects["of class"].nunique() == 1:
        caption += f" The effects are for the class “{effects['of class'].dropna().iloc[0]}”."
        effects = effects.drop(columns="of class")
    yield Table("panel", caption, _plain(analysis, effects))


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
            measures["test file"] = labelled(test.result.measures, target)
    caption = f"The {'panel' if panel else 'final list'}'s scores, with 95% intervals."
    if panel is not None and (diagnostics := panel.diagnostics) is not None:
        measures["cross-validation"] = pd.concat([measures["cross-validation"], diagnostics.rates])
        caption += f" The positive class is “{panel.panel.positive_}”. {caveats.PREVALENCE}"
    columns = {on: _with_intervals(table) for on, table in measures.items()}
    yield Table("scores", caption, pd.concat(columns, axis=1).reset_index(names="measure"))


def _with_intervals(measures: pd.DataFrame) -> pd.Series:
    return measures.dropna(subset="score").apply(
        lambda row: (
            f"{row.score:.3f}"
            + (f" ({row.low:.3f} to {row.high:.3f})" if pd.notna(row.low) else "")
        ),
        axis=1,
    )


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
    return own.set_axis(labels).dropna(axis=1, how="all").reset_index(names="feature")
