"""What a reader must know before trusting a result, for the pages and the report alike."""

from collections.abc import Iterator

from relief_core.evidence.confounding import cannot_be_separated
from relief_core.evidence.feature_table import KEPT
from relief_core.evidence.held_out import HeldOut
from relief_core.evidence.independent import as_test_set
from relief_core.evidence.references import cost_of_pruning
from relief_core.evidence.validation import Validation
from relief_core.project import catalog, final_list
from relief_core.project.analysis import Analysis
from relief_core.project.panel_results import PanelResults
from relief_core.project.sentences import MOST_NAMED
from relief_core.project.test_file_scores import SecondFile, second_table
from relief_core.rivals.chosen import Chosen
from relief_core.runtime.errors import DataError
from relief_core.runtime.wording import counted, joined, listed, rounded
from relief_core.samples.encoding import as_text
from relief_core.samples.targets import Target
from relief_core.selection.chance.moderated import Scale, assumes_normal_errors
from relief_core.selection.cuts import ChanceCut, MinWeight
from relief_core.selection.recipe import Recipe

_LONG_BAR = 0.25  # of the longest
_DRIFT = 1.4  # times the RMSE without a trend; the trend is then half of the squared error
POSITIVE_WEIGHTS = (
    "Noise also gets small positive weights, so a feature counts as related only if it beats what "
    "shuffled labels give."
)
REDUNDANT = "A redundant feature is no less real than the one that it repeats."
PICKED_COUNT = (
    "This number of features was picked by its score on these same samples, so that score is "
    "slightly optimistic."
)
BEST_OF_MANY = "The best of many tries is partly luck, so its score is a little too high."
ON_THE_MAP = (
    "The map shows the first two principal components. Its features were chosen on these very "
    "samples, so it flatters: new samples would separate less well."
)
STABLE_NOISE = (
    "The subsamples overlap, so stable does not mean significant: noise that happens to fit these "
    "samples is stable too."
)
FLATTERING_PICTURE = (
    "The features were chosen on these samples, so pictures and effect sizes of them flatter."
)
PREVALENCE = "The predictive values hold only where the classes are as common as in this study."
FOLD_THRESHOLDS = (
    "A held-out call follows the threshold of its own fold, which the table of samples gives."
)
NO_TEST_FILE = (
    "The score comes from cross-validation within this study. Samples from another place or time "
    "may give a lower one."
)
HAZARD_RATIOS = (
    "These hazard ratios are from a plain Cox model of the panel's features together. They "
    "flatter, as the features were chosen on these samples, so the panel shrinks them."
)
OTHER_PANELS = (
    "The score is that of the whole search. Other samples would often give other features that do "
    "about as well."
)
KNN_HOLDS_SAMPLES = (
    "A KNN panel holds the training samples' values of its features and their outcomes, though not "
    "their ids. Share it only as you would share those data."
)


def on_the_weights(analysis: Analysis) -> str:
    if not analysis.uses_relief:
        method = catalog.label(analysis.recipe.scorer)
        return f"The weights are the scores of {method}, and not Relief's."
    pairs = "of different classes than of the same class"
    if not analysis.samples.target.has_classes:
        pairs = "whose targets differ than between those whose targets agree"
    meaning = f"A weight is how much more a feature differs between near samples {pairs}."
    return f"{meaning} {POSITIVE_WEIGHTS}"


def on_the_bars(analysis: Analysis, n_bars: int) -> Iterator[str]:
    """Say where the longest bars and the test against chance disagree."""
    table = analysis.features()
    related = analysis.related_features()
    if not related:
        return
    # Where all the related features lead the chart, the grey bars below them surprise nobody.
    first = table.head(min(n_bars, len(related)))
    long = first[first["weight"] > _LONG_BAR * first["weight"].abs().max()]
    if failing := analysis.labels(long.index[long["passes"].isna()]):
        yield (
            f"Grey despite a long bar: {listed(failing, MOST_NAMED)}. Shuffled labels too often "
            "give as much evidence, so such a weight may be chance."
        )
    ranks = table["rank"][related[:MOST_NAMED]]
    if len(low := ranks[ranks > n_bars]):
        named = zip(analysis.labels(low.index), low, strict=True)
        places = joined(f"“{label}” (rank {rank:,})" for label, rank in named)
        yield f"Strong evidence, but too low a weight for this chart: {places}."
        if analysis.uses_relief:
            yield "A weight compares only near samples, while the tests compare all."


def on_the_effects(analysis: Analysis) -> Iterator[str]:
    yield FLATTERING_PICTURE
    if analysis.design_columns:
        yield (
            f"The effects are adjusted for {listed(analysis.design_columns)}. The other columns "
            "describe the values as measured."
        )


def on_the_fold_changes(analysis: Analysis) -> Iterator[str]:
    if (test := analysis.moderated()) is not None and test.scale is Scale.TAKEN_AS_LOGGED:
        yield (
            "From their range, the values were taken to be base-2 logarithms. If they are not, a "
            "log₂ fold change is a plain difference."
        )


