"""What each column is for: as the user said, the format declared, or the reader found."""

import numpy as np

from relief_core.reading.columns.set_aside import Reason
from relief_core.reading.columns.values import Columns
from relief_core.reading.notes import Note, give_role
from relief_core.reading.options import Reading
from relief_core.runtime.wording import listed


def assign_roles(
    columns: Columns, reading: Reading, aside: dict[int, Reason], chosen: list[int]
) -> np.ndarray:
    table = columns.table
    roles = np.where(columns.numeric, "numeric", "nominal").astype(object)
    for column, reason in aside.items():
        roles[column] = "id" if reason in (Reason.IDENTIFIER, Reason.COUNTER) else "ignored"
    for name, role in table.roles.items():
        place = table.find(name)
        if place is not None and role == "ignored" and roles[place] == "id":
            continue  # an annotation that names the subjects can still group them
        if place is not None and (role != "nominal" or place not in aside):
            roles[place] = role
            columns.numeric[place] |= role == "nominal" and columns.n_texts[place] == 0
    design = {reading.groups: "group", reading.order: "order"}
    wishes = reading.roles | {name: role for name, role in design.items() if isinstance(name, str)}
    for name, role in wishes.items():
        roles[table.place(name)] = "ignored" if role == "target" else role
    roles[chosen] = "target"
    return roles


def set_aside_notes(columns: Columns, aside: dict[int, Reason]) -> list[Note]:
    notes = []
    for reason in dict.fromkeys(aside.values()):
        marked = np.array([column for column, why in aside.items() if why == reason])
        # A few get a note each, so that each can be undone by itself.
        for part in np.array_split(marked, len(marked) if len(marked) <= 4 else 1):
            names = columns.names[part]
            as_numbers = (columns.numeric | columns.dated)[part]
            remedy = give_role("Use anyway", names, "nominal")
            remedy.reading["roles"] |= dict.fromkeys(names[as_numbers], "numeric")
            why = f"{'it' if len(part) == 1 else 'each'} {reason.value}"
            text = f"Set aside {listed(names)}: {why}."
            notes.append(Note(text, "set aside", tuple(names), remedy))
    return notes
