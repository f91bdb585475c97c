"""One data set under one set of settings: what the pages show and the files hold."""

import hashlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import msgspec
import numpy as np
import pandas as pd

from relief_core.evidence.confounding import cannot_be_separated
from relief_core.evidence.cross_validator import CrossValidator, CVOptions
from relief_core.evidence.feature_table import feature_table
from relief_core.evidence.grid import Curve, score_curves
from relief_core.evidence.independent import as_test_set
from relief_core.evidence.interactions import interactions
from relief_core.evidence.projection import Projection, project
from relief_core.evidence.references import linear_reference
from relief_core.evidence.refitted_cuts import Stable
from relief_core.evidence.stability import Stability, stability
from relief_core.evidence.validation import Validation, checked_counts, cross_validate
from relief_core.prediction.measures import scorings
from relief_core.prediction.models import models_for
from relief_core.prediction.planning import panel_models
from relief_core.project import catalog
from relief_core.project.holdout import split_rows
from relief_core.project.lookup import Lookup
from relief_core.project.row_sample import sample_rows
from relief_core.project.settings import Settings, StabilityOptions
from relief_core.reading.dataset import Dataset
from relief_core.reading.examples import EXAMPLES
from relief_core.reading.formats.sheet import Source
from relief_core.relief.estimators import ReliefBase
from relief_core.relief.wrappers import variant_of
from relief_core.rivals.chosen import Chosen
from relief_core.runtime.cache import cache_latest, cached
from relief_core.runtime.errors import DataError
from relief_core.samples.design import varies_within_subjects
from relief_core.samples.inputs import as_samples
from relief_core.samples.resampling import as_folds
from relief_core.samples.samples import Samples
from relief_core.samples.targets import Target
from relief_core.selection.chance.moderated import Moderated, moderated
from relief_core.selection.chance.significance import Significance
from relief_core.selection.cuts import AboveChance, ChanceCut, chance_cut
from relief_core.selection.recipe import Recipe, Selection

# Subjects, in all and in each of the two largest classes. With fewer, a score is mostly chance.
FEWEST_TO_VALIDATE = 12
FEWEST_OF_A_CLASS = 5
_feature_table = cached(feature_table)


