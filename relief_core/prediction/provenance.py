"""What a panel remembers of its study, so that whoever uses it knows what they hold."""

from dataclasses import dataclass, field
from typing import Any

from relief_core.reading.dataset import Dataset


@dataclass(frozen=True)
class Provenance:
    target: str | None = None  # its column's name
    units: dict[str, str] = field(default_factory=dict)  # by column, where the file gave them
    missing_codes: list[float] = field(default_factory=list)  # that the file used
    score: str | None = None  # the sentence on held-out samples, if the panel was validated
    # What limits every prediction: a few words for each row, and the sentence for the whole file.
    warnings: dict[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, X: Any, y: Any, columns: list[str]) -> "Provenance":
        """Take what the training data say about themselves."""
        if not isinstance(X, Dataset):
            return cls(_name(y))
        units = {name: unit for name, unit in X.units.items() if name in columns}
        return cls(_name(X.y), units, X.missing_codes)

    @property
    def sentences(self) -> list[str]:
        predicts = [] if self.target is None else [f"It predicts “{self.target}”."]
        return [*predicts, self.score or "It holds no score from held-out samples."]


def _name(y: Any) -> str | None:
    """Of an event and its time, name the event."""
    name = y.columns[0] if hasattr(y, "columns") else getattr(y, "name", None)
    return None if name is None else str(name)
