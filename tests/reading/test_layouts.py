"""Annotated matrices, and the other ways in which a grid holds more than its measurements."""

import numpy as np
import pandas as pd
import pytest

from relief_core import DataError, load_dataset
from relief_core.reading.formats.sheet import Source
from relief_core.runtime.errors import LabelsNeeded
from tests.reading.forms import CLEAN, FEATURES, ROWS, mat, text, xlsx
from tests.tables import csv

_rng = np.random.default_rng(0)
VALUES = _rng.lognormal(_rng.normal(10, 2, (30, 1)), 0.3, (30, 6)).round()
NAMES = [f"acid {letter}{n}" for n, letter in enumerate("abc" * 10)]
SAMPLES = ["C1", "C2", "C3", "D1", "D2", "D3"]
CLASSES = ["Vehicle"] * 3 + ["Drug"] * 3
MASS, TIME = _rng.uniform(90, 900, (2, 30)).round(2)
KINDS = ["Lipid", "Sugar", "Amine"] * 10
LABELS = text([["sample", "class"], *zip(SAMPLES, CLASSES, strict=True)])


def rows(left, samples=SAMPLES, right=None, values=VALUES):
    table = pd.concat(map(pd.DataFrame, [left, values, right or {}]), axis=1)
    return [[*left, *samples, *(right or {})], *table.to_numpy(object).tolist()]


def above(width, **annotations):
    return [[""] * (width - 1) + [name, *values] for name, values in annotations.items()]


def families(form, **measures):
    headings = [form.format(name, sample) for name in measures for sample in SAMPLES]
    return {"samples": headings, "values": np.hstack(list(measures.values()))}


_ANNOTATED = {"BIOCHEMICAL": NAMES, "PATHWAY": KINDS, "COMP_ID": range(30), "RI": MASS}
_MEASURES = {"Peptides": VALUES % 5, "Intensity": VALUES + 7, "LFQ intensity": VALUES}
MATRICES = {
    "annotations above": above(4, SAMPLE=SAMPLES, GROUP=CLASSES, BATCH=[1, 2] * 3)
    + rows(_ANNOTATED, CLASSES),
    "a class of compounds too": above(4, Class=CLASSES, Order=range(6))
    + rows({"Name": NAMES, "Rt": TIME, "Mz": MASS, "Class": KINDS}),
    "labels in the first column": [
        ["Group", "", "", *CLASSES],
        *rows({"name": NAMES, "a": KINDS, "b": MASS}),
    ],
    "annotations on the right": rows({"Metabolite": NAMES}, right={"Pathway": KINDS, "RI": MASS}),
    "peak list": rows({"name": NAMES, "mzmed": MASS, "rtmed": TIME, "width": MASS[::-1]}),
    "prefixes": rows({"Protein IDs": NAMES, "Score": MASS}, **families("{} {}", **_MEASURES)),
    "suffixes": rows(
        {"Protein": NAMES, "Length": MASS},
        **families("{1} {0}", **{"Spectral Count": VALUES % 9, "MaxLFQ Intensity": VALUES}),
    ),
    "classes inside the names": rows(
        {"Name": NAMES, "Area (Max.)": MASS},
        [f"Area: F{n}, {name[0] * 2}, day {n}" for n, name in enumerate(SAMPLES)],
    ),
    "files": rows(
        {"compound": NAMES, "row m/z": MASS}, **families("{1}.mzML {0}", **{"Peak area": VALUES})
    ),
}


def load(content, **options):
    data = load_dataset(content, **options)
    again = load_dataset(content, labels=options.get("labels"), **data.reading.choices)
    assert again.X.equals(data.X)
    assert again.y.equals(data.y)
    return data


@pytest.mark.parametrize("labels", [None, LABELS], ids=["alone", "with labels"])
@pytest.mark.parametrize("kind", MATRICES)
def test_the_block_of_an_annotated_matrix_is_found(kind, labels):
    data = load(text(MATRICES[kind], "\t"), labels=None if "inside" in kind else labels)
    assert list(data.X) == NAMES
    np.testing.assert_array_equal(data.X, VALUES.T)
    assert pd.factorize(data.y)[0].tolist() == [0, 0, 0, 1, 1, 1]
    assert list(data.annotations.index) == NAMES


