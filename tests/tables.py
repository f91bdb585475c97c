"""Seeded tables for the tests."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from relief_core import load_dataset

SHARED = Path(__file__).parents[2] / "shared" / "data"
needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="the real files are not here")


def planted(n_rows=60, n_features=30, n_signal=4, shift=2.0, n_classes=2, seed=0):
    """The first `n_signal` features follow the class."""
    rng = np.random.default_rng(seed)
    y = np.arange(n_rows) % n_classes
    X = rng.normal(size=(n_rows, n_features))
    X[:, :n_signal] += shift * y[:, None]
    return pd.DataFrame(X, columns=[f"g{i}" for i in range(n_features)]), pd.Series(y, name="class")


def mixed(seed, n_rows=31, n_classes=3, gaps=0.1):
    """Numbers, tied numbers and categories, with gaps. Returns values, nominal mask and labels."""
    rng = np.random.default_rng(seed)
    columns = [
        rng.normal(size=(n_rows, seed % 3)) * 40,
        rng.integers(3, size=(n_rows, 3)),
        rng.integers(4, size=(n_rows, 2)),
    ]
    X = np.hstack(columns).astype(float)
    X[rng.random(X.shape) < gaps] = np.nan
    nominal = np.arange(X.shape[1]) >= X.shape[1] - 2
    return X, nominal, rng.permutation(np.arange(n_rows) ** 2 % 7 % n_classes)


def xor(n_rows, n_features, seed):
    X = np.random.default_rng(seed).random((n_rows, n_features))
    return X, (X[:, 0] > 0.5) != (X[:, 1] > 0.5)


AWKWARD_NAMES = [
    "![x](http://127.0.0.1:9/x)",
    "<a href=x>y</a>",
    "$x$",
    "=1+1",
    "2020",
    "基因",
    'it\'s "q" `r`',
]


def awkward():
    """A table whose informative columns, and whose classes, look like markup."""
    X, y = planted(40, 12, len(AWKWARD_NAMES))
    X.columns = [*AWKWARD_NAMES, *X.columns[len(AWKWARD_NAMES) :]]
    return X.round(4).assign(**{"class": np.array(["<b>ill</b>", "=well"])[y]})


def csv(table):
    return table.to_csv(index=False).encode()


def counts(seed, n_real=0, deeper=1.0, batch_overlap=None, n_rows=60, n_genes=3000):
    """Sequencing counts, with the cases' labels and batches. Real genes are first, and twofold."""
    rng, cases = np.random.default_rng(seed), np.arange(n_rows) % 2 == 1
    means = rng.lognormal(4, 1.5, n_genes)
    means[:n_real] = rng.lognormal(5, 0.5, n_real)
    means = np.outer(rng.lognormal(0, 0.2, n_rows) * np.where(cases, deeper, 1), means)
    means[cases, :n_real] *= 2.0 ** rng.choice([-1, 1], n_real)
    batch = (np.arange(n_rows) < n_rows * (batch_overlap or 0.5)) == cases
    if batch_overlap:
        means[batch, -n_genes // 10 :] *= 2.0 ** rng.normal(0, 1, n_genes // 10)
    X = pd.DataFrame(rng.negative_binomial(10, 10 / (10 + means))).add_prefix("gene_")
    return X, np.where(cases, "case", "control"), np.where(batch, "b1", "b2")


def from_files(X, y, batch=None):
    """Load counts as they come: genes in rows, and a second file with the labels."""
    ids = [f"s{n}" for n in range(len(X))]
    labels = pd.DataFrame(
        {"sample": ids, "condition": y} | ({} if batch is None else {"batch": batch})
    )
    return load_dataset(csv(X.set_axis(ids).T.reset_index(names="gene")), labels=csv(labels))


def answered(content, words, *arguments, **options):
    """Load a file with the answer that holds these words, which must be on offer."""
    data = load_dataset(content, *arguments, **options)
    (answer,) = [each for note in data.questions for each in note.answers if words in each.label]
    return load_dataset(content, *arguments, **options | answer.reading)
