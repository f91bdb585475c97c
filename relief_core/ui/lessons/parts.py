"""Controls that live in the address, and the question before the reveal."""

from collections.abc import Callable, Sequence
from typing import Any

import streamlit as st

# A link can lead straight to any lesson, so each one that uses these words begins with them.
TERMS = (
    "Relief looks at one sample at a time, the **query**. The nearest samples of its own class are "
    "its **hits**, and the nearest of another class are its **misses**."
)


def pick(label: str, options: Sequence[str], key: str, **more: Any) -> str:
    chosen = st.segmented_control(
        label,
        options,
        default=options[0],
        required=True,
        key=key,
        bind="query-params",
        wrap=True,
        **more,
    )
    return chosen or options[0]


def slide(
    label: str, options: Sequence[int], default: int, key: str, about: str, **more: Any
) -> int:
    # Streamlit keeps a hidden slider's value, and would hand it to another lesson's of this key.
    lesson = st.query_params.get("lesson")
    if st.session_state.get(f"{key} lesson", lesson) != lesson:
        st.session_state.pop(key, None)
    st.session_state[f"{key} lesson"] = lesson
    return st.select_slider(
        label, options, default, key=key, bind="query-params", help=about, **more
    )


def predict(question: str, answers: Sequence[str], right: int, reveal: Callable[[], str]) -> bool:
    """True once the learner has committed to an answer.

    The answer stays out of the address, so that a shared link does not give it away.
    """
    with st.container(border=True):
        guess = st.radio(
            f"**Predict.** {question}",
            answers,
            index=None,
            horizontal=True,
            key=question,
            persist_state="session",
        )
        if guess is not None:
            verdict = (
                "Right." if guess == answers[right] else f"No, the answer is “{answers[right]}”."
            )
            st.markdown(f"**{verdict}** {reveal()}")
    return guess is not None
