import contextlib
import sqlite3

from engramory_desktop.db.projects import SeenProjects
from tests.support.sandbox import make_store, write


def test_format_1_opens(sandbox):
    sandbox.app.mkdir()
    with contextlib.closing(sqlite3.connect(sandbox.app / "projects.db")) as db:
        db.executescript(
            "CREATE TABLE projects (path BLOB PRIMARY KEY, seen REAL NOT NULL); PRAGMA user_version = 1;"
            "INSERT INTO projects VALUES (CAST('/old' AS BLOB), 1)"
        )
    projects = SeenProjects(str(sandbox.app))
    projects.add("/new/项目")
    assert projects.newest_first() == ["/new/项目", "/old"]


def test_a_damaged_file_is_reported_and_left_alone(sandbox, service):
    damaged = write(sandbox.app / "projects.db", "not a database" * 100)
    service.catalog.add_project(str(make_store(sandbox.project / ".engramory-memory").parent))
    survey = service.survey()
    assert [store.place.name for store in survey.stores] == ["shop"]
    assert "projects.db" in str(survey.notices[0])
    assert damaged.read_text() == "not a database" * 100
