"""What samples' names tell: which are the same, and the class in a name like Tumour_3."""

import re
from collections import Counter

from relief_core.reading.layout.families import split_measure
from relief_core.samples.spelling import canonical

_FILE = re.compile(
    r"(?i)(?:.*[/\\])?(.+?)(\.(sorted|[bs]am|cel|fastq|fq|gz|mzx?ml|wiff|raw|txt|csv))+( \(\w+\))?"
)
_REPLICATE = re.compile(r"(?i)([-_. ]rep)?[-_. ]*\d+$")
_MOST_CLASSES = 12


def id_key(name: str) -> str:
    """The same for a sample's file, for its measure, and after R has made TCGA.01 of TCGA-01."""
    key = canonical(_without_path(split_measure(name)[1]))
    return re.sub(r"^x(?=\d)", "", key).replace("-", ".")


def stems(names: list[str]) -> list[str | None]:
    """Each name without its replicate number, or None where no other name shares that."""
    bare = [_REPLICATE.sub("", _without_path(name)) for name in names]
    counts = Counter(bare)
    return [stem if stem and counts[stem] > 1 else None for stem in bare]


def name_classes(names: list[str]) -> bool:
    """Whether all are replicates of a few conditions."""
    distinct = set(stems(names))
    return None not in distinct and 2 <= len(distinct) <= _MOST_CLASSES


def classes_in(names: list[str]) -> list[str] | None:
    """Give each sample's class, from the start of its name or else from its telling words."""
    if name_classes(names):
        return [stem or "" for stem in stems(names)]
    words = [re.findall(r"[^\W\d_]+", _without_path(name)) for name in names]
    shared = set(words[0]).intersection(*words)
    telling = [" ".join(word for word in each if word not in shared) for each in words]
    sizes = Counter(telling)
    are_classes = 2 <= len(sizes) <= _MOST_CLASSES and min(sizes.values()) > 1 and "" not in sizes
    return telling if are_classes else None


def _without_path(name: str) -> str:
    return file[1] if (file := _FILE.fullmatch(name)) else name
