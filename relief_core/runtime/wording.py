"""The wording that messages share."""

from collections.abc import Iterable


def listed(items: Iterable[object], most: int = 6) -> str:
    """The first few items in quotes, and how many more there are."""
    return joined([f"“{item}”" for item in items], most)


def joined(items: Iterable[object], most: int = 6) -> str:
    texts = [str(item) for item in items]
    more = f" and {len(texts) - most:,} more" if len(texts) > most else ""
    return ", ".join(texts[:most]) + more


def counted(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def rounded(number: float) -> str:
    """Give three significant digits, but write thousands out."""
    return f"{number:,.0f}" if 999.5 <= abs(number) < 1e9 else f"{number:.3g}"


def percent(share: float) -> str:
    """A share that is not nothing never reads as 0%."""
    return "under 1%" if 0 < share < 0.01 else f"{share:.0%}"


def mid_sentence(label: str) -> str:
    """Put a label's first word in lower case, unless it is an abbreviation."""
    return label[0].lower() + label[1:] if label[1:2].islower() else label
