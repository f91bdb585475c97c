"""Values and headers as people type them, and what libraries give less of than it seems."""

import datetime
import io

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest
import rdata
from rdata.conversion import ConverterFromPythonToR, convert_python_to_r_data
from rdata.unparser import unparse_data

from relief_core import DataError, load_dataset
from relief_core.reading.formats.sheet import Source
from relief_core.reading.formats.text import Text
from tests.reading.forms import CLEAN, FEATURES, IDS, mat

_rng = np.random.default_rng(0)
X, CLASSES = CLEAN[FEATURES], CLEAN["class"].tolist()


def load(table, **options):
    return load_dataset(table.to_csv(index=False).encode(), **options)


def workbook(rows, merges=()):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(list(row))
    for cells in merges:
        book.active.merge_cells(cells)
    book.save(file)
    return file.getvalue()


def test_a_code_for_missing_holds_in_every_column():
    gaps = np.arange(24) % 6 == 0
    columns = {"smoker": np.arange(24) % 2, "lipid": _rng.integers(120, 500, 24), "empty": 0}
    coded = {name: np.where(gaps, -9, values) for name, values in columns.items()}
    change = [-9, -14, *range(-8, 14)]
    data = load(CLEAN.assign(**coded, change=change))
    assert (data.X[list(coded)].isna().sum() == 4).all()
    assert data.X["change"].tolist() == change
    assert any("stays a number in “change”" in note.text for note in data.notes)


def test_a_million_is_a_code_only_where_it_repeats():
    days = np.arange(10, 34)
    table = CLEAN.assign(days=np.where(days % 4 == 0, 10**6, days))
    assert load(table).X["days"].isna().sum() == 6
    assert load(CLEAN.assign(load=[10**6, *days[1:]])).X["load"].notna().all()


def test_a_starred_limit_is_a_number():
    values = ["*4.84"] * 14 + [str(n) for n in range(5, 15)]
    assert load(CLEAN.assign(level=values)).X["level"][13:15].tolist() == [4.84, 5]


def test_weeks_and_days_are_weeks():
    values = ["12w+3", "13W", "14+1", "15周+2天"] * 6
    expected = [12 + 3 / 7, 13, 14 + 1 / 7, 15 + 2 / 7]
    assert load(CLEAN.assign(weeks=values)).X["weeks"][:4].tolist() == pytest.approx(expected)


def test_a_blood_pressure_is_two_features_and_a_genotype_is_one():
    table = CLEAN.assign(bp=[f"{120 + n}/{70 + n % 7}" for n in range(24)])
    data = load(table.assign(locus=["120/124", "120/120", "124/124"] * 8))
    assert list(data.X)[-3:] == ["bp (systolic)", "bp (diastolic)", "locus"]
    assert data.X.iloc[9, -3:-1].tolist() == [129, 72]


@pytest.mark.parametrize(
    "first",
    [
        {"检查流水号": 2019 * 10**6 + _rng.permutation(10**5)[:24]},
        {"barcode": 2019 * 10**10 + _rng.permutation(10**5)[:24]},
        {"": [f"scan.{n}" if n else "scan" for n in range(12)] * 2},
    ],
)
def test_serial_numbers_and_saved_indexes_are_neither_features_nor_groups(first):
    data = load(pd.concat([pd.DataFrame(first), CLEAN], axis=1))
    assert (list(data.X), data.groups) == (FEATURES, None)


def test_two_header_rows_are_joined():
    top, below = ["原料", None, "成品", "class"], ["水分", "灰分", "水分", None]
    rows = [top, below, *CLEAN[[*FEATURES[:3], "class"]].to_numpy()]
    data = load_dataset(workbook(rows, ["A1:B1", "D1:D2"]))
    assert list(data.X) == ["原料 水分", "原料 灰分", "成品 水分"]
    file = workbook(rows, ["A1:B1", "D1:D2"])
    assert load_dataset(file, **data.reading.choices).X.equals(data.X)
    assert list(load_dataset(file, header_row=1).X) == ["原料", "原料 (2)", "成品"]  # as stored


def test_a_row_of_units_is_kept():
    rows = [[*FEATURES[:3], "class"], ["(mg/dL)", "%", "-", None]]
    data = load_dataset(workbook([*rows, *CLEAN[[*FEATURES[:3], "class"]].to_numpy()]))
    assert data.annotations["unit"].dropna().to_dict() == {FEATURES[0]: "mg/dL", FEATURES[1]: "%"}


def test_durations_are_days_and_uncalculated_formulas_are_pointed_out():
    rows = [[datetime.timedelta(hours=27 + n), f"=A{n + 2}*2", CLASSES[n]] for n in range(24)]
    data = load_dataset(workbook([["stay", "double", "class"], *rows]))
    assert data.X["stay"][0] == pytest.approx(1.125)
    assert "Open the file in Excel" in data.notes_of("limit")[0].text


@pytest.mark.parametrize("classes", ["αβ", "±√", ("décédé", "vivant"), "小大", "да"])
@pytest.mark.parametrize("n_rows", [4, 9, 40])
def test_valid_utf8_is_never_garbled(classes, n_rows):
    written = "x,class\n" + "".join(f"{n / 4},{classes[n % 2]}\n" for n in range(n_rows))
    assert Text.of(written.encode(), None).content == written


def test_rare_characters_in_names_are_read_from_gbk():
    written = "姓名,x\n王堃,1\n李喆,2\n赵頔,3\n"
    assert Text.of(written.encode("gbk"), None).content == written


def test_a_file_that_ends_inside_a_character_is_cut_short():
    with pytest.raises(DataError, match="cut short"):
        load_dataset("x,类别\n1,肿瘤\n2,正常\n3,肿瘤".encode()[:-1])


