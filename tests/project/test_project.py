"""A user's work outlives loading and saving, and no choice hides or lingers."""

import io
import json
import runpy
import sys
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.io import loadmat, savemat

from relief_core import (
    MRMR,
    DataError,
    Folds,
    Lasso,
    MultiSURF,
    MutualInformation,
    Recipe,
    Relief,
    ReliefF,
    Stable,
    TopN,
    compare,
    load_dataset,
)
from relief_core.evidence.comparison import CONSENSUS
from relief_core.export.findings import Findings, matlab_file
from relief_core.export.script import script
from relief_core.project import alternatives, history
from relief_core.project.loader import Loader
from relief_core.project.project import Project
from relief_core.project.project_file import decode, encode, index_of
from relief_core.project.record import Draft, Views
from relief_core.project.row_sample import FEWEST_OF_A_CLASS, sample_rows
from relief_core.project.settings import Settings, StabilityOptions
from relief_core.reading import limits
from relief_core.reading.formats.sheet import Source
from relief_core.runtime.cache import signature
from tests.reading.test_design import survival
from tests.tables import csv, planted

X, y = planted(30, 8, 5)
X = X.round(2)
TABLE = X.assign(label=np.array(["well", "ill"])[y])
IDS = [f"P{n}" for n in range(30)]
UNLABELLED = Source("study.csv", csv(X.assign(id=IDS)))
LABELS = Source("design.csv", csv(TABLE.assign(id=IDS)[["id", "label"]]))
GENES = Source(
    "genes.csv", csv(planted(30, 200)[0].round(2).set_axis(IDS).T.reset_index(names="gene"))
)
STORED = Path(__file__).with_name("project_v1.relieflab")


def load(project, table, name="study.csv", labels=None):
    file = table if isinstance(table, Source) else Source(name, csv(table))
    project.open(Draft(file, labels))
    return read(project)


def read(project, **changes):
    if changes:
        project.amend_reading(**changes)
    project.read()
    assert project.refusal is None
    return project


def reopened(content):
    project = Project()
    project.reopen(decode(content))
    return read(project)


def with_every_choice():
    project = read(load(Project(), UNLABELLED, labels=LABELS), roles={"g7": "ignored"})
    project.pin()
    project.change({"scorer__n_neighbors": 4, "cut": TopN(3)})
    project.validate_with(model="logistic", cv=Folds(3, 1))
    project.change_panel(size=2, positive="ill")
    project.change_stability(threshold=0.7, n_subsamples=10)
    project.view(top=4, rivals=("mRMR",), swept=("metric",), swept_values={"metric": ["manhattan"]})
    project.attach("test_table", Source("test.csv", csv(TABLE[:10])))
    project.attach("new_samples", Source("new.csv", csv(X[:3])))
    return project


@pytest.fixture
def project():
    return load(Project(), TABLE)


def test_a_saved_project_brings_back_every_file_and_choice():
    before = with_every_choice()
    after = reopened(encode(before.snapshot()))
    assert index_of(after.snapshot()) == index_of(before.snapshot())
    assert after.snapshot().files == before.snapshot().files
    assert after.analysis.digest == before.analysis.digest
    assert after.analysis.validation().score == before.analysis.validation().score


@pytest.mark.parametrize("version", [1, 2])
def test_a_stored_project_keeps_every_value(version):
    project = reopened(STORED.with_stem(f"project_v{version}").read_bytes())
    settings, data = project.analysis.settings, project.analysis.data
    assert (list(data.X), list(data.y)) == (list(X)[:7], list(TABLE["label"]))
    assert signature(settings.recipe) == signature(Recipe(ReliefF(4), TopN(3)))
    assert (settings.cv_options.model, settings.cv_options.cv) == ("logistic", Folds(3, 1))
    assert (settings.panel.size, settings.panel.positive) == (2, "ill")
    assert settings.stability == StabilityOptions(0.7, 10)
    times = (12.0,) if version > 1 else ()
    assert project.record.views == Views(
        4, ("mRMR",), ("metric",), {"metric": ["manhattan"]}, times
    )
    assert project.record.pinned.recipe.scorer.n_neighbors == 10
    assert project.analysis.test_files[0].name == "test.csv"
    assert project.record.files.new_samples.name == "new.csv"
    if version > 1:
        files = project.record.files
        assert (files.saved_panel.name, files.new_covariates.name) == ("panel.json", "sites.csv")
        assert project.record.remedied == {"scorer__scaling"}
        assert project.analysis.validation().score == pytest.approx(14 / 15)


