"""Every page gives a result or a plain message, whatever the data and the recipe."""

from itertools import cycle

import numpy as np
import pandas as pd
import pytest

from relief_core import MRMR, Folds, Lasso, Recipe, Stable, TopN
from relief_core.export.findings import Findings, matlab_file
from relief_core.export.html import html_report
from relief_core.project import catalog
from relief_core.runtime.errors import DataError
from tests.pages.dashboard import ANALYSIS_PAGES, Dashboard
from tests.tables import planted

rng = np.random.default_rng(0)
X, y = planted(30, 8, 3, n_classes=3)
X = X.mask(rng.random(X.shape) < 0.05).assign(colour=rng.choice(["red", "blue"], 30))
LETTERS = pd.DataFrame(rng.choice(list("ACGT"), (30, 4)), columns=list("pqrs"))
TABLES = {
    "classes": X.assign(label=y),
    "continuous": X.assign(target=y + rng.normal(size=30)),
    "multilabel": X.assign(label=(y > 0) * 1, second=(y == 1) * 1),
    "grouped": X.assign(label=y, patient=[f"P{n % 15}" for n in range(30)]),
    "one feature": X[["g0"]].assign(label=y),
    "six rows": X[:6].assign(label=list("ababab")),
    "three rows": X[:3].assign(label=list("aba")),
    "a class of one": X.assign(label=["a", "b"] * 14 + ["a", "c"]),
    "all nominal": LETTERS.assign(label=y),
    "all constant": pd.DataFrame({"a": 1.5, "b": "x", "label": y}),
    "confounded": X.assign(batch=np.array(list("abc"))[y], label=y),
    "nothing kept": X.iloc[:, 3:].assign(label=y),
}

HOPELESS = ("three rows", "all constant", "multilabel")
WITHOUT_A_SCORE = dict.fromkeys(["three rows", "six rows"], "too few subjects") | {
    "confounded": "could all be due to"
}
OFFERS = ("covariates", "predict", "interactions")  # these wait for a choice, a file or a pair
# What a page may say in place of a result.
REASONS = {
    "redundancy": ["so there is nothing to drop"],
    "report": [
        "No feature passes",
        "No feature could pass",
        "No single feature passes",
        "No weight reaches",
        "and there are none",
    ],
    "interactions": ["none tells more than its two features add up to"],
    "panel": ["A panel needs one target"],
    "covariates": ["not adjusted for anything"],
    "predict": ["Upload a table with these columns", "makes no panel"],
}


def cases():
    """Each table under the defaults. Then each scorer, paired in turn with cuts and tables."""
    yield from ((name, Recipe(), "knn") for name in TABLES)
    scorers = [kind() for kind in (*catalog.VARIANTS, *catalog.WRAPPERS)]
    cuts = [Stable(TopN(2), n_subsamples=3) if kind is Stable else kind() for kind in catalog.CUTS]
    tables = ["continuous", "multilabel", *rng.permutation(list(TABLES))]
    stages, models = [None, MRMR(), None, None, Lasso()], ["knn", "svm", "knn", "logistic"]
    for scorer, cut, table, stage, model in zip(
        scorers, cycle(cuts[::-1]), cycle(tables), cycle(stages), cycle(models)
    ):
        recipe = Recipe(scorer, cut, second_stage=stage)
        yield pytest.param(str(table), recipe, model, marks=pytest.mark.slow)


@pytest.mark.parametrize(
    ("table", "recipe", "model"), list(cases()), ids=lambda v: " ".join(str(v).split())
)
def test_every_page_answers(table, recipe, model):
    page = Dashboard(TABLES[table])
    if table == "multilabel":
        page.set("multiselect", "Further targets", ["second"])
    assert page.analysis.settings.origin.file == "study.csv", page.text
    page.project.use(recipe)
    page.project.validate_with(model=model, cv=Folds(3, 1))
    page.project.change_stability(n_subsamples=3)
    page.project.view(rivals=(), models=(model,))
    page.project.view(swept_values={"n_neighbors": ["1", "5"], "algorithm": ["SURF", "Relief"]})
    if hasattr(recipe.cut, "n_shuffles"):
        page.project.change({"cut__n_shuffles": 19})
    for name in ANALYSIS_PAGES:
        page.go(name)
        has_result = page.charts or page.app.dataframe or page.app.get("bidi_component")
        has_reason = any(reason in page.text for reason in REASONS.get(name, ()))
        assert not page.app.error, (name, page.text)
        assert " nan" not in page.text, (name, page.text)
        if name in ("validation", "panel", "compare") and table in WITHOUT_A_SCORE:
            assert WITHOUT_A_SCORE[table] in page.text
            assert not has_result
            continue
        assert has_result or (
            has_reason and (name in OFFERS or table in HOPELESS or not page.analysis.funnel()[1])
        ), (name, page.text)
    page.app.session_state["Why does it have this weight?"] = True
    page.app.session_state["Samples that may be mislabelled"] = True
    assert "Its weight is the" in page.go("weighting").text or page.app.warning
    assert page.follow(on="My data").charts or "needs a target of classes" in page.text
    findings = Findings(page.analysis)
    assert matlab_file(page.analysis)
    try:
        assert findings.workbook()
        assert html_report(findings)
    except DataError:
        assert page.go("validation").app.warning
