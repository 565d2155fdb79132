"""Disks that are full, read-only, or do not answer."""

import json

import pytest

from engramory_desktop.service.daemon.monitor import TIMED_OUT
from tests.faults.machine import ask, create, is_judged, kept, run, save, serving, titles
from tests.support import quick
from tests.support.sandbox import lines, make_store, note, tree, wait_for, write


def code(reply):
    return reply["error"]["data"]["code"]


def guards(sandbox, **caller):
    def decision(count):
        arguments = {"file_path": str(sandbox.global_store / "MEMORY.md"), "content": lines(count)}
        return ask(sandbox, "guard.check", tool="write", arguments=arguments, **caller)["result"]["decision"]

    return (decision(5), decision(201)) == ("allow", "deny")


def found(service, folder, word):
    return [hit.file for hit in service.search.index.find(word, [str(folder)], 10)]


def test_on_a_full_disk_each_write_is_refused_whole_and_works_again_with_room(sandbox, service):
    folder = make_store(sandbox.global_store)
    settings = write(sandbox.settings, "# Mine.\nmaxLines = 200\n").read_bytes()
    with serving(sandbox) as app:
        ask(sandbox, "session.open")
        create(sandbox, "before")
        wait_for(lambda: kept(service, folder, "a.md"))
        before, switch = tree(folder), {"expectedRevision": 1, "settings": {"injectEnabled": False}}
        with app.disk_full_at(8):
            assert code(save(sandbox, "refused")) == "MEMORY_FAILED"
            assert code(create(sandbox, "refused")) == "MEMORY_SAVE_FAILED"
            assert "settings.toml" in ask(sandbox, "settings.update", **switch)["error"]["message"]
            assert ask(sandbox, "session.open", sessionId="new")["result"] == {}
            assert (tree(folder), sandbox.settings.read_bytes()) == (before, settings)
            assert guards(sandbox)
            assert "a.md" in ask(sandbox, "context.get")["result"]["text"]
            write(folder / "b.md", note("b", body="Heron"))
            app.sees(folder, ["a", "b"])
            wait_for(lambda: any("History cannot be used" in notice for notice in app.shown("notices")))
        wait_for(lambda: kept(service, folder, "b.md") and not app.shown("notices"))
        wait_for(lambda: found(service, folder, "heron") == ["b.md"])
        assert save(sandbox, "after")["result"]["indexed"]
        create(sandbox, "after")
        assert titles(sandbox) == {"before", "after"}
        assert ask(sandbox, "settings.update", **switch)["result"]["injectEnabled"] is False

        sandbox.check_write(folder / "c.md", "Announced.")
        write(folder / "c.md", "Announced.")
        wait_for(lambda: kept(service, folder, "c.md"))
        assert service.history.changes(service.place_named(str(folder)))[0].host == "dsh"
    assert not [*sandbox.app.glob("*damaged*"), *sandbox.root.rglob(".engramory-*.tmp")]


def test_with_no_room_for_history_a_save_goes_through_and_a_removal_does_not(sandbox, service):
    folder = make_store(sandbox.global_store)
    with serving(sandbox) as app:
        assert "result" in save(sandbox, "long", body="word " * 2_000)
        with app.disk_full_at(2_000):
            assert "result" in save(sandbox, "long", body="Short.")
            assert code(ask(sandbox, "notes.forget", name="long")) == "MEMORY_FAILED"
        wait_for(lambda: kept(service, folder, "long.md") == (folder / "long.md").read_bytes() and is_judged(service))
    # The save cut the note short. As on a disk with room, that raises an alert, whose Undo brings the text back.
    (loss,) = service.upkeep.losses.alert_records.open()
    service.upkeep.losses.undo(service.place_named(str(folder)), loss)
    assert (folder / "long.md").read_text().count("word") == 2_000


def test_search_catches_up_after_a_full_disk_with_history_off(sandbox, service):
    folder = make_store(sandbox.global_store)
    sandbox.configure(**{"history.enabled": False})
    with serving(sandbox, {"daemon.history_jobs._GATHER_SECONDS": 0}) as app:
        wait_for(lambda: found(service, folder, "body"))
        with app.disk_full_at(0):
            for names in ("ab", "abc", "abcd"):
                write(folder / f"{names[-1]}.md", note(names[-1], body="Heron"))
                app.sees(folder, names)
            assert code(ask(sandbox, "notes.search", query="heron")) == "MEMORY_FAILED"
        wait_for(lambda: len(found(service, folder, "heron")) == 3)


