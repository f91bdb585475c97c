"""Short lessons. The lesson and its settings live in the address, so a link shares them."""

import streamlit as st

from relief_core.ui import bookmarks
from relief_core.ui.lessons import LESSONS
from relief_core.ui.lessons.components import tabs

if "lesson" not in st.query_params and {"on", "sample", "near"} & set(st.query_params):
    st.query_params["lesson"] = "One update"  # teachers have handed such links out
title = tabs("Lesson", list(LESSONS), "lesson")
st.title(LESSONS[title].QUESTION, anchor=False)
LESSONS[title].show_lesson()
# A click in a chart reaches the address only while the lesson is drawn.
bookmarks.save(title)
bookmarks.save(bookmarks.LATEST)
