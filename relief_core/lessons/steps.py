"""Relief one query at a time, read from the links that the engine sums."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from relief_core.project import catalog
from relief_core.relief.engine.space import pair_diffs
from relief_core.relief.estimators import Relief, ReliefBase, ReliefF
from relief_core.relief.explain import prepared_rule
from relief_core.relief.wrappers import variant_of
from relief_core.samples.inputs import as_samples
from relief_core.samples.samples import Samples
from relief_core.selection.recipe import Recipe


@dataclass(frozen=True)
class Step:
    """One query's neighbours, and their diffs on the features that are shown."""

    query: int
    neighbours: np.ndarray
    is_hit: np.ndarray
    shares: np.ndarray  # how much each counts: positive for a miss, negative for a hit
    diffs: pd.DataFrame  # neighbours × features, squared if the scorer squares them

    @property
    def miss_part(self) -> pd.Series:
        return self.diffs[~self.is_hit].T @ self.shares[~self.is_hit]

    @property
    def hit_part(self) -> pd.Series:
        return self.diffs[self.is_hit].T @ -self.shares[self.is_hit]

    @property
    def update(self) -> pd.Series:
        return self.miss_part - self.hit_part


def step(scorer: ReliefBase, samples: Samples, query: int, features: list[int]) -> Step:
    """For a target of classes, and a scorer that takes every row as a query."""
    rule = prepared_rule(scorer, samples)
    labels = samples.target.values
    (links,) = rule.links(np.array([query]))
    is_used = links.coefficients != 0
    rows = links.rows[is_used]
    space = scorer.geometry(samples)[0]
    diffs = np.hstack(
        [pair_diffs(space.column(f), np.full(len(rows), query), rows) for f in features]
    )
    query_weight = rule.labelling.query_weights[query, 0]  # type: ignore[attr-defined]
    shares = links.coefficients[is_used] / (query_weight or 1)
    table = pd.DataFrame(diffs ** (2 if scorer.squared else 1), columns=samples.names[features])
    return Step(query, rows, labels[rows] == labels[query], shares.astype(float), table)


def working(samples: Samples, one: Step, features: list[int], ids: list[str]) -> pd.DataFrame:
    """The query and its neighbours, with their values as they are drawn and their diffs."""
    rows = np.append(one.query, one.neighbours)
    table = {
        "sample": [ids[row] for row in rows],
        "role": ["query", *np.where(one.is_hit, "hit", "miss")],
        "counts": np.append(np.nan, np.abs(one.shares)),
    }
    for place, feature in enumerate(features):
        name = samples.names[feature]
        table[f"value of {name}"] = samples.values[rows, feature]
        table[f"diff in {name}"] = np.append(np.nan, one.diffs.iloc[:, place])
    return pd.DataFrame(table)


def scales_sentence(scorer: ReliefBase, samples: Samples, features: list[int]) -> str:
    """Say how a gap along an axis becomes a diff."""
    spread: dict[str, Any] = {
        "range": ("range", lambda x: np.nanmax(x) - np.nanmin(x)),
        "zscore": ("standard deviation", np.nanstd),
    }
    sentences = []
    for feature in dict.fromkeys(features):
        rule = "the gap between ranks, as a share of all" if scorer.scaling == "rank" else "the gap"
        if samples.nominal[feature]:
            rule = "1 if the categories differ, and otherwise 0"
        elif scorer.scaling in spread:
            name, measure = spread[scorer.scaling]
            rule = f"the gap divided by its {name}, {measure(samples.values[:, feature]):.4g}"
        sentences.append(f"A diff in “{samples.names[feature]}” is {rule}.")
    squared = ["Each is then squared."] if scorer.squared else []
    return " ".join([*sentences, *squared, "A sum adds up each diff times how much it counts."])


def as_relieff(recipe: Recipe) -> ReliefF:
    """ReliefF with the recipe's options, and every row a query."""
    scorer: Any = catalog.switched(variant_of(recipe.weighting.prepared_scorer), ReliefF)
    return replace(scorer, n_queries=None, nominal=None)


def textbook_update(rows: pd.DataFrame) -> Step:
    """The original Relief, unscaled, on three rows: a query, a hit and a miss."""
    samples = as_samples(rows, ["own", "own", "other"])
    update = step(Relief(scaling="none", squared=False), samples, 0, list(range(rows.shape[1])))
    # In the engine's single precision, large diffs would lose the decimals that paper keeps.
    exact = (rows.iloc[update.neighbours] - rows.iloc[0]) ** 2
    return replace(update, diffs=exact.reset_index(drop=True))


TEXTBOOK = pd.DataFrame(
    [[0.0, 0, 0], [0.1, 0, 0.8], [0.9, 0.1, 0]],
    ["query", "hit", "miss"],
    ["first", "second", "third"],
)
