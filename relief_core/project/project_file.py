"""A record as a versioned file.

The file is a zip archive of JSON and the user's own files. Opening it runs nothing.
"""

import io
import json
import zipfile
from typing import Any

import msgspec

from relief_core.project.record import Files, Record, Views
from relief_core.project.settings import Settings
from relief_core.reading.formats.archives import ZIP, opened_zip
from relief_core.reading.formats.libraries import Damaged
from relief_core.reading.formats.sheet import Source
from relief_core.runtime.errors import DataError
from relief_core.runtime.stored import check_heading

FORMAT = "relief-lab-project"
VERSION = 3
_INDEX = f"{FORMAT}.json"
_FIRST_NAME_AT = 30  # where a zip archive names its first member
_MOST_INDEX_BYTES = 64 * 2**20

MOST_FILES = len(Files._fields)
_RENAMED_RIVALS = {"Random forest": "Forest importance"}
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


class _Index(msgspec.Struct):
    format: str
    version: int
    files: dict[str, str]  # their names, by role
    settings: dict[str, Any]
    pinned: dict[str, Any] | None
    views: Views = msgspec.field(name="questions")
    remedied: tuple[str, ...] = ()


def index_of(record: Record) -> bytes:
    """Return the JSON that holds everything but the files' contents."""
    index = _Index(
        FORMAT,
        VERSION,
        {role: file.name for role, file in record.files.present.items()},
        json.loads(record.settings.to_json()),
        None if record.pinned is None else json.loads(record.pinned.to_json()),
        record.views,
        tuple(sorted(record.remedied)),
    )
    return msgspec.json.format(msgspec.json.encode(index))


def encode(record: Record) -> bytes:
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr(_INDEX, index_of(record))
        for role, source in record.files.present.items():
            archive.writestr(role, source.content)
    return file.getvalue()


def decode(content: bytes) -> Record:
    try:
        with opened_zip(content, MOST_FILES) as archive:
            with archive.open(_INDEX) as member:
                parts = check_heading(member.read(_MOST_INDEX_BYTES), FORMAT, VERSION, "project")
            index = msgspec.convert(parts, _Index)
            files = {role: Source(name, archive.read(role)) for role, name in index.files.items()}
    except (Damaged, KeyError, msgspec.ValidationError) as error:
        raise DataError(f"The project file is damaged or cut short ({error}).") from None
    if "table" not in files:
        raise DataError("The project file holds no table.")
    return Record(
        Files._make(map(files.get, Files._fields)),
        Settings.from_json(json.dumps(index.settings)),
        None if index.pinned is None else Settings.from_json(json.dumps(index.pinned)),
        _migrated_views(index),
        frozenset(index.remedied),
    )


def _migrated_views(index: _Index) -> Views:
    """Version 1 knew the swept settings by their labels. Up to 2, one rival had another name."""
    rivals = tuple(_RENAMED_RIVALS.get(name, name) for name in index.views.rivals)
    views = msgspec.structs.replace(index.views, rivals=rivals)
    if index.version > 1:
        return views
    return msgspec.structs.replace(
        views,
        swept=tuple(_AXES_OF_VERSION_1.get(name, name) for name in views.swept),
        swept_values={_AXES_OF_VERSION_1.get(k, k): v for k, v in views.swept_values.items()},
    )


def is_project(file: Source) -> bool:
    return file.content.startswith(ZIP) and file.content.startswith(_INDEX.encode(), _FIRST_NAME_AT)
