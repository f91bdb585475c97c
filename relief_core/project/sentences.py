"""What was found, in words. The pages, the report and the command line all say it with these."""

from typing import Any

import numpy as np
import pandas as pd

from relief_core.evidence.agreement import Agreement
from relief_core.evidence.comparison import Comparison
from relief_core.evidence.confounding import cannot_be_separated
from relief_core.evidence.grid import Curve
from relief_core.evidence.held_out import BY_DESIGN
from relief_core.evidence.references import Difference
from relief_core.evidence.validation import Validation
from relief_core.project import catalog, exploration, final_list
from relief_core.project.analysis import FEWEST_OF_A_CLASS, FEWEST_TO_VALIDATE, Analysis
from relief_core.project.panel_results import PanelResults
from relief_core.project.questions import Outcome, Weighed
from relief_core.project.test_file_scores import SecondFile
from relief_core.reading.notes import Note
from relief_core.runtime.wording import counted, joined, listed, mid_sentence, rounded
from relief_core.samples.encoding import as_text
from relief_core.samples.targets.measures import Measure
from relief_core.selection.chance.pairs import N_BEST
from relief_core.selection.cuts import largest_gap
from relief_core.selection.recipe import Recipe

MOST_NAMED = 3
_ALSO_ON_A_TEST_FILE = {
    "roc_auc": "AUC",
    "average_precision": "average precision",
    "sensitivity": "sensitivity",
    "specificity": "specificity",
}
_MEANINGS = {
    "balanced_accuracy": "Balanced accuracy and macro F1 count every class equally.",
    "kappa": "Kappa and MCC are 0 for guessing.",
    "roc_auc": "The AUC is 0.5 for guessing.",
    "r2": "R² is 0 for always predicting the mean, and 1 if every prediction is right.",
    "concordance": "The C-index is the share of pairs that are put in order. Guessing gives 0.5.",
}

# The study


def size(analysis: Analysis) -> str:
    n_rows, n_features = analysis.samples.values.shape
    part = f"{n_rows:,} of " if analysis.is_sampled else ""
    return (
        f"{part}{counted(len(analysis.whole.X), 'sample')} × {counted(n_features, 'feature')}"
        + _set_aside(analysis)
    )


def table_size(analysis: Analysis) -> str:
    n_rows, n_features = analysis.whole.X.shape
    return f"{counted(n_rows, 'sample')} × {counted(n_features, 'feature')}" + _set_aside(analysis)


def _set_aside(analysis: Analysis) -> str:
    held_out = analysis.held_out
    return "" if held_out is None else f", and {len(held_out.X):,} more for testing"


def about_relief(analysis: Analysis) -> str:
    if not analysis.uses_relief:
        return f"The weights are the scores of {catalog.label(analysis.recipe.scorer)}."
    if analysis.samples.target.has_classes:
        apart = "near neighbours of different classes apart"
    else:
        apart = "apart near neighbours whose targets differ"
    return f"Relief scores each feature by how well it tells {apart}."


def target(analysis: Analysis) -> str:
    said = analysis.whole_target.sentence(str(analysis.target_names[0]))
    event = analysis.data.reading.event
    if analysis.data.task != "survival" or event is None:
        return said
    return f"{said} The event is the value “{event}”, and the time is “{analysis.target_names[1]}”."


def on_design(analysis: Analysis) -> list[str]:
    """Say what the covariates and the order of a series change."""
    data = analysis.data
    said = []
    if data.covariates is not None:
        said.append(f"The features are adjusted for {listed(data.covariates)}.")
    if data.order is not None:
        said.append(f"The tests and the scores allow for a trend along “{data.order.name}”.")
    return said


# The features


