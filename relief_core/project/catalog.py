"""One table for each kind of choice. Controls, reports and saved settings all read these."""

from dataclasses import fields, replace
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import clone

from relief_core.base import Scorer
from relief_core.evidence.refitted_cuts import Plateau, Stable
from relief_core.evidence.sweeps import with_own_voter
from relief_core.prediction.margin_search import MarginSearch
from relief_core.relief import estimators as family
from relief_core.relief.estimators import ReliefBase, ReliefF, RReliefF
from relief_core.relief.wrappers import (
    IterRelief,
    TuRF,
    VLSRelief,
    Wrapper,
    variant_of,
    with_variant,
)
from relief_core.rivals import column_scores, greedy
from relief_core.rivals.chosen import Chosen
from relief_core.rivals.information import MutualInformation
from relief_core.rivals.lasso import Lasso
from relief_core.samples.targets import Target
from relief_core.selection import cuts
from relief_core.selection.recipe import DEFAULT_OPTIONS, Recipe


class Entry(NamedTuple):
    label: str
    hint: str  # when to choose it, or what it keeps
    source: str = ""  # keys of export/references.py, with "; " between them


VARIANTS: dict[type, Entry] = {
    ReliefF: Entry(
        "ReliefF",
        "The usual choice: robust, and it finds both main effects and interactions.",
        "Kononenko 1994",
    ),
    RReliefF: Entry(
        "RReliefF",
        "ReliefF for a continuous target, or for several labels.",
        "Robnik-Šikonja and Kononenko 1997",
    ),
    family.MultiSURF: Entry(
        "MultiSURF",
        "No k to choose. A good second opinion, especially on genotypes.",
        "Urbanowicz et al. 2018",
    ),
    family.MultiSURFstar: Entry(
        "MultiSURF*",
        "For pure two-way interactions. It can miss main effects.",
        "Granizo-Mackenzie and Moore 2013",
    ),
    family.SURF: Entry(
        "SURF", "One radius for all samples. For data of even density.", "Greene et al. 2009"
    ),
    family.SURFstar: Entry(
        "SURF*",
        "SURF with far samples too. For interactions; it can miss main effects.",
        "Greene et al. 2010",
    ),
    family.SWRF: Entry(
        "SWRF",
        "SURF with a soft edge, so that borderline neighbours count less.",
        "Kazemi-Nia et al. 2026",
    ),
    family.SWRFstar: Entry(
        "SWRF*",
        "SWRF with far samples too. For interactions; it can miss main effects.",
        "Stokes and Visweswaran 2012",
    ),
    family.MultiSWRF: Entry(
        "MultiSWRF",
        "A soft edge around each sample's own radius. For uneven density.",
        "Kazemi-Nia et al. 2026",
    ),
    family.MultiSWRFstar: Entry(
        "MultiSWRF*", "MultiSWRF with far samples too. For interactions.", "Kazemi-Nia et al. 2026"
    ),
    family.MultiSWRFDB: Entry(
        "MultiSWRFDB",
        "MultiSURF with a soft edge: only clearly near samples count.",
        "Kazemi-Nia et al. 2026",
    ),
    family.MultiSWRFDBstar: Entry(
        "MultiSWRFDB*", "MultiSURF* with soft edges. For interactions.", "Kazemi-Nia et al. 2026"
    ),
    family.MuRelief: Entry(
        "μ-Relief",
        "Compares with the samples at the least usual distances, near or far.",
        "Aggarwal et al. 2023",
    ),
    family.Relief: Entry(
        "Relief",
        "The original, with one hit and one miss. Noisy; for teaching.",
        "Kira and Rendell 1992",
    ),
}
WRAPPERS: dict[type, Entry] = {
    TuRF: Entry(
        "TuRF",
        "Drops the worst and refits. For an interaction lost among many features.",
        "Moore and White 2007",
    ),
    VLSRelief: Entry(
        "VLSRelief",
        "Scores random subsets of features. For very wide tables.",
        "Eppstein and Haake 2008",
    ),
    IterRelief: Entry(
        "IterRelief", "Feeds the weights back into the distance, to sharpen a first ranking."
    ),
}
RIVALS: dict[type, Entry] = {
    MarginSearch: Entry(
        "Margin search",
        "The panel's search: each next feature adds most to the margin.",
        "Gilad-Bachrach et al. 2004",
    ),
    MutualInformation: Entry(
        "Mutual information",
        "Any dependence, one feature at a time.",
        "Ross 2014; Kraskov et al. 2004",
    ),
    column_scores.AnovaF: Entry("ANOVA F", "Differences in the mean, one feature at a time."),
    column_scores.ChiSquare: Entry("Chi-square", "Made for counts and categories."),
    greedy.MRMR: Entry(
        "mRMR", "Relevant features that do not repeat each other.", "Peng et al. 2005"
    ),
    greedy.FCBF: Entry("FCBF", "Drops each feature that a better one explains.", "Yu and Liu 2003"),
    greedy.CFS: Entry("CFS", "Grows a set while its merit rises.", "Hall 1999"),
    Lasso: Entry("Lasso", "A sparse linear model. Slow.", "Tibshirani 1996"),
    column_scores.ForestImportance: Entry(
        "Forest importance", "Importance in a forest of trees. Slow.", "Breiman 2001"
    ),
}
CUTS: dict[type, Entry] = {
    cuts.AboveChance: Entry(
        "Above chance",
        "Features that do clearly better than they would with shuffled labels.",
        "Westfall and Young 1993",
    ),
    cuts.FalseDiscoveryRate: Entry(
        "False discovery rate",
        "A longer list, of which a known share may be false.",
        "Benjamini and Hochberg 1995",
    ),
    cuts.LargestGap: Entry(
        "Largest gap", "Everything before the largest drop in the sorted weights."
    ),
    cuts.Knee: Entry("Knee", "Up to where the curve of the positive weights bends most."),
    Plateau: Entry("Plateau", "The fewest features that predict about as well as any number."),
    Stable: Entry("Stable set", "The features that another rule keeps in most subsamples."),
    cuts.TopN: Entry("Top N", "A fixed number of the best, whether or not they beat chance."),
    cuts.TopPercent: Entry(
        "Top percent", "A fixed share of the best, whether or not they beat chance."
    ),
    cuts.MinWeight: Entry("Minimum weight", "Every weight from a value that you choose."),
}
ENTRIES = VARIANTS | WRAPPERS | RIVALS | CUTS