def with_index(**changes):
    file = io.BytesIO()
    with zipfile.ZipFile(STORED) as stored, zipfile.ZipFile(file, "w") as changed:
        index, *others = stored.namelist()
        changed.writestr(index, json.dumps(json.loads(stored.read(index)) | changes))
        for name in others:
            changed.writestr(name, stored.read(name))
    return file.getvalue()


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"version": 99}, "version 99"),
        ({"files": {}}, "holds no table"),
        ({"files": {"table": "a.csv", "test_labels": "absent.csv"}}, "damaged"),
        ({"files": {"../table": "a.csv"}}, "damaged"),
        ({"questions": {"top": 0}}, "damaged"),
        ({"settings": {}}, "not a Relief Lab settings"),
    ],
)
def test_a_bad_project_gets_a_clear_message(changes, cause):
    with pytest.raises(DataError, match=cause):
        decode(with_index(**changes))


def test_a_project_that_is_cut_short_gets_a_clear_message():
    with pytest.raises(DataError, match="cut short"):
        decode(STORED.read_bytes()[:900])


def test_the_size_limits_hold_inside_a_project(project, monkeypatch):
    project.reopen(decode(STORED.read_bytes()))
    with limits.cell_limit(100):
        project.read()
    assert "limit of 100 cells" in project.refusal.message
    monkeypatch.setattr(limits, "MOST_UNPACKED_BYTES", 1000)
    with pytest.raises(DataError, match="unpacks to more"):
        decode(STORED.read_bytes())


def test_loading_another_file_can_be_undone():
    project = with_every_choice()
    before = project.snapshot()
    load(project, TABLE[:12], "other.csv")
    assert (project.record.pinned, project.analysis.test_files) == (None, None)
    project.undo()
    assert index_of(project.snapshot()) == index_of(before)


def test_a_remedy_ends_with_its_file_and_other_choices_go_on():
    project = load(Project(), TABLE.assign(g6=[900, *X["g6"][1:]]))
    project.change({"scorer__scaling": "rank", "scorer__n_neighbors": 4})
    scorer = load(project, TABLE, "other.csv").analysis.recipe.scorer
    assert (scorer.scaling, scorer.n_neighbors) == ("zscore", 4)


@pytest.mark.parametrize(
    ("scorer", "options"),
    [
        (None, ("zscore", "auto")),
        (MutualInformation(), ("zscore", "auto")),
        (ReliefF(), ("range", None)),
    ],
)
def test_another_algorithm_keeps_the_scaling_and_the_balance(scorer, options):
    project = Project()
    project.restore(Settings(Recipe(scorer)))
    load(project, TABLE).switch_algorithm(MultiSURF)
    switched = project.analysis.recipe.scorer
    assert (type(switched), switched.scaling, switched.class_weight) == (MultiSURF, *options)


def test_earlier_settings_that_name_no_scorer_keep_the_textbooks():
    parts = json.loads(Path(__file__).with_name("settings_v3.json").read_bytes())
    parts["recipe"]["scorer"] = None
    assert repr(Settings.from_json(json.dumps(parts)).recipe.scorer) == "ReliefF()"


def test_a_trip_through_another_algorithm_or_cut_loses_nothing(project):
    project.change({"scorer__n_neighbors": 4, "cut": TopN(3), "max_correlation": 0.6})
    before = signature(project.analysis.recipe)
    for algorithm, cut in ((MultiSURF, type(Recipe().used_cut)), (ReliefF, TopN)):
        project.switch_algorithm(algorithm)
        project.switch_cut(cut)
    assert signature(project.analysis.recipe) == before


def test_a_trip_through_another_target_loses_nothing(project):
    project.change({"scorer__n_neighbors": 4, "max_correlation": 0.6})
    project.validate_with(scoring="roc_auc")
    project.aim_at("label")
    before = read(project).analysis.settings
    for target in ("g0", "label"):
        project.aim_at(target)
        read(project)
    assert project.analysis.settings.to_json() == before.to_json()


