"""A large text file is read by a quicker way, which must give what the general reader gives."""

import io

import numpy as np
import pandas as pd
import pytest

from relief_core import DataError, load_dataset
from relief_core.export.tables import csv_bytes
from relief_core.reading import limits
from relief_core.reading.columns.audit import first_copies
from relief_core.reading.formats import delimited, large_text, read_sheet
from relief_core.reading.formats.sheet import Source
from relief_core.reading.options import Reading

ODD = ["", " 7 ", "NA", "nan", "inf", "<0.5", "007", "+3", "1e3", "-0", "1.234", "0x1F", "甲", "5."]


def lines(delimiter=","):
    rng = np.random.default_rng(0)
    rows = [["id", "dose", "count", "price", "empty", '"class"']]
    for n in range(400):
        dose, count = (ODD[n % len(ODD)],) * 2 if 200 < n < 240 else (f"{rng.normal():.4f}", n % 9)
        rows.append([10**17 + n, dose, count, f"{n % 8 + 1}.{n + 100}", "", f'"a, {n % 2}"'])
    return [delimiter.join(map(str, row)) for row in rows]


def with_line(place, line):
    return [*lines()[:place], line, *lines()[place:]]


@pytest.fixture
def is_tall(monkeypatch):
    monkeypatch.setattr(delimited, "_TALL_FROM_LINES", 300)
    monkeypatch.setattr(large_text, "_BYTES_AT_ONCE", 1000)


@pytest.mark.parametrize(
    ("rows", "decimal", "is_quick"),
    [
        (lines(), None, True),
        (lines("\t"), None, True),
        (lines(";"), ",", True),
        ([line.replace(".", ",") for line in lines(";")], None, True),
        (["A title", "", *lines(), "Source: nobody", ""], None, True),
        (with_line(150, lines()[0]), None, True),
        (with_line(150, ",,,,,"), None, True),
        (with_line(150, '1,"2.5","7",,"","a ""b"", c"'), None, True),
        (with_line(150, "1,2,3,4,5'11\",6'1\""), None, False),
        (with_line(150, "1,2"), None, False),
        (with_line(150, '1,2,3,4,,"two\nlines"'), None, False),
        (with_line(15, '1,2,3,4,,"two\nlines"'), None, False),
        (with_line(150, '1,2,3,4,, "spaced"'), None, False),
    ],
)
def test_both_ways_give_the_same_cells(request, rows, decimal, is_quick):
    source = Source.of(("\r\n".join(rows) + "\r\n").encode())
    expected = read_sheet(source, Reading(decimal=decimal))
    request.getfixturevalue("is_tall")
    found = read_sheet(source, Reading(decimal=decimal))
    assert (found.cells.is_number & (found.cells.ids < 0)).any() == is_quick
    assert found.reading == expected.reading
    assert np.array_equal(found.fields, expected.fields)
    for part in ("kinds", "numbers", "rows", "columns"):
        own, other = (getattr(sheet.cells, part) for sheet in (found, expected))
        assert np.array_equal(own, other, equal_nan=True)
    for column in (0, 2, 3, 5):  # all but the decimals keep their spelling
        assert found.cells.column_texts(column) == expected.cells.column_texts(column)


def test_a_wide_table_is_read_the_quick_way_and_keeps_the_spelling_of_its_names(monkeypatch):
    monkeypatch.setattr(delimited, "_LARGE_FROM_BYTES", 1000)
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(40, 300)).round(4)).add_prefix("s")
    table.index = [f"{400 + n / 2:.2f}" for n in range(40)]
    table.iloc[20, 100] = np.nan
    cells = read_sheet(Source.of(table.to_csv(na_rep="NA").encode()), Reading()).cells
    assert (cells.ids[15:25, 10:100] < 0).all()
    assert np.array_equal(cells.numbers[1:, 1:], table, equal_nan=True)
    assert (cells.column_texts(0)[1:], cells.text(21, 101)) == (list(table.index), "NA")


def test_an_open_quote_is_reported_with_its_line(is_tall):
    rows = [line.replace('"', "").replace(", ", "") for line in lines()]
    rows[150] = '"' + rows[150]
    with pytest.raises(DataError, match="quote opens on line 151"):
        load_dataset("\n".join(rows).encode())


def test_numbered_samples_do_not_count_as_features(monkeypatch):
    monkeypatch.setattr(limits, "MOST_FEATURES", 50)
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 3)), columns=list("abc"))
    table = table.assign(label=np.arange(200) % 2).rename(lambda n: f"T{n}").rename_axis("id")
    assert load_dataset(table.to_csv().encode()).X.shape == (200, 3)


def test_copies_are_those_that_pandas_finds():
    values = np.random.default_rng(0).choice([-1, 1, 0.0, -0.0, np.nan], (3000, 6))
    rows = pd.DataFrame(values + 0.0).assign(row=range(3000))
    expected = rows.groupby(list(range(6)), dropna=False)["row"].transform("first")
    assert np.array_equal(first_copies(values[:, :5], values[:, 5:]), expected)


def test_a_tall_download_holds_what_a_short_one_does(monkeypatch):
    table = pd.DataFrame(
        {
            "=id": ["=1+1", 'a "b", c', None, "-3"],
            "kind": pd.Categorical(["@x", "甲", None, "甲"]),
            "value": [0.1 + 0.2, np.nan, -1e-9, 2.0],
            "count": [1, 2, 3, 4],
        }
    )
    short = csv_bytes(table)
    monkeypatch.setattr("relief_core.export.tables._TALL_FROM_ROWS", 1)
    tall = csv_bytes(table)
    assert tall != short
    assert tall[:3] == short[:3]
    pd.testing.assert_frame_equal(*(pd.read_csv(io.BytesIO(each)) for each in (tall, short)))
