"""From the report alone, one can say what was predicted, in whom, from what and how well."""

import io
import re
from dataclasses import replace
from html import unescape

import numpy as np
import openpyxl
import pandas as pd
import pytest
from scipy.stats import binomtest
from sklearn.metrics import roc_auc_score

from relief_core import Folds, Panel, Recipe, TopN, load_example
from relief_core.charts import panels, results, style, weights
from relief_core.charts.series import numbered_series
from relief_core.evidence.agreement import agreement
from relief_core.evidence.effects import effect_table
from relief_core.evidence.subgroups import by_subgroup
from relief_core.export.findings import Findings
from relief_core.export.html import html_report
from relief_core.export.panel_workbook import panel_workbook
from relief_core.prediction.provenance import Provenance
from relief_core.project import catalog, caveats, sentences
from relief_core.project.analysis import Analysis
from relief_core.project.loader import Loader
from relief_core.project.panel_results import PanelResults, can_have_panel
from relief_core.project.record import Draft
from relief_core.project.settings import CVOptions, Settings
from relief_core.reading.formats.sheet import Source
from relief_core.reading.options import Reading
from relief_core.runtime.version import VERSION
from tests.tables import counts, csv, planted

X, y = planted(64, 24, 3)
SETTINGS = Settings(cv_options=CVOptions(cv=Folds(3, 1)))


def findings_of(table, settings=SETTINGS, **reading):
    analysis = Loader().analysis(
        Draft(Source("study.csv", csv(table)), reading=Reading(**reading)), settings
    )
    return Findings(analysis, panel=PanelResults.of(analysis) if can_have_panel(analysis) else None)


def paper_of(findings):
    page = html_report(findings).decode()
    return unescape(re.sub(r"(?s)<script.*?</script>", "", page)).split('<h2 id="appendix">')


@pytest.fixture(scope="module")
def findings():
    outcome = pd.Series(np.where(y, "relapse", "remission")).mask(np.arange(64) >= 60)
    table = X.assign(sex=list("ffmm") * 16, cost=X["g9"] ** 2, outcome=outcome)
    return findings_of(table, roles={"cost": "ignored"})


def test_it_opens_with_the_outcome_the_features_and_the_score(findings):
    outcome, related, score = findings.summary
    assert outcome.startswith("In 60 samples, the target, “outcome”, has 2 classes: “relapse” (30)")
    assert "“g0”" in related
    assert f"ROC AUC of {findings.panel.auc['score']:.3f}" in score
    assert " ".join(findings.summary) in paper_of(findings)[0]


def test_it_reads_as_a_paper(findings):
    paper, appendix = paper_of(findings)
    study, related, predicted, *others = re.findall("<h2>(.+)</h2>", paper)
    assert [study, *others] == ["The study", "Limits", "Methods", "References"]
    assert "related" in related
    assert "predicted" in predicted
    assert re.findall(r"<b>Figure (\d)\.</b> \w", paper) == list("123")
    assert re.search(rf"Relief Lab {VERSION}, on \d{{4}}-\d\d-\d\d", paper)
    assert "Firth 1993. Bias" in paper
    assert "Platt 1999. Prob" in paper
    assert re.search(r"as they had no label</td><td[^>]*>4<", paper)
    assert "“cost”, since it was excluded by choice" in findings.methods["Data"]
    assert sentences.target(findings.analysis) in findings.methods["Data"]
    assert not re.search(r"<th>[^<]*_", paper + appendix)
    assert not re.search("Set aside|Choose|Le et al", " ".join(findings.methods.values()))
    assert "TRIPOD+AI" in appendix
    assert "sex: f" in appendix


def test_the_readers_advice_stays_in_the_workbook(findings):
    (advice,) = (note.text for note in findings.analysis.data.notes if "Adjust" in note.text)
    assert advice not in "".join(paper_of(findings))
    assert (advice,) in openpyxl.load_workbook(io.BytesIO(findings.workbook()))["Notes"].values


def test_a_column_that_may_be_made_from_the_target_is_a_limit():
    kinds = np.arange(64) % 4
    table = X.assign(
        ward=np.where(kinds < 2, "east", "west"), outcome=np.array(list("abcd"))[kinds]
    )
    analysis = Loader().analysis(Draft(Source("study.csv", csv(table))), SETTINGS)
    assert "perhaps made from the target: “ward”" in " ".join(Findings(analysis).caveats)


