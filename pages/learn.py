"""Short lessons. The lesson and its settings live in the address, so a link shares them."""

import streamlit as st

from relief_core.ui.lessons import LESSONS
from relief_core.ui.lessons.components import tabs

lesson = LESSONS[tabs("Lesson", list(LESSONS), "lesson", within=["points"])]  # the sandbox's
st.title(lesson.QUESTION, anchor=False)
lesson.show_lesson()
