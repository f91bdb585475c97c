"""What the versioned JSON files have in common."""

import json
from typing import Any

from relief_core.runtime.errors import DataError


def check_heading(content: bytes | str, name: str, newest: int, what: str) -> dict[str, Any]:
    """Return the file's content, if it has this format in a version that can be read."""
    try:
        parts = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise DataError(f"The {what} file is not valid JSON: {error}.") from None
    if not isinstance(parts, dict) or parts.get("format") != name:
        raise DataError(
            f"This is not a Relief Lab {what} file. The dashboard offers one to download."
        )
    if parts.get("version") not in range(1, newest + 1):
        raise DataError(
            f"The {what} file has format version {parts.get('version')!r:.20}, and this Relief Lab "
            f"reads up to version {newest}. Update Relief Lab."
        )
    return parts
