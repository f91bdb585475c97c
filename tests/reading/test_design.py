"""What belongs to a study's design must not pass as biology."""

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_digits

from relief_core import DataError, Recipe, load_dataset
from tests.reading.forms import CLEAN, FEATURES, IDS, TURNED, xlsx
from tests.tables import answered

ILL = (CLEAN["class"] == "ill").to_numpy()
UNEVEN = np.where(ILL ^ (np.arange(24) % 4 == 0), 1, 2)


def csv(table, index=False):
    return table.to_csv(index=index).encode()


def load(table, **options):
    data = load_dataset(csv(table), **options)
    again = load_dataset(csv(table), **data.reading.choices)
    assert again.X.equals(data.X)
    assert again.y.equals(data.y)
    assert again.roles.equals(data.roles)
    return data


def with_labels(**columns):
    return load_dataset(csv(TURNED[:4], True), labels=csv(pd.DataFrame({"id": IDS} | columns)))


def note(data, words):
    (found,) = [each for each in data.notes if words in each.text]
    return found


def remedied(table, words):
    return load(table, **note(load(table), words).remedy.reading)


@pytest.mark.parametrize("name", ["batch", "Plate_ID", "study centre", "批次", "中心"])
def test_a_technical_column_is_a_covariate_of_categories(name):
    table = CLEAN.assign(**{name: UNEVEN})
    data = load(table)
    assert list(data.X) == FEATURES
    assert data.covariates[name].tolist() == list(map(str, UNEVEN))
    assert name in remedied(table, "are adjusted").X


@pytest.mark.parametrize("name", ["run", "site"])
def test_a_vague_batch_is_adjusted_for_until_the_user_answers(name):
    table = CLEAN.assign(**{name: UNEVEN})
    assert list(load(table).covariates) == [name]
    assert list(answered(csv(table), "nuisance").covariates) == [name]
    assert name in answered(csv(table), "part of what is studied").X


@pytest.mark.parametrize("name", ["tumour site", "RunLength", "center_x", "plate count"])
def test_a_technical_word_in_another_sense_stays_a_feature(name):
    assert load(CLEAN.assign(**{name: UNEVEN})).covariates is None


def test_a_site_that_the_classes_share_alike_is_only_offered():
    table = CLEAN.sort_values("class").assign(site=["north", "south"] * 12)
    assert "site" in load(table).X
    assert list(remedied(table, "not adjusted for “site”").covariates) == ["site"]


def test_age_is_a_feature_until_it_is_adjusted_for():
    assert load(CLEAN).covariates is None
    assert remedied(CLEAN, "not adjusted").covariates["age"].equals(CLEAN["age"].astype(float))


def test_covariates_follow_their_rows():
    table = CLEAN.assign(batch=UNEVEN)
    table.loc[:2, "class"] = None
    assert load(table).covariates["batch"].tolist() == list(map(str, UNEVEN[3:]))


def test_a_labels_file_brings_its_batch():
    data = with_labels(condition=CLEAN["class"], batch=UNEVEN, ward=UNEVEN[::-1])
    assert (data.y.name, list(data.covariates)) == ("condition", ["batch"])


def test_the_blocks_of_a_paired_design_are_a_covariate():
    lines = [f"line{n // 2}" for n in range(24)]
    data = with_labels(drug=["low", "high"] * 12, cells=lines)
    assert (data.y.name, data.covariates["cells"].tolist()) == ("drug", lines)


