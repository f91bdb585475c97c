"""Every format gives the weights of the clean table, or a message that names it."""

import bz2
import gzip
import io
import lzma
import sys
import tempfile
import zipfile
from functools import cache
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest
import rdata
from scipy import sparse
from scipy.io import savemat

from relief_core import DataError, ReliefF, load_dataset
from relief_core.export.matlab import mat_bytes
from relief_core.export.tables import csv_bytes, xlsx_bytes
from relief_core.reading.examples import example_source
from relief_core.reading.formats.sheet import Source
from relief_core.reading.formats.text import ENCODINGS
from tests.reading.forms import CHINESE, CLEAN, FEATURES, IDS, ROWS, mat, named, text, xlsx
from tests.tables import SHARED, needs_shared

X, ILL = CLEAN[FEATURES].to_numpy(float), (CLEAN["class"] == "ill").to_numpy(float)
CODED = CLEAN[FEATURES].assign(outcome=ILL.astype(int))
LABELS = {"outcome": {0: "well", 1: "ill"}}
FACTOR = CLEAN.astype({"class": "category"})


def written(write):
    """Return the bytes of a library that writes only to a path."""
    with tempfile.TemporaryDirectory() as folder:
        write(path := str(Path(folder, "file")))
        return Path(path).read_bytes()


def zipped(files):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return file.getvalue()


def spss(frame=CODED, labels=LABELS, **options):
    return written(
        lambda path: pyreadstat.write_sav(frame, path, variable_value_labels=labels, **options)
    )


def stata(version):
    file = io.BytesIO()
    CODED.to_stata(file, write_index=False, version=version, value_labels=LABELS)
    return file.getvalue()


def rds(value, **options):
    return written(lambda path: rdata.write_rds(path, value, **options))


def rda(**variables):
    return written(lambda path: rdata.write_rda(path, variables, compression="xz"))


def matlab(version, **variables):
    matio = pytest.importorskip("matio")
    return written(lambda path: matio.save_to_mat(path, variables, version=version))


def matlab_4(**variables):
    file = io.BytesIO()
    savemat(file, variables, format="4")
    return file.getvalue()


def strict_xlsx():
    archive = zipfile.ZipFile(io.BytesIO(xlsx(data=ROWS)))
    usual, strict = b"http://schemas.openxmlformats.org/", b"http://purl.oclc.org/ooxml/"
    return zipped(
        {
            name: archive.read(name)
            .replace(usual + b"spreadsheetml/2006/", strict + b"spreadsheetml/")
            .replace(usual + b"officeDocument/2006/", strict + b"officeDocument/")
            for name in archive.namelist()
        }
    )


def ods():
    def cell(value):
        kind = "string" if isinstance(value, str) else f'float" office:value="{value}'
        shown = f"<text:p>{value}</text:p>"
        return f'<table:table-cell office:value-type="{kind}">{shown}</table:table-cell>'

    rows = "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in ROWS)
    return zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": "<manifest:manifest/>",
            "content.xml": f'<table:table table:name="data">{rows}</table:table>',
        }
    )


def arff(line="{},{},{},{},{}", kind="numeric", classes="{ill,well}", more="", rows=ROWS[1:]):
    header = "% A study\n@RELATION r\n" + "".join(f"@attribute '{n}' {kind}\n" for n in FEATURES)
    body = "".join(line.format(*row) + "\n" for row in rows)
    return f"{header}@attribute class {classes}\n{more}@data\n{body}".encode()


def libsvm(labels=2 * ILL - 1):
    pairs = [" ".join(f"{n}:{value}" for n, value in enumerate(row, 1)) for row in X]
    return "".join(f"{y} {row}\n" for y, row in zip(labels, pairs, strict=True)).encode()