def related(analysis: Analysis) -> str:
    """Say how many features are related to the target, and name the most evident."""
    samples = analysis.samples
    every = counted(samples.n_features, "feature")
    design = listed(analysis.design_columns)
    if cannot_be_separated(samples):
        return f"The target cannot be separated from {design}."
    if not analysis.has_weights:
        return f"None of the {every} can be weighed."
    if analysis.lacks_power():
        units = "samples" if samples.groups is None else counted(samples.units.max() + 1, "subject")
        return f"These {units} are too few to show which of the {every} are related to the target."
    allowing = "adjusting" if samples.order is None else "allowing"
    how = f", after {allowing} for {design}" if design else ""
    if analysis.moderated() is not None:
        how += ", by a moderated test for small experiments"
    names = analysis.related_features()
    if not names:
        finding = f"None of the {every} stands out from chance{how}."
        is_whole = analysis.significance().pairs.is_whole
        return finding if is_whole else f"{finding} Only the best {N_BEST} were tried in pairs."
    verb = "is" if len(names) == 1 else "are"
    link = "most clearly" if len(names) > MOST_NAMED else "namely"
    first = listed(analysis.labels(names[:MOST_NAMED]))
    return f"Of {every}, {len(names):,} {verb} related to the target{how}, {link} {first}."


def pairs(analysis: Analysis) -> str:
    tests = analysis.significance()
    found = analysis.interactions()
    if not tests.shares.pairs:
        return "These samples are too few to look for pairs."
    scope = "all pairs"
    if not tests.pairs.is_whole:
        scope = f"the pairs among the best {N_BEST} features by weight"
    if found.empty:
        return f"Of {scope}, none tells more than its two features add up to."
    named = joined(f"“{pair.first}” with “{pair.second}”" for pair in found.itertuples())
    verb = "acts" if len(found) == 1 else "act"
    return f"Of {scope}, {len(found):,} {verb} together: {named}."


def funnel(analysis: Analysis) -> str:
    n_features, n_candidates, n_kept = analysis.funnel()
    every = counted(n_features, "feature")
    if analysis.has_other_list:
        return f"Of {every}, the final list holds {final_list.source(analysis)}."
    if not n_candidates:
        return f"None of the {every} passes the cut."
    return f"Of {every}, the cut keeps {n_candidates:,}, and the final list holds {n_kept:,}."


# Scores


def interval(low: Any, high: Any, style: str = ".3f") -> str:
    return f"95% interval {low:{style}} to {high:{style}}"


def _score(measure: str, score: float, low: float, high: float, beyond: list[str]) -> str:
    design = f", beyond {listed(beyond)}" if beyond else ""
    return f"{measure} {score:.3f}{design} ({interval(low, high)})"


def _held_out_score(analysis: Analysis, result: Validation) -> str:
    measure = result.measure.in_a_sentence
    return _score(measure, result.score, *result.interval, analysis.design_columns)


def _baseline(analysis: Analysis, result: Validation) -> str:
    return f"{result.baseline:.3f} for {analysis.samples.target.baseline}"


def why_no_score(analysis: Analysis) -> str:
    """Return nothing where there is a cross-validated score."""
    if analysis.can_be_validated:
        return ""
    if cannot_be_separated(analysis.samples):
        design = listed(analysis.design_columns)
        return f"There is no cross-validated score, as it could all be due to {design}."
    needed = f"{FEWEST_TO_VALIDATE} subjects"
    if analysis.samples.target.has_classes:
        needed += f", with {FEWEST_OF_A_CLASS} in each of two classes"
    return f"There are too few subjects for a score or a panel, which need {needed}."


def list_score(analysis: Analysis) -> str:
    if not analysis.can_be_validated:
        return why_no_score(analysis)
    result = analysis.validation()
    return (
        f"On held-out samples the final list reaches {_held_out_score(analysis, result)}, "
        f"against {result.all_features:.3f} with all features and {_baseline(analysis, result)}."
    ) + _precision(result)


def list_to_beat(analysis: Analysis, result: Validation) -> str:
    features = counted(len(analysis.selection().kept), "feature")
    return (
        f"Your final list has {features}, and reaches "
        f"{_held_out_score(analysis, result)}. It goes into the report, unless you keep one of "
        "these lists in its place."
    )


def _best(count: int) -> str:
    return "The best feature" if count == 1 else f"The best {count:,} features"


