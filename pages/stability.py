"""Would other samples give the same list?"""

import numpy as np
import streamlit as st

from relief_core.charts import results
from relief_core.evidence.refitted_cuts import Stable
from relief_core.project import caveats, final_list
from relief_core.runtime.wording import counted
from relief_core.ui import controls, session, show, work

SHOWN = 25

state = session.current()
analysis = state.analysis
lead = show.heading("Stability")
left, right = st.columns(2)
options = analysis.settings.stability


def slider(label: str, name: str, low: float, high: float, step: float, about: str) -> None:
    """The limits widen to hold a value that was set on Thresholding."""
    value = getattr(options, name)
    controls.bound(
        st.slider,
        label,
        value,
        lambda new: state.change_stability(**{name: new}),
        min_value=min(low, value),
        max_value=max(high, value),
        step=step,
        help=about,
    )


with left:
    about = "The share of subsamples that must select a feature. The rule “Stable set” shares it."
    slider("Stable from", "threshold", 0.5, 1.0, 0.05, about)
with right:
    about = "Each holds 80% of the samples, and every step runs again on each."
    slider("Subsamples", "n_subsamples", 10, 100, 10, about)

result = work.run("Rerunning on subsamples", analysis.stability)
table = analysis.annotated(result.table).sort_values("mean_rank")
stable = result.stable_set
cut = analysis.recipe.used_cut
in_force = isinstance(cut, Stable) and not analysis.recipe.overrides_list
rule = final_list.rule(analysis.without_picks)
finding = f"Under {rule}, the stable set holds **{counted(len(stable), 'feature')}**."
if in_force:
    finding += " It is now the cut."
elif not np.isnan(result.stable_share):
    finding += f" Of the selection, {result.stable_share:.0%} is stable."
if not np.isnan(result.index):
    finding += (
        f" Nogueira's index is {result.index:.2f}, where 1 is the same list every time and 0 is "
        "chance."
    )
lead.finding(finding)
show.other_list()

left, right = st.columns(2)
with left:
    show.chart(results.frequencies(table.head(SHOWN), options.threshold), "frequencies")
with right:
    show.chart(results.rank_intervals(table.head(SHOWN)), "ranks")
show.how_to_read(
    "The analysis was run again on random parts of the samples. The bars show how often each of "
    "the best features was selected, before pruning, and the lines how far its rank moved.",
    caveats.STABLE_NOISE,
)
with st.container(horizontal=True):
    st.button(
        "The stable set is the cut" if in_force else "Adopt the stable set",
        type="primary",
        disabled=in_force or not stable or analysis.recipe.overrides_list,
        on_click=state.adopt_stable_set,
        help="It becomes the cut, and is found anew inside every fold. Validation gets slower.",
    )
    show.download_csv("Stability (CSV)", "stability", table.reset_index)
with (every := show.folded("Every feature")):
    if every.open:
        show.table(table.reset_index())

show.onward("sweeps", "Chance")
