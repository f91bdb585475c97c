import re

import numpy as np
import pytest

from relief_core import DataError, ReliefF, load_dataset
from relief_core.reading.formats.sheet import Source
from tests.reading.forms import CHINESE, CLEAN, FEATURES, FORMS, ROWS, mat, text, xlsx

EXPECTED = ReliefF().fit(CLEAN[FEATURES], CLEAN["class"]).feature_importances_
# A library's own words, such as "index out of range", would not pass.
WHOLE_SENTENCES = re.compile(r"(?s)[A-Z“]\S*( +\S+){2}.*\.")


def load(name, **options):
    content, *labels = FORMS[name]
    labels = Source("labels", labels[0]) if labels else None
    return load_dataset(Source(name, content), labels=labels, **options)


@pytest.mark.parametrize("name", FORMS)
def test_every_form_gives_the_weights_of_the_clean_table(name):
    data = load(name)
    assert data.groups is None
    assert ReliefF().fit(data.X, data.y).feature_importances_ == pytest.approx(EXPECTED, abs=1e-7)


@pytest.mark.parametrize("name", FORMS)
def test_the_settled_choices_read_the_file_the_same_way_again(name):
    first = load(name)
    again = load(name, **first.reading.choices)
    assert again.X.equals(first.X)
    assert again.y.equals(first.y)


@pytest.mark.parametrize("name", ["utf8.csv", "gbk.csv", "utf16.txt"])
def test_chinese_names_survive(name):
    data = load(name)
    assert [*data.X.columns, data.y.name] == CHINESE


def test_western_names_survive():
    assert list(load("cp1252.csv").X) == ["glycémie", "plaquettes/µl", "âge", "ratio²"]


def test_choices_can_be_overridden():
    assert load("plain.csv", target="glucose").task == "continuous"
    assert load("plain.csv", roles={"age": "ignored"}).X.shape == (24, 3)
    assert load("plain.csv", roles={"age": "nominal"}).X["age"].dtype == "category"
    assert load("gbk.csv", encoding="gbk").y.name == "类别"
    two = xlsx(first=ROWS, second=ROWS[:11])
    assert len(load_dataset(two, sheet="second").X) == 10


def test_labels_that_match_no_sample_are_reported():
    assert "S999" in " ".join(map(str, load("labels_apart.csv").notes))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (text(ROWS[:3]), "at least 3"),
        (text()[:-12], "cut short"),
        (text([row for row in ROWS if row[4] != "ill"]), "one class"),
        (text([*ROWS[:5], [1, 2, 3, 4, 5, "ill"], *ROWS[5:]]), "Row 6 has 6 fields"),
        (text([*ROWS[:5], ['"1', 2, 3, 4, "ill"], *ROWS[5:]]), "never closed"),
        (xlsx(data=ROWS)[:2000], "damaged"),
        (FORMS["gzipped.csv.gz"][0][:100], "damaged"),
        (mat(X=np.ones((5, 5)))[:150], "damaged"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + "EncryptedPackage".encode("utf-16-le"), "password"),
        (b"%PDF-1.7\n" + bytes(range(256)), "PDF|known format"),
        (b"a,class\n" + b"1,x\n2,y\n" * 1_010_000, "limit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_gets_a_message_that_names_the_cause(content, cause):
    with pytest.raises(DataError, match=cause):
        load_dataset(content)


def test_a_missing_file_and_a_missing_column_are_named(tmp_path):
    with pytest.raises(DataError, match="nowhere"):
        load_dataset(tmp_path / "nowhere.csv")
    with pytest.raises(DataError, match="no column “outcome”"):
        load("plain.csv", target="outcome")


@pytest.mark.parametrize("name", FORMS)
def test_arbitrary_bytes_give_a_data_set_or_a_data_error(name):
    rng, original = np.random.default_rng(list(FORMS).index(name)), FORMS[name][0]
    for _ in range(12):
        content = bytearray(original[: rng.integers(1, 2 * len(original))])
        for place in rng.integers(len(content), size=rng.choice([0, 1, 5, 50, len(content)])):
            content[place] = rng.choice([*b',;\n"\t .-e0', rng.integers(256)])
        try:
            data = load_dataset(Source(name, bytes(content)))
        except DataError as error:
            assert WHOLE_SENTENCES.fullmatch(str(error))
        else:
            assert len(data.X) == len(data.y) >= 3
            assert not np.isinf(data.X.select_dtypes("number")).any(axis=None)
