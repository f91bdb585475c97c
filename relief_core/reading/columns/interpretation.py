"""What is known of a table so far. Each step of `build_dataset` adds to it."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from relief_core.reading.columns.extraction import feature_matrix
from relief_core.reading.columns.set_aside import Reason
from relief_core.reading.columns.values import Columns
from relief_core.reading.notes import Note, Remedy
from relief_core.reading.options import FEATURE_ROLES, Reading
from relief_core.samples.targets import Target


@dataclass(eq=False)
class Interpretation:
    """A step decides by amending `reading`, from which the roles and the design follow."""

    columns: Columns  # over the rows that are used
    target: Target
    target_columns: list[int]
    wishes: Reading  # the user's own choices
    reading: Reading  # those, and the reader's so far
    aside: dict[int, Reason]
    notes: list[Note]
    roles: np.ndarray = field(init=False)
    units: pd.Series | None = None  # the rows that may belong together, grouped or not

    def __post_init__(self) -> None:
        self.decide()

    def decide(self, **options: Any) -> None:
        self.reading = self.reading.amended(**options)
        self.roles = self.roles_under(self.reading)

    def roles_under(self, reading: Reading) -> np.ndarray:
        """The user's word goes before the format's, and that before what the reader found."""
        columns = self.columns
        table = columns.table
        roles = np.where(columns.numeric, "numeric", "nominal").astype(object)
        for column, reason in self.aside.items():
            roles[column] = "id" if reason in (Reason.IDENTIFIER, Reason.COUNTER) else "ignored"
        for name, role in table.roles.items():
            place = table.find(name)
            if place is None or (role == "ignored" and roles[place] == "id"):
                continue  # an annotation that names the subjects can still group them
            if role != "nominal" or place not in self.aside:
                roles[place] = role
                columns.numeric[place] |= role == "nominal" and columns.n_texts[place] == 0
        design = {reading.groups: "group", reading.order: "order"}
        named = {name: role for name, role in design.items() if isinstance(name, str)}
        for name, role in (reading.roles | named).items():
            roles[table.place(name)] = "ignored" if role == "target" else role
        roles[self.target_columns] = "target"
        return roles

    def ask(self, text: str, columns: list[str], *answers: Remedy) -> None:
        """Ask about the design. Until the user answers, the first answer is assumed.

        A question that was answered is noted too, so that a report can give the other outcomes.
        """
        if not any(self.wishes.sets_any(each.reading) for each in answers):
            self.notes.append(Note(text, "design question", tuple(columns), answers=answers))
            self.decide(**answers[0].reading)
        elif given := [each for each in answers if self.wishes.includes(each.reading)]:
            others = (each for each in answers if each is not given[0])
            self.notes.append(Note(text, "decision", tuple(columns), answers=(given[0], *others)))

    def act(self, note: Note, **options: Any) -> None:
        """Do what is certain, unless the user has chosen about it. The note's remedy undoes it."""
        if note.remedy and not self.wishes.sets_any(note.remedy.reading):
            self.notes.append(note)
            self.decide(**options)

    def set_aside(self, columns: np.ndarray, reason: Reason) -> None:
        """Those whose role was chosen keep it."""
        self.aside |= dict.fromkeys(columns[~self.chosen[columns]].tolist(), reason)
        self.decide()

    def feature_role(self, column: int) -> str:
        return "numeric" if self.columns.numeric[column] else "nominal"

    @property
    def features(self) -> np.ndarray:
        return np.flatnonzero(np.isin(self.roles, FEATURE_ROLES))

    @property
    def chosen(self) -> np.ndarray:
        """Mark the columns whose role the user or the file's format has set."""
        table = self.columns.table
        declared = [name for name, role in table.roles.items() if role != "nominal"]
        places = map(table.find, [*declared, *self.wishes.columns])
        return np.isin(np.arange(len(self.roles)), [p for p in places if p is not None])

    def values(self, features: np.ndarray) -> np.ndarray:
        return feature_matrix(self.columns, features, self.roles)
