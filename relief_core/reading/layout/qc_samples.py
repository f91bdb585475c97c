"""QC, pool and blank injections. They check the instrument, and are no samples of the study."""

import re
from collections import Counter
from dataclasses import replace

import numpy as np

from relief_core.reading import vocabulary
from relief_core.reading.layout.table import Table
from relief_core.reading.notes import Note, Remedy
from relief_core.reading.options import Reading
from relief_core.runtime.wording import counted, listed

_NUMBERED = r"([-_. ]?(samples?|样[本品]))?([-_. ]*\d+)*"
_QC = re.compile(
    rf"(?i)(\d+[-_. ])*((pool(ed)?[-_. ]?|[pst])?qc([-_. ]?pool)?|quality control|质控){_NUMBERED}"
)
_POOL_OR_BLANK = re.compile(
    rf"(?i)(\d+[-_. ])*(pool(ed)?|((solvent|process|extraction)[-_. ]?)?blank|空白){_NUMBERED}"
)
_PLACES = {"province", "state", "region", "location"}  # where QC is Quebec
_COLUMNS_TRIED = 50
_FEWEST_ANALYTES = 10


def without_qc(table: Table, reading: Reading) -> Table:
    """Leave out the rows that are marked QC. Without any, ask about a pool or a blank."""
    cells = table.cells
    roles = dict(table.roles)
    injections = np.zeros(cells.shape[0], bool)
    markers = []
    marks: set[str] = set()
    for column in np.flatnonzero(cells.is_text.any(axis=0))[:_COLUMNS_TRIED].tolist():
        name = table.names[column]
        texts = np.array(cells.column_texts(column), object)
        marked = _marked(texts, len(table.names) > _FEWEST_ANALYTES)
        if not marked.any() or _PLACES.intersection(vocabulary.words(name)):
            continue
        if len(set(texts[~marked])) < 2:
            if name == reading.target:  # telling injections from samples is the user's aim
                return table
            roles[name] = "ignored"
        injections |= marked
        markers.append(name)
        marks.update(texts[marked])
    if not markers or (~injections).sum() < 3:
        return table
    notes = list(table.notes)
    is_certain = any(map(_QC.fullmatch, marks))
    if not is_certain:
        notes.append(_question(listed(sorted(marks), 3), markers, reading.keep_qc))
    if reading.keep_qc or (reading.keep_qc is None and not is_certain):
        return replace(table, notes=notes)
    text = (
        f"Left out {counted(injections.sum(), 'QC, pool or blank injection')}, as marked in "
        f"{listed(markers)}: {table.where(np.flatnonzero(injections))}."
    )
    keep = Remedy("Keep them", reading={"keep_qc": True})
    why = "were QC, pool or blank injections"
    note = Note(text, "set aside", tuple(markers), keep, left_out=(int(injections.sum()), why))
    return replace(table, cells=cells.take(~injections), roles=roles, notes=[*notes, note])


def is_injection(label: str) -> bool:
    return bool(_QC.fullmatch(label) or _POOL_OR_BLANK.fullmatch(label))


def _question(marks: str, columns: list[str], keep_qc: bool | None) -> Note:
    samples = Remedy(f"Rows marked {marks} are samples of the study", {"keep_qc": True})
    checks = Remedy(f"Rows marked {marks} only check the instrument", {"keep_qc": False})
    return Note(
        f"Are the rows marked {marks} samples, or QC injections?",
        "design question" if keep_qc is None else "decision",
        tuple(columns),
        answers=(checks, samples) if keep_qc is False else (samples, checks),
    )


def _marked(texts: np.ndarray, has_analytes: bool) -> np.ndarray:
    sizes = Counter(texts)
    qc = set(filter(_QC.fullmatch, sizes))
    vague = set(filter(_POOL_OR_BLANK.fullmatch, sizes))
    others = [size for text, size in sizes.items() if text not in qc | vague]
    if not others:
        return np.zeros(len(texts), bool)
    # A blank group as large as the others is an arm of the study, and a pool may be a habitat.
    usual = np.median(others) if max(others) > 1 else len(texts) / 5
    if qc or (has_analytes and sum(sizes[text] for text in vague) < 0.75 * usual):
        qc |= vague
    marked = np.array([text in qc for text in texts])
    return marked & (marked.mean() <= 0.5)
