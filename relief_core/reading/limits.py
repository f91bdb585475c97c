"""How large a table may be. docs/formats.md states these."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from relief_core.runtime.errors import DataError
from relief_core.runtime.wording import counted

MOST_UNPACKED_BYTES = 2**30
MOST_ROWS = 2_000_000
MOST_FEATURES = 500_000
MOST_DASHBOARD_CELLS = 50_000_000
_MARGIN = 1000  # headers, titles and columns that are no features

# No file within the other limits has more cells than bytes, unless it is mostly padding.
_most_cells = ContextVar("most_cells", default=MOST_UNPACKED_BYTES // 2)


@contextmanager
def cell_limit(most_cells: int) -> Iterator[None]:
    """Refuse larger tables inside this block, as a server that many users share must."""
    token = _most_cells.set(most_cells)
    try:
        yield
    finally:
        _most_cells.reset(token)


def check_unpacked(n_bytes: int) -> None:
    if n_bytes > MOST_UNPACKED_BYTES:
        raise DataError("The file unpacks to more than the limit of 1 GB. Leave some of it out.")


def check_grid(n_rows: int, n_columns: int) -> None:
    """An early check, while it is not yet known which way round the table is."""
    if n_rows > MOST_ROWS + _MARGIN or n_columns > MOST_FEATURES + _MARGIN:
        raise _too_large(n_rows, n_columns)
    most_cells = _most_cells.get()
    if (n_rows - 1) * (n_columns - 2) > most_cells:
        raise DataError(
            f"The table has more than the limit of {most_cells:,} cells. Leave some rows or "
            "columns out, or pass the array to the estimators in Python."
        )


def check_dense(n_rows: int, n_columns: int) -> None:
    """Check a sparse table before its zeros are filled in, at eight bytes for each number."""
    check_grid(n_rows, n_columns)
    check_unpacked(8 * n_rows * n_columns)


def check_table(n_rows: int, n_features: int) -> None:
    """Check the samples and the features, once it is known which are which."""
    if n_rows > MOST_ROWS or n_features > MOST_FEATURES:
        raise _too_large(n_rows, n_features)


def _too_large(n_rows: int, n_columns: int) -> DataError:
    sizes = [counted(n, noun) for n, noun in ((n_rows, "row"), (n_columns, "column")) if n > 1]
    return DataError(
        f"The table has at least {' and '.join(sizes)}. The limit is {MOST_ROWS:,} rows of "
        f"samples and {MOST_FEATURES:,} features. Leave some out, or pass the array to the "
        "estimators in Python."
    )