def test_a_sample_annotation_takes_any_role():
    content = text(MATRICES["annotations above"])
    data = load(content)
    assert (data.y.name, list(data.covariates), list(data.ids)) == ("GROUP", ["BATCH"], SAMPLES)
    assert load(content, target="BATCH").y.tolist() == [1, 2] * 3
    assert "BATCH" in load(content, roles={"BATCH": "nominal"}).X
    assert load(content, groups="BATCH").groups.nunique() == 2


def test_another_family_can_be_chosen_and_labels_may_carry_the_prefix():
    content = text(MATRICES["prefixes"])
    labels = LABELS.replace(b"\nC", b"\nLFQ.intensity.C").replace(b"\nD", b"\nLFQ.intensity.D")
    data = load(content, family="Intensity", labels=labels)
    np.testing.assert_array_equal(data.X, VALUES.T + 7)
    assert data.y.tolist() == CLASSES
    with pytest.raises(DataError, match="no family of columns “iBAQ”"):
        load(content, family="iBAQ")


def test_zero_intensities_are_missing_and_flagged_proteins_are_set_aside():
    values = VALUES.copy()
    values[0, 0] = values[1] = 0
    flags = {"Reverse": [""] * 29 + ["+"], "Potential contaminant": [""] * 28 + ["+", ""]}
    content = text(rows({"Protein": NAMES}, right=flags, **families("{} {}", Intensity=values)))
    data = load(content, labels=LABELS.replace(b"Vehicle", b"0").replace(b"Drug", b"1"))
    assert (data.X.shape, data.X.isna().sum(axis=None)) == ((6, 28), 7)
    assert not load(content, missing_codes=[]).X.isna().any(axis=None)


def test_the_edges_of_the_block_can_be_moved():
    content = text(MATRICES["annotations above"])
    data = load(content, block=[6, 20, 6, 10])
    np.testing.assert_array_equal(data.X, VALUES[1:16, 1:].T)
    assert list(load(content, names_column=3).X) == list(map(str, range(30)))
    upright = load(text(ROWS), block=[4, 20, 2, 4])
    assert upright.X.equals(CLEAN[FEATURES[1:]][2:19].astype(float).reset_index(drop=True))


@pytest.mark.parametrize("block", [[90, 99, 1, 9], [5, 9, 40, 50], [1, 1, 1, 1], [3, 2, 1, 1]])
@pytest.mark.parametrize("content", [ROWS, MATRICES["annotations above"]], ids=["rows", "columns"])
def test_a_block_that_holds_nothing_is_refused(content, block):
    with pytest.raises(DataError):
        load_dataset(text(content), block=block)


_IDS = [f"drug {letter}" for letter in "abcdefghijklmnopqrstuvwx"]
UPRIGHT = {
    "compounds as samples": [
        ["compound", *ROWS[0]],
        *([i, *r] for i, r in zip(_IDS, ROWS[1:], strict=True)),
    ],
    "grouped headings": [
        ["", "", "Group", "Blood", "Blood", "Other", "Other"],
        ["id", "name", "class", *FEATURES],
        *([n, i, r[4], *r[:4]] for n, (i, r) in enumerate(zip(_IDS, ROWS[1:], strict=True))),
    ],
}


@pytest.mark.parametrize("kind", UPRIGHT)
def test_a_table_that_only_resembles_a_matrix_is_not_turned(kind):
    assert load(text(UPRIGHT[kind])).X.shape == (24, 4)


@pytest.mark.parametrize("turn", [False, True])
def test_labels_may_be_on_another_sheet(turn):
    matrix = rows({"name": NAMES}, list("uvwxyz"))
    matrix = matrix if turn else list(zip(*matrix, strict=True))
    design = [["id", "treatment"], *list(zip("uvwxyz", CLASSES, strict=True))[::-1]]
    data = load(xlsx(values=matrix, design=design))
    assert (list(data.X), data.y.tolist()) == (NAMES, CLASSES)
    assert data.reading.labels_sheet == "design"


def test_a_table_with_its_own_target_ignores_the_other_sheets():
    wards = [["compound", "group"], *zip(_IDS, "ab" * 12, strict=True)]
    content = xlsx(values=UPRIGHT["compounds as samples"], wards=wards)
    assert load(content).y.name == "class"
    assert load(content, labels_sheet="wards").y.name == "group"


def test_orange_declares_types_and_roles_below_its_header():
    declared = [["c", "continuous", "d", "c", "ill well"], ["", "meta", "", "class", ""]]
    data = load(text([ROWS[0], *declared, *ROWS[1:]], "\t"))
    assert (data.y.name, len(data.y), list(data.X)) == ("ratio", 24, ["glucose", "age", "class"])
    assert data.X["age"].dtype == "category"