@dataclass(frozen=True)
class Analysis:
    """Results are computed when first asked for, and remembered by the samples."""

    whole: Dataset  # as it was read, less any rows that are held out
    data: Dataset  # the rows that are analysed
    samples: Samples
    settings: Settings
    test_files: tuple[Source, Source | None] | None = None  # an independent table, and its labels
    read_with: Callable[[dict[str, Any]], Dataset] | None = None  # further options of the reading
    held_out: Dataset | None = None  # the test rows, which have no say in anything
    unsplit: Dataset | None = None  # as it was read

    @classmethod
    def of(cls, as_read: Dataset, settings: Settings) -> "Analysis":
        whole = as_read
        held_out = None
        if settings.holdout is not None:
            with suppress(DataError):  # the choice waits, and its control says why
                whole, held_out = split_rows(as_read, settings.holdout)
        data = sample_rows(whole, settings.most_rows)
        samples = as_samples(data)
        if settings.origin.is_example and (words := EXAMPLES[settings.origin.file].spelled_out):
            samples = replace(samples, target=replace(samples.target, spelled_out=words))
        analysis = cls(whole, data, samples, settings, held_out=held_out, unsplit=as_read)
        return analysis.under(settings)

    @property
    def has_test_set(self) -> bool:
        return self.held_out is not None or self.test_files is not None

    @property
    def recipe(self) -> Recipe:
        return self.settings.recipe

    @property
    def is_sampled(self) -> bool:
        return len(self.data.X) < len(self.whole.X)

    @cached_property
    def whole_target(self) -> Target:
        target = self.samples.target
        return target.encode_like(self.whole.y) if self.is_sampled else target

    @property
    def target_names(self) -> list[str]:
        return list(pd.DataFrame(self.data.y[:0]))

    @property
    def uses_relief(self) -> bool:
        """Saved settings may name any other scorer."""
        return isinstance(variant_of(self.recipe.used_scorer), ReliefBase)

    @cached_property
    def digest(self) -> str:
        """A checksum of the files and of every setting."""
        digest = hashlib.sha256(self.settings.to_json().encode())
        for file in filter(None, self.test_files or ()):
            digest.update(file.content)
        return digest.hexdigest()

    def digest_with(self, *options: object) -> str:
        return hashlib.sha256(f"{self.digest}{options}".encode()).hexdigest()[:12]

    def under(self, settings: Settings) -> "Analysis":
        if settings.rows != self.settings.rows:
            other = self.of(self.unsplit or self.whole, settings)
            return replace(other, test_files=self.test_files, read_with=self.read_with)
        settings = replace(suited(settings, self.samples), as_read=self.data.reading)
        return replace(self, settings=settings)

    def if_read_with(self, options: dict[str, Any]) -> "Analysis":
        """Return the same analysis of the file as these options would read it."""
        known = _other_readings(self.samples)
        if (key := repr(options)) not in known:
            assert self.read_with is not None
            known[key] = self.of(self.read_with(options), self.settings)
        other = known[key]
        recipe = self.recipe
        if not other.data.X.columns.equals(self.data.X.columns):
            recipe = catalog.without_columns(recipe)
        return other.under(replace(self.settings, recipe=recipe))

    def using(self, recipe: Recipe, cv_options: CVOptions | None = None) -> "Analysis":
        cv_options = cv_options or self.settings.cv_options
        return self.under(replace(self.settings, recipe=recipe, cv_options=cv_options))

    @property
    def scoring(self) -> str:
        return self.settings.cv_options.scoring_for(self.samples.target)

    @property
    def measure(self) -> str:
        return self.samples.target.measures[self.scoring].label

    @property
    def validator(self) -> CrossValidator:
        return self.settings.cv_options.of(self.samples)

    @property
    def model(self) -> str:
        """The model's name, as it is fitted in a fold."""
        validator = self.validator
        label = validator.model.label(self.samples.target.take(validator.folds[0][0]))
        return f"{label} that weighs the classes equally" if validator.model.balanced else label

    @property
    def test(self) -> ChanceCut:
        return chance_cut(self.recipe.cut)

    def selection(self) -> Selection:
        return self.recipe.select(self.samples)

    def features(self, p_values: bool = True) -> pd.DataFrame:
        positive = self.settings.panel.positive
        table = _feature_table(self.recipe, self.samples, p_values=p_values, positive=positive)
        return self.annotated(table)

    def annotated(self, table: pd.DataFrame) -> pd.DataFrame:
        """Add what the file says about each feature: its words in front, and its numbers last."""
        known = self.data.annotations
        if known is None:
            return table
        taken = [*table.columns, "feature"]
        known = known.rename(columns=lambda name: f"{name} (file)" if name in taken else str(name))
        words = known.select_dtypes(exclude="number")
        return words.reindex(table.index).join(table).join(known.drop(columns=words.columns))

    @property
    def lookup(self) -> Lookup:
        return Lookup(self.data)

    def labels(self, names: Any) -> list[str]:
        return self.lookup.labels(names)

    def significance(self) -> Significance:
        return self.test.significance(self.recipe, self.samples)

    def interactions(self) -> pd.DataFrame:
        return interactions(self.recipe, self.samples)

    def moderated(self) -> Moderated | None:
        prepared = self.recipe.prepare(self.samples)
        return moderated(prepared.scaled, prepared.steps.is_logged)

    @property
    def can_be_validated(self) -> bool:
        """Whether a cross-validated score is worth giving."""
        sizes = np.sort(self.samples.units_by_stratum)
        has_enough = sizes.sum() >= FEWEST_TO_VALIDATE and sizes[-2:].min() >= FEWEST_OF_A_CLASS
        if varies_within_subjects(self.samples.target, self.samples.units):
            has_enough = sizes.max() >= 3  # so that a fold trains on two subjects
        return bool(has_enough) and not cannot_be_separated(self.samples)

    @property
    def has_weights(self) -> bool:
        """False where each class lies within one group, so that no sample has a hit."""
        samples = self.samples
        needs_hits = self.uses_relief and samples.target.has_classes and samples.groups is not None
        return not needs_hits or bool(samples.units_by_stratum.max() > 1)

    def lacks_power(self) -> bool:
        """Whether no feature could pass the test against chance, however strong it were."""
        return self.test.lacks_power(self.recipe, self.samples)

    def related_features(self) -> list[str]:
        """Return the features that are above chance, with the strongest evidence first."""
        by_evidence = self.samples.names[self.significance().strongest_first]
        return list(self.features()["passes"].loc[by_evidence].dropna().index)

    def validation(self) -> Validation:
        return cross_validate(self.recipe, self.validator)

    def curve(self, counts: Sequence[int] = (), test: Dataset | None = None) -> Curve:
        """Score the best features at these counts or the usual ones, on the folds or a test set."""
        second = None if test is None else as_test_set(self.samples, test)
        validator = self.settings.cv_options.of(self.samples, second)
        asked = checked_counts(counts, self.samples) if counts else None
        ranking = replace(self.recipe, n_kept=None)  # so that a kept count computes nothing anew
        return score_curves([ranking], validator, asked)[0]

    def reference(self) -> np.ndarray:
        """Return each fold's score of a tuned linear model of all features."""
        return linear_reference(self.recipe, self.validator)

    def reachable_counts(self, counts: pd.Index) -> list[int]:
        """The points of a curve that all samples together have the features for."""
        most = len(self.recipe.leading(self.samples, int(counts.max())))
        adopted = [self.adopted_count] if isinstance(self.adopted_count, int) else []
        return sorted({min(count, most) for count in [*counts, *adopted]} - {0})

    @property
    def has_other_list(self) -> bool:
        """Whether the final list is not what the cut and the pruning leave."""
        selection = self.selection()
        return self.recipe.overrides_list or len(selection.kept) > len(selection.candidates)

    @property
    def adopted_count(self) -> Any:
        """The count that `with_count` set, or None."""
        picker = self.recipe.list_from or self.recipe.second_stage
        return self.recipe.n_kept or (picker and picker.n_features_to_select)

    def with_count(self, count: int) -> Recipe:
        """The recipe that keeps this point of the validation curve."""
        for name in ("list_from", "second_stage"):
            if (picker := getattr(self.recipe, name)) is not None:
                counted_picker = {name: replace(picker, n_features_to_select=count)}
                # A second stage has a control for its count, which `n_kept` would overrule.
                n_kept = count if name == "list_from" else None
                return replace(self.recipe, n_kept=n_kept, **counted_picker)
        return replace(self.recipe, n_kept=count)

    def with_stable_cut(self) -> Recipe:
        cut = self.recipe.used_cut
        options = msgspec.structs.asdict(self.settings.stability)
        stable = cut if isinstance(cut, Stable) else Stable(cut, **options)
        return replace(self.recipe.with_own_list, cut=stable)

    @property
    def without_picks(self) -> "Analysis":
        """A list of the user's own is the same in any subsample, so its rule's list is rerun."""
        is_picked = isinstance(self.recipe.list_from, Chosen)
        return self.using(self.recipe.with_own_list) if is_picked else self

    def stability(self) -> Stability:
        """A stable-set cut is judged by the rule inside it, on its own subsamples."""
        recipe = self.without_picks.recipe
        cut = self.recipe.cut
        options = msgspec.structs.asdict(self.settings.stability)
        if isinstance(cut, Stable):
            recipe = replace(recipe, cut=cut.cut or AboveChance())
            options = cut.options
        return stability(recipe, self.samples, **options)

    def projection(self, selected: bool) -> Projection:
        features = self.selection().kept if selected else np.arange(self.samples.n_features)
        return project(self.recipe.prepare(self.samples).samples, features)

    def funnel(self) -> tuple[int, int, int]:
        selection = self.selection()
        return self.samples.n_features, len(selection.candidates), len(selection.kept)

    @property
    def design_columns(self) -> list[str]:
        """The covariates and the order of a series: what a finding or a score must go beyond."""
        covariates = self.data.covariates
        order = self.data.order
        names = [] if covariates is None else list(covariates)
        return names if order is None else [*names, str(order.name)]

    def reduced(
        self, features: np.ndarray, weighted: bool = False, every_row: bool = True
    ) -> pd.DataFrame:
        """These features as they were read, between the samples' ids and design and the target.

        `weighted` multiplies each numeric one by its share of the positive weights among them.
        """
        if not every_row or self.held_out is None:
            return self._reduced(self.whole if every_row else self.data, features, weighted)
        parts = {"train": self.whole, "test": self.held_out}
        tables = {name: self._reduced(rows, features, weighted) for name, rows in parts.items()}
        return pd.concat(tables, names=["train or test"]).reset_index(0).reset_index(drop=True)

    def _reduced(self, data: Dataset, features: np.ndarray, weighted: bool) -> pd.DataFrame:
        columns = [data.X.iloc[:, feature] for feature in features]  # views, so nothing is copied
        if weighted:
            positive = self.selection().scores.weights[features].clip(0)
            for place in np.flatnonzero(~self.samples.nominal[features]):
                columns[place] = columns[place] * (positive[place] / (positive.sum() or 1))
        groups = data.groups
        if groups is not None and groups.name in (None, data.ids.name, *data.X.columns[features]):
            groups = groups.rename(f"group ({groups.name or 'copies'})")
        return pd.concat([data.ids, groups, data.order, data.covariates, *columns, data.y], axis=1)


