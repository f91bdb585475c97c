"""How a result shows itself in a terminal and in Jupyter."""

import html
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass

import pandas as pd

_MOST_ROWS = 12
_MOST_COLUMNS = 8
_DISPLAY = {"display.precision": 3, "display.unicode.east_asian_width": True}


@dataclass(frozen=True, repr=False, eq=False)
class Summary:
    """A few sentences, and the first rows of a table."""

    text: str
    table: pd.DataFrame | None = None

    def __repr__(self) -> str:
        return "\n\n".join([self.text, *self._rows(pd.DataFrame.to_string)])

    def _repr_html_(self) -> str:
        parts = [f"<p>{html.escape(line)}</p>" for line in self.text.splitlines()]
        parts += self._rows(pd.DataFrame.to_html)
        # Without these classes, Jupyter reads a name between two dollar signs as a formula.
        return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'

    def _rows(self, write: Callable[..., str]) -> list[str]:
        if self.table is None or self.table.empty:
            return []
        n_more = len(self.table) - _MOST_ROWS
        with pd.option_context(_DISPLAY):
            rows = write(self.table.head(_MOST_ROWS), max_cols=_MOST_COLUMNS)
        return [rows, f"… and {n_more:,} more"] if n_more > 0 else [rows]


class Summarised(ABC):
    """Shows as its summary. A dataclass must set `repr=False`, or it would list its fields."""

    @abstractmethod
    def summary(self) -> Summary: ...

    def __repr__(self) -> str:
        return repr(self.summary())

    def _repr_html_(self) -> str:
        return self.summary()._repr_html_()