def cell_score(
    analysis: Analysis,
    cell: exploration.Cell,
    everything: exploration.Cell,
    baseline: float | None,
    is_own: bool,
) -> str:
    """Say what one list of the Overview reaches."""
    count = len(cell.features)
    subject = f"Your {counted(count, 'feature')}" if is_own else _best(count)
    if cell.score is None or everything.score is None or np.isnan(cell.score.score):
        return f"{subject}, without a score."
    measure = analysis.samples.target.measures[analysis.scoring].in_a_sentence
    beyond = f" beyond {listed(analysis.design_columns)}" if analysis.design_columns else ""
    said = (
        f"{subject} {'reaches' if count == 1 else 'reach'} {measure} {cell.score.score:.2f}{beyond}"
    )
    if not cell.score.low > baseline:
        said += f", not clearly above guessing ({baseline:.2f})"
    said += f"; all {len(everything.features):,} reach {everything.score.score:.2f}."
    if is_own:
        return f"{said} If you picked them after seeing the data, this score flatters."
    if cell.with_excluded is not None:
        left_out = listed(analysis.recipe.exclude, 2)
        return f"{said} With {left_out} it would be {cell.with_excluded:.2f}."
    return said


def sample(analysis: Analysis, recipe: Recipe, row: int) -> str:
    said = f"The target of “{analysis.data.ids.iloc[row]}” is “{exploration.truth(analysis, row)}”."
    if predicted := exploration.held_out_prediction(analysis, recipe, row):
        said += f" Held out, its {analysis.samples.target.prediction} was “{predicted}”."
    if not analysis.uses_relief:
        return said
    said += " Below are its nearest neighbours, as Relief finds them on all features."
    if analysis.samples.target.has_classes:
        said += " A hit has its class, and a miss has another."
    return said


def plateau(analysis: Analysis, curve: Curve, on_test: Curve | None) -> str:
    """Say how many features are enough."""
    if not (curve.table["low"] > curve.baseline).any():
        return "No number of features predicts clearly better than guessing."
    count = curve.plateau
    score, low, high = curve.table.set_index("n_features").loc[count]
    reached = _score(
        analysis.validator.measure.in_a_sentence, score, low, high, analysis.design_columns
    )
    if on_test is not None:
        reached += f" by cross-validation, and {on_test.scores[count]:.3f} on the test set"
    if count == curve.scores.index[-1]:
        return f"The score rises up to {counted(count, 'feature')}, with {reached}."
    enough = "is enough, and reaches" if count == 1 else "are enough, and reach"
    more = "More add little." if curve.scores.iloc[-1] > low else "Many more make it worse."
    return f"{_best(count)} {enough} {reached}. {more}"


def count_on_offer(analysis: Analysis, count: int) -> str:
    """Name the features behind a point of the curve, and say how they stand to the final list."""
    kept = analysis.with_count(count).kept(analysis.samples)
    names = listed(analysis.labels(analysis.samples.names[kept]), 2 * MOST_NAMED)
    if count == analysis.adopted_count:
        return f"The final list is {names or 'empty'}."
    present = counted(len(analysis.selection().kept), "feature")
    return (
        f"{_best(count)} {'is' if count == 1 else 'are'} {names}. The final list, which goes into "
        f"the report, now has {present}. The button above puts these in its place."
    )


def on_the_measures(names: pd.Index) -> str:
    return " ".join(meaning for name, meaning in _MEANINGS.items() if name in names)


def best_setting(standings: pd.DataFrame, in_force: int | None, title: str) -> str:
    """`standings` has each setting's score, best and within_noise, under its label."""
    span = f"{standings['score'].min():.3f} to {standings['score'].max():.3f}"
    stays = in_force is not None and standings["within_noise"].iloc[in_force]
    if standings["within_noise"].all():
        advice = ", so keep the present one" if stays else ""
        return f"No setting differs beyond noise{advice}. They score from {span} overall."
    worse = listed(standings.index[~standings["within_noise"]], MOST_NAMED)
    best = standings["best"].idxmax()
    said = f"The settings score from {span} overall. "
    said += f"{title} is best at “{best}”, and clearly worse at {worse}."
    return (
        f"{said} The present one is about as good."
        if stays and best != standings.index[in_force]
        else said
    )


def list_sizes(sizes: pd.Series) -> str:
    span = f"{sizes.min():,} to " if sizes.min() < sizes.max() else ""
    return f"The final list holds {span}{counted(sizes.max(), 'feature')}."


