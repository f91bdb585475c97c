"""What the covariates have to do with the outcome, and what adjusting for them changes."""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from relief_core.evidence.cross_validator import CrossValidator, Split
from relief_core.prediction.measures import Estimate, estimate, measure
from relief_core.runtime.cache import cached
from relief_core.samples.adjustment import Basis, regress
from relief_core.samples.samples import Samples
from relief_core.samples.truth import Truth, truth_of
from relief_core.selection.chance.alone import evidence_alone
from relief_core.selection.chance.permutations import Draws
from relief_core.selection.recipe import Recipe


def _as_features(samples: Samples) -> Samples:
    """Return a table whose features are the covariates."""
    assert samples.covariates is not None
    values, encoding = samples.covariates
    return samples.derive(
        "covariates",
        values=values,
        nominal=encoding.nominal,
        encoding=encoding,
        covariates=None,
        holds_counts=False,
    )


def _explained_share(samples: Samples, covariate: int) -> float:
    """Return the share of the target's variance that it accounts for, averaged over columns."""
    assert samples.covariates is not None
    values, encoding = samples.covariates
    own = np.array([covariate])
    chosen = samples.covariates._replace(values=values[:, own], encoding=encoding.select(own))
    terms = Basis.fit(chosen).of(chosen.values)
    y = samples.target.to_fit
    return np.mean((terms @ regress(terms, y)).var(axis=0) / y.var(axis=0).clip(1e-300))


def cannot_be_separated(samples: Samples) -> bool:
    """Whether the covariates or the order give the target, or one of its classes, away."""
    return not truth_of(samples).can_be_scored


def covariate_table(samples: Samples) -> pd.DataFrame:
    """List how closely each covariate tracks the outcome."""
    own = _as_features(samples)
    shares = [_explained_share(samples, each) for each in range(own.n_features)]
    columns = {"explains": shares, "p": evidence_alone(own, Draws()).p_values}
    return pd.DataFrame(columns, pd.Index(own.names, name="covariate"))


class Changes(NamedTuple):
    """The candidates, by name, that the adjustment takes away and brings in."""

    removed: list[str]
    added: list[str]


def adjustment_changes(recipe: Recipe, samples: Samples) -> Changes:
    before = recipe.select(samples.unadjusted()).candidates
    after = recipe.select(samples).candidates
    return Changes(
        samples.names[before[~np.isin(before, after)]].tolist(),
        samples.names[after[~np.isin(after, before)]].tolist(),
    )


class Gain(NamedTuple):
    alone: Estimate  # of the covariates
    together: Estimate  # with the recipe's features
    change: Estimate  # paired over the same folds


@cached
def beyond_covariates(recipe: Recipe, validator: CrossValidator) -> Gain:
    """Here the covariates are features too, so the scores are plain ones."""
    plain = replace(validator, samples=validator.samples.unadjusted())
    scores = plain.pooled(validator.each(partial(_without_and_with, recipe, plain.truths)))
    alone, together = scores.T
    change = estimate(together - alone, validator.folds)
    return Gain(plain.estimate(alone), plain.estimate(together), change)


def _without_and_with(recipe: Recipe, truths: list[Truth], split: Split) -> list[float]:
    """Score the covariates alone, and then with the features that the recipe keeps."""
    chosen = split.choose(recipe)
    kept = chosen.features
    prepared = recipe.prepare(split.train)
    train = _as_features(split.train)
    test = _as_features(split.test)
    both = replace(
        train,
        values=np.hstack([train.values, prepared.samples.values[:, kept]]),
        nominal=np.append(train.nominal, prepared.samples.nominal[kept]),
    )
    new = np.hstack([test.values, prepared.steps.apply_to(split.test)[:, kept]])
    scores = []
    for width in (train.n_features, both.n_features):
        predictions = chosen.model.fit(both, np.arange(width)).predict(new, test.target)
        scores.append(float(measure(split.validator.scoring, truths[split.number], predictions)))
    return scores
