"""What the reader decided, found or asks, and what the user can do about it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, Literal

Kind = Literal[
    "read",  # how the file was understood
    "set aside",  # columns or rows that are not used
    "check",  # something that deserves a look
    "limit",  # it limits what the results mean, so a report repeats it
    "question",  # about the file, such as which column is the target
    "design question",  # about the study; the outcome of each answer is shown
    "decision",  # a design question that the user has answered
]


@dataclass(frozen=True)
class Remedy:
    label: str  # for an answer to a design question, a fact about the study
    reading: dict[str, Any] = field(default_factory=dict)  # options of `load_dataset`
    recipe: dict[str, Any] = field(default_factory=dict)  # parameters of a `Recipe`
    always: tuple[str, ...] = ()  # features that a panel must hold


@dataclass(frozen=True)
class Note:
    text: str
    kind: Kind
    columns: tuple[str, ...] = ()
    remedy: Remedy | None = None
    methods: str | None = None  # the sentence for a paper, if it needs one of its own
    alternative: Remedy | None = None
    left_out: tuple[int, str] | None = None  # how many samples, and why, to follow "they"
    answers: tuple[Remedy, ...] = ()  # to a question; the first is in force
    codes: tuple[float, ...] = ()  # the numbers that were read as missing

    def __str__(self) -> str:
        return self.text

    @property
    def is_open(self) -> bool:
        return self.kind in ("question", "design question")


def question(text: str, columns: Iterable[str], *answers: Remedy) -> Note:
    """Ask about the file. The first answer is what the reader has assumed."""
    return Note(text, "question", tuple(columns), answers=answers)


def asks_about(notes: Iterable[Note], option: str) -> bool:
    """Whether an answer to one of the notes sets this reading option."""
    return any(option in answer.reading for note in notes for answer in note.answers)


def give_role(label: str, columns: Any, role: str) -> Remedy:
    return Remedy(label, reading={"roles": dict.fromkeys(columns, role)})


def how_to_answer(note: Note, spell: Callable[[dict[str, Any]], str]) -> str:
    """Give a question with the options for each answer, as `spell` writes them."""
    assumed, *others = (f"{answer.label}: {spell(answer.reading)}" for answer in note.answers)
    return " ".join([note.text, f"{assumed} (assumed).", *(f"{each}." for each in others)])


def as_arguments(options: dict[str, Any]) -> str:
    return ", ".join(f"{name}={value!r}" for name, value in options.items())
