"""The reader's questions, one at a time. Each answer is a button."""

from functools import partial

import streamlit as st

from relief_core.project import questions, sentences
from relief_core.reading.notes import Note
from relief_core.ui import navigation, session, work
from relief_core.ui.markdown import plain

_ICON = ":orange[:material/help:]"


def ask(on_upload: bool) -> None:
    """Upload begins with the questions about the file, and other pages with the design."""
    state = session.current()
    analysis = state.analysis
    st.session_state["open question"] = None
    about_file = analysis.data.notes_of("question")
    if on_upload and state.refusal:
        return
    if on_upload and about_file:
        _box(about_file[0], {})
        return
    if about_design := analysis.data.notes_of("design question"):
        weighed = work.meanwhile("Trying each answer", lambda: [questions.next_question(analysis)])
        if weighed is None:  # it can be answered before the outcomes are known
            _box(about_design[0], {})
            return
        if weighed[0] is not None:
            outcomes = {each.answer.label: sentences.outcome(each) for each in weighed[0].outcomes}
            _box(weighed[0].question, outcomes)
            return
    if about_file:
        with st.container(horizontal=True, wrap=False, vertical_alignment="center"):
            st.caption(f"{_ICON} {plain(about_file[0])}", width="stretch")
            navigation.link("upload", "Answer")


def assumption() -> str | None:
    """Name the answer that the page assumes, while a question is open."""
    question = st.session_state["open question"]
    return question and sentences.assumption(question)


def qualified(finding: str) -> str:
    """Add the assumption to a finding in Markdown."""
    return f"{finding} *({plain(assumed)})*" if (assumed := assumption()) else finding


def _box(question: Note, outcomes: dict[str, str]) -> None:
    is_about_design = question.kind == "design question"
    if is_about_design:
        st.session_state["open question"] = question
    with st.container(border=True, key="question"):
        st.markdown(f"{_ICON} {plain(question)}")
        row = st.container(horizontal=True)
        places = (
            st.columns(len(question.answers)) if is_about_design else [row] * len(question.answers)
        )
        for place, answer in zip(places, question.answers, strict=True):
            place.button(
                plain(answer.label),
                key=f"{answer.label} {question.text}",  # so a double click cannot answer the next
                on_click=partial(session.current().apply, answer),
                width="stretch" if is_about_design else "content",
            )
            if answer.label in outcomes:
                place.caption(f"Then {plain(outcomes[answer.label])}.")
        if is_about_design:
            st.caption("Choose by what is true of your study. Until then, the first is assumed.")
