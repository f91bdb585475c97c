"""The limits count content, and are checked before the memory is spent."""

import gzip
import io
import tracemalloc

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from scipy import sparse
from scipy.io import savemat

from relief_core import DataError, load_dataset
from relief_core.reading import limits
from relief_core.reading.formats import read_sheet
from relief_core.reading.formats import text as decoding
from relief_core.reading.formats.sheet import Source
from relief_core.reading.options import Reading
from tests.reading.forms import CLEAN, FEATURES, IDS, ROWS, mat, text
from tests.reading.test_formats import matlab, zipped

_BYTES_A_CELL = 13  # its kind, its number and its text


def workbook(cell, value):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in ROWS:
        book.active.append(row)
    book.active[cell] = value
    book.save(file)
    return file.getvalue()


@pytest.mark.parametrize("cell", ["A600009", "XFD1", "XFD1048576", "B300"])
@pytest.mark.parametrize("value", [" ", "x"])
def test_a_far_cell_costs_nothing_and_a_value_in_it_is_named(cell, value):
    with limits.cell_limit(200):
        data = load_dataset(workbook(cell, value))
    assert np.array_equal(data.X, CLEAN[FEATURES])
    assert any(f"“x” in cell {cell}," in str(note) for note in data.notes) == (value == "x")


@pytest.mark.parametrize(
    "file",
    [text() + b",,,,\n" * 10**6, text(end="," * 16_000 + "\n"), text(end="\n" * 25_000)],
    ids=["below", "beside", "between"],
)
def test_empty_fields_do_not_count(file):
    with limits.cell_limit(200):
        assert np.array_equal(load_dataset(file).X, CLEAN[FEATURES])


def test_samples_beyond_a_gap_are_kept_with_their_row_numbers():
    file = text([*ROWS[:13], *[[]] * 500, *ROWS[13:]])
    assert list(read_sheet(Source.of(file), Reading()).cells.rows[12:14]) == [13, 514]
    assert len(load_dataset(file).X) == 24


def test_a_word_has_one_id_throughout_a_large_table():
    file = text([[n, n / 4, "ab"[n % 2]] for n in range(70_000)])
    cells = read_sheet(Source.of(file), Reading()).cells
    assert len(np.unique(cells.ids[:, 2])) == 2
    assert np.array_equal(cells.numbers[:, 1], np.arange(70_000) / 4)
    assert cells.text(69_999, 0) == "69999"


def repeating_parquet(store_schema):
    column, file = pa.DictionaryArray.from_arrays([0] * 2000, ["x" * 1000]), io.BytesIO()
    pq.write_table(pa.table({"text": column}), file, store_schema=store_schema)
    return file.getvalue()


def compressed_struct():
    file = io.BytesIO()
    savemat(file, {"study": {"X": np.zeros((500, 500))}}, do_compression=True)
    return file.getvalue()


@pytest.mark.parametrize(
    "make",
    [
        lambda: repeating_parquet(True),
        lambda: repeating_parquet(False),
        compressed_struct,
        lambda: matlab("v7.3", X=np.zeros((500, 500))),
        lambda: gzip.compress(text() * 2000),
        lambda: zipped({"table.csv": text() * 2000}),
        lambda: b"1 1:1 100000:1\n-1 2:1\n",
        lambda: b"@relation r\n" + b"@attribute a real\n" * 500 + b"@data\n" + b"{}\n" * 500,
    ],
)
def test_a_small_file_is_measured_by_what_it_unpacks_to(monkeypatch, make):
    monkeypatch.setattr(limits, "MOST_UNPACKED_BYTES", 10**6)
    with pytest.raises(DataError, match="unpacks to more than the limit"):
        load_dataset(make())


def test_a_sparse_matrix_is_refused_before_it_is_filled_in():
    with pytest.raises(DataError, match="limit of 1 GB"):
        load_dataset(mat(X=sparse.eye_array(20_000).tocsc(), Y=np.arange(20_000) % 2))


@pytest.mark.parametrize(
    ("file", "cause"),
    [
        (b"1,2\n" * 2_100_000, "at least 2,001,100 rows"),
        (b"1," * 600_000, "at least 600,000 columns"),
        (b"1 " * 600_000, "at least 600,000 columns"),
        ((b"1," * 999 + b"1\n") * 2000, "limit of 1,000,000 cells"),
    ],
    ids=["rows", "commas", "spaces", "cells"],
)
def test_text_that_is_far_too_large_is_not_decoded(monkeypatch, file, cause):
    monkeypatch.delattr(decoding, "charset_normalizer")
    with limits.cell_limit(10**6), pytest.raises(DataError, match=cause):
        load_dataset(file)


def test_the_message_has_true_figures(monkeypatch):
    monkeypatch.setattr(limits, "MOST_ROWS", 100_000)
    with pytest.raises(DataError, match=r"at least 100,001 rows( and [12] columns)?\. "):
        load_dataset(b"a,class\n" + b"1,x\n2,y\n" * 50_000 + b"3,x\n")


@pytest.mark.parametrize("form", ["rows", "columns", "parquet"])
def test_one_feature_too_many_is_refused_before_the_names_are_read(monkeypatch, form):
    def file(n_features):
        table = pd.DataFrame(np.random.default_rng(0).normal(size=(24, n_features)).round(2), IDS)
        table = table.add_prefix("cg").assign(label=np.arange(24) % 2).rename_axis("id")
        if form == "parquet":
            return table.to_parquet()
        return (table if form == "rows" else table.T.rename_axis("gene")).to_csv().encode()

    monkeypatch.setattr(limits, "MOST_FEATURES", 50)
    assert load_dataset(file(50)).X.shape == (24, 50)
    for step in ("turned", "_named"):
        monkeypatch.delattr(f"relief_core.reading.layout.table.{step}")
    with pytest.raises(DataError, match=r"51 columns.* 50 features"):
        load_dataset(file(51))


@pytest.mark.parametrize("samples_in", ["rows", "columns"])
def test_a_table_is_held_no_more_than_twice(monkeypatch, samples_in):
    for name in ("formats.row_batches", "columns.chunks"):
        monkeypatch.setattr(f"relief_core.reading.{name}._CELLS_AT_ONCE", 5000)
    monkeypatch.setattr("relief_core.reading.formats.large_text._BYTES_AT_ONCE", 15_000)
    monkeypatch.setattr("relief_core.reading.layout.header._CELLS_PROFILED", 5000)
    monkeypatch.setattr("relief_core.reading.layout.block._ROWS_JUDGED", 20)
    monkeypatch.setattr("relief_core.reading.columns.abundances._MOST_CELLS", 5000)
    monkeypatch.setattr("relief_core.reading.columns.grouping._MOST_ROWS_COMPARED", 20)
    table = pd.DataFrame(np.random.default_rng(0).integers(0, 20, (400, 600))).add_prefix("g")
    table.index = [f"{('ill', 'well')[n % 2]}_{n}" for n in range(400)]
    if samples_in == "rows":
        file = table.assign(label=np.arange(400) % 2).to_csv().encode()
    else:
        file = table.T.to_csv().encode()
    load_dataset(text())  # imports and compiled patterns are no part of the table
    tracemalloc.start()
    try:
        data = load_dataset(file, samples_in=samples_in)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert np.array_equal(data.X, table)
    assert peak < 2.5 * _BYTES_A_CELL * table.size