def test_restored_settings_ask_for_their_labels_and_notice_another_table():
    saved, project = with_every_choice().analysis.settings, Project()
    project.restore(saved)
    project.open(Draft(Source("study.csv", csv(X.assign(id=IDS, g0=X["g0"] + 1)))))
    project.read()
    assert "“design.csv” belongs to these settings" in project.refusal.message
    project.label_with(LABELS)
    assert "g7" not in read(project).analysis.data.X
    (difference,) = project.record.differences
    assert difference.startswith("The table “study.csv” differs")


def test_stability_and_the_stable_cut_share_one_threshold(project):
    project.change_stability(threshold=0.7)
    project.switch_cut(Stable)
    assert project.analysis.recipe.cut.threshold == 0.7
    project.change({"cut__threshold": 0.9})
    project.switch_cut(TopN)
    assert project.analysis.settings.stability.threshold == 0.9


@pytest.mark.parametrize("stage", [None, MRMR(), Lasso()], ids=str)
def test_every_count_on_offer_is_kept_exactly(project, stage):
    load(project, TABLE.assign(copy=X["g0"] + X["g7"] / 20))
    project.change({"second_stage": stage})
    project.validate_with(cv=Folds(3, 1))
    analysis = project.analysis
    counts = analysis.reachable_counts(analysis.curve().scores.index)
    assert len(counts) >= 3
    for count in counts:
        adopted = analysis.using(analysis.with_count(count))
        assert len(adopted.selection().kept) == adopted.adopted_count == count


@pytest.mark.parametrize("name", [CONSENSUS, "MI", "mRMR"])
def test_an_adopted_list_is_refitted_in_the_folds_and_saved(project, name):
    analysis, rivals = project.analysis, {"MI": MutualInformation(), "mRMR": MRMR()}
    options = analysis.settings.cv_options.options
    compared = compare(analysis.recipe, analysis.samples, rivals=rivals, count=3, **options)
    project.use(alternatives.adopted(analysis.recipe, rivals, name, 3))
    adopted = reopened(encode(project.snapshot())).analysis
    assert set(Findings(adopted).final.index) == set(compared.selected[name])
    assert adopted.validation().score == pytest.approx(compared.table["score"][name])
    of_relief = ["rank", "weight", "passes"]
    assert adopted.features()[of_relief].equals(analysis.features()[of_relief])
    assert adopted.funnel()[1] == analysis.funnel()[1]


def test_the_methods_say_which_samples_and_values_were_left_out():
    table = TABLE.assign(g7=[-999] * 3 + list(X["g7"][3:].abs()))
    table.loc[22:25, "label"], table.loc[26:, "label"] = "unsure", "QC"
    analysis = read(load(Project(), table), classes={"unsure": None}).analysis
    methods = Findings(analysis).methods["Data"]
    for words in ("class “unsure” (n = 4)", "blank injections (n = 4)", "-999 as missing"):
        assert words in methods
    assert not any("no label" in note.text for note in analysis.data.notes)


def test_the_methods_say_by_when_an_event_counts():
    methods = Findings(read(load(Project(), survival()), event_by=100.0).analysis).methods["Data"]
    assert "of 100" in methods
    assert "censored before 100, or had no time (n = 6)" in methods


def test_exports_name_the_categories_and_keep_the_groups():
    table = TABLE.assign(smokes=np.where(X["g0"] > 1.5, "yes", "no"), cage=list("abcde") * 6)
    analysis = read(load(Project(), table), groups="cage").analysis
    analysis = analysis.using(Recipe(cut=TopN(9), max_correlation=None))
    saved = loadmat(io.BytesIO(matlab_file(analysis)), simplify_cells=True)
    place = list(saved["feature_names"]).index("smokes")
    decoded = saved["categories"][place][saved["X"][:, place].astype(int) - 1]
    assert list(decoded) == list(table["smokes"])
    assert list(analysis.reduced(analysis.selection().kept)["cage"]) == list(table["cage"])


