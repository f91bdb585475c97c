"""Which few features should be measured, and how well do they do on new samples?"""

from collections.abc import Callable
from functools import partial

import streamlit as st

from relief_core.charts import panels
from relief_core.export.files import panel_files
from relief_core.export.panel_workbook import why_no_workbook
from relief_core.prediction.models import models_for
from relief_core.prediction.planning import panel_models
from relief_core.prediction.pools import DEPTH
from relief_core.prediction.thresholds import RULES
from relief_core.project import caveats, sentences
from relief_core.project.panel_results import (
    PanelResults,
    can_have_panel,
    likely_clinical,
    panel_method,
    positive_of,
)
from relief_core.ui import controls, other_tests, session, show, split, work
from relief_core.ui.markdown import code, plain

state = session.current()
analysis = state.analysis
wanted = analysis.settings.panel
target = analysis.samples.target
positive = positive_of(analysis)
lead = show.heading(
    "Panel", "A panel is the fewest features worth measuring, with a model that predicts from them."
)


def choose(label: str, name: str, labels: dict, value: object, about: str) -> None:
    controls.choice(label, labels, value, lambda new: state.change_panel(**{name: new}), help=about)


if not can_have_panel(analysis):
    needs = "A panel needs one target, and features that vary."
    st.info(plain(sentences.why_no_score(analysis) or needs))
    show.warn(caveats.on_the_design(analysis))
    show.onward("report", "The best ten")
    raise work.Halt

columns = st.columns(2 if positive is None else [2, 3, 3, 6])
with columns[0]:
    sizes = {n: str(n) for n in range(1, min(DEPTH, analysis.samples.n_features) + 1)}
    about = "Automatic takes the smallest size that does about as well as the best, in each fold."
    choose("Size", "size", {None: "Automatic"} | sizes, wanted.size, about)
with columns[1]:
    models = {"auto": "Automatic"} | {
        name: models_for(target)[name].label(target) for name in panel_models(target)
    }
    about = "KNN can follow interactions. A linear model also comes as an Excel calculator."
    choose("Panel's model", "model", models, wanted.model, about)
if positive is not None:
    with columns[2]:
        classes = {name: str(name) for name in target.names}
        choose("Positive class", "positive", classes, target.names[positive], "The one to detect.")
    with columns[3]:
        choose("Threshold", "threshold", RULES, wanted.threshold, "It is chosen inside each fold.")

controls.columns(
    "Always in the panel",
    [str(name) for name in wanted.always or ()],
    lambda names: state.change_panel(always=names or None),
    analysis.lookup,
    likely_clinical(analysis),
    help="Such as age and stage, to see what the others add to them. Any name can be typed.",
)

panel_results = work.run("Making a panel", lambda: PanelResults.of(analysis))
lead.finding(
    plain(
        " ".join(
            [sentences.panel_score(panel_results), *sentences.panel_comparisons(panel_results)]
        )
    )
)
show.warn(
    [
        *caveats.on_the_reading(analysis),
        *caveats.on_the_design(analysis),
        *caveats.on_the_panel(panel_results),
    ]
)
show.table(
    panel_results.table.reset_index(), height=show.fitted_height(len(panel_results.table), 460)
)
show.chart(
    panels.size_curve(panel_results),
    "panel score by size",
    lambda point: state.change_panel(size=int(point["x"])),
)
show.how_to_read(
    f"{sentences.panel_winner(panel_results)} Every fold searches anew, without its "
    "held-out samples.",
    None if wanted.size else "For the headline each fold picks its own size, unlike in the curve.",
    f"Click a point to take that size. {caveats.OTHER_PANELS}",
)

with st.container(horizontal=True):
    for place, file in enumerate(panel_files(panel_results)):
        kind = "secondary" if place else "primary"
        show.download(file.label, file.name, file.content, type=kind, help=file.about)
    show.download_csv("Held-out calls (CSV)", "calls", lambda: panel_results.calls)
    show.download_csv(
        "Table for a paper (CSV)", "effects", lambda: panel_results.effects.reset_index()
    )
if panel_results.panel.model_ == "knn":
    st.caption(caveats.KNN_HOLDS_SAMPLES)
if missing := why_no_workbook(panel_results.panel):
    st.caption(plain(missing))

if (coefficients := panel_results.coefficients) is not None:
    show.section("The model")
    digits = {name: st.column_config.NumberColumn(format="%.6g") for name in coefficients}
    show.table(
        coefficients.reset_index(),
        column_config=digits,
        height=show.fitted_height(len(coefficients)),
    )
    st.caption(plain(sentences.panel_formula(panel_results)))

if (ratios := panel_results.hazard_ratios) is not None:
    show.table(ratios.reset_index(), height=show.fitted_height(len(ratios)))
    st.caption(caveats.HAZARD_RATIOS)

show.section("On held-out samples")
left, right = st.columns(2)
with right:
    show.predictions(panel_results.validation.held_out, "panel predictions")
with left:
    diagnostics = panel_results.diagnostics
    show.measures(panel_results.validation)
    if diagnostics is not None:
        show.table(diagnostics.rates.reset_index())
        st.caption(
            f"The saved panel calls {code(panel_results.panel.positive_)} above a "
            f"probability of {panel_results.panel.threshold_:.2g}. {caveats.FOLD_THRESHOLDS} "
            f"{caveats.PREVALENCE}"
        )
if diagnostics is not None:
    charts: dict[str, Callable] = {
        "ROC": partial(panels.roc, auc=panel_results.auc),
        "Precision and recall": panels.precision_recall,
        "Calibration": panels.calibration,
    }
    for column, (title, draw) in zip(st.columns(3), charts.items(), strict=True):
        with column:
            st.caption(title)
            show.chart(draw(diagnostics), title)
    show.how_to_read(
        "The ROC curve is the mean over the folds. The dot is the threshold in force. "
        "Probabilities can be taken at their word where the calibration follows the diagonal.",
        plain(caveats.on_precision(target)) if target.has_rare_class else None,
    )
with st.expander("Each sample's held-out prediction"):
    show.table(panel_results.calls, height=320)
    st.caption(caveats.on_the_calls(panel_results))

show.section("The features")
show.chart(panels.profiles(panel_results), "panel profiles")
show.table(
    panel_results.effects_to_read.reset_index(),
    height=show.fitted_height(len(panel_results.table), 460),
)
show.how_to_read("Each feature by itself.", *caveats.on_the_effects(analysis))

show.section("On a test set")
split.control()
if tested := split.scored(analysis, panel_method(analysis)):
    other_tests.results(tested)
show.onward("predict", "The best ten")
