"""When two spellings mean the same."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable

_INVISIBLE = dict.fromkeys([*range(0x200B, 0x2010), 0x2060, 0xFEFF, 0xAD, 0, 0x1A])
_GENOTYPE = re.compile(r"(?:([a-z])/?\1)+")


def tidy(text: str) -> str:
    """As typed, without invisible characters and stray spaces."""
    return " ".join(unicodedata.normalize("NFC", text.translate(_INVISIBLE)).split())


def canonical(text: str) -> str:
    """Equal for texts that differ only in case, spaces, Unicode form or a closing full stop."""
    if not (text.isascii() and text.isprintable()):  # which spares a million ids the slow way
        text = unicodedata.normalize("NFKC", tidy(text))
    key = "".join(text.casefold().split())
    return key.rstrip(".。") or key


def usual_spellings(counts: dict[str, int]) -> dict[str, str]:
    """For each text, the commonest one that means the same."""
    usual: dict[str, str] = {}
    keys = {text: canonical(text) for text in counts}
    if len(set(keys.values())) == len(keys):
        return {text: text for text in counts}
    for text in sorted(counts, key=lambda text: (-counts[text], text)):
        usual.setdefault(keys[text], text)
    # Case has a meaning where nothing else tells the values apart, and in AA, Aa and aa.
    if len(usual) == 1 or any(map(_is_heterozygote, counts)):
        return {text: text for text in counts}
    return {text: usual[keys[text]] for text in counts}


def _is_heterozygote(text: str) -> bool:
    return text not in (text.lower(), text.upper()) and bool(_GENOTYPE.fullmatch(text.lower()))


def distinct_names(names: Iterable[str]) -> list[str]:
    """A repeated name gets a number: a, a (2), a (3)."""
    names = list(names)
    taken = set(names)
    seen = Counter[str]()
    result = []
    for name in names:
        seen[name] += 1
        unique = name
        while seen[name] > 1 and (unique := f"{name} ({seen[name]})") in taken:
            seen[name] += 1
        taken.add(unique)
        result.append(unique)
    return result
