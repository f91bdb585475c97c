"""Why a feature has its weight, read from the same links that the engine sums."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from relief_core.relief.engine import summing
from relief_core.relief.engine.nearest import RegressionRule
from relief_core.relief.engine.radius import RadiusRule
from relief_core.relief.engine.space import pair_diffs
from relief_core.relief.estimators import ReliefBase
from relief_core.relief.wrappers import Wrapper, variant_of
from relief_core.runtime.cache import cached
from relief_core.runtime.errors import DataError
from relief_core.runtime.progress import steps
from relief_core.runtime.summary import Summarised, Summary
from relief_core.runtime.threads import spans
from relief_core.samples.inputs import after_data, as_samples
from relief_core.samples.samples import Samples
from relief_core.simd.sum_kernels import Links


@dataclass(frozen=True, repr=False)
class Explanation(Summarised):
    """The weight is `miss_part - hit_part`, and also the sum of the samples' contributions.

    With a continuous target, a neighbour is a miss as far as its target differs.
    """

    by_sample: pd.DataFrame  # each row as a query: miss_part, hit_part, contribution
    by_class: pd.Series | None

    def summary(self) -> Summary:
        miss, hit = self.miss_part, self.hit_part
        text = f"The weight is {miss - hit:.4f}: {miss:.4f} from misses, less {hit:.4f} from hits."
        return Summary(text, None if self.by_class is None else self.by_class.to_frame("part"))

    @property
    def hit_part(self) -> float:
        return float(self.by_sample["hit_part"].sum())

    @property
    def miss_part(self) -> float:
        return float(self.by_sample["miss_part"].sum())


def explain(
    scorer: ReliefBase | Wrapper,
    X: Any,
    y: Any = None,
    feature: str | int | None = None,
    groups: Any = None,
) -> Explanation:
    """Take one feature's weight apart.

    Parameters
    ----------
    scorer : a Relief variant or wrapper
    X, y : a Dataset, or the features and the target
    feature : str or int
        A name or a position.
    groups : array-like, default=None

    Examples
    --------
    >>> parts = explain(ReliefF(), load_example("wine"), "alcohol")
    >>> round(parts.miss_part - parts.hit_part, 4)
    0.1192
    """
    y, named = after_data(X, y, feature, "feature")
    samples = scorer.adjusted(scorer.read(X, y, groups))
    miss, hit = _parts(*_deciding_fit(scorer, samples, _position(samples, named)))
    by_sample = pd.DataFrame({"miss_part": miss, "hit_part": hit, "contribution": miss - hit})
    target = samples.target
    by_class = None
    if target.has_classes:
        by_class = pd.Series(target.matrix.T @ (miss - hit), index=target.names)
    return Explanation(by_sample, by_class)


def prepared_rule(scorer: ReliefBase, samples: Samples) -> summing.Rule:
    rule = scorer.rule(samples, scorer.geometry(samples)[1], scorer.pooled_trial(samples))
    rule.prepare()
    return rule


def _position(samples: Samples, feature: str | int) -> int:
    names = samples.names if isinstance(feature, str) else np.arange(samples.n_features)
    if feature not in names:
        raise DataError(f"The table has no feature “{feature}”.")
    return int(np.argmax(names == feature))


def _deciding_fit(
    scorer: ReliefBase | Wrapper, samples: Samples, feature: int
) -> tuple[ReliefBase, Samples, int]:
    """For a wrapper, the inner fit that gave this feature its weight."""
    if not isinstance(scorer, Wrapper):
        return scorer, samples, feature
    weight = scorer.scores(samples).weights[feature]
    for fit in reversed(scorer.fits(samples)):
        for place in np.flatnonzero((fit.columns == feature) & (fit.weights == weight)):
            return _deciding_fit(fit.estimator, samples.select(fit.columns), int(place))
    return variant_of(scorer), samples, feature  # a constant column, which is in no fit


@cached
def _parts(scorer: ReliefBase, samples: Samples, feature: int) -> np.ndarray:
    """Two rows: each query's miss part and its hit part."""
    parts = np.zeros((2, samples.n_rows))
    if not samples.bounds.varying[feature]:
        return parts
    rule = prepared_rule(scorer, samples)
    column = scorer.geometry(samples)[0].column(feature)
    tallies = np.zeros(rule.n_sums)
    labels = samples.target.values
    for links in _all_links(rule):
        tallies += links.tallies.sum(axis=0)
        queries = links.queries[links.cells // rule.n_sums]
        sums = links.cells % rule.n_sums
        diffs = pair_diffs(column, queries, links.rows)[:, 0] ** (2 if scorer.squared else 1)
        if not isinstance(rule, RegressionRule):
            sums = (labels[queries] == labels[links.rows]).astype(int)
        if isinstance(rule, RadiusRule) and rule.switches.scores_likeness:
            far = (links.coefficients > 0) == sums  # these score by 1 - diff
            ones = rule.labelling.query_weights[queries[far], 0] * (1 - 2 * sums[far])
            parts[sums[far], queries[far]] += ones
        np.add.at(parts, (sums, queries), links.coefficients * diffs)
    if isinstance(rule, RegressionRule):
        n_a, n_ta = parts  # RReliefF's sums of the feature's diff, and of it times the target's
        return np.array([n_ta, n_a - n_ta]) * rule.factors(tallies)
    return parts * [[1], [-1]]


def _all_links(rule: summing.Rule) -> Iterator[Links]:
    for queries in steps(summing.batches(rule)):
        yield from rule.links(queries)


def suspects(
    scorer: ReliefBase | Wrapper, X: Any, y: Any = None, groups: Any = None
) -> pd.DataFrame:
    """List the samples that lie closer to their nearest misses than to their hits.

    The worst come first, and the index is the row's position. Both sides take the same number of
    neighbours. Where the classes overlap, many rightly labelled samples are listed too.

    Parameters
    ----------
    scorer : a Relief variant or wrapper
    X, y : a Dataset, or the features and the classes
    groups : array-like, default=None

    Examples
    --------
    >>> suspects(ReliefF(), load_example("wine")).columns.tolist()
    ['label', 'resembles', 'to_hits', 'to_misses', 'ratio']
    """
    scorer.check()
    samples = scorer.adjusted(as_samples(X, y, groups, "classes"))
    variant = variant_of(scorer)
    distances = variant.geometry(samples)[1]
    labels = samples.target.values
    k = getattr(variant, "n_neighbors", 10)
    rows = []
    for span in steps(spans(samples.n_rows, distances.batch_size)):
        queries = np.arange(span.start, span.stop)
        for query, row in zip(queries, distances.rows(queries), strict=True):
            others = np.flatnonzero(~np.isnan(row))
            alike = labels[others] == labels[query]
            hits = row[others[alike]]
            misses = others[~alike]
            # Half the class at most, or a small class would be compared by its farthest members.
            count = min(k, (len(hits) + 1) // 2, len(misses))
            if count:
                misses = misses[np.argpartition(row[misses], count - 1)[:count]]
                to_hits = np.partition(hits, count - 1)[:count].mean()
                resembles = np.bincount(labels[misses]).argmax()
                rows.append((query, resembles, to_hits, row[misses].mean()))
    table = pd.DataFrame(rows, columns=["row", "resembles", "to_hits", "to_misses"])
    table = table.set_index("row")
    table = table[table["to_misses"] < table["to_hits"]]
    names = np.array(samples.target.names, object)
    table.insert(0, "label", names[labels[table.index.to_numpy(int)]])
    table["resembles"] = names[table["resembles"].to_numpy(int)]
    return table.assign(ratio=table["to_misses"] / table["to_hits"]).sort_values("ratio")