@pytest.mark.parametrize("labels", [b"", b"id,class\nx,a\ny,b\nz,a\n", b'id,class\n"C1,a\nC2,b\n'])
def test_a_bad_labels_file_is_blamed(labels):
    with pytest.raises(DataError, match=r"^The labels file “design\.csv” cannot be used"):
        load_dataset(text(MATRICES["prefixes"]), labels=Source("design.csv", labels))


def geo(*annotations):
    about = [[f"!Sample_{field}", *values] for field, values in annotations]
    table = rows({"ID_REF": NAMES}, [f"GSM{n}" for n in range(6)])
    return text(
        [*about, ["!series_matrix_table_begin"], *table, ["!series_matrix_table_end"]], "\t"
    )


@pytest.mark.parametrize("key", ["tissue", "status"])
def test_geo_bookkeeping_and_the_second_channel_stay_out_of_the_target(key):
    content = geo(
        ("status", ["Public on Jan 01 2010"] * 4 + ["Public on Feb 02 2010"] * 2),
        ("characteristics_ch1", [f"{key}: tumor"] * 3 + [f"{key}: normal"] * 3),
        ("label_ch1", ["Cy3", "Cy5"] * 3),
        ("characteristics_ch2", [f"{key}: reference"] * 6),
    )
    assert load(content).y.tolist() == ["tumor"] * 3 + ["normal"] * 3


def test_a_cls_file_says_how_its_classes_were_named():
    gct = text([["#1.2"], [30, 6], *rows({"Name": NAMES, "Description": KINDS})], "\t")
    cls = b"6 2 1\n# MUT WT\n1 1 1 1 0 0\n"
    data = load(gct, labels=cls)
    assert (data.y[0], data.annotations["Description"].tolist()) == ("WT", KINDS)
    (note,) = [each for each in data.notes if "GSEA" in each.text]
    assert load(gct, labels=cls, **note.remedy.reading).y[0] == "MUT"


X, Y = CLEAN[FEATURES].to_numpy(float), (CLEAN["class"] == "ill").to_numpy() + 1.0
WORDS = CLEAN["class"].to_numpy(object)
BARE_MATRICES = {
    "X": mat(X=X),
    "turned": mat(features=X.T),
    "turned, with names": mat(X=X.T, names=np.array(FEATURES, object)),
    "text": text(X, " "),
    "turned text": text(X.T),
    "header": text([FEATURES, *X]),
}
BARE_LABELS = {
    "column": mat(Y=Y[:, None]),
    "row": mat(anything=Y),
    "cells": mat(labels=WORDS),
    "indicators": mat(T=np.eye(2)[Y.astype(int) - 1].T),
    "class names": mat(classNames=np.array(["well", "ill"], object), Y=Y, seed=1),
    "several": mat(fold=np.arange(24) % 3, Y=Y, weight=X[:, 0]),
    "two lengths": mat(Ytrain=np.tile(Y, 2), Ytest=Y),
    "lines": text(Y[:, None]),
    "one line": text([Y], " "),
    "words": text(WORDS[:, None]),
    "header": text([["diagnosis"], *WORDS[:, None]]),
    "two columns": text([["class", "weight"], *zip(WORDS, X[:, 0], strict=True)]),
}


@pytest.mark.parametrize("labels", BARE_LABELS)
@pytest.mark.parametrize("matrix", BARE_MATRICES)
def test_labels_without_ids_are_joined_by_position(matrix, labels):
    data = load(BARE_MATRICES[matrix], labels=BARE_LABELS[labels])
    np.testing.assert_array_equal(data.X, X)
    np.testing.assert_array_equal(pd.factorize(data.y)[0], pd.factorize(Y)[0])


@pytest.mark.parametrize("labels", [mat(Y=Y[1:]), text(Y[1:, None])], ids=["mat", "text"])
@pytest.mark.parametrize("matrix", ["X", "text", "turned text"])
def test_too_few_labels_are_counted(matrix, labels):
    with pytest.raises(DataError, match="24 samples, but the labels file has 23"):
        load_dataset(BARE_MATRICES[matrix], labels=labels)


def test_labels_do_not_make_an_index_of_the_first_whole_numbers():
    pixels = np.random.default_rng(1).integers(0, 255, (24, 6))
    np.testing.assert_array_equal(load(text(pixels), labels=mat(Y=Y)).X, pixels)


