"""Evidence for a guess, as named signs that each count for some points."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple


class Sign(NamedTuple):
    points: int  # below 0, it speaks against the guess
    clause: str  # true wherever the sign holds, so that a note can give it as a reason
    holds: Callable[..., Any]


class Evidence(NamedTuple):
    signs: list[Sign]  # those that hold

    @classmethod
    def of(cls, table: Iterable[Sign], *subject: Any) -> "Evidence":
        return cls([sign for sign in table if sign.holds(*subject)])

    @property
    def points(self) -> int:
        return sum(sign.points for sign in self.signs)

    @property
    def reason(self) -> str:
        """The two strongest signs in favour."""
        ranked = sorted(self.signs, key=lambda sign: -sign.points)
        return ", and ".join(sign.clause for sign in ranked[:2] if sign.points > 0)