@cache_latest
def _other_readings(_samples: Samples) -> dict[str, Analysis]:
    """They last as long as these samples, so that a new setting reads nothing again."""
    return {}


def most_neighbours(cv_options: CVOptions, samples: Samples) -> int:
    """Return the largest k that the model can have in every fold."""
    try:
        return min(len(train) for train, _ in as_folds(cv_options.cv, samples))
    except DataError:  # a table too small for folds may still score a test file
        return samples.n_rows


def suited(settings: Settings, samples: Samples) -> Settings:
    """Return the settings without the choices that these samples rule out."""
    target = samples.target
    recipe = catalog.within(catalog.suited(settings.recipe, target), samples.names)
    cv_options = settings.cv_options
    panel = settings.panel
    if panel.positive not in (None, *target.names):
        panel = replace(panel, positive=None)
    if cv_options.scoring not in scorings(target):
        cv_options = replace(cv_options, scoring=None)
    if cv_options.model not in models_for(target):
        cv_options = replace(cv_options, model=CVOptions().model)
    if cv_options.n_neighbors and cv_options.n_neighbors > most_neighbours(cv_options, samples):
        cv_options = replace(cv_options, n_neighbors=None)
    if panel.always is not None:
        panel = replace(
            panel, always=[name for name in panel.always if name in samples.names] or None
        )
    if panel.model not in panel_models(target):
        panel = replace(panel, model="auto")
    if isinstance(cut := recipe.cut, Stable):
        settings = replace(settings, stability=StabilityOptions(cut.threshold, cut.n_subsamples))
    return replace(settings, recipe=recipe, cv_options=cv_options, panel=panel)
