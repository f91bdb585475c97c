"""The results that a report holds, computed once, and the tables made from them."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd
from msgspec import structs

from relief_core.evidence.comparison import Comparison
from relief_core.evidence.effects import effect_table
from relief_core.evidence.feature_table import AMONG_OTHERS, DISPLACED, IN_A_PAIR, KEPT
from relief_core.evidence.stability import Stability
from relief_core.evidence.validation import labelled
from relief_core.export.comparison import sheets as comparison_sheets
from relief_core.export.matlab import mat_bytes
from relief_core.export.methods_text import methods_paragraphs
from relief_core.export.references import Bibliography
from relief_core.export.script import source
from relief_core.export.tables import EXCEL_ROWS, xlsx_bytes
from relief_core.project import caveats, questions, sentences
from relief_core.project.analysis import Analysis
from relief_core.project.calls import held_out_calls
from relief_core.project.panel_results import PanelResults, positive_of
from relief_core.project.test_file_scores import SecondFile, second_table
from relief_core.reading.notes import Note
from relief_core.runtime.wording import counted, listed, mid_sentence

MOST_DESCRIBED = 1000  # features in the table of effects
_RELATED = (
    "A feature counts as related if it passes a test against chance that allows for the number of "
    "features."
)
_PANEL = (
    "A panel is a few features with a model that predicts from them. Its score is from held-out "
    "samples, which had no part in choosing or fitting it."
)


@dataclass(frozen=True)
class Findings:
    """The parts that take long are given, so that a report can be made without them."""

    analysis: Analysis
    stability: Stability | None = None
    panel: PanelResults | None = None
    tests: tuple[SecondFile, ...] = ()  # of the recipe, and then of the panel
    n_bars: int = 15  # in the chart of the best features
    comparison: Comparison | None = None
    bibliography: Bibliography = field(default_factory=Bibliography)  # `methods` fills it

    @cached_property
    def open_question(self) -> questions.Weighed | None:
        return questions.next_question(self.analysis)

    @cached_property
    def decisions(self) -> list[str]:
        """What the user said about the design, each with the other outcome."""
        answered = self.analysis.data.notes_of("decision")
        return [sentences.decision(questions.weigh(self.analysis, note)) for note in answered]

    @property
    def open_questions(self) -> list[Note]:
        """Those about the file, and the next one about the design that matters."""
        about_design = [self.open_question.question] if self.open_question else []
        return [*self.analysis.data.notes_of("question"), *about_design]

    @property
    def summary(self) -> list[str]:
        """The target, the related features and the scores, or else the outcome of each answer."""
        study, *found = self._headlines
        if (weighed := self.open_question) is None:
            return [study, *found]
        rest = f"The rest is written {sentences.assumption(weighed.question)}."
        return [study, *sentences.both_outcomes(weighed), rest]

    @cached_property
    def _headlines(self) -> list[str]:
        analysis = self.analysis
        outcome = sentences.target(analysis)
        related = sentences.related(analysis)
        score = sentences.panel_score(self.panel) if self.panel else sentences.list_score(analysis)
        size = counted(len(analysis.whole.X), "sample")
        tests = map(sentences.test_file_score, self.tests[-1:])
        return [f"In {size}, {mid_sentence(outcome)}", related, score, *tests]

    @property
    def on_the_list(self) -> list[str]:
        analysis = self.analysis
        said = [_RELATED] if analysis.related_features() else [_RELATED, "No feature passes."]
        if count := analysis.features()["passes"].isin([AMONG_OTHERS, IN_A_PAIR]).sum():
            verb = "shows" if count == 1 else "show"
            said.append(f"Of those, {count:,} {verb} only together with other features.")
        if len(analysis.interactions()):
            said.append(sentences.pairs(analysis))
        if len(self.final):
            said.append(sentences.funnel(analysis))
        if not analysis.has_other_list and (analysis.features()["fate"] == DISPLACED).any():
            said.append("The rest of the cut is redundant: each closely follows one of the list.")
        return said

    @property
    def on_prediction(self) -> list[str]:
        panel = self.panel
        _, _, *scores = self._headlines
        if panel is None:
            return scores
        if not self.has_useful_panel:
            return [_PANEL, *scores, *sentences.panel_comparisons(panel)]
        features = listed(self.analysis.labels(panel.panel.features_), sentences.MOST_NAMED)
        said = [_PANEL, f"This one uses {panel.model}, on {features}.", *scores]
        if diagnostics := panel.diagnostics:
            rates = diagnostics.rates["score"]
            said.append(
                f"On held-out samples it finds “{panel.panel.positive_}” with a sensitivity of "
                f"{rates['Sensitivity']:.2f} and a specificity of {rates['Specificity']:.2f}."
            )
        return [*said, *sentences.panel_comparisons(panel)]

    @property
    def details(self) -> list[str]:
        """The findings beyond the summary."""
        return [
            each for each in (*self.on_the_list, *self.on_prediction) if each not in self.summary
        ]

    @property
    def has_useful_panel(self) -> bool:
        return self.panel is not None and self.panel.validation.beats_baseline

    @property
    def caveats(self) -> list[str]:
        return list(dict.fromkeys(self._caveats()))

    @property
    def features(self) -> pd.DataFrame:
        table = self.analysis.features()
        if self.stability is None:
            return table
        return table.assign(frequency=self.stability.table["frequency"])

    @property
    def final(self) -> pd.DataFrame:
        names = self.analysis.samples.names[self.analysis.selection().kept]
        table = self.features
        details = ["fate", "displaced_by", "r", "p_alone", "p_among", "p_pair"]
        return table[table["fate"] == KEPT].drop(columns=details).loc[names]

    @property
    def measures(self) -> pd.DataFrame:
        """Every score, by what was scored and on which samples."""
        tables = {}
        if self.analysis.can_be_validated:
            tables["recipe", "cross-validation"] = self.analysis.validation().measures
        if self.panel:
            tables["panel", "cross-validation"] = self.panel.validation.measures
        tables |= {(test.subject, "test set"): test.result.measures for test in self.tests}
        if not tables:
            return pd.DataFrame()
        target = self.analysis.samples.target
        tables = {key: labelled(table, target) for key, table in tables.items()}
        table = pd.concat(tables, names=["of", "on", "measure"])
        return table.reset_index(["of", "on"])[["score", "low", "high", "of", "on"]]

    @cached_property
    def methods(self) -> dict[str, str]:
        parts = self.stability, self.panel, self.tests, self.comparison
        return methods_paragraphs(self.analysis, *parts, self.bibliography)

    @property
    def settings(self) -> pd.DataFrame:
        settings = self.analysis.settings
        every = (
            asdict(settings.origin)
            | self.analysis.data.reading.choices
            | settings.recipe.get_params()
        )
        every |= {f"panel {k}": v for k, v in settings.panel.get_params().items() if k != "recipe"}
        every |= {f"validation {k}": v for k, v in settings.cv_options.options.items()}
        every |= {f"stability {k}": v for k, v in structs.asdict(settings.stability).items()}
        every["most_rows"] = settings.most_rows
        every["holdout"] = settings.holdout
        shown = [
            (k, v if isinstance(v, str) else source(v, set())[:32_000]) for k, v in every.items()
        ]
        return pd.DataFrame(shown, columns=["setting", "value"])

    def workbook(self) -> bytes:
        analysis = self.analysis
        features = self.features
        selection = analysis.selection()
        positive = positive_of(analysis)
        described = selection.kept[:MOST_DESCRIBED]
        effects = effect_table(analysis.recipe, analysis.samples, described, positive)
        said = [*map(str, self.open_questions), *self.summary, *self.details, *self.caveats]
        sheets = {"Summary": pd.DataFrame({"finding": said})}
        if self.panel:
            calls = self.panel.calls
            sheets |= {
                "Panel": self.panel.table.reset_index(),
                "Panel effects": self.panel.effects.reset_index(),
                "Held-out calls": calls if len(calls) < EXCEL_ROWS else calls[calls["repeat"] == 1],
            }
            if (coefficients := self.panel.coefficients) is not None:
                sheets["Panel model"] = coefficients.reset_index()
            if (ratios := self.panel.hazard_ratios) is not None:
                sheets["Hazard ratios"] = ratios.reset_index()
            if diagnostics := self.panel.diagnostics:
                sheets["Diagnostics"] = diagnostics.rates.reset_index()
        if self.tests and analysis.samples.target.n_columns:
            held_out = self.tests[-1].result.held_out
            ids = second_table(analysis).ids
            sheets["Test file calls"] = held_out_calls(held_out, ids, positive)
        if len(pairs := analysis.interactions()):
            sheets["Pairs"] = pairs
        sheets |= {
            "Features": features.reset_index(),
            "Final list": self.final.reset_index(),
            "Final effects": analysis.annotated(effects).reset_index(),
            "Final data": analysis.reduced(selection.kept, every_row=False),
            "Candidates": features.loc[analysis.samples.names[selection.candidates]].reset_index(),
            "Candidate data": analysis.reduced(selection.candidates, every_row=False),
        }
        if len(measures := self.measures):
            sheets["Validation"] = measures.reset_index()
        if analysis.can_be_validated:
            sheets["Validation curve"] = analysis.validation().curve
        if self.comparison is not None:
            sheets |= comparison_sheets(self.comparison, analysis)
        sheets |= {
            "Settings": self.settings,
            "Notes": pd.DataFrame(
                {"note": [*self.methods.values(), *map(str, analysis.data.notes)]}
            ),
        }
        return xlsx_bytes(sheets)

    def _caveats(self) -> Iterator[str]:
        analysis = self.analysis
        selection = analysis.selection()
        yield from self.decisions
        yield from caveats.on_the_rows(analysis)
        yield from (limits := list(caveats.on_the_design(analysis)))
        yield from caveats.on_the_reading(analysis)
        if not len(selection.kept) and not limits:
            validation = analysis.validation() if analysis.can_be_validated else None
            yield caveats.on_keeping_nothing(analysis, validation)
        yield from caveats.on_the_list(analysis)
        yield from caveats.on_the_pruning(analysis)
        for test in self.tests:
            yield from caveats.on_the_test_file(test)
        if analysis.has_test_set and not self.tests:
            yield caveats.on_an_unscored_test_set(analysis)
        if self.panel:
            yield from caveats.on_the_panel(self.panel)
        if self.has_useful_panel and not self.tests:
            yield caveats.NO_TEST_FILE


def matlab_file(analysis: Analysis) -> bytes:
    """Indices, classes and categories count from 1, as they do in MATLAB's `relieff`."""
    samples = analysis.samples
    selection = analysis.selection()
    target = samples.target
    categories = np.empty(len(selection.kept), object)
    for place, feature in enumerate(selection.kept):
        categories[place] = np.array(samples.encoding.levels.get(feature, []), object)
    return mat_bytes(
        {
            "X": samples.columns(selection.kept) + samples.nominal[selection.kept],
            "Y": target.values + float(target.has_classes),
            "classes": np.array([str(name) for name in target.names], object),
            "feature_names": samples.names[selection.kept],
            "is_nominal": samples.nominal[selection.kept],
            "categories": categories,
            "selected": selection.kept + 1.0,
            "ranked": selection.scores.order + 1.0,
            "weights": selection.scores.weights,
            "all_feature_names": samples.names,
            "feature_labels": np.array(analysis.labels(samples.names[selection.kept]), object),
        }
    )
