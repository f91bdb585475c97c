import numpy as np
import pytest

from relief_core import DataError, load_dataset
from relief_core.reading.formats.sheet import Source
from relief_core.reading.new_samples import load_new_samples
from tests.reading.forms import CLEAN, FORMS, IDS, xlsx
from tests.tables import SHARED, needs_shared

NEW = CLEAN.drop(columns="class").set_axis(IDS).rename_axis("name").astype(float)
WRITERS = {
    "csv": lambda table: table.to_csv().encode(),
    "xlsx": lambda table: xlsx(data=table.reset_index().T.reset_index().T.to_numpy().tolist()),
    "parquet": lambda table: table.to_parquet(),
}


@pytest.mark.parametrize("writer", WRITERS)
@pytest.mark.parametrize("turn", [False, True], ids=["rows", "columns"])
@pytest.mark.parametrize("n_samples", [1, 2, 24])
@pytest.mark.parametrize("present", [["ratio"], ["age"], ["ratio", "platelets", "glucose"]])
def test_any_part_of_a_table_is_read_either_way_round(writer, turn, n_samples, present):
    table = NEW[present][:n_samples]
    content = WRITERS[writer](table.T.rename_axis("name") if turn else table)
    found = load_new_samples(content, ["glucose", "RATIO ", "age", "height"])
    wanted = [name for name in ["glucose", "ratio", "age"] if name in present]
    assert list(found) == [name.replace("ratio", "RATIO ") for name in wanted]
    assert found.to_numpy() == pytest.approx(table[wanted].to_numpy())
    assert list(found.index) == IDS[:n_samples]


@pytest.mark.parametrize(
    ("content", "values"),
    [
        (b"a\n1.5\n", [[1.5]]),
        (b"a\n1.5\n2\n", [[1.5], [2]]),
        (b"b,a\n3,1.5\n", [[1.5, 3]]),
        (b"a,1.5\nb,3\n", [[1.5, 3]]),
        (b"a,1.5\n", [[1.5]]),
        (b"Run 7\n\na;b\n1,5;3\n", [[1.5, 3]]),
        (b"a,b\n-9999,3\n", [[np.nan, 3]]),
        (b"a,b\nn.d.,3\n", [[np.nan, 3]]),
    ],
)
def test_the_smallest_files_are_read(content, values):
    np.testing.assert_array_equal(load_new_samples(content, ["a", "b"]), values)


@pytest.mark.parametrize("name", [name for name, files in FORMS.items() if len(files) == 1])
def test_a_labelled_file_gives_what_load_dataset_gives(name):
    source = Source(name, FORMS[name][0])
    X = load_dataset(source).X
    np.testing.assert_array_equal(load_new_samples(source, list(X))[:24], X)


@pytest.mark.parametrize("content", [b"sex,stage,x\nf,2.0,1\n", b"name,P1\nsex,f\nstage,2\nx,1\n"])
def test_nominal_features_are_text(content):
    found = load_new_samples(content, ["x", "stage", "sex"], nominal=["sex", "stage"])
    assert found.iloc[0].tolist() == [1.0, "2", "f"]
    assert list(map(str, found.dtypes)) == ["float64", "category", "category"]


@pytest.mark.parametrize(
    "content",
    [b"id;400,5;401,5\ns1;0,11;0,52\ns2;0,2;0,3\n", b"nm;s1;s2\n400,5;0,11;0,2\n401,5;0,52;0,3\n"],
)
def test_names_may_be_numbers_with_a_decimal_comma(content):
    found = load_new_samples(content, ["400,5", "401,5"])
    assert found.to_numpy().tolist() == [[0.11, 0.52], [0.2, 0.3]]


def test_a_file_without_the_features_says_so():
    with pytest.raises(DataError, match="none of the features “height”"):
        load_new_samples(FORMS["plain.csv"][0], ["height"])
    with pytest.raises(DataError, match="no sample"):
        load_new_samples(b"a,b\n", ["a"])


@needs_shared
def test_the_golub_test_set_has_the_genes_of_the_training_set():
    train = load_dataset(
        SHARED / "golub_data_set_ALL_AML_train.csv", labels=SHARED / "golub_actual.csv"
    )
    assert load_new_samples(SHARED / "all_aml_test.gct", list(train.X)).shape == (35, 7129)
