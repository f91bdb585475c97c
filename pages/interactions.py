"""Which features act together?"""

import streamlit as st

from relief_core.charts import pairs as charts
from relief_core.project import sentences
from relief_core.ui import parameters, session, show, work
from relief_core.ui.markdown import plain

analysis = session.analysis()
lead = show.heading("Interactions")

pairs = work.run("Scanning the pairs", analysis.interactions)
lead.finding(plain(sentences.pairs(analysis)))
is_partial = not analysis.significance().pairs.is_whole
if analysis.recipe.cut is analysis.test and (is_partial or analysis.test.all_pairs):
    parameters.parameter("cut__all_pairs")

key = f"pair {analysis.digest}"


def choose_row(place: int, _column: str) -> None:
    st.session_state[key] = place


def choose_link(point: dict) -> None:
    if "customdata" in point:
        st.session_state[key] = point["customdata"]


if len(pairs):
    first, second = pairs.loc[st.session_state.get(key, 0), ["first", "second"]]
    left, right = st.columns(2)
    with left:
        about = "The share that the pair explains of the variance that its two features leave."
        show.table(
            pairs.drop(columns="p"),
            column_config={
                "adds": st.column_config.NumberColumn("Adds", format="percent", help=about),
                "p_family": st.column_config.NumberColumn("p, family-wise", format="%.1e"),
            },
            height=show.fitted_height(len(pairs)),
            key=f"{key} table",
            on_click=choose_row,
        )
        if len(pairs) > 1:
            show.chart(charts.network(pairs), "network", choose_link)
    with right:
        show.chart(charts.outcome(analysis, first, second), "outcome")
    show.download_csv("Pairs (CSV)", "pairs", lambda: pairs)
show.how_to_read(
    "Two features interact where the effect of one depends on the other. Neighbours lose that "
    "among many noise features, so the pairs are also tested one by one.",
    "Click a row or a link to see that pair." if len(pairs) > 1 else None,
)
show.onward(None, "Interactions")
