"""How the final list in force comes about, in the words that every page and the report use."""

import pandas as pd

from relief_core.evidence.feature_table import weight_table
from relief_core.evidence.refitted_cuts import Stable
from relief_core.project import catalog
from relief_core.project.analysis import Analysis
from relief_core.rivals.chosen import Chosen
from relief_core.rivals.column_scores import Consensus
from relief_core.runtime.wording import counted, joined
from relief_core.selection.cuts import ChanceCut
from relief_core.selection.recipe import Recipe
from relief_core.selection.redundancy import can_prune


def ordering(analysis: Analysis) -> str:
    """Complete “best by …”, for the final list and its validation curve."""
    recipe = analysis.recipe
    if isinstance(recipe.list_from, Consensus):
        return "consensus"
    if isinstance(recipe.list_from, Chosen):
        return "your own order"
    picker = recipe.list_from or recipe.second_stage
    return "weight" if picker is None else catalog.label(picker)


def rule(analysis: Analysis) -> str:
    """Complete “Under …”, for whatever picks the list anew in each subsample."""
    recipe = analysis.recipe
    by = ordering(analysis)
    if recipe.list_from is not None:
        return f"the adopted list, by {by}"
    if recipe.n_kept is not None:
        return f"the kept count, the best {recipe.n_kept:,} by {by}"
    cut = recipe.used_cut
    label = catalog.label(cut.inner_recipe(recipe).cut if isinstance(cut, Stable) else cut)
    return f"the rule “{label}”" + ("" if recipe.second_stage is None else f" and then {by}")


def source(analysis: Analysis) -> str:
    """Describe a final list that is not what the cut and the pruning leave."""
    recipe = analysis.recipe
    method = recipe.list_from
    features = counted(len(analysis.selection().kept), "feature")
    if not recipe.overrides_list:
        return f"the best {features} by weight, as no test can pass with so few subjects"
    if method is None:
        by = ordering(analysis)
        return f"the best {features} by {by}, a count that was chosen from the validation curve"
    if isinstance(method, Chosen):
        return f"the {features} that you picked"
    if isinstance(method, Consensus):
        voters = joined(map(catalog.label, method.scorers))
        return f"the {features} that most of these methods pick: {voters}"
    return f"the {features} that {catalog.label(method)} picks"


def steps(analysis: Analysis) -> list[tuple[int, str]]:
    """Count and name the features that each step leaves. Another list skips the cut."""
    _, n_candidates, n_kept = analysis.funnel()
    recipe = analysis.recipe
    if analysis.has_other_list:
        return [(n_kept, "kept")]
    is_a_test = isinstance(recipe.used_cut, ChanceCut) and recipe.exclude is None
    cut = "related" if is_a_test else "past the cut"
    is_pruned = recipe.pruning_threshold is not None and can_prune(analysis.samples)
    return [(n_candidates, cut), (n_kept, "not redundant" if is_pruned else "kept")]


def has_picked_count(recipe: Recipe) -> bool:
    """Whether the list's length may have been read off the validation curve."""
    stage = recipe.second_stage
    is_set = stage is not None and "n_features_to_select" in catalog.changed_parameters(stage)
    return recipe.n_kept is not None or (is_set and recipe.list_from is None)


def table(analysis: Analysis) -> pd.DataFrame:
    """The final list in its order, with each feature's rank and weight."""
    kept = analysis.samples.names[analysis.recipe.kept(analysis.samples)]
    weights = weight_table(analysis.recipe, analysis.samples, False)
    return analysis.annotated(weights.loc[kept, ["rank", "weight"]]).reset_index()