FILES = {
    "table.sav": spss,
    "table.zsav": lambda: spss(compress=True),
    "table.por": lambda: written(
        lambda path: pyreadstat.write_por(CODED.set_axis([*"ABCD", "CLASS"], axis=1), path)
    ),
    "old.dta": lambda: stata(114),
    "new.dta": lambda: stata(118),
    "table.xpt": lambda: written(lambda path: pyreadstat.write_xport(CODED, path)),
    "frame.rds": lambda: rds(FACTOR),
    "ascii.rds": lambda: rds(FACTOR, file_format="ascii", compression=None),
    "row_names.rds": lambda: rds(FACTOR.set_axis(pd.Index(IDS, dtype=object))),
    "list.rds": lambda: rds({"x": X, "y": FACTOR["class"].array}),
    "two_objects.RData": lambda: rda(small=FACTOR[:5], study=FACTOR, seed=np.arange(3)),
    "genes_in_rows.RData": lambda: rda(golub=X.T, **{"golub.cl": ILL}),
    "version_4.mat": lambda: matlab_4(X=X, Y=ILL),
    "version_73.mat": lambda: matlab("v7.3", X=X, Y=ILL),
    "table.mat": lambda: matlab("v7", T=FACTOR.astype({"age": float})),
    "strings.mat": lambda: matlab("v7", X=X, Y=np.array(list(CLEAN["class"]), "T")),
    "characters.mat": lambda: mat(X=X, Y=np.array(list(CLEAN["class"]))),
    "cell_array.mat": lambda: mat(raw=np.array(ROWS, object)),
    "sparse.mat": lambda: mat(X=sparse.csc_array(X), Y=ILL),
    "vectors.mat": lambda: mat(**{name: CODED[name].to_numpy() for name in CODED}),
    "structs.mat": lambda: mat(test={"X": X[:9], "y": ILL[:9]}, train={"X": X, "y": ILL}),
    "two_vectors.mat": lambda: mat(X=X, age=X[::-1, 2], grp=ILL),
    "strict.xlsx": strict_xlsx,
    "book.ods": ods,
    "table.zip": lambda: zipped({"d/t.csv": text(), "README.txt": "x", "__MACOSX/._t.csv": "x"}),
    "book.zip": lambda: zipped({"book.xlsx": xlsx(data=ROWS)}),
    "table.csv.bz2": lambda: bz2.compress(text()),
    "table.csv.xz": lambda: lzma.compress(text()),
    "twice.csv.gz": lambda: gzip.compress(gzip.compress(text())),
    "libsvm.txt": libsvm,
    "integers.arff": lambda: arff(kind="integer"),
    "ranges.arff": lambda: arff(kind="real [-5.0, 5000.0]"),
    "tabs.arff": lambda: arff("{}\t{}\t{} {}\t{}"),
    "stray_commas.arff": lambda: arff("{},\t{},,{},{},{},"),
    "comments.arff": lambda: arff("{},{},{},{},'{}' % it's 5%"),
    "weights.arff": lambda: arff("{},{},{},{},{},{{2}}"),
    "sparse.arff": lambda: arff("{{0 {}, 1 {}, 2 {}, 3 {}, 4 {}}}").replace(b", 4 ill", b""),
    "unquoted_spaces.arff": lambda: arff("{},{},{},{},very {}", classes="{very ill,very well}"),
    "dates.arff": lambda: arff(
        "{0},{1},{2},{3},{4},200104{2}", more='@attribute t DATE "yyyyMMdd"\n'
    ),
    "keel.dat": lambda: arff("{}, {}, {}, {}, {}", more="@inputs age\n@outputs class\n"),
}


@cache
def content(name):
    return FILES[name]()


def notes(data):
    return " ".join(map(str, data.notes))


@pytest.mark.parametrize("name", FILES)
def test_every_format_gives_the_weights_of_the_clean_table(name):
    data = load_dataset(Source(name, content(name)))
    expected = ReliefF().fit(X, ILL).feature_importances_
    assert ReliefF().fit(data.X, data.y).feature_importances_ == pytest.approx(expected, abs=1e-7)
    assert load_dataset(content(name), **data.reading.choices).X.equals(data.X)


@pytest.mark.parametrize("name", FILES)
def test_a_file_that_is_cut_gives_a_data_set_or_a_data_error(name):
    for size in np.linspace(1, len(content(name)) - 1, 9, dtype=int):
        try:
            assert len(load_dataset(Source(name, content(name)[:size])).X) >= 3
        except DataError as error:
            assert str(error)


@pytest.mark.parametrize("name", ["table.sav", "old.dta", "new.dta", "frame.rds", "table.mat"])
def test_value_labels_name_the_classes(name):
    assert list(load_dataset(content(name)).y) == list(CLEAN["class"])


def test_a_measurement_with_a_labelled_code_stays_numeric():
    age = int(CODED["age"][0])
    data = load_dataset(spss(labels=LABELS | {"age": {age: "refused"}}))
    assert list(data.X["age"]) == list(CODED["age"])
    assert f"{age} is “refused” in “age”" in notes(data)


def test_the_missing_values_that_spss_declares_are_missing():
    data = load_dataset(spss(missing_ranges={"age": [float(CODED["age"][0])]}))
    assert np.isnan(data.X["age"][0])


@pytest.mark.parametrize("label", ["NA", "none", "<5"])
def test_a_declared_class_is_never_missing(label):
    weka = arff().replace(b"ill", label.encode())
    frame = FACTOR.assign(**{"class": FACTOR["class"].cat.rename_categories({"ill": label})})
    for file in (weka, rds(frame), frame.to_parquet()):
        assert (load_dataset(file).y == label).sum() == 12


def test_missing_values_in_arff():
    rows = [["?", *ROWS[1][1:]], ["", *ROWS[2][1:]], [*ROWS[3][:4], "?"], *ROWS[4:]]
    data = load_dataset(arff(rows=rows))
    assert (len(data.X), data.X["glucose"].isna().sum()) == (23, 2)


def test_unused_instance_weights_are_reported():
    assert "instance weights are not used" in notes(load_dataset(content("weights.arff")))


def test_libsvm_with_several_labels_is_multilabel():
    data = load_dataset(
        libsvm(["1,2" if ill else "3" if n % 2 else "2" for n, ill in enumerate(ILL)])
    )
    assert (data.task, data.y.shape) == ("multilabel", (24, 3))


