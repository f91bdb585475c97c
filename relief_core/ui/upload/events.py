"""The controls for an event and its follow-up time."""

from functools import partial

import streamlit as st

from relief_core.project.project import Project
from relief_core.reading import previews
from relief_core.ui import controls
from relief_core.ui.upload.choices import settled


def follow_up_column(state: Project) -> None:
    """Let the user name a follow-up time that the reader did not recognise."""
    data = state.analysis.data
    if data.task != "survival" and (data.task != "classes" or data.y.nunique() != 2):
        return
    names = controls.shortlist([*data.others, *data.roles.index[data.roles == "numeric"]])
    present = data.reading.follow_up
    controls.choice(
        "Follow-up time",
        {None: "Automatic"} | {name: name for name in names},
        present,
        lambda name: state.amend_reading(follow_up=name, event=None, event_by=None),
        help="If the target is an event: the column with the time to it, or to the last contact.",
        width=320,
    )


def event_by(state: Project) -> None:
    reading = settled(state)
    if reading.follow_up is None and reading.event_by is None:
        return
    first, second, _ = st.columns(3)
    with first:
        controls.bound(
            partial(st.number_input, value=None, min_value=0.0, step=1.0, format="%g"),
            "Event by time",
            reading.event_by and float(reading.event_by),
            lambda time: state.amend_reading(event_by=time or None),
            placeholder="At any time",
            help="In the units of the follow-up time. Samples censored earlier are left out.",
        )
    if state.refusal is None:
        with second:
            controls.choice(
                "The event is the class",
                {name: name for name in _states(state)},
                reading.event,
                lambda name: state.amend_reading(event=name),
            )


def _states(state: Project) -> list[str]:
    """Return the classes of the event's column, as they have been renamed."""
    table = state.table
    reading = settled(state)
    assert table is not None
    in_file = previews.file_classes(table, str(reading.target), reading).index
    return list(filter(None, dict.fromkeys(reading.classes.get(name, name) for name in in_file)))