def on_negative_weights(analysis: Analysis) -> Iterator[str]:
    table = analysis.features()
    if n_negative := (table["passes"].notna() & (table["weight"] <= 0)).sum():
        yield (
            f"Of those that pass, {n_negative:,} {'has' if n_negative == 1 else 'have'} no "
            "positive weight. The tests use the feature's ranks over all samples, and its pairs. "
            "The weight looks only at near samples, where a weak or skewed effect can be lost."
        )


def on_the_rows(analysis: Analysis) -> Iterator[str]:
    if not analysis.is_sampled:
        return
    said = [
        f"These results are from a stratified random sample of {len(analysis.data.X):,} of the "
        f"{len(analysis.whole.X):,} rows."
    ]
    target = analysis.samples.target
    if target.sampling_weights is not None:
        rarest = target.mean.argmin()
        n_drawn = (target.values == rarest).sum()
        n_all = round(n_drawn * target.sampling_weights[rarest])
        part = "all" if n_drawn == n_all else f"{n_drawn:,} of the"
        said.append(
            f"It holds {part} {n_all:,} of “{as_text(target.names[rarest])}”. Probabilities and "
            "scores are corrected to the whole table."
        )
    yield " ".join([*said, "With more rows, weaker effects may show too."])


def on_the_counts(held_out: HeldOut) -> str:
    """Say what a confusion matrix counts."""
    if held_out.target.sampling_weights is None:
        is_repeated = sum(len(fold.rows) for fold in held_out.folds) > len(held_out.rows)
        return "The counts are rounded means over the repeats." if is_repeated else ""
    n_rows = held_out.target.row_weights.sum()
    return f"The counts are estimates for all {n_rows:,.0f} rows of the table."


def on_the_calls(panel_results: PanelResults) -> str:
    """Say how the table of held-out calls gives the scores."""
    said = ["Each sample is held out once in every repeat, and the scores use all of them."]
    fold = panel_results.validation.held_out.folds[0]
    if fold.amounts:
        said.append("R² compares the squares of the two errors beyond the design.")
    elif fold.truth.is_weighted:
        said.append("Each row counts by its weight.")
    elif not panel_results.validation.measure.is_pooled:
        said.append("A score is the mean of the folds' own.")
    if panel_results.analysis.samples.reserve is not None:
        said.append("The scores also use rows outside the sample, which are not listed.")
    return " ".join(said)


def on_precision(target: Target) -> str:
    """Explain the measures for a rare class."""
    if target.n_outputs > 2:
        return "Average precision is the mean over the classes, each against the rest."
    rarest = target.mean.argmin()
    return (
        f"Average precision is the area under the curve of precision against recall, for "
        f"“{as_text(target.names[rarest])}”. Guessing reaches that class's share, "
        f"{target.mean[rarest]:.2g}."
    )


def on_the_reading(analysis: Analysis) -> list[str]:
    return [note.text for note in analysis.data.notes_of("limit")]


def on_the_design(analysis: Analysis) -> Iterator[str]:
    """Yield what limits every result of this analysis."""
    samples = analysis.samples
    if cannot_be_separated(samples):
        yield (
            f"The study's design ({listed(analysis.design_columns)}) gives the target, or one of "
            "its classes, away. The two cannot be separated: whatever differs with the target may "
            "be due to the design, so no score is given."
        )
    elif not analysis.has_weights:
        yield (
            "No weights can be computed. A sample's neighbours must come from other groups, and no "
            "class is in more than one. The classes cannot be told from the groups, so group by "
            "another column, such as the subject."
        )
    elif assumes_normal_errors(analysis.moderated()):
        yield (
            "With so few samples, each feature is tested by limma's moderated test. It borrows "
            "the variance of like features, and assumes normal errors."
        )
    elif analysis.lacks_power():
        yield (
            "No feature could pass a test against chance here, whatever the signal: the labels can "
            "be shuffled in too few ways. There are too few independent samples, pairs or groups. "
            "The ranking still holds as a lead for a larger study."
        )


def on_keeping_nothing(analysis: Analysis, validation: Validation | None) -> str:
    """Only a test against chance that keeps nothing says anything about the signal."""
    recipe = analysis.recipe
    selection = analysis.selection()
    if len(selection.candidates):
        return f"{catalog.label(recipe.list_from or recipe.second_stage)} picks no feature."
    if isinstance(cut := recipe.used_cut, MinWeight):
        return f"No weight reaches {cut.w:g}. The highest is {selection.scores.weights.max():.3g}."
    if not isinstance(cut, ChanceCut):
        return f"The rule in force keeps {cut.describe()}, and there are none."
    if validation is not None and validation.all_features_low > validation.baseline:
        return (
            "No single feature passes, yet all of them together do predict "
            f"({validation.all_features:.3f} against {validation.baseline:.3f}). The signal may "
            "be spread thinly."
        )
    if validation is not None and validation.beats_baseline:
        return (
            "No feature passes on all samples, though some do in the folds. The signal is at the "
            "limit."
        )
    return "No feature passes the cut. Weaker effects may exist that this many samples cannot show."


