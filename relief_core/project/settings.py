"""Everything that the user chose, and its versioned JSON form. Loading it runs nothing."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Annotated, Any, TypeVar

import msgspec
import numpy as np
from msgspec import Meta

from relief_core.base import Configured
from relief_core.evidence.cross_validator import CVOptions
from relief_core.evidence.stability import STABLE
from relief_core.prediction.models import MODELS
from relief_core.prediction.panel import Panel
from relief_core.project import catalog
from relief_core.reading.examples import EXAMPLES
from relief_core.reading.options import Reading
from relief_core.rivals.chosen import Chosen
from relief_core.rivals.column_scores import Consensus
from relief_core.runtime.errors import DataError
from relief_core.runtime.stored import check_heading
from relief_core.samples.resampling import Folds
from relief_core.samples.targets import KINDS
from relief_core.selection.recipe import Recipe

FORMAT = "relief-lab-settings"
VERSION = 4
MOST_FOLDS = 20
MOST_REPEATS = 10
FEWEST_ROWS = 100  # that a sample of rows can be set to
FIRST_ROWS = 3000  # a tall table is sampled down to this, until all its rows are asked for
_CLASSES = {kind.__name__: kind for kind in (Recipe, Panel, Chosen, Consensus, *catalog.ENTRIES)}

E = TypeVar("E", bound=Configured)


@dataclass(frozen=True)
class Origin:
    """The files that a reading belongs to."""

    file: str = ""
    labels: str | None = None
    sha256: str = ""  # of the first
    is_example: bool = False
    labels_sha256: str = ""

    def is_same_file(self, other: "Origin") -> bool:
        """Whether the tables have the same content or the same name. Labels do not count."""
        return self.sha256 == other.sha256 or self.file == other.file

    def differences(self, present: "Origin") -> list[str]:
        """Say which of the present files are not the ones that the settings were saved for."""
        pairs = (
            ("table", present.file, present.sha256, self.file, self.sha256),
            ("labels file", present.labels, present.labels_sha256, self.labels, self.labels_sha256),
        )
        return [
            f"The {kind} “{name}” differs from the “{saved_name}” that the settings were saved "
            "for, so the results may differ too."
            for kind, name, digest, saved_name, saved_digest in pairs
            if name and saved_digest and digest != saved_digest
        ]


class StabilityOptions(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The Stability page and the stable-set cut share these."""

    threshold: Annotated[float, Meta(gt=0, le=1)] = STABLE
    n_subsamples: Annotated[int, Meta(ge=2)] = 30


def _one_of(names: Iterable[str]) -> Meta:
    return Meta(pattern=f"^({'|'.join(dict.fromkeys(names))})$")


class _Validation(msgspec.Struct, forbid_unknown_fields=True):
    model: Annotated[str, _one_of(kind.name for kind in MODELS.values())]
    n_neighbors: Annotated[int, Meta(ge=1)] | None
    scoring: Annotated[str, _one_of(name for k in KINDS.values() for name in k.measures)] | None
    n_folds: Annotated[int, Meta(ge=2, le=MOST_FOLDS)]
    n_repeats: Annotated[int, Meta(ge=1, le=MOST_REPEATS)] | None


class _Stored(msgspec.Struct, forbid_unknown_fields=True):
    format: str
    version: int
    origin: Origin
    reading: dict[str, Any]  # with the reader's choices filled in
    chosen: dict[str, Any]  # the options of the reading that the user set
    recipe: dict[str, Any]
    panel: dict[str, Any]
    validation: _Validation
    stability: StabilityOptions = StabilityOptions()
    most_rows: Annotated[int, Meta(ge=FEWEST_ROWS)] | None = None
    holdout: Annotated[float, Meta(gt=0, lt=1)] | str | None = None


