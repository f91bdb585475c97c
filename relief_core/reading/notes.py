"""What the reader decided or found, and what the user can do about it."""

from dataclasses import dataclass, field
from typing import Any, Literal

Level = Literal["read", "set aside", "check"]


@dataclass(frozen=True)
class Remedy:
    label: str
    reading: dict[str, Any] = field(default_factory=dict)  # options of `load_dataset`
    recipe: dict[str, Any] = field(default_factory=dict)  # parameters of a `Recipe`
    always: tuple[str, ...] = ()  # features that a panel must hold


@dataclass(frozen=True)
class Note:
    text: str
    level: Level = "read"
    columns: tuple[str, ...] = ()
    remedy: Remedy | None = None
    methods: str | None = None  # the sentence for a paper, if it needs one of its own
    alternative: Remedy | None = None
    left_out: tuple[int, str] | None = None  # how many samples, and why, to follow "they"
    is_question: bool = False  # the reader had to guess, and only the user can tell
    is_limit: bool = False  # it limits what the results mean, so a report repeats it

    def __str__(self) -> str:
        return self.text


def give_role(label: str, columns: Any, role: str) -> Remedy:
    return Remedy(label, reading={"roles": dict.fromkeys(columns, role)})
