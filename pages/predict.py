"""Use a panel on samples that have no labels."""

from functools import partial

import streamlit as st

from relief_core.prediction.models.cox import Cox
from relief_core.prediction.panel import load_panel
from relief_core.project import caveats
from relief_core.project.calls import as_times, call_new_samples
from relief_core.project.panel_results import (
    PanelResults,
    can_have_panel,
)
from relief_core.project.sharing import panel_to_share
from relief_core.reading.formats.sheet import Source
from relief_core.runtime.errors import DataError
from relief_core.runtime.wording import counted
from relief_core.ui import controls, session, show, work
from relief_core.ui.markdown import code, plain

state = session.current()
analysis = state.analysis
files = state.record.files
lead = show.heading("New samples")


def receive_panel(file: Source) -> None:
    try:
        load_panel(file)
        state.attach("saved_panel", file)
    except DataError as error:
        st.error(plain(error))


def receive_times(typed: list[str]) -> None:
    try:
        state.view(times=as_times(typed))
    except DataError as error:
        st.error(plain(error))


left, right = st.columns(2)
with left:
    controls.upload(
        "New samples",
        partial(state.attach, "new_samples"),
        help="It needs no labels, and only the panel's columns, in any order or orientation.",
    )
with right:
    controls.upload(
        "Or use a saved panel", receive_panel, help="The JSON file from the Panel page."
    )
with st.container(horizontal=True):
    for name in ("new_samples", "new_covariates", "saved_panel"):
        if file := getattr(files, name):
            st.button(
                f"Remove {code(file.name)}",
                key=name,
                on_click=state.attach,
                args=(name, None),
            )
if files.saved_panel is None and not can_have_panel(analysis):
    st.info("This data set makes no panel. Upload a saved one.")
    show.onward("report", "The best ten")
    raise work.Halt

if files.saved_panel is None:
    panel_results = work.run("Making a panel", lambda: PanelResults.of(analysis))
    panel = panel_to_share(panel_results)
    limits = list(caveats.on_the_panel(panel_results))
else:
    panel = load_panel(files.saved_panel)
    limits = list(panel.provenance_.warnings.values())
origin = code(files.saved_panel.name) if files.saved_panel else show.data_name(analysis.settings)
lead.markdown(f"The panel from **{origin}** has {counted(len(panel.features_), 'feature')}.")
st.markdown(plain(" ".join(panel.provenance_.sentences)))
show.warn(limits)
show.name_list("**Columns that it needs**", panel.calculator_.columns, 30)
covariates = files.new_covariates
times = state.record.views.times
if isinstance(model := panel.calculator_.predictor.model, Cox):
    shown = [f"{time:g}" for time in times or model.usual_times]
    controls.bound(
        st.multiselect,
        "Chance of surviving to",
        shown,
        receive_times,
        options=shown,
        accept_new_options=True,
        help="Type any times, in the units of the follow-up.",
    )
if len(panel.calculator_.encodings) > 1:
    controls.upload(
        "The new samples' covariates, if in a second file",
        partial(state.attach, "new_covariates"),
        help="It is joined by the samples' ids.",
    )
if (file := files.new_samples) is None:
    st.info("Upload a table with these columns, to get each sample's prediction.")
elif called := work.attempt(
    "Scoring the new samples",
    lambda: call_new_samples(panel, file, covariates, times),
    hash((file, covariates, times, files.saved_panel)),
):
    calls, notes = called
    lead.markdown(
        f"The panel from **{origin}** scored {counted(len(calls), 'sample')} of {code(file.name)}."
    )
    show.warn(note for note in notes if note not in limits)
    show.table(calls, height=show.fitted_height(len(calls), 460))
    show.download_csv(
        "Calls (CSV)",
        "calls",
        lambda: calls,
        hash((file, covariates, times)),
        hash(files.saved_panel),
    )
show.onward("report", "The best ten")
