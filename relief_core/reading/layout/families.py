"""Several measures of each sample side by side, as in "Intensity C1" and "LFQ intensity C1"."""

import re
from collections import defaultdict

from relief_core.reading import vocabulary

# The measure that best serves an analysis comes first.
_MEASURES = (
    r"(max)?lfq",
    r"intensit(y|ies)|abundances?|area|quantity|signal",
    r"ibaq|height",
    r"(?<!ms )(?<!spectral )counts?|reads",
    r"tpm|[fr]pkm|cpm",
    r"counts?|peptides|coverage|p.?val(ue)?",
)
_QUALIFIERS = (
    r"reporter|corrected|normali[sz]ed|norm|scaled|grouped|raw|peak|unique|razor|total|spectral|"
    r"ms|sequence|pg|read|expected|log2?|avg|detection"
)
_GAP = r"[\W_]+"
_WORD = rf"(?:{'|'.join(_MEASURES)}|{_QUALIFIERS})"
_WORDS = rf"{_WORD}(?:{_GAP}{_WORD})*"
_ANY_MEASURE = re.compile(rf"(?i)(?<![a-z])(?:{'|'.join(_MEASURES)})(?![a-z])")
_FORMS = (
    re.compile(rf"(?i)(?P<family>{_WORDS}\)?){_GAP}(?P<sample>.+?)\]?"),
    re.compile(rf"(?i)(?P<sample>.+?){_GAP}(?P<family>{_WORDS})\W*"),
)
_ZERO_IS_UNMEASURED = re.compile(r"(?i)intensit|lfq|ibaq|area|height|quantity")
_SMALLEST_FAMILY = 3  # as every data set has three samples


def split_measure(heading: str) -> tuple[str, str]:
    """Give a heading's measure, which may be empty, and the rest of it."""
    if _ANY_MEASURE.search(heading):
        for match in (form.fullmatch(heading) for form in _FORMS):
            if match and _ANY_MEASURE.search(match["family"]):
                return match["family"], match["sample"]
    return "", heading


def find_families(headings: dict[int, str]) -> dict[str, dict[int, str]]:
    """For each family, the best first, give its columns with their samples' names."""
    families: dict[str, dict[int, str]] = defaultdict(dict)
    for column, heading in headings.items():
        family, sample = split_measure(heading)
        if family and not vocabulary.is_summary(sample.strip(".()")):
            families[family][column] = sample
    large = [family for family in families if len(families[family]) >= _SMALLEST_FAMILY]
    return {family: families[family] for family in sorted(large, key=_rank)}


def _rank(family: str) -> tuple[int, bool]:
    rank = next(n for n, words in enumerate(_MEASURES) if re.search(f"(?i){words}", family))
    return rank, re.search("(?i)corrected|norm", family) is None


def writes_zero_for_missing(family: str) -> bool:
    return _ZERO_IS_UNMEASURED.search(family) is not None
