"""What has moved since the user pinned the settings."""

import streamlit as st

from relief_core.project import sentences
from relief_core.project.alternatives import since
from relief_core.ui import changes, session, show, work
from relief_core.ui.markdown import plain


def since_the_pin() -> None:
    state = session.current()
    analysis = state.analysis
    with st.container(horizontal=True):
        st.button("Pin the present settings", on_click=state.pin)
        if state.record.pinned is not None:
            st.button("Go back to the pinned ones", on_click=state.return_to_pinned)
    pin = state.record.pinned and state.record.pinned.to_json()
    then = work.run("Reading the pinned ones", state.pinned_analysis, pin)
    if then.settings.to_json() == analysis.settings.to_json():
        st.caption("Pin them, change any setting here or on another page, and see what moved.")
        return
    for title, each in (("Pinned", then), ("Now", analysis)):
        lines = changes.of_method(each.settings, each.samples.target)
        if then.samples is not analysis.samples:
            lines += changes.of_study(each)
        st.caption(f"**{title}.** {'; '.join(lines) or 'The defaults'}.")
    moved = work.attempt(
        "Comparing with the pinned ones", lambda: since(then, analysis), then.digest
    )
    if moved is None:
        return
    if reason := sentences.why_no_score(then) or sentences.why_no_score(analysis):
        st.markdown(plain(reason))
    elif moved.change is not None:
        st.markdown(
            f"{analysis.measure} moved from {moved.before:.3f} to **{moved.after:.3f}** (95% "
            f"interval of the change: {moved.change.low:+.3f} to {moved.change.high:+.3f})."
        )
    else:
        st.markdown(
            f"{then.measure} was {moved.before:.3f} with the pinned data, model and folds. "
            f"{analysis.measure} is **{moved.after:.3f}** with the present ones."
        )
    lists = {"Stayed": moved.stayed, "Entered": moved.entered, "Left": moved.left}
    for column, (title, features) in zip(st.columns(3), lists.items(), strict=True):
        with column:
            show.name_list(f"**{title} ({len(features):,})**", analysis.labels(features))
