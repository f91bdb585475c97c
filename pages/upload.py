"""Choose the data, and confirm how they were understood."""

import streamlit as st

from relief_core.project import sentences
from relief_core.ui import session, show
from relief_core.ui.markdown import plain
from relief_core.ui.upload import choices, events, files, inspection, summary

state = session.current()
analysis = state.analysis
draft = state.draft
lead = show.heading(
    "Upload",
    "Step 1 reads your table. The next steps find which of its features predict the target.",
    on_upload=True,
)
name = show.data_name(analysis.settings)
lead.markdown(
    f"**{name}** has {sentences.table_size(analysis)}. {plain(sentences.target(analysis))}"
)

files.sources(state)
if state.refusal:
    files.refusal(state, state.refusal)
    choices.target(state)
    events.event_by(state)
    with st.expander("Change how the file is read", expanded=not state.refusal.needs_labels):
        choices.layout(state)
    inspection.unread(state)
else:
    if draft.is_example:
        files.about_example(draft.source.name)
    summary.study(state)
    choices.notes(state, ["limit", "check"])
    with st.expander("How the file was read"):
        choices.notes(state, ["decision", "design question", "read"])
        choices.reset(state)
    inspection.tabs(state)
show.onward("weighting", "The ruler")
