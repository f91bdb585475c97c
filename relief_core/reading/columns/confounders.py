"""Which columns the features are adjusted for: batches, and the blocks of a paired design."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from relief_core.reading import vocabulary
from relief_core.reading.columns.values import FEW_VALUES, Columns
from relief_core.reading.formats.numbers import Kind
from relief_core.reading.notes import Note, Remedy, give_role
from relief_core.reading.options import FEATURE_ROLES, Reading
from relief_core.runtime.errors import DataError
from relief_core.runtime.wording import counted, listed
from relief_core.samples.targets import Target

_TECHNICAL = "says where or in which batch a sample was measured"
_PAIRED = "holds every class at each of its levels, as in a paired design"
_MOSTLY_PAIRED = 0.8
_MOST_LEVELS_PER_ROW = 0.6
_MOST_OFFERED = 6


def propose(
    columns: Columns,
    roles: np.ndarray,
    reading: Reading,
    target: Target,
    notes: list[Note],
) -> list[int]:
    """Find the columns that are covariates by default, and offer those that may be."""
    table = columns.table
    offered = []
    covariates: list[int] = []
    other_labels = []
    decided = {table.find(name) for name in [*reading.roles, reading.groups, reading.order] if name}
    is_feature = np.isin(roles, FEATURE_ROLES)
    blocks: list[np.ndarray] = []
    for column in columns.describing():
        name = columns.names[column]
        annotates = table.is_annotation(column)
        if roles[column] == "target" or columns.count(column) < 2:
            continue
        if column in decided:
            if roles[column] != "covariate" and vocabulary.is_technical(name):
                notes += _left_confounded(columns, column, target)
            continue
        if vocabulary.is_run_order(name) and columns.numeric[column]:
            continue
        if vocabulary.is_demographic(name):
            if annotates or is_feature[column]:
                offered.append(name)
            continue
        technical = vocabulary.is_technical(name)
        if not (technical or annotates) or not _has_levels(columns, column):
            continue
        levels = pd.factorize(columns.categories(column))[0]
        if levels.max() < 1:  # its values are spellings of one
            continue
        sizes = _class_sizes(levels, target)
        # A site that all classes share alike cannot confound them.
        if vocabulary.is_plain_site(name) and not annotates and _is_even(sizes):
            offered.append(name)
        elif technical and is_feature.sum() > is_feature[[*covariates, column]].sum():
            covariates.append(column)
            notes.append(_adjusted(name, _TECHNICAL, is_feature[column]))
        elif _is_paired(sizes) and not any(np.array_equal(levels, each) for each in blocks):
            covariates.append(column)
            blocks.append(levels)
            notes.append(_adjusted(name, _PAIRED, is_feature[column]))
        elif annotates and roles[column] != "id" and _can_be_separated(sizes, levels):
            other_labels.append(name)
    if other_labels := other_labels[:_MOST_OFFERED]:
        text = (
            f"The samples also differ in {listed(other_labels)}. Adjust for what is a batch, or "
            "otherwise not the question."
        )
        notes.append(
            Note(text, "read", tuple(other_labels), give_role("Adjust", other_labels, "covariate"))
        )
    if offered and is_feature.sum() > len(offered):
        text = (
            f"The features are not adjusted for {listed(offered)}. Adjust, if a feature that "
            f"merely tracks {'them' if offered[1:] else 'it'} should not pass; a panel then does "
            f"without {'them' if offered[1:] else 'it'}. To see what the markers add instead, keep "
            f"{'them' if offered[1:] else 'it'} in the panel."
        )
        places = {name: table.place(name) for name in offered}
        as_features = {
            name: "numeric" if columns.numeric[place] else "nominal"
            for name, place in places.items()
            if not is_feature[place]
        }
        reading_them = {"roles": as_features} if as_features else {}
        keep = Remedy("Keep in the panel", reading_them, always=tuple(offered))
        adjust = give_role("Adjust", offered, "covariate")
        notes.append(Note(text, "read", tuple(offered), adjust, alternative=keep))
    return covariates


def _adjusted(name: str, reason: str, was_a_feature: bool) -> Note:
    text = f"The features are adjusted for “{name}”: it {reason}."
    as_feature = give_role("Use as a feature", [name], "nominal")
    return Note(text, "set aside", (name,), as_feature if was_a_feature else _not_adjusting(name))


def _left_confounded(columns: Columns, column: int, target: Target) -> Iterator[Note]:
    """To stop adjusting for a batch does not part it from the class."""
    levels = pd.factorize(columns.categories(column))[0]
    name = columns.names[column]
    if _has_levels(columns, column) and _gives_away(_class_sizes(levels, target)):
        text = (
            f"“{name}” gives the class away, and is not adjusted for. Every finding and score may "
            "be due to it."
        )
        yield Note(text, "check", (name,), give_role("Adjust", [name], "covariate"), is_limit=True)


def _gives_away(sizes: np.ndarray) -> bool:
    return bool(sizes.shape[1] > 1 and ((sizes > 0).sum(axis=1) == 1).all())


def _not_adjusting(name: str) -> Remedy:
    return give_role("Do not adjust", [name], "ignored")


def _has_levels(columns: Columns, column: int) -> bool:
    repeats = columns.count(column) <= _MOST_LEVELS_PER_ROW * columns.n_values[column]
    return bool(repeats and (columns.whole[column] or not columns.numeric[column]))


def _class_sizes(levels: np.ndarray, target: Target) -> np.ndarray:
    """Count the samples of each level (rows) and class (columns). Only classes have any."""
    if not target.has_classes or levels.max() < 1:
        return np.zeros((0, 0))
    return pd.crosstab(levels[levels >= 0], target.values[levels >= 0]).to_numpy()


def _can_be_separated(sizes: np.ndarray, levels: np.ndarray) -> bool:
    """Whether a column has a few levels, of which some hold several classes."""
    return levels.max() < FEW_VALUES and (not sizes.size or ((sizes > 0).sum(axis=1) > 1).any())


def _is_even(sizes: np.ndarray) -> bool:
    expected = np.outer(sizes.sum(axis=1), sizes.sum(axis=0)) / max(1, sizes.sum())
    return bool(sizes.size and (np.abs(sizes - expected) < 1).all())


def _is_paired(sizes: np.ndarray) -> bool:
    """Whether nearly all samples lie in levels that hold each class equally often."""
    complete = (sizes == sizes[:, :1]).all(axis=1)
    return bool(sizes.shape[1] > 1 and sizes[complete].sum() >= _MOSTLY_PAIRED * sizes.sum())


def rows_with_gaps(columns: Columns, reading: Reading, notes: list[Note]) -> np.ndarray:
    """Return the rows that lack a chosen covariate. Its effect would stay in their features."""
    names = [name for name in columns.names if reading.roles.get(name) == "covariate"]
    is_gap = columns.cells.kinds[:, list(map(columns.table.place, names))] <= Kind.MISSING
    rows = np.flatnonzero(is_gap.any(axis=1))
    lacking = np.array(names)[is_gap.any(axis=0)].tolist()
    if len(is_gap) - len(rows) < 3:
        raise DataError(f"Too few samples have a value for {listed(lacking)} to adjust for it.")
    if len(rows):
        text = f"Left out {counted(len(rows), 'sample')} with a gap in {listed(lacking)}"
        why = len(rows), f"had a gap in {listed(lacking)}"
        said = f"{text}, as they cannot be adjusted: {columns.table.where(rows)}."
        notes.append(Note(said, "check", tuple(lacking), left_out=why))
    return rows


def covariate_frame(columns: Columns, roles: np.ndarray, rows: np.ndarray) -> pd.DataFrame | None:
    def values(column: int) -> np.ndarray | pd.Categorical:
        if _is_quantity(columns, column):
            return columns.numbers(np.array([column]))[rows, 0]
        return columns.categories(column)[rows].remove_unused_categories()

    quantities = {
        columns.names[c]: values(c) for c in np.flatnonzero(roles == "covariate").tolist()
    }
    return pd.DataFrame(quantities) if quantities else None


def _is_quantity(columns: Columns, column: int) -> bool:
    """Numbers are quantities, unless they are the codes of batches, subjects or pairs."""
    name = columns.names[column]
    if not columns.numeric[column] or columns.table.roles.get(name) == "nominal":
        return False
    if not _has_levels(columns, column):
        return True
    sizes = columns.categories(column).value_counts()
    designed = sizes.min() == sizes.max() and not vocabulary.is_demographic(name)
    return not (designed or vocabulary.is_technical(name) or vocabulary.is_id(name))


def inseparable(covariates: pd.DataFrame | None, target: Target) -> Iterator[Note]:
    """Point out each covariate that gives the class away."""
    if covariates is None or not target.has_classes:
        return
    for name, values in covariates.items():
        if values.dtype == float:
            ranges = values.groupby(target.values).agg(["min", "max"]).sort_values("min").to_numpy()
            gives_away = (ranges[:-1, 1] < ranges[1:, 0]).all()
        else:
            gives_away = _gives_away(_class_sizes(values.cat.codes.to_numpy(), target))
        if gives_away:
            text = (
                f"“{name}” gives the class away, so the two cannot be separated. Adjusting for it "
                "removes the difference between the classes; without that, any finding may be due "
                f"to “{name}”."
            )
            yield Note(text, "check", (str(name),), _not_adjusting(str(name)))
