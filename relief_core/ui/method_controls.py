"""Controls for the choice of method at each step."""

import re
from dataclasses import fields
from functools import partial, reduce
from typing import Any

import streamlit as st

from relief_core.base import Scorer
from relief_core.evidence.refitted_cuts import Stable
from relief_core.prediction.margin_search import MarginSearch
from relief_core.prediction.measures import scorings
from relief_core.prediction.models import models_for
from relief_core.project import catalog
from relief_core.project.analysis import most_neighbours
from relief_core.project.panel_results import positive_of
from relief_core.project.settings import MOST_FOLDS, MOST_REPEATS
from relief_core.reading.distance_weights import read_weights
from relief_core.reading.formats.sheet import Source
from relief_core.relief.estimators import ReliefBase, ReliefF
from relief_core.relief.wrappers import TuRF, VLSRelief, Wrapper, variant_of
from relief_core.rivals.greedy import MRMR
from relief_core.rivals.lasso import Lasso
from relief_core.runtime.errors import DataError
from relief_core.selection.cuts import AboveChance
from relief_core.selection.recipe import DEFAULT_OPTIONS
from relief_core.ui import controls, parameters, session, show
from relief_core.ui.markdown import code, plain

_PRUNE = "prune"
_KEEP_ALL = "keep all"
_SELDOM_CHANGED = ("all_pairs", "random_state", "n_neighbors")  # of a cut


def weighting() -> None:
    state = session.current()
    recipe = state.analysis.recipe
    target = state.analysis.samples.target
    path = catalog.variant_path(recipe)
    variant = variant_of(recipe.used_scorer)
    left, right = st.columns(2)
    with left:
        controls.choice(
            "Algorithm",
            _labels([*catalog.suiting(catalog.VARIANTS, target), type(variant)]),
            type(variant),
            state.switch_algorithm,
            help="The members of the Relief family differ in which samples count as neighbours.",
        )
    if not state.analysis.uses_relief:
        return
    if hasattr(variant, "n_neighbors"):
        with right:
            parameters.parameter(f"{path}__n_neighbors")
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(catalog.VARIANTS[type(variant)].hint)
        if isinstance(variant, ReliefF):
            _textbook_switch(path, variant)
    with (more := show.folded("More settings")):
        if more.open:
            _more_settings(path, variant)


def _more_settings(path: str, variant: ReliefBase) -> None:
    state = session.current()
    recipe = state.analysis.recipe
    target = state.analysis.samples.target
    st.button(
        "Follow the MATLAB tutorials",
        on_click=state.follow_tutorials,
        help="Sets every step: z-scores, Relief with Euclidean distance, a cut at the largest "
        "gap, pruning at 0.85, and 3-NN on five folds. MI comparison then has the consensus.",
    )
    parameters.grid(f"{path}__", ["metric", "scaling", "sigma"])
    parameters.grid(
        f"{path}__",
        ["n_queries", "n_runs", "random_state"] if variant.n_queries else ["n_queries"],
    )
    parameters.grid(f"{path}__", ["class_weight", "squared"] if target.has_classes else ["squared"])
    _distance_weights(f"{path}__distance_weights", variant.distance_weights)
    _wrappers(recipe.used_scorer, variant)
    st.caption("Before weighting, and fitted inside every fold:")
    normalises = recipe.weighting.preparation.method(state.analysis.samples) is not None
    parameters.grid("", ["normalise", "min_count", "log"] if normalises else ["normalise", "log"])
    parameters.grid("", ["min_variance", "encode_above"])


def _textbook_switch(path: str, variant: ReliefF) -> None:
    state = session.current()
    textbook = {name: getattr(ReliefF, name) for name in DEFAULT_OPTIONS}

    def write(is_on: bool) -> None:
        options = textbook if is_on else DEFAULT_OPTIONS
        state.change({f"{path}__{name}": value for name, value in options.items()})

    controls.bound(
        st.toggle,
        "As in MATLAB and Weka",
        all(getattr(variant, name) == value for name, value in textbook.items()),
        write,
        help="The textbook divides each difference by the feature's range, and lets large classes "
        "count more. The default uses z-scores and balances the classes, so that outliers and "
        "unequal classes mislead it less.",
    )


def _wrappers(scorer: Scorer, variant: Scorer) -> None:
    state = session.current()
    present = list[type]()
    while isinstance(scorer, Wrapper):
        present = [*present, type(scorer)]
        scorer = scorer.inner
    chains = [(), *((kind,) for kind in catalog.WRAPPERS), (TuRF, VLSRelief)]
    controls.choice(
        "Repeat the weighting",
        {chain: " around ".join(map(catalog.label, chain)) or "No" for chain in chains},
        tuple(present),
        lambda chain: state.change(
            {"scorer": reduce(lambda s, kind: kind(s), chain[::-1], variant)}
        ),
        help="\n\n".join(f"**{each.label}**: {each.hint}" for each in catalog.WRAPPERS.values()),
    )
    for depth in range(len(present)):
        names = ["drop", "n_survivors", "subset_size", "n_rounds", "max_rounds"]
        parameters.grid("scorer__" + "estimator__" * depth, names)


