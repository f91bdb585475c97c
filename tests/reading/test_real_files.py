import pytest

from relief_core import load_dataset, load_example
from relief_core.reading.examples import EXAMPLES
from tests.reading.real_files import REAL_FILES
from tests.tables import SHARED, needs_shared


@needs_shared
@pytest.mark.parametrize("name", REAL_FILES)
def test_a_real_file_loads_to_its_listed_shape(name):
    n_rows, n_features, target, labels = REAL_FILES[name]
    labels = labels and SHARED / labels
    data = load_dataset(SHARED / name, labels=labels)
    assert (data.X.shape, data.reading.target) == ((n_rows, n_features), target)
    assert data.holds_counts == name.startswith("airway")
    assert load_dataset(SHARED / name, labels=labels, **data.reading.choices).X.equals(data.X)


@needs_shared
def test_golub_labels_are_joined_by_id():
    data = load_dataset(
        SHARED / "golub_data_set_ALL_AML_train.csv", labels=SHARED / "golub_actual.csv"
    )
    assert data.y.value_counts().to_dict() == {"ALL": 27, "AML": 11}
    assert set(data.ids[data.y == "AML"].astype(int)) == set(range(28, 39))


@needs_shared
def test_geo_classes_can_be_relabelled():
    path = SHARED / "GSE42872_series_matrix.txt.gz"
    names = {
        name: "treated" if "emurafenib" in name else "control" for name in load_dataset(path).y
    }
    assert load_dataset(path, classes=names).y.value_counts().tolist() == [3, 3]


SHAPES = {
    "khan": (83, 2308),
    "wine": (178, 13),
    "breast_cancer": (569, 30),
    "diabetes": (442, 10),
    "gene_study": (100, 1519),
    "xor": (400, 20),
    "survival": (300, 102),
    "card_fraud": (30_000, 12),
    "bearings": (400, 22),
    "noise": (60, 1519),
}


@pytest.mark.parametrize("name", EXAMPLES)
def test_an_example_loads_whole(name):
    data = load_example(name)
    assert data.X.shape == SHAPES[name]
    assert set(EXAMPLES[name].truth or ()) <= set(data.X)
