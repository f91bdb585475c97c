"""What users wait for around the weights, each as a ratio to something timed in the same run."""

import io
import sys
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

import relief_core as core
from benchmarks.measure import duration, heading, once, row, seconds
from benchmarks.peers import theirs
from relief_core.samples.inputs import as_samples

Work = Callable[[], Any]
Case = tuple[str, Work, str, Work, float]  # the work, its yardstick, and the aim for their ratio


def planted(n_rows: int, n_features: int, n_real: int, y: Any = None) -> tuple[Any, np.ndarray]:
    """Each class shifts the real features by an amount of its own."""
    rng = np.random.default_rng(0)
    y = np.arange(n_rows) % 2 if y is None else y
    X = rng.normal(size=(n_rows, n_features))
    X[:, :n_real] += rng.permuted(np.tile(np.arange(y.max() + 1) % 2, (n_real, 1)), axis=1).T[y]
    return X, y


def against_a_fit() -> Iterator[Case]:
    fit = "a fast-select fit"
    for shape, aim in (((200, 20_000, 1000), 20), ((100, 1519, 100), 220), ((3000, 30, 4), 30)):
        table = planted(*shape)
        work = partial(core.validate, core.Recipe(), *table)
        yield (
            f"`validate`, {shape[0]:,} × {shape[1]:,}",
            work,
            fit,
            partial(theirs, "ReliefF", *table),
            aim,
        )
    table = planted(200, 20_000, 1000)
    work = partial(core.stability, core.Recipe(), *table)
    yield "`stability`, 200 × 20,000", work, fit, partial(theirs, "ReliefF", *table), 25


def weak_signals() -> Iterator[Case]:
    """Weak features leave the tests against chance most to do."""
    fit = "a fast-select fit"
    for shape, aim in (((200, 20_000), 50), ((800, 2000), 30)):
        X, y = planted(*shape, 0)
        X[:, :20] += y[:, None] / 2
        name = f"`validate(Panel())`, {shape[0]:,} × {shape[1]:,}"
        peer = partial(theirs, "ReliefF", X, y)
        yield name, partial(core.validate, core.Panel(), X, y), fit, peer, aim
        if shape[1] > 10_000:
            # As in the dashboard, the table remembers its results. The first call is not timed.
            samples = as_samples(X, y)
            ks = iter([10, 9, 8, 7, 6, 5])
            panels = (core.Panel(core.Recipe(core.ReliefF(k))) for k in ks)
            again = partial(lambda p, s: core.validate(next(p), s), panels, samples)
            yield "The same after a new k", again, fit, peer, 40
    table = planted(400, 30, 5)
    for model, aim in (("forest", 10), ("svm", 3)):
        knn, other = (
            partial(core.validate, core.Recipe(), *table, model=m) for m in ("knn", model)
        )
        yield f"`validate` by {model}, 400 × 30", other, "KNN", knn, aim


def against_a_validation() -> Iterator[Case]:
    khan = core.load_example("khan")
    grid = {"scorer__n_neighbors": [1, 3, 5, 10, 20, 40]}
    plain = "`validate`", partial(core.validate, core.Recipe(), khan)
    yield (
        "A validated sweep of six k, Khan",
        lambda: core.sweep(core.Recipe(), khan, grid).table,
        *plain,
        2.5,
    )
    yield "`validate(Panel())`, Khan", partial(core.validate, core.Panel(), khan), *plain, 10
    X, y = planted(200, 1000, 100)
    letters = pd.DataFrame(np.array(["AA", "AG", "GG"])[np.digitize(X, [-0.3, 0.7])]).astype(
        "category"
    )
    nominal, numbers = (partial(core.validate, core.Recipe(), each, y) for each in (letters, X))
    yield "`validate` on nominal columns, 200 × 1,000", nominal, "numbers", numbers, 3


def against_a_plain_recipe() -> Iterator[Case]:
    def fitting(X: Any, y: Any, scorer: Any = None) -> Work:
        return partial(core.Recipe(scorer).fit, X, y)

    X, y = planted(200, 5000, 2000)
    gappy = np.where(np.random.default_rng(1).random(X.shape) < 0.01, np.nan, X)
    yield "The recipe with 1% gaps, 200 × 5,000", fitting(gappy, y), "no gaps", fitting(X, y), 3
    table = planted(1000, 1000, 50)
    rows = np.arange(1000)
    plain = fitting(*table)
    yield "With MultiSURF, 1,000 × 1,000", fitting(*table, core.MultiSURF()), "ReliefF", plain, 4
    yield "With 20 classes", fitting(*planted(1000, 1000, 50, rows % 20)), "two classes", plain, 3
    yield (
        "With a 1% class",
        fitting(*planted(1000, 1000, 50, 1 * (rows < 10))),
        "even classes",
        plain,
        3,
    )


def against_a_csv() -> Iterator[Case]:
    X, y = planted(500, 1000, 20)
    numbers = pd.DataFrame(X.round(4)).add_prefix("g").assign(label=y)
    book = io.BytesIO()
    letters = pd.DataFrame(np.array(["AA", "AG", "GG"])[np.digitize(X, [-0.3, 0.7])])
    numbers.to_excel(book, index=False)
    plain, genotypes = (
        partial(core.load_dataset, each.to_csv(index=False).encode())
        for each in (numbers, letters.add_prefix("rs").assign(label=y))
    )
    yield (
        "Reading xlsx, 500 × 1,000",
        partial(core.load_dataset, book.getvalue()),
        "a CSV",
        plain,
        4,
    )
    yield "Reading a CSV of genotypes", genotypes, "numbers", plain, 4


def counts_file() -> bytes:
    rng = np.random.default_rng(0)
    counts = rng.negative_binomial(5, 5 / (5 + rng.lognormal(2.5, 2, (60_000, 1))), (60_000, 500))
    names = [f"{'case' if n % 2 else 'control'}_{n}" for n in range(500)]
    table = pd.DataFrame(counts, [f"ENSG{n:011}" for n in range(60_000)], names)
    return table.to_csv(index_label="gene").encode()


def main(words: str = "") -> None:
    """`words` picks the rows whose name has them."""
    heading("Work", "Time", "Against", "Its time", "Ratio", "Aim")
    for cases in (
        against_a_fit,
        weak_signals,
        against_a_validation,
        against_a_plain_recipe,
        against_a_csv,
    ):
        for name, work, other, yardstick, aim in cases():
            if words in name:
                own, theirs = seconds(work, yardstick)
                row(name, duration(own), other, duration(theirs), f"{own / theirs:.1f}", aim)
    if not words:
        content = counts_file()
        time, peak = once(core.load_dataset, content)
        name = f"Loading 60,000 × 500 counts ({len(content) / 1e6:.0f} MB)"
        row(name, duration(time), "", "", f"{peak / 1024:.2f} GB at most", "1.2 GB")


if __name__ == "__main__":
    main(*sys.argv[1:])