def test_a_read_only_store_is_read_and_guarded_and_left_as_it_is(sandbox):
    folder = make_store(sandbox.global_store)
    before = tree(folder)
    folder.chmod(0o555)
    with serving(sandbox, obeys_modes=True) as app:
        app.sees(folder, ["a"])
        for reply in (save(sandbox, "b"), ask(sandbox, "notes.forget", name="a")):
            assert "Permission denied" in reply["error"]["message"]
        assert tree(folder) == before
        assert guards(sandbox)
        assert ask(sandbox, "notes.search", query="body")["result"]["results"]
        folder.chmod(0o755)
        assert save(sandbox, "b")["result"]["indexed"]


@pytest.fixture
def drive(sandbox, service):
    """It holds a listed store and a project's, both known to history and search."""
    drive = sandbox.root / "drive"
    stores = make_store(sandbox.global_store), make_store(drive / "notes"), make_store(drive / "p/.engramory-memory")
    sandbox.configure(
        stores=[stores[1]], projects=[stores[2].parent], readerHosts=["codex"], unguarded=[drive / "MEMORY.md"]
    )
    for store in service.survey().stores:
        service.history.record(store.place)
        service.search.follow(store.place)
    return drive


@pytest.mark.parametrize("from_the_start", [True, False])
def test_a_drive_that_hangs_holds_up_nothing_else(sandbox, service, drive, from_the_start):
    with serving(sandbox, {"daemon.monitor.TIMEOUT_SECONDS": 1}, hung=from_the_start and drive) as app:
        if not from_the_start:
            app.sees(drive / "notes", ["a"])
            app.set(hung=drive)
        for store in ("notes", "p/.engramory-memory"):
            wait_for(lambda store=store: app.shown("stores").get(str(drive / store)) == str(TIMED_OUT))
        assert guards(sandbox)
        readers = {"command": "*** Begin Patch\n*** Add File: code.py\n+pass\n*** End Patch"}
        reply = ask(sandbox, "guard.check", host="codex", tool="apply_patch", arguments=readers)
        assert reply["result"] == {"decision": "allow"}
        assert save(sandbox, "heron")["result"]["indexed"]
        assert ask(sandbox, "notes.search", query="heron")["result"]["results"]
        app.sees(sandbox.global_store, ["a", "heron"])
        app.sees(make_store(sandbox.claude_memory(), ["new"]), ["new"])
        if from_the_start:
            app.set(hung=None)
            for store in ("notes", "p/.engramory-memory"):
                app.sees(drive / store, ["a"])
    assert service.upkeep.losses.alert_records.open() == []


def test_commands_on_other_stores_end_while_a_drive_hangs(sandbox, drive):
    hung = {"hung": drive, "waits": {"search._PATIENCE_SECONDS": 1}}
    if quick.is_on:
        hung["waits"][".upkeep.history.note_lives._PATIENCE_SECONDS"] = 1
    results = json.loads(run(sandbox, "search", "body", "--json", **hung).stdout)["results"]
    assert str(sandbox.global_store) in {result["store"] for result in results}
    assert run(sandbox, "forget", sandbox.global_store, "a.md", "--yes", **hung).stdout == "a.md is forgotten.\n"


def test_a_guest_is_refused_while_it_is_unknown_where_a_store_leads(sandbox, drive):
    sandbox.configure(stores=[drive / "notes"], companion=True, audience="social")

    def decision(path):
        return ask(sandbox, "guard.check", tool="read", arguments={"file_path": str(path)})["result"]["decision"]

    with serving(sandbox, hung=drive) as app:
        assert decision("code.py") == "deny"
        app.set(hung=None)
        app.sees(drive / "p/.engramory-memory", ["a"])  # The guard can only learn where a store leads once it is found.
        wait_for(lambda: decision("code.py") == "allow")
        app.set(hung=drive)
        assert (decision("code.py"), decision(sandbox.global_store / "a.md")) == ("allow", "deny")


def test_a_readers_hook_answers_with_the_app_down_while_a_drive_hangs(sandbox, drive):
    patch = {"command": "*** Begin Patch\n*** Add File: .engramory-memory/a.md\n+x\n*** End Patch"}
    payload = {"hook_event_name": "PreToolUse", "tool_name": "apply_patch", "tool_input": patch}
    done = run(sandbox, "codex", as_hook=True, hung=drive, given=json.dumps(payload | {"cwd": str(sandbox.home)}))
    assert "connected as a reader" in done.stdout
