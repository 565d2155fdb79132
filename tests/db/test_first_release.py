"""What the first release saved must open whole in every later one."""

import contextlib
import shutil
import sqlite3
from pathlib import Path

import pytest

from engramory_desktop.db.database import set_aside_in
from engramory_desktop.db.sessions import Session
from engramory_desktop.dream.ledger import Query
from engramory_desktop.dream.outcomes import latest_runs
from engramory_desktop.dream.ranking import recall
from engramory_desktop.messages import Refusal
from engramory_desktop.settings.dream import Provider, Route

SAVED = Path(__file__).with_name("release_1")
PROJECT, STORE = "/home/ada/src/shop", "/home/ada/.dsh/.engramory-memory"


@pytest.fixture(autouse=True)
def saved(sandbox):
    sandbox.app.mkdir()
    for dump in SAVED.glob("*.sql"):
        with contextlib.closing(sqlite3.connect(sandbox.app / f"{dump.stem}.db")) as db:
            db.executescript(f"BEGIN; {dump.read_text('utf-8')} COMMIT;")
    yield
    assert set_aside_in(str(sandbox.app)) == []


def test_history(service):
    records = service.history.records
    (known,) = records.stores()
    assert known == (STORE, STORE, "global", "Global", "MEMORY.md", "65024", "2507944", 1, 1, 4, 3)
    a, index = b"---\nname: a\ndescription: About a\ntype: user\n---\nBody.\n", b"- [a](a.md)\n"
    tea = b"---\nname: Tea\ndescription: Likes tea\ntype: user\ncreated: 2026-12-25\nupdated: 2026-12-25\n---\n"
    tea, longer = tea + b"Green, no sugar.\n", index + "- [Tea](tea.md) — Likes tea\n".encode()
    odd, changes = b"\xef\xbb\xbfCRLF\r\n\xff", records.changes(known.id)

    def edits(change):
        return [(edit.file, edit.before, edit.after) for edit in map(service.history.edit_of, change.versions)]

    assert [(one.id, one.host, one.cause, edits(one)) for one in changes] == [
        (4, None, None, [("a.md", a, b"")]),
        (3, "dsh", "save", [("MEMORY.md", index, longer), ("tea.md", None, tea)]),
        (2, None, None, [("笔记.md", None, odd)]),
        (1, None, "first", [("MEMORY.md", None, index), ("a.md", None, a)]),
    ]
    assert {int(change.time) for change in changes} == {1798232659}
    heads = {file: records.content(head.hash) for file, head in records.heads(known.id).items() if head.present}
    assert heads == {"MEMORY.md": longer, "a.md": b"", "tea.md": tea, "笔记.md": odd}
    assert [loss[3:] for loss in service.upkeep.losses.alert_records.open()] == [("note", 1, 2, 4)]
    assert records.dismissed(STORE) == {"unindexed 笔记.md"}


def test_dream(service):
    dreaming, book = service.dreaming, service.dreaming.storage
    records = dreaming.ledger.find(Query(None))
    assert [(one["title"], one["content"], one["scope"].get("projectId"), one["status"]) for one in records] == [
        ("Everywhere", "About Everywhere.", None, "active"),
        ("白鹭", "About 白鹭.", PROJECT, "active"),
        ("Egret", "About Egret.", PROJECT, "active"),
        ("Heron", "Heron is our billing service.", PROJECT, "active"),
    ]
    heron = records[-1]
    assert heron["evidence"] == [{"sessionId": "s", "seq": 1, "kind": "user", "excerpt": heron["content"]}]
    assert (heron["context"]["key"], heron["source"], heron["createdAt"]) == ("Heron", "memory", 1798232663797)
    assert [recall(book, PROJECT, text) for text in ("billing", "白鹭")] == [[heron], [records[1]]]
    with pytest.raises(Refusal, match="was removed"):
        book.get("70ba6cc0-c929-4340-b349-f36a9bc19bf6")
    assert (dreaming.inbox.cursor("s"), dreaming.inbox.waiting("s")) == (1, [(2, "Still waiting.")])
    runs = [("dream", PROJECT, "proposed", "1"), ("observe", PROJECT, "learned", "1")]
    assert [run[1:] for run in latest_runs(book)] == runs
    assert (book.changes(PROJECT), book.state("calls"), book.state("settings")["revision"]) == (5, ["2026-12-25", 2], 2)
    (plan,) = dreaming.plans.listed(PROJECT)
    assert dreaming.plans.apply(plan["id"], plan["revision"])["status"] == "applied"
    assert [record["content"] for record in dreaming.ledger.find(Query(PROJECT, "Merged"))] == ["Both."]


def test_agents(service):
    records, sessions = service.requests.databases.records(), service.requests.databases.sessions()
    assert (records.projects(), records.last_calls()) == ([PROJECT], {"dsh": 1798232659.170123})
    summary = "This write would take the memory index past its cap: 201 lines > 200."
    assert [denial[1:] for denial in records.denials()] == [("dsh", summary, f"{STORE}/MEMORY.md", True)]
    assert records.wired() == {f"{PROJECT}/AGENTS.md": ("rules", 1798232664.4852827, {"existed": True})}
    assert [(one.session, one.marked, one.speakers) for one in map(sessions.find, ("s", "child", "fork"))] == [
        (Session("s", "dsh", PROJECT), False, [("dsh", "other", "")]),
        (Session("child", "dsh", PROJECT, "s", None, {"provider": "local", "model": "small"}), False, []),
        (Session("fork", "dsh", PROJECT, None, "s"), True, [("dsh", "other", "")]),
    ]
    assert sessions.deliver("s", lambda state: (state, state["over"][0])) == f"{STORE}/MEMORY.md"


def test_settings(service, sandbox):
    shutil.copy(SAVED / "settings.toml", sandbox.settings)
    expected = {
        "index_name": "INDEX.md",
        "max_lines": 150,
        "max_bytes": 20_000,
        "warn_lines": 100,
        "warn_bytes": 15_000,
        "index_path": "/home/ada/pinned/INDEX.md",
        "unguarded": ("/home/ada/docs/INDEX.md",),
        "inject_index": False,
        "register_skill": False,
        "skill": "Keep notes short.\n记下来。",
        "language": "zh",
        "companion": True,
        "audience": "social",
        "owner_hosts": ("claude-code",),
        "reader_hosts": ("codex",),
        "linked_profiles": ("home",),
        "global_store": "/home/ada/memory",
        "stores": ("/home/ada/笔记",),
        "projects": (PROJECT,),
        "hidden_stores": ("/home/ada/old",),
        "share_claude_memory": True,
        "notifications": False,
        "history_enabled": False,
        "history_days": 30,
        "history_max_megabytes": 50,
        "complaints": (),
    }
    of_dream = {
        "inject_enabled": False,
        "dream_idle_enabled": False,
        "idle_ms": 60_000,
        "max_sessions": 100,
        "max_calls_per_day": 20,
        "default_model": Route("local", "small"),
        "dream_model": Route("local", "large", "low"),
        "observe_model": Route("local", "tiny"),
        "providers": (Provider("local", "https://models.example.invalid/v1", "LOCAL_KEY", 30),),
    }
    settings = service.settings_file.current()
    assert {name: getattr(settings, name) for name in expected} == expected
    assert {name: getattr(settings.dream, name) for name in of_dream} == of_dream
    service.settings_file.update({"maxLines": 151})
    assert sandbox.settings.read_bytes() == (SAVED / "settings.toml").read_bytes().replace(b"= 150\n", b"= 151\n")
