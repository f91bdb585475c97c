"""What samples' names tell: which are the same, and the class in a name like Tumour_3."""

import re
from collections import Counter
from collections.abc import Iterable
from os.path import commonprefix

from relief_core.reading.layout.families import split_measure
from relief_core.samples.spelling import canonical

_FILE = re.compile(
    r"(?i)(?:.*[/\\])?(.+?)(\.(sorted|[bs]am|cel|fastq|fq|gz|mzx?ml|wiff|raw|txt|csv))+( \(\w+\))?"
)
_REPLICATE = re.compile(r"(?i)([-_. ]rep)?[-_. ]*\d+$")
_MOST_CLASSES = 12  # that are taken from names


def id_key(name: str) -> str:
    """Spell an id for matching: without a path, a measure, or R's changes to a column's name."""
    key = canonical(_without_path(split_measure(name)[1]))
    return re.sub(r"^x(?=\d)", "", key).replace("-", ".")


def stems(names: list[str]) -> list[str | None]:
    """Each name without its replicate number, or None where no other name shares that."""
    bare = [_REPLICATE.sub("", _without_path(name)) for name in names]
    counts = Counter(bare)
    return [stem if stem and counts[stem] > 1 else None for stem in bare]


def classes_in(names: list[str]) -> list[str] | None:
    """Give each sample's class, from its name's stem or else from the words that not all share."""
    conditions = stems(names)
    if None not in conditions and 2 <= len(set(conditions)) <= _MOST_CLASSES:
        return [condition or "" for condition in conditions]
    words = [re.findall(r"[^\W\d_]+", _without_path(name)) for name in names]
    shared = set(words[0]).intersection(*words)
    telling = [" ".join(word for word in each if word not in shared) for each in words]
    sizes = Counter(telling)
    are_classes = 2 <= len(sizes) <= _MOST_CLASSES and min(sizes.values()) > 1 and "" not in sizes
    return telling if are_classes else None


def _without_path(name: str) -> str:
    return file[1] if (file := _FILE.fullmatch(name)) else name


def without_affixes(ids: list[str], others: Iterable[str]) -> list[str]:
    """Shorten each id that is one of the others with a suffix or a prefix, as lib1fb is lib1.

    A number is never cut. A word is cut only where an ending begins that all ids share. If two ids
    would become one, none is shortened.
    """
    known = {other for other in others if not other.isdigit()}
    reversed_ending = commonprefix([text[::-1] for text in ids])  # noqa: RUF071
    shared = len(reversed_ending.rstrip("0123456789"))

    def shortened(text: str) -> str:
        cuts = [run.end() for run in re.finditer(r"\d+|[^\W\d_]+|.", text)][:-1]
        if shared and not text[-shared].isdigit():
            cuts.append(len(text) - shared)
        parts = [*(text[:cut] for cut in cuts[::-1]), *(text[cut:] for cut in cuts)]
        return next((part for part in parts if part in known), text)

    short = [text if text in known else shortened(text) for text in ids]
    return short if len(set(short)) == len(set(ids)) else ids


def matched_ids(own: list[str], theirs: list[str]) -> tuple[list[str], list[str]]:
    """Spell two lists of ids alike, if only an affix keeps them from matching."""
    if len(set(own) & set(theirs)) > 1:
        return own, theirs
    return without_affixes(own, theirs), without_affixes(theirs, own)
