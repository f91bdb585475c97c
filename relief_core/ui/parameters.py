"""The control for each parameter of a recipe. A method gets those of the parameters that it has."""

from collections.abc import Iterable
from functools import partial
from typing import Any, NamedTuple

import streamlit as st

from relief_core.relief.engine.metrics import METRICS
from relief_core.selection.normalisation import NORMALISATIONS
from relief_core.ui import controls, session


class Number(NamedTuple):
    label: str
    help: str
    low: float | None
    high: float | None = None
    step: float = 1  # its type is the parameter's
    empty: str | None = None  # what no value means, where that is allowed
    slides_to: float | None = None


class Choice(NamedTuple):
    label: str
    help: str
    labels: dict[Any, str]


class Switch(NamedTuple):
    label: str
    help: str


PARAMETERS: dict[str, Number | Choice | Switch] = {
    "n_neighbors": Number(
        "Neighbours k",
        "How many nearest samples of each class are compared. Few is noisy; very many miss "
        "interactions.",
        1,
        slides_to=50,
    ),
    "metric": Choice(
        "Distance",
        "How the differences add up to say which samples are near.",
        {name: name.capitalize() for name in METRICS},
    ),
    "scaling": Choice(
        "Scaling",
        "How features are put on one scale, which is also the weights' unit. One outlier can set a "
        "range, and rank resists outliers best. With none, the features' own units decide.",
        {"zscore": "Z-score", "range": "Range", "rank": "Rank", "none": "None"},
    ),
    "sigma": Number(
        "Sigma",
        "Nearer neighbours count more: the j-th counts exp(−(j/σ)²).",
        0.01,
        step=1.0,
        empty="all count alike",
    ),
    "n_queries": Number(
        "Query samples",
        "Score from a random draw of the samples. Faster on tall tables, and noisier.",
        1,
        empty="all",
    ),
    "n_runs": Number("Draws", "How many draws of query samples are averaged.", 1),
    "random_state": Number("Seed", "Fixes the draws, so that a result repeats.", 0, 2**32 - 1),
    "squared": Switch(
        "Square the differences", "Large differences count more, as in the original Relief."
    ),
    "class_weight": Choice(
        "Balance the classes",
        "Fully: small classes count as much as large ones. Automatic does so for two classes; of "
        "more, each counts by the square root of its size.",
        {"auto": "Automatic", "balanced": "Fully", None: "No"},
    ),
    "drop": Number(
        "Share dropped a round", "Smaller is more careful, and slower.", 0.01, 0.99, 0.05
    ),
    "n_survivors": Number("Stop at", "How many features the last round holds.", 1, empty="a tenth"),
    "subset_size": Number(
        "Subset size", "How many features are scored together.", 1, empty="a fifth"
    ),
    "n_rounds": Number("Rounds", "How often each feature is scored.", 1),
    "max_rounds": Number("Most rounds", "It stops sooner if the weights settle.", 1),
    "log": Switch(
        "Log transform", "Weighs sign(x) × log2(1 + |x|). For skewed counts and intensities."
    ),
    "normalise": Choice(
        "Normalise the samples",
        "Removes differences in sequencing depth or dilution. Automatic is the median of ratios "
        "for sequencing counts, and otherwise none.",
        {"auto": "Automatic", None: "No"}
        | {name: each.label for name, each in NORMALISATIONS.items()},
    ),
    "min_count": Number(
        "Minimum count", "A feature must reach this in a tenth of the samples.", 0.0, step=1.0
    ),
    "min_variance": Number(
        "Minimum variance",
        "Leaves out the numeric features that vary no more than this.",
        0.0,
        step=0.1,
        empty="off",
    ),
    "encode_above": Number(
        "Target-encode above",
        "A nominal feature with more values than this becomes a number.",
        1,
        empty="off",
    ),
    "alpha": Number(
        "Significance level",
        "Above chance: the risk of any false find. False discovery rate: their share.",
        0.0001,
        0.9999,
        0.01,
    ),
    "n": Number("Number of features", "How many of the best are kept.", 1),
    "all_pairs": Switch("Scan all pairs", "In a table this large that is slow, in every fold too."),
    "after_pruning": Switch(
        "Count after pruning", "Go down the ranking until this many are not redundant."
    ),
    "p": Number("Percent of features", "The share of the best that is kept.", 0.001, 100.0, 1.0),
    "w": Number(
        "Minimum weight",
        "Features with at least this weight are kept. Its unit follows the scaling: weights in "
        "z-scores are about five times those in ranges.",
        None,
        step=0.01,
    ),
    "threshold": Number(
        "Stable from", "The share of subsamples that must select a feature.", 0.01, 1.0, 0.05
    ),
    "max_correlation": Number(
        "Correlation threshold",
        "A feature goes if its |r| with a better one reaches this. Higher keeps more.",
        0.3,
        step=0.01,
        slides_to=1.0,
    ),
    "correlation": Choice(
        "Correlation",
        "Spearman uses ranks, so it resists outliers.",
        {"pearson": "Pearson", "spearman": "Spearman"},
    ),
    "n_features_to_select": Number(
        "Number to pick", "The most candidates that are picked.", 1, empty="automatic"
    ),
}


def parameter(path: str) -> None:
    """`path` is as in `Recipe.set_params`, such as "scorer__n_neighbors"."""
    state = session.current()
    spec = PARAMETERS[path.rpartition("__")[2]]
    value = state.analysis.recipe.get_params()[path]
    common = {"key": path, "help": spec.help}

    def write(new: Any) -> None:
        state.change({path: new})

    if isinstance(spec, Choice):
        controls.choice(spec.label, spec.labels, value, write, **common)
    elif isinstance(spec, Switch):
        controls.bound(st.toggle, spec.label, bool(value), write, **common)
    else:
        _number(spec, value, write, common)


def grid(prefix: str, names: Iterable[str], across: int = 3) -> None:
    """Those of the parameters that the recipe has under this prefix, in rows."""
    known = session.analysis().recipe.get_params()
    paths = [prefix + name for name in names if prefix + name in known]
    for start in range(0, len(paths), across):
        for column, path in zip(
            st.columns(across, vertical_alignment="bottom"), paths[start:], strict=False
        ):
            with column:
                parameter(path)


def _number(spec: Number, value: Any, write: Any, common: dict[str, Any]) -> None:
    """The limits widen to hold a value that came from saved settings or a sweep."""
    kind = type(spec.step)
    value = None if value is None else kind(value)
    low = spec.low if value is None or spec.low is None else min(spec.low, value)
    if spec.slides_to is not None:
        limits = {"min_value": low, "max_value": max(spec.slides_to, value)}
        controls.bound(st.slider, spec.label, value, write, step=spec.step, **limits, **common)
        return
    options = {
        "min_value": low,
        "max_value": spec.high,
        "step": spec.step,
        "placeholder": spec.empty,
    }
    options |= {"format": "%g"} if kind is float else {}
    number_input = partial(st.number_input, value=None if spec.empty else "min")
    controls.bound(number_input, spec.label, value, write, **options, **common)
