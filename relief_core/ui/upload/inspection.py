"""Tabs to check the data set, and to edit its classes and roles."""

import pandas as pd
import streamlit as st

from relief_core.charts import basic, style, survival
from relief_core.project.project import Project
from relief_core.reading import previews
from relief_core.reading.dataset import Dataset
from relief_core.reading.options import ROLES
from relief_core.runtime.cache import cached
from relief_core.runtime.wording import counted
from relief_core.samples.inputs import as_samples
from relief_core.samples.samples import Samples
from relief_core.samples.targets.survival import Survival
from relief_core.ui import show
from relief_core.ui.upload import events, grid, sample_checks
from relief_core.ui.upload.choices import settled

_MOST_CLASSES = 200
_MOST_LISTED = 2000


def tabs(state: Project) -> None:
    bodies = {
        "Preview": _preview,
        "Layout": grid.layout_tab,
        "Target": _target,
        "Samples": sample_checks.samples_tab,
        "Columns": _columns,
        "Missing values": _missing,
    }
    for tab, body in zip(
        st.tabs(list(bodies), key="inspection", on_change="rerun"), bodies.values(), strict=True
    ):
        if tab.open:
            with tab:
                body(state)


def unread(state: Project) -> None:
    """What helps to mend a table that has rows and columns, but makes no data set."""
    table = state.table
    if table is None:
        return
    if table.parts is None:
        st.dataframe(previews.raw_preview(table), hide_index=True, height=250)
    else:
        grid.layout_tab(state)
    _class_editor(state)


def _preview(state: Project) -> None:
    st.dataframe(
        previews.preview(state.analysis.whole), hide_index=True, height=320, placeholder=""
    )
    st.caption(
        f"Up to {previews.PREVIEW_ROWS} samples and {previews.PREVIEW_COLUMNS} features, as they "
        "were read."
    )


def _target(state: Project) -> None:
    target = state.analysis.samples.target
    if isinstance(target, Survival):
        drawn = "samples analysed" if state.analysis.is_sampled else "all samples"
        everyone = pd.Categorical([drawn] * len(target.values))
        show.chart(survival.curves(target, everyone), "survival")
        events.follow_up_column(state)
        return
    if target.is_quantity:
        values = state.analysis.whole_target.matrix[:, 0]
        show.chart(basic.histogram(values, "Target", "Samples"), "target values")
        return
    sizes = pd.Series(state.analysis.whole_target.matrix.sum(axis=0), target.labels)[:40]
    show.chart(basic.bars(sizes, "Samples", "Class", style.colours(len(sizes))), "class sizes")
    _class_editor(state)
    events.follow_up_column(state)


def _class_editor(state: Project) -> None:
    table = state.table
    reading = settled(state)
    if table is None or not isinstance(reading.target, str) or table.find(reading.target) is None:
        return
    sizes = previews.file_classes(table, reading.target, reading)
    if not 0 < len(sizes) <= _MOST_CLASSES:
        return
    becomes = [reading.classes.get(name, name) for name in sizes.index]
    classes = pd.DataFrame({"In the file": sizes.index, "Samples": sizes.array})
    classes["Name"] = [str(new or old) for old, new in zip(sizes.index, becomes, strict=True)]
    classes["Use"] = [new is not None for new in becomes]
    with st.form("classes", border=False):
        st.caption(
            "Rename a class, give two the same name to merge them, or untick one to leave it out."
        )
        edited = st.data_editor(classes, hide_index=True, disabled=["In the file", "Samples"])
        if st.form_submit_button("Apply"):
            wishes = {
                old: (new or old) if use else None
                for old, _, new, use in edited.fillna("").to_numpy()
            }
            changed = {old: new for old, new in wishes.items() if new != old}
            state.rename_classes(changed)
            st.rerun()


def _columns(state: Project) -> None:
    table = _column_table(state)
    token = state.analysis.settings.origin
    first, second = st.columns(2)
    part = first.text_input(
        "Name contains", key=f"name {token}", help="Narrows the list, to change many at once."
    )
    roles = second.multiselect(
        "Present role", ROLES, key=f"role {token}", placeholder="Any", help="Narrows the list."
    )
    table = table[
        table["column"].str.contains(part, case=False, regex=False)
        & table["role"].isin(roles or ROLES)
    ]
    key = f"columns {state.analysis.digest} {part} {roles}"
    show.table(table[:_MOST_LISTED], key=key, on_select="rerun", height=280)
    ticked = st.session_state[key]["selection"]["rows"]
    # With nothing ticked the role goes to all that match, but never to the whole table.
    matching = table[(table["role"] != "target") & bool(part or roles)]
    chosen = table.iloc[ticked] if ticked else matching

    def give(role: str) -> None:
        if role == "target":
            state.aim_at(list(chosen["column"]))
        else:
            state.amend_reading(roles=dict.fromkeys(chosen["column"], role))

    with st.container(horizontal=True, vertical_alignment="bottom"):
        about = (
            "Nominal values are categories. The features are adjusted for a covariate. Rows of one "
            "group stay together. An order makes them a series. An id names the samples."
        )
        role = st.selectbox("New role", ROLES, None, width=200, placeholder="Choose", help=about)
        kind = "matching column" if len(chosen) and not ticked else "ticked column"
        st.button(
            f"Give it to {counted(len(chosen), kind)}",
            key="give role",
            on_click=give,
            args=(role,),
            disabled=chosen.empty or role is None,
        )


def _column_table(state: Project) -> pd.DataFrame:
    return _of_all_rows(state.analysis.whole, state.analysis.samples)


@cached
def _of_all_rows(whole: Dataset, samples: Samples) -> pd.DataFrame:
    is_whole = samples.n_rows == len(whole.X)
    return previews.column_table(whole, samples if is_whole else as_samples(whole))


def _missing(state: Project) -> None:
    table = _column_table(state)
    missing = table.set_index("column")["missing"]
    constant = (table["values"] < 2).sum()
    st.markdown(
        f"{missing.sum() / state.analysis.whole.X.size:.1%} of the cells are missing, in "
        f"{counted((missing > 0).sum(), 'feature')}, and no sample is dropped for that. "
        f"Constant features: {constant:,}."
    )
    if missing.any():
        worst = missing[missing > 0].nlargest(20)
        show.chart(basic.bars(worst, "Missing cells", "Feature", style.DROPPED), "missing")