@pytest.mark.parametrize(
    "names",
    [
        "Xtest ytest Xtrain ytrain",
        "X Y Xt Yt",
        "data1 labels1 data2 labels2",
        "test_data test_labels train_data train_labels",
    ],
)
def test_each_matrix_is_paired_with_its_own_labels(names):
    names = names.split()
    file = mat(**dict(zip(names, [X, ILL, X[::-1], ILL[::-1]], strict=True)))
    for matrix, labels in (names[:2], names[2:]):
        assert load_dataset(file, sheet=matrix).y.name == labels


def test_every_vector_that_fits_can_take_a_role():
    file = content("two_vectors.mat")
    assert load_dataset(file, roles={"age": "numeric"}).X.shape == (24, 5)
    assert load_dataset(file, target="age").X.shape == (24, 4)


def test_matlab_names_may_be_in_any_script():
    file = mat(X=X, Y=ILL, names=np.array(CHINESE[:4], object))
    assert list(load_dataset(file).X) == CHINESE[:4]


def test_without_mat_io_a_newer_matlab_file_gets_advice(monkeypatch):
    monkeypatch.setitem(sys.modules, "matio", None)
    assert load_dataset(mat(X=X, Y=ILL)).X.shape == X.shape
    with pytest.raises(DataError, match=r"needs the library mat-io.*writetable"):
        load_dataset(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM")


def test_an_example_has_the_same_bytes_on_windows(monkeypatch):
    here = example_source("wine").content
    monkeypatch.setattr("os.linesep", "\r\n")
    assert example_source("wine").content == here


def test_labels_that_fit_no_matrix_are_refused():
    with pytest.raises(DataError, match="“Y” has 23 labels"):
        load_dataset(mat(X=X, Y=ILL[1:]))


def test_merged_cells_are_filled_in():
    book, file = openpyxl.Workbook(), io.BytesIO()
    ordered = CLEAN.sort_values("class")
    for row in [[], ROWS[0], *ordered.to_numpy(object).tolist()]:
        book.active.append([None, *row])
    book.active.merge_cells("F3:F14")
    book.active.merge_cells("F15:F26")
    book.save(file)
    assert list(load_dataset(file).y) == list(ordered["class"])


@pytest.mark.parametrize("n_kept", [1, 2, 4])
@pytest.mark.parametrize("names", [FEATURES, CHINESE[:4], ["âge", "β", "𠮷田", "µg/l ↑"]])
def test_the_exported_matlab_file_loads_again(n_kept, names):
    exported = {
        "X": X[:, :n_kept],
        "Y": 2 - ILL,
        "classes": np.array(["患病", "well"], object),
        "feature_names": np.array(names[:n_kept], object),
        "is_nominal": np.arange(n_kept) == 2,
        "weights": np.linspace(0, 1, 4),
        "all_feature_names": np.array(names, object),
    }
    data = load_dataset(mat_bytes(exported))
    assert list(data.y) == list(CLEAN["class"].replace("ill", "患病"))
    assert list(data.X) == names[:n_kept]
    assert list(data.X.select_dtypes("category")) == names[2:n_kept][:1]


def test_exported_text_is_in_the_encoding_that_octave_reads_whole():
    text = "白细胞计数".encode("utf-16-le")
    utf16_tag = np.array([17, len(text)], "<u4").tobytes()
    assert utf16_tag + text in mat_bytes({"names": np.array(["白细胞计数"], object)})


def test_the_exported_workbook_and_csv_load_again():
    table = CLEAN.rename(columns={"age": "=age"}).replace({"ill": "+ve", "well": "-ve"})
    book = xlsx_bytes({"Features": pd.DataFrame(np.ones((99, 9))), "Final data": table})
    for file in (book, csv_bytes(table)):
        data = load_dataset(file)
        assert (list(data.X), list(data.y)) == (list(table)[:4], list(table["class"]))


@pytest.mark.parametrize(("encoding", "name"), [("cp950", "類別"), ("cp932", "クラス")])
def test_big5_and_shift_jis_can_be_chosen(encoding, name):
    assert encoding in ENCODINGS
    file = text(named([*FEATURES, name]), encoding=encoding)
    assert load_dataset(file, encoding=encoding).y.name == name


@pytest.mark.parametrize("name", ["age ≥ 65", "age ↑", "age – years", "âge"])
def test_one_symbol_is_enough_to_tell_utf8(name):
    assert name in load_dataset(text(named([*FEATURES[:3], name, "class"]))).X


@needs_shared
@pytest.mark.parametrize(
    ("name", "target", "shape"),
    [
        ("ckd_full.arff", None, (400, 24)),
        ("lowbwt.sav", "low", (189,)),
        ("lowbwt.rds", "low", (189,)),
        ("lung_small.mat", None, (73, 325)),
        ("../faults/with_a_string.mat", None, (20, 4)),
    ],
)
def test_real_files(name, target, shape):
    data = load_dataset(SHARED / name, target)
    assert data.X.shape[: len(shape)] == shape
    assert target is None or set(data.y) == {"bwt>2500g", "bwt<=2500g"}