def on_the_list(analysis: Analysis) -> Iterator[str]:
    table = analysis.features()
    unproven = ((table["fate"] == KEPT) & table["passes"].isna()).sum()
    if unproven and not analysis.lacks_power():
        yield (
            f"The final list holds {counted(unproven, 'feature')} that did not pass the test "
            "against chance."
        )
    yield from on_an_own_list(analysis.recipe)
    if final_list.has_picked_count(analysis.recipe):
        yield PICKED_COUNT


def on_an_own_list(recipe: Recipe) -> Iterator[str]:
    if isinstance(recipe.list_from, Chosen):
        yield "The list is your own. If you picked it after seeing these data, its score flatters."


def on_the_cut(analysis: Analysis) -> str | None:
    """Say why a cut by a test is not one line through the ranking."""
    selection = analysis.selection()
    best = selection.scores.order[: len(selection.candidates)]
    if not isinstance(analysis.recipe.cut, ChanceCut) or set(best) == set(selection.candidates):
        return None
    return (
        "This rule tests each feature against shuffled labels, and does not go by its weight. So a "
        "weak but steady feature can pass, while one with a few extreme samples fails."
    )


def on_the_pruning(analysis: Analysis) -> Iterator[str]:
    _, n_candidates, n_kept = analysis.funnel()
    if (
        analysis.recipe.list_from is None
        and analysis.can_be_validated
        and n_kept < n_candidates
        and (cost := cost_of_pruning(analysis.recipe, analysis.validator)).is_clear
    ):
        cause = " Features that are nearly alike can still cancel each other's noise."
        yield (
            f"If you plan to use a linear model, going from {n_candidates:,} features to "
            f"{n_kept:,} clearly costs accuracy: its score goes from {cost.second.score:.3f} to "
            f"{cost.first.score:.3f}."
        ) + ("" if analysis.adopted_count else cause)


def on_every_prediction(panel_results: PanelResults) -> dict[str, str]:
    """Return the warnings that go with a saved panel, each under its few words for a row."""
    warnings = {}
    if not panel_results.validation.beats_baseline:
        warnings["the panel is not shown to do better than guessing"] = (
            "This panel is not shown to do better than guessing, so do not rely on its calls or on "
            "the effects of its features."
        )
    result = panel_results.validation
    order = panel_results.analysis.data.order
    if order is not None and result.held_out.folds[0].amounts:
        rmse = result.measures["score"]["rmse"]
        steady = result.held_out.rmse_without_drift
        if rmse > _DRIFT * steady:
            warnings[f"the panel's errors drift with {order.name}"] = (
                f"The errors drift with “{order.name}”: the RMSE is {rounded(rmse)}, and would be "
                f"{rounded(steady)} without their trend, which the score leaves out. Predictions "
                "do not follow that trend, so later ones may all be too high or too low."
            )
    return warnings


def on_the_panel(panel_results: PanelResults) -> Iterator[str]:
    analysis = panel_results.analysis
    yield from on_every_prediction(panel_results).values()
    unproven = panel_results.table["passes"].isna().sum()
    if unproven and panel_results.validation.beats_baseline:
        yield (
            f"The panel holds {counted(unproven, 'feature')} that did not pass the test against "
            "chance. Such a feature may help to predict, but is no finding of its own."
        )
    yield from on_an_own_list(analysis.recipe)
    if panel_results.panel.size:
        yield PICKED_COUNT
    normaliser = analysis.recipe.prepare(analysis.samples).steps.normaliser
    if normaliser is not None:
        yield (
            "To normalise a new sample, this panel needs "
            f"{counted(len(normaliser.needs), 'feature')} to be measured, and not only its own."
        )
    if analysis.samples.covariates is not None:
        covariates = listed(analysis.samples.covariates.encoding.names)
        effect = "includes their effect, within the range that they had in training"
        if panel_results.panel.calculator_.effects is None:
            effect = "leaves out their own effect, and is for a sample in which they are average"
        yield f"New samples need their covariates too: {covariates}. A prediction {effect}."


def on_an_unscored_test_set(analysis: Analysis) -> str:
    try:
        as_test_set(analysis.samples, second_table(analysis))
    except DataError as error:
        return f"The test set has no score. {error}"
    return "The test set has no score in this report."


def on_the_test_file(scored: SecondFile) -> Iterator[str]:
    if scored.in_both:
        yield (
            f"The test set shares {counted(len(scored.in_both), 'sample')} with the training "
            f"samples, by values or by id: {listed(scored.in_both)}. That can raise the score."
        )
    if groups := scored.groups_in_both:
        yield (
            f"The test set shares {counted(len(groups), 'group')} with the training samples: "
            f"{listed(groups, 3)}. A model can know them again, which can raise the score far "
            "above that of new subjects. If they are others of the same name, rename them."
        )
    for reason, count in scored.left_out.items():
        yield f"The score leaves out {counted(count, 'sample')} of the test file, as they {reason}."
    yield from scored.result.notes
