import contextlib
import sqlite3
from pathlib import Path

from engramory_desktop.db.agents import AgentRecords, Denial
from engramory_desktop.db.sessions import Session, Sessions, StoredSession
from engramory_desktop.service.agents.calls import Caller
from tests.support.calls import check_call, first_delivery
from tests.support.sandbox import lines, make_store, write


def test_format_1_opens_whole(sandbox):
    sandbox.app.mkdir()
    with contextlib.closing(sqlite3.connect(sandbox.app / "agents.db")) as db:
        db.executescript(Path(__file__).with_name("format_1.sql").read_text())
    records = AgentRecords(str(sandbox.app))
    records.add_project("/new/项目")
    assert records.projects() == ["/new/项目", "/old"]
    assert records.last_calls() == {"dsh": 2}
    assert records.denials() == (Denial(3, "dsh", "Too long.", "/old/MEMORY.md", True),)
    assert records.wired()["/AGENTS.md"] == ("rules", 4, {"existed": True})
    stored = StoredSession(Session("one", "dsh", "/old"), 5, True, [("dsh", "bare", "user")])
    assert Sessions(records.database).find("one") == stored


def test_only_the_latest_denials_are_kept(sandbox):
    records = AgentRecords(str(sandbox.app))
    for number in range(60):
        records.add_denial(Denial(number, "\ud800", "", None, False))
    assert [denial.time for denial in records.denials()] == list(range(59, 9, -1))


def test_a_damaged_file_is_set_aside_whole_and_agents_are_still_answered(sandbox, service):
    damaged = write(sandbox.app / "agents.db", "not a database" * 100)
    service.catalog.add_project(str(make_store(sandbox.project / ".engramory-memory").parent))
    survey, caller = service.survey(), Caller("codex", str(sandbox.project), {})
    assert [store.place.name for store in survey.stores] == ["shop"]
    assert "agents.db" in str(survey.notices[0])
    assert check_call(
        service, caller._replace(host="dsh"), "write", {"file_path": "MEMORY.md", "content": lines(201)}
    ).reason
    assert "[a](a.md)" in first_delivery(service, caller._replace(session_id="one"))
    (aside,) = damaged.parent.glob("agents.db.damaged-*")
    assert aside.read_text() == "not a database" * 100
