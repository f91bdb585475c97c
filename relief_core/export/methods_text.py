"""A methods paragraph for a paper, written from the settings that were used."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from relief_core.evidence.comparison import Comparison
from relief_core.evidence.stability import Stability
from relief_core.export import comparison
from relief_core.export.references import Bibliography
from relief_core.project import catalog, final_list, sentences
from relief_core.project.analysis import Analysis
from relief_core.project.panel_results import PanelResults
from relief_core.project.study_summary import left_out_columns
from relief_core.project.test_file_scores import SecondFile
from relief_core.relief.engine.trials import balance
from relief_core.relief.estimators import ReliefBase
from relief_core.relief.wrappers import Wrapper, variant_of
from relief_core.rivals.chosen import Chosen
from relief_core.rivals.column_scores import Consensus
from relief_core.rivals.lasso import Lasso
from relief_core.runtime.version import VERSION
from relief_core.runtime.wording import counted, joined, listed, mid_sentence, percent
from relief_core.samples.encoding import as_text
from relief_core.samples.resampling import Folds
from relief_core.samples.samples import Samples
from relief_core.samples.targets import Target
from relief_core.samples.targets.survival import Survival
from relief_core.selection.chance.moderated import assumes_normal_errors
from relief_core.selection.chance.pairs import N_BEST
from relief_core.selection.cuts import AboveChance
from relief_core.selection.normalisation import NORMALISATIONS
from relief_core.selection.recipe import Recipe
from relief_core.selection.redundancy import can_prune

MOST_COLUMNS_NAMED = 10  # more are only counted
_THRESHOLDS = {
    "auto": "its prevalence, so that both classes count equally",
    "youden": "where sensitivity plus specificity was highest in the inner folds",
    "sensitive": "where the sensitivity reached 90% in the inner folds",
    "specific": "where the specificity reached 90% in the inner folds",
}
_SCALINGS = {
    "range": "scaled by each feature's range",
    "zscore": "scaled by each feature's standard deviation",
    "rank": "between ranks",
    "none": "unscaled",
}


def methods_paragraphs(
    analysis: Analysis,
    stability: Stability | None,
    panel: PanelResults | None,
    tests: Sequence[SecondFile],
    compared: Comparison | None,
    cite: Bibliography,
) -> dict[str, str]:
    """By heading. They say what was done, and leave the scores to the findings."""
    recipe = analysis.recipe
    n_candidates = analysis.funnel()[1]
    parts = {
        "Data": [
            *_study(analysis),
            _held_out(analysis),
            *_survival(analysis.samples.target, cite),
            *_preparation(recipe, analysis.samples, cite),
            *_gaps_and_groups(analysis.samples),
        ],
        "Feature selection": [
            _weighting(recipe.used_scorer, analysis.samples, cite),
            *_tests(analysis, cite),
            f"We barred {listed(recipe.exclude, 20)} from the list." if recipe.exclude else "",
            f"{'Of the others, we' if recipe.exclude else 'We'} kept {recipe.used_cut.describe()}, "
            f"which gave {counted(n_candidates, 'feature')}.",
            _pruning(analysis, cite),
            *_stability(recipe, stability, cite),
        ],
        "Prediction model": list(_panel(panel, cite)) if panel else [],
        "Validation": list(_validation(analysis, panel is not None, cite)),
    }
    if tests:
        of_list = f"On the final list, {mid_sentence(analysis.model)}"
        model = "The panel" if tests[-1].subject == "panel" else of_list
        parts["Validation"].append(
            f"{model} was fitted on all analysed samples, and applied unchanged to the test set."
        )
    if compared is not None:
        scorers = [_cited(each.used_scorer, cite) for each in compared.recipes.values()]
        parts["Comparison"] = [f"We compared {joined(scorers, 30)}.", comparison.method(compared)]
    return {heading: " ".join(filter(None, part)) for heading, part in parts.items() if part}


def _held_out(analysis: Analysis) -> str:
    if analysis.held_out is None:
        return ""
    kept = ["classes in proportion"] * analysis.samples.target.has_classes
    kept += ["groups whole"] * (analysis.samples.groups is not None)
    how = "drawn at random" + (f", with {joined(kept)}" if kept else "")
    if isinstance(column := analysis.settings.holdout, str):
        how = f"marked in the column “{column}”"
    elif analysis.samples.is_series:
        how = "the latest of the series"
    return f"A test set of {len(analysis.held_out.X):,} samples, {how}, was set aside first."


def _stability(recipe: Recipe, stability: Stability | None, cite: Bibliography) -> Iterator[str]:
    if stability is not None and not math.isnan(stability.index):
        whose = " of the list before our picks" if isinstance(recipe.list_from, Chosen) else ""
        yield (
            f"Over {stability.n_subsamples} subsamples of {stability.share:.0%} of the samples, "
            f"the stability index ({cite('Nogueira et al. 2018')}){whose} was "
            f"{stability.index:.2f}."
        )


def _cited(method: object, cite: Bibliography) -> str:
    entry = catalog.ENTRIES.get(type(method))
    return catalog.label(method) + (f" ({cite(entry.source)})" if entry and entry.source else "")


def _study(analysis: Analysis) -> Iterator[str]:
    """Yield what decided which samples and values count."""
    data = analysis.data
    yield f"We analysed {sentences.size(analysis).replace(' ×', ' and')} with Relief Lab {VERSION}."
    yield sentences.target(analysis)
    classes = data.reading.classes
    for new in dict.fromkeys(new for new in classes.values() if new is not None):
        yield f"{listed([old for old in classes if classes[old] == new], 50)} counted as “{new}”."
    for reason, count in data.left_out.items():
        yield f"We left out the samples that {reason} (n = {count:,})."
    for reason, names in left_out_columns(data).items():
        which = counted(len(names), "column")
        if len(names) <= MOST_COLUMNS_NAMED:
            which = listed(names, MOST_COLUMNS_NAMED)
        yield f"We left out {which}, since {'each' if names[1:] else 'it'} {reason}."
    yield from (note.methods for note in data.notes if note.methods)
    for note in data.notes_of("design question"):
        yield f"We worked {sentences.assumption(note)}, which was not confirmed."
    if analysis.is_sampled:
        yield from _sampling(analysis.samples)


def _survival(target: Target, cite: Bibliography) -> Iterator[str]:
    if isinstance(target, Survival):
        yield (
            "Features were related to the martingale residuals, which are log-rank scores, with "
            f"the cumulative hazard of {cite('Breslow 1974')}. Predictions were scored by the "
            f"C-index ({cite('Harrell et al. 1982')})."
        )


def _sampling(samples: Samples) -> Iterator[str]:
    target = samples.target
    if target.sampling_weights is None:
        yield "The analysed samples were a seeded random draw, stratified by the target."
        return
    sizes = zip(target.names, target.matrix.sum(axis=0), strict=True)
    drawn = joined((f"{size:,.0f} of “{as_text(name)}”" for name, size in sizes), 8)
    yield f"The analysed samples were a seeded random draw within each class: {drawn}."
    yield (
        "Scores and probabilities were corrected to the whole table's prevalence, by weighting "
        "each sample by the inverse of its class's sampling rate."
    )
    if samples.reserve is not None:
        yield (
            f"Another {len(samples.reserve.rows):,} rows were only ever held out, to estimate the "
            "precision and to calibrate."
        )


def _preparation(recipe: Recipe, samples: Samples, cite: Bibliography) -> Iterator[str]:
    steps = recipe.prepare(samples).steps
    if steps.normaliser is not None:
        method = NORMALISATIONS[steps.normaliser.method]
        source = f" ({cite(method.source)})" if method.source else ""
        yield f"Samples were normalised by {method.label.lower()}{source}."
        if steps.filtered is not None and recipe.min_variance is None:
            yield (
                f"We left out {counted(steps.filtered.sum(), 'feature')} that did not reach a "
                f"count of {recipe.min_count:g} in a tenth of the samples, and in at least three."
            )
    if steps.log:
        yield "Numeric values were transformed to sign(x) log2(1 + |x|)."
    if samples.covariates is not None:
        yield (
            f"Features were adjusted for {listed(samples.covariates.encoding.names, 50)} by "
            "regression, with splines for continuous covariates and without the labels."
        )
    if recipe.min_variance is not None:
        yield f"Numeric features with a variance of at most {recipe.min_variance} were left out."
    if recipe.encode_above is not None:
        yield f"Nominal features with more than {recipe.encode_above} values were target-encoded."


def _gaps_and_groups(samples: Samples) -> Iterator[str]:
    if n_missing := samples.bounds.missing.sum():
        yield (
            f"Of the values, {n_missing:,} ({percent(n_missing / samples.values.size)}) "
            f"{'was' if n_missing == 1 else 'were'} missing. "
            "In the weights, a missing value differed from any other by the feature's mean "
            "difference. In the models it was replaced by the training samples' mean."
        )
    if samples.groups is not None:
        yield (
            "Samples of one group were not each other's neighbours, and stayed together in folds, "
            "subsamples and permutations."
        )
    if samples.is_series:
        yield (
            "The samples were taken as a series. The tests used what a spline in time and an "
            "autoregression left of the target and of each feature."
        )
    elif samples.order is not None:
        yield "The tests allowed for a trend over time, by a spline."


def _tests(analysis: Analysis, cite: Bibliography) -> Iterator[str]:
    test = analysis.test
    moderated = analysis.moderated()
    samples = analysis.samples
    alone = "on its ranks"
    if moderated is not None:
        scale = ", on a log scale" if moderated.is_log else ""
        source = cite("Smyth 2004")
        alone = f"by a moderated F-test with a trend in the prior variance ({source}){scale}"
    if assumes_normal_errors(moderated):
        correction = "Bonferroni's method"
        if not isinstance(test, AboveChance):
            correction = f"the method of {cite(catalog.CUTS[type(test)].source)}"
        yield f"Each feature was tested {alone}, assuming normal errors, with {correction}."
        return
    yield (
        f"Each feature was tested alone {alone}, and among neighbours that were found without the "
        f"labels, against {test.draws.n_permutations} permutations of the "
        f"target and with a correction for all features ({cite(catalog.CUTS[type(test)].source)})."
    )
    if samples.target.has_own_null and samples.groups is None:
        yield "In place of a permutation, each event was given anew to a sample then at risk."
    elif samples.covariates is not None:
        yield (
            "What was permuted were the residuals of the target's regression on the covariates, "
            "among samples with like fitted values."
        )
    pairs = "All pairs" if analysis.significance().pairs.is_whole else f"Pairs of the best {N_BEST}"
    yield (
        f"{pairs} were screened, and the best got a score test against an additive model, with "
        "Bonferroni's correction for all pairs. The three tests had 50%, 40% and 10% of the "
        "significance level."
    )


def _panel(panel_results: PanelResults, cite: Bibliography) -> Iterator[str]:
    panel = panel_results.panel
    chosen = [
        name
        for name, is_free in (("size", not panel.size), ("model", panel.model == "auto"))
        if is_free
    ]
    keeps_to_list = panel.used_recipe.has_custom_list and panel_results.analysis.funnel()[2]
    pool = "the final list" if keeps_to_list else "the best features"
    yield (
        f"A panel was chosen from {pool} by forward searches, on the margin between hits and "
        f"misses (compare {cite('Gilad-Bachrach et al. 2004')}) and by ridge regression."
    )
    if panel.size:
        yield f"Its size was set to {panel.size}."
    if panel.always:
        yield f"It always held {listed(panel.always, 50)}."
    yield (
        "An inner cross-validation of the whole procedure chose its "
        f"{', '.join([*chosen, 'search'])} and calibration. {sentences.panel_winner(panel_results)}"
    )
    if panel_results.analysis.samples.reserve is not None and panel.model == "auto":
        yield "Between the best linear model and the best KNN, average precision decided."
    yield from _output(panel_results, cite)


def _output(results: PanelResults, cite: Bibliography) -> Iterator[str]:
    panel = results.panel
    target = results.analysis.samples.target
    if isinstance(target, Survival):
        yield (
            f"It assumes proportional hazards ({cite('Cox 1972')}), and handles tied times by the "
            f"method of {cite('Efron 1977')}."
        )
    if not target.has_classes:
        yield f"Its output is {target.predicted}."
        return
    yield (
        "The classes were weighted equally in that choice, and none was oversampled. The model "
        f"gives probabilities, which were calibrated in the inner folds ({cite('Platt 1999')})."
    )
    if hasattr(panel, "threshold_"):
        why = f", which is {_THRESHOLDS[panel.threshold]}" if panel.threshold in _THRESHOLDS else ""
        yield f"It calls “{panel.positive_}” above a probability of {panel.threshold_:.3g}{why}."
    else:
        yield "It calls the class whose probability is highest relative to its share."
    if any(str(effect).startswith("odds ratio") for effect in results.effects.get("effect", ())):
        yield f"Odds ratios are from penalised logistic regression ({cite('Firth 1993')})."


def _weighting(scorer: Any, samples: Samples, cite: Bibliography) -> str:
    variant = variant_of(scorer)
    around = ""
    if isinstance(variant, Consensus):
        voters = ", ".join(_cited(each, cite) for each in variant.scorers)
        return (
            f"Features were ranked by the agreement of {voters}, "
            f"and only those that most of them had among their best {variant.depth} counted."
        )
    if not isinstance(variant, ReliefBase):
        return f"Features were ranked by {_cited(variant, cite)}."
    sentence = f"Features were weighted by {_cited(variant, cite)}, with "
    sentence += ", ".join(_options(variant, samples.target))
    while isinstance(scorer, Wrapper):
        shared = Wrapper.__dataclass_fields__
        own = scorer.get_params(deep=False).items()
        options = [f"{k} = {v}" for k, v in own if k not in shared and v is not None]
        around = f", inside {_cited(scorer, cite)} with {', '.join(options)}{around}"
        scorer = scorer.inner
    return f"{sentence}{around}."


def _options(variant: Any, target: Target) -> Iterator[str]:
    if hasattr(variant, "n_neighbors"):
        is_short = target.has_classes and np.bincount(target.values).min() <= variant.n_neighbors
        yield f"k = {variant.n_neighbors}{' or all of a smaller class' if is_short else ''}"
    if getattr(variant, "sigma", None):
        yield f"neighbours weighted by rank with σ = {variant.sigma}"
    yield f"{variant.metric.capitalize()} distance"
    if variant.distance_weights is not None:
        learned = isinstance(variant.distance_weights, str)
        yield "weighted by mutual information" if learned else "weighted by given weights"
    yield f"{'squared ' if variant.squared else ''}differences {_SCALINGS[variant.scaling]}"
    if variant.class_weight and target.has_classes:
        is_full = balance(variant.class_weight, np.bincount(target.values)) == 1
        yield "balanced classes" if is_full else "classes weighted by the square root of their size"
    if variant.n_queries:
        draws = counted(variant.n_runs, "draw")
        yield f"{draws} of {variant.n_queries} query samples with seed {variant.random_state}"


def _validation(analysis: Analysis, has_panel: bool, cite: Bibliography) -> Iterator[str]:
    if not analysis.can_be_validated:
        return
    samples = analysis.samples
    repeats = (analysis.settings.cv_options.cv or Folds()).repeats_for(samples)
    n_folds = round(len(analysis.validator.folds) / repeats)
    kind = "stratified " if samples.target.is_stratified else ""
    kind = "contiguous " if samples.is_series else kind
    yield (
        f"Every step, from the preparation to the model, was refitted in each training fold of a "
        f"{kind}{n_folds}-fold cross-validation with {counted(repeats, 'repeat')}."
    )
    subject = "Apart from the panel, the" if has_panel else "The"
    model = mid_sentence(analysis.model)
    yield f"{subject} final list was scored by {model} on standardised features."
    if analysis.design_columns:
        yield samples.target.scored_beyond.format(listed(analysis.design_columns, 50))
    yield f"The intervals correct for overlapping folds ({cite('Nadeau and Bengio 2003')})."


def _pruning(analysis: Analysis, cite: Bibliography) -> str:
    recipe = analysis.recipe
    n_kept = analysis.funnel()[2]
    if isinstance(recipe.list_from, Chosen):
        return f"The final list held instead {counted(n_kept, 'feature')} that we picked ourselves."
    if recipe.list_from is not None:
        voters = getattr(recipe.list_from, "scorers", [recipe.list_from])
        by = ", ".join(_cited(each, cite) for each in voters)
        by = f"most of {by}" if len(voters) > 1 else by
        return f"The final list held instead the {counted(n_kept, 'feature')} picked by {by}."
    if recipe.second_stage is not None:
        rule = (
            ", with the one-standard-error rule," if isinstance(recipe.second_stage, Lasso) else ""
        )
        return f"From these, {_cited(recipe.second_stage, cite)}{rule} picked {n_kept:,}."
    count = f"The final list held {final_list.source(analysis)}." if analysis.has_other_list else ""
    if recipe.max_correlation is None or not can_prune(analysis.samples) or not n_kept:
        return count
    pruning = (
        "In order of falling weight, a feature was dropped if its absolute "
        f"{recipe.correlation.capitalize()} correlation with a kept one reached "
        f"{recipe.max_correlation:g}"
    )
    return f"{pruning}. {count}" if count else f"{pruning}, which left {n_kept:,}."
