"""The one engine: a rule supplies links, batch by batch, and the kernel sums them."""

from abc import ABC, abstractmethod
from collections.abc import Iterator

import numpy as np

from relief_core.relief.engine.distances import Distances
from relief_core.relief.engine.pair_table import SMALL_WORK
from relief_core.relief.engine.space import Space
from relief_core.relief.engine.trials import Trials
from relief_core.runtime.progress import portion
from relief_core.runtime.threads import spans, threaded
from relief_core.simd.lanes import padded
from relief_core.simd.sum_kernels import Links, add_sums, add_trial_sums

LINKS_AT_ONCE = 2_000_000


class Rule(ABC):
    """Which rows are a query's neighbours, and how much each counts."""

    def __init__(self, distances: Distances, trials: Trials) -> None:
        self.distances, self.trials = distances, trials
        self.n_sums = len(trials)

    @property
    @abstractmethod
    def links_per_query(self) -> int:
        """A rough count for one trial, to size the batches and the progress bar."""

    @abstractmethod
    def links(self, queries: np.ndarray) -> Iterator[Links]:
        """The links of these queries, in pieces of bounded size."""

    def prepare(self) -> None:
        """Do what all batches share, before the threads start."""
        self.distances.expect(len(self.trials.queries))

    def weights(self, sums: np.ndarray, tallies: np.ndarray) -> np.ndarray:
        """Trials × features, from the sums of coefficient × diff."""
        return sums + tallies[:, None] if tallies.any() else sums


def weigh(space: Space, rule: Rule, squared: bool, n_jobs: int | None) -> np.ndarray:
    """Trials × features."""
    add = add_sums if rule.n_sums == 1 else add_trial_sums

    def sum_batch(queries: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        sums, tallies = np.zeros((rule.n_sums, padded(space.n_features))), np.zeros(rule.n_sums)
        for links in rule.links(queries):
            tallies += links.tallies.sum(axis=0)
            for block in space.blocks():
                add(block, links, squared, sums)
        return sums, tallies

    links_per_query = rule.links_per_query * rule.n_sums
    share = rule.distances.share_up_front(links_per_query)
    with portion(0, share):
        rule.prepare()
    with portion(share, 1):
        results = threaded(sum_batch, batches(rule), n_jobs)
        sums, tallies = next(results)
        for more_sums, more_tallies in results:
            sums += more_sums
            tallies += more_tallies
    weights = rule.weights(sums[:, : space.n_features], tallies)
    weights[:, ~space.varying] = 0
    return weights


def batches(rule: Rule) -> list[np.ndarray]:
    """The queries in even batches. Their size never depends on the number of threads."""
    queries = rule.trials.queries
    work = len(queries) * rule.links_per_query * rule.n_sums * rule.distances.space.n_features
    count = -(-len(queries) // rule.distances.batch_size)
    if work > SMALL_WORK:
        count += count % 2
    return [queries[span] for span in spans(len(queries), -(-len(queries) // count))]