@dataclass(frozen=True)
class Settings:
    recipe: Recipe = field(default_factory=Recipe)
    cv_options: CVOptions = field(default_factory=lambda: CVOptions(cv=Folds()))
    reading: Reading = field(default_factory=Reading)  # the user's own choices
    origin: Origin = field(default_factory=Origin)
    panel: Panel = field(default_factory=Panel)  # it takes `recipe` in place of its own
    stability: StabilityOptions = field(default_factory=StabilityOptions)
    most_rows: int | None = FIRST_ROWS
    as_read: Reading | None = None  # `reading` with the reader's choices, once the file is read
    holdout: float | str | None = None  # the share of test rows, or the column that marks them

    @property
    def rows(self) -> tuple[object, ...]:
        """The settings that decide which rows are analysed."""
        return self.most_rows, self.holdout

    def differences(self, present: Origin) -> list[str]:
        """Say why these saved settings may give other results than they did."""
        notes = self.origin.differences(present)
        read = self.as_read
        is_partial = read is not None and None in (read.groups, read.order, read.counts)
        if is_partial and self.origin.is_same_file(present):
            notes.append(
                "These settings are from an earlier version, which did not save the whole design. "
                "Groups, an order, covariates, counts and QC rows that they do not name were "
                "looked for anew, and may now be a question."
            )
        return notes

    def to_json(self) -> str:
        """Every parameter is written, so that a later change of a default changes nothing."""
        cv_options = self.cv_options
        folds = self.cv_options.cv or Folds()
        validation = _Validation(
            cv_options.model, cv_options.n_neighbors, cv_options.scoring, *folds[:2]
        )
        stored = _Stored(
            FORMAT,
            VERSION,
            self.origin,
            vars(self.as_read or self.reading),
            self.reading.choices,
            _encoded(
                replace(self.recipe, scorer=self.recipe.used_scorer, cut=self.recipe.used_cut)
            ),
            _encoded(self.panel),
            validation,
            self.stability,
            self.most_rows,
            self.holdout,
        )
        content = msgspec.to_builtins(stored, enc_hook=_encoded)
        return json.dumps(content, indent=2, ensure_ascii=False) + "\n"

    @classmethod
    def from_json(cls, content: str | bytes) -> "Settings":
        parts = check_heading(content, FORMAT, VERSION, "settings")
        try:
            stored = msgspec.convert(_migrated(parts), _Stored)
            if stored.origin.is_example and stored.origin.file not in EXAMPLES:
                raise ValueError(f"there is no example “{stored.origin.file}”.")
            as_read = Reading.of(stored.reading, "reading.")
            reading = Reading.of(stored.chosen, "chosen.")
            recipe = _checked(stored.recipe, Recipe)
            panel = _checked(stored.panel, Panel)
        except (TypeError, ValueError, RecursionError) as error:
            raise DataError(f"The settings file cannot be used: {error}") from None
        kept = stored.validation
        folds = Folds(kept.n_folds, kept.n_repeats)
        cv_options = CVOptions(kept.model, kept.n_neighbors, kept.scoring, folds)
        return cls(
            recipe,
            cv_options,
            reading,
            stored.origin,
            panel,
            stored.stability,
            stored.most_rows,
            as_read,
            stored.holdout,
        )


def _migrated(parts: dict[str, Any]) -> dict[str, Any]:
    if parts["version"] < 2:  # it had no panel, and never normalised or sampled rows
        recipe = {"normalise": None} | parts.get("recipe", {})
        parts = parts | {"recipe": recipe, "panel": {"class": "Panel"}}
    if parts["version"] < 4:  # it did not tell the user's choices from the reader's
        reading = parts.get("reading", {})
        if isinstance(reading, dict):  # False was the default, and left QC rows to the reader
            reading = reading | {"keep_qc": reading.get("keep_qc") or None}
        parts = parts | {"reading": reading, "chosen": reading}
        recipe = parts.get("recipe")
        if isinstance(recipe, dict) and recipe.get("scorer") is None:  # that was the textbook's
            parts = parts | {"recipe": recipe | {"scorer": {"class": "ReliefF"}}}
    return parts


def _encoded(value: Any) -> Any:
    if isinstance(value, Configured):
        parameters = value.get_params(deep=False).items()
        return {"class": type(value).__name__} | {name: _encoded(v) for name, v in parameters}
    if isinstance(value, list | tuple):
        return [_encoded(each) for each in value]
    return np.asarray(value).tolist()


def _checked(stored: dict[str, Any], kind: type[E]) -> E:
    estimator = _decoded(stored)
    if not isinstance(estimator, kind):
        raise ValueError(f"a {kind.__name__} is expected, not a {type(estimator).__name__}.")
    estimator.check()
    return estimator


def _decoded(value: Any) -> Any:
    if isinstance(value, list):
        return [_decoded(each) for each in value]
    if not isinstance(value, dict):
        return value
    if value.get("class") not in _CLASSES:
        raise ValueError(f"there is no method called “{value.get('class')}”.")
    parameters = {name: _decoded(each) for name, each in value.items() if name != "class"}
    return _CLASSES[value["class"]](**parameters)
