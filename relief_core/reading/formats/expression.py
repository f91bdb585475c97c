"""Gene expression formats, with genes in rows: GenePattern's .gct and .cls, and GEO's matrix."""

from collections import defaultdict
from dataclasses import replace

from relief_core.reading.formats.cells import from_texts
from relief_core.reading.formats.delimited import Text, split
from relief_core.reading.formats.libraries import damaged_if
from relief_core.reading.formats.sheet import Sheet
from relief_core.reading.layout.annotations import annotation_frame
from relief_core.reading.notes import Note, Remedy
from relief_core.reading.options import Reading
from relief_core.runtime.errors import DataError

# GEO's own names for these would pass for the study's classes.
_GEO_FIELDS = {"status": "release_status", "label_ch1": "dye_ch1", "label_ch2": "dye_ch2"}


@damaged_if(ValueError, LookupError)
def read_gct(text: Text, reading: Reading) -> Sheet:
    _, sizes, *lines = text.content.rstrip("\n").split("\n")
    # Version 1.2 has one description column and no annotation rows.
    n_genes, n_samples, n_descriptions, n_annotations = [*map(int, sizes.split()), 1, 0][:4]
    whole = [row for row in split(lines, "\t") if any(row)]
    rows = [row[:1] + row[1 + n_descriptions :] for row in whole]
    if len(rows) != 1 + n_annotations + n_genes or len(rows[-1]) <= n_samples - 1 + (
        not text.data.endswith(b"\n")
    ):
        raise DataError(
            f"The .gct file announces {n_genes:,} genes for {n_samples} samples, but has "
            f"{len(rows) - 1 - n_annotations:,} lines of them. It may be cut short."
        )
    annotations = {row[0]: row[1:] for row in rows[1 : 1 + n_annotations]}
    sheet = _samples_in_rows(text, rows[0], annotations, rows[1 + n_annotations :], reading)
    genes, headings = whole[1 + n_annotations :], whole[0][1 : 1 + n_descriptions]
    about, _ = from_texts(gene[1 : 1 + n_descriptions] for gene in genes)
    return replace(sheet, annotations=annotation_frame(about, headings, [g[0] for g in genes]))


@damaged_if(ValueError, LookupError)
def read_cls(text: Text, reading: Reading) -> Sheet:
    first, second, *rest = text.content.strip().split("\n")
    names, labels = second.strip().removeprefix("#").split(), " ".join(rest).split()
    notes = []
    if not first.startswith("#numeric"):
        if len(labels) != int(first.split()[0]):
            raise DataError(
                f"The .cls file announces {first.split()[0]} labels but has {len(labels)}."
            )
        used, numbers = set(labels), set(map(str, range(len(names))))
        if len(used) != len(names) and not (used <= set(names) or used <= numbers):
            raise DataError(f"The .cls file names {len(names)} classes but uses {len(used)}.")
        if not set(labels) <= set(names):
            # Numbers from 0 count along the names. Other labels take them as they appear.
            counted = set(labels) <= set(map(str, range(len(names))))
            appearing = list(dict.fromkeys(labels))
            order = list(map(str, range(len(names)))) if counted else appearing
            if order[: len(appearing)] != appearing:
                notes.append(_named_by_number(names, appearing))
            labels = list(map(dict(zip(order, names, strict=True)).__getitem__, labels))
    cells, _ = from_texts([label] for label in labels)
    reading = replace(reading, samples_in="rows")
    return Sheet(cells, reading, ["class"], targets=("class",), notes=tuple(notes))


def _named_by_number(names: list[str], appearing: list[str]) -> Note:
    first = appearing[0]
    text = (
        f"The .cls file's classes were named by number, as GenePattern does: {first} is "
        f"“{names[int(first)]}”. GSEA names them as they first appear, so that {first} is "
        f"“{names[0]}”."
    )
    renamed = {names[int(label)]: name for label, name in zip(appearing, names, strict=False)}
    return Note(text, "check", remedy=Remedy("Name as GSEA does", reading={"classes": renamed}))


@damaged_if(ValueError, LookupError)
def read_geo(text: Text, reading: Reading) -> Sheet:
    about, _, table = text.content.partition("!series_matrix_table_begin")
    table, end, _ = table.partition("!series_matrix_table_end")
    rows = [row for row in split(table.split("\n"), "\t") if any(row)]
    if not end:
        raise DataError("The GEO file is cut short: its table has no end. Download it again.")
    if len(rows) < 2:
        raise DataError(
            "This GEO series matrix has annotations but no values. Load the series' supplementary "
            "table instead."
        )
    annotations: dict[str, list[str]] = defaultdict(lambda: [""] * (len(rows[0]) - 1))
    lines = [
        line.removeprefix("!Sample_") for line in about.split("\n") if line.startswith("!Sample_")
    ]
    for field, *values in split(lines, "\t"):
        if any(values[len(rows[0]) - 1 :]):
            raise DataError(f"The GEO file's “{field}” has more values than there are samples.")
        del values[len(rows[0]) - 1 :]
        for sample, value in enumerate(values):
            name, value = _geo_annotation(field, value)
            annotations[name][sample] = "; ".join(filter(None, [annotations[name][sample], value]))
    varying = {name: values for name, values in annotations.items() if len(set(values)) > 1}
    return _samples_in_rows(text, rows[0], varying, rows[1:], reading)


def _geo_annotation(field: str, value: str) -> tuple[str, str]:
    """Characteristics are "name: value", and samples may list them in different orders."""
    name, colon, rest = value.partition(": ")
    if colon and field.startswith("characteristics"):
        return name + field.removeprefix("characteristics").removesuffix("_ch1"), rest
    return _GEO_FIELDS.get(field, field), value


def _samples_in_rows(
    text: Text,
    header: list[str],
    annotations: dict[str, list[str]],
    genes: list[list[str]],
    reading: Reading,
) -> Sheet:
    """Annotations can be targets, but are no features unless the user says so."""
    rows = [header[1:], *annotations.values(), *(gene[1:] for gene in genes)]
    cells, _ = from_texts(rows, reading.decimal, "\t")
    names = ["sample", *annotations, *(gene[0] for gene in genes)]
    roles = dict.fromkeys(annotations, "ignored") | {"sample": "id"}
    reading = replace(reading, encoding=text.encoding, samples_in="columns")
    return Sheet(cells.transposed(), reading, names, roles=roles, upright=True)