def matrix():
    """Two rows of sample annotations, whose names stand in the corner, above 30 features."""
    values = _rng.integers(0, 2, (30, 8)) * 500
    values[:3] = [0, 500] * 4  # as if they were pairs
    above = [["", "group", *"aaaabbbb"], ["", "sex", *"fmmmfffm"], ["id", "name", *IDS[:8]]]
    return workbook(
        [*above, *([f"P{n}", f"protein {n}", *row] for n, row in enumerate(values.tolist()))]
    )


def test_rows_that_a_block_leaves_out_take_no_role():
    data = load_dataset(matrix(), block=[7, 33, 3, 10])
    assert (data.X.shape, data.y.name, data.covariates, data.groups) == (
        (8, 27),
        "group",
        None,
        None,
    )


def test_moving_the_first_column_keeps_the_names_of_the_annotations():
    data = load_dataset(matrix(), block=[4, 33, 4, 10])
    assert (len(data.X), data.y.name, list(data.annotations)) == (7, "group", ["name"])
    assert "sex" in data.others


def r_file(value, change=lambda parsed: None):
    parsed = convert_python_to_r_data(value)
    change(parsed.object)
    return unparse_data(parsed)


def attribute(vector, name):
    pairs = vector.attributes
    while (pairs.tag.referenced_object or pairs.tag).value.value != name:
        pairs = pairs.value[1]
    return pairs.value[0]


def with_attributes(vector, **attributes):
    vector.attributes = ConverterFromPythonToR().convert_to_r_attributes(attributes)
    vector.info.attributes = True


@pytest.mark.parametrize("labels", [np.array(CLASSES), 1.0 * (CLEAN["class"] == "ill").to_numpy()])
def test_named_labels_from_r_are_joined_by_name(labels):
    order = _rng.permutation(24)
    study = {"x": X.set_axis(pd.Index(IDS, dtype=object)), "y": labels[order]}
    content = r_file(study, lambda top: with_attributes(top.value[1], names=np.array(IDS)[order]))
    assert load_dataset(content).y.tolist() == labels.tolist()


def test_a_matrix_of_text_from_r_keeps_its_shape():
    genotypes = _rng.choice(["AA", "AG", "GG"], (24, 4))
    study = {"X": genotypes.ravel("F"), "y": np.array(CLASSES)}
    shape = np.array([24, 4], np.int32)
    data = load_dataset(r_file(study, lambda top: with_attributes(top.value[0], dim=shape)))
    assert data.X.to_numpy().tolist() == genotypes.tolist()


def test_repeated_names_and_a_missing_level_in_r_lose_nothing():
    frame = X.assign(f=pd.Categorical(list("pqq") * 8), y=CLASSES).astype({"y": object})

    def change(top):
        names = attribute(top, b"names").value
        names[1].value = names[0].value
        attribute(top.value[-2], b"levels").value[0].value = None

    data = load_dataset(r_file(frame, change))
    assert (data.X.shape[1], data.X["f"].isna().sum()) == (len(FEATURES) + 1, 8)


def test_the_na_of_r_raises_no_warning():
    values = X.to_numpy(float, copy=True)
    values[0, 0] = rdata.missing.R_FLOAT_NA
    assert load_dataset(r_file({"X": values, "y": np.array(CLASSES)})).X.isna().sum().sum() == 1


def test_a_narrow_matrix_beside_spectra_holds_the_targets():
    spectra, properties = _rng.random((24, 40)), _rng.random((24, 2))
    parts = {"spec": spectra, "props": properties}
    data = load_dataset(mat(**{name: {"type": "data", "data": x} for name, x in parts.items()}))
    assert (data.X.shape, sorted(data.possible_targets)) == (
        (24, 40),
        ["props.data.1", "props.data.2"],
    )


def test_cells_of_text_in_a_matlab_table_are_text(tmp_path):
    matio = pytest.importorskip("matio")
    cells = pd.Series([np.array([text] if n else [], str) for n, text in enumerate(CLASSES)])
    matio.save_to_mat(tmp_path / "t.mat", {"T": X.astype(float).assign(label=cells)}, version="v7")
    assert load_dataset(tmp_path / "t.mat").y.tolist() == CLASSES[1:]


def test_codes_that_share_a_label_stay_apart(tmp_path):
    table = CLEAN.assign(likert=[1.0, 2, 3] * 8, years=np.arange(40.0, 64))
    labels = {"likert": {1: "never", 2: "-", 3: "-"}, "years": {999: "refused"}}
    options = {"variable_value_labels": labels, "variable_measure": {"years": "nominal"}}
    pyreadstat.write_sav(table, tmp_path / "t.sav", **options)
    data = load_dataset(tmp_path / "t.sav")
    assert (data.X["likert"][:3].tolist(), data.X["years"].dtype) == (
        ["never", "- (2)", "- (3)"],
        float,
    )


def test_a_transport_file_may_hold_two_tables_or_western_text(tmp_path):
    def transport(table, name):
        table = table.rename(columns=lambda name: name[:5])
        pyreadstat.write_xport(table, tmp_path / "t.xpt", table_name=name, file_format_version=5)
        return (tmp_path / "t.xpt").read_bytes()

    both = transport(CLEAN, "FIRST") + transport(CLEAN[:10], "SECOND")[240:]
    assert [len(load_dataset(both, sheet=name).X) for name in (None, "SECOND")] == [24, 10]
    western = Source("t.xpt", transport(CLEAN, "ONE").replace(b"ill", b"\xefll"))
    with pytest.raises(DataError, match="Set its encoding"):
        load_dataset(western)
    assert "ïll" in set(load_dataset(western, encoding="cp1252").y)
