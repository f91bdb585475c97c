import pytest

from relief_core import DataError, TopN
from tests.pages.dashboard import Dashboard
from tests.reading.forms import CLEAN, FORMS, ROWS, text, xlsx
from tests.reading.real_files import REAL_FILES
from tests.reading.test_design import survival
from tests.reading.test_layouts import MATRICES
from tests.tables import SHARED, csv, needs_shared, planted


def test_a_first_visit_has_real_data():
    assert "83 samples × 2,308 features" in Dashboard().text


@needs_shared
@pytest.mark.parametrize("name", REAL_FILES)
def test_a_real_file_loads_through_the_page(name):
    n_rows, n_features, target, labels = REAL_FILES[name]
    page = Dashboard().upload(name, (SHARED / name).read_bytes())
    if labels:
        page.upload(labels, (SHARED / labels).read_bytes(), "Labels")
    assert not page.app.error
    assert f"{n_rows:,} samples × {n_features:,} features" in page.text
    assert page.widget("selectbox", "Target").value == target


def test_a_bad_file_leaves_the_loaded_data():
    page = Dashboard(CLEAN).upload("broken.xlsx", FORMS["book.xlsx"][0][:900])
    assert "damaged" in page.app.error[0].value
    assert page.go("weighting").analysis.data.X.shape == (24, 4)
    assert not page.go("upload").click("Keep the data").app.error


def test_one_control_changes_each_choice():
    page = Dashboard().upload("two.xlsx", xlsx(long=ROWS, short=ROWS[:13], empty=[]))
    assert page.set("selectbox", "Sheet", "empty").app.error
    assert "12 samples" in page.set("selectbox", "Sheet", "short").text
    assert "is continuous" in page.set("selectbox", "Target", "glucose").text
    assert page.go("weighting").widget("selectbox", "Algorithm").options == ["RReliefF"]


def test_one_click_undoes_a_set_aside_and_applies_a_remedy():
    table = CLEAN.assign(number=range(24))
    table.loc[0, "glucose"] = 900
    page = Dashboard(table)
    assert "number" in page.click("Use anyway").analysis.data.X
    assert page.click("Scale by rank").analysis.recipe.scorer.scaling == "rank"
    assert "number" not in page.click("Read it again").analysis.data.X


def test_roles_change_in_bulk():
    X, y = planted(30, 25)
    page = Dashboard(X.assign(label=y)).unfold("inspection", "Columns")
    page.widget("text_input", "Name contains").set_value("g1")
    page.widget("selectbox", "New role").set_value("ignored")
    page.unfold("inspection", "Columns").widget("button", "Give it to 11 matching").click()
    assert page.unfold("inspection", "Columns").analysis.data.X.shape == (30, 14)


@pytest.mark.parametrize(
    ("tab", "words"),
    [
        ("Target", "same name to merge"),
        ("Missing values", "Constant features: 1"),
        ("Groups", "more than once"),
    ],
)
def test_the_tabs_describe_the_data(tab, words):
    assert words in Dashboard(CLEAN.assign(flat=1)).unfold("inspection", tab).text


def test_saved_settings_come_back_before_or_after_their_file():
    first = Dashboard(CLEAN).set("selectbox", "Target", "glucose")
    first.project.change({"cut": TopN(2), "scorer__n_neighbors": 4})
    saved = first.analysis.settings.to_json()
    after = Dashboard(CLEAN).upload("s.json", saved.encode(), "Saved settings")
    before = Dashboard().upload("s.json", saved.encode(), "Saved settings")
    assert "study.csv" in before.app.info[0].value
    before.upload("study.csv", csv(CLEAN))
    assert before.analysis.settings.to_json() == after.analysis.settings.to_json() == saved
    assert "not valid JSON" in after.upload("s.json", b"{", "Saved settings").text


def test_settings_dropped_on_the_table_are_taken_as_settings():
    page = Dashboard(CLEAN)
    page.project.change({"cut": TopN(2)})
    saved = page.analysis.settings.to_json()
    other = Dashboard(CLEAN).upload("s.json", saved.encode())
    assert other.analysis.settings.to_json() == saved


def test_a_bad_labels_file_is_blamed_and_the_table_is_not():
    page = Dashboard(CLEAN).upload("design.csv", b"class\na\nb\n", "Labels")
    assert "design.csv" in page.app.error[0].value
    assert "study.csv" not in page.app.error[0].value


def test_an_unclear_target_is_asked_for():
    page = Dashboard(CLEAN.rename(columns={"class": "aki"}).assign(port=["Q", "S", "C"] * 8))
    assert "Which column is the outcome?" in page.text
    assert page.go("weighting").charts  # it blocks nothing
    page.go("upload")
    assert page.click("“aki”").analysis.data.y.name == "aki"
    assert "Which column" not in page.text


