"""Orange's header: a row of names, a row of types and a row of roles."""

import re
from dataclasses import replace

from relief_core.reading.formats.sheet import Sheet

_NOMINAL = re.compile(r"d|discrete|(\S+ )+\S+")  # or a list of its categories
_OTHER_TYPES = {"c", "continuous", "s", "string", "text", "t", "time"}
_ROLES = dict.fromkeys(["c", "class"], "target")
_ROLES |= dict.fromkeys(["m", "meta", "i", "ignore", "w", "weight"], "ignored")


def as_declared(sheet: Sheet) -> Sheet:
    """Give the sheet the names, types and roles that its first three rows declare, if they do."""
    cells = sheet.cells
    reading = sheet.reading
    if sheet.names is not None or reading.header_row is not None or cells.shape[0] < 4:
        return sheet
    if reading.samples_in == "columns" or cells.rows[1] != 2 or cells.is_number[1].any():
        return sheet
    names = cells.row_texts(0)
    types = cells.row_texts(1)
    flags = cells.row_texts(2) if cells.rows[2] == 3 else [""] * len(names)
    words = [[word for word in flag.split() if "=" not in word] for flag in flags]
    n_plain = sum(kind in {*_OTHER_TYPES, "d", "discrete"} for kind in types)
    are_types = all(not kind or kind in _OTHER_TYPES or _NOMINAL.fullmatch(kind) for kind in types)
    are_roles = all(word in _ROLES for each in words for word in each)
    is_a_sample = cells.filled[2].all() and cells.rows[2] == 3  # whose values are letters
    if n_plain < len(types) / 3 or not are_types or not are_roles or is_a_sample:
        return sheet
    roles = {n: "nominal" for n, kind in zip(names, types, strict=True) if _NOMINAL.fullmatch(kind)}
    given = {name: _ROLES[each[0]] for name, each in zip(names, words, strict=True) if each}
    return replace(
        sheet,
        cells=cells.take((cells.rows > 3) & cells.filled.any(axis=1)),
        reading=replace(reading, samples_in="rows"),
        names=names,
        targets=tuple(name for name, role in given.items() if role == "target"),
        roles=roles | {name: role for name, role in given.items() if role == "ignored"},
        upright=True,
    )
