"""Studies whose design is easily missed, and tables that only look as if they had one."""

import numpy as np
import pandas as pd
import pytest

from relief_core import Panel, Recipe, load_dataset


def features(values):
    return pd.DataFrame(values).add_prefix("g")


def loaded(table, **options):
    return load_dataset(table.to_csv(index=False).encode(), "y", **options)


def test_intensities_with_zeros_for_not_detected_pass_no_noise():
    def passes(rng):
        X = 2 ** (rng.normal(20, 2, 600) + rng.normal(0, 0.4, (6, 600)))
        table = features(X * (rng.random(X.shape) > 0.1)).assign(y=list("aaabbb"))
        return Recipe().fit(loaded(table)).candidates_.any()

    assert sum(passes(np.random.default_rng(seed)) for seed in range(20)) <= 3


def test_three_against_three_keep_every_gene_that_passes():
    X = np.random.default_rng(0).normal(8, 0.3, (6, 300))
    X[:3, :10] += 4
    assert Recipe().fit(X, list("aaabbb")).get_support()[:10].all()


def test_samples_that_lack_a_covariate_are_left_out():
    rng = np.random.default_rng(0)
    age = rng.normal(size=120)
    table = features(age[:, None] + rng.normal(0, 0.6, (120, 8)))
    table = table.assign(y=1 * (rng.normal(age, 0.6) > 0), age=np.where(table.index % 4, age, None))
    data = loaded(table, roles={"age": "covariate"})
    assert data.y.astype(int).tolist() == table["y"][table.index % 4 > 0].tolist()
    assert data.left_out == {"had a gap in “age”": 30}
    assert not Recipe().fit(data).candidates_.any()


def test_a_category_that_tells_the_class_is_no_subject():
    rng = np.random.default_rng(0)
    foods = "apple pear beef pork lamb rice corn fish egg milk bean nut"
    code = rng.integers(12, size=200)
    table = features(rng.normal(size=(200, 8))).assign(food=np.array(foods.split())[code])
    data = loaded(table.assign(y=np.where(code < 5, "a", "b")))
    assert data.groups is None
    assert "divides the target's classes" in data.set_aside["food"]


def test_the_year_in_an_accession_number_is_no_subject():
    table = features(np.random.default_rng(0).normal(size=(96, 30)))
    table.insert(0, "id", [f"{2010 + i // 16}-{i:04}" for i in range(96)])
    assert loaded(table.assign(y=np.repeat(["case", "control"], 48))).groups is None


@pytest.mark.parametrize("n_pairs", [4, 6])
def test_a_few_pairs_of_tumour_and_normal_are_found(n_pairs):
    rng, patient = np.random.default_rng(0), np.arange(2 * n_pairs) // 2
    table = features(rng.normal(rng.normal(0, 1.2, (n_pairs, 300))[patient], 0.5))
    table.insert(0, "sample", [f"P{p + 1}_{'TN'[i % 2]}" for i, p in enumerate(patient)])
    groups = loaded(table.assign(y=["T", "N"] * n_pairs)).groups
    assert pd.factorize(groups)[0].tolist() == patient.tolist()


def test_a_subject_that_is_named_only_in_its_first_row_is_filled_down():
    patient = np.arange(60) // 3
    table = features(np.random.default_rng(0).normal(size=(60, 10))).assign(y=patient % 2)
    table.insert(0, "patient", [None if i % 3 else f"P{p}" for i, p in enumerate(patient)])
    assert pd.factorize(loaded(table).groups)[0].tolist() == patient.tolist()


MONTHS = pd.date_range("2000", periods=120, freq="MS")


@pytest.mark.parametrize(
    ("name", "times"),
    [
        *(("date", MONTHS.strftime(each)) for each in ("%d %B %Y", "%B %d, %Y", "%m/%Y", "%b %Y")),
        ("quarter", pd.period_range("1990", periods=120, freq="Q").astype(str)),
        ("day", np.sort(np.random.default_rng(0).choice(170, 120, replace=False))),
    ],
)
def test_a_series_is_found_however_its_times_are_written(name, times):
    walks = np.random.default_rng(0).normal(size=(120, 11)).cumsum(axis=0)
    table = features(walks[:, 1:]).assign(y=walks[:, 0])
    table.insert(0, name, times)
    assert loaded(table).order.is_monotonic_increasing


def test_always_takes_a_mask():
    X = features(np.random.default_rng(0).normal(size=(40, 8)))
    assert "g5" in list(Panel(size=2, always=np.arange(8) == 5).fit(X, X["g0"] > 0).features_)