def test_the_script_says_that_it_needs_the_labels_file(tmp_path, monkeypatch):
    (tmp_path / "rerun.py").write_text(script(with_every_choice().analysis), "utf-8")
    (tmp_path / UNLABELLED.name).write_bytes(UNLABELLED.content)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.argv", ["rerun.py", UNLABELLED.name])
    with pytest.raises(SystemExit, match=r"'labels': 'design\.csv'"):
        runpy.run_path("rerun.py")


def test_the_script_says_which_python_it_needs(monkeypatch):
    text = script(with_every_choice().analysis)
    monkeypatch.setitem(sys.modules, "relief_core", None)
    with pytest.raises(SystemExit, match=r"Python in which Relief Lab is installed"):
        exec(text, {})


def test_a_sample_of_rows_keeps_rare_classes_and_whole_groups():
    values, _ = planted(2000, 3, 0)
    rows = np.arange(2000)
    table = values.assign(label=np.where(rows < 60, "rare", "common"), patient=rows // 2)
    whole = load_dataset(csv(table), groups="patient")
    drawn = sample_rows(whole, 300)
    assert 300 <= len(drawn.X) <= 340
    assert (drawn.y == "rare").sum() >= FEWEST_OF_A_CLASS
    assert set(drawn.groups.value_counts()) == {2}
    taken = whole.groups.isin(drawn.groups)
    assert drawn.X.equals(whole.X[taken].reset_index(drop=True))
    assert list(drawn.y) == list(whole.y[taken])


def test_the_script_and_the_report_of_a_tall_table_use_the_same_sample(tmp_path, monkeypatch):
    values, labels = planted(400, 4, 2, shift=1.0)
    file = Source("tall.csv", csv(values.assign(label=labels)))
    analysis = Loader().analysis(Draft(file), replace(Settings(), most_rows=100))
    assert "sample of 100 of the 400 rows" in Findings(analysis).caveats[0]
    assert len(analysis.reduced(analysis.selection().kept)) == 400
    (tmp_path / file.name).write_bytes(file.content)
    (tmp_path / "rerun.py").write_text(script(analysis), "utf-8")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.argv", ["rerun.py"])
    assert runpy.run_path("rerun.py")["result"].score == analysis.validation().score


def test_a_column_that_was_a_covariate_gets_its_role_back():
    project, table = Project(), X.assign(colour=np.resize(["red", "blue", "green"], len(X)))
    project.open(Draft(Source("data.csv", csv(table.assign(label=np.arange(len(X)) % 2)))))
    project.read()
    for chosen, role in (["colour"], "covariate"), ([], "nominal"):
        project.adjust_for(chosen)
        project.read()
        assert project.analysis.data.roles["colour"] == role


def test_a_remedy_ends_with_its_file_even_after_another_target_and_a_reload():
    project = load(Project(), TABLE.assign(g6=[900, *X["g6"][1:]]))
    project.change({"scorer__scaling": "rank"})
    project.aim_at("g6")  # so that no feature has an outlier
    read(project).reopen(decode(encode(project.snapshot())))
    assert not any("Outliers" in note.text for note in read(project).analysis.data.notes)
    assert project.analysis.recipe.scorer.scaling == "rank"
    assert load(project, TABLE, "other.csv").analysis.recipe.scorer.scaling == "zscore"


def test_moving_the_block_keeps_the_roles():
    genes = planted(24, 30)[0].round(2).set_axis([f"s{n}" for n in range(24)]).T
    labels = pd.DataFrame({"sample": genes.columns, "batch": list("aab") * 8, "label": [0, 1] * 12})
    project = Project()
    project.open(
        Draft(*(Source("a.csv", csv(t)) for t in (genes.reset_index(names="gene"), labels)))
    )
    read(project).amend_reading(roles={"batch": "ignored", "g3": "ignored", "g29": "nominal"})
    first, last, *columns = read(project).table.parts.edges
    project.move_block(block=[first, last - 1, *columns])
    data = read(project).analysis.data
    assert (data.covariates, data.roles["g3"], "g29" in data.X) == (None, "ignored", False)
    project.move_block(block=None)
    assert read(project).analysis.data.roles["g29"] == "nominal"


def test_a_misspelt_option_is_refused(project):
    saved = project.analysis.settings.to_json().replace('"groups"', '"group"')
    with pytest.raises(DataError, match="no option `group`"):
        Settings.from_json(saved)


def test_the_kind_of_target_travels_in_the_dataset_alone():
    table = pd.DataFrame({"x": np.sin(range(3000)), "dose": np.arange(3000) % 4})
    data = load_dataset(csv(table), "dose", task="continuous")
    assert (data.task, data.y.attrs) == ("continuous", {})
    data.y.to_frame().to_parquet()


def test_settings_of_version_2_open():
    project = Project()
    project.restore(Settings.from_json(Path(__file__).with_name("settings_v2.json").read_bytes()))
    analysis = read(project).analysis
    assert (analysis.recipe.scorer.n_neighbors, analysis.settings.panel.size) == (7, 3)
    assert list(analysis.data.covariates) == ["ash"]


def test_a_restored_method_serves_the_next_file_and_no_later_one():
    project = Project()
    load(project, TABLE)
    project.change_panel(size=2)
    saved, other = project.analysis.settings, Project()
    other.restore(saved)
    load(other, TABLE[:28], "second.csv")
    assert other.analysis.settings.panel.size == 2
    load(other, TABLE[:26], "third.csv")
    assert other.analysis.settings.panel.size is None


def test_settings_of_version_3_open():
    project = Project()
    project.restore(Settings.from_json(Path(__file__).with_name("settings_v3.json").read_bytes()))
    analysis = read(project).analysis
    assert list(analysis.selection().kept) == [5, 11, 10]  # as the release that saved them chose
    assert (analysis.settings.panel.always, analysis.scoring) == (["alcohol"], "macro_f1")
    assert list(analysis.data.covariates) == ["ash"]


def test_undo_goes_back_past_the_tables_that_are_kept(project):
    for count in range(1, 7):
        project.leave_out(list(X)[:count])
        read(project)
    for count in range(5, -1, -1):
        project.undo()
        assert list(project.analysis.data.X) == list(X)[count:]


def test_the_history_holds_a_limited_amount_of_former_files(project, monkeypatch):
    monkeypatch.setattr(history, "MOST_BYTES", 2.5 * len(csv(TABLE)))
    for name in "abcd":
        load(project, TABLE, name)
    assert [record.files.table.name for record in project.records] == ["b", "c", "d"]


def test_refused_labels_and_a_wrong_header_row_lose_no_choice(project):
    project.aim_at("g0")
    before = read(project, roles={"g1": "covariate", "label": "ignored"}).analysis.data
    project.label_with(Source("labels.pdf", b"%PDF-1.4"))
    project.read()
    assert project.refusal
    project.label_with(None)
    for row in (2, 1):
        project.amend_reading(header_row=row)
        project.read()
    assert read(project).analysis.data.roles.equals(before.roles)


def test_a_typed_target_must_be_a_column(project):
    project.aim_at("lable")
    project.read()
    assert "no column “lable”" in project.refusal.message


def test_a_guessed_target_stays_a_question_when_saved_or_when_an_edge_moves():
    table = X.assign(ill=y, colour=list("abc") * 10)[["ill", *X, "colour"]]
    project = load(Project(), table)
    (question,) = project.analysis.data.questions
    assert reopened(encode(project.snapshot())).analysis.data.questions == [question]
    first, last, *columns = project.table.parts.edges
    project.move_block(block=[first, last - 1, *columns])
    assert read(project).analysis.data.questions == [question]


def test_a_saved_reading_holds_where_the_reader_would_now_choose_otherwise(project):
    saved = json.loads(project.analysis.settings.to_json())
    saved["reading"]["target"], saved["reading"]["task"] = "g0", "continuous"
    project.restore(Settings.from_json(json.dumps(saved)))
    assert read(project).analysis.data.y.name == "g0"


def test_a_count_and_the_panels_features_come_back(project):
    project.keep_count(5)
    project.change_panel(always=["g7"])
    project.switch_redundancy(MRMR, True)
    assert project.analysis.recipe.second_stage.n_features_to_select == 5
    project.switch_redundancy(None, True)
    project.adjust_for(["g7"])
    assert read(project).analysis.settings.panel.always is None
    project.adjust_for([])
    settings = read(project).analysis.settings
    assert (settings.recipe.n_kept, settings.panel.always) == (5, ["g7"])


@pytest.mark.parametrize("is_its_labels", [True, False])
def test_a_small_file_after_an_unlabelled_table_is_tried_as_its_labels(is_its_labels):
    project = Project()
    upload(project, GENES, LABELS if is_its_labels else Source("a", csv(TABLE[:9])))
    assert read(project).analysis.data.X.shape == ((30, 200) if is_its_labels else (9, 8))


def saved_for(table, labels=None, **reading):
    settings = read(load(Project(), table, labels=labels), **reading).analysis.settings
    return Settings.from_json(settings.to_json())


def upload(project, *files):
    for file in files:
        project.upload(file)
        project.read()


def test_the_file_that_settings_wait_for_is_not_tried_as_labels():
    small, project = Source("small.csv", csv(TABLE)), Project()
    upload(project, GENES)
    project.restore(saved_for(small, target="g0"))
    upload(project, small)
    assert (project.analysis.data.y.name, project.record.waiting) == ("g0", None)


def test_settings_wait_until_their_table_is_loaded():
    project = Project()
    project.restore(saved_for(UNLABELLED, LABELS, roles={"g7": "covariate"}))
    upload(project, UNLABELLED)
    assert project.refusal.needs_labels
    project.discard_draft()
    upload(project, UNLABELLED, LABELS)
    assert list(project.analysis.data.covariates) == ["g7"]
    assert project.record.waiting is None


def test_settings_for_the_loaded_example_keep_the_rest_of_the_work():
    project = Project()
    project.pin()
    project.view(top=4)
    project.attach("new_samples", LABELS)
    before = project.record
    project.restore(Settings.from_json(project.analysis.settings.to_json()))
    after = read(project).record
    assert (after.files, after.views, after.pinned) == (before.files, before.views, before.pinned)


def test_labels_that_do_not_match_are_refused_as_labels_and_can_be_replaced():
    project = Project()
    strangers = Source("other.csv", LABELS.content.replace(b"P", b"Stranger"))
    upload(project, GENES, strangers)
    assert project.refusal.message.startswith("The labels file “other.csv” cannot be used.")
    upload(project, LABELS)
    assert read(project).analysis.data.X.shape == (30, 200)


def test_a_second_and_smaller_unlabelled_table_asks_for_its_own_labels():
    project = Project()
    for name, n_features in (("large.mat", 200), ("small.mat", 20)):
        content = io.BytesIO()
        savemat(content, {"X": planted(30, n_features)[0].to_numpy()})
        upload(project, Source(name, content.getvalue()))
        assert project.refusal.needs_labels
        assert project.draft.source.name == name


@pytest.mark.parametrize("is_reset", [False, True])
def test_the_warning_of_other_labels_ends_with_the_right_ones_or_a_reset(is_reset):
    design = TABLE[["label"]].assign(id=IDS, dose=X["g0"] * 3 + X["g1"])
    right, other = Source("right.csv", csv(design)), Source("other.csv", csv(design[:28]))
    project = load(Project(), UNLABELLED, labels=other)
    project.restore(saved_for(UNLABELLED, right, target="dose"))
    (difference,) = read(project).record.differences
    assert "“other.csv” differs" in difference
    if is_reset:
        project.reset()
    else:
        project.label_with(right)
    assert not read(project).record.differences
    assert project.analysis.data.y.name == "dose"


@pytest.mark.parametrize("change", [{"cut__alpha": 0.2}, {"scorer__scaling": "rank"}])
def test_an_algorithm_waits_while_its_substitute_is_in_use(project, change):
    project.switch_algorithm(Relief)
    project.aim_at("g0")
    assert type(read(project).analysis.recipe.scorer) is not Relief
    project.change(change)
    assert change.items() <= project.analysis.recipe.get_params().items()
    project.aim_at("label")
    recipe = read(project).analysis.recipe
    assert type(recipe.scorer) is Relief
    assert change.items() <= recipe.get_params().items()


def test_later_settings_end_the_wait_of_earlier_ones(project):
    project.change_panel(size=2)
    own = project.analysis.settings
    project.restore(saved_for(Source("other.csv", csv(TABLE[:20]))))
    project.restore(own)
    assert read(project).record.waiting is None
    assert load(project, TABLE[:26], "third.csv").analysis.settings.panel.size is None
