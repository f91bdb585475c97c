"""Which columns the features are adjusted for: batches, and the blocks of a paired design."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from relief_core.reading import vocabulary
from relief_core.reading.columns.extraction import has_levels
from relief_core.reading.columns.interpretation import Interpretation
from relief_core.reading.columns.likeness import Likeness
from relief_core.reading.columns.values import FEW_VALUES, Columns
from relief_core.reading.formats.numbers import Kind
from relief_core.reading.notes import Note, Remedy, give_role
from relief_core.reading.options import FEATURE_ROLES, Reading
from relief_core.runtime.errors import DataError
from relief_core.runtime.wording import counted, listed
from relief_core.samples.targets import Target

_MOSTLY_PAIRED = 0.8  # of the samples; a few may have lost their partner
_MOST_OFFERED = 6


def find_batches(known: Interpretation) -> None:
    """Adjust for what is clearly a batch or a block, ask about a site, and offer the rest."""
    columns = known.columns
    chosen = {columns.table.find(name) for name in known.wishes.columns}
    labels, personal, blocks = [], [], set()
    for column in columns.describing():
        name = columns.names[column]
        is_annotation = columns.table.is_annotation(column)
        if column in known.target_columns or columns.count(column) < 2:
            continue
        if vocabulary.is_demographic(name):
            if column not in chosen and (is_annotation or known.roles[column] in FEATURE_ROLES):
                personal.append(column)
            continue
        is_technical = vocabulary.is_technical(name) and not vocabulary.is_run_order(name)
        if not (is_technical or is_annotation) or not has_levels(columns, column):
            continue
        levels = pd.factorize(columns.categories(column))[0]
        sizes = _class_sizes(levels, known.target)
        if is_technical and levels.max() > 0 and (known.features != column).any():
            _settle_batch(known, column, levels, column in chosen)
        elif column in chosen or known.roles[column] == "group" or levels.tobytes() in blocks:
            continue
        elif _is_paired(sizes):
            blocks.add(levels.tobytes())
            _adjust(known, column, "holds every class at each of its levels, as in a paired design")
        elif (
            known.roles[column] != "id" and 0 < levels.max() < FEW_VALUES and not _gives_away(sizes)
        ):
            labels.append(name)
    if labels := labels[:_MOST_OFFERED]:
        text = f"The samples also differ in {listed(labels)}. Adjust for what is not the question."
        adjust = give_role("Adjust", labels, "covariate")
        known.notes.append(Note(text, "read", tuple(labels), adjust))
    if 0 < len(personal) < len(known.features):
        _offer_age_and_sex(known, personal)


def _settle_batch(known: Interpretation, column: int, levels: np.ndarray, is_chosen: bool) -> None:
    name = known.columns.names[column]
    alike = Likeness(known.target.to_test, np.empty((len(levels), 0))).within(levels)
    sizes = np.bincount(levels[levels >= 0])
    may_group = known.reading.groups in (None, name)
    # Adjusting for many small batches that each have about one target would leave nothing of it.
    is_group = may_group and len(sizes) >= 10 and np.median(sizes) <= 10 and alike.correlation > 0.6
    together = Remedy(f"Samples that share “{name}” are replicates", {"groups": name})
    adjust = give_role(f"Differences by “{name}” are only a nuisance", [name], "covariate")
    if vocabulary.is_vague_batch(name):
        if alike.z < 1:  # the target hardly differs by it, so it confounds nothing
            if not is_chosen:
                text = f"The features are not adjusted for “{name}”, as the target is alike in all."
                known.notes.append(Note(text, "read", (name,), _adjusting(name)))
            return
        role = "ignored" if known.columns.table.is_annotation(column) else "nominal"
        studied = give_role(f"Differences by “{name}” are part of what is studied", [name], role)
        answers = (together, adjust, studied) if is_group else (adjust, studied)
        known.ask(f"The target differs by “{name}”. What does that column mean?", [name], *answers)
    elif not is_chosen and is_group:
        text = f"Each “{name}” has about one value of the target, so its samples form a group."
        known.notes.append(Note(text, "check", (name,), _adjusting(name)))
        known.decide(groups=name)
    elif not is_chosen and known.roles[column] != "group":
        _adjust(known, column, "says where or in which batch a sample was measured")
    is_unadjusted = known.roles[column] not in ("covariate", "group")
    if is_unadjusted and _gives_away(_class_sizes(levels, known.target)):
        text = (
            f"“{name}” gives the class away, and is not adjusted for. Every finding and score may "
            "be due to it."
        )
        known.notes.append(Note(text, "limit", (name,), _adjusting(name)))


def _adjust(known: Interpretation, column: int, reason: str) -> None:
    name = known.columns.names[column]
    undo = give_role("Do not adjust", [name], "ignored")
    if known.roles[column] in FEATURE_ROLES:
        undo = give_role("Use as a feature", [name], "nominal")
    text = f"The features are adjusted for “{name}”: it {reason}."
    known.notes.append(Note(text, "set aside", (name,), undo))
    known.decide(roles={name: "covariate"})


def _adjusting(name: str) -> Remedy:
    return give_role("Adjust", [name], "covariate")


def _offer_age_and_sex(known: Interpretation, personal: list[int]) -> None:
    names = tuple(known.columns.names[personal])
    them = "them" if names[1:] else "it"
    text = (
        f"The features are not adjusted for {listed(names)}. Adjust, if a feature that merely "
        f"tracks {them} should not pass; a panel then does without {them}. To see what the markers "
        f"add instead, keep {them} in the panel."
    )
    outside = [column for column in personal if known.roles[column] not in FEATURE_ROLES]
    roles = {known.columns.names[column]: known.feature_role(column) for column in outside}
    keep = Remedy("Keep in the panel", {"roles": roles} if roles else {}, always=names)
    adjust = give_role("Adjust", names, "covariate")
    known.notes.append(Note(text, "read", names, adjust, alternative=keep))


def _class_sizes(levels: np.ndarray, target: Target) -> np.ndarray:
    """Count the samples of each level (rows) and class (columns). Only classes have any."""
    if not target.has_classes or levels.max() < 1:
        return np.zeros((0, 0))
    return pd.crosstab(levels[levels >= 0], target.values[levels >= 0]).to_numpy()


def _gives_away(sizes: np.ndarray) -> bool:
    return bool(sizes.shape[1] > 1 and ((sizes > 0).sum(axis=1) == 1).all())


def _is_paired(sizes: np.ndarray) -> bool:
    """Whether nearly all samples lie in levels that hold each class equally often."""
    complete = (sizes == sizes[:, :1]).all(axis=1)
    return bool(sizes.shape[1] > 1 and sizes[complete].sum() >= _MOSTLY_PAIRED * sizes.sum())


def rows_with_gaps(columns: Columns, reading: Reading, notes: list[Note]) -> np.ndarray:
    """Return the rows that lack a chosen covariate. An unknown batch is a batch of its own."""
    covariates = [name for name in columns.names if reading.roles.get(name) == "covariate"]
    names = [name for name in covariates if not vocabulary.is_technical(name)]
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
            yield Note(text, "check", (str(name),), give_role("Do not adjust", [name], "ignored"))
