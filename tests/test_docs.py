import doctest
import json
import re
from pathlib import Path

import pytest

import relief_core

ROOT = Path(__file__).parents[1]
API = (ROOT / "docs" / "api.md").read_text("utf-8")
PUBLIC = {name: getattr(relief_core, name) for name in relief_core.__all__}


def test_the_api_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    examples, names = re.findall(r"```python\n(.*?)```", API, re.DOTALL), {}
    for example in examples:
        exec(example, names)
    assert names["parts"].by_sample.shape == (178, 3)


@pytest.mark.parametrize("name", sorted({*relief_core.__all__} - {"DataError", "Dataset"}))
def test_each_public_name_has_an_example_that_runs(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text, runner = getattr(relief_core, name).__doc__, doctest.DocTestRunner()
    example = doctest.DocTestParser().get_doctest(text, dict(PUBLIC), name, None, 0)
    failed, tried = runner.run(example)
    assert tried > 0
    assert failed == 0


def test_the_notebook_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for cell in json.loads((ROOT / "docs" / "example.ipynb").read_bytes())["cells"]:
        if cell["cell_type"] == "code":
            exec("".join(cell["source"]), names)
    assert names["panel_result"].beats_baseline
    assert names["panel"].features_[0] in Path("results/report.html").read_text("utf-8")


def test_the_api_page_names_everything_public():
    assert [name for name in relief_core.__all__ if not re.search(rf"\b{name}\b", API)] == []


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda page: page.name
)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\(([^)#:]*)(?:#([^)]+))?\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [heading.lower().replace(" ", "-") for heading in headings]