def _distance_weights(path: str, present: Any) -> None:
    state = session.current()
    given = not isinstance(present, str | None)

    def write(kind: str | None) -> None:
        ones = [1.0] * state.analysis.samples.n_features
        state.change({path: ones if kind == "given" else kind})

    def receive(file: Source) -> None:
        try:
            state.change({path: read_weights(file, state.analysis.samples.names)})
        except DataError as error:
            st.error(plain(error))

    controls.choice(
        "Distance weighted by",
        {None: "Nothing", "mutual_information": "Mutual information", "given": "My own weights"},
        "given" if given else present,
        write,
        help="Lets some features count more in deciding which samples are near.",
    )
    if given:
        controls.upload(
            "Weights file",
            receive,
            help=(
                "Two columns: feature and weight. Use outside knowledge, not results from these "
                "data."
            ),
        )
        st.caption(f"The weights now run from {min(present):g} to {max(present):g}.")


def cut() -> None:
    state = session.current()
    present = state.analysis.recipe.used_cut
    columns = st.columns(3, vertical_alignment="bottom")
    with columns[0]:
        controls.choice(
            "Rule",
            _labels(catalog.CUTS),
            type(present),
            state.switch_cut,
            help="How far down the ranking to go.",
        )
    names = [each.name for each in fields(present) if each.name in parameters.PARAMETERS]
    names = [name for name in names if name not in _SELDOM_CHANGED]
    for column, name in zip(columns[1:], names, strict=False):
        with column:
            parameters.parameter(f"cut__{name}")
    if isinstance(present, Stable):
        with columns[2]:
            controls.choice(
                "Rule in each subsample",
                _labels(kind for kind in catalog.CUTS if kind is not Stable),
                type(present.cut or AboveChance()),
                state.switch_stable_rule,
            )
    st.caption(catalog.CUTS[type(present)].hint)


def redundancy() -> None:
    state = session.current()
    recipe = state.analysis.recipe
    stage = recipe.second_stage
    present = type(stage) if stage else _KEEP_ALL if recipe.max_correlation is None else _PRUNE

    def write(kind: Any) -> None:
        state.switch_redundancy(None if isinstance(kind, str) else kind, kind != _KEEP_ALL)

    first, second, third = st.columns(3)
    with first:
        controls.choice(
            "Method",
            {
                _PRUNE: "Correlation pruning",
                MarginSearch: "Margin search",
                MRMR: "mRMR",
                Lasso: "Lasso",
                _KEEP_ALL: "Keep all",
            },
            present,
            write,
            help="Pruning drops near copies. Margin search and mRMR pick a set number that add to "
            "each other. Lasso keeps what a sparse linear model needs.",
        )
    with second:
        if present != _KEEP_ALL:
            parameters.parameter(
                "max_correlation" if present == _PRUNE else "second_stage__n_features_to_select"
            )
    with third:
        parameters.parameter("correlation")


def contrast() -> None:
    """Let the user turn a fold change round. It is the panel's positive class too."""
    state = session.current()
    analysis = state.analysis
    positive = positive_of(analysis)
    if positive is None or not analysis.samples.is_small_experiment:
        return
    first, second = analysis.samples.target.names
    controls.choice(
        "Fold changes",
        {first: f"{first} over {second}", second: f"{second} over {first}"},
        (first, second)[positive],
        lambda name: state.change_panel(positive=name),
        width=320,
    )


def model(**look: Any) -> None:
    state = session.current()
    target = state.analysis.samples.target
    controls.choice(
        "Model",
        {name: kind.label(target) for name, kind in models_for(target).items()},
        state.analysis.settings.cv_options.model,
        lambda kind: state.validate_with(model=kind),
        help="It predicts the target from the features. KNN lets the nearest samples vote.",
        **look,
    )


def measure(**look: Any) -> None:
    state = session.current()
    target = state.analysis.samples.target
    controls.choice(
        "Measure",
        {name: target.measures[name].label for name in scorings(target)},
        state.analysis.scoring,
        lambda name: state.validate_with(scoring=name),
        help="Higher is better. If one class is over three times another, the model weighs the "
        "classes equally, unless the measure is plain accuracy.",
        **look,
    )


def curve_counts() -> None:
    state = session.current()

    def write(typed: str) -> None:
        words = re.findall(r"[^\s,;，、]+", typed)
        if all(word.isdecimal() and int(word) for word in words):
            state.view(counts=tuple(sorted({*map(int, words)})))
        else:
            st.toast(f"The counts must be whole numbers from 1, and not {code(typed)}.")

    present = ", ".join(map(str, state.record.views.counts))
    controls.bound(
        st.text_input, "Counts to score", present, write, placeholder="such as 5, 10, 20"
    )


def folds() -> None:
    state = session.current()
    present = state.analysis.settings.cv_options
    with st.container(horizontal=True):
        _fold_count("Folds", "n_folds", 2, MOST_FOLDS, "Fewer are used when a class is small.")
        _fold_count("Repeats", "n_repeats", 1, MOST_REPEATS, "Each splits the samples anew.")
        most = most_neighbours(present, state.analysis.samples)
        controls.bound(
            partial(st.number_input, value=None, min_value=1, max_value=most, step=1),
            "KNN's k",
            present.n_neighbors,
            lambda k: state.validate_with(n_neighbors=k),
            placeholder="suits the table",
            help="How many neighbours vote. This is not Relief's k.",
        )


def _fold_count(label: str, name: str, low: int, high: int, about: str) -> None:
    state = session.current()
    folds = state.analysis.settings.cv_options.cv
    controls.bound(
        partial(st.number_input, min_value=low, max_value=high, step=1, help=about),
        label,
        getattr(folds, name) or folds.repeats_for(state.analysis.samples),
        lambda new: state.validate_with(cv=folds._replace(**{name: new})),
    )


def _labels(kinds: Any) -> dict[Any, str]:
    return {kind: catalog.label(kind) for kind in kinds}
