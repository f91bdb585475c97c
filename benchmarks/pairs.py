"""In how wide a table a pure pair is found, and how often a pair is named where there is none.

python -m benchmarks.pairs
"""

import numpy as np

import relief_core as core
from benchmarks.measure import heading, row

N_ROWS = 200
N_DRAWS = 5
N_NULL = 100
# These give skrebate's weights, and far sooner.
VARIANTS = (core.ReliefF(), core.SURF(), core.SURFstar(), core.MultiSURF(), core.MultiSURFstar())


def widths() -> None:
    heading("Features", "The default list has both", "Both in the top 10, by the best variant")
    for width in (20, 100, 300, 1000, 5000, 10_000):
        found = []
        for rng in map(np.random.default_rng, range(N_DRAWS)):
            X = rng.random((N_ROWS, width))
            y = (X[:, 0] > 0.5) ^ (X[:, 1] > 0.5) ^ (rng.random(N_ROWS) < 0.1)
            weights = np.array([each.fit(X, y).feature_importances_ for each in VARIANTS])
            is_top = weights[:, :2].min(axis=1) >= np.sort(weights)[:, -10]
            found.append([core.Recipe().fit(X, y).candidates_[:2].all(), *is_top])
        ours, *theirs = np.sum(found, axis=0)
        row(f"{width:,}", f"{ours} of {N_DRAWS}", f"{max(theirs)} of {N_DRAWS}")


def false_pairs() -> None:
    heading("Main effects", "Two classes", "Continuous")
    for name in ("strong", "curved", "correlated"):
        named = []
        for rng in map(np.random.default_rng, range(N_NULL)):
            X = rng.normal(size=(N_ROWS, 30))
            X[:, :6] += rng.normal(size=(N_ROWS, 1)) * (name == "correlated")
            effects = np.abs(X[:, :3]) * 2 if name == "curved" else X[:, :3] * 1.5
            y = effects.sum(axis=1) + rng.logistic(size=N_ROWS)
            targets = (y > np.median(y), y)
            named.append([len(core.interactions(core.Recipe(), X, own)) > 0 for own in targets])
        row(name, *(f"{share:.0%}" for share in np.mean(named, axis=0)))


if __name__ == "__main__":
    widths()
    false_pairs()