def test_ten_classes_of_machines_get_whole_tables_and_no_clinical_checklist():
    kinds = np.arange(80) % 10
    table = planted(80, 3, 0)[0].assign(g0=lambda t: t["g0"] + 9 * kinds, age=np.arange(80.0) % 7)
    table.iloc[0, 1] = np.nan
    findings = findings_of(table.assign(fault=[f"F{kind}" for kind in kinds]))
    page = "".join(paper_of(findings))
    headings = [re.findall("<th>(.*?)</th>", row) for row in re.findall("<thead>.*", page)]
    assert max(map(len, headings)) <= 7
    for kind in range(10):
        median = np.median(table["g0"][kinds == kind])
        assert re.search(f">F{kind}</td>.*>{median:.3g}<", page)
    assert "TRIPOD" not in page
    assert "1 (under 1%) was missing" in page


def test_noise_gets_no_panel_and_no_caveat_that_does_not_apply():
    findings = findings_of(planted(40, 24, 0)[0].assign(label=[0, 1] * 20))
    paper, appendix = paper_of(findings)
    assert "No panel predicts clearly better than chance" in paper
    for caveat in (caveats.REDUNDANT, caveats.PICKED_COUNT, "The panel's model", "This one uses"):
        assert caveat not in paper + appendix


@pytest.mark.parametrize(
    ("table", "reason"),
    [
        (X.assign(age=y * 30 + X["g9"], label=y), "it could all be due to “age”"),
        (X.assign(age=X["g9"] * 2, label=y)[:8], "too few subjects"),
    ],
)
def test_a_study_that_allows_no_score_shows_none(table, reason):
    findings = findings_of(table, roles={"age": "covariate"})
    assert reason in findings.summary[-1]
    assert not re.search(r"held-out|\bnan\b", "".join(paper_of(findings)), re.IGNORECASE)
    sheets = openpyxl.load_workbook(io.BytesIO(findings.workbook())).sheetnames
    assert not [name for name in sheets if re.match("Validation|Panel", name)]


def test_the_methods_and_limits_follow_the_choices():
    settings = replace(SETTINGS, recipe=Recipe(cut=TopN(4)), panel=Panel(size=2))
    table = X.assign(time=np.arange(64.0) % 13 + 1, death=y)
    findings = findings_of(table, settings, task="classes")
    assert "permutations of the target" in findings.methods["Feature selection"]
    assert "Its size was set to 2." in findings.methods["Prediction model"]
    assert "ignores censoring" in " ".join(findings.caveats)
    assert caveats.PICKED_COUNT in caveats.on_the_panel(findings.panel)


def test_a_small_experiment_claims_no_permutations_and_counts_its_filtered_genes():
    reads, cases, _ = counts(0, n_real=20, n_rows=6, n_genes=400)
    table = reads.assign(gene_0=0, batch=list("aabbcc"), label=cases)
    findings = findings_of(table, roles={"batch": "covariate"})
    assert "permut" not in " ".join(findings.methods.values())
    assert "Features not tested, for their low counts" in paper_of(findings)[0]


@pytest.mark.parametrize("role", ["ignored", "nominal"])
def test_a_batch_that_gives_the_class_away_stays_a_limit_when_it_is_not_adjusted_for(role):
    table = X.assign(batch=[f"B{2 * c + n // 32}" for n, c in enumerate(y)], label=y)
    assert "may be due to it" in " ".join(findings_of(table, roles={"batch": role}).caveats)


def test_no_interval_is_narrower_than_the_exact_one():
    result = findings_of(planted(40, 24, 0)[0].assign(label=[0, 1] * 20)).analysis.validation()
    assert (result.score, result.fold_scores.std()) == pytest.approx((0.5, 0), abs=0.04)
    assert result.interval == pytest.approx(binomtest(20, 40).proportion_ci(), abs=0.03)


def test_the_headline_gives_the_sizes_that_were_scored_and_the_rival_its_measure(findings):
    panel = replace(findings.panel.validation, fold_features=[range(1), range(20), range(4)])
    changed = replace(findings.panel, validation=panel)
    headline, (rival,) = sentences.panel_score(changed), sentences.panel_comparisons(changed)
    assert "(1 to 20 in the folds) reaches accuracy" in headline
    assert "all features reaches ROC AUC" in rival


def test_the_curve_marks_the_list_at_its_own_score(findings):
    result = findings.analysis.validation()
    mark = results.validation_curve(result, 3, "weight").data[-1]
    assert (mark.name, mark.x, mark.y) == ("the final list of 3", (3,), (result.score,))


@pytest.fixture(scope="module")
def arrays():
    """Intensities of 12 against 12, less a background."""
    rng, cases = np.random.default_rng(0), np.arange(24) % 2
    logs = rng.normal(7, 2, 300) + rng.normal(0, 0.4, (24, 300))
    logs[:, :20] += 4 * cases[:, None]
    return pd.DataFrame(2**logs + rng.normal(0, 60, logs.shape)).add_prefix("p"), cases