def test_the_block_is_shown_and_its_edges_move():
    page = Dashboard().upload("proteins.csv", text(MATRICES["prefixes"]))
    assert page.unfold("inspection", "Layout").table("1").iloc[0, 0] == "Protein IDs"
    page.widget("selectbox", "Family").set_value("Intensity")
    assert page.unfold("inspection", "Layout").analysis.data.reading.family == "Intensity"
    page.widget("number_input", "Last row").set_value(11)
    assert page.unfold("inspection", "Layout").analysis.data.X.shape == (6, 10)
    page.widget("number_input", "First row").set_value(99)
    page.unfold("inspection", "Layout").widget("button", "Find the block").click()
    assert page.run().analysis.data.X.shape == (6, 30)


def test_an_event_by_a_time_is_set_and_undone():
    page = Dashboard(survival())
    assert len(page.set("number_input", "Event by time", 100.0).analysis.data.y) == 18
    assert "another time" in page.set("number_input", "Event by time", 900.0).app.error[0].value
    page.set("number_input", "Event by time", 100.0)
    assert len(page.click("Event at any time").analysis.data.y) == 24


def test_the_decimal_mark_keeps_the_target_and_the_roles():
    page = Dashboard(CLEAN).click("Adjust").set("selectbox", "Target", "glucose")
    data = page.set("selectbox", "Decimal mark", "Point").analysis.data
    assert (data.y.name, list(data.covariates)) == ("glucose", ["age"])


def test_the_role_of_group_holds_after_no_groups():
    page = Dashboard(CLEAN.assign(cage=list("abcdef") * 4))
    page.project.amend_reading(groups=False)
    page.unfold("inspection", "Columns").widget("text_input", "Name contains").set_value("cage")
    page.widget("selectbox", "New role").set_value("group")
    page.unfold("inspection", "Columns").widget("button", "Give it to").click()
    assert page.run().analysis.data.groups.nunique() == 6


def test_no_role_is_given_while_nothing_is_ticked():
    page = Dashboard(CLEAN).unfold("inspection", "Columns")
    page.widget("selectbox", "New role").set_value("numeric")
    assert page.unfold("inspection", "Columns").widget("button", "Give it to").disabled


def test_a_remedy_is_not_inherited_by_the_next_note():
    page = Dashboard(CLEAN.assign(number=range(24), empty=None))
    first = next(each for each in page.app.button if each.label == "Use anyway")
    first.click()
    assert page.run().widget("button", "Use anyway").key != first.key


def test_the_filter_of_columns_ends_with_its_file():
    page = Dashboard(CLEAN).unfold("inspection", "Columns")
    page.widget("text_input", "Name contains").set_value("gl")
    page.unfold("inspection", "Columns").upload("other.csv", csv(CLEAN))
    assert page.unfold("inspection", "Columns").widget("text_input", "Name contains").value == ""


def test_forgetting_ends_the_downloads_of_every_tab():
    page = Dashboard(CLEAN)
    of_another_tab = page.session.offer("table.csv", lambda: csv(CLEAN))
    assert of_another_tab()
    page.click("Forget my data")
    with pytest.raises(DataError, match="forgotten"):
        of_another_tab()


def test_after_forgetting_no_button_of_a_stale_tab_brings_data_back():
    first = Dashboard(CLEAN).upload("secret.csv", csv(CLEAN.assign(secret=1)))
    first.set("multiselect", "Also leave out", ["ratio"])
    stale = Dashboard(beside=first)
    first.click("Forget my data")
    assert {"Undo", "Read"} <= {button.label.split()[0] for button in stale.app.button}
    for button in stale.app.button:
        if not button.label.startswith("Forget"):
            button.click()
    assert "secret" not in stale.run().text
    assert [record.files.table.name for record in stale.project.records] == ["khan"]


def test_the_study_is_summed_up_and_each_line_can_be_changed():
    page = Dashboard(CLEAN.assign(n=range(24), ward=list("abc") * 8))
    for line in ("Each row is a sample", "“ill” (12)", "counts as independent", "“n”: it counts"):
        assert line in page.text
    page.set("multiselect", "Adjust for", ["ward"]).set("multiselect", "Also leave out", ["ratio"])
    assert "adjusted for “ward”" in page.text
    assert "“ratio”: it was excluded by choice" in page.text


def test_needing_labels_is_a_step_and_no_error():
    genes = CLEAN.drop(columns="class").T.add_prefix("lib").reset_index(names="gene")
    page = Dashboard().upload("genes.csv", genes.to_csv(index=False).encode())
    assert (len(page.app.error), page.app.info[0].value[:18]) == (0, "**One more step.**")
    labels = "id,class\n" + "".join(f"lib{n},{c}\n" for n, c in enumerate(CLEAN["class"]))
    assert "has 24 samples" in page.upload("labels.csv", labels.encode(), "Labels").text
