"""Compile the usual kernels into numba's cache on disk, from which the dashboard loads them.

The dashboard starts this as a second process. It can also be run when an image is built.
"""

from dataclasses import replace

import numpy as np

from relief_core.evidence.agreement import agreement
from relief_core.evidence.validation import validate
from relief_core.prediction.panel import Panel
from relief_core.project import catalog
from relief_core.reading.examples import load_example
from relief_core.relief.explain import explain, suspects
from relief_core.samples.inputs import as_samples
from relief_core.selection.chance.alone import evidence_alone
from relief_core.selection.chance.pairs import score_pairs, shortlist_pairs
from relief_core.selection.chance.permutations import Draws
from relief_core.selection.recipe import Recipe


def warm_up() -> None:
    wine = load_example("wine")
    recipe = Recipe()
    samples = as_samples(wine.X, wine.y)
    # The first page compiles Relief's own kernels meanwhile, and needs these next.
    evidence_alone(samples, Draws())
    score_pairs(samples, shortlist_pairs(samples))
    validate(Panel(), samples, cv=2)
    agreement(recipe, samples)
    explain(recipe.used_scorer, samples, None, 0)
    suspects(recipe.used_scorer, samples, None)
    steps = np.where(wine.X.index % 2, 1, np.nan)
    gappy = wine.X.assign(code=wine.y.astype("category"), gap=steps * wine.X.index)
    for kind in catalog.suiting(catalog.VARIANTS, samples.target):
        replace(recipe, scorer=kind()).fit(gappy, wine.y)
    agreement(recipe.fit(gappy, wine.X.iloc[:, 0]), gappy, wine.X.iloc[:, 0])


if __name__ == "__main__":
    warm_up()
