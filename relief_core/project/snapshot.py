"""A project's files and choices without any result, and the versioned file that holds them.

The file is a zip archive of JSON and the user's own files. Opening it runs nothing.
"""

import io
import json
import zipfile
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal, get_args

import msgspec

from relief_core.project.settings import Settings
from relief_core.reading.formats.archives import ZIP, opened_zip
from relief_core.reading.formats.libraries import Damaged
from relief_core.reading.formats.sheet import Source
from relief_core.relief.estimators import ReliefF
from relief_core.runtime.errors import DataError
from relief_core.runtime.stored import check_heading
from relief_core.selection.recipe import Recipe

FORMAT = "relief-lab-project"
VERSION = 2
_INDEX = f"{FORMAT}.json"
_FIRST_NAME_AT = 30  # where a zip archive names its first member
_MOST_INDEX_BYTES = 64 * 2**20

Role = Literal[
    "table", "labels", "test_table", "test_labels", "new_samples", "new_covariates", "saved_panel"
]
MOST_FILES = len(get_args(Role))
_AXES_OF_VERSION_1 = {
    "Neighbours k": "n_neighbors",
    "Algorithm": "algorithm",
    "Metric": "metric",
    "Scaling": "scaling",
    "Queries": "n_queries",
    "Significance level": "alpha",
    "Number kept": "n",
    "Percent kept": "p",
    "Minimum weight": "w",
    "Stable from frequency": "threshold",
    "Correlation threshold": "max_correlation",
    "Model's k": "model_k",
}


class Questions(msgspec.Struct, frozen=True):
    """What the pages are asked to compare. None of it changes the lists or the report."""

    top: Annotated[int, msgspec.Meta(ge=1)] | None = None  # how many each method picks
    rivals: tuple[str, ...] = ("Mutual information", "ANOVA F")
    swept: tuple[str, ...] = ()
    swept_values: dict[str, list[str]] = {}
    times: tuple[float, ...] = ()  # to which new samples' chances of surviving are given


class _Index(msgspec.Struct):
    format: str
    version: int
    files: dict[Role, str]  # their names
    settings: dict[str, Any]
    pinned: dict[str, Any] | None
    questions: Questions
    remedied: tuple[str, ...] = ()


@dataclass(frozen=True)
class Snapshot:
    files: dict[Role, Source]
    settings: Settings
    pinned: Settings | None = None
    questions: Questions = field(default_factory=Questions)
    remedied: tuple[str, ...] = ()  # parameters that a note's remedy has set

    @property
    def n_bytes(self) -> int:
        return sum(len(file.content) for file in self.files.values())

    def index(self) -> bytes:
        """Return the JSON that holds everything but the files' contents."""
        names = {role: file.name for role, file in self.files.items()}
        settings = json.loads(self.settings.to_json())
        pinned = None if self.pinned is None else json.loads(self.pinned.to_json())
        index = _Index(FORMAT, VERSION, names, settings, pinned, self.questions, self.remedied)
        return msgspec.json.format(msgspec.json.encode(index))

    def to_bytes(self) -> bytes:
        file = io.BytesIO()
        with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            archive.writestr(_INDEX, self.index())
            for role, source in self.files.items():
                archive.writestr(role, source.content)
        return file.getvalue()

    @classmethod
    def from_bytes(cls, content: bytes) -> "Snapshot":
        try:
            with opened_zip(content, MOST_FILES) as archive:
                with archive.open(_INDEX) as member:
                    parts = check_heading(
                        member.read(_MOST_INDEX_BYTES), FORMAT, VERSION, "project"
                    )
                index = msgspec.convert(parts, _Index)
                files = {
                    role: Source(name, archive.read(role)) for role, name in index.files.items()
                }
        except (Damaged, KeyError, msgspec.ValidationError) as error:
            raise DataError(f"The project file is damaged or cut short ({error}).") from None
        if "table" not in files:
            raise DataError("The project file holds no table.")
        settings = Settings.from_json(json.dumps(index.settings))
        pinned = None if index.pinned is None else Settings.from_json(json.dumps(index.pinned))
        remedied = tuple(name for name in index.remedied if name in Recipe(ReliefF()).get_params())
        return cls(files, settings, pinned, _migrated(index), remedied)


def _migrated(index: _Index) -> Questions:
    """Version 1 knew the swept settings by their labels."""
    asked = index.questions
    if index.version > 1:
        return asked
    return msgspec.structs.replace(
        asked,
        swept=tuple(_AXES_OF_VERSION_1.get(name, name) for name in asked.swept),
        swept_values={_AXES_OF_VERSION_1.get(k, k): v for k, v in asked.swept_values.items()},
    )


def is_project(file: Source) -> bool:
    return file.content.startswith(ZIP) and file.content.startswith(_INDEX.encode(), _FIRST_NAME_AT)
