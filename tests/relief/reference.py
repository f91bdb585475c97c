"""The definitions of docs/methods.md, written plainly. No code is shared with the core."""

from itertools import combinations

import numpy as np
from scipy.spatial.distance import cdist
from scipy.stats import rankdata
from sklearn.covariance import LedoitWolf

TIE = 1e-7


def scaled(X, nominal, scaling):
    X = X.astype(float)
    for f in np.flatnonzero(~nominal):
        seen = ~np.isnan(X[:, f])
        column = rankdata(X[seen, f]) if scaling == "rank" else X[seen, f]
        unit = {"none": 1, "zscore": column.std()}.get(scaling, np.ptp(column))
        X[seen, f] = (column - column.min()) / (unit or 1)
    return X


def diffs(X, nominal, scaling="range"):
    """Rows × rows × features."""
    X = scaled(X, nominal, scaling)
    out = np.abs(X[:, None] - X[None])
    for f in range(X.shape[1]):
        if nominal[f]:
            out[:, :, f] = np.sign(out[:, :, f])
        seen = np.flatnonzero(~np.isnan(X[:, f]))
        mean = np.mean([out[a, b, f] for a, b in combinations(seen, 2)])
        out[:, :, f] = np.nan_to_num(out[:, :, f], nan=mean)
    return out


def distances(X, nominal, scaling="range", metric="manhattan", importance=1):
    if metric in ("manhattan", "euclidean"):
        power = 1 if metric == "manhattan" else 2
        return (importance * diffs(X, nominal, scaling) ** power).sum(axis=2) ** (1 / power)
    X = scaled(X, nominal, scaling)
    if metric == "cosine":
        return cdist(X, X, "cosine")
    return cdist(X, X, "mahalanobis", VI=LedoitWolf().fit(X).precision_)


def nearest(row, candidates, k, sigma=None):
    """{neighbour: share}. Rows at one distance split their places equally."""
    ordered = sorted(candidates, key=lambda j: row[j])
    places = [
        0 if p >= k else 1 if sigma is None else np.exp(-((p / sigma) ** 2))
        for p in range(len(ordered))
    ]
    shares = {}
    for j in ordered:
        tied = [p for p, other in enumerate(ordered) if abs(row[other] - row[j]) < TIE]
        shares[j] = np.mean([places[p] for p in tied]) / sum(places)
    return shares


def _mean_over_queries(contribution, y, groups, class_count=float):
    """`class_count` gives how much a class counts, from its size."""
    groups = np.arange(len(y)) if groups is None else groups
    found = {}
    for i in range(len(y)):
        others = [j for j in range(len(y)) if groups[j] != groups[i]]
        if len({y[j] == y[i] for j in others}) == 2:
            found.setdefault(y[i], []).append(contribution(i, others))
    counts = [class_count(len(part)) for part in found.values()]
    return np.average([np.mean(part, axis=0) for part in found.values()], 0, counts)


def _sum(shares, own_diffs):
    return sum(share * own_diffs[j] for j, share in shares.items())


def relief(diff, distance, y, groups=None):
    def contribution(i, others):
        hit = nearest(distance[i], [j for j in others if y[j] == y[i]], 1)
        miss = nearest(distance[i], [j for j in others if y[j] != y[i]], 1)
        return _sum(miss, diff[i] ** 2) - _sum(hit, diff[i] ** 2)

    return _mean_over_queries(contribution, y, groups)


def relieff(diff, distance, y, k=10, sigma=None, groups=None, class_count=float):
    def contribution(i, others):
        classes = set(y[others])
        means = {
            c: _sum(nearest(distance[i], [j for j in others if y[j] == c], k, sigma), diff[i])
            for c in classes
        }
        priors = {c: class_count(np.sum(y == c)) for c in classes - {y[i]}}
        return sum(p * means[c] for c, p in priors.items()) / sum(priors.values()) - means[y[i]]

    return _mean_over_queries(contribution, y, groups, class_count)


def rrelieff(diff, distance, y, k=10, sigma=None):
    y = y.reshape(len(y), -1)
    t = (np.abs(y[:, None] - y[None]) / np.ptp(y, axis=0)).mean(axis=2)
    n_t = n_a = n_ta = 0
    for i in range(len(y)):
        shares = nearest(distance[i], [j for j in range(len(y)) if j != i], k, sigma)
        n_t += _sum(shares, t[i])
        n_a += _sum(shares, diff[i])
        n_ta += _sum(shares, t[i, :, None] * diff[i])
    return n_ta / n_t - (n_a - n_ta) / (len(y) - n_t)


def radius(name, diff, distance, y, groups=None):
    apart = np.not_equal.outer(*[np.arange(len(y)) if groups is None else groups] * 2)

    def contribution(i, others):
        pool = distance[i, others] if name.startswith("Multi") else distance[apart]
        mean, sd = pool.mean(), pool.std()
        band = sd / 2 if name.startswith(("MultiSURF", "MultiSWRFDB")) else 0
        near = [j for j in others if distance[i, j] < mean - band - TIE]
        far = [j for j in others if distance[i, j] > mean + band + TIE]
        edge = (
            np.tanh(2 * (abs(mean - distance[i]) - band) / sd)
            if "SWRF" in name
            else np.ones(len(y))
        )

        def misses_less_hits(rows, values):
            sides = [[values[j] for j in rows if (y[j] == y[i]) == hit] for hit in (False, True)]
            means = [np.mean(side, axis=0) if side else np.zeros(diff.shape[2]) for side in sides]
            return means[0] - means[1]

        total = misses_less_hits(near, edge[:, None] * diff[i])
        if name == "SURFstar":
            total -= misses_less_hits(far, diff[i])
        elif name.endswith("star"):
            total += misses_less_hits(far, 1 - edge[:, None] * diff[i])
        return total

    return _mean_over_queries(contribution, y, groups)
