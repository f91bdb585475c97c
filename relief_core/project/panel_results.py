"""An analysis's panel: its features, how well it does, and its calls on new samples."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from relief_core.evidence.diagnostics import Diagnostics
from relief_core.evidence.effects import effect_table
from relief_core.evidence.references import Difference, against_all_features, gain_over_always
from relief_core.evidence.stability import frequencies
from relief_core.evidence.survival import hazard_ratios
from relief_core.evidence.validation import Validation, cross_validate
from relief_core.prediction.models.cox import Cox
from relief_core.prediction.panel import Panel
from relief_core.prediction.searches import WEAK_RIDGE
from relief_core.prediction.thresholds import positive_class
from relief_core.project.analysis import Analysis
from relief_core.project.calls import held_out_calls
from relief_core.reading.vocabulary import is_clinical
from relief_core.runtime.progress import uncounted
from relief_core.runtime.wording import mid_sentence, rounded
from relief_core.samples.model_matrix import ModelMatrix
from relief_core.selection.association import associations, profiles

STANDS_IN_FROM = 0.7  # a correlation from which two features share half their variance
_MOST_STAND_INS = 3
_MOST_COMPARED = 2000  # candidates that are tried as stand-ins, which bounds the time
_MOST_CATEGORIES = 4  # of one nominal feature in the heatmap


def can_have_panel(analysis: Analysis) -> bool:
    samples = analysis.samples
    is_single = samples.target.n_columns is not None
    return is_single and analysis.can_be_validated and bool(samples.bounds.varying.any())


def panel_method(analysis: Analysis) -> Panel:
    return replace(analysis.settings.panel, recipe=analysis.recipe)


def likely_clinical(analysis: Analysis) -> list[str]:
    """Return all features, with those first that a panel is often asked to hold."""
    names = analysis.samples.names
    nominal = analysis.samples.nominal
    first = [*filter(is_clinical, names), *names[nominal][:50], *names[:50], *names[-50:]]
    return list(dict.fromkeys([*first, *names]))


def positive_of(analysis: Analysis) -> int | None:
    return positive_class(analysis.samples.target, analysis.settings.panel.positive)


def _phrase(effect: str, *numbers: float) -> str:
    size, low, high = map(_ratio if "ratio" in effect else rounded, numbers)
    return f"{effect} {size}" + ("" if low == high else f" ({low} to {high})")


def _ratio(number: float) -> str:
    """Where a feature parts the classes, the digits of its ratio mean nothing."""
    return "under 0.0001" if number < 1e-4 else "over 10,000" if number > 1e4 else rounded(number)


@dataclass(frozen=True)
class PanelResults:
    analysis: Analysis
    panel: Panel  # fitted on all samples
    validation: Validation
    against_all: tuple[str, Difference]  # by this measure, against ridge on all features
    gain: tuple[str, Difference] | None  # by this measure, over the features that must be in

    @classmethod
    def of(cls, analysis: Analysis) -> "PanelResults":
        method = panel_method(analysis)
        validator = analysis.validator
        validation = cross_validate(method, validator)
        fitted = method.fit_samples(method.read(analysis.samples))
        with uncounted():
            analysis.reference()  # for the size curve, which is drawn outside a job
            against_all = against_all_features(method, validator)
            gain = gain_over_always(method, validator) if method.always else None
        return cls(analysis, fitted, validation, against_all, gain)

    @property
    def features(self) -> np.ndarray:
        return self.panel.choose(self.analysis.samples).features

    @property
    def model(self) -> str:
        samples = self.analysis.samples
        return mid_sentence(self.panel.choose(samples).model.label(samples.target))

    @property
    def coefficients(self) -> pd.DataFrame | None:
        table = getattr(self.panel, "coefficients_", None)
        if table is None:
            return None
        return table.set_axis(self.analysis.labels(table.index)).rename_axis("term")

    @property
    def hazard_ratios(self) -> pd.DataFrame | None:
        samples = self.analysis.recipe.prepare(self.analysis.samples).scaled
        return hazard_ratios(samples, self.features) if Cox.suits(samples.target) else None

    @cached_property
    def table(self) -> pd.DataFrame:
        """The panel in order, with the held-out score of that size where the curve has it."""
        analysis = self.analysis
        features = self.features
        result = self.validation
        curve = result.curve.set_index("n_features")["score"]
        places = np.arange(len(features)) + 1
        adds = curve - curve.shift(fill_value=result.baseline)
        columns = {
            "place": places,
            "score": curve.reindex(places).to_numpy(),
            "adds": adds.reindex(places).to_numpy().round(9) + 0.0,  # no -1e-16 or -0
            "chosen": frequencies(result.fold_features, analysis.samples.n_features)[features],
            "passes": analysis.features()["passes"][self.panel.features_].to_numpy(),
            "stand_ins": self._stand_ins(),
        }
        return analysis.annotated(
            pd.DataFrame(columns, pd.Index(self.panel.features_, name="feature"))
        )

    @property
    def effects(self) -> pd.DataFrame:
        analysis = self.analysis
        effects = effect_table(
            analysis.recipe, analysis.samples, self.features, positive_of(analysis)
        )
        return analysis.annotated(effects)

    @property
    def effects_to_read(self) -> pd.DataFrame:
        """The same, with each effect and its interval in one phrase."""
        table = self.effects
        if "effect" not in table:
            return table
        known = table[table["effect"].notna()]
        phrases = [_phrase(*row) for row in known[["effect", "size", "low", "high"]].to_numpy()]
        table = table.assign(effect=pd.Series(phrases, known.index))
        return table.drop(columns=["size", "low", "high"]).rename(
            columns={"effect": "effect (95% interval)"}
        )

    @property
    def diagnostics(self) -> Diagnostics | None:
        positive = positive_of(self.analysis)
        units = self.analysis.samples.with_reserve().units
        if positive is None:
            return None
        return Diagnostics.of(self.validation.held_out, positive, units)

    @property
    def auc(self) -> pd.Series:
        return self.validation.measures.loc["roc_auc"]

    @property
    def calls(self) -> pd.DataFrame:
        return held_out_calls(
            self.validation.held_out, self.analysis.data.ids, positive_of(self.analysis)
        )

    @property
    def profiles(self) -> pd.DataFrame:
        """Features × samples, standardised. The samples are sorted by their target.

        A nominal feature has a row for each of its commonest categories.
        """
        analysis = self.analysis
        samples = analysis.recipe.prepare(analysis.samples).samples
        matrix = ModelMatrix.fit(samples, self.features)
        values = pd.DataFrame(matrix.of(samples.values))
        commonness = values.mean().groupby(matrix.sources).rank(method="first", ascending=False)
        labels = analysis.labels(samples.names[matrix.sources])
        for column in np.flatnonzero(~np.isnan(matrix.levels)):
            level = samples.encoding.level_text(matrix.sources[column], matrix.levels[column])
            labels[column] += f": {level}"
        z = ((values - values.mean()) / values.std(ddof=0)).fillna(0).set_axis(labels, axis=1)
        order = np.lexsort(samples.target.matrix.T)
        return z.iloc[order, np.flatnonzero(commonness <= _MOST_CATEGORIES)].T

    def _stand_ins(self) -> list[str]:
        recipe = self.analysis.recipe
        samples = self.analysis.samples
        others = recipe.select(samples).candidates[:_MOST_COMPARED]
        others = others[~np.isin(others, self.features)]
        prepared = recipe.prepare(samples).samples
        # That search uses the small differences between near copies, so none can replace another.
        if not len(others) or self.panel.search_ == WEAK_RIDGE:
            return [""] * len(self.features)
        r = np.abs(
            associations(
                *(profiles(prepared, each, recipe.correlation) for each in (self.features, others))
            )
        )
        labels = self.analysis.labels(samples.names[others])
        return [
            "; ".join(
                f"{labels[place]}: {own[place]:.2f}"
                for place in np.argsort(-own, kind="stable")[:_MOST_STAND_INS]
                if own[place] >= STANDS_IN_FROM
            )
            for own in r
        ]
