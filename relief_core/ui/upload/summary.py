"""The study in a few lines, each with its controls."""

import streamlit as st

from relief_core.project.project import Project
from relief_core.project.study_summary import study_summary
from relief_core.ui import controls
from relief_core.ui.markdown import plain
from relief_core.ui.upload import choices, design, events


def study(state: Project) -> None:
    editors = {
        "Samples": choices.layout,
        "Target": _target,
        "Groups": design.groups,
        "Covariates": design.covariates,
        "Set aside": _set_aside,
    }
    with st.container(border=True, key="study"):
        for heading, line in study_summary(state.analysis).items():
            with st.container(horizontal=True, wrap=False, vertical_alignment="center"):
                st.markdown(f"**{heading}**", width=90)
                st.markdown(plain(line), width="stretch")
                # A control in a closed popover would later show, and send, its default.
                with (change := st.popover("Change", key=f"change {heading}", on_change="rerun")):
                    if change.open:
                        editors[heading](state)


def _target(state: Project) -> None:
    choices.target(state)
    events.event_by(state)
    st.caption("To rename, merge or leave out classes, open the Target tab below.")


def _set_aside(state: Project) -> None:
    data = state.analysis.data
    controls.columns(
        "Also leave out",
        [name for name, role in state.draft.reading.roles.items() if role == "ignored"],
        state.leave_out,
        state.analysis.lookup,
        list(data.X),
    )
    choices.notes(state, ["set aside"])