def best_cell(comparison: Comparison) -> str:
    scores = comparison.scores
    method, model = scores["best"].idxmax()
    if np.isnan(best := scores["score"][method, model]):
        return "There is no score, as the design gives the target away."
    who = f"{method} with {model}" if len(comparison.validators) > 1 else method
    said = f"The highest {comparison.validator.measure.in_a_sentence} is {best:.3f}: {who}."
    close = scores.index[scores["within_noise"] & ~scores["best"]]
    if len(close) == len(scores) - 1:
        return f"{said} There is no clear winner."
    if not len(close):
        return f"{said} All others are clearly worse."
    if len(comparison.validators) == 1:
        return f"{said} Not clearly worse: {joined(close.get_level_values('method'))}."
    verb = "is" if len(close) == 1 else "are"
    return f"{said} Of the other cells, {len(close)} {verb} not clearly worse."


def agreement(both: Agreement, count: int) -> str:
    shared = len(both.lists(count)["both"])
    said = f"Relief and mutual information share **{shared}** of their top {count}."
    by_chance = count**2 / len(both.table)
    return f"{said} Two random lists would share about {by_chance:.0f}."


def cut(analysis: Analysis) -> str:
    kept = len(analysis.selection().candidates)
    every = counted(analysis.samples.n_features, "feature")
    return f"The rule “{catalog.label(analysis.recipe.cut)}” keeps {kept:,} of {every}."


def gap(analysis: Analysis) -> str:
    found = largest_gap(analysis.selection().scores.descending)
    if not found.height:
        return ""
    verdict = "is a clear break" if found.is_clear else "hardly stands out from the others"
    if found.is_clear and analysis.features()["passes"][: found.n_before].isna().all():
        verdict = "could be chance"
    return f"The largest gap between two weights follows rank {found.n_before:,}, and {verdict}."


def _precision(result: Validation) -> str:
    """Where a class is rare, add how well its cases are ranked first."""
    measures = result.measures.dropna(subset="score")
    said = ""
    if "average_precision" in measures.index and result.scoring != "average_precision":
        score, low, high = measures.loc["average_precision"]
        said += f" Its average precision is {score:.3f} ({low:.3f} to {high:.3f})."
    if "top_recall" in measures.index:
        target = result.held_out.target
        precision, recall = measures.loc[["top_precision", "top_recall"], "score"]
        said += (
            f" The 1% of rows that it ranks highest hold {recall:.0%} of all "
            f"“{as_text(target.names[target.mean.argmin()])}”, at a precision of {precision:.0%}."
        )
    return said


def _error(measures: pd.DataFrame) -> str:
    """Give the error of predicted amounts as they are written."""
    if "rmse" not in measures.index:
        return ""
    rmse, low, high = map(rounded, measures.loc["rmse"])
    said = f" The RMSE of its predictions is {rmse} ({low} to {high})"
    if (name := f"{BY_DESIGN}rmse") in measures.index:
        said += f", against {rounded(measures['score'][name])} for the design alone"
    return f"{said}."


def against_ridge(measure: Measure, difference: Difference) -> str:
    """Set a list's or a panel's score against that of a linear model of all features."""
    score = f"{measure.in_a_sentence} {difference.second.score:.3f}"
    reference = f"Ridge regression on all features reaches {score}"
    if not difference.is_clear:
        return f"{reference}."
    return (
        f"{reference}, which is clearly more than {difference.first.score:.3f}. The cause may be "
        "its further features, or its model."
    )


def test_file_score(scored: SecondFile) -> str:
    result = scored.result
    subject = "final list" if scored.subject == "recipe" else scored.subject
    if np.isnan(result.score):
        return f"On {scored.name}, the {subject} has no score."
    measure = result.held_out.target.measures[result.scoring].in_a_sentence
    _, low, high = result.measures.loc[result.scoring]
    sentences = [
        f"On {scored.name}, the {subject} reaches "
        f"{_score(measure, result.score, low, high, scored.design)}, against "
        f"{result.baseline:.3f} without features."
    ]
    if groups := scored.groups_in_both:
        sentences.append(
            f"This is no score for new subjects, as {counted(len(groups), 'group')} of the test "
            "set also trained the model."
        )
    others = [name for name in _ALSO_ON_A_TEST_FILE if name != result.scoring]
    for name, score, low, high in result.measures.reindex(others).dropna().itertuples():
        label = _ALSO_ON_A_TEST_FILE[name]
        sentences.append(f"Its {label} is {score:.3f} ({low:.3f} to {high:.3f}).")
    return " ".join(sentences) + _error(result.measures)


