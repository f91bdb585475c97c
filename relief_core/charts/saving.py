"""How a chart is saved for print. The browser does it, on the pages and in the report alike."""

from pathlib import Path
from typing import Any

SAVING_SCRIPT = Path(__file__).with_suffix(".js").read_text("utf-8")


def chart_config(name: str) -> dict[str, Any]:
    """The script adds its buttons to every chart, and names the files after this."""
    return {
        "displaylogo": False,
        "modeBarButtons": [["resetScale2d"]],
        "toImageButtonOptions": {"filename": "_".join(name.lower().split())},
    }