def test_a_gene_has_one_fold_change(arrays):
    analysis = Loader().analysis(
        Draft(Source("a.csv", csv(arrays[0].assign(label=arrays[1])))), SETTINGS
    )
    effects = effect_table(analysis.recipe, analysis.samples, np.arange(20), 1)
    tested = analysis.features()["log2_fold_change"][effects.index]
    assert np.log2(effects["size"]).tolist() == pytest.approx(tested.tolist())
    assert not list(caveats.on_the_fold_changes(analysis))


def test_a_protein_that_one_class_lacks_keeps_its_medians(arrays):
    cases = arrays[1][:8]
    table = (arrays[0][:8].abs() * 100 + 100).assign(p0=lambda t: t["p0"] * cases, label=cases)
    analysis = Loader().analysis(Draft(Source("a.csv", csv(table))), SETTINGS)
    effects = effect_table(analysis.recipe, analysis.samples, np.arange(1), 1)
    assert effects.loc["p0", ["in 0", "auc"]].tolist() == [0, 1]


def test_values_that_are_taken_for_logs_are_said_to_be(arrays):
    table = np.log2(arrays[0].abs() + 1).assign(label=arrays[1])
    assert "taken to be base-2 logarithms" in paper_of(findings_of(table[:8]))[0]


def test_ties_in_mutual_information_are_counted():
    X, y = planted(6, 40, 10, shift=30)
    compared = agreement(Recipe(), X, y)
    assert compared.n_tied(4) >= 10
    assert compared.n_tied(40) == 0


def test_a_subgroups_score_is_the_mean_over_its_folds(findings):
    validation, sex = findings.panel.validation, findings.analysis.data.X["sex"]
    expected = [
        roc_auc_score(fold.truth.target.values[own], fold.predictions.confidence[own, 1])
        for fold in validation.held_out.folds
        if (own := (sex == "f").to_numpy()[fold.rows]).any()
    ]
    assert by_subgroup(validation, sex).iloc[0].tolist() == [
        "sex: f",
        30,
        pytest.approx(np.mean(expected)),
    ]


def test_the_roc_curve_is_square_and_states_its_auc(findings):
    layout = panels.roc(findings.panel.diagnostics, findings.panel.auc).layout
    assert layout.yaxis.scaleanchor == "x"
    assert all(f"{value:.3f}" in layout.annotations[0].text for value in findings.panel.auc)


def test_every_variant_has_its_source():
    assert all(entry.source for entry in catalog.VARIANTS.values())


def test_the_curve_of_weights_hides_no_feature_that_fails():
    analysis = Analysis.of(load_example("khan"), Settings())
    table = analysis.features()
    dots, *_, strip = weights.weight_curve(table, analysis.selection()).data
    assert (np.array(dots.marker.color[:1000]) == style.KEPT).tolist() == table["passes"].notna()[
        :1000
    ].tolist()
    assert np.diff(strip.x) @ strip.y[:-1] == pytest.approx(len(analysis.related_features()))


def test_a_passing_feature_without_a_positive_weight_is_explained(findings, monkeypatch):
    assert not list(caveats.on_negative_weights(findings.analysis))
    table = findings.analysis.features().assign(weight=-0.1)
    monkeypatch.setattr(Analysis, "features", lambda _: table)
    assert "no positive weight" in next(caveats.on_negative_weights(findings.analysis))


@pytest.mark.parametrize(
    ("names", "ends"),
    [
        ([f"{1100 - 2.5 * n} nm" for n in range(30)], [1027.5, 1100]),
        (["age", *(f"wl{n}" for n in range(30))], [0, 29]),
        ([f"rs{7**n % 10**9}" for n in range(30)][:19], None),
        ([f"{letter}{letter}gene" for letter in "abcdefghijklmnopqrstuvwxyz"], None),
    ],
)
def test_a_numbered_series_gives_an_axis(names, ends):
    axis = numbered_series(np.array(names, object))
    assert (axis if axis is None else axis.iloc[[0, -1]].tolist()) == ends


def test_a_spectrums_weights_are_drawn_along_it(findings):
    assert weights.along_series(findings.features, findings.analysis) is None  # numbered genes
    smooth = X.cumsum(axis=1).assign(label=y)
    analysis = Loader().analysis(Draft(Source("a.csv", csv(smooth))), SETTINGS)
    table = analysis.features()
    line, related = weights.along_series(table, analysis).data
    assert list(line.y) == table["weight"][X.columns].tolist()
    assert {0, 1, 2} <= set(related.x)


def test_the_calculator_shows_the_units():
    panel = Panel(size=2, model="logistic").fit(X, y)
    panel.provenance_ = Provenance(units=dict.fromkeys(X, "mg/L"))
    book = openpyxl.load_workbook(io.BytesIO(panel_workbook(panel)))
    assert book["Samples"]["B1"].value == f"{panel.features_[0]} (mg/L)"
