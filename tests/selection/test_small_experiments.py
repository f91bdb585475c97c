"""A few samples a class, tested by the moderated F."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import relief_core as rc
from relief_core import Recipe
from relief_core.samples.inputs import as_samples
from relief_core.selection.chance.shortcuts import rough_passing
from tests.tables import SHARED, needs_shared

CHECKED = ["g0", "g1", "g2", "g49", "g119"]


def experiment(n_rows, n_genes=300, n_real=10, seed=0):
    """Log intensities, whose variance falls with the mean and differs from gene to gene."""
    rng, y = np.random.default_rng(seed), np.arange(n_rows) % 2
    means = rng.uniform(5, 12, n_genes)
    spreads = np.sqrt(5 / rng.chisquare(5, n_genes)) * 2 / means
    X = means + spreads * rng.normal(size=(n_rows, n_genes))
    X[:, :n_real] += y[:, None]
    return pd.DataFrame(X.round(4)).add_prefix("g"), y


def test_it_agrees_with_limma():
    """The figures are from limma 3.54.1, by `eBayes(lmFit(…), trend=TRUE)`."""
    X, y = experiment(8)

    def table(X, **design):
        return rc.feature_table(Recipe(), X, y, **design).loc[CHECKED]

    for own in (X, 2**X):
        assert_allclose(
            table(own)["p"], [2.38906e-05, 8.08131e-05, 0.00941529, 0.304405, 0.297055], rtol=1e-3
        )
        assert_allclose(table(own)["log2_fold_change"][:2], [1.125, 0.87715], rtol=1e-4)
    pairs = np.arange(8) // 2
    for design in ({"groups": pairs}, {"covariates": pd.Categorical(pairs)}):
        assert_allclose(
            table(X, **design)["p"],
            [0.000343864, 0.000563496, 0.00708433, 0.280725, 0.29167],
            rtol=1e-3,
        )
    X.iloc[0, 2] = X.iloc[1:3, 49] = np.nan
    assert_allclose(
        table(X)["p"], [2.35953e-05, 8.09049e-05, 0.0303539, 0.907969, 0.296663], rtol=1e-3
    )


def test_replicates_count_as_their_subject():
    X, y = experiment(8)
    rows = np.arange(24) // 3
    jitter = np.tile([[-0.01], [0], [0.01]], (8, 1))
    tables = (
        rc.feature_table(Recipe(), X, y),
        rc.feature_table(Recipe(), X.iloc[rows] + jitter, y[rows], groups=rows),
    )
    assert_allclose(*(table.loc[X.columns, "p"] for table in tables), rtol=1e-6)


def test_findings_grow_with_the_classes_and_noise_rarely_passes():
    def counts(size):
        found = [Recipe().fit(*experiment(2 * size, 600, 60, s)).candidates_ for s in range(6)]
        return np.sum(found, axis=0)[:60].sum(), np.any(np.array(found)[:, 60:], axis=1).sum()

    real, false = np.array([counts(size) for size in (3, 5, 7, 8, 12, 20, 25)]).T
    assert real[0] > 0
    assert (np.diff(real) >= -3).all()  # of 360
    assert false.sum() <= 5  # of 42


@needs_shared
@pytest.mark.parametrize(
    ("file", "labels"),
    [
        ("GSE3325.csv.gz", None),
        ("GSE42872_series_matrix.txt.gz", None),
        ("airway_rawcounts.csv", "airway_metadata.csv"),
    ],
)
def test_real_experiments_have_findings(file, labels):
    data = rc.load_dataset(SHARED / file, labels=labels and SHARED / labels)
    assert Recipe(cut=rc.FalseDiscoveryRate()).fit(data).candidates_.sum() > 1000


def test_the_rough_test_has_the_whole_level_where_no_other_test_is_run():
    X, y = experiment(6, n_real=60)
    recipe, samples = Recipe(), as_samples(X, y)
    p_values = rc.feature_table(recipe, X, y).loc[X.columns, "p"].to_numpy()
    expected = p_values * len(p_values) <= 0.05
    assert expected.sum() > (p_values * len(p_values) <= 0.025).sum()
    assert list(rough_passing(recipe.prepare(samples), 0.05).alone) == list(expected)