def test_wavelengths_name_the_rows_of_a_bare_matrix():
    spectra = np.column_stack([[400.5, 402.5, 404.5, 406.5], X.T])
    assert list(load(text(spectra), labels=mat(Y=Y)).X) == ["400.5", "402.5", "404.5", "406.5"]


def test_files_that_were_swapped_are_refused():
    with pytest.raises(DataError, match="It holds the features"):
        load_dataset(mat(Y=Y), labels=mat(X=X))


@pytest.mark.parametrize("name", ["X", "X_train", "fea"])
def test_a_matrix_of_features_asks_for_its_labels(name):
    with pytest.raises(LabelsNeeded):
        load_dataset(mat(**{name: X}))
    assert load(mat(**{name: X}), target="x1").X.shape == (24, 3)


def test_a_matrix_may_hold_its_own_target():
    assert load(mat(X=np.column_stack([X, Y]))).y.tolist() == Y.tolist()
    assert load(mat(data=X)).y.tolist() == X[:, -1].tolist()


@pytest.mark.parametrize("form", ["GSM90{}_{}", "SRR123{}.{}", "Sample {} ({})"])
@pytest.mark.parametrize("corner", ["id", "", "name"])
def test_a_few_genes_in_rows_are_known_by_the_samples_ids(form, corner):
    samples = [form.format(n, name) for n, name in enumerate(WORDS, 10)]
    data = load(text(rows({corner: NAMES[:4]}, samples, values=X.T)))
    assert (list(data.X), data.y.tolist()) == (NAMES[:4], list(WORDS))


def test_the_samples_of_a_signal_are_features():
    header = ["name", *(f"sample{n}" for n in range(4)), "class"]
    content = text([header, *([i, *row] for i, row in zip(_IDS, ROWS[1:], strict=True))])
    assert load(content).X.shape == (24, 4)


def melted(sample="SampleID", key="Assay"):
    return CLEAN.assign(**{sample: _IDS}).melt([sample, "class"], var_name=key)


@pytest.mark.parametrize(
    "table",
    [
        melted(),
        melted("id", "variable").sample(frac=0.9, random_state=0),
        melted("patient", "name").drop(columns="class"),
        melted("样本", "基因").assign(scaled=lambda table: table["value"] / 7, limit=0.1),
    ],
)
def test_a_long_table_is_refused_with_the_advice_to_pivot_it(table):
    with pytest.raises(DataError, match=r"long format.*Pivot.*“value”"):
        load_dataset(csv(table))
    assert len(load_dataset(csv(table), samples_in="rows").X) == len(table)


def test_repeated_measures_are_no_long_table():
    assert len(load(csv(melted("patient", "visit"))).X) == 96
    assert len(load(csv(melted("patient", "compound")), target="value").X) == 96
    measured = melted("patient", "compound").assign(a=_rng.random(96), b=_rng.random(96))
    assert len(load(csv(measured)).X) == 96


@pytest.mark.parametrize(
    ("heading", "ids"), [("Variable ID", False), ("Name", False), ("Attribute", True)]
)
def test_a_data_dictionary_holds_no_labels(heading, ids):
    names = [f"V-{n}" for n in range(4)]
    table = pd.DataFrame(X, columns=names)
    if ids:
        table.insert(0, "id", _IDS)
    about = [["Type", heading], *zip(["physical", "economic"] * 2, names, strict=True)]
    data = load(xlsx(data=[list(table), *table.to_numpy().tolist()], about=about))
    assert (len(data.X), data.reading.labels_sheet) == (24, None)
    assert data.annotations["Type"]["V-0"] == "physical"


@pytest.mark.parametrize("separator", ["\t", ",", ";", " "])
@pytest.mark.parametrize("end", ["", ";;"])
@pytest.mark.parametrize("header", [[], [[f'""{name}""' for name in ROWS[0]]]])
def test_lines_that_are_quoted_whole_are_split(separator, end, header):
    lines = text([*header, *ROWS[1:]], separator).decode().splitlines()
    data = load("".join(f'"{line}"{end}\n' for line in lines).encode())
    np.testing.assert_array_equal(data.X, X)


@pytest.mark.parametrize("label", ["stage {} tumour", "tumour, stage {}", "{},5", "{},000,000"])
def test_a_column_of_quoted_labels_stays_one(label):
    labels = text([[f'"{label.format(int(code))}"'] for code in Y])
    data = load(mat(X=X), labels=labels)
    assert (data.y.nunique(), data.others.shape[1]) == (2, 0)
