"""Small text files give little evidence of their encoding and their separator."""

from itertools import product

import pytest

from relief_core.reading.formats import read_sheet
from relief_core.reading.formats.sheet import Source
from relief_core.reading.formats.text import Text
from relief_core.reading.options import Reading
from tests.reading.forms import CHINESE, text


def small(header, classes, n_rows):
    rows = [
        [*(n * c % 17 / 4 for c in range(1, len(header))), classes[n % 2]] for n in range(n_rows)
    ]
    return [header, *rows]


def series(stem, n):
    return [*(f"{stem}{number}" for number in range(1, n + 1)), "类别"]


IN_CHINESE = [
    *((series(stem, n), (0, 1)) for stem in ("特征", "基因", "变量", "指标") for n in (2, 5, 30)),
    (CHINESE, (0, 1)),
    (["年龄", "性别"], ("男", "女")),
    (["體重", "血壓", "類別"], ("陽性", "陰性")),
    (["age", "dose", "class"], ("病例", "对照")),
    (["age", "dose", "class"], ("是", "否")),
]
WESTERN = [
    (["âge", "glycémie", "durée", "classe"], ("élevé", "bas")),
    (["Größe", "Länge", "Höhe", "Gruppe"], ("männlich", "weiblich")),
    (["año", "presión", "clase"], ("sí", "no")),
    (["Temp (°C)", "area (m²)", "class"], (0, 1)),
]


@pytest.mark.parametrize(
    ("encoding", "tables"),
    [
        ("gbk", IN_CHINESE),
        ("cp1252", WESTERN),
        ("utf-8", IN_CHINESE + WESTERN),
        ("utf-8-sig", IN_CHINESE + WESTERN),
        ("utf-16", IN_CHINESE + WESTERN),
        ("utf-16-le", WESTERN),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_small_table_is_decoded_as_it_was_written(encoding, tables):
    for (header, classes), n_rows, separator in product(tables, (6, 40), ",\t"):
        written = text(small(header, classes, n_rows), separator).decode()
        assert Text.of(written.encode(encoding), None).content == written


@pytest.mark.parametrize("encoding", ["gbk", "utf-8", "utf-16"])
@pytest.mark.parametrize(("target", "label"), [("类别", "a"), ("class", "肿瘤")])
def test_words_count_however_far_into_a_wide_table_they_stand(encoding, target, label):
    lines = [[*series("gene", 30_000), target], *[["1.25"] * 30_000 + [label]] * 4]
    written = "".join(",".join(line) + "\n" for line in lines)
    assert Text.of(written.encode(encoding), None).content == written


@pytest.mark.parametrize(
    ("header", "row", "separator"),
    [
        ("id,dose,note", "S{0},low,line {0}", ","),
        ("sample id,dose,note", "S{0},low,line {0}", ","),
        ("id,place,class", "S{0},ward {0} bed {0} 1,a", ","),
        ("height,width,net weight", "1.{0},2.{0},{0} 500", ","),
        ("id, dose, note", "S{0}, low, line {0}", ","),
        (None, "S{0},low,line {0}", ","),
        ("height width class", "1,{0} 2,{0} a", " "),
        (None, "1,{0} 1.234,{0} a", " "),
        (None, '{0} "Smith, J" 2.5', " "),
        ("depth alleles class", "{0} A,G 1", " "),
    ],
)
def test_commas_and_spaces_in_one_file_are_told_apart(header, row, separator):
    lines = [*filter(None, [header]), *map(row.format, range(12))]
    sheet = read_sheet(Source.of("\n".join([*lines, ""]).encode()), Reading())
    assert (sheet.reading.delimiter, sheet.cells.shape) == (separator, (len(lines), 3))
