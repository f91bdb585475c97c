"""The options of `load_dataset` as flags of the command line."""

import argparse
import shlex
from contextlib import suppress
from dataclasses import fields
from typing import Any

from relief_core.reading.options import Reading
from relief_core.runtime.errors import DataError

_PAIRS = ("roles", "classes")
_LISTS = ("target", "block", "missing_codes", "group_parts")
_NUMBERS = ("header_row", "names_column", "event_by", "block", "missing_codes", "group_parts")
_SWITCHES = ("drop_duplicates", "counts", "keep_qc", "joined_header")
_COLUMN_OR_SWITCH = ("groups", "order", "labels_sheet")


def add_to(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group(
        "how the table is read",
        "The options of docs/input.md, such as --target class, --groups patient, --order false "
        "or --roles age=covariate.",
    )
    for name in (each.name for each in fields(Reading)):
        if name in _SWITCHES:
            group.add_argument(_flag(name), nargs="?", const="true", metavar="true|false")
        elif name in _PAIRS:
            group.add_argument(_flag(name), nargs="+", action="extend", metavar="NAME=VALUE")
        elif name in _LISTS:
            group.add_argument(_flag(name), nargs="*" if name == "missing_codes" else "+")
        else:
            group.add_argument(_flag(name), metavar="VALUE")


def chosen(parsed: argparse.Namespace) -> dict[str, Any]:
    """Return the options that were given, checked as `load_dataset` checks them."""
    given = {each.name: getattr(parsed, each.name) for each in fields(Reading)}
    options = {name: _value(name, text) for name, text in given.items() if text is not None}
    checked = Reading.of(options)
    return {name: getattr(checked, name) for name in options}


def spelled(options: dict[str, Any]) -> str:
    """Return the flags that set these options."""
    words = []
    for name, value in options.items():
        if isinstance(value, dict):
            value = [f"{key}={own}" for key, own in value.items()]
        elif isinstance(value, bool):
            value = str(value).lower()
        words += [_flag(name), *map(str, value if isinstance(value, list) else [value])]
    return shlex.join(words)


def _flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def _value(name: str, text: str | list[str]) -> Any:
    if name in _PAIRS:
        if not all("=" in pair for pair in text):
            raise DataError(f"{_flag(name)} takes pairs such as NAME=VALUE.")
        return {pair.rpartition("=")[0]: pair.rpartition("=")[2] or None for pair in text}
    if isinstance(text, list):
        values = [_value(name, each) for each in text]
        return values[0] if name == "target" and len(values) == 1 else values
    if name in (*_SWITCHES, *_COLUMN_OR_SWITCH) and text.lower() in ("true", "false"):
        return text.lower() == "true"
    if name in _NUMBERS:
        with suppress(ValueError):
            return int(text) if text.isdecimal() else float(text)
    return text
