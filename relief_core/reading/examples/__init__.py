"""Examples that need no download. Each is a CSV file, read like any other."""

from collections.abc import Callable
from importlib.resources import files
from typing import Any, NamedTuple

import pandas as pd

from relief_core.reading.dataset import Dataset, load_dataset
from relief_core.reading.examples import bearings, simulations
from relief_core.reading.formats.sheet import Source
from relief_core.runtime.errors import DataError


class Example(NamedTuple):
    title: str
    about: str
    content: Callable[[], bytes]
    truth: tuple[str, ...] | None = None  # for a simulation, the features that matter
    spelled_out: dict[str, str] | None = None  # its classes, as a reader is shown them


def _csv(table: Callable[[], pd.DataFrame]) -> Callable[[], bytes]:
    """The same bytes on every system, as saved settings hold their digest."""
    return lambda: table().to_csv(index=False, lineterminator="\n").encode()


def _from_sklearn(name: str, target: str, **options: Any) -> Callable[[], bytes]:
    def table() -> pd.DataFrame:
        from sklearn import datasets  # slow to import, and seldom needed

        bunch = getattr(datasets, f"load_{name}")(as_frame=True, **options)
        labels = bunch.target_names[bunch.target] if "target_names" in bunch else bunch.target
        return bunch.data.assign(**{target: labels})

    return _csv(table)


EXAMPLES = {
    "khan": Example(
        "Childhood tumours (Khan 2001)",
        "83 tumours of four kinds, 2,308 genes. Khan et al. 2001, through the ISLP package.",
        (files(__name__) / "khan.csv.gz").read_bytes,
        spelled_out={
            "BL": "Burkitt lymphoma (BL)",
            "EWS": "Ewing sarcoma (EWS)",
            "NB": "neuroblastoma (NB)",
            "RMS": "rhabdomyosarcoma (RMS)",
        },
    ),
    "wine": Example(
        "Wine",
        "178 wines of three cultivars, 13 chemical measures. Forina et al., through scikit-learn.",
        _from_sklearn("wine", "cultivar"),
    ),
    "breast_cancer": Example(
        "Wisconsin breast cancer",
        "569 biopsies, 30 measures of cell nuclei. Wolberg et al., through scikit-learn.",
        _from_sklearn("breast_cancer", "diagnosis"),
    ),
    "diabetes": Example(
        "Diabetes progression",
        "442 patients, 10 measures, a continuous target. Efron et al. 2004, through scikit-learn.",
        _from_sklearn("diabetes", "target", scaled=False),
    ),
    "gene_study": Example(
        "Simulated: gene study",
        "100 samples, 1,519 genes. Four modules of eight co-expressed genes, and six lone genes, "
        "differ between cases and controls.",
        _csv(simulations.gene_study),
        simulations.GENE_STUDY_TRUTH,
    ),
    "xor": Example(
        "Simulated: XOR",
        "400 samples, 20 features. The class depends on x1 and x2 together, and on neither alone.",
        _csv(simulations.xor),
        ("x1", "x2"),
    ),
    "survival": Example(
        "Simulated: survival",
        "300 patients, with age, stage and 100 genes, who were followed for up to eight years.",
        _csv(simulations.survival),
        ("age", "stage", "gene_1", "gene_2", "gene_3"),
    ),
    "card_fraud": Example(
        "Simulated: card fraud",
        "30,000 card payments, of which under 1% are fraud. Seven of the 12 features differ.",
        _csv(simulations.card_fraud),
        simulations.CARD_FRAUD_TRUTH,
    ),
    "bearings": Example(
        "Simulated: bearing faults",
        "400 vibration recordings of healthy bearings and of three kinds of fault, with features "
        "of the signal, of its spectrum and of its envelope.",
        _csv(bearings.bearing_faults),
    ),
    "noise": Example(
        "Simulated: pure noise",
        "60 samples, 1,519 features, none related to the class.",
        _csv(simulations.noise),
        (),
    ),
}


def example_source(name: str) -> Source:
    if name not in EXAMPLES:
        raise DataError(f"There is no example “{name}”. Choose from {', '.join(EXAMPLES)}.")
    return Source(name, EXAMPLES[name].content())


def load_example(name: str, **options: Any) -> Dataset:
    """Load one of the examples that come with the package.

    Parameters
    ----------
    name : str
        "khan", "wine", "breast_cancer" or "diabetes" for real data, and "gene_study", "xor",
        "survival", "card_fraud", "bearings" or "noise" for a simulation.
    **options
        Those of `load_dataset`.

    Returns
    -------
    Dataset

    Examples
    --------
    >>> data = load_example("wine")
    >>> data.X.shape, data.y.name
    ((178, 13), 'cultivar')
    """
    return load_dataset(example_source(name), **options)
