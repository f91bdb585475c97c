"""Simulated studies of every ordinary design, as the files that their owners would have."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.signal import lfilter

import relief_core as core

N_FEATURES = 20
REAL = "f0"
_MOVED = np.resize([0, 1, 0, -1], N_FEATURES)  # a design moves every other feature


class Design(NamedTuple):
    """What a design does to the target and to the features, and the columns that tell of it."""

    target: Any = 0.0
    features: Any = 0.0
    columns: dict[str, Any] = {}  # noqa: RUF012
    covariates: tuple[str, ...] = ()  # those that a file cannot tell from features
    subjects: np.ndarray | None = None  # each has one target
    sets: np.ndarray | None = None  # each has every class
    facts: dict[str, tuple] = {}  # the reading options that are true of it  # noqa: RUF012
    noise: float = 1.0  # in the target and the features that the design moves
    cause: np.ndarray | None = None  # what `REAL` measures, where the design is the signal
    is_counted: bool = False  # the features are counts, and the cause is their total


def _plain(rng: np.random.Generator, n: int) -> Design:
    return Design()


def _batches(rng: np.random.Generator, n: int) -> Design:
    """Of two classes, about 85% of the cases are in one batch."""
    batch = rng.integers(2, size=n)
    side = 2.0 * batch - 1
    columns = {"batch": np.array(["A", "B"])[batch]}
    return Design(1.3 * side, np.outer(side, _MOVED), columns)


def _covariates(count: int, rng: np.random.Generator, n: int) -> Design:
    """Of one or three, the first has a V-shaped effect."""
    values = rng.normal(size=(n, count))
    effects = values.copy()
    if count % 2:
        effects[:, 0] = (np.abs(values[:, 0]) - 0.8) / 0.6
    total = 1.3 * effects.sum(axis=1) / np.sqrt(count)
    columns = dict(
        zip(("age", "bmi", "dose", "pulse"), (50 + 10 * values.T).round(1), strict=False)
    )
    return Design(total, np.outer(total, _MOVED), columns, tuple(columns))


def _subjects(naming: Callable[..., dict], size: int, rng: np.random.Generator, n: int) -> Design:
    subject, repeat = np.divmod(np.arange(n), size)
    own = rng.normal(size=(subject.max() + 1, N_FEATURES))[subject] * (np.arange(N_FEATURES) > 0)
    columns = naming(subject + 1, repeat)
    return Design(0.0, own, columns, subjects=subject, facts={"groups": (*columns, True)})


def _replicates(subject: np.ndarray, repeat: np.ndarray) -> dict[str, Any]:
    return {"sample": [f"S{s}{'abcd'[r]}" for s, r in zip(subject, repeat, strict=True)]}


def _litters(subject: np.ndarray, repeat: np.ndarray) -> dict[str, Any]:
    return {"litter": subject}


def _pairs(rng: np.random.Generator, n: int) -> Design:
    subject = np.arange(n) // 2
    own = rng.normal(size=(n, N_FEATURES + 1))[subject]
    return Design(own[:, 0], own[:, 1:], {"patient": [f"P{s}" for s in subject]}, sets=subject)


def _paths(memory: float, rng: np.random.Generator, n: int) -> np.ndarray:
    paths = lfilter([1], [1, -memory], rng.normal(size=(n, N_FEATURES + 1)), axis=0)
    return 2 * (paths - paths.mean(axis=0)) / paths.std(axis=0)


def _dates(n: int) -> np.ndarray:
    return pd.date_range("2020-01-01", periods=n).strftime("%Y-%m-%d").to_numpy()


def _series(memory: float, noise: float, rng: np.random.Generator, n: int) -> Design:
    paths = _paths(memory, rng, n)
    moved = paths[:, 1:] * np.abs(_MOVED)
    facts = {"order": ("date", True)}
    return Design(paths[:, 0], moved, {"date": _dates(n)}, facts=facts, noise=noise)


def _windows(rng: np.random.Generator, n: int) -> Design:
    return _series(0.9, 0.3, rng, n)._replace(columns={})


def _machines(rng: np.random.Generator, n: int) -> Design:
    """Four machines wander independently, and each is read on every date."""
    day, machine = np.divmod(np.arange(n), 4)
    paths = np.stack([_paths(1.0, rng, n // 4) for _ in range(4)])[machine, day]
    columns = {"date": _dates(n)[day], "machine": np.array(list("ABCD"))[machine]}
    facts = {"order": ("date", True), "groups": ("machine",)}
    return Design(paths[:, 0], paths[:, 1:] * np.abs(_MOVED), columns, facts=facts)


def _wear(rng: np.random.Generator, n: int) -> Design:
    return Design(columns={"date": _dates(n)}, cause=np.linspace(-1.7, 1.7, n))


def _sites(rng: np.random.Generator, n: int) -> Design:
    site = np.arange(n) // 5
    columns = {"site": [f"site {each}" for each in site]}
    return Design(columns=columns, cause=rng.normal(size=n)[site], facts={"groups": ("site",)})


def _totals(rng: np.random.Generator, n: int) -> Design:
    return Design(cause=rng.normal(size=n), is_counted=True)


def _drift(rng: np.random.Generator, n: int) -> Design:
    order = rng.permutation(n) + 1
    drift = 1.3 * (order - order.mean()) / order.std()
    return Design(drift, np.outer(drift, _MOVED), {"injection_order": order})


DESIGNS: dict[str, Callable[[np.random.Generator, int], Design]] = {
    "plain": _plain,
    "batches": _batches,
    "1 covariate": partial(_covariates, 1),
    "2 covariates": partial(_covariates, 2),
    "3 covariates": partial(_covariates, 3),
    "4 covariates": partial(_covariates, 4),
    "replicates": partial(_subjects, _replicates, 2),
    "litters": partial(_subjects, _litters, 4),
    "pairs": _pairs,
    "AR(0.8)": partial(_series, 0.8, 1.0),
    "random walks": partial(_series, 1.0, 1.0),
    "walks without noise": partial(_series, 1.0, 0.0),
    "undated windows": _windows,
    "machines on the same dates": _machines,
    "drift": _drift,
    "the date is the signal": _wear,
    "the site is the signal": _sites,
    "the total is the signal": _totals,
}
FEATURES: dict[str, Callable[[np.ndarray, np.random.Generator], np.ndarray]] = {
    "normal": lambda x, rng: x.round(3),
    "skewed": lambda x, rng: np.exp(x).round(4),
    "zero-inflated": lambda x, rng: np.where(x > 0.5, np.exp(x), 0).round(3),
    "yes/no": lambda x, rng: 1 * (x > 0.8),
    "nominal": lambda x, rng: np.array(list("cadb"))[np.digitize(x, [-1, 0, 1])],
    "with gaps": lambda x, rng: np.where(rng.random(x.shape) < 0.15, np.nan, x.round(3)),
}


def _classes(shares: list[float], latent: np.ndarray) -> dict[str, Any]:
    edges = np.quantile(latent[:, 0], np.cumsum(shares))
    return {"outcome": np.array(["low", "high", "highest"])[np.digitize(latent[:, 0], edges)]}


def _survival(longer: float, dependence: float, latent: np.ndarray) -> dict[str, Any]:
    """The hazards are not proportional. The follow-up may depend on a feature that is no marker."""
    event = np.exp(-0.7 * latent[:, 0])
    end = np.exp(longer + 0.5 * latent[:, 2] + dependence * latent[:, 3])
    end = end.clip(np.quantile(event, 0.1))  # so that some have the event
    return {"time": np.minimum(event, end).round(4), "status": 1 * (event <= end)}


TARGETS: dict[str, Callable[[np.ndarray], dict[str, Any]]] = {
    "two classes": partial(_classes, [0.5]),
    "rare class": partial(_classes, [0.8]),
    "three classes": partial(_classes, [0.33, 0.33]),
    "continuous": lambda latent: {"outcome": latent[:, 0].round(3)},
    "skewed": lambda latent: {"outcome": np.exp(0.7 * latent[:, 0]).round(4)},
    "two labels": lambda latent: {
        name: 1 * (column > np.median(column))
        for name, column in zip(("outcome", "other"), latent.T, strict=False)
    },
    "survival, lightly censored": partial(_survival, 1, 0),
    "survival, heavily censored": partial(_survival, -0.7, 0),
    "survival, uneven follow-up": partial(_survival, -0.7, 1),
}


class Cell(NamedTuple):
    design: str
    target: str
    features: str
    n_rows: int


def study(cell: Cell, seed: Any, effect: float = 0.0) -> core.Dataset:
    """Simulate a study, load its file and answer its questions. `REAL` has this effect."""
    rng = np.random.default_rng(seed)
    n = cell.n_rows
    design = DESIGNS[cell.design](rng, n)
    own = rng.normal(size=(n, N_FEATURES)) * np.where(_MOVED, design.noise, 1)
    errors = rng.normal(size=(n, 2)) * design.noise
    if design.cause is not None:
        own[:, 0] = design.cause + 0.3 * own[:, 0]
    if design.subjects is not None:
        own[:, 0] = own[design.subjects, 0]
        errors = errors[design.subjects]
    latent = errors + np.reshape(design.target + effect * own[:, 0], (-1, 1))
    if design.sets is not None and cell.target == "two classes":
        latent -= pd.DataFrame(latent).groupby(design.sets).transform("mean").to_numpy()
    values = FEATURES[cell.features](own + design.features, rng)
    if design.is_counted:  # with enough channels to be taken for genes
        values = rng.poisson(np.exp(0.5 * own[:, :1] + np.linspace(2, 6, 3 * N_FEATURES)))
    follow_up = np.column_stack([rng.normal(size=n), own[:, 2]])
    if design.subjects is not None:
        follow_up = follow_up[design.subjects * np.bincount(design.subjects)[0]]
    targets = TARGETS[cell.target](np.hstack([latent, follow_up]))
    table = pd.concat(
        [pd.DataFrame(design.columns), pd.DataFrame(values).add_prefix("f"), pd.DataFrame(targets)],
        axis=1,
    )
    load = partial(
        core.load_dataset,
        table.to_csv(index=False).encode(),
        list(targets) if "other" in targets else None,
        # Several times for one patient could be a time course, so the reader asks.
        task="survival" if "time" in targets and design.sets is not None else None,
    )
    options: dict[str, Any] = {"roles": dict.fromkeys(design.covariates, "covariate")}
    data = load(**options)
    while answer := _true_answer(data, design):
        roles = options["roles"] | answer.get("roles", {})
        options |= answer | {"roles": roles}
        data = load(**options)
    return data


def _true_answer(data: core.Dataset, design: Design) -> dict[str, Any] | None:
    """Return the options of the first answer on offer that is true of the design."""

    def is_true(option: str, value: Any) -> bool:
        if option == "roles":  # every feature was known beforehand, and no site is a nuisance
            return set(value.values()) <= {"numeric", "nominal"}
        return option == "group_parts" or value in design.facts.get(option, (False,))

    answers = (each.reading for note in data.notes_of("design question") for each in note.answers)
    return next((each for each in answers if all(map(is_true, each, each.values()))), None)