def test_subjects_in_a_labels_file_are_groups():
    data = with_labels(condition=np.repeat(["a", "b"], 12), patient=np.arange(24) // 3)
    assert data.groups.nunique() == 8


def test_a_batch_that_gives_the_class_away_is_pointed_out():
    table = CLEAN.assign(batch=ILL * 2 + np.arange(24) % 2)
    assert note(load(table), "cannot be separated").kind == "check"
    assert note(load(table, roles={"batch": "ignored"}), "cannot be separated").kind == "limit"


def counts(rng, n=30, genes=400):
    means = np.repeat([1, 2], n // 2)[:, None] * rng.lognormal(4, 1.5, genes)
    return rng.negative_binomial(5, 5 / (5 + means))


def study(values):
    table = pd.DataFrame(values).add_prefix("gene_")
    return table.assign(label=np.where(np.arange(len(table)) < len(table) / 2, "control", "case"))


def test_counts_are_recognised_either_way_round():
    table = study(counts(np.random.default_rng(0)))
    turned = table.add_prefix("s", axis=0)
    apart = load_dataset(csv(turned.iloc[:, :-1].T, True), labels=csv(turned["label"], True))
    assert apart.holds_counts
    assert apart.X.equals(load(table).X)
    assert load(table).holds_counts
    assert not remedied(table, "sequencing counts").holds_counts


OTHER_WHOLE_NUMBERS = {
    "genotypes": lambda rng: rng.integers(0, 3, (60, 2000)),
    "pixels": lambda rng: load_digits().data[:60] * 15,
    "scores": lambda rng: rng.integers(0, 101, (60, 200)),
    "microarray": lambda rng: np.rint(2 ** rng.normal(rng.normal(7, 2, 2000), 0.4, (60, 2000))),
    "scaled signal": lambda rng: abs(
        np.rint(
            rng.gamma(10, rng.lognormal(3, 1, 300) / 2 + 3, (30, 300))
            + rng.normal(0, 15, (30, 300))
        )
    ),
    "clipped": lambda rng: np.rint(rng.normal(rng.lognormal(4, 2, 900), 80, (60, 900))).clip(0),
}


@pytest.mark.parametrize("kind", OTHER_WHOLE_NUMBERS)
def test_other_whole_numbers_are_no_counts(kind):
    table = study(OTHER_WHOLE_NUMBERS[kind](np.random.default_rng(0)))
    assert not load_dataset(csv(table)).holds_counts
    assert load_dataset(csv(table), counts=True).holds_counts


def test_counts_without_their_rare_genes_are_still_counts():
    values = counts(np.random.default_rng(0))
    assert load_dataset(csv(study(values[:, values.mean(axis=0) > 30]))).holds_counts


_rng = np.random.default_rng(1)
CLINICAL = {
    "age": _rng.integers(20, 80, 30),
    "Age (years)": _rng.integers(20, 80, 30),
    "sex": _rng.integers(0, 2, 30),
    "血小板": _rng.integers(100, 400, 30),
    "pack years": _rng.integers(0, 60, 30),
    "PSA": _rng.lognormal(1, 1, 30).round(2),
    "BE": _rng.integers(-6, 6, 30),
}


@pytest.mark.parametrize("place", [0, 100])
@pytest.mark.parametrize("name", CLINICAL)
def test_a_clinical_column_is_not_normalised_with_the_counts(name, place):
    table = study(counts(np.random.default_rng(0), genes=100))
    genes = [f"{'ABCDEFG'[n % 7]}X{n}" for n in range(100)]
    table.columns = [*genes, "label"]
    table.insert(place, name, CLINICAL[name])
    data = load_dataset(csv(table))
    assert (data.holds_counts, list(data.X)) == (True, genes)
    assert note(data, "does not look like a gene").columns == (name,)


def test_a_clinical_column_among_counts_takes_the_role_that_is_chosen():
    table = study(counts(np.random.default_rng(0), genes=100)).assign(CRP=CLINICAL["age"])
    assert "CRP" not in load(table).X
    assert "CRP" in load(table, counts=False).X
    assert list(load(table, roles={"CRP": "covariate"}).covariates) == ["CRP"]
    assert note(remedied(table, "like a gene"), "as if a gene").columns == ("CRP",)


def test_negative_numbers_cannot_be_counts():
    with pytest.raises(DataError, match="0 or above"):
        load(CLEAN, counts=True)


def test_intensities_with_unequal_totals_are_offered_quotients():
    rng = np.random.default_rng(0)
    values = rng.lognormal(rng.normal(8, 1, 80), 0.3, (30, 80))
    assert not any("totals" in each.text for each in load(study(values)).notes)
    values[15:] *= 2
    assert note(load(study(values)), "totals").remedy.recipe == {"normalise": "quotient"}


def survival(time="time", event="death"):
    return CLEAN[FEATURES].assign(**{time: np.arange(24) * 10.5 + 5, event: [1, 0, 0] * 8})


@pytest.mark.parametrize(
    "names",
    [("time", "DEATH_EVENT"), ("OS.time", "OS"), ("futime", "fustat"), ("生存时间", "死亡")],
)
def test_the_follow_up_is_set_aside_beside_an_event(names):
    table = survival(*names)
    assert load(table).y.columns.tolist() == list(names[::-1])
    data = load(table, target=names[1], task="classes")
    assert list(data.X) == FEATURES
    assert note(data, "ignores censoring").remedy.reading == {"task": "survival"}
    undo = note(data, "after the outcome").remedy.reading
    assert names[0] in load(table, target=names[1], task="classes", **undo).X


@pytest.mark.parametrize("names", [("prothrombin time", "death"), ("time", "class")])
def test_another_time_stays(names):
    assert names[0] in load(survival(*names)).X


def test_the_other_endpoints_are_set_aside_too():
    table = survival("OS.time", "OS").assign(DFS=[0, 1] * 12, **{"DFS.time": np.arange(24.0) / 2})
    data = load(table, target="DFS")
    assert (list(data.X), data.reading.follow_up) == (FEATURES, "DFS.time")


def test_an_event_by_a_time_leaves_out_those_censored_earlier():
    data = load(survival(), event_by=100)
    assert data.y.tolist() == ["event by 100"] * 4 + ["no event by 100"] * 14
    assert data.left_out == {"were censored before 100, or had no time": 6}
    assert not any("no label" in each.text for each in data.notes)
    assert (load(survival(), event_by=100, event="0").y == "event by 100").sum() == 6
    with pytest.raises(DataError, match="Choose another time"):
        load(survival(), event_by=900)


def test_the_event_is_set_aside_when_its_time_is_the_target():
    data = load(survival(), target="time", task="continuous")
    assert list(data.X) == FEATURES
    assert note(data, "ignores censoring")


def births(n):
    rng = np.random.default_rng(0)
    weight = rng.normal(2900, 700, n).round()
    return pd.DataFrame({"low": (weight < 2500) * 1, "x": rng.normal(size=n), "weight": weight})


def test_the_measurement_that_the_target_was_cut_from_is_set_aside():
    assert list(load(births(190)).X) == ["x"]
    assert "weight" in answered(csv(births(190)), "known beforehand").X


def test_the_bins_of_that_measurement_go_with_it():
    table = births(190).assign(band=lambda table: table["weight"] // 1000)
    data = load(table.assign(size=table["band"].map("{:g} kg or so".format)))
    assert (data.y.name, list(data.X)) == ("low", ["x"])


def test_a_small_table_is_asked_about_a_cut():
    assert "weight" in load(births(30)).X
    assert list(answered(csv(births(30)), "only with the outcome").X) == ["x"]


@pytest.mark.parametrize("seed", range(5))
def test_a_marker_that_separates_the_classes_stays(seed):
    rng, ill = np.random.default_rng(seed), np.arange(100) % 2
    skewed = np.where(ill, rng.lognormal(4, 0.8, 100), rng.exponential(1, 100))
    table = pd.DataFrame({"even": rng.normal(5.5 * ill), "skewed": skewed, "class": ill})
    assert list(load(table).X) == ["even", "skewed"]


@pytest.mark.parametrize(("n_strong", "stays"), [(0, False), (20, True)])
def test_in_a_wide_table_only_a_column_that_separates_alone_is_a_cut(n_strong, stays):
    rng, ill = np.random.default_rng(0), np.arange(60) >= 30
    table = pd.DataFrame(rng.normal(size=(60, 300))).add_prefix("g")
    table.iloc[:, :n_strong] += 3 * ill[:, None]
    table = table.assign(best=np.linspace(1, 2, 60), **{"class": 1 * ill})
    assert ("best" in load(table.sample(frac=1, random_state=0)).X) == stays


def test_qc_injections_are_left_out():
    extra = CLEAN[:5].assign(kind="QC", **{"class": ["QC", "QC", "Pooled QC", "blank", "Pool"]})
    table = pd.concat([extra.assign(age="QC"), CLEAN.assign(kind="Sample")])
    assert load(table).X.equals(load(CLEAN).X)
    assert len(remedied(table, "injections").X) == 29


def test_a_blank_group_and_quebec_are_no_injections():
    wide = study(np.random.default_rng(0).normal(size=(24, 12)))
    assert len(load(wide.assign(label=["blank", "model", "drug"] * 8)).X) == 24
    assert len(load(CLEAN.assign(province=["QC", "ON", "BC"] * 8)).X) == 24


@pytest.mark.parametrize("code", [-99_999_999, -9999, 999_999, 999, -999.9])
def test_a_code_far_from_the_values_is_missing(code):
    table = CLEAN.assign(glucose=CLEAN["glucose"].mask(CLEAN.index < 2, code))
    assert load(table).X["glucose"].isna().sum() == 2
    assert remedied(table, "as missing").X["glucose"][0] == code


def test_nines_among_their_like_are_values():
    table = CLEAN.copy()
    table.loc[0, ["glucose", "platelets", "age"]] = 99, 9999, 99
    assert not load(table).X.isna().any(axis=None)
    assert load(table, missing_codes=[99]).X.isna().sum(axis=None) == 2


def test_descriptions_travel_with_their_features():
    names = [f"The {name} protein" for name in FEATURES]
    genes = TURNED[:4].assign(description=names)
    data = load_dataset(csv(genes, True), labels=csv(CLEAN["class"].set_axis(IDS), True))
    assert data.annotations["description"].to_dict() == dict(zip(FEATURES, names, strict=True))


def test_another_sheet_can_name_the_features():
    rows = [["M1", "M2", "M3", "M4", "class"], *CLEAN.to_numpy(object).tolist()]
    peaks = [["Idx", "Name", "Label"], *([n, f"M{n}", name] for n, name in enumerate(FEATURES, 1))]
    assert load_dataset(xlsx(data=rows, peaks=peaks)).annotations.iloc[:, 0].tolist() == FEATURES


def test_a_gene_with_few_counts_is_not_taken_for_missing_labels():
    rng = np.random.default_rng(0)
    counts = rng.poisson(np.resize([0.5, 300, 40], (300, 1)), (300, 8))
    genes = [f"ENSG{n:011}" for n in range(300)]
    table = pd.DataFrame(counts, genes, [f"SRR10395{n:02}" for n in range(8)])
    with pytest.raises(DataError, match="Add a labels file"):
        load_dataset(csv(table.rename_axis("gene"), index=True))


def test_filtered_counts_of_even_depth_are_normalised_where_some_genes_crowd_out_the_rest():
    rng, y = np.random.default_rng(0), np.arange(30) % 2
    means = np.tile(np.exp(rng.uniform(4, 8, 500)), (30, 1))
    means[y == 1, :50] *= 4
    means *= 400_000 / means.sum(axis=1, keepdims=True)
    reads = rng.poisson(means * rng.gamma(30, 1 / 30, means.shape))
    data = load_dataset(csv(pd.DataFrame(reads).add_prefix("g").assign(label=y)))
    assert np.flatnonzero(Recipe().fit(data).candidates_).tolist() == list(range(50))
