"""The controls for the design: groups, the order of a series, and covariates."""

import streamlit as st

from relief_core.project import explanations
from relief_core.project.project import Project
from relief_core.reading.columns.id_parts import IdParts
from relief_core.runtime.wording import counted
from relief_core.ui import controls


def groups(state: Project) -> None:
    data = state.analysis.data
    st.markdown(
        "Was a patient, animal or plate measured more than once? Then its rows must stay in one "
        "fold, or the score is too high."
    )
    names = controls.shortlist([*data.others, *data.X])
    present = data.reading.groups
    first, second, third = st.columns(3)
    with first:
        labels = {False: "No groups", True: "Identical rows, or near copies"} | {
            name: name for name in names
        }
        controls.choice("Group by", labels, present, state.group_by)
    if isinstance(present, str) and present in data.others:
        with second:
            _parts(state, present)
    with third:
        controls.choice(
            "A series in the order of",
            {False: "No series", True: "The rows of the file"} | {name: name for name in names},
            data.reading.order or False,
            lambda name: state.amend_reading(order=name),
            help="A date or a run order, along which the target and the features may both drift.",
        )
    if data.groups is not None:
        n_groups = data.groups.nunique() + data.groups.isna().sum()
        st.caption(f"{counted(n_groups, 'group')} in {counted(len(data.groups), 'row')}.")


def covariates(state: Project) -> None:
    analysis = state.analysis
    data = analysis.data
    parts = explanations.part_columns(analysis.data, analysis.samples)
    controls.columns(
        "Adjust for",
        [] if data.covariates is None else list(data.covariates.columns),
        state.adjust_for,
        analysis.lookup,
        [*parts, *data.others, *data.X],
        help="A batch, a site, a pair, or age: whatever differs with the target but is not the "
        "question. A column that is not listed can be typed.",
    )


def _parts(state: Project, name: str) -> None:
    data = state.analysis.data
    parts = IdParts(data.others[name].astype("str"))
    if len(parts) > 1:
        controls.bound(
            st.multiselect,
            "Only these parts of the id",
            data.reading.group_parts or [],
            lambda numbers: state.group_by(name, sorted(numbers) or None),
            options=range(1, len(parts) + 1),
            format_func=lambda number: f"{number}: {parts.example(number)}",
            placeholder="The whole id",
            help="In P7_d0_L001, the parts P and 7 name the patient.",
        )
