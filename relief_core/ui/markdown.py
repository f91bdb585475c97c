"""Users' text in Markdown. Only a code span holds it as text; backslashes do not."""

import re
from collections.abc import Iterable

from relief_core.runtime.wording import joined

_HARMLESS = re.compile(
    r"(?!.*www\.)[“(]*(?:[-−]|\+(?=\d))?[^\W_]+(?:[-_.,'’/(][^\W_]+)*%?[”)]*[.,;:?]?[”)]*[.,;:]?|[×=/★•]",
    re.IGNORECASE,
)
_QUOTE_OR_WORD = re.compile(r"“(?P<name>[^“”]+)”(?P<stop>[.,;:]?)(?!\S)|\S+")


def code(value: object) -> str:
    text = " ".join(str(value).split())
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{fence} {text} {fence}"


def names(values: Iterable[object], most: int = 12) -> str:
    return joined(map(code, values), most) or "none"


def plain(message: object) -> str:
    """A sentence that may quote users' text. Words that Markdown could act on become code."""
    return " ".join(map(_held, _QUOTE_OR_WORD.finditer(" ".join(str(message).split()))))


def _held(part: re.Match[str]) -> str:
    if all(map(_HARMLESS.fullmatch, part[0].split())):
        return part[0]
    return code(part[0]) if part["name"] is None else f"“{code(part['name'])}”{part['stop']}"