# Questions about the design


def outcome(found: Outcome) -> str:
    analysis = found.analysis
    every = counted(analysis.samples.n_features, "feature")
    features = (
        f"{len(found.related):,} of {every} {'is' if len(found.related) == 1 else 'are'} related"
    )
    if cannot_be_separated(analysis.samples):
        features = f"the target cannot be separated from {listed(analysis.design_columns)}"
    elif analysis.lacks_power():
        features = "no test can show which features are related"
    if found.score is None:
        return f"{features}, and there is no score"
    result = analysis.validation()
    if not result.beats_baseline:
        return f"{features}, and the list predicts no better than chance"
    return f"{features}, and the list reaches {_held_out_score(analysis, result)}"


def both_outcomes(weighed: Weighed) -> list[str]:
    return [f"If {mid_sentence(each.answer.label)}: {outcome(each)}." for each in weighed.outcomes]


def assumption(question: Note) -> str:
    return f"assuming that {mid_sentence(question.answers[0].label)}"


def decision(weighed: Weighed) -> str:
    """Say what the user answered, and what any other answer would have given."""
    given = f"It was stated that {mid_sentence(weighed.outcomes[0].answer.label)}."
    others = (
        f"If instead {mid_sentence(each.answer.label)}: {outcome(each)}."
        for each in weighed.outcomes[1:]
    )
    return " ".join([given, *others])


# The panel


def panel_score(panel: PanelResults) -> str:
    analysis = panel.analysis
    result = panel.validation
    score = f"{_held_out_score(analysis, result)}, against {_baseline(analysis, result)}"
    name = analysis.samples.target.ranking_measure
    if name not in (None, result.scoring) and result.measures.loc[name].notna().all():
        value, low, high = result.measures.loc[name]
        label = analysis.samples.target.measures[name].label
        score += f", and an {label} of {value:.3f} ({low:.3f} to {high:.3f})"
    if not result.beats_baseline:
        return f"No panel predicts clearly better than chance: the search reaches {score}."
    features = counted(len(panel.features), "feature")
    fewest, most = result.n_kept.min(), result.n_kept.max()
    if not fewest == most == len(panel.features):  # the score is that of the search
        span = f"{fewest} to {most}" if fewest < most else most
        features += f" ({span} in the folds)"
    more = _precision(result) + _error(result.measures)
    return f"On held-out samples a panel of {features} reaches {score}.{more}"


def panel_comparisons(panel: PanelResults) -> list[str]:
    """Set the panel against the features that must be in it, and against all features."""
    measures = panel.analysis.samples.target.measures
    name, difference = panel.against_all
    ridge = against_ridge(measures[name], difference)
    if panel.gain is None:
        return [ridge]
    name, (alone, whole, change) = panel.gain
    gain = (
        f"{measures[name].label} is {alone.score:.3f} from "
        f"{listed(panel.panel.always or ())} alone, and {whole.score:.3f} from the whole panel: "
        f"a gain of {change.score:+.3f} ({interval(change.low, change.high, '+.3f')})."
    )
    return [gain, ridge]


def panel_winner(panel: PanelResults) -> str:
    return f"The {panel.panel.search_} search won, and the model is {panel.model}."


def panel_formula(results: PanelResults) -> str:
    """Say how to use the coefficients."""
    panel = results.panel
    if hasattr(panel, "positive_"):
        total = f"the log odds of “{panel.positive_}”"
    elif hasattr(panel, "classes_"):
        total = "each class's score, to whose exponential its probability is proportional"
    else:
        total = results.analysis.samples.target.predicted
    if panel.calculator_.effects is not None:
        total += ", before the effect of the covariates is added"
    units = "in its own units"
    if panel.calculator_.intake.steps.changes_values:
        units = "as the recipe has normalised, logged, adjusted or encoded it"
    return f"Multiply each feature, {units}, by its coefficient. The sum of all terms is {total}."
