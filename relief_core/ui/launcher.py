"""Starts the dashboard, from a checkout or an installation."""

from collections.abc import Sequence
from pathlib import Path

from relief_core.ui.internals import command_line

_PACKAGE = Path(__file__).resolve().parents[1]


def launch(flags: Sequence[str]) -> None:
    """Streamlit's own flags are passed on."""
    installed = _PACKAGE / "_app" / "app.py"
    app = installed if installed.exists() else _PACKAGE.parent / "app.py"
    command_line(["run", str(app), *flags], prog_name="streamlit")
