"""What the server holds for each browser, and how it reads an upload."""

import gc
import threading
from unittest.mock import Mock

import pytest

from relief_core import DataError
from relief_core.project.loader import Loader
from relief_core.project.project import Project
from relief_core.project.record import Draft
from relief_core.project.settings import Settings
from relief_core.runtime.progress import listening, report
from relief_core.ui import reader, session_store
from tests.project.test_project import LABELS, TABLE, UNLABELLED, load, read


def file_of(project):
    return read(project).analysis.settings.origin.file


def test_work_comes_back_to_its_own_token_until_its_time_is_up():
    now = [0]
    store = session_store.SessionStore(Project, clock=lambda: now[0])
    first = load(store.session("mine"), TABLE)
    first.change({"scorer__n_neighbors": 4})
    store.keep("mine", first)
    assert store.session("mine") is first
    assert file_of(store.session("yours")) == "khan"
    del first
    now[0] = session_store.HOURS * 3600 - 1
    assert read(store.session("mine")).analysis.recipe.scorer.n_neighbors == 4
    now[0] += 2
    assert file_of(store.session("mine")) == "khan"


def test_beyond_the_budget_the_oldest_work_goes():
    store, project = session_store.SessionStore(Project, budget=150_000), load(Project(), TABLE)
    for token in "abc":
        store.keep(token, project)
    assert [file_of(store.session(token)) for token in "abc"] == ["khan", "study.csv", "study.csv"]


class Rerun(Exception):
    """Streamlit ends a run by raising from whatever it draws."""


def click(_done, _seconds):
    raise Rerun


@pytest.fixture
def slow(monkeypatch):
    """A project whose reading lasts until it is let go."""
    project, analysed = Project(), Loader.analysis
    project.let_go, project.readers = threading.Event(), []

    def slowly(loader, draft, settings):
        project.readers.append(threading.current_thread())
        while not project.let_go.wait(0.01):
            report(0.5)
        return analysed(loader, draft, settings)

    monkeypatch.setattr(Loader, "analysis", slowly)
    monkeypatch.setattr(reader, "_REDRAW", 0.02)
    project.open(Draft(UNLABELLED, LABELS))
    yield project
    project.let_go.set()


def test_clicks_during_a_reading_start_no_other(slow):
    waiting = reader.Reader()
    for _ in range(3):
        with pytest.raises(Rerun):
            waiting.wait(slow, click)
    waiting.wait(slow, lambda done, _seconds: done and slow.let_go.set())
    assert len(slow.readers) == 1
    assert slow.analysis.settings.origin.file == "study.csv"


def test_a_reading_stops_when_its_tab_has_closed(slow, monkeypatch):
    monkeypatch.setattr(reader, "_GRACE", 0.05)
    with pytest.raises(Rerun):
        reader.Reader().wait(slow, click)
    slow.readers[0].join(30)
    assert not slow.readers[0].is_alive()
    assert slow.analysis.settings.origin.file == "khan"


def test_reading_a_text_file_reports_its_progress():
    seen = []
    with listening(seen.append):
        Loader().analysis(Draft(UNLABELLED, LABELS), Settings())
    assert len({done for done in seen if done < 0.5}) >= len(TABLE)
    assert seen[-1] == 1


def test_a_reading_can_be_cancelled(slow):
    waiting = reader.Reader()
    waiting.wait(slow, lambda _done, _seconds: slow.undo())
    slow.readers[0].join(30)
    assert not slow.readers[0].is_alive()
    assert slow.analysis.settings.origin.file == "khan"


def test_work_that_fails_to_reopen_stays_kept(monkeypatch):
    store = session_store.SessionStore(Project)
    store.keep("mine", load(Project(), TABLE))
    with monkeypatch.context() as patch:
        patch.setattr(Loader, "analysis", Mock(side_effect=DataError("Out of memory.")))
        failed = store.session("mine")
        failed.read()
    store.keep("mine", failed)
    del failed
    gc.collect()
    assert file_of(store.session("mine")) == "study.csv"