def label(choice: object) -> str:
    kind = choice if isinstance(choice, type) else type(choice)
    return ENTRIES[kind].label if kind in ENTRIES else kind.__name__


def suiting(kinds: dict[type, Entry], target: Target) -> list[type]:
    """ReliefF reads any target, but goes by the name RReliefF unless that holds classes."""
    able = [kind for kind in kinds if issubclass(kind, Scorer) and kind.suits(target)]
    return [kind for kind in able if kind is not ReliefF or target.has_classes]


def variant_path(recipe: Recipe) -> str:
    path = "scorer"
    scorer = recipe.scorer
    while isinstance(scorer, Wrapper):
        path = f"{path}__estimator"
        scorer = scorer.inner
    return path


def switched(old: Scorer, kind: Any) -> Scorer:
    """Another algorithm, with the options that were changed and that it shares."""
    changed = changed_parameters(old) if isinstance(old, ReliefBase) else DEFAULT_OPTIONS
    return kind(**{each.name: changed[each.name] for each in fields(kind) if each.name in changed})


def changed_parameters(estimator: Any, usual: Any = None) -> dict[str, Any]:
    """Those that differ from `usual`'s, or else from the defaults of the estimator's class."""
    defaults = (type(estimator)() if usual is None else usual).get_params(deep=False)
    own = estimator.get_params(deep=False)
    return {name: value for name, value in own.items() if repr(value) != repr(defaults[name])}


def suited(recipe: Recipe, target: Target) -> Recipe:
    """The recipe with its scorer and cut spelled out, and an algorithm that suits the target."""
    scorer = recipe.used_scorer
    able = suiting(VARIANTS, target)
    variant = variant_of(scorer)
    if type(variant) not in able and (
        isinstance(variant, ReliefBase) or not _suits(variant, target)
    ):
        variant = switched(variant, able[0])
    if recipe.list_from is not None and not _suits(recipe.list_from, target):
        recipe = recipe.with_own_list
    recipe = replace(recipe, scorer=with_variant(scorer, variant), cut=recipe.used_cut)
    voters = getattr(recipe.list_from, "scorers", [])
    has_relief_first = bool(voters) and isinstance(variant_of(voters[0]), ReliefBase)
    return with_own_voter(recipe) if has_relief_first else recipe


def _suits(rival: Scorer, target: Target) -> bool:
    return all(each.suits(target) for each in getattr(rival, "scorers", [rival]))


def addressed(recipe: Recipe, parameters: dict[str, Any]) -> dict[str, Any]:
    """Send a plain recipe's parameters to this one's algorithm, inside whatever wraps it."""
    path = variant_path(recipe)
    return {name.replace("scorer", path, 1): value for name, value in parameters.items()}


def is_in_force(recipe: Recipe, parameters: dict[str, Any]) -> bool:
    return bool(parameters) and addressed(recipe, parameters).items() <= recipe.get_params().items()


def within(recipe: Recipe, names: np.ndarray) -> Recipe:
    """The recipe with its features given by name, and without those that the table lacks.

    A list of the user's own ends when none of its features is left.
    """

    def known(features: Any) -> list[str]:
        named = (names[n] if isinstance(n, Integral) and n < len(names) else n for n in features)
        return [name for name in named if name in names]

    if recipe.exclude is not None:
        recipe = replace(recipe, exclude=known(recipe.exclude) or None)
    if isinstance(own := recipe.list_from, Chosen):
        features = known(own.features)
        if set(features) <= set(recipe.exclude or ()):
            return recipe.with_own_list
        recipe = replace(recipe, list_from=replace(own, features=features))
    return recipe


def without_columns(recipe: Recipe) -> Recipe:
    """The recipe without the settings that belong to one table's columns."""
    tied = {
        name: None
        for name, value in recipe.get_params().items()
        if name.endswith("nominal")
        or (name.endswith("distance_weights") and not isinstance(value, str))
    }
    return clone(recipe).set_params(**tied)
