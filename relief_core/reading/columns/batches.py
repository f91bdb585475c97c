"""Which columns the features are adjusted for: batches, and the blocks of a paired design."""

import numpy as np
import pandas as pd

from relief_core.reading import vocabulary
from relief_core.reading.columns.extraction import has_levels, subject_ids
from relief_core.reading.columns.interpretation import Interpretation
from relief_core.reading.columns.likeness import Likeness
from relief_core.reading.columns.outcome import left_out
from relief_core.reading.columns.values import FEW_VALUES, Columns
from relief_core.reading.formats.numbers import Kind
from relief_core.reading.notes import Note, Remedy, give_role
from relief_core.reading.options import FEATURE_ROLES, Reading
from relief_core.runtime.errors import DataError
from relief_core.runtime.wording import listed
from relief_core.samples.targets import Target

_MOSTLY_PAIRED = 0.8  # of the samples; a few may have lost their partner
_MOST_OFFERED = 6


def find_batches(known: Interpretation) -> None:
    """Adjust for what is clearly a batch or a block, ask about a site, and offer the rest."""
    columns = known.columns
    chosen = {columns.table.find(name) for name in known.wishes.columns}
    offered, blocks = [], set()
    for column in columns.describing():
        name = columns.names[column]
        is_annotation = columns.table.is_annotation(column)
        is_batch = vocabulary.is_technical(name) and not vocabulary.is_run_order(name)
        is_free = column not in chosen and known.roles[column] != "group"
        if column in known.target_columns or columns.count(column) < 2:
            continue
        if vocabulary.is_demographic(name):
            offered += [column] if is_free and (is_annotation or column in known.features) else []
        elif (is_batch or is_annotation) and has_levels(columns, column):
            levels = pd.factorize(columns.categories(column))[0]
            if is_batch and (known.features != column).any():
                _settle_batch(known, column, levels)
            elif not is_free or levels.tobytes() in blocks:
                continue
            elif _is_paired(levels, known.target):
                blocks.add(levels.tobytes())
                _adjust(known, column, "holds every class at each level, as in a paired design")
            elif levels.max() < FEW_VALUES and not _gives_away(levels, known.target):
                offered.append(column)
    if 0 < len(offered) < len(known.features):
        _offer(known, offered[:_MOST_OFFERED])


def _settle_batch(known: Interpretation, column: int, levels: np.ndarray) -> None:
    name = known.columns.names[column]
    alike = Likeness(known.target.to_test, np.empty((len(levels), 0))).within(levels)
    sizes = np.bincount(levels[levels >= 0])
    may_group = known.reading.groups in (None, name)
    # Adjusting for many small batches that each have about one target would leave nothing of it.
    is_group = may_group and len(sizes) >= 10 and np.median(sizes) <= 10 and alike.correlation > 0.6
    if is_group:
        known.units = subject_ids(known.columns, column)
    if not vocabulary.is_vague_batch(name):
        if is_group:
            text = f"Each “{name}” has about one value of the target, so its samples form a group."
            undo = give_role("Adjust", [name], "covariate")
            known.act(Note(text, "check", (name,), undo), groups=name)
        elif known.roles[column] != "group":
            _adjust(known, column, "says where or in which batch a sample was measured")
    elif alike.z < 1:  # the target hardly differs by it, so it confounds nothing
        _offer(known, [column])
    else:
        role = "ignored" if known.columns.table.is_annotation(column) else "nominal"
        together = Remedy(f"Samples that share “{name}” are replicates", {"groups": name})
        adjust = give_role(f"Differences by “{name}” are only a nuisance", [name], "covariate")
        studied = give_role(f"Differences by “{name}” are part of what is studied", [name], role)
        answers = (together, adjust, studied) if is_group else (adjust, studied)
        known.ask(f"The target differs by “{name}”. What does that column mean?", [name], *answers)
    if known.roles[column] != "group" and _gives_away(levels, known.target):
        text = f"“{name}” gives the class away, so the two cannot be separated."
        if known.roles[column] == "covariate":  # then the results say so themselves
            known.notes.append(Note(text, "check", (name,)))
        else:
            known.notes.append(Note(f"{text} Every finding may be due to it.", "limit", (name,)))


def _adjust(known: Interpretation, column: int, reason: str) -> None:
    name = known.columns.names[column]
    undo = give_role("Do not adjust", [name], "ignored")
    if known.roles[column] in FEATURE_ROLES:
        undo = give_role("Use as a feature", [name], "nominal")
    text = f"The features are adjusted for “{name}”: it {reason}."
    known.act(Note(text, "set aside", (name,), undo), roles={name: "covariate"})


def _offer(known: Interpretation, columns: list[int]) -> None:
    names = tuple(known.columns.names[columns])
    them = "them" if names[1:] else "it"
    text = (
        f"The features are not adjusted for {listed(names)}. Adjust, if a feature that merely "
        f"tracks {them} should not pass; a panel then does without {them}. To see what the markers "
        f"add instead, keep {them} in the panel."
    )
    outside = [column for column in columns if known.roles[column] not in FEATURE_ROLES]
    roles = {known.columns.names[column]: known.feature_role(column) for column in outside}
    keep = Remedy("Keep in the panel", {"roles": roles} if roles else {}, always=names)
    known.act(Note(text, "read", names, give_role("Adjust", names, "covariate"), alternative=keep))


def _gives_away(levels: np.ndarray, target: Target) -> bool:
    return target.has_classes and pd.Series(target.values).groupby(levels).nunique().max() == 1


def _is_paired(levels: np.ndarray, target: Target) -> bool:
    """Whether nearly all samples lie in levels that hold each class equally often."""
    sizes = pd.crosstab(levels[levels >= 0], target.strata[levels >= 0]).to_numpy()
    n_paired = sizes[(sizes == sizes[:, :1]).all(axis=1)].sum()
    return target.has_classes and sizes.shape[1] > 1 and n_paired >= _MOSTLY_PAIRED * sizes.sum()


def rows_with_gaps(columns: Columns, reading: Reading, notes: list[Note]) -> np.ndarray:
    """Return the rows that lack a chosen covariate. An unknown batch is a batch of its own."""
    covariates = [name for name in columns.names if reading.roles.get(name) == "covariate"]
    names = [name for name in covariates if not vocabulary.is_technical(name)]
    is_gap = columns.cells.kinds[:, list(map(columns.table.place, names))] <= Kind.MISSING
    lacking = listed(np.array(names)[is_gap.any(axis=0)])
    if (~is_gap.any(axis=1)).sum() < 3:
        raise DataError(f"Too few samples have a value for {lacking} to adjust for it.")
    notes += left_out(columns, is_gap.any(axis=1), f"had a gap in {lacking}")
    return np.flatnonzero(is_gap.any(axis=1))
